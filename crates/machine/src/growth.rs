//! How far a window should grow, so that its end costs little beside its work.
//!
//! Only bits outlive a window. So its end finishes each unfinished sum, and the next window must lift that sum's bits,
//! and make every other selector again. A window of the usual size is planned first, and shows what share of the
//! work that is. Where the share is large, the window is recorded further and planned again.

use juliet_circuit::{BitSource, Settled};
use juliet_params::{EngineKind, Work};
use juliet_plan::{Plan, Step};
use rustc_hash::FxHashSet;

use crate::snapshot::Snapshot;
use crate::windows::Window;

/// A window holds at most so many usual ones,
pub(crate) const MOST: u64 = 64;
/// and about so many gates or steps, which bounds the memory that planning takes.
pub(crate) const MOST_SIZE: usize = 3 << 20;
/// It grows until its end takes about one part in so many of its work,
const SHARE: u64 = 48;
/// unless that would be less than so many times, which is not worth planning twice.
const LEAST: u64 = 4;

/// How many times as long the window should be, when it leaves the processor as `after`.
pub(crate) fn wanted(Window { graph, plan, .. }: &Window, after: &Snapshot) -> u64 {
    if plan.engine() != EngineKind::Cmux {
        return 1;
    }
    let times = (price_of_end(plan, after) * SHARE).in_units_of(plan.work().max(Work::CMUX));
    // Tests become a table only where one window has many on each key, and their plan does not show that.
    let times = if graph.is_mostly_cases() { times.max(MOST) } else { times };
    let room = MOST_SIZE * 3 / 4 / plan.steps().len().max(1);
    if times < LEAST { 1 } else { times.min(room as u64) }
}

/// About a lift to finish each live bit and one to select by it again, and the expansions of the inputs that live on.
fn price_of_end(plan: &Plan, after: &Snapshot) -> Work {
    let (mut stored, mut inputs) = (FxHashSet::default(), FxHashSet::default());
    for index in after.state.held_words() {
        match &after.words[index as usize] {
            &Settled::Input(word) | &Settled::Bounded(word, _) => drop(inputs.insert(word)),
            Settled::Bits(sources) => {
                for source in sources {
                    match *source {
                        BitSource::Stored(id) => drop(stored.insert(id)),
                        BitSource::Tape(bit) => drop(inputs.insert(bit.word())),
                        BitSource::Constant(_) => {}
                    }
                }
            }
            Settled::Constant(_) | Settled::Sum(_) => {}
        }
    }
    let is_remade = |step: &&Step| matches!(step, Step::Expand { word, .. } if inputs.contains(word));
    let expansions = plan.steps().filter(is_remade).count();
    Work::LIFT * 2 * stored.len() as u64 + (Work::EXPANSION + Work::SIBLING * 8) * expansions as u64
}
