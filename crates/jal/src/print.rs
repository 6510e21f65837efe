//! Prints programs, and the tables of the reference page.

use std::fmt::{self, Write};

use crate::{Definition, Instruction, Opcode, Operand, OperandKind, Program, Section, definitions};

/// Prints text as a JAL string: in quotes, with whatever could break the line escaped.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = self.0.replace('\\', "\\\\").replace('"', "\\\"");
        write!(formatter, "\"{}\"", juliet_diagnostic::printable(&escaped))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, ".word {}\n.int {}", self.word_bits, self.int_bits)?;
        if self.signed {
            writeln!(out, ".signed")?;
        }
        if self.watch {
            writeln!(out, ".watch")?;
        }
        if self.reserved > 0 {
            writeln!(out, ".reserve {}", self.reserved)?;
        }
        if let Some(file) = &self.file {
            writeln!(out, ".file {}", Quoted(file))?;
        }
        let (mut labels, mut origin) = (self.labels.iter().peekable(), None);
        for (instruction, position) in self.instructions.iter().zip(0..) {
            while let Some(label) = labels.next_if(|label| label.position == position) {
                writeln!(out, "{}:", label.name)?;
            }
            if instruction.origin != origin {
                origin = instruction.origin;
                writeln!(out, ".line {}", origin.unwrap_or(0))?;
            }
            self.write_instruction(instruction, out)?;
        }
        labels.try_for_each(|label| writeln!(out, "{}:", label.name))
    }
}

impl Program {
    fn write_instruction(&self, instruction: &Instruction, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let definition = instruction.opcode.definition();
        write!(out, "    {}", definition.names[0])?;
        for (position, operand) in instruction.operands.iter().enumerate() {
            let is_base = position > 0 && definition.operands[position - 1] == OperandKind::Memory;
            match operand {
                Operand::Register(base) if is_base => write!(out, "({base})")?,
                _ => {
                    out.write_str(if position == 0 { " " } else { ", " })?;
                    self.write_operand(*operand, out)?;
                }
            }
        }
        out.write_char('\n')
    }

    fn write_operand(&self, operand: Operand, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match operand {
            Operand::Register(register) => write!(out, "{register}"),
            Operand::Immediate(value) => write!(out, "{value}"),
            Operand::Label(index) => out.write_str(&self.labels[index as usize].name),
            Operand::Message(index) => write!(out, "{}", Quoted(&self.messages[index as usize])),
        }
    }
}

impl Definition {
    /// How the instruction is written, such as `add d, a, b`.
    pub(crate) fn usage(&self, mnemonic: &str) -> String {
        let mut values = ["a", "b", "c"].into_iter();
        let operands = self.operands.iter().map(|kind| match kind {
            OperandKind::Dest => "d",
            OperandKind::Value => values.next().unwrap_or("x"),
            OperandKind::Size => "size",
            OperandKind::Address => "label",
            OperandKind::Target => "target",
            OperandKind::Memory => "offset(r)",
            OperandKind::Count => "n",
            OperandKind::LowBit => "low",
            OperandKind::Width => "width",
            OperandKind::Message => "\"message\"",
        });
        format!("{mnemonic} {}", operands.collect::<Vec<_>>().join(", ")).trim_end().to_owned()
    }
}

/// The Markdown table of one section of `docs/jal.md`. An `e` form shares its plaintext form's row.
pub fn reference(section: Section) -> String {
    let rows = definitions().iter().filter(|row| row.section == section);
    let rows = rows.filter(|row| !matches!(row.opcode, Opcode::Encrypted(_))).map(|row| {
        let spellings: Vec<_> = row.names[1..].iter().map(|name| format!("`{name}`")).collect();
        let meaning = row.description.replace('|', "\\|");
        format!("| `{}` | {meaning} | {} |\n", row.usage(row.names[0]), spellings.join(", "))
    });
    format!("| Instruction | Meaning | Also spelt |\n| --- | --- | --- |\n{}", rows.collect::<String>())
}
