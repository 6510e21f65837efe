//! Follows a secret that a program would show back to the input that it came from.
//!
//! Only a run that was refused pays for this: it is run again, on words that remember where they have been.

use juliet_circuit::{Binary, Bounds, Unary};
use juliet_jal::Operand;

use crate::alu::Alu;
use crate::processor::{Context, Processor};
use crate::state::State;
use crate::{Cause, Error, Program};

/// How many lines a trail remembers after its input.
const LINES: usize = 4;

/// The positions of the instructions that a secret passed through, one for each line.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
    input: usize,
    /// The latest first.
    steps: [Option<u32>; LINES],
}

struct Tracer<'p> {
    program: &'p Program,
    position: usize,
}

impl Tracer<'_> {
    fn extend(&self, operands: impl IntoIterator<Item = Option<Trail>>) -> Option<Trail> {
        let mut trail = operands.into_iter().flatten().next()?;
        let line = |position| self.program.line_of(position);
        let mut passed = trail.steps.iter().flatten().map(|&step| step as usize).chain([trail.input]);
        if passed.all(|step| line(step) != line(self.position)) {
            trail.steps.rotate_right(1);
            trail.steps[0] = Some(self.position as u32);
        }
        Some(trail)
    }
}

impl Alu for Tracer<'_> {
    type Word = Option<Trail>;

    fn input(&mut self, _: u64) -> Self::Word {
        Some(Trail { input: self.position, steps: [None; LINES] })
    }

    fn within(&mut self, input: Self::Word, _: Bounds) -> Self::Word {
        input
    }

    fn constant(&mut self, _: u64) -> Self::Word {
        None
    }

    fn unary(&mut self, _: Unary, a: Self::Word) -> Self::Word {
        self.extend([a])
    }

    fn binary(&mut self, _: Binary, a: Self::Word, b: Self::Word) -> Self::Word {
        self.extend([a, b])
    }

    fn select(&mut self, condition: Self::Word, if_true: Self::Word, if_false: Self::Word) -> Self::Word {
        // Paths meet at no line worth naming, but the test that parted them has one.
        condition.or(if_true).or(if_false)
    }

    fn lookup(&mut self, index: Self::Word, _: &[Self::Word]) -> Self::Word {
        self.extend([index])
    }

    fn store(&mut self, _: Self::Word, index: Self::Word, _: Self::Word, cells: &mut [Self::Word]) {
        cells.fill(self.extend([index]));
    }

    fn attribute_to(&mut self, position: usize) {
        self.position = position;
    }
}

/// The same error. If it is that a secret would show, it now says which and how it got there.
pub(crate) fn explain(context: Context, error: Error) -> Error {
    let Error::Fault(fault) = error else { return error };
    let Cause::ShowsSecret { what, .. } = *fault.cause() else { return fault.into() };
    let program = context.program;
    let mut processor = Processor::new(context, Tracer { program, position: 0 }, State::start(program.jal()));
    let Some(Trail { input, steps }) = processor.run().err().and(processor.culprit().flatten()) else {
        return fault.into();
    };
    let input_name = match program.jal().instructions[input].operands.last() {
        Some(&Operand::Message(index)) => Some(program.jal().messages[index as usize].clone()),
        _ => None,
    };
    let own_line = (fault.file().to_owned(), fault.line());
    let mut fault = fault.because(Cause::ShowsSecret { what, input: input_name });
    for step in steps.into_iter().flatten().map(|step| program.locate(step as usize)) {
        if (step.file(), step.line()) != (own_line.0.as_str(), own_line.1) {
            fault = fault.noting(step, "the secret passes through here");
        }
    }
    fault.noting(program.locate(input), "the secret comes in here").into()
}
