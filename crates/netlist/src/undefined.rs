//! Finds what a design leaves without a value.

use juliet_diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use crate::Result;
use crate::json::{Design, Direction, Name, Signal, Wire};
use crate::netlist::NAMES_SHOWN;
use crate::places::{Places, Scope};

/// Checks a flat design that is not yet synthesised, and gives its warnings.
pub(crate) fn check(places: &Places, design: &Design, scope: Scope) -> Result<Vec<Diagnostic>> {
    let (_, module) = scope;
    // Flattening leaves only Yosys's own cells, those of modules that ask to be kept, and those that it cannot find.
    let known: FxHashSet<&str> = design.modules.iter().map(|(name, _)| &**name).collect();
    let is_missing = |kind: &str| !kind.starts_with('$') && !known.contains(kind);
    if let Some((name, cell)) = module.cells.iter().find(|(_, cell)| is_missing(&cell.kind)) {
        let error = Diagnostic::error(format!("the module `{}` is not defined", cell.kind));
        return Err(error.at(places.locate(scope, name)).hint("define it here, or `include its file"));
    }
    for (name, wire) in module.ports.iter().filter(|(_, wire)| wire.direction == Some(Direction::Output)) {
        check_output(places, scope, name, wire)?;
    }
    let lost = module.netnames.iter().filter(|(_, wire)| is_lost(wire)).take(NAMES_SHOWN);
    Ok(lost.map(|(name, _)| lost_wire(name).at(places.locate(scope, name))).collect())
}

pub(crate) fn check_output(places: &Places, scope: Scope, name: &Name, wire: &Wire) -> Result<()> {
    let Some(place) = wire.bits.iter().position(|&bit| bit == Signal::Undefined) else { return Ok(()) };
    let error = Diagnostic::error(format!("the output `{}` is undriven", wire.bit_name(name, place)));
    Err(error.at(places.locate(scope, name)).hint("assign it a value that is not `x` or `z`"))
}

/// Yosys ties an undriven wire to `x`, and often simplifies its readers away, so only the name is left.
pub(crate) fn is_lost(wire: &Wire) -> bool {
    wire.hide_name == 0 && !wire.bits.is_empty() && wire.bits.iter().all(|&bit| bit == Signal::Undefined)
}

pub(crate) fn lost_wire(name: &str) -> Diagnostic {
    Diagnostic::warning(format!("the wire `{name}` is undriven, so its value is undefined"))
}
