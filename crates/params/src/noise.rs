//! Bounds on the errors that the `cmux` parameter set gives. `docs/security.md` derives and measures them.
//!
//! Variances are for a modulus of 1, and a bit is wrong once its error passes 1/4.

/// What the key switch and the modulus switch add before a bootstrap. Packing a result adds less.
pub const SWITCH_VARIANCE: f64 = 1.95e-4;
/// What one CMUX adds to each coefficient, averaged over selectors.
pub const CMUX_VARIANCE: f64 = 5.0e-8;
/// The standard deviation of a bit that a bootstrap has just made.
pub const BOOTSTRAPPED_DEVIATION: f32 = 3.5e-7;
/// The standard deviation of a bit from a tape, under either key. Most of it is the rounding to five bytes.
pub const TAPE_DEVIATION: f32 = 4.5e-8;
/// The promise: no bootstrap and no decrypted bit fails more often than two to this power.
pub const LOG2_FAILURE: f64 = -128.0;

/// What each use of a lifted selector adds to the top eigenvalue of its errors, in quarters of [`CMUX_VARIANCE`].
pub const LIFT_SHARE: u16 = 2;
/// The same for a use of any selector from one expansion, all of which count as one.
pub const SIBLING_SHARE: u16 = 1;
/// The standard deviation that packing adds to each bit, however many are packed.
pub const PACK_DEVIATION: f32 = 6.0e-9;
