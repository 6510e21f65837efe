//! Finds the inputs that are clocks: the one whose edges drive every flip-flop, and any that are named.

use juliet_diagnostic::{Diagnostic, Hint, Setting};

use crate::netlist::{Driver, NAMES_SHOWN, Net, Netlist, Port};
use crate::{Result, order};

pub(crate) struct Clocks {
    nets: Vec<Net>,
    /// Which nets the outputs depend on.
    live: Vec<bool>,
}

impl Clocks {
    pub fn find(netlist: &Netlist, order: &[Net], named: &[String]) -> Result<Self> {
        let mut nets = Vec::from_iter(of_flip_flops(netlist, order)?);
        for name in named {
            let port = netlist.input(name)?;
            let [net] = port.nets[..] else {
                let cause = format!("the port `{name}` has {} bits, but a clock has one", port.nets.len());
                return Err(Diagnostic::error(cause).at(netlist.locate(0, port.name)));
            };
            nets.push(net);
        }
        let live = order::live(netlist);
        if let Some(&net) = nets.iter().find(|net| live[net.index()]) {
            let (name, location) = netlist.describe(net);
            let cause =
                format!("the clock `{name}` is also read as data, but it has no value within a cycle");
            return Err(Diagnostic::error(cause).at(location));
        }
        Ok(Self { nets, live })
    }

    pub fn include(&self, port: &Port) -> bool {
        matches!(port.nets[..], [net] if self.nets.contains(&net))
    }

    /// Once synthesis has removed a clock's last flip-flop, nothing tells the clock from an unused bit of data.
    /// Beside a known clock, only its name does.
    pub fn warnings(&self, netlist: &Netlist) -> Vec<Diagnostic> {
        let is_unused_bit = |port: &&Port| matches!(port.nets[..], [net] if !self.live[net.index()]);
        let could_be_clock = |port: &&Port| {
            let name = port.name.to_ascii_lowercase();
            !self.include(port) && (self.nets.is_empty() || name.contains("clk") || name.contains("clock"))
        };
        let warn = |port: &Port| {
            let cause = format!(
                "nothing uses the input `{}`, but it takes a value from its tape, which shifts the later ones \
                 if it is a clock",
                port.name
            );
            let hint = Hint::about(
                [Setting::Clock],
                "if it is a clock, leave its value off the tape and name it as one",
            );
            Diagnostic::warning(cause).at(netlist.locate(0, port.name)).hint(hint)
        };
        netlist
            .inputs
            .iter()
            .filter(is_unused_bit)
            .filter(could_be_clock)
            .take(NAMES_SHOWN)
            .map(warn)
            .collect()
    }
}

/// An input, and which of its edges.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Edge {
    net: Net,
    falling: bool,
}

fn of_flip_flops(netlist: &Netlist, order: &[Net]) -> Result<Option<Net>> {
    let mut edges: Vec<_> =
        (0..netlist.nets.len() as u32).map(|net| Edge { net: Net(net), falling: false }).collect();
    for &net in order {
        edges[net.index()] = match netlist[net] {
            Driver::Alias(from) => edges[from.index()],
            Driver::Not(from) => Edge { falling: !edges[from.index()].falling, ..edges[from.index()] },
            _ => continue,
        };
    }
    let describe = |edge: Edge| {
        format!(
            "the {} edge of `{}`",
            if edge.falling { "falling" } else { "rising" },
            netlist.describe(edge.net).0
        )
    };
    let mut clock = None;
    for flip_flop in &netlist.flip_flops {
        let Some(edge) = flip_flop.clock.map(|net| edges[net.index()]) else { continue };
        let first = *clock.get_or_insert(edge);
        let cause = match netlist[edge.net] {
            Driver::Input if edge == first => continue,
            Driver::Input => format!("acts on {}, but another acts on {}", describe(edge), describe(first)),
            _ => "has a clock that is not an input of the design".to_owned(),
        };
        return Err(Diagnostic::error(format!(
            "the flip-flop `{}` {cause}",
            netlist.cell_name(flip_flop.site)
        ))
        .at(netlist.locate_cell(flip_flop.site))
        .hint("use one edge of one clock, with enables in place of gated or divided clocks"));
    }
    Ok(clock.map(|edge| edge.net))
}
