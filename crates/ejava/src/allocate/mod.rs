//! Register allocation by graph colouring, with coalescing and spilling.
//!
//! The contract: the allocated code is the original, instruction for instruction, with registers in place of
//! values and with `Spill` and `Reload` put in. On every path, each register that an instruction reads holds
//! the value that the original reads there. A call changes no register but its result.

#[cfg(test)]
mod checker;
mod colour;
mod interference;
mod spill;

use cranelift_entity::EntitySet;

use crate::ir::{Function, Instruction, Operand, Value};
use crate::liveness::crowd;

/// Long-lived values beyond this many more than the registers are spilled at once, which keeps the graph sparse.
const SLACK: usize = 4;

/// After this many failed colourings every value is spilled, which always succeeds.
const MAX_ROUNDS: usize = 8;

pub struct Allocated {
    /// Its values are the numbers of registers.
    pub code: Vec<Instruction>,
    pub registers: u32,
    pub slots: u32,
}

pub fn allocate(mut function: Function, registers: u32) -> Allocated {
    // Later values are the temporaries of spill code, which cannot be spilled again.
    let first_temporary = Value::from_u32(function.values);
    let mut spilled: EntitySet<Value> = crowd(&function, registers as usize + SLACK);
    let mut rounds = 0;
    let colours = loop {
        spill::rewrite(&mut function, &spilled);
        rounds += 1;
        spilled = match colour::colour(&function, registers, first_temporary) {
            Ok(colours) => break colours,
            Err(uncoloured) if rounds < MAX_ROUNDS => uncoloured,
            Err(mut all) => {
                all.extend((0..first_temporary.as_u32()).map(Value::from_u32));
                all
            }
        };
    };
    let mut used = 0;
    let mut assign = |value: &mut Value| {
        used = used.max(colours[*value] + 1);
        *value = Value::from_u32(colours[*value]);
    };
    for instruction in &mut function.code {
        instruction.result.iter_mut().for_each(&mut assign);
        for operand in instruction.operands_mut() {
            if let Operand::Value(value) = operand {
                assign(value);
            }
        }
    }
    let slots = spill::share_slots(&mut function.code);
    Allocated { code: function.code, registers: used, slots }
}
