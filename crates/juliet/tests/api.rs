//! The stable API, as a host uses it, under the real parameters.

use std::error::Error as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use juliet::{
    Cause, Checkpoints, Cipher, ClearTape, Client, Compiler, Contributor, Diagnostic, EncryptedInputs,
    EncryptedResult, EncryptedTape, EngineKind, ErrorKind, EvaluationKey, FileError, HiddenProgram, Inputs,
    Interface, KeptState, Limits, Mismatch, Output, Program, RunOptions, Server, TapeShape, WarningKind,
};
use serde_json::json;

static CLIENT: LazyLock<Client> = LazyLock::new(Client::generate);
static KEY: LazyLock<Arc<EvaluationKey>> = LazyLock::new(|| Arc::new(CLIENT.evaluation_key()));

const AND_GATE: &str = r#"{"modules": {"top": {
    "ports": {"a": {"direction": "input", "bits": [2]}, "b": {"direction": "input", "bits": [3]},
              "y": {"direction": "output", "bits": [4]}},
    "cells": {"g": {"type": "$_AND_", "connections": {"A": [2], "B": [3], "Y": [4]}}}}}}"#;

fn in_main(body: &str) -> String {
    format!("class Main {{ public static void main(String[] args) {{\n{body}\n}} }}")
}

fn scaled_sum() -> Program {
    let body = "EncSigned a = PrivateTape.read(), b = PrivateTape.read();\nProcessor.answer((a + b) * PublicTape.read());";
    Compiler::new().word_bits(8).compile("Main.ejava", in_main(body)).unwrap()
}

fn tiny_hidden(text: &str) -> Program {
    Compiler::new()
        .hidden()
        .word_bits(8)
        .rom_bytes(32)
        .ram_bytes(16)
        .cycles(3)
        .compile("p.jal", text)
        .unwrap()
}

