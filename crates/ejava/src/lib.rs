//! The eJava compiler: source text in, JAL text out.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! `syntax` parses, `check` and `effects` make a checked `program`, and `lower` turns each method into `ir`,
//! which passes through `optimise`, `allocate` and `emit`. No pass after the checker can fail.

mod allocate;
mod check;
mod effects;
mod emit;
mod fold;
mod ir;
mod limits;
mod liveness;
mod lower;
mod optimise;
mod options;
mod program;
mod report;
mod syntax;
mod types;

use std::{panic, thread};

use juliet_diagnostic::{Diagnostic, Hint, Setting, Source};
use juliet_jal::Header;
use juliet_params::WordSize;
pub use limits::{MAX_CHAIN, MAX_NESTING, MAX_SOURCE_BYTES, MIN_REGISTERS};
pub use options::{Dialect, Emit, Optimisation, Options};

use crate::emit::Lowered;
use crate::limits::{MAX_REGISTERS, STACK_BYTES};
use crate::lower::Recursions;
use crate::program::{Body, Program};
use crate::report::Report;
use crate::types::Widths;

/// The outcome of a compilation that found no error.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The JAL, or the IR if that was asked for.
    pub text: String,
    /// Warnings, in the order of the source.
    pub warnings: Vec<Diagnostic>,
}

/// Compiles a program, or gives all of its errors and warnings in the order of the source.
///
/// The work is done on a thread of its own, so the caller's stack may be of any size.
pub fn compile(source: &Source, options: &Options) -> Result<Compiled, Vec<Diagnostic>> {
    vet(source, options).map_err(|fault| vec![fault])?;
    let widths = Widths { word: options.word_size.bits(), int: options.int_size().bits() };
    let work = || {
        let mut report = Report::new(source);
        let Some(mut program) = analyse(widths, options.dialect, &mut report) else {
            return Err(report.finish());
        };
        if program.entry.is_some() {
            lower::add_wrapper(&mut program);
        }
        Ok(Compiled { text: generate(source, &program, options), warnings: report.finish() })
    };
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(error) => Err(vec![Diagnostic::error(format!("the compiler's thread could not start: {error}"))]),
    })
}

fn vet(source: &Source, options: &Options) -> Result<(), Diagnostic> {
    if let Some(registers) = options.registers.filter(|&registers| registers < MIN_REGISTERS) {
        let message = format!("eJava needs at least {MIN_REGISTERS} registers, and has {registers}");
        return Err(
            Diagnostic::error(message).hint(Hint::about([Setting::Registers], "allow more registers"))
        );
    }
    if source.text().len() > MAX_SOURCE_BYTES {
        let message = format!("this program is longer than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        let place = source.locate(MAX_SOURCE_BYTES..MAX_SOURCE_BYTES);
        return Err(Diagnostic::error(message).at(place).hint("move its data to the public tape"));
    }
    Ok(())
}

fn analyse(widths: Widths, dialect: Dialect, report: &mut Report) -> Option<Program> {
    let file = syntax::parse(report)?;
    check::check(&file, widths, dialect, report)
}

fn generate(source: &Source, program: &Program, options: &Options) -> String {
    let mixed = program.entry.as_ref().map(|entry| (entry, Recursions::of(program)));
    let (word_size, int_size) = if mixed.is_some() {
        (WordSize::holding(64), WordSize::holding(64))
    } else {
        (options.word_size, options.int_size())
    };
    let header = Header {
        signed: true,
        watch: options.dialect != Dialect::Hidden && mixed.is_none(),
        mixed: mixed.is_some(),
        interface: program.entry.as_ref().map(|entry| entry.interface.to_json()),
        reserved: if program.static_words > 1 { program.static_words.into() } else { 0 },
        file: Some(source.name().to_owned()),
        ..Header::new(word_size, int_size)
    };
    let mut methods = program.reachable();
    // The machine starts at the first instruction.
    methods.sort_by_key(|&id| (id != program.main, program.methods[id].span));
    let functions = methods.into_iter().map(|id| {
        let method = &program.methods[id];
        let mut function = match (&mixed, &method.body) {
            (Some((entry, recursions)), _) if id == program.main => lower::wrapper(source, recursions, entry),
            (Some((_, recursions)), _) => lower::lower_mixed(source, recursions, id),
            (None, Body::Dispatch(targets)) => return (id, Lowered::Dispatch(targets)),
            (None, Body::Code(body)) => {
                let start_up = if id == program.main { program.start_up() } else { Vec::new() };
                lower::lower(source, method, body, &start_up)
            }
        };
        if options.optimisation == Optimisation::On {
            optimise::optimise(&mut function, header.int_size.bits());
        }
        (id, Lowered::Code(function))
    });
    let registers = options.registers.map_or(MAX_REGISTERS, |registers| registers.min(MAX_REGISTERS));
    match options.emit {
        Emit::Jal => emit::jal(source, program, &header, functions, registers),
        Emit::Ir => emit::ir(source, program, &header, functions).expect("a string takes any text"),
    }
}
