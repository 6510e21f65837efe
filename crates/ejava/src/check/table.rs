//! What is known of every class, field and method, and how names are looked up in them.

use std::iter::successors;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::program::{MethodId, Tags};
use crate::report::Faults;
use crate::syntax::tree::{self, Checking, ClassKind, File, Modifiers, Name};
use crate::types::{Base, ClassId, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FieldId(u32);
entity_impl!(FieldId, "field");

pub struct Class<'a> {
    pub syntax: &'a tree::Class<'a>,
    pub file: &'a File<'a>,
    /// The index of that file. The library's is the last.
    pub unit: usize,
    pub parent: Option<ClassId>,
    /// All that it implements, each before those that it extends.
    pub interfaces: Vec<ClassId>,
    pub outer: Option<ClassId>,
    /// Its own tag, then those of all its subclasses. An object's first word is its tag.
    pub tags: Range<u32>,
    pub words: u32,
    pub fields: FxHashMap<&'a str, FieldId>,
    pub methods: FxHashMap<&'a str, Vec<MethodId>>,
    /// Empty where making an object needs no code.
    pub constructors: Vec<MethodId>,
    pub class_set_up: Option<MethodId>,
    pub object_set_up: Option<MethodId>,
    /// How many abstract methods still lack a body here.
    pub unimplemented: usize,
    /// Whether it directly extends one of Java's exceptions.
    pub is_exception: bool,
    /// An enum's constants.
    pub constants: Vec<FieldId>,
    /// For an enum, the address of the array of its constants' objects.
    pub objects: u32,
    /// What keeps its objects from being made.
    pub faults: Faults,
}

impl Class<'_> {
    pub fn is_interface(&self) -> bool {
        self.syntax.kind == ClassKind::Interface
    }

    pub fn is_lazy(&self) -> bool {
        self.file.checking == Checking::WhereReached
    }
}

pub struct Field<'a> {
    pub syntax: &'a tree::Variable<'a>,
    pub class: ClassId,
    pub ty: Type,
    /// The offset in an object, or the address of a static field.
    pub offset: u32,
    pub constant: Constant,
    /// What gives a static field its value.
    pub initialiser: Option<MethodId>,
    /// What keeps it from being used.
    pub faults: Faults,
}

/// Whether a field is a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    Unresolved,
    Resolving,
    Value(i64),
    No,
}

#[derive(Clone)]
pub struct Signature<'a> {
    pub class: ClassId,
    pub name: Name<'a>,
    pub modifiers: Modifiers,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub role: Role<'a>,
    pub is_overridden: bool,
    /// What keeps it from being called.
    pub faults: Faults,
}

impl<'a> Signature<'a> {
    /// One with no parameters and no result.
    pub fn new(class: ClassId, name: Name<'a>, modifiers: Modifiers, role: Role<'a>) -> Self {
        let (parameters, result, faults) = (Vec::new(), Type::VOID, Vec::new());
        Self { class, name, modifiers, parameters, result, role, is_overridden: false, faults }
    }

    pub fn syntax(&self) -> Option<&'a tree::Method<'a>> {
        match self.role {
            Role::Method(syntax) | Role::Constructor(Some(syntax)) | Role::Library(syntax, _) => Some(syntax),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub enum Role<'a> {
    Method(&'a tree::Method<'a>),
    /// Without syntax, the default constructor.
    Constructor(Option<&'a tree::Method<'a>>),
    /// All the initialisers of an object.
    ObjectSetUp,
    /// Stands for the static initialisers of a class.
    ClassSetUp(Vec<MethodId>),
    StaticInitialiser(&'a tree::Initialiser<'a>),
    /// The `equals` that a record has unless it declares one.
    RecordEquals,
    /// A method of a template, with what `T` stands for.
    Library(&'a tree::Method<'a>, Type),
    /// The method that serves each class, in the order of their tags.
    Dispatch(Vec<(ClassId, MethodId)>),
}

#[derive(Default)]
pub struct Table<'a> {
    pub classes: PrimaryMap<ClassId, Class<'a>>,
    pub fields: PrimaryMap<FieldId, Field<'a>>,
    pub methods: PrimaryMap<MethodId, Signature<'a>>,
    /// The classes in the order of their tags.
    pub by_tag: Vec<ClassId>,
    /// The library's `Object`, an interface that every class has.
    pub object: Option<ClassId>,
    pub static_fields: u32,
    dispatchers: FxHashMap<(ClassId, MethodId), MethodId>,
}

impl<'a> Table<'a> {
    /// The class, then its ancestors.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        successors(Some(class), |&class| self.classes[class].parent)
    }

    /// The class, its ancestors, then its interfaces.
    pub fn supertypes(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.lineage(class).chain(self.classes[class].interfaces.iter().copied())
    }

    /// The class, then those around it.
    pub fn enclosing(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        successors(Some(class), |&class| self.classes[class].outer)
    }

