//! Plans a bit graph for the `cmux` engine, in three walks.
//!
//! [`variables`] goes forward, and finds where decision diagrams can stand in for lifts. [`cover`] goes back from the
//! outputs, and settles what is computed and what is lifted. [`emitter`] goes forward again and has [`writer`] put
//! down the steps, with a refresh wherever noise demands one. Only the last bears on the failure bound.

mod count;
mod cover;
mod diagram;
mod edges;
mod emitter;
mod functions;
mod readers;
mod table;
mod variables;
mod words;
mod writer;

use crate::noise::Noise;
use crate::plan::Plan;
use juliet_circuit::{BitGraph, Expandable, Wire};
use juliet_params::{Costs, EngineKind};
use rustc_hash::FxHashMap;

/// The price of a lift, in the unit of diagrams.
const LIFT: u32 = Costs::of(EngineKind::Cmux).selector_in_cmuxes() as u32;

/// How far diagrams are taken before the graph is cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// The most new nodes that one gate may take.
    pub growth: u32,
    /// The most CMUXes that all selections through one bit's diagram may add.
    pub selections: u32,
}

/// What one window tells the next.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// The noise of the stored bits. One that is missing comes from a checkpoint.
    pub stored: FxHashMap<u64, Noise>,
    families: u64,
}

impl History {
    fn next_family(&mut self) -> u64 {
        self.families += 1;
        self.families
    }
}

/// A plan that keeps each of `outputs` under its id.
pub(crate) fn plan(
    circuit: &BitGraph,
    outputs: &[(u64, Wire)],
    tape: &Expandable,
    reach: Reach,
    history: &mut History,
) -> Plan {
    let bits = || outputs.iter().map(|&(_, bit)| bit);
    let readers = readers::Readers::of(circuit, circuit.live(bits()));
    let cover = cover::Cover::of(circuit, &readers, bits(), tape, reach);
    emitter::Emitter::new(circuit, &readers, tape, cover, writer::Writer::new(history)).emit(outputs)
}
