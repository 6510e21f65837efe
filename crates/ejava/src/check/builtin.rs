//! The built-in classes: tapes, output, `Math` and `Integer`.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::name::Resolved;
use super::operator::{Family, Rule};
use crate::fold::wrap;
use crate::program::{Expr, ExprKind};
use crate::syntax::tree::{self, Name};
use crate::types::{Sign, Type};

#[derive(Clone, Copy)]
enum Function {
    Read(Opcode, Type),
    Seek(Opcode, Type),
    Print,
    Answer,
    Of(Sign),
    Unary(Operation),
    Binary(Rule),
}

static FUNCTIONS: [(&str, &str, Function); 20] = {
    use Family::{Ordered, Shift, Test};
    use Function::*;
    use Operation::*;
    [
        ("PrivateTape", "read", Read(Opcode::ReadPrivate, Type::ENC_INT)),
        ("PrivateTape", "seek", Seek(Opcode::SeekPrivate, Type::ENC_INT)),
        ("PublicTape", "read", Read(Opcode::ReadPublic, Type::INT)),
        ("PublicTape", "seek", Seek(Opcode::SeekPublic, Type::INT)),
        ("System.out", "println", Print),
        ("Processor", "answer", Answer),
        ("EncInt", "of", Of(Sign::Unsigned)),
        ("EncSigned", "of", Of(Sign::Signed)),
        ("Math", "min", Binary(Rule(Ordered, Min, MinSigned))),
        ("Math", "max", Binary(Rule(Ordered, Max, MaxSigned))),
        ("Math", "abs", Unary(Abs)),
        ("Math", "multiplyHigh", Binary(Rule(Ordered, MulHigh, MulHighSigned))),
        ("Math", "addOverflows", Binary(Rule(Test, AddCarry, AddOverflow))),
        ("Math", "subtractOverflows", Binary(Rule(Test, SubCarry, SubOverflow))),
        ("Math", "multiplyOverflows", Binary(Rule(Test, MulCarry, MulOverflow))),
        ("Integer", "rotateLeft", Binary(Rule(Shift, RotateLeft, RotateLeft))),
        ("Integer", "rotateRight", Binary(Rule(Shift, RotateRight, RotateRight))),
        ("Integer", "bitCount", Unary(CountOnes)),
        ("Integer", "reverse", Unary(ReverseBits)),
        ("Integer", "reverseBytes", Unary(ReverseBytes)),
    ]
};

pub(super) fn is_class(name: &str) -> bool {
    name == "System" || FUNCTIONS.iter().any(|row| row.0 == name)
}

/// The built-in class that has a method of this name.
pub(super) fn owner(method: &str) -> Option<&'static str> {
    FUNCTIONS.iter().find(|row| row.1 == method).map(|row| row.0)
}

