//! Records a computation beside its meaning, and runs it on ranks that are threads joined by channels.

use juliet_circuit::{Binary, Settled, Word, WordGraph};
use juliet_cluster::{Follower, Leader, Link, Traffic};
use juliet_params::EngineKind;
use juliet_params::mask;
use juliet_plan::{Adder, Count, Plan, Planner, TapeBit, Target};
use juliet_runtime::{
    ClearEngine, Control, Engine, EngineFailure, GateSteps, Literal, Outcome, SelectorSteps, Store, execute,
    fetch,
};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

const WIDTH: u32 = 16;

fn input(word: u64) -> u64 {
    (word + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40 & mask(WIDTH)
}

fn tape(bit: TapeBit) -> bool {
    matches!(bit, TapeBit::Word { word, bit } if input(word) >> bit & 1 == 1)
}

/// An encrypted word and its value.
#[derive(Clone, Copy)]
pub struct Known(Word, u64);

pub struct Program {
    graph: WordGraph,
    planner: Planner,
    inputs: u64,
    pub roots: Vec<Known>,
}

impl Program {
    pub fn new(engine: EngineKind) -> Self {
        let planner = Planner::new(Target { engine, adder: Adder::Auto, threads: 2, memory_bytes: 1 << 30 });
        Self {
            graph: WordGraph::new(juliet_params::WordSize::holding(WIDTH as usize)),
            planner,
            inputs: 0,
            roots: Vec::new(),
        }
    }

    pub fn inputs(&mut self, count: usize) -> Vec<Known> {
        let words = self.inputs..self.inputs + count as u64;
        self.inputs = words.end;
        words.map(|word| Known(self.graph.input(word), input(word))).collect()
    }

    pub fn binary(&mut self, operation: Binary, a: Known, b: Known) -> Known {
        Known(self.graph.binary(operation, a.0, b.0), operation.apply(a.1, b.1, WIDTH))
    }

    pub fn plan(&mut self) -> (Plan, Vec<Settled>) {
        let words: Vec<_> = self.roots.iter().map(|root| root.0).collect();
        self.planner.window(&self.graph, &words).unwrap()
    }

    /// Checks the roots, and carries them into the next window.
    fn check(&mut self, settled: &[Settled], store: &Store<bool>) {
        self.graph = WordGraph::new(juliet_params::WordSize::holding(WIDTH as usize));
        for (root, word) in self.roots.iter_mut().zip(settled) {
            let bits = word.sources(WIDTH).into_iter().map(|bit| fetch(&ClearEngine, bit, &tape, store));
            assert_eq!(bits.rev().fold(0, |value, bit| value << 1 | u64::from(bit)), root.1);
            root.0 = self.graph.settled(word);
        }
    }
}

/// The clear engine, counting what it does.
#[derive(Default)]
struct Counting {
    lifts: AtomicU64,
    bits_sent: AtomicU64,
}

impl Engine for Counting {
    type Bit = bool;
    type Selector = bool;
    const SAVED_BIT_BYTES: usize = 1;

    fn selector_steps(&self) -> Option<&dyn SelectorSteps<bool, bool>> {
        Some(self)
    }

    fn gate_steps(&self) -> Option<&dyn GateSteps<bool>> {
        Some(&ClearEngine)
    }

    fn constant(&self, value: bool) -> bool {
        value
    }

    fn not(&self, bit: &bool) -> bool {
        !bit
    }

    fn write_bit(&self, bit: &bool, out: &mut Vec<u8>) {
        self.bits_sent.fetch_add(1, Relaxed);
        out.push((*bit).into());
    }

    fn read_bit(&self, bytes: &[u8]) -> bool {
        assert_eq!(bytes.len(), 1);
        bytes[0] == 1
    }
}

impl SelectorSteps<bool, bool> for Counting {
    fn write_selector(&self, selector: &bool, out: &mut Vec<u8>) {
        out.extend([u8::from(*selector); 2]);
    }

    fn read_selector(&self, bytes: &[u8]) -> bool {
        assert_eq!(bytes.len(), 2);
        bytes[0] == 1
    }

    fn xor(&self, a: &bool, b: &bool) -> bool {
        a ^ b
    }

    fn lift(&self, batch: &[&bool]) -> Result<Vec<bool>, EngineFailure> {
        self.lifts.fetch_add(batch.len() as u64, Relaxed);
        ClearEngine.lift(batch)
    }

    fn unlift(&self, selector: &bool) -> bool {
        *selector
    }

    fn cmux(&self, selector: &bool, if_true: &bool, if_false: &bool) -> bool {
        ClearEngine.cmux(selector, if_true, if_false)
    }

    fn count(&self, count: &Count<Literal<'_, bool>>) -> Vec<bool> {
        ClearEngine.count(count)
    }
}

/// It reads the senders in turn, so that messages from different ones overtake each other.
struct Channels {
    rank: usize,
    senders: Vec<Sender<Vec<u8>>>,
    receivers: Vec<Receiver<Vec<u8>>>,
    turn: usize,
    heard_at: Instant,
}

fn links(ranks: usize) -> Vec<Channels> {
    let link = |rank| Channels {
        rank,
        senders: Vec::new(),
        receivers: Vec::new(),
        turn: 0,
        heard_at: Instant::now(),
    };
    let mut links: Vec<_> = (0..ranks).map(link).collect();
    for (from, to) in (0..ranks * ranks).map(|pair| (pair / ranks, pair % ranks)) {
        let (sender, receiver) = channel();
        links[from].senders.push(sender);
        links[to].receivers.push(receiver);
    }
    links
}

impl Link for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.senders.len()
    }

    fn send(&mut self, to: usize, message: Vec<u8>) {
        self.senders[to].send(message).ok();
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        assert!(self.heard_at.elapsed() < Duration::from_secs(60), "rank {} has stalled", self.rank);
        self.turn += 1;
        let mut senders = (0..self.ranks()).map(|offset| (self.turn + offset) % self.receivers.len());
        let message = senders.find_map(|from| Some((from, self.receivers[from].try_recv().ok()?)))?;
        self.heard_at = Instant::now();
        Some(message)
    }

    fn in_transit(&mut self) -> usize {
        0
    }
}

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

