//! The noise model, and where to lift and refresh (internal to Juliet).
