//! Measures real noise with the secret key, under the real parameters, and holds it to the model.
//!
//! `cargo test -p juliet-fhe measured_noise -- --nocapture` prints the figures. With a device named in
//! `JULIET_TEST_DEVICE`, the selectors that are measured come from there.

use std::sync::LazyLock;

use juliet_circuit::{Binary, Word, WordGraph};
use juliet_gpu::{Gpu, Lifter};
use juliet_kernel::{Bit, Selector};
use juliet_params::cmux::DEGREE;
use juliet_params::noise::{BOOTSTRAPPED_DEVIATION, CMUX_VARIANCE, SWITCH_VARIANCE, TAPE_DEVIATION};
use juliet_params::{EngineKind, Sign, WordSize};
use juliet_plan::noise::{Noise, SelectorId};
use juliet_plan::{Adder, BitSource, Count, CountRow, Planner, TapeBit, Target};
use juliet_runtime::{Control, Literal, SelectorSteps, Store, execute};
use rayon::prelude::*;

use super::evaluator::CmuxEvaluator;
use super::secret::Secret;
use super::{Cmux, packed};
use crate::randomness::Random;
use crate::scheme::{Evaluator, Scheme, Sealer};

const SELECTORS: usize = 512;

static SECRET: LazyLock<Secret> = LazyLock::new(Secret::fresh);
static ENGINE: LazyLock<CmuxEvaluator> =
    LazyLock::new(|| alone(|| Cmux::evaluator(&Cmux::evaluation_key(&SECRET, &mut Random::fresh()))));
/// Selector `i` holds `i % 2`.
static LIFTED: LazyLock<Vec<Selector>> = LazyLock::new(|| {
    let (engine, bits) = (&*ENGINE, encrypted(SELECTORS));
    if let Ok(choice) = std::env::var("JULIET_TEST_DEVICE") {
        let gpu = Gpu::open(choice.parse().unwrap()).unwrap();
        return Lifter::new(&gpu, &engine.0).unwrap().lift(&bits.iter().collect::<Vec<_>>()).unwrap();
    }
    alone(|| bits.par_chunks(8).flat_map(|bits| engine.0.lift(&bits.iter().collect::<Vec<_>>())).collect())
});

/// Runs on a pool of its own, since the shared one may be full of tests that wait for the result.
fn alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().build().unwrap().install(work)
}

fn alternating(count: usize) -> Vec<bool> {
    (0..count).map(|index| index % 2 == 1).collect()
}

fn encrypted(count: usize) -> Vec<Bit> {
    let tape = Cmux::encrypt(&SECRET, &alternating(count));
    (0..count).map(|index| ENGINE.tape_bit(Sealer::Secret, &tape, index)).collect()
}

fn error(bit: &Bit, value: bool) -> f64 {
    SECRET.error(bit, value)
}

fn moment(samples: &[f64], order: i32) -> f64 {
    samples.iter().map(|sample| sample.powi(order)).sum::<f64>() / samples.len() as f64
}

/// `errors` must be under `bound`, and within `slack` times of it, or the measurement shows nothing.
fn hold(what: &str, errors: &[f64], bound: f64, slack: f64) {
    let variance = moment(errors, 2);
    println!(
        "{what}: variance 2^{:.2}, model 2^{:.2}, {} samples",
        variance.log2(),
        bound.log2(),
        errors.len()
    );
    assert!(variance < bound && variance * slack > bound, "{what}: {variance:e} against {bound:e}");
}

#[test]
fn tapes_are_quieter_than_the_model() {
    let bits = alternating(2 * DEGREE + 5);
    let public = Cmux::encrypt_public(&Cmux::public_key(&SECRET), &bits);
    for (sealer, tape) in [(Sealer::Secret, Cmux::encrypt(&SECRET, &bits)), (Sealer::Public, public)] {
        let errors: Vec<_> =
            (0..bits.len()).map(|i| error(&ENGINE.tape_bit(sealer, &tape, i), bits[i])).collect();
        hold(&format!("tape, {sealer:?}"), &errors, f64::from(TAPE_DEVIATION).powi(2), 100.0);
    }
}

