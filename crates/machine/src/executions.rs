//! How often a dry pass ran each instruction that may ask for encrypted work.

#[derive(Clone, Default)]
pub(crate) struct Executions {
    /// By position. An encrypted index counts once more for each word that it reaches.
    counts: Vec<u64>,
    latest: usize,
    /// All of them together.
    pub operations: u64,
    /// The divisions among those.
    pub divisions: u64,
    /// The words that encrypted indexes reached.
    pub cells: u64,
}

impl Executions {
    pub fn of(&self, position: u32) -> u64 {
        self.counts.get(position as usize).copied().unwrap_or(0)
    }

    pub fn note(&mut self, position: usize) {
        if position >= self.counts.len() {
            self.counts.resize(position + 1, 0);
        }
        self.counts[position] += 1;
        (self.latest, self.operations) = (position, self.operations + 1);
    }

    /// Notes that the latest instruction reached so many words.
    pub fn reach(&mut self, cells: usize) {
        self.counts[self.latest] += cells as u64;
        self.cells += cells as u64;
    }
}
