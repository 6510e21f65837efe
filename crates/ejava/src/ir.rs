//! The IR: each method is a list of instructions on any number of values.
//!
//! Control flow is reducible, only loops jump backward, and every value is written before it is read.

use std::fmt;

use cranelift_entity::entity_impl;
use juliet_jal::{Opcode, Operation};

pub use crate::program::Label;
use crate::program::MethodId;

/// A variable or a temporary; after allocation, a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// A word of a method's frame on the stack.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Value(Value),
    Constant(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An instruction of the machine, with its operands in order.
    Machine(Opcode),
    /// A load or store at an offset from the last operand.
    Memory(Opcode, u32),
    Label(Label),
    Jump(Label),
    Branch(Operation, Label),
    Parameter(u32),
    /// Passes its operand to the next `Call`.
    Argument,
    Call(MethodId),
    Return,
    Trap(&'static str),
    /// With the index of its text.
    Throw(u32),
    /// Reads a private word within its operands, under the name at this index of the texts.
    Input(u32),
    Spill(Slot),
    Reload(Slot),
}

impl Kind {
    pub const MOVE: Self = Self::Machine(Opcode::Move);

    pub fn target(self) -> Option<Label> {
        match self {
            Self::Jump(label) | Self::Branch(_, label) => Some(label),
            _ => None,
        }
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(self) -> bool {
        !matches!(
            self,
            Self::Jump(_)
                | Self::Return
                | Self::Trap(_)
                | Self::Throw(_)
                | Self::Machine(Opcode::Answer | Opcode::AnswerSigned)
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub kind: Kind,
    pub result: Option<Value>,
    /// The line of the source.
    pub line: u32,
    operands: [Operand; 3],
    operand_count: u8,
}

impl Instruction {
    pub fn new(kind: Kind, result: Option<Value>, given: &[Operand], line: u32) -> Self {
        let mut operands = [Operand::Constant(0); 3];
        operands[..given.len()].copy_from_slice(given);
        Self { kind, result, line, operands, operand_count: given.len() as u8 }
    }

    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.operand_count.into()]
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.operand_count.into()]
    }

    /// The values that it reads.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands().iter().filter_map(|operand| match operand {
            Operand::Value(value) => Some(*value),
            Operand::Constant(_) => None,
        })
    }

    /// The values that it reads or writes.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.uses().chain(self.result)
    }

    /// The destination and source of a copy from one value to another.
    pub fn as_copy(&self) -> Option<(Value, Value)> {
        if self.kind == Kind::MOVE { self.result.zip(self.uses().next()) } else { None }
    }
}

#[derive(Clone)]
pub struct Function {
    pub code: Vec<Instruction>,
    /// How many values and labels there may be.
    pub values: u32,
    pub labels: u32,
    /// With `this`, and those that only count a recursion.
    pub parameters: u32,
    pub texts: Vec<String>,
}

impl Function {
    pub fn new_value(&mut self) -> Value {
        self.values += 1;
        Value(self.values - 1)
    }

    pub fn new_text(&mut self, text: String) -> u32 {
        self.texts.push(text);
        self.texts.len() as u32 - 1
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label::from_u32(self.labels - 1)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(out),
            Self::Constant(constant) => constant.fmt(out),
        }
    }
}
