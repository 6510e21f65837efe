//! Declares the classes, and orders them by inheritance.

use std::cmp::Reverse;

use cranelift_entity::{EntityRef, SecondaryMap};
use juliet_diagnostic::{Diagnostic, Hint, Setting};

use super::Checker;
use super::scope::simple_name;
use super::table::Class;
use super::text::is_javas_exception;
use crate::library;
use crate::limits::{MAX_ANCESTORS, MAX_OVERLOADS};
use crate::syntax::tree::{Checking, ClassKind, File, Name, TypeName};
use crate::types::{ClassId, Sign};

const RESERVED: [&str; 7] =
    ["EncInt", "EncSigned", "PublicTape", "PrivateTape", "Processor", "System", "var"];

impl<'a> Checker<'a, '_> {
    /// Gives the classes that have members to declare, each after its supertypes.
    pub(super) fn declare_classes(&mut self) -> Vec<ClassId> {
        for (unit, file) in self.files.iter().chain([&*library::FILE]).enumerate() {
            self.declare_file(unit, file);
        }
        self.table.object = self.scopes.in_file.get(&(self.files.len(), "Object")).copied();
        let own: Vec<_> = self.table.classes.keys().filter(|&class| !self.is_of_library(class)).collect();
        for &id in &own {
            self.within_class(id, |checker| checker.link_parent(id));
        }
        self.cut_endless_lineages();
        self.link_interfaces(&own);
        self.number_classes();
        let mut order: Vec<_> =
            self.table.by_tag.iter().copied().filter(|&class| !self.is_of_library(class)).collect();
        order.sort_by_key(|&id| {
            let class = &self.table.classes[id];
            if class.is_interface() { class.interfaces.len() } else { usize::MAX }
        });
        order.extend(self.table.object);
        order
    }

    fn declare_file(&mut self, unit: usize, file: &'a File<'a>) {
        let first = self.table.classes.len();
        for syntax in &file.classes {
            let (name, mut outer) = (syntax.name, syntax.outer.map(|outer| ClassId::new(first + outer)));
            if outer.is_some_and(|outer| self.table.enclosing(outer).count() > MAX_ANCESTORS) {
                let message = format!("classes are nested past the limit of {MAX_ANCESTORS}");
                self.report.error(name.span, message, "move this one to the top level");
                outer = None;
            }
            let id = self.table.classes.push(Class {
                syntax,
                file,
                unit,
                parent: None,
                interfaces: Vec::new(),
                outer,
                tags: 0..0,
                words: 1,
                fields: Default::default(),
                methods: Default::default(),
                constructors: Vec::new(),
                class_set_up: None,
                object_set_up: None,
                unimplemented: 0,
                is_exception: false,
                constants: Vec::new(),
                objects: 0,
                faults: syntax.faults.clone(),
            });
            if RESERVED.contains(&name.text) && !self.is_plain() {
                self.report.error(name.span, format!("`{}` is built in", name.text), "choose another name");
                continue;
            }
            let mut twin = id;
            if let Some(outer) = outer {
                let namesakes = self.scopes.in_class.entry((outer, name.text)).or_default();
                if namesakes.len() == MAX_OVERLOADS {
                    let message =
                        format!("`{}` is past the limit of {MAX_OVERLOADS} classes of one name", name.text);
                    self.report.error(name.span, message, "give it another name");
                    continue;
                }
                namesakes.push(id);
                let is_member = |&class: &ClassId| self.table.classes[class].syntax.scope.is_none();
                twin =
                    namesakes.iter().copied().find(|class| is_member(&id) && is_member(class)).unwrap_or(id);
            } else if unit < self.files.len() {
                self.scopes.in_package.entry((&file.package, name.text)).or_insert(id);
            }
            if outer.is_none() || (file.checking == Checking::Whole && syntax.scope.is_none()) {
                twin = *self.scopes.in_file.entry((unit, name.text)).or_insert(id);
            }
            if twin != id {
                self.report_duplicate("class", name, self.table.classes[twin].syntax.name);
            }
        }
    }

    /// Checks part of a class's outline, whose faults may count only once an object is made.
    pub(super) fn within_class(&mut self, class: ClassId, check: impl FnOnce(&mut Self)) {
        let ((), faults) = self.declaring(class, check);
        self.table.classes[class].faults.extend(faults);
    }

    pub(super) fn report_duplicate(&mut self, kind: &str, name: Name, first: Name) {
        let fault = Diagnostic::error(format!("the {kind} `{}` is declared twice", name.text))
            .note_at(self.report.sources.locate(first.span), "it is first declared here")
            .hint("rename one of them");
        self.report.add(name.span, fault);
    }

    fn link_parent(&mut self, id: ClassId) {
        let Class { syntax, outer, .. } = self.table.classes[id];
        let Some(name) = syntax.parent.filter(|name| name.text != "Object") else { return };
        if syntax.kind == ClassKind::Enum {
            return self.table.classes[id].parent = outer;
        }
        if self.is_plain() && is_javas_exception(simple_name(name.text)) && self.find_type(name).is_none() {
            self.table.classes[id].is_exception = true;
            return self.report.unsupported(
                name.span,
                "an exception as a value",
                "make it only in `throw new`",
            );
        }
        let ty = self.resolve_type(TypeName { name, dimensions: 0 });
        let parent = ty.class().filter(|&parent| !self.table.classes[parent].is_interface());
        if parent.is_none_or(|parent| self.table.classes[parent].syntax.modifiers.is_final)
            && !ty.is_unknown()
        {
            let hint = "extend a class of the program that is not `final`";
            self.report.error(name.span, format!("`{}` cannot be extended", name.text), hint);
        }
        self.table.classes[id].parent = parent;
    }

    fn link_interfaces(&mut self, classes: &[ClassId]) {
        let mut direct: SecondaryMap<ClassId, Vec<ClassId>> = SecondaryMap::new();
        for &id in classes {
            for &name in &self.table.classes[id].syntax.interfaces {
                self.within_class(id, |checker| direct[id].extend(checker.interface_named(name)));
            }
        }
        for &id in classes {
            let mut all = Vec::new();
            let mut pending: Vec<_> = self.table.lineage(id).flat_map(|class| &direct[class]).collect();
            while let Some(&next) = pending.pop().filter(|_| all.len() <= MAX_ANCESTORS) {
                if !all.contains(&next) {
                    all.push(next);
                    pending.extend(&direct[next]);
                }
            }
            let Name { text, span } = self.table.classes[id].syntax.name;
            if all.contains(&id) {
                self.report.error(span, format!("`{text}` inherits from itself"), "remove one `extends`");
            } else if all.len() > MAX_ANCESTORS {
                let message = format!("`{text}` is past the limit of {MAX_ANCESTORS} interfaces");
                self.report.error(span, message, "merge some of them");
            } else {
                self.table.classes[id].interfaces = all;
            }
        }
        for &id in classes {
            let mut all = self.table.classes[id].interfaces.clone();
            all.sort_by_key(|&interface| Reverse(self.table.classes[interface].interfaces.len()));
            self.table.classes[id].interfaces = all;
        }
    }

    /// Nothing can be held as one of Java's own, such as `Cloneable`, so a class does without those.
    fn interface_named(&mut self, name: Name<'a>) -> Option<ClassId> {
        if self.table.classes[self.frame.class].is_lazy() {
            self.find_type(name)?;
        }
        let ty = self.resolve_type(TypeName { name, dimensions: 0 });
        let interface = ty
            .class()
            .filter(|&class| self.table.classes[class].is_interface() && !self.is_of_library(class));
        if interface.is_none() && !ty.is_unknown() {
            self.report.error(
                name.span,
                format!("`{}` is not an interface", name.text),
                "a class goes after `extends`",
            );
        }
        interface
    }

    fn cut_endless_lineages(&mut self) {
        for id in self.table.classes.keys() {
            let name = self.table.classes[id].syntax.name;
            if self.table.lineage(id).skip(1).take(MAX_ANCESTORS + 1).any(|ancestor| ancestor == id) {
                let message = format!("`{}` inherits from itself", name.text);
                self.report.error(name.span, message, "remove one `extends`");
                self.table.classes[id].parent = None;
            }
        }
        for id in self.table.classes.keys() {
            if self.table.lineage(id).nth(MAX_ANCESTORS + 1).is_some() {
                let name = self.table.classes[id].syntax.name;
                let message = format!("`{}` is past the limit of {MAX_ANCESTORS} ancestors", name.text);
                self.report.error(name.span, message, "hold an object in a field instead of extending it");
                self.table.classes[id].parent = None;
            }
        }
    }

    fn number_classes(&mut self) {
        let mut children: SecondaryMap<ClassId, Vec<ClassId>> = SecondaryMap::new();
        let mut pending = Vec::new();
        for (id, class) in self.table.classes.iter().rev() {
            class.parent.map_or(&mut pending, |parent| &mut children[parent]).push(id);
        }
        let mut order = Vec::new();
        while let Some(id) = pending.pop() {
            let tag = order.len() as u32;
            self.table.classes[id].tags = tag..tag + 1;
            order.push(id);
            pending.extend(&children[id]);
        }
        for &id in order.iter().rev() {
            if let Some(&last) = children[id].first() {
                self.table.classes[id].tags.end = self.table.classes[last].tags.end;
            }
        }
        let most = *Sign::Signed.range(self.widths.int).end() as usize;
        if let Some(&excess) = order.get(most).filter(|&&class| !self.is_of_library(class)) {
            let message =
                format!("with {}-bit `int`s a program is limited to {most} classes", self.widths.int);
            self.report.error(
                self.table.classes[excess].syntax.name.span,
                message,
                Hint::about([Setting::IntSize], "raise the size of an `int`"),
            );
        }
        self.table.by_tag = order;
    }
}
