//! Finds the entry of plain Java, and reads the annotations of methods.

use juliet_diagnostic::{Diagnostic, Hint, Setting, Span};

use super::Checker;
use super::scope::simple_name;
use super::table::{Role, Signature};
use crate::program::MethodId;
use crate::syntax::tree::{self, Annotation, Modifiers, Variable};
use crate::types::{ClassId, Type};

/// How many methods an error lists.
const LISTED: usize = 8;

/// The parameters' types as they are written, as `int,long[]`.
fn written_types(syntax: &tree::Method) -> String {
    let spell =
        |one: &Variable| simple_name(one.ty.name.text).to_owned() + &"[]".repeat(one.ty.dimensions.into());
    syntax.parameters.iter().map(spell).collect::<Vec<_>>().join(",")
}

impl<'a> Checker<'a, '_> {
    pub(super) fn annotation(
        &self,
        class: ClassId,
        modifiers: Modifiers,
        name: &str,
    ) -> Option<&'a Annotation<'a>> {
        let (start, end) = modifiers.annotations;
        let all = &self.table.classes[class].file.annotations[start as usize..end as usize];
        all.iter().find(|annotation| annotation.name.text == name)
    }

    /// The constant that an annotation gives for `name`, if it lies in `allowed`.
    pub(super) fn argument(
        &mut self,
        annotation: &'a Annotation<'a>,
        name: &str,
        allowed: std::ops::RangeInclusive<i64>,
    ) -> Option<i64> {
        let (what, span) = (format!("the `{name}` of `@{}`", annotation.name.text), annotation.name.span);
        let hint = format!("give a constant from {} to {}", allowed.start(), allowed.end());
        let Some((_, syntax)) = annotation.arguments.iter().find(|(given, _)| given.text == name) else {
            self.report.error(span, format!("{what} is missing"), hint);
            return None;
        };
        let value = self.value_for(syntax, Type::LONG);
        match value.constant() {
            Some(value) if allowed.contains(&value) => return Some(value),
            Some(value) => self.report.error(syntax.span, format!("{what} cannot be {value} here"), hint),
            None if value.ty.is_unknown() => {}
            None => self.report.error(syntax.span, format!("{what} is not a constant"), hint),
        }
        None
    }

    fn secret_mark(&self, method: &Signature<'a>) -> Option<&'a Annotation<'a>> {
        let mark = |one: &Variable| {
            ["Secret", "Kept"].into_iter().find_map(|name| self.annotation(method.class, one.modifiers, name))
        };
        method.syntax()?.parameters.iter().find_map(mark)
    }

    /// Gives the bound of a method that is reached, if it has one.
    pub(super) fn vet_annotations(&mut self, id: MethodId) -> Option<u32> {
        let method @ &Signature { class, name, modifiers, .. } = &self.table.methods[id];
        if let Some(mark) = self.secret_mark(method).filter(|_| self.main != Some(id)) {
            let message =
                format!("`@{}` does nothing here, since `{}` is not the entry", mark.name.text, name.text);
            // It may be the entry of another run.
            let fault = if modifiers.is_public && modifiers.is_static {
                Diagnostic::warning(message)
            } else {
                Diagnostic::error(message)
            };
            self.report.add(
                mark.name.span,
                fault.hint("remove it: a value is secret where it was computed from a secret"),
            );
        }
        let bound = self.annotation(class, modifiers, "MaxRounds")?;
        self.argument(bound, "value", 0..=i32::MAX.into()).map(|rounds| rounds as u32)
    }

    fn is_called(&self, method: &Signature, wanted: &str) -> bool {
        let (path, types) =
            wanted.split_once('(').map_or((wanted, None), |(path, types)| (path, Some(types)));
        let (mut path, class) = (path.trim().rsplit('.'), &self.table.classes[method.class]);
        let classes = self.table.enclosing(method.class).map(|class| self.table.class_name(class));
        let mut names = [method.name.text].into_iter().chain(classes).chain(class.file.package.rsplit('.'));
        let has_types = |types: &str| {
            let types = types.replace("...", "[]").replace([' ', ')'], "");
            method.syntax().is_some_and(|syntax| written_types(syntax) == types)
        };
        path.all(|word| names.next() == Some(word)) && types.is_none_or(has_types)
    }

    pub(super) fn find_entry(&mut self) {
        let is_own = |method: &Signature| {
            matches!(method.role, Role::Method(_)) && self.table.classes[method.class].unit == 0
        };
        let mut own: Vec<_> = self.table.methods.iter().filter(|(_, method)| is_own(method)).collect();
        own.sort_by_key(|(_, method)| method.name.span);
        let has_secrets = |method: &Signature<'a>| {
            let parameters = method.syntax().map_or(&[][..], |syntax| &syntax.parameters);
            match self.options.secret {
                [] => self.secret_mark(method).is_some(),
                names => names.iter().all(|name| parameters.iter().any(|one| one.name.text == name)),
            }
        };
        let mut fitting = own.clone();
        fitting.retain(|(_, method)| match self.options.entry {
            Some(wanted) => self.is_called(method, wanted),
            None => has_secrets(method),
        });
        let preferences: [&dyn Fn(&Signature<'a>) -> bool; 4] = [
            &|method| method.modifiers.is_static,
            &has_secrets,
            &|method| method.modifiers.is_public,
            &|method| method.faults.is_empty() || self.options.entry.is_none(),
        ];
        for is_preferred in preferences {
            if fitting.iter().any(|(_, method)| is_preferred(method)) {
                fitting.retain(|(_, method)| is_preferred(method));
            }
        }
        let naming = |text: &str| Hint::about([Setting::Entry], text);
        let listing = |fault: Diagnostic, all: &[(MethodId, &Signature)]| {
            let statics = all.iter().map(|(_, method)| method).filter(|method| method.modifiers.is_static);
            statics.take(LISTED).fold(fault, |fault, method| {
                let (class, types) =
                    (self.table.class_name(method.class), method.syntax().map(written_types));
                fault.note(format!("there is `{class}.{}({})`", method.name.text, types.unwrap_or_default()))
            })
        };
        let (span, fault) = match fitting[..] {
            [(_, method), ..] if !method.modifiers.is_static => {
                let fault = Diagnostic::error(format!(
                    "`{}` cannot be the entry, since it is not `static`",
                    method.name.text
                ));
                (method.name.span, fault.hint("make it `static`, or call it from a static method"))
            }
            [(_, method), ..] if !method.modifiers.is_public && self.options.entry.is_none() => {
                let fault = Diagnostic::error(format!(
                    "`{}` has a secret parameter, but is not `public`",
                    method.name.text
                ));
                (method.name.span, fault.hint(naming("make it `public`, or name it as the entry")))
            }
            [(_, first), _, ..] if !self.options.secret.is_empty() && !has_secrets(first) => {
                let (name, secrets) = (first.name, self.options.secret.join("`, `"));
                let fault =
                    Diagnostic::error(format!("no method `{}` has the parameters `{secrets}`", name.text));
                (
                    name.span,
                    fault.hint(Hint::about([Setting::SecretParameters], "name them as the source does")),
                )
            }
            [(id, _)] => return self.main = Some(id),
            [_, (_, second), ..] => {
                let fault = Diagnostic::error("several methods could be the entry");
                (
                    second.name.span,
                    listing(fault, &fitting).hint(naming("name one, with its types if it is overloaded")),
                )
            }
            [] if self.report.errors() > 0 => return,
            [] => {
                let message = match (self.options.entry, self.options.secret) {
                    (Some(wanted), _) => format!("this file has no method `{wanted}`"),
                    (None, []) => "no method of this file has a `@Secret` parameter".into(),
                    (None, names) => {
                        format!("no method of this file has the parameters `{}`", names.join("`, `"))
                    }
                };
                let span = self.files[0].classes.first().map_or(Span::default(), |class| class.name.span);
                (
                    span,
                    listing(Diagnostic::error(message), &own)
                        .hint(naming("name a static method as the entry")),
                )
            }
        };
        self.report.add(span, fault);
    }
}
