//! State that stays on a server from run to run.

use std::fs::File;
use std::time::{Duration, Instant};

use super::{KEYS, examples};
use crate::harness::{Folder, Outcome};

const FIRST: [i32; 8] = [900, 0, 350, 70_000, 12, 400, 0, 650];
const SERVER: &str = "run Ledger.java --kept ledger.enc --private call.enc --eval-key eval.key -o result.enc";

fn state(balances: &[i32]) -> String {
    format!("{}\n", serde_json::json!({ "balances": balances }))
}

fn ledger() -> Folder {
    let folder = examples();
    folder.write("first.json", state(&FIRST));
    folder
        .juliet("encrypt --for Ledger.java --inputs first.json --key secret.key --kept ledger.enc")
        .succeeds();
    folder
}

fn inputs(payer: usize, payee: usize, amount: i32) -> String {
    format!("--input payer={payer} --input payee={payee} --input amount={amount}")
}

fn encrypt(folder: &Folder, inputs: &str) {
    folder.juliet(&format!("encrypt --for Ledger.java {inputs} --key secret.key -o call.enc")).succeeds();
}

fn decrypt(folder: &Folder, file: &str) -> Outcome {
    folder.juliet(&format!("decrypt {file} --key secret.key"))
}

/// Kills a server once `moment` has come, and starts it again unless its call had been made.
fn run_despite_a_kill(folder: &Folder, moment: impl Fn() -> bool) -> Outcome {
    let (before, mut server) = (folder.read("ledger.enc"), folder.command(SERVER).spawn().unwrap());
    while !moment() && server.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(50));
    }
    server.kill().unwrap();
    server.wait().unwrap();
    if folder.read("ledger.enc") == before {
        assert!(!folder.path("result.enc").exists());
        folder.juliet(SERVER).succeeds();
    }
    decrypt(folder, "ledger.enc --last-result")
}

/// `JULIET_TEST_TRANSFERS` sets their number.
#[test]
fn a_ledger_is_right_after_failed_transfers_and_kills() {
    let count = std::env::var("JULIET_TEST_TRANSFERS").map_or(8, |count| count.parse().unwrap());
    let (folder, mut random) = (ledger(), fastrand::Rng::with_seed(3));
    let (mut balances, mut failed, mut last_time) = (FIRST, 0, Duration::ZERO);
    for number in 0..count {
        let (payer, payee, amount) = (random.usize(..8), random.usize(..8), random.i32(0..700));
        encrypt(&folder, &inputs(payer, payee, amount));
        std::fs::remove_file(folder.path("result.enc")).ok();
        let started = Instant::now();
        let outcome = match number % 8 {
            2 => {
                let delay = last_time.mul_f64(random.f64());
                run_despite_a_kill(&folder, || started.elapsed() > delay)
            }
            // The result's draft is the last thing to be written before the state is replaced.
            5 => run_despite_a_kill(&folder, || {
                let is_written =
                    |name: &String| folder.path(name).metadata().is_ok_and(|draft| draft.len() > 1);
                folder.names().iter().any(|name| name.starts_with(".result.enc.") && is_written(name))
            }),
            _ => {
                folder.juliet(SERVER).succeeds();
                last_time = started.elapsed();
                decrypt(&folder, "result.enc")
            }
        };
        let mut next = balances;
        next[payee] += amount;
        next[payer] -= amount;
        if next[payer] < 0 {
            outcome.fails_with("IllegalStateException: not enough money").fails_with("Ledger.java:11");
            failed += 1;
        } else {
            assert_eq!(outcome.succeeds(), format!("{}\n", next[payer]));
            balances = next;
        }
        assert_eq!(decrypt(&folder, "ledger.enc").succeeds(), state(&balances), "after call {number}");
    }
    assert!(0 < failed && failed < count, "{failed}");
    assert!(folder.juliet("inspect ledger.enc").succeeds().contains(&format!("calls:          {count}\n")));
}

