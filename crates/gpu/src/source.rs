//! The kernels' source, with the parameters filled in, and the constants that it shares with the host.

use std::f64::consts::TAU;
use std::ffi::{CStr, CString};

use juliet_params::cmux::{
    DEGREE, RANK, ROTATION, SCHEME_SWITCH, SELECTOR, SMALL_DIMENSION, SWITCH_LEVELS, TRACE, TRACE_STEPS,
};

/// The threads that share a polynomial.
const COLUMNS: usize = 64;
/// The threads in a group, in every kernel.
pub const THREADS: usize = (RANK + 1) * COLUMNS;
/// The shared memory that a group takes.
pub const SHARED_BYTES: usize = GLWE_BYTES / 8 * 9;
pub const GLWE_BYTES: usize = (RANK + 1) * DEGREE * size_of::<f64>();
/// The rows in each matrix of the key.
pub const KEY_ROWS: usize = (RANK + 1) * ROTATION.levels;
/// A row of the key switch is its mask and its body, padded to whole 32-byte sectors.
pub const SWITCH_ROW_WORDS: usize = (SMALL_DIMENSION + 1).next_multiple_of(16);

// The kernels are written for this shape.
const _: () = assert!(
    DEGREE == 1024
        && SMALL_DIMENSION.is_multiple_of(4)
        && SMALL_DIMENSION / 4 < THREADS
        && RANK * TRACE.levels == KEY_ROWS
        && RANK * SCHEME_SWITCH.levels == KEY_ROWS
        && (SELECTOR.levels + 1).is_power_of_two()
);

#[derive(Clone, Copy)]
pub enum Kernel {
    ArrangeKey,
    SwitchKey,
    RotateTable,
    KeepConstants,
    BuildRows,
    ExtractBit,
}

/// In the order of [`Kernel`].
pub const KERNEL_NAMES: [&CStr; 6] =
    [c"arrange_key", c"switch_key", c"rotate_table", c"keep_constants", c"build_rows", c"extract_bit"];

pub fn text() -> CString {
    let mut text = String::new();
    let sizes = [
        ("DEGREE", DEGREE),
        ("RANK", RANK),
        ("SMALL_DIMENSION", SMALL_DIMENSION),
        ("SWITCH_LEVELS", SWITCH_LEVELS),
        ("SWITCH_ROW_WORDS", SWITCH_ROW_WORDS),
        ("TRACE_STEPS", TRACE_STEPS),
        ("KEY_ROWS", KEY_ROWS),
        ("THREADS", THREADS),
    ];
    for (name, size) in sizes {
        text += &format!("#define {name} {size}\n");
    }
    for (name, gadget) in
        [("ROTATION", ROTATION), ("TRACE", TRACE), ("SCHEME_SWITCH", SCHEME_SWITCH), ("SELECTOR", SELECTOR)]
    {
        text += &format!(
            "#define {name}_LEVELS {}\n#define {name}_BASE_LOG {}\n",
            gadget.levels, gadget.base_log
        );
    }
    text += concat!(
        include_str!("../kernels/dialect.cl"),
        include_str!("../kernels/product.cl"),
        include_str!("../kernels/lift.cl")
    );
    CString::new(text).expect("the source is text")
}

/// For each pass of the transform, each power of `w`, and each modulus `X^8n - w^8` that the pass splits.
/// They are made here because a device's sine may be less exact.
pub fn twiddles() -> Vec<[f64; 2]> {
    let mut table = Vec::new();
    // A modulus is `X^n - e^(2πi·turn)`.
    let mut turns = vec![0.25];
    for _ in 0..3 {
        for power in 0..8 {
            table.extend(turns.iter().map(|turn| unit(turn * f64::from(power) / 8.0)));
            table.resize(table.len().next_multiple_of(COLUMNS), [0.0; 2]);
        }
        turns =
            turns.iter().flat_map(|turn| (0..8).map(move |part| (turn + f64::from(part)) / 8.0)).collect();
    }
    table
}

/// `e^(2πi·turn)`, by way of a small angle, since any error here becomes noise.
fn unit(turn: f64) -> [f64; 2] {
    let quarters = (turn * 4.0).round();
    let (sin, cos) = ((turn - quarters / 4.0) * TAU).sin_cos();
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters as usize % 4]
}
