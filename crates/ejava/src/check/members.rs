//! Declares the fields and methods of each class, and works out its constants.

use juliet_diagnostic::Diagnostic;

use super::table::{Constant, Field, FieldId, Role, Signature};
use super::{Checker, Frame};
use crate::limits::MAX_OVERLOADS;
use crate::program::MethodId;
use crate::report::Report;
use crate::syntax::tree::{self, Initialiser, Modifiers, Name};
use crate::types::{ClassId, Type};

impl<'a> Checker<'a, '_> {
    /// The parent's members are declared already.
    pub(super) fn declare_members(&mut self, class: ClassId) {
        let (syntax, parent) = (self.table.classes[class].syntax, self.table.classes[class].parent);
        if let Some(parent) = parent {
            self.table.classes[class].words = self.table.classes[parent].words;
            self.table.classes[class].unimplemented = self.table.classes[parent].unimplemented;
        }
        self.declare_initialisers(class);
        for method in &syntax.methods {
            self.declare_method(class, method);
        }
        let needs_code = self.table.classes[class].object_set_up.is_some()
            || parent.is_some_and(|parent| !self.table.classes[parent].constructors.is_empty());
        if needs_code && self.table.classes[class].constructors.is_empty() {
            let default = self.implicit_method(class, Modifiers::default(), Role::Constructor(None));
            self.table.classes[class].constructors.push(default);
        }
        if self.table.classes[class].unimplemented > 0 && !syntax.modifiers.is_abstract {
            self.report_unimplemented(class);
        }
    }

    fn implicit_method(&mut self, class: ClassId, modifiers: Modifiers, role: Role<'a>) -> MethodId {
        let (name, result) = (self.table.classes[class].syntax.name, Type::VOID);
        let signature =
            Signature { class, name, modifiers, parameters: vec![], result, role, overriders: vec![] };
        self.table.methods.push(signature)
    }

    fn declare_initialisers(&mut self, class: ClassId) {
        let (mut statics, mut sets_up_objects) = (Vec::new(), false);
        for initialiser in &self.table.classes[class].syntax.initialisers {
            if let Initialiser::Field(field) = initialiser {
                self.declare_field(class, field);
            }
            match (initialiser, initialiser.modifiers()) {
                (Initialiser::Field(tree::Variable { value: None, .. }), _) => {}
                (_, modifiers) if modifiers.is_static => {
                    statics.push(self.implicit_method(
                        class,
                        modifiers,
                        Role::StaticInitialiser(initialiser),
                    ));
                }
                _ => sets_up_objects = true,
            }
        }
        let is_static = Modifiers { is_static: true, ..Modifiers::default() };
        self.table.classes[class].class_set_up =
            (!statics.is_empty()).then(|| self.implicit_method(class, is_static, Role::ClassSetUp(statics)));
        self.table.classes[class].object_set_up =
            sets_up_objects.then(|| self.implicit_method(class, Modifiers::default(), Role::ObjectSetUp));
    }

    fn declare_field(&mut self, class: ClassId, syntax: &'a tree::Variable<'a>) {
        let ty = self.resolve_type(syntax.ty);
        if let Some(&first) = self.table.classes[class].fields.get(syntax.name.text) {
            return self.report_duplicate("field", syntax.name, self.table.fields[first].syntax.name);
        }
        let offset = if syntax.modifiers.is_static {
            self.table.static_fields += 1;
            self.table.static_fields
        } else {
            self.table.classes[class].words += 1;
            self.table.classes[class].words - 1
        };
        let may_be_constant = syntax.modifiers.is_final && syntax.value.is_some() && ty.is_plain_scalar();
        let constant = if may_be_constant { Constant::Unresolved } else { Constant::No };
        let field = self.table.fields.push(Field { syntax, class, ty, offset, constant });
        self.table.classes[class].fields.insert(syntax.name.text, field);
    }

    fn declare_method(&mut self, class: ClassId, syntax: &'a tree::Method<'a>) {
        let name = syntax.name;
        let parameters = if takes_command_line(syntax) {
            Vec::new()
        } else {
            syntax.parameters.iter().map(|parameter| self.resolve_type(parameter.ty)).collect()
        };
        let (result, role) = match syntax.result {
            Some(ty) if ty.name.text == "void" && ty.dimensions == 0 => (Type::VOID, Role::Method(syntax)),
            Some(ty) => (self.resolve_type(ty), Role::Method(syntax)),
            None if name.text == self.table.class_name(class) => {
                (Type::VOID, Role::Constructor(Some(syntax)))
            }
            None => {
                let hint = "write a type or `void` before it; a constructor has the name of its class";
                self.report.error(name.span, format!("`{}` has no return type", name.text), hint);
                (Type::UNKNOWN, Role::Method(syntax))
            }
        };
        let is_constructor = matches!(role, Role::Constructor(_));
        let modifiers = self.vet_modifiers(syntax, &role);
        let signature = Signature { class, name, modifiers, parameters, result, role, overriders: vec![] };
        let id = self.table.methods.push(signature);
        let siblings = match is_constructor {
            true => self.table.classes[class].constructors.clone(),
            false => self.table.overloads(class, name.text),
        };
        let parameters = &self.table.methods[id].parameters;
        let twin =
            siblings.iter().copied().find(|&other| self.table.methods[other].parameters == *parameters);
        match twin {
            Some(_) if parameters.iter().any(|ty| ty.is_unknown()) => return,
            Some(twin) if self.table.methods[twin].class == class => {
                return self.report_duplicate("method", name, self.table.methods[twin].name);
            }
            Some(twin) if !self.table.methods[twin].modifiers.is_private => self.link_override(twin, id),
            None if siblings.len() >= MAX_OVERLOADS => {
                let message = format!("`{}` is past the limit of {MAX_OVERLOADS} overloads", name.text);
                return self.report.error(name.span, message, "give it another name");
            }
            _ if modifiers.overrides && !self.file.skipped.contains(name.text) => {
                let hint = "give it the name and parameter types of a parent's method, or remove `@Override`";
                self.report.error(name.span, format!("`{}` overrides nothing", name.text), hint);
            }
            _ => {}
        }
        let class = &mut self.table.classes[class];
        class.unimplemented += usize::from(modifiers.is_abstract);
        if is_constructor { &mut class.constructors } else { class.methods.entry(name.text).or_default() }
            .push(id);
    }

    /// Gives the modifiers to go on with, less any that make no sense.
    fn vet_modifiers(&mut self, syntax: &tree::Method, role: &Role) -> Modifiers {
        let tree::Method { name, modifiers, .. } = *syntax;
        let is_constructor = matches!(role, Role::Constructor(_));
        let is_fixed = modifiers.is_static || modifiers.is_private || modifiers.is_final || is_constructor;
        let (message, hint) = match (modifiers.is_abstract, &syntax.body) {
            (true, Some(_)) => ("is `abstract` and has a body", "remove one of the two"),
            (true, None) if is_fixed => {
                ("cannot be overridden, so it cannot be `abstract`", "give it a body")
            }
            (false, None) => ("has no body", "give it one, or make it `abstract`"),
            _ if is_constructor && modifiers.is_static => {
                ("is a constructor, and `static`", "remove `static`")
            }
            _ => return modifiers,
        };
        self.report.error(name.span, format!("`{}` {message}", name.text), hint);
        Modifiers { is_abstract: false, is_static: modifiers.is_static && !is_constructor, ..modifiers }
    }

    fn link_override(&mut self, inherited: MethodId, method: MethodId) {
        let (old, new) = (&self.table.methods[inherited], &self.table.methods[method]);
        let cure = if old.modifiers.is_static != new.modifiers.is_static {
            Some("make both `static`, or neither".into())
        } else if old.modifiers.is_final {
            Some("remove `final` from the inherited method".into())
        } else if new.modifiers.is_private {
            Some("remove `private`".into())
        } else if !self.table.is_subtype(new.result, old.result) {
            Some(format!("return `{}`, as the inherited method does", self.table.describe(old.result)))
        } else {
            None
        };
        let (class, is_virtual, was_abstract) =
            (new.class, !new.modifiers.is_static, old.modifiers.is_abstract);
        if let Some(cure) = cure {
            let fault =
                Diagnostic::error(format!("this `{}` cannot override the inherited one", new.name.text))
                    .note_at(self.report.source.locate(old.name.span), "the inherited method")
                    .hint(cure);
            self.report.add(new.name.span, fault);
        } else if is_virtual {
            self.table.methods[inherited].overriders.push(method);
        }
        let unimplemented = &mut self.table.classes[class].unimplemented;
        *unimplemented = unimplemented.saturating_sub(was_abstract.into());
    }

    fn report_unimplemented(&mut self, class: ClassId) {
        let table = &self.table;
        let declared = table.lineage(class).flat_map(|class| &table.classes[class].syntax.methods);
        let missing = declared
            .filter(|method| method.modifiers.is_abstract)
            .flat_map(|method| table.overloads(class, method.name.text))
            .map(|method| &table.methods[method])
            .find(|method| method.modifiers.is_abstract);
        let Name { text, span } = table.classes[class].syntax.name;
        if let Some(method) = missing.filter(|method| !self.file.skipped.contains(method.name.text)) {
            let call = table.describe_call(method.name.text, &method.parameters);
            let hint = "override it, or make the class `abstract`";
            self.report.error(span, format!("`{text}` has no body for the abstract method `{call}`"), hint);
        }
    }

    /// Constants may name one another in any order. A trial check of one finds those that it waits for.
    pub(super) fn resolve_constants(&mut self) {
        let mut stack: Vec<FieldId> = self.table.fields.keys().rev().collect();
        let scratch = Report::new(self.report.source);
        let real = std::mem::replace(self.report, scratch);
        while let Some(&id) = stack.last() {
            let Field { syntax, class, ty, constant, .. } = self.table.fields[id];
            if let (Constant::Unresolved | Constant::Resolving, Some(value)) = (constant, &syntax.value) {
                self.table.fields[id].constant = Constant::Resolving;
                self.frame = Frame::new(class, syntax.modifiers);
                let value = self.value_for(value, ty).constant();
                if !self.frame.awaited_constants.is_empty() {
                    stack.append(&mut self.frame.awaited_constants);
                    continue;
                }
                self.table.fields[id].constant = value.map_or(Constant::No, Constant::Value);
            }
            stack.pop();
        }
        *self.report = real;
    }
}

/// Whether this is `main(String[] args)`, the one place where `String` may stand.
pub(super) fn takes_command_line(method: &tree::Method) -> bool {
    let is_strings = |ty: tree::TypeName| ty.name.text == "String" && ty.dimensions == 1;
    method.name.text == "main" && matches!(&method.parameters[..], [only] if is_strings(only.ty))
}
