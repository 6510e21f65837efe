//! Declares the classes, orders them by inheritance, and resolves the names of types.

use cranelift_entity::{EntityRef, SecondaryMap};
use juliet_diagnostic::{Diagnostic, Hint, Setting};

use super::Checker;
use super::table::Class;
use crate::limits::MAX_ANCESTORS;
use crate::syntax::tree::{Name, TypeName};
use crate::types::{Base, ClassId, Sign, Type};

const RESERVED: [&str; 7] =
    ["EncInt", "EncSigned", "PublicTape", "PrivateTape", "Processor", "System", "var"];

/// What to write in place of one of Java's own types or classes.
fn replacement(java: &str) -> Option<Hint> {
    Some(Hint::from(match java {
        "String" | "StringBuilder" | "StringBuffer" => "print numbers, and keep text in an `int[]`",
        "float" | "double" | "Float" | "Double" | "BigDecimal" => {
            "use fixed point: hold 1.25 as 125 hundredths"
        }
        "long" | "Long" | "BigInteger" => {
            return Some(Hint::about([Setting::IntSize], "use `int`, and set its size to 64"));
        }
        "byte" | "short" | "char" | "Byte" | "Short" | "Character" => {
            "use `int`, and mask it, as in `x & 0xff`"
        }
        "Integer" => "use `int`",
        "Boolean" => "use `boolean`",
        "Object" => "use a class of your own as the common parent",
        "List" | "ArrayList" | "LinkedList" | "Map" | "HashMap" | "Set" | "HashSet" | "Collections" => {
            "use an array"
        }
        "Arrays" => "write the loop over the array",
        "Scanner" | "Random" => "take input from `PublicTape.read()` or `PrivateTape.read()`",
        "Exception" | "RuntimeException" => "return a value that says what went wrong",
        "Thread" => "write sequential code: encrypted work uses every core",
        _ => return None,
    }))
}

impl Checker<'_, '_> {
    /// Gives the classes with each parent before its children.
    pub(super) fn declare_classes(&mut self) -> Vec<ClassId> {
        for syntax in &self.file.classes {
            let (name, mut outer) = (syntax.name, syntax.outer.map(ClassId::new));
            if outer.is_some_and(|outer| self.table.enclosing(outer).count() > MAX_ANCESTORS) {
                let message = format!("classes are nested past the limit of {MAX_ANCESTORS}");
                self.report.error(name.span, message, "move this one to the top level");
                outer = None;
            }
            let id = self.table.classes.push(Class {
                syntax,
                parent: None,
                outer,
                tags: 0..0,
                words: 1,
                fields: Default::default(),
                methods: Default::default(),
                constructors: Vec::new(),
                class_set_up: None,
                object_set_up: None,
                unimplemented: 0,
            });
            if RESERVED.contains(&name.text) {
                self.report.error(name.span, format!("`{}` is built in", name.text), "choose another name");
            } else if let Some(&first) = self.table.by_name.get(name.text) {
                self.report_duplicate("class", name, self.table.classes[first].syntax.name);
            } else {
                self.table.by_name.insert(name.text, id);
            }
        }
        for id in self.table.classes.keys() {
            self.link_parent(id);
        }
        self.cut_endless_lineages();
        self.number_classes()
    }

    pub(super) fn report_duplicate(&mut self, kind: &str, name: Name, first: Name) {
        let fault = Diagnostic::error(format!("the {kind} `{}` is declared twice", name.text))
            .note_at(self.report.source.locate(first.span), "it is first declared here")
            .hint("rename one of them");
        self.report.add(name.span, fault);
    }

    fn link_parent(&mut self, id: ClassId) {
        let Some(name) = self.table.classes[id].syntax.parent.filter(|name| name.text != "Object") else {
            return;
        };
        let ty = self.resolve_type(TypeName { name, dimensions: 0 });
        let parent = ty.class().filter(|&parent| !self.table.classes[parent].syntax.modifiers.is_final);
        if parent.is_none() && !ty.is_unknown() {
            let hint = "extend a class of the program that is not `final`";
            self.report.error(name.span, format!("`{}` cannot be extended", name.text), hint);
        }
        self.table.classes[id].parent = ty.class();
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

    fn number_classes(&mut self) -> Vec<ClassId> {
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
        if let Some(&excess) = order.get(most) {
            let message =
                format!("with {}-bit `int`s a program is limited to {most} classes", self.widths.int);
            self.report.error(
                self.table.classes[excess].syntax.name.span,
                message,
                Hint::about([Setting::IntSize], "raise the size of an `int`"),
            );
        }
        order
    }

    /// The type of a variable, field or parameter.
    pub(super) fn resolve_type(&mut self, written: TypeName) -> Type {
        let TypeName { name, dimensions } = written;
        let base = match (name.text, self.table.by_name.get(name.text)) {
            (_, Some(&class)) => Base::Class(class),
            ("int", _) => Base::Int,
            ("long", _) if self.widths.int == 64 => Base::Int,
            ("boolean", _) => Base::Boolean,
            ("EncInt", _) => Base::Encrypted(Sign::Unsigned),
            ("EncSigned", _) => Base::Encrypted(Sign::Signed),
            ("void" | "var", _) => {
                self.report.error(name.span, format!("`{}` cannot stand here", name.text), "name the type");
                return Type::UNKNOWN;
            }
            _ => {
                let hint = "the types are `int`, `boolean`, `EncInt`, `EncSigned`, your classes, and arrays";
                self.report_unknown("type", name, hint);
                return Type::UNKNOWN;
            }
        };
        Type { base, dimensions }
    }

    pub(super) fn report_unknown(&mut self, kind: &str, name: Name, hint: &str) {
        if let Some(instead) = replacement(name.text) {
            self.report.unsupported(name.span, &format!("`{}`", name.text), instead);
        } else if !self.file.skipped.contains(name.text) {
            self.report.error(name.span, format!("there is no {kind} named `{}`", name.text), hint);
        }
    }
}
