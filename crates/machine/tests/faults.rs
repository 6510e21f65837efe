//! Run-time errors and limits, each with its line.

use std::sync::atomic::AtomicBool;

use juliet_jal::{Opcode, definitions};
use juliet_machine::internal::Diagnose;
use juliet_machine::internal::Internal;
use juliet_machine::{Assembler, Cause, EngineKind, Error, Limits, Machine, Program};

use crate::alu::operations;
use crate::harness::{expect_fault, fault, numbers, program};

#[test]
fn each_fault_names_its_line_and_cause() {
    let cases = [
        (
            "eread t0|eread t0",
            "2: read past the end of the private tape secret: it has 1 value, so none at index 1",
        ),
        ("pread t0", "1: the program reads the public tape, but none was given"),
        (".signed|eseek t0, -1", "2: the private tape has no index -1"),
        ("array t0, 2|lwx t1, t0, 2", "2: index 2 is out of range for an array of length 2"),
        ("array t0, 2|eswx 1, t0, -1", "2: index -1 is out of range"),
        ("array t0, -3", "1: an array cannot have the negative size -3"),
        ("alloc t0, -1", "1: an array cannot have the negative size -1"),
        (".int 32|array t0, 2000000000", "2: the program needs more than the memory limit of 33554432 words"),
        (".int 64|array t0, 0x7fffffffffffffff", "2: the program needs more than the memory limit"),
        (".int 64|sw -1, 1(zero)|elookup t0, 1, 0", "3: the program needs more than the memory limit"),
        ("sw 1, 99999999999(zero)", "1: the program needs more than the memory limit"),
        ("enter 4000000000", "1: the program needs more than the memory limit"),
        ("lw t0, -1(zero)", "1: memory has no address -1"),
        ("len t0, t1", "1: this reference is null"),
        ("nonnull t1", "1: this reference is null"),
        ("mods t0, 1, t1", "1: division by zero"),
        ("eread t0|ediv t0, t0, 0", "2: division by zero"),
        ("mov t0, 2|call t0", "2: there is no instruction 2"),
        ("return", "1: this `return` has no call"),
        ("pop t0", "1: the stack has too few words"),
        ("push 1|peek t0, 1", "2: the stack has too few words"),
        ("push 1|leave 2", "2: the stack has too few words"),
        ("print 1|jmp end|halt|end:", "2: the program ended without an answer"),
        ("trap \"no\\u{1b}[2J\"", "1: no\\u{1b}[2J"),
        ("again: call again", "1: the program reached the call depth limit of 1000000"),
        ("again: eif 1|jmp again", "1: the program reached the call depth limit"),
    ];
    for (text, expected) in cases {
        let found = fault(text, &[1]).to_string();
        assert!(found.starts_with(&format!("p.jal:{expected}")), "{text}: {found}");
    }
}

#[test]
fn plaintext_instructions_refuse_encrypted_values() {
    let others = ["cjmp t0, 0", "jmp t0", "cmov t1, t0, 1", "cmov t1, 1, t0", "lw t1, 0(t0)", "cret t0, 0"];
    let others = others.into_iter().chain(["ecret 1, t0", "array t1, t0", "pseek t1, t0"]).map(String::from);
    let branches = definitions().iter().filter(|row| matches!(row.opcode, Opcode::Branch(_)));
    let branches = branches.map(|row| format!("{} 1, t0, 0", row.names[0]));
    for instruction in
        operations().map(|(name, operands)| format!("{name} {operands}")).chain(branches).chain(others)
    {
        let found = fault(&format!("eread t0|{instruction}"), &[1]);
        assert!(
            matches!(found.cause(), Cause::NotPlaintext { .. }) && found.line() == 2,
            "{instruction}: {found}"
        );
    }
}

#[test]
fn each_limit_allows_exactly_what_it_says() {
    type Field = fn(&mut Limits) -> &mut u64;
    let cases: [(&str, Field, u64, Cause); 5] = [
        ("mov t0, 1|mov t0, 2|halt", |limits| &mut limits.steps, 3, Cause::StepLimit(2)),
        ("array t0, 9|elookup t0, t0, 0|halt", |limits| &mut limits.steps, 12, Cause::StepLimit(11)),
        ("array t0, 3|push 1|halt", |limits| &mut limits.memory_words, 6, Cause::MemoryLimit(5)),
        ("call a|a: call b|b: halt", |limits| &mut limits.call_depth, 2, Cause::DepthLimit(1)),
        ("print 1|ret 2", |limits| &mut limits.outputs, 2, Cause::OutputLimit(1)),
    ];
    for (text, field, enough, cause) in cases {
        let (program, mut limits) = (program(text), Limits::default());
        *field(&mut limits) = enough;
        Machine::new(&program).limits(limits).simulate(&[]).unwrap();
        *field(&mut limits) -= 1;
        assert_eq!(expect_fault(Machine::new(&program).limits(limits).simulate(&[])).cause(), &cause);
    }
}

#[test]
fn a_late_fault_or_an_endless_loop_comes_before_any_encrypted_work() {
    let mut limits = Limits::default();
    limits.steps = 3_000_001;
    let work = "eread t0|next: emul t0, t0, t0|add t1, t1, 1";
    for (ending, line) in [("jmp next", 2), ("blt t1, 60000, next|eread t0", 5)] {
        let program = program(&format!("{work}|{ending}"));
        let machine = Machine::new(&program).limits(limits).on_progress(|_| panic!("work began"));
        assert_eq!(
            expect_fault(machine.run_on_clear_bits(EngineKind::Cmux, &[("secret", &[3])])).line(),
            line
        );
    }
}

#[test]
fn faults_name_the_source_and_keep_what_was_printed() {
    let text = ".file \"a.ejava\"\n.line 2\nprint 4\ndiv t0, 1, 0";
    let program = Program::assemble("a.jal", text).unwrap().with_source("one\r\n  x = 1 / 0;\r\n");
    let found = expect_fault(Machine::new(&program).simulate(&[]));
    assert_eq!((found.file(), found.line(), numbers(found.outputs())), ("a.ejava", 2, vec![4]));
    assert!(found.diagnostics()[0].to_string().contains("x = 1 / 0;"));
}

#[test]
fn assembly_errors_come_by_line() {
    let error = Program::assemble("p.jal", "halt\nfrob t0\njmp nowhere").unwrap_err();
    assert_eq!(error.lines().map(|(line, _)| line).collect::<Vec<_>>(), [2, 3]);
    assert!(error.to_string().ends_with("\np.jal:3: there is no label `nowhere`"));
    for assembler in [Assembler::new().word_bits(7), Assembler::new().int_bits(7)] {
        assert!(assembler.assemble("p.jal", "halt").unwrap_err().to_string().contains("bits, not 7"));
    }
}

#[test]
fn an_endless_simulation_can_be_cancelled() {
    let (program, cancel) = (program("again: jmp again"), AtomicBool::new(false));
    let mut limits = Limits::default();
    limits.steps = u64::MAX;
    std::thread::scope(|scope| {
        let running = scope.spawn(|| Machine::new(&program).limits(limits).cancel_on(&cancel).simulate(&[]));
        cancel.store(true, std::sync::atomic::Ordering::Relaxed);
        assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
    });
}
