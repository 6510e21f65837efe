//! Seeded Java and eJava programs for tests and benchmarks.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod encrypted;
mod java;
mod large;
mod plaintext;

pub use encrypted::{PRIVATE_WORDS, Twins, encrypted};
pub use java::{Call, Plain, plain};
pub use large::{Shape, large};
pub use plaintext::plaintext;

fn pick<T: Clone>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}
