//! The errors that the model takes as Gaussian: of tapes, of the key switch and of packing.

use juliet_circuit::{BitSource, TapeBit};
use juliet_kernel::{Bit, Exponents};
use juliet_params::cmux::{DEGREE, SIBLINGS, lane};
use juliet_params::noise::{PACK_DEVIATION, SWITCH_VARIANCE, TAPE_DEVIATION};
use juliet_runtime::{Store, Tape};
use rayon::prelude::*;

use super::{SEALERS, Trial, hold, moment, under_each_key, value};
use crate::EncryptedTape;
use crate::cmux::{input, packed};
use crate::scheme::Evaluator;
use crate::server::{Keeping, Tapes};

#[test]
fn tapes_are_quieter_than_the_model() {
    let bytes = 4 * DEGREE / SIBLINGS + 8;
    for sealer in SEALERS {
        let errors = under_each_key(|trial| {
            let tape = trial.tape(sealer, bytes);
            let word_errors = |first: usize| {
                let word = input::word(tape.parts().0, first..first + 8);
                let errors = |place| {
                    let index = first * SIBLINGS + place;
                    let bits = [input::bit(tape.parts().0, index), word.extract(lane(place))];
                    bits.map(|bit| trial.error(&bit, value(index)))
                };
                (0..64).flat_map(errors).collect::<Vec<_>>()
            };
            (0..bytes).step_by(8).flat_map(word_errors).collect()
        });
        hold(&format!("tape, {sealer:?}"), &errors, f64::from(TAPE_DEVIATION).powi(2), 30.0);
    }
}

#[test]
fn a_bootstrap_meets_less_noise_than_the_model() {
    let modulus = 2 * DEGREE as u64;
    let errors = under_each_key(|trial| {
        let [zero, _] = &trial.arms();
        let error = |exponents: Exponents| {
            let small = exponents.mask.iter().zip(trial.secret.small());
            let masked: u64 = small.map(|(&word, bit)| u64::from(word) * bit).sum();
            // The phase was floored to a multiple of 4, around a quarter turn.
            (u64::from(exponents.body).wrapping_sub(masked) % modulus + 2) as f64 / modulus as f64 - 0.25
        };
        (0..200).into_par_iter().flat_map_iter(|_| trial.keys().switch(&[zero; 32])).map(error).collect()
    });
    hold("switch", &errors, SWITCH_VARIANCE, 1.3);
    let errors = errors.concat();
    assert!(moment(&errors, 1).abs() < 0.001);
    assert!((moment(&errors, 4) / moment(&errors, 2).powi(2) - 3.0).abs() < 0.4);
}

/// Bits with masks of their own, and runs of constants among them.
fn loose_bits(trial: &Trial, count: usize) -> Vec<Bit> {
    let loose = |(index, bit): (usize, &Bit)| match index % 11 {
        ..8 => trial.keys().salted(bit),
        _ => Bit::constant(value(index)),
    };
    trial.bits(count).iter().enumerate().map(loose).collect()
}

#[test]
fn a_pack_passes_on_each_error_and_adds_little() {
    for (count, packs) in [(2, 200), (11, 100), (64, 50), (DEGREE, 12)] {
        let errors = under_each_key(|trial| {
            let added = |_| {
                let bits = loose_bits(trial, count);
                let packed = trial.keys().pack(&bits.iter().collect::<Vec<_>>());
                let error = |index, bit: &Bit| trial.error(bit, value(index));
                (0..count).map(move |i| error(i, &packed.extract(lane(i))) - error(i, &bits[i]))
            };
            (0..packs).into_par_iter().flat_map_iter(added).collect()
        });
        hold(&format!("pack of {count}"), &errors, f64::from(PACK_DEVIATION).powi(2), 20.0);
    }
}

#[test]
fn a_kept_bit_gains_the_error_of_one_pack_however_often_it_is_passed_on() {
    let count = 2 * DEGREE + 64;
    let tape_bit =
        |index: usize| TapeBit::Word { word: (index / SIBLINGS) as u64, bit: (index % SIBLINGS) as u32 };
    let errors = under_each_key(|trial| {
        let (bits, mut store) = (loose_bits(trial, count), Store::new());
        (0..).zip(&bits).for_each(|(id, bit)| store.insert(id, bit.clone()));
        let keep = |tapes: &[&EncryptedTape], sources: Vec<BitSource>| {
            let mut keeping = Keeping::new(&trial.server, SIBLINGS as u32);
            keeping.extend(trial.engine(), &Tapes::new(tapes), &store, &sources);
            keeping.to_tape()
        };
        let first = keep(&[], (0..count as u64).map(BitSource::Stored).collect());
        let reversed = || (0..count).rev().map(|index| BitSource::Tape(tape_bit(index))).collect();
        let last = (0..100).fold(first, |tape, _| keep(&[&tape], reversed()));
        let error = |index, bit: &Bit| trial.error(bit, value(index));
        let added = |i| error(i, &Tapes::new(&[&last]).bit(trial.engine(), tape_bit(i))) - error(i, &bits[i]);
        (0..count).map(added).collect()
    });
    hold("kept, and passed on 100 times", &errors, f64::from(PACK_DEVIATION).powi(2), 20.0);
}

#[test]
fn a_result_meets_less_noise_than_a_bootstrap() {
    let errors = under_each_key(|trial| {
        let errors = |count: usize| {
            let phases =
                packed::phases(&trial.secret, &trial.engine().pack_result(&loose_bits(trial, count)), count);
            let error = move |index: usize| phases[index] ^ u64::from(value(index)) << 63;
            (0..count).map(move |index| error(index) as i64 as f64 / 2f64.powi(64))
        };
        (1..=100).chain([DEGREE + 3]).flat_map(errors).collect()
    });
    hold("result", &errors, SWITCH_VARIANCE, 100.0);
}
