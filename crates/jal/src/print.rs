//! Prints programs, and the tables of the reference page.

use std::fmt;

use crate::{Argument, Builder, Definition, Opcode, Operand, OperandKind, Program, Section, definitions};

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = |operand: &Operand| match *operand {
            Operand::Register(register) => register.into(),
            Operand::Immediate(value) => value.into(),
            Operand::Label(index) => Argument::Label(&self.labels[index as usize].name),
            Operand::Message(index) => Argument::Message(&self.messages[index as usize]),
        };
        let (mut builder, mut labels) = (Builder::new(&self.header), self.labels.iter().peekable());
        self.files.iter().for_each(|file| builder.file(file));
        for (instruction, position) in self.instructions.iter().zip(0..) {
            while let Some(label) = labels.next_if(|label| label.position == position) {
                builder.label(&label.name);
            }
            instruction.origin.iter().for_each(|origin| builder.file(&self.files[origin.file as usize]));
            builder.origin(instruction.origin.map_or(0, |origin| origin.line), || None);
            builder.put(instruction.opcode, &instruction.operands.iter().map(argument).collect::<Vec<_>>());
        }
        labels.for_each(|label| builder.label(&label.name));
        out.write_str(&builder.finish())
    }
}

impl Definition {
    /// How the instruction is written, such as `add d, a, b`.
    pub(crate) fn usage(&self, mnemonic: &str) -> String {
        let mut values = ["a", "b", "c"].into_iter();
        let operands = self.operands.iter().map(|kind| match kind {
            OperandKind::Dest => "d",
            OperandKind::Value | OperandKind::Word => values.next().unwrap_or("x"),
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
