//! Picks the top module and puts a copy of each module in the place of every cell that uses it.

use juliet_diagnostic::{Diagnostic, Hint, Setting, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cells::Builtin;
use crate::json::{Design, Direction, Module, Name, Signal, Wire};
use crate::netlist::{Driver, Entry, Instance, NAMES_SHOWN, Net, Netlist, Port, Site};
use crate::places::{Places, Scope};
use crate::{Result, undefined};

/// The most nets, cells and connections of modules that a design may have once it is flat.
const MOST_PARTS: usize = 1 << 21;

pub(crate) fn flatten<'a>(
    places: &'a Places,
    design: &'a Design,
    (name, module): Scope<'a>,
) -> Result<Netlist<'a>> {
    let definitions =
        modules(design).map(|(name, module)| (&**name, Definition::new(name, module))).collect();
    let constant = || Entry { driver: Driver::Constant, instance: 0, number: None };
    let netlist = Netlist {
        places,
        nets: vec![constant(), constant()],
        instances: vec![Instance { name, module, site: None }],
        flip_flops: Vec::new(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        undefined: None,
    };
    let mut flattener = Flattener { netlist, known: FxHashMap::default(), depths: vec![0], parts: 0 };
    flattener.top_ports()?;
    let mut instance = 0;
    while instance < flattener.netlist.instances.len() {
        flattener.cells(instance, &definitions)?;
        instance += 1;
    }
    Ok(flattener.netlist)
}

fn modules<'a>(design: &'a Design) -> impl Iterator<Item = Scope<'a>> {
    let all = design.modules.iter().map(|(name, module)| (name, module));
    all.filter(|(_, module)| !module.attributes.blackbox.is_set(0))
}

/// The module that is `wanted`, or else the one that is marked, or else the only one that no other uses.
pub(crate) fn top<'a>(source: &Source, design: &'a Design, wanted: Option<&str>) -> Result<Scope<'a>> {
    let is_top =
        |(name, module): &Scope| wanted.map_or(module.attributes.top.is_set(0), |wanted| wanted == &***name);
    let mut tops: Vec<_> = modules(design).filter(is_top).collect();
    if tops.is_empty() && wanted.is_none() {
        let cells = modules(design).flat_map(|(_, module)| module.cells.iter());
        let used: FxHashSet<&str> = cells.map(|(_, cell)| &*cell.kind).collect();
        tops.extend(modules(design).filter(|&(name, _)| !used.contains(&**name)));
    }
    let list = |modules: &mut dyn Iterator<Item = Scope>| {
        modules.take(NAMES_SHOWN).map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    };
    let cause = match (&tops[..], wanted) {
        (&[only], _) => return Ok(only),
        ([], Some(name)) => format!("there is no module `{name}` among: {}", list(&mut modules(design))),
        ([], None) => "this design has no top module".to_owned(),
        _ => format!("any of these could be the top module: {}", list(&mut tops.iter().copied())),
    };
    Err(Diagnostic::error(cause).at(source.locate_line(1)).hint(name_top()))
}

pub(crate) fn name_top() -> Hint {
    Hint::about([Setting::TopModule], "name the module to run")
}

/// What the instances of a module share.
struct Definition<'a> {
    name: &'a Name<'a>,
    module: &'a Module<'a>,
    ports: FxHashMap<&'a str, &'a Wire>,
    /// The bits whose initial value is 1.
    ones: FxHashSet<u64>,
}

type Definitions<'a> = FxHashMap<&'a str, Definition<'a>>;

impl<'a> Definition<'a> {
    fn new(name: &'a Name<'a>, module: &'a Module<'a>) -> Self {
        let bits = module.netnames.iter().flat_map(|(_, wire)| {
            wire.bits.iter().enumerate().filter(|&(place, _)| wire.attributes.init.is_set(place))
        });
        let ones =
            bits.filter_map(|(_, &bit)| if let Signal::Wire(number) = bit { Some(number) } else { None });
        let ports = module.ports.iter().map(|(name, wire)| (&**name, wire)).collect();
        Self { name, module, ports, ones: ones.collect() }
    }
}

pub(crate) struct Flattener<'a> {
    pub netlist: Netlist<'a>,
    /// The net of each bit of each instance.
    known: FxHashMap<(usize, u64), Net>,
    /// How many modules lie around each instance.
    depths: Vec<usize>,
    /// The cells and connections of modules so far.
    parts: usize,
}

impl<'a> Flattener<'a> {
    fn top_ports(&mut self) -> Result<()> {
        for (name, wire) in self.netlist.instances[0].module.ports.iter() {
            self.count(wire.bits.len())?;
            let nets = wire.bits.iter().map(|&bit| self.net(0, bit)).collect();
            let port = Port { name, wire, nets };
            if self.direction(0, name, wire)? == Direction::Input {
                port.nets.iter().try_for_each(|&net| self.drive(net, Driver::Input))?;
                self.netlist.inputs.push(port);
            } else {
                undefined::check_output(self.netlist.places, self.netlist.scope(0), name, wire)?;
                self.netlist.outputs.push(port);
            }
        }
        Ok(())
    }

    fn direction(&self, instance: usize, name: &Name, wire: &Wire) -> Result<Direction> {
        wire.direction.filter(|&direction| direction != Direction::Inout).ok_or_else(|| {
            Diagnostic::error(format!(
                "the port `{name}` must be an input or an output; `inout` is not supported"
            ))
            .at(self.netlist.locate(instance, name))
        })
    }

