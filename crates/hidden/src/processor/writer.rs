//! Writes straight-line JAL as expressions, with a register for each value.

use std::fmt::{self, Display};

use juliet_jal::Register;

use crate::instruction::Op;

/// An operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    Register(Register),
    Number(u64),
}

impl Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => register.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}

/// The registers that decoding works in, which are never handed out.
fn spares() -> impl Iterator<Item = Register> {
    let all = Register::numbered();
    let first = all.len() - Op::BITS;
    all.skip(first)
}

#[derive(Default)]
pub(super) struct Writer {
    pub text: String,
    /// The names of the stages, one a line, which cost reports quote.
    pub stages: String,
    registers: usize,
}

impl Writer {
    pub fn put(&mut self, lines: impl Display) {
        self.text += &format!("{lines}\n");
    }

    pub fn stage(&mut self, name: &str) {
        self.stages += &format!("{name}\n");
        self.put(format!(".line {}", self.stages.lines().count()));
    }

    pub fn register(&mut self) -> Term {
        self.registers += 1;
        Term::Register(Register::numbered().nth(self.registers - 1).expect("the processor is of one size"))
    }

    /// A new register, with the result of an instruction in it.
    pub fn apply(&mut self, mnemonic: &str, operands: &[Term]) -> Term {
        let result = self.register();
        let operands: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        self.put(format!("{mnemonic} {result}{operands}"));
        result
    }

    pub fn with(&mut self, mnemonic: &str, a: Term, number: u64) -> Term {
        self.apply(mnemonic, &[a, Term::Number(number)])
    }

    pub fn select(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        self.apply("emux", &[condition, if_true, if_false])
    }

    /// Runs `body`, then zeroes its registers, so that no ciphertext is kept for them.
    pub fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let first = self.registers;
        body(self);
        for register in Register::numbered().take(self.registers).skip(first).chain(spares()) {
            self.put(format!("mov {register}, 0"));
        }
    }

    /// What `choice` gives for the instruction whose number has these bits. `None` is for where anything will do.
    pub fn decode(&mut self, bits: &[Term; Op::BITS], choice: impl Fn(Op) -> Option<Term>) -> Term {
        let choices: Vec<_> =
            Op::all().map(choice).chain(std::iter::repeat(None)).take(1 << Op::BITS).collect();
        let result = self.register();
        let chosen = self.tree(bits, &choices, result);
        self.put(format!("mov {result}, {}", chosen.unwrap_or(Term::Number(0))));
        result
    }

    fn tree(&mut self, bits: &[Term], choices: &[Option<Term>], result: Term) -> Option<Term> {
        let Some((top, rest)) = bits.split_last() else { return choices[0] };
        let (low, high) = choices.split_at(choices.len() / 2);
        let spare = Term::Register(spares().nth(rest.len()).expect("there is one for each level"));
        let (low, high) = (self.tree(rest, low, result), self.tree(rest, high, spare));
        match (low, high) {
            (Some(low), Some(high)) if low != high => {
                self.put(format!("emux {result}, {top}, {high}, {low}"))
            }
            (None, Some(high)) if high == spare => self.put(format!("mov {result}, {spare}")),
            _ => return low.or(high),
        }
        Some(result)
    }
}
