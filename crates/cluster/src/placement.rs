//! Which rank runs each step of a plan, and which others need its value.

use crate::placer;
use juliet_params::Work;
use juliet_params::cmux::SELECTOR_BYTES;
use juliet_plan::{Operand, Plan, Step, ValueType};
use juliet_runtime::{Role, is_remade, stored_id};
use serde::{Deserialize, Serialize};

/// A cluster, as far as placement cares.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The threads of each rank.
    pub threads: Vec<usize>,
    /// What a rank's network link carries each way.
    pub link_bytes_per_second: f64,
}

impl Shape {
    /// Whether `rank` makes selectors faster than its link would bring them.
    pub(crate) fn lifts_again(&self, rank: usize) -> bool {
        Work::LIFT.typical_seconds() / (self.threads[rank] as f64)
            < SELECTOR_BYTES as f64 / self.link_bytes_per_second
    }
}

/// How a rank gets a value whose home is elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Way {
    Fetch,
    /// It runs the step too. A second lift or expansion is an independent draw, and the noise model, which takes
    /// the two for one, then only overstates.
    Repeat,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Need {
    pub step: usize,
    pub rank: usize,
    pub way: Way,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Placement {
    /// A step that [is local](is_local) has no home.
    pub homes: Vec<Option<usize>>,
    pub needs: Vec<Need>,
}

impl Placement {
    /// `holder(step)` names the rank that has kept a lift's selector through a pause.
    pub fn new(plan: &Plan, shape: &Shape, holder: impl Fn(usize) -> Option<usize>) -> Self {
        let homes = placer::homes(plan, shape, holder);
        let mut readers = vec![Vec::new(); homes.len()];
        let mut needs = Vec::new();
        for (index, step) in plan.steps().enumerate().rev() {
            let mut runners = Vec::from_iter(homes[index]);
            for rank in std::mem::take(&mut readers[index]) {
                let way = match (homes[index], step.yields()) {
                    (Some(home), _) if home == rank => continue,
                    (None, _) => Way::Repeat,
                    (_, ValueType::Selector) if shape.lifts_again(rank) => Way::Repeat,
                    _ => Way::Fetch,
                };
                needs.push(Need { step: index, rank, way });
                runners.extend((way == Way::Repeat).then_some(rank));
            }
            for operand in step.operands() {
                runners.iter().for_each(|&rank| add_once(&mut readers[operand.step()], rank));
            }
        }
        Self { homes, needs }
    }

    /// What `rank` does about each step.
    pub fn roles(&self, rank: usize) -> Vec<Role> {
        let computed = Role::Computed { borrowers: 0 };
        let at_home = |&home| if home == Some(rank) { computed } else { Role::Absent };
        let mut roles: Vec<_> = self.homes.iter().map(at_home).collect();
        for need in &self.needs {
            match (need.way, &mut roles[need.step]) {
                (Way::Fetch, role) if need.rank == rank => *role = Role::Fetched,
                (Way::Repeat, role) if need.rank == rank => *role = computed,
                (Way::Fetch, Role::Computed { borrowers }) if self.homes[need.step] == Some(rank) => {
                    *borrowers += 1;
                }
                _ => {}
            }
        }
        roles
    }

    pub fn lender(&self, step: usize) -> usize {
        self.homes[step].expect("a step that is fetched has a home")
    }
}

/// Whether each rank that needs a value makes it from its own copy of the tapes, which costs less than sending it.
pub(crate) fn is_local(plan: &Plan, step: &Step) -> bool {
    let is_input = |step: &Step| is_remade(step) && stored_id(step).is_none();
    let reads_input = |operand: Operand| is_input(plan.step(operand.step()));
    is_input(step) || matches!(step, Step::Xor(_) | Step::Extract(_)) && step.operands().all(reads_input)
}

pub(crate) fn add_once(ranks: &mut Vec<usize>, rank: usize) {
    if !ranks.contains(&rank) {
        ranks.push(rank);
    }
}
