//! What `run` and `cost` share: the program, its public tape and the machine's settings.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use juliet_diagnostic::Diagnostic;
use juliet_machine::{EngineKind, Error, Machine, Warning};

use crate::arguments::Run;
use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::hidden_run::HiddenRun;
use crate::input::{self, Input};
use crate::program::Loaded;
use crate::tapes::{self, TapePaths};
use crate::{netlist, terminal};

pub struct Job<'a> {
    pub arguments: &'a Run,
    pub paths: TapePaths,
    pub loaded: Loaded,
    /// With this, the program is the processor, and the hidden program is its one tape.
    pub hidden: Option<HiddenRun>,
    public: Option<(String, Vec<u64>)>,
}

impl<'a> Job<'a> {
    pub fn load(arguments: &'a Run) -> Result<Self> {
        let paths = TapePaths::find(&arguments.program, &arguments.tapes)?;
        input::check_one_standard(
            paths.all().chain(arguments.key.as_deref()).chain(arguments.eval_key.as_deref()),
        )?;
        if HiddenRun::is_asked_for(arguments)? {
            let (hidden, loaded) = HiddenRun::load(arguments, paths)?;
            let paths = TapePaths { public: None, private: vec![arguments.program.clone()] };
            return Ok(Self { arguments, paths, loaded, hidden: Some(hidden), public: None });
        }
        let loaded = Loaded::from(arguments)?;
        let read = |path: &Path| {
            let words = tapes::read(Input::open(path)?, loaded.program.int_bits())?;
            netlist::check_tape(loaded.public_ports.as_ref(), path, 0, &words)?;
            Ok((input::name(path), words))
        };
        let public: Result<_> = paths.public.as_deref().map(read).transpose();
        Ok(Self { arguments, public: public?, paths, loaded, hidden: None })
    }

    pub fn word_bits(&self) -> u32 {
        self.loaded.program.word_bits()
    }

    pub fn threads(&self) -> usize {
        let every_core = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.arguments.evaluation.threads.map_or_else(every_core, usize::from)
    }

    /// The engine where no key decides it.
    pub fn engine(&self) -> EngineKind {
        self.arguments.evaluation.engine.map_or(EngineKind::Cmux, Into::into)
    }

    /// Refuses a key whose engine is not the one asked for.
    pub fn check_engine(&self, key: &Path, engine: EngineKind) -> Result {
        if self.arguments.evaluation.engine.is_some() && self.engine() != engine {
            let cause =
                format!("this key is for the {engine} engine, but --engine asks for {}", self.engine());
            return Err(Failure::in_file(key, cause).hint("leave --engine out: a key names its engine"));
        }
        Ok(())
    }

    pub fn machine(&self) -> Machine<'_> {
        let Run { bounds, evaluation, cluster, .. } = self.arguments;
        let machine = Machine::new(&self.loaded.program)
            .on_cluster(cluster.joined.as_ref())
            .limits(bounds.limits())
            .adder(evaluation.adder.into())
            .memory_bytes(evaluation.memory.0);
        if let Some(hidden) = &self.hidden {
            return hidden.prepare(machine, self.arguments);
        }
        match &self.public {
            Some((name, words)) => machine.public_tape(name, words),
            None => machine,
        }
    }

    /// Every file that the command names, but for one of its outputs.
    pub fn files_other_than(&self, output: &Option<PathBuf>) -> Vec<&Path> {
        let Run { program, eval_key, key, output: result, stats, evaluation, hiding, .. } = self.arguments;
        let named = [eval_key, key, result, stats, &evaluation.checkpoint, &hiding.state];
        let others =
            named.into_iter().filter(|&path| !std::ptr::eq(path, output)).filter_map(Option::as_deref);
        others
            .chain(self.hidden.as_ref().map_or(&self.paths, |hidden| &hidden.paths).all())
            .chain([program.as_path()])
            .collect()
    }

    pub fn destination(&self, output: &Option<PathBuf>) -> Result<Option<Destination>> {
        output.as_deref().map(|path| Destination::check(path, &self.files_other_than(output))).transpose()
    }
}

pub fn explain(error: Error) -> Failure {
    match error {
        Error::Fault(fault) => fault.diagnostic().into(),
        other => Diagnostic::error(other.to_string()).into(),
    }
}

pub fn show_warnings(warnings: &[Warning]) {
    terminal::show(warnings.iter().map(Warning::diagnostic));
}
