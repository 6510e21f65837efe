//! An independent proof of an allocation.
