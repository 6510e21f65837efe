//! The subroutines for what the processor has no instruction for. One is in the ROM only if it is called.

use juliet_jal::Operation::*;
use juliet_params::mask;

use super::code::{Cell, Code, Label, ONE, UNUSED, X, Y, Z, ZERO};
use crate::instruction::Op;

/// Each takes X and Y, and gives Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    /// Leaves the remainder in X. A divisor of zero gives all ones.
    Divide,
    DivideSigned,
    MultiplyHigh,
    MultiplyHighSigned,
}

const U: Cell = Cell::Scratch(3);
const V: Cell = Cell::Scratch(4);
const W: Cell = Cell::Scratch(5);

impl Code {
    pub fn call(&mut self, routine: Routine, a: Cell, b: Cell) {
        self.copy(X, a);
        self.copy(Y, b);
        self.emit(Op::Call, Label::Routine(routine), UNUSED, UNUSED);
        if !self.routines.contains(&routine) {
            self.routines.push(routine);
        }
    }

    pub fn append_routines(&mut self) {
        let mut done = 0;
        while let Some(&routine) = self.routines.get(done) {
            self.place(Label::Routine(routine));
            match routine {
                Routine::Divide => self.divide(),
                Routine::DivideSigned => self.divide_signed(),
                Routine::MultiplyHigh => self.multiply_high(),
                Routine::MultiplyHighSigned => self.multiply_high_signed(),
            }
            self.emit(Op::Return, UNUSED, UNUSED, UNUSED);
            done += 1;
        }
    }

    /// Long division, which takes as many turns as the quotient has bits.
    fn divide(&mut self) {
        let [align, subtract] = [(); 2].map(|()| self.new_label());
        self.copy(Z, self.constant(u64::MAX));
        self.unless(Equal, Y, ZERO, |code| {
            code.copy(U, ONE);
            code.compute(ShiftRight, Z, X, ONE);
            code.place(align);
            code.unless(Less, Z, Y, |code| {
                code.compute(AddWrapping, Y, Y, Y);
                code.compute(AddWrapping, U, U, U);
                code.jump(align);
            });
            code.copy(Z, ZERO);
            code.place(subtract);
            code.unless(Less, X, Y, |code| {
                code.compute(SubWrapping, X, X, Y);
                code.compute(Or, Z, Z, U);
            });
            code.compute(ShiftRight, Y, Y, ONE);
            code.compute(ShiftRight, U, U, ONE);
            code.branch(NotEqual, U, ZERO, subtract);
        });
    }

    fn divide_signed(&mut self) {
        for (sign, word) in [(V, X), (W, Y)] {
            self.compute(ShiftRightSigned, sign, word, self.top());
            self.negate_if(word, sign);
        }
        // All ones, from a divisor of zero, keep their sign.
        self.unless(Equal, Y, ZERO, |code| code.compute(Xor, W, W, V));
        self.call(Routine::Divide, X, Y);
        self.negate_if(Z, W);
        self.negate_if(X, V);
    }

    /// `sign` is zero or all ones.
    fn negate_if(&mut self, word: Cell, sign: Cell) {
        self.compute(Xor, word, word, sign);
        self.compute(SubWrapping, word, word, sign);
    }

    /// By halves, whose products fit a word.
    fn multiply_high(&mut self) {
        let half = self.word_bits / 2;
        let (shift, low) = (Cell::Constant(half.into()), Cell::Constant(mask(half)));
        for (operation, result, a, b) in [
            (ShiftRight, U, X, shift),
            (And, X, X, low),
            (ShiftRight, V, Y, shift),
            (And, Y, Y, low),
            (MulWrapping, Z, X, Y),
            (ShiftRight, Z, Z, shift),
            (MulWrapping, Y, U, Y),
            (AddWrapping, Y, Y, Z),
            (MulWrapping, X, X, V),
            (And, Z, Y, low),
            (AddWrapping, X, X, Z),
            (ShiftRight, X, X, shift),
            (ShiftRight, Y, Y, shift),
            (MulWrapping, Z, U, V),
            (AddWrapping, Z, Z, X),
            (AddWrapping, Z, Z, Y),
        ] {
            self.compute(operation, result, a, b);
        }
    }

    /// Read as unsigned, a negative factor is 2^K too large, which adds the other factor to the high half.
    fn multiply_high_signed(&mut self) {
        for (excess, factor, other) in [(W, X, Y), (Z, Y, X)] {
            self.compute(ShiftRightSigned, excess, factor, self.top());
            self.compute(And, excess, excess, other);
        }
        self.compute(AddWrapping, W, W, Z);
        self.call(Routine::MultiplyHigh, X, Y);
        self.compute(SubWrapping, Z, Z, W);
    }
}
