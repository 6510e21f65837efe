//! Any bytes, taken as plain Java, compile to JAL that assembles with an interface that reads back, or to errors.
#![no_main]

use juliet_diagnostic::{Diagnostic, Source};
use juliet_ejava::{Optimisation, Options, compile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::from_bytes("P.java", bytes) else { return };
    // The length picks the entry and the settings, so that the corpus stays plain Java.
    let heads = source.text().split("public static ").skip(1);
    let names: Vec<_> = heads.filter_map(|head| head.split('(').next()?.rsplit(' ').next()).collect();
    let choice = |shift: usize| bytes.len() >> shift & 1 == 1;
    let options = Options {
        entry: Some(names.get(bytes.len() % names.len().max(1)).unwrap_or(&"f")),
        max_rounds: choice(2).then_some(3),
        optimisation: if choice(3) { Optimisation::Off } else { Optimisation::On },
        registers: choice(4).then_some(3),
        ..Options::default()
    };
    match compile(&source, &options) {
        Ok(compiled) => {
            let jal = juliet_jal::assemble(&Source::new("p.jal", compiled.text), Default::default()).unwrap();
            juliet_interface::Interface::from_json("p.jal", jal.header.interface.unwrap().as_bytes())
                .unwrap();
        }
        Err(errors) => {
            assert!(errors.iter().any(Diagnostic::is_error));
            assert!(errors.iter().take(3).all(|error| error.to_string().contains("P.java:")));
        }
    }
});
