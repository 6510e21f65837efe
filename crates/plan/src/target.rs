//! What a plan is made for.

use crate::fit::LEAST_COUNT_SELECTORS;
use crate::noise::COUNTER_LIMITS;
use juliet_circuit::{Carry, CounterLimits, Style};
use serde::{Deserialize, Serialize};

/// How encrypted bits are evaluated. Checkpoints hold this type, so variants are only ever appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EngineKind {
    /// A bootstrap for each distinct selector.
    Cmux,
    /// A bootstrap for each gate.
    Gates,
}

/// The memory that an encrypted bit takes, on either engine.
pub const BIT_BYTES: u64 = 8_256;
/// The memory that a lifted bit takes.
pub const SELECTOR_BYTES: u64 = 230_000;

impl std::fmt::Display for EngineKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Cmux => "cmux",
            Self::Gates => "gates",
        })
    }
}

/// Which adder to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Adder {
    /// Whichever finishes sooner on the engine and threads at hand.
    Auto,
    /// Ripple carry: the least work.
    Ripple,
    /// Kogge-Stone: the least depth in gates.
    KoggeStone,
}

/// The engine and the resources that will run a plan.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The engine.
    pub engine: EngineKind,
    /// The adder.
    pub adder: Adder,
    /// How many bootstraps can run at once.
    pub threads: usize,
    /// The budget for ciphertexts.
    pub memory_bytes: u64,
}

impl Target {
    pub(crate) fn style(self, width: u32) -> Style {
        let carry = match (self.adder, self.engine) {
            (Adder::KoggeStone, _) => Carry::KoggeStone,
            (Adder::Auto, EngineKind::Gates) if self.prefix_adder_is_sooner(width) => Carry::KoggeStone,
            // On cmux a ripple adder's bootstraps are all independent, so nothing is shallower.
            (Adder::Ripple | Adder::Auto, _) => Carry::Ripple,
        };
        let affordable = (self.memory_bytes / 4 / SELECTOR_BYTES).min(COUNTER_LIMITS.bits as u64) as usize;
        let limits = CounterLimits { bits: affordable.max(LEAST_COUNT_SELECTORS), ..COUNTER_LIMITS };
        Style { carry, counters: (self.engine == EngineKind::Cmux).then_some(limits) }
    }

    /// Compares the time of one sum in bootstraps: its work shared among the threads, or else its depth.
    fn prefix_adder_is_sooner(self, width: u32) -> bool {
        let (bits, levels) = (width as usize, width.ilog2() as usize);
        let time = |work: usize, depth: usize| depth.max(work.div_ceil(self.threads.max(1)));
        time(3 * bits * levels, 2 * levels + 2) < time(4 * bits, 2 * bits)
    }
}
