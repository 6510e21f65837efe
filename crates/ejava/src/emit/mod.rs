//! Writes a program's methods out, as JAL or as the IR.

mod ir;
mod jal;
mod joins;

use cranelift_entity::SecondaryMap;
use juliet_diagnostic::Source;
use rustc_hash::FxHashMap;

pub use self::ir::ir;
pub use self::jal::jal;
use crate::ir::Function;
use crate::program::{MethodId, Program};

/// How much of a source line is quoted in a comment.
const COMMENT_BYTES: usize = 100;

/// A method that is ready to be written.
pub enum Lowered<'p> {
    Code(Function),
    /// A virtual call: the target from each class tag on.
    Dispatch(&'p [(u32, MethodId)]),
}

/// A label for each method. Those that share a name are numbered.
fn method_names(program: &Program) -> SecondaryMap<MethodId, String> {
    let (mut names, mut namesakes) = (SecondaryMap::new(), FxHashMap::default());
    for (id, method) in &program.methods {
        let count = namesakes.entry(&method.name).and_modify(|count| *count += 1).or_insert(1);
        names[id] = if *count == 1 { method.name.clone() } else { format!("{}.{count}", method.name) };
    }
    names
}

/// The start of a source line, for a comment.
fn quoted(source: &Source, line: u32) -> &str {
    let text = source.line_text(line).unwrap_or_default();
    let indent = text.bytes().take(COMMENT_BYTES).take_while(u8::is_ascii_whitespace).count();
    text[indent..text.floor_char_boundary(indent + COMMENT_BYTES)].trim_end()
}
