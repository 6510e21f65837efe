//! Emits a read of a table whose entries are words of the tape: a tree of CMUXes on whole words, one for each entry.

use super::emitter::{Emitter, Made};
use crate::step::{PackedSource, Turned};
use juliet_circuit::{Page, Table, Wire};
use juliet_params::cmux::lane;

impl Emitter<'_> {
    /// Makes the bits of such a table, whose gates start at `first_gate`.
    pub(super) fn read_tape_table(&mut self, table: &Table, first_gate: usize) {
        // Then the tree is as quiet as it is tall, and a lift is little beside its CMUXes.
        table.address.iter().for_each(|&bit| self.insist_on_selector(bit));
        let word = self.tape_word(table, &table.address, 0);
        (0..table.bits as usize)
            .for_each(|place| self.made[first_gate + place] = Made::Lane(word.further(lane(place)), false));
    }

    /// Depth first, so that only one word for each address bit is alive at a time.
    fn tape_word(&mut self, table: &Table, address: &[Wire], first: u128) -> Turned {
        let (top, rest) = match (table.entries.run_at(first).0.checked_sub(1), address.split_last()) {
            (None, _) => return self.writer.load_packed(PackedSource::Page(Box::<Page>::default())),
            (Some(word), None) => return self.writer.load_packed(PackedSource::Tape(word)),
            (Some(_), Some((&top, rest))) => (top, rest),
        };
        if let Some(is_set) = top.value() {
            return self.tape_word(table, rest, first | u128::from(is_set) << rest.len());
        }
        let low = self.tape_word(table, rest, first);
        let high = self.tape_word(table, rest, first | 1 << rest.len());
        self.select(top, [high, low]).expect("a CMUX for each bit of an address is safe")
    }
}
