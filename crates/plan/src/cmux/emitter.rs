//! Walks a covered bit graph in order, and has the steps of each needed gate written.

use super::Strategy;
use super::cover::Cover;
use super::diagram::{Edge, Leaves};
use super::functions::expandable_bit;
use super::readers::Readers;
use super::variables::Form;
use super::weighed::Weighed;
use super::words::PackedWords;
use super::writer::{Draft, Selector, Writer};
use crate::step::{Operand, Turned};
use juliet_circuit::{BitGraph, Expandable, Gate, Wire};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Where a gate's bit is.
#[derive(Clone, Copy)]
pub(super) enum Made {
    Not,
    Bit(Operand),
    /// At the front of a packed ciphertext, and perhaps negated. It is extracted by its first reader.
    Lane(Turned, bool),
}

/// What a CMUX chooses between.
pub(super) trait Arm: Copy + Eq {
    /// Nothing, if the result would be unsafe.
    fn cmux(writer: &mut Writer, selector: Selector, arms: [Self; 2]) -> Option<Self>;
}

impl Arm for Operand {
    fn cmux(writer: &mut Writer, selector: Selector, arms: [Self; 2]) -> Option<Self> {
        Some(writer.cmux(selector, arms))
    }
}

impl Arm for Turned {
    fn cmux(writer: &mut Writer, selector: Selector, arms: [Self; 2]) -> Option<Self> {
        writer.packed_cmux(selector, arms)
    }
}

pub(super) struct Emitter<'a> {
    pub circuit: &'a BitGraph,
    pub readers: &'a Readers<'a>,
    pub tape: &'a Expandable,
    pub cover: Cover<'a>,
    pub writer: Writer<'a>,
    pub made: Vec<Made>,
    pub words: PackedWords<'a>,
    pub weighed: FxHashMap<u32, Weighed>,
    strategy: Strategy,
    selectors: Vec<Option<Selector>>,
    /// The bit of each node of the diagrams.
    nodes: Vec<Option<Operand>>,
}

impl<'a> Emitter<'a> {
    pub fn new(
        circuit: &'a BitGraph,
        readers: &'a Readers<'a>,
        tape: &'a Expandable,
        cover: Cover<'a>,
        writer: Writer<'a>,
        strategy: Strategy,
    ) -> Self {
        let (made, selectors) = (vec![Made::Not; cover.needed.len()], vec![None; cover.needed.len()]);
        let (nodes, words) =
            (vec![None; cover.functions.diagrams.len()], PackedWords::new(circuit, &cover.needed));
        Self {
            circuit,
            readers,
            tape,
            cover,
            writer,
            made,
            words,
            weighed: FxHashMap::default(),
            strategy,
            selectors,
            nodes,
        }
    }

    /// A plan that keeps each of `outputs` under its id.
    pub fn emit(mut self, outputs: &[(u64, Wire)]) -> Draft {
        let packs_words = self.strategy.packs_words;
        let mut selections = self.circuit.selections().iter().take_while(|_| packs_words).peekable();
        let mut counts = std::mem::take(&mut self.cover.counts);
        let turns = counts.iter().enumerate().flat_map(|(index, count)| {
            count
                .turns()
                .filter(|_| self.strategy.counts_abreast)
                .chain([count.gate])
                .map(move |gate| (gate, Reverse(index)))
        });
        let mut turns: Vec<_> = turns.collect();
        turns.sort_unstable();
        let mut turns = turns.into_iter().peekable();
        for gate in self.readers.live_gates() {
            self.writer.instruction = self.circuit.instruction(gate);
            while let Some(selection) = selections.next_if(|selection| selection.gates.start <= gate) {
                self.select_word(selection);
            }
            if self.cover.needed[gate] && matches!(self.made[gate], Made::Not) {
                self.gate(gate);
                self.refresh_before_spreading(gate);
            }
            while let Some((_, Reverse(index))) = turns.next_if(|&(after, _)| after <= gate) {
                self.advance(&mut counts[index], gate);
            }
        }
        for &(id, bit) in outputs {
            self.writer.instruction = self.circuit.instruction(bit.gate());
            let bit = self.bit(bit);
            self.writer.keep(id, bit);
        }
        self.writer.finish()
    }

