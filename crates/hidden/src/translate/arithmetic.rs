//! JAL's operations, in terms of those that the processor has.

use juliet_jal::Operation::{self, *};
use juliet_params::mask;

use super::code::{Cell, Code, X, Y, Z, ZERO};
use super::routines::Routine;

/// The processor's test for a comparison, and its operands in the order that it takes them.
pub(super) fn comparison(operation: Operation, a: Cell, b: Cell) -> Option<(Operation, Cell, Cell)> {
    Some(match operation {
        Equal | EqualSigned | SubZero => (Equal, a, b),
        NotEqual | NotEqualSigned => (NotEqual, a, b),
        Less | SubCarry => (Less, a, b),
        GreaterOrEqual | LessSigned | GreaterOrEqualSigned => (operation, a, b),
        Greater => (Less, b, a),
        LessOrEqual => (GreaterOrEqual, b, a),
        GreaterSigned => (LessSigned, b, a),
        LessOrEqualSigned => (GreaterOrEqualSigned, b, a),
        _ => return None,
    })
}

impl Code {
    /// Any operation but those on bit fields. One that takes a single operand ignores `b`.
    pub fn operate(&mut self, operation: Operation, result: Cell, a: Cell, b: Cell) {
        let (ones, top) = (self.constant(u64::MAX), self.top());
        let mut first = |operation, a, b| {
            self.operate(operation, X, a, b);
            X
        };
        let (operation, a, b) = match operation {
            Add | AddSigned => (AddWrapping, a, b),
            Sub | SubSigned => (SubWrapping, a, b),
            Mul | MulSigned => (MulWrapping, a, b),
            ShiftLeftSigned | ShiftLeftWrapping => (ShiftLeft, a, b),
            ShiftRightWrapping => (ShiftRight, a, b),
            Negate => (SubWrapping, ZERO, a),
            Not => (Xor, a, ones),
            Abs => (MaxSigned, a, first(Negate, a, a)),
            Nand => (Xor, first(And, a, b), ones),
            Nor => (Xor, first(Or, a, b), ones),
            Xnor => (Xor, first(Xor, a, b), ones),
            OrNot => (Or, a, first(Not, b, b)),
            AddNegative => (ShiftRight, first(Add, a, b), top),
            SubNegative => (ShiftRight, first(Sub, a, b), top),
            MulNegative => (ShiftRight, first(Mul, a, b), top),
            AddZero => (Equal, first(Add, a, b), ZERO),
            MulZero => (Equal, first(Mul, a, b), ZERO),
            AddCarry => (Less, first(Add, a, b), a),
            MulCarry => (NotEqual, self.run(Routine::MultiplyHigh, a, b), ZERO),
            MulOverflow => {
                let high = self.run(Routine::MultiplyHighSigned, a, b);
                self.compute(MulWrapping, X, a, b);
                self.compute(ShiftRightSigned, X, X, top);
                (NotEqual, high, X)
            }
            MulHigh => (Or, self.run(Routine::MultiplyHigh, a, b), ZERO),
            MulHighSigned => (Or, self.run(Routine::MultiplyHighSigned, a, b), ZERO),
            Div | DivSigned | Rem | RemSigned => self.division(operation, a, b),
            _ => comparison(operation, a, b).unwrap_or((operation, a, b)),
        };
        self.compute(operation, result, a, b);
    }

    fn run(&mut self, routine: Routine, a: Cell, b: Cell) -> Cell {
        self.call(routine, a, b);
        Z
    }

    /// Emits all but the last instruction, and gives that.
    fn division(&mut self, operation: Operation, a: Cell, b: Cell) -> (Operation, Cell, Cell) {
        let power = match b {
            Cell::Constant(divisor) if divisor.is_power_of_two() => divisor.ilog2(),
            _ => self.word_bits,
        };
        if power >= self.word_bits - 1 {
            let routine =
                if matches!(operation, Div | Rem) { Routine::Divide } else { Routine::DivideSigned };
            let quotient = self.run(routine, a, b);
            return (Or, if matches!(operation, Div | DivSigned) { quotient } else { X }, ZERO);
        }
        let (shift, low) = (Cell::Constant(power.into()), Cell::Constant(mask(power)));
        match operation {
            Div => return (ShiftRight, a, shift),
            Rem => return (And, a, low),
            _ => {}
        }
        // A negative dividend is biased so that the shift rounds toward zero.
        self.compute(ShiftRightSigned, X, a, self.top());
        self.compute(And, X, X, low);
        self.compute(AddWrapping, Y, a, X);
        if operation == DivSigned {
            return (ShiftRightSigned, Y, shift);
        }
        self.compute(And, Y, Y, low);
        (SubWrapping, Y, X)
    }

    /// Replaces `width` bits of `word`, from bit `low` up, with the lowest of `field`.
    pub fn insert_field(&mut self, word: Cell, field: Cell, low: u64, width: u64) {
        let place = mask(width as u32) << low;
        if field == ZERO {
            return self.compute(And, word, word, self.constant(!place));
        }
        self.compute(ShiftLeft, X, field, Cell::Constant(low));
        self.compute(Xor, X, X, word);
        self.compute(And, X, X, Cell::Constant(place));
        self.compute(Xor, word, word, X);
    }
}
