//! The processor's code before its cells and labels have addresses.

use std::collections::HashMap;

use juliet_jal::{Operation, Register};
use juliet_params::mask;

use super::routines::Routine;
use crate::instruction::{Event, Op};

/// An array that the image starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    PublicTape,
    PrivateTape,
    /// The address of each JAL instruction, for jumps through registers.
    Targets,
}

/// A word of RAM that instructions name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Register(Register),
    Constant(u64),
    /// Holds the address of a table.
    Table(Table),
    Cursor(Table),
    /// Zero while every guard holds. Else the heap's end when the innermost block began.
    Shield,
    /// Lasts for one JAL instruction.
    Scratch(u8),
}

pub(super) const ZERO: Cell = Cell::Constant(0);
pub(super) const ONE: Cell = Cell::Constant(1);
pub(super) const X: Cell = Cell::Scratch(0);
pub(super) const Y: Cell = Cell::Scratch(1);
pub(super) const Z: Cell = Cell::Scratch(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// A JAL instruction.
    Position(usize),
    Local(usize),
    Routine(Routine),
}

#[derive(Clone, Copy)]
pub(super) enum Field {
    Cell(Cell),
    Label(Label),
    Number(u64),
}

pub(super) const UNUSED: Field = Field::Number(0);

impl From<Cell> for Field {
    fn from(cell: Cell) -> Self {
        Self::Cell(cell)
    }
}

impl From<Label> for Field {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

impl From<Event> for Field {
    fn from(event: Event) -> Self {
        Self::Number(event as u64)
    }
}

pub(super) struct Emitted {
    pub op: Op,
    /// `a`, `b` and `c`.
    pub fields: [Field; 3],
    /// The JAL instruction that it is part of; a routine has none.
    pub position: Option<usize>,
}

pub(super) struct Code {
    pub word_bits: u32,
    pub emitted: Vec<Emitted>,
    pub addresses: HashMap<Label, u64>,
    pub position: Option<usize>,
    /// The routines that are called.
    pub routines: Vec<Routine>,
    locals: usize,
}

impl Code {
    pub fn new(word_bits: u32) -> Self {
        let (emitted, addresses, routines) = Default::default();
        Self { word_bits, emitted, addresses, position: None, routines, locals: 0 }
    }

    pub fn constant(&self, value: u64) -> Cell {
        Cell::Constant(value & mask(self.word_bits))
    }

    /// The shift that brings the top bit down.
    pub fn top(&self) -> Cell {
        Cell::Constant((self.word_bits - 1).into())
    }

    /// The operands stand as in JAL: `c`, which is what an instruction writes, comes first.
    pub fn emit(&mut self, op: Op, c: impl Into<Field>, a: impl Into<Field>, b: impl Into<Field>) {
        self.emitted.push(Emitted { op, fields: [a.into(), b.into(), c.into()], position: self.position });
    }

    pub fn compute(&mut self, operation: Operation, result: Cell, a: Cell, b: Cell) {
        self.emit(Op::Compute(operation), result, a, b);
    }

    pub fn copy(&mut self, to: Cell, from: Cell) {
        if to != from {
            self.compute(Operation::Or, to, from, from);
        }
    }

    pub fn require(&mut self, nonzero: Cell, otherwise: Event) {
        self.emit(Op::Require, UNUSED, nonzero, otherwise);
    }

    pub fn branch(&mut self, test: Operation, a: Cell, b: Cell, target: Label) {
        self.emit(Op::Branch(test), target, a, b);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit(Op::Branch(Operation::Equal), target, UNUSED, UNUSED);
    }

    pub fn new_label(&mut self) -> Label {
        self.locals += 1;
        Label::Local(self.locals)
    }

    pub fn place(&mut self, label: Label) {
        self.addresses.insert(label, self.emitted.len() as u64);
    }

    /// Skips `body` if the test holds.
    pub fn unless(&mut self, test: Operation, a: Cell, b: Cell, body: impl FnOnce(&mut Self)) {
        let end = self.new_label();
        self.branch(test, a, b, end);
        body(self);
        self.place(end);
    }
}
