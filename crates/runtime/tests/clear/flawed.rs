//! Plans that are made by hand to be just safe or just not, which the [checker](crate::checker) must tell apart.

use crate::checker::{Checker, Flaw};
use juliet_params::EngineKind;
use juliet_params::cmux::{SUM_BITS, lane};
use juliet_params::noise::{CMUX_VARIANCE, LIFT_SHARE, LOG2_FAILURE, SIBLING_SHARE, SWITCH_VARIANCE};
use juliet_plan::{BitSource, Operand, PackedSource, Piece, Plan, Step, TapeBit, Turned, Weight};

struct Sketch(Plan);

impl Sketch {
    fn new() -> Self {
        Self(Plan::new(EngineKind::Cmux))
    }

    fn push(&mut self, step: Step) -> Operand {
        self.0.push(step, 0)
    }

    fn input(&mut self) -> Operand {
        self.push(Step::Load(BitSource::Tape(TapeBit::Word { word: 0, bit: 0 })))
    }

    fn lifted(&mut self) -> Operand {
        let bit = self.input();
        self.push(Step::Lift(bit))
    }

    /// `bit` after `length` CMUXes, on these selectors in turn.
    fn chain(&mut self, bit: Operand, selectors: &[Operand], length: usize) -> Operand {
        let other = self.input();
        let selectors = selectors.iter().cycle().take(length);
        selectors.fold(bit, |bit, &selector| self.push(Step::Cmux([selector, bit, other])))
    }

    /// An input after `length` CMUXes on one new selector.
    fn worn(&mut self, length: usize) -> Operand {
        let (bit, selector) = (self.input(), self.lifted());
        self.chain(bit, &[selector], length)
    }

    fn keeping(mut self, bit: Operand) -> Plan {
        self.push(Step::Keep(0, bit));
        self.0
    }
}

fn verdict(build: impl FnOnce(&mut Sketch) -> Operand) -> Result<(), Flaw> {
    let mut sketch = Sketch::new();
    let bit = build(&mut sketch);
    Checker::new(8).check(&sketch.keeping(bit)).map_err(|(_, flaw)| flaw)
}

/// The greatest length for which the plan passes.
fn longest(build: impl Fn(&mut Sketch, usize) -> Operand) -> usize {
    let lengths = Vec::from_iter(1..5000);
    let longest = lengths.partition_point(|&length| verdict(|sketch| build(sketch, length)).is_ok());
    assert!(matches!(verdict(|sketch| build(sketch, longest + 1)), Err(Flaw::TooNoisy(_))));
    longest
}

/// The chance of failure if a whole weight hung on `terms` Gaussians alike, by integration and not by Chernoff's bound.
fn log2_failure(weight: usize, terms: f64) -> f64 {
    let chi = |x: f64| x.powf(terms - 1.0) * (-x * x / 2.0).exp();
    let given = |x: f64| {
        let z = 0.25 / (SWITCH_VARIANCE + weight as f64 * CMUX_VARIANCE * x * x / terms).sqrt();
        2.0 * (-z * z / 2.0).exp() / z / std::f64::consts::TAU.sqrt()
    };
    let points = (1..3000).map(|step| f64::from(step) / 100.0);
    (points.clone().map(|x| chi(x) * given(x)).sum::<f64>() / points.map(chi).sum::<f64>()).log2()
}

#[test]
fn the_longest_chain_on_one_family_is_safe_and_a_quarter_more_is_not() {
    let on_siblings = longest(|sketch, length| {
        let (bit, byte) = (sketch.input(), sketch.push(Step::Expand { word: 0, byte: 0 }));
        let siblings: Vec<_> = (0..8).map(|place| sketch.push(Step::Sibling(byte, place))).collect();
        sketch.chain(bit, &siblings, length)
    });
    for (length, share) in [(longest(Sketch::worn), LIFT_SHARE), (on_siblings, SIBLING_SHARE)] {
        let terms = 4.0 / f64::from(share);
        assert!(log2_failure(length, terms) < LOG2_FAILURE, "{length}");
        assert!(log2_failure(length * 5 / 4, terms) > LOG2_FAILURE, "{length}");
    }
}

