//! Reads and writes at an encrypted index. Only the index's bits select, however many cells there are.

use super::Builder;
use crate::netlist::Bit;

impl Builder {
    /// `entries[index]`, or zero out of range.
    pub fn lookup(&mut self, index: &[Bit], entries: &[&[Bit]]) -> Vec<Bit> {
        let (address, beyond) = index.split_at(entries.len().next_power_of_two().ilog2() as usize);
        let in_range = !self.any(beyond);
        let found = self.descend(address, entries, index.len());
        self.select(in_range, &found, &vec![Bit::FALSE; index.len()])
    }

    /// Whether `guard` holds and `index` is `cell`, which has at most `address_bits` bits.
    pub fn hit(&mut self, guard: Bit, index: &[Bit], cell: u64, address_bits: u32) -> Bit {
        let (address, beyond) = index.split_at(address_bits as usize);
        let in_range = !self.any(beyond);
        let mut hit = self.net.and(guard, in_range);
        self.net.mark_hub(hit);
        for (place, &bit) in address.iter().enumerate().rev() {
            self.net.mark_hub(bit);
            hit = self.net.and(hit, bit.negated_if(cell >> place & 1 == 0));
        }
        hit
    }

    /// Depth first, so that only one word for each address bit is alive at a time.
    fn descend(&mut self, address: &[Bit], entries: &[&[Bit]], width: usize) -> Vec<Bit> {
        match (address.split_last(), entries) {
            (_, []) => vec![Bit::FALSE; width],
            (None, [entry, ..]) => entry.to_vec(),
            (Some((&top, rest)), _) => {
                let (low, high) = entries.split_at(entries.len().min(1 << rest.len()));
                let (low, high) = (self.descend(rest, low, width), self.descend(rest, high, width));
                self.select(top, &high, &low)
            }
        }
    }
}
