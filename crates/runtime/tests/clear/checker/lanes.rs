//! The errors in each coefficient of a packed ciphertext.

use super::errors::Errors;
use juliet_params::cmux::{DEGREE, lane};
use std::collections::HashMap;
use std::rc::Rc;

/// Coefficients with the same history share their bounds, so a turned page costs no more to follow than a bit.
pub enum Lanes {
    Alike(Rc<Errors>),
    /// Junk has none.
    Each(Vec<Option<Rc<Errors>>>),
}

impl Lanes {
    /// Each bit in its lane, among junk.
    pub fn of(bits: Vec<Rc<Errors>>) -> Self {
        let mut coefficients = vec![None; DEGREE];
        bits.into_iter().enumerate().for_each(|(index, errors)| coefficients[lane(index)] = Some(errors));
        Self::Each(coefficients)
    }

    pub fn at(&self, coefficient: usize) -> Option<Rc<Errors>> {
        match self {
            Self::Alike(errors) => Some(errors.clone()),
            Self::Each(coefficients) => coefficients[coefficient % DEGREE].clone(),
        }
    }

    /// Joins two ciphertexts, each turned by the number beside it. What is junk in either is junk.
    pub fn zip(
        [(a, a_by), (b, b_by)]: [(&Self, usize); 2],
        join: impl Fn(&Errors, &Errors) -> Errors,
    ) -> Self {
        if let (Self::Alike(a), Self::Alike(b)) = (a, b) {
            return Self::Alike(join(a, b).into());
        }
        let mut joined = HashMap::new();
        let coefficient = |index: usize| {
            let (a, b) = (a.at(index + a_by)?, b.at(index + b_by)?);
            let pair = (Rc::as_ptr(&a), Rc::as_ptr(&b));
            Some(joined.entry(pair).or_insert_with(|| Rc::new(join(&a, &b))).clone())
        };
        Self::Each((0..DEGREE).map(coefficient).collect())
    }
}