#[test]
fn distinct_selectors_allow_nearly_what_a_gaussian_would() {
    let distinct = longest(|sketch, length| {
        let (bit, selectors) = (sketch.input(), Vec::from_iter((0..length).map(|_| sketch.lifted())));
        sketch.chain(bit, &selectors, length)
    });
    let gaussian = ((0.25f64 / 13.1).powi(2) - SWITCH_VARIANCE) / CMUX_VARIANCE;
    assert!((0.85 * gaussian..gaussian).contains(&(distinct as f64)), "{distinct}");
}

#[test]
fn one_error_met_twice_adds_in_amplitude_and_two_add_in_variance() {
    let twice = longest(|sketch, length| {
        let bit = sketch.worn(length);
        sketch.push(Step::Xor([bit, !bit]))
    });
    let side_by_side = longest(|sketch, length| {
        let (bit, selector) = (sketch.input(), sketch.lifted());
        let bits = [(); 2].map(|()| sketch.chain(bit, &[selector], length));
        sketch.push(Step::Xor(bits))
    });
    let alone = longest(Sketch::worn);
    assert_eq!((twice, side_by_side), (alone / 4, alone / 2));
}

#[test]
fn a_cmux_passes_on_one_arm_whichever_is_worse() {
    let after = |arms: [usize; 2]| {
        verdict(|sketch| {
            let (bit, selector) = (sketch.input(), sketch.lifted());
            let [a, b] = arms.map(|length| sketch.chain(bit, &[selector], length));
            sketch.push(Step::Cmux([selector, a, b]))
        })
    };
    let most = longest(Sketch::worn);
    assert!(after([most - 1; 2]).is_ok() && after([0, most]).is_err() && after([most, 0]).is_err());
}

#[test]
fn a_lift_needs_a_safe_input_and_forgets_it() {
    let most = longest(Sketch::worn);
    let refreshed = |length| {
        verdict(|sketch| {
            let worn = sketch.worn(length);
            let selector = sketch.push(Step::Lift(worn));
            let fresh = sketch.push(Step::Unlift(selector));
            sketch.chain(fresh, &[selector], most)
        })
    };
    assert!(refreshed(most).is_ok() && refreshed(most + 1).is_err());
}

#[test]
fn errors_from_no_cmux_count_too() {
    let doubled = |times| {
        verdict(|sketch| (0..times).fold(sketch.input(), |bit, _| sketch.push(Step::Xor([bit, bit]))))
    };
    assert!(doubled(10).is_ok() && doubled(20).is_err());
}

#[test]
fn each_lane_keeps_its_own_errors() {
    let most = longest(Sketch::worn);
    let sum_of = |lanes: &[usize]| {
        verdict(|sketch| {
            let (bit, selector) = (sketch.input(), sketch.lifted());
            let worn = sketch.chain(bit, &[selector], most);
            let mut packed = Turned::of(sketch.push(Step::Pack([worn, bit, bit].into())));
            for _ in 0..most / 3 {
                packed = Turned::of(sketch.push(Step::PackedCmux(selector, [packed; 2])));
            }
            lanes.iter().fold(bit, |sum, &index| {
                let extracted = sketch.push(Step::Extract(packed.further(lane(index))));
                sketch.push(Step::Xor([sum, extracted]))
            })
        })
    };
    assert!(sum_of(&[1]).is_ok() && sum_of(&[0]).is_err());
    assert!(sum_of(&[1, 2]).is_err(), "the lanes of one CMUX may have the same error");
}

#[test]
fn what_may_be_junk_is_not_extracted() {
    let extract = |other: PackedSource, turn, coefficient| {
        verdict(|sketch| {
            let (bit, selector) = (sketch.input(), sketch.lifted());
            let packed = Turned::of(sketch.push(Step::Pack([bit; 12].into())));
            let other = Turned::of(sketch.push(Step::LoadPacked(other)));
            let chosen = sketch.push(Step::PackedCmux(selector, [other, packed.further(turn)]));
            sketch.push(Step::Extract(Turned::of(chosen).further(coefficient)))
        })
    };
    let (page, word) = (|| PackedSource::Page(Box::default()), || PackedSource::Tape(0));
    assert_eq!([extract(page(), 0, lane(11)), extract(page(), 0, lane(12))], [Ok(()), Err(Flaw::Junk)]);
    assert_eq!([extract(word(), 0, lane(7)), extract(word(), 0, lane(8))], [Ok(()), Err(Flaw::Junk)]);
    assert_eq!([extract(word(), 1, lane(3)), extract(word(), 1, lane(4))], [Ok(()), Err(Flaw::Junk)]);
}

