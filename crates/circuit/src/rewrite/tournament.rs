//! Turns a running minimum or maximum, with whatever is selected along with it, into a tree.
//!
//! A round compares a holder with a challenger and selects the winner. Other selections on the same
//! comparison carry along what belongs to the winner, such as its index. Each chain of selections is a lane.

use super::Renamed;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Sign;
use rustc_hash::FxHashMap;

/// A tree keeps all its entrants in memory, so a longer chain becomes several trees.
const MOST_ROUNDS: usize = 64;

/// How a round is written. Rounds of one shape break ties alike, which makes them associative.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    sign: Sign,
    holder_on_left: bool,
    holder_if_true: bool,
}

/// A chain of rounds. Each lane lists its entrants, and the first lane is the one compared.
struct Chain {
    shape: Shape,
    lanes: Vec<Vec<Word>>,
    /// The latest selection of each lane.
    ends: Vec<Word>,
}

pub(super) struct Tournaments {
    chains: Vec<Chain>,
    /// The chain and lane that each selection ends.
    ends: FxHashMap<Word, (usize, usize)>,
}

impl Tournaments {
    pub fn find(graph: &WordGraph, usage: &Usage) -> Self {
        let mut selections: FxHashMap<Word, Vec<Word>> = FxHashMap::default();
        for word in graph.words().filter(|&word| usage.reads(word) > 0) {
            if let Node::Select { condition, .. } = *graph.node(word) {
                selections.entry(condition).or_default().push(word);
            }
        }
        let mut found = Self { chains: Vec::new(), ends: FxHashMap::default() };
        for comparison in graph.words() {
            if let Node::Binary(Binary::Less(sign), left, right) = *graph.node(comparison)
                && let Some(selections) = selections.get(&comparison)
                && selections.len() == usage.reads(comparison) as usize
            {
                found.add_round(graph, usage, sign, [left, right], selections);
            }
        }
        found
    }

    /// Records the tree that replaces `word`, if it ends a lane of more than two rounds.
    pub fn as_tree(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let &(chain, lane) = self.ends.get(&word)?;
        let Chain { shape, lanes, .. } = &self.chains[chain];
        let entrants: Vec<_> =
            lanes[0].iter().zip(&lanes[lane]).map(|(&a, &b)| [a, b].map(renamed)).collect();
        (entrants.len() > 3).then(|| play(new, *shape, &entrants)[1])
    }

    fn add_round(
        &mut self,
        graph: &WordGraph,
        usage: &Usage,
        sign: Sign,
        sides: [Word; 2],
        selections: &[Word],
    ) {
        let swapped = [sides[1], sides[0]];
        let Some(&winner) = selections.iter().find(|&&word| [sides, swapped].contains(&arms(graph, word)))
        else {
            return;
        };
        let shape_with = |holder: Word| Shape {
            sign,
            holder_on_left: holder == sides[0],
            holder_if_true: holder == arms(graph, winner)[0],
        };
        let ordered: Vec<_> =
            [winner].into_iter().chain(selections.iter().copied().filter(|&w| w != winner)).collect();
        if sides.iter().any(|&holder| self.extend(graph, usage, shape_with(holder), &ordered)) {
            return;
        }
        // Nothing marks a first round's holder, and the older side is the usual one.
        let holder =
            *sides.iter().min_by_key(|&&side| (!self.ends.contains_key(&side), side)).unwrap_or(&sides[0]);
        let shape = shape_with(holder);
        let lanes = ordered.iter().map(|&word| shape.holder_first(arms(graph, word)).to_vec()).collect();
        self.ends.extend(ordered.iter().enumerate().map(|(lane, &word)| (word, (self.chains.len(), lane))));
        self.chains.push(Chain { shape, lanes, ends: ordered });
    }

    /// Adds a round to the chain that its holders end, if only this round reads them.
    fn extend(&mut self, graph: &WordGraph, usage: &Usage, shape: Shape, selections: &[Word]) -> bool {
        let holder = |word| shape.holder_first(arms(graph, word))[0];
        let Some(&(index, 0)) = self.ends.get(&holder(selections[0])) else { return false };
        let chain = &mut self.chains[index];
        let lane_of = |&word: &Word| {
            let &(other, lane) = self.ends.get(&holder(word))?;
            // The compared lane is also read by the comparison.
            (other == index && usage.reads(holder(word)) == 1 + u32::from(lane == 0)).then_some(lane)
        };
        let Some(lanes) = selections.iter().map(lane_of).collect::<Option<Vec<_>>>() else { return false };
        let alike = chain.shape == shape && chain.lanes.len() == lanes.len();
        if !alike || chain.lanes[0].len() > MOST_ROUNDS {
            return false;
        }
        for (&word, lane) in selections.iter().zip(lanes) {
            self.ends.remove(&chain.ends[lane]);
            self.ends.insert(word, (index, lane));
            chain.ends[lane] = word;
            chain.lanes[lane].push(shape.holder_first(arms(graph, word))[1]);
        }
        true
    }
}

impl Shape {
    /// Puts the arms `[if_true, if_false]` in the order `[holder, challenger]`, or back.
    fn holder_first(self, [a, b]: [Word; 2]) -> [Word; 2] {
        if self.holder_if_true { [a, b] } else { [b, a] }
    }
}

fn arms(graph: &WordGraph, selection: Word) -> [Word; 2] {
    match *graph.node(selection) {
        Node::Select { if_true, if_false, .. } => [if_true, if_false],
        _ => unreachable!("only selections are listed"),
    }
}

/// The winner among pairs of a compared word and the word that goes with it.
fn play(graph: &mut WordGraph, shape: Shape, entrants: &[[Word; 2]]) -> [Word; 2] {
    if let [only] = entrants {
        return *only;
    }
    let (earlier, later) = entrants.split_at(entrants.len() / 2);
    let (holder, challenger) = (play(graph, shape, earlier), play(graph, shape, later));
    let (left, right) = if shape.holder_on_left { (holder, challenger) } else { (challenger, holder) };
    let less = graph.binary(Binary::Less(shape.sign), left[0], right[0]);
    [0, 1].map(|lane| {
        let [if_true, if_false] = shape.holder_first([holder[lane], challenger[lane]]);
        graph.select(less, if_true, if_false)
    })
}
