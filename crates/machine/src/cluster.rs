//! Runs a program's plans on the ranks of an MPI job.
//!
//! This serves the `juliet` command. It is no part of the stable API.

use std::sync::{Mutex, MutexGuard, PoisonError};

use juliet_cluster::{Follower, Leader, Link, Traffic, Wire};
pub use juliet_cluster::{JoinError, Launch, Shape};
use juliet_fhe::server::{self, Evaluator, Job};
use juliet_fhe::{EncryptedTape, EvaluationKey};
use rayon::ThreadPool;

use crate::tapes::Layout;
use crate::{Machine, TapeRole};

/// Rank 0's hold on the other ranks. Dropping it dismisses them.
pub struct Cluster(Mutex<Leader>);

/// What a run on a cluster took, beyond its [`Stats`](crate::Stats).
#[derive(Clone, Copy, Debug)]
pub struct ClusterStats {
    /// The ranks.
    pub ranks: usize,
    /// What they sent each other.
    pub traffic: Traffic,
}

impl Cluster {
    /// Leads a job. This rank's share runs on `pool`, so call [`Machine::run`] from outside that pool.
    pub fn lead(link: Box<dyn Link>, pool: ThreadPool, link_bytes_per_second: f64) -> Self {
        Self(Mutex::new(Leader::new(link, pool, link_bytes_per_second)))
    }

    /// Works for rank 0 on `pool` until dismissed. It is sent the evaluation key and the encrypted tapes alone.
    pub fn follow(link: Box<dyn Link>, pool: &ThreadPool) {
        let mut follower = Follower::new(link);
        while let Some(briefing) = follower.briefing() {
            let (key, tapes) = read_briefing(briefing);
            pool.install(|| key.prepare());
            server::with_evaluator(&key, Serve { follower: &mut follower, pool, tapes: &tapes });
        }
    }

    /// Readies every rank for a run.
    pub(crate) fn brief(&self, key: &EvaluationKey, tapes: &[(&str, &EncryptedTape)]) {
        let mut briefing = Vec::new();
        append_file(&mut briefing, |out| key.write(out));
        tapes.iter().for_each(|(_, tape)| append_file(&mut briefing, |out| tape.write(out)));
        self.leader().brief(&briefing);
    }

    pub(crate) fn leader(&self) -> MutexGuard<'_, Leader> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn threads(&self) -> usize {
        self.leader().shape().threads.iter().sum()
    }

    pub(crate) fn stats(&self) -> ClusterStats {
        let leader = self.leader();
        ClusterStats { ranks: leader.shape().threads.len(), traffic: leader.traffic() }
    }
}

impl<'a> Machine<'a> {
    /// Spreads an encrypted run over a cluster.
    #[doc(hidden)]
    pub fn on_cluster(mut self, cluster: Option<&'a Cluster>) -> Self {
        self.cluster = cluster;
        self
    }

    /// Makes [`cost`](Self::cost) project the run onto a cluster, whose threads must add up to those it is given.
    #[doc(hidden)]
    pub fn projected_onto(mut self, shape: Option<Shape>) -> Self {
        self.projected = shape;
        self
    }
}

/// A briefing is the key's file and then each tape's, each after its length.
fn append_file(briefing: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) {
    let mut file = Vec::new();
    write(&mut file).expect("a vector takes any bytes");
    briefing.extend((file.len() as u64).to_le_bytes());
    briefing.append(&mut file);
}

fn read_briefing(briefing: Vec<u8>) -> (EvaluationKey, Vec<EncryptedTape>) {
    const SOUND: &str = "rank 0 sends files that it has checked";
    let mut rest = briefing.as_slice();
    let mut files = std::iter::from_fn(|| {
        let (length, after) = rest.split_first_chunk()?;
        let file;
        (file, rest) = after.split_at(u64::from_le_bytes(*length) as usize);
        Some(file)
    });
    let key = EvaluationKey::read(files.next().expect(SOUND)).expect(SOUND);
    (key, files.map(|file| EncryptedTape::read(file).expect(SOUND)).collect())
}

struct Serve<'a> {
    follower: &'a mut Follower,
    pool: &'a ThreadPool,
    tapes: &'a [EncryptedTape],
}

impl Job for Serve<'_> {
    type Output = ();

    fn run<E: Evaluator>(self, evaluator: &E) {
        let Self { follower, pool, tapes } = self;
        let layout = Layout::new(TapeRole::Private, tapes.iter().map(|tape| ("", tape.len() as u64)));
        let tape = |word, bit| {
            let (part, word) = layout.find(word);
            server::tape_bit(evaluator, &tapes[part], word, bit)
        };
        follower.serve(&Wired(evaluator), &tape, pool);
    }
}

pub(crate) struct Wired<'a, E>(pub &'a E);

impl<E: Evaluator> Wire for Wired<'_, E> {
    type Engine = E;
    const BIT_BYTES: usize = E::BIT_BYTES;

    fn engine(&self) -> &E {
        self.0
    }

    fn write_bit(&self, bit: &E::Bit, out: &mut Vec<u8>) {
        self.0.save(bit, out);
    }

    fn read_bit(&self, bytes: &[u8]) -> E::Bit {
        self.0.restore(bytes)
    }

    fn write_selector(&self, selector: &E::Selector, out: &mut Vec<u8>) {
        self.0.save_selector(selector, out);
    }

    fn read_selector(&self, bytes: &[u8]) -> E::Selector {
        self.0.restore_selector(bytes)
    }
}
