//! Writes the steps of a plan, and follows each result's [`Noise`].
//!
//! Before a step whose result would be unsafe it *refreshes* the noisier operand: lifts it, and reads the bit back. A
//! bit that has been lifted for any reason thereby has a quiet *stand-in*, which later steps read in its place unless
//! they would have to wait for it. A packed ciphertext cannot be refreshed, so a step on one may be refused.

use super::History;
use crate::noise::{Family, Noise};
use crate::plan::Plan;
use crate::step::{Operand, PackedSource, Step, Turned};
use juliet_circuit::{BitSource, Expandable, Piece};
use juliet_params::EngineKind;
use juliet_params::cmux::SIBLINGS;
use juliet_params::noise::{BOOTSTRAPPED_DEVIATION, CMUX_VARIANCE, TAPE_DEVIATION};
use rustc_hash::FxHashMap;

/// Past this noise a bit is read from its stand-in, even if that means waiting for it.
const WORTH_WAITING: f64 = 64.0 * CMUX_VARIANCE;
/// A byte of the tape is expanded again, with new errors, once an arm has been through its siblings so often.
const WORN: u16 = 96;

/// A weighed digit is lifted at once unless it could take this many times the variance that it has from the tape.
const DIGIT_HEADROOM: u16 = 64;

/// What selects with one CMUX.
#[derive(Clone, Copy)]
pub(super) enum Selector {
    Lifted(Lifted),
    /// A bit of a byte of the tape, by its index among the writer's.
    Tape {
        byte: usize,
        bit: u8,
    },
}

/// What a lift gives.
#[derive(Clone, Copy)]
pub(super) struct Lifted {
    selector: Operand,
    /// The bit, as it is read back from the selector.
    pub fresh: Operand,
    family: Family,
}

impl Lifted {
    fn negated_if(self, negate: bool) -> Self {
        Self { selector: self.selector.negated_if(negate), fresh: self.fresh.negated_if(negate), ..self }
    }
}

/// A byte of the tape that selects.
struct Byte {
    expand: Step,
    latest: Option<Expansion>,
}

#[derive(Clone, Copy)]
struct Expansion {
    step: Operand,
    family: Family,
    siblings: [Option<Operand>; SIBLINGS],
    cmuxes: u16,
}

/// What is known of a step's result.
struct Facts {
    noise: Noise,
    /// How many lifts in a row come before it.
    depth: u32,
    /// The same bit, made another way with less noise.
    stand_in: Option<Operand>,
}

/// A plan, with what later windows must know of it.
pub(super) struct Draft {
    pub plan: Plan,
    /// The noise of each bit that it keeps.
    pub kept: Vec<(u64, Noise)>,
    /// How many families there have been by its end.
    pub families: u64,
    /// How often a bit was too noisy.
    pub refreshes: u64,
}

pub(super) struct Writer<'a> {
    history: &'a History,
    tape: &'a Expandable,
    draft: Draft,
    /// That of the steps written from now on.
    pub instruction: u32,
    facts: Vec<Facts>,
    /// The latest lift of the bit of each step.
    lifts: FxHashMap<usize, Lifted>,
    extracted: FxHashMap<Turned, Operand>,
    bytes: Vec<Byte>,
    byte_indexes: FxHashMap<(u64, u8), usize>,
}

impl<'a> Writer<'a> {
    pub fn new(history: &'a History, tape: &'a Expandable) -> Self {
        let draft = Draft {
            plan: Plan::new(EngineKind::Cmux),
            kept: Vec::new(),
            families: history.families,
            refreshes: 0,
        };
        let (facts, lifts, extracted, bytes, byte_indexes) = Default::default();
        Self { history, tape, draft, instruction: 0, facts, lifts, extracted, bytes, byte_indexes }
    }

    pub fn finish(self) -> Draft {
        drop(self.facts);
        Draft { plan: self.draft.plan.pruned(), ..self.draft }
    }

    pub fn noise(&self, value: Operand) -> &Noise {
        &self.facts[value.step()].noise
    }

    pub fn load(&mut self, source: BitSource) -> Operand {
        let noise = match source {
            BitSource::Constant(_) => Noise::fresh(0.0),
            _ if self.tape.is_kept(source) => Noise::spent(),
            BitSource::Tape(_) => Noise::fresh(TAPE_DEVIATION),
            BitSource::Stored(id) => self.history.stored.get(&id).cloned().unwrap_or(Noise::spent()),
        };
        self.push(Step::Load(source), noise)
    }

    pub fn keep(&mut self, id: u64, bit: Operand) {
        // A stored bit may go on a kept tape, and a bit from one has no room to be packed again.
        let step = self.draft.plan.step(bit.step());
        let is_kept = matches!(*step, Step::Load(source) if self.tape.is_kept(source));
        let bit = if is_kept { self.refreshed(bit) } else { self.quietest(bit, 0) };
        self.draft.kept.push((id, self.noise(bit).clone()));
        self.push(Step::Keep(id, bit), Noise::spent());
    }

