//! Reduced ordered binary decision diagrams, with complemented edges (Bryant; Brace, Rudell and Bryant).
//!
//! A node asks one variable, so where the variables are selectors a diagram is a circuit of one CMUX a node. A path asks
//! no variable twice, which keeps the noise low however the function was first written. Equal functions are one node,
//! so work that the program repeats in disguise is shared.

use juliet_circuit::Wire;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::ops::Not;

/// No diagram has a longer path, so each is far quieter than the noise model allows.
const MOST_HEIGHT: u16 = 160;
/// Building may look at this many cofactors for each node that it is allowed to add.
const VISITS_PER_NODE: u32 = 4;
/// The tables start with this many slots,
const LEAST_SLOTS: usize = 1 << 8;
/// and that of results stops at this many, to stay in the processor's cache.
const MOST_RESULTS: usize = 1 << 15;
/// For the same reason only so many of the latest nodes are found again. An older one is made twice, which is only dearer.
const RECENT_NODES: usize = 1 << 16;

/// A node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Edge(u32);

impl Edge {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub fn value(self) -> Option<bool> {
        (self.index() == 0).then_some(self.is_negated())
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }
}

impl Not for Edge {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// A gate that diagrams ask about. Greater ones are asked first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Variable {
    pub tier: u8,
    pub gate: u32,
}

impl Variable {
    pub fn wire(self) -> Wire {
        Wire::of(self.gate as usize)
    }
}

#[derive(Clone, Copy)]
struct Node {
    variable: Variable,
    /// `[if_true, if_false]`. The second is never negated, which makes the form canonical.
    arms: [Edge; 2],
    height: u16,
    /// The previous node in its slot of the unique table, or 0.
    previous: u32,
}

/// What tells two nodes apart in a walk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leaves {
    /// With 0 and 1 at the leaves, a negation is free.
    Constant,
    /// With two ciphertexts there, a node and its negation each take a CMUX.
    Arms,
}

pub(super) struct Diagrams {
    nodes: Vec<Node>,
    /// The latest node with each hash.
    unique: Vec<u32>,
    /// The latest operands with each hash, and their result.
    computed: Vec<([Edge; 3], Edge)>,
    /// For each edge, the latest walk that met it.
    met: Vec<u32>,
    walks: u32,
    visits_left: u32,
    most_nodes: usize,
}

