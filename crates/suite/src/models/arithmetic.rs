//! Sums, sequences, primes and matrices.

use crate::Case;
use crate::draw::{Draw, mask};

pub fn add(bits: u32) -> Case {
    let private = Draw::new(bits).words(2);
    Case { public: vec![], expected: vec![private[0].wrapping_add(private[1]) & mask(bits)], private }
}

pub fn fibonacci(bits: u32, bound: u64) -> Case {
    let (n, value) = last_that_fits(bits, bound, binet);
    Case { public: vec![bound], private: vec![n, 0, 1], expected: vec![value] }
}

/// Exact up to n = 70.
fn binet(n: u64) -> u64 {
    let root = 5_f64.sqrt();
    (((1.0 + root) / 2.0).powi(n as i32) / root).round() as u64
}

pub fn factorial(bits: u32, bound: u64) -> Case {
    let (n, value) = last_that_fits(bits, bound, |n| (1..=n).product());
    Case { public: vec![bound], private: vec![n, 1], expected: vec![value] }
}

/// A term that fits the word, and its place. It is never the last one, which would need no choosing.
fn last_that_fits(bits: u32, bound: u64, term: fn(u64) -> u64) -> (u64, u64) {
    (1..bound).map(|n| (n, term(n))).rfind(|&(_, value)| value <= mask(bits)).expect("the first term is 1")
}

pub fn sieve(last: u64) -> Case {
    let is_prime = |n: u64| n > 1 && (2..n).all(|divisor| !n.is_multiple_of(divisor));
    let expected = (1..=last).map(|n| if is_prime(n) { n } else { 0 }).collect();
    Case { public: vec![last], private: vec![0; last as usize], expected }
}

pub fn matmul(bits: u32, side: usize) -> Case {
    let private = Draw::new(bits).words(2 * side * side);
    let (left, right) = private.split_at(side * side);
    let entry = |row: &[u64], column: usize| {
        let pairs = row.iter().zip(right[column..].iter().step_by(side));
        pairs.map(|(a, b)| a.wrapping_mul(*b)).fold(0, u64::wrapping_add) & mask(bits)
    };
    let expected =
        left.chunks(side).flat_map(|row| (0..side).map(move |column| entry(row, column))).collect();
    Case { public: vec![side as u64], private, expected }
}

#[test]
fn known_terms_come_out() {
    assert_eq!([8, 16].map(|bits| fibonacci(bits, 20).expected[0]), [233, 4181]);
    assert_eq!([8, 16, 32].map(|bits| factorial(bits, 20).expected[0]), [120, 40_320, 479_001_600]);
    assert_eq!(sieve(9).expected, [0, 2, 3, 0, 5, 0, 7, 0, 0]);
}
