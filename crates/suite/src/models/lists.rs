//! Searching, sorting and comparing lists.

use std::collections::{BTreeMap, BTreeSet};

use crate::Case;
use crate::draw::Draw;

pub fn pir(bits: u32, entries: usize) -> Case {
    let mut draw = Draw::new(bits);
    let rows: Vec<_> = draw.distinct(entries).into_iter().zip(draw.distinct(entries)).collect();
    let (sought, _) = rows[draw.below(entries)];
    let private = [sought].into_iter().chain(rows.iter().flat_map(|&(key, value)| [key, value])).collect();
    Case { public: vec![entries as u64], private, expected: vec![BTreeMap::from_iter(rows)[&sought]] }
}

pub fn sort(bits: u32, count: usize) -> Case {
    let private = Draw::new(bits).repeating(count, 2 * count);
    let mut expected = private.clone();
    expected.sort_unstable();
    Case { public: vec![count as u64], private, expected }
}

pub fn intersection(bits: u32, size: usize) -> Case {
    let pool = Draw::new(bits).distinct(2 * size);
    let first = &pool[..size];
    let second: Vec<_> = pool.iter().copied().rev().step_by(2).collect();
    let shared = &BTreeSet::from_iter(first) & &BTreeSet::from_iter(&second);
    let members = second.iter().map(|member| if shared.contains(member) { *member } else { 0 });
    Case {
        public: vec![size as u64; 2],
        private: [first, &second].concat(),
        expected: members.chain([shared.len() as u64]).collect(),
    }
}

pub fn deduplication(bits: u32, count: usize) -> Case {
    let private = Draw::new(bits).repeating(count, count);
    let mut seen = BTreeSet::new();
    let mut expected: Vec<_> = private.iter().copied().filter(|&value| seen.insert(value)).collect();
    expected.resize(count, 0);
    expected.push(seen.len() as u64);
    Case { public: vec![count as u64], private, expected }
}

pub fn occurrences(bits: u32, count: usize) -> Case {
    let list = Draw::new(bits).repeating(count, 6);
    let sought = list[count / 2];
    let found = list.iter().filter(|&&value| value == sought).count();
    Case { public: vec![count as u64], private: [vec![sought], list].concat(), expected: vec![found as u64] }
}

#[test]
fn the_inputs_have_both_matches_and_misses() {
    for bits in [8, 16, 32, 64] {
        for case in [intersection(bits, 12), deduplication(bits, 16), occurrences(bits, 64)] {
            assert!((2..case.public[0]).contains(case.expected.last().unwrap()), "{case:?}");
        }
        assert!(!sort(bits, 16).private.is_sorted());
    }
}
