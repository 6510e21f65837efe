//! The protocol of Juliet's service, and the caller that the command and Python share.
//!
//! This crate is internal to Juliet and its API may change in any release. The routes are stable.

mod address;
mod caller;
mod error;
mod link;
pub mod protocol;

pub use address::Address;
pub use caller::{Answer, Caller, Prepared, Watch};
pub use error::Error;
pub use link::Link;
