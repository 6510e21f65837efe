//! Logistic regression on Fisher's Iris data: is a flower a virginica, or a versicolor?

use crate::Case;
use crate::draw::mask;

// Times 1024, for lengths in millimetres. Fitted to the 100 flowers of the two species by mean log loss plus
// 12.5 |w|², a penalty that keeps every score between -2 and 2, where the series holds. It gets 92 right.
const BIAS: i64 = -5825;
const WEIGHTS: [i64; 4] = [24, 6, 70, 43];

/// Rows 54, a versicolor, and 101, a virginica: the length and width of the sepal, and of the petal.
const FLOWERS: [[i64; 4]; 2] = [[55, 23, 40, 13], [63, 33, 60, 25]];

const CERTAIN: f64 = 48.0 * 512.0;

fn score(flower: [i64; 4]) -> f64 {
    (BIAS + WEIGHTS.iter().zip(flower).map(|(weight, length)| weight * length).sum::<i64>()) as f64 / 1024.0
}

fn chance(flower: [i64; 4]) -> f64 {
    let x = (score(flower) * 8.0).floor() / 8.0;
    0.5 + x / 4.0 - x.powi(3) / 48.0
}

pub fn iris(bits: u32) -> Case {
    let values = [BIAS].into_iter().chain(WEIGHTS).chain(FLOWERS.into_iter().flatten());
    let chances = FLOWERS.into_iter().map(chance).flat_map(|chance| [chance, 1.0 - chance]);
    Case {
        public: vec![FLOWERS.len() as u64, WEIGHTS.len() as u64],
        private: values.map(|value| value.cast_unsigned() & mask(bits)).collect(),
        expected: chances.map(|chance| (chance * CERTAIN).round() as u64).collect(),
    }
}

#[test]
fn the_series_is_near_the_sigmoid_and_tells_the_species() {
    for flower in FLOWERS {
        assert!((chance(flower) - 1.0 / (1.0 + (-score(flower)).exp())).abs() < 0.02);
    }
    assert_eq!(FLOWERS.map(|flower| chance(flower) > 0.5), [false, true]);
}
