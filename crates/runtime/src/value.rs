//! The results of steps, and how an engine computes them.

use crate::engine::{Engine, EngineFailure, Literal, selector_steps};
use juliet_plan::{BitSource, GateStep, Operand, Step, ValueType};
use std::borrow::Cow;
use std::sync::Arc;

/// The result of a step, of each [`ValueType`].
pub enum Value<E: Engine> {
    /// A bit.
    Bit(Arc<E::Bit>),
    /// A selector.
    Selector(Arc<E::Selector>),
    /// The bits of a word, lowest first.
    Word(Arc<[E::Bit]>),
    /// Only in a pause: the bit of a selector that stays with another process.
    Unlifted(Arc<E::Bit>),
}

impl<E: Engine> Clone for Value<E> {
    fn clone(&self) -> Self {
        match self {
            Self::Bit(bit) => Self::Bit(bit.clone()),
            Self::Selector(selector) => Self::Selector(selector.clone()),
            Self::Word(digits) => Self::Word(digits.clone()),
            Self::Unlifted(bit) => Self::Unlifted(bit.clone()),
        }
    }
}

impl<E: Engine> Value<E> {
    /// Appends it exactly, for another process.
    pub fn write(&self, engine: &E, out: &mut Vec<u8>) {
        match self {
            Self::Bit(bit) | Self::Unlifted(bit) => engine.write_bit(bit, out),
            Self::Selector(selector) => selector_steps(engine).write_selector(selector, out),
            Self::Word(bits) => bits.iter().for_each(|bit| engine.write_bit(bit, out)),
        }
    }

    /// The value of this type that [`Self::write`] wrote.
    pub fn read(engine: &E, value_type: ValueType, bytes: &[u8]) -> Self {
        match value_type {
            ValueType::Bit => Self::Bit(Arc::new(engine.read_bit(bytes))),
            ValueType::Selector => Self::Selector(Arc::new(selector_steps(engine).read_selector(bytes))),
            ValueType::Word { .. } => {
                Self::Word(bytes.chunks(E::SAVED_BIT_BYTES).map(|bit| engine.read_bit(bit)).collect())
            }
        }
    }

    /// What a pause sends of it: of a selector, only the bit.
    pub fn unlifted(self, engine: &E) -> Self {
        match self {
            Self::Selector(selector) => Self::Unlifted(Arc::new(selector_steps(engine).unlift(&selector))),
            other => other,
        }
    }
}

/// A step, with the value of each of its operands in order.
pub(crate) struct Task<'a, E: Engine> {
    pub step: &'a Step,
    pub inputs: Vec<Value<E>>,
}

impl<E: Engine> Task<'_, E> {
    /// Runs a step that takes no bootstrap.
    pub fn run(&self, engine: &E, load: impl Fn(BitSource) -> E::Bit) -> Value<E> {
        let bit = |index, operand| self.bit(engine, index, operand);
        Value::Bit(Arc::new(match (self.step, self.inputs.first()) {
            (&Step::Load(source), _) => load(source),
            (Step::Keep(_, operand), Some(value)) if !operand.is_negated() => return value.clone(),
            (&Step::Keep(_, operand), _) => bit(0, operand).into_owned(),
            (&Step::Xor([a, b]), _) => selector_steps(engine).xor(&bit(0, a), &bit(1, b)),
            (Step::Unlift(_), _) => selector_steps(engine).unlift(self.selector(0)),
            (&Step::Cmux([selector, a, b]), _) => {
                let (a, b) = (bit(1, a), bit(2, b));
                let (if_true, if_false) = if selector.is_negated() { (b, a) } else { (a, b) };
                selector_steps(engine).cmux(self.selector(0), &if_true, &if_false)
            }
            (Step::Count(count), _) => {
                let mut selectors = (0..self.inputs.len()).map(|index| self.selector(index));
                let literal = |operand: &Operand| Literal {
                    selector: selectors.next().expect("one input for each operand"),
                    negated: operand.is_negated(),
                };
                return Value::Word(selector_steps(engine).count(&count.map(literal)).into());
            }
            (&Step::Digit(_, place), Some(Value::Word(digits))) => digits[usize::from(place)].clone(),
            _ => unreachable!("the plan is sound, and bootstraps come in batches"),
        }))
    }

    /// Runs bootstrapped steps, which within one plan are all lifts or all gates.
    pub fn run_batch(engine: &E, tasks: &[Self]) -> Result<Vec<Value<E>>, EngineFailure> {
        let bits: Vec<Vec<_>> = tasks
            .iter()
            .map(|task| {
                task.step.operands().enumerate().map(|(index, bit)| task.bit(engine, index, bit)).collect()
            })
            .collect();
        let mut gates: Vec<GateStep<&E::Bit>> = Vec::new();
        for (task, bits) in tasks.iter().zip(&bits) {
            if let Step::Gate(gate) = task.step {
                let mut bits = bits.iter();
                gates.push(gate.map(|_| bits.next().expect("one input for each operand").as_ref()));
            }
        }
        Ok(if gates.is_empty() {
            let selectors =
                selector_steps(engine).lift(&bits.iter().flatten().map(Cow::as_ref).collect::<Vec<_>>())?;
            selectors.into_iter().map(|selector| Value::Selector(Arc::new(selector))).collect()
        } else {
            let steps = engine.gate_steps().expect("the plan was made for this engine");
            steps.gates(&gates).into_iter().map(|bit| Value::Bit(Arc::new(bit))).collect()
        })
    }

    fn bit(&self, engine: &E, index: usize, operand: Operand) -> Cow<'_, E::Bit> {
        match &self.inputs[index] {
            Value::Bit(bit) if operand.is_negated() => Cow::Owned(engine.not(bit)),
            Value::Bit(bit) => Cow::Borrowed(bit),
            _ => unreachable!("the plan is sound"),
        }
    }

    fn selector(&self, index: usize) -> &E::Selector {
        match &self.inputs[index] {
            Value::Selector(selector) => selector,
            _ => unreachable!("the plan is sound"),
        }
    }
}
