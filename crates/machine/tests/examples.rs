//! The programs in `jal/` print what they should.

use std::fs;
use std::path::Path;

use juliet_machine::internal::Internal;
use juliet_machine::{ClearTape, Machine, Output, Program};

use crate::harness::ENGINES;

#[test]
fn every_example_prints_its_expected_output_with_no_warning() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../jal");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jal"));
    assert!(!paths.is_empty());
    for path in paths {
        let program = Program::assemble(&path.to_string_lossy(), fs::read(&path).unwrap()).unwrap();
        let read = |extension| fs::read(path.with_extension(extension)).unwrap_or_default();
        let public = ClearTape::parse(&read("pubtape"), program.int_bits()).unwrap();
        let private = ClearTape::parse(&read("auxtape"), program.word_bits()).unwrap();
        let (machine, tapes) =
            (Machine::new(&program).public_tape("public", public.words()), [("private", private.words())]);
        let simulation = machine.simulate(&tapes).unwrap();
        let printed: Vec<_> = simulation.outputs.iter().map(Output::to_string).collect();
        assert_eq!(
            printed,
            String::from_utf8(read("expected")).unwrap().lines().collect::<Vec<_>>(),
            "{path:?}"
        );
        assert!(simulation.warnings.is_empty(), "{:?}", simulation.warnings);
        for engine in ENGINES {
            assert_eq!(
                machine.run_on_clear_bits(engine, &tapes).unwrap().outputs,
                simulation.outputs,
                "{path:?}"
            );
        }
    }
}
