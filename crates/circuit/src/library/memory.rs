//! Reads and writes at an encrypted index. Only the index's bits select, however many cells there are.

use super::{Builder, resized};
use crate::bit_graph::{Table, Wire};
use crate::entries::Entries;
use crate::settled::Settled;

/// A table with no more entries is left as gates, which cost about as little and which diagrams can see through.
const SMALL_TABLE: usize = 16;

impl Builder {
    /// `entries[index]`, or zero out of range, in `width` bits.
    pub fn lookup(&mut self, index: &[Wire], entries: &[&[Wire]], width: usize) -> Vec<Wire> {
        let (address, beyond) = index.split_at(entries.len().next_power_of_two().ilog2() as usize);
        let in_range = !self.any(beyond);
        let found = self.descend(address, entries, width);
        self.select(in_range, &found, &vec![Wire::FALSE; width])
    }

    /// The word of the tape whose number, counted from 1, is `numbers[index]`, or zero out of range.
    pub fn tape_lookup(&mut self, index: &[Wire], numbers: &Entries) -> Vec<Wire> {
        let (bits, list) = (index.len() as u32, numbers.list().unwrap_or_default());
        if !list.iter().all(|number| self.tape.contains(number - 1)) {
            let word = |number: &u64| Settled::Input(number - 1).sources(bits).into_iter();
            let wires: Vec<_> =
                list.iter().flat_map(word).map(|source| self.circuit.source(source)).collect();
            return self.lookup(index, &wires.chunks(index.len()).collect::<Vec<_>>(), index.len());
        }
        let (address, beyond) = index.split_at(list.len().next_power_of_two().ilog2() as usize);
        let table = Table { address: address.to_vec(), entries: numbers.clone(), is_of_tape: true, bits };
        let (in_range, found) = (!self.any(beyond), self.circuit.read_table(table));
        self.select(in_range, &found, &vec![Wire::FALSE; index.len()])
    }

    /// The entry at `address`, in `width` bits.
    pub fn table(&mut self, address: &[Wire], entries: &Entries, width: usize) -> Vec<Wire> {
        let reach = 1usize.checked_shl(address.len() as u32).unwrap_or(usize::MAX);
        let list = entries.list().map(|list| &list[..list.len().min(reach)]);
        let bits = entries.range(address.len() as u32).bits().min(width as u32);
        let (address, beyond) = address
            .split_at(list.map_or(address.len(), |list| list.len().next_power_of_two().ilog2() as usize));
        let found = match list
            .filter(|list| list.len() <= SMALL_TABLE || !self.style.costs.selectors_dominate())
        {
            Some(list) => {
                let word =
                    |entry: &u64| (0..bits).map(|place| Wire::constant(entry >> place & 1 == 1)).collect();
                let words: Vec<Vec<_>> = list.iter().map(word).collect();
                self.descend(address, &words.iter().map(Vec::as_slice).collect::<Vec<_>>(), bits as usize)
            }
            None => self.circuit.read_table(Table {
                address: address.to_vec(),
                entries: entries.clone(),
                is_of_tape: false,
                bits,
            }),
        };
        let in_range = !self.any(beyond);
        resized(&self.select(in_range, &found, &vec![Wire::FALSE; found.len()]), width)
    }

    /// Whether `guard` holds and `index` is `cell`, which has at most `address_bits` bits.
    pub fn hit(&mut self, guard: Wire, index: &[Wire], cell: u64, address_bits: u32) -> Wire {
        let (address, beyond) = index.split_at(address_bits as usize);
        let in_range = self.none_of(beyond);
        let mut hit = self.circuit.and(guard, in_range);
        self.circuit.mark_hub(hit);
        for (place, &bit) in address.iter().enumerate().rev() {
            self.circuit.mark_hub(bit);
            hit = self.circuit.and(hit, bit.negated_if(cell >> place & 1 == 0));
        }
        hit
    }

    /// Depth first, so that only one word for each address bit is alive at a time.
    fn descend(&mut self, address: &[Wire], entries: &[&[Wire]], width: usize) -> Vec<Wire> {
        match (address.split_last(), entries) {
            (_, []) => vec![Wire::FALSE; width],
            (None, [entry, ..]) => entry.to_vec(),
            (Some((&top, rest)), _) => {
                let (low, high) = entries.split_at(entries.len().min(1 << rest.len()));
                let (low, high) = (self.descend(rest, low, width), self.descend(rest, high, width));
                self.select(top, &high, &low)
            }
        }
    }
}
