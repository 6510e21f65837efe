//! The program as it was written.

use juliet_diagnostic::Span;
use rustc_hash::FxHashSet;

use crate::report::Faults;

/// Which of a file's code must be sound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checking {
    /// All of it: the first file of an eJava program.
    Whole,
    /// What the program reaches. The rest may be any Java.
    WhereReached,
}

pub struct File<'s> {
    pub checking: Checking,
    /// Empty for the default package.
    pub package: String,
    pub imports: Vec<Import>,
    /// Nested classes are listed too, each after the class around it.
    pub classes: Vec<Class<'s>>,
    /// Juliet's own, in the order of the source.
    pub annotations: Vec<Annotation<'s>>,
    /// Words in text that the parser gave up on. The checker does not miss them.
    pub skipped: FxHashSet<&'s str>,
}

pub struct Import {
    pub is_static: bool,
    /// The package or class before the last dot.
    pub owner: String,
    /// None for `*`.
    pub member: Option<String>,
}

pub struct Annotation<'s> {
    pub name: Name<'s>,
    /// An argument with no name is called `value`.
    pub arguments: Vec<(Name<'s>, Expr<'s>)>,
}

/// What is kept of a declaration that is checked only where it is reached.
#[derive(Clone, Default)]
pub struct Held<'s> {
    pub faults: Faults,
    pub mentions: Vec<Mention<'s>>,
}

/// A name in code that may not be understood.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mention<'s> {
    Call(&'s str),
    Other(&'s str),
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub is_static: bool,
    pub is_final: bool,
    pub is_public: bool,
    pub is_private: bool,
    pub is_abstract: bool,
    /// `@Override`
    pub overrides: bool,
    /// `@SuppressWarnings("wrap")`
    pub wraps: bool,
    /// Where its annotations start and end among those of the file.
    pub annotations: (u32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    /// Also the body of one of its constants.
    Enum,
    Record,
}

pub struct Class<'s> {
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub name: Name<'s>,
    pub parent: Option<Name<'s>>,
    pub interfaces: Vec<Name<'s>>,
    /// The index of the class around this one.
    pub outer: Option<usize>,
    /// Where it can be named, unless it is a member of that class.
    pub scope: Option<Span>,
    /// An enum's constants come first, and so do a record's components.
    pub initialisers: Vec<Initialiser<'s>>,
    pub methods: Vec<Method<'s>>,
    /// What keeps its objects from being made.
    pub faults: Faults,
}

/// What runs, in order, when a class or an object is set up.
pub enum Initialiser<'s> {
    Field(Variable<'s>, Held<'s>),
    Block(Modifiers, Statement<'s>, Held<'s>),
}

impl<'s> Initialiser<'s> {
    pub fn modifiers(&self) -> Modifiers {
        match self {
            Self::Field(field, _) => field.modifiers,
            Self::Block(modifiers, ..) => *modifiers,
        }
    }

    pub fn held(&self) -> &Held<'s> {
        let (Self::Field(_, held) | Self::Block(.., held)) = self;
        held
    }

    pub fn field(&self) -> Option<&Variable<'s>> {
        match self {
            Self::Field(field, _) => Some(field),
            Self::Block(..) => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName<'s> {
    /// With its dots, if it is qualified.
    pub name: Name<'s>,
    pub dimensions: u8,
}

pub struct Variable<'s> {
    pub modifiers: Modifiers,
    pub ty: TypeName<'s>,
    pub name: Name<'s>,
    pub value: Option<Expr<'s>>,
}

pub struct Method<'s> {
    pub modifiers: Modifiers,
    /// A constructor has none.
    pub result: Option<TypeName<'s>>,
    pub name: Name<'s>,
    pub parameters: Vec<Variable<'s>>,
    /// Whether the last parameter has `...`.
    pub is_variadic: bool,
    pub body: Option<Vec<Statement<'s>>>,
    /// The closing brace.
    pub end: Span,
    /// Whether a syntax error left the body incomplete.
    pub damaged: bool,
    /// Whether it is a record's accessor or constructor that the source leaves out.
    pub is_implied: bool,
    pub held: Held<'s>,
}

pub struct Statement<'s> {
    pub kind: StatementKind<'s>,
    /// Its first token.
    pub span: Span,
}

