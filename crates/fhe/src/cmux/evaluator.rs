//! Runs the steps of a plan on the kernel.

use juliet_kernel::{Bit, Counter, Keys, Selector};
use juliet_plan::Count;
use juliet_runtime::{Engine, EngineFailure, Literal, SelectorSteps, Timings};

use super::{evaluation_key, input, packed};
use crate::scheme::{Evaluator, Sealer};
use crate::stopwatch::median_seconds;

/// Beyond this a batch's accumulators crowd the key out of the cache.
const BATCH_SIZE: usize = 8;

/// An evaluation key, and the place where its lifts are done.
pub trait Lifts: Sync {
    fn keys(&self) -> &Keys;
    /// As [`Engine::batch_size`].
    fn batch_size(&self) -> usize;
    /// As [`Engine::queues`].
    fn queues(&self) -> usize;
    fn lift_batch(&self, batch: &[&Bit]) -> Result<Vec<Selector>, EngineFailure>;
}

impl Lifts for Keys {
    fn keys(&self) -> &Keys {
        self
    }

    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn queues(&self) -> usize {
        0
    }

    fn lift_batch(&self, batch: &[&Bit]) -> Result<Vec<Selector>, EngineFailure> {
        Ok(self.lift(batch))
    }
}

pub struct CmuxEvaluator<L = Keys>(pub L);

impl<L: Lifts> Engine for CmuxEvaluator<L> {
    type Bit = Bit;
    type Selector = Selector;
    const SAVED_BIT_BYTES: usize = 4 * Bit::WORDS;

    fn selector_steps(&self) -> Option<&dyn SelectorSteps<Bit, Selector>> {
        Some(self)
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }

    fn queues(&self) -> usize {
        self.0.queues()
    }

    fn constant(&self, value: bool) -> Bit {
        Bit::constant(value)
    }

    fn not(&self, bit: &Bit) -> Bit {
        bit.clone().flipped_if(true)
    }

    fn write_bit(&self, bit: &Bit, out: &mut Vec<u8>) {
        out.extend(bit.words().iter().flat_map(|word| word.to_le_bytes()));
    }

    fn read_bit(&self, bytes: &[u8]) -> Bit {
        Bit::from_words(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }
}

impl<L: Lifts> SelectorSteps<Bit, Selector> for CmuxEvaluator<L> {
    fn xor(&self, a: &Bit, b: &Bit) -> Bit {
        a.xor(b)
    }

    fn lift(&self, batch: &[&Bit]) -> Result<Vec<Selector>, EngineFailure> {
        self.0.lift_batch(batch)
    }

    fn unlift(&self, selector: &Selector) -> Bit {
        selector.bit().clone()
    }

    fn cmux(&self, selector: &Selector, if_true: &Bit, if_false: &Bit) -> Bit {
        self.0.keys().cmux(selector, if_true, if_false)
    }

    fn count(&self, count: &Count<Literal<'_, Selector>>) -> Vec<Bit> {
        // Each value of the count has `room` coefficients, which spell its digits.
        let room = Count::<()>::room(count.end_digit);
        let digit = |index: usize| {
            let (value, place) = (index / room + usize::from(count.start), index % room);
            place < count.digits() && value >> (usize::from(count.first_digit) + place) & 1 == 1
        };
        let add_terms = |counter: &mut Counter, terms: &[(Literal<'_, Selector>, u16)]| {
            terms.iter().for_each(|(bit, weight)| {
                counter.add(room * usize::from(*weight), bit.selector, !bit.negated)
            });
        };
        let mut counter = self.0.keys().counter(digit);
        for row in &count.rows {
            match &row.guard {
                None => add_terms(&mut counter, &row.terms),
                Some(guard) => {
                    let mut guarded = counter.clone();
                    add_terms(&mut guarded, &row.terms);
                    counter.replace(guarded, guard.selector, !guard.negated);
                }
            }
        }
        (0..count.digits()).map(|place| counter.read(place)).collect()
    }

    fn write_selector(&self, selector: &Selector, out: &mut Vec<u8>) {
        selector.write(out);
    }

    fn read_selector(&self, bytes: &[u8]) -> Selector {
        Selector::read(bytes)
    }
}

impl<L: Lifts> Evaluator for CmuxEvaluator<L> {
    fn tape_bit(&self, sealer: Sealer, tape: &[u8], index: usize) -> Bit {
        input::load(sealer, tape, index)
    }

    fn pack(&self, bits: &[Bit]) -> Vec<u8> {
        packed::pack(self.0.keys(), bits)
    }
}

/// Times a key that belongs to no secret, since no step's time depends on what it works on.
pub fn timings() -> Timings {
    let evaluator = CmuxEvaluator(evaluation_key::expand(&vec![1; evaluation_key::BYTES]));
    let tape = vec![1; input::tape_bytes(Sealer::Secret, 1)];
    let bit = evaluator.tape_bit(Sealer::Secret, &tape, 0);
    let batch = [&bit; BATCH_SIZE];
    let selectors = evaluator.0.lift(&batch);
    let (one, full) = (median_seconds(|| evaluator.lift(&[&bit])), median_seconds(|| evaluator.lift(&batch)));
    let bootstrap = ((full - one) / (BATCH_SIZE - 1) as f64).min(full / BATCH_SIZE as f64);
    let cmuxes = || selectors.iter().map(|selector| evaluator.cmux(selector, &bit, &bit)).collect::<Vec<_>>();
    Timings {
        batch_size: BATCH_SIZE,
        batch: full - bootstrap * BATCH_SIZE as f64,
        bootstrap,
        cmux: median_seconds(cmuxes) / BATCH_SIZE as f64,
        light: median_seconds(|| evaluator.xor(&bit, &bit)),
        load: median_seconds(|| evaluator.tape_bit(Sealer::Secret, &tape, 0)),
        pack: median_seconds(|| evaluator.pack(&[bit.clone(), bit.clone()])) / 2.0,
    }
}
