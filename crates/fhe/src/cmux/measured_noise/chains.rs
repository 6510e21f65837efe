//! Long chains of CMUXes that share as much as they can, where variances must add and amplitudes must not.

use juliet_kernel::{Bit, Packed, Selector};
use juliet_params::cmux::{DEGREE, SIBLINGS};
use juliet_params::noise::CMUX_VARIANCE;
use juliet_plan::Page;
use rayon::prelude::*;

use super::{Trial, hold, under_each_key, value};
use crate::scheme::Sealer;

const CHAINS: usize = 96;
const TURNS: usize = 64;
const BOUND: f64 = TURNS as f64 * CMUX_VARIANCE;

/// Without salts each turn on a selector would add the same error, and the variance would grow as their square.
fn loop_error(trial: &Trial, selectors: &[Selector]) -> f64 {
    let [zero, one] = trial.arms();
    let turn = |bit: Bit, selector| trial.keys().cmux(selector, &bit.xor(&one), &bit);
    // Each selector has an even number of turns.
    trial.error(&selectors.iter().cycle().take(TURNS).fold(zero, turn), false)
}

#[test]
fn a_loop_on_one_lifted_selector_and_one_difference_adds_variances() {
    let errors = under_each_key(|trial| {
        trial
            .lifted(CHAINS)
            .par_chunks(1)
            .flat_map_iter(|one| [(); 4].map(|()| loop_error(trial, one)))
            .collect()
    });
    // Half as much again allows for so few samples of so heavy a tail.
    hold("loop on one lifted selector", &errors, 1.5 * BOUND, 5.0);
}

#[test]
fn a_loop_on_one_family_and_one_difference_adds_variances() {
    for count in [1, SIBLINGS] {
        let errors = under_each_key(|trial| {
            let tape = trial.tape(Sealer::Secret, 2 * CHAINS);
            (0..2 * CHAINS)
                .into_par_iter()
                .map(|byte| loop_error(trial, &trial.family(&tape, byte)[..count]))
                .collect()
        });
        hold(&format!("loop on {count} of a family"), &errors, BOUND, 4.0);
    }
}

/// A page after a chain of packed CMUXes that turn both arms, and the distance that it has turned.
fn turned_page(trial: &Trial, page: &Page, family: &[Selector], byte: usize) -> (Packed, usize) {
    (0..TURNS).fold((Packed::constant(&page.0), 0), |(packed, distance), turn| {
        let (bit, if_true, if_false) = (turn % SIBLINGS, turn * 37 % DEGREE, turn % 3 * 511);
        let chosen = trial.keys().packed_cmux(&family[bit], (&packed, if_true), (&packed, if_false));
        (chosen, distance + if value(byte * SIBLINGS + bit) { if_true } else { if_false })
    })
}

#[test]
fn every_lane_of_a_packed_chain_adds_variances_and_two_lanes_at_most_amplitudes() {
    let page = Page::from_fn(value);
    let pairs = under_each_key(|trial| {
        let tape = trial.tape(Sealer::Public, CHAINS);
        let errors = |byte: usize| {
            let (packed, distance) = turned_page(trial, &page, &trial.family(&tape, byte), byte);
            (byte % 64..DEGREE - 1).step_by(64).map(move |at| {
                let (bits, values) = (
                    [at, at + 1].map(|at| packed.extract(at)),
                    [at, at + 1].map(|at| page.get(at + distance)),
                );
                (
                    trial.error(&bits[0], values[0]),
                    trial.error(&bits[0].xor(&bits[1]), values[0] != values[1]),
                )
            })
        };
        (0..CHAINS).into_par_iter().flat_map_iter(errors).unzip::<_, _, Vec<_>, Vec<_>>()
    });
    hold("a lane of a packed chain", &pairs.clone().map(|pair| pair.0), BOUND, 4.0);
    hold("exclusive or of adjacent lanes", &pairs.map(|pair| pair.1), 4.0 * BOUND, 6.0);
}
