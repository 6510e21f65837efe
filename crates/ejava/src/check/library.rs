//! Checks calls of the methods that are written in Java, and makes a copy of one for each line that calls it.

use juliet_diagnostic::Span;
use rustc_hash::FxHashMap;

use super::frame::Template;
use super::scope::Named;
use super::table::{Role, Signature};
use super::{Checker, Frame};
use crate::limits::MAX_LIBRARY_COPIES;
use crate::program::{Expr, ExprKind, MethodId, Receiver, Statement};
use crate::syntax::tree::{self, Name};
use crate::types::{ClassId, Type};

/// The classes that go with the primitive types.
pub const BOXES: [(&str, &str); 8] = [
    ("Integer", "int"),
    ("Long", "long"),
    ("Short", "short"),
    ("Byte", "byte"),
    ("Character", "char"),
    ("Boolean", "boolean"),
    ("EncInt", "EncInt"),
    ("EncSigned", "EncSigned"),
];

#[derive(Default)]
pub struct Copies {
    /// By where the method is named, and `T`. None if the program lacks one of its types.
    originals: FxHashMap<(Span, Type), Option<MethodId>>,
    /// By the original and the line of the call.
    made: FxHashMap<(MethodId, u32), MethodId>,
}

impl<'a> Checker<'a, '_> {
    /// The primitive type of `Integer` and the like.
    pub(super) fn unboxed(&self, class: &str) -> Option<Type> {
        self.primitive(BOXES.iter().find(|row| row.0 == class)?.1)
    }

    /// A class's name within the library, where no class of the program hides it.
    pub(super) fn library_class(&self, name: &'a str) -> Option<Named<'a>> {
        match self.frame.template {
            Some(Template { ty, .. }) if name == "T" => {
                BOXES.iter().find(|row| self.primitive(row.1) == Some(ty)).map(|row| Named::Builtin(row.0))
            }
            _ => self.builtin_class(name),
        }
    }

    fn template_of(&self, class: &str) -> Option<ClassId> {
        let name = if self.unboxed(class).is_some_and(Type::is_integer) { "Integral" } else { class };
        self.scopes.in_file.get(&(self.files.len(), name)).copied()
    }

    /// The names of a built-in class's methods that are written in Java.
    pub(super) fn library_methods(&self, class: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let all =
            self.template_of(class).map_or(&[][..], |template| &self.table.classes[template].syntax.methods);
        all.iter().filter(|method| !method.modifiers.is_private).map(|method| method.name.text)
    }

    pub(super) fn library_call(
        &mut self,
        class: &str,
        name: Name<'a>,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let first = arguments.first().map(|first| first.ty);
        let types = match class {
            _ if arguments.iter().any(|argument| argument.ty.is_unknown()) => return Expr::unknown(span),
            "Math" => vec![Some(Type::INT), self.primitive("long")],
            "Arrays" => vec![arguments.iter().find_map(|argument| argument.ty.element()).or(Some(Type::INT))],
            "Objects" => vec![first.map(Type::promoted)],
            _ => vec![self.unboxed(class)],
        };
        let template = self.template_of(class).expect("the class has a method of this name");
        self.call_template(template, &types, name, arguments, span)
    }

    /// `types` are those that `T` may stand for.
    pub(super) fn call_template(
        &mut self,
        template: ClassId,
        types: &[Option<Type>],
        name: Name<'a>,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Expr {
        let mut candidates: Vec<MethodId> = Vec::new();
        for syntax in
            self.table.classes[template].syntax.methods.iter().filter(|method| method.name.text == name.text)
        {
            for &ty in types.iter().flatten() {
                let original = self.original(template, syntax, ty);
                let parameters = |method: MethodId| &self.table.methods[method].parameters;
                candidates.extend(
                    original.filter(|&new| candidates.iter().all(|&old| parameters(old) != parameters(new))),
                );
            }
        }
        let Some((original, arguments)) = self.pick(&candidates, name, arguments) else {
            return Expr::unknown(span);
        };
        let site = self.frame.template.map_or(name.span, |template| template.site);
        let (signature, count) = (self.table.methods[original].clone(), self.copies.made.len());
        let (result, name) = (signature.result, Name { span: site, ..name });
        let copy = self.copies.made.entry((original, self.report.sources.line_of(site.start)));
        let copy = *copy.or_insert_with(|| self.table.methods.push(Signature { name, ..signature }));
        if count == MAX_LIBRARY_COPIES && self.copies.made.len() > count {
            let message =
                format!("the program is past the limit of {MAX_LIBRARY_COPIES} calls of the library");
            self.report.error(site, message, "make such calls in a loop, or through a method of your own");
        }
        self.frame.uses.extend((count <= MAX_LIBRARY_COPIES).then_some(copy));
        Expr::new(ExprKind::Call(copy, Receiver::None, arguments), result, span)
    }

    fn original(&mut self, template: ClassId, syntax: &'a tree::Method<'a>, ty: Type) -> Option<MethodId> {
        if let Some(&known) = self.copies.originals.get(&(syntax.name.span, ty)) {
            return known;
        }
        let around = std::mem::replace(&mut self.frame, Frame::new(template, syntax.modifiers));
        self.frame.template = Some(Template { ty, site: syntax.name.span });
        self.report.hold();
        let parameters = syntax.parameters.iter().map(|parameter| self.resolve_type(parameter.ty)).collect();
        let result = syntax
            .result
            .filter(|result| result.name.text != "void")
            .map_or(Type::VOID, |result| self.resolve_type(result));
        self.frame = around;
        let signature = Signature::new(template, syntax.name, syntax.modifiers, Role::Library(syntax, ty));
        let original = self
            .report
            .take_held()
            .is_empty()
            .then(|| self.table.methods.push(Signature { parameters, result, ..signature }));
        self.copies.originals.insert((syntax.name.span, ty), original);
        original
    }

    /// Any fault in it means that the method is not for this type.
    pub(super) fn library_body(
        &mut self,
        id: MethodId,
        syntax: &'a tree::Method<'a>,
        template: Template,
    ) -> Vec<Statement> {
        self.frame.template = Some(template);
        self.report.hold();
        let body = self.method_body(id, syntax);
        let faults = self.report.take_held();
        if self.copies.made.len() > MAX_LIBRARY_COPIES {
            self.report.release(&faults);
        } else if !faults.is_empty() {
            let what = format!("`{}` on `{}`", self.quote(template.site), self.table.describe(template.ty));
            self.report.unsupported(template.site, &what, "write it as a method of your own");
            return Vec::new();
        }
        body
    }
}
