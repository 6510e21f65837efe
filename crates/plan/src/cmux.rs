//! Plans a bit graph for the `cmux` engine: emits its lifts and CMUXes, and a refresh wherever noise demands one.
//!
//! [`Selectors`] has chosen what to lift. One pass over the gates then emits the steps, and follows each result's
//! [`Noise`]. Before a step whose result would be unsafe it *refreshes* the noisier operand: lifts it, and reads the bit
//! back. A bit that has been lifted for any reason thereby has a quiet *stand-in*, which later steps read in its place
//! unless they would have to wait for it.

use crate::noise::{Noise, SelectorId};
use crate::plan::Plan;
use crate::selectors::Selectors;
use crate::step::{Operand, PackedSource, Step, Turned};
use juliet_circuit::{BitGraph, BitSource, Expandable, Gate, Page, TapeBit, Wire};
use juliet_params::EngineKind;
use juliet_params::cmux::{COUNTER_BITS, SIBLINGS};
use juliet_params::noise::{BOOTSTRAPPED_DEVIATION, CMUX_VARIANCE, TAPE_DEVIATION};
use rustc_hash::FxHashMap;

/// Past this noise a bit is read from its stand-in, even if that means waiting for it.
const WORTH_WAITING: f64 = 64.0 * CMUX_VARIANCE;

/// About how many times its weight a bit brings back when the sums that take it in meet again.
const SPREAD: u16 = 6;

/// What one window tells the next.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// The noise of the stored bits. One that is missing comes from a checkpoint.
    pub stored: FxHashMap<u64, Noise>,
    lifts: u64,
}

/// What is known of a step's result.
struct Facts {
    noise: Noise,
    /// How many lifts in a row come before it.
    depth: u32,
    /// The latest lift of this bit.
    lift: Option<Lifted>,
    /// Whether that lift selects. One that only refreshed the bit is not held, since a selector is large.
    selects: bool,
    /// The same bit, made another way with less noise.
    stand_in: Option<Operand>,
}

/// What a lift gives.
#[derive(Clone, Copy)]
struct Lifted {
    selector: Operand,
    /// The bit, as it is read back from the selector.
    fresh: Operand,
    /// What the noise model knows the selector by.
    id: SelectorId,
}

impl Lifted {
    fn negated_if(self, negate: bool) -> Self {
        Self { selector: self.selector.negated_if(negate), fresh: self.fresh.negated_if(negate), ..self }
    }
}

struct Emitter<'a> {
    circuit: &'a BitGraph,
    chosen: Selectors,
    history: &'a mut History,
    plan: Plan,
    instruction: u32,
    facts: Vec<Facts>,
    wires: Vec<Option<Operand>>,
    tape: &'a Expandable,
    expansions: FxHashMap<(u64, u8), Operand>,
}

/// A plan that keeps each of `outputs` under its id.
pub(crate) fn plan(
    circuit: &BitGraph,
    outputs: &[(u64, Wire)],
    tape: &Expandable,
    history: &mut History,
) -> Plan {
    let live = circuit.live(outputs.iter().map(|&(_, bit)| bit));
    let mut emitter = Emitter {
        circuit,
        chosen: Selectors::choose(circuit, &live),
        history,
        plan: Plan::new(EngineKind::Cmux),
        instruction: 0,
        facts: Vec::new(),
        wires: vec![None; live.len()],
        tape,
        expansions: FxHashMap::default(),
    };
    for gate in (0..live.len()).filter(|&gate| live[gate]) {
        emitter.gate(gate, &live);
        emitter.refresh_before_spreading(gate);
    }
    for &(id, bit) in outputs {
        emitter.instruction = circuit.instruction(bit.gate());
        emitter.keep(id, bit);
    }
    emitter.plan.pruned()
}

