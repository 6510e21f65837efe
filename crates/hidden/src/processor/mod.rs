//! The fixed processor, as a JAL program in which no branch depends on the image.

mod cycle;
mod memory;
mod writer;

use juliet_machine::{Machine, Program};

use self::cycle::Core;
use self::memory::{Access, Memory};
use self::writer::{Term, Writer};
use crate::Shape;
use crate::instruction::Event;

/// The most cycles in one run.
pub const MAX_CYCLES: u64 = 1_000_000;
/// Each window's outputs start a new block of the result, so those of this many cycles go out together.
const CYCLES_PER_BLOCK: u64 = 32;
const CYCLE_END: &str = "cycle_end";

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

/// Has a machine plan a [`processor`] a cycle at a time, so that no lift is lost between windows.
pub fn machine_for(machine: Machine<'_>) -> Machine<'_> {
    machine.windows_end_at(CYCLE_END)
}

/// The same for a simulation: it stops when the program does.
pub(crate) fn simulator(shape: Shape, cycles: u64) -> Program {
    generate(shape, cycles, Start::Fresh, Access::Direct)
}

fn generate(shape: Shape, cycles: u64, start: Start, access: Access) -> Program {
    let writer = &mut Writer::default();
    writer.put(format!(".word {}\n.int 64\n.file \"processor\"", shape.word_bits));
    let core = load(writer, shape, start, access);
    let log = writer.apply("array", &[Term::Number(2 * CYCLES_PER_BLOCK)]);
    let [done, logged] = [(); 2].map(|()| writer.register());
    writer.put("next_cycle:");
    writer.scope(|writer| {
        let [event, value] = core.cycle(writer);
        if access == Access::Direct {
            let seen = writer.apply("reveal", &[event]);
            let last_print = Event::PrintSigned as u64;
            return writer.put(format!("print {event}\nprint {value}\nbgt {seen}, {last_print}, stop"));
        }
        for word in [event, value] {
            writer.put(format!("swx {word}, {log}, {logged}\nadd {logged}, {logged}, 1"));
        }
        writer.stage("refresh the RAM");
        core.memory.refresh_some(writer);
    });
    writer.put(format!(
        "add {done}, {done}, 1\nbeq {done}, {cycles}, flush\nblt {logged}, {}, flushed\nflush:",
        2 * CYCLES_PER_BLOCK
    ));
    for_each(writer, "print", logged, |index, word| format!("lwx {word}, {log}, {index}\nprint {word}"));
    writer.put(format!(
        "mov {logged}, 0\nflushed:\nbeq {done}, {cycles}, finish\n{CYCLE_END}: econst zero, 0\njmp next_cycle\nfinish:"
    ));
    let (ram, words) = (core.memory.ram, shape.ram_words());
    for_each(writer, "keep", Term::Number(words), |index, word| {
        format!("sub {word}, {}, {index}\nlwx {word}, {ram}, {word}\npush {word}", words - 1)
    });
    core.pointers.iter().rev().for_each(|pointer| writer.put(format!("push {pointer}")));
    writer.put("stop: halt");
    Program::assemble("processor.jal", &writer.text)
        .expect("the processor is sound JAL")
        .with_source(&writer.stages)
}

fn load(writer: &mut Writer, shape: Shape, start: Start, access: Access) -> Core {
    let [one, base] = [(); 2].map(|()| writer.apply("eread", &[]));
    let (base, instructions) =
        (writer.with("eand", base, shape.ram_words() - 1), Term::Number(shape.instructions()));
    let rom = [(); _].map(|()| writer.apply("array", &[instructions]));
    for_each(writer, "rom", instructions, |index, word| {
        rom.map(|field| format!("eread {word}\nswx {word}, {field}, {index}")).join("\n")
    });
    let take = if start == Start::Fresh { "eread" } else { "pop" };
    let pointers = [(); _].map(|()| writer.apply(take, &[]));
    let core = Core { memory: Memory::new(writer, shape, access, one), rom, base, pointers };
    core.set_pointers(writer, pointers);
    for_each(writer, "ram", Term::Number(shape.ram_words()), |index, word| {
        format!("{take} {word}\nswx {word}, {}, {index}", core.memory.ram)
    });
    core
}

/// A plaintext loop, whose body gets the index and a spare register.
fn for_each(writer: &mut Writer, label: &str, count: Term, body: impl FnOnce(Term, Term) -> String) {
    writer.scope(|writer| {
        let [index, spare] = [(); 2].map(|()| writer.register());
        writer.put(format!(
            "{label}_next:\nbeq {index}, {count}, {label}_end\n{}\nadd {index}, {index}, 1\njmp {label}_next\n{label}_end:",
            body(index, spare)
        ));
    });
}
