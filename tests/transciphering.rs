//! Tapes under Simon, from `encrypt --cipher` to the decrypted result.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use juliet_machine::{Checkpoints, Cipher, EngineKind, Error, Machine, Program, SecretKey};

use crate::harness::{ADD, Folder};

fn bootstraps(folder: &Folder, arguments: &str) -> u64 {
    folder.juliet(&format!("cost {arguments} --stats cost.json")).succeeds();
    folder.json("cost.json")["bootstraps"].as_u64().unwrap()
}

#[test]
fn a_tape_is_its_packed_words_and_a_constant_under_a_fresh_key() {
    let folder = Folder::with_keys();
    for (key, constant) in [("secret", 760), ("public", 13_144)] {
        for (count, bits) in [(0, 16), (3, 8), (1000, 16), (1000, 64)] {
            folder.write("in.auxtape", "0\n".repeat(count));
            let encrypt = format!("encrypt in.auxtape --key {key}.key --cipher simon --word-size {bits}");
            let [first, second] = [(); 2].map(|()| {
                folder.juliet(&encrypt).succeeds();
                folder.read("in.enc")
            });
            assert_eq!(first.len(), constant + count * bits / 8);
            let masked = constant - 32..first.len() - 32;
            assert!(count < 8 || first[masked.clone()] != second[masked]);
        }
        let report = folder.juliet("inspect in.enc").succeeds();
        assert!(report.contains("Simon 64/128") && report.contains(&format!("the {key} key")), "{report}");
    }
    folder.write("cut.enc", &folder.read("in.enc")[..9000]).write("add.jal", ADD);
    folder.juliet("cost add.jal --private cut.enc").fails_with("cut off");
    folder.juliet("cost add.jal --private in.enc").fails_with("wrong word size");
}

#[test]
fn a_server_reads_the_example_beside_a_plain_tape_at_the_cost_reported() {
    let folder = Folder::with_keys();
    folder.copy("ejava/examples", "meter.");
    folder.write("first.auxtape", "412").write("rest.auxtape", "388 951 407");
    folder.juliet("encrypt first.auxtape --key secret.key").succeeds();
    folder.juliet("encrypt rest.auxtape --key public.key --cipher simon").succeeds();
    let job = "meter.ejava --public meter.pubtape --private first.enc --private rest.enc";
    folder.juliet(&format!("run {job} --eval-key eval.key -o result.enc --stats run.json")).succeeds();
    let outputs = folder.juliet("decrypt result.enc --key secret.key").succeeds();
    assert_eq!(outputs.as_bytes(), folder.read("meter.expected"));
    assert_eq!(folder.json("run.json")["bootstraps"], bootstraps(&folder, job));

    let plain = bootstraps(&folder, "meter.ejava --tapes");
    let block = bootstraps(&folder, "meter.ejava --tapes --cipher simon") - plain;
    assert!((600..=1200).contains(&block), "{block}");
    let two_tapes = "meter.ejava --tapes meter.pubtape first.auxtape rest.auxtape --cipher simon";
    assert!(bootstraps(&folder, two_tapes) > plain + 1200);
}

#[test]
fn frozen_tapes_still_read() {
    let folder = Folder::new();
    folder.write("echo.jal", ".word 8\neread t0\nprint t0\neread t0\nrets t0\n");
    for (set, key) in [("1/cmux", "secret"), ("2/cmux", "public")] {
        folder.copy(&format!("tests/frozen/{set}"), "");
        let run = format!("run echo.jal --key secret.key --private simon-{key}.enc");
        assert_eq!(folder.juliet(&run).succeeds(), "200\n-77\n");
    }
    for (set, engine) in crate::frozen::SETS {
        folder.copy(&format!("tests/frozen/{set}/{engine}"), "simon-");
        for key in ["secret", "public"] {
            let report = folder.juliet(&format!("inspect simon-{key}.enc")).succeeds();
            assert!([engine, key, "Simon"].iter().all(|fact| report.contains(fact)), "{report}");
        }
    }
}

#[test]
fn saved_work_is_tied_to_the_key_of_the_cipher() {
    let folder = Folder::new();
    folder.write("add.jal", ADD).write("add.auxtape", "1 2");
    folder.juliet("run add.jal --tapes --cipher simon --checkpoint saved").misused("juliet encrypt --cipher");

    let (program, secret) =
        (Program::assemble("add.jal", ADD).unwrap(), SecretKey::generate(EngineKind::Cmux));
    let (key, cancel, file) = (secret.evaluation_key(), AtomicBool::new(false), OnceLock::new());
    let [tape, again] = [(); 2].map(|()| secret.encrypt_under(Cipher::Simon, &[1, 2], 16).unwrap());
    let checkpoints = || {
        let sink = |bytes: &[u8]| {
            file.get_or_init(|| bytes.to_vec());
            Ok(())
        };
        Checkpoints::new(sink).private_identity(&secret.fingerprint(&[1, 2]))
    };
    let run = |checkpoints, tape| {
        cancel.store(false, Ordering::Relaxed);
        let stop = |_| cancel.store(true, Ordering::Relaxed);
        Machine::new(&program)
            .checkpoints(checkpoints)
            .cancel_on(&cancel)
            .on_progress(stop)
            .run(&key, &[("in", tape)])
    };
    assert!(matches!(run(checkpoints(), &tape), Err(Error::Cancelled)));
    let saved = file.get().unwrap();
    assert!(matches!(run(checkpoints().resume_from(saved), &tape), Err(Error::Cancelled)));
    assert!(matches!(run(checkpoints().resume_from(saved), &again), Err(Error::Checkpoint(_))));
}
