//! What a plan is made for.

use juliet_circuit::{Carry, Style};
use juliet_params::{Costs, EngineKind, Work};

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
    /// How to build circuits on words of `width` bits.
    pub fn style(self, width: u32) -> Style {
        let costs = Costs::of(self.engine);
        let carry = match self.adder {
            Adder::KoggeStone => Carry::KoggeStone,
            Adder::Auto if self.prefix_adder_is_sooner(&costs, width) => Carry::KoggeStone,
            Adder::Ripple | Adder::Auto => Carry::Ripple,
        };
        Style { carry, costs }
    }

    /// Compares the time of one sum in bootstraps: its work shared among the threads, or else its depth.
    fn prefix_adder_is_sooner(self, costs: &Costs, width: u32) -> bool {
        // A ripple adder's selectors are all independent, so where they are what costs, nothing is shallower.
        if costs.selectors_dominate() {
            return false;
        }
        let (bits, levels) = (u64::from(width), u64::from(width.ilog2()));
        let time = |work: Work, depth: Work| {
            let shared = work.in_units_of(costs.bootstrap).div_ceil(self.threads.max(1) as u64);
            shared.max(depth.in_units_of(costs.bootstrap))
        };
        let prefix = time((costs.mux + costs.and) * bits * levels, costs.mux * levels + costs.xor * 2);
        prefix < time((costs.mux + costs.xor * 2) * bits, costs.mux * bits)
    }
}
