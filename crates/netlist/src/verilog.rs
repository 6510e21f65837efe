//! Has Yosys synthesise Verilog so that every register and memory starts from its initial value, or else from 0.
//!
//! `synth` takes a missing initial value as "any will do", and so removes a flag that is only ever set. `setundef`
//! must come first. It also turns every `x` into 0, so the design is checked for those before that. Yosys runs three
//! times: to list the modules, to elaborate the top one for that check, and to synthesise it.

use std::fs;
use std::path::{Path, PathBuf};

use juliet_diagnostic::{Diagnostic, Source};

use crate::json::{self, Name};
use crate::places::Places;
use crate::yosys::Yosys;
use crate::{Options, Result, Translation, flatten, undefined};

/// Without `tribuf`, a `z` would become 0 where it should be refused. Later versions of Yosys keep `$display` as `$print`.
const SYNTHESIS: &str =
    "delete t:$print; chformal -remove; tribuf; memory_collect; setundef -zero -init -params; synth";

/// Translates the Verilog or, if `path` ends in `.sv`, SystemVerilog that was read from `path`. It runs `yosys`.
pub fn translate_verilog(source: &Source, path: &Path, options: &Options) -> Result<Translation> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let yosys = Yosys::new(source, path);

    let listed = yosys.run("proc")?;
    let design = json::parse(&listed.netlist)?;
    let (top, _) = flatten::top(source, &design, options.top.as_deref())?;
    let elaboration = format!("hierarchy -top {}; proc; flatten", script_word(source, top)?);

    let elaborated = yosys.run(&elaboration)?;
    let design = json::parse(&elaborated.netlist)?;
    let places = Places::in_verilog(source, folder, &design);
    let undefined = undefined::check(&places, &design, flatten::top(source, &design, None)?)?;
    let read = |file: &PathBuf| {
        fs::read(file).map_err(|error| Diagnostic::error(format!("{}: {error}", file.display())))
    };
    let included = elaborated.files.iter().map(read).collect::<Result<_>>()?;

    let synthesised = yosys.run(&format!("{elaboration}; {SYNTHESIS}"))?;
    let design = json::parse(&synthesised.netlist)?;
    let places = Places::in_verilog(source, folder, &design);
    let translation = crate::translate_design(&places, &design, None, options)?;
    let earlier = synthesised.warnings.into_iter().chain(undefined);
    Ok(Translation { warnings: earlier.chain(translation.warnings).collect(), included, ..translation })
}

/// A module's name as one word of a script. After a backslash it can be no option, comment or quotation, so only
/// blank space or a final `;` could end it early.
fn script_word(source: &Source, name: &Name) -> Result<String> {
    if name.ends_with(';') || !name.bytes().all(|byte| byte.is_ascii_graphic()) {
        let cause = format!("{}: the name `{name}` cannot be given to Yosys", source.name());
        return Err(Diagnostic::error(cause).hint("rename the module, in ASCII and with no `;` at its end"));
    }
    // The JSON keeps the backslash of a name that starts with a digit or `$`.
    Ok(format!("\\{}", name.strip_prefix('\\').unwrap_or(name)))
}
