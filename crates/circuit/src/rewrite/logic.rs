//! Finds the multiplexers, exclusive ors and majorities in logic on single bits, however it is drawn.
//!
//! A conjunction needs a selector of its own. An exclusive or needs none, a multiplexer shares its selector with its
//! neighbours, and a chain of carries in the form `a ^ b ? carry : a` never selects by a carry. So each gate is copied
//! into a scratch [`BitGraph`], where two tests look for such a form:
//!
//! - *Cut rewriting.* For each set of up to three bits that the gate is a function of, its truth table is matched.
//! - *Implication.* `x | s & t` is `s ? t : x` if `x` is false whenever `s` is true, which is tested by assuming `s` and
//!   simplifying `x`. That finds one-hot multiplexers and lookahead carries, whose cuts are too wide.
//!
//! Both are exact, and both do a bounded amount of work for a gate.

use super::Renamed;
use crate::bit_graph::{BitGraph, Gate, Wire};
use crate::operation::Binary;
use crate::settled::BitSource;
use crate::word_graph::{Node, Word, WordGraph};
use rustc_hash::FxHashMap;

const CUTS_KEPT: usize = 12;
/// The most gates that one implication looks at.
const MOST_STEPS: u32 = 128;
/// The most terms that are moved from one side of a disjunction to the other.
const MOST_TERMS: u32 = 16;
/// The truth table of each of a cut's leaves.
const LEAVES: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// A gate as a function of up to three others.
#[derive(Clone, Copy, PartialEq)]
struct Cut {
    /// In descending order, and then the constant for those that it lacks.
    leaves: [Wire; 3],
    table: u8,
}

#[derive(Default)]
pub(super) struct Logic {
    gates: BitGraph,
    /// The bit that each word of the new graph is, and the word that each gate is.
    wires: FxHashMap<Word, Wire>,
    words: Vec<Word>,
    cuts: Vec<Vec<Cut>>,
    /// About how many lifts in a row come before each gate.
    depths: Vec<u32>,
}

/// Whether `word` is a gate on words of 0 or 1.
pub(super) fn is_gate(graph: &WordGraph, word: Word) -> bool {
    let node = graph.node(word);
    matches!(node, Node::Binary(Binary::And | Binary::Or | Binary::Xor, ..) | Node::Select { .. })
        && node.operands().all(|operand| graph.range(operand).max <= 1)
}

impl Logic {
    /// Records `word` in its best form, if it is a gate.
    pub fn restate(
        &mut self,
        old: &WordGraph,
        word: Word,
        new: &mut WordGraph,
        renamed: Renamed,
    ) -> Option<Word> {
        let node = Some(old.node(word)).filter(|_| is_gate(old, word))?;
        let bits: Vec<_> = node.operands().map(|operand| self.wire(new, renamed(operand))).collect();
        let drawn = match node {
            Node::Binary(Binary::And, ..) => self.gates.and(bits[0], bits[1]),
            Node::Binary(Binary::Or, ..) => self.gates.or(bits[0], bits[1]),
            Node::Binary(..) => self.gates.xor(bits[0], bits[1]),
            _ => self.gates.mux(bits[0], bits[1], bits[2]),
        };
        let (copy, is_first) = (new.copy(node, renamed), drawn.gate() >= self.words.len());
        self.record(new);
        if is_first {
            let negation = new.constant(drawn.is_negated().into());
            self.words[drawn.gate()] = new.binary(Binary::Xor, copy, negation);
        }
        // A gate that only hands on an operand has been restated already.
        let is_new = bits.iter().all(|bit| bit.gate() != drawn.gate());
        let better = is_new.then(|| self.better(drawn.positive())).flatten();
        let best = better.map_or(drawn, |better| better.negated_if(drawn.is_negated()));
        self.record(new);
        let word = if is_first && best == drawn { copy } else { self.word(new, best) };
        self.wires.insert(word, best);
        Some(word)
    }

    fn wire(&mut self, new: &WordGraph, word: Word) -> Wire {
        let source = || match new.value(word) {
            Some(value) => Wire::constant(value == 1),
            None => self.gates.source(BitSource::Stored(word.index() as u64)),
        };
        *self.wires.entry(word).or_insert_with(source)
    }

    fn word(&self, new: &mut WordGraph, bit: Wire) -> Word {
        let negation = new.constant(bit.is_negated().into());
        new.binary(Binary::Xor, self.words[bit.gate()], negation)
    }

