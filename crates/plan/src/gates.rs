//! Plans a bit graph for the `gates` engine, where every gate bootstraps and so noise never builds up.

use crate::plan::Plan;
use crate::step::{GateStep, Operand, Step};
use juliet_circuit::{BitGraph, Gate, Wire};
use juliet_params::EngineKind;

/// A plan that keeps each of `outputs` under its id.
pub(crate) fn plan(circuit: &BitGraph, outputs: &[(u64, Wire)]) -> Plan {
    let live = circuit.live(outputs.iter().map(|&(_, bit)| bit));
    let mut plan = Plan::new(EngineKind::Gates);
    let mut wires: Vec<Option<Operand>> = vec![None; live.len()];
    let mut keeps = outputs.iter().peekable();
    for (index, gate) in circuit.gates().iter().enumerate().filter(|&(index, _)| live[index]) {
        let instruction = circuit.instruction(index);
        // A source is loaded by its first reader, so that it takes no memory until then.
        let mut wire = |bit: Wire| {
            let load = || match circuit.gates()[bit.gate()] {
                Gate::Source(source) => plan.push(Step::Load(source), instruction),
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
            Gate::Count(_) | Gate::Reading { .. } | Gate::Entry { .. } | Gate::Weighed { .. } => {
                unreachable!("this engine's style has no counters or tables")
            }
        };
        let result = *wires[index].insert(plan.push(step, instruction));
        while let Some(&(id, bit)) = keeps.next_if(|(_, bit)| bit.gate() == index) {
            plan.push(Step::Keep(id, result.negated_if(bit.is_negated())), instruction);
        }
    }
    plan
}
