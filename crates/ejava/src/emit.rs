//! Writes JAL, or the IR, as text.
//!
//! The caller pushes the arguments, and pops the result from where the first one lay. The callee saves the
//! registers that it uses, and keeps its spilled values above them.

use std::fmt::{self, Write};

use cranelift_entity::SecondaryMap;
use juliet_diagnostic::{Source, printable};
use juliet_jal::{Opcode, Quoted};
use rustc_hash::FxHashMap;

use crate::Dialect;
use crate::allocate::Allocated;
use crate::ir::{Function, Instruction, Kind, Operand};
use crate::program::{MethodId, Program};
use crate::types::Widths;

/// How much of a source line is quoted in a comment.
const COMMENT_BYTES: usize = 100;

/// An operand whose value is the number of a register.
struct Register(Operand);

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Operand::Value(register) => write!(out, "t{}", register.as_u32()),
            Operand::Constant(constant) => constant.fmt(out),
        }
    }
}

/// Where things lie on the stack, counted from its top.
struct Frame {
    /// How many arguments are pushed for the next call.
    pushed: u32,
    slots: u32,
    saved: u32,
    parameters: u32,
}

impl Frame {
    fn parameter(&self, index: u32) -> u32 {
        self.pushed + self.slots + self.saved + self.parameters.max(1) - 1 - index
    }
}

pub struct Writer<'p> {
    source: &'p Source,
    program: &'p Program,
    names: SecondaryMap<MethodId, String>,
    /// The number of the current method's first label.
    first_label: u32,
    line: u32,
    pub text: String,
}

impl<'p> Writer<'p> {
    pub fn new(source: &'p Source, program: &'p Program) -> Self {
        let (mut names, mut namesakes) = (SecondaryMap::new(), FxHashMap::default());
        for (id, method) in &program.methods {
            let count = namesakes.entry(&method.name).and_modify(|count| *count += 1).or_insert(1);
            names[id] = if *count == 1 { method.name.clone() } else { format!("{}.{count}", method.name) };
        }
        Self { source, program, names, first_label: 0, line: 0, text: String::new() }
    }

    pub fn header(&mut self, widths: Widths, dialect: Dialect) -> fmt::Result {
        writeln!(self.text, ".word {}\n.int {}\n.signed", widths.word, widths.int)?;
        if dialect != Dialect::Hidden {
            writeln!(self.text, ".watch")?;
        }
        if self.program.static_words > 1 {
            writeln!(self.text, ".reserve {}", self.program.static_words)?;
        }
        writeln!(self.text, ".file {}", Quoted(self.source.name()))
    }

    fn mark_line(&mut self, line: u32) -> fmt::Result {
        if std::mem::replace(&mut self.line, line) == line {
            return Ok(());
        }
        let text = self.source.line_text(line).unwrap_or_default();
        let indent = text.bytes().take(COMMENT_BYTES).take_while(u8::is_ascii_whitespace).count();
        let quoted = &text[indent..text.floor_char_boundary(indent + COMMENT_BYTES)];
        writeln!(self.text, ".line {line:<22}# {}", printable(quoted.trim_end()))
    }

    fn begin(&mut self, id: MethodId) -> fmt::Result {
        writeln!(self.text, "\n{}:", self.names[id])?;
        self.mark_line(self.source.line_of(self.program.methods[id].span.start))
    }

    fn put(&mut self, opcode: Opcode, operands: impl fmt::Display) -> fmt::Result {
        writeln!(self.text, "    {} {operands}", opcode.mnemonic())
    }

    fn adjust_stack(&mut self, opcode: Opcode, words: u32) -> fmt::Result {
        if words == 0 { Ok(()) } else { self.put(opcode, words) }
    }

