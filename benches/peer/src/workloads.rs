//! The programs of `ejava/workloads`. `s` is the private tape and `p` the public one.

use rayon::prelude::*;
use tfhe::prelude::*;
use tfhe::{FheUint4, FheUint16 as W, MatchValues};

pub fn run(name: &str, s: &[W], p: &[u16]) -> Option<Vec<W>> {
    Some(match name {
        "add" => vec![&s[0] + &s[1]],
        "mul" => vec![&s[0] * &s[1]],
        "div" => vec![&s[0] / &s[1]],
        "less" => vec![W::cast_from(s[0].lt(&s[1]))],
        "shift" => vec![&s[0] << &s[1]],
        "fibonacci" => vec![fibonacci(s, p[0])],
        "factorial" => vec![factorial(s, p[0])],
        "pir" => vec![pir(s)],
        "simon" => simon(s),
        "speck" => speck(s),
        "matmul" => matmul(s, p[0].into()),
        "logistic" => logistic(s, p[1].into()),
        "sort" => sort(s),
        "auction" => auction(s),
        _ => return None,
    })
}

/// Entry `index` of a public table that is numbered from 1.
fn look_up(index: &W, table: impl Iterator<Item = u16>) -> W {
    let table = MatchValues::new((1..).zip(table).collect()).expect("the keys are distinct");
    index.match_value(&table).expect("the entries fit").0
}

/// Every term is a public blend of the first two, so two lookups and two products replace all the sums.
fn fibonacci(s: &[W], bound: u16) -> W {
    let blends = || {
        std::iter::successors(Some((0u16, 1u16)), |&(a, b)| Some((b, a.wrapping_add(b)))).take(bound.into())
    };
    let (a, b) = rayon::join(
        || look_up(&s[0], blends().map(|blend| blend.0)) * &s[1],
        || look_up(&s[0], blends().map(|blend| blend.1)) * &s[2],
    );
    a + b
}

fn factorial(s: &[W], bound: u16) -> W {
    look_up(&s[0], (1..=bound).map(|n| (1..=n).fold(1, u16::wrapping_mul))) * &s[1]
}

/// Takes the keys to be distinct, which the eJava does not.
fn pir(s: &[W]) -> W {
    let kept = s[1..].par_chunks(2).map(|row| row[0].eq(&s[0]).scalar_if_then_else(&row[1], 0u16));
    kept.collect::<Vec<_>>().iter().sum()
}

/// A tournament takes more bootstraps, since its indexes are no longer public.
fn auction(s: &[W]) -> Vec<W> {
    let (mut best, mut winner) = (s[0].clone(), FheUint4::encrypt_trivial(0u8));
    for (index, bid) in (1u8..).zip(&s[1..]) {
        let higher = bid.gt(&best);
        (best, winner) =
            rayon::join(|| higher.select(bid, &best), || higher.scalar_if_then_else(index, &winner));
    }
    vec![best, W::cast_from(winner)]
}

fn simon(s: &[W]) -> Vec<W> {
    let (mut x, mut y) = (s[0].clone(), s[1].clone());
    for key in &s[2..] {
        let (f, g) = rayon::join(
            || (&x).rotate_left(1u16) & (&x).rotate_left(8u16),
            || (&x).rotate_left(2u16) ^ &y ^ key,
        );
        (x, y) = (f ^ g, x);
    }
    vec![x, y]
}

fn speck(s: &[W]) -> Vec<W> {
    let (mut x, mut y) = (s[0].clone(), s[1].clone());
    for key in &s[2..] {
        x = ((&x).rotate_right(7u16) + &y) ^ key;
        y = (&y).rotate_left(2u16) ^ &x;
    }
    vec![x, y]
}

fn matmul(s: &[W], n: usize) -> Vec<W> {
    let (a, b) = s.split_at(n * n);
    let cell = |c: usize| (0..n).map(|k| &a[c / n * n + k] * &b[k * n + c % n]).sum();
    (0..n * n).into_par_iter().map(cell).collect()
}

fn logistic(s: &[W], features: usize) -> Vec<W> {
    let (weights, rows) = s.split_at(features);
    let score = |row: &[W]| {
        let x: W = row.iter().zip(weights).map(|(value, weight)| value * weight).sum();
        let square = &x * &x;
        ((&square - 10u16) * &square + 120u16) * &x + 240u16
    };
    rows.par_chunks(features).map(score).collect()
}

fn sort(s: &[W]) -> Vec<W> {
    let mut words = s.to_vec();
    for pass in 0..words.len() {
        words[pass % 2..].par_chunks_exact_mut(2).for_each(|pair| {
            (pair[0], pair[1]) = pair[0].gt(&pair[1]).flip(&pair[0], &pair[1]);
        });
    }
    words
}
