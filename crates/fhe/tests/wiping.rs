//! Looks through all memory that the client's operations free, for what is left of a secret.
//!
//! Whatever is public is uniform, and whatever is secret is small: key bits, sums of them, errors, and the
//! phases of a result. So a long run of small words gives a secret away, wherever it came from.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use juliet_fhe::server::{self, Computed, Evaluator, Job};
use juliet_fhe::{Cipher, EncryptedResult, EncryptedTape, EvaluationKey, SecretKey};
use juliet_params::EngineKind;
use juliet_runtime::Tape;

/// A run is this many small words, of which a quarter differ from the one before.
const RUN: usize = 32;

static TELLING_BLOCKS: AtomicUsize = AtomicUsize::new(0);

struct Inspector;

#[global_allocator]
static ALLOCATOR: Inspector = Inspector;

// SAFETY: the system's allocator does the work. Growing a block goes through these two methods.
unsafe impl GlobalAlloc for Inspector {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for the caller. Zeroes keep an earlier block's contents from passing for this one's.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the block is still allocated, and `alloc` filled it.
        if is_telling(unsafe { std::slice::from_raw_parts(pointer, layout.size()) }) {
            TELLING_BLOCKS.fetch_add(1, Ordering::Relaxed);
        }
        // SAFETY: as for the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn is_telling(block: &[u8]) -> bool {
    let is_phase = |word: i64| word << 12 == 0 && (word << 1).unsigned_abs() < 1 << 59;
    has_run(block, |[byte]| byte <= 1)
        || has_run(block, |word| i32::from_le_bytes(word).unsigned_abs() < 1 << 11)
        || has_run(block, |word| i64::from_le_bytes(word).unsigned_abs() < 1 << 20)
        || has_run(block, |word| is_phase(i64::from_le_bytes(word)))
}

fn has_run<const N: usize>(block: &[u8], is_small: impl Fn([u8; N]) -> bool) -> bool {
    block.as_chunks::<N>().0.chunks_exact(RUN).any(|run| {
        run.iter().all(|&word| is_small(word))
            && run.windows(2).filter(|pair| pair[0] != pair[1]).count() >= RUN / 4
    })
}

/// What `work` gives, and how many of the blocks that it freed held a secret.
fn watch<T>(work: impl FnOnce() -> T) -> (T, usize) {
    TELLING_BLOCKS.store(0, Ordering::Relaxed);
    (work(), TELLING_BLOCKS.load(Ordering::Relaxed))
}

struct Echo<'a>(&'a EvaluationKey, &'a EncryptedTape);

impl Job for Echo<'_> {
    type Output = EncryptedResult;

    fn run<E: Evaluator>(self, evaluator: &E) -> EncryptedResult {
        let word = |word| {
            (0..64)
                .map(|bit| {
                    server::Tapes::new(&[self.1]).bit(evaluator, juliet_plan::TapeBit::Word { word, bit })
                })
                .collect()
        };
        let mut result = server::empty_result(self.0, 64);
        server::append(&mut result, evaluator, (0..2).map(word).map(Computed::Unsigned).collect());
        result
    }
}

/// One test, since the count is of all threads.
#[test]
fn no_operation_with_a_secret_leaves_it_in_freed_memory() {
    const WORDS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0x0123_4567_89ab_cdef];
    let bits = || (0..64).map(|bit| WORDS[0] >> bit & 1).collect::<Vec<_>>();
    assert_eq!(watch(|| drop(std::hint::black_box(bits()))).1, 1, "the allocator must see an unwiped key");

    let mut leaks = Vec::new();
    for engine in [EngineKind::Cmux, EngineKind::Gates] {
        let mut note = |what, blocks| leaks.extend((blocks > 0).then_some((engine, what, blocks)));
        macro_rules! watched {
            ($work:expr) => {{
                let (value, blocks) = watch(|| $work);
                note(stringify!($work), blocks);
                value
            }};
        }
        let made = watched!(SecretKey::generate(engine));
        let mut file = zeroize::Zeroizing::new(Vec::with_capacity(4096));
        watched!(made.write(&mut *file).unwrap());
        let secret = watched!(SecretKey::read(&file[..]).unwrap());
        let (key, public) = (watched!(secret.evaluation_key()), watched!(secret.public_key()));
        let tape = watched!(secret.encrypt(&WORDS, 64).unwrap());
        watched!(public.encrypt(&WORDS, 64).unwrap());
        watched!(secret.encrypt_under(Cipher::Simon, &WORDS, 64).unwrap());
        watched!(secret.fingerprint(&WORDS));
        let result = server::with_evaluator(&key, Echo(&key, &tape));
        assert_eq!(watched!(secret.decrypt(&result).unwrap()), WORDS.map(juliet_fhe::Output::Unsigned));
        watched!(drop((made, secret)));
    }
    assert_eq!(leaks, []);
}
