//! The JAL instruction table, assembler and printer (internal to Juliet).
