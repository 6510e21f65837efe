//! Recursion and enumeration.

use crate::Case;
use crate::draw::Draw;

/// A board with two squares closed.
pub fn queens(bits: u32, side: usize) -> Case {
    let mut draw = Draw::new(bits);
    let mut open = vec![(1 << side) - 1; side];
    for row in [1, side - 1] {
        open[row] ^= 1 << draw.below(side);
    }
    Case { public: vec![side as u64], expected: vec![placements(&open)], private: open }
}

fn placements(open: &[u64]) -> u64 {
    let is_allowed = |columns: &&Vec<u64>| {
        columns.iter().enumerate().all(|(row, &column)| {
            let is_diagonal = |above: usize| columns[above].abs_diff(column) == (row - above) as u64;
            open[row] >> column & 1 == 1 && !(0..row).any(is_diagonal)
        })
    };
    orders(&Vec::from_iter(0..open.len() as u64)).iter().filter(is_allowed).count() as u64
}

pub fn tak(arguments: [i64; 3]) -> Case {
    let (value, depth) = tak_and_depth(arguments);
    Case {
        public: vec![depth],
        private: arguments.map(i64::cast_unsigned).into(),
        expected: vec![value.cast_unsigned()],
    }
}

fn tak_and_depth([x, y, z]: [i64; 3]) -> (i64, u64) {
    if y >= x {
        return (z, 0);
    }
    let inner = [[x - 1, y, z], [y - 1, z, x], [z - 1, x, y]].map(tak_and_depth);
    let (value, depth) = tak_and_depth(inner.map(|(value, _)| value));
    (value, 1 + inner.iter().map(|&(_, depth)| depth).fold(depth, u64::max))
}

pub fn permutations(bits: u32, count: usize) -> Case {
    let private = Draw::new(bits).distinct(count);
    let mut all = orders(&private);
    all.sort();
    let earlier = all.partition_point(|order| *order < private);
    all.rotate_left(earlier);
    Case { public: vec![count as u64], private, expected: [all.concat(), vec![all.len() as u64]].concat() }
}

fn orders(values: &[u64]) -> Vec<Vec<u64>> {
    let Some((&first, rest)) = values.split_first() else { return vec![vec![]] };
    let insert =
        |order: Vec<u64>| (0..=order.len()).map(move |at| [&order[..at], &[first], &order[at..]].concat());
    orders(rest).into_iter().flat_map(insert).collect()
}

#[test]
fn known_values_come_out() {
    assert_eq!([4, 5, 6].map(|side| placements(&vec![u64::MAX; side])), [2, 10, 4]);
    assert_eq!(tak_and_depth([18, 12, 6]).0, 7);
    assert_eq!(tak_and_depth([2, 1, 5]), (2, 4));
}