impl Emitter<'_> {
    fn gate(&mut self, gate: usize, live: &[bool]) {
        self.instruction = self.circuit.instruction(gate);
        self.wires[gate] = Some(match self.circuit.gates()[gate] {
            // A source is loaded by its first reader, so that it takes no memory until then.
            Gate::Source(_) => return,
            Gate::Xor(a, b) => {
                let bits = [self.wire(a), self.wire(b)];
                self.combine(bits, 0, Step::Xor, Noise::xor)
            }
            Gate::And(a, b) => {
                let (selector, data) = self.chosen.selector_first(gate, a, b);
                let arms = [self.quieter_arm(selector, true, data), self.wire(Wire::FALSE)];
                self.select_with_room(selector, arms)
            }
            Gate::Mux([selector, if_true, if_false]) => {
                let arms =
                    [self.quieter_arm(selector, true, if_true), self.quieter_arm(selector, false, if_false)];
                self.select_with_room(selector, arms)
            }
            Gate::Digit { counter, place } => match self.wires[gate] {
                Some(_) => return,
                None => return self.count(gate - place as usize, counter, live),
            },
        });
    }

    /// A noisy bit that several sums will take in is refreshed first, since each of them would need it after.
    fn refresh_before_spreading(&mut self, gate: usize) {
        if let Some(bit) = self.wires[gate]
            && self.chosen.sums(gate) >= 2
            && !self.chosen.is_lifted(gate)
            && !self.facts[bit.step()].noise.is_safe_times(SPREAD)
        {
            self.wires[gate] = Some(self.refreshed(bit));
        }
    }

    fn wire(&mut self, bit: Wire) -> Operand {
        let operand = match (self.wires[bit.gate()], self.circuit.gates()[bit.gate()]) {
            (Some(operand), _) => operand,
            (None, Gate::Source(source)) => {
                let noise = match source {
                    BitSource::Constant(_) => Noise::fresh(0.0),
                    BitSource::Tape(_) => Noise::fresh(TAPE_DEVIATION),
                    BitSource::Stored(id) => self.history.stored.get(&id).cloned().unwrap_or(Noise::spent()),
                };
                self.push(Step::Load(source), noise, 0)
            }
            (None, _) => unreachable!("operands come first"),
        };
        self.wires[bit.gate()] = Some(operand);
        operand.negated_if(bit.is_negated())
    }

    /// Knowing `a ^ b`, an arm that is `a` can as well be made from `b`.
    fn quieter_arm(&mut self, selector: Wire, when: bool, arm: Wire) -> Operand {
        let own = self.wire(arm);
        let other = match self.circuit.gates()[selector.gate()] {
            Gate::Xor(a, b) | Gate::Xor(b, a) if a.gate() == arm.gate() => b,
            _ => return own,
        };
        let other = self.wire(other).negated_if((when != selector.is_negated()) != arm.is_negated());
        if self.variance(other) < self.variance(own) { other } else { own }
    }

    /// An arm that would run out of room among the CMUXes of one selection is refreshed before them.
    /// Refreshing on the way would cure only a passing value, and the next selection would need it again.
    fn select_with_room(&mut self, bit: Wire, arms: [Operand; 2]) -> Operand {
        let cmuxes = self.chosen.cost(bit) as u16;
        let arms = arms.map(|arm| {
            if cmuxes == 1 || self.facts[arm.step()].noise.has_room_for(cmuxes) {
                arm
            } else {
                self.refreshed(arm)
            }
        });
        self.select(bit, arms)
    }

    /// `bit ? arms[0] : arms[1]`.
    fn select(&mut self, bit: Wire, [mut yes, mut no]: [Operand; 2]) -> Operand {
        if yes == no {
            return yes;
        }
        if self.chosen.is_lifted(bit.gate()) {
            let Lifted { selector, id, .. } = self.selector(bit);
            let depth = self.facts[selector.step()].depth;
            let step = |[yes, no]: [Operand; 2]| Step::Cmux([selector, yes, no]);
            return self.combine([yes, no], depth, step, |yes, no| Noise::cmux(id, yes, no));
        }
        if bit.is_negated() {
            (yes, no) = (no, yes);
        }
        let (outer, arms) = match self.circuit.gates()[bit.gate()] {
            Gate::Xor(a, b) => {
                let (outer, inner) = self.chosen.dearer_first(a, b);
                (outer, [self.select(!inner, [yes, no]), self.select(inner, [yes, no])])
            }
            Gate::And(a, b) => (a, [self.select(b, [yes, no]), no]),
            Gate::Mux([outer, a, b]) => (outer, [self.select(a, [yes, no]), self.select(b, [yes, no])]),
            Gate::Source(_) | Gate::Digit { .. } => unreachable!("such a bit selects only if it is lifted"),
        };
        self.select(outer, arms)
    }

    /// Emits a step on two bits, first refreshing them, the noisier first, until its result is safe.
    fn combine(
        &mut self,
        bits: [Operand; 2],
        least_depth: u32,
        step: impl Fn([Operand; 2]) -> Step,
        noise: impl Fn(&Noise, &Noise) -> Noise,
    ) -> Operand {
        let depth_of = |this: &Self, bits: [Operand; 2]| {
            bits.iter().map(|bit| this.facts[bit.step()].depth).fold(least_depth, u32::max)
        };
        let mut bits = bits.map(|bit| self.quietest(bit, depth_of(self, bits)));
        loop {
            let noise = noise(&self.facts[bits[0].step()].noise, &self.facts[bits[1].step()].noise);
            if noise.is_safe() {
                return self.push(step(bits), noise, depth_of(self, bits));
            }
            let noisier = usize::from(self.variance(bits[1]) > self.variance(bits[0]));
            bits[noisier] = self.refreshed(bits[noisier]);
        }
    }

    fn refreshed(&mut self, bit: Operand) -> Operand {
        self.stand_in(bit).unwrap_or_else(|| self.lift(bit).fresh)
    }

    fn stand_in(&self, bit: Operand) -> Option<Operand> {
        self.facts[bit.step()].stand_in.map(|stand_in| stand_in.negated_if(bit.is_negated()))
    }

    /// Once `a ^ b` is lifted, the noisier of the two can be made again from the other, with no bootstrap.
    fn restate_noisier(&mut self, sum: Operand, a: Wire, b: Wire) {
        let mut pair = [a, b].map(|bit| self.wire(bit)).map(|bit| (bit, self.stand_in(bit).unwrap_or(bit)));
        pair.sort_by(|a, b| self.variance(a.1).total_cmp(&self.variance(b.1)));
        let [(_, quiet), (noisy, best)] = pair;
        let noise = self.facts[sum.step()].noise.xor(&self.facts[quiet.step()].noise);
        if noise.is_safe() && noise.variance() + CMUX_VARIANCE < self.variance(best) {
            let depth = self.facts[sum.step()].depth.max(self.facts[quiet.step()].depth);
            let restated = self.push(Step::Xor([sum, quiet]), noise, depth);
            self.facts[noisy.step()].stand_in = Some(restated.negated_if(noisy.is_negated()));
        }
    }

    /// `bit`, or its stand-in, if that is quieter and there by `depth` or worth waiting for.
    fn quietest(&self, bit: Operand, depth: u32) -> Operand {
        let Some(fresh) = self.stand_in(bit) else { return bit };
        let in_time = self.facts[fresh.step()].depth <= depth || self.variance(bit) > WORTH_WAITING;
        if in_time && self.variance(fresh) < self.variance(bit) { fresh } else { bit }
    }

    /// The selector of `bit`, which is lifted unless that has been done.
    fn selector(&mut self, bit: Wire) -> Lifted {
        let operand = self.wire(bit);
        let facts = &self.facts[operand.step()];
        let held = facts.lift.filter(|_| facts.selects);
        let lift = held.map_or_else(|| self.lift(operand), |held| held.negated_if(operand.is_negated()));
        self.facts[operand.step()].selects = true;
        if let (None, Gate::Xor(a, b)) = (held, self.circuit.gates()[bit.gate()]) {
            self.restate_noisier(lift.fresh.negated_if(bit.is_negated()), a, b);
        }
        lift
    }

    /// Lifts `bit` anew. If it has been lifted before, the quiet copy that that left is the input.
    fn lift(&mut self, bit: Operand) -> Lifted {
        let Facts { lift: earlier, depth, .. } = self.facts[bit.step()];
        let input = earlier.map_or(Operand::of(bit.step()), |earlier| earlier.fresh);
        let depth = depth.max(self.facts[input.step()].depth) + 1;
        if let Step::Load(BitSource::Tape(TapeBit::Word { word, bit: place })) = *self.plan.step(bit.step())
            && self.tape.contains(word)
        {
            let byte = (place as usize / SIBLINGS) as u8;
            let known = self.expansions.get(&(word, byte)).copied();
            let expansion =
                known.unwrap_or_else(|| self.push(Step::Expand { word, byte }, Noise::spent(), 0));
            self.expansions.insert((word, byte), expansion);
            let selector =
                self.push(Step::Sibling(expansion, (place as usize % SIBLINGS) as u8), Noise::spent(), 0);
            self.history.lifts += 1;
            let lifted = Lifted { selector, fresh: input, id: SelectorId(self.history.lifts) };
            self.facts[bit.step()].lift = Some(lifted);
            return lifted.negated_if(bit.is_negated());
        }
        let selector = self.push(Step::Lift(input), Noise::spent(), depth);
        let fresh = self.push(Step::Unlift(selector), Noise::fresh(BOOTSTRAPPED_DEVIATION), depth);
        self.history.lifts += 1;
        let lifted = Lifted { selector, fresh, id: SelectorId(self.history.lifts) };
        (self.facts[bit.step()].lift, self.facts[bit.step()].stand_in) = (Some(lifted), Some(fresh));
        lifted.negated_if(bit.is_negated())
    }

    /// Emits the live digits of a counter, in as few counts as their tables have room for.
    fn count(&mut self, first_gate: usize, counter: u32, live: &[bool]) {
        let circuit = self.circuit;
        let is_digit =
            |&gate: &usize| matches!(circuit.gates()[gate], Gate::Digit { counter: c, .. } if c == counter);
        let mut wanted: Vec<_> =
            (first_gate..live.len()).take_while(is_digit).filter(|&gate| live[gate]).collect();
        let mut selectors = FxHashMap::default();
        while let Some(&top) = wanted.last() {
            let end_digit = top - first_gate + 1;
            let room = 1 << (COUNTER_BITS as usize - end_digit);
            let first_digit = end_digit.saturating_sub(room);
            let counter = &circuit.counters()[counter as usize];
            let page = Page::from_fn(|index| {
                let (value, place) = (index / room + usize::from(counter.start), first_digit + index % room);
                place < end_digit && value >> place & 1 == 1
            });
            let mut total = Turned::of(self.push(
                Step::LoadPacked(PackedSource::Page(Box::new(page))),
                Noise::spent(),
                0,
            ));
            let mut ids = Vec::new();
            let mut select = |this: &mut Self, bit: Wire, arms: [Turned; 2]| {
                if arms[0] == arms[1] {
                    return arms[0];
                }
                let lifted: Lifted = *selectors.entry(bit).or_insert_with(|| this.selector(bit));
                ids.push(lifted.id);
                Turned::of(this.push(Step::PackedCmux(lifted.selector, arms), Noise::spent(), 0))
            };
            for row in &counter.rows {
                let before = total;
                for &(bit, weight) in &row.terms {
                    total = select(self, bit, [total.further(room * usize::from(weight)), total]);
                }
                total = row.guard.map_or(total, |guard| select(self, guard, [total, before]));
            }
            let noise = Noise::counted(ids);
            while let Some(gate) = wanted.pop_if(|gate| *gate >= first_gate + first_digit) {
                let digit = Step::Extract(total.further(gate - first_gate - first_digit));
                self.wires[gate] = Some(self.push(digit, noise.clone(), 1));
            }
        }
    }

    fn keep(&mut self, id: u64, bit: Wire) {
        let operand = self.wire(bit);
        let operand = self.quietest(operand, 0);
        self.history.stored.insert(id, self.facts[operand.step()].noise.clone());
        self.push(Step::Keep(id, operand), Noise::spent(), 0);
    }

    fn variance(&self, bit: Operand) -> f64 {
        self.facts[bit.step()].noise.variance()
    }

    fn push(&mut self, step: Step, noise: Noise, depth: u32) -> Operand {
        self.facts.push(Facts { noise, depth, lift: None, selects: false, stand_in: None });
        self.plan.push(step, self.instruction)
    }
}
