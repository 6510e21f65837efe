//! Two-operand adders, and the subtractor, comparator and overflow tests that share their carries.

use super::{Builder, Carry, negated};
use crate::netlist::{Bit, Netlist};
use crate::operation::Sign;

/// The outputs of an adder. Those that nothing reads cost nothing.
pub(crate) struct Addition {
    pub sum: Vec<Bit>,
    /// The carry into each place, and last the carry out.
    carries: Vec<Bit>,
}

impl Addition {
    pub fn carry_out(&self) -> Bit {
        self.carries[self.sum.len()]
    }
}

impl Builder {
    /// The sum and carry of three bits. Only `a` and `b` feed a selector, so `c` may arrive late.
    pub(super) fn full_adder(&mut self, a: Bit, b: Bit, c: Bit) -> (Bit, Bit) {
        let propagate = self.net.xor(a, b);
        (self.net.xor(propagate, c), self.carry(a, b, c))
    }

    pub fn add(&mut self, a: &[Bit], b: &[Bit], carry_in: Bit) -> Addition {
        let propagates = self.bitwise(Netlist::xor, a, b);
        let mut carries = vec![carry_in];
        match self.style.carry {
            Carry::Ripple => {
                for (place, (&a, &b)) in a.iter().zip(b).enumerate() {
                    carries.push(self.carry(a, b, carries[place]));
                }
            }
            Carry::KoggeStone => carries.extend(self.kogge_stone(a, b, carry_in, propagates.clone())),
        }
        Addition { sum: self.bitwise(Netlist::xor, &propagates, &carries), carries }
    }

    /// `a - b`. The carry out is set if nothing was borrowed.
    pub fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Addition {
        self.add(a, &negated(b), Bit::TRUE)
    }

    pub fn less(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bit {
        let biased = |word: &[Bit]| {
            let top = word.len() - 1;
            [&word[..top], &[word[top].negated_if(sign == Sign::Signed)]].concat()
        };
        !self.subtract(&biased(a), &biased(b)).carry_out()
    }

    pub fn add_overflows(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bit {
        let addition = self.add(a, b, Bit::FALSE);
        if sign == Sign::Signed { self.signed_overflow(&addition) } else { addition.carry_out() }
    }

    pub fn subtract_overflows(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bit {
        let addition = self.subtract(a, b);
        if sign == Sign::Signed { self.signed_overflow(&addition) } else { !addition.carry_out() }
    }

    /// `negate ? -word : word`. Negation flips every bit above the lowest set one.
    pub(super) fn negate_if(&mut self, negate: Bit, word: &[Bit]) -> Vec<Bit> {
        let mut any_below = Bit::FALSE;
        let flipped = |&bit: &Bit| {
            let flip = self.net.and(negate, any_below);
            any_below = self.net.or(any_below, bit);
            self.net.xor(bit, flip)
        };
        word.iter().map(flipped).collect()
    }

    fn signed_overflow(&mut self, addition: &Addition) -> Bit {
        self.net.xor(addition.carry_out(), addition.carries[addition.sum.len() - 1])
    }

    fn carry(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        match c.value() {
            Some(false) => self.net.and(a, b),
            Some(true) => self.net.or(a, b),
            None => {
                let propagate = self.net.xor(a, b);
                self.net.mux(propagate, c, a)
            }
        }
    }

    /// The carry out of each place.
    fn kogge_stone(&mut self, a: &[Bit], b: &[Bit], carry_in: Bit, mut propagates: Vec<Bit>) -> Vec<Bit> {
        let incoming = |place| if place == 0 { carry_in } else { Bit::FALSE };
        let mut generates: Vec<_> = (0..a.len()).map(|i| self.carry(a[i], b[i], incoming(i))).collect();
        let mut span = 1;
        while span < a.len() {
            for place in (span..a.len()).rev() {
                generates[place] = self.net.mux(propagates[place], generates[place - span], generates[place]);
                propagates[place] = self.net.and(propagates[place], propagates[place - span]);
            }
            span *= 2;
        }
        generates
    }
}
