//! Finds what a name or a member stands for.

use juliet_diagnostic::Span;
use juliet_jal::Opcode;

use super::Checker;
use super::frame::Purpose;
use super::reach::Need;
use super::scope::Named;
use super::table::{Constant, Field, FieldId};
use crate::program::{Expr, ExprKind, Local, Place};
use crate::syntax::tree::{self, ExprKind as Syntax, Modifiers, Name};
use crate::types::{Base, ClassId, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub enum Resolved<'a> {
    Value(Expr),
    Place(Place, Type),
    Named(Named<'a>),
    /// `this`, seen as its parent.
    Super(Expr),
    /// Names that can only lead to a class, and the one to blame if they do not.
    Package(String, Name<'a>),
}

fn unknown<'a>(span: Span) -> Resolved<'a> {
    Resolved::Value(Expr::unknown(span))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn resolve(&mut self, syntax: &'a tree::Expr<'a>, access: Access) -> Resolved<'a> {
        let span = syntax.span;
        match &syntax.kind {
            Syntax::Name(text) => self.name(Name { text, span }, access),
            Syntax::Member(object, name) => self.member(object, *name, access),
            Syntax::Index(array, index) => {
                let (array, index) = (self.value(array), self.value(index));
                self.element(array, index, access, span)
            }
            Syntax::This | Syntax::Super if !self.frame.has_this => {
                self.report.error(
                    span,
                    "static code has no `this`",
                    "make an object with `new`, and use that",
                );
                unknown(span)
            }
            Syntax::This => Resolved::Value(self.constant_of(self.frame.this(span))),
            Syntax::Super => match self.table.classes[self.frame.class].parent {
                Some(parent) => Resolved::Super(Expr { ty: Type::object(parent), ..self.frame.this(span) }),
                None => {
                    self.report.error(span, "this class has no parent", "give it one with `extends`");
                    unknown(span)
                }
            },
            _ => Resolved::Value(self.value(syntax)),
        }
    }

    pub(super) fn read(&mut self, resolved: Resolved, span: Span) -> Expr {
        match resolved {
            Resolved::Value(value) => value,
            Resolved::Place(place, ty) => Expr::new(ExprKind::Read(place), ty, span),
            Resolved::Package(path, name) => {
                match self.is_plain() && name.text.starts_with(char::is_uppercase) && name.span != span {
                    true if path.starts_with("java.") && self.replacement(name.text).is_none() => {
                        self.report.unsupported(
                            name.span,
                            &format!("`{}`", name.text),
                            "write it as a class of your own",
                        )
                    }
                    true => self.report_unknown(
                        "class or variable",
                        name,
                        "a class's file is found by its package and folder",
                    ),
                    false => self.report_unknown(
                        "variable",
                        name,
                        "declare it before this line, in this block or one around it",
                    ),
                }
                Expr::unknown(span)
            }
            Resolved::Named(_) | Resolved::Super(_) => {
                let message = format!("`{}` is not a value", self.quote(span));
                self.report.error(span, message, "follow it with `.` and one of its members");
                Expr::unknown(span)
            }
        }
    }

    fn name(&mut self, name: Name<'a>, access: Access) -> Resolved<'a> {
        if let Some(&local) = self.frame.in_scope.get(name.text) {
            return self.local(local, name, access);
        }
        if self.frame.command_line == Some(name.text) {
            let instead = self.replacement("Scanner").expect("it has one");
            self.report.unsupported(name.span, "command-line arguments", instead);
            return unknown(name.span);
        }
        let around = |class| Some((class, self.table.field(class, name.text)?));
        let found = self.table.enclosing(self.frame.class).find_map(around);
        if let Some((class, field)) = found {
            let has_this = self.frame.has_this && class == self.frame.class;
            return self.field(field, has_this.then(|| self.frame.this(name.span)), name.span, access);
        }
        let has_it = |checker: &Self, owner: Named| match owner {
            Named::Class(class) => checker.table.field(class, name.text).is_some(),
            Named::Builtin(class) => checker.has_builtin_field(class, name.text),
        };
        if let Some(&owner) = self.static_imports(name.text, has_it).first() {
            return self.member_of(Resolved::Named(owner), name.span, name, access);
        }
        self.find_class(name).map_or_else(|| Resolved::Package(name.text.into(), name), Resolved::Named)
    }

    fn local(&mut self, local: Local, name: Name, access: Access) -> Resolved<'a> {
        let variable = &mut self.frame.locals[local];
        variable.is_mentioned = true;
        match variable.constant {
            _ if access == Access::Write && variable.is_final => self.report_final(name),
            Some(value) => Resolved::Value(Expr::new(ExprKind::Constant(value), variable.ty, name.span)),
            None => Resolved::Place(Place::Local(local), variable.ty),
        }
    }

    fn report_final(&mut self, name: Name) -> Resolved<'a> {
        let message = format!("`{}` is `final`, so it cannot change", name.text);
        self.report.error(name.span, message, "remove `final` from its declaration");
        unknown(name.span)
    }

    fn member(&mut self, object: &'a tree::Expr<'a>, name: Name<'a>, access: Access) -> Resolved<'a> {
        let resolved = self.resolve(object, Access::Read);
        self.member_of(resolved, object.span, name, access)
    }

    fn member_of(
        &mut self,
        object: Resolved<'a>,
        place: Span,
        name: Name<'a>,
        access: Access,
    ) -> Resolved<'a> {
        let span = place.to(name.span);
        let (ty, object) = match object {
            Resolved::Package(mut path, blamed) => {
                if let Some(named) = self.in_package(&path, name.text) {
                    return Resolved::Named(named);
                }
                let is_class = |name: Name| name.text.starts_with(char::is_uppercase);
                path.extend([".", name.text]);
                return Resolved::Package(
                    path,
                    if is_class(name) && !is_class(blamed) { name } else { blamed },
                );
            }
            Resolved::Named(Named::Builtin(class)) => return self.builtin_field(class, name, span),
            Resolved::Named(Named::Class(class)) => match self.member_class(class, name) {
                Some(inner) if self.table.field(class, name.text).is_none() => {
                    return Resolved::Named(Named::Class(inner));
                }
                _ => (Type::object(class), None),
            },
            Resolved::Super(this) => (this.ty, Some(this)),
            other => {
                let object = self.read(other, place);
                (object.ty, Some(object))
            }
        };
        if let Some(field) = ty.declaration().and_then(|class| self.table.field(class, name.text)) {
            let is_static = self.table.fields[field].syntax.modifiers.is_static;
            let object = object.map(|object| if is_static { object } else { self.object_of(object) });
            return self.field(field, object, span, access);
        }
        match object {
            Some(array) if ty.dimensions > 0 && name.text == "length" => {
                Resolved::Value(Expr::new(ExprKind::Apply(Opcode::Length, vec![array]), Type::INT, span))
            }
            _ => {
                self.report_no_member(ty, "field", name);
                unknown(span)
            }
        }
    }

    pub(super) fn report_no_member(&mut self, ty: Type, kind: &str, name: Name) {
        if ty == Type::TEXT || (name.text == "toString" && ty.is_reference()) {
            return drop(self.report_text(name.span));
        }
        let instead = match name.text {
            "getClass" => Some("test with `instanceof`"),
            "hashCode" => Some("declare it, and compute it from the fields"),
            "name" if matches!(ty.base, Base::Enum(_)) => {
                Some("return the constant, which is printed by name")
            }
            _ => None,
        };
        if let Some(instead) = instead.filter(|_| self.is_plain() && ty.is_reference()) {
            return self.report.unsupported(name.span, &format!("Java's own `{}`", name.text), instead);
        }
        let hint = match ty.declaration() {
            Some(class) => format!("declare it in `{}`", self.table.class_name(class)),
            None if ty.dimensions > 0 => {
                "an array has only `.length`, with no `()`, `.clone()` and its elements".into()
            }
            None => "only objects have fields and methods".into(),
        };
        if !ty.is_unknown() && !self.was_skipped(name.text) {
            let message = format!("`{}` has no {kind} named `{}`", self.table.describe(ty), name.text);
            self.report.error(name.span, message, hint);
        }
    }

    pub(super) fn vet_visibility(&mut self, owner: ClassId, modifiers: Modifiers, name: Name) {
        let outermost = |class| self.table.enclosing(class).last();
        if modifiers.is_private && outermost(owner) != outermost(self.frame.class) {
            let message = format!("`{}` is private to `{}`", name.text, self.table.class_name(owner));
            self.report.error(name.span, message, "remove `private` from it");
        }
    }

    pub(super) fn report_no_object(&mut self, owner: ClassId, Name { text, span }: Name) -> Expr {
        let hint = format!(
            "make `{text}` `static`, or reach it through an object of `{}`",
            self.table.class_name(owner)
        );
        self.report.error(span, format!("`{text}` belongs to an object, and there is none here"), hint);
        Expr::unknown(span)
    }

    /// Says whether code can use the field, or else reports why not.
    pub(super) fn use_field(&mut self, id: FieldId, span: Span) -> bool {
        let Field { syntax, ty, constant, ref faults, .. } = self.table.fields[id];
        if !faults.is_empty() {
            self.report.release(faults);
            return false;
        }
        if ty == Type::TEXT && constant == Constant::No {
            self.report_text(span);
            return false;
        }
        if syntax.modifiers.is_static && !matches!(constant, Constant::Value(_)) {
            self.frame.needs.push(Need::Static(id));
        }
        true
    }

    fn field(&mut self, id: FieldId, object: Option<Expr>, span: Span, access: Access) -> Resolved<'a> {
        if !self.use_field(id, span) {
            return unknown(span);
        }
        let Field { syntax, class, ty, offset, constant, .. } = self.table.fields[id];
        let (modifiers, name) = (syntax.modifiers, Name { text: syntax.name.text, span });
        self.vet_visibility(class, modifiers, name);
        if !modifiers.is_static && object.is_none() {
            return Resolved::Value(self.report_no_object(class, name));
        }
        let is_being_set_up = self.frame.purpose == Purpose::SetUp
            && self.frame.class == class
            && self.frame.has_this != modifiers.is_static;
        if access == Access::Write && modifiers.is_final && (syntax.value.is_some() || !is_being_set_up) {
            return self.report_final(name);
        }
        let is_inert = |object: &Expr| match object.kind {
            ExprKind::Read(Place::Local(local)) => {
                modifiers.is_static || (self.frame.has_this && local.as_u32() == 0)
            }
            _ => false,
        };
        let needs_evaluating = object.as_ref().is_some_and(|object| !is_inert(object));
        if constant == Constant::Unresolved {
            self.frame.awaited_constants.push(id);
        }
        match (constant, object) {
            _ if modifiers.is_static && needs_evaluating => {
                let hint = format!("write `{}.{}`", self.table.class_name(class), name.text);
                self.report.unsupported(span, "reaching a static field through an expression", &hint);
                unknown(span)
            }
            (Constant::Value(value), _) if !needs_evaluating => {
                Resolved::Value(Expr::new(ExprKind::Constant(value), ty, span))
            }
            (_, Some(object)) if !modifiers.is_static => {
                Resolved::Place(Place::Field(Box::new(object), offset), ty)
            }
            _ => {
                self.use_class(class);
                self.frame.needs.extend((access == Access::Write).then_some(Need::Change(id)));
                Resolved::Place(Place::Static(offset), ty)
            }
        }
    }
}
