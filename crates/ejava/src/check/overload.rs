//! Picks among overloads, in Java's phases: as the arguments stand, then with variable arity.

use juliet_diagnostic::Diagnostic;

use super::Checker;
use crate::program::{Expr, ExprKind, MethodId};
use crate::syntax::tree::Name;
use crate::types::Type;

/// What a phase allows beyond Java's own conversions.
type Leeway = fn(Type, Type) -> bool;

const NONE: Leeway = |_, _| false;
const ENCRYPTING: Leeway = |from, to| from.is_scalar() && to.is_encrypted();

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arity {
    Fixed,
    Variable,
}

/// Which methods a phase tries. One whose types are not understood never fits better than one whose types are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Types {
    Known,
    Unknown,
}

/// The last leaves it to the conversion of the arguments to say what is wrong.
const PHASES: [(Arity, Types, Leeway); 7] = [
    (Arity::Fixed, Types::Known, NONE),
    (Arity::Fixed, Types::Known, |from, to| from.is_encrypted() && to.is_encrypted()),
    (Arity::Fixed, Types::Known, ENCRYPTING),
    (Arity::Fixed, Types::Unknown, NONE),
    (Arity::Variable, Types::Known, ENCRYPTING),
    (Arity::Variable, Types::Unknown, NONE),
    (Arity::Fixed, Types::Known, |_, _| true),
];

impl Checker<'_, '_> {
    /// The types that a method wants for so many arguments, if it takes them.
    fn wanted(&self, method: MethodId, count: usize, arity: Arity) -> Option<Vec<Type>> {
        let method = &self.table.methods[method];
        if arity == Arity::Fixed {
            return (method.parameters.len() == count).then(|| method.parameters.clone());
        }
        let (last, fixed) = method
            .parameters
            .split_last()
            .filter(|_| method.syntax().is_some_and(|syntax| syntax.is_variadic))?;
        // One more than is given, so that even a call with none has a narrowest method.
        let rest = std::iter::repeat_n(last.element().unwrap_or(*last), count.checked_sub(fixed.len())? + 1);
        Some(fixed.iter().copied().chain(rest).collect())
    }

    /// The overload that fits best, and the arguments converted for it.
    pub(super) fn pick(
        &mut self,
        candidates: &[MethodId],
        name: Name,
        arguments: Vec<Expr>,
    ) -> Option<(MethodId, Vec<Expr>)> {
        let given: Vec<Type> = arguments.iter().map(|argument| argument.ty).collect();
        let table = &self.table;
        let takes = |from: &[Type], to: &[Type], leeway: Leeway| {
            from.iter().zip(to).all(|(&from, &to)| table.converts(from, to) || leeway(from, to))
        };
        let fitting = |(arity, types, leeway): (Arity, Types, Leeway)| {
            let is_tried = |&&method: &&MethodId| {
                let method = &table.methods[method];
                (!method.faults.is_empty() && method.parameters.iter().any(|ty| ty.is_unknown()))
                    == (types == Types::Unknown)
            };
            // Java would box a number for an `Object` before it tried variable arity.
            let boxes = |&method: &MethodId| {
                self.wanted(method, given.len(), Arity::Fixed)
                    .is_some_and(|wanted| wanted.contains(&table.object_type()))
            };
            let tried = candidates
                .iter()
                .filter(is_tried)
                .filter(|_| arity == Arity::Fixed || !candidates.iter().any(boxes));
            let wanted = tried.filter_map(|&method| Some((method, self.wanted(method, given.len(), arity)?)));
            let all: Vec<_> = wanted.filter(|(_, wanted)| takes(&given, wanted, leeway)).collect();
            (!all.is_empty()).then_some((arity, all))
        };
        let (arity, fitting) = PHASES.into_iter().find_map(fitting).unwrap_or((Arity::Fixed, Vec::new()));
        let narrowest =
            fitting.iter().find(|(_, own)| fitting.iter().all(|(_, other)| takes(own, other, NONE)));
        let is_doubtful = fitting.len() > 1 && given.iter().any(|ty| ty.is_unknown());
        if let Some(&(method, ref wanted)) = narrowest.filter(|_| !is_doubtful) {
            let faults = &self.table.methods[method].faults;
            if !faults.is_empty() {
                self.report.release(faults);
                return None;
            }
            let mut all: Vec<_> =
                arguments.into_iter().zip(wanted).map(|(argument, &ty)| self.coerce(argument, ty)).collect();
            if let [fixed @ .., last] = &self.table.methods[method].parameters[..]
                && arity == Arity::Variable
            {
                let rest = all.split_off(fixed.len());
                all.push(Expr::new(ExprKind::ArrayLiteral(rest), *last, name.span));
            }
            return Some((method, all));
        }
        if !is_doubtful && !self.was_skipped(name.text) {
            let call = table.describe_call(name.text, &given);
            let fault = match fitting.iter().any(|(_, wanted)| takes(&given, wanted, ENCRYPTING)) {
                true => {
                    Diagnostic::error(format!("`{call}` fits several methods")).hint("cast the arguments")
                }
                false => Diagnostic::error(format!("there is no `{call}`"))
                    .hint("pass the arguments that it takes"),
            };
            let fault = candidates.iter().take(5).fold(fault, |fault, &method| {
                fault.note(format!(
                    "there is `{}`",
                    table.describe_call(name.text, &table.methods[method].parameters)
                ))
            });
            self.report.add(name.span, fault);
        }
        None
    }
}
