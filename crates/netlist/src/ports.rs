//! How ports lie on the tapes: a word for each, or several for one that is wider than a word.

use juliet_diagnostic::Diagnostic;

use crate::circuit::{Circuit, Port};
use crate::clock::Clocks;
use crate::{Finding, Options, Remedy, Result, Sampling};

const DEFAULT_INT_BITS: u32 = 64;

/// The ports that one tape feeds.
#[derive(Debug)]
pub struct Inputs {
    word_bits: u32,
    /// For each word of a cycle, its port and how many of its bits are used.
    words: Vec<(String, u32)>,
    repeats: u64,
}

impl Inputs {
    fn new(ports: &[&Port], word_bits: u32, repeats: u64) -> Self {
        let words = ports.iter().flat_map(|port| {
            port.nets.chunks(word_bits as usize).map(|nets| (port.name.to_string(), nets.len() as u32))
        });
        Self { word_bits, words: words.collect(), repeats }
    }

    /// Says which of these words, from word `start` of the tape on, is too wide for its port, signed or not.
    pub fn check(&self, start: u64, words: &[u64]) -> Result<(), String> {
        let count = self.words.len() as u64;
        for (index, &word) in (start..count.saturating_mul(self.repeats)).zip(words) {
            let (port, bits) = &self.words[(index % count) as usize];
            let complement = !word & u64::MAX >> (u64::BITS - self.word_bits);
            if u128::from(word) >> bits != 0 && complement >> (bits - 1) != 0 {
                let (ordinal, unit) = (index - start + 1, if *bits == 1 { "bit" } else { "bits" });
                return Err(format!(
                    "value {ordinal} does not fit the {bits} {unit} that the port `{port}` takes from it"
                ));
            }
        }
        Ok(())
    }
}

/// The widths of a run, and which tape each input comes from.
pub(crate) struct Interface<'a> {
    pub word_bits: u32,
    pub int_bits: u32,
    pub cycles: u64,
    pub public: Vec<&'a Port<'a>>,
    pub private: Vec<&'a Port<'a>>,
    sampling: Sampling,
}

impl<'a> Interface<'a> {
    pub fn new(circuit: &'a Circuit<'a>, clocks: &Clocks, options: &Options) -> Result<Self, Finding> {
        let top = circuit.instances[0].name;
        let error = |cause: String| Diagnostic::error(cause).at(circuit.locate(0, top));
        options.public_ports.iter().try_for_each(|name| circuit.input(name).map(drop))?;
        if circuit.outputs.is_empty() {
            return Err(Remedy::NameTop.answers(error(format!("`{top}` has no output port"))));
        }
        let cycles = match options.cycles {
            None if !circuit.flip_flops.is_empty() => {
                let cause = format!("`{top}` has flip-flops, so it needs a number of cycles");
                return Err(Remedy::GiveCycles.answers(error(cause)));
            }
            cycles => cycles.unwrap_or(1),
        };
        let int_bits = options.int_bits.unwrap_or(DEFAULT_INT_BITS);
        if u128::from(cycles) >> int_bits != 0 {
            let cause = format!("{cycles} cycles cannot be counted in {int_bits} bits");
            return Err(Remedy::WidenIntegers.answers(error(cause)));
        }
        let read = circuit.inputs.iter().filter(|port| !clocks.include(port));
        let (public, private): (Vec<_>, Vec<_>) =
            read.partition(|port| options.public_ports.iter().any(|name| **port.name == **name));
        let widest = private.iter().copied().chain(&circuit.outputs).map(|port| port.nets.len()).max();
        let word_bits =
            options.word_bits.unwrap_or(widest.unwrap_or(0).clamp(16, 64).next_power_of_two() as u32);
        Ok(Self { word_bits, int_bits, cycles, public, private, sampling: options.sampling })
    }

    /// Those of the public tape and of the private one.
    pub fn into_inputs(self) -> (Inputs, Inputs) {
        let repeats = if self.sampling == Sampling::EachCycle { self.cycles } else { 1 };
        (
            Inputs::new(&self.public, self.int_bits, repeats),
            Inputs::new(&self.private, self.word_bits, repeats),
        )
    }
}
