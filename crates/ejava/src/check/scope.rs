//! Finds what the name of a class or of a type stands for, through scopes, imports and packages.

use juliet_diagnostic::{Hint, Setting, Span};
use rustc_hash::FxHashMap;

use super::Checker;
use crate::limits::{MAX_ANCESTORS, MAX_DIMENSIONS, MAX_SOUGHT};
use crate::syntax::tree::{Import, Name, TypeName};
use crate::types::{Base, ClassId, Sign, Type};

/// No folder has a longer path.
const LONGEST_PACKAGE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named<'a> {
    Class(ClassId),
    /// `Math`, `System.out` and the like.
    Builtin(&'a str),
}

/// The classes by their simple names.
#[derive(Default)]
pub struct Scopes<'a> {
    /// With those declared inside its methods.
    pub in_class: FxHashMap<(ClassId, &'a str), Vec<ClassId>>,
    /// The top-level ones. In eJava's first file, nested ones too.
    pub in_file: FxHashMap<(usize, &'a str), ClassId>,
    pub in_package: FxHashMap<(&'a str, &'a str), ClassId>,
    /// What each file's imports and package have been found to give.
    from_outside: FxHashMap<(usize, &'a str), Option<Named<'a>>>,
}

/// The words of a qualified name, less any annotations between them.
pub fn segments(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split('.').filter_map(|segment| segment.split_whitespace().next_back())
}

pub fn simple_name(name: &str) -> &str {
    segments(name).next_back().unwrap_or(name)
}

impl<'a> Checker<'a, '_> {
    /// A simple name, as the class at hand sees it.
    pub(super) fn find_class(&mut self, name: Name<'a>) -> Option<Named<'a>> {
        if self.frame.template.is_some() {
            return self.library_class(name.text);
        }
        let member = self.table.enclosing(self.frame.class).find_map(|class| self.member_class(class, name));
        let key = (self.table.classes[self.frame.class].unit, name.text);
        if let Some(class) = member.or_else(|| self.scopes.in_file.get(&key).copied()) {
            return Some(Named::Class(class));
        }
        if let Some(&known) = self.scopes.from_outside.get(&key) {
            return known;
        }
        let found = self.find_outside(name.text);
        self.scopes.from_outside.insert(key, found);
        found
    }

    pub(super) fn member_class(&self, class: ClassId, Name { text, span }: Name) -> Option<ClassId> {
        // Parents are looked up before circles of them are cut.
        let owners = self.table.supertypes(class).take(2 * MAX_ANCESTORS + 1);
        let mut named = owners.filter_map(|owner| self.scopes.in_class.get(&(owner, text)));
        let is_visible = |&class: &ClassId| {
            self.table.classes[class]
                .syntax
                .scope
                .is_none_or(|scope| scope.range().contains(&(span.start as usize)))
        };
        named.find_map(|all| {
            all.iter().copied().filter(is_visible).max_by_key(|&class| self.table.classes[class].syntax.scope)
        })
    }

    fn find_outside(&mut self, name: &'a str) -> Option<Named<'a>> {
        let file = self.table.classes[self.frame.class].file;
        for import in file.imports.iter().filter(|import| import.member.as_deref() == Some(name)) {
            let found = self.imported(import, Some(name));
            if found.is_some() || !import.is_static {
                return found;
            }
        }
        // Files beside an eJava program may stand in for its built-in classes, so that `javac` takes it.
        let builtin = self.builtin_class(name);
        if builtin.is_some() && !self.is_plain() {
            return builtin;
        }
        let mut on_demand = file.imports.iter().filter(|import| import.member.is_none());
        self.in_package(&file.package, name)
            .or_else(|| on_demand.find_map(|import| self.imported(import, Some(name))))
            .or(builtin)
    }

    /// What an import takes its members from, or one of those.
    fn imported(&mut self, import: &'a Import, member: Option<&'a str>) -> Option<Named<'a>> {
        self.follow(None, String::new(), segments(&import.owner).chain(member))
    }

    /// The classes that a static import may take a member from: those that name it, else those with `*`.
    pub(super) fn static_imports(
        &mut self,
        member: &str,
        has_it: impl Fn(&Self, Named) -> bool,
    ) -> Vec<Named<'a>> {
        let (file, mut owners) = (self.table.classes[self.frame.class].file, Vec::new());
        for wanted in [Some(member), None] {
            for import in
                file.imports.iter().filter(|import| import.is_static && import.member.as_deref() == wanted)
            {
                let owner = self.imported(import, None);
                owners.extend(owner.filter(|owner| has_it(self, *owner) && !owners.contains(owner)));
            }
            if !owners.is_empty() {
                break;
            }
        }
        owners
    }

    /// A top-level class. If there is none, its file is sought for the next pass.
    pub(super) fn in_package(&mut self, package: &str, name: &'a str) -> Option<Named<'a>> {
        if package.starts_with("java.") {
            return self.builtin_class(name).filter(|_| matches!(package, "java.lang" | "java.util"));
        }
        let found = self.scopes.in_package.get(&(package, name)).copied();
        if found.is_none() && self.sought.len() < MAX_SOUGHT && package.len() + name.len() < LONGEST_PACKAGE {
            self.sought.insert((package.into(), name.into()));
        }
        found.map(Named::Class)
    }

    /// Goes on from a class, or else from a package.
    fn follow(
        &mut self,
        mut found: Option<Named<'a>>,
        mut package: String,
        rest: impl Iterator<Item = &'a str>,
    ) -> Option<Named<'a>> {
        for text in rest {
            match found {
                Some(Named::Class(class)) => {
                    found =
                        Some(Named::Class(self.member_class(class, Name { text, span: Span::default() })?));
                }
                None if package.is_empty() => package += text,
                None if package.len() < LONGEST_PACKAGE => {
                    found = self.in_package(&package, text);
                    package.extend([".", text]);
                }
                _ => return None,
            }
        }
        found
    }

    /// The class that a name with or without dots stands for.
    pub(super) fn find_type(&mut self, name: Name<'a>) -> Option<ClassId> {
        let mut rest = segments(name.text);
        let first = rest.next()?;
        let found = self.find_class(Name { text: first, ..name });
        match self.follow(found, first.into(), rest)? {
            Named::Class(class) => Some(class),
            Named::Builtin(_) => None,
        }
    }

    /// The type that a keyword or a built-in name stands for, where the program has it.
    pub(super) fn primitive(&self, name: &str) -> Option<Type> {
        let fits = |ty: &Type| self.widths.range(*ty).end() <= self.widths.range(Type::INT).end();
        match name {
            "int" => Some(Type::INT),
            "boolean" => Some(Type::BOOLEAN),
            "byte" => Some(Type::BYTE),
            "short" => Some(Type::SHORT).filter(fits),
            "char" => Some(Type::CHAR).filter(fits),
            "long" if self.is_plain() => Some(Type::LONG),
            "long" if self.widths.int == 64 => Some(Type::INT),
            "EncInt" if !self.is_plain() => Some(Type::ENC_INT),
            "EncSigned" if !self.is_plain() => Some(Type::scalar(Base::Encrypted(Sign::Signed))),
            "T" => self.frame.template.map(|template| template.ty),
            _ => None,
        }
    }

    /// The type of a variable, field or parameter.
    pub(super) fn resolve_type(&mut self, TypeName { name, dimensions }: TypeName<'a>) -> Type {
        if matches!(name.text, "void" | "var") {
            self.report.error(name.span, format!("`{}` cannot stand here", name.text), "name the type");
            return Type::UNKNOWN;
        }
        let found =
            self.primitive(name.text).or_else(|| self.find_type(name).map(|class| self.table.type_of(class)));
        let Some(ty) = found else {
            let hint = match self.is_plain() {
                true => {
                    "the types are Java's integers, `boolean`, arrays, and your classes, whose files are found by package and folder"
                }
                false => "the types are `int`, `boolean`, `EncInt`, `EncSigned`, your classes, and arrays",
            };
            self.report_unknown("type", Name { text: simple_name(name.text), ..name }, hint);
            return Type::UNKNOWN;
        };
        Type { dimensions: (ty.dimensions + dimensions).min(2 * MAX_DIMENSIONS), ..ty }
    }

    pub(super) fn report_unknown(&mut self, kind: &str, name: Name, hint: &str) {
        let imports = &self.table.classes[self.frame.class].file.imports;
        let is_javas = imports
            .iter()
            .any(|import| import.member.as_deref() == Some(name.text) && import.owner.starts_with("java"));
        let instead = is_javas.then(|| "of Java's library, only the integer methods of `Math`, `Integer`, `Long` and `Arrays` are built in".into());
        if let Some(instead) = self.replacement(name.text).or(instead) {
            self.report.unsupported(name.span, &format!("`{}`", name.text), instead);
        } else if !self.was_skipped(name.text) {
            self.report.error(name.span, format!("there is no {kind} named `{}`", name.text), hint);
        }
    }

    /// What to write in place of one of Java's own types or classes.
    pub(super) fn replacement(&self, java: &str) -> Option<Hint> {
        let is_plain = self.is_plain();
        Some(Hint::from(match java {
            "String" | "StringBuilder" | "StringBuffer" | "CharSequence" if is_plain => {
                "keep text in a `byte[]` marked `@Text`, or in a `char[]`; only a `throw` or a print takes a `String`"
            }
            "String" | "StringBuilder" | "StringBuffer" => "print numbers, and keep text in an `int[]`",
            "float" | "double" | "Float" | "Double" | "BigDecimal" => {
                "use fixed point: hold 1.25 as 125 hundredths"
            }
            "Long" | "BigInteger" if is_plain => "use `long`",
            "long" | "Long" | "BigInteger" => {
                return Some(Hint::about([Setting::IntSize], "use `int`, and set its size to 64"));
            }
            "short" | "char" => {
                return Some(Hint::about(
                    [Setting::IntSize],
                    "raise the size of an `int`, so that it holds one",
                ));
            }
            "Integer" => "use `int`",
            "Character" => "use `char`",
            "Byte" | "Short" | "Boolean" => return Some(format!("use `{}`", java.to_lowercase()).into()),
            "List" | "ArrayList" | "LinkedList" | "Map" | "HashMap" | "TreeMap" | "Set" | "HashSet"
            | "TreeSet" | "Deque" | "ArrayDeque" | "Queue" | "PriorityQueue" | "Stack" | "BitSet"
            | "Collections" => "use an array",
            "Stream" | "IntStream" | "LongStream" => "write a loop",
            "Optional" | "OptionalInt" => {
                "return a record with a `boolean` that says whether there is a value"
            }
            "Scanner" | "Random" | "EncInt" | "EncSigned" | "PublicTape" | "PrivateTape" | "Processor"
                if is_plain =>
            {
                "take inputs as parameters of the entry, marked `@Secret` where they are, and return the result"
            }
            "Scanner" | "Random" => "take input from `PublicTape.read()` or `PrivateTape.read()`",
            "Exception" | "RuntimeException" if is_plain => "make an exception only in `throw new`",
            "Exception" | "RuntimeException" => "return a value that says what went wrong",
            "Thread" => "write sequential code: encrypted work uses every core",
            _ => return None,
        }))
    }
}
