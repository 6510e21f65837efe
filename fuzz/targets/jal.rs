//! Any bytes are a program or errors that can be shown, and a printed program assembles to itself.
#![no_main]

use juliet_diagnostic::Source;
use juliet_jal::{Settings, assemble};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::from_bytes("p.jal", bytes) else { return };
    match assemble(&source, Settings::default()) {
        Ok(program) => {
            let printed = Source::new("p.jal", program.to_string());
            assert_eq!(assemble(&printed, Settings::default()).unwrap().to_string(), printed.text());
        }
        Err(errors) => {
            assert!(!errors.is_empty());
            assert!(errors.iter().take(3).all(|error| error.to_string().contains("p.jal:")));
        }
    }
});
