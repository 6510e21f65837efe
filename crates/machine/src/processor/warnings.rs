//! A run's warnings: once a line, and only on the path that was chosen.

use juliet_circuit::Binary;
use juliet_params::Sign;
use rustc_hash::FxHashSet;

use super::Processor;
use crate::alu::Alu;
use crate::code::Slot;
use crate::program::Line;
use crate::state::Value;
use crate::{Warning, WarningKind};

#[derive(Default)]
pub(super) struct Warnings {
    seen: FxHashSet<(Line, WarningKind)>,
    list: Vec<Warning>,
}

impl Warnings {
    pub fn into_list(self) -> Vec<Warning> {
        self.list
    }
}

impl<A: Alu> Processor<'_, A> {
    /// Says whether the operation wrapped.
    #[inline]
    pub(super) fn watch_wrap(&mut self, op: Binary, sign: Sign, left: Slot, right: Slot) -> bool {
        // Without `.signed`, `eadd t0, t0, -1` and `eadd t0, t0, 40000` each mean what they say.
        let exact = |plain_sign: Sign| {
            let number = |slot| match self.get(slot) {
                Value::Plain(plain) | Value::Reference(plain) => {
                    Some(self.number(plain, self.bits_of(slot), plain_sign))
                }
                Value::Encrypted(word) => A::reveal(word).map(|word| sign.read(word, self.word_bits)),
            };
            let (a, b) = (number(left)?, number(right)?);
            let (symbol, result) = match op {
                Binary::Add => ('+', a + b),
                Binary::Sub => ('-', a - b),
                _ => ('*', a.wrapping_mul(b)),
            };
            let kept = sign.read(result as u64, self.word_bits);
            (kept != result).then_some((a, symbol, b, kept))
        };
        let other = if sign == Sign::Signed { Sign::Unsigned } else { Sign::Signed };
        if let Some((a, symbol, b, kept)) = exact(sign)
            && exact(other).is_some()
        {
            let bits = self.word_bits;
            let hint = match self.context.program.line_of(self.state.control.position) {
                Line::Origin(_) => {
                    "use EncSigned, wrap on purpose with @SuppressWarnings(\"wrap\"), or raise the word size"
                }
                Line::Text(_) => {
                    "write `eaddw`, `esubw` or `emulw` to wrap on purpose, or raise the word size"
                }
            };
            self.warn(WarningKind::Wrapped, Some(hint), || {
                let what = if op == Binary::Mul { "product" } else { "sum" };
                format!("this encrypted {what} wrapped: {a} {symbol} {b} gave {kept} in {bits} bits")
            });
            return true;
        }
        false
    }

    pub(super) fn watch_divisor(&mut self, divisor: A::Word) {
        if A::reveal(divisor) == Some(0) {
            self.warn(WarningKind::DivisionByZero, None, || {
                "this encrypted divisor was zero: a quotient is all ones, and a remainder the dividend".into()
            });
        }
    }

    pub(super) fn watch_index(&mut self, word: A::Word, sign: Sign, length: u64) {
        let Some(index) = A::reveal(word).map(|index| sign.read(index, self.word_bits)) else { return };
        if (0..length.into()).contains(&index) {
            self.watch_reading(word, sign, "index");
        } else {
            self.warn(WarningKind::IndexOutOfRange, Some("there it reads 0 and writes nothing"), || {
                format!("the encrypted index {index} was out of range for an array of length {length}")
            });
        }
    }

    pub(super) fn warn(
        &mut self,
        kind: WarningKind,
        hint: Option<&'static str>,
        message: impl FnOnce() -> String,
    ) {
        let (program, position) = (self.context.program, self.state.control.position);
        let chosen = self.state.guards.last().is_none_or(|guard| A::reveal(guard.chosen) != Some(0));
        if chosen && self.warnings.seen.insert((program.line_of(position), kind)) {
            let location = Some(program.locate(position));
            self.warnings.list.push(Warning { kind, message: message(), hint, location });
        }
    }
}
