//! What is encrypted decrypts again, through files and through gates.

use juliet_fhe::server::{self, Computed, Evaluator, Job};
use juliet_fhe::{EncryptedResult, EncryptedTape, Mismatch, Output, PublicKey, SecretKey};
use juliet_params::EngineKind;
use juliet_plan::GateStep;
use juliet_runtime::Tape;

use crate::{CMUX, GATES, bytes};

#[test]
fn words_come_back_under_either_key_at_every_width() {
    for keys in [&*CMUX, &*GATES] {
        let secret = SecretKey::read(&bytes(|file| keys.secret.write(file))[..]).unwrap();
        let public = PublicKey::read(&bytes(|file| secret.public_key().write(file))[..]).unwrap();
        // The longest crosses the blocks of both public tapes and results.
        for (bits, count) in [(8, 0), (8, 3), (16, 4), (32, 2), (64, 35)] {
            let unused = 64 - bits;
            let words: Vec<_> =
                (1..=count).map(|n: u64| n.wrapping_mul(0x5e37_79b9_7f4a_7c15) >> unused).collect();
            let shown = words.iter().enumerate().map(|(index, &word)| match index % 2 {
                0 => Output::Unsigned(word),
                _ => Output::Signed((word << unused).cast_signed() >> unused),
            });
            let expected: Vec<_> = [Output::Signed(-7)].into_iter().chain(shown).collect();
            for tape in [secret.encrypt(&words, bits).unwrap(), public.encrypt(&words, bits).unwrap()] {
                let tape = EncryptedTape::read(&bytes(|file| tape.write(file))[..]).unwrap();
                keys.evaluation.check_tape(&tape, bits).unwrap();
                let result = EncryptedResult::read(&bytes(|file| keys.echo(&tape).write(file))[..]).unwrap();
                assert_eq!(secret.decrypt(&result).unwrap(), expected);
            }
        }
    }
}

#[test]
fn no_two_encryptions_are_alike() {
    for keys in [&*CMUX, &*GATES] {
        let public = keys.secret.public_key();
        assert_ne!(
            keys.secret.encrypt(&[1], 8).unwrap().digest(),
            keys.secret.encrypt(&[1], 8).unwrap().digest()
        );
        assert_ne!(public.encrypt(&[1], 8).unwrap().digest(), public.encrypt(&[1], 8).unwrap().digest());
    }
    assert_ne!(CMUX.secret.fingerprint(&[1]), GATES.secret.fingerprint(&[1]));
    assert_ne!(CMUX.secret.fingerprint(&[1]), CMUX.secret.fingerprint(&[2]));
}

struct TruthTables<'a>(&'a EncryptedTape);

impl Job for TruthTables<'_> {
    type Output = EncryptedResult;

    fn run<E: Evaluator>(self, evaluator: &E) -> EncryptedResult {
        let word = |word| {
            (0..8)
                .map(|bit| {
                    server::Tapes::new(&[self.0]).bit(evaluator, juliet_plan::TapeBit::Word { word, bit })
                })
                .collect::<Vec<_>>()
        };
        let (a, b, c) = (word(0), word(1), word(2));
        let each = |gate: &dyn Fn(usize) -> GateStep<E::Bit>| -> Vec<_> {
            let evaluate = |gate: GateStep<E::Bit>| match &gate {
                GateStep::Xor(bits) => {
                    evaluator.gate_steps().unwrap().gates(&[GateStep::Xor(bits.each_ref())])
                }
                GateStep::And(bits) => {
                    evaluator.gate_steps().unwrap().gates(&[GateStep::And(bits.each_ref())])
                }
                GateStep::Mux(bits) => {
                    evaluator.gate_steps().unwrap().gates(&[GateStep::Mux(bits.each_ref())])
                }
            };
            (0..8).map(gate).flat_map(evaluate).collect()
        };
        let chosen = each(&|i| GateStep::Mux([a[i].clone(), b[i].clone(), c[i].clone()]));
        let differs = each(&|i| GateStep::Xor([chosen[i].clone(), evaluator.constant(i < 4)]));
        let both = each(&|i| GateStep::And([evaluator.not(&differs[i]), b[i].clone()]));
        let mut result = server::empty_result(&GATES.evaluation, 8);
        server::append(&mut result, evaluator, [chosen, differs, both].map(Computed::Unsigned).into());
        result
    }
}

#[test]
fn gates_follow_their_truth_tables() {
    let (a, b, c) = (0xf0, 0xcc, 0xaa);
    let tape = GATES.secret.public_key().encrypt(&[a, b, c], 8).unwrap();
    let result = server::with_evaluator(&GATES.evaluation, TruthTables(&tape));
    let chosen = a & b | !a & c;
    let expected = [chosen, chosen ^ 0x0f, !(chosen ^ 0x0f) & b].map(Output::Unsigned);
    assert_eq!(GATES.secret.decrypt(&result).unwrap(), expected);
}

#[test]
fn what_does_not_belong_together_is_refused() {
    let tape = GATES.secret.encrypt(&[1], 16).unwrap();
    let stranger = SecretKey::generate(EngineKind::Gates);
    assert!(matches!(stranger.decrypt(&GATES.echo(&tape)), Err(Mismatch::Key { .. })));
    assert!(matches!(CMUX.evaluation.check_tape(&tape, 16), Err(Mismatch::Engine { .. })));
    assert!(matches!(GATES.evaluation.check_tape(&tape, 8), Err(Mismatch::WordSize { .. })));
    assert!(matches!(stranger.encrypt(&[1], 12), Err(Mismatch::UnknownWordSize(12))));
    assert!(matches!(stranger.encrypt(&[255, 256], 8), Err(Mismatch::OutOfRange { index: 1, .. })));

    let checkpoint = bytes(|file| server::write_checkpoint(file, &GATES.evaluation, 16, b"state"));
    let read = |key: &juliet_fhe::EvaluationKey, bits| {
        server::read_checkpoint(&checkpoint[..], key, bits).map_err(|error| error.to_string())
    };
    assert_eq!(read(&GATES.secret.evaluation_key(), 16).unwrap(), (3, b"state".to_vec()));
    assert!(read(&GATES.evaluation, 8).unwrap_err().starts_with("wrong word size"));
    assert!(read(&CMUX.evaluation, 16).unwrap_err().starts_with("wrong key"));
}

#[test]
fn debug_shows_no_secret() {
    let id = GATES.secret.id();
    assert_eq!(format!("{:?}", GATES.secret), format!("SecretKey {{ engine: Gates, id: KeyId({id}), .. }}"));
}
