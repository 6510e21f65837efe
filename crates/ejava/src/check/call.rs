//! Checks calls and `new`, and picks among overloads.

use juliet_diagnostic::{Diagnostic, Span};

use super::Checker;
use super::name::{Access, Resolved};
use super::table::Signature;
use crate::program::{Expr, ExprKind, MethodId, New, Receiver};
use crate::syntax::tree::{self, Name, TypeName};
use crate::types::{ClassId, Type};

/// What a method is called on.
enum Object {
    None,
    /// The method is picked at run time.
    Virtual(Expr),
    Super(Expr),
}

/// What each round of picking an overload allows beyond subtypes.
/// The last leaves it to the conversion of the arguments to say what is wrong.
const ROUNDS: [fn(Type, Type) -> bool; 4] = [
    |_, _| false,
    |from, to| from.is_encrypted() && to.is_encrypted(),
    |from, to| from.is_scalar() && to.is_encrypted(),
    |_, _| true,
];

impl<'a> Checker<'a, '_> {
    pub(super) fn call(
        &mut self,
        object: Option<&'a tree::Expr<'a>>,
        name: Name<'a>,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let Some(syntax) = object else { return self.bare_call(name, arguments, span) };
        let (ty, object) = match self.resolve(syntax, Access::Read) {
            Resolved::Builtin(class) => return self.builtin_call(class, name, arguments, span),
            Resolved::Class(class) => (Type::object(class), Object::None),
            Resolved::Super(this) => (this.ty, Object::Super(this)),
            other => {
                let object = self.read(other, syntax.span);
                (object.ty, Object::Virtual(object))
            }
        };
        match ty.class().filter(|&class| !self.table.overloads(class, name.text).is_empty()) {
            Some(class) => self.call_method(class, object, name, arguments, span),
            None => {
                self.report_no_member(ty, "method", name);
                self.abandon(arguments, span)
            }
        }
    }

    /// Still checks the arguments of a call that failed.
    pub(super) fn abandon(&mut self, arguments: &'a [tree::Expr<'a>], span: Span) -> Expr {
        self.operands(arguments);
        Expr::unknown(span)
    }

    fn operands(&mut self, arguments: &'a [tree::Expr<'a>]) -> Vec<Expr> {
        arguments.iter().map(|argument| self.operand(argument)).collect()
    }

    fn bare_call(&mut self, name: Name<'a>, arguments: &'a [tree::Expr<'a>], span: Span) -> Expr {
        let has_it = |&class: &ClassId| !self.table.overloads(class, name.text).is_empty();
        let owner = self.table.enclosing(self.frame.class).find(has_it);
        if let Some(class) = owner {
            let has_this = self.frame.has_this && class == self.frame.class;
            let object = if has_this { Object::Virtual(self.frame.this(name.span)) } else { Object::None };
            return self.call_method(class, object, name, arguments, span);
        }
        match name.text {
            "PublicTape" | "PrivateTape" => {
                return self.builtin_call(name.text, Name { text: "read", ..name }, arguments, span);
            }
            "this" | "super" => {
                let message =
                    format!("`{}(...)` can only be the first statement of a constructor", name.text);
                self.report.error(name.span, message, "move it there");
            }
            _ => {
                self.has_answer |= name.text == "answer";
                let hint = super::builtin::owner(name.text).map_or_else(
                    || "declare it in this class, or call it on an object of the class that has it".into(),
                    |class| format!("write `{class}.{}(...)`", name.text),
                );
                self.report_unknown("method", name, &hint);
            }
        }
        self.abandon(arguments, span)
    }

    fn call_method(
        &mut self,
        class: ClassId,
        object: Object,
        name: Name<'a>,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let candidates = self.table.overloads(class, name.text);
        let Some((mut method, mut arguments)) = self.pick(&candidates, name, arguments) else {
            return Expr::unknown(span);
        };
        let Signature { class: owner, modifiers, result, .. } = self.table.methods[method];
        self.vet_visibility(owner, modifiers, name);
        if self.main == Some(method) {
            self.report.unsupported(name.span, "calling `main`", "move the work into another method");
        }
        let (mut receiver, mut unused) = (Receiver::None, None);
        match object {
            Object::None if modifiers.is_static => {}
            Object::None => return self.report_no_object(owner, name),
            Object::Virtual(object) | Object::Super(object) if modifiers.is_static => unused = Some(object),
            Object::Virtual(object) => {
                (method, receiver) = (self.table.dispatcher(class, method), Receiver::FirstArgument);
                arguments.insert(0, object);
            }
            Object::Super(this) => {
                if modifiers.is_abstract {
                    let message = format!("the parent's `{}` is abstract", name.text);
                    self.report.error(name.span, message, "remove this call");
                }
                arguments.insert(0, this);
            }
        }
        self.frame.uses.push(method);
        let call = Expr::new(ExprKind::Call(method, receiver, arguments), result, span);
        match unused {
            Some(object) => Expr::new(ExprKind::Then(Box::new([object, call])), result, span),
            None => call,
        }
    }

    /// The overload that fits best, and the arguments converted for it.
    fn pick(
        &mut self,
        candidates: &[MethodId],
        name: Name,
        arguments: &'a [tree::Expr<'a>],
    ) -> Option<(MethodId, Vec<Expr>)> {
        let arguments = self.operands(arguments);
        let given: Vec<Type> = arguments.iter().map(|argument| argument.ty).collect();
        let table = &self.table;
        let wanted = |method: MethodId| &table.methods[method].parameters;
        let taking = |types: &[Type], method: MethodId, also: fn(Type, Type) -> bool| {
            types.len() == wanted(method).len()
                && types
                    .iter()
                    .zip(wanted(method))
                    .all(|(&from, &to)| table.is_subtype(from, to) || also(from, to))
        };
        let fitting =
            |also| candidates.iter().copied().filter(|&method| taking(&given, method, also)).collect();
        let fitting: Vec<MethodId> =
            ROUNDS.into_iter().map(fitting).find(|all: &Vec<_>| !all.is_empty()).unwrap_or_default();
        let is_narrowest =
            |&method: &MethodId| fitting.iter().all(|&other| taking(wanted(method), other, ROUNDS[0]));
        let is_doubtful = fitting.len() > 1 && given.iter().any(|ty| ty.is_unknown());
        if let Some(method) = fitting.iter().copied().find(is_narrowest).filter(|_| !is_doubtful) {
            let converted = arguments.into_iter().zip(wanted(method).clone());
            return Some((method, converted.map(|(argument, ty)| self.coerce(argument, ty)).collect()));
        }
        if !is_doubtful && !self.file.skipped.contains(name.text) {
            let call = table.describe_call(name.text, &given);
            let is_ambiguous = fitting.iter().any(|&method| taking(&given, method, ROUNDS[2]));
            let fault = match is_ambiguous {
                true => {
                    Diagnostic::error(format!("`{call}` fits several methods")).hint("cast the arguments")
                }
                false => Diagnostic::error(format!("there is no `{call}`"))
                    .hint("pass the arguments that it takes"),
            };
            let fault = candidates.iter().take(5).fold(fault, |fault, &method| {
                fault.note(format!("there is `{}`", table.describe_call(name.text, wanted(method))))
            });
            self.report.add(name.span, fault);
        }
        None
    }

    /// The constructor to call with these arguments; none if the class needs none, or after an error.
    pub(super) fn construct(
        &mut self,
        class: ClassId,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Option<(MethodId, Vec<Expr>)> {
        let name = Name { text: self.table.class_name(class), span };
        let candidates = self.table.classes[class].constructors.clone();
        if candidates.is_empty() && arguments.is_empty() {
            return None;
        }
        if candidates.is_empty() {
            let message = format!("`{}` has no constructor that takes arguments", name.text);
            self.report.error(span, message, "declare one, or remove the arguments");
            self.abandon(arguments, span);
            return None;
        }
        let (constructor, arguments) = self.pick(&candidates, name, arguments)?;
        self.vet_visibility(class, self.table.methods[constructor].modifiers, name);
        Some((constructor, arguments))
    }

    pub(super) fn new_object(&mut self, name: Name<'a>, arguments: &'a [tree::Expr<'a>], span: Span) -> Expr {
        let ty = self.resolve_type(TypeName { name, dimensions: 0 });
        let Some(class) = ty.class() else {
            if !ty.is_unknown() {
                let hint = match ty.sign() {
                    Some(sign) => format!("write `PrivateTape.read()` or `{}.of(7)`", sign.type_name()),
                    None => "write the value itself".into(),
                };
                self.report.error(span, format!("`new` cannot make a single `{}`", name.text), hint);
            }
            return self.abandon(arguments, span);
        };
        if self.table.classes[class].syntax.modifiers.is_abstract {
            self.report.error(
                name.span,
                format!("`{}` is abstract", name.text),
                "make one of its subclasses",
            );
        }
        let (constructor, arguments) = self.construct(class, arguments, name.span).unzip();
        self.use_class(class);
        self.frame.uses.extend(constructor);
        let (tag, words) = (self.table.classes[class].tags.start, self.table.classes[class].words);
        let new = New { tag, words, constructor, arguments: arguments.unwrap_or_default() };
        Expr::new(ExprKind::New(Box::new(new)), ty, span)
    }
}
