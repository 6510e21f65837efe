//! Inputs that look random and are the same on every machine.

/// The largest word of `bits` bits.
pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// A stream of words from SplitMix64, written out so that no library's update changes the inputs.
pub struct Draw {
    state: u64,
    bits: u32,
}

impl Draw {
    pub fn new(bits: u32) -> Self {
        Self { state: bits.into(), bits }
    }

    pub fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) & mask(self.bits)
    }

    pub fn words(&mut self, count: usize) -> Vec<u64> {
        (0..count).map(|_| self.word()).collect()
    }

    /// Words that differ from each other and from 0, which programs print for "none".
    pub fn distinct(&mut self, count: usize) -> Vec<u64> {
        let mut words = Vec::new();
        while words.len() < count {
            let word = self.word();
            if word != 0 && !words.contains(&word) {
                words.push(word);
            }
        }
        words
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.word() % bound as u64) as usize
    }

    /// Words with repeats: `count` picks among `kinds` different ones.
    pub fn repeating(&mut self, count: usize, kinds: usize) -> Vec<u64> {
        let pool = self.distinct(kinds);
        (0..count).map(|_| pool[self.below(kinds)]).collect()
    }
}
