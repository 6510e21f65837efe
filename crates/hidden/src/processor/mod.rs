//! The fixed processor, as a JAL program in which no branch depends on the image.

mod cycle;
mod memory;
mod writer;

use juliet_jal::Opcode::*;
use juliet_jal::Operation::*;
use juliet_jal::{Header, put};
use juliet_machine::Program;
use juliet_params::WordSize;

use self::cycle::Core;
use self::memory::{Access, Memory};
use self::writer::{Term, Writer};
use crate::Shape;
use crate::instruction::Event;

/// The most cycles in one run.
pub const MAX_CYCLES: u64 = 1_000_000;
/// Each window's outputs start a new block of the result, so those of this many cycles go out together.
const CYCLES_PER_BLOCK: u64 = 32;

/// Where a run takes its pointers and RAM from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The image.
    Fresh,
    /// The stack that an earlier run left.
    Continued,
}

/// The program that runs an image for `cycles`. It prints two words a cycle, and leaves its state on the stack.
pub fn processor(shape: Shape, cycles: u64, start: Start) -> Program {
    generate(shape, cycles, start, Access::Oblivious)
}

/// The same for a simulation: it stops when the program does.
pub(crate) fn simulator(shape: Shape, cycles: u64) -> Program {
    generate(shape, cycles, Start::Fresh, Access::Direct)
}

fn generate(shape: Shape, cycles: u64, start: Start, access: Access) -> Program {
    let mut writer = Writer::new(&Header {
        file: Some("processor".into()),
        ..Header::new(shape.word_size, WordSize::MAX)
    });
    let core = load(&mut writer, shape, start, access);
    run(&mut writer, &core, cycles);
    leave_state(&mut writer, &core);
    writer.jal.label("stop");
    put!(writer.jal, Halt);
    let program = Program::assemble("processor.jal", writer.jal.finish());
    program.expect("the processor is sound JAL").with_source(&writer.stages)
}

fn load(w: &mut Writer, shape: Shape, start: Start, access: Access) -> Core {
    let [one, base] = [(); 2].map(|()| w.apply(ReadPrivate, &[]));
    let (base, instructions) = (w.with(And, base, shape.ram_words() - 1), Term::Number(shape.instructions()));
    let rom = [(); _].map(|()| w.apply(NewArray, &[instructions]));
    for_each(w, "rom", instructions, |w, index, word| {
        for field in rom {
            put!(w.jal, ReadPrivate, word);
            put!(w.jal, StoreElement, word, field, index);
        }
    });
    let take = if start == Start::Fresh { ReadPrivate } else { Pop };
    let pointers = [(); _].map(|()| w.apply(take, &[]));
    let core = Core { memory: Memory::new(w, shape, access, one), rom, base, pointers };
    core.set_pointers(w, pointers);
    for_each(w, "ram", Term::Number(shape.ram_words()), |w, index, word| {
        put!(w.jal, take, word);
        put!(w.jal, StoreElement, word, core.memory.ram, index);
    });
    core
}

fn run(w: &mut Writer, core: &Core, cycles: u64) {
    let log = w.apply(NewArray, &[Term::Number(2 * CYCLES_PER_BLOCK)]);
    let [done, logged] = [(); 2].map(|()| w.register());
    w.jal.label("next_cycle");
    w.scope(|w| {
        let [event, value] = core.cycle(w);
        if core.memory.access == Access::Direct {
            let seen = w.apply(Reveal, &[event]);
            put!(w.jal, Print, event);
            put!(w.jal, Print, value);
            return put!(w.jal, Branch(Greater), seen, Event::PrintSigned as u64, "stop");
        }
        for word in [event, value] {
            put!(w.jal, StoreElement, word, log, logged);
            w.increment(logged);
        }
        w.stage("refresh the RAM");
        core.memory.refresh_some(w);
    });
    w.increment(done);
    put!(w.jal, Branch(Equal), done, cycles, "flush");
    put!(w.jal, Branch(Less), logged, 2 * CYCLES_PER_BLOCK, "flushed");
    w.jal.label("flush");
    for_each(w, "print", logged, |w, index, word| {
        put!(w.jal, LoadElement, word, log, index);
        put!(w.jal, Print, word);
    });
    put!(w.jal, Move, logged, 0);
    w.jal.label("flushed");
    put!(w.jal, Branch(Equal), done, cycles, "finish");
    // A window that ended inside a cycle would lose the selectors that the rest of it needs.
    put!(w.jal, Barrier);
    put!(w.jal, Jump, "next_cycle");
    w.jal.label("finish");
}

/// Pushes the RAM and the pointers, so that [`load`] pops them in its own order.
fn leave_state(w: &mut Writer, core: &Core) {
    let words = core.memory.shape.ram_words();
    for_each(w, "keep", Term::Number(words), |w, index, word| {
        put!(w.jal, Plain(Sub), word, words - 1, index);
        put!(w.jal, LoadElement, word, core.memory.ram, word);
        put!(w.jal, Push, word);
    });
    core.pointers.iter().rev().for_each(|&pointer| put!(w.jal, Push, pointer));
}

/// A plaintext loop, whose body gets the index and a spare register.
fn for_each(writer: &mut Writer, name: &str, count: Term, body: impl FnOnce(&mut Writer, Term, Term)) {
    let (next, end) = (format!("{name}_next"), format!("{name}_end"));
    writer.scope(|w| {
        let [index, spare] = [(); 2].map(|()| w.register());
        w.jal.label(&next);
        put!(w.jal, Branch(Equal), index, count, &*end);
        body(w, index, spare);
        w.increment(index);
        put!(w.jal, Jump, &*next);
        w.jal.label(&end);
    });
}