fn file(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

const _: fn() = || {
    fn is_shared<T: Send + Sync + std::fmt::Debug>() {}
    is_shared::<(Program, Compiler, Inputs, Client, Contributor, Server, RunOptions, juliet::Error)>();
    is_shared::<(juliet::Evaluation, juliet::Simulation, juliet::Outcome, HiddenProgram, Diagnostic)>();
    is_shared::<(Interface, EncryptedInputs, KeptState, juliet::Exception)>();
};

#[test]
fn every_kind_of_program_takes_the_same_steps() {
    let netlist = Compiler::new().public_ports(["b"]).compile("top.json", AND_GATE).unwrap();
    for (program, inputs, expected) in [
        (scaled_sum(), Inputs::new().public([3]).private([-9]).private([2]), Output::Signed(-21)),
        (netlist, Inputs::new().public([true]).private([true]), Output::Unsigned(1)),
        (tiny_hidden("eread t0\nret t0"), Inputs::new().private([77]), Output::Unsigned(77)),
    ] {
        assert_eq!(program.simulate(&inputs).unwrap().outputs, [expected]);
        program.check(&inputs).unwrap();
        let cost = program.cost(&inputs, EngineKind::Cmux, rayon::current_num_threads()).unwrap();
        let inputs = CLIENT.encrypt(&program, inputs).unwrap();
        let evaluation = Server::new(program, KEY.clone()).run(&inputs).unwrap();
        assert_eq!(CLIENT.decrypt(&evaluation.result).unwrap().outputs, [expected]);
        assert_eq!((evaluation.stats.work, evaluation.stats.bootstraps), (cost.work, cost.bootstraps));
    }
}

#[test]
fn one_server_takes_files_from_several_parties_run_after_run() {
    let (program, contributor) = (scaled_sum(), Contributor::new(CLIENT.secret_key().public_key()));
    let server = Server::new(program.clone(), KEY.clone());
    for value in [1, -4] {
        let own = CLIENT.encrypt(&program, Inputs::new().private([10])).unwrap();
        let other = contributor.encrypt(&program, Inputs::new().private([value])).unwrap();
        let files =
            own.encrypted_tapes().chain(other.encrypted_tapes()).map(|tape| file(|out| tape.write(out)));
        let inputs = files.fold(Inputs::new().public([2]), |inputs, file| {
            inputs.encrypted_tape("sent", EncryptedTape::read(&file[..]).unwrap())
        });
        let evaluation = server.run(&inputs).unwrap();
        assert_eq!(evaluation.warnings[0].kind(), WarningKind::UnprovedInput);
        let result = EncryptedResult::read(&file(|out| evaluation.result.write(out))[..]).unwrap();
        assert_eq!(CLIENT.decrypt(&result).unwrap().outputs, [Output::Signed(2 * (10 + value))]);
        assert_eq!(Client::generate().decrypt(&result).unwrap_err().kind(), ErrorKind::Input);
    }
}

#[test]
fn a_hidden_program_goes_on_from_its_state_and_says_when_it_has_not_halted() {
    let hidden = CLIENT.hide(&tiny_hidden("print 5\nret 6"), Inputs::new()).unwrap();
    let run = |hidden: &HiddenProgram| {
        let received = HiddenProgram::read(&file(|out| hidden.write(out))[..]).unwrap();
        let server = Server::new(Program::from_hidden("p.hidden", received, 1).unwrap(), KEY.clone());
        server.run_with(&Inputs::new(), RunOptions::new().keep_state()).unwrap()
    };
    let first = run(&hidden);
    let error = CLIENT.decrypt(&first.result).unwrap_err();
    assert_eq!((error.kind(), error.outputs()), (ErrorKind::NotHalted, &[Output::Unsigned(5)][..]));
    let outcome = CLIENT.decrypt(&run(&first.state.unwrap()).result).unwrap();
    assert_eq!((outcome.outputs, outcome.cycles), (vec![Output::Unsigned(5), Output::Unsigned(6)], Some(2)));
}

#[test]
fn a_checkpoint_outlasts_encrypting_again_and_refuses_other_values() {
    let (server, saved, stop) =
        (Server::new(scaled_sum(), KEY.clone()), Mutex::new(Vec::new()), AtomicBool::new(false));
    let encrypt = |a| CLIENT.encrypt(&scaled_sum(), Inputs::new().public([3]).private([a, 2])).unwrap();
    let keep = |file: &[u8]| {
        *saved.lock().unwrap() = file.to_vec();
        Ok(())
    };
    let options = RunOptions::new().cancel_on(&stop).on_progress(|_| stop.store(true, Ordering::Relaxed));
    let stopped = server.run_with(&encrypt(5), options.checkpoints(Checkpoints::new(keep)));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);

    let saved = saved.into_inner().unwrap();
    let resume = |a| {
        server.run_with(
            &encrypt(a),
            RunOptions::new().checkpoints(Checkpoints::new(|_| Ok(())).resume_from(&saved)),
        )
    };
    assert_eq!(resume(6).unwrap_err().kind(), ErrorKind::Checkpoint);
    let evaluation = resume(5).unwrap();
    assert!(evaluation.stats.resumed);
    assert_eq!(CLIENT.decrypt(&evaluation.result).unwrap().outputs, [Output::Signed(21)]);
}

#[test]
fn errors_have_a_kind_a_place_and_a_hint() {
    let error =
        Program::compile("Main.ejava", in_main("int x = PrivateTape.read() + 1; Processor.answer(x);"))
            .unwrap_err();
    let [first, ..] = error.diagnostics() else { panic!() };
    assert_eq!((error.kind(), first.file(), first.line()), (ErrorKind::Program, Some("Main.ejava"), Some(2)));
    assert!(
        first.is_error()
            && first.hint().unwrap().contains("EncInt")
            && error.to_string().contains(first.message())
    );

    let mut limits = Limits::default();
    limits.steps = 100;
    let endless = Program::compile("p.jal", "print 7\nagain: jmp again").unwrap().limits(limits);
    let error = endless.simulate(&Inputs::new()).unwrap_err();
    assert_eq!((error.kind(), error.cause()), (ErrorKind::Fault, Some(&Cause::StepLimit(100))));
    assert_eq!(error.outputs(), [Output::Unsigned(7)]);

    let sum = Program::compile("p.jal", "eread t0\neadd t0, t0, t0\nret t0").unwrap();
    let warning = Diagnostic::from(&sum.simulate(&Inputs::new().private([40_000])).unwrap().warnings[0]);
    assert!(
        !warning.is_error() && warning.to_string().contains("eadd t0, t0, t0") && warning.hint().is_some()
    );
}

