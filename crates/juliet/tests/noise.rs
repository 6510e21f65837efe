//! The plans of real programs keep the bound on failures, by the checker that is independent of the planner.

#[path = "../../runtime/tests/clear/checker/mod.rs"]
mod checker;

use std::fs;
use std::path::{Path, PathBuf};

use checker::Checker;
use juliet::internal::Planned;
use juliet::{Cipher, ClearTape, Compiler, EngineKind, Error, Inputs, Program};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn load(compiler: &Compiler, path: &Path) -> (Program, Inputs) {
    let program = compiler.compile(path, fs::read(path).unwrap()).unwrap();
    let public = fs::read(path.with_extension("pubtape")).unwrap_or_default();
    let inputs = Inputs::new().public_tape("public", ClearTape::parse(&public, program.int_bits()).unwrap());
    (program, inputs)
}

fn check(name: &Path, program: &Program, inputs: &Inputs) {
    let (mut checker, mut windows) = (Checker::new(program.word_bits()), 0);
    let planned = Planned { program, inputs, engine: EngineKind::Cmux, threads: 2 };
    let checked = planned.each_window(|window| -> Result<(), Error> {
        windows += 1;
        assert_eq!(checker.check(window.plan()), Ok(()), "{}, window {windows}", name.display());
        Ok(())
    });
    checked.unwrap();
    assert!(windows > 0);
}

fn programs(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some("ejava".as_ref())).collect();
    assert!(paths.len() >= 10);
    paths
}

#[test]
fn the_benchmark_programs_keep_the_bound() {
    for path in [programs("ejava/workloads"), programs("ejava/general")].concat() {
        let (program, inputs) = load(&Compiler::new(), &path);
        check(&path, &program, &inputs);
    }
}

/// A plan is then rewritten to hold fewer selectors, or cut into windows.
#[test]
fn they_keep_it_in_little_memory() {
    for path in [programs("ejava/workloads"), programs("ejava/general")].concat() {
        let (program, inputs) = load(&Compiler::new(), &path);
        check(&path, &program.memory_bytes(24 << 20), &inputs);
    }
}

#[test]
fn a_tape_under_a_cipher_keeps_it() {
    let path = repository("ejava/workloads/sort.ejava");
    let (program, inputs) = load(&Compiler::new(), &path);
    check(&path, &program, &inputs.cipher(Cipher::Simon));
}

#[test]
fn the_cycles_of_a_hidden_program_keep_it() {
    let path = repository("ejava/workloads/add.ejava");
    let (program, inputs) = load(&Compiler::new().hidden().cycles(40), &path);
    check(&path, &program, &inputs);
}
