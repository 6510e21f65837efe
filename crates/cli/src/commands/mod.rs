//! One module for each command.

mod bench;
mod compile;
mod completions;
mod cost;
mod decrypt;
mod devices;
mod encrypt;
mod hide;
mod inspect;
mod keygen;
mod run;

pub use bench::bench;
pub use compile::compile;
pub use completions::completions;
pub use cost::cost;
pub use decrypt::decrypt;
pub use devices::devices;
pub use encrypt::encrypt;
pub use hide::hide;
pub use inspect::inspect;
pub use keygen::keygen;
pub use run::run;
