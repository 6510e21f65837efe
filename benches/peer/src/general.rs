//! The programs of `ejava/general`. Counts use the narrowest type that holds them for the tapes there.

use rayon::prelude::*;
use tfhe::prelude::*;
use tfhe::{FheBool, FheInt16, FheUint4, FheUint6, FheUint10, FheUint16 as W};

pub fn run(name: &str, s: &[W], p: &[u16]) -> Option<Vec<W>> {
    Some(match name {
        "substring" => vec![substring(s, p[0].into())],
        "variance" => variance(s),
        "smoothing" => vec![smoothing(s)],
        "hash" => vec![hash(s)],
        "crc" => vec![crc(s)],
        "edit_distance" => vec![edit_distance(s)],
        "knapsack" => vec![knapsack(s, p[0].into(), &p[2..])],
        "histogram" => {
            (0..p[0]).into_par_iter().map(|bin| count(s.par_iter().map(|vote| vote.eq(bin)))).collect()
        }
        "nearest" => vec![nearest(s)],
        "hamming" => vec![hamming(s)],
        _ => return None,
    })
}

fn count(flags: impl ParallelIterator<Item = FheBool>) -> W {
    W::cast_from(flags.map(FheUint6::cast_from).collect::<Vec<_>>().iter().sum::<FheUint6>())
}

fn substring(s: &[W], length: usize) -> W {
    let (pattern, text) = s.split_at(length);
    let matches = |window: &[W]| window.iter().zip(pattern).map(|(a, b)| a.eq(b)).reduce(|a, b| a & b);
    count(text.par_windows(length).filter_map(matches))
}

fn variance(s: &[W]) -> Vec<W> {
    let n = s.len() as u16;
    let (mean, mean_square) = rayon::join(
        || s.iter().sum::<W>() / n,
        || s.par_iter().map(|x| x * x).collect::<Vec<_>>().iter().sum::<W>() / n,
    );
    let variance = mean_square - &mean * &mean;
    vec![mean, variance]
}

fn signed(word: &W) -> FheInt16 {
    FheInt16::cast_from(word.clone())
}

fn smoothing(s: &[W]) -> W {
    let pull = |level: FheInt16, sample| (((signed(sample) - &level) * 3i16) >> 4u16) + level;
    W::cast_from(s[1..].iter().fold(signed(&s[0]), pull))
}

fn hash(s: &[W]) -> W {
    s.iter().fold(W::encrypt_trivial(5381u16), |hash, word| {
        let hash = (hash ^ word) * 403u16;
        (&hash >> 7u16) ^ hash
    })
}

/// A byte at a time, by the usual shifts for this polynomial.
fn crc(s: &[W]) -> W {
    let byte = |crc: W, _| {
        let top = &crc >> 8u16;
        let mixed = (&top >> 4u16) ^ top;
        (crc << 8u16) ^ (&mixed << 12u16) ^ (&mixed << 5u16) ^ mixed
    };
    s.iter().fold(W::encrypt_trivial(0xffffu16), |crc, word| (0..2).fold(crc ^ word, byte))
}

/// Each antidiagonal of the table in parallel.
fn edit_distance(s: &[W]) -> W {
    let n = s.len() / 2;
    let edge = |i: usize, j: usize| FheUint4::encrypt_trivial((i + j) as u8);
    let mut table: Vec<Vec<_>> = (0..=n).map(|i| (0..=n).map(|j| edge(i, j)).collect()).collect();
    for diagonal in 2..=2 * n {
        let cell = |i: usize| {
            let j = diagonal - i;
            let (replaced, moved) = rayon::join(
                || &table[i - 1][j - 1] + FheUint4::cast_from(s[i - 1].ne(&s[n + j - 1])),
                || FheMin::min(&table[i - 1][j], &table[i][j - 1]) + 1u8,
            );
            (i, FheMin::min(&replaced, &moved))
        };
        let cells: Vec<_> =
            (diagonal.saturating_sub(n).max(1)..diagonal.min(n + 1)).into_par_iter().map(cell).collect();
        cells.into_iter().for_each(|(i, cell)| table[i][diagonal - i] = cell);
    }
    W::cast_from(table[n][n].clone())
}

/// Recurses from the full capacity, so that only the cells that the answer needs are computed.
fn knapsack(values: &[W], capacity: usize, weights: &[u16]) -> W {
    fn best(values: &[W], weights: &[u16], rooms: Vec<usize>) -> Vec<(usize, Option<W>)> {
        let Some((value, earlier)) = values.split_last() else {
            return rooms.into_iter().map(|room| (room, None)).collect();
        };
        let weight = usize::from(weights[earlier.len()]);
        let mut needed: Vec<_> =
            rooms.iter().flat_map(|&room| [Some(room), room.checked_sub(weight)]).flatten().collect();
        needed.sort_unstable();
        needed.dedup();
        let before: std::collections::HashMap<_, _> = best(earlier, weights, needed).into_iter().collect();
        let cell = |room: usize| {
            let with = room
                .checked_sub(weight)
                .map(|rest| before[&rest].as_ref().map_or(value.clone(), |load| load + value));
            (room, with.into_iter().chain(before[&room].clone()).reduce(|a, b| FheMax::max(&a, &b)))
        };
        rooms.into_par_iter().map(cell).collect()
    }
    best(values, weights, vec![capacity]).remove(0).1.unwrap_or_else(|| W::encrypt_trivial(0u16))
}

fn nearest(s: &[W]) -> W {
    let gap = |a, b| W::cast_from((signed(a) - signed(b)).abs());
    let distances: Vec<_> =
        s[2..].par_chunks(2).map(|point| gap(&s[0], &point[0]) + gap(&s[1], &point[1])).collect();
    let (mut least, mut nearest) = (distances[0].clone(), FheUint4::encrypt_trivial(0u8));
    for (index, distance) in (1u8..).zip(&distances[1..]) {
        let nearer = distance.lt(&least);
        nearest = nearer.scalar_if_then_else(index, &nearest);
        if usize::from(index) + 1 < distances.len() {
            least = nearer.select(distance, &least);
        }
    }
    W::cast_from(nearest)
}

fn hamming(s: &[W]) -> W {
    let counts: Vec<_> =
        s.par_chunks(2).map(|pair| FheUint10::cast_from((&pair[0] ^ &pair[1]).count_ones())).collect();
    W::cast_from(counts.iter().sum::<FheUint10>())
}
