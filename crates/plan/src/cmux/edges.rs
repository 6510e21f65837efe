//! An undirected graph on the gates of a bit graph.

use juliet_circuit::Wire;

pub(super) struct Edges {
    /// Each edge once from each end, sorted.
    pairs: Vec<(u32, u32)>,
    starts: Vec<u32>,
}

impl Edges {
    pub fn new(gates: usize, edges: impl Iterator<Item = (Wire, Wire)>) -> Self {
        let both_ways =
            |(a, b): (Wire, Wire)| [(a, b), (b, a)].map(|(a, b)| (a.gate() as u32, b.gate() as u32));
        let mut pairs: Vec<_> = edges.flat_map(both_ways).collect();
        pairs.sort_unstable();
        let mut starts = vec![0; gates + 1];
        pairs.iter().for_each(|&(from, _)| starts[from as usize + 1] += 1);
        (0..gates).for_each(|gate| starts[gate + 1] += starts[gate]);
        Self { pairs, starts }
    }

    pub fn degree(&self, gate: usize) -> u32 {
        self.starts[gate + 1] - self.starts[gate]
    }

    pub fn degrees(&self) -> Vec<u32> {
        (0..self.starts.len() - 1).map(|gate| self.degree(gate)).collect()
    }

    pub fn neighbours(&self, gate: usize) -> impl Iterator<Item = usize> + '_ {
        self.pairs[self.starts[gate] as usize..self.starts[gate + 1] as usize]
            .iter()
            .map(|&(_, to)| to as usize)
    }

    /// Which gates keep two edges once leaves have been peeled off until none is left: the 2-core. Gates that are
    /// `anchored` are never peeled.
    pub fn core(&self, anchored: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut degrees = self.degrees();
        let mut leaves: Vec<_> =
            (0..degrees.len()).filter(|&gate| degrees[gate] == 1 && !anchored(gate)).collect();
        while let Some(leaf) = leaves.pop() {
            degrees[leaf] = 0;
            for next in self.neighbours(leaf) {
                degrees[next] = degrees[next].saturating_sub(1);
                if degrees[next] == 1 && !anchored(next) {
                    leaves.push(next);
                }
            }
        }
        degrees.into_iter().map(|degree| degree >= 2).collect()
    }
}
