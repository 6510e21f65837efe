//! The native half of the `juliet` package for Python. Its classes are private: the package wraps them.

mod error;
mod inputs;
mod program;
mod service;
mod stored;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::inputs::{Inputs, Interface};
    #[pymodule_export]
    use crate::program::Program;
    #[pymodule_export]
    use crate::service::Service;
    #[pymodule_export]
    use crate::stored::{Stored, keygen, save_keys};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