    pub fn class_name(&self, class: ClassId) -> &'a str {
        self.classes[class].syntax.name.text
    }

    pub fn field(&self, class: ClassId, name: &str) -> Option<FieldId> {
        self.supertypes(class).find_map(|class| self.classes[class].fields.get(name).copied())
    }

    /// The methods of this name that a class has or inherits.
    pub fn overloads(&self, class: ClassId, name: &str) -> Vec<MethodId> {
        let mut found: Vec<MethodId> = Vec::new();
        for &method in
            self.supertypes(class).filter_map(|class| self.classes[class].methods.get(name)).flatten()
        {
            let Signature { class: owner, modifiers, .. } = self.methods[method];
            if owner != class
                && self.classes[owner].is_interface()
                && (modifiers.is_static || modifiers.is_private)
            {
                continue;
            }
            if !found.iter().any(|&nearer| self.methods[nearer].parameters == self.methods[method].parameters)
            {
                found.push(method);
            }
        }
        found
    }

    /// What an object of the class has for a method of one of its supertypes.
    pub fn implementation(&self, class: ClassId, method: MethodId) -> MethodId {
        let Signature { name, ref parameters, .. } = self.methods[method];
        let named = self.supertypes(class).filter_map(|class| self.classes[class].methods.get(name.text));
        let overrides = |&other: &MethodId| {
            let other = &self.methods[other];
            other.parameters == *parameters && !other.modifiers.is_static && !other.modifiers.is_private
        };
        named.flatten().copied().find(overrides).unwrap_or(method)
    }

    /// The type that a class's name stands for.
    pub fn type_of(&self, class: ClassId) -> Type {
        match self.classes[class].syntax.kind {
            ClassKind::Enum => Type::scalar(Base::Enum(self.classes[class].parent.unwrap_or(class))),
            _ => Type::object(class),
        }
    }

    pub fn object_type(&self) -> Type {
        self.object.map_or(Type::UNKNOWN, Type::object)
    }

    fn is_subclass(&self, from: ClassId, to: ClassId) -> bool {
        self.classes[to].tags.contains(&self.classes[from].tags.start)
            || self.classes[from].interfaces.contains(&to)
            || self.object == Some(to)
    }

    /// The classes whose objects are of this one, in the order of their tags.
    fn subclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let Range { start, end } = self.classes[class].tags;
        let all = if self.classes[class].is_interface() {
            &self.by_tag
        } else {
            &self.by_tag[start as usize..end as usize]
        };
        all.iter()
            .copied()
            .filter(move |&other| !self.classes[other].is_interface() && self.is_subclass(other, class))
    }

    pub fn tags(&self, class: ClassId) -> Box<Tags> {
        let mut tags = Tags { range: self.classes[class].tags.clone(), gaps: Vec::new() };
        if self.classes[class].is_interface() {
            let all: Vec<_> = self.subclasses(class).map(|class| self.classes[class].tags.start).collect();
            tags.range = all.first().zip(all.last()).map_or(0..0, |(&first, &last)| first..last + 1);
            tags.gaps =
                all.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|gap| !gap.is_empty()).collect();
        }
        Box::new(tags)
    }

    /// Whether an argument of one type can be given for a parameter of the other.
    pub fn converts(&self, from: Type, to: Type) -> bool {
        self.is_subtype(from, to)
            || from.widens_to(to)
            || from.enumeration().is_some_and(|class| self.is_subtype(Type::object(class), to))
    }

    /// Whether one object could be of both types.
    pub fn may_overlap(&self, a: Type, b: Type) -> bool {
        let either_is_interface =
            |(a, b): (ClassId, ClassId)| self.classes[a].is_interface() || self.classes[b].is_interface();
        self.is_subtype(a, b)
            || self.is_subtype(b, a)
            || a.declaration().zip(b.declaration()).is_some_and(either_is_interface)
    }

    /// Whether a value of one type is, as it stands, also of the other.
    pub fn is_subtype(&self, from: Type, to: Type) -> bool {
        match (from.class(), to.class()) {
            (Some(from), Some(to)) => self.is_subclass(from, to),
            _ => {
                from == to
                    || from.is_unknown()
                    || to.is_unknown()
                    || (from == Type::NULL && to.is_reference())
            }
        }
    }

    /// The narrowest type that holds both.
    pub fn join(&self, a: Type, b: Type) -> Option<Type> {
        let above = a.declaration().into_iter().flat_map(|class| self.supertypes(class)).chain(self.object);
        [a, b]
            .into_iter()
            .chain(above.map(Type::object))
            .find(|&ty| self.converts(a, ty) && self.converts(b, ty))
    }

    pub fn describe(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Byte => "byte",
            Base::Short => "short",
            Base::Char => "char",
            Base::Int => "int",
            Base::Long => "long",
            Base::Text => "String",
            Base::Boolean => "boolean",
            Base::Encrypted(sign) => sign.type_name(),
            Base::Class(class) | Base::Enum(class) => self.class_name(class),
            Base::Null => "null",
            Base::Void => "void",
            Base::Unknown => "?",
        };
        format!("{base}{}", "[]".repeat(ty.dimensions.into()))
    }

    /// `name(int, EncInt)`
    pub fn describe_call(&self, name: &str, parameters: &[Type]) -> String {
        let types: Vec<_> = parameters.iter().map(|&ty| self.describe(ty)).collect();
        format!("{name}({})", types.join(", "))
    }

    /// What to call for `method` on an object of `class` or of any subclass.
    pub fn dispatcher(&mut self, class: ClassId, method: MethodId) -> MethodId {
        let Signature { class: owner, modifiers, is_overridden, .. } = self.methods[method];
        if modifiers.is_private || !(is_overridden || self.classes[owner].is_interface()) {
            return method;
        }
        if let Some(&known) = self.dispatchers.get(&(class, method)) {
            return known;
        }
        let served = self.subclasses(class).map(|class| (class, self.implementation(class, method)));
        let targets: Vec<_> =
            served.filter(|&(_, target)| !self.methods[target].modifiers.is_abstract).collect();
        let dispatcher = match targets[..] {
            [] => method,
            [(_, first), ..] if targets.iter().all(|&(_, target)| target == first) => first,
            _ => self.methods.push(Signature {
                class,
                role: Role::Dispatch(targets),
                ..self.methods[method].clone()
            }),
        };
        self.dispatchers.insert((class, method), dispatcher);
        dispatcher
    }
}
