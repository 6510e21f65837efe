//! Two-operand adders, and the subtractor, comparator and overflow tests that share their carries.

use super::{Builder, Carry, constant, negated, without_sign_copies};
use crate::bit_graph::{BitGraph, Gate, Wire};
use juliet_params::Sign;

/// The outputs of an adder. Those that nothing reads cost nothing.
pub(crate) struct Addition {
    pub sum: Vec<Wire>,
    /// The carry into each place, and last the carry out.
    carries: Vec<Wire>,
}

impl Addition {
    pub fn carry_out(&self) -> Wire {
        self.carries[self.sum.len()]
    }
}

impl Builder {
    /// The sum and carry of three bits. Only `a` and `b` feed a selector, so `c` may arrive late.
    pub(super) fn full_adder(&mut self, a: Wire, b: Wire, c: Wire) -> (Wire, Wire) {
        let propagate = self.circuit.xor(a, b);
        (self.circuit.xor(propagate, c), self.carry(a, b, c))
    }

    pub fn add(&mut self, a: &[Wire], b: &[Wire], carry_in: Wire) -> Addition {
        let propagates = self.bitwise(BitGraph::xor, a, b);
        self.align(&propagates);
        let mut carries = vec![carry_in];
        match self.style.carry {
            Carry::Ripple => {
                for (place, (&a, &b)) in a.iter().zip(b).enumerate() {
                    carries.push(self.carry(a, b, carries[place]));
                }
            }
            Carry::KoggeStone => carries.extend(self.kogge_stone(a, b, carry_in, propagates.clone())),
        }
        Addition { sum: self.bitwise(BitGraph::xor, &propagates, &carries), carries }
    }

    /// `a - b`. The carry out is set if nothing was borrowed.
    pub fn subtract(&mut self, a: &[Wire], b: &[Wire]) -> Addition {
        self.add(a, &negated(b), Wire::TRUE)
    }

    pub fn less(&mut self, sign: Sign, a: &[Wire], b: &[Wire]) -> Wire {
        let biased = |word: &[Wire]| {
            let top = word.len() - 1;
            [&word[..top], &[word[top].negated_if(sign == Sign::Signed)]].concat()
        };
        let [a, b] = without_sign_copies([a, b]);
        let (a, b) = (biased(a), negated(&biased(b)));
        // Against a constant, the digits of each count are compared apart, so that the count itself can read the outcome.
        let (mut at_least, mut first) = (Wire::TRUE, 0);
        for end in self.seams(&a, &b) {
            let mut carry = |carry_in| self.add(&a[first..end], &b[first..end], carry_in).carry_out();
            at_least = match at_least.value() {
                Some(_) => carry(at_least),
                None => {
                    let arms = [Wire::TRUE, Wire::FALSE].map(carry);
                    self.circuit.mux(at_least, arms[0], arms[1])
                }
            };
            first = end;
        }
        !self.verdict(at_least)
    }

    /// Where the runs of digits of one count end, in a word that is compared with a constant, and last the word's end.
    fn seams(&self, a: &[Wire], b: &[Wire]) -> Vec<usize> {
        let word = if constant(a).is_some() {
            b
        } else if constant(b).is_some() {
            a
        } else {
            &[]
        };
        let count_of = |bit: Wire| match self.circuit.gates()[bit.gate()] {
            Gate::Reading { count, .. } => Some(count),
            _ => None,
        };
        let is_seam =
            |&end: &usize| count_of(word[end]).is_some() && count_of(word[end]) != count_of(word[end - 1]);
        (1..word.len()).filter(is_seam).chain([a.len()]).collect()
    }

    pub fn add_overflows(&mut self, sign: Sign, a: &[Wire], b: &[Wire]) -> Wire {
        let addition = self.add(a, b, Wire::FALSE);
        if sign == Sign::Signed { self.signed_overflow(&addition) } else { addition.carry_out() }
    }

    pub fn subtract_overflows(&mut self, sign: Sign, a: &[Wire], b: &[Wire]) -> Wire {
        let addition = self.subtract(a, b);
        if sign == Sign::Signed { self.signed_overflow(&addition) } else { !addition.carry_out() }
    }

    /// `negate ? -word : word`. Negation flips every bit above the lowest set one.
    pub(super) fn negate_if(&mut self, negate: Wire, word: &[Wire]) -> Vec<Wire> {
        let mut any_below = Wire::FALSE;
        let flipped = |&bit: &Wire| {
            let flip = self.circuit.and(negate, any_below);
            any_below = self.circuit.or(any_below, bit);
            self.circuit.xor(bit, flip)
        };
        word.iter().map(flipped).collect()
    }

    fn signed_overflow(&mut self, addition: &Addition) -> Wire {
        self.circuit.xor(addition.carry_out(), addition.carries[addition.sum.len() - 1])
    }

    fn carry(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        match c.value() {
            Some(false) => self.circuit.and(a, b),
            Some(true) => self.circuit.or(a, b),
            None => {
                let propagate = self.circuit.xor(a, b);
                self.circuit.mux(propagate, c, a)
            }
        }
    }

    /// The carry out of each place.
    fn kogge_stone(
        &mut self,
        a: &[Wire],
        b: &[Wire],
        carry_in: Wire,
        mut propagates: Vec<Wire>,
    ) -> Vec<Wire> {
        let incoming = |place| if place == 0 { carry_in } else { Wire::FALSE };
        let mut generates: Vec<_> = (0..a.len()).map(|i| self.carry(a[i], b[i], incoming(i))).collect();
        let mut span = 1;
        while span < a.len() {
            for place in (span..a.len()).rev() {
                generates[place] =
                    self.circuit.mux(propagates[place], generates[place - span], generates[place]);
                propagates[place] = self.circuit.and(propagates[place], propagates[place - span]);
            }
            span *= 2;
        }
        generates
    }
}
