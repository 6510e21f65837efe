//! Enums, whose constants are small numbers so that a secret one costs few bits.
//!
//! A constant is its ordinal plus one, and `null` is zero. Only for its fields, methods and interfaces does it have an
//! object, which a static array holds at that index.

use cranelift_entity::EntityRef;
use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::reach::Need;
use super::text::text_of;
use crate::program::{Expr, ExprKind, New, Place, Statement};
use crate::syntax::tree::{self, Name, Operator};
use crate::types::{ClassId, Type};

/// Where a constant's object holds the constant.
pub const ORDINAL: u32 = 1;

pub fn is_implied_method(name: &str) -> bool {
    matches!(name, "values" | "valueOf" | "ordinal" | "compareTo" | "name" | "toString")
}

impl<'a> Checker<'a, '_> {
    fn objects(&mut self, class: ClassId, span: Span) -> Expr {
        self.use_class(class);
        self.frame.needs.push(Need::Constants(class));
        let place = Place::Static(self.table.classes[class].objects);
        Expr::new(ExprKind::Read(place), Type { dimensions: 1, ..Type::object(class) }, span)
    }

    /// The object of a constant. Any other value stays as it is.
    pub(super) fn object_of(&mut self, value: Expr) -> Expr {
        let (Some(class), span) = (value.ty.enumeration(), value.span) else { return value };
        match value.kind {
            ExprKind::Read(Place::Field(object, ORDINAL))
                if object.ty.class().is_some_and(|own| self.table.type_of(own) == value.ty) =>
            {
                *object
            }
            _ => {
                let parts = Box::new([self.objects(class, span), Expr { ty: Type::INT, ..value }]);
                Expr::new(ExprKind::Read(Place::Element(parts)), Type::object(class), span)
            }
        }
    }

    /// The constant of an object that is not `null`. Any other value stays as it is.
    pub(super) fn constant_of(&self, object: Expr) -> Expr {
        match object.ty.class().map(|class| self.table.type_of(class)) {
            Some(ty) if ty != object.ty => {
                let span = object.span;
                Expr::new(ExprKind::Read(Place::Field(Box::new(object), ORDINAL)), ty, span)
            }
            _ => object,
        }
    }

    /// The constant, which must not be `null`.
    pub(super) fn present(&mut self, constant: Expr) -> Expr {
        if constant.constant().is_some_and(|value| value != 0) {
            return constant;
        }
        let (span, (first, again)) = (constant.span, self.frame.remember(constant));
        Expr::new(ExprKind::Apply(Opcode::CheckNotNull, vec![first]), Type::VOID, span)
            .then(self.frame.read(again, span))
    }

    /// One of the methods that every enum has.
    pub(super) fn enum_call(
        &mut self,
        ty: Type,
        constant: Option<Expr>,
        name: &str,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Option<Expr> {
        let class = ty.enumeration()?;
        let other = arguments.pop_if(|other| other.ty == ty || other.ty == Type::NULL);
        Some(match (name, constant, other) {
            ("valueOf", ..) => self.report_text(span),
            _ if !arguments.is_empty() => return None,
            ("values", None, None) => {
                let count = Expr::number(self.table.classes[class].constants.len() as i64, Type::INT, span);
                let all = self.library_call("Arrays", Name { text: "constants", span }, vec![count], span);
                Expr { ty: Type { dimensions: 1, ..ty }, ..all }
            }
            ("ordinal", Some(constant), None) => {
                let constant = self.present(constant);
                self.with_constant(Operation::Sub, Expr { ty: Type::INT, span, ..constant }, 1)
            }
            ("compareTo", Some(constant), Some(other)) => {
                let both = vec![self.present(constant), self.present(other)];
                self.plain(Operation::Sub, both, Type::INT, span)
            }
            ("equals", Some(constant), Some(other)) => {
                let constant = self.present(constant);
                self.binary(Operator::Equal, constant, other, span)
            }
            ("name" | "toString", Some(constant), None) if self.is_plain() => {
                text_of(vec![self.present(constant)], span)
            }
            ("name" | "toString", ..) => self.report_text(span),
            _ => return None,
        })
    }

    /// The static initialiser of a constant. `body` says how many classes after the enum its own comes.
    pub(super) fn make_constant(
        &mut self,
        ordinal: u32,
        arguments: &'a [tree::Expr<'a>],
        body: Option<usize>,
        span: Span,
    ) -> Statement {
        let (class, mut all) = (self.frame.class, Vec::new());
        let (own, ty) =
            (body.map_or(class, |distance| ClassId::new(class.index() + distance)), Type::object(class));
        let number = |value: u32| Expr::number(value.into(), Type::INT, span);
        let assign = |place, value: Expr| {
            let ty = value.ty;
            Statement::Expr(Expr::new(ExprKind::Assign(place, Box::new(value)), ty, span))
        };
        let objects = self.objects(class, span);
        if ordinal == 0 {
            let lengths = vec![number(self.table.classes[class].constants.len() as u32 + 1)];
            all.push(assign(
                Place::Static(self.table.classes[class].objects),
                Expr::new(ExprKind::NewArray(lengths), objects.ty, span),
            ));
        }
        self.make_object(own);
        let (tag, words) = (self.table.classes[own].tags.start, self.table.classes[own].words);
        let new = New { tag, words, constructor: None, arguments: Vec::new() };
        let (new, object) = self.frame.remember(Expr::new(ExprKind::New(Box::new(new)), ty, span));
        all.push(assign(Place::Element(Box::new([objects, number(ordinal + 1)])), new));
        all.push(assign(Place::Field(Box::new(self.frame.read(object, span)), ORDINAL), number(ordinal + 1)));
        let set_up =
            self.table.classes[own].object_set_up.filter(|_| own != class).map(|method| (method, Vec::new()));
        for (method, mut arguments) in self.construct(class, arguments, span).into_iter().chain(set_up) {
            arguments.insert(0, self.frame.read(object, span));
            all.push(self.call_on_this(method, arguments, span));
        }
        Statement::Block(all)
    }
}
