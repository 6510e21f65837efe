//! Runs a short program in every way that needs no key.

use juliet_machine::internal::Internal;
use juliet_machine::{EngineKind, Error, Fault, Machine, Output, Program};

pub const ENGINES: [EngineKind; 2] = [EngineKind::Cmux, EngineKind::Gates];

/// Assembles text in which `|` also ends a line.
pub fn program(text: &str) -> Program {
    Program::assemble("p.jal", text.replace('|', "\n")).unwrap_or_else(|error| panic!("{error}"))
}

pub fn numbers(outputs: &[Output]) -> Vec<i128> {
    outputs.iter().map(|output| output.to_string().parse().unwrap()).collect()
}

/// The outputs, on which simulation and both engines' plans on clear bits agree.
#[track_caller]
pub fn outputs(text: &str, private: &[u64]) -> Vec<i128> {
    let program = program(text);
    let (machine, tapes) = (Machine::new(&program), [("secret", private)]);
    let simulated = machine.simulate(&tapes).unwrap().outputs;
    for engine in ENGINES {
        assert_eq!(
            machine.run_on_clear_bits(engine, &tapes).unwrap().outputs,
            simulated,
            "{engine:?}: {text}"
        );
    }
    numbers(&simulated)
}

#[track_caller]
pub fn expect_fault<T: std::fmt::Debug>(outcome: Result<T, Error>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => fault,
        other => panic!("no fault: {other:?}"),
    }
}

/// The fault, on which simulation and a dry pass agree.
#[track_caller]
pub fn fault(text: &str, private: &[u64]) -> Fault {
    let program = program(text);
    let machine = Machine::new(&program);
    let simulated = expect_fault(machine.simulate(&[("secret", private)]));
    let dry = expect_fault(machine.check(&[("secret", private.len() as u64)]));
    assert_eq!(dry.to_string(), simulated.to_string());
    simulated
}
