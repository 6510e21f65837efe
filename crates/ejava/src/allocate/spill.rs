//! Moves values to the stack, and lets those with disjoint lives share a slot.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Function, Instruction, Kind, Operand, Slot, Value};
use crate::liveness::loops;

/// Gives each spilled value a slot of its own number, and a new temporary at each read and write.
pub fn rewrite(function: &mut Function, spilled: &EntitySet<Value>) {
    if spilled.is_empty() {
        return;
    }
    let slot = |value: Value| Slot::from_u32(value.as_u32());
    for mut instruction in std::mem::take(&mut function.code) {
        let line = instruction.line;
        for operand in instruction.operands_mut() {
            if let Operand::Value(value) = operand
                && spilled.contains(*value)
            {
                let temporary = function.new_value();
                function.code.push(Instruction::new(Kind::Reload(slot(*value)), Some(temporary), &[], line));
                *value = temporary;
            }
        }
        let store = instruction.result.as_mut().filter(|value| spilled.contains(**value)).map(|value| {
            let kind = Kind::Spill(slot(std::mem::replace(value, function.new_value())));
            Instruction::new(kind, None, &[Operand::Value(*value)], line)
        });
        function.code.push(instruction);
        function.code.extend(store);
    }
}

/// Renumbers the slots, and says how many are left.
pub fn share_slots(code: &mut [Instruction]) -> u32 {
    let mut lives: Vec<_> = lives(code).into_iter().collect();
    lives.sort_by_key(|(_, life)| life.start);
    let (mut renamed, mut count) = (SecondaryMap::<Slot, u32>::new(), 0);
    let mut free_from = BinaryHeap::new();
    for (slot, life) in lives {
        renamed[slot] = match free_from.peek() {
            Some(&Reverse((end, shared))) if end <= life.start => {
                free_from.pop();
                shared
            }
            _ => count,
        };
        count = count.max(renamed[slot] + 1);
        free_from.push(Reverse((life.end, renamed[slot])));
    }
    for instruction in code {
        if let Kind::Spill(slot) | Kind::Reload(slot) = &mut instruction.kind {
            *slot = Slot::from_u32(renamed[*slot]);
        }
    }
    count
}

/// From each slot's first mention to its last; one that is mentioned across a label fills the loops at its ends.
fn lives(code: &[Instruction]) -> BTreeMap<Slot, Range<usize>> {
    let (mut lives, mut labels) = (BTreeMap::new(), Vec::new());
    for (position, instruction) in code.iter().enumerate() {
        match instruction.kind {
            Kind::Spill(slot) | Kind::Reload(slot) => {
                lives.entry(slot).or_insert(position..position).end = position + 1
            }
            Kind::Label(_) => labels.push(position),
            _ => {}
        }
    }
    let mut outermost: Vec<Range<usize>> = Vec::new();
    for (_, mut span) in loops(code) {
        while let Some(inner) = outermost.pop_if(|inner| inner.end > span.start) {
            span.start = span.start.min(inner.start);
        }
        outermost.push(span);
    }
    let around = |position: usize| {
        outermost
            .get(outermost.partition_point(|span| span.end <= position))
            .filter(|span| span.contains(&position))
    };
    for life in lives.values_mut() {
        if labels
            .get(labels.partition_point(|&label| label < life.start))
            .is_some_and(|label| life.contains(label))
        {
            *life = around(life.start).map_or(life.start, |span| span.start)
                ..around(life.end - 1).map_or(life.end, |span| span.end);
        }
    }
    lives
}
