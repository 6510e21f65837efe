//! The optimiser. It never changes which outputs, run-time errors or warnings a program gives.

mod dead_code;
mod propagate;

use crate::ir::Function;

/// Programs reach the fixed point in a few rounds; the bound keeps a contrived one from taking quadratic time.
const MAX_ROUNDS: usize = 12;

pub fn optimise(function: &mut Function, int_bits: u32) {
    for _ in 0..MAX_ROUNDS {
        let before = std::mem::take(&mut function.code);
        function.code = propagate::propagate(&before, int_bits);
        dead_code::drop_unneeded(function);
        dead_code::drop_overwritten(function);
        if function.code == before {
            break;
        }
    }
}
