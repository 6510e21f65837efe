//! Where a netlist's names stand in the user's file: in the JSON itself, or in the Verilog that it came from.

use std::ops::Range;
use std::path::Path;

use juliet_diagnostic::{Location, Source};
use rustc_hash::FxHashMap;

use crate::json::{Design, Module, Name};

/// What Yosys calls the design's own file.
pub(crate) const STANDARD_INPUT: &str = "<stdin>";

pub(crate) struct Places<'a> {
    /// What the user wrote.
    pub source: &'a Source,
    origins: Option<Origins<'a>>,
}

/// The `src` attributes of a design made from Verilog.
struct Origins<'a> {
    /// Where the names of included files start from.
    folder: &'a Path,
    /// By module and name. Wires and cells share one namespace.
    members: FxHashMap<(&'a str, &'a str), &'a str>,
}

/// A module with its name.
pub(crate) type Scope<'a> = (&'a Name<'a>, &'a Module<'a>);

impl<'a> Places<'a> {
    pub fn in_json(source: &'a Source) -> Self {
        Self { source, origins: None }
    }

    pub fn in_verilog(source: &'a Source, folder: &'a Path, design: &'a Design<'a>) -> Self {
        let members = design.modules.iter().flat_map(|(scope, module)| {
            let wires = module.netnames.iter().map(|(name, wire)| (name, &wire.attributes.src));
            let cells = module.cells.iter().map(|(name, cell)| (name, &cell.attributes.src));
            wires.chain(cells).filter_map(move |(name, src)| Some(((&**scope, &**name), src.as_str()?)))
        });
        Self { source, origins: Some(Origins { folder, members: members.collect() }) }
    }

    /// Where a name of a module stands, or else the module does.
    pub fn locate(&self, scope: Scope, name: &Name) -> Location {
        let Some(Origins { folder, members }) = &self.origins else {
            return self.source.locate(self.span(scope, name));
        };
        let own = members.get(&(&**scope.0, &**name)).copied();
        // Flattening and mapping join several places, and only some of them are the user's.
        let places = own.into_iter().chain(scope.1.attributes.src.as_str()).flat_map(|src| src.split('|'));
        let mut places = places.filter(|place| !place.contains("/techmap.v:"));
        places
            .find_map(|place| locate(self.source, folder, place))
            .unwrap_or_else(|| self.source.locate_line(1))
    }

    /// The same, as a line of [`source`](Self::source). What stands in an included file counts as line 1.
    pub fn line(&self, scope: Scope, name: &Name) -> u32 {
        if self.origins.is_none() {
            return self.source.line_of(self.span(scope, name).start as u32);
        }
        let location = self.locate(scope, name);
        if location.file() == self.source.name() { location.line() } else { 1 }
    }

    /// Whether a name has a place of its own in the user's JSON.
    pub fn shows(&self, name: &Name) -> bool {
        self.origins.is_none() && name.span(self.source).is_some()
    }

    fn span(&self, (module_name, module): Scope, name: &Name) -> Range<usize> {
        let nearby = [name, module_name].into_iter().chain(module.ports.first().map(|(name, _)| name));
        nearby.filter_map(|name| name.span(self.source)).next().unwrap_or_default()
    }
}

/// Reads Yosys's `FILE:LINE` or `FILE:LINE.COLUMN-LINE.COLUMN`, in which line 0 means that it does not know.
pub(crate) fn locate(source: &Source, folder: &Path, place: &str) -> Option<Location> {
    let (file, position) = place.rsplit_once(':')?;
    let line = position.split('.').next()?.parse().ok().filter(|&line| line > 0)?;
    Some(match file {
        STANDARD_INPUT => source.locate_line(line),
        included => Location::new(folder.join(included).display().to_string(), line),
    })
}
