//! What the `juliet` command and the tests need beyond the stable API. It may change in any release.

use std::path::Path;

pub use juliet_ejava::Emit;
pub use juliet_hidden::MAX_CYCLES;
use juliet_interface::Role;
pub use juliet_interface::{MAX_INPUT_BYTES, MAX_INTERFACE_BYTES};
use juliet_machine::Machine;
use juliet_machine::internal::Internal;
pub use juliet_machine::internal::{Executor, Form, Timings, WindowView, timings};

pub use crate::language::Language;
use crate::named::Call;
pub use crate::named::{Facts, describe};
pub use crate::sealer::Sealer;
use crate::{
    Client, Compiler, Cost, Diagnostic, EncryptedInputs, EncryptedTape, EngineKind, Error, Evaluation,
    Inputs, Interface, KeptState, Parameter, Program, RunOptions, Server, SimulationStats, compiler,
};

/// Java or eJava as JAL or as the compiler's IR, with its warnings.
///
/// If a method has no public input and no array, a refusal that every call would meet is found now.
pub fn translate(
    compiler: &Compiler,
    name: &Path,
    text: &[u8],
    emit: Emit,
) -> Result<(String, Vec<Diagnostic>), Error> {
    let translated = compiler.translate_ejava(name, &compiler::decode(name, text)?, emit)?;
    if translated.has_entry && emit == Emit::Jal {
        let program = Program::new(compiler.assemble_ejava(&translated)?);
        Inputs::new().read_for(&program).map_or(Ok(()), |tapes| program.glance(&tapes))?;
    }
    Ok((translated.text, translated.warnings.into_iter().map(Diagnostic).collect()))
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

/// The same named inputs, which need no reading again, and the parameters that they give in the clear.
pub fn read_named<'a>(
    interface: &'a Interface,
    inputs: Inputs,
) -> Result<(Inputs, Vec<Parameter<'a>>), Error> {
    let (call, parameters) = (Call::bind(interface, &inputs)?, interface.parameters().collect::<Vec<_>>());
    let clear = call.clear().map(|(place, ..)| parameters[place]).collect();
    Ok((Inputs::of_sources(call.sources(&[Role::Public, Role::Secret, Role::Kept])), clear))
}

/// As [`Client::encrypt_for`](crate::Client::encrypt_for), and tells `progress` the fraction that is done.
pub fn encrypt_for(
    key: &dyn Sealer,
    interface: &Interface,
    inputs: &Inputs,
    progress: &dyn Fn(f64),
) -> Result<EncryptedInputs, Error> {
    Call::bind(interface, inputs)?.encrypt_secret(key, progress)
}

/// The same for [`Client::encrypt_kept`](crate::Client::encrypt_kept).
pub fn encrypt_kept(
    key: &dyn Sealer,
    interface: &Interface,
    inputs: &Inputs,
    progress: &dyn Fn(f64),
) -> Result<KeptState, Error> {
    Call::bind(interface, inputs)?.encrypt_kept(key, progress)
}

/// The words of a tape that a run has kept, or of any other that is under no cipher.
pub fn decrypt_output_tape(client: &Client, tape: &EncryptedTape) -> Result<Vec<u64>, Error> {
    Ok(juliet_fhe::narrow::open(client.secret_key(), tape)?.to_vec())
}

/// Gives `visit` the machine that would run these clear inputs, and its private tapes.
pub fn with_machine<T>(
    program: &Program,
    inputs: &Inputs,
    visit: impl FnOnce(Machine, &[(&str, &[u64])]) -> T,
) -> Result<T, Error> {
    let tapes = program.whole_tapes(inputs)?;
    let private: Vec<_> = tapes.clear()?.into_iter().map(|(name, tape)| (name, tape.words())).collect();
    Ok(visit(program.machine(&tapes)?, &private))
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
