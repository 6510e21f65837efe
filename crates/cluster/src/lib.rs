//! Spreads a plan over the ranks of an MPI job.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! Rank 0, the [`Leader`], runs the machine and places each plan's steps. Then every rank runs its share with
//! the ordinary scheduler, and asks the others for the values that it lacks. Only the `mpi` feature needs MPI.

mod cluster;
mod exchange;
mod follower;
mod launch;
mod leader;
mod mailbox;
#[cfg(feature = "mpi")]
mod mpi_link;
mod placement;
mod placer;
mod projection;
mod strands;

pub use cluster::{Cluster, TrafficReport};
pub use follower::Follower;
pub use launch::{JoinError, Launch};
pub use leader::Leader;
pub use mailbox::{Link, Traffic};
pub use placement::Shape;
pub use projection::{Projection, ProjectionReport};
