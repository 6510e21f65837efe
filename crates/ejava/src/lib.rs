//! The eJava compiler (internal to Juliet).
