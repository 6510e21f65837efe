//! Plans a netlist for the `gates` engine, where every gate bootstraps and so noise never builds up.

use crate::plan::Plan;
use crate::step::{GateStep, Operand, Step};
use crate::target::EngineKind;
use juliet_circuit::{Bit, Gate, Netlist};

/// A plan that keeps each of `outputs` under its id.
pub(crate) fn plan(net: &Netlist, outputs: &[(u64, Bit)]) -> Plan {
    let live = net.live(outputs.iter().map(|&(_, bit)| bit));
    let mut plan = Plan::new(EngineKind::Gates);
    let mut wires: Vec<Option<Operand>> = vec![None; live.len()];
    let mut keeps = outputs.iter().peekable();
    for (index, gate) in net.gates().iter().enumerate().filter(|&(index, _)| live[index]) {
        let line = net.line(index);
        // A source is loaded by its first reader, so that it takes no memory until then.
        let mut wire = |bit: Bit| {
            let load = || match net.gates()[bit.gate()] {
                Gate::Source(source) => plan.push(Step::Load(source), line),
                _ => unreachable!("operands come first"),
            };
            wires[bit.gate()].get_or_insert_with(load).negated_if(bit.is_negated())
        };
        let step = match *gate {
            Gate::Source(source) if keeps.peek().is_some_and(|(_, bit)| bit.gate() == index) => {
                Step::Load(source)
            }
            Gate::Source(_) => continue,
            Gate::Xor(a, b) => Step::Gate(GateStep::Xor([a, b].map(&mut wire))),
            Gate::And(a, b) => Step::Gate(GateStep::And([a, b].map(&mut wire))),
            Gate::Mux(bits) => Step::Gate(GateStep::Mux(bits.map(&mut wire))),
            Gate::Digit { .. } => unreachable!("this engine's style has no counters"),
        };
        let result = *wires[index].insert(plan.push(step, line));
        while let Some(&(id, bit)) = keeps.next_if(|(_, bit)| bit.gate() == index) {
            plan.push(Step::Keep(id, result.negated_if(bit.is_negated())), line);
        }
    }
    plan
}
