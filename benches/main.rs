//! Micro-benchmarks. `cargo bench -- NAME` runs those whose names contain `NAME`.

mod compiler;
mod engines;
mod instructions;
mod scheduler;

use criterion::Criterion;
use std::time::Duration;

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = quick.measurement_time(Duration::from_secs(1)).configure_from_args();
    engines::lift_stages(&mut criterion);
    engines::gate(&mut criterion);
    scheduler::per_step(&mut criterion);
    compiler::by_length(&mut criterion);
    instructions::simulated(&mut criterion);
    instructions::encrypted(&mut criterion);
    criterion.final_summary();
}
