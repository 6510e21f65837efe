//! Any bytes are a tape or an error, and a tape reads the same once written cleanly.
#![no_main]

use juliet_tape::ClearTape;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for bits in [8, 64] {
        match ClearTape::parse(bytes, bits) {
            Ok(tape) => {
                let clean: String = tape.words().iter().map(|word| format!("{word}\n")).collect();
                assert_eq!(ClearTape::parse(clean.as_bytes(), bits).unwrap().words(), tape.words());
            }
            Err(error) => {
                assert!((1..=bytes.len() + 1).contains(&error.line()));
                assert!(!error.to_string().contains(['\n', '\x1b']));
            }
        }
    }
});
