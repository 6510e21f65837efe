//! Declares the fields and methods of each class, and works out its constants.

use juliet_diagnostic::Diagnostic;

use super::enums::ORDINAL;
use super::table::{Constant, Field, FieldId, Role, Signature};
use super::{Checker, Frame};
use crate::limits::MAX_OVERLOADS;
use crate::program::MethodId;
use crate::report::Faults;
use crate::syntax::tree::{self, ClassKind, ExprKind, Modifiers, Name};
use crate::types::{ClassId, Type};

impl<'a> Checker<'a, '_> {
    /// Checks a declaration of the class. If that may be any Java, its faults are given and not reported.
    pub(super) fn declaring<T>(&mut self, class: ClassId, check: impl FnOnce(&mut Self) -> T) -> (T, Faults) {
        self.frame = Frame::new(class, Modifiers { is_static: true, ..Modifiers::default() });
        if !self.table.classes[class].is_lazy() {
            return (check(self), Faults::new());
        }
        self.report.hold();
        (check(self), self.report.take_held())
    }

    /// Those of its supertypes are declared already.
    pub(super) fn declare_members(&mut self, class: ClassId) {
        let (syntax, parent) = (self.table.classes[class].syntax, self.table.classes[class].parent);
        if let Some(parent) = parent {
            self.table.classes[class].words = self.table.classes[parent].words;
            self.table.classes[class].unimplemented = self.table.classes[parent].unimplemented;
        } else if syntax.kind == ClassKind::Enum {
            self.table.static_fields += 1;
            self.table.classes[class].objects = self.table.static_fields;
            self.table.classes[class].words = ORDINAL + 1;
        }
        self.declare_initialisers(class);
        for method in &syntax.methods {
            let (id, faults) = self.declaring(class, |checker| checker.declare_method(class, method));
            // The parser has named generics, so the names in them need no error of their own.
            let end = method.parameters.last().map_or(method.name.span, |last| last.name.span).end;
            let named: Faults =
                method.held.faults.iter().filter(|(span, _)| span.start < end).cloned().collect();
            self.table.methods[id].faults = if named.is_empty() { faults } else { named };
        }
        if syntax.kind == ClassKind::Record {
            self.declare_equals(class);
        }
        let is_constants_body = syntax.kind == ClassKind::Enum && parent.is_some();
        let needs_code = self.table.classes[class].object_set_up.is_some()
            || parent.is_some_and(|parent| !self.table.classes[parent].constructors.is_empty());
        if needs_code && self.table.classes[class].constructors.is_empty() && !is_constants_body {
            let default = self.implicit_method(class, Modifiers::default(), Role::Constructor(None));
            self.table.classes[class].constructors.push(default);
        }
        let has_body = |constant: &FieldId| {
            matches!(
                self.table.fields[*constant].syntax.value,
                Some(tree::Expr { kind: ExprKind::EnumConstant(.., Some(_)), .. })
            )
        };
        let constants = &self.table.classes[class].constants;
        if !syntax.modifiers.is_abstract && (constants.is_empty() || !constants.iter().all(has_body)) {
            self.within_class(class, |checker| checker.require_bodies(class));
        }
    }

    fn implicit_method(&mut self, class: ClassId, modifiers: Modifiers, role: Role<'a>) -> MethodId {
        self.table.methods.push(Signature::new(class, self.table.classes[class].syntax.name, modifiers, role))
    }

    fn declare_equals(&mut self, record: ClassId) {
        let parameters = vec![self.table.object_type()];
        let named = self.table.classes[record].methods.entry("equals").or_default();
        if named.iter().all(|&method| self.table.methods[method].parameters != parameters) {
            let name = Name { text: "equals", ..self.table.classes[record].syntax.name };
            let equals = Signature::new(record, name, Modifiers::default(), Role::RecordEquals);
            let equals = self.table.methods.push(Signature { parameters, result: Type::BOOLEAN, ..equals });
            self.table.classes[record].methods.entry("equals").or_default().push(equals);
        }
    }

    fn declare_initialisers(&mut self, class: ClassId) {
        let (mut statics, mut sets_up_objects) = (Vec::new(), false);
        for initialiser in &self.table.classes[class].syntax.initialisers {
            let field = initialiser
                .field()
                .and_then(|field| self.declare_field(class, field, &initialiser.held().faults));
            match (initialiser.field(), initialiser.modifiers()) {
                (Some(tree::Variable { value: None, .. }), _) => {}
                (_, modifiers) if modifiers.is_static => {
                    let method = self.implicit_method(class, modifiers, Role::StaticInitialiser(initialiser));
                    field.into_iter().for_each(|field| self.table.fields[field].initialiser = Some(method));
                    statics.push(method);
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

    fn declare_field(
        &mut self,
        class: ClassId,
        syntax: &'a tree::Variable<'a>,
        held: &Faults,
    ) -> Option<FieldId> {
        let is_fixed = syntax.modifiers.is_final && syntax.value.is_some();
        let (ty, faults) = self.declaring(class, |checker| checker.variable_type(syntax));
        if let Some(&first) = self.table.classes[class].fields.get(syntax.name.text) {
            self.report_duplicate("field", syntax.name, self.table.fields[first].syntax.name);
            return None;
        }
        let offset = if syntax.modifiers.is_static {
            self.table.static_fields += 1;
            self.table.static_fields
        } else {
            self.table.classes[class].words += 1;
            self.table.classes[class].words - 1
        };
        let constant = match syntax.value.as_ref().map(|value| &value.kind) {
            Some(&ExprKind::EnumConstant(ordinal, ..)) => {
                self.table.classes[class].constants.push(self.table.fields.next_key());
                Constant::Value(i64::from(ordinal) + 1)
            }
            _ if is_fixed && (ty.is_plain_scalar() || ty == Type::TEXT) => Constant::Unresolved,
            _ => Constant::No,
        };
        // The arguments of an enum's constant matter only to its object.
        let faults =
            if held.is_empty() || matches!(constant, Constant::Value(_)) { faults } else { held.clone() };
        let field =
            self.table.fields.push(Field { syntax, class, ty, offset, constant, initialiser: None, faults });
        self.table.classes[class].fields.insert(syntax.name.text, field);
        Some(field)
    }

    fn declare_method(&mut self, class: ClassId, syntax: &'a tree::Method<'a>) -> MethodId {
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
        let modifiers = self.vet_modifiers(syntax, &role);
        let id = self.table.methods.push(Signature {
            parameters,
            result,
            ..Signature::new(class, name, modifiers, role)
        });
        self.enrol(id);
        id
    }

    /// Puts a method among those of its name.
    fn enrol(&mut self, id: MethodId) {
        let Signature { class, name, modifiers, ref role, .. } = self.table.methods[id];
        let (is_constructor, is_lazy) =
            (matches!(role, Role::Constructor(_)), self.table.classes[class].is_lazy());
        let siblings = match is_constructor {
            true => self.table.classes[class].constructors.clone(),
            false => self.table.overloads(class, name.text),
        };
        let parameters = &self.table.methods[id].parameters;
        let twin =
            siblings.iter().copied().find(|&other| self.table.methods[other].parameters == *parameters);
        match twin {
            Some(twin)
                if parameters.iter().any(|ty| ty.is_unknown())
                    && (!is_lazy || self.table.methods[twin].class == class) =>
            {
                return;
            }
            Some(twin) if self.table.methods[twin].class == class => {
                return self.report_duplicate("method", name, self.table.methods[twin].name);
            }
            Some(twin) if !self.table.methods[twin].modifiers.is_private => self.link_override(twin, id),
            None if siblings.len() >= MAX_OVERLOADS => {
                let message = format!("`{}` is past the limit of {MAX_OVERLOADS} overloads", name.text);
                return self.report.error(name.span, message, "give it another name");
            }
            _ if is_lazy || (name.text == "equals" && *parameters == [self.table.object_type()]) => {}
            _ if modifiers.overrides && !self.was_skipped(name.text) => {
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
        let (class, is_virtual) = (new.class, !new.modifiers.is_static);
        let was_abstract = old.modifiers.is_abstract && !self.table.classes[old.class].is_interface();
        if let Some(cure) = cure {
            let fault =
                Diagnostic::error(format!("this `{}` cannot override the inherited one", new.name.text))
                    .note_at(self.report.sources.locate(old.name.span), "the inherited method")
                    .hint(cure);
            self.report.add(new.name.span, fault);
        }
        self.table.methods[inherited].is_overridden |= is_virtual;
        let unimplemented = &mut self.table.classes[class].unimplemented;
        *unimplemented = unimplemented.saturating_sub(was_abstract.into());
    }

    fn require_bodies(&mut self, class: ClassId) {
        let table = &self.table;
        let ancestors = table.lineage(class).filter(|_| table.classes[class].unimplemented > 0);
        let owners = ancestors.chain(table.classes[class].interfaces.iter().copied());
        let declared = owners.flat_map(|class| &table.classes[class].syntax.methods);
        let missing = declared
            .filter(|method| method.modifiers.is_abstract)
            .flat_map(|method| table.overloads(class, method.name.text))
            .map(|method| &table.methods[method])
            .find(|method| method.modifiers.is_abstract);
        let Name { text, span } = table.classes[class].syntax.name;
        if let Some(method) = missing.filter(|method| !self.was_skipped(method.name.text)) {
            let call = table.describe_call(method.name.text, &method.parameters);
            let hint = "override it, or make the class `abstract`";
            self.report.error(span, format!("`{text}` has no body for the abstract method `{call}`"), hint);
        }
    }

    /// Constants may name one another in any order. A trial check of one finds those that it waits for.
    pub(super) fn resolve_constants(&mut self) {
        let mut stack: Vec<FieldId> = self.table.fields.keys().rev().collect();
        self.report.hold();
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
        self.report.take_held();
    }
}

/// Whether this is `main(String[] args)`, the one place where `String` may stand.
pub(super) fn takes_command_line(method: &tree::Method) -> bool {
    let is_strings = |ty: tree::TypeName| ty.name.text == "String" && ty.dimensions == 1;
    method.name.text == "main" && matches!(&method.parameters[..], [only] if is_strings(only.ty))
}
