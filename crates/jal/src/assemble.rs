//! Turns JAL text into a program, reporting every faulty line.

use std::collections::{HashMap, HashSet};

use juliet_diagnostic::{Diagnostic, Hint, Setting, Source};
use juliet_params::WordSize;

use crate::operands::{self, Written};
use crate::token::{self, Mistake, Token};
use crate::{
    Definition, Header, Instruction, Label, Opcode, Operand, OperandKind, Operation, Origin, Program,
    Register, Section,
};

/// The longest text that the assembler takes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
const MAX_ERRORS: usize = 50;

/// What the user asked for outside the text. A directive that says otherwise is an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// K, the bits in an encrypted word.
    pub word_size: Option<WordSize>,
    /// N, the bits in a plaintext word.
    pub int_size: Option<WordSize>,
    /// How many registers, apart from `zero`, the program may name.
    pub registers: Option<u32>,
}

/// Assembles `source`, or gives its errors in the order of their lines.
pub fn assemble(source: &Source, settings: Settings) -> Result<Program, Vec<Diagnostic>> {
    let refuse = |message: String| Err(vec![Diagnostic::error(message).at(source.locate_line(1))]);
    if source.text().len() > MAX_SOURCE_BYTES {
        return refuse(format!("this program is longer than the limit of {} MiB", MAX_SOURCE_BYTES >> 20));
    }
    let mut assembler = Assembler { settings, ..Assembler::default() };
    let (mut offset, mut tokens) = (0, Vec::new());
    for (text, line) in source.text().split('\n').zip(1..) {
        tokens.clear();
        token::split(text, offset, &mut tokens);
        offset += text.len() + 1;
        if let Err(mistake) = assembler.line(&tokens, line) {
            assembler.report(mistake);
        }
    }
    assembler.finish().map_err(|mistakes| {
        let describe = |Mistake { span, message, hint }| Diagnostic {
            hint,
            ..Diagnostic::error(message).at(source.locate(span))
        };
        mistakes.into_iter().map(describe).collect()
    })
}

/// An instruction whose labels and widths are not yet known.
struct Draft<'a> {
    definition: &'static Definition,
    mnemonic: Token<'a>,
    operands: Vec<Written<'a>>,
    origin: Option<Origin>,
    line: u32,
}

#[derive(Default)]
struct Assembler<'a> {
    settings: Settings,
    word_size: Option<WordSize>,
    int_size: Option<WordSize>,
    signed: bool,
    watch: bool,
    mixed: bool,
    interface: Option<String>,
    reserved: Option<u32>,
    files: Vec<String>,
    file_indexes: HashMap<String, u32>,
    /// The one that `.line` speaks of.
    file: Option<u32>,
    origin: Option<Origin>,
    drafts: Vec<Draft<'a>>,
    labels: Vec<Label>,
    label_indexes: HashMap<&'a str, u32>,
    registers: HashSet<Register>,
    mistakes: Vec<Mistake>,
}

impl<'a> Assembler<'a> {
    fn report(&mut self, mistake: Mistake) {
        if self.mistakes.len() < MAX_ERRORS {
            self.mistakes.push(mistake);
        }
    }

