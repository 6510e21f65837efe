//! What planning and scheduling cost for each step, with no cryptography to hide it.

use criterion::{Criterion, Throughput};
use juliet_circuit::{Binary, WordGraph};
use juliet_params::EngineKind;
use juliet_params::Sign;
use juliet_plan::{Adder, Planner, TapeBit, Target};
use juliet_runtime::{ClearEngine, ClearInput, Control, Store, execute};

pub fn per_step(criterion: &mut Criterion) {
    let mut graph = WordGraph::new(juliet_params::WordSize::holding(16));
    let mut word = graph.input(0);
    for index in 1..500 {
        let next = graph.input(index);
        let (sum, less) =
            (graph.binary(Binary::Add, word, next), graph.binary(Binary::Less(Sign::Signed), word, next));
        let mixed = graph.binary(Binary::Xor, word, next);
        word = graph.select(less, sum, mixed);
    }
    let target = Target { engine: EngineKind::Cmux, adder: Adder::Auto, threads: 2, memory_bytes: 1 << 30 };
    let plan = || Planner::new(target).window(&graph, &[word]).expect("the work fits the budget").0;
    let control = Control { memory_bytes: target.memory_bytes, on_gain: &|_| {}, should_pause: &|| false };

    let tape = ClearInput { word_bits: 16, read: |bit: TapeBit| bit.word() == 0 };
    let planned = plan();
    let mut group = criterion.benchmark_group("steps");
    group.throughput(Throughput::Elements(planned.steps().len() as u64));
    group.bench_function("plan", |bencher| bencher.iter(plan));
    group.bench_function("schedule", |bencher| {
        bencher.iter(|| execute(&ClearEngine, &planned, &tape, &mut Store::new(), &control));
    });
}
