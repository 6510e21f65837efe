//! Random encrypted programs agree with their plaintext twins, on clear bits, and on both engines.

use fastrand::Rng;
use juliet_ejava::Options;
use juliet_generator::{PRIVATE_WORDS, encrypted};
use juliet_machine::internal::Internal;
use juliet_machine::{EngineKind, Machine, Output, SecretKey};

use super::{build, seeds, simulate, simulate_every_way};

const ENGINES: [EngineKind; 2] = [EngineKind::Cmux, EngineKind::Gates];

fn options(seed: u64) -> Options<'static> {
    Options { word_size: juliet_params::WordSize::ALL[seed as usize % 4], ..Options::default() }
}

/// Words of every size, with the edges of both ranges among them.
fn tape(random: &mut Rng, bits: u32) -> [u64; PRIVATE_WORDS] {
    let ones = u64::MAX >> (64 - bits);
    [(); PRIVATE_WORDS].map(|()| match random.u32(..4) {
        0 => [0, 1, ones, ones / 2, ones / 2 + 1][random.usize(..5)],
        1 => random.u64(..8),
        _ => random.u64(..=ones),
    })
}

fn words(outputs: &[Output], bits: u32) -> Vec<i128> {
    outputs.iter().map(|output| output.to_string().parse::<i128>().unwrap().rem_euclid(1 << bits)).collect()
}

#[test]
fn oblivious_programs_compute_what_their_branching_twins_do() {
    let mut warnings = 0;
    for seed in seeds(200) {
        let (twins, options) = (encrypted(seed, 5, 3), options(seed));
        let (bits, words_read) =
            (options.word_size.bits(), tape(&mut Rng::with_seed(seed), options.word_size.bits()));
        let secret = simulate_every_way(&twins.encrypted, &options, &[], &words_read);
        let twin = build(&twins.plaintext, &Options { int_size: Some(options.word_size), ..options });
        let clear = simulate(&twin, &words_read, &[]);
        assert_eq!((&secret.fault, &clear.fault), (&None, &None), "seed {seed}\n{}", twins.encrypted);
        assert_eq!(
            words(&secret.outputs, bits),
            words(&clear.outputs, bits),
            "seed {seed}\n{}",
            twins.encrypted
        );
        warnings += secret.warnings.len();
    }
    assert!(warnings > 100);
}

#[test]
fn the_lowered_graph_agrees_with_simulation_and_ignores_the_secrets() {
    for seed in seeds(48) {
        let options = options(seed);
        // A wide division is a large circuit, so wide programs are shorter.
        let text = encrypted(seed, (128 / options.word_size.bits() as usize).min(4), 2).encrypted;
        let (program, mut random) = (build(&text, &options), Rng::with_seed(seed));
        for engine in ENGINES {
            let [first, second] = [(); 2].map(|()| {
                let private = tape(&mut random, options.word_size.bits());
                let run = Machine::new(&program).run_on_clear_bits(engine, &[("private", &private)]).unwrap();
                let expected = simulate(&program, &[], &private).outputs;
                assert_eq!(run.outputs, expected, "seed {seed}, {engine:?}, {private:?}\n{text}");
                run.plans
            });
            assert!(first == second, "seed {seed}: the server could tell two tapes apart");
        }
    }
}

#[test]
fn a_few_small_programs_agree_on_both_engines() {
    for engine in ENGINES {
        let secret = SecretKey::generate(engine);
        let key = secret.evaluation_key();
        let candidates = (0..).map(|seed| (seed, build(&encrypted(seed, 1, 2).encrypted, &options(0))));
        let private = [200, 3, 0x85, 77];
        let small = candidates.filter(|(_, program)| {
            let run = Machine::new(program).run_on_clear_bits(engine, &[("private", &private)]).unwrap();
            run.stats.bootstraps + run.stats.cmuxes >= 30 && run.stats.bootstraps < 150
        });
        for (seed, program) in small.take(3) {
            let tape = secret.encrypt(&private, program.word_bits()).unwrap();
            let result = Machine::new(&program).run(&key, &[("private", &tape)]).unwrap().result;
            let expected = simulate(&program, &[], &private).outputs;
            assert_eq!(secret.decrypt(&result).unwrap(), expected, "seed {seed}, {engine:?}");
        }
    }
}
