//! Lowers a virtual call of plain Java. A secret may have picked its object, so each target is called and then merged.

use std::ops::Range;

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Lowering;
use crate::ir::{Kind, Operand, Value};
use crate::program::MethodId;
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn dispatch(&mut self, targets: &[(u32, MethodId)]) {
        let this = Operand::Value(Value::from_u32(0));
        let tag = self.compute(Kind::Memory(Opcode::Load, 0), &[this], self.method.span);
        self.search(tag, targets, u32::MAX);
    }

    fn search(&mut self, tag: Operand, targets: &[(u32, MethodId)], end: u32) {
        let span = self.method.span;
        if let [(start, target)] = *targets {
            let mut arguments: Vec<_> =
                (0..self.method.parameters).map(Value::from_u32).map(Operand::Value).collect();
            arguments[0] = self.narrow(arguments[0], start..end, span);
            // A method with no result leaves its first argument in that place.
            let result = self.call(target, &arguments, None, Type::INT, span);
            return self.give_back(Some(result), span);
        }
        let (lower, upper) = targets.split_at(targets.len() / 2);
        let operands = [tag, Operand::Constant(upper[0].0.into())];
        self.unless(Operation::GreaterOrEqualSigned, operands, span, |this| {
            this.search(tag, lower, upper[0].0)
        });
        self.search(tag, upper, end);
    }

    /// The object, which is known to be null or tagged in the range.
    pub(super) fn narrow(&mut self, object: Operand, tags: Range<u32>, span: Span) -> Operand {
        let [low, high] = [tags.start, tags.end].map(|tag| Operand::Constant(tag.into()));
        self.compute(Kind::Machine(Opcode::Narrow), &[object, low, high], span)
    }
}
