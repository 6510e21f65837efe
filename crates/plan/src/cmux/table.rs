//! Emits a read of a public table, by the vertical packing of Chillotti, Gama, Georgieva and Izabachène.
//!
//! The entries lie side by side along polynomials, or *pages*. The address's high bits pick a page through a trie of
//! CMUXes, and its low bits then turn the entry to the front. So 65,536 entries of 16 bits take 1,029 CMUXes.
//!
//! The trie ends wherever all entries are the same, so a sparse table costs what its keys do, however wide they are.
//! Turning is free, so nodes that differ only by a turn are made once. In a set of keys that is all the nodes just above
//! the pages, each of which has one bit set. No path asks a bit twice, which keeps the noise low.

use super::emitter::{Emitter, Made};
use crate::step::{PackedSource, Turned};
use juliet_circuit::{Page, Table, Wire, last_address, page_address_bits};
use juliet_params::cmux::DEGREE;
use juliet_params::mask;
use rustc_hash::FxHashMap;

/// The coefficients that each entry takes.
fn stride(table: &Table) -> usize {
    table.bits.next_power_of_two() as usize
}

/// How many bits of the address count within a page. The others pick it.
fn turning_bits(table: &Table) -> usize {
    table.address.len().min(page_address_bits(table.bits) as usize)
}

/// Each bit of the address with how often it selects, at most.
pub(super) fn demands(table: &Table) -> impl Iterator<Item = (Wire, u64)> + '_ {
    let cmuxes = |place| {
        if place < turning_bits(table) && !table.is_of_tape {
            1
        } else {
            table.entries.branches(place as u32)
        }
    };
    table.address.iter().enumerate().map(move |(place, &bit)| (bit, cmuxes(place)))
}

/// The page that some high bits of the address pick.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Picked {
    page: Turned,
    /// Whether all its entries are the same, so that turning it changes nothing.
    is_even: bool,
}

impl Picked {
    fn further(self, by: usize) -> Self {
        if self.is_even { self } else { Self { page: self.page.further(by), ..self } }
    }
}

/// Equal pages, and equal choices between them, are made once.
#[derive(Default)]
struct Pages {
    even: FxHashMap<u64, Turned>,
    loaded: FxHashMap<Page, Turned>,
    chosen: FxHashMap<(Wire, [Picked; 2]), Turned>,
}

impl Emitter<'_> {
    /// Makes the bits of a table, whose gates start at `first_gate`.
    pub(super) fn read_table(&mut self, table: u32, first_gate: usize) {
        let table = &self.circuit.tables()[table as usize];
        if table.is_of_tape {
            return self.read_tape_table(table, first_gate);
        }
        let entry = self.entry(table).unwrap_or_else(|| {
            table.address.iter().for_each(|&bit| self.insist_on_selector(bit));
            self.entry(table).expect("a CMUX for each bit of an address is safe")
        });
        (0..table.bits as usize)
            .for_each(|place| self.made[first_gate + place] = Made::Lane(entry.further(place), false));
    }

    fn entry(&mut self, table: &Table) -> Option<Turned> {
        let mut entry = self.pick(table, table.address.len(), 0, &mut Pages::default())?;
        for (place, &bit) in table.address[..turning_bits(table)].iter().enumerate() {
            entry.page = self.select(bit, [entry.further(stride(table) << place).page, entry.page])?;
        }
        Some(entry.page)
    }

    /// Picks among the addresses from `first` on by their low `bits`. It goes depth first, so that few pages are alive.
    fn pick(&mut self, table: &Table, bits: usize, first: u128, known: &mut Pages) -> Option<Picked> {
        let (value, same_until) = table.entries.run_at(first);
        if same_until >= first | last_address(bits as u32) {
            let load = || self.writer.load_packed(PackedSource::Page(Box::new(even_page(table, value))));
            return Some(Picked { page: *known.even.entry(value).or_insert_with(load), is_even: true });
        }
        if bits == turning_bits(table) {
            let (page, by) = page(table, first);
            let load = || self.writer.load_packed(PackedSource::Page(Box::new(page)));
            return Some(Picked {
                page: known.loaded.entry(page).or_insert_with(load).further(by),
                is_even: false,
            });
        }
        let top = table.address[bits - 1];
        if let Some(is_set) = top.value() {
            return self.pick(table, bits - 1, first | u128::from(is_set) << (bits - 1), known);
        }
        let low = self.pick(table, bits - 1, first, known)?;
        let arms = [self.pick(table, bits - 1, first | 1 << (bits - 1), known)?, low];
        let by = arms.iter().find(|arm| !arm.is_even).map_or(0, |arm| usize::from(arm.page.by));
        let arms = arms.map(|arm| arm.further(DEGREE - by));
        let page =
            known.chosen.get(&(top, arms)).copied().or_else(|| self.select(top, arms.map(|arm| arm.page)))?;
        known.chosen.insert((top, arms), page);
        Some(Picked { page, is_even: arms.iter().all(|arm| arm.is_even) }.further(by))
    }
}

/// The page with `value` in every entry.
fn even_page(table: &Table, value: u64) -> Page {
    Page([(value & mask(table.bits)) * (u64::MAX / mask(stride(table) as u32)); _])
}

/// The entries from `first` on, as a page and how far to turn it. A page of bits starts at the first
/// that differs from the last.
fn page(table: &Table, first: u128) -> (Page, usize) {
    let (stride, last) = (stride(table), first | last_address(page_address_bits(table.bits)));
    let (usual, _) = table.entries.run_at(last);
    let (mut page, mut front, mut next) =
        (even_page(table, usual), (stride > 1).then_some(first), Some(first));
    while let Some(start) = next {
        let (value, end) = table.entries.run_at(start);
        if value != usual {
            let front = *front.get_or_insert(start);
            for at in ((start - front) as usize..=(end - front) as usize).map(|entry| entry * stride) {
                page.0[at / 64] ^= ((value ^ usual) & mask(table.bits)) << (at % 64);
            }
        }
        next = (end < last).then(|| end + 1);
    }
    (page, front.map_or(0, |front| DEGREE - (front - first) as usize))
}
