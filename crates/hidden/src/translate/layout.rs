//! Gives cells, tables and labels their addresses, and writes the image.
//!
//! From the top down the RAM holds the cells, the tables and the stacks. JAL's own memory starts at 0.

use std::collections::HashMap;

use juliet_diagnostic::{Diagnostic, Hint, Location, Setting};
use juliet_jal::{Opcode, Operand, Program};

use super::Tapes;
use super::code::{Cell, Code, Emitted, Field, Label, Table};
use crate::image::Origin;
use crate::instruction::Op;
use crate::shape::FIELDS;
use crate::{Image, Shape};

/// Each empty stack's pointer needs an address to stand at.
const LEAST_STATIC_WORDS: u64 = 2;

fn too_small(what: &str, setting: Setting, needed: u64, has: u64) -> Diagnostic {
    Diagnostic::error(format!("it needs {needed} bytes of {what}, and there are {has}"))
        .hint(Hint::about([setting], format!("make the program smaller, or the {what} larger")))
}

pub(super) fn lay_out(
    code: &Code,
    program: &Program,
    tapes: Tapes,
    shape: Shape,
    locate: &dyn Fn(usize) -> Location,
) -> Result<Image, Diagnostic> {
    if code.emitted.len() as u64 > shape.instructions() {
        return Err(too_small(
            "ROM",
            Setting::RomSize,
            Shape::bytes_of_code(code.emitted.len()),
            shape.rom_bytes,
        ));
    }
    let (mut cells, mut numbers) = (Vec::new(), HashMap::new());
    for field in code.emitted.iter().flat_map(|emitted| emitted.fields) {
        if let Field::Cell(cell) = field {
            numbers.entry(cell).or_insert_with(|| {
                cells.push(cell);
                cells.len() as u64
            });
        }
    }
    let targets: Vec<_> =
        (0..program.instructions.len()).map(|position| code.addresses[&Label::Position(position)]).collect();
    let table_of = |cell| match cell {
        Cell::Table(Table::PublicTape) => Some(tapes.public),
        Cell::Table(Table::PrivateTape) => Some(tapes.private),
        Cell::Table(Table::Targets) => Some(targets.as_slice()),
        _ => None,
    };
    let tables: usize = cells.iter().filter_map(|&cell| table_of(cell)).map(|table| 1 + table.len()).sum();
    let (static_words, reserved) =
        (LEAST_STATIC_WORDS.max((cells.len() + tables) as u64), program.header.reserved.max(1));
    let needed = static_words.saturating_add(reserved);
    if needed > shape.ram_words() {
        return Err(too_small(
            "RAM",
            Setting::RamSize,
            needed.saturating_mul(shape.word_bytes()),
            shape.ram_bytes,
        )
        .note("the RAM holds its registers, its constants and both tapes"));
    }
    if cells.len() as u64 > shape.cells() {
        let message =
            format!("it has {} registers and constants, and may have {}", cells.len(), shape.cells());
        return Err(Diagnostic::error(message).hint(Hint::about(
            [Setting::RomSize, Setting::Registers],
            "make the ROM larger, which allows up to 256, or use fewer registers",
        )));
    }

    let mut ram = vec![0; shape.ram_words() as usize];
    let (top, mut table_end) = (ram.len(), ram.len() - cells.len());
    for (index, &cell) in cells.iter().enumerate() {
        if let Cell::Constant(value) = cell {
            ram[top - 1 - index] = value;
        } else if let Some(table) = table_of(cell) {
            ram[table_end - table.len()..table_end].copy_from_slice(table);
            table_end -= 1 + table.len();
            (ram[table_end], ram[top - 1 - index]) = (table.len() as u64, table_end as u64);
        }
    }

    let base = shape.ram_words() - static_words;
    let mut words = vec![1, base];
    for Emitted { op, fields, .. } in &code.emitted {
        words.push(op.number());
        words.extend(fields.map(|field| match field {
            Field::Cell(cell) => shape.cells() - numbers[&cell],
            Field::Label(label) => code.addresses[&label],
            Field::Number(number) => number,
        }));
    }
    words.resize(words.len() + (shape.instructions() as usize - code.emitted.len()) * FIELDS as usize, 0);
    words.extend([0, base, base + 1, base, reserved - 1]);
    words.extend(ram);
    let origin = |emitted: &Emitted| Origin {
        location: emitted.position.map(locate),
        message: emitted.position.and_then(|position| message(program, position, emitted.op, tapes)),
    };
    Ok(Image { shape, words, origins: code.emitted.iter().map(origin).collect() })
}

fn message(program: &Program, position: usize, op: Op, tapes: Tapes) -> Option<String> {
    let instruction = &program.instructions[position];
    let past =
        |role, tape: &[u64]| format!("read past the end of the {role} tape, which has {} values", tape.len());
    match (instruction.opcode, instruction.operands.first(), op) {
        (_, Some(&Operand::Message(index)), _) => Some(program.messages[index as usize].clone()),
        (Opcode::ReadPublic | Opcode::SeekPublic, _, Op::Read) => Some(past("public", tapes.public)),
        (_, _, Op::Read) => Some(past("private", tapes.private)),
        _ => None,
    }
}