pub struct Job<'a> {
    pub engine: EngineKind,
    pub threads: &'a [usize],
    pub memory_bytes: u64,
    pub link_bytes_per_second: f64,
    /// It pauses at every chance, so many times.
    pub most_pauses: u64,
    /// Whether the last pause hands over to one process that has only the stored bits.
    pub finishes_alone: bool,
}

#[derive(Debug, Default)]
pub struct Done {
    pub planned: u64,
    pub bootstraps: u64,
    pub pauses: u64,
    pub lifts_by_rank: Vec<u64>,
    pub bits_sent: u64,
    pub traffic: Traffic,
}

impl<'a> Job<'a> {
    pub fn new(engine: EngineKind, threads: &'a [usize]) -> Self {
        Self {
            engine,
            threads,
            memory_bytes: 1 << 30,
            link_bytes_per_second: 1e9,
            most_pauses: 0,
            finishes_alone: false,
        }
    }

    /// Runs each window, and checks its answers.
    pub fn run(&self, windows: &[fn(&mut Program)]) -> Done {
        let engines: Vec<_> = self.threads.iter().map(|_| Counting::default()).collect();
        let briefing = &vec![7; 5 << 20];
        let mut links = links(engines.len());
        let done = std::thread::scope(|scope| {
            for (link, engine) in links.drain(1..).zip(&engines[1..]) {
                scope.spawn(move || {
                    let pool = pool(self.threads[link.rank]);
                    let mut follower = Follower::new(Box::new(link));
                    assert!(follower.briefing().as_ref() == Some(briefing));
                    follower.serve(engine, &tape, &pool);
                    assert_eq!(follower.briefing(), None);
                });
            }
            let mut leader =
                Leader::new(Box::new(links.remove(0)), pool(self.threads[0]), self.link_bytes_per_second);
            leader.brief(briefing);
            self.lead(&mut leader, &engines[0], windows)
        });
        let lifts_by_rank = engines.iter().map(|engine| engine.lifts.load(Relaxed)).collect();
        Done {
            lifts_by_rank,
            bits_sent: engines.iter().map(|engine| engine.bits_sent.load(Relaxed)).sum(),
            ..done
        }
    }

    fn lead(&self, leader: &mut Leader, engine: &Counting, windows: &[fn(&mut Program)]) -> Done {
        let (mut program, mut store, mut done) = (Program::new(self.engine), Store::new(), Done::default());
        let bootstraps = AtomicU64::new(0);
        for record in windows {
            record(&mut program);
            let (mut plan, settled) = program.plan();
            done.planned += plan.bootstraps();
            loop {
                let pauses = done.pauses < self.most_pauses;
                let control = Control {
                    memory_bytes: self.memory_bytes,
                    on_bootstraps: &|count| {
                        bootstraps.fetch_add(count, Relaxed);
                    },
                    should_pause: &|| pauses,
                };
                let outcome = if self.finishes_alone && !pauses {
                    let saved = std::mem::take(&mut store);
                    saved.iter().for_each(|(id, &bit)| store.insert(id, bit));
                    execute(engine, &plan, &tape, &mut store, &control)
                } else {
                    leader.execute(engine, &plan, &tape, &mut store, &control)
                };
                let Outcome::Paused(rest) = outcome else { break };
                rest.check(self.engine, |_| true).unwrap();
                (plan, done.pauses) = (rest, done.pauses + 1);
            }
            program.check(&settled, &store);
        }
        Done { bootstraps: bootstraps.into_inner(), traffic: leader.traffic(), ..done }
    }
}