#[test]
fn a_run_that_is_refused_leaves_the_state_alone() {
    let folder = ledger();
    let before = folder.read("ledger.enc");
    encrypt(&folder, &inputs(0, 1, 5));
    let lock = File::create(folder.path("ledger.enc.run-lock")).unwrap();
    lock.lock().unwrap();
    folder.juliet(SERVER).fails_with("another run is using this kept state");
    let again = "encrypt --for Ledger.java --inputs first.json --key secret.key --kept ledger.enc";
    folder.juliet(again).fails_with("another run is using this kept state");
    drop(lock);

    folder.write("Imported.java", "class Imported {}");
    for (old, new, sentence) in [
        ("result.enc", "Imported.java", "would destroy the Java source"),
        ("result.enc", "ledger.enc", "uses this file for something else"),
        ("result.enc", "missing/result.enc", "cannot be written"),
        ("--kept ledger.enc", "--private ledger.enc", "give it with --kept"),
        ("--kept ledger.enc", "", "--kept FILE"),
        ("--kept ledger.enc", "--kept absent.enc", "makes the first state"),
        ("--private call.enc", "", "missing: `int payer`"),
    ] {
        folder.juliet(&SERVER.replace(old, new)).fails_with(sentence);
    }
    decrypt(&folder, "ledger.enc --last-result").fails_with("no call has been made");
    assert_eq!(folder.read("ledger.enc"), before);

    folder.juliet(SERVER).succeeds();
    let after = folder.read("ledger.enc");
    for command in [again, &again.replace("--kept", "-o"), "compile Ledger.java -o ledger.enc"] {
        folder.juliet(command).fails_with("would destroy the kept state");
    }
    assert_eq!(folder.read("ledger.enc"), after);
}

#[test]
fn a_simulation_keeps_json_and_a_value_outside_its_range_throws() {
    let folder = ledger();
    let source = String::from_utf8(folder.read("Ledger.java")).unwrap();
    folder.write("Ledger.java", source.replace("@Kept", "@Kept @Range(max = 70_000)"));
    let run =
        |inputs: String| folder.juliet(&format!("run Ledger.java --kept first.json {inputs} --simulate"));
    assert_eq!(run(inputs(0, 1, 100)).succeeds(), "800\n");
    run(inputs(0, 3, 1)).fails_with("`balances` is left outside its @Range");
    run(inputs(1, 0, 101)).fails_with("not enough money");
    assert_eq!(folder.read("first.json"), state(&[800, 100, 350, 70_000, 12, 400, 0, 650]).as_bytes());
}

#[test]
fn cost_counts_a_state_as_a_run_leaves_it() {
    let folder = ledger();
    let call = inputs(3, 1, 65_535);
    let run = format!("run Ledger.java --kept ledger.enc {call} {KEYS} --threads 1 --stats run.json");
    assert_eq!(folder.juliet(&run).succeeds(), "4465\n");
    folder.juliet(&run).fails_with("not enough money");
    for given in ["--kept ledger.enc", "--length balances=8"] {
        folder.juliet(&format!("cost Ledger.java {given} --threads 1 --stats cost.json")).succeeds();
        assert_eq!(folder.json("cost.json")["work"], folder.json("run.json")["work"], "{given}");
    }
}

#[test]
fn a_tape_program_feeds_its_outputs_to_its_next_run() {
    let folder = Folder::with_keys();
    folder.write("p.jal", ".word 8\neread t0\neread t1\nprint t1\neadd t0, t0, t1\nret t0\n");
    folder.juliet_reading("55 89", "encrypt - --word-size 8 --key secret.key -o state.enc").succeeds();
    let run = "run p.jal --private state.enc --output-tape state.enc";
    folder.juliet(&format!("{run} --eval-key eval.key")).succeeds();
    folder.juliet(&format!("{run} --eval-key eval.key -o result.enc")).succeeds();
    for file in ["result.enc", "state.enc"] {
        assert_eq!(decrypt(&folder, file).succeeds(), "144\n233\n");
    }
    assert_eq!(folder.juliet(&format!("{run} {KEYS} --threads 1 --stats run.json")).succeeds(), "233\n121\n");
    folder.juliet(&format!("{} --threads 1 --stats cost.json", run.replace("run", "cost"))).succeeds();
    assert_eq!(folder.json("cost.json")["work"], folder.json("run.json")["work"]);
    folder.write("t.auxtape", "1 2").juliet("encrypt t.auxtape --key secret.key").succeeds();
    decrypt(&folder, "t.enc").fails_with("it is an encrypted tape, not a result");
    let over_clear = format!("run p.jal --private t.auxtape --output-tape t.auxtape {KEYS}");
    folder.juliet(&over_clear).fails_with("uses this file for something else");
    folder.juliet(run).misused("--output-tape needs --eval-key or --key");
}
