//! One benchmark at one word size, and the ways to run it.

use std::sync::Arc;

use juliet::internal::Planned;
use juliet::{
    Adder, Client, Compiler, EngineKind, EvaluationKey, Inputs, Output, Program, RunOptions, Server,
};
use juliet_suite::{Benchmark, Case};

use crate::failure::Result;
use crate::progress::Bar;
use crate::terminal;

pub struct Trial {
    pub benchmark: &'static Benchmark,
    pub word_bits: u32,
    pub case: Case,
}

/// What a trial took. A count of its cost has neither time nor answers.
pub struct Measure {
    pub seconds: Option<f64>,
    pub work: f64,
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
        let simulation = self.compile()?.simulate(&self.inputs())?;
        terminal::show_warnings(&simulation.warnings);
        let (seconds, verdict) =
            (Some(simulation.stats.evaluate_seconds), Some(self.judge(&simulation.outputs)));
        Ok(Measure { seconds, work: 0.0, bootstraps: 0, bootstrap_depth: 0, cmuxes: 0, verdict })
    }

    pub fn cost(&self, engine: EngineKind, adder: Adder, threads: usize) -> Result<Measure> {
        let (program, inputs) = (&self.compile()?.adder(adder), &self.inputs());
        let juliet::Cost { work, bootstraps, bootstrap_depth, cmuxes, .. } =
            Planned { program, inputs, engine, threads }.cost(None)?;
        Ok(Measure { seconds: None, work, bootstraps, bootstrap_depth, cmuxes, verdict: None })
    }

    pub fn run(&self, client: &Client, key: &Arc<EvaluationKey>, adder: Adder) -> Result<Measure> {
        let program = self.compile()?.adder(adder);
        let bar = Bar::new("planning");
        let inputs = client.encrypt(&program, self.inputs())?;
        let options = RunOptions::new().on_progress(|progress| bar.advance(progress.fraction()));
        let evaluation = Server::new(program, key.clone()).run_with(&inputs, options)?;
        let verdict = Some(self.judge(&client.decrypt(&evaluation.result)?.outputs));
        let juliet::Stats { evaluate_seconds, work, bootstraps, bootstrap_depth, cmuxes, .. } =
            evaluation.stats;
        Ok(Measure { seconds: Some(evaluate_seconds), work, bootstraps, bootstrap_depth, cmuxes, verdict })
    }

    fn compile(&self) -> Result<Program> {
        let Benchmark { program, source, .. } = self.benchmark;
        Ok(Compiler::new().word_bits(self.word_bits).compile(format!("{program}.ejava"), source)?)
    }

    fn inputs(&self) -> Inputs {
        Inputs::new().public(self.case.public.iter().copied()).private(self.case.private.iter().copied())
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
    use juliet_machine::internal::Internal;

    for benchmark in juliet_suite::BENCHMARKS {
        let trial = Trial::new(benchmark, benchmark.usual_word_size()).unwrap();
        let (compiler, name) = (Compiler::new().word_bits(trial.word_bits), "benchmark.ejava".as_ref());
        let jal = juliet::internal::translate(
            &compiler,
            name,
            benchmark.source.as_bytes(),
            juliet::internal::Emit::Jal,
        );
        let program = juliet_machine::Program::assemble("benchmark.jal", jal.unwrap().0).unwrap();
        let machine = juliet_machine::Machine::new(&program).public_tape("public", &trial.case.public);
        let run = machine.run_on_clear_bits(EngineKind::Cmux, &[("private", &trial.case.private)]).unwrap();
        assert!(matches!(trial.judge(&run.outputs), Verdict::Right), "{}", trial.title());
        assert!(run.stats.work > 0.0, "{} computes nothing on its secrets", trial.title());
    }
}
