//! Emits a read of a public table, by the vertical packing of Chillotti, Gama, Georgieva and Izabachène.
//!
//! The entries lie side by side along polynomials, or *pages*. The address's high bits pick a page through a tree of
//! CMUXes, and its low bits then turn the entry to the front. So 65,536 entries of 16 bits take 1,029 CMUXes.

use super::emitter::{Emitter, Made};
use crate::step::{PackedSource, Turned};
use juliet_circuit::{Page, Table, Wire};
use juliet_params::cmux::DEGREE;
use rustc_hash::FxHashMap;

/// The coefficients that each entry takes.
fn stride(table: &Table) -> usize {
    table.bits.next_power_of_two() as usize
}

/// The bits of the address that count within a page, and those that pick it.
fn split_address(table: &Table) -> (&[Wire], &[Wire]) {
    table.address.split_at(table.address.len().min((DEGREE / stride(table)).ilog2() as usize))
}

/// Each bit of the address with how often it selects, at most.
pub(super) fn demands(table: &Table) -> impl Iterator<Item = (Wire, u64)> + '_ {
    let (within, between) = split_address(table);
    within
        .iter()
        .map(|&bit| (bit, 1))
        .chain(between.iter().rev().zip(0..).map(|(&bit, level)| (bit, 1 << level)))
}

impl Emitter<'_> {
    /// Makes the bits of a table, whose gates start at `first_gate`.
    pub(super) fn read_table(&mut self, table: u32, first_gate: usize) {
        let table = &self.circuit.tables()[table as usize];
        let entry = self.entry(table).unwrap_or_else(|| {
            table.address.iter().for_each(|&bit| self.insist_on_selector(bit));
            self.entry(table).expect("a CMUX for each bit of an address is safe")
        });
        (0..table.bits as usize)
            .for_each(|place| self.made[first_gate + place] = Made::Lane(entry.further(place), false));
    }

    fn entry(&mut self, table: &Table) -> Option<Turned> {
        let (within, between) = split_address(table);
        let mut entry = self.page(table, between, 0, &mut Pages::default())?;
        for (place, &bit) in within.iter().enumerate() {
            entry = self.select(bit, [entry.further(stride(table) << place), entry])?;
        }
        Some(entry)
    }

    /// Depth first, so that only one page for each address bit is alive at a time.
    fn page(&mut self, table: &Table, address: &[Wire], number: usize, known: &mut Pages) -> Option<Turned> {
        let Some((&top, rest)) = address.split_last() else {
            let (stride, mut page) = (stride(table), Page::default());
            let entries = table.entries.iter().skip(number * DEGREE / stride).take(DEGREE / stride);
            for (entry, at) in entries.zip((0..).step_by(stride)) {
                page.0[at / 64] |= (entry & juliet_params::mask(table.bits)) << (at % 64);
            }
            let load = || self.writer.load_packed(PackedSource::Page(Box::new(page)));
            return Some(*known.loaded.entry(page).or_insert_with(load));
        };
        let low = self.page(table, rest, 2 * number, known)?;
        let arms = [self.page(table, rest, 2 * number + 1, known)?, low];
        let chosen = known.chosen.get(&(top, arms)).copied().or_else(|| self.select(top, arms))?;
        known.chosen.insert((top, arms), chosen);
        Some(chosen)
    }
}

/// Equal pages, and equal choices between them, are made once.
#[derive(Default)]
struct Pages {
    loaded: FxHashMap<Page, Turned>,
    chosen: FxHashMap<(Wire, [Turned; 2]), Turned>,
}