#[test]
fn a_bootstrap_meets_less_noise_than_the_model() {
    let (engine, zero) = (&*ENGINE, &encrypted(1)[0]);
    let modulus = 2 * DEGREE as u64;
    let error = |exponents: juliet_kernel::Exponents| {
        let masked: u64 =
            exponents.mask.iter().zip(SECRET.small()).map(|(&word, bit)| u64::from(word) * bit).sum();
        // The phase was floored to a multiple of 4, around a quarter turn.
        (u64::from(exponents.body).wrapping_sub(masked) % modulus + 2) as f64 / modulus as f64 - 0.25
    };
    let errors: Vec<_> =
        (0..250).into_par_iter().flat_map_iter(|_| engine.0.switch(&[zero; 32])).map(error).collect();
    hold("switch", &errors, SWITCH_VARIANCE, 1.3);
    assert!(
        moment(&errors, 1).abs() < 0.001
            && (moment(&errors, 4) / moment(&errors, 2).powi(2) - 3.0).abs() < 0.4
    );
}

#[test]
fn a_result_meets_less_noise_than_a_bootstrap() {
    let bits = encrypted(DEGREE + 3);
    let phases = packed::phases(&SECRET, &ENGINE.pack(&bits), bits.len());
    let error = |(phase, bit): (u64, bool)| (phase ^ u64::from(bit) << 63) as i64 as f64 / 2f64.powi(64);
    let errors: Vec<_> = phases.iter().copied().zip(alternating(bits.len())).map(error).collect();
    hold("packing", &errors, SWITCH_VARIANCE, 200.0);
}

#[test]
fn a_bootstrapped_bit_is_quieter_than_the_model() {
    let errors: Vec<_> =
        LIFTED.iter().zip(alternating(SELECTORS)).map(|(s, value)| error(s.bit(), value)).collect();
    hold("bootstrapped bit", &errors, f64::from(BOOTSTRAPPED_DEVIATION).powi(2), 10.0);
}

#[test]
fn a_cmux_is_quieter_than_the_model_and_its_tail_lighter() {
    let (engine, arms) = (&*ENGINE, encrypted(2));
    let samples = |(index, selector)| -> Vec<_> {
        (0..48).map(|_| error(&engine.cmux(selector, &arms[1], &arms[0]), index % 2 == 1)).collect()
    };
    let errors: Vec<Vec<_>> = LIFTED.par_iter().enumerate().map(samples).collect();
    hold("CMUX", &errors.concat(), CMUX_VARIANCE, 2.5);
    // The model lets a selector's variance be that bound times the square of one Gaussian.
    let variances: Vec<_> = errors.iter().map(|errors| moment(errors, 2) / CMUX_VARIANCE).collect();
    println!("selectors: moments {:.2?}, model [1, 3, 15]", [1, 2, 3].map(|order| moment(&variances, order)));
    assert!(moment(&variances, 2) < 3.0 && moment(&variances, 3) < 15.0);
}

/// Without salts each turn would add the same error, and the variance would grow as the square of the turns.
#[test]
fn a_loop_on_one_selector_and_one_difference_adds_variances() {
    let (engine, bits, turns) = (&*ENGINE, encrypted(2), 64);
    let turn = |selector, bit: Bit| engine.cmux(selector, &bit.xor(&bits[1]), &bit);
    let end = |selector| error(&(0..turns).fold(bits[0].clone(), |bit, _| turn(selector, bit)), false);
    let errors: Vec<_> = LIFTED.par_iter().map(end).collect();
    // Twice the bound allows for so few samples of so heavy a tail.
    hold("loop on one selector", &errors, 2.0 * f64::from(turns) * CMUX_VARIANCE, 8.0);
}

