//! Finds which values are live where, in time linear in the size of a method.

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap, SparseSet};

use crate::ir::{Function, Instruction, Kind, Label, Value};

/// The values to set aside so that at most `room` of the rest are in use across any one instruction.
///
/// Liveness and interference cost the product of a method's length and its live values; this bounds the second.
pub fn crowd(function: &Function, room: usize) -> EntitySet<Value> {
    let mut last_mention = SecondaryMap::<Value, usize>::with_capacity(function.values as usize);
    for (position, instruction) in function.code.iter().enumerate() {
        instruction.values().for_each(|value| last_mention[value] = position);
    }
    let (mut seen, mut evicted, mut open) = (EntitySet::new(), EntitySet::new(), BTreeSet::new());
    for (position, instruction) in function.code.iter().enumerate() {
        while open.first().is_some_and(|&(last, _)| last <= position) {
            open.pop_first();
        }
        if let Some(value) = instruction.result.filter(|&value| seen.insert(value)) {
            open.insert((last_mention[value], value));
            if open.len() > room {
                evicted.extend(open.pop_last().map(|(_, value)| value));
            }
        }
    }
    evicted
}

struct Block {
    positions: Range<usize>,
    predecessors: Vec<usize>,
    live_out: Vec<Value>,
}

pub struct Liveness<'f> {
    code: &'f [Instruction],
    ignored: EntitySet<Value>,
    blocks: Vec<Block>,
}

impl<'f> Liveness<'f> {
    /// The `ignored` values are never found live.
    pub fn new(code: &'f [Instruction], ignored: EntitySet<Value>) -> Self {
        let mut blocks = split_blocks(code);
        let mut written_in = SecondaryMap::<Value, usize>::with_default(usize::MAX);
        let (mut exposed, mut writes) = (Vec::new(), Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            for instruction in &code[block.positions.clone()] {
                let from_before = instruction
                    .uses()
                    .filter(|&value| written_in[value] != index && !ignored.contains(value));
                exposed.extend(from_before.map(|value| (value, index)));
                if let Some(value) = instruction.result {
                    written_in[value] = index;
                    writes.push((value, index));
                }
            }
        }
        exposed.sort_unstable();
        writes.sort_unstable();
        // Each value in turn walks back from its reads to its writes.
        let (mut stops, mut pending) = (vec![None; blocks.len()], Vec::new());
        for reads in exposed.chunk_by(|a, b| a.0 == b.0) {
            let value = reads[0].0;
            let own_writes = writes[writes.partition_point(|write| write.0 < value)..]
                .iter()
                .take_while(|write| write.0 == value);
            own_writes.chain(reads).for_each(|&(_, block)| stops[block] = Some(value));
            pending.extend(reads.chunk_by(|a, b| a == b).map(|same| same[0].1));
            while let Some(block) = pending.pop() {
                for edge in 0..blocks[block].predecessors.len() {
                    let before = blocks[block].predecessors[edge];
                    if blocks[before].live_out.last() != Some(&value) {
                        blocks[before].live_out.push(value);
                    }
                    if stops[before].replace(value) != Some(value) {
                        pending.push(before);
                    }
                }
            }
        }
        Self { code, ignored, blocks }
    }

    /// Visits each instruction, last first, with its position and the values live after it.
    /// Where `keep` says no, the instruction is taken to read and write nothing.
    pub fn walk(&self, mut keep: impl FnMut(usize, &SparseSet<Value>) -> bool) {
        let Self { code, ignored, .. } = self;
        let mut live = SparseSet::new();
        for block in self.blocks.iter().rev() {
            live.clear();
            for &value in &block.live_out {
                live.insert(value);
            }
            for position in block.positions.clone().rev() {
                if keep(position, &live) {
                    if let Some(value) = code[position].result {
                        live.remove(value);
                    }
                    for value in code[position].uses().filter(|&value| !ignored.contains(value)) {
                        live.insert(value);
                    }
                }
            }
        }
    }
}

fn split_blocks(code: &[Instruction]) -> Vec<Block> {
    let ends = |kind: Kind| kind.target().is_some() || !kind.falls_through();
    let (mut blocks, mut start) = (Vec::new(), 0);
    let mut block_of = SecondaryMap::<Label, usize>::new();
    for run in code.chunk_by(|a, b| !ends(a.kind) && !matches!(b.kind, Kind::Label(_))) {
        if let Kind::Label(label) = run[0].kind {
            block_of[label] = blocks.len();
        }
        blocks.push(Block {
            positions: start..start + run.len(),
            predecessors: Vec::new(),
            live_out: Vec::new(),
        });
        start += run.len();
    }
    for index in 0..blocks.len() {
        let last = code[blocks[index].positions.end - 1].kind;
        let next = (last.falls_through() && index + 1 < blocks.len()).then_some(index + 1);
        for successor in last.target().map(|label| block_of[label]).into_iter().chain(next) {
            blocks[successor].predecessors.push(index);
        }
    }
    blocks
}

/// The span of each loop, from its label to just past its jump back.
pub fn loops(code: &[Instruction]) -> Vec<(Label, Range<usize>)> {
    let mut placed = SecondaryMap::<Label, Option<usize>>::new();
    let mut found = Vec::new();
    for (position, instruction) in code.iter().enumerate() {
        if let Kind::Label(label) = instruction.kind {
            placed[label] = Some(position);
        }
        found.extend(instruction.kind.target().and_then(|label| Some((label, placed[label]?..position + 1))));
    }
    found
}
