//! What the `juliet` command needs beyond the stable API. It may change in any release.

use std::path::Path;

pub use juliet_ejava::Emit;
pub use juliet_hidden::MAX_CYCLES;
use juliet_machine::internal::Internal;
pub use juliet_machine::internal::{Executor, Form, Timings, WindowView, timings};

pub use crate::language::Language;
use crate::{
    Compiler, Cost, Diagnostic, EngineKind, Error, Evaluation, Inputs, Program, RunOptions, Server,
    SimulationStats, compiler,
};

/// eJava as JAL or as the compiler's IR, with its warnings.
pub fn translate(
    compiler: &Compiler,
    name: &Path,
    text: &[u8],
    emit: Emit,
) -> Result<(String, Vec<Diagnostic>), Error> {
    let compiled = compiler.translate_ejava(&compiler::decode(name, text)?, emit)?;
    Ok((compiled.text, compiled.warnings.into_iter().map(Diagnostic).collect()))
}

/// A diagnostic with all its parts, such as the settings that its hint speaks of.
pub fn in_full(diagnostic: &Diagnostic) -> juliet_diagnostic::Diagnostic {
    diagnostic.0.clone()
}

/// What the simulation of a hidden program took before it failed.
pub fn simulated(error: &Error) -> Option<&SimulationStats> {
    error.simulated()
}

/// As [`Server::run_with`], wherever `executor` evaluates.
pub fn run_on(
    server: &Server,
    executor: &impl Executor,
    inputs: &Inputs,
    options: RunOptions,
) -> Result<Evaluation, Error> {
    server.run_on(executor, inputs, options)
}

/// An encrypted run that is only planned.
#[derive(Clone, Copy)]
pub struct Planned<'a> {
    /// The program.
    pub program: &'a Program,
    /// As for [`Program::cost`].
    pub inputs: &'a Inputs,
    /// The engine.
    pub engine: EngineKind,
    /// The threads.
    pub threads: usize,
}

impl Planned<'_> {
    /// As [`Program::cost`]. With no timings, the expected time leaves the engine's work out.
    pub fn cost(self, timings: Option<Timings>) -> Result<Cost, Error> {
        let Self { program, inputs, engine, threads } = self;
        program.plan(inputs, engine, threads, timings, |machine, scenario| Ok(machine.cost_of(scenario)?))
    }

    /// Shows `visit` each window, until it fails.
    pub fn each_window<E: From<Error>>(
        self,
        visit: impl FnMut(&WindowView) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { program, inputs, engine, threads } = self;
        program.plan(inputs, engine, threads, None, |machine, scenario| {
            machine.each_window(scenario, visit).map_err(Error::from)?
        })
    }
}
