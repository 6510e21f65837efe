//! Every benchmark, with its size.

use crate::Benchmark;
use crate::models::{arithmetic, ciphers, lists, logistic, search};

const ANY: &[u32] = &[8, 16, 32, 64];
const WIDE: &[u32] = &[16, 32, 64];

macro_rules! benchmarks {
    ($($program:literal $(+ $size:literal)?, $word_sizes:expr, $model:expr, $summary:literal;)*) => {
        &[$(Benchmark {
            name: concat!($program $(, "-", $size)?),
            program: $program,
            summary: $summary,
            source: include_str!(concat!("../programs/", $program, ".ejava")),
            word_sizes: $word_sizes,
            model: $model,
        }),*]
    };
}

/// The paper's benchmarks at its sizes, then the rest of TERMinator.
pub const BENCHMARKS: &[Benchmark] = benchmarks! {
    "add", ANY, arithmetic::add, "One sum, for comparing adders";
    "fibonacci", ANY, |bits| arithmetic::fibonacci(bits, 20), "One of 20 Fibonacci numbers, by multiplexer";
    "fibonacci-no-mux", ANY, |bits| arithmetic::fibonacci(bits, 20), "One of 20 Fibonacci numbers, by products";
    "factorial", ANY, |bits| arithmetic::factorial(bits, 20), "One of 20 factorials";
    "pir", ANY, |bits| lists::pir(bits, 50), "Private information retrieval from 50 entries";
    "speck", WIDE, ciphers::speck, "Decrypts a block of Speck 32/64, 64/96 or 128/128";
    "simon" + "32-64", &[16], ciphers::simon, "Decrypts a block of Simon 32/64";
    "simon" + "64-96", &[32], ciphers::simon, "Decrypts a block of Simon 64/96";
    "simon" + "128-128", &[64], ciphers::simon, "Decrypts a block of Simon 128/128";
    "sieve", ANY, |_| arithmetic::sieve(20), "The sieve of Eratosthenes up to 20";
    "logistic", WIDE, logistic::iris, "Logistic regression on two Iris flowers";
    "matmul" + "4", ANY, |bits| arithmetic::matmul(bits, 4), "The product of two 4 x 4 matrices";
    "matmul" + "6", ANY, |bits| arithmetic::matmul(bits, 6), "The product of two 6 x 6 matrices";
    "matmul" + "8", ANY, |bits| arithmetic::matmul(bits, 8), "The product of two 8 x 8 matrices";
    "nqueens", ANY, |bits| search::queens(bits, 5), "Counts the placements of 5 queens";
    "tak", ANY, |_| search::tak([2, 1, 5]), "The Tak function, 4 calls deep";
    "jenkins", WIDE, ciphers::jenkins, "Jenkins's one-at-a-time hash of 43 bytes";
    "insertion-sort", ANY, |bits| lists::sort(bits, 16), "Sorts 16 values";
    "psi", ANY, |bits| lists::intersection(bits, 12), "Private set intersection of 12 and 12 members";
    "dedup", ANY, |bits| lists::deduplication(bits, 16), "Drops the repeats among 16 values";
    "permutations", ANY, |bits| search::permutations(bits, 4), "The permutations of 4 values, in order";
    "occurrences", ANY, |bits| lists::occurrences(bits, 64), "Counts a value among 64";
};
