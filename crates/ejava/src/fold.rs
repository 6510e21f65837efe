//! Plaintext arithmetic at compile time, for constants and the optimiser.

use juliet_jal::Operation;

/// The signed number that the low `bits` of a value stand for.
pub fn wrap(value: i128, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

/// The machine's result on `int`s of `bits` bits; nothing where it would stop with an error.
/// An operation on one value ignores `b`.
pub fn fold(operation: Operation, a: i64, b: i64, bits: u32) -> Option<i64> {
    use Operation::*;
    let unsigned = a as u64 & u64::MAX >> (64 - bits);
    let count = b as u32 % bits.max(32);
    let rotate_left = |turn: u32| (i128::from(unsigned) << turn) | (i128::from(unsigned) >> (bits - turn));
    let turn = b as u32 % bits;
    let overflows = |exact: i128| i128::from(i128::from(wrap(exact, bits)) != exact);
    let (a, b) = (i128::from(a), i128::from(b));
    let exact = match operation {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        MulHighSigned => (a * b) >> bits,
        DivSigned => a.checked_div(b)?,
        RemSigned => a.checked_rem(b)?,
        Negate => -a,
        Abs => a.abs(),
        MinSigned => a.min(b),
        MaxSigned => a.max(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        ShiftLeft => a << count,
        ShiftRight => (unsigned >> count).into(),
        ShiftRightSigned => a >> count,
        RotateLeft => rotate_left(turn),
        RotateRight => rotate_left((bits - turn) % bits),
        ReverseBits => (unsigned.reverse_bits() >> (64 - bits)).into(),
        ReverseBytes => (unsigned.swap_bytes() >> (64 - bits)).into(),
        CountOnes => unsigned.count_ones().into(),
        SignExtend => wrap(a, bits.min(b as u32)).into(),
        Equal => (a == b).into(),
        NotEqual => (a != b).into(),
        LessSigned => (a < b).into(),
        LessOrEqualSigned => (a <= b).into(),
        GreaterSigned => (a > b).into(),
        GreaterOrEqualSigned => (a >= b).into(),
        AddOverflow => overflows(a + b),
        SubOverflow => overflows(a - b),
        MulOverflow => overflows(a * b),
        _ => return None,
    };
    Some(wrap(exact, bits))
}

/// The plaintext comparison that holds exactly when this one does not.
pub fn opposite(comparison: Operation) -> Option<Operation> {
    use Operation::*;
    Some(match comparison {
        Equal => NotEqual,
        NotEqual => Equal,
        LessSigned => GreaterOrEqualSigned,
        GreaterOrEqualSigned => LessSigned,
        GreaterSigned => LessOrEqualSigned,
        LessOrEqualSigned => GreaterSigned,
        _ => return None,
    })
}