pub enum StatementKind<'s> {
    Block(Vec<Statement<'s>>),
    Declare(Vec<Variable<'s>>),
    Expr(Expr<'s>),
    If(Box<If<'s>>),
    ObliviousIf(Box<If<'s>>),
    Loop(Box<Loop<'s>>),
    ForEach(Box<ForEach<'s>>),
    Switch(Expr<'s>, Vec<Case<'s>>),
    Labelled(Name<'s>, Box<Statement<'s>>),
    Break(Option<Name<'s>>),
    Continue(Option<Name<'s>>),
    Return(Option<Expr<'s>>),
    Yield(Expr<'s>),
    Throw(Expr<'s>),
    Assert,
    /// A statement under `@SuppressWarnings("wrap")`.
    Wrapping(Box<Statement<'s>>),
}

pub struct If<'s> {
    pub condition: Expr<'s>,
    pub then: Statement<'s>,
    pub otherwise: Option<Statement<'s>>,
}

/// When a loop first tests its condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstTest {
    BeforeBody,
    AfterBody,
}

pub struct Loop<'s> {
    pub start: Vec<Statement<'s>>,
    pub first_test: FirstTest,
    pub condition: Option<Expr<'s>>,
    pub step: Vec<Statement<'s>>,
    pub body: Statement<'s>,
}

pub struct ForEach<'s> {
    pub variable: Variable<'s>,
    pub array: Expr<'s>,
    pub body: Statement<'s>,
}

pub struct Case<'s> {
    pub values: Vec<Expr<'s>>,
    pub default: Option<Span>,
    pub body: Vec<Statement<'s>>,
}

pub struct Expr<'s> {
    pub kind: ExprKind<'s>,
    pub span: Span,
    /// The longest path to a leaf, which bounds the recursion of every later pass.
    pub height: u32,
}

pub enum ExprKind<'s> {
    /// Something that was reported already.
    Error,
    Integer(Literal),
    Float,
    Boolean(bool),
    Text(String),
    Null,
    This,
    Super,
    Name(&'s str),
    Member(Box<Expr<'s>>, Name<'s>),
    Index(Box<Expr<'s>>, Box<Expr<'s>>),
    /// `this(...)` and `super(...)` are calls by those names.
    Call(Option<Box<Expr<'s>>>, Name<'s>, Vec<Expr<'s>>),
    New(Name<'s>, Vec<Expr<'s>>),
    /// The whole array's type, and the lengths that are given.
    NewArray(TypeName<'s>, Vec<Expr<'s>>),
    ArrayLiteral(Option<TypeName<'s>>, Vec<Expr<'s>>),
    Cast(TypeName<'s>, Box<Expr<'s>>),
    /// With the variable of its pattern, if it has one.
    InstanceOf(Box<Expr<'s>>, Box<(TypeName<'s>, Option<Name<'s>>)>),
    Switch(Box<Expr<'s>>, Vec<Case<'s>>),
    /// What an enum's constant is declared with: its ordinal, its arguments, and how many classes later its body's is.
    EnumConstant(u32, Vec<Expr<'s>>, Option<usize>),
    Prefix(Prefix, Box<Expr<'s>>),
    Binary(Operator, Box<Expr<'s>>, Box<Expr<'s>>),
    Conditional(Box<[Expr<'s>; 3]>),
    Assign(Option<Operator>, Box<Expr<'s>>, Box<Expr<'s>>),
    /// `++` or `--`, as the operator that it applies.
    Step(Operator, Yields, Box<Expr<'s>>),
}

/// Which value an update gives to the expression around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Old,
    New,
}

#[derive(Clone, Copy, Debug)]
pub struct Literal {
    pub value: i128,
    pub form: LiteralForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralForm {
    Decimal,
    /// Hexadecimal, octal or binary, which may set the sign bit.
    Bits,
    /// With the suffix `L`.
    Long,
    /// Both of these.
    LongBits,
    Character,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    OrElse,
    AndAlso,
    Or,
    Xor,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// The precedence of `<`, which `instanceof` shares.
    pub const RELATIONAL: u8 = 7;

    const TABLE: [(&str, Self, u8); 19] = [
        ("+", Self::Add, 9),
        ("-", Self::Subtract, 9),
        ("*", Self::Multiply, 10),
        ("/", Self::Divide, 10),
        ("%", Self::Remainder, 10),
        ("<<", Self::ShiftLeft, 8),
        (">>", Self::ShiftRight, 8),
        (">>>", Self::ShiftRightUnsigned, 8),
        ("<", Self::Less, Self::RELATIONAL),
        ("<=", Self::LessOrEqual, Self::RELATIONAL),
        (">", Self::Greater, Self::RELATIONAL),
        (">=", Self::GreaterOrEqual, Self::RELATIONAL),
        ("==", Self::Equal, 6),
        ("!=", Self::NotEqual, 6),
        ("&", Self::And, 5),
        ("^", Self::Xor, 4),
        ("|", Self::Or, 3),
        ("&&", Self::AndAlso, 2),
        ("||", Self::OrElse, 1),
    ];

    /// The operator and its precedence; a higher one binds more tightly.
    pub fn parse(text: &str) -> Option<(Self, u8)> {
        Self::TABLE.iter().find(|row| row.0 == text).map(|row| (row.1, row.2))
    }

    pub fn symbol(self) -> &'static str {
        Self::TABLE.iter().find(|row| row.1 == self).map_or("", |row| row.0)
    }
}

impl ExprKind<'_> {
    pub fn height(&self) -> u32 {
        let tallest = |all: &[Expr]| all.iter().map(|expr| expr.height).max().unwrap_or(0);
        1 + match self {
            Self::Error | Self::Integer(_) | Self::Float | Self::Boolean(_) | Self::Null => 0,
            Self::Text(_) | Self::This | Self::Super | Self::Name(_) => 0,
            // The parser gives the subject the height of the tallest case.
            Self::Switch(subject, _) => subject.height,
            Self::EnumConstant(_, all, _) => tallest(all),
            Self::Member(inner, _) | Self::Cast(_, inner) | Self::InstanceOf(inner, _) => inner.height,
            Self::Prefix(_, inner) | Self::Step(_, _, inner) => inner.height,
            Self::Index(a, b) | Self::Binary(_, a, b) | Self::Assign(_, a, b) => a.height.max(b.height),
            Self::Call(object, _, all) => tallest(all).max(object.as_ref().map_or(0, |object| object.height)),
            Self::New(_, all) | Self::NewArray(_, all) | Self::ArrayLiteral(_, all) => tallest(all),
            Self::Conditional(parts) => tallest(&parts[..]),
        }
    }
}
