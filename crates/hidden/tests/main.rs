//! The translator against the machine, and the processor's circuits against its simulation.

use juliet_diagnostic::Source;
use juliet_hidden::{Ending, Image, Report, Shape, Start, Tapes, processor, translate};
use juliet_jal::{Opcode, OperandKind, Settings, definitions};
use juliet_machine::internal::{Internal, SavedStack};
use juliet_machine::{EngineKind, Machine, Output, Program};

/// Calls, both stacks, the heap, guards, tables, a jump through a register and both tapes.
const TOUR: &str = "
    eread t0 \n pread t1 \n array t2, 3 \n swx t1, t2, 2 \n estore t0, t2, 1 \n estore t0, t2, 3
    push t0 \n enter 1 \n la t3, double \n call t3 \n leave 1 \n pop t4 \n prints t4
    eif 0 \n eswx 9, t2, 1 \n alloc t5, 1 \n sw 7, 0(t5) \n lw t6, 0(t5) \n emov t4, 1 \n eelse \n emov t4, t6 \n eend
    elookup t5, t2, 1 \n print t5 \n elookup t5, t2, 5 \n len t6, t2 \n emux t5, t5, t5, t6 \n print t5
    lwx t5, t2, 2 \n bgts t1, 3, skip \n print t5 \n skip: ret t4
    double: peek t7, 1 \n emul t7, t7, -2 \n poke t7, 1 \n return";
const TOUR_TAPES: Tapes = Tapes { public: &[2], private: &[21] };

fn image(text: &str, tapes: Tapes, rom: u64, ram: u64) -> Image {
    let source = Source::new("test.jal", text);
    let program = juliet_jal::assemble(&source, Settings::default()).unwrap();
    let shape = Shape::new(program.header.word_size, Some(rom), Some(ram)).unwrap();
    translate(&program, &source, tapes, shape).unwrap()
}

fn unhidden(text: &str, tapes: Tapes) -> Vec<Output> {
    let program = Program::assemble("test.jal", text).unwrap();
    let machine = Machine::new(&program).public_tape("public", tapes.public);
    machine.simulate(&[("private", tapes.private)]).unwrap().outputs
}

fn on_clear_bits(image: &Image, cycles: u64, engine: EngineKind) -> (Report, u64) {
    let program = processor(image.shape(), cycles, Start::Fresh);
    let run = Machine::new(&program).run_on_clear_bits(engine, &[("", image.words())]).unwrap();
    (Report::read(&run.outputs, image.shape().word_bits()), run.stats.bootstraps)
}

#[test]
fn every_operation_agrees_with_the_machine() {
    for bits in [8, 16, 32, 64] {
        let (ones, top) = (u64::MAX >> (64 - bits), 1 << (bits - 1));
        let words = [0, 1, 7, top - 1, top, ones - 8, ones, 0x9e37_79b9_7f4a_7c15 & ones];
        for row in definitions().iter().filter(|row| matches!(row.opcode, Opcode::Encrypted(_))) {
            let rests: &[&str] = match row.operands[1..] {
                [OperandKind::Value] => &["t0"],
                [OperandKind::Value, OperandKind::Value] => &["t0, t1", "t0, 4", "t2, t2"],
                [OperandKind::Value, OperandKind::Width] => &["t0, 3", "t2, 8"],
                [_, _] => &["2, 3"],
                _ => &["t0, 2, 3"],
            };
            let line = |rest| format!("mov t2, t1\n{} t2, {rest}\nprint t2\n", row.names[0]);
            let text = format!(
                ".word {bits}\nouter: mov s1, 0\ninner: eseek t0, s0\neseek t1, s1\n{}\
                 add s1, s1, 1\nblt s1, 8, inner\nadd s0, s0, 1\nblt s0, 8, outer\nhalt",
                rests.iter().map(line).collect::<String>()
            );
            let tapes = Tapes { public: &[], private: &words };
            let report = image(&text, tapes, 512, 8 * bits).simulate(100_000);
            assert_eq!((report.ending, report.outputs), (Ending::Halted, unhidden(&text, tapes)), "{text}");
        }
    }
}