impl<'a> Checker<'a, '_> {
    fn report_no_builtin(&mut self, class: &str, name: Name, span: Span) {
        let instead = match (class, name.text) {
            ("System", "exit") => "stop with `Processor.answer(x)`".into(),
            ("System", "arraycopy") => "copy the elements in a loop".into(),
            ("System", "in") => "take input from `PublicTape.read()` or `PrivateTape.read()`".into(),
            ("System" | "System.out", _) => "print one number a line with `System.out.println(x)`".into(),
            _ => {
                let names: Vec<_> = FUNCTIONS.iter().filter(|row| row.0 == class).map(|row| row.1).collect();
                format!("`{class}` has `{}()`", names.join("()`, `"))
            }
        };
        self.has_answer |= class == "Processor";
        self.report.unsupported(span, &format!("`{class}.{}`", name.text), &instead);
    }

    pub(super) fn builtin_field(&mut self, class: &str, name: Name, span: Span) -> Resolved<'a> {
        let (sign, bits) = match class {
            "Integer" => (Sign::Signed, self.widths.int),
            "EncSigned" => (Sign::Signed, self.widths.word),
            _ => (Sign::Unsigned, self.widths.word),
        };
        let int = |value| Expr::new(ExprKind::Constant(value), Type::INT, span);
        Resolved::Value(match (class, name.text) {
            ("System", "out") => return Resolved::Builtin("System.out"),
            ("Integer" | "EncInt" | "EncSigned", "SIZE") => int(bits.into()),
            ("Integer" | "EncInt" | "EncSigned", "MIN_VALUE" | "MAX_VALUE") => {
                let (low, high) = sign.range(bits).into_inner();
                let bound = wrap(if name.text == "MIN_VALUE" { low } else { high }, bits);
                if class == "Integer" { int(bound) } else { self.encrypted_bound(bound, sign, span) }
            }
            _ => {
                self.report_no_builtin(class, name, span);
                Expr::unknown(span)
            }
        })
    }

    /// Builds the bound by a shift, as an `int` may be too narrow to hold it.
    fn encrypted_bound(&self, bound: i64, sign: Sign, span: Span) -> Expr {
        let int = |value| Expr::new(ExprKind::Constant(value), Type::INT, span);
        let apply =
            |opcode, operands| Expr::new(ExprKind::Apply(opcode, operands), Type::encrypted(sign), span);
        let ones = self.as_bits(apply(Opcode::Constant, vec![int(-1)]));
        match bound {
            -1 => ones,
            0 => apply(Opcode::Constant, vec![int(0)]),
            1.. => apply(Opcode::Encrypted(Operation::ShiftRight), vec![ones, int(1)]),
            _ => apply(
                Opcode::Encrypted(Operation::ShiftLeftWrapping),
                vec![ones, int(i64::from(self.widths.word) - 1)],
            ),
        }
    }

    pub(super) fn builtin_call(
        &mut self,
        class: &str,
        name: Name,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let Some(&(_, _, function)) = FUNCTIONS.iter().find(|row| (row.0, row.1) == (class, name.text))
        else {
            self.report_no_builtin(class, name, Span { end: name.span.end, ..span });
            return self.abandon(arguments, span);
        };
        let apply = |opcode, operands, ty| Expr::new(ExprKind::Apply(opcode, operands), ty, span);
        match (function, arguments) {
            (Function::Read(opcode, ty), []) => apply(opcode, vec![], ty),
            (Function::Seek(opcode, ty), [index]) => {
                let hint = "read the tape into an array, and index that";
                apply(opcode, vec![self.plain_int(index, "a position on a tape", hint)], ty)
            }
            (Function::Print, []) => Expr::new(ExprKind::Constant(0), Type::VOID, span),
            (Function::Print, [value]) => {
                let value = self.value(value);
                self.output([Opcode::Print, Opcode::PrintSigned], value, span)
            }
            (Function::Answer, [value]) => {
                let value = self.value(value);
                self.answer(value, span)
            }
            (Function::Of(sign), [value]) => match self.operand(value) {
                value if value.ty.is_scalar() => self.encrypt(value, sign, span),
                value => self.coerce(value, Type::INT),
            },
            (Function::Unary(operation), [value]) => {
                let value = self.value(value);
                self.unary(&format!("{class}.{}", name.text), operation, value, span)
            }
            (Function::Binary(rule), [left, right]) => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.combine(&format!("{class}.{}", name.text), rule, left, right, span)
            }
            _ => {
                let (count, form) = match function {
                    Function::Read(..) => ("no argument", "()"),
                    Function::Binary(_) => ("two arguments", "(x, y)"),
                    _ => ("one argument", "(x)"),
                };
                self.has_answer |= matches!(function, Function::Answer);
                let name = format!("{class}.{}", name.text);
                self.report.error(span, format!("`{name}` takes {count}"), format!("write `{name}{form}`"));
                self.abandon(arguments, span)
            }
        }
    }

    pub(super) fn answer(&mut self, value: Expr, span: Span) -> Expr {
        self.has_answer = true;
        self.output([Opcode::Answer, Opcode::AnswerSigned], value, span)
    }

    fn output(&mut self, [unsigned, signed]: [Opcode; 2], value: Expr, span: Span) -> Expr {
        if !value.ty.is_scalar() && !value.ty.is_unknown() {
            let message = format!("only numbers can be output, not `{}`", self.table.describe(value.ty));
            self.report.error(value.span, message, "print its elements or fields one by one");
        }
        let opcode = if value.ty == Type::ENC_INT { unsigned } else { signed };
        Expr::new(ExprKind::Apply(opcode, vec![self.unwatched_if_wrapping(value)]), Type::VOID, span)
    }
}
