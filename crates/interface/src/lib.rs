//! The names and types of a Java method's inputs and result, and their forms in files and on tapes.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.

mod types;

pub use types::{Field, Form, Integer, Interface, Parameter, Primitive, Role, Type};
