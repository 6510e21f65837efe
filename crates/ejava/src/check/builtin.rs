//! The built-in classes: their constants, and those of their methods that are one instruction.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::name::Resolved;
use super::operator::{Family, Rule};
use super::scope::Named;
use super::text::text_of;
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

/// The built-in class that has a method of this name.
pub(super) fn owner(method: &str) -> Option<&'static str> {
    FUNCTIONS.iter().find(|row| row.1 == method).map(|row| row.0)
}

fn is_conversion_to_text(class: &str, method: &str) -> bool {
    match class {
        "String" => matches!(method, "format" | "valueOf"),
        _ => method.ends_with("String"),
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn builtin_class(&self, name: &'a str) -> Option<Named<'a>> {
        let is_builtin = match name {
            "Object" => return self.table.object.map(Named::Class),
            "StrictMath" => return Some(Named::Builtin("Math")),
            "Math" | "System" | "Arrays" | "Objects" => true,
            "String" => self.is_plain(),
            "PublicTape" | "PrivateTape" | "Processor" => !self.is_plain(),
            _ => self.unboxed(name).is_some(),
        };
        is_builtin.then_some(Named::Builtin(name))
    }

    /// The methods of a class that are one instruction.
    fn functions(&self, class: &str) -> impl Iterator<Item = (&'static str, Function)> {
        let class = if class == "Long" { "Integer" } else { class };
        let has_overflow_tests = !self.is_plain() || self.frame.template.is_some();
        let own = FUNCTIONS
            .iter()
            .filter(move |row| row.0 == class && (has_overflow_tests || !row.1.ends_with("Overflows")));
        own.map(|row| (row.1, row.2))
    }

    pub(super) fn has_builtin_method(&self, class: &str, name: &str) -> bool {
        self.functions(class).map(|row| row.0).chain(self.library_methods(class)).any(|own| own == name)
            || matches!((class, name), ("System", "arraycopy") | ("Objects", "equals" | "requireNonNull"))
    }

    pub(super) fn has_builtin_field(&self, class: &str, name: &str) -> bool {
        match name {
            "SIZE" | "BYTES" | "MIN_VALUE" | "MAX_VALUE" => {
                self.unboxed(class).is_some_and(|ty| ty != Type::BOOLEAN)
            }
            _ => class == "System" && (name == "out" || (name == "err" && self.is_plain())),
        }
    }

    fn report_no_builtin(&mut self, class: &str, name: Name, span: Span) {
        let instead = match (class, name.text) {
            ("String", _) => return drop(self.report_text(span)),
            ("System" | "System.out", _) if self.is_plain() => {
                "take inputs as parameters of the entry, and return the result".into()
            }
            ("System", "exit") => "stop with `Processor.answer(x)`".into(),
            ("System", "in") => "take input from `PublicTape.read()` or `PrivateTape.read()`".into(),
            ("System" | "System.out", _) => "print one number a line with `System.out.println(x)`".into(),
            ("Math", "pow") => "it is floating point: multiply in a loop, or shift for a power of two".into(),
            ("Math", "sqrt") => "it is floating point: compare `i * i` with the number".into(),
            ("Math", "signum") => "it is floating point: use `Integer.signum`".into(),
            ("Math", "floor" | "ceil" | "round") => "it is floating point: use `Math.floorDiv`".into(),
            ("Math", "log" | "log10") => {
                "it is floating point: use `Integer.numberOfLeadingZeros`, or divide in a loop".into()
            }
            ("Arrays", "stream" | "asList" | "setAll") => "write a loop over the array".into(),
            ("Short" | "Byte" | "Character" | "Arrays" | "Objects", _) => {
                "write it as a method of your own".into()
            }
            (_, "valueOf") => "use the number itself, with no box".into(),
            _ => {
                let mut names: Vec<_> =
                    self.functions(class).map(|row| row.0).chain(self.library_methods(class)).collect();
                names.dedup();
                format!("`{class}` has `{}()`", names.join("()`, `"))
            }
        };
        self.has_answer |= class == "Processor";
        self.report.unsupported(span, &format!("`{class}.{}`", name.text), &instead);
    }

    pub(super) fn builtin_field(&mut self, class: &str, name: Name, span: Span) -> Resolved<'a> {
        if !self.has_builtin_field(class, name.text) {
            self.report_no_builtin(class, name, span);
            return Resolved::Value(Expr::unknown(span));
        }
        let Some(ty) = self.unboxed(class) else { return Resolved::Named(Named::Builtin("System.out")) };
        let (sign, bits) = ty.sign().map_or(self.widths.of(ty), |sign| (sign, self.widths.word));
        let (low, high) = sign.range(bits).into_inner();
        let bound = if name.text == "MIN_VALUE" { low } else { high };
        Resolved::Value(match name.text {
            "SIZE" => Expr::number(bits.into(), Type::INT, span),
            "BYTES" => Expr::number((bits / 8).into(), Type::INT, span),
            _ if ty.is_encrypted() => self.encrypted_bound(wrap(bound, bits), sign, span),
            _ => Expr::number(bound as i64, ty, span),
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

    /// A method that is more than one instruction.
    fn compound_call(
        &mut self,
        class: &str,
        name: Name<'a>,
        syntax: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let mut arguments: Vec<_> = syntax.iter().map(|argument| self.summand(argument)).collect();
        match (class, name.text, arguments.len()) {
            ("System.out", "print" | "println" | "printf" | "format", _) if self.is_plain() => {
                self.show(text_of(arguments, span))
            }
            _ if self.is_plain() && is_conversion_to_text(class, name.text) => text_of(arguments, span),
            ("Arrays", "capacity", 1) if self.frame.template.is_some() => {
                let opcode = if self.is_plain() { Opcode::Capacity } else { Opcode::Length };
                Expr::new(ExprKind::Apply(opcode, arguments), Type::INT, span)
            }
            ("System", "arraycopy", _) => self.library_call("Arrays", name, arguments, span),
            ("Objects", "equals", 2) => {
                let (right, left) = (arguments.remove(1), arguments.remove(0));
                self.are_equal(left, right, span)
            }
            ("Objects", "requireNonNull", 1 | 2) => {
                let object = arguments.remove(0);
                self.require_object(object, arguments.pop(), span)
            }
            _ if self.library_methods(class).any(|own| own == name.text) => {
                self.library_call(class, name, arguments, span)
            }
            _ => {
                self.report_no_builtin(class, name, Span { end: name.span.end, ..span });
                Expr::unknown(span)
            }
        }
    }

    /// The first argument of a function, widened as Java's signature for it says.
    fn widened(&mut self, class: &str, name: Name, value: Expr) -> Expr {
        let wanted = if name.text == "multiplyHigh" && self.is_plain() {
            Some(Type::LONG)
        } else {
            self.unboxed(class)
        };
        match wanted {
            Some(ty) if value.ty.is_integer() && !matches!(value.kind, ExprKind::Wide(_)) => {
                self.coerce(value, ty)
            }
            _ => value,
        }
    }

    pub(super) fn builtin_call(
        &mut self,
        class: &str,
        name: Name<'a>,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let function = self.functions(class).find(|row| row.0 == name.text);
        let Some((_, function)) = function.filter(|_| !(self.is_plain() && class == "System.out")) else {
            return self.compound_call(class, name, arguments, span);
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
                let value = self.widened(class, name, value);
                self.unary(&format!("{class}.{}", name.text), operation, value, span)
            }
            (Function::Binary(rule), [left, right]) => {
                let (left, right) = (self.operand(left), self.operand(right));
                let left = self.widened(class, name, left);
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
