//! Keys, tapes and results on both engines, under the real parameters.

mod files;
mod round_trips;

use std::sync::LazyLock;

use juliet_fhe::server::{self, Computed, Evaluator, Job};
use juliet_fhe::{EncryptedResult, EncryptedTape, EvaluationKey, Output, SecretKey};
use juliet_params::EngineKind;
use juliet_runtime::Tape;

struct Keys {
    secret: SecretKey,
    evaluation: EvaluationKey,
}

impl Keys {
    fn new(engine: EngineKind) -> Self {
        let secret = SecretKey::generate(engine);
        let evaluation = secret.evaluation_key();
        evaluation.prepare();
        Self { secret, evaluation }
    }

    /// A result of -7 in plaintext, then the tape's words, unsigned and signed in turn.
    fn echo(&self, tape: &EncryptedTape) -> EncryptedResult {
        server::with_evaluator(&self.evaluation, Echo(&self.evaluation, tape))
    }
}

static CMUX: LazyLock<Keys> = LazyLock::new(|| Keys::new(EngineKind::Cmux));
static GATES: LazyLock<Keys> = LazyLock::new(|| Keys::new(EngineKind::Gates));

struct Echo<'a>(&'a EvaluationKey, &'a EncryptedTape);

impl Job for Echo<'_> {
    type Output = EncryptedResult;

    fn run<E: Evaluator>(self, evaluator: &E) -> EncryptedResult {
        let Self(key, tape) = self;
        let saved_and_restored = |word, bit| {
            let mut saved = Vec::new();
            evaluator.write_bit(
                &server::Tapes::new(&[tape]).bit(evaluator, juliet_plan::TapeBit::Word { word, bit }),
                &mut saved,
            );
            assert_eq!(saved.len(), E::SAVED_BIT_BYTES);
            evaluator.read_bit(&saved)
        };
        let words = (0..tape.len() as u64).map(|word| {
            let bits = (0..tape.word_bits()).map(|bit| saved_and_restored(word, bit)).collect();
            if word % 2 == 0 { Computed::Unsigned(bits) } else { Computed::Signed(bits) }
        });
        let mut result = server::empty_result(key, tape.word_bits());
        server::append(&mut result, evaluator, vec![Computed::Plain(Output::Signed(-7))]);
        server::append(&mut result, evaluator, words.collect());
        result
    }
}

fn bytes(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}