    /// Gives each gate that is new its word, its depth and its cuts.
    fn record(&mut self, new: &mut WordGraph) {
        while let Some(&gate) = self.gates.gates().get(self.words.len()) {
            let (own, depth) = (Wire::of(self.words.len()), |bit: Wire| self.depths[bit.gate()]);
            let words: Vec<_> = gate.operands().map(|bit| self.word(new, bit)).collect();
            let (word, depth) = match gate {
                Gate::Xor(a, b) => (new.binary(Binary::Xor, words[0], words[1]), depth(a).max(depth(b))),
                Gate::And(a, b) => {
                    let depth = depth(a).max(depth(b)).max(depth(a).min(depth(b)) + 1);
                    (new.binary(Binary::And, words[0], words[1]), depth)
                }
                Gate::Mux([s, a, b]) => {
                    (new.select(words[0], words[1], words[2]), (depth(s) + 1).max(depth(a)).max(depth(b)))
                }
                Gate::Source(BitSource::Stored(index)) => (Word::at(index as usize), 0),
                _ => (new.constant(0), 0),
            };
            let mut cuts = self.cuts_of(gate);
            cuts.push(Cut { leaves: [own, Wire::FALSE, Wire::FALSE], table: LEAVES[0] });
            self.cuts.push(cuts);
            self.words.push(word);
            self.depths.push(depth);
        }
    }

    fn cuts_of(&self, gate: Gate) -> Vec<Cut> {
        // Each is some leaves, and the cut that it takes of each operand so far.
        let mut joined = vec![([Wire::FALSE; 3], [0; 3])];
        for (place, operand) in gate.operands().enumerate() {
            let join = |&(leaves, mut taken): &([Wire; 3], [usize; 3])| {
                self.cuts[operand.gate()].iter().enumerate().filter_map(move |(index, cut)| {
                    taken[place] = index;
                    Some((union(leaves, cut.leaves)?, taken))
                })
            };
            joined = joined.iter().flat_map(join).collect();
            joined.sort_unstable();
            joined.dedup_by_key(|(leaves, _)| *leaves);
        }
        let cut = |(leaves, taken): ([Wire; 3], [usize; 3])| {
            let over = |(bit, index): (Wire, usize)| signed(bit, self.cuts[bit.gate()][index].over(leaves));
            let mut tables = gate.operands().zip(taken).map(over);
            let (a, b) = (tables.next()?, tables.next()?);
            let table = match gate {
                Gate::Xor(..) => a ^ b,
                Gate::And(..) => a & b,
                _ => a & b | !a & tables.next()?,
            };
            Some(Cut { leaves, table })
        };
        joined.into_iter().filter_map(cut).take(CUTS_KEPT).collect()
    }

    /// A cheaper form of a gate's output.
    fn better(&mut self, bit: Wire) -> Option<Wire> {
        let gate = self.gates.gates()[bit.gate()];
        let forms = self.cuts[bit.gate()].iter().filter(|cut| cut.leaves[0] != bit).filter_map(Cut::form);
        let is_better = |form: &Form| match (form, gate) {
            (Form::Parity(bits, _), Gate::Xor(a, b)) => bits[2] == Wire::FALSE && bits[..2] != [b, a],
            (Form::Mux(_), Gate::Mux(_)) => false,
            _ => true,
        };
        let form = forms.filter(is_better).min_by_key(Form::rank);
        if let (Gate::And(a, b), None | Some(Form::Majority(_))) = (gate, form)
            && let Some(either) = self.merge(!a, !b, MOST_TERMS).or_else(|| self.merge(!b, !a, MOST_TERMS))
        {
            return Some(!either);
        }
        Some(match form? {
            Form::Parity(bits, odd) => {
                bits.into_iter().rfold(Wire::constant(odd), |sum, bit| self.gates.xor(sum, bit))
            }
            Form::Majority(mut bits) => {
                bits.sort_by_key(|bit| (self.depths[bit.gate()], bit.gate()));
                let differ = self.gates.xor(bits[0], bits[1]);
                self.gates.mux(differ, bits[2], bits[0])
            }
            Form::Mux([selector, if_true, if_false]) => self.gates.mux(selector, if_true, if_false),
        })
    }

    /// `x | y` as multiplexers, if `y` selects by bits that rule out `x`.
    fn merge(&mut self, x: Wire, y: Wire, terms: u32) -> Option<Wire> {
        let choices = match self.gates.gates()[y.gate()] {
            Gate::And(a, b) if !y.is_negated() => [[a, b, Wire::FALSE], [b, a, Wire::FALSE]],
            Gate::Mux([s, a, b]) if terms > 0 => {
                let [a, b] = [a, b].map(|arm| arm.negated_if(y.is_negated()));
                [[s, a, b], [!s, b, a]]
            }
            _ => return None,
        };
        choices.into_iter().find_map(|[selector, if_true, if_false]| {
            if Assumption::that(&self.gates, selector).simplify(x) != Wire::FALSE {
                return None;
            }
            let rest = match if_false {
                Wire::FALSE => Assumption::that(&self.gates, !selector).simplify(x),
                _ => self.merge(x, if_false, terms - 1)?,
            };
            Some(self.gates.mux(selector, if_true, rest))
        })
    }
}

/// What a cut may be.
#[derive(Clone, Copy)]
enum Form {
    /// Of these bits and a constant.
    Parity([Wire; 3], bool),
    Majority([Wire; 3]),
    Mux([Wire; 3]),
}

impl Form {
    /// The lower the better. A parity of fewer bits keeps what its operands share with other gates.
    fn rank(&self) -> usize {
        match self {
            Self::Parity(bits, _) => bits.iter().filter(|&&bit| bit != Wire::FALSE).count(),
            Self::Majority(_) => 4,
            Self::Mux(_) => 5,
        }
    }
}

