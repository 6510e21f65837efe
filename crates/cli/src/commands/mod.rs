//! One module for each command.

mod bench;
mod call;
mod compile;
mod completions;
mod cost;
mod decrypt;
mod devices;
mod encrypt;
mod hide;
mod init;
mod inspect;
mod interface;
mod keygen;
mod run;
mod serve;

pub use bench::bench;
pub use call::{call, credential};
pub use compile::compile;
pub use completions::completions;
pub use cost::cost;
pub use decrypt::decrypt;
pub use devices::devices;
pub use encrypt::encrypt;
pub use hide::hide;
pub use init::init;
pub use inspect::inspect;
pub use interface::interface;
pub use keygen::keygen;
pub use run::run;
pub use serve::serve;
