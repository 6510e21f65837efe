//! Puts the nets in an order where operands come first, and finds loops and undriven wires on the way.

use juliet_diagnostic::Diagnostic;

use crate::Result;
use crate::netlist::{Driver, NAMES_SHOWN, Net, Netlist};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    New,
    Open,
    Done,
}

/// Every net that a cell drives or that a cell or output reads.
///
/// The outputs' nets come first and depth first, which keeps few values alive at once.
pub(crate) fn order(netlist: &Netlist) -> Result<Vec<Net>> {
    let outputs = netlist.outputs.iter().flat_map(|port| port.nets.iter().copied());
    let sampled =
        netlist.flip_flops.iter().flat_map(|flip_flop| flip_flop.clock.into_iter().chain([flip_flop.next]));
    // A port of an inner module may be left open, as long as nothing reads it.
    let is_cell = |&net: &Net| !matches!(netlist[net], Driver::Nothing | Driver::Alias(_));
    let others = (0..netlist.nets.len() as u32).map(Net).filter(is_cell);

    let (mut marks, mut order) = (vec![Mark::New; netlist.nets.len()], Vec::new());
    let mut path = Vec::new();
    for root in outputs.chain(sampled).chain(others) {
        path.extend((marks[root.index()] == Mark::New).then_some(root));
        while let Some(&net) = path.last() {
            if let Driver::Nothing = netlist[net] {
                let (name, location) = netlist.describe(net);
                return Err(Diagnostic::error(format!("the wire `{name}` is undriven")).at(location));
            }
            marks[net.index()] = Mark::Open;
            match netlist[net].operands().iter().find(|operand| marks[operand.index()] != Mark::Done) {
                Some(&operand) if marks[operand.index()] == Mark::Open => {
                    return Err(loop_at(netlist, operand, &path));
                }
                Some(&operand) => path.push(operand),
                None => {
                    marks[net.index()] = Mark::Done;
                    order.extend(path.pop());
                }
            }
        }
    }
    Ok(order)
}

fn loop_at(netlist: &Netlist, start: Net, path: &[Net]) -> Diagnostic {
    let around = path.iter().copied().skip_while(|&net| net != start);
    let mut wires = around.filter(|net| netlist.nets[net.index()].number.is_some());
    let shown: Vec<_> = wires.by_ref().take(NAMES_SHOWN).map(|net| netlist.describe(net)).collect();
    let mut names: Vec<_> = shown.iter().map(|(name, _)| format!("`{name}`")).collect();
    names.extend(wires.next().map(|_| "and more".to_owned()));
    let error = Diagnostic::error(format!("a combinational loop runs through {}", names.join(", ")));
    Diagnostic { location: shown.into_iter().next().map(|(_, location)| location), ..error }
        .hint("put a flip-flop in the loop")
}

/// Which nets `roots` depend on. With `through_state`, also in earlier cycles.
fn cone(netlist: &Netlist, roots: impl Iterator<Item = Net>, through_state: bool) -> Vec<bool> {
    let mut reached = vec![false; netlist.nets.len()];
    let mut pending: Vec<_> = roots.collect();
    while let Some(net) = pending.pop() {
        if !std::mem::replace(&mut reached[net.index()], true) {
            match netlist[net] {
                Driver::State(index) if through_state => pending.push(netlist.flip_flops[index].next),
                ref driver => pending.extend(driver.operands()),
            }
        }
    }
    reached
}

/// Which nets `roots` depend on within a cycle.
pub(crate) fn needed_now(netlist: &Netlist, roots: impl Iterator<Item = Net>) -> Vec<bool> {
    cone(netlist, roots, false)
}

/// Which nets the outputs depend on, in any cycle.
pub(crate) fn live(netlist: &Netlist) -> Vec<bool> {
    cone(netlist, netlist.outputs.iter().flat_map(|port| port.nets.iter().copied()), true)
}
