//! The entries of a public table, which say what it holds at every address.

use crate::bounds::Bounds;
use crate::range::Range;
use juliet_params::cmux::DEGREE;
use juliet_params::mask;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// Runs of addresses that hold one value each. It takes constant time to copy and to hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entries(Arc<Runs>);

#[derive(Debug, PartialEq, Eq)]
struct Runs {
    hash: u64,
    range: Range,
    /// Where each run starts. Without them each value has one address, and zeros follow the last.
    starts: Option<Vec<u128>>,
    values: Vec<u64>,
}

impl Hash for Entries {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

impl Entries {
    /// One for each address from 0 on, and then zeros.
    pub(crate) fn listed(values: Vec<u64>) -> Self {
        Self::new(None, values)
    }

    /// Each value holds from its address up to the next one's. The first address is 0.
    pub(crate) fn in_runs(runs: impl IntoIterator<Item = (u128, u64)>) -> Self {
        let mut runs = Vec::from_iter(runs);
        runs.dedup_by_key(|&mut (_, value)| value);
        let (starts, values) = runs.into_iter().unzip();
        Self::new(Some(starts), values)
    }

    fn new(starts: Option<Vec<u128>>, values: Vec<u64>) -> Self {
        let range = values.iter().map(|&value| Range::exactly(value)).reduce(Range::union);
        let hash = FxBuildHasher.hash_one((&starts, &values));
        Self(Arc::new(Runs { hash, range: range.unwrap_or(Range::exactly(0)), starts, values }))
    }

    /// The low bits that tell all of each entry, and how many they are, if some entries are small negative numbers.
    pub(crate) fn without_sign_copies(&self, width: u32) -> Option<(Self, u32)> {
        let Runs { starts, values, range, .. } = &*self.0;
        let widen = |bits: u32, &value: &u64| {
            let own = Bounds::of_range(Range::exactly(value), width).signed_bits();
            Some(bits.max(own)).filter(|&bits| bits < range.bits())
        };
        let bits = values.iter().try_fold(1, widen).filter(|_| range.bits() == width)?;
        Some((Self::new(starts.clone(), values.iter().map(|value| value & mask(bits)).collect()), bits))
    }

    /// The values, if there is one for each address.
    pub(crate) fn list(&self) -> Option<&[u64]> {
        self.0.starts.is_none().then_some(&self.0.values)
    }

    /// How many values are given.
    pub(crate) fn len(&self) -> usize {
        self.0.values.len()
    }

    /// That of the entries at addresses of so many bits.
    pub(crate) fn range(&self, address_bits: u32) -> Range {
        let has_zeros = self.list().is_some_and(|list| list.len() as u128 <= last_address(address_bits));
        if has_zeros { Range::up_to(self.0.range.max) } else { self.0.range }
    }

    /// The entry at `address`, and an address up to which all entries are the same.
    pub fn run_at(&self, address: u128) -> (u64, u128) {
        let Runs { starts, values, .. } = &*self.0;
        match starts {
            Some(starts) => {
                let next = starts.partition_point(|&start| start <= address);
                (values[next - 1], starts.get(next).map_or(u128::MAX, |start| start - 1))
            }
            None if address < values.len() as u128 => (values[address as usize], address),
            None => (0, u128::MAX),
        }
    }

    /// At most how many nodes ask bit `place` in a trie of the addresses that asks the high bits first, and that ends
    /// where all entries are the same.
    pub fn branches(&self, place: u32) -> u64 {
        let Some(starts) = &self.0.starts else {
            return ((self.len().saturating_sub(1) as u128) >> place >> 1) as u64 + 1;
        };
        let within = starts.iter().filter(|start| start.trailing_zeros() <= place);
        let mut latest = None;
        within.map(|start| start >> place >> 1).filter(|&node| latest.replace(node) != Some(node)).count()
            as u64
    }

    /// About how many CMUXes pick the page of an entry with so many bits.
    pub(crate) fn picking_cmuxes(&self, address_bits: u32, bits: u32) -> u64 {
        let within = page_address_bits(bits);
        let level = |place: u32| match (&self.0.starts, bits) {
            // Pages with one set bit are turns of each other, so just above them few nodes differ.
            (Some(_), 1) => self.branches(place).min(2 << (place - within).min(32)),
            (Some(_), _) => self.branches(place),
            (None, _) => (self.len() as u128 >> place >> 1) as u64,
        };
        (within..address_bits).map(level).sum()
    }
}

/// How many low bits of an address count within a page, for entries of so many bits.
pub fn page_address_bits(bits: u32) -> u32 {
    DEGREE.ilog2() - bits.next_power_of_two().ilog2()
}

/// The greatest address of so many bits.
pub fn last_address(bits: u32) -> u128 {
    u128::MAX.checked_shr(u128::BITS.saturating_sub(bits)).unwrap_or(0)
}