    pub fn xor(&mut self, bits: [Operand; 2]) -> Operand {
        let (bits, noise) = self.quiet_enough(bits, 0, Noise::xor);
        self.push(Step::Xor(bits), noise)
    }

    /// `selector ? arms[0] : arms[1]`.
    pub fn cmux(&mut self, selector: Selector, arms: [Operand; 2]) -> Operand {
        let (selector, family) = self.ready(selector, arms);
        let depth = self.facts[selector.step()].depth;
        let ([yes, no], noise) = self.quiet_enough(arms, depth, |yes, no| Noise::cmux(family, yes, no));
        self.push(Step::Cmux([selector, yes, no]), noise)
    }

    pub fn load_packed(&mut self, source: PackedSource) -> Turned {
        let deviation = if matches!(source, PackedSource::Page(_)) { 0.0 } else { TAPE_DEVIATION };
        Turned::of(self.push(Step::LoadPacked(source), Noise::fresh(deviation)))
    }

    /// The result may be unsafe, and is then refused by the CMUX that reads it.
    pub fn pack(&mut self, bits: &[Operand]) -> Turned {
        let bits: Box<[_]> = bits.iter().map(|&bit| self.quietest(bit, 0)).collect();
        let noise = Noise::packed(bits.iter().map(|&bit| self.noise(bit)));
        Turned::of(self.push(Step::Pack(bits), noise))
    }

    pub fn packed_cmux(&mut self, selector: Selector, arms: [Turned; 2]) -> Option<Turned> {
        let (selector, family) = self.ready(selector, arms.map(|arm| arm.packed));
        let noise = Noise::cmux(family, self.noise(arms[0].packed), self.noise(arms[1].packed));
        noise.is_safe().then(|| Turned::of(self.push(Step::PackedCmux(selector, arms), noise)))
    }

    /// Each bit is extracted once, so that it is also lifted once.
    pub fn extract(&mut self, packed: Turned) -> Operand {
        let known = self.extracted.get(&packed).copied();
        let bit =
            known.unwrap_or_else(|| self.push(Step::Extract(packed), self.noise(packed.packed).clone()));
        *self.extracted.entry(packed).or_insert(bit)
    }

    /// The total of some pieces, of which there is at least one.
    pub fn weigh(&mut self, pieces: &[Piece]) -> Operand {
        let mut total = None;
        for piece in pieces {
            let sum = self.push(Step::Weigh(Box::new(piece.clone())), Noise::spent());
            total = Some(total.map_or(sum, |total| self.push(Step::Add([total, sum]), Noise::spent())));
        }
        total.expect("a part has a piece")
    }

    /// The digit above `lower` of a sum whose weights' magnitudes add up to `norm`, which a part keeps within a lift's
    /// margin. Rounding it to a bit's words adds less than one more bit of the tape would.
    pub fn digit(&mut self, sum: Operand, norm: u64, lower: &[Lifted]) -> Operand {
        let scaled = Noise::fresh(TAPE_DEVIATION * (norm.div_ceil(1 << lower.len()) + 1) as f32);
        let is_quiet = scaled.is_safe_times(DIGIT_HEADROOM);
        let noise = lower.iter().fold(scaled, |noise, digit| Noise::cmux(digit.family, &noise, &noise));
        let operands = std::iter::once(sum).chain(lower.iter().map(|digit| digit.selector));
        let digit = self.push(Step::Digit(operands.collect()), noise);
        if is_quiet { digit } else { self.lift(digit).fresh }
    }

    /// `bit`, made quieter if need be, so that it can take `cmuxes` more on distinct selectors.
    pub fn with_room(&mut self, bit: Operand, cmuxes: u16) -> Operand {
        if self.noise(bit).has_room_for(cmuxes, cmuxes.min(SIBLINGS as u16)) {
            bit
        } else {
            self.refreshed(bit)
        }
    }

    pub fn refreshed(&mut self, bit: Operand) -> Operand {
        self.draft.refreshes += 1;
        self.stand_in(bit).unwrap_or_else(|| self.lift(bit).fresh)
    }

    /// The selector of a bit of an expandable word. No step makes it until a CMUX needs it.
    pub fn tape_selector(&mut self, word: u64, bit: u32) -> Selector {
        let byte = (bit as usize / SIBLINGS) as u8;
        let index = *self.byte_indexes.entry((word, byte)).or_insert_with(|| {
            self.bytes.push(Byte { expand: Step::Expand { word, byte }, latest: None });
            self.bytes.len() - 1
        });
        Selector::Tape { byte: index, bit: (bit as usize % SIBLINGS) as u8 }
    }

