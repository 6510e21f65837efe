//! Works out where each reference may come from, by solving flow rules to a fixed point.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

/// Where an object may have been made, seen from one method or region. No origin means: inside it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Origins {
    pub outside: bool,
    /// A bit for each parameter that it may be.
    pub parameters: u64,
    /// A bit for each parameter that it may be reached from.
    pub behind_parameters: u64,
}

impl Origins {
    pub const OUTSIDE: Self = Self { outside: true, parameters: 0, behind_parameters: 0 };

    pub fn parameter(index: u32) -> Self {
        1_u64.checked_shl(index).map_or(Self::OUTSIDE, |parameters| Self { parameters, ..Self::default() })
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.outside && other.outside)
            || self.parameters & other.parameters != 0
            || self.behind_parameters & other.behind_parameters != 0
    }

    fn join(self, other: Self) -> Self {
        Self {
            outside: self.outside || other.outside,
            parameters: self.parameters | other.parameters,
            behind_parameters: self.behind_parameters | other.behind_parameters,
        }
    }
}

/// Something that has origins: a variable, an expression, or part of a method's summary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node(u32);
entity_impl!(Node, "node");

/// The arguments of one call.
#[derive(Clone)]
pub struct CallSite {
    pub arguments: Vec<Node>,
    /// Every reference that the caller has stored.
    pub stored: Node,
}

/// What flows into a node.
pub enum Rule {
    Copy(Node),
    /// A reference loaded from an object: it lay behind the object, or was stored there.
    Load {
        object: Node,
        stored: Node,
    },
    /// Part of a callee's summary, in the caller's terms.
    Call(Node, CallSite),
}

#[derive(Default)]
pub struct Flow {
    origins: PrimaryMap<Node, Origins>,
    rules: Vec<(Node, Rule)>,
    readers: SecondaryMap<Node, Vec<usize>>,
}

impl Flow {
    pub fn node(&mut self, origins: Origins) -> Node {
        self.origins.push(origins)
    }

    pub fn origins(&self, node: Node) -> Origins {
        self.origins[node]
    }

    pub fn add(&mut self, target: Node, rule: Rule) {
        let index = self.rules.len();
        let mut read = |node: Node| self.readers[node].push(index);
        match &rule {
            Rule::Copy(source) => read(*source),
            Rule::Load { object, stored } => [*object, *stored].into_iter().for_each(read),
            Rule::Call(summary, site) => {
                site.arguments.iter().copied().chain([*summary, site.stored]).for_each(read)
            }
        }
        self.rules.push((target, rule));
    }

    /// A new node that follows one rule.
    pub fn derive(&mut self, rule: Rule) -> Node {
        let node = self.node(Origins::default());
        self.add(node, rule);
        node
    }

    pub fn solve(&mut self) {
        let mut pending: Vec<Node> =
            self.origins.keys().filter(|&node| self.origins[node] != Origins::default()).collect();
        while let Some(changed) = pending.pop() {
            for &index in &self.readers[changed] {
                let (target, rule) = &self.rules[index];
                let joined = self.origins[*target].join(self.evaluate(rule));
                if std::mem::replace(&mut self.origins[*target], joined) != joined {
                    pending.push(*target);
                }
            }
        }
    }

    fn evaluate(&self, rule: &Rule) -> Origins {
        match rule {
            Rule::Copy(source) => self.origins[*source],
            Rule::Load { object, stored } => self.behind(*object, *stored),
            Rule::Call(summary, site) => {
                let summary = self.origins[*summary];
                let always = Origins { outside: summary.outside, ..Origins::default() };
                self.meanings(site)
                    .filter(|(symbol, _)| symbol.overlaps(summary))
                    .fold(always, |all, (_, one)| all.join(one))
            }
        }
    }

    fn behind(&self, object: Node, stored: Node) -> Origins {
        let Origins { outside, parameters, behind_parameters } = self.origins[object];
        Origins { outside, parameters: 0, behind_parameters: parameters | behind_parameters }
            .join(self.origins[stored])
    }

    /// Each origin that the callee can name, with what it means to the caller.
    fn meanings(&self, site: &CallSite) -> impl Iterator<Item = (Origins, Origins)> {
        site.arguments.iter().zip(0..u64::BITS).flat_map(|(&argument, index)| {
            let behind = Origins { behind_parameters: 1 << index, ..Origins::default() };
            [
                (Origins::parameter(index), self.origins[argument]),
                (behind, self.behind(argument, site.stored)),
            ]
        })
    }

    /// The callee's origins that are among the caller's `wanted` ones at this call.
    pub fn in_callee(&self, wanted: Origins, site: &CallSite) -> Origins {
        let matching = self.meanings(site).filter(|(_, meaning)| meaning.overlaps(wanted));
        matching.fold(Origins::OUTSIDE, |all, (symbol, _)| all.join(symbol))
    }
}
