//! How ports lie on the tapes: a word for each, or several for one that is wider than a word.

use juliet_diagnostic::{Diagnostic, Hint, Setting};
use juliet_params::WordSize;

use crate::clock::Clocks;
use crate::flatten::name_top;
use crate::netlist::{Netlist, Port};
use crate::{Options, Result, Sampling};

/// The ports that one tape feeds.
#[derive(Debug)]
pub struct InputPorts {
    word_bits: u32,
    /// For each word of a cycle, its port and how many of its bits are used.
    words: Vec<(String, u32)>,
    repeats: u64,
}

impl InputPorts {
    fn new(ports: &[&Port], word_bits: u32, repeats: u64) -> Self {
        let words = ports.iter().flat_map(|port| {
            port.nets.chunks(word_bits as usize).map(|nets| (port.name.to_string(), nets.len() as u32))
        });
        Self { word_bits, words: words.collect(), repeats }
    }

    /// Says which of these words, from word `start` of the tape on, is too wide for its port, signed or not.
    pub fn check(&self, start: u64, words: &[u64]) -> std::result::Result<(), String> {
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
    pub word_size: WordSize,
    pub int_size: WordSize,
    pub cycles: u64,
    pub public: Vec<&'a Port<'a>>,
    pub private: Vec<&'a Port<'a>>,
    sampling: Sampling,
}

impl<'a> Interface<'a> {
    pub fn new(netlist: &'a Netlist<'a>, clocks: &Clocks, options: &Options) -> Result<Self> {
        let top = netlist.instances[0].name;
        let error = |cause: String| Diagnostic::error(cause).at(netlist.locate(0, top));
        options.public_ports.iter().try_for_each(|name| netlist.input(name).map(drop))?;
        if netlist.outputs.is_empty() {
            return Err(error(format!("`{top}` has no output port")).hint(name_top()));
        }
        let cycles = match options.cycles {
            None if !netlist.flip_flops.is_empty() => {
                let cause = format!("`{top}` has flip-flops, so it needs a number of cycles");
                return Err(error(cause).hint(Hint::about([Setting::Cycles], "say how many to run")));
            }
            cycles => cycles.unwrap_or(1),
        };
        let int_size = options.int_size.unwrap_or(WordSize::MAX);
        if u128::from(cycles) >> int_size.bits() != 0 {
            let cause = format!("{cycles} cycles cannot be counted in {int_size} bits");
            return Err(error(cause)
                .hint(Hint::about([Setting::IntSize], "raise the plaintext word size, or leave it unset")));
        }
        let read = netlist.inputs.iter().filter(|port| !clocks.include(port));
        let (public, private): (Vec<_>, Vec<_>) =
            read.partition(|port| options.public_ports.iter().any(|name| **port.name == **name));
        let widest = private.iter().copied().chain(&netlist.outputs).map(|port| port.nets.len()).max();
        let word_size =
            options.word_size.unwrap_or(WordSize::holding(widest.unwrap_or(0)).max(WordSize::DEFAULT));
        Ok(Self { word_size, int_size, cycles, public, private, sampling: options.sampling })
    }

    /// Those of the public tape and of the private one.
    pub fn into_inputs(self) -> (InputPorts, InputPorts) {
        let repeats = if self.sampling == Sampling::EachCycle { self.cycles } else { 1 };
        (
            InputPorts::new(&self.public, self.int_size.bits(), repeats),
            InputPorts::new(&self.private, self.word_size.bits(), repeats),
        )
    }
}
