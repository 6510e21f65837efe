//! Allocates each method's registers, and writes it as JAL.
//!
//! The caller pushes the arguments, and pops the result from where the first one lay. The callee saves the
//! registers that it uses, and keeps its spilled values above them.

use cranelift_entity::SecondaryMap;
use juliet_jal::{Argument, Builder, Header, Opcode, Operation, Register, put};
use rustc_hash::FxHashMap;

use super::joins::joins;
use super::{Lowered, method_names, quoted};
use crate::allocate::allocate;
use crate::ir::{Function, Instruction, Kind, Operand};
use crate::program::{MethodId, Program};
use crate::sources::Sources;

pub fn jal<'p>(
    source: &Sources,
    program: &Program,
    header: &Header,
    methods: impl Iterator<Item = (MethodId, Lowered<'p>)>,
    registers: u32,
) -> String {
    let mut writer =
        Writer { source, program, names: method_names(program), first_label: 0, jal: Builder::new(header) };
    for (id, method) in methods {
        writer.jal.gap();
        writer.jal.label(&writer.names[id]);
        writer.mark_line(source.line_of(program.methods[id].span.start));
        match method {
            Lowered::Code(function) => writer.method(id, function, registers),
            Lowered::Dispatch(targets) => writer.dispatcher(id, targets),
        }
    }
    writer.jal.finish()
}

/// After allocation, a value's number is that of its register.
fn argument(operand: Operand) -> Argument<'static> {
    match operand {
        Operand::Value(value) => register(value.as_u32()).into(),
        Operand::Constant(constant) => constant.into(),
    }
}

fn register(number: u32) -> Register {
    Register::nth(number as usize)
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

struct Writer<'p> {
    source: &'p Sources,
    program: &'p Program,
    names: SecondaryMap<MethodId, String>,
    /// The number of the current method's first label.
    first_label: u32,
    jal: Builder,
}

