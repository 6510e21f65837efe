//! Any bytes compile to JAL that assembles, or to errors that can be shown.
#![no_main]

use juliet_diagnostic::{Diagnostic, Source};
use juliet_ejava::{Dialect, Optimisation, Options, compile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::from_bytes("p.ejava", bytes) else { return };
    // The length picks the settings, so that the corpus stays plain eJava.
    let choice = |shift: usize| bytes.len() >> shift & 1 == 1;
    let options = Options {
        word_size: juliet_params::WordSize::ALL[bytes.len() % 4],
        dialect: if choice(2) { Dialect::Lenient } else { Dialect::Strict },
        optimisation: if choice(3) { Optimisation::Off } else { Optimisation::On },
        registers: choice(4).then_some(3),
        ..Options::default()
    };
    match compile(&source, &options) {
        Ok(compiled) => {
            drop(juliet_jal::assemble(&Source::new("p.jal", compiled.text), Default::default()).unwrap())
        }
        Err(errors) => {
            assert!(errors.iter().any(Diagnostic::is_error));
            assert!(errors.iter().take(3).all(|error| error.to_string().contains("p.ejava:")));
        }
    }
});
