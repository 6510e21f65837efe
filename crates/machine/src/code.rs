//! A program decoded for speed: every operand is a slot, and immediates have slots after the registers.

use std::collections::HashMap;

use juliet_jal::{Header, Opcode, Operand, OperandKind, Register};
use juliet_params::mask;

use crate::exception::Exceptions;

/// An index into the processor's registers and constants.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot(u32);

impl Slot {
    /// Takes what is written to `zero`.
    const DISCARD: Self = Self(Register::COUNT as u32);
    pub const FIRST_CONSTANT: usize = Register::COUNT + 1;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Decoded {
    pub opcode: Opcode,
    pub slots: [Slot; 4],
}

/// An immediate, cut to `bits`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Constant {
    pub value: u64,
    pub bits: u32,
}

pub(crate) struct Code {
    pub instructions: Vec<Decoded>,
    pub constants: Vec<Constant>,
    pub has_barriers: bool,
    pub has_keeps: bool,
    pub exceptions: Exceptions,
}

impl Code {
    pub fn new(program: &juliet_jal::Program) -> Self {
        let (mut constants, mut known) = (Vec::new(), HashMap::new());
        let mut constant = |value: u64, bits: u32| {
            *known.entry(Constant { value: value & mask(bits), bits }).or_insert_with_key(|&constant| {
                constants.push(constant);
                Slot((Slot::FIRST_CONSTANT + constants.len() - 1) as u32)
            })
        };
        let decode = |instruction: &juliet_jal::Instruction| {
            let (opcode, mut slots) = (instruction.opcode, [Slot::default(); 4]);
            let kinds = opcode.definition().operands;
            for (position, &operand) in instruction.operands.iter().enumerate() {
                let kind = kinds.get(position);
                slots[position] = match operand {
                    Operand::Register(Register::ZERO) if kind == Some(&OperandKind::Dest) => Slot::DISCARD,
                    Operand::Register(register) => Slot(register.index() as u32),
                    Operand::Immediate(value) => {
                        constant(value as u64, immediate_bits(&program.header, opcode, kind))
                    }
                    Operand::Label(label) => constant(program.labels[label as usize].position.into(), 64),
                    Operand::Message(message) => constant(message.into(), 64),
                };
            }
            Decoded { opcode, slots }
        };
        let instructions = program.instructions.iter().map(decode).collect();
        let has = |opcode| program.instructions.iter().any(|instruction| instruction.opcode == opcode);
        let (has_barriers, has_keeps) = (has(Opcode::Barrier), has(Opcode::Keep));
        Self { instructions, constants, has_barriers, has_keeps, exceptions: Exceptions::of(program) }
    }
}

/// What an immediate is cut to. One that the encrypted ALU takes may be as wide as its words.
fn immediate_bits(header: &Header, opcode: Opcode, kind: Option<&OperandKind>) -> u32 {
    match (kind, opcode) {
        (Some(OperandKind::Word), _) | (Some(OperandKind::Value), Opcode::Encrypted(_)) => {
            header.int_size.max(header.word_size).bits()
        }
        (Some(OperandKind::Value), _) => header.int_size.bits(),
        _ => u64::BITS,
    }
}
