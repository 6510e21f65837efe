//! Bounds the memory that planning takes, which is in the clear and comes on top of the ciphertexts.

use juliet_circuit::{Word, WordGraph};
use juliet_plan::Planner;

use crate::processor::Context;
use crate::{Cause, Fault};

/// Planning may take about as much as the memory budget, or this if that is less.
const LEAST_BYTES: u64 = 1 << 30;
/// About what it takes for each unit of a graph's [bulk](WordGraph::bulk),
const UNIT_BYTES: u64 = 256;
/// and for each word that it records and hands on.
const WORD_BYTES: u64 = 640;

fn allowed_bytes(context: Context) -> u64 {
    context.machine.memory_bytes.max(LEAST_BYTES)
}

/// A graph to record a window in.
pub(crate) fn empty_graph(context: Context) -> WordGraph {
    WordGraph::new(context.program.word_size()).holding_at_most(allowed_bytes(context) / WORD_BYTES)
}

pub(crate) fn can_be_planned(context: Context, planner: &Planner, graph: &WordGraph, roots: &[Word]) -> bool {
    planner.bulk(graph, roots) <= allowed_bytes(context) / UNIT_BYTES
}

/// Whether the bits that are carried leave so little that shorter windows would only put off the refusal.
pub(crate) fn is_crowded(context: Context, carried_bits: u64) -> bool {
    carried_bits * 4 > allowed_bytes(context) / UNIT_BYTES
}

pub(crate) fn refusal(context: Context, graph: &WordGraph) -> Fault {
    Fault::new(Box::new(Cause::TooLargeToPlan), context.program.locate(graph.latest_instruction() as usize))
}
