//! Prints the IR as it stands before registers are allocated.

use std::fmt::{self, Write};

use juliet_diagnostic::printable;
use juliet_jal::{Header, Opcode, Quoted};

use super::{Lowered, method_names, quoted};
use crate::ir::Kind;
use crate::program::{MethodId, Program};
use crate::sources::Sources;

pub fn ir<'p>(
    source: &Sources,
    program: &Program,
    header: &Header,
    methods: impl Iterator<Item = (MethodId, Lowered<'p>)>,
) -> Result<String, fmt::Error> {
    let (names, mut text, mut latest_line) = (method_names(program), header.to_string(), 0);
    let mut mark_line = |text: &mut String, line| {
        let (latest, (file, number)) = (std::mem::replace(&mut latest_line, line), source.line(line));
        if !std::ptr::eq(source.line(latest).0, file) {
            writeln!(text, ".file {}", Quoted(file.name()))?;
        }
        if latest == line {
            Ok(())
        } else {
            writeln!(text, ".line {number:<22}# {}", printable(quoted(file, number)))
        }
    };
    for (id, method) in methods {
        writeln!(text, "\n{}:", names[id])?;
        mark_line(&mut text, source.line_of(program.methods[id].span.start))?;
        let function = match method {
            Lowered::Code(function) => function,
            Lowered::Dispatch(targets) => {
                targets
                    .iter()
                    .try_for_each(|&(tag, target)| writeln!(text, "    from tag {tag}: {}", names[target]))?;
                continue;
            }
        };
        for instruction in &function.code {
            let name = match instruction.kind {
                Kind::Label(label) => {
                    writeln!(text, "{label}:")?;
                    continue;
                }
                Kind::Machine(opcode) => opcode.mnemonic().into(),
                Kind::Memory(opcode, offset) => format!("{} +{offset}", opcode.mnemonic()),
                Kind::Jump(label) => format!("jmp {label}"),
                Kind::Branch(test, label) => format!("{} {label}", Opcode::Branch(test).mnemonic()),
                Kind::Parameter(index) => format!("parameter {index}"),
                Kind::Argument => "argument".into(),
                Kind::Call(callee) => format!("call {}", names[callee]),
                Kind::Return => "return".into(),
                Kind::Trap(message) => format!("trap {}", Quoted(message)),
                Kind::Throw(text) => format!("throw {}", Quoted(&function.texts[text as usize])),
                Kind::Input(text) => format!("input {}", Quoted(&function.texts[text as usize])),
                Kind::Spill(slot) => format!("spill {slot}"),
                Kind::Reload(slot) => format!("reload {slot}"),
            };
            mark_line(&mut text, instruction.line)?;
            let result = instruction.result.map(|result| format!("{result} = ")).unwrap_or_default();
            let operands: Vec<_> =
                instruction.operands().iter().map(|operand| format!(" {operand}")).collect();
            writeln!(text, "    {result}{name}{}", operands.join(","))?;
        }
    }
    Ok(text)
}