impl Diagrams {
    pub fn new() -> Self {
        let variable = Variable { tier: 0, gate: 0 };
        Self {
            nodes: vec![Node { variable, arms: [Edge::FALSE; 2], height: 0, previous: 0 }],
            unique: vec![0; LEAST_SLOTS],
            computed: vec![([Edge::FALSE; 3], Edge::FALSE); LEAST_SLOTS],
            met: Vec::new(),
            walks: 0,
            visits_left: 0,
            most_nodes: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn variable(&self, edge: Edge) -> Variable {
        self.nodes[edge.index()].variable
    }

    /// `[if_true, if_false]`.
    pub fn arms(&self, edge: Edge) -> [Edge; 2] {
        self.nodes[edge.index()].arms.map(|arm| arm.negated_if(edge.is_negated()))
    }

    /// The nodes on its longest path.
    pub fn height(&self, edge: Edge) -> u16 {
        self.nodes[edge.index()].height
    }

    /// The diagram that only asks `variable`.
    pub fn of(&mut self, variable: Variable) -> Edge {
        self.node(variable, [Edge::TRUE, Edge::FALSE])
    }

    /// `selector ? if_true : if_false`, unless that takes more than `most_new` new nodes.
    pub fn mux(&mut self, operands: [Edge; 3], most_new: u32) -> Option<Edge> {
        (self.visits_left, self.most_nodes) = (VISITS_PER_NODE * most_new, self.len() + most_new as usize);
        self.if_then_else(operands)
    }

    /// The nodes under `root`, or some `most + 1` of them. It does not go past those that are `known`.
    pub fn walk(
        &mut self,
        root: Edge,
        leaves: Leaves,
        most: usize,
        known: impl Fn(Edge) -> bool,
    ) -> Vec<Edge> {
        self.walks += 1;
        self.met.resize(2 * self.len(), 0);
        let (mut found, mut next) = (Vec::new(), 0);
        let mut arms = [root; 2];
        loop {
            for arm in arms.map(|arm| if leaves == Leaves::Constant { arm.positive() } else { arm }) {
                let is_new = std::mem::replace(&mut self.met[arm.0 as usize], self.walks) != self.walks;
                if is_new && arm.value().is_none() && !known(arm) {
                    found.push(arm);
                }
            }
            match found.get(next) {
                Some(&edge) if found.len() <= most => arms = self.arms(edge),
                _ => return found,
            }
            next += 1;
        }
    }

    /// The same nodes, from the leaves up. Those that ask one variable come together, so its selector is used at once.
    pub fn leaves_first(&mut self, root: Edge, leaves: Leaves, known: impl Fn(Edge) -> bool) -> Vec<Edge> {
        let mut edges = self.walk(root, leaves, usize::MAX, known);
        edges.sort_unstable_by_key(|&edge| (self.variable(edge), edge));
        edges
    }

    fn if_then_else(&mut self, [f, g, h]: [Edge; 3]) -> Option<Edge> {
        if let Some(value) = f.value() {
            return Some(if value { g } else { h });
        }
        let knowing = |arm: Edge, value: bool| match arm.index() == f.index() {
            true => Edge::FALSE.negated_if(value == (arm == f)),
            false => arm,
        };
        let (g, h) = (knowing(g, true), knowing(h, false));
        if g == h {
            return Some(g);
        }
        let (f, g, h) = if f.is_negated() { (!f, h, g) } else { (f, g, h) };
        let (negate, operands) = (h.is_negated(), [f, g.negated_if(h.is_negated()), h.positive()]);
        if operands[1..] == [Edge::TRUE, Edge::FALSE] {
            return Some(f.negated_if(negate));
        }
        let (known, result) = self.computed[slot(operands, self.computed.len())];
        if known == operands {
            return Some(result.negated_if(negate));
        }
        self.visits_left = self.visits_left.checked_sub(1).filter(|_| self.len() <= self.most_nodes)?;
        let top = operands.iter().map(|&edge| self.variable(edge)).max()?;
        let cofactors =
            operands.map(|edge| if self.variable(edge) == top { self.arms(edge) } else { [edge; 2] });
        let arms = [
            self.if_then_else(cofactors.map(|arms| arms[0]))?,
            self.if_then_else(cofactors.map(|arms| arms[1]))?,
        ];
        let result = Some(self.node(top, arms)).filter(|&edge| self.height(edge) <= MOST_HEIGHT)?;
        let at = slot(operands, self.computed.len());
        self.computed[at] = (operands, result);
        Some(result.negated_if(negate))
    }

    fn node(&mut self, variable: Variable, [if_true, if_false]: [Edge; 2]) -> Edge {
        if if_true == if_false {
            return if_true;
        }
        let arms = [if_true.negated_if(if_false.is_negated()), if_false.positive()];
        let at = slot((variable, arms), self.unique.len());
        let (mut index, too_old) = (self.unique[at] as usize, self.len().saturating_sub(RECENT_NODES));
        while index > too_old && (self.nodes[index].variable, self.nodes[index].arms) != (variable, arms) {
            index = self.nodes[index].previous as usize;
        }
        if index <= too_old {
            index = self.len();
            let height = 1 + self.height(if_true).max(self.height(if_false));
            let previous = std::mem::replace(&mut self.unique[at], index as u32);
            self.nodes.push(Node { variable, arms, height, previous });
            if self.len() > self.unique.len() && self.unique.len() <= RECENT_NODES {
                self.grow_tables();
            }
        }
        Edge((index as u32) << 1).negated_if(if_false.is_negated())
    }

    fn grow_tables(&mut self) {
        self.unique = vec![0; 4 * self.unique.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1) {
            let at = slot((node.variable, node.arms), self.unique.len());
            node.previous = std::mem::replace(&mut self.unique[at], index as u32);
        }
        // Each old result is then in one of the slots that it may hash to.
        self.computed = self.computed.repeat(self.unique.len().min(MOST_RESULTS) / self.computed.len());
    }
}

/// For a table whose length is a power of two.
fn slot(key: impl Hash, slots: usize) -> usize {
    FxBuildHasher.hash_one(key) as usize & (slots - 1)
}
