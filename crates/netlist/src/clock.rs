//! Finds the one input whose edges drive every flip-flop.

use juliet_diagnostic::Diagnostic;

use crate::Result;
use crate::circuit::{Circuit, Driver, Net};
use crate::order;

/// An input, and which of its edges.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Edge {
    net: Net,
    falling: bool,
}

pub(crate) fn find(circuit: &Circuit, order: &[Net]) -> Result<Option<Net>> {
    let mut edges: Vec<_> =
        (0..circuit.nets.len() as u32).map(|net| Edge { net: Net(net), falling: false }).collect();
    for &net in order {
        edges[net.index()] = match circuit[net] {
            Driver::Alias(from) => edges[from.index()],
            Driver::Not(from) => Edge { falling: !edges[from.index()].falling, ..edges[from.index()] },
            _ => continue,
        };
    }
    let describe = |edge: Edge| {
        format!(
            "the {} edge of `{}`",
            if edge.falling { "falling" } else { "rising" },
            circuit.describe(edge.net).0
        )
    };
    let mut clock = None;
    for flip_flop in &circuit.flip_flops {
        let Some(edge) = flip_flop.clock.map(|net| edges[net.index()]) else { continue };
        let first = *clock.get_or_insert(edge);
        let cause = match circuit[edge.net] {
            Driver::Input if edge == first => continue,
            Driver::Input => format!("acts on {}, but another acts on {}", describe(edge), describe(first)),
            _ => "has a clock that is not an input of the design".to_owned(),
        };
        return Err(Diagnostic::error(format!(
            "the flip-flop `{}` {cause}",
            circuit.cell_name(flip_flop.site)
        ))
        .at(circuit.locate_cell(flip_flop.site))
        .hint("use one edge of one clock, with enables in place of gated or divided clocks"));
    }
    match clock {
        Some(Edge { net, .. }) if order::live(circuit)[net.index()] => {
            let (name, location) = circuit.describe(net);
            Err(Diagnostic::error(format!(
                "the clock `{name}` is also read as data, but it has no value within a cycle"
            ))
            .at(location))
        }
        _ => Ok(clock.map(|edge| edge.net)),
    }
}