#[test]
fn what_cannot_be_is_refused_and_never_cut_to_fit() {
    let (program, netlist) = (scaled_sum(), Program::compile("top.json", AND_GATE).unwrap());
    let at_16_bits = || ClearTape::parse(b"-1 2", 16).unwrap();
    let clear = || Inputs::new().public([1]).private([1, 2]);
    let of_another = CLIENT.encrypt(&tiny_hidden("ret 1"), Inputs::new()).unwrap();
    let unbounded = Compiler::new().hidden().compile("p.jal", "halt").unwrap();
    for (error, kind, text) in [
        (
            program.simulate(&Inputs::new().private([0, 256])).err(),
            ErrorKind::Input,
            "value 2 does not fit in 8 bits",
        ),
        (
            CLIENT.encrypt(&program, Inputs::new().private([-129])).err(),
            ErrorKind::Input,
            "value 1 does not fit",
        ),
        (program.simulate(&Inputs::new().public([1_i64 << 32])).err(), ErrorKind::Input, "public tape"),
        (program.check(&Inputs::new().private_tape("t", at_16_bits())).err(), ErrorKind::Input, "16 bits"),
        (
            CLIENT.encrypt(&netlist, Inputs::new().private([1]).private([2])).err(),
            ErrorKind::Input,
            "port `b`",
        ),
        (program.check(&Inputs::new().public([1]).private([1])).err(), ErrorKind::Fault, "past the end"),
        (Server::new(program.clone(), KEY.clone()).run(&clear()).err(), ErrorKind::Usage, "not encrypted"),
        (
            program.simulate(&CLIENT.encrypt(&program, clear()).unwrap()).err(),
            ErrorKind::Usage,
            "in the clear",
        ),
        (CLIENT.hide(&program, clear()).err(), ErrorKind::Usage, "compiled as hidden"),
        (tiny_hidden("ret 2").check(&of_another).err(), ErrorKind::Input, "another hidden program"),
        (
            CLIENT.hide(&tiny_hidden("ret 2"), of_another.clone()).err(),
            ErrorKind::Input,
            "another hidden program",
        ),
        (program.simulate(&Inputs::new().private([u128::MAX])).err(), ErrorKind::Input, "does not fit"),
        (unbounded.check(&Inputs::new()).err(), ErrorKind::Usage, "number of cycles"),
        (Compiler::new().word_bits(12).compile("p.jal", "halt").err(), ErrorKind::Usage, "not 12"),
        (Compiler::new().hidden().compile("top.json", AND_GATE).err(), ErrorKind::Usage, "can be hidden"),
        (Program::compile("p.txt", "halt").err(), ErrorKind::Usage, "which language"),
    ] {
        let error = error.unwrap_or_else(|| panic!("not refused: {text}"));
        assert!(error.kind() == kind && error.to_string().contains(text), "{text}: {error:?}");
    }
    assert!(!format!("{:?}", Inputs::new().private([31_337])).contains("31337"));
}

