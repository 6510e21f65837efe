//! Picks the processor's instructions for each of JAL's.

use juliet_jal::Operation::{self, *};
use juliet_jal::{Instruction, Opcode, Operand, OperandKind, Program, Register};
use juliet_params::mask;

use super::arithmetic::comparison;
use super::code::{Cell, Code, Field, Label, ONE, Table, UNUSED, X, Y, ZERO};
use crate::instruction::{Event, MAX_DEPTH, Op};

/// Up to this many pushes are no longer than a loop of them.
const UNROLLED_PUSHES: u64 = 4;

pub(super) struct Selector<'a> {
    program: &'a Program,
    pub code: Code,
    has_guards: bool,
    has_heap: bool,
}

impl<'a> Selector<'a> {
    pub fn new(program: &'a Program, code: Code) -> Self {
        let has = |opcode| program.instructions.iter().any(|instruction| instruction.opcode == opcode);
        Self {
            program,
            code,
            has_guards: has(Opcode::If),
            has_heap: has(Opcode::Allocate) || has(Opcode::NewArray),
        }
    }

    fn number(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Immediate(value) => value.cast_unsigned(),
            Operand::Label(label) => self.program.labels[label as usize].position.into(),
            Operand::Register(_) | Operand::Message(_) => 0,
        }
    }

    fn cell(&self, operand: Operand) -> Cell {
        match operand {
            Operand::Register(register) if register != Register::ZERO => Cell::Register(register),
            _ => self.code.constant(self.number(operand)),
        }
    }

    /// JAL does not cut an address or a size to the word, and the processor must.
    fn check_fits(&self, operand: Operand) -> Result<(), String> {
        let (number, bits) = (self.number(operand).cast_signed(), self.code.word_bits);
        if number.unsigned_abs() <= mask(bits) {
            return Ok(());
        }
        Err(format!("a hidden program's addresses have {bits} bits, and {number} does not fit"))
    }

    pub fn select(&mut self, instruction: &Instruction) -> Result<(), String> {
        let Instruction { opcode, ref operands, .. } = *instruction;
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Operand::Immediate(0));
        let [mut a, b, c, d] = [0, 1, 2, 3].map(|index| self.cell(operand(index)));
        let numbers = [0, 1, 2, 3].map(|index| self.number(operand(index)));
        if a == ZERO && opcode.definition().operands.first() == Some(&OperandKind::Dest) {
            a = Y;
        }
        use Opcode as Jal;
        if matches!(opcode, Jal::Load | Jal::Store | Jal::StoreEncrypted | Jal::LoadAddress | Jal::Allocate) {
            self.check_fits(operand(1))?;
        }
        let code = &mut self.code;
        match opcode {
            Jal::Plain(ClearField) | Jal::Encrypted(ClearField) => {
                code.insert_field(a, ZERO, numbers[1], numbers[2])
            }
            Jal::Plain(InsertField) | Jal::Encrypted(InsertField) => {
                code.insert_field(a, b, numbers[2], numbers[3])
            }
            Jal::Plain(SignExtend) | Jal::Encrypted(SignExtend) => {
                let unused = code.constant(u64::from(code.word_bits) - numbers[2]);
                code.operate(ShiftLeft, X, b, unused);
                code.operate(ShiftRightSigned, a, X, unused);
            }
            Jal::Plain(operation @ (Div | DivSigned | Rem | RemSigned))
                if !matches!(c, Cell::Constant(1..)) =>
            {
                code.require(c, Event::DivisionByZero);
                code.operate(operation, a, b, c);
            }
            Jal::Plain(operation) | Jal::Encrypted(operation) => code.operate(operation, a, b, c),
            Jal::Move | Jal::Bits | Jal::LoadAddress | Jal::Constant | Jal::Reveal | Jal::RevealSigned => {
                code.copy(a, b)
            }
            Jal::MoveIf => code.emit(Op::MoveIf, a, b, c),
            Jal::Select => {
                let chosen = if a != d && (a == b || a == c) { X } else { a };
                code.copy(chosen, d);
                code.emit(Op::MoveIf, chosen, b, c);
                code.copy(a, chosen);
            }

            Jal::Jump => self.transfer(operand(0), Code::jump),
            Jal::JumpIf => self.transfer(operand(1), |code, to| code.branch(NotEqual, a, ZERO, to)),
            Jal::Branch(test) => {
                let (test, a, b) = comparison(test, a, b).expect("a branch compares");
                self.transfer(operand(2), |code, to| code.branch(test, a, b, to));
            }
            Jal::Call => self.transfer(operand(0), |code, to| code.emit(Op::Call, to, UNUSED, UNUSED)),
            Jal::Return => code.emit(Op::Return, UNUSED, UNUSED, UNUSED),
            Jal::Barrier => {}
            Jal::Halt => code.emit(Op::Output, UNUSED, ZERO, Event::Halt),
            Jal::Trap => code.require(ZERO, Event::Trap),

            Jal::Load => code.emit(Op::Load, a, c, b),
            Jal::Store | Jal::StoreEncrypted => self.store(Op::Store, a, c, b),
            Jal::Allocate => {
                let extra =
                    if let Cell::Constant(size) = b { Cell::Constant(size.saturating_sub(1)) } else { b };
                code.emit(Op::Allocate, a, extra, UNUSED);
            }
            Jal::CheckNotNull => code.require(a, Event::Null),
            Jal::Push => code.emit(Op::Push, UNUSED, a, UNUSED),
            Jal::Pop => code.emit(Op::Pop, a, UNUSED, UNUSED),
            Jal::Enter => self.enter(numbers[0]),
            Jal::Leave if numbers[0] == 0 => {}
            Jal::Leave => code.emit(Op::Pop, X, UNUSED, depth(numbers[0] - 1)?),
            Jal::Peek => code.emit(Op::Peek, a, UNUSED, depth(numbers[1])?),
            Jal::Poke => code.emit(Op::Poke, UNUSED, a, depth(numbers[1])?),

            Jal::NewArray => {
                let array = if a == b { X } else { a };
                code.emit(Op::Allocate, array, b, UNUSED);
                code.emit(Op::Store, b, array, ZERO);
                code.copy(a, array);
            }
            Jal::Length => code.emit(Op::Length, a, b, UNUSED),
            Jal::LoadElement => code.emit(Op::LoadElement, a, b, c),
            Jal::Lookup | Jal::LookupSigned => code.emit(Op::Lookup, a, b, c),
            Jal::StoreElement | Jal::StoreElementEncrypted => self.store(Op::StoreElement, a, b, c),
            Jal::Update | Jal::UpdateSigned => self.store(Op::Update, a, b, c),

            Jal::If => self.open_block(a),
            Jal::Else => {
                code.copy(X, Cell::Shield);
                code.emit(Op::Restore, Cell::Shield, UNUSED, UNUSED);
                self.open_block(X);
            }
            Jal::End => code.emit(Op::Restore, Cell::Shield, UNUSED, UNUSED),
            Jal::GuardedMove => code.unless(NotEqual, Cell::Shield, ZERO, |code| code.copy(a, b)),

            Jal::Input
            | Jal::Keep
            | Jal::Show
            | Jal::Join
            | Jal::Parked
            | Jal::IfPlain
            | Jal::Unbounded
            | Jal::Narrow
            | Jal::Capacity
            | Jal::Throw
            | Jal::Catch
            | Jal::Thrown
            | Jal::Exception => {
                unreachable!("a program under `.mixed` is refused")
            }

            Jal::ReadPublic | Jal::ReadPrivate => {
                let tape = if opcode == Jal::ReadPublic { Table::PublicTape } else { Table::PrivateTape };
                code.emit(Op::Read, a, Cell::Table(tape), Cell::Cursor(tape));
                code.operate(Operation::Add, Cell::Cursor(tape), Cell::Cursor(tape), ONE);
            }
            Jal::SeekPublic => code.emit(Op::Read, a, Cell::Table(Table::PublicTape), b),
            Jal::SeekPrivate => code.emit(Op::Read, a, Cell::Table(Table::PrivateTape), b),
            Jal::Print => code.emit(Op::Output, UNUSED, a, Event::Print),
            Jal::PrintSigned => code.emit(Op::Output, UNUSED, a, Event::PrintSigned),
            Jal::Answer => code.emit(Op::Output, UNUSED, a, Event::Answer),
            Jal::AnswerSigned => code.emit(Op::Output, UNUSED, a, Event::AnswerSigned),
            Jal::AnswerIf | Jal::AnswerEncryptedIf => {
                code.unless(Equal, b, ZERO, |code| code.emit(Op::Output, UNUSED, a, Event::Answer));
            }
        }
        Ok(())
    }

    /// A jump or call. One through a register goes by way of a stub, which returns to the target.
    fn transfer(&mut self, target: Operand, go: impl FnOnce(&mut Code, Label)) {
        let (number, cell, code) = (self.number(target), self.cell(target), &mut self.code);
        if !matches!(cell, Cell::Register(_)) {
            return go(code, Label::Position(number as usize));
        }
        let [stub, onward] = [(); 2].map(|()| code.new_label());
        go(code, stub);
        code.jump(onward);
        code.place(stub);
        code.emit(Op::LoadElement, X, Cell::Table(Table::Targets), cell);
        code.emit(Op::Keep, UNUSED, X, UNUSED);
        code.emit(Op::Return, UNUSED, UNUSED, UNUSED);
        code.place(onward);
    }

    fn enter(&mut self, words: u64) {
        let code = &mut self.code;
        if words <= UNROLLED_PUSHES {
            return (0..words).for_each(|_| code.emit(Op::Push, UNUSED, ZERO, UNUSED));
        }
        let again = code.new_label();
        code.copy(X, Cell::Constant(words.min(mask(code.word_bits))));
        code.place(again);
        code.emit(Op::Push, UNUSED, ZERO, UNUSED);
        code.compute(SubWrapping, X, X, ONE);
        code.branch(NotEqual, X, ZERO, again);
    }

    /// The outer shield waits on the return stack, as a guard closes in the call that opened it.
    fn open_block(&mut self, condition: Cell) {
        self.code.emit(Op::Keep, UNUSED, Cell::Shield, UNUSED);
        self.code.compute(Equal, X, condition, ZERO);
        self.code.compute(Or, X, X, Cell::Shield);
        self.code.emit(Op::Mark, Cell::Shield, X, UNUSED);
    }

    /// Under a guard that does not hold, only the block's own memory is written.
    fn store(&mut self, op: Op, value: Cell, base: Cell, offset: Cell) {
        let (code, store) = (&mut self.code, |code: &mut Code| code.emit(op, value, base, offset));
        match (self.has_guards, self.has_heap) {
            (false, _) => store(code),
            (true, false) => code.unless(NotEqual, Cell::Shield, ZERO, store),
            (true, true) => code.unless(Less, base, Cell::Shield, store),
        }
    }
}

fn depth(words: u64) -> Result<Field, String> {
    if words <= MAX_DEPTH {
        return Ok(Field::Number(words));
    }
    Err(format!("a hidden program reaches only the top {} words of its stack", MAX_DEPTH + 1))
}
