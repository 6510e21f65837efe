//! Saves a run in the middle of a window, and takes it up again. `docs/checkpoints.md` gives the format.

use std::borrow::Cow;
use std::time::Duration;
use std::{fmt, io};

use bincode::Options;
use juliet_circuit::{Settled, Source};
use juliet_jal::Register;
use juliet_plan::{Plan, Step};
use juliet_runtime::Store;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::medium::{Bit, Medium};
use crate::processor::Setting;
use crate::windows::Parked;
use crate::{Assembler, CheckpointError, Machine, Program};

/// No run counts this far, and nothing overflows on the way from here.
const LARGEST_COUNT: u64 = 1 << 62;

type Sink<'a> = Box<dyn Fn(&[u8]) -> io::Result<()> + Send + Sync + 'a>;

/// How an encrypted run saves its work, and what it resumes from.
///
/// A checkpoint holds no secret. It resumes on any number of threads, and in any later release.
#[must_use]
pub struct Checkpoints<'a> {
    pub(crate) sink: Sink<'a>,
    pub(crate) interval: Duration,
    pub(crate) saves_finished: bool,
    pub(crate) saved: Option<&'a [u8]>,
    program: Option<Digest>,
    private: Option<Digest>,
}

impl<'a> Checkpoints<'a> {
    /// The time between checkpoints unless [`every`](Self::every) says otherwise.
    pub const DEFAULT_INTERVAL: Duration = Duration::from_secs(60);

    /// Hands `sink` a whole checkpoint file at intervals and on cancellation. It should replace the last
    /// one atomically. If it fails, the run ends with [`Error::Save`](crate::Error::Save).
    pub fn new(sink: impl Fn(&[u8]) -> io::Result<()> + Send + Sync + 'a) -> Self {
        Self {
            sink: Box::new(sink),
            interval: Self::DEFAULT_INTERVAL,
            saves_finished: false,
            saved: None,
            program: None,
            private: None,
        }
    }

    /// Sets the time from the end of one save to the next.
    pub fn every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Saves once more when all the work is done, so that a result that cannot be delivered costs none again.
    /// If that save fails, the run still gives its result.
    pub fn and_when_finished(self) -> Self {
        Self { saves_finished: true, ..self }
    }

    /// Goes on from a file that the sink was given. One of another program, input or key is refused.
    pub fn resume_from(self, file: &'a [u8]) -> Self {
        Self { saved: Some(file), ..self }
    }

    /// Tells programs apart by these bytes, not by their JAL. Give the source and flags of a compiled
    /// program, and its checkpoints outlast a change of compiler.
    pub fn program_identity(self, identity: &[u8]) -> Self {
        Self { program: Some(digest(identity)), ..self }
    }

    /// Tells private tapes apart by these bytes, not by their ciphertexts, for tapes that are encrypted
    /// afresh on each attempt. Their plain hash is saved, so give nothing that could be guessed:
    /// [`SecretKey::fingerprint`](crate::SecretKey::fingerprint) suits. A tape under a
    /// [`Cipher`](crate::Cipher) must still be the very same, as the saved work depends on its key.
    pub fn private_identity(self, identity: &[u8]) -> Self {
        Self { private: Some(digest(identity)), ..self }
    }

    pub(crate) fn identity(&self, machine: &Machine, medium: &impl Medium) -> Identity {
        let public: Vec<u8> = machine.public_words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Identity {
            program: self.program.unwrap_or_else(|| digest(machine.program.text().text().as_bytes())),
            public: digest(&public),
            private: match (self.private, medium.enciphered_identity()) {
                (None, _) => digest(&medium.tape_identity()),
                (Some(given), enciphered) if enciphered.is_empty() => given,
                (Some(given), enciphered) => digest(&[&given[..], &enciphered].concat()),
            },
        }
    }
}

impl fmt::Debug for Checkpoints<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Checkpoints");
        fields
            .field("interval", &self.interval)
            .field("resumes", &self.saved.is_some())
            .finish_non_exhaustive()
    }
}

type Digest = [u8; 32];

fn digest(bytes: &[u8]) -> Digest {
    blake3::hash(bytes).into()
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Identity {
    program: Digest,
    public: Digest,
    private: Digest,
}

/// The ciphertexts that a run has made so far.
pub(crate) struct Work<M: Medium> {
    pub store: Store<Bit<M>>,
    pub results: M::Results,
}

/// The start of a checkpoint's body. The stored bits and the results so far follow it.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    identity: Identity,
    int_bits: u32,
    text: Cow<'a, str>,
    parked: Cow<'a, Parked>,
    plan: Cow<'a, Plan>,
    stored: Vec<u64>,
}

