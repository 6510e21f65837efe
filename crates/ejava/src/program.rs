//! The checked program: names are resolved, and each operation is the machine's own.

use std::ops::Range;

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use juliet_diagnostic::Span;
use juliet_interface::Interface;
use juliet_jal::Opcode;
use rustc_hash::FxHashMap;

use crate::library;
pub use crate::syntax::tree::{FirstTest, Yields};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MethodId(u32);
entity_impl!(MethodId, "method");

/// A parameter or local variable, numbered in the order of declaration; `this` comes first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(u32);
entity_impl!(Local, "local");

/// A place to jump to within a method.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u32);
entity_impl!(Label, "L");

pub struct Program {
    pub methods: PrimaryMap<MethodId, Method>,
    /// `main`, or the entry of plain Java.
    pub main: MethodId,
    /// Only plain Java has one.
    pub entry: Option<Entry>,
    /// The words at the start of memory: null, then the static fields.
    pub static_words: u32,
}

/// How inputs become the arguments of an entry method, and its result becomes outputs.
pub struct Entry {
    pub interface: Interface,
    /// Where each parameter is declared.
    pub parameters: Vec<Span>,
    /// Each record of the interface, by name.
    pub objects: FxHashMap<String, ObjectLayout>,
}

pub struct ObjectLayout {
    pub tag: u32,
    pub words: u32,
    /// That of each field of the interface.
    pub offsets: Vec<u32>,
    /// A record's canonical constructor, if the source has code in it. The entry uses it.
    pub constructor: Option<MethodId>,
}

pub struct Method {
    /// `Class.method`
    pub name: String,
    pub span: Span,
    /// With `this`, if it has one.
    pub parameters: u32,
    pub has_this: bool,
    pub locals: u32,
    pub labels: u32,
    pub body: Body,
    /// The methods that it calls, and the initialisers of the classes that it needs.
    pub uses: Vec<MethodId>,
    pub start: Start,
    /// From `@MaxRounds`, or else from the options.
    pub max_rounds: Option<u32>,
}

/// When a method runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    OnCall,
    /// It is one static initialiser of a class.
    BeforeMain,
    /// It has no code, and only orders the static initialisers that it uses.
    Never,
}

pub enum Body {
    Code(Vec<Statement>),
    /// A virtual call: each target serves the class tags from its own up to the next one's.
    Dispatch(Vec<(u32, MethodId)>),
}

