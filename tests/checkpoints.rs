//! A run that is stopped, politely or not, resumes to the right answer.
#![cfg(unix)]

use std::process::{Child, Command};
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

fn signal(child: Child, name: &str) -> Outcome {
    Command::new("sh").arg("-c").arg(format!("kill -s {name} {}", child.id())).status().unwrap();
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
    for name in ["INT", "TERM"] {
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
