//! The compiler, judged by what its programs do on the machine.

mod encrypted;
mod java;
mod language;
mod plain;
mod signs;
mod tutorial;

use juliet_diagnostic::Source;
use juliet_ejava::{Optimisation, Options};
use juliet_machine::internal::Diagnose;
use juliet_machine::{Machine, Output, Program};

/// All that a user sees of a simulation.
#[derive(Debug, PartialEq, Eq)]
struct Seen {
    outputs: Vec<Output>,
    /// The line and text of each.
    warnings: Vec<(Option<u32>, String)>,
    fault: Option<(u32, String)>,
}

fn build(text: &str, options: &Options) -> Program {
    let compiled = juliet_ejava::compile(&Source::new("test.ejava", text), options);
    let jal = compiled.unwrap_or_else(|errors| panic!("{}\n{text}", errors[0])).text;
    let assembler = juliet_machine::Assembler::new().registers(options.registers.unwrap_or(32));
    assembler.assemble("test.jal", &jal).unwrap_or_else(|error| panic!("{error}\n{jal}"))
}

fn simulate(program: &Program, public: &[u64], private: &[u64]) -> Seen {
    match Machine::new(program).public_tape("public", public).simulate(&[("private", private)]) {
        Ok(run) => {
            let warnings = run.warnings.iter().filter(|warning| warning.line().is_some());
            let warnings =
                warnings.map(|warning| (warning.line(), warning.diagnostics().remove(0).message)).collect();
            Seen { outputs: run.outputs, warnings, fault: None }
        }
        Err(juliet_machine::Error::Fault(fault)) => Seen {
            outputs: fault.outputs().to_vec(),
            warnings: Vec::new(),
            fault: Some((fault.line(), fault.cause().to_string())),
        },
        Err(other) => panic!("{other}"),
    }
}

/// Simulates with and without the optimiser, on large and small register files, which must all agree.
fn simulate_every_way(text: &str, options: &Options, public: &[u64], private: &[u64]) -> Seen {
    let seen = simulate(&build(text, options), public, private);
    for (optimisation, registers) in [(Optimisation::Off, 5), (Optimisation::On, juliet_ejava::MIN_REGISTERS)]
    {
        let options = Options { optimisation, registers: Some(registers), ..*options };
        assert_eq!(simulate(&build(text, &options), public, private), seen, "{options:?}\n{text}");
    }
    seen
}

/// How many seeds a random test tries; `JULIET_SEEDS` multiplies it for a longer search.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("JULIET_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}