#[test]
fn a_count_is_quieter_than_the_model() {
    let (engine, lifted) = (&*ENGINE, &*LIFTED);
    let trial = |first: usize| {
        let literal = |index: usize| Literal {
            selector: &lifted[(first + index) % SELECTORS],
            negated: index.is_multiple_of(3),
        };
        let is_set = |index: usize| ((first + index) % 2 == 1) != (index.is_multiple_of(3));
        let row = |guard| CountRow {
            guard: Some(guard),
            terms: (6..12).map(|bit| (bit, bit as u16 + 1)).collect(),
        };
        let count = Count { first_digit: 0, end_digit: 7, start: 100, rows: (0..6).map(row).collect() };
        let row_total: usize = (6..12).filter(|&bit| is_set(bit)).map(|bit| bit + 1).sum();
        let total = 100 + (0..6).filter(|&guard| is_set(guard)).count() * row_total;
        let digits = engine.count(&count.map(|&index| literal(index)));
        let bound =
            Noise::counted(count.selectors().map(|&index| SelectorId(index as u64)).collect()).variance();
        digits
            .iter()
            .enumerate()
            .map(|(place, bit)| error(bit, total >> place & 1 == 1) / bound.sqrt())
            .collect::<Vec<_>>()
    };
    let errors: Vec<_> = (0..SELECTORS).into_par_iter().step_by(3).flat_map(trial).collect();
    hold("count, as a share of its bound", &errors, 1.0, 8.0);
}

/// An encrypted word beside its value.
type Known = (Word, u64);

/// Values fan out and meet again for many rounds, through sums, products and a few selectors used over and over.
fn tangle(graph: &mut WordGraph, inputs: &[u64]) -> Vec<Known> {
    let mut words: Vec<Known> =
        (0..).zip(inputs).map(|(index, &value)| (graph.input(index), value)).collect();
    let apply = |graph: &mut WordGraph, op: Binary, a: Known, b: Known| {
        (graph.binary(op, a.0, b.0), op.apply(a.1, b.1, 8))
    };
    let three = (graph.constant(3), 3);
    let flags: Vec<_> =
        (0..3).map(|i| apply(graph, Binary::Less(Sign::Signed), words[i], words[i + 1])).collect();
    let mut seen = Vec::new();
    for round in 0..90 {
        let [a, b, c] = [0, 1, 3].map(|offset| words[(round + offset) % words.len()]);
        let (flag, turned) = (flags[round % 3], apply(graph, Binary::RotateLeft, b, three));
        let chosen = (graph.select(flag.0, turned.0, a.0), if flag.1 == 1 { turned.1 } else { a.1 });
        let op =
            [(29, Binary::Add), (43, Binary::Mul)].into_iter().find(|(every, _)| round % every == every - 1);
        words[round % inputs.len()] = apply(graph, op.map_or(Binary::Xor, |(_, op)| op), chosen, c);
        seen.push(words[round % inputs.len()]);
    }
    seen
}

#[test]
fn deep_reconverging_circuits_stay_under_the_model() {
    let target = Target { engine: EngineKind::Cmux, adder: Adder::Auto, threads: 2, memory_bytes: 1 << 30 };
    let (mut shares, mut noisiest) = (Vec::new(), 0.0f64);
    for inputs in [[201, 7, 99, 130, 58], [3, 60, 61, 100, 255], [90, 80, 70, 60, 1]] {
        let mut graph = WordGraph::new(WordSize::holding(8));
        let roots = tangle(&mut graph, &inputs);
        let mut planner = Planner::new(target);
        let (plan, words) =
            planner.window(&graph, &roots.iter().map(|root| root.0).collect::<Vec<_>>()).unwrap();
        let bits: Vec<_> =
            inputs.iter().flat_map(|word| (0..8).map(move |bit| word >> bit & 1 == 1)).collect();
        let (engine, tape, mut store) = (&*ENGINE, Cmux::encrypt(&SECRET, &bits), Store::new());
        let load = |bit| {
            let TapeBit::Word { word, bit } = bit else { unreachable!() };
            engine.tape_bit(Sealer::Secret, &tape, 8 * word as usize + bit as usize)
        };
        let control =
            Control { memory_bytes: target.memory_bytes, on_bootstraps: &|_| {}, should_pause: &|| false };
        execute(engine, &plan, &load, &mut store, &control);
        for (word, (_, value)) in words.iter().zip(roots) {
            for (place, source) in word.sources(8).into_iter().enumerate() {
                let BitSource::Stored(id) = source else { continue };
                let noise = planner.noise(id).unwrap();
                assert!(noise.is_safe());
                noisiest = noisiest.max(noise.variance());
                shares.push(error(store.get(id).unwrap(), value >> place & 1 == 1) / noise.variance().sqrt());
            }
        }
    }
    assert!(noisiest > 100.0 * CMUX_VARIANCE, "the circuit must get near the budget");
    hold("tangled circuit, as a share of its bound", &shares, 1.0, 100.0);
}
