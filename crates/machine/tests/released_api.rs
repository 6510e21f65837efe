//! Uses every documented item of release 0.1.0 as a host would. A change that needs an edit here breaks hosts.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use juliet_machine::{
    Adder, Assembler, AssemblyError, Cause, CheckpointError, Checkpoints, Cipher, ClearTape, Cost, Device,
    DeviceChoice, DeviceError, DeviceInfo, EncryptedResult, EncryptedTape, EngineKind, Error, Evaluation,
    EvaluationKey, Fault, FileError, FileInfo, FileKind, KeyId, Limits, LineCost, Machine, Mismatch, Output,
    Program, Progress, PublicKey, SecretKey, Simulation, Stats, TapeError, TapeRole, TapeShape, Warning,
    WarningKind,
};

const SUM: &str = "eread t0\neread t1\neadd t0, t0, t1\npubread t2\nprints t2\nret t0";

fn sum() -> Program {
    let assembler: Assembler = Assembler::new().word_bits(8).int_bits(16).registers(3);
    assembler.assemble("sum.jal", SUM).unwrap()
}

fn file(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

macro_rules! implements {
    ($($type:ty),+ => $($bounds:tt)+) => {{
        fn check<T: Debug + Send + Sync + $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

/// Compiling is the test: these are the traits that hosts may rely on.
const _: fn() = || {
    implements!(Machine, Checkpoints, Device, SecretKey, EvaluationKey => Sized);
    implements!(Cost, LineCost, Evaluation, Simulation, Stats => Clone);
    implements!(PublicKey, EncryptedTape, EncryptedResult => Clone);
    implements!(Program, Warning, DeviceInfo => Clone + Display);
    implements!(FileInfo, TapeShape => Copy);
    implements!(Assembler, Limits => Copy + Default);
    implements!(Adder, Limits, Progress => Copy + Eq);
    implements!(ClearTape => Clone + Default + Eq);
    implements!(TapeRole, DeviceChoice => Copy + Eq + Display);
    implements!(WarningKind => Copy + Eq + Hash);
    implements!(Cipher, EngineKind, FileKind, KeyId, Output => Copy + Eq + Hash + Display);
    implements!(EngineKind => serde::Serialize + serde::de::DeserializeOwned);
    implements!(Error => std::error::Error + From<Fault> + From<CheckpointError>);
    implements!(CheckpointError => std::error::Error + From<FileError>);
    implements!(FileError => std::error::Error + From<io::Error> + From<Mismatch>);
    implements!(AssemblyError, Fault => std::error::Error + Clone);
    implements!(Cause, DeviceError, Mismatch, TapeError => std::error::Error + Clone + Eq);
};

/// Likewise for every variant and field. The enums that are matched with no wildcard may never grow.
const _: fn(Cause, Error, FileError, Mismatch, Output, EngineKind, TapeRole) =
    |cause, error, file_error, mismatch, output, engine, role| {
        fn is<T>(_: T) {}
        match cause {
            Cause::StepLimit(limit)
            | Cause::MemoryLimit(limit)
            | Cause::DepthLimit(limit)
            | Cause::OutputLimit(limit)
            | Cause::BadTarget(limit) => is::<u64>(limit),
            Cause::OverBudget { needed_bytes, budget_bytes, .. } => {
                is::<[u64; 2]>([needed_bytes, budget_bytes])
            }
            Cause::EndOfTape { role, names, index, words, .. } => {
                is::<(TapeRole, Vec<String>, i128, u64)>((role, names, index, words))
            }
            Cause::IndexOutOfRange { index, length, .. } => is::<(i64, u64)>((index, length)),
            Cause::NegativeSize(value) | Cause::NegativeAddress(value) => is::<i64>(value),
            Cause::OperandOutOfRange { value, min, max, .. } => is::<[i128; 3]>([value, min, max]),
            Cause::NotPlaintext { instruction, .. } | Cause::ObservableUnderGuard { instruction, .. } => {
                is::<&'static str>(instruction)
            }
            Cause::Trap(message) => is::<String>(message),
            Cause::Null | Cause::DivisionByZero | Cause::UnmatchedGuard | Cause::UnmatchedReturn => {}
            Cause::StackUnderflow | Cause::Reveal | Cause::NoAnswer => {}
            _ => {}
        }
        match error {
            Error::Fault(fault) => is::<Fault>(fault),
            Error::Tape { name, mismatch } => is::<(String, Mismatch)>((name, mismatch)),
            Error::WordTooWide { name, index, bits, .. } => is::<(String, usize, u32)>((name, index, bits)),
            Error::Checkpoint(CheckpointError::File(error)) => is::<FileError>(error),
            Error::Checkpoint(CheckpointError::OtherProgram | CheckpointError::Inconsistent) => {}
            Error::Checkpoint(CheckpointError::OtherPublicInput | CheckpointError::OtherPrivateInput) => {}
            Error::Save(error) => is::<io::Error>(error),
            Error::Engine(message) => is::<String>(message),
            Error::Cancelled => {}
            _ => {}
        }
        match file_error {
            FileError::Io(error) => is::<io::Error>(error),
            FileError::CutOff { found, expected, .. } => is::<[u64; 2]>([found, expected]),
            FileError::Damaged { cause, .. } => is::<&'static str>(cause),
            FileError::Newer { field, value, .. } => is::<(&'static str, u16)>((field, value)),
            FileError::WrongKind { found, expected, .. } => is::<[FileKind; 2]>([found, expected]),
            FileError::Mismatch(mismatch) => is::<Mismatch>(mismatch),
            FileError::Foreign => {}
            _ => {}
        }
        match mismatch {
            Mismatch::Engine { kind, found, expected, .. } => {
                is::<(FileKind, [EngineKind; 2])>((kind, [found, expected]))
            }
            Mismatch::Key { kind, found, expected, .. } => {
                is::<(FileKind, [KeyId; 2])>((kind, [found, expected]))
            }
            Mismatch::WordSize { kind, found, expected, .. } => {
                is::<(FileKind, [u32; 2])>((kind, [found, expected]))
            }
            Mismatch::UnknownWordSize(bits) => is::<u32>(bits),
            Mismatch::OutOfRange { index, word_bits, .. } => is::<(usize, u32)>((index, word_bits)),
            _ => {}
        }
        match output {
            Output::Unsigned(value) => is::<u64>(value),
            Output::Signed(value) => is::<i64>(value),
        }
        let (EngineKind::Cmux | EngineKind::Gates, TapeRole::Public | TapeRole::Private) = (engine, role);
        is([Adder::Auto, Adder::Ripple, Adder::KoggeStone]);
        is([WarningKind::IndexOutOfRange, WarningKind::DivisionByZero]);
        is([FileKind::Checkpoint, FileKind::HiddenProgram, FileKind::HiddenResult]);
    };

/// Likewise, since few machines have a device.
const _: for<'a> fn(
    Machine<'a>,
    &'a Device,
) -> (Machine<'a>, DeviceChoice, String, bool, usize, u64, Option<String>) = |machine, device| {
    let DeviceInfo { choice, name, is_gpu, units, memory_bytes, obstacle, .. } = device.info().clone();
    (machine.device(device), choice, name, is_gpu, units, memory_bytes, obstacle)
};

#[test]
fn devices_are_named_as_text() {
    let choices = ["gpu", "cuda:1", "opencl:99"].map(|text| text.parse::<DeviceChoice>().unwrap());
    assert_eq!(choices, [DeviceChoice::Gpu, DeviceChoice::Cuda(1), DeviceChoice::OpenCl(99)]);
    let refusal: DeviceError = Device::open(choices[2]).unwrap_err();
    assert!(refusal.to_string().contains("opencl:99"), "{refusal}");
}

#[test]
fn programs_assemble_or_name_their_faulty_lines() {
    let program: Program = sum().with_source("");
    assert_eq!((program.word_bits(), program.int_bits()), (8_u32, 16_u32));
    assert_eq!(Program::assemble("again.jal", program.to_string()).unwrap().word_bits(), 8);
    let error: AssemblyError = Program::assemble("bad.jal", b"halt\nfrobnicate").unwrap_err();
    let lines: Vec<(u32, &str)> = error.lines().collect();
    assert!(matches!(lines[..], [(2, cause)] if cause.contains("frobnicate")), "{error}");
}

#[test]
fn clear_tapes_parse() {
    let tape: ClearTape = ClearTape::parse(b"price\n7\n-1\n", 8).unwrap();
    assert_eq!((tape.words(), tape.skipped_lines()), (&[7_u64, 255][..], &[1_usize][..]));
    assert_eq!(tape.into_words(), vec![7, 255]);
    let error: TapeError = ClearTape::parse(b"1\n256", 8).unwrap_err();
    assert_eq!(error.line(), 2_usize);
}

#[test]
fn a_simulation_gives_outputs_warnings_and_faults() {
    let program = sum();
    let machine = Machine::new(&program).public_tape("public", &[0xffff]);
    let Simulation { outputs, warnings, steps, .. } = machine.simulate(&[("in", &[200, 100, 5])]).unwrap();
    assert_eq!((outputs, steps), (vec![Output::Signed(-1), Output::Unsigned(44)], 9_u64));
    let seen: Vec<(WarningKind, Option<&str>, Option<u32>)> =
        warnings.iter().map(|warning| (warning.kind(), warning.file(), warning.line())).collect();
    assert_eq!(
        seen,
        [(WarningKind::Wrapped, Some("sum.jal"), Some(3)), (WarningKind::UnreadValues, None, None)]
    );
    assert!(matches!(machine.check(&[("in", 2_u64)]), Ok(())));

    let mut limits = Limits::default();
    (limits.steps, limits.memory_words, limits.call_depth, limits.outputs) =
        (100_u64, 100_u64, 100_u64, 1_u64);
    let Err(Error::Fault(fault)) = machine.limits(limits).simulate(&[("in", &[1, 2])]) else { panic!() };
    assert_eq!((fault.cause(), fault.file(), fault.line()), (&Cause::OutputLimit(1), "sum.jal", 6_u32));
    assert_eq!(fault.outputs(), [Output::Signed(-1)]);
}

#[test]
fn a_cost_needs_no_key() {
    let program = sum();
    let machine = Machine::new(&program).public_tape("public", &[1]).adder(Adder::Ripple);
    let machine = machine.memory_bytes(Machine::DEFAULT_MEMORY_BYTES);
    let cost: Cost = machine.cost(EngineKind::Gates, 2_usize).unwrap();
    assert_eq!((cost.engine, cost.threads, cost.warnings.len()), (EngineKind::Gates, 2_usize, 0));
    assert_eq!([cost.cmuxes, cost.steps, cost.windows, cost.private_words], [0_u64, 9, 1, 2]);
    assert!([cost.bootstrap_depth, cost.peak_bytes, cost.key_bytes].iter().all(|&count: &u64| count > 0));
    assert!(cost.expected_seconds > 0.0_f64);
    let LineCost { file, line, text, bootstraps, .. } = cost.lines[0].clone();
    assert_eq!((file, line, text), ("sum.jal".to_owned(), 3_u32, Some("eadd t0, t0, t1".to_owned())));
    assert_eq!(bootstraps, cost.bootstraps);

    let shapes = [("a", TapeShape::new(1_u64, None)), ("b", TapeShape::endless(Some(Cipher::Simon)))];
    assert!(machine.cost_on(EngineKind::Gates, 2, &shapes).unwrap().bootstraps > 10 * bootstraps);
}

#[test]
fn a_client_and_a_server_trade_files_and_resume() {
    let (program, made) = (sum(), SecretKey::generate(EngineKind::Cmux));
    let secret = SecretKey::read(&file(|out| made.write(out))[..]).unwrap();
    let public = PublicKey::read(&file(|out| secret.public_key().write(out))[..]).unwrap();
    let key = EvaluationKey::read(&file(|out| secret.evaluation_key().write(out))[..]).unwrap();
    let id: KeyId = made.id();
    assert_eq!([secret.id(), public.id(), key.id()], [id; 3]);
    assert_eq!([secret.engine(), public.engine(), key.engine()], [EngineKind::Cmux; 3]);
    key.prepare();

    let tape_file = file(|out| public.encrypt(&[22], 8).unwrap().write(out));
    let (first, second) = (secret.encrypt(&[20], 8).unwrap(), EncryptedTape::read(&tape_file[..]).unwrap());
    assert_eq!((second.len(), second.is_empty(), second.word_bits()), (1_usize, false, 8_u32));
    assert_eq!((second.key_id(), second.cipher()), (id, None));
    assert_eq!(Some(&second.digest()), tape_file.last_chunk::<32>());
    assert!(key.check_tape(&first, 8) == Ok(()) && key.check_tape(&first, 16).is_err());
    for tape in [secret.encrypt_under(Cipher::Simon, &[1], 8), public.encrypt_under(Cipher::Simon, &[1], 8)] {
        assert_eq!(tape.unwrap().cipher(), Some(Cipher::Simon));
    }

    let info: FileInfo = FileInfo::read(&tape_file[..]).unwrap();
    assert_eq!((info.kind(), info.engine(), info.key_id()), (FileKind::EncryptedTape, EngineKind::Cmux, id));
    assert!(info.version() >= 1_u16 && info.parameter_set() == 1_u16);
    assert_eq!((info.word_bits(), info.words(), info.cipher()), (Some(8_u32), Some(1_u64), None));
    assert_eq!((info.encrypted_with(), info.bytes()), (Some(FileKind::PublicKey), tape_file.len() as u64));
    assert!(FileKind::is_marked(&tape_file) && FileKind::of(&tape_file) == Some(info.kind()));
    assert!(
        ![FileKind::SecretKey, FileKind::EvaluationKey, FileKind::EncryptedResult].contains(&info.kind())
    );

    let (saved, tapes) = (Mutex::new(Vec::new()), [("first", &first), ("second", &second)]);
    let fingerprint: [u8; 32] = secret.fingerprint(&[20, 22]);
    let checkpoints = || {
        let sink = |file: &[u8]| {
            *saved.lock().unwrap() = file.to_vec();
            Ok(())
        };
        let interval: Duration = Checkpoints::DEFAULT_INTERVAL;
        Checkpoints::new(sink).every(interval).program_identity(b"sum").private_identity(&fingerprint)
    };
    let (stop, machine) = (AtomicBool::new(false), || Machine::new(&program).public_tape("public", &[1]));
    let stop_at_once = |Progress { done, total, .. }| stop.store(done <= total, Ordering::Relaxed);
    let stopped =
        machine().checkpoints(checkpoints()).cancel_on(&stop).on_progress(stop_at_once).run(&key, &tapes);
    assert!(matches!(stopped, Err(Error::Cancelled)));

    let checkpoint = saved.lock().unwrap().clone();
    let Evaluation { result, warnings, stats, .. } =
        machine().checkpoints(checkpoints().resume_from(&checkpoint)).run(&key, &tapes).unwrap();
    assert!(warnings.iter().all(|warning: &Warning| warning.kind() != WarningKind::UnreadValues));
    assert_eq!(
        (stats.engine, stats.resumed, stats.steps, stats.windows),
        (EngineKind::Cmux, true, 9_u64, 1_u64)
    );
    assert!(stats.threads > 0_usize && stats.bootstrap_depth <= stats.bootstraps);
    assert_eq!((stats.cmuxes, stats.peak_bytes), (0_u64, 0_u64));
    assert!((0.0_f64..stats.evaluate_seconds).contains(&stats.planning_seconds));

    let result = EncryptedResult::read(&file(|out| result.write(out))[..]).unwrap();
    assert_eq!(
        (result.len(), result.is_empty(), result.word_bits(), result.key_id()),
        (2_usize, false, 8_u32, id)
    );
    assert_eq!(secret.decrypt(&result), Ok(vec![Output::Signed(1), Output::Unsigned(42)]));
}
