//! A program decoded for speed: every operand is a slot, and immediates have slots after the registers.

use std::collections::HashMap;

use juliet_circuit::mask;
use juliet_jal::{Opcode, Operand, OperandKind, Register};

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
                    Operand::Immediate(value) if kind != Some(&OperandKind::Value) => {
                        constant(value as u64, 64)
                    }
                    Operand::Immediate(value) if becomes_encrypted(opcode, position) => {
                        constant(value as u64, program.int_bits.max(program.word_bits))
                    }
                    Operand::Immediate(value) => constant(value as u64, program.int_bits),
                    Operand::Label(label) => constant(program.labels[label as usize].position.into(), 64),
                    Operand::Message(message) => constant(message.into(), 64),
                };
            }
            Decoded { opcode, slots }
        };
        let instructions = program.instructions.iter().map(decode).collect();
        Self { instructions, constants }
    }
}

/// Whether the encrypted ALU takes this operand, so that an immediate may be as wide as its words.
fn becomes_encrypted(opcode: Opcode, position: usize) -> bool {
    match opcode {
        Opcode::Encrypted(_) | Opcode::Constant | Opcode::Select | Opcode::If | Opcode::GuardedMove => true,
        Opcode::StoreEncrypted | Opcode::StoreElementEncrypted => position == 0,
        Opcode::Lookup | Opcode::LookupSigned | Opcode::Update | Opcode::UpdateSigned => position != 1,
        _ => false,
    }
}
