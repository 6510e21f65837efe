//! Checks calls and `new`.

use juliet_diagnostic::Span;

use super::Checker;
use super::enums::is_implied_method;
use super::name::{Access, Resolved};
use super::reach::Need;
use super::scope::Named;
use super::table::Signature;
use crate::program::{Expr, ExprKind, MethodId, New, Receiver};
use crate::syntax::tree::{self, ClassKind, Name, TypeName};
use crate::types::{ClassId, Type};

/// What a method is called on.
enum Object {
    None,
    /// The method is picked at run time.
    Virtual(Expr),
    Super(Expr),
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(
        &mut self,
        object: Option<&'a tree::Expr<'a>>,
        name: Name<'a>,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let Some(syntax) = object else { return self.bare_call(name, arguments, span) };
        let resolved = self.resolve(syntax, Access::Read);
        self.call_member(resolved, syntax.span, name, arguments, span)
    }

    fn call_member(
        &mut self,
        object: Resolved<'a>,
        place: Span,
        name: Name<'a>,
        arguments: &'a [tree::Expr<'a>],
        span: Span,
    ) -> Expr {
        let (ty, object) = match object {
            Resolved::Named(Named::Builtin(class)) => return self.builtin_call(class, name, arguments, span),
            Resolved::Named(Named::Class(class)) => (Type::object(class), Object::None),
            Resolved::Super(this) => (this.ty, Object::Super(this)),
            other => {
                // A name that is followed by a dot may be meant as a class.
                let place = if matches!(other, Resolved::Package(..)) { span } else { place };
                let object = self.read(other, place);
                (object.ty, Object::Virtual(object))
            }
        };
        let arguments = self.operands(arguments);
        let Some(class) = ty.declaration() else {
            if let (Object::Virtual(array), "clone", []) = (object, name.text, &arguments[..])
                && ty.dimensions > 0
            {
                return self.library_call("Arrays", name, vec![array], span);
            }
            self.report_no_member(ty, "method", name);
            return Expr::unknown(span);
        };
        let mut candidates = self.table.overloads(class, name.text);
        let own = self.table.type_of(class);
        let is_enums_equals = name.text == "equals" && matches!(&arguments[..], [other] if other.ty == own);
        if candidates.is_empty()
            && own.enumeration().is_some()
            && (is_implied_method(name.text) || is_enums_equals)
        {
            let constant = match object {
                Object::None => None,
                Object::Virtual(object) | Object::Super(object) => Some(self.constant_of(object)),
            };
            return self.enum_call(own, constant, name.text, arguments, span).unwrap_or_else(|| {
                self.report.error(
                    name.span,
                    format!("`{}` cannot be called so", name.text),
                    "pass the arguments that it takes",
                );
                Expr::unknown(span)
            });
        }
        if let ("equals", [other]) = (name.text, &arguments[..]) {
            let takes_it = |&method: &MethodId| matches!(self.table.methods[method].parameters[..], [ty] if self.table.converts(other.ty, ty));
            if other.ty.is_reference() && !candidates.iter().any(takes_it) {
                candidates.extend(self.equals_method());
            }
        }
        if candidates.is_empty() {
            self.report_no_member(ty, "method", name);
            return Expr::unknown(span);
        }
        let Some((method, arguments)) = self.pick(&candidates, name, arguments) else {
            return Expr::unknown(span);
        };
        self.call_method(class, object, (method, name), arguments, span)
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
        if let Some(template) = self.frame.template {
            let arguments = self.operands(arguments);
            return self.call_template(self.frame.class, &[Some(template.ty)], name, arguments, span);
        }
        let has_it = |checker: &Self, owner: Named| match owner {
            Named::Class(class) => {
                !checker.table.overloads(class, name.text).is_empty()
                    || (checker.table.classes[class].syntax.kind == ClassKind::Enum
                        && is_implied_method(name.text))
            }
            Named::Builtin(class) => checker.has_builtin_method(class, name.text),
        };
        let owner = self.table.enclosing(self.frame.class).find(|&class| has_it(self, Named::Class(class)));
        if let Some(class) =
            owner.or((name.text == "equals" && self.frame.has_this).then_some(self.frame.class))
        {
            let has_this = self.frame.has_this
                && class == self.frame.class
                && (name.text != "values" || self.table.type_of(class).class().is_some());
            let object = if has_this {
                Resolved::Value(self.frame.this(name.span))
            } else {
                Resolved::Named(Named::Class(class))
            };
            return self.call_member(object, name.span, name, arguments, span);
        }
        match self.static_imports(name.text, has_it)[..] {
            [] => {}
            [only] => return self.call_member(Resolved::Named(only), name.span, name, arguments, span),
            _ => {
                let what = format!("importing `{}` from several classes", name.text);
                self.report.unsupported(name.span, &what, "write its class before it");
                return self.abandon(arguments, span);
            }
        }
        match name.text {
            "PublicTape" | "PrivateTape" if !self.is_plain() => {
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
        (mut method, name): (MethodId, Name),
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let Signature { class: owner, modifiers, result, .. } = self.table.methods[method];
        self.vet_visibility(owner, modifiers, name);
        if self.main == Some(method) && !self.is_plain() {
            self.report.unsupported(name.span, "calling `main`", "move the work into another method");
        }
        let (mut receiver, mut unused) = (Receiver::None, None);
        match object {
            Object::None if modifiers.is_static => {}
            Object::None => return self.report_no_object(owner, name),
            Object::Virtual(object) | Object::Super(object) if modifiers.is_static => unused = Some(object),
            Object::Virtual(object) => {
                (method, receiver) = (self.table.dispatcher(class, method), Receiver::FirstArgument);
                arguments.insert(0, self.object_of(object));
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
            Some(object) => object.then(call),
            None => call,
        }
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
        let arguments = self.operands(arguments);
        let (constructor, arguments) = self.pick(&candidates, name, arguments)?;
        self.vet_visibility(class, self.table.methods[constructor].modifiers, name);
        Some((constructor, arguments))
    }

    /// Records that an object of the class is made, and reports what keeps it from that.
    pub(super) fn make_object(&mut self, class: ClassId) {
        self.use_class(class);
        self.frame.needs.push(Need::Object(class));
        self.table.lineage(class).for_each(|class| self.report.release(&self.table.classes[class].faults));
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
        self.make_object(class);
        self.frame.uses.extend(constructor);
        let (tag, words) = (self.table.classes[class].tags.start, self.table.classes[class].words);
        let new = New { tag, words, constructor, arguments: arguments.unwrap_or_default() };
        Expr::new(ExprKind::New(Box::new(new)), ty, span)
    }
}
