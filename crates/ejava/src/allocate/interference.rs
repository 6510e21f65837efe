//! The interference graph, and the merging of values that are copied to one another.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Function, Value};
use crate::liveness::Liveness;

/// Values with more neighbours are not merged, as each test would cost too much.
/// Colouring still tries to give both ends of a copy the same register.
const MERGE_DEGREE: usize = 128;

pub struct Graph {
    pub neighbours: SecondaryMap<Value, Vec<Value>>,
    merged_into: SecondaryMap<Value, Option<Value>>,
}

impl Graph {
    pub fn new(function: &Function) -> Self {
        let mut graph = Self { neighbours: SecondaryMap::new(), merged_into: SecondaryMap::new() };
        graph.neighbours.resize(function.values as usize);
        Liveness::new(&function.code, EntitySet::new()).walk(|position, live| {
            let instruction = &function.code[position];
            if let Some(written) = instruction.result {
                let copied = instruction.as_copy().map(|(_, source)| source);
                for &other in live.values().filter(|&&other| other != written && Some(other) != copied) {
                    graph.neighbours[written].push(other);
                    graph.neighbours[other].push(written);
                }
            }
            true
        });
        graph.tidy();
        graph
    }

    /// The value that stands for all that were merged with this one.
    pub fn leader(&mut self, value: Value) -> Value {
        let mut leader = value;
        while let Some(next) = self.merged_into[leader] {
            self.merged_into[leader] = self.merged_into[next].or(Some(next));
            leader = next;
        }
        leader
    }

    fn leaders_of(&mut self, mut values: Vec<Value>) -> Vec<Value> {
        values.iter_mut().for_each(|value| *value = self.leader(*value));
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Brings every list of neighbours up to date.
    fn tidy(&mut self) {
        for value in self.neighbours.keys() {
            let stale = std::mem::take(&mut self.neighbours[value]);
            self.neighbours[value] = self.leaders_of(stale);
        }
    }

    /// Merges the ends of each copy where Briggs's test shows that colouring gets no harder.
    pub fn coalesce(&mut self, copies: impl Iterator<Item = (Value, Value)>, registers: usize) {
        for (a, b) in copies {
            let (a, b) = (self.leader(a), self.leader(b));
            if a == b || self.neighbours[a].len() + self.neighbours[b].len() > MERGE_DEGREE {
                continue;
            }
            let both = self.leaders_of([&self.neighbours[a][..], &self.neighbours[b][..]].concat());
            let significant = both.iter().filter(|&&other| self.neighbours[other].len() >= registers).count();
            if !both.contains(&a) && significant < registers {
                (self.neighbours[a], self.neighbours[b]) = (both, Vec::new());
                self.merged_into[b] = Some(a);
            }
        }
        self.tidy();
    }
}
