//! Parses expressions, with Java's precedence.

use juliet_diagnostic::Span;

use super::token::{Kind, is_primitive};
use super::tree::{Expr, ExprKind, Literal, LiteralForm, Operator, Prefix, TypeName, Yields};
use super::{Parsed, Parser, Reported};
use crate::limits::MAX_CHAIN;

impl<'s> Parser<'s, '_> {
    /// Makes the expression that runs from `start` to the token just taken.
    pub(super) fn finish(&mut self, start: Span, kind: ExprKind<'s>) -> Parsed<Expr<'s>> {
        let height = kind.height();
        if height > MAX_CHAIN + 1 {
            return Err(self.chain_too_long());
        }
        self.tallest_in_switch = self.tallest_in_switch.map(|tallest| tallest.max(height));
        Ok(Expr { kind, span: start.to(self.previous()), height })
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr<'s>> {
        let target = self.conditional()?;
        let operator = match self.peek(0).strip_suffix('=') {
            Some("") => None,
            Some(symbol) if self.token(0).kind == Kind::Symbol => {
                Operator::parse(symbol).map(|found| found.0)
            }
            _ if self.at("->") || self.at("::") => return Err(self.lambda()),
            _ => return Ok(target),
        };
        self.advance();
        let value = self.chained(Self::initial_value)?;
        self.finish(target.span, ExprKind::Assign(operator, Box::new(target), Box::new(value)))
    }

    fn lambda(&mut self) -> Reported {
        self.unsupported(
            "lambdas or method references",
            "write a loop, or a class that implements an interface",
        )
    }

    fn inner_expression(&mut self) -> Parsed<Expr<'s>> {
        self.nested(Self::expression)
    }

    pub(super) fn case_value(&mut self) -> Parsed<Expr<'s>> {
        if self.is_lazy() && self.type_end(0).is_some_and(|end| self.is_name(end) || self.peek(end) == "(") {
            return Err(
                self.unsupported("patterns in `switch`", "test with `instanceof`, in a chain of `if`")
            );
        }
        self.binary(0)
    }

    fn conditional(&mut self) -> Parsed<Expr<'s>> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.inner_expression()?;
        self.expect(":")?;
        let otherwise = self.chained(Self::conditional)?;
        self.finish(condition.span, ExprKind::Conditional(Box::new([condition, then, otherwise])))
    }

    /// Takes the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr<'s>> {
        let mut left = self.prefixed()?;
        loop {
            let start = left.span;
            let kind = match Operator::parse(self.peek(0)) {
                Some((operator, precedence)) if precedence > floor => {
                    self.advance();
                    ExprKind::Binary(operator, Box::new(left), Box::new(self.binary(precedence)?))
                }
                None if floor < Operator::RELATIONAL && self.eat("instanceof") => {
                    self.eat("final");
                    let pattern = (self.type_name()?, self.is_name(0).then(|| self.advance()));
                    ExprKind::InstanceOf(Box::new(left), Box::new(pattern))
                }
                _ => return Ok(left),
            };
            left = self.finish(start, kind)?;
        }
    }

    fn prefixed(&mut self) -> Parsed<Expr<'s>> {
        let start = self.span();
        let operand = |parser: &mut Self| {
            parser.advance();
            parser.nested(Self::prefixed).map(Box::new)
        };
        let kind = match self.peek(0) {
            "+" => ExprKind::Prefix(Prefix::Plus, operand(self)?),
            "~" => ExprKind::Prefix(Prefix::Complement, operand(self)?),
            "!" => ExprKind::Prefix(Prefix::Not, operand(self)?),
            "++" => ExprKind::Step(Operator::Add, Yields::New, operand(self)?),
            "--" => ExprKind::Step(Operator::Subtract, Yields::New, operand(self)?),
            "-" => {
                let inner = operand(self)?;
                match inner.kind {
                    // The least `int` has no positive twin, so its sign belongs to the literal.
                    ExprKind::Integer(Literal {
                        value: value @ 0..,
                        form: form @ (LiteralForm::Decimal | LiteralForm::Long),
                    }) => ExprKind::Integer(Literal { value: -value, form }),
                    ExprKind::Integer(Literal { value, form: LiteralForm::Character }) => {
                        ExprKind::Integer(Literal { value: -value, form: LiteralForm::Decimal })
                    }
                    _ => ExprKind::Prefix(Prefix::Minus, inner),
                }
            }
            "(" if self.at_cast() => {
                self.advance();
                ExprKind::Cast(self.type_name()?, operand(self)?)
            }
            _ => return self.suffixed(),
        };
        self.finish(start, kind)
    }

    fn at_cast(&self) -> bool {
        let Some(close) = self.type_end(1).filter(|&end| self.peek(end) == ")") else { return false };
        let is_encrypted = matches!(self.peek(1), "EncInt" | "EncSigned") && self.peek(2) != ".";
        let is_surely_type = is_primitive(self.peek(1)) || is_encrypted;
        is_surely_type
            || match self.token(close + 1).kind {
                Kind::Symbol | Kind::End => matches!(self.peek(close + 1), "(" | "!" | "~"),
                _ => self.peek(close + 1) != "instanceof",
            }
    }

    fn suffixed(&mut self) -> Parsed<Expr<'s>> {
        let mut inner = self.primary()?;
        loop {
            let start = inner.span;
            let kind = if self.eat(".") {
                self.refuse_generics()?;
                let name = self.name()?;
                if self.at("(") {
                    ExprKind::Call(Some(Box::new(inner)), name, self.arguments()?)
                } else {
                    ExprKind::Member(Box::new(inner), name)
                }
            } else if self.eat("[") {
                let index = self.inner_expression()?;
                self.expect("]")?;
                ExprKind::Index(Box::new(inner), Box::new(index))
            } else if self.eat("++") {
                ExprKind::Step(Operator::Add, Yields::Old, Box::new(inner))
            } else if self.eat("--") {
                ExprKind::Step(Operator::Subtract, Yields::Old, Box::new(inner))
            } else {
                return Ok(inner);
            };
            inner = self.finish(start, kind)?;
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr<'s>>> {
        self.expect("(")?;
        self.list(")", Self::inner_expression)
    }

    fn at_lambda_parameters(&self) -> bool {
        self.peek(1) == ")"
            || (self.is_name(1) && self.peek(2) == ",")
            || (self.type_end(1).is_some_and(|end| self.is_name(end))
                && self.bracketed_length().is_some_and(|end| self.peek(end) == "->"))
    }

    fn primary(&mut self) -> Parsed<Expr<'s>> {
        let start = self.span();
        let kind = match self.peek(0) {
            "(" if self.at_lambda_parameters() => return Err(self.lambda()),
            "(" => {
                self.advance();
                let inner = self.inner_expression()?;
                self.expect(")")?;
                return Ok(Expr { span: start.to(self.previous()), ..inner });
            }
            "new" => return self.creation(),
            "switch" => return self.switch_expression(),
            word if self.peek(1) == "(" && (self.is_name(0) || matches!(word, "this" | "super")) => {
                ExprKind::Call(None, self.advance(), self.arguments()?)
            }
            _ => {
                let kind = self.atom()?;
                self.advance();
                kind
            }
        };
        self.finish(start, kind)
    }

    fn atom(&mut self) -> Parsed<ExprKind<'s>> {
        Ok(match (self.token(0).kind, self.peek(0)) {
            (Kind::Number, _) => self.number(),
            (Kind::Character, _) => self.character(),
            (Kind::Text, _) => self.text(),
            (_, "true") => ExprKind::Boolean(true),
            (_, "false") => ExprKind::Boolean(false),
            (_, "null") => ExprKind::Null,
            (_, "this") => ExprKind::This,
            (_, "super") => ExprKind::Super,
            (_, name) if self.is_name(0) => ExprKind::Name(name),
            _ => return Err(self.missing(self.span(), "an expression")),
        })
    }

    fn creation(&mut self) -> Parsed<Expr<'s>> {
        let start = self.advance().span;
        let name = self.type_word()?;
        self.refuse_generics()?;
        if !self.at("[") {
            let arguments = self.arguments()?;
            if self.at("{") {
                return Err(self
                    .unsupported("anonymous classes", "declare a named class, static or at the top level"));
            }
            return self.finish(start, ExprKind::New(name, arguments));
        }
        let (mut ty, mut lengths) = (TypeName { name, dimensions: 0 }, Vec::new());
        while self.at("[") && self.peek(1) != "]" {
            self.add_dimension(&mut ty)?;
            self.advance();
            lengths.push(self.inner_expression()?);
            self.expect("]")?;
        }
        let ty = self.brackets(ty)?;
        if !lengths.is_empty() {
            return self.finish(start, ExprKind::NewArray(ty, lengths));
        }
        if !self.at("{") {
            return Err(self.missing(self.span(), "a length inside `[]`, or elements inside `{}`"));
        }
        let literal = self.array_literal(Some(ty))?;
        Ok(Expr { span: start.to(literal.span), ..literal })
    }
}
