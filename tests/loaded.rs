//! A program of the repository with its tapes, for the ways to run it that only the library has.

use std::fs;

use juliet_diagnostic::Source;
use juliet_ejava::Options;
use juliet_machine::internal::{Internal, Scenario};
use juliet_machine::{ClearTape, Cost, EngineKind, Error, Machine, Program, Stats, TapeShape};
use juliet_params::{WordSize, mask};

use crate::harness::repository;

pub struct Loaded {
    pub name: String,
    pub program: Program,
    pub public: Vec<u64>,
    pub private: Vec<u64>,
}

impl Loaded {
    /// `ejava/NAME.ejava`, with the tapes beside it.
    pub fn new(name: &str) -> Self {
        let read = |extension| fs::read_to_string(repository(&format!("ejava/{name}.{extension}")));
        let text = read("ejava").unwrap();
        let flagged = text.lines().find_map(|line| line.strip_prefix("// flags: --word-size "));
        let program = compile(&text, flagged.map_or(16, |bits| bits.parse().unwrap()));
        let [public, private] =
            [("pubtape", program.int_bits()), ("auxtape", program.word_bits())].map(|(extension, bits)| {
                ClearTape::parse(read(extension).unwrap_or_default().as_bytes(), bits)
                    .unwrap()
                    .words()
                    .to_vec()
            });
        Self { name: name.into(), program, public, private }
    }

    /// A program of `ejava/growth` at the size `n`, on random words.
    pub fn growing(name: &str, n: u64, bits: u32) -> Self {
        let text = fs::read_to_string(repository(&format!("ejava/growth/{name}.ejava"))).unwrap();
        let words = if name == "matmul" { 2 * n * n } else { n + 3 };
        let mut loaded = Self::of_text(&text, bits, n, words);
        if matches!(name, "store" | "lookup") {
            // The read finds what was written, or else the last word.
            loaded.private[n as usize] = n - 1;
            loaded.private[n as usize + 2] = n - 1;
        }
        Self { name: format!("{name} at {n}"), ..loaded }
    }

    /// A program whose public tape is `n`, on so many random `words`.
    pub fn of_text(text: &str, bits: u32, n: u64, words: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(n);
        let private = (0..words).map(|_| random.u64(..) & mask(bits)).collect();
        Self { name: text.into(), program: compile(text, bits), public: vec![n], private }
    }

    pub fn machine(&self) -> Machine<'_> {
        Machine::new(&self.program).public_tape("public", &self.public)
    }

    /// Runs the plans of `machine`, which is this one's with some settings, and holds them to a simulation.
    #[track_caller]
    pub fn holds_on_clear_bits(&self, machine: &Machine) -> Stats {
        let tapes = [("private", &self.private[..])];
        let run = machine.run_on_clear_bits(EngineKind::Cmux, &tapes);
        let run = run.unwrap_or_else(|error| panic!("{}: {error}", self.name));
        assert_eq!(run.outputs, machine.simulate(&tapes).unwrap().outputs, "{}", self.name);
        run.stats
    }
}

/// With no time spent on timing the engine.
pub fn cost(machine: &Machine, engine: EngineKind) -> Result<Cost, Error> {
    let (private, threads) = (&[("", TapeShape::endless(None))], rayon::current_num_threads());
    machine.cost_of(&Scenario { engine, threads, private, timings: None })
}

fn compile(text: &str, bits: u32) -> Program {
    let options = Options { word_size: WordSize::new(bits).unwrap(), ..Options::default() };
    let compiled = juliet_ejava::compile(&Source::new("p.ejava", text), &options);
    Program::assemble("p.jal", compiled.unwrap_or_else(|errors| panic!("{}", errors[0])).text).unwrap()
}