pub enum Statement {
    Block(Vec<Statement>),
    Expr(Expr),
    If(Box<If>),
    Oblivious(Box<If>, Region),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(Label),
    Jump(Label, Span),
    Return(Option<Expr>, Span),
    Trap(&'static str, Span),
    Throw(Exception, Span),
}

#[derive(Clone)]
pub struct Exception {
    /// Its simple name.
    pub class: String,
    /// Empty unless it is constant.
    pub message: String,
}

pub struct If {
    pub condition: Expr,
    pub then: Statement,
    pub otherwise: Option<Statement>,
}

pub struct Loop {
    pub first_test: FirstTest,
    pub condition: Expr,
    /// With the label of `continue` and the step.
    pub body: Statement,
}

pub struct Switch {
    pub subject: Expr,
    pub cases: Vec<(i64, Label)>,
    pub default: Label,
    pub body: Statement,
}

/// Code that runs under an encrypted condition.
pub struct Region {
    /// Locals before this one were declared outside.
    pub first_local: Local,
    /// The encrypted locals from outside that it writes.
    pub written: Vec<Local>,
    /// Its condition.
    pub span: Span,
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

pub enum ExprKind {
    /// A plaintext constant; `false` and `null` are 0.
    Constant(i64),
    /// A literal too large for an `int`, which can only stand beside an encrypted value.
    /// It never leaves the checker.
    Wide(i128),
    Read(Place),
    /// What the place of the `Update` around it held.
    Current,
    Assign(Place, Box<Expr>),
    Update(Place, Box<Expr>, Yields),
    /// One instruction of the machine on these operands.
    Apply(Opcode, Vec<Expr>),
    /// `?:` on a plaintext condition.
    Choose(Box<[Expr; 3]>),
    /// `?:` on an encrypted condition.
    Select(Box<[Expr; 3]>, Box<Region>),
    /// The last, after the effects of the others.
    Then(Vec<Expr>),
    /// A value, after a statement that works it out.
    After(Box<Statement>, Box<Expr>),
    /// The first argument of an instance method is its object.
    Call(MethodId, Receiver, Vec<Expr>),
    New(Box<New>),
    /// An array with the lengths of its first dimensions.
    NewArray(Vec<Expr>),
    ArrayLiteral(Vec<Expr>),
    /// Whether the object's class tag is among these.
    InstanceOf(Box<Expr>, Box<Tags>),
    /// The object, or a run-time error if it is neither null nor so tagged.
    Downcast(Box<Expr>, Box<Tags>),
}

/// The classes of a type. Only those of an interface have gaps between them.
pub struct Tags {
    pub range: Range<u32>,
    pub gaps: Vec<Range<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    None,
    FirstArgument,
}

pub struct New {
    pub tag: u32,
    pub words: u32,
    pub constructor: Option<MethodId>,
    pub arguments: Vec<Expr>,
}

pub enum Place {
    Local(Local),
    /// By its address.
    Static(u32),
    /// By its offset.
    Field(Box<Expr>, u32),
    /// An array and an index, plaintext or encrypted.
    Element(Box<[Expr; 2]>),
}

impl Method {
    /// What to show the user for a part of it. A copy of a library method stands where it is called.
    pub fn place_of(&self, span: Span) -> Span {
        if library::holds(span) { self.span } else { span }
    }
}

impl Place {
    fn children(&self) -> &[Expr] {
        match self {
            Self::Local(_) | Self::Static(_) => &[],
            Self::Field(object, _) => std::slice::from_ref(object),
            Self::Element(parts) => &parts[..],
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn number(value: i64, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Constant(value), ty, span)
    }

    /// The next value, after the effects of this one.
    pub fn then(self, next: Self) -> Self {
        let (ty, span) = (next.ty, next.span);
        Self::new(ExprKind::Then(vec![self, next]), ty, span)
    }

    /// Stands for something that was reported already.
    pub fn unknown(span: Span) -> Self {
        Self::new(ExprKind::Apply(Opcode::Halt, Vec::new()), Type::UNKNOWN, span)
    }

    pub fn constant(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The expression inside any casts to `EncInt`, which compute nothing.
    pub fn uncast(&self) -> &Self {
        match &self.kind {
            ExprKind::Apply(Opcode::Bits, operands) => operands[0].uncast(),
            _ => self,
        }
    }

    /// The operands, in the order of evaluation. The statement of an `After` is not among them.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        use std::slice::from_ref;
        let (first, rest): (&[Self], &[Self]) = match &self.kind {
            ExprKind::Constant(_) | ExprKind::Wide(_) | ExprKind::Current => (&[], &[]),
            ExprKind::Read(place) => (place.children(), &[]),
            ExprKind::Assign(place, value) | ExprKind::Update(place, value, _) => {
                (place.children(), from_ref(value))
            }
            ExprKind::Apply(_, all) | ExprKind::Call(_, _, all) => (all, &[]),
            ExprKind::NewArray(all) | ExprKind::ArrayLiteral(all) => (all, &[]),
            ExprKind::Choose(parts) | ExprKind::Select(parts, _) => (&parts[..], &[]),
            ExprKind::Then(parts) => (&parts[..], &[]),
            ExprKind::After(_, value) => (from_ref(value), &[]),
            ExprKind::New(new) => (&new.arguments, &[]),
            ExprKind::InstanceOf(inner, _) | ExprKind::Downcast(inner, _) => (from_ref(inner), &[]),
        };
        first.iter().chain(rest)
    }
}

/// The orders in which a depth-first walk over uses meets methods.
#[derive(Default)]
struct Walk {
    entered: Vec<MethodId>,
    left: Vec<MethodId>,
}

impl Program {
    fn walk(&self, roots: &[MethodId]) -> Walk {
        let (mut walk, mut seen) = (Walk::default(), EntitySet::new());
        let mut stack = vec![(None, roots.iter())];
        while let Some((method, uses)) = stack.last_mut() {
            match uses.find(|&&used| seen.insert(used)) {
                Some(&used) => {
                    walk.entered.push(used);
                    stack.push((Some(used), self.methods[used].uses.iter()));
                }
                None => {
                    walk.left.extend(*method);
                    stack.pop();
                }
            }
        }
        walk
    }

    /// The methods whose code `main` can reach.
    pub fn reachable(&self) -> Vec<MethodId> {
        let mut all = self.walk(&[self.main]).entered;
        all.retain(|&id| self.methods[id].start != Start::Never);
        all
    }

    /// The static initialisers to run before `main`. As in Java, a class's run in order, and each first sets up
    /// the classes that it needs, unless they are under way.
    pub fn start_up(&self) -> Vec<MethodId> {
        let mut classes = self.walk(&[self.main]).entered;
        classes.retain(|&id| self.methods[id].start == Start::Never);
        let mut initialisers = self.walk(&classes).left;
        initialisers.retain(|&id| self.methods[id].start == Start::BeforeMain);
        initialisers
    }
}
