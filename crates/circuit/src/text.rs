//! The text forms of the two graphs, for people and for tests. Nothing reads them back.

use std::fmt::{self, Display, Write};

use crate::bit_graph::{Gate, Wire};
use crate::counter::{Addend, Row};
use crate::lower::{Lowered, Root, rewrite_computed};
use crate::operation::Binary;
use crate::page::Page;
use crate::settled::{BitSource, Expandable, TapeBit};
use crate::usage::Usage;
use crate::weighing::{Piece, TapeSum};
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::cmux::COUNTER_BITS;
use juliet_params::{Costs, Sign};

/// Lines of text, under a comment wherever the place in the program changes.
pub struct Listing<'a> {
    place_of: &'a dyn Fn(u32) -> String,
    latest: Option<(u32, String)>,
    text: String,
}

impl<'a> Listing<'a> {
    /// `place_of` describes an instruction's place, on one line.
    pub fn new(place_of: &'a dyn Fn(u32) -> String) -> Self {
        Self { place_of, latest: None, text: String::new() }
    }

    /// Adds a line that stems from `instruction`.
    pub fn line(&mut self, instruction: u32, line: impl Display) {
        if self.latest.as_ref().is_none_or(|(latest, _)| *latest != instruction) {
            let place = (self.place_of)(instruction);
            if self.latest.as_ref().is_none_or(|(_, latest)| *latest != place) {
                self.put(format_args!("# {place}"));
            }
            self.latest = Some((instruction, place));
        }
        self.put(line);
    }

    fn put(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    /// The whole text.
    pub fn finish(self) -> String {
        self.text
    }
}

/// The items, parted by commas.
pub fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// As in `3 + 1*a + (g ? 2*b + 4*c : 0)`.
impl Display for Addend<u16> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bare = self.terms.is_empty() && self.choices.is_empty();
        let constant = (self.constant != 0 || is_bare).then(|| self.constant.to_string());
        let terms = self.terms.iter().map(|(bit, weight)| format!("{weight}*{bit}"));
        let choices = self.choices.iter().map(|(bit, [yes, no])| format!("({bit} ? {yes} : {no})"));
        constant.into_iter().chain(terms).chain(choices).collect::<Vec<_>>().join(" + ").fmt(formatter)
    }
}

impl WordGraph {
    /// Lists the words that `roots` need, as they stand after the rewrites.
    pub fn list(&self, roots: &[Word], costs: &Costs, tape: &Expandable, listing: &mut Listing) {
        let (graph, roots) = rewrite_computed(self, roots, costs, tape);
        let usage = Usage::of(&graph, &roots);
        for word in graph.words().filter(|&word| usage.reads(word) > 0) {
            let (node, bits) = (describe(graph.node(word)), graph.significant_bits(word));
            listing.line(graph.instruction(word), format_args!("{word}:{bits} = {node}"));
        }
        roots.iter().for_each(|root| listing.put(format_args!("keep {root}")));
    }
}

fn describe(node: &Node) -> String {
    let operands = joined(node.operands());
    match *node {
        Node::Constant(value) => value.to_string(),
        Node::Input(index, _) => format!("input {index}"),
        Node::Bits(ref sources) => format!("bits {}", joined(sources.iter())),
        Node::TapeSum(ref sum) => sum.to_string(),
        Node::Unary(op, _) => format!("{} {operands}", snake_case(op)),
        Node::Binary(op, ..) => format!("{} {operands}", binary_name(op)),
        Node::Select { .. } => format!("select {operands}"),
        Node::Lookup { .. } => format!("lookup {operands}"),
        Node::Table { ref index, ref entries } => {
            let slices = index.iter().map(|slice| format!("{} & {:#x}", slice.word, slice.mask));
            format!("table of {} at {}", entries.len(), joined(slices))
        }
        Node::TapeLookup { ref numbers, .. } => format!("lookup {operands} among {} inputs", numbers.len()),
        Node::Hit { cell, .. } => format!("hit {operands}, {cell}"),
        Node::Keystream { tape, word } => format!("keystream {tape}, {word}"),
    }
}

