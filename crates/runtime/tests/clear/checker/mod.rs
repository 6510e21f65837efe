//! Checks that finished plans keep the promise of at most 2^-128 failures for each bit, with no help from the planner.
//!
//! # Why
//!
//! A plan with too much noise still gives right answers in every test: it fails once in 2^40 runs instead of never.
//! So nothing but an argument can find the mistake, and the planner's own argument is spread over its choices, kept in
//! summaries that are fast to merge, and made before the plan is fitted to memory. This checker is a second argument
//! that shares only the measured constants with it. It sees the steps that will run, window after window, and it
//! forgets nothing for the sake of speed.
//!
//! # What it follows
//!
//! Every CMUX, of bits or packed, passes on the error of the arm that it picks and adds a new one, of variance `V`. Call
//! that CMUX the error's *source*. For given secret data, a bit's error is then a sum over sources,
//!
//! ```text
//! error = Σ amplitude(source) · error(source) + a little from encryption, bootstraps and packing
//! ```
//!
//! in which an amplitude counts the paths from the source to the bit. Salts make the errors of different sources
//! independent once their selectors are fixed, so their *weights*, the squared amplitudes, add. But a source's variance
//! depends on its selector's own error, which all sources of one *family* share. A family is one `Lift` step, or one
//! `Expand` step with all its siblings.
//!
//! The data are secret, so [`Errors`] holds three bounds that are true for all of them at once: the amplitude of each
//! source, the weight of each family, and the weight of all. None follows from another, since the arms of a CMUX never
//! count together: a tree that picks one of 1,024 words has 1,023 sources and a weight of 10.
//!
//! | Step | Its result |
//! | --- | --- |
//! | `Cmux`, `PackedCmux` | Each bound is the greater of the arms'. The step is a new source of amplitude 1 |
//! | `Xor` | Amplitudes add. Weights `a` and `b` give `a + b + 2c`, where `c` sums the products of the amplitudes of the sources in both, and is at most `√(ab)` |
//! | `Pack` | Each lane keeps its bit's errors, with a little more. The other coefficients are junk |
//! | `Extract` | The errors of that coefficient. All coefficients of a source count as one error |
//! | `Lift`, `Unlift` | Nothing of the input |
//! | `Weigh`, `Add` | The tape's deviation times the total of the weights' magnitudes, however the tape's errors are correlated |
//! | `Digit` | That deviation, halved for each lower digit, and a source for each. A `Lift` that reads it directly takes the deviation as one more Gaussian |
//! | `Load` of a bit that no plan so far has kept | It is from a checkpoint. It was safe, and that is all we know |
//! | `Load` from a kept tape | An earlier run's bit that was safe even when packed, and has been packed once |
//!
//! # What it demands
//!
//! - The input of every `Lift` and every `Keep` passes [Chernoff's bound](errors), which `docs/security.md` derives.
//!   That of a `Keep` does so even when packed, as it may go on a kept tape.
//! - No coefficient is extracted that could be junk for any data.
//! - A bit from a checkpoint is only lifted or kept, and one from a kept tape is only lifted.
//!
//! The remainder of a paused plan is no input for it: the planner vouched for that when it was whole.

mod errors;
mod lanes;

use errors::{Errors, Family};
use juliet_params::noise::{BOOTSTRAPPED_DEVIATION, LIFT_SHARE, LOG2_FAILURE, SIBLING_SHARE, TAPE_DEVIATION};
use juliet_plan::{BitSource, Operand, PackedSource, Plan, Step};
use lanes::Lanes;
use std::collections::HashMap;
use std::rc::Rc;

/// Why a step breaks the promise.
#[derive(Debug, PartialEq)]
pub enum Flaw {
    /// Its input may fail with two to this power.
    TooNoisy(f64),
    /// It extracts what may be junk.
    Junk,
    /// It computes with what a checkpoint or a kept tape held.
    Unrefreshed,
}

#[derive(Clone)]
enum Value {
    Bit(Rc<Errors>),
    /// A bit straight from a sum.
    Digit(Rc<Errors>),
    /// The total of its weights' magnitudes.
    Sum(f32),
    /// A bit that is safe as it is, and may have no room for more.
    Saved,
    /// A bit that is safe as it is, and may have no room even to be packed.
    Inherited,
    /// A selector or an expansion.
    Family(Family),
    Packed(Rc<Lanes>),
    /// Never read, or read for the last time.
    Nothing,
}

/// Checks the plans of one run, in order.
pub struct Checker {
    word_bits: usize,
    /// How many words at the start of the tape an earlier run has kept.
    pub inherited_words: u64,
    kept: HashMap<u64, Value>,
    /// The steps of earlier plans. Sources and families are known by their step's number in the whole run.
    steps: u32,
}

impl Checker {
    pub fn new(word_bits: u32) -> Self {
        Self { word_bits: word_bits as usize, inherited_words: 0, kept: HashMap::new(), steps: 0 }
    }

    /// Gives the first step that breaks the promise, and how. The plan's types must be sound.
    pub fn check(&mut self, plan: &Plan) -> Result<(), (usize, Flaw)> {
        let mut last_reads = vec![0; plan.steps().len()];
        for (index, step) in plan.steps().enumerate() {
            step.operands().for_each(|operand| last_reads[operand.step()] = index);
        }
        let mut values = Vec::with_capacity(last_reads.len());
        for (index, step) in plan.steps().enumerate() {
            let value = self.follow(step, &values).map_err(|flaw| (index, flaw))?;
            values.push(value);
            self.steps += 1;
            for operand in step.operands().filter(|operand| last_reads[operand.step()] == index) {
                values[operand.step()] = Value::Nothing;
            }
        }
        Ok(())
    }

