//! Any bytes are a key, tape, result, checkpoint, named inputs or kept state that can be used, or an error.
#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use juliet::{Client, EncryptedInputs, Inputs, KeptState};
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
static CLIENT: LazyLock<Client> =
    LazyLock::new(|| Client::new(SecretKey::read(frozen!("1/cmux/secret.key")).unwrap()));
static METHOD: LazyLock<juliet::Program> =
    LazyLock::new(|| juliet::Program::compile("Tally.jal", frozen!("named/Tally.jal")).unwrap());

libfuzzer_sys::fuzz_target!(init: EVALUATION_KEY.prepare(), |bytes: &[u8]| {
    read(bytes);
    let mut mended = bytes.to_vec();
    if mend(&mut mended).is_some() {
        read(&mended);
    }
});

/// Sets the length and checksums right, as no mutation would get past them otherwise.
fn mend(file: &mut [u8]) -> Option<()> {
    let body = file.len().checked_sub(56 + 32)?;
    if matches!(file[10], 30..=32) {
        mend_parts(&mut file[56..56 + body]);
    }
    file[40..48].copy_from_slice(&(body as u64).to_le_bytes());
    let hash = blake3::hash(&file[8..48]);
    file[48..56].copy_from_slice(&hash.as_bytes()[..8]);
    let hash = blake3::hash(&file[..56 + body]);
    file[56 + body..].copy_from_slice(hash.as_bytes());
    Some(())
}

/// The same for each part that is a file.
fn mend_parts(mut body: &mut [u8]) -> Option<()> {
    loop {
        let length = u64::from_le_bytes(body.split_off_mut(..8)?.try_into().ok()?);
        let part = body.split_off_mut(..length as usize)?;
        if FileKind::is_marked(part) {
            mend(part);
        }
    }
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
        Some(FileKind::EncryptedInputs | FileKind::NamedResult | FileKind::KeptState) => {
            return use_named(file);
        }
        _ => EncryptedTape::read(file).map(|tape| tape.write(&mut copy)),
    };
    assert!(written.is_err() || (info.is_ok() && copy == file));
}

/// Decrypts it, or gives it to the frozen method. Its JSON may be spaced otherwise once it is written again.
fn use_named(file: &[u8]) {
    let inputs = match FileKind::of(file) {
        Some(FileKind::EncryptedInputs) => EncryptedInputs::read(file)
            .map(|votes| Inputs::new().encrypted("a", votes).lengths("totals", [2])),
        Some(FileKind::KeptState) => KeptState::read(file).map(|state| {
            CLIENT.decrypt_kept(&state).ok();
            state.last_result().map(|result| CLIENT.decrypt(&result));
            Inputs::new().kept("a", state).lengths("votes", [1])
        }),
        _ => return drop(juliet::EncryptedResult::read(file).map(|result| CLIENT.decrypt(&result))),
    };
    inputs.map(|inputs| METHOD.check(&inputs)).ok();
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