#[test]
fn the_circuits_do_what_the_simulation_does() {
    for (bits, engine) in [(8, EngineKind::Gates), (16, EngineKind::Cmux)] {
        let text = format!(".word {bits}\n{TOUR}");
        let image = image(&text, TOUR_TAPES, 256, 16 * bits);
        let report = image.simulate(1000);
        assert_eq!((report.ending, &report.outputs), (Ending::Halted, &unhidden(&text, TOUR_TAPES)));
        assert_eq!(on_clear_bits(&image, report.cycles + 2, engine).0, report);
    }
}

#[test]
fn a_cycle_at_the_default_sizes_is_within_its_budget() {
    let image = image(TOUR, TOUR_TAPES, 512, 512);
    let (report, bootstraps) = on_clear_bits(&image, 8, EngineKind::Cmux);
    assert_eq!((report.ending, report.cycles), (Ending::Running, 8));
    assert!(bootstraps <= 8 * 500, "{bootstraps}");
}

#[test]
fn the_server_sees_the_same_work_for_any_program() {
    let [first, second] = ["halt", "again: print 1\njmp again"].map(|text| {
        let image = image(text, Tapes::default(), 32, 16);
        let program = processor(image.shape(), 3, Start::Fresh);
        let run = Machine::new(&program).run_on_clear_bits(EngineKind::Cmux, &[("", image.words())]);
        format!("{:?}", run.unwrap().plans)
    });
    assert_eq!(first, second);
}

#[test]
fn a_run_continues_from_its_stack() {
    let image = image(
        "again: add t0, t0, 3\npush t0\npop t1\nprint t1\nblt t0, 9, again\nhalt",
        Tapes::default(),
        32,
        32,
    );
    let (mut printed, mut stack) = (Vec::new(), None::<SavedStack>);
    for cycles in [2, 5, 9] {
        let program =
            processor(image.shape(), cycles, if stack.is_some() { Start::Continued } else { Start::Fresh });
        let machine = Machine::new(&program).starting_with(stack.as_ref()).keeping_stack();
        let run = machine.run_on_clear_bits(EngineKind::Cmux, &[("", image.words())]).unwrap();
        drop(machine);
        printed.extend(run.outputs);
        stack = Some(run.stack);
    }
    let outputs = [3, 6, 9].map(Output::Unsigned).to_vec();
    assert_eq!(Report::read(&printed, 16), Report { outputs, cycles: 16, ending: Ending::Halted });
}

#[test]
fn a_fault_names_its_cause_and_line() {
    for (text, cause) in [
        ("array t0, 2\nlwx t1, t0, 2", "out of range"),
        ("array t0, 2\nswx 1, t0, -1", "out of range"),
        ("mov t0, 9\njmp t0", "out of range"),
        ("print 1\nlen t0, t1", "null"),
        ("print 1\neread t0", "end of the private tape"),
        ("print 1\nmods t0, 1, t1", "division by zero"),
        ("print 1\ntrap \"on purpose\"", "on purpose"),
        ("print 1\nprint 2", "without an answer"),
        ("print 1\nagain: call again", "RAM is full"),
        ("print 1\narray t0, -1", "RAM is full"),
        ("push 1\nalloc t0, 60", "RAM is full"),
        ("print 1\nsw 1, 63(zero)", "RAM is full"),
        ("print 1\nlw t0, -1(zero)", "RAM is full"),
        ("push 1\npeek t0, 1", "off a stack"),
        ("push 1\nreturn", "off a stack"),
    ] {
        for bits in [8, 16] {
            let image = image(&format!(".word {bits}\n{text}"), Tapes::default(), 256, 8 * bits);
            let Ending::Faulted(fault) = image.simulate(1000).ending else { panic!("no fault in {text}") };
            let error = image.explain(fault);
            assert!(error.message.contains(cause), "{text}: {}", error.message);
            assert_eq!(error.location.unwrap().line(), 3, "{text}");
        }
    }
}
