//! Which benchmarks a command line asks for.

use std::collections::HashSet;

use juliet::{Adder, EngineKind};
use juliet_suite::{BENCHMARKS, Benchmark};

use super::trial::Trial;
use crate::failure::{Failure, Result};
use crate::progress::Bar;
use crate::terminal;

/// On two cores, with room for slow ones.
const TEN_MINUTES_OF_LIFTS: u64 = 70_000;

/// The named benchmarks, or else all, at each of the sizes that suits them.
pub fn trials(names: &[String], word_sizes: &[u32]) -> Result<Vec<Trial>> {
    let at_sizes = |benchmark: &'static Benchmark| {
        let sizes = if word_sizes.is_empty() { &[benchmark.usual_word_size()] } else { word_sizes };
        sizes.iter().filter_map(|&bits| Trial::new(benchmark, bits)).collect::<Vec<_>>()
    };
    let mut trials = Vec::new();
    if names.is_empty() {
        trials.extend(BENCHMARKS.iter().flat_map(at_sizes));
    }
    for name in names {
        let is_named = |benchmark: &&Benchmark| [benchmark.name, benchmark.program].contains(&name.as_str());
        let named: Vec<_> = BENCHMARKS.iter().filter(is_named).collect();
        if named.is_empty() {
            let all = joined(BENCHMARKS.iter().map(|benchmark| benchmark.name));
            return Err(Failure::usage(format!("no benchmark is called `{name}`: there are {all}")));
        }
        let suited: Vec<_> = named.iter().copied().flat_map(at_sizes).collect();
        if suited.is_empty() {
            let (own, asked) =
                (joined(named.iter().flat_map(|benchmark| benchmark.word_sizes)), joined(word_sizes));
            return Err(Failure::usage(format!("`{name}` runs on words of {own} bits, not {asked}")));
        }
        trials.extend(suited);
    }
    let mut seen = HashSet::new();
    trials.retain(|trial| seen.insert((trial.benchmark.name, trial.word_bits)));
    Ok(trials)
}

/// Drops the costliest trials until the rest end within ten minutes on two cores, and says which.
///
/// It goes by the cost model, not by a clock, so that the set does not depend on the machine's speed.
pub fn within_ten_minutes(trials: Vec<Trial>, engine: EngineKind, adder: Adder) -> Result<Vec<Trial>> {
    let bar = Bar::new("choosing benchmarks");
    let count = |trial: &Trial| Ok(trial.cost(engine, adder, 2)?.work.ceil() as u64);
    let counts: Vec<_> = trials.iter().map(count).collect::<Result<_>>()?;
    drop(bar);
    let most = largest_within(&counts, TEN_MINUTES_OF_LIFTS);
    let (kept, dropped): (Vec<_>, Vec<_>) =
        trials.into_iter().zip(counts).partition(|&(_, count)| count <= most);
    if !dropped.is_empty() {
        let titles = joined(dropped.iter().map(|(trial, _)| trial.title()));
        terminal::status(&format!("Left out for time, unless named: {titles}"));
    }
    Ok(kept.into_iter().map(|(trial, _)| trial).collect())
}

/// The largest count that fits the budget together with all that are no larger.
fn largest_within(counts: &[u64], budget: u64) -> u64 {
    let fits = |most: &u64| counts.iter().filter(|&count| count <= most).sum::<u64>() <= budget;
    counts.iter().copied().filter(fits).max().unwrap_or(0)
}

pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_cheapest_fill_the_budget() {
    assert_eq!([0, 10, 11, 19, 20].map(|budget| largest_within(&[9, 5, 1, 5], budget)), [0, 1, 5, 5, 9]);
}
