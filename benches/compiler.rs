//! Compile time against a program's length, for each way of laying it out.

use criterion::{BenchmarkId, Criterion, Throughput};
use juliet_diagnostic::Source;
use juliet_ejava::{Options, compile};
use juliet_generator::{Shape, large};

pub fn by_length(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    for (shape, lines) in Shape::ALL.into_iter().flat_map(|shape| [(shape, 10_000), (shape, 100_000)]) {
        let source = Source::new("long.ejava", large(shape, lines));
        group.throughput(Throughput::Elements(lines as u64));
        group.bench_function(BenchmarkId::new(format!("{shape:?}"), lines), |bencher| {
            bencher.iter(|| assert!(compile(&source, &Options::default()).is_ok()));
        });
    }
}
