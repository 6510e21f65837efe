//! Checks `switch`, as a statement and as an expression.

use juliet_diagnostic::Span;
use rustc_hash::FxHashSet;

use super::Checker;
use super::frame::Choice;
use super::table::Constant;
use crate::program::{Expr, ExprKind, Label, Statement, Switch};
use crate::syntax::tree;
use crate::types::Type;

/// The cases of a `switch`, checked.
struct Cases {
    subject: Expr,
    values: Vec<(i64, Label)>,
    default: Option<Label>,
    body: Vec<Statement>,
    /// A case can jump past the declaration of a variable that it uses, so they all start at zero.
    zeros: Vec<Statement>,
}

impl Cases {
    fn finish(self, after: Label) -> Statement {
        let Self { subject, values: cases, default, body, zeros: mut all } = self;
        let switch =
            Switch { subject, cases, default: default.unwrap_or(after), body: Statement::Block(body) };
        all.extend([Statement::Switch(Box::new(switch)), Statement::Label(after)]);
        Statement::Block(all)
    }
}

impl<'a> Checker<'a, '_> {
    fn subject(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        let subject = self.value(syntax);
        if subject.ty.enumeration().is_some() {
            return self.present(subject);
        }
        self.known_int(subject, "what `switch` tests", "use `oblivious if`, or index a table")
    }

    fn cases(&mut self, subject: Expr, syntax: &'a [tree::Case<'a>]) -> Cases {
        let (before, outer_names) = (self.frame.is_reachable, self.frame.scope_order.len());
        let (mut values, mut default, mut body, mut seen) =
            (Vec::new(), None, Vec::new(), FxHashSet::default());
        for case in syntax {
            let label = self.frame.labels.push(true);
            for value in &case.values {
                values.extend(self.case_value(value, subject.ty, &mut seen).map(|value| (value, label)));
            }
            if let Some(span) = case.default.filter(|_| default.replace(label).is_some()) {
                self.report.error(span, "this `switch` has two defaults", "remove one");
            }
            self.frame.is_reachable = before;
            body.push(Statement::Label(label));
            body.extend(self.statements(&case.body));
        }
        let declared = self.frame.scope_order[outer_names..].iter().map(|name| self.frame.in_scope[name]);
        let zeros = declared.map(|local| self.zero(local, subject.span)).collect();
        Cases { subject, values, default, body, zeros }
    }

    fn case_value(&mut self, syntax: &'a tree::Expr<'a>, ty: Type, seen: &mut FxHashSet<i64>) -> Option<i64> {
        let field = match (&syntax.kind, ty.enumeration()) {
            (tree::ExprKind::Name(name), Some(class)) => {
                self.table.field(class, name).map(|field| &self.table.fields[field])
            }
            // The subject has had its error, and may have been an enum.
            (tree::ExprKind::Name(_) | tree::ExprKind::Text(_), _) if ty.is_unknown() => return None,
            _ => None,
        };
        let value = match field.map(|field| (field.ty, field.constant)) {
            Some((own, Constant::Value(value))) if own == ty => Expr::number(value, ty, syntax.span),
            _ => self.value_for(syntax, if ty.enumeration().is_some() { ty } else { Type::INT }),
        };
        match value.constant() {
            Some(value) if seen.insert(value) => return Some(value),
            Some(value) => {
                let value =
                    if ty.enumeration().is_some() { self.quote(syntax.span) } else { value.to_string() };
                self.report.error(syntax.span, format!("the case {value} comes twice"), "remove one")
            }
            None if value.ty.is_unknown() => {}
            None => {
                self.report.error(syntax.span, "a case must be a constant", "use a literal or a `final int`")
            }
        }
        None
    }

    pub(super) fn switch(&mut self, subject: &'a tree::Expr<'a>, syntax: &'a [tree::Case<'a>]) -> Statement {
        let (subject, before) = (self.subject(subject), self.frame.is_reachable);
        let (cases, after) = self.breakable(None, None, |checker| checker.cases(subject, syntax));
        self.frame.is_reachable |= self.frame.labels[after] || (before && cases.default.is_none());
        cases.finish(after)
    }

    /// `wanted` is the type of what it is stored in.
    pub(super) fn switch_expression(
        &mut self,
        subject: &'a tree::Expr<'a>,
        syntax: &'a [tree::Case<'a>],
        wanted: Option<Type>,
        span: Span,
    ) -> Expr {
        let (subject, before) =
            (self.subject(subject), std::mem::replace(&mut self.frame.is_reachable, true));
        let (result, after) = (self.frame.hidden_local(Type::UNKNOWN), self.frame.labels.push(false));
        self.frame.choices.push(Choice {
            result,
            after,
            regions: self.frame.regions.len(),
            wanted,
            yielded: Vec::new(),
        });
        // No `break` or `continue` leaves it.
        let exits = std::mem::take(&mut self.frame.exits);
        let mut cases = self.scoped(|checker| checker.cases(subject, syntax));
        self.frame.exits = exits;
        let Choice { yielded, .. } = self.frame.choices.pop().expect("pushed above");
        if std::mem::replace(&mut self.frame.is_reachable, before) {
            self.report.error(span, "this `switch` can end without a value", "end every case with `yield`");
        }
        let constants = cases.subject.ty.enumeration().map(|class| self.table.classes[class].constants.len());
        if cases.default.is_none() && constants == Some(cases.values.len()) {
            cases.default = cases.values.pop().map(|(_, label)| label);
        }
        if cases.default.is_none() && !cases.subject.ty.is_unknown() {
            self.report.error(span, "this `switch` does not cover every value", "give it a `default`");
        }
        if yielded.iter().any(|(ty, _)| ty.is_unknown()) {
            return Expr::unknown(span);
        }
        // The values are stored as they stand, so no constant of an enum can be turned into its object.
        let stands =
            |ty: &Type| ty.class().is_none() || yielded.iter().all(|(own, _)| own.enumeration().is_none());
        let Some(ty) =
            wanted.filter(|_| !yielded.is_empty()).or_else(|| self.common_type(&yielded).filter(stands))
        else {
            self.report.error(
                span,
                "the cases of this `switch` give values of no one type",
                "store it in a variable of the type that is meant",
            );
            return Expr::unknown(span);
        };
        self.frame.locals[result].ty = ty;
        Expr::new(
            ExprKind::After(Box::new(cases.finish(after)), Box::new(self.frame.read(result, span))),
            ty,
            span,
        )
    }

    pub(super) fn yield_value(&mut self, syntax: &'a tree::Expr<'a>, span: Span) -> Statement {
        let Some(&Choice { result, after, regions, wanted, .. }) = self.frame.choices.last() else {
            self.report.error(span, "this `yield` is outside any `switch` expression", "use `return`");
            return Statement::Block(Vec::new());
        };
        let value = match wanted {
            Some(ty) => self.value_for(syntax, ty),
            None => self.value(syntax),
        };
        self.frame
            .choices
            .last_mut()
            .into_iter()
            .for_each(|choice| choice.yielded.push((value.ty, value.constant())));
        self.frame.locals[result].ty = value.ty;
        Statement::Block(vec![
            self.set_local(result, value),
            self.jump("yield", Some((after, regions)), None, span),
        ])
    }
}
