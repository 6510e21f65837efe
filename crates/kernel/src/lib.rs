//! Vectorised polynomial arithmetic for bootstrapping (internal to Juliet).