    fn gate(&mut self, gate: usize) {
        let bit = match (self.circuit.gates()[gate], self.cover.choice(self.circuit, gate)) {
            _ if self.cover.forms[gate] == Form::Diagram => self.bit(Wire::of(gate)),
            (Gate::Xor(a, b), _) => {
                let bits = [self.bit(a), self.bit(b)];
                self.writer.xor(bits)
            }
            (_, Some((selector, [yes, no]))) => {
                let arms = [self.quieter_arm(selector, true, yes), self.quieter_arm(selector, false, no)];
                self.select_bit(selector, arms)
            }
            (Gate::Entry { table, place }, _) => return self.read_table(table, gate - place as usize),
            // A source is loaded by its first reader, so that it takes no memory until then. A count has its own turns.
            _ => return,
        };
        self.made[gate] = Made::Bit(bit);
    }

    /// A noisy bit that several sums will take in is refreshed first, since each of them would need it after.
    fn refresh_before_spreading(&mut self, gate: usize) {
        if let Made::Bit(bit) = self.made[gate]
            && self.readers.sums[gate] >= 2
            && !self.cover.is_selector[gate]
            && self.cover.functions.built(gate).is_none()
            && !self.writer.noise(bit).is_safe_times(self.strategy.spread)
        {
            self.made[gate] = Made::Bit(self.writer.refreshed(bit));
        }
    }

    /// A gate that has not been made is a source, or has a diagram.
    pub fn bit(&mut self, bit: Wire) -> Operand {
        let operand = match (self.made[bit.gate()], self.circuit.gates()[bit.gate()]) {
            (Made::Bit(operand), _) => operand,
            (Made::Lane(packed, negate), _) => self.writer.extract(packed).negated_if(negate),
            (Made::Not, Gate::Source(source)) => self.writer.load(source),
            (Made::Not, Gate::Weighed { part, place }) => self.weighed_digit(part, place),
            (Made::Not, _) => self.compute(self.diagram(bit.gate())),
        };
        self.made[bit.gate()] = Made::Bit(operand);
        operand.negated_if(bit.is_negated())
    }

    /// Whether [`Self::bit`] has it at hand.
    pub fn is_made(&self, bit: Wire) -> bool {
        !matches!(self.made[bit.gate()], Made::Not)
            || matches!(self.circuit.gates()[bit.gate()], Gate::Source(_) | Gate::Weighed { .. })
    }

    /// Evaluates the nodes under `root` that no earlier diagram shares.
    fn compute(&mut self, root: Edge) -> Operand {
        self.nodes[0] = Some(self.bit(Wire::FALSE));
        let bit_of = |nodes: &[Option<Operand>], edge: Edge| {
            nodes[edge.index()].expect("arms come first").negated_if(edge.is_negated())
        };
        let is_known = |edge: Edge| self.nodes[edge.index()].is_some();
        for edge in self.cover.functions.diagrams.leaves_first(root, Leaves::Constant, is_known) {
            let diagrams = &self.cover.functions.diagrams;
            let (variable, arms) = (diagrams.variable(edge).wire(), diagrams.arms(edge));
            let [yes, no] = arms.map(|arm| bit_of(&self.nodes, arm));
            self.nodes[edge.index()] = Some(match self.quiet_bit(variable, yes == !no) {
                Some(bit) if arms[1] == Edge::FALSE => bit,
                Some(bit) => self.writer.xor([bit, no]),
                None => self.select_bit(variable, [yes, no]),
            });
        }
        bit_of(&self.nodes, root)
    }