pub(crate) fn save<M: Medium>(
    identity: &Identity,
    program: &Program,
    parked: &Parked,
    plan: &Plan,
    work: &Work<M>,
    medium: &M,
) -> io::Result<Vec<u8>> {
    let saved = Saved {
        identity: *identity,
        int_bits: program.int_bits(),
        text: program.text().text().into(),
        parked: Cow::Borrowed(parked),
        plan: Cow::Borrowed(plan),
        stored: work.store.iter().map(|(id, _)| id).collect(),
    };
    let mut body = bincode::DefaultOptions::new().serialize(&saved).map_err(io::Error::other)?;
    body.reserve(saved.stored.len() * M::BIT_BYTES);
    work.store.iter().for_each(|(_, bit)| medium.save_bit(bit, &mut body));
    medium.save_results(&work.results, &mut body)?;
    medium.seal(body)
}

/// Gives the program as it was saved, the state at the end of its window, and the rest of that window's plan.
pub(crate) fn restore<M: Medium>(
    file: &[u8],
    identity: &Identity,
    setting: Setting,
    medium: &M,
) -> Result<(Program, Parked, Plan, Work<M>), CheckpointError> {
    let body = medium.unseal(file)?;
    let mut rest = body.as_slice();
    let options = bincode::DefaultOptions::new().with_limit(body.len() as u64);
    let saved: Saved = options.deserialize_from(&mut rest).map_err(|_| CheckpointError::Inconsistent)?;
    let given = setting.program;
    if (saved.identity.program, saved.int_bits) != (identity.program, given.int_bits()) {
        return Err(CheckpointError::OtherProgram);
    }
    if saved.identity.public != identity.public {
        return Err(CheckpointError::OtherPublicInput);
    }
    if saved.identity.private != identity.private {
        return Err(CheckpointError::OtherPrivateInput);
    }

    let assembler = Assembler::new().word_bits(given.word_bits()).int_bits(given.int_bits());
    let program = assembler.assemble(given.text().name(), saved.text.as_bytes()).ok();
    let bits = saved.stored.len().checked_mul(M::BIT_BYTES).and_then(|length| rest.split_off(..length));
    let (Some(program), Some(bits), Some(results)) = (program, bits, medium.restore_results(rest)) else {
        return Err(CheckpointError::Inconsistent);
    };
    if !saved.is_sound(setting, medium) {
        return Err(CheckpointError::Inconsistent);
    }
    let mut store = Store::new();
    for (&id, bytes) in saved.stored.iter().zip(bits.chunks_exact(M::BIT_BYTES)) {
        store.insert(id, medium.restore_bit(bytes));
    }
    Ok((
        program.with_source_of(given),
        saved.parked.into_owned(),
        saved.plan.into_owned(),
        Work { store, results },
    ))
}

impl Saved<'_> {
    /// Whether all that the state and the plan refer to will be there.
    fn is_sound(&self, setting: Setting, medium: &impl Medium) -> bool {
        let (Parked { state, words, next_stored, .. }, width) = (&*self.parked, setting.program.word_bits());
        let exists = |source, stored: &FxHashSet<u64>| match source {
            Source::Constant(_) => true,
            Source::Tape { word, bit } => setting.private.has_bit(word, bit, width),
            Source::Stored(id) => stored.contains(&id),
        };
        let before: FxHashSet<_> = self.stored.iter().copied().collect();
        let kept =
            self.plan.steps().filter_map(|step| if let Step::Keep(id, _) = *step { Some(id) } else { None });
        let after: FxHashSet<_> = kept.chain(before.iter().copied()).filter(|id| id < next_stored).collect();
        let is_whole = |word: &Settled| {
            let sources = word.sources(width);
            sources.len() == width as usize && sources.into_iter().all(|source| exists(source, &after))
        };
        self.plan.check(medium.kind(), |source| exists(source, &before)).is_ok()
            && words.iter().all(is_whole)
            && state.words().all(|index| (index as usize) < words.len())
            && state.registers.len() <= Register::COUNT
            && state.control.steps.max(*next_stored) < LARGEST_COUNT
    }
}