    /// Lifts `bit`, unless that has been done.
    pub fn lift(&mut self, bit: Operand) -> Lifted {
        let lifted = self.lifts.get(&bit.step()).copied().unwrap_or_else(|| {
            let selector = self.push(Step::Lift(Operand::of(bit.step())), Noise::spent());
            let fresh = self.push(Step::Unlift(selector), Noise::fresh(BOOTSTRAPPED_DEVIATION));
            self.facts[bit.step()].stand_in = Some(fresh);
            Lifted { selector, fresh, family: Family::lifted(self.next_family()) }
        });
        self.lifts.extend([(bit.step(), lifted), (lifted.fresh.step(), lifted)]);
        lifted.negated_if(bit.is_negated())
    }

    /// Once `sum`, which is `a ^ b`, is quiet, the noisier of the two can be made again from the other, with no bootstrap.
    pub fn restate_noisier(&mut self, sum: Operand, addends: [Operand; 2]) {
        let mut pair = addends.map(|bit| (bit, self.stand_in(bit).unwrap_or(bit)));
        pair.sort_by(|a, b| self.variance(a.1).total_cmp(&self.variance(b.1)));
        let [(_, quiet), (noisy, best)] = pair;
        let noise = self.noise(sum).xor(self.noise(quiet));
        if noise.is_safe() && noise.variance() + CMUX_VARIANCE < self.variance(best) {
            let restated = self.push(Step::Xor([sum, quiet]), noise);
            self.facts[noisy.step()].stand_in = Some(restated.negated_if(noisy.is_negated()));
        }
    }

    pub fn variance(&self, bit: Operand) -> f64 {
        self.noise(bit).variance()
    }

    /// The step that holds `selector`, for a CMUX on `arms`.
    fn ready(&mut self, selector: Selector, arms: [Operand; 2]) -> (Operand, Family) {
        let (byte, bit) = match selector {
            Selector::Lifted(lifted) => return (lifted.selector, lifted.family),
            Selector::Tape { byte, bit } => (byte, bit),
        };
        let is_worn = |expansion: &Expansion| {
            expansion.cmuxes >= WORN
                && arms.iter().any(|&arm| self.noise(arm).share_of(expansion.family) >= WORN)
        };
        let mut expansion =
            self.bytes[byte].latest.filter(|latest| !is_worn(latest)).unwrap_or_else(|| Expansion {
                step: self.push(self.bytes[byte].expand.clone(), Noise::spent()),
                family: Family::expanded(self.next_family()),
                siblings: [None; SIBLINGS],
                cmuxes: 0,
            });
        let make = || self.push(Step::Sibling(expansion.step, bit), Noise::spent());
        let sibling = *expansion.siblings[usize::from(bit)].get_or_insert_with(make);
        self.bytes[byte].latest = Some(Expansion { cmuxes: expansion.cmuxes.saturating_add(1), ..expansion });
        (sibling, expansion.family)
    }

    /// Refreshes two operands, the noisier first, until the `noise` of what is made of them is safe.
    fn quiet_enough(
        &mut self,
        bits: [Operand; 2],
        least_depth: u32,
        noise: impl Fn(&Noise, &Noise) -> Noise,
    ) -> ([Operand; 2], Noise) {
        let depth = bits.iter().map(|bit| self.facts[bit.step()].depth).fold(least_depth, u32::max);
        let mut bits = bits.map(|bit| self.quietest(bit, depth));
        loop {
            let noise = noise(self.noise(bits[0]), self.noise(bits[1]));
            if noise.is_safe() {
                return (bits, noise);
            }
            let noisier = usize::from(self.variance(bits[1]) > self.variance(bits[0]));
            bits[noisier] = self.refreshed(bits[noisier]);
        }
    }

    fn stand_in(&self, bit: Operand) -> Option<Operand> {
        self.facts[bit.step()].stand_in.map(|stand_in| stand_in.negated_if(bit.is_negated()))
    }

    /// `bit`, or its stand-in, if that is quieter and there by `depth` or worth waiting for.
    fn quietest(&self, bit: Operand, depth: u32) -> Operand {
        let Some(fresh) = self.stand_in(bit) else { return bit };
        let in_time = self.facts[fresh.step()].depth <= depth || self.variance(bit) > WORTH_WAITING;
        if in_time && self.variance(fresh) < self.variance(bit) { fresh } else { bit }
    }

    fn next_family(&mut self) -> u64 {
        self.draft.families += 1;
        self.draft.families
    }

    fn push(&mut self, step: Step, noise: Noise) -> Operand {
        let depth = step.operands().map(|operand| self.facts[operand.step()].depth).max().unwrap_or(0);
        self.facts.push(Facts { noise, depth: depth + step.bootstraps() as u32, stand_in: None });
        self.draft.plan.push(step, self.instruction)
    }
}
