//! A design as one flat list of nets, each of which remembers where it came from.

use std::ops::Index;

use juliet_diagnostic::{Diagnostic, Location};

use crate::json::{Cell, Module, Name, Signal, Wire};
use crate::places::{Places, Scope};
use crate::{Result, undefined};

/// The most wires and cells that a message lists.
pub(crate) const NAMES_SHOWN: usize = 8;

/// One bit of the flat design.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Net(pub u32);

impl Net {
    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Logic {
    And,
    Or,
    Xor,
}

/// What gives a net its value.
#[derive(Clone, Copy)]
pub(crate) enum Driver {
    Nothing,
    Constant,
    Input,
    Alias(Net),
    Not(Net),
    Gate(Logic, [Net; 2]),
    /// `[selector, if_true, if_false]`.
    Mux([Net; 3]),
    /// What the flip-flop of this index holds.
    State(usize),
}

impl Driver {
    /// The nets that it reads within a cycle.
    pub fn operands(&self) -> &[Net] {
        match self {
            Self::Nothing | Self::Constant | Self::Input | Self::State(_) => &[],
            Self::Alias(net) | Self::Not(net) => std::slice::from_ref(net),
            Self::Gate(_, nets) => nets,
            Self::Mux(nets) => nets,
        }
    }
}

pub(crate) struct Entry {
    pub driver: Driver,
    /// An index into [`Netlist::instances`].
    pub instance: usize,
    /// Its number in that module, unless it lies inside a cell.
    pub number: Option<u64>,
}

pub(crate) struct FlipFlop<'a> {
    pub site: Site<'a>,
    pub state: Net,
    pub next: Net,
    /// It acts when this rises. Without one it follows the design's clock.
    pub clock: Option<Net>,
    pub initial: bool,
}

/// One use of a module.
pub(crate) struct Instance<'a> {
    pub name: &'a Name<'a>,
    pub module: &'a Module<'a>,
    /// The cell that it is, unless it is the top module.
    pub site: Option<Site<'a>>,
}

/// A cell in one instance of its module.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub instance: usize,
    pub name: &'a Name<'a>,
    pub cell: &'a Cell<'a>,
}

/// A port of the top module.
pub(crate) struct Port<'a> {
    pub name: &'a Name<'a>,
    pub wire: &'a Wire,
    pub nets: Vec<Net>,
}

pub(crate) struct Netlist<'a> {
    pub places: &'a Places<'a>,
    /// The first two are the constants.
    pub nets: Vec<Entry>,
    /// The first is the top module.
    pub instances: Vec<Instance<'a>>,
    pub flip_flops: Vec<FlipFlop<'a>>,
    pub inputs: Vec<Port<'a>>,
    pub outputs: Vec<Port<'a>>,
    /// The first cell that reads an `x` or `z`.
    pub undefined: Option<Site<'a>>,
}

impl Index<Net> for Netlist<'_> {
    type Output = Driver;

    fn index(&self, net: Net) -> &Driver {
        &self.nets[net.index()].driver
    }
}

impl Netlist<'_> {
    /// A name inside an instance, after the names of the cells that lead there.
    fn path(&self, instance: usize, name: &str) -> String {
        let outer = |site: &Site| self.instances[site.instance].site;
        let sites = std::iter::successors(self.instances[instance].site, outer);
        let mut parts: Vec<&str> = std::iter::once(name).chain(sites.map(|site| &**site.name)).collect();
        parts.reverse();
        parts.join(".")
    }

    pub fn input(&self, name: &str) -> Result<&Port<'_>> {
        let top = self.instances[0].name;
        self.inputs.iter().find(|port| &**port.name == name).ok_or_else(|| {
            Diagnostic::error(format!("`{top}` has no input port `{name}`")).at(self.locate(0, top))
        })
    }

    pub fn cell_name(&self, site: Site) -> String {
        self.path(site.instance, site.name)
    }

    /// The best name that a net has, and where that stands. A port's is preferred, and a generated one avoided.
    pub fn describe(&self, net: Net) -> (String, Location) {
        let Entry { instance, number, .. } = self.nets[net.index()];
        let module = self.instances[instance].module;
        let named = module.ports.iter().chain(module.netnames.iter()).filter_map(|(name, wire)| {
            Some((name, wire, wire.bits.iter().position(|&bit| Some(bit) == number.map(Signal::Wire))?))
        });
        match named.min_by_key(|(_, wire, _)| wire.hide_name) {
            Some((name, wire, place)) => {
                (self.path(instance, &wire.bit_name(name, place)), self.locate(instance, name))
            }
            None => {
                let name = self.path(instance, &format!("bit {}", number.unwrap_or_default()));
                (name, self.locate(instance, self.instances[instance].name))
            }
        }
    }

    pub fn scope(&self, instance: usize) -> Scope<'_> {
        (self.instances[instance].name, self.instances[instance].module)
    }

    pub fn locate(&self, instance: usize, name: &Name) -> Location {
        self.places.locate(self.scope(instance), name)
    }

    pub fn locate_cell(&self, site: Site) -> Location {
        self.locate(
            site.instance,
            if self.places.shows(&site.cell.kind) { &site.cell.kind } else { site.name },
        )
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut seen = rustc_hash::FxHashSet::default();
        let modules = self.instances.iter().enumerate().filter(|(_, instance)| seen.insert(&**instance.name));
        let wires = modules
            .flat_map(|(index, instance)| instance.module.netnames.iter().map(move |named| (index, named)));
        let undriven = wires.filter(|(_, (_, wire))| undefined::is_lost(wire));
        let wires = undriven.take(NAMES_SHOWN).map(|(instance, (name, _))| {
            undefined::lost_wire(&self.path(instance, name)).at(self.locate(instance, name))
        });
        let cell = self.undefined.map(|site| {
            Diagnostic::warning(format!(
                "the cell `{}` reads an undefined bit, which is taken as 0",
                self.cell_name(site)
            ))
            .at(self.locate_cell(site))
            .hint("if any value will do, run `setundef -zero` in Yosys")
        });
        wires.chain(cell).collect()
    }
}