    pub fn method(&mut self, id: MethodId, allocated: &Allocated, labels: u32) -> fmt::Result {
        let saved = if id == self.program.main { 0 } else { allocated.registers };
        let parameters = self.program.methods[id].parameters;
        let mut frame = Frame { pushed: 0, slots: allocated.slots, saved, parameters };
        self.begin(id)?;
        (0..saved).try_for_each(|register| self.put(Opcode::Push, format_args!("t{register}")))?;
        self.adjust_stack(Opcode::Enter, frame.slots)?;
        let (exit, mut jumps_to_exit) = (self.first_label + labels, false);
        for (position, instruction) in allocated.code.iter().enumerate() {
            self.instruction(instruction, &mut frame)?;
            if instruction.kind == Kind::Return && position + 1 < allocated.code.len() {
                self.put(Opcode::Jump, format_args!("L{exit}"))?;
                jumps_to_exit = true;
            }
        }
        if jumps_to_exit {
            writeln!(self.text, "L{exit}:")?;
        }
        if allocated.code.iter().any(|instruction| instruction.kind == Kind::Return) {
            self.adjust_stack(Opcode::Leave, frame.slots)?;
            (0..saved).rev().try_for_each(|register| self.put(Opcode::Pop, format_args!("t{register}")))?;
            writeln!(self.text, "    {}", Opcode::Return.mnemonic())?;
        }
        self.first_label = exit + 1;
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction, frame: &mut Frame) -> fmt::Result {
        if let Kind::Label(label) = instruction.kind {
            return writeln!(self.text, "L{}:", self.first_label + label.as_u32());
        }
        if instruction.as_copy().is_some_and(|(to, from)| to == from) {
            return Ok(());
        }
        self.mark_line(instruction.line)?;
        let operands =
            instruction.result.map(Operand::Value).into_iter().chain(instruction.operands().iter().copied());
        let operands: Vec<_> = operands.map(Register).collect();
        let first_label = self.first_label;
        match (instruction.kind, &operands[..]) {
            (Kind::Machine(opcode), all) => {
                write!(self.text, "    {}", opcode.mnemonic())?;
                for (index, operand) in all.iter().enumerate() {
                    write!(self.text, "{} {operand}", if index == 0 { "" } else { "," })?;
                }
                writeln!(self.text)
            }
            // The only constant address is 0: null, or the base of the static fields.
            (Kind::Memory(opcode, offset), [value, Register(Operand::Constant(_))]) => {
                self.put(opcode, format_args!("{value}, {offset}(zero)"))
            }
            (Kind::Memory(opcode, offset), [value, base]) => {
                self.put(opcode, format_args!("{value}, {offset}({base})"))
            }
            (Kind::Jump(label), []) => {
                self.put(Opcode::Jump, format_args!("L{}", first_label + label.as_u32()))
            }
            (Kind::Branch(test, label), [a, b]) => {
                self.put(Opcode::Branch(test), format_args!("{a}, {b}, L{}", first_label + label.as_u32()))
            }
            (Kind::Parameter(index), [to]) => {
                self.put(Opcode::Peek, format_args!("{to}, {}", frame.parameter(index)))
            }
            (Kind::Reload(slot), [to]) => {
                self.put(Opcode::Peek, format_args!("{to}, {}", frame.pushed + slot.as_u32()))
            }
            (Kind::Spill(slot), [from]) => {
                self.put(Opcode::Poke, format_args!("{from}, {}", frame.pushed + slot.as_u32()))
            }
            (Kind::Argument, [value]) => {
                frame.pushed += 1;
                self.put(Opcode::Push, value)
            }
            (Kind::Call(callee), result) => {
                self.call(callee, std::mem::take(&mut frame.pushed), result.first())
            }
            (Kind::Return, [value]) => {
                self.put(Opcode::Poke, format_args!("{value}, {}", frame.parameter(0)))
            }
            (Kind::Return, []) => Ok(()),
            (Kind::Trap(message), []) => self.put(Opcode::Trap, Quoted(message)),
            _ => unreachable!("malformed IR: {instruction:?}"),
        }
    }

    fn call(&mut self, callee: MethodId, arguments: u32, result: Option<&Register>) -> fmt::Result {
        let words = arguments.max(result.is_some().into());
        self.adjust_stack(Opcode::Enter, words - arguments)?;
        writeln!(self.text, "    {} {}", Opcode::Call.mnemonic(), self.names[callee])?;
        self.adjust_stack(Opcode::Leave, words - u32::from(result.is_some()))?;
        result.map_or(Ok(()), |result| self.put(Opcode::Pop, result))
    }

    /// A virtual call: finds the target by the object's tag and jumps to it, leaving the arguments in place.
    pub fn dispatcher(&mut self, id: MethodId, targets: &[(u32, MethodId)]) -> fmt::Result {
        self.begin(id)?;
        self.put(Opcode::Push, "t0")?;
        self.put(Opcode::Peek, format_args!("t0, {}", self.program.methods[id].parameters))?;
        self.put(Opcode::Load, "t0, 0(t0)")?;
        self.search(targets)
    }

    fn search(&mut self, targets: &[(u32, MethodId)]) -> fmt::Result {
        if let [(_, target)] = *targets {
            self.put(Opcode::Pop, "t0")?;
            return writeln!(self.text, "    {} {}", Opcode::Jump.mnemonic(), self.names[target]);
        }
        let ((lower, upper), label) = (targets.split_at(targets.len() / 2), self.first_label);
        self.first_label += 1;
        let at_least = Opcode::Branch(juliet_jal::Operation::GreaterOrEqualSigned);
        self.put(at_least, format_args!("t0, {}, L{label}", upper[0].0))?;
        self.search(lower)?;
        writeln!(self.text, "L{label}:")?;
        self.search(upper)
    }

    pub fn ir(&mut self, id: MethodId, function: &Function) -> fmt::Result {
        self.begin(id)?;
        for instruction in &function.code {
            let name = match instruction.kind {
                Kind::Label(label) => {
                    writeln!(self.text, "{label}:")?;
                    continue;
                }
                Kind::Machine(opcode) => opcode.mnemonic().into(),
                Kind::Memory(opcode, offset) => format!("{} +{offset}", opcode.mnemonic()),
                Kind::Jump(label) => format!("jmp {label}"),
                Kind::Branch(test, label) => format!("{} {label}", Opcode::Branch(test).mnemonic()),
                Kind::Parameter(index) => format!("parameter {index}"),
                Kind::Argument => "argument".into(),
                Kind::Call(callee) => format!("call {}", self.names[callee]),
                Kind::Return => "return".into(),
                Kind::Trap(message) => format!("trap {}", Quoted(message)),
                Kind::Spill(slot) => format!("spill {slot}"),
                Kind::Reload(slot) => format!("reload {slot}"),
            };
            self.mark_line(instruction.line)?;
            let result = instruction.result.map(|result| format!("{result} = ")).unwrap_or_default();
            let operands: Vec<_> =
                instruction.operands().iter().map(|operand| format!(" {operand}")).collect();
            writeln!(self.text, "    {result}{name}{}", operands.join(","))?;
        }
        Ok(())
    }

    pub fn dispatcher_ir(&mut self, id: MethodId, targets: &[(u32, MethodId)]) -> fmt::Result {
        self.begin(id)?;
        targets
            .iter()
            .try_for_each(|&(tag, target)| writeln!(self.text, "    from tag {tag}: {}", self.names[target]))
    }
}
