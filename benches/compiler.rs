//! Compile time against a program's length, for one long method and for many short ones.

use criterion::{BenchmarkId, Criterion, Throughput};
use juliet_diagnostic::Source;
use juliet_ejava::{Options, compile};

/// Five lines that branch, loop and mix plaintext with encrypted work.
fn stanza(index: usize) -> String {
    format!(
        "int v{index} = n * {index} + 1;\n\
         if (v{index} % 3 == 0) n += v{index}; else n ^= {index};\n\
         for (int i = 0; i < 2; i++) n = n * 31 + i;\n\
         x = x > {} ? x + n : x - v{index};\n\
         x ^= x >> 3;\n",
        index % 1000
    )
}

fn main_around(body: &str) -> String {
    format!(
        "class Main {{ public static void main(String[] args) {{\n\
         int n = PublicTape.read(); EncInt x = PrivateTape.read();\n{body}Processor.answer(x); }} }}\n"
    )
}

fn one_method(lines: usize) -> String {
    main_around(&(0..lines / 5).map(stanza).collect::<String>())
}

fn many_methods(lines: usize) -> String {
    let class = |index| {
        format!("class C{index} {{ EncInt step(int n, EncInt x) {{\n{}return x; }} }}\n", stanza(index))
    };
    let calls: String = (0..lines / 8).map(|index| format!("x = new C{index}().step(n, x);\n")).collect();
    main_around(&calls) + &(0..lines / 8).map(class).collect::<String>()
}

pub fn by_length(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    for (shape, write) in [("one_method", one_method as fn(usize) -> String), ("many_methods", many_methods)]
    {
        for lines in [10_000, 100_000] {
            let source = Source::new("long.ejava", write(lines));
            group.throughput(Throughput::Elements(lines as u64));
            group.bench_function(BenchmarkId::new(shape, lines), |bencher| {
                bencher.iter(|| assert!(compile(&source, &Options::default()).is_ok()));
            });
        }
    }
}
