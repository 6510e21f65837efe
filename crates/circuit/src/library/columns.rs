//! Adds up a sum with full adders, column by column.

use super::{Builder, Sum};
use crate::bit_graph::Wire;

/// A bit of a column, after how many full adders in a row had to select to make it.
type Stacked = (u32, Wire);

impl Builder {
    pub(super) fn compress(&mut self, sum: &Sum) -> Vec<Wire> {
        let mut columns = self.stack(sum);
        for (place, column) in columns.iter().enumerate() {
            column.iter().for_each(|&(_, bit)| self.circuit.align(bit, place));
        }
        // The final adder takes two rows and a carry in.
        let room = |place: usize| if place == 0 { 3 } else { 2 };
        while columns.iter().enumerate().any(|(place, column)| column.len() > room(place)) {
            let mut next = vec![Vec::new(); columns.len() + 1];
            for (place, column) in columns.iter_mut().enumerate() {
                column.sort_by_key(|&(depth, _)| depth);
                let adders = if column.len() > room(place) { column.len() / 3 } else { 0 };
                let (early, rest) = column.split_at(2 * adders);
                let (kept, late) = rest.split_at(rest.len() - adders);
                next[place].extend(kept);
                for (pair, &(late_depth, c)) in early.chunks(2).zip(late) {
                    let (total, carry) = self.full_adder(pair[0].1, pair[1].1, c);
                    let depth = late_depth.max(pair[1].0 + 1);
                    next[place].push((depth, total));
                    next[place + 1].push((depth, carry));
                }
            }
            next.pop();
            columns = next;
        }
        let row = |index: usize| -> Vec<Wire> {
            columns.iter().map(|column| column.get(index).map_or(Wire::FALSE, |&(_, bit)| bit)).collect()
        };
        self.add(&row(0), &row(1), row(2).first().copied().unwrap_or(Wire::FALSE)).sum
    }

    fn stack(&mut self, sum: &Sum) -> Vec<Vec<Stacked>> {
        let mut columns = vec![Vec::new(); sum.width as usize];
        let mut constant = sum.constant;
        for term in sum.terms() {
            let bit = self.circuit.and(term.guard, term.bit);
            let mut digits: Vec<_> = sum.signed_digits(term.weight).collect();
            // Subtracting brings in a constant, so plain binary wins a tie.
            if digits.len() == term.weight.count_ones() as usize {
                digits =
                    (0..columns.len()).filter(|i| term.weight >> i & 1 == 1).map(|i| (i, false)).collect();
            }
            for (place, subtract) in digits {
                columns[place].push((0, bit.negated_if(subtract)));
                constant = constant.wrapping_sub(u128::from(subtract) << place);
            }
        }
        for (place, column) in columns.iter_mut().enumerate() {
            if constant >> place & 1 == 1 {
                column.push((0, Wire::TRUE));
            }
        }
        columns
    }
}
