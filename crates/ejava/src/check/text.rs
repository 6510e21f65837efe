//! Checks `throw` and the prints of plain Java, which are all that takes a `String`.
//!
//! No text exists at run time. A constant one is an index among the checker's texts, and any other is only the
//! evaluation of its parts, which may throw.

use juliet_diagnostic::Span;
use juliet_jal::Opcode;

use super::scope::simple_name;
use super::{Checker, Frame};
use crate::limits::{MAX_ANCESTORS, MAX_MESSAGE_BYTES, MAX_TEXTS};
use crate::program::{Exception, Expr, ExprKind, If, Statement};
use crate::syntax::tree::{self, ExprKind as Syntax, Modifiers, Name, Operator, StatementKind};
use crate::types::{ClassId, Type};

/// Stands for a text that is not constant.
const UNKNOWN: i64 = -1;

/// For a name that is not a class of the program.
pub fn is_javas_exception(name: &str) -> bool {
    ["Exception", "Error", "Throwable"].iter().any(|ending| name.ends_with(ending))
}

/// A text that is made of these values.
pub fn text_of(parts: Vec<Expr>, span: Span) -> Expr {
    let unknown = Expr::number(UNKNOWN, Type::TEXT, span);
    if parts.is_empty() {
        unknown
    } else {
        Expr::new(ExprKind::Then(parts.into_iter().chain([unknown]).collect()), Type::TEXT, span)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn report_text(&mut self, span: Span) -> Expr {
        let what = if self.is_plain() { "`String` values" } else { "`String` or string literals" };
        let instead = self.replacement("String").expect("it has one");
        self.report.unsupported(span, what, instead);
        Expr::unknown(span)
    }

    pub(super) fn text(&mut self, text: &str, span: Span) -> Expr {
        if !self.is_plain() && self.frame.template.is_none() {
            return self.report_text(span);
        }
        if text.len() > MAX_MESSAGE_BYTES || self.texts.len() == MAX_TEXTS {
            return text_of(Vec::new(), span);
        }
        self.texts.push(text.into());
        Expr::number(self.texts.len() as i64 - 1, Type::TEXT, span)
    }

    /// How a constant reads in a text.
    fn spelling(&self, part: &Expr) -> Option<String> {
        let value = part.constant()?;
        match part.ty {
            Type::TEXT => self.texts.get(usize::try_from(value).ok()?).cloned(),
            Type::BOOLEAN => Some((value != 0).to_string()),
            Type::CHAR => char::from_u32(value as u32).map(String::from),
            ty => ty.is_integer().then(|| value.to_string()),
        }
    }

    pub(super) fn concatenate(&mut self, left: Expr, right: Expr, span: Span) -> Expr {
        match self.spelling(&left).zip(self.spelling(&right)) {
            Some((left, right)) => self.text(&(left + &right), span),
            None => text_of(vec![left, right], span),
        }
    }

    /// An operand of `+`. In a message, one that cannot be compiled is dropped.
    pub(super) fn summand(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        if !self.frame.is_in_message {
            return self.operand(syntax);
        }
        let (uses, needs) = (self.frame.uses.len(), self.frame.needs.len());
        self.report.hold();
        let value = self.value(syntax);
        if self.report.take_held().is_empty() && !value.ty.is_unknown() {
            return value;
        }
        self.frame.uses.truncate(uses);
        self.frame.needs.truncate(needs);
        text_of(Vec::new(), syntax.span)
    }

    fn message_parts(&mut self, arguments: &'a [tree::Expr<'a>]) -> Vec<Expr> {
        let around = std::mem::replace(&mut self.frame.is_in_message, true);
        let parts = arguments.iter().map(|argument| self.summand(argument)).collect();
        self.frame.is_in_message = around;
        parts
    }

    pub(super) fn throw(&mut self, thrown: &'a tree::Expr<'a>, span: Span) -> Statement {
        let statement = match &thrown.kind {
            _ if !self.is_plain() && self.frame.template.is_none() => {
                self.report.unsupported(
                    span,
                    "exceptions",
                    "return a value that says what went wrong, and test it",
                );
                Statement::Block(Vec::new())
            }
            Syntax::New(class, arguments) => self.throw_new(*class, arguments, thrown.span),
            _ => {
                self.report.unsupported(thrown.span, "an exception as a value", "write `throw new` here");
                Statement::Block(Vec::new())
            }
        };
        self.frame.is_reachable = false;
        statement
    }

    fn throw_new(&mut self, name: Name<'a>, arguments: &'a [tree::Expr<'a>], span: Span) -> Statement {
        let (class, parts) = (simple_name(name.text), self.message_parts(arguments));
        let text = |part: &Expr| (part.ty == Type::TEXT).then(|| part.constant().unwrap_or(UNKNOWN));
        let texts: Vec<_> = parts.iter().map(text).collect();
        let message = match self.find_type(name) {
            Some(own) if self.table.lineage(own).any(|class| self.table.classes[class].is_exception) => {
                self.message_passed_up(own, texts)
            }
            None if is_javas_exception(class) => texts.first().copied().flatten(),
            _ => {
                let hint = "throw one of Java's exceptions, or a class of yours that extends one";
                self.report.error(name.span, format!("`{class}` is not an exception"), hint);
                None
            }
        };
        let message = message.and_then(|text| self.spelling(&Expr::number(text, Type::TEXT, span)));
        let throw =
            Statement::Throw(Exception { class: class.into(), message: message.unwrap_or_default() }, span);
        Statement::Block(parts.into_iter().map(Statement::Expr).chain([throw]).collect())
    }

    /// `Objects.requireNonNull`
    pub(super) fn require_object(&mut self, object: Expr, message: Option<Expr>, span: Span) -> Expr {
        let (text, (first, again)) =
            (message.as_ref().and_then(|text| self.spelling(text)), self.frame.remember(object));
        let (null, ty) = (Expr::number(0, Type::NULL, span), first.ty);
        let condition = self.binary(Operator::Equal, self.frame.read(again, span), null, span);
        let then = Statement::Throw(
            Exception { class: "NullPointerException".into(), message: text.unwrap_or_default() },
            span,
        );
        let test = Statement::If(Box::new(If { condition, then, otherwise: None }));
        let all = [first].into_iter().chain(message).map(Statement::Expr).chain([test]).collect();
        Expr::new(
            ExprKind::After(Box::new(Statement::Block(all)), Box::new(self.frame.read(again, span))),
            ty,
            span,
        )
    }

    /// The text that an exception's constructors hand to Java's, given those arguments that are texts.
    /// The constructors do not run, since nothing can see the object.
    fn message_passed_up(&mut self, mut class: ClassId, mut texts: Vec<Option<i64>>) -> Option<i64> {
        // A constructor's own message may throw this exception again.
        if self.frame.is_in_message || !self.table.overloads(class, "getMessage").is_empty() {
            return None;
        }
        for _ in 0..MAX_ANCESTORS {
            let takes_them = |method: &&tree::Method| {
                let is_text = method.parameters.iter().map(|one| one.ty.name.text == "String");
                method.result.is_none() && is_text.eq(texts.iter().map(Option::is_some))
            };
            let mut constructors = self.table.classes[class].syntax.methods.iter().filter(takes_them);
            let (Some(constructor), None) = (constructors.next(), constructors.next()) else { return None };
            let StatementKind::Expr(first) = &constructor.body.as_ref()?.first()?.kind else { return None };
            let Syntax::Call(None, Name { text: callee @ ("this" | "super"), .. }, arguments) = &first.kind
            else {
                return None;
            };
            let around = std::mem::replace(&mut self.frame, Frame::new(class, Modifiers::default()));
            for (parameter, text) in constructor.parameters.iter().zip(texts) {
                let local = self.declare_local(parameter.name, text.map_or(Type::UNKNOWN, |_| Type::TEXT));
                self.frame.locals[local].constant = text;
            }
            let parts = self.message_parts(arguments);
            self.frame = around;
            texts = parts
                .iter()
                .map(|part| part.constant().filter(|&text| part.ty == Type::TEXT && text != UNKNOWN))
                .collect();
            match self.table.classes[class].parent {
                _ if *callee == "this" => {}
                Some(parent) => class = parent,
                None => return texts.first().copied().flatten(),
            }
        }
        None
    }

    /// Has the machine make sure that printing the value would show no secret. Nothing is printed.
    pub(super) fn show(&mut self, value: Expr) -> Expr {
        let Expr { kind, ty, span } = value;
        let kind = match kind {
            ExprKind::Then(parts) if ty == Type::TEXT => {
                ExprKind::Then(parts.into_iter().map(|part| self.show(part)).collect())
            }
            ExprKind::Choose(parts) if ty == Type::TEXT => {
                let [condition, then, otherwise] = *parts;
                ExprKind::Choose(Box::new([condition, self.show(then), self.show(otherwise)]))
            }
            kind if ty.dimensions > 0 => {
                return self.library_call(
                    "Arrays",
                    Name { text: "show", span },
                    vec![Expr::new(kind, ty, span)],
                    span,
                );
            }
            _ if ty.class().is_some() => {
                self.report.unsupported(span, "printing an object", "print its fields, or return it");
                return Expr::unknown(span);
            }
            kind => ExprKind::Apply(Opcode::Show, vec![Expr::new(kind, ty, span)]),
        };
        Expr::new(kind, Type::VOID, span)
    }
}