impl Writer<'_> {
    fn mark_line(&mut self, line: u32) {
        let (file, line) = self.source.line(line);
        self.jal.file(file.name());
        self.jal.origin(line, || Some(quoted(file, line)));
    }

    /// The name of one of the current method's labels.
    fn label(&self, number: u32) -> String {
        format!("L{}", self.first_label + number)
    }

    fn adjust_stack(&mut self, opcode: Opcode, words: u32) {
        if words > 0 {
            put!(self.jal, opcode, words);
        }
    }

    fn method(&mut self, id: MethodId, mut function: Function, registers: u32) {
        let (labels, parameters, texts) =
            (function.labels, function.parameters, std::mem::take(&mut function.texts));
        let allocated = allocate(function, registers);
        let joins = if self.program.entry.is_some() { joins(&allocated) } else { FxHashMap::default() };
        let saved = if id == self.program.main { 0 } else { allocated.registers };
        let mut frame = Frame { pushed: 0, slots: allocated.slots, saved, parameters };
        (0..saved).for_each(|number| put!(self.jal, Opcode::Push, register(number)));
        self.adjust_stack(Opcode::Enter, frame.slots);
        let (exit, mut jumps_to_exit) = (self.label(labels), false);
        for (position, instruction) in allocated.code.iter().enumerate() {
            self.instruction(instruction, &mut frame, &texts);
            if let Some(&dead) = joins.get(&position) {
                put!(self.jal, Opcode::Join, dead, frame.slots);
            }
            if instruction.kind == Kind::Return && position + 1 < allocated.code.len() {
                put!(self.jal, Opcode::Jump, &*exit);
                jumps_to_exit = true;
            }
        }
        if jumps_to_exit {
            self.jal.label(&exit);
        }
        if allocated.code.iter().any(|instruction| instruction.kind == Kind::Return) {
            self.adjust_stack(Opcode::Leave, frame.slots);
            (0..saved).rev().for_each(|number| put!(self.jal, Opcode::Pop, register(number)));
            put!(self.jal, Opcode::Return);
        }
        self.first_label += labels + 1;
    }

    fn instruction(&mut self, instruction: &Instruction, frame: &mut Frame, texts: &[String]) {
        if let Kind::Label(label) = instruction.kind {
            return self.jal.label(&self.label(label.as_u32()));
        }
        if instruction.as_copy().is_some_and(|(to, from)| to == from) {
            return;
        }
        self.mark_line(instruction.line);
        let operands =
            instruction.result.map(Operand::Value).into_iter().chain(instruction.operands().iter().copied());
        let operands: Vec<_> = operands.map(argument).collect();
        match (instruction.kind, &operands[..]) {
            (Kind::Machine(opcode), all) => self.jal.put(opcode, all),
            // The only constant address is 0: null, or the base of the static fields.
            (Kind::Memory(opcode, offset), &[value, Argument::Number(_)]) => {
                put!(self.jal, opcode, value, offset, Register::ZERO)
            }
            (Kind::Memory(opcode, offset), &[value, base]) => put!(self.jal, opcode, value, offset, base),
            (Kind::Jump(label), []) => put!(self.jal, Opcode::Jump, &*self.label(label.as_u32())),
            (Kind::Branch(test, label), &[a, b]) => {
                put!(self.jal, Opcode::Branch(test), a, b, &*self.label(label.as_u32()))
            }
            (Kind::Parameter(index), &[to]) => put!(self.jal, Opcode::Peek, to, frame.parameter(index)),
            (Kind::Reload(slot), &[to]) => put!(self.jal, Opcode::Peek, to, frame.pushed + slot.as_u32()),
            (Kind::Spill(slot), &[from]) => put!(self.jal, Opcode::Poke, from, frame.pushed + slot.as_u32()),
            (Kind::Argument, &[value]) => {
                frame.pushed += 1;
                put!(self.jal, Opcode::Push, value);
            }
            (Kind::Call(callee), result) => {
                self.call(callee, std::mem::take(&mut frame.pushed), result.first().copied())
            }
            (Kind::Return, &[value]) => put!(self.jal, Opcode::Poke, value, frame.parameter(0)),
            (Kind::Return, []) => {}
            (Kind::Trap(message), []) => put!(self.jal, Opcode::Trap, Argument::Message(message)),
            (Kind::Throw(text), []) => {
                // In eJava only the library throws, and that stops the machine.
                let opcode = if self.program.entry.is_some() { Opcode::Throw } else { Opcode::Trap };
                put!(self.jal, opcode, Argument::Message(&texts[text as usize]))
            }
            (Kind::Input(text), &[to, min, max]) => {
                put!(self.jal, Opcode::Input, to, min, max, Argument::Message(&texts[text as usize]))
            }
            _ => unreachable!("malformed IR: {instruction:?}"),
        }
    }

    fn call(&mut self, callee: MethodId, arguments: u32, result: Option<Argument>) {
        let words = arguments.max(result.is_some().into());
        self.adjust_stack(Opcode::Enter, words - arguments);
        put!(self.jal, Opcode::Call, &*self.names[callee]);
        self.adjust_stack(Opcode::Leave, words - u32::from(result.is_some()));
        if let Some(result) = result {
            put!(self.jal, Opcode::Pop, result);
        }
    }

    /// A virtual call: finds the target by the object's tag and jumps to it, leaving the arguments in place.
    fn dispatcher(&mut self, id: MethodId, targets: &[(u32, MethodId)]) {
        let tag = register(0);
        put!(self.jal, Opcode::Push, tag);
        put!(self.jal, Opcode::Peek, tag, self.program.methods[id].parameters);
        put!(self.jal, Opcode::Load, tag, 0, tag);
        self.search(tag, targets);
    }

    fn search(&mut self, tag: Register, targets: &[(u32, MethodId)]) {
        if let [(_, target)] = *targets {
            put!(self.jal, Opcode::Pop, tag);
            return put!(self.jal, Opcode::Jump, &*self.names[target]);
        }
        let ((lower, upper), label) = (targets.split_at(targets.len() / 2), self.label(0));
        self.first_label += 1;
        put!(self.jal, Opcode::Branch(Operation::GreaterOrEqualSigned), tag, upper[0].0, &*label);
        self.search(tag, lower);
        self.jal.label(&label);
        self.search(tag, upper);
    }
}
