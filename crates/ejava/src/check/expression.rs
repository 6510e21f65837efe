//! Checks expressions: the dispatch over their kinds, assignments and arrays.

use juliet_diagnostic::{Hint, Setting, Span};

use super::Checker;
use super::convert::is_private_read;
use super::name::{Access, Resolved};
use crate::program::{Expr, ExprKind, Place, Yields};
use crate::syntax::tree::{self, ExprKind as Syntax, Operator, TypeName};
use crate::types::{Sign, Type};

impl<'a> Checker<'a, '_> {
    /// An expression that has a value.
    pub(super) fn value(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        let operand = self.operand(syntax);
        self.narrow(operand)
    }

    /// As `value`, but it may be a literal too wide for an `int`.
    pub(super) fn operand(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        let expr = self.expression(syntax);
        if expr.ty == Type::VOID {
            self.report.error(expr.span, "this call gives no value", "make it a statement of its own");
            return Expr::unknown(expr.span);
        }
        expr
    }

    pub(super) fn expression(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        let span = syntax.span;
        match &syntax.kind {
            Syntax::Error | Syntax::EnumConstant(..) => Expr::unknown(span),
            Syntax::Float => {
                self.report.unsupported(
                    span,
                    "floating-point numbers",
                    "use fixed point: write 1.25 as 125 hundredths",
                );
                Expr::unknown(span)
            }
            Syntax::Text(text) => self.text(text, span),
            Syntax::Switch(subject, cases) => self.switch_expression(subject, cases, None, span),
            Syntax::Integer(literal) => self.literal(*literal, span),
            Syntax::Boolean(value) => Expr::new(ExprKind::Constant((*value).into()), Type::BOOLEAN, span),
            Syntax::Null => Expr::new(ExprKind::Constant(0), Type::NULL, span),
            Syntax::This | Syntax::Super | Syntax::Name(_) | Syntax::Member(..) | Syntax::Index(..) => {
                let resolved = self.resolve(syntax, Access::Read);
                self.read(resolved, span)
            }
            Syntax::Call(object, name, arguments) => self.call(object.as_deref(), *name, arguments, span),
            Syntax::New(class, arguments) => self.new_object(*class, arguments, span),
            Syntax::NewArray(ty, lengths) => self.new_array(*ty, lengths, span),
            Syntax::ArrayLiteral(ty, elements) => {
                let ty = ty.map_or(Type::VOID, |ty| self.resolve_type(ty));
                self.array_literal(ty, elements, span)
            }
            Syntax::Cast(ty, inner) => self.cast(*ty, inner, span),
            Syntax::InstanceOf(inner, pattern) => self.instance_of(inner, **pattern, span),
            Syntax::Prefix(prefix, inner) => {
                let inner = self.value(inner);
                self.prefix(*prefix, inner, span)
            }
            Syntax::Binary(operator @ (Operator::AndAlso | Operator::OrElse), left, right) => {
                self.short_circuit(*operator, left, right, span)
            }
            Syntax::Binary(operator, left, right) => {
                let (left, right) = (self.summand(left), self.summand(right));
                if *operator == Operator::Add && (left.ty == Type::TEXT || right.ty == Type::TEXT) {
                    let (left, right) = (self.narrow(left), self.narrow(right));
                    return self.concatenate(left, right, span);
                }
                self.binary(*operator, left, right, span)
            }
            Syntax::Conditional(parts) => self.conditional(parts, span),
            Syntax::Assign(None, target, value) => self.assign(target, value, span),
            Syntax::Assign(Some(operator), target, value) => {
                let (target, value) = (self.target(target), self.operand(value));
                self.update(target, *operator, value, Yields::New, span)
            }
            Syntax::Step(operator, yields, target) => {
                let target = self.target(target);
                self.update(
                    target,
                    *operator,
                    Expr::new(ExprKind::Constant(1), Type::INT, span),
                    *yields,
                    span,
                )
            }
        }
    }

    fn target(&mut self, syntax: &'a tree::Expr<'a>) -> Option<(Place, Type)> {
        let resolved = self.resolve(syntax, Access::Write);
        if let Resolved::Place(place, ty) = resolved {
            if let Place::Local(local) = place {
                self.note_write(local, syntax.span);
            }
            return Some((place, ty));
        }
        if !self.read(resolved, syntax.span).ty.is_unknown() {
            self.report.error(
                syntax.span,
                "this cannot be assigned to",
                "assign to a variable, field or element",
            );
        }
        None
    }

    fn assign(&mut self, target: &'a tree::Expr<'a>, value: &'a tree::Expr<'a>, span: Span) -> Expr {
        let target = self.target(target);
        let value = self.value_for(value, target.as_ref().map_or(Type::UNKNOWN, |&(_, ty)| ty));
        match target {
            Some((place, ty)) => Expr::new(ExprKind::Assign(place, Box::new(value)), ty, span),
            None => Expr::unknown(span),
        }
    }

    fn update(
        &mut self,
        target: Option<(Place, Type)>,
        operator: Operator,
        operand: Expr,
        yields: Yields,
        span: Span,
    ) -> Expr {
        let Some((place, ty)) = target else { return Expr::unknown(span) };
        let operand =
            if ty == Type::INT && is_private_read(&operand) { self.reveal(operand, ty) } else { operand };
        let value = self.binary(operator, Expr::new(ExprKind::Current, ty, span), operand, span);
        Expr::new(ExprKind::Update(place, Box::new(self.force(value, ty)), yields), ty, span)
    }

    pub(super) fn element_type(&mut self, array: &Expr) -> Type {
        array.ty.element().unwrap_or_else(|| {
            if !array.ty.is_unknown() {
                let message = format!("expected an array, found `{}`", self.table.describe(array.ty));
                self.report.error(array.span, message, "only arrays have elements");
            }
            Type::UNKNOWN
        })
    }

    pub(super) fn element(&mut self, array: Expr, index: Expr, access: Access, span: Span) -> Resolved<'a> {
        let element = self.element_type(&array);
        let needs_plain = element.is_reference() || (access == Access::Write && !element.is_encrypted());
        if !index.ty.is_encrypted() || (needs_plain && self.is_hidden()) {
            let index = self.coerce(index, Type::INT);
            let ty = if index.ty.is_unknown() { Type::UNKNOWN } else { element };
            return Resolved::Place(Place::Element(Box::new([array, index])), ty);
        }
        let (name, index) = (self.table.describe(array.ty), self.unwatched_if_wrapping(index));
        let ty = if element.is_encrypted() || element.is_unknown() {
            element
        } else if element.is_reference() {
            let hint = "keep the numbers in one flat array, and index it as `a[i * width + j]`";
            self.report.error(
                span,
                format!("an encrypted index cannot pick a reference out of `{name}`"),
                hint,
            );
            Type::UNKNOWN
        } else if access == Access::Write {
            let message = format!("an encrypted index cannot write to a plaintext `{name}`");
            self.report.error(
                span,
                message,
                "make it an `EncInt[]`, so that the server cannot see what changed",
            );
            Type::UNKNOWN
        } else {
            Type::ENC_INT
        };
        Resolved::Place(Place::Element(Box::new([array, index])), ty)
    }

    fn new_array(&mut self, ty: TypeName<'a>, lengths: &'a [tree::Expr<'a>], span: Span) -> Expr {
        let ty = self.resolve_type(ty);
        let hint = "allocate the largest length that can occur";
        let lengths = lengths.iter().map(|length| self.plain_int(length, "the length of an array", hint));
        Expr::new(ExprKind::NewArray(lengths.collect()), ty, span)
    }

    pub(super) fn array_literal(&mut self, ty: Type, elements: &'a [tree::Expr<'a>], span: Span) -> Expr {
        let most = *Sign::Signed.range(self.widths.int).end();
        if ty.dimensions == 0 && !ty.is_unknown() {
            let hint = "write `int[] a = {1, 2};`, or `new int[] {1, 2}`";
            self.report.error(span, "this list of elements has no array type", hint);
        } else if elements.len() as i128 > most {
            let message =
                format!("with {}-bit `int`s an array is limited to {most} elements", self.widths.int);
            self.report.error(span, message, Hint::about([Setting::IntSize], "raise the size of an `int`"));
        }
        let element = ty.element().unwrap_or(Type::UNKNOWN);
        let elements = elements.iter().map(|value| self.value_for(value, element)).collect();
        Expr::new(ExprKind::ArrayLiteral(elements), if element.is_unknown() { element } else { ty }, span)
    }
}