    /// If it is `wanted`, the bit of a selector with no noise of any CMUX.
    fn quiet_bit(&mut self, variable: Wire, wanted: bool) -> Option<Operand> {
        (wanted && self.cover.is_selector[variable.gate()]).then(|| match self.selector(variable.gate()) {
            Selector::Lifted(lifted) => lifted.fresh,
            Selector::Tape { .. } => self.bit(variable),
        })
    }

    /// Knowing `a ^ b`, an arm that is `a` can as well be made from `b`.
    fn quieter_arm(&mut self, selector: Wire, when: bool, arm: Wire) -> Operand {
        let own = self.bit(arm);
        let other = match self.circuit.gates()[selector.gate()] {
            Gate::Xor(a, b) | Gate::Xor(b, a) if a.gate() == arm.gate() && self.is_made(b) => b,
            _ => return own,
        };
        let other = self.bit(other).negated_if((when != selector.is_negated()) != arm.is_negated());
        if self.writer.variance(other) < self.writer.variance(own) { other } else { own }
    }

    /// An arm that would run out of room among the CMUXes of one selection is refreshed before them.
    /// Refreshing on the way would cure only a passing value, and the next selection would need it again.
    fn select_bit(&mut self, selector: Wire, arms: [Operand; 2]) -> Operand {
        let height = self.height(selector);
        let arms = if height > 1 { arms.map(|arm| self.writer.with_room(arm, height)) } else { arms };
        self.select(selector, arms).expect("bits are refreshed until they are safe")
    }

    /// `selector ? arms[0] : arms[1]`, or nothing if that would be unsafe.
    pub fn select<A: Arm>(&mut self, selector: Wire, [yes, no]: [A; 2]) -> Option<A> {
        let [yes, no] = if selector.is_negated() { [no, yes] } else { [yes, no] };
        if yes == no {
            return Some(yes);
        }
        if self.cover.is_selector[selector.gate()] {
            let selector = self.selector(selector.gate());
            return A::cmux(&mut self.writer, selector, [yes, no]);
        }
        let root = self.diagram(selector.gate());
        let mut chosen = FxHashMap::from_iter([(Edge::TRUE, yes), (Edge::FALSE, no)]);
        for edge in self.cover.functions.diagrams.leaves_first(root, Leaves::Arms, |_| false) {
            let diagrams = &self.cover.functions.diagrams;
            let (variable, arms) =
                (diagrams.variable(edge).wire(), diagrams.arms(edge).map(|arm| chosen[&arm]));
            chosen.insert(edge, self.select(variable, arms)?);
        }
        Some(chosen[&root])
    }

    /// About the most CMUXes in a row in a selection by `selector`.
    pub fn height(&self, selector: Wire) -> u16 {
        match self.cover.is_selector[selector.gate()] {
            true => 1,
            false => {
                let own = self.cover.functions.diagrams.height(self.diagram(selector.gate()));
                own.max(self.cover.heights[selector.gate()])
            }
        }
    }

    /// Has `bit` select with one CMUX from now on.
    pub fn insist_on_selector(&mut self, bit: Wire) {
        self.cover.is_selector[bit.gate()] = true;
    }

    fn diagram(&self, gate: usize) -> Edge {
        self.cover.functions.built(gate).expect("the cover has a gate made or lifted unless it has a diagram")
    }

    /// The selector of `gate`, which is lifted unless that has been done or the tape gives it.
    fn selector(&mut self, gate: usize) -> Selector {
        let node = self.circuit.gates()[gate];
        let selector = match (self.selectors[gate], expandable_bit(node, self.tape)) {
            (Some(selector), _) => selector,
            (None, Some((word, bit))) => self.writer.tape_selector(word, bit),
            (None, None) => {
                let bit = self.bit(Wire::of(gate));
                let lifted = self.writer.lift(bit);
                if let Gate::Xor(a, b) = node
                    && self.is_made(a)
                    && self.is_made(b)
                {
                    let addends = [self.bit(a), self.bit(b)];
                    self.writer.restate_noisier(lifted.fresh, addends);
                }
                Selector::Lifted(lifted)
            }
        };
        *self.selectors[gate].insert(selector)
    }
}
