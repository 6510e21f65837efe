//! Records a computation beside its meaning in the clear, and runs the plans made of it.

use crate::checker::Checker;
pub use crate::sliced::run_sliced;
use juliet_circuit::{Binary, Unary, Word, WordGraph};
use juliet_params::EngineKind;
use juliet_params::cmux::SIBLINGS;
use juliet_params::{Sign, mask};
use juliet_plan::{Adder, Expandable, PackedSource, Page, Plan, Planner, Step, TapeBit, Target};
use juliet_runtime::{ClearEngine, ClearInput, Control, Engine, Outcome, Store, Tape, execute, fetch};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub const WIDTHS: [u32; 4] = [8, 16, 32, 64];
pub const CMUX: Target = target(EngineKind::Cmux, Adder::Auto);
pub const GATES: Target = target(EngineKind::Gates, Adder::Ripple);
pub const TARGETS: [Target; 4] =
    [CMUX, GATES, target(EngineKind::Cmux, Adder::KoggeStone), target(EngineKind::Gates, Adder::KoggeStone)];
pub const UNARIES: [Unary; 4] = [Unary::Not, Unary::ReverseBits, Unary::ReverseBytes, Unary::CountOnes];
pub const FREELY: Control = Control { memory_bytes: u64::MAX, on_gain: &|_| {}, should_pause: &|| false };

const fn target(engine: EngineKind, adder: Adder) -> Target {
    Target { engine, adder, threads: 2, memory_bytes: 1 << 32 }
}

pub fn binaries() -> Vec<Binary> {
    use Binary::*;
    let signed = [MulHigh, Div, Rem, ShiftRight, Less, AddOverflows, SubOverflows, MulOverflows];
    let signed = signed.into_iter().flat_map(|op| [op(Sign::Unsigned), op(Sign::Signed)]);
    [Add, Sub, Mul, And, Or, Xor, ShiftLeft, RotateLeft, RotateRight, Equal]
        .into_iter()
        .chain(signed)
        .collect()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Words that favour the edges: small, near a power of two, and their negations.
pub fn word() -> impl Strategy<Value = u64> {
    let near_power =
        (0..64u32, 0..3u64).prop_map(|(place, step)| (1u64 << place).wrapping_add(step).wrapping_sub(1));
    let size = prop_oneof![any::<u64>(), 0..6u64, 0..300u64, near_power];
    (size, 0..4).prop_map(|(size, sign)| if sign == 0 { size.wrapping_neg() } else { size })
}

/// An encrypted word and its value.
#[derive(Clone, Copy)]
pub struct Known(pub Word, pub u64);

pub struct Recorder {
    pub graph: WordGraph,
    pub tape: Vec<u64>,
    pub width: u32,
    pub planner: Planner,
    checker: Checker,
    expandable: Expandable,
    store: Store<ClearEngine>,
}

impl Recorder {
    pub fn new(width: u32, target: Target) -> Self {
        Self {
            graph: WordGraph::new(juliet_params::WordSize::holding(width as usize)),
            tape: Vec::new(),
            width,
            planner: Planner::new(target),
            checker: Checker::new(width),
            expandable: Expandable::default(),
            store: Store::new(),
        }
    }

    /// The same, on a tape of which only these words are expandable.
    pub fn reading(self, expandable: Expandable) -> Self {
        Self { planner: self.planner.reading(expandable.clone()), expandable, ..self }
    }

    /// The same, on a tape whose every selector takes a lift.
    pub fn lifting(self) -> Self {
        self.reading(Expandable::none())
    }

    pub fn input(&mut self, value: u64) -> Known {
        self.tape.push(value & mask(self.width));
        Known(self.graph.input(self.tape.len() as u64 - 1), value & mask(self.width))
    }

    pub fn inputs(&mut self, values: impl IntoIterator<Item = u64>) -> Vec<Known> {
        values.into_iter().map(|value| self.input(value)).collect()
    }

    pub fn constant(&mut self, value: u64) -> Known {
        Known(self.graph.constant(value), value & mask(self.width))
    }

    pub fn unary(&mut self, op: Unary, a: Known) -> Known {
        Known(self.graph.unary(op, a.0), op.apply(a.1, self.width))
    }

    pub fn binary(&mut self, op: Binary, a: Known, b: Known) -> Known {
        Known(self.graph.binary(op, a.0, b.0), op.apply(a.1, b.1, self.width))
    }

    pub fn with(&mut self, op: Binary, a: Known, constant: u64) -> Known {
        let b = self.constant(constant);
        self.binary(op, a, b)
    }

    pub fn select(&mut self, condition: Known, a: Known, b: Known) -> Known {
        Known(self.graph.select(condition.0, a.0, b.0), if condition.1 != 0 { a.1 } else { b.1 })
    }

    pub fn lookup(&mut self, index: Known, entries: &[Known]) -> Known {
        let words: Vec<_> = entries.iter().map(|entry| entry.0).collect();
        Known(self.graph.lookup(index.0, &words), entries.get(index.1 as usize).map_or(0, |entry| entry.1))
    }

    pub fn store(&mut self, guard: Known, index: Known, value: Known, cells: &mut [Known]) {
        let mut words: Vec<_> = cells.iter().map(|cell| cell.0).collect();
        self.graph.store(guard.0, index.0, value.0, &mut words);
        for (place, (cell, word)) in (0..).zip(cells.iter_mut().zip(words)) {
            *cell = Known(word, if guard.1 != 0 && place == index.1 { value.1 } else { cell.1 });
        }
    }

    /// Ends the window: evaluates `roots`, checks their values and their noise, and carries them into a new graph.
    pub fn check(&mut self, roots: &mut [Known]) -> Plan {
        self.check_with(roots, |plan, tape, store| {
            assert!(matches!(execute(&ClearEngine, plan, tape, store, &FREELY), Outcome::Finished));
        })
    }

    pub fn check_with<E: Engine<Bit = bool, Packed = Page, Expansion = [bool; SIBLINGS], Sum = u32>>(
        &mut self,
        roots: &mut [Known],
        run: impl FnOnce(&Plan, &dyn Tape<E>, &mut Store<E>),
    ) -> Plan {
        let words: Vec<_> = roots.iter().map(|root| root.0).collect();
        let (plan, settled) = self.planner.window(&self.graph, &words).unwrap();
        let can_load = |step: &Step| match *step {
            Step::Expand { word, .. } | Step::LoadPacked(PackedSource::Tape(word)) => {
                self.expandable.contains(word)
            }
            _ => true,
        };
        plan.check(plan.engine(), can_load).unwrap();
        self.checker.check(&plan).unwrap();
        let words = &self.tape;
        let read = |bit| matches!(bit, TapeBit::Word { word, bit } if words[word as usize] >> bit & 1 == 1);
        let tape = ClearInput { word_bits: self.width, read };
        let mut store = Store::new();
        self.store.iter().for_each(|(id, &bit)| store.insert(id, bit));
        run(&plan, &tape, &mut store);
        store.iter().for_each(|(id, &bit)| self.store.insert(id, bit));
        self.graph = WordGraph::new(juliet_params::WordSize::holding(self.width as usize));
        for (index, (root, word)) in roots.iter_mut().zip(&settled).enumerate() {
            let bits =
                word.sources(self.width).into_iter().map(|bit| fetch(&ClearEngine, bit, &tape, &self.store));
            let value = bits.rev().fold(0, |value, bit| value << 1 | u64::from(bit));
            assert_eq!(value, root.1, "root {index} at {} bits on {:?}", self.width, plan.engine());
            root.0 = self.graph.settled(word);
        }
        plan
    }
}
