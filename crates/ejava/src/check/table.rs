//! What is known of every class, field and method, and how names are looked up in them.

use std::iter::successors;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::program::MethodId;
use crate::syntax::tree::{self, Modifiers, Name};
use crate::types::{Base, ClassId, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FieldId(u32);
entity_impl!(FieldId, "field");

pub struct Class<'a> {
    pub syntax: &'a tree::Class<'a>,
    pub parent: Option<ClassId>,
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
}

pub struct Field<'a> {
    pub syntax: &'a tree::Variable<'a>,
    pub class: ClassId,
    pub ty: Type,
    /// The offset in an object, or the address of a static field.
    pub offset: u32,
    pub constant: Constant,
}

/// Whether a field is a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constant {
    Unresolved,
    Resolving,
    Value(i64),
    No,
}

pub struct Signature<'a> {
    pub class: ClassId,
    pub name: Name<'a>,
    pub modifiers: Modifiers,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub role: Role<'a>,
    /// The methods that override it directly, in the order of their classes' tags.
    pub overriders: Vec<MethodId>,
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
    Dispatch(Vec<(u32, MethodId)>),
}

#[derive(Default)]
pub struct Table<'a> {
    pub classes: PrimaryMap<ClassId, Class<'a>>,
    pub fields: PrimaryMap<FieldId, Field<'a>>,
    pub methods: PrimaryMap<MethodId, Signature<'a>>,
    pub by_name: FxHashMap<&'a str, ClassId>,
    pub static_fields: u32,
    dispatchers: FxHashMap<(ClassId, MethodId), MethodId>,
}

impl<'a> Table<'a> {
    /// The class, then its ancestors.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        successors(Some(class), |&class| self.classes[class].parent)
    }

    /// The class, then those around it.
    pub fn enclosing(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        successors(Some(class), |&class| self.classes[class].outer)
    }

    pub fn class_name(&self, class: ClassId) -> &'a str {
        self.classes[class].syntax.name.text
    }

    pub fn field(&self, class: ClassId, name: &str) -> Option<FieldId> {
        self.lineage(class).find_map(|class| self.classes[class].fields.get(name).copied())
    }

    /// The methods of this name that a class has or inherits.
    pub fn overloads(&self, class: ClassId, name: &str) -> Vec<MethodId> {
        let mut found: Vec<MethodId> = Vec::new();
        for &method in self.lineage(class).filter_map(|class| self.classes[class].methods.get(name)).flatten()
        {
            if !found.iter().any(|&nearer| self.methods[nearer].parameters == self.methods[method].parameters)
            {
                found.push(method);
            }
        }
        found
    }

    /// Whether a value of one type is, as it stands, also of the other.
    pub fn is_subtype(&self, from: Type, to: Type) -> bool {
        match (from.class(), to.class()) {
            (Some(from), Some(to)) => self.classes[to].tags.contains(&self.classes[from].tags.start),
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
        let ancestors = a.class().into_iter().flat_map(|class| self.lineage(class)).map(Type::object);
        [a, b].into_iter().chain(ancestors).find(|&ty| self.is_subtype(a, ty) && self.is_subtype(b, ty))
    }

    pub fn describe(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Int => "int",
            Base::Boolean => "boolean",
            Base::Encrypted(sign) => sign.type_name(),
            Base::Class(class) => self.class_name(class),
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
        if self.methods[method].overriders.is_empty() {
            return method;
        }
        if let Some(&known) = self.dispatchers.get(&(class, method)) {
            return known;
        }
        let mut targets = Vec::new();
        self.collect_targets(class, method, &mut targets);
        targets.dedup_by_key(|&mut (_, target)| target);
        let dispatcher = match targets[..] {
            [] => method,
            [(_, only)] => only,
            _ => {
                let Signature { name, modifiers, ref parameters, result, .. } = self.methods[method];
                let (parameters, role) = (parameters.clone(), Role::Dispatch(targets));
                self.methods.push(Signature {
                    class,
                    name,
                    modifiers,
                    parameters,
                    result,
                    role,
                    overriders: vec![],
                })
            }
        };
        self.dispatchers.insert((class, method), dispatcher);
        dispatcher
    }

    fn collect_targets(&self, class: ClassId, method: MethodId, targets: &mut Vec<(u32, MethodId)>) {
        let tags = &self.classes[class].tags;
        let tags_of = |method: MethodId| &self.classes[self.methods[method].class].tags;
        let serve = |tags: Range<u32>, targets: &mut Vec<_>| {
            if !tags.is_empty() && !self.methods[method].modifiers.is_abstract {
                targets.push((tags.start, method));
            }
        };
        let overriders = &self.methods[method].overriders;
        let first = overriders.partition_point(|&overrider| tags_of(overrider).start < tags.start);
        let mut next = tags.start;
        for &overrider in overriders[first..].iter().take_while(|&&other| tags_of(other).start < tags.end) {
            serve(next..tags_of(overrider).start, targets);
            self.collect_targets(self.methods[overrider].class, overrider, targets);
            next = tags_of(overrider).end;
        }
        serve(next..tags.end, targets);
    }
}