    fn follow(&mut self, step: &Step, values: &[Value]) -> Result<Value, Flaw> {
        let number = self.steps;
        let bit = |operand: Operand| match &values[operand.step()] {
            Value::Bit(errors) | Value::Digit(errors) => Ok(errors),
            _ => Err(Flaw::Unrefreshed),
        };
        let family = |operand: Operand| match values[operand.step()] {
            Value::Family(family) => family,
            _ => panic!("step {} is no selector", operand.step()),
        };
        let lanes = |operand: Operand| match &values[operand.step()] {
            Value::Packed(lanes) => lanes,
            _ => panic!("step {} is not packed", operand.step()),
        };
        let norm = |operand: Operand| match values[operand.step()] {
            Value::Sum(norm) => norm,
            _ => panic!("step {} is no sum", operand.step()),
        };
        let log2_failure = |operand: Operand| match (step, &values[operand.step()]) {
            (Step::Lift(_), Value::Digit(errors)) => Ok(errors.log2_failure_of_digit()),
            (Step::Keep(..), _) => bit(operand).map(|errors| errors.packed().log2_failure()),
            _ => bit(operand).map(|errors| errors.log2_failure()),
        };
        let demand_safe = |operand: Operand| match log2_failure(operand) {
            Ok(log2) if log2 > LOG2_FAILURE => Err(Flaw::TooNoisy(log2)),
            _ => Ok(()),
        };
        let fresh = |deviation| Rc::new(Errors::fresh(deviation));
        Ok(match *step {
            // The `gates` engine bootstraps every gate, and tfhe-rs answers for it.
            Step::Gate(_) | Step::Load(BitSource::Constant(_)) => Value::Bit(fresh(0.0)),
            Step::Load(BitSource::Tape(bit)) if bit.word() < self.inherited_words => Value::Inherited,
            Step::Expand { word, .. } | Step::LoadPacked(PackedSource::Tape(word))
                if word < self.inherited_words =>
            {
                return Err(Flaw::Unrefreshed);
            }
            Step::Weigh(ref piece)
                if piece.weights.iter().any(|weight| weight.word < self.inherited_words) =>
            {
                return Err(Flaw::Unrefreshed);
            }
            Step::Keep(_, operand) if matches!(values[operand.step()], Value::Inherited) => {
                return Err(Flaw::Unrefreshed);
            }
            Step::Load(BitSource::Tape(_)) => Value::Bit(fresh(TAPE_DEVIATION)),
            Step::Load(BitSource::Stored(id)) => self.kept.get(&id).cloned().unwrap_or(Value::Saved),
            Step::Keep(id, operand) => {
                demand_safe(operand)?;
                self.kept.insert(id, values[operand.step()].clone());
                Value::Nothing
            }
            Step::Lift(operand) => {
                demand_safe(operand)?;
                Value::Family(Family { number, share: LIFT_SHARE })
            }
            Step::Unlift(_) => Value::Bit(fresh(BOOTSTRAPPED_DEVIATION)),
            Step::Expand { .. } => Value::Family(Family { number, share: SIBLING_SHARE }),
            Step::Sibling(expansion, _) => Value::Family(family(expansion)),
            Step::Xor([a, b]) => Value::Bit(bit(a)?.plus(bit(b)?).into()),
            Step::Cmux([selector, a, b]) => {
                Value::Bit(Errors::selected(bit(a)?, bit(b)?, number, family(selector)).into())
            }
            Step::LoadPacked(PackedSource::Page(_)) => Value::Packed(Lanes::Alike(fresh(0.0)).into()),
            Step::LoadPacked(PackedSource::Tape(_)) => {
                Value::Packed(Lanes::of(vec![fresh(TAPE_DEVIATION); self.word_bits]).into())
            }
            Step::LoadPacked(PackedSource::Stored(_)) => return Err(Flaw::Unrefreshed),
            Step::Pack(ref bits) => {
                let bits = bits.iter().map(|&operand| Ok(bit(operand)?.packed().into()));
                Value::Packed(Lanes::of(bits.collect::<Result<_, _>>()?).into())
            }
            Step::PackedCmux(selector, arms) => {
                let arms = arms.map(|arm| (lanes(arm.packed).as_ref(), usize::from(arm.by)));
                let select = |a: &Errors, b: &Errors| Errors::selected(a, b, number, family(selector));
                Value::Packed(Lanes::zip(arms, select).into())
            }
            Step::Weigh(ref piece) => Value::Sum(
                piece.weights.iter().map(|weight| f64::from(weight.value).abs()).sum::<f64>() as f32,
            ),
            Step::Add([a, b]) => Value::Sum(norm(a) + norm(b)),
            Step::Digit(ref operands) => {
                let (sum, lower) = (norm(operands[0]), &operands[1..]);
                // Rounding to a bit's words adds less than one more bit of the tape.
                let scaled = Errors::fresh(TAPE_DEVIATION * (sum / 2f32.powi(lower.len() as i32) + 1.0));
                let select = |rest, &digit| Errors::selected(&rest, &rest, number, family(digit));
                Value::Digit(lower.iter().fold(scaled, select).into())
            }
            Step::Extract(turned) => Value::Bit(lanes(turned.packed).at(turned.by.into()).ok_or(Flaw::Junk)?),
        })
    }
}
