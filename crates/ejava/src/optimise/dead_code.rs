//! Drops instructions whose results nothing reads.

use cranelift_entity::EntitySet;
use juliet_jal::{Opcode, Operation};

use crate::ir::{Function, Instruction, Kind, Operand, Value};
use crate::liveness::{Liveness, crowd};

/// How many values liveness follows at once.
const TRACKED_VALUES: usize = 64;

/// Whether it can neither fail, warn nor do anything but give its result.
/// The machine drops unused encrypted work itself, so keeping an instruction in doubt costs no bootstrap.
fn is_pure(instruction: &Instruction) -> bool {
    use Operation::*;
    match instruction.kind {
        Kind::MOVE | Kind::Machine(Opcode::Bits) | Kind::Parameter(_) | Kind::Memory(Opcode::Load, _) => true,
        Kind::Machine(Opcode::Plain(DivSigned | RemSigned)) => {
            matches!(instruction.operands()[1], Operand::Constant(divisor) if divisor != 0)
        }
        Kind::Machine(Opcode::Plain(_)) => true,
        Kind::Machine(Opcode::Constant) => matches!(instruction.operands()[0], Operand::Constant(-128..=255)),
        Kind::Machine(Opcode::Encrypted(operation)) => {
            matches!(operation, And | Or | Xor | Not | Negate | AddWrapping | SubWrapping | MulWrapping)
                || matches!(operation, ShiftLeft | ShiftLeftSigned | ShiftLeftWrapping)
        }
        _ => false,
    }
}

/// Drops the writes of values that no effect depends on, cycles of them included.
pub fn drop_unneeded(function: &mut Function) {
    let (mut inputs, mut pending): (Vec<(Value, Value)>, Vec<Value>) = (Vec::new(), Vec::new());
    for instruction in &function.code {
        match instruction.result.filter(|_| is_pure(instruction)) {
            Some(result) => inputs.extend(instruction.uses().map(|input| (result, input))),
            None => pending.extend(instruction.uses()),
        }
    }
    inputs.sort_unstable();
    let mut needed = EntitySet::with_capacity(function.values as usize);
    while let Some(value) = pending.pop() {
        if needed.insert(value) {
            let own = &inputs[inputs.partition_point(|pair| pair.0 < value)..];
            pending.extend(own.iter().take_while(|pair| pair.0 == value).map(|pair| pair.1));
        }
    }
    function.code.retain(|instruction| {
        instruction.result.is_none_or(|result| needed.contains(result)) || !is_pure(instruction)
    });
}

/// Drops writes that are overwritten, or go out of use, before any read.
pub fn drop_overwritten(function: &mut Function) {
    let untracked = crowd(function, TRACKED_VALUES);
    let mut kept = vec![true; function.code.len()];
    Liveness::new(&function.code, untracked.clone()).walk(|position, live| {
        let instruction = &function.code[position];
        let is_read =
            instruction.result.is_none_or(|result| live.contains_key(result) || untracked.contains(result));
        kept[position] = is_read || !is_pure(instruction);
        kept[position]
    });
    let mut kept = kept.into_iter();
    function.code.retain(|_| kept.next() == Some(true));
}