#[test]
fn a_contributor_is_held_to_the_ports_that_follow_other_parties() {
    let netlist = Program::compile("top.json", AND_GATE).unwrap();
    let second = |value: usize| {
        let inputs = Inputs::new().unknown_tape("first", TapeShape::new(1, None)).private([value]);
        Contributor::new(CLIENT.secret_key().public_key()).encrypt(&netlist, inputs)
    };
    assert!(second(2).unwrap_err().to_string().contains("port `b`"));
    let inputs = second(1).unwrap();
    assert_eq!(inputs.encrypted_tapes().count(), 1);
    assert_eq!(Server::new(netlist, KEY.clone()).run(&inputs).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn an_error_keeps_its_typed_cause() {
    let read = || -> Result<_, juliet::Error> { Ok(EncryptedResult::read(&b"text"[..])?) };
    let error = read().unwrap_err();
    assert!(error.kind() == ErrorKind::Input && error.source().unwrap().is::<FileError>());

    let at_16_bits = CLIENT.secret_key().encrypt(&[1, 2], 16).unwrap();
    let inputs = Inputs::new().public([1]).encrypted_tape("t", at_16_bits);
    let error = Server::new(scaled_sum(), KEY.clone()).run(&inputs).unwrap_err();
    assert!(error.kind() == ErrorKind::Input && error.source().unwrap().is::<Mismatch>());
}

#[test]
fn a_cost_needs_no_private_values_and_serialises() {
    let cost = |inputs: Inputs| scaled_sum().cost(&inputs.public([3]), EngineKind::Cmux, 2).unwrap();
    let plain = cost(Inputs::new());
    let written = json!(plain);
    assert_eq!((&written["engine"], &written["work"]), (&json!("cmux"), &json!(plain.work)));
    assert_eq!((&written["private_words"], &written["lines"][0]["line"]), (&json!(2), &json!(3)));
    let enciphered = cost(Inputs::new().unknown_tape("t", TapeShape::new(2, Some(Cipher::Simon))));
    assert!(enciphered.work > 10.0 * plain.work);
    assert_eq!(cost(Inputs::new().cipher(Cipher::Simon).private([0, 0])).work, enciphered.work);
}

const BASKET: &str = r#"import juliet.*;
public class Basket {
    record Item(@Range(max = 9) int count, @Decimals(2) byte price) {}

    @Decimals(2)
    public static int add(@Secret @Kept int[] spent, @Secret Item[] items, int limit) {
        for (Item item : items) spent[0] += item.count() * item.price();
        if (spent[0] > limit) throw new IllegalStateException("over the limit");
        return spent[0];
    }
}"#;

#[test]
fn a_method_takes_values_by_name_and_keeps_state_through_files() {
    let program = Program::compile("Basket.java", BASKET).unwrap();
    let interface = Interface::parse("basket.json", program.interface().unwrap().to_string()).unwrap();
    let roles: Vec<_> =
        interface.parameters().map(|one| (one.name(), one.is_secret(), one.is_kept())).collect();
    assert_eq!(roles, [("spent", true, true), ("items", true, false), ("limit", false, false)]);

    let items = Inputs::new().value("items", json!([{"count": 3, "price": 0.25}]));
    let simulation = program.simulate(&items.clone().value("spent", [5]).value("limit", 99)).unwrap();
    assert_eq!(
        (simulation.value.unwrap(), simulation.kept.unwrap()),
        ("0.80".into(), r#"{"spent":[80]}"#.into())
    );

    let (server, items) =
        (Server::new(program, KEY.clone()), CLIENT.encrypt_for(&interface, &items).unwrap());
    let items = EncryptedInputs::read(file(|file| items.write(file)).as_slice()).unwrap();
    let mut state = CLIENT.encrypt_kept(&interface, &Inputs::new().value("spent", [5])).unwrap();
    let [returned, thrown] = [1, 2].map(|calls| {
        let inputs =
            Inputs::new().kept("state", state.clone()).encrypted("items", items.clone()).value("limit", 99);
        let evaluation = server.run(&inputs).unwrap();
        state = KeptState::read(file(|file| evaluation.kept.unwrap().write(file)).as_slice()).unwrap();
        assert_eq!(
            (state.calls(), CLIENT.decrypt_kept(&state).unwrap().as_str()),
            (calls, r#"{"spent":[80]}"#)
        );
        CLIENT.decrypt(&evaluation.result).unwrap()
    });
    assert_eq!((returned.value.as_deref(), returned.exception), (Some("0.80"), None));
    assert_eq!(thrown.exception.unwrap().to_string(), "Basket.java:8: IllegalStateException: over the limit");
    // The result shows nothing of what the call would have returned.
    assert_eq!((thrown.value, thrown.outputs[1]), (None, Output::Signed(0)));

    let clear = Inputs::new().kept("state", state).text("items", "[]").value("limit", 1);
    assert_eq!(server.run(&clear).unwrap_err().kind(), ErrorKind::Usage);
    let unfit = Inputs::new().value("items", json!([{"count": 10, "price": 0}]));
    assert_eq!(CLIENT.encrypt_for(&interface, &unfit).unwrap_err().kind(), ErrorKind::Input);
}
