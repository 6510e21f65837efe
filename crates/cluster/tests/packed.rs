//! Where chains and trees of packed CMUXes go, in plans with no bootstrap.

use crate::harness::{Done, Job};
use juliet_params::EngineKind;
use juliet_params::cmux::lane;
use juliet_plan::{Operand, PackedSource, Page, Plan, Step, Turned};

fn selectors(plan: &mut Plan, word: u64) -> Vec<Operand> {
    let bytes = [0, 1].map(|byte| plan.push(Step::Expand { word, byte }, 0));
    (0..16).map(|bit| plan.push(Step::Sibling(bytes[usize::from(bit / 8)], bit % 8), 0)).collect()
}

fn keep(plan: &mut Plan, packed: Turned) {
    for bit in 0..8 {
        let extracted = plan.push(Step::Extract(packed.further(lane(bit))), 0);
        plan.push(Step::Keep(extracted.step() as u64, extracted), 0);
    }
}

/// One page is turned by each pair of eight words.
fn chains() -> Plan {
    let mut plan = Plan::new(EngineKind::Cmux);
    let words: Vec<_> = (0..8).map(|word| selectors(&mut plan, word)).collect();
    let page = PackedSource::Page(Box::new(Page::from_fn(|place| place.count_ones() % 2 == 1)));
    let page = Turned::of(plan.push(Step::LoadPacked(page), 0));
    for pair in 0..64 {
        let mut total = page;
        for (by, &selector) in (1..200).zip(words[pair / 8].iter().chain(&words[pair % 8]).cycle()) {
            total = Turned::of(plan.push(Step::PackedCmux(selector, [total.further(by), total]), 0));
        }
        keep(&mut plan, total);
    }
    plan
}

/// Each link of one chain is a decision on two bits: two CMUXes side by side, and one that joins them.
fn diamonds() -> Plan {
    let mut plan = Plan::new(EngineKind::Cmux);
    let mut total = Turned::of(plan.push(Step::LoadPacked(PackedSource::Tape(0)), 0));
    for word in 0..40 {
        for pair in selectors(&mut plan, word).chunks(2) {
            let mut select = |selector, arms| Turned::of(plan.push(Step::PackedCmux(selector, arms), 0));
            let arms = [pair[0], !pair[0]].map(|selector| select(selector, [total.further(lane(1)), total]));
            total = select(pair[1], arms);
        }
    }
    keep(&mut plan, total);
    plan
}

/// Word 0 chooses among 4,096 words.
fn tree() -> Plan {
    fn choose(plan: &mut Plan, index: &[Operand], first: u64) -> Turned {
        let step = match index.split_last() {
            None => Step::LoadPacked(PackedSource::Tape(first)),
            Some((&top, rest)) => Step::PackedCmux(
                top,
                [first + (1 << rest.len()), first].map(|first| choose(plan, rest, first)),
            ),
        };
        Turned::of(plan.push(step, 0))
    }
    let mut plan = Plan::new(EngineKind::Cmux);
    let index = selectors(&mut plan, 0);
    let chosen = choose(&mut plan, &index[..12], 1);
    keep(&mut plan, chosen);
    plan.pruned()
}

fn is_balanced(done: &Done) -> bool {
    let share = done.packed_cmuxes_by_rank.iter().sum::<u64>() / done.packed_cmuxes_by_rank.len() as u64;
    done.packed_cmuxes_by_rank.iter().all(|&cmuxes| cmuxes <= share * 6 / 5)
}

#[test]
fn chains_stay_whole_and_are_shared_evenly() {
    let done = Job::new(EngineKind::Cmux, &[1; 4]).run_plan(&chains());
    assert!(done.packed_sent == 0 && done.traffic.selectors == 0 && is_balanced(&done), "{done:?}");
}

#[test]
fn a_chain_keeps_the_branches_that_come_back_to_it() {
    assert_eq!(Job::new(EngineKind::Cmux, &[1; 4]).run_plan(&diamonds()).packed_sent, 0);
}

#[test]
fn a_tree_is_cut_into_subtrees() {
    let done = Job::new(EngineKind::Cmux, &[1; 4]).run_plan(&tree());
    assert!((3..128).contains(&done.packed_sent) && is_balanced(&done), "{done:?}");
}

#[test]
fn packed_values_outlive_a_pause() {
    for (plan, finishes_alone) in [(chains(), false), (tree(), false), (tree(), true)] {
        let job = Job { most_pauses: 3, finishes_alone, ..Job::new(EngineKind::Cmux, &[1, 2, 1]) };
        assert!(job.run_plan(&plan).pauses > 0);
    }
}
