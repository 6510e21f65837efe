//! Writes straight-line JAL as expressions, with a register for each value.

use juliet_jal::{Argument, Builder, Header, Opcode, Operation, Register, put};

use crate::instruction::Op;

/// An operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    Register(Register),
    Number(u64),
}

impl From<Term> for Argument<'_> {
    fn from(term: Term) -> Self {
        match term {
            Term::Register(register) => register.into(),
            Term::Number(number) => number.into(),
        }
    }
}

/// The registers that decoding works in, which are never handed out.
fn spares() -> impl Iterator<Item = Register> {
    let all = Register::numbered();
    let first = all.len() - Op::BITS;
    all.skip(first)
}

pub(super) struct Writer {
    pub jal: Builder,
    /// The names of the stages, one a line, which cost reports quote.
    pub stages: String,
    registers: usize,
}

impl Writer {
    pub fn new(header: &Header) -> Self {
        Self { jal: Builder::new(header), stages: String::new(), registers: 0 }
    }

    pub fn stage(&mut self, name: &str) {
        self.stages += &format!("{name}\n");
        self.jal.origin(self.stages.lines().count() as u32, || None);
    }

    pub fn register(&mut self) -> Term {
        self.registers += 1;
        Term::Register(Register::nth(self.registers - 1))
    }

    /// A new register, with the result of an instruction in it.
    pub fn apply(&mut self, opcode: Opcode, operands: &[Term]) -> Term {
        let result = self.register();
        let operands: Vec<_> = [result].iter().chain(operands).map(|&term| term.into()).collect();
        self.jal.put(opcode, &operands);
        result
    }

    /// An operation of the encrypted ALU.
    pub fn compute(&mut self, operation: Operation, a: Term, b: Term) -> Term {
        self.apply(Opcode::Encrypted(operation), &[a, b])
    }

    pub fn with(&mut self, operation: Operation, a: Term, number: u64) -> Term {
        self.compute(operation, a, Term::Number(number))
    }

    /// Adds 1 to a plaintext counter.
    pub fn increment(&mut self, counter: Term) {
        put!(self.jal, Opcode::Plain(Operation::Add), counter, counter, 1);
    }

    pub fn select(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        self.apply(Opcode::Select, &[condition, if_true, if_false])
    }

    /// Runs `body`, then zeroes its registers, so that no ciphertext is kept for them.
    pub fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        let first = self.registers;
        body(self);
        for register in Register::numbered().take(self.registers).skip(first).chain(spares()) {
            put!(self.jal, Opcode::Move, register, 0);
        }
    }

    /// What `choice` gives for the instruction whose number has these bits. `None` is for where anything will do.
    pub fn decode(&mut self, bits: &[Term; Op::BITS], choice: impl Fn(Op) -> Option<Term>) -> Term {
        let choices: Vec<_> =
            Op::all().map(choice).chain(std::iter::repeat(None)).take(1 << Op::BITS).collect();
        let result = self.register();
        let chosen = self.tree(bits, &choices, result);
        put!(self.jal, Opcode::Move, result, chosen.unwrap_or(Term::Number(0)));
        result
    }

    fn tree(&mut self, bits: &[Term], choices: &[Option<Term>], result: Term) -> Option<Term> {
        let Some((top, rest)) = bits.split_last() else { return choices[0] };
        let (low, high) = choices.split_at(choices.len() / 2);
        let spare = Term::Register(spares().nth(rest.len()).expect("there is one for each level"));
        let (low, high) = (self.tree(rest, low, result), self.tree(rest, high, spare));
        match (low, high) {
            (Some(low), Some(high)) if low != high => {
                put!(self.jal, Opcode::Select, result, *top, high, low)
            }
            (None, Some(high)) if high == spare => put!(self.jal, Opcode::Move, result, spare),
            _ => return low.or(high),
        }
        Some(result)
    }
}
