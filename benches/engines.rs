//! The lift and its stages, the other steps of `cmux` and a gate, on one thread.

use criterion::{Bencher, BenchmarkId, Criterion, Throughput};
use juliet_fhe::SecretKey;
use juliet_fhe::server::{self, Evaluator, Job};
use juliet_kernel::{Bit, Glwe, KeyRows, Keys, Packed};
use juliet_params::EngineKind;
use juliet_params::cmux::{DEGREE, RANK, SIBLINGS, SMALL_DIMENSION};
use juliet_plan::GateStep;
use juliet_runtime::Tape;
use std::cell::LazyCell;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A key of noise, which takes as long to use as a real one.
struct Scrambled;

fn scrambled(row: usize) -> impl Iterator<Item = u64> {
    (0..).map(move |index: usize| {
        let mut hasher = DefaultHasher::new();
        (row, index).hash(&mut hasher);
        hasher.finish()
    })
}

impl KeyRows for Scrambled {
    fn switch(&self, index: usize, mask: &mut [u16; SMALL_DIMENSION]) -> u16 {
        mask.iter_mut().zip(scrambled(index)).for_each(|(word, noise)| *word = noise as u16);
        mask[0]
    }

    fn rotation(&self, index: usize) -> Box<Glwe> {
        Glwe::from_words(&scrambled(index).take((RANK + 1) * DEGREE).collect::<Vec<_>>())
    }

    fn trace(&self, index: usize) -> Box<Glwe> {
        self.rotation(index)
    }

    fn scheme_switch(&self, index: usize) -> Box<Glwe> {
        self.rotation(index)
    }

    fn salt(&self, index: usize) -> Box<Glwe> {
        self.rotation(index)
    }
}

pub fn lift_stages(criterion: &mut Criterion) {
    let (keys, bit) = (LazyCell::new(|| Keys::new(&Scrambled)), Bit::constant(true));
    let mut group = criterion.benchmark_group("cmux");
    for size in [1, 8] {
        let batch = vec![&bit; size];
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::new("lift", size), |bencher| bencher.iter(|| keys.lift(&batch)));
        group
            .bench_function(BenchmarkId::new("switch", size), |bencher| bencher.iter(|| keys.switch(&batch)));
        group.bench_function(BenchmarkId::new("rotate", size), |bencher| {
            let exponents = keys.switch(&batch);
            bencher.iter(|| keys.rotate(&exponents));
        });
    }
    group.throughput(Throughput::Elements(1));
    group.bench_function("build_selector", |bencher| {
        let rotated = Scrambled.rotation(0);
        bencher.iter(|| keys.build_selector(&rotated));
    });
    group.bench_function("select", |bencher| {
        let selectors = keys.lift(&[&bit]);
        bencher.iter(|| keys.cmux(&selectors[0], &bit, &bit));
    });
    let block = scrambled(0).take((RANK + 1) * DEGREE).collect::<Vec<_>>().try_into().expect("it is a block");
    let packed = Packed::from_block(&block, 1 << 63, 0);
    group.bench_function("select_packed", |bencher| {
        let selectors = keys.lift(&[&bit]);
        bencher.iter(|| keys.packed_cmux(&selectors[0], (&packed, 77), (&packed, 3)));
    });
    group.bench_function("expand", |bencher| bencher.iter(|| keys.expand(&block, 1)));
    group.throughput(Throughput::Elements(SIBLINGS as u64));
    group.bench_function("siblings", |bencher| {
        let expansion = keys.expand(&block, 1);
        bencher.iter(|| (0..SIBLINGS).map(|bit| keys.sibling(&expansion, bit)).collect::<Vec<_>>());
    });
    group.throughput(Throughput::Elements(16));
    group.bench_function(BenchmarkId::new("pack", 16), |bencher| {
        let bit = packed.extract(0);
        bencher.iter(|| keys.pack(&[&bit; 16]));
    });
}

struct TimeGate<'a, 'b>(&'a mut Bencher<'b>, &'a juliet_fhe::EncryptedTape);

impl Job for TimeGate<'_, '_> {
    type Output = ();

    fn run<E: Evaluator>(self, evaluator: &E) {
        let [a, b] = [0, 1].map(|bit| {
            server::Tapes::new(&[self.1]).bit(evaluator, juliet_plan::TapeBit::Word { word: 0, bit })
        });
        self.0
            .iter(|| evaluator.gate_steps().expect("the key is for gates").gates(&[GateStep::And([&a, &b])]));
    }
}

pub fn gate(criterion: &mut Criterion) {
    let prepared = LazyCell::new(|| {
        let secret = SecretKey::generate(EngineKind::Gates);
        (secret.evaluation_key(), secret.encrypt(&[3], 8).expect("the word fits"))
    });
    criterion.bench_function("gates/and", |bencher| {
        server::with_evaluator(&prepared.0, TimeGate(bencher, &prepared.1))
    });
}
