//! One benchmark at one word size, and the ways to run it.

use std::time::Instant;

use juliet_diagnostic::{Diagnostic, Source};
use juliet_ejava::Options;
use juliet_machine::{Adder, EngineKind, EvaluationKey, Machine, Output, Program, SecretKey};
use juliet_suite::{Benchmark, Case};

use crate::failure::{Failure, Result};
use crate::job;
use crate::progress::Bar;

const PRIVATE: &str = "the private tape";

pub struct Trial {
    pub benchmark: &'static Benchmark,
    pub word_bits: u32,
    pub case: Case,
}

/// What a trial took. A count of its cost has neither time nor answers.
pub struct Measure {
    pub seconds: Option<f64>,
    pub bootstraps: u64,
    pub bootstrap_depth: u64,
    pub cmuxes: u64,
    pub verdict: Option<Verdict>,
}

pub enum Verdict {
    Right,
    /// With the first difference.
    Wrong(String),
}

impl Trial {
    pub fn new(benchmark: &'static Benchmark, word_bits: u32) -> Option<Self> {
        Some(Self { benchmark, word_bits, case: benchmark.case(word_bits)? })
    }

    pub fn title(&self) -> String {
        format!("{} at {} bits", self.benchmark.name, self.word_bits)
    }

    pub fn simulate(&self) -> Result<Measure> {
        let program = self.compile()?;
        let start = Instant::now();
        let simulation =
            self.machine(&program).simulate(&[(PRIVATE, &self.case.private)]).map_err(job::explain)?;
        let seconds = Some(start.elapsed().as_secs_f64());
        job::show_warnings(&simulation.warnings);
        let verdict = Some(self.judge(&simulation.outputs));
        Ok(Measure { seconds, bootstraps: 0, bootstrap_depth: 0, cmuxes: 0, verdict })
    }

    pub fn cost(&self, engine: EngineKind, adder: Adder, threads: usize) -> Result<Measure> {
        let cost =
            self.machine(&self.compile()?).adder(adder).counts(engine, threads).map_err(job::explain)?;
        Ok(Measure {
            seconds: None,
            bootstraps: cost.bootstraps,
            bootstrap_depth: cost.bootstrap_depth,
            cmuxes: cost.cmuxes,
            verdict: None,
        })
    }

    pub fn run(&self, secret: &SecretKey, key: &EvaluationKey, adder: Adder) -> Result<Measure> {
        let program = self.compile()?;
        let bar = Bar::new("planning");
        let tape = secret.encrypt(&self.case.private, self.word_bits);
        let tape = tape.map_err(|error| Diagnostic::error(error.to_string()))?;
        let machine = self.machine(&program).adder(adder).on_progress(|progress| bar.count(progress));
        let evaluation = machine.run(key, &[(PRIVATE, &tape)]).map_err(job::explain)?;
        let outputs =
            secret.decrypt(&evaluation.result).map_err(|error| Diagnostic::error(error.to_string()))?;
        Ok(Measure {
            seconds: Some(evaluation.stats.evaluate_seconds),
            bootstraps: evaluation.stats.bootstraps,
            bootstrap_depth: evaluation.stats.bootstrap_depth,
            cmuxes: evaluation.stats.cmuxes,
            verdict: Some(self.judge(&outputs)),
        })
    }

    fn compile(&self) -> Result<Program> {
        let Benchmark { program, source, .. } = self.benchmark;
        let source = Source::from_bytes(format!("{program}.ejava"), source.as_bytes())?;
        let options = Options { word_bits: self.word_bits, ..Options::default() };
        let compiled = juliet_ejava::compile(&source, &options).map_err(Failure::Fault)?;
        let program = Program::assemble(source.name(), compiled.text);
        Ok(program.map_err(|error| Failure::Fault(error.diagnostics().to_vec()))?.with_source(source.text()))
    }

    fn machine<'a>(&'a self, program: &'a Program) -> Machine<'a> {
        Machine::new(program).public_tape("the public tape", &self.case.public)
    }

    fn judge(&self, outputs: &[Output]) -> Verdict {
        let expected = &self.case.expected;
        let mut pairs = outputs.iter().zip(expected).zip(1..);
        match pairs.find(|((output, expected), _)| output.to_string() != expected.to_string()) {
            Some(((output, expected), place)) => {
                Verdict::Wrong(format!("output {place} is {output}, not {expected}"))
            }
            None if outputs.len() == expected.len() => Verdict::Right,
            None => Verdict::Wrong(format!("the outputs number {}, not {}", outputs.len(), expected.len())),
        }
    }
}

#[test]
fn every_benchmark_survives_planning_for_the_default_engine() {
    for benchmark in juliet_suite::BENCHMARKS {
        let trial = Trial::new(benchmark, benchmark.usual_word_size()).unwrap();
        let program = trial.compile().ok().unwrap();
        let run = trial
            .machine(&program)
            .run_on_clear_bits(EngineKind::Cmux, &[(PRIVATE, &trial.case.private)])
            .unwrap();
        assert!(matches!(trial.judge(&run.outputs), Verdict::Right), "{}", trial.title());
        assert!(run.stats.bootstraps > 0, "{} computes nothing on its secrets", trial.title());
    }
}