    fn line(&mut self, mut tokens: &[Token<'a>], line: u32) -> Result<(), Mistake> {
        while let [name, Token { text: ":", .. }, rest @ ..] = tokens {
            self.label(*name)?;
            tokens = rest;
        }
        let Some((&mnemonic, rest)) = tokens.split_first() else { return Ok(()) };
        if mnemonic.text.starts_with('.') {
            return self.directive(mnemonic, rest);
        }
        let definition = Definition::named(mnemonic.text)
            .or_else(|| Definition::named(&mnemonic.text.to_ascii_lowercase()))
            .ok_or_else(|| unknown_instruction(mnemonic, rest))?;
        let operands = operands::read(definition, mnemonic, rest)?;
        self.drafts.push(Draft { definition, mnemonic, operands, origin: self.origin, line });
        Ok(())
    }

    fn label(&mut self, name: Token<'a>) -> Result<(), Mistake> {
        if !name.is_name() {
            let hint = "a label is made of letters, digits, `_`, `.` and `$`, and starts with no digit";
            return Err(name.expected("a label").hint(hint));
        }
        if Register::named(name.text).is_some() {
            return Err(name.mistake(format!("`{}` is a register, so it cannot be a label", name.text)));
        }
        if self.label_indexes.insert(name.text, self.labels.len() as u32).is_some() {
            return Err(name.mistake(format!("the label `{}` is defined twice", name.text)));
        }
        self.labels.push(Label { name: name.text.to_owned(), position: self.drafts.len() as u32 });
        Ok(())
    }

    fn directive(&mut self, name: Token, rest: &[Token]) -> Result<(), Mistake> {
        let argument = || match rest {
            &[argument] => Ok(argument),
            _ => Err(name.mistake(format!("`{}` takes one operand", name.text))),
        };
        match name.text {
            ".word" => {
                let size = size(argument()?, self.settings.word_size, Setting::WordSize)?;
                set_once(&mut self.word_size, size, name)
            }
            ".int" => {
                let size = size(argument()?, self.settings.int_size, Setting::IntSize)?;
                set_once(&mut self.int_size, size, name)
            }
            ".reserve" => set_once(&mut self.reserved, argument()?.count()?, name),
            ".interface" => set_once(&mut self.interface, argument()?.string()?, name),
            ".file" => {
                let index = self.file_indexes.entry(argument()?.string()?).or_insert_with_key(|file| {
                    self.files.push(file.clone());
                    self.files.len() as u32 - 1
                });
                self.file = Some(*index);
                Ok(())
            }
            ".line" => {
                let file = self.file.ok_or_else(|| name.mistake("`.line` needs a `.file` before it"))?;
                self.origin = Some(argument()?.count()?).filter(|&line| line > 0).map(|line| Origin { file, line });
                Ok(())
            }
            ".watch" => switch_on(&mut self.watch, name, rest),
            ".signed" => switch_on(&mut self.signed, name, rest),
            ".mixed" => switch_on(&mut self.mixed, name, rest),
            _ => Err(name
                .mistake(format!("there is no directive `{}`", name.text))
                .hint("the directives are .word, .int, .signed, .watch, .mixed, .interface, .reserve, .file and .line")),
        }
    }

    fn finish(mut self) -> Result<Program, Vec<Mistake>> {
        let word_size = self.word_size.or(self.settings.word_size).unwrap_or(WordSize::DEFAULT);
        let mut program = Program {
            header: Header {
                word_size,
                int_size: self.int_size.or(self.settings.int_size).unwrap_or(word_size),
                signed: self.signed,
                watch: self.watch,
                reserved: self.reserved.unwrap_or(0).into(),
                mixed: self.mixed,
                interface: self.interface.take(),
                file: self.files.first().cloned(),
            },
            files: std::mem::take(&mut self.files),
            instructions: Vec::with_capacity(self.drafts.len()),
            labels: std::mem::take(&mut self.labels),
            messages: Vec::new(),
            lines: self.drafts.iter().map(|draft| draft.line).collect(),
        };
        for draft in std::mem::take(&mut self.drafts) {
            match self.resolve(draft, &mut program) {
                Ok(instruction) => program.instructions.push(instruction),
                Err(mistake) => self.report(mistake),
            }
        }
        if self.mistakes.is_empty() && program.instructions.is_empty() {
            self.report(Mistake {
                span: 0..0,
                message: "this program has no instructions".into(),
                hint: None,
            });
        }
        if self.mixed && program.header.word_size != program.header.int_size {
            let message = "`.mixed` needs plaintext and encrypted words of one size".into();
            self.report(Mistake { span: 0..0, message, hint: None });
        }
        self.mistakes.sort_by_key(|mistake| mistake.span.start);
        if self.mistakes.is_empty() { Ok(program) } else { Err(self.mistakes) }
    }

    fn resolve(&mut self, draft: Draft, program: &mut Program) -> Result<Instruction, Mistake> {
        let Draft { definition, mnemonic, origin, .. } = draft;
        if definition.section == Section::Mixed && !self.mixed {
            return Err(mnemonic.mistake(format!("`{}` needs the directive `.mixed`", mnemonic.text)));
        }
        let jumps = definition.operands.last() == Some(&OperandKind::Target);
        let mut operands = Vec::with_capacity(draft.operands.len());
        for written in draft.operands {
            let operand = match written {
                Written::Ready(operand) => operand,
                Written::Message(message) => {
                    program.messages.push(message);
                    Operand::Message(program.messages.len() as u32 - 1)
                }
                Written::Label(name) => (self.label_indexes.get(name.text).copied().map(Operand::Label))
                    .ok_or_else(|| name.mistake(format!("there is no label `{}`", name.text)))?,
            };
            if let Operand::Register(register) = operand {
                self.count_register(register, mnemonic)?;
            }
            operands.push(operand);
        }
        let count = program.lines.len() as i64;
        match (definition.opcode, &operands[..]) {
            (_, &[.., Operand::Immediate(target)]) if jumps && !(0..count).contains(&target) => {
                let message = format!("there is no instruction {target}: they run from 0 to {}", count - 1);
                return Err(mnemonic.mistake(message).hint("jump to a label"));
            }
            (Opcode::Plain(operation), _) => {
                check_field(operation, &operands, program.header.int_size.bits(), mnemonic)?
            }
            (Opcode::Encrypted(operation), _) => {
                check_field(operation, &operands, program.header.word_size.bits(), mnemonic)?
            }
            _ => {}
        }
        Ok(Instruction { opcode: definition.opcode, operands, origin })
    }

    fn count_register(&mut self, register: Register, mnemonic: Token) -> Result<(), Mistake> {
        let Some(limit) = self.settings.registers else { return Ok(()) };
        if register != Register::ZERO
            && self.registers.insert(register)
            && self.registers.len() - 1 == limit as usize
        {
            let message = format!("`{register}` is one register too many for a register file of {limit}");
            return Err(mnemonic
                .mistake(message)
                .hint(Hint::about([Setting::Registers], "allow more registers")));
        }
        Ok(())
    }
}

fn unknown_instruction(mnemonic: Token, rest: &[Token]) -> Mistake {
    let mistake = mnemonic.mistake(format!("there is no instruction `{}`", mnemonic.text));
    match mnemonic.text.strip_prefix('e').and_then(Definition::named) {
        Some(plain) => mistake.hint(format!("`{}` has no encrypted form", plain.names[0])),
        None if rest.is_empty() => mistake.hint("a label ends in a colon"),
        None => mistake,
    }
}

fn size(argument: Token, asked: Option<WordSize>, setting: Setting) -> Result<WordSize, Mistake> {
    let size =
        argument.count().ok().and_then(WordSize::new).ok_or_else(|| argument.expected(WordSize::CHOICES))?;
    match asked.filter(|&asked| asked != size) {
        None => Ok(size),
        Some(asked) => Err(argument
            .mistake(format!(
                "this program is written for {size} bits, which contradicts the {asked} asked for"
            ))
            .hint(Hint::about([setting], "ask for no size, or compile the program again with it"))),
    }
}

fn switch_on(setting: &mut bool, name: Token, rest: &[Token]) -> Result<(), Mistake> {
    *setting = true;
    rest.first().map_or(Ok(()), |extra| Err(extra.mistake(format!("`{}` takes no operand", name.text))))
}

fn set_once<T: PartialEq>(setting: &mut Option<T>, value: T, name: Token) -> Result<(), Mistake> {
    if setting.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(name.mistake(format!("this contradicts an earlier `{}`", name.text)));
    }
    *setting = Some(value);
    Ok(())
}

fn check_field(
    operation: Operation,
    operands: &[Operand],
    bits: u32,
    mnemonic: Token,
) -> Result<(), Mistake> {
    match (operation, operands) {
        (
            Operation::ClearField | Operation::InsertField,
            &[.., Operand::Immediate(low), Operand::Immediate(width)],
        ) if width == 0 || low + width > bits.into() => {
            Err(mnemonic
                .mistake(format!("a word of {bits} bits has no field of {width} bits from bit {low}")))
        }
        (Operation::SignExtend, &[.., Operand::Immediate(width)]) if width == 0 || width > bits.into() => {
            Err(mnemonic.mistake(format!("a word of {bits} bits has no field of {width} bits")))
        }
        _ => Ok(()),
    }
}