fn binary_name(op: Binary) -> String {
    let name = snake_case(op);
    let suffix = |sign: Sign| format!("({})", snake_case(sign));
    name.replace(&suffix(Sign::Unsigned), "").replace(&suffix(Sign::Signed), "_signed")
}

/// A variant's own name, so that a new operation needs no entry here.
fn snake_case(variant: impl fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && name.ends_with(char::is_alphabetic) {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

impl Lowered {
    /// Lists the gates that the roots need.
    pub fn list(&self, listing: &mut Listing) {
        let (circuit, mut listed_part) = (&self.circuit, None);
        let roots = self.roots.iter().filter_map(|root| match root {
            Root::Bits(wires) => Some(wires),
            Root::Settled(_) => None,
        });
        let live = circuit.live(roots.clone().flatten().copied());
        // Gate 0 is the constant, which is written out where it is read.
        for (index, gate) in circuit.gates().iter().enumerate().skip(1).filter(|&(index, _)| live[index]) {
            let text = match *gate {
                Gate::Source(source) => source.to_string(),
                Gate::Xor(a, b) => format!("xor {a}, {b}"),
                Gate::And(a, b) => format!("and {a}, {b}"),
                Gate::Mux(wires) => format!("mux {}", joined(wires)),
                Gate::Count(counter) => {
                    let counter = &circuit.counters()[counter as usize];
                    let add = |sum: String, row: &Row| sum + " + " + &row.addend.to_string();
                    counter.rows.iter().fold(format!("count {}", counter.start), add)
                }
                Gate::Reading { count, function } if function < COUNTER_BITS => {
                    format!("digit {count}, {function}")
                }
                Gate::Reading { count, function } => {
                    format!("reading {count}, {}", circuit.functions()[function as usize])
                }
                Gate::Weighed { part, place } => {
                    if listed_part.replace(part) != Some(part) {
                        let pieces = joined(&circuit.parts()[part as usize].pieces);
                        listing.line(circuit.instruction(index), format_args!("n{part} = weigh {pieces}"));
                    }
                    format!("digit n{part}, {place}")
                }
                Gate::Entry { table, place } => {
                    let address = joined(&circuit.tables()[table as usize].address);
                    format!("entry t{table}, {place} at {address}")
                }
            };
            listing.line(circuit.instruction(index), format_args!("g{index} = {text}"));
        }
        roots.for_each(|wires| listing.put(format_args!("keep {}", joined(wires))));
    }
}

impl Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "w{}", self.index())
    }
}

impl Display for Wire {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Some(value) => u8::from(value).fmt(formatter),
            None => write!(formatter, "{}g{}", if self.is_negated() { "!" } else { "" }, self.gate()),
        }
    }
}

impl Display for BitSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Constant(value) => u8::from(value).fmt(formatter),
            Self::Tape(TapeBit::Word { word, bit }) => write!(formatter, "input {word}.{bit}"),
            Self::Tape(TapeBit::CipherKey { word, bit }) => write!(formatter, "cipher_key {word}.{bit}"),
            Self::Stored(id) => write!(formatter, "stored {id}"),
        }
    }
}

/// As in `sum 7 + 3*0.0..8`, for three times bits 0 to 7 of word 0.
impl Display for TapeSum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sum {}", self.constant())?;
        self.fields().iter().try_for_each(|field| {
            write!(
                formatter,
                " + {}*{}.{}..{}",
                field.weight,
                field.word,
                field.first,
                field.first + field.bits
            )
        })
    }
}

/// As in `7 + -3*0.5`, for -3 times bit 5 of word 0.
impl Display for Piece {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.constant.fmt(formatter)?;
        self.weights
            .iter()
            .try_for_each(|weight| write!(formatter, " + {}*{}.{}", weight.value, weight.word, weight.bit))
    }
}

/// In hexadecimal, with the highest coefficient first.
impl Display for Page {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits: String = self.0.iter().rev().map(|word| format!("{word:016x}")).collect();
        write!(formatter, "0x{:0>1}", digits.trim_start_matches('0'))
    }
}