#[test]
fn errors_outlive_their_window() {
    let most = longest(Sketch::worn);
    for (length, is_safe) in [(most / 4, true), (most / 4 + 1, false)] {
        let (mut first, mut second, mut checker) = (Sketch::new(), Sketch::new(), Checker::new(8));
        let worn = first.worn(length);
        checker.check(&first.keeping(worn)).unwrap();
        let bits = [(); 2].map(|()| second.push(Step::Load(BitSource::Stored(0))));
        let sum = second.push(Step::Xor(bits));
        assert_eq!(checker.check(&second.keeping(sum)).is_ok(), is_safe);
    }
}

#[test]
fn a_bit_from_a_kept_tape_is_only_lifted() {
    let using = |build: fn(&mut Sketch, Operand) -> Operand| {
        let (mut sketch, mut checker) = (Sketch::new(), Checker::new(8));
        checker.inherited_words = 1;
        let bit = sketch.input();
        let bit = build(&mut sketch, bit);
        checker.check(&sketch.keeping(bit)).map_err(|(_, flaw)| flaw)
    };
    let refreshed = using(|sketch, bit| {
        let selector = sketch.push(Step::Lift(bit));
        sketch.push(Step::Unlift(selector))
    });
    assert_eq!(refreshed, Ok(()));
    assert_eq!(using(|_, bit| !bit), Err(Flaw::Unrefreshed));
    assert_eq!(using(|sketch, bit| sketch.push(Step::Xor([bit, bit]))), Err(Flaw::Unrefreshed));
    assert_eq!(using(|sketch, _| sketch.push(Step::Expand { word: 0, byte: 0 })), Err(Flaw::Unrefreshed));
}

#[test]
fn a_bit_from_a_checkpoint_is_only_lifted_or_kept() {
    let using = |step: fn([Operand; 3]) -> Step| {
        verdict(|sketch| {
            let saved = sketch.push(Step::Load(BitSource::Stored(7)));
            let operands = [sketch.lifted(), saved, sketch.input()];
            sketch.push(step(operands));
            saved
        })
    };
    assert_eq!(using(|[_, saved, _]| Step::Lift(saved)), Ok(()));
    for step in [
        Step::Cmux,
        |[_, a, b]: [Operand; 3]| Step::Xor([a, b]),
        |[_, a, _]: [Operand; 3]| Step::Pack([a].into()),
    ] {
        assert_eq!(using(step), Err(Flaw::Unrefreshed));
    }
}

#[test]
fn the_heaviest_part_is_safe_only_if_its_low_digits_go_straight_to_a_lift() {
    let digits = |sketch: &mut Sketch, values: [i32; 2], count: u32| {
        let [a, b] = values.map(|value| {
            let weights = vec![Weight { word: 0, bit: 0, value }];
            sketch.push(Step::Weigh(Piece { word_bits: 8, constant: 0, weights }.into()))
        });
        let mut operands = vec![sketch.push(Step::Add([a, b]))];
        for _ in 1..count {
            let digit = sketch.push(Step::Digit(operands.as_slice().into()));
            operands.push(sketch.push(Step::Lift(digit)));
        }
        sketch.push(Step::Digit(operands.into()))
    };
    let half = 1 << (SUM_BITS - 1);
    assert_eq!(verdict(|sketch| digits(sketch, [half, -half], SUM_BITS)), Ok(()));
    for (values, count) in [([half, -half - half / 4], SUM_BITS), ([half, -half], 1)] {
        assert!(matches!(verdict(|sketch| digits(sketch, values, count)), Err(Flaw::TooNoisy(_))));
    }
}
