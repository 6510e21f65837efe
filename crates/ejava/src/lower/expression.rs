//! Lowers expressions to IR, in Java's order of evaluation.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::{Lowering, variable};
use crate::ir::{Kind, Label, Operand, Value};
use crate::program::{Expr, ExprKind, MethodId, New, Place, Receiver, Region, Tags, Yields};
use crate::types::{Sign, Type};

const ZERO: Operand = Operand::Constant(0);

/// A place whose parts have been evaluated.
#[derive(Clone, Copy)]
enum Address {
    Variable(Value),
    Word { base: Operand, offset: u32, may_be_null: bool },
    Element { array: Operand, index: Operand, secret: Option<Sign> },
}

impl Lowering<'_> {
    pub(super) fn all(&mut self, all: &[Expr]) -> Vec<Operand> {
        all.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn unwatched(&mut self, expr: &Expr) -> Operand {
        let Expr { ref kind, ty, span } = *expr;
        match kind {
            ExprKind::Constant(value) => Operand::Constant(*value),
            ExprKind::Wide(_) => unreachable!("the checker converts or refuses wide literals"),
            ExprKind::Current => self.current[self.current.len() - 1],
            ExprKind::Read(place) => {
                let mut address = self.address(place);
                self.load(&mut address, span)
            }
            ExprKind::Assign(place, value) => {
                let (address, value) = (self.address(place), self.expr(value));
                self.store(address, value, ty, span)
            }
            ExprKind::Update(place, value, yields) => self.update(place, value, *yields, span),
            ExprKind::Apply(opcode, operands) => {
                let operands = self.all(operands);
                self.produce(Kind::Machine(*opcode), &operands, ty, span)
            }
            ExprKind::Choose(parts) => self.choose(parts, span),
            ExprKind::Select(parts, region) => self.select(parts, region, span),
            ExprKind::Then(parts) => self.all(parts)[parts.len() - 1],
            ExprKind::After(statement, value) => {
                let copies_reads = self.copies_reads;
                self.statement(statement);
                self.copies_reads = copies_reads;
                self.expr(value)
            }
            ExprKind::Call(method, receiver, arguments) => {
                let values = self.all(arguments);
                if *receiver == Receiver::FirstArgument && self.may_be_null(&arguments[0]) {
                    self.perform(Kind::Machine(Opcode::CheckNotNull), &values[..1], span);
                }
                self.call(*method, &values, Some(expr), ty, span)
            }
            ExprKind::New(new) => self.new_object(new, expr),
            ExprKind::NewArray(lengths) => {
                let lengths = self.all(lengths);
                // Java vets even the lengths of rows that it does not make.
                if self.rounds.is_some() {
                    for &length in &lengths[1..] {
                        self.unless(Operation::GreaterOrEqualSigned, [length, ZERO], span, |this| {
                            this.throw("NegativeArraySizeException".into(), span)
                        });
                    }
                }
                self.new_array(&lengths, span)
            }
            ExprKind::ArrayLiteral(elements) => self.array_literal(elements, span),
            ExprKind::InstanceOf(object, tags) => self.instance_of(object, tags, span),
            ExprKind::Downcast(object, tags) => self.downcast(object, tags, span),
        }
    }

    fn produce(&mut self, kind: Kind, operands: &[Operand], ty: Type, span: Span) -> Operand {
        if ty == Type::VOID {
            self.perform(kind, operands, span);
            return ZERO;
        }
        self.compute(kind, operands, span)
    }

    fn may_be_null(&self, object: &Expr) -> bool {
        match object.kind {
            ExprKind::Read(Place::Local(local)) => !self.method.has_this || local.as_u32() > 0,
            ExprKind::New(_) => false,
            _ => true,
        }
    }

    fn address(&mut self, place: &Place) -> Address {
        match place {
            Place::Local(local) => Address::Variable(variable(*local)),
            Place::Static(offset) => Address::Word { base: ZERO, offset: *offset, may_be_null: false },
            Place::Field(object, offset) => Address::Word {
                base: self.expr(object),
                offset: *offset,
                may_be_null: self.may_be_null(object),
            },
            Place::Element(parts) => {
                let (array, index) = (self.expr(&parts[0]), self.expr(&parts[1]));
                Address::Element { array, index, secret: parts[1].ty.sign() }
            }
        }
    }

    fn check_not_null(&mut self, address: &mut Address, span: Span) {
        if let Address::Word { base, may_be_null: may_be_null @ true, .. } = address {
            self.perform(Kind::Machine(Opcode::CheckNotNull), &[*base], span);
            *may_be_null = false;
        }
    }

    fn load(&mut self, address: &mut Address, span: Span) -> Operand {
        self.check_not_null(address, span);
        match *address {
            Address::Variable(value) if self.copies_reads => {
                self.compute(Kind::MOVE, &[Operand::Value(value)], span)
            }
            Address::Variable(value) => Operand::Value(value),
            Address::Word { base, offset, .. } => {
                self.compute(Kind::Memory(Opcode::Load, offset), &[base], span)
            }
            Address::Element { array, index, secret } => {
                let opcode = secret
                    .map_or(Opcode::LoadElement, |sign| sign.pick(Opcode::Lookup, Opcode::LookupSigned));
                self.compute(Kind::Machine(opcode), &[array, index], span)
            }
        }
    }

    /// Gives the value stored.
    fn store(&mut self, mut address: Address, value: Operand, ty: Type, span: Span) -> Operand {
        self.check_not_null(&mut address, span);
        match address {
            Address::Variable(variable) => {
                self.set(variable, value, span);
                return self.load(&mut address, span);
            }
            Address::Word { base, offset, .. } => {
                let opcode = if ty.is_encrypted() { Opcode::StoreEncrypted } else { Opcode::Store };
                self.perform(Kind::Memory(opcode, offset), &[value, base], span);
            }
            Address::Element { array, index, secret } => {
                let opcode = match secret {
                    Some(sign) => sign.pick(Opcode::Update, Opcode::UpdateSigned),
                    None if ty.is_encrypted() => Opcode::StoreElementEncrypted,
                    None => Opcode::StoreElement,
                };
                self.perform(Kind::Machine(opcode), &[value, array, index], span);
            }
        }
        value
    }

    /// Copies a value that has no other use. A temporary made by the last instruction is written in place.
    fn set(&mut self, target: Value, value: Operand, span: Span) {
        match (value, self.function.code.last_mut()) {
            (Operand::Value(made), Some(last))
                if last.result == Some(made) && made.as_u32() >= self.method.locals =>
            {
                last.result = Some(target);
            }
            _ => self.push(Kind::MOVE, Some(target), &[value], span),
        }
    }

    fn update(&mut self, place: &Place, value: &Expr, yields: Yields, span: Span) -> Operand {
        let mut address = self.address(place);
        let mut old = self.load(&mut address, span);
        if yields == Yields::Old && !self.copies_reads && matches!(address, Address::Variable(_)) {
            old = self.compute(Kind::MOVE, &[old], span);
        }
        self.current.push(old);
        let new = self.expr(value);
        self.current.pop();
        let new = self.store(address, new, value.ty, span);
        if yields == Yields::Old { old } else { new }
    }

    fn choose(&mut self, [condition, then, otherwise]: &[Expr; 3], span: Span) -> Operand {
        let (result, skip, end) =
            (self.function.new_value(), self.function.new_label(), self.function.new_label());
        self.branch(condition, false, skip);
        let value = self.expr(then);
        self.set(result, value, span);
        self.perform(Kind::Jump(end), &[], span);
        self.place_label(skip);
        let value = self.expr(otherwise);
        self.set(result, value, span);
        self.place_label(end);
        Operand::Value(result)
    }

    fn select(&mut self, [condition, then, otherwise]: &[Expr; 3], region: &Region, span: Span) -> Operand {
        let is_inert =
            |arm: &Expr| matches!(arm.uncast().kind, ExprKind::Constant(_) | ExprKind::Read(Place::Local(_)));
        let (condition, mut if_true, mut if_false) = (self.expr(condition), ZERO, ZERO);
        if is_inert(then) && is_inert(otherwise) {
            (if_true, if_false) = (self.expr(then), self.expr(otherwise));
        } else {
            let otherwise = Some(|lowering: &mut Self| if_false = lowering.expr(otherwise));
            self.guarded(condition, region, |lowering| if_true = lowering.expr(then), otherwise);
        }
        self.compute(Kind::Machine(Opcode::Select), &[condition, if_true, if_false], span)
    }

    /// `site` is the call in the checked program, if it has one there.
    pub(super) fn call(
        &mut self,
        method: MethodId,
        arguments: &[Operand],
        site: Option<&Expr>,
        ty: Type,
        span: Span,
    ) -> Operand {
        let counters = self.descend(method, arguments, site, span);
        for &argument in arguments.iter().chain(counters.iter().flatten()) {
            self.perform(Kind::Argument, &[argument], span);
        }
        self.produce(Kind::Call(method), &[], ty, span)
    }

    fn new_object(&mut self, new: &New, site: &Expr) -> Operand {
        let (mut arguments, span) = (self.all(&new.arguments), site.span);
        let object =
            self.compute(Kind::Machine(Opcode::Allocate), &[Operand::Constant(new.words.into())], span);
        self.perform(Kind::Memory(Opcode::Store, 0), &[Operand::Constant(new.tag.into()), object], span);
        if let Some(constructor) = new.constructor {
            arguments.insert(0, object);
            self.call(constructor, &arguments, Some(site), Type::VOID, span);
        }
        object
    }

    fn new_array(&mut self, lengths: &[Operand], span: Span) -> Operand {
        let array = self.compute(Kind::Machine(Opcode::NewArray), &lengths[..1], span);
        if lengths.len() > 1 {
            let (counter, top, end) =
                (self.function.new_value(), self.function.new_label(), self.function.new_label());
            let index = Operand::Value(counter);
            self.push(Kind::MOVE, Some(counter), &[ZERO], span);
            self.perform(Kind::Branch(Operation::Equal, end), &[index, lengths[0]], span);
            self.place_label(top);
            let row = self.new_array(&lengths[1..], span);
            self.perform(Kind::Machine(Opcode::StoreElement), &[row, array, index], span);
            self.push(
                Kind::Machine(Opcode::Plain(Operation::Add)),
                Some(counter),
                &[index, Operand::Constant(1)],
                span,
            );
            self.perform(Kind::Branch(Operation::NotEqual, top), &[index, lengths[0]], span);
            self.place_label(end);
        }
        array
    }

    fn array_literal(&mut self, elements: &[Expr], span: Span) -> Operand {
        let array = self.new_array(&[Operand::Constant(elements.len() as i64)], span);
        for (element, index) in elements.iter().zip(0..) {
            let value = self.expr(element);
            let address = Address::Element { array, index: Operand::Constant(index), secret: None };
            self.store(address, value, element.ty, element.span);
        }
        array
    }

    fn jump_unless_tagged(&mut self, object: Operand, tags: &Tags, target: Label, span: Span) {
        let tag = self.compute(Kind::Memory(Opcode::Load, 0), &[object], span);
        for (test, bound) in
            [(Operation::LessSigned, tags.range.start), (Operation::GreaterOrEqualSigned, tags.range.end)]
        {
            self.perform(Kind::Branch(test, target), &[tag, Operand::Constant(bound.into())], span);
        }
        for gap in &tags.gaps {
            let [start, end] = [gap.start, gap.end].map(|bound| [tag, Operand::Constant(bound.into())]);
            self.unless(Operation::LessSigned, start, span, |this| {
                this.perform(Kind::Branch(Operation::LessSigned, target), &end, span)
            });
        }
    }

    fn instance_of(&mut self, object: &Expr, tags: &Tags, span: Span) -> Operand {
        let (object, result, end) = (self.expr(object), self.function.new_value(), self.function.new_label());
        self.push(Kind::MOVE, Some(result), &[ZERO], span);
        self.perform(Kind::Branch(Operation::Equal, end), &[object, ZERO], span);
        self.jump_unless_tagged(object, tags, end, span);
        self.push(Kind::MOVE, Some(result), &[Operand::Constant(1)], span);
        self.place_label(end);
        Operand::Value(result)
    }

    fn downcast(&mut self, object: &Expr, tags: &Tags, span: Span) -> Operand {
        let (object, wrong, end) = (self.expr(object), self.function.new_label(), self.function.new_label());
        self.perform(Kind::Branch(Operation::Equal, end), &[object, ZERO], span);
        self.jump_unless_tagged(object, tags, wrong, span);
        self.perform(Kind::Jump(end), &[], span);
        self.place_label(wrong);
        if self.rounds.is_none() {
            self.perform(Kind::Trap("this object is not of the class that it is cast to"), &[], span);
            self.place_label(end);
            return object;
        }
        self.throw("ClassCastException".into(), span);
        self.place_label(end);
        self.narrow(object, tags.range.clone(), span)
    }
}