    fn cells(&mut self, instance: usize, definitions: &Definitions<'a>) -> Result<()> {
        let Instance { name, module, .. } = self.netlist.instances[instance];
        let ones = &definitions[&**name].ones;
        for (name, cell) in module.cells.iter() {
            self.count(1 + cell.connections.len() / 4)?;
            let site = Site { instance, name, cell };
            match (Builtin::named(&cell.kind), definitions.get(&*cell.kind)) {
                (Some(builtin), _) => self.builtin(site, builtin, ones)?,
                (None, Some(_)) if self.depths[instance] >= definitions.len() => {
                    let cause = format!("the module `{}` holds itself, or lies in one that does", cell.kind);
                    return Err(Diagnostic::error(cause).at(self.netlist.locate_cell(site)));
                }
                (None, Some(definition)) => self.instantiate(site, definition)?,
                (None, None) => return Err(self.unknown(site)),
            }
        }
        Ok(())
    }

    fn instantiate(&mut self, site: Site<'a>, definition: &Definition<'a>) -> Result<()> {
        let inner = self.netlist.instances.len();
        self.netlist.instances.push(Instance {
            name: definition.name,
            module: definition.module,
            site: Some(site),
        });
        self.depths.push(self.depths[site.instance] + 1);
        for (name, signals) in site.cell.connections.iter().filter(|(_, signals)| !signals.is_empty()) {
            let Some(port) = definition.ports.get(&**name).filter(|port| port.bits.len() == signals.len())
            else {
                let cause = format!(
                    "connects {} bits to `{name}`, but `{}` has no such port",
                    signals.len(),
                    definition.name
                );
                return Err(self.fault(site, &cause));
            };
            self.count(signals.len() / 2)?;
            let direction = self.direction(inner, name, port)?;
            for (&outside, &inside) in signals.iter().zip(&port.bits) {
                let (from, to) = match (direction, outside, inside) {
                    (Direction::Input, ..) => (self.read(site, outside), self.net(inner, inside)),
                    (_, Signal::Undefined, _) | (_, _, Signal::Undefined) => continue,
                    _ => (self.net(inner, inside), self.net(site.instance, outside)),
                };
                self.drive(to, Driver::Alias(from))?;
            }
        }
        Ok(())
    }

    fn unknown(&self, site: Site) -> Diagnostic {
        let kind = &*site.cell.kind;
        let hint = match kind.to_ascii_lowercase() {
            name if name.contains("latch") || name.starts_with("$_sr_") => {
                "latches are not supported: give the signal a value on every path, or a clock"
            }
            name if name == "$_tbuf_" => "tristate buffers are not supported: use a multiplexer",
            name if name.starts_with("$_") => "the cells that are supported are Yosys's gates and flip-flops",
            name if name.starts_with('$') => "run `synth` in Yosys, which leaves only gates and flip-flops",
            _ => "no module of this name is in the netlist: give Yosys its Verilog too",
        };
        self.fault(site, &format!("has the unknown type `{kind}`")).hint(hint)
    }

    pub fn fault(&self, site: Site, cause: &str) -> Diagnostic {
        Diagnostic::error(format!("the cell `{}` {cause}", self.netlist.cell_name(site)))
            .at(self.netlist.locate_cell(site))
    }

    fn count(&mut self, parts: usize) -> Result<()> {
        self.parts += parts;
        if self.parts + self.netlist.nets.len() > MOST_PARTS {
            let cause =
                format!("this design has more than {MOST_PARTS} cells, wires and pins once it is flat");
            return Err(Diagnostic::error(cause).at(self.netlist.locate(0, self.netlist.instances[0].name)));
        }
        Ok(())
    }

    /// The net that a cell's input is tied to.
    pub fn read(&mut self, site: Site<'a>, signal: Signal) -> Net {
        if signal == Signal::Undefined {
            self.netlist.undefined.get_or_insert(site);
        }
        self.net(site.instance, signal)
    }

    pub fn net(&mut self, instance: usize, signal: Signal) -> Net {
        match signal {
            Signal::Constant(value) => Net::constant(value),
            Signal::Undefined => Net::constant(false),
            Signal::Wire(number) => *self.known.entry((instance, number)).or_insert_with(|| {
                self.netlist.nets.push(Entry { driver: Driver::Nothing, instance, number: Some(number) });
                Net(self.netlist.nets.len() as u32 - 1)
            }),
        }
    }

    /// A net inside a cell.
    pub fn inner(&mut self, site: Site, driver: Driver) -> Net {
        self.netlist.nets.push(Entry { driver, instance: site.instance, number: None });
        Net(self.netlist.nets.len() as u32 - 1)
    }

    pub fn drive(&mut self, net: Net, driver: Driver) -> Result<()> {
        match self.netlist[net] {
            Driver::Nothing => self.netlist.nets[net.index()].driver = driver,
            // Yosys may have tied an input that nothing reads to a constant.
            Driver::Constant => {}
            _ => {
                let (name, location) = self.netlist.describe(net);
                return Err(
                    Diagnostic::error(format!("the wire `{name}` has more than one driver")).at(location)
                );
            }
        }
        Ok(())
    }
}
