//! A run that is stopped, politely or not, resumes to the right answer.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::harness::{Folder, Outcome};

const PROGRAM: &str = "class Main {
    public static void main(String[] args) {
        EncInt x = PrivateTape.read(), y = PrivateTape.read();
        System.out.println(x);
        for (int i = PublicTape.read(); i > 0; i--) x = (x + y) ^ (x >> 3);
        Processor.answer(x);
    }
}";
const SERVER: &str =
    "run p.ejava --public p.pubtape --private p.enc --eval-key eval.key -o result.enc --checkpoint c";
const OFTEN: &str = "--checkpoint-every 50ms --threads 1";

/// Writes the program and its tapes, and gives its output.
fn prepare(folder: &Folder, rounds: u32) -> String {
    folder.write("p.ejava", PROGRAM).write("p.auxtape", "1234 40001").write("p.pubtape", rounds.to_string());
    format!("1234\n{}\n", (0..rounds).fold(1234_u16, |x, _| x.wrapping_add(40001) ^ (x >> 3)))
}

/// Starts a run, and returns once `moment` has come.
fn run_until(folder: &Folder, arguments: &str, moment: impl Fn() -> bool) -> Child {
    let mut child = folder.command(&format!("{arguments} {OFTEN}")).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(300);
    while !moment() {
        if child.try_wait().unwrap().is_some() || Instant::now() > deadline {
            child.kill().unwrap();
            break;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    child
}

fn send(child: &Child, name: &str) {
    Command::new("sh").arg("-c").arg(format!("kill -s {name} {}", child.id())).status().unwrap();
}

fn signal(child: Child, name: &str) -> Outcome {
    send(&child, name);
    child.wait_with_output().unwrap().into()
}

/// A moment when the run has saved since now.
fn saved_again(folder: &Folder) -> impl Fn() -> bool {
    let written = || folder.path("c").metadata().and_then(|found| found.modified()).ok();
    let before = written();
    move || written() != before
}

#[test]
fn a_server_resumes_after_each_signal_and_refuses_what_has_changed() {
    let folder = Folder::with_keys();
    let expected = prepare(&folder, 30);
    folder.juliet("encrypt p.auxtape --key secret.key").succeeds();
    for name in ["INT", "TERM", "HUP"] {
        signal(run_until(&folder, SERVER, saved_again(&folder)), name)
            .fails_with("the same command resumes it");
    }
    assert_eq!(signal(run_until(&folder, SERVER, saved_again(&folder)), "KILL").status, None);
    assert!(!folder.path("result.enc").exists());
    assert!(folder.juliet("inspect c").succeeds().contains("checkpoint"));

    let saved = folder.read("c");
    folder.write("other.ejava", PROGRAM.replace(">> 3", ">> 4")).write("other.pubtape", "29");
    folder.juliet_reading("1 2", "encrypt - --key secret.key -o other.enc").succeeds();
    for (file, cause) in [("ejava", "program"), ("pubtape", "tape"), ("enc", "tape")] {
        folder.juliet(&SERVER.replace(&format!("p.{file}"), &format!("other.{file}"))).fails_with(cause);
    }
    folder.write(
        "other.key",
        std::fs::read(crate::harness::repository("tests/frozen/1/gates/secret.key")).unwrap(),
    );
    folder.juliet("run p.ejava --tapes --key other.key --checkpoint c").fails_with("c: wrong key");
    folder.write("cut", &saved[..saved.len() - 1]).juliet(&format!("{SERVER}ut")).fails_with("cut off");
    assert!(folder.read("c") == saved);

    folder.juliet(&format!("{SERVER} --stats stats.json")).warns("Resuming");
    assert_eq!(folder.json("stats.json")["resumed"], true);
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").succeeds(), expected);
    assert!(!folder.path("c").exists());
}

#[test]
fn a_call_on_kept_state_resumes_and_counts_once() {
    let folder = Folder::with_keys();
    let source = "import juliet.*; public class P {
        public static short stir(@Secret @Kept short[] x, @Secret short y, int rounds) {
            for (int i = 0; i < rounds; i++) x[0] = Step.of(x[0], y);
            return x[0];
        }
    }";
    let step = "class Step { static short of(short x, short y) { return (short) ((x + y) ^ (x >> 3)); } }";
    folder.write("P.java", source).write("Step.java", step);
    folder
        .juliet("encrypt --for P.java --input x=[1234] --input y=77 --key secret.key -o y.enc --kept x.enc")
        .succeeds();
    let server = "run P.java --kept x.enc --private y.enc --input rounds=20 --eval-key eval.key -o r.enc --checkpoint c";
    let first = folder.read("x.enc");
    signal(run_until(&folder, server, saved_again(&folder)), "INT").fails_with("the same command resumes it");
    let saved = folder.read("c");
    assert!(folder.read("x.enc") == first);

    folder.juliet(&server.replace("=20", "=21")).fails_with("c: ");
    folder.juliet(&format!("{server} --max-rounds 3")).fails_with("program");
    folder.write("Step.java", step.replace(">> 3", ">> 4")).juliet(server).fails_with("program");
    folder.write("Step.java", step).juliet(server).warns("Resuming");
    // As if the run had been killed before it removed its checkpoint.
    folder.write("c", saved).juliet(server).fails_with("c: ");
    let expected = (0..20).fold(1234_i16, |x, _| x.wrapping_add(77) ^ (x >> 3));
    assert_eq!(folder.juliet("decrypt r.enc --key secret.key").succeeds(), format!("{expected}\n"));
    assert_eq!(
        folder.juliet("decrypt x.enc --key secret.key").succeeds(),
        format!("{{\"x\":[{expected}]}}\n")
    );
}

#[test]
fn a_run_killed_while_saving_resumes() {
    let folder = Folder::with_keys();
    let expected = prepare(&folder, 30);
    folder.juliet("encrypt p.auxtape --key secret.key").succeeds();
    let drafts = || folder.names().into_iter().filter(|name| name.starts_with(".c.")).collect::<Vec<_>>();
    // A save can finish between the sight of its draft and the kill, so try until one does not.
    let was_caught_saving = (0..20).any(|_| {
        let has_saved = saved_again(&folder);
        let mut child = run_until(&folder, SERVER, || has_saved() && !drafts().is_empty());
        child.kill().unwrap();
        child.wait().unwrap();
        !drafts().is_empty()
    });
    assert!(was_caught_saving);
    folder.juliet(SERVER).warns("Resuming");
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").succeeds(), expected);
    assert_eq!(drafts(), [""; 0]);
}

#[test]
fn one_machine_resumes_under_the_key_that_it_kept() {
    let folder = Folder::new();
    let expected = prepare(&folder, 2);
    let run = "run p.ejava --tapes --engine gates --checkpoint c";
    signal(run_until(&folder, run, saved_again(&folder)), "TERM").fails_with("interrupted");
    let permissions = folder.path("c.run-key").metadata().unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
    folder.juliet_reading("1234 40002", &format!("{run} --private -")).fails_with("tape");
    assert_eq!(folder.juliet(run).warns("Resuming"), expected);
    assert_eq!(folder.names(), ["p.auxtape", "p.ejava", "p.pubtape"]);
}

#[test]
fn a_second_run_on_one_checkpoint_is_refused_and_leaves_the_first_its_key() {
    let folder = Folder::new();
    let expected = prepare(&folder, 30);
    std::os::unix::fs::symlink("c", folder.path("alias")).unwrap();
    let run = "run p.ejava --tapes --checkpoint c";
    let first = run_until(&folder, run, || folder.path("c.run-key").exists());
    send(&first, "STOP");
    let key = folder.read("c.run-key");
    let others = [run, "run p.ejava --tapes --checkpoint alias"].map(|second| folder.juliet(second));
    let is_same_key = std::fs::read(folder.path("c.run-key")).is_ok_and(|now| now == key);
    assert_eq!(signal(first, "CONT").succeeds(), expected);
    assert!(is_same_key);
    others.into_iter().for_each(|second| drop(second.fails_with("another run is using this checkpoint")));
}

#[test]
fn outputs_that_nobody_reads_leave_the_finished_work_in_the_checkpoint() {
    let folder = Folder::with_keys();
    let expected = prepare(&folder, 1);
    let unread = |arguments: &str| -> Outcome {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        folder.command(arguments).stdout(writer).output().unwrap().into()
    };
    unread("encrypt p.auxtape --key secret.key -o -").fails_with("was not delivered");
    let run = "run p.ejava --tapes --key secret.key --eval-key eval.key --checkpoint c --stats stats.json";
    unread(&format!("{run} -o -")).fails_with("was not delivered");
    unread(run).warns("The work is kept in c");
    assert_eq!(folder.juliet(run).warns("Resuming"), expected);
    assert!(folder.json("stats.json")["bootstraps"] == 0 && !folder.path("c").exists());
}

/// Starts a server that has begun to catch signals, and waits for the rest of its key.
fn stalled(folder: &Folder, mut command: Command) -> (Child, Vec<u8>) {
    folder.juliet("encrypt p.auxtape --key secret.key").succeeds();
    command.args(SERVER.replace("eval.key", "-").split(' ')).current_dir(folder.path(""));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut key = folder.read("eval.key");
    let rest = key.split_off(4 << 20);
    child.stdin.as_mut().unwrap().write_all(&key).unwrap();
    (child, rest)
}

#[test]
fn a_second_interrupt_ends_the_run_at_once() {
    let folder = Folder::with_keys();
    prepare(&folder, 1);
    let (mut child, _) = stalled(&folder, Command::new(env!("CARGO_BIN_EXE_juliet")));
    let _open = child.stdin.take();
    send(&child, "INT");
    let notice = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(notice.contains("Ctrl-C again"), "{notice}");
    send(&child, "INT");
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn under_nohup_a_hang_up_stops_nothing() {
    let (folder, mut nohup) = (Folder::with_keys(), Command::new("nohup"));
    let expected = prepare(&folder, 1);
    nohup.arg(env!("CARGO_BIN_EXE_juliet"));
    let (mut child, rest) = stalled(&folder, nohup);
    send(&child, "HUP");
    child.stdin.take().unwrap().write_all(&rest).unwrap();
    Outcome::from(child.wait_with_output().unwrap()).succeeds();
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").succeeds(), expected);
}
