//! One cycle: it works out every instruction, and keeps the effects of the one that was fetched.

use juliet_jal::{Opcode, Operation, put};

use super::memory::Memory;
use super::writer::{Term, Writer};
use crate::instruction::{ARITHMETIC, Event, MAX_DEPTH, Op, TESTS};
use crate::shape::{FIELDS, POINTERS};

const FALSE: Term = Term::Number(0);
const TRUE: Term = Term::Number(1);

/// The registers that last from one cycle to the next.
pub(super) struct Core {
    pub memory: Memory,
    /// An array for each field of the instructions.
    pub rom: [Term; FIELDS as usize],
    /// The address above the stacks. They grow down from it, taking alternate words.
    pub base: Term,
    pub pointers: [Term; POINTERS as usize],
}

fn raise(event: Event) -> Term {
    Term::Number(event as u64)
}

impl Core {
    /// Gives the cycle's event and its value.
    pub fn cycle(&self, w: &mut Writer) -> [Term; 2] {
        use Op::*;
        let Self { memory, rom, base, pointers: [counter, data_top, return_top, floor, heap_last] } = *self;
        let (ram, shape) = (memory.ram, memory.shape);
        let (last_word, last_instruction) = (shape.ram_words() - 1, shape.instructions() - 1);

        w.stage("fetch and decode");
        let [op, a_field, b_field, c_field] = rom.map(|field| memory.read(w, field, counter));
        let op = &std::array::from_fn(|place| w.with(Operation::And, op, 1 << place));
        let [a_cell, b_cell, c_cell] = [a_field, b_field, c_field].map(|field| {
            let cell = w.with(Operation::And, field, shape.cells() - 1);
            w.with(Operation::Or, cell, shape.ram_words() - shape.cells())
        });
        let [a, b, c] = [a_cell, b_cell, c_cell].map(|cell| memory.read(w, ram, cell));

        w.stage("arithmetic");
        let mut compute = |operation| {
            let opcode = Opcode::Encrypted(operation);
            (operation, w.apply(opcode, &[a, b][..opcode.definition().operands.len() - 1]))
        };
        let results: Vec<_> = TESTS.into_iter().chain(ARITHMETIC).map(&mut compute).collect();
        let result =
            |wanted| results.iter().find(|&&(operation, _)| operation == wanted).map(|found| found.1);
        let sum = result(Operation::AddWrapping).expect("the processor adds");
        let is_null = w.with(Operation::Equal, a, 0);

        w.stage("stacks");
        let top = w.decode(op, |op| match op {
            Push | Pop | Peek | Poke => Some(data_top),
            Call | Return | Keep | Restore => Some(return_top),
            _ => None,
        });
        let below = w.with(Operation::SubWrapping, top, 2);
        let below = w.with(Operation::And, below, last_word);
        let depth = w.with(Operation::And, b_field, MAX_DEPTH);
        let depth = w.with(Operation::ShiftLeft, depth, 1);
        let slot = w.compute(Operation::AddWrapping, top, depth);
        let (wraps, is_past_base) =
            (w.compute(Operation::AddCarry, top, depth), w.compute(Operation::GreaterOrEqual, slot, base));
        let underflows = w.compute(Operation::Or, wraps, is_past_base);
        let popped = w.with(Operation::AddWrapping, slot, 2);
        let lowest = w.compute(Operation::Min, floor, below);
        let new_floor =
            w.decode(op, |op| Some(if matches!(op, Push | Call | Keep) { lowest } else { floor }));

        // The heap never takes a word that a stack has reached, so new memory is always zero.
        w.stage("heap");
        let free = w.with(Operation::AddWrapping, heap_last, 1);
        let (allocated, is_vast) =
            (w.compute(Operation::AddWrapping, free, a), w.compute(Operation::AddCarry, free, a));
        let claimed = w.decode(op, |op| match op {
            Allocate => Some(allocated),
            Load | Store => Some(sum),
            _ => Some(FALSE),
        });
        let is_at_bottom = w.with(Operation::Less, top, 2);
        let wraps = w.decode(op, |op| match op {
            Allocate => Some(is_vast),
            Push | Call | Keep => Some(is_at_bottom),
            _ => Some(FALSE),
        });
        let is_outside = w.with(Operation::Greater, claimed, last_word);
        let claimed = w.with(Operation::And, claimed, last_word);
        let new_heap_last = w.compute(Operation::Max, heap_last, claimed);
        let collides = w.compute(Operation::GreaterOrEqual, new_heap_last, new_floor);
        let is_full = w.compute(Operation::Or, wraps, is_outside);
        let is_full = w.compute(Operation::Or, is_full, collides);

        w.stage("load");
        let array = w.with(Operation::And, a, last_word);
        let length = memory.read(w, ram, array);
        let is_inside = w.compute(Operation::Less, b, length);
        let element = w.with(Operation::AddWrapping, sum, 1);
        let address = w.decode(op, |op| match op {
            Load | Store => Some(sum),
            LoadElement | Read | Lookup | StoreElement | Update => Some(element),
            Push | Call | Keep => Some(below),
            Pop | Peek | Poke | Return | Restore => Some(slot),
            _ => None,
        });
        let address = w.with(Operation::And, address, last_word);
        let loaded = memory.read(w, ram, address);

        w.stage("store");
        let next = w.with(Operation::AddWrapping, counter, 1);
        let next = w.with(Operation::And, next, last_instruction);
        let (moved, mark) = (w.select(is_null, c, b), w.select(is_null, FALSE, free));
        let found = w.select(is_inside, loaded, FALSE);
        let value_of = |op| match op {
            Compute(operation) => result(operation),
            MoveIf => Some(moved),
            Mark => Some(mark),
            Allocate => Some(free),
            Length => Some(length),
            Lookup => Some(found),
            Load | LoadElement | Read | Pop | Peek | Restore => Some(loaded),
            Store | StoreElement | Update => Some(c),
            Push | Poke | Keep => Some(a),
            Call => Some(next),
            Require | Output | Branch(_) | Return => None,
        };
        let value = w.decode(op, value_of);
        let target = w.decode(op, |op| match op {
            Store | StoreElement | Update | Push | Poke | Keep | Call => Some(address),
            _ => value_of(op).and(Some(c_cell)),
        });
        let writes = w.decode(op, |op| match op {
            Update => Some(is_inside),
            _ => Some(if value_of(op).is_some() { TRUE } else { FALSE }),
        });
        memory.write(w, writes, target, value);

        w.stage("events");
        let named = w.with(Operation::And, b_field, Event::MASK);
        let required = w.select(is_null, named, FALSE);
        let null = w.select(is_null, raise(Event::Null), FALSE);
        let index = w.select(is_inside, FALSE, raise(Event::Index));
        let index = w.select(is_null, raise(Event::Null), index);
        let end = w.select(is_inside, FALSE, raise(Event::EndOfTape));
        let underflow = w.select(underflows, raise(Event::StackUnderflow), FALSE);
        let event = w.decode(op, |op| match op {
            Output => Some(named),
            Require => Some(required),
            Length | Lookup | Update => Some(null),
            LoadElement | StoreElement => Some(index),
            Read => Some(end),
            Pop | Peek | Poke | Return | Restore => Some(underflow),
            _ => Some(FALSE),
        });
        let event = w.select(is_full, raise(Event::OutOfMemory), event);
        let shown = w.decode(op, |op| Some(if op == Output { a } else { counter }));
        let shown = w.select(event, shown, FALSE);

        w.stage("jumps");
        let jumps = w.decode(op, |op| match op {
            Branch(test) => result(test),
            _ => Some(if op == Call { TRUE } else { FALSE }),
        });
        let onward = w.decode(op, |op| Some(if op == Return { loaded } else { next }));
        let onward = w.select(jumps, c_field, onward);
        let new_data_top = w.decode(op, |op| match op {
            Push => Some(below),
            Pop => Some(popped),
            _ => Some(data_top),
        });
        let new_return_top = w.decode(op, |op| match op {
            Call | Keep => Some(below),
            Return | Restore => Some(popped),
            _ => Some(return_top),
        });
        self.set_pointers(w, [onward, new_data_top, new_return_top, new_floor, new_heap_last]);
        [event, shown]
    }

    /// Cuts each to its width, so that the bits above cost nothing.
    pub fn set_pointers(&self, writer: &mut Writer, values: [Term; POINTERS as usize]) {
        let shape = self.memory.shape;
        let ends = std::iter::once(shape.instructions()).chain(std::iter::repeat(shape.ram_words()));
        for ((pointer, value), end) in self.pointers.into_iter().zip(values).zip(ends) {
            put!(writer.jal, Opcode::Encrypted(Operation::And), pointer, value, end - 1);
        }
    }
}
