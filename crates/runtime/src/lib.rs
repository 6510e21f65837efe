//! The engine trait and the scheduler (internal to Juliet).
