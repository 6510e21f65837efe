//! The rules for putting a value of one type where another is wanted.

use juliet_diagnostic::{Diagnostic, Hint, Setting, Span};
use juliet_jal::{Opcode, Operation};

use super::Checker;
use crate::Dialect;
use crate::fold::wrap;
use crate::program::{Expr, ExprKind};
use crate::syntax::tree::{self, LiteralForm, TypeName};
use crate::types::{Sign, Type};

/// What an encrypted operation asks of a plaintext operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// Nothing: it is taken modulo 2^K.
    Modulo,
    /// That it lie in the encrypted type's range.
    InRange,
    /// The same, in a test of equality, where only the bits matter.
    Equatable,
    /// That it fit K bits, signed or unsigned.
    Fits,
}

impl<'a> Checker<'a, '_> {
    /// Reports an error, or in the lenient dialect a warning; says whether the program may go on.
    pub(super) fn tolerate(&mut self, span: Span, fault: Diagnostic, warning: &str) -> bool {
        let is_lenient = self.options.dialect == Dialect::Lenient;
        let milder = |fault: Diagnostic| Diagnostic { hint: fault.hint, ..Diagnostic::warning(warning) };
        self.report.add(span, if is_lenient { milder(fault) } else { fault });
        is_lenient
    }

    /// A value to be stored in something of type `ty`.
    pub(super) fn value_for(&mut self, syntax: &'a tree::Expr<'a>, ty: Type) -> Expr {
        match &syntax.kind {
            tree::ExprKind::ArrayLiteral(None, elements) => {
                return self.array_literal(ty, elements, syntax.span);
            }
            tree::ExprKind::Switch(subject, cases) => {
                return self.switch_expression(subject, cases, Some(ty), syntax.span);
            }
            _ => {}
        }
        let value = self.operand(syntax);
        self.coerce(value, ty)
    }

    pub(super) fn coerce(&mut self, value: Expr, ty: Type) -> Expr {
        let span = value.span;
        match ty.sign() {
            _ if ty.is_unknown() || value.ty.is_unknown() => return Expr::unknown(span),
            Some(sign) if value.ty.is_encrypted() => return reinterpret(value, sign),
            Some(sign) if value.ty.is_plain_scalar() && self.is_hidden() => {
                return self.encrypt(value, sign, span);
            }
            Some(sign) if value.ty.is_plain_scalar() => {
                let name = sign.type_name();
                let fault = Diagnostic::error(format!("a plaintext value cannot be put into an `{name}`"))
                    .note("the server can read it, so it would be no secret")
                    .hint(format!(
                        "take a secret from `PrivateTape.read()`, or write `{name}.of({})` if a public value is meant",
                        self.quote(span)
                    ));
                let warning =
                    format!("this plaintext value is taken as `{name}.of(...)`; the server can read it");
                let is_tolerated = self.tolerate(span, fault, &warning);
                return if is_tolerated { self.encrypt(value, sign, span) } else { Expr::unknown(span) };
            }
            _ => {}
        }
        let value = self.narrow(value);
        if self.table.is_subtype(value.ty, ty) {
            return value;
        }
        if self.fits((value.ty, value.constant()), ty) {
            return Expr { ty, ..value };
        }
        if self.table.converts(value.ty, ty) {
            return self.object_of(value);
        }
        if value.ty.is_encrypted() && ty.is_plain_scalar() {
            return self.reveal(value, ty);
        }
        if value.ty == Type::TEXT {
            return self.report_text(span);
        }
        // The arms may have several types in common.
        if value.ty.class().and(ty.class()).is_some()
            && let ExprKind::Choose(parts) = value.kind
        {
            let [condition, then, otherwise] = *parts;
            let parts = [condition, self.coerce(then, ty), self.coerce(otherwise, ty)];
            return Expr::new(ExprKind::Choose(Box::new(parts)), ty, span);
        }
        let (wanted, found) = (self.table.describe(ty), self.table.describe(value.ty));
        let hint = match (ty, value.ty) {
            (Type::BOOLEAN, Type::INT) => "compare it, as in `x != 0`".into(),
            (Type::INT, Type::BOOLEAN) => "write `b ? 1 : 0`".into(),
            _ if self.table.converts(ty, value.ty) || (ty.is_integer() && value.ty.is_integer()) => {
                format!("cast it: `({wanted}) {}`", self.quote(span))
            }
            _ if ty.dimensions > 0 && value.ty.dimensions == ty.dimensions => {
                format!("arrays do not convert: copy the elements into a new `{wanted}`")
            }
            _ => format!("give a value of type `{wanted}`"),
        };
        self.report.error(span, format!("expected `{wanted}`, found `{found}`"), hint);
        Expr::unknown(span)
    }

    /// The source of a short expression, for a hint.
    pub(super) fn quote(&self, span: Span) -> String {
        let text = self.report.sources.text(span);
        if text.len() <= 30 && !text.contains('\n') { text } else { "..." }.into()
    }

    /// An encrypted value where a plaintext one is wanted.
    pub(super) fn reveal(&mut self, value: Expr, ty: Type) -> Expr {
        if self.is_hidden() {
            return self.as_plain(value, ty);
        }
        let (span, name) = (value.span, self.table.describe(ty));
        let fault = Diagnostic::error(format!("an encrypted value cannot be put into a plaintext `{name}`"))
            .note("the server has no key to decrypt it")
            .hint(format!("declare what receives it as `{}`", self.table.describe(value.ty)));
        if !is_private_read(&value) || ty != Type::INT {
            self.report.add(span, fault);
        } else if self.tolerate(
            span,
            fault,
            "this private value is revealed, which only a simulation can run",
        ) {
            return Expr::new(ExprKind::Apply(Opcode::Reveal, vec![value]), ty, span);
        }
        Expr::unknown(span)
    }

    /// `EncInt.of` or `EncSigned.of`.
    pub(super) fn encrypt(&mut self, value: Expr, sign: Sign, span: Span) -> Expr {
        if value.ty.is_encrypted() {
            return reinterpret(value, sign);
        }
        let is_bits = self.is_negative_by_top_bit(&value);
        let value = self.beside_encrypted(value, sign, Demand::Fits);
        let word = Expr::new(ExprKind::Apply(Opcode::Constant, vec![value]), Type::encrypted(sign), span);
        if is_bits { self.as_bits(word) } else { word }
    }

    /// Whether this is a literal such as `0xffffff00`, which is negative with no minus sign.
    fn is_negative_by_top_bit(&self, value: &Expr) -> bool {
        let text = self.report.sources.text(value.span);
        let is_literal =
            || text.starts_with('0') && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        matches!(value.kind, ExprKind::Constant(..0)) && is_literal()
    }

    /// Tells the machine that the bits of an encrypted value are meant, whatever number they came from.
    pub(super) fn as_bits(&self, value: Expr) -> Expr {
        let (ty, span) = (value.ty, value.span);
        if self.is_hidden() || !ty.is_encrypted() {
            return value;
        }
        Expr::new(ExprKind::Apply(Opcode::Bits, vec![value]), ty, span)
    }

    /// A value that draws no warning under `@SuppressWarnings("wrap")`.
    pub(super) fn unwatched_if_wrapping(&self, value: Expr) -> Expr {
        if self.frame.wraps { self.as_bits(value) } else { value }
    }

    /// What to write for a constant that fits a word, but not the type beside it.
    fn other_sign_hint(&self, operand: &Expr, value: i128, demand: Demand) -> String {
        let bits = self.widths.word;
        let most = *Sign::Signed.range(bits).end();
        let (mut hint, same_bits) = if value < 0 {
            let hint = format!(
                "every `EncInt` is greater than {value}; if the other side can be negative, declare it \
                 `EncSigned`, and raise the word size if it can also pass {most}"
            );
            (hint, value + (1 << bits))
        } else {
            let hint = format!(
                "every `EncSigned` is less than {value}; raise the word size, or declare the other side \
                 `EncInt` if it is never negative"
            );
            (hint, value - (1 << bits))
        };
        let is_bits = demand == Demand::Equatable || self.is_negative_by_top_bit(operand);
        if is_bits && bits <= self.widths.int {
            hint += &format!("; for the word with these bits, write {same_bits}");
        }
        hint
    }

    /// Vets an operand of an encrypted operation. The machine vets those that are not constants.
    pub(super) fn beside_encrypted(&mut self, operand: Expr, sign: Sign, demand: Demand) -> Expr {
        let (span, bits) = (operand.span, self.widths.word);
        let value = match operand.kind {
            ExprKind::Constant(value) => value.into(),
            ExprKind::Wide(value) => value,
            _ => return operand,
        };
        let fitting = *Sign::Signed.range(bits).start()..=*Sign::Unsigned.range(bits).end();
        let allowed = match demand {
            Demand::Modulo => i128::MIN..=i128::MAX,
            Demand::InRange | Demand::Equatable => sign.range(bits),
            Demand::Fits => fitting.clone(),
        };
        if !allowed.contains(&value) {
            let name = sign.type_name();
            let hint = match fitting.contains(&value) {
                true => self.other_sign_hint(&operand, value, demand).into(),
                false => Hint::about([Setting::WordSize], "use a smaller value, or raise the word size"),
            };
            let what = if demand == Demand::Fits { "an encrypted word".into() } else { format!("`{name}`") };
            let (low, high) = allowed.into_inner();
            let message =
                format!("{value} does not fit {what}, which at {bits} bits runs from {low} to {high}");
            self.report.error(span, message, hint);
            return Expr::unknown(span);
        }
        if operand.constant().is_some() || bits > self.widths.int {
            return self.narrow(operand);
        }
        let word = Expr::new(ExprKind::Constant(wrap(value, bits)), Type::INT, span);
        let word = Expr::new(ExprKind::Apply(Opcode::Constant, vec![word]), Type::encrypted(sign), span);
        if value < 0 { word } else { self.as_bits(word) }
    }

    pub(super) fn literal(&self, tree::Literal { value, form }: tree::Literal, span: Span) -> Expr {
        let (ty, sign) = match form {
            LiteralForm::Character if self.is_plain() => (Some(Type::CHAR), Sign::Unsigned),
            LiteralForm::Decimal | LiteralForm::Character => (Some(Type::INT), Sign::Signed),
            LiteralForm::Bits => (Some(Type::INT), Sign::Unsigned),
            LiteralForm::Long => (self.primitive("long"), Sign::Signed),
            LiteralForm::LongBits => (self.primitive("long"), Sign::Unsigned),
        };
        match ty.map(|ty| (ty, self.widths.of(ty).1)).filter(|&(_, bits)| sign.range(bits).contains(&value)) {
            Some((Type::CHAR, _)) => Expr::number(value as i64, Type::CHAR, span),
            Some((ty, bits)) => Expr::number(wrap(value, bits), ty, span),
            None => Expr::new(ExprKind::Wide(value), Type::INT, span),
        }
    }

    /// Refuses a literal that no `int` can hold.
    pub(super) fn narrow(&mut self, operand: Expr) -> Expr {
        let ExprKind::Wide(value) = operand.kind else { return operand };
        let (span, bits) = (operand.span, self.widths.int);
        let (low, high) = Sign::Signed.range(bits).into_inner();
        if self.is_plain() {
            let hint = "a `long` has an `L` after it, and is below 2^63";
            self.report.error(span, format!("{value} is too large for its type"), hint);
        } else if (low..=high).contains(&value) {
            self.report.unsupported(
                span,
                "`long`",
                Hint::about([Setting::IntSize], "drop the `L`, and set the size of `int` to 64"),
            );
        } else {
            let message =
                format!("{value} does not fit `int`, which at {bits} bits runs from {low} to {high}");
            let hint = match Sign::Unsigned.range(bits).contains(&value) {
                true => format!("write `{value:#x}` for the `int` with these bits").into(),
                false => {
                    Hint::about([Setting::IntSize], "use a smaller value, or raise the size of an `int`")
                }
            };
            self.report.error(span, message, hint);
        }
        Expr::unknown(span)
    }

    /// A `boolean` or an encrypted value.
    pub(super) fn condition(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        let value = self.value(syntax);
        if value.ty.is_encrypted() { value } else { self.coerce(value, Type::BOOLEAN) }
    }

    /// An `int` that the server must know.
    pub(super) fn plain_int(&mut self, syntax: &'a tree::Expr<'a>, what: &str, hint: &str) -> Expr {
        let value = self.value(syntax);
        self.known_int(value, what, hint)
    }

    pub(super) fn known_int(&mut self, value: Expr, what: &str, hint: &str) -> Expr {
        if value.ty.is_encrypted() && !self.is_hidden() {
            self.report.error(value.span, format!("{what} must be plaintext, and this is encrypted"), hint);
            return Expr::unknown(value.span);
        }
        self.coerce(value, Type::INT)
    }

    /// As `coerce`, but an integer is cut to fit.
    pub(super) fn force(&mut self, value: Expr, ty: Type) -> Expr {
        let value = if ty.is_integer() { self.narrow(value) } else { value };
        if ty.is_integer() && value.ty.is_integer() {
            self.cast_integer(value, ty)
        } else {
            self.coerce(value, ty)
        }
    }

    pub(super) fn cast(&mut self, ty: TypeName<'a>, inner: &'a tree::Expr<'a>, span: Span) -> Expr {
        let (ty, value) = (self.resolve_type(ty), self.operand(inner));
        if ty.is_reference() && value.ty.is_reference() && self.table.may_overlap(ty, value.ty) {
            return self.cast_reference(value, ty, span);
        }
        let kind = match self.force(value, ty) {
            failed if failed.ty.is_unknown() => return failed,
            value if ty == Type::ENC_INT => self.as_bits(value).kind,
            value => value.kind,
        };
        Expr::new(kind, ty, span)
    }
}

pub(super) fn is_private_read(value: &Expr) -> bool {
    value.ty == Type::ENC_INT
        && matches!(value.uncast().kind, ExprKind::Apply(Opcode::ReadPrivate | Opcode::SeekPrivate, _))
}

/// Keeps the bits of an encrypted value and changes its type.
pub(super) fn reinterpret(mut value: Expr, sign: Sign) -> Expr {
    if sign == Sign::Signed {
        judge_wraps_as_signed(&mut value);
    }
    Expr { ty: Type::encrypted(sign), ..value }
}

/// In `EncSigned d = a - b` a negative result is meant, so it draws no warning.
fn judge_wraps_as_signed(value: &mut Expr) {
    let ExprKind::Apply(opcode, operands) = &mut value.kind else { return };
    *opcode = match *opcode {
        Opcode::Encrypted(Operation::Add) => Opcode::Encrypted(Operation::AddSigned),
        Opcode::Encrypted(Operation::Sub) => Opcode::Encrypted(Operation::SubSigned),
        Opcode::Encrypted(Operation::Mul) => Opcode::Encrypted(Operation::MulSigned),
        Opcode::Bits => Opcode::Bits,
        _ => return,
    };
    operands.iter_mut().for_each(judge_wraps_as_signed);
}
