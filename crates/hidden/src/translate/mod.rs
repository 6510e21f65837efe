//! Translates JAL for the processor. Every value is a secret word there, so `add` and `eadd` are alike.

mod arithmetic;
mod code;
mod layout;
mod routines;
mod select;

use juliet_diagnostic::{Diagnostic, Hint, Location, Setting, Source};
use juliet_jal::{Opcode, Operand, Origin, Program};

use self::code::{Code, Label, ZERO};
use self::select::Selector;
use crate::instruction::Event;
use crate::{Image, Shape};

/// The inputs of a program, in words of K bits. Both go into its RAM, so both are secret.
#[derive(Clone, Copy, Default)]
pub struct Tapes<'a> {
    /// What `pread` reads.
    pub public: &'a [u64],
    /// What `eread` reads.
    pub private: &'a [u64],
}

/// Makes the image of a program that was assembled from `text`, which is JAL or what it was compiled from.
///
/// # Panics
/// If the shape's words are not the program's.
pub fn translate(program: &Program, text: &Source, tapes: Tapes, shape: Shape) -> Result<Image, Diagnostic> {
    let (word_bits, end) = (program.header.word_size.bits(), program.instructions.len());
    assert_eq!(word_bits, shape.word_bits());
    if program.header.mixed {
        return Err(Diagnostic::error(format!("{}: a program under `.mixed` cannot be hidden", text.name())));
    }
    if program.header.int_size != program.header.word_size {
        let message = format!(
            "{}: its plaintext words have {} bits, but in a hidden program all words have {word_bits}",
            text.name(),
            program.header.int_size
        );
        return Err(Diagnostic::error(message).hint(Hint::about(
            [Setting::Hiding],
            "compile it as hidden, and leave the plaintext word size unset",
        )));
    }
    let locate = |position: usize| {
        let Some(Origin { file, line }) = program.instructions[position].origin else {
            return text.locate_line(program.lines[position]);
        };
        let file = &program.files[file as usize];
        match text.line_text(line).filter(|_| file == text.name()) {
            Some(quoted) => Location::with_text(file, line, quoted),
            None => Location::new(file, line),
        }
    };

    let mut selector = Selector::new(program, Code::new(word_bits));
    for (position, instruction) in program.instructions.iter().enumerate() {
        selector.code.position = Some(position);
        selector.code.place(Label::Position(position));
        selector.select(instruction).map_err(|cause| Diagnostic::error(cause).at(locate(position)))?;
    }
    let mut code = selector.code;
    code.place(Label::Position(end));
    if may_run_off_the_end(program) {
        code.require(ZERO, Event::NoAnswer);
    }
    code.position = None;
    code.append_routines();
    layout::lay_out(&code, program, tapes, shape, &locate)
        .map_err(|error| Diagnostic { message: format!("{}: {}", text.name(), error.message), ..error })
}

fn may_run_off_the_end(program: &Program) -> bool {
    use Opcode::*;
    let end = program.instructions.len();
    let is_number_of_end = |instruction: &juliet_jal::Instruction| {
        matches!(instruction.opcode, Jump | JumpIf | Call | Branch(_))
            && instruction.operands.last() == Some(&Operand::Immediate(end as i64))
    };
    !program
        .instructions
        .last()
        .is_some_and(|last| matches!(last.opcode, Jump | Return | Halt | Trap | Answer | AnswerSigned))
        || program.labels.iter().any(|label| label.position as usize == end)
        || program.instructions.iter().any(is_number_of_end)
}
