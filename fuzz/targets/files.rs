//! Any bytes are a key, tape, result or checkpoint that can be used, or an error.
#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use juliet_machine::{
    Checkpoints, EncryptedResult, EncryptedTape, EvaluationKey, FileInfo, FileKind, Machine, Program,
    PublicKey, SecretKey,
};

macro_rules! frozen {
    ($path:literal) => {
        &include_bytes!(concat!("../../tests/frozen/", $path))[..]
    };
}

/// The keys of the frozen files that the corpus starts from.
static SECRETS: LazyLock<[SecretKey; 2]> = LazyLock::new(|| {
    [frozen!("1/gates/secret.key"), frozen!("1/cmux/secret.key")].map(|file| SecretKey::read(file).unwrap())
});
static EVALUATION_KEY: LazyLock<EvaluationKey> = LazyLock::new(|| SECRETS[0].evaluation_key());

libfuzzer_sys::fuzz_target!(init: EVALUATION_KEY.prepare(), |bytes: &[u8]| {
    read(bytes);
    if let Some(mended) = mend(bytes) {
        read(&mended);
    }
});

/// Sets the length and checksums right, as no mutation would get past them otherwise.
fn mend(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut file, body) = (bytes.to_vec(), bytes.len().checked_sub(56 + 32)?);
    file[40..48].copy_from_slice(&(body as u64).to_le_bytes());
    let hash = blake3::hash(&file[8..48]);
    file[48..56].copy_from_slice(&hash.as_bytes()[..8]);
    let hash = blake3::hash(&file[..56 + body]);
    file[56 + body..].copy_from_slice(hash.as_bytes());
    Some(file)
}

fn read(file: &[u8]) {
    let info = FileInfo::read(file);
    let mut copy = Vec::new();
    let written = match FileKind::of(file) {
        Some(FileKind::SecretKey) => SecretKey::read(file).map(|key| key.write(&mut copy)),
        Some(FileKind::PublicKey) => PublicKey::read(file).map(|key| key.write(&mut copy)),
        Some(FileKind::EvaluationKey) => EvaluationKey::read(file).map(|key| key.write(&mut copy)),
        Some(FileKind::EncryptedResult) => EncryptedResult::read(file).map(|result| {
            for outputs in SECRETS.iter().flat_map(|secret| secret.decrypt(&result)) {
                assert_eq!(outputs.len(), result.len());
            }
            result.write(&mut copy)
        }),
        Some(FileKind::Checkpoint) => return resume(file),
        _ => EncryptedTape::read(file).map(|tape| tape.write(&mut copy)),
    };
    assert!(written.is_err() || (info.is_ok() && copy == file));
}

/// Opens a checkpoint for the frozen run, which is cancelled before it does any work.
fn resume(file: &[u8]) {
    let text = frozen!("program.jal");
    let program = Program::assemble("program.jal", text).unwrap();
    let tapes = [frozen!("1/gates/secret.enc"), frozen!("1/gates/public.enc")]
        .map(|file| EncryptedTape::read(file).unwrap());
    let checkpoints = Checkpoints::new(|_| Ok(()))
        .program_identity(&[&[8, 8], text].concat())
        .private_identity(tapes.each_ref().map(EncryptedTape::digest).as_flattened())
        .resume_from(file);
    let cancelled = AtomicBool::new(true);
    let machine = Machine::new(&program).checkpoints(checkpoints).cancel_on(&cancelled);
    machine.run(&EVALUATION_KEY, &[("a", &tapes[0]), ("b", &tapes[1])]).ok();
}
