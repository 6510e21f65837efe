//! Finds the methods that can call themselves: the strongly connected components of the call graph, by Kosaraju's algorithm.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::program::{MethodId, Program, Start};

pub struct Recursions<'p> {
    pub program: &'p Program,
    /// For a method on a cycle of calls, the one that stands for its component.
    leaders: SecondaryMap<MethodId, Option<MethodId>>,
    /// By leader, the greatest bound that a method of the component has.
    bounds: FxHashMap<MethodId, u32>,
    /// Each method's place within its component.
    places: SecondaryMap<MethodId, u32>,
}

impl<'p> Recursions<'p> {
    pub fn of(program: &'p Program) -> Self {
        let callees = |id: MethodId| {
            program.methods[id]
                .uses
                .iter()
                .copied()
                .filter(|&used| program.methods[used].start == Start::OnCall)
        };
        let (mut callers, mut finished, mut seen) =
            (SecondaryMap::<_, Vec<_>>::new(), Vec::new(), EntitySet::new());
        for root in program.reachable() {
            let mut stack = Vec::from_iter(seen.insert(root).then(|| (root, callees(root))));
            while let Some((caller, rest)) = stack.last_mut() {
                let Some(callee) = rest.next() else {
                    finished.extend(stack.pop().map(|(method, _)| method));
                    continue;
                };
                callers[callee].push(*caller);
                stack.extend(seen.insert(callee).then(|| (callee, callees(callee))));
            }
        }
        let mut all = Self {
            program,
            leaders: SecondaryMap::new(),
            bounds: FxHashMap::default(),
            places: SecondaryMap::new(),
        };
        seen.clear();
        for leader in finished.into_iter().rev() {
            let (mut members, mut pending) =
                (Vec::new(), Vec::from_iter(seen.insert(leader).then_some(leader)));
            while let Some(member) = pending.pop() {
                members.push(member);
                pending.extend(callers[member].iter().filter(|&&caller| seen.insert(caller)));
            }
            if members.len() > 1 || (members.len() == 1 && callers[leader].contains(&leader)) {
                for (&member, place) in members.iter().zip(0..) {
                    (all.leaders[member], all.places[member]) = (Some(leader), place);
                }
                let bound = members.iter().filter_map(|&member| program.methods[member].max_rounds).max();
                all.bounds.extend(bound.map(|bound| (leader, bound)));
            }
        }
        all
    }

    pub fn is_recursive(&self, method: MethodId) -> bool {
        self.leaders[method].is_some()
    }

    /// Whether the callee can lead back to the caller.
    pub fn recurs(&self, caller: MethodId, callee: MethodId) -> bool {
        self.is_recursive(caller) && self.leaders[caller] == self.leaders[callee]
    }

    /// How deep the recursion of this method may go: its own bound, or else that of a method that it recurs through.
    pub fn bound(&self, method: MethodId) -> Option<u32> {
        self.program.methods[method].max_rounds.or_else(|| self.bounds.get(&self.leaders[method]?).copied())
    }

    pub fn place(&self, method: MethodId) -> u32 {
        self.places[method]
    }
}
