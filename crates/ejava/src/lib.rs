//! The compiler of eJava and plain Java: source text in, JAL text out.
//!
//! This crate is internal to Juliet and its API may change in any release. Use `juliet`.
//!
//! `syntax` parses, `check` and `effects` make a checked `program`, and `lower` turns each method into `ir`,
//! which passes through `optimise`, `allocate` and `emit`. No pass after the checker can fail.

mod allocate;
mod check;
mod effects;
mod emit;
mod files;
mod fold;
mod ir;
mod library;
mod limits;
mod liveness;
mod lower;
mod optimise;
mod options;
mod program;
mod report;
mod sources;
mod syntax;
mod types;

use std::{panic, thread};

use juliet_diagnostic::{Diagnostic, Hint, Setting, Source};
use juliet_jal::Header;
use juliet_params::WordSize;
pub use limits::{MAX_CHAIN, MAX_FILE_DEPTH, MAX_FILES, MAX_NESTING, MAX_SOURCE_BYTES, MIN_REGISTERS};
pub use options::{Dialect, Emit, Optimisation, Options};

use crate::emit::Lowered;
use crate::files::{Finder, Sought};
use crate::limits::{MAX_REGISTERS, STACK_BYTES};
use crate::lower::Recursions;
use crate::program::{Body, Program};
use crate::report::Report;
use crate::sources::Sources;
use crate::syntax::tree::Checking;
use crate::types::Widths;

/// The outcome of a compilation that found no error.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The JAL, or the IR if that was asked for.
    pub text: String,
    /// Warnings, in the order of the source.
    pub warnings: Vec<Diagnostic>,
    /// The files of the program, the given one first.
    pub sources: Vec<Source>,
    /// Whether it is plain Java, not eJava on tapes.
    pub has_entry: bool,
}

/// Compiles a program, or gives all of its errors and warnings in the order of the source.
///
/// The work is done on a thread of its own, so the caller's stack may be of any size.
pub fn compile(source: &Source, options: &Options) -> Result<Compiled, Vec<Diagnostic>> {
    let is_plain =
        options.entry.is_some() || !options.secret.is_empty() || syntax::marks_a_secret(source.text());
    vet(source, options, is_plain).map_err(|fault| vec![fault])?;
    let work = || {
        let mut sources = Sources::new();
        sources.push(source.clone());
        let (mut program, warnings) = analyse(&mut sources, options, is_plain)?;
        if program.entry.is_some() {
            lower::add_wrapper(&mut program);
        }
        Ok(Compiled {
            text: generate(&sources, &program, options),
            warnings,
            sources: sources.into_files(),
            has_entry: is_plain,
        })
    };
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(error) => Err(vec![Diagnostic::error(format!("the compiler's thread could not start: {error}"))]),
    })
}

fn vet(source: &Source, options: &Options, is_plain: bool) -> Result<(), Diagnostic> {
    if is_plain && options.dialect == Dialect::Hidden {
        let hint = Hint::about([Setting::Hiding], "run it in the open, or write it in eJava, on tapes");
        return Err(Diagnostic::error("plain Java cannot be hidden from the server").hint(hint));
    }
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

/// Checks the program anew for as long as it names classes whose files can be found.
fn analyse(
    sources: &mut Sources,
    options: &Options,
    is_plain: bool,
) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let int = options.int_size().bits();
    let widths =
        if is_plain { Widths::JAVA } else { Widths { word: options.word_size.bits(), int, register: int } };
    let mut finder = options.path.map(Finder::new);
    loop {
        let (mut report, mut sought) = (Report::new(sources, is_plain), Sought::new());
        let parse = |(source, start)| {
            let checking = if is_plain || start > 0 { Checking::WhereReached } else { Checking::Whole };
            syntax::parse(Source::text(source), start, checking, &mut report)
        };
        let Some(files) = sources.iter().map(parse).collect::<Option<Vec<_>>>() else {
            return Err(report.finish());
        };
        let program = check::check(&files, widths, options, &mut report, &mut sought);
        let (home, diagnostics) = (files[0].package.clone(), report.finish());
        let has_grown = finder.as_mut().map_or(Ok(false), |finder| finder.add(&home, sought, sources));
        match (has_grown.map_err(|fault| vec![fault])?, program) {
            (true, _) => {}
            (false, Some(program)) => return Ok((program, diagnostics)),
            (false, None) => return Err(diagnostics),
        }
    }
}

fn generate(source: &Sources, program: &Program, options: &Options) -> String {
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
        file: Some(source.first().name().to_owned()),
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