impl Cut {
    /// Its truth table over `leaves`, which include its own.
    fn over(&self, leaves: [Wire; 3]) -> u8 {
        let own = self.leaves.map(|leaf| leaves.iter().position(|&other| other == leaf).unwrap_or(0));
        let row_of = |row: u8| own.iter().rfold(0, |bits, place| bits << 1 | row >> place & 1);
        (0..8).map(|row| (self.table >> row_of(row) & 1) << row).sum()
    }

    fn form(&self) -> Option<Form> {
        let odd = self.table & 1 == 1;
        let flips = [0, 1, 2].map(|place| (self.table >> (1 << place) & 1 == 1) != odd);
        let parity = (0..3).filter(|&place| flips[place]).fold(0, |table, place| table ^ LEAVES[place]);
        if self.table == signed(Wire::constant(odd), parity) {
            let mut bits = [0, 1, 2].map(|place| if flips[place] { self.leaves[place] } else { Wire::FALSE });
            bits.sort_unstable_by(|a, b| b.cmp(a));
            return Some(Form::Parity(bits, odd));
        }
        // Both other forms are true in half of the rows.
        let signs = if self.table.count_ones() == 4 { 0..8 } else { 0..0 };
        signs.flat_map(|signs| [(signs, [0, 1, 2]), (signs, [1, 2, 0]), (signs, [2, 0, 1])]).find_map(
            |(signs, order)| {
                let bits = order.map(|place: usize| self.leaves[place].negated_if(signs >> place & 1 == 1));
                let [a, b, c] = [0, 1, 2].map(|place| signed(bits[place], LEAVES[order[place]]));
                let majority = (self.table == a & b | c & (a ^ b)).then_some(Form::Majority(bits));
                majority.or((self.table == a & b | !a & c).then_some(Form::Mux(bits)))
            },
        )
    }
}

/// The truth table of `bit`, given that of its gate.
fn signed(bit: Wire, table: u8) -> u8 {
    if bit.is_negated() { !table } else { table }
}

/// The leaves of both, if there are at most three.
fn union(mut all: [Wire; 3], more: [Wire; 3]) -> Option<[Wire; 3]> {
    for leaf in more {
        if leaf != Wire::FALSE && !all.contains(&leaf) {
            *all.iter_mut().find(|slot| **slot == Wire::FALSE)? = leaf;
        }
    }
    all.sort_unstable_by(|a, b| b.cmp(a));
    Some(all)
}

/// That a bit is true, and so are those that it is a conjunction of.
struct Assumption<'a> {
    gates: &'a [Gate],
    truths: Vec<Wire>,
    /// No gate before this one can depend on them.
    earliest: usize,
    steps_left: u32,
}

impl<'a> Assumption<'a> {
    fn that(graph: &'a BitGraph, bit: Wire) -> Self {
        let (gates, mut truths, mut next, mut earliest) = (graph.gates(), vec![bit], 0, usize::MAX);
        while let Some(&truth) = truths.get(next) {
            match gates[truth.gate()] {
                Gate::And(a, b) if !truth.is_negated() && next < MOST_STEPS as usize / 4 => {
                    truths.extend([a, b])
                }
                Gate::Xor(_, later) => earliest = earliest.min(later.gate()),
                _ => earliest = earliest.min(truth.gate()),
            }
            next += 1;
        }
        Self { gates, truths, earliest, steps_left: MOST_STEPS }
    }

    /// A constant or an existing bit that equals `bit` under the assumption. At worst that is `bit` itself.
    fn simplify(&mut self, bit: Wire) -> Wire {
        if let Some(&truth) = self.truths.iter().find(|truth| truth.gate() == bit.gate()) {
            return Wire::constant(truth == bit);
        }
        if self.steps_left == 0 || bit.gate() < self.earliest {
            return bit;
        }
        self.steps_left -= 1;
        let simpler = match self.gates[bit.gate()] {
            Gate::And(a, b) => self.conjunction(a, b),
            Gate::Mux([selector, a, b]) => {
                self.simplify(selector).value().map(|chosen| self.simplify(if chosen { a } else { b }))
            }
            _ => None,
        };
        simpler.map_or(bit, |simpler| simpler.negated_if(bit.is_negated()))
    }

    fn conjunction(&mut self, a: Wire, b: Wire) -> Option<Wire> {
        let difference = Gate::Xor(a.positive(), b.positive());
        if let Some(truth) = self.truths.iter().find(|truth| self.gates[truth.gate()] == difference) {
            let are_equal = truth.is_negated() == (a.is_negated() == b.is_negated());
            return Some(if are_equal { a } else { Wire::FALSE });
        }
        match (self.simplify(a), b) {
            (Wire::FALSE, _) => Some(Wire::FALSE),
            (Wire::TRUE, b) => Some(self.simplify(b)),
            (a, b) => self.simplify(b).value().map(|kept| if kept { a } else { Wire::FALSE }),
        }
    }
}
