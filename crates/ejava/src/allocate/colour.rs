//! Colours the interference graph optimistically, after Chaitin and Briggs.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::interference::Graph;
use crate::ir::{Function, Instruction, Value};
use crate::liveness::loops;

/// How much more often code is taken to run for each loop around it, and how many loops count.
const LOOP_WEIGHT: f32 = 8.0;
const WEIGHED_LOOPS: i32 = 10;

/// The register of every value, or the values to spill.
pub fn colour(
    function: &Function,
    registers: u32,
    first_temporary: Value,
) -> Result<SecondaryMap<Value, u32>, EntitySet<Value>> {
    let copies = || function.code.iter().filter_map(Instruction::as_copy);
    let mut graph = Graph::new(function);
    graph.coalesce(copies().filter(|&(a, b)| a.max(b) < first_temporary), registers as usize);
    let mut partners = SecondaryMap::<Value, Vec<Value>>::new();
    for (a, b) in copies() {
        let (a, b) = (graph.leader(a), graph.leader(b));
        partners[a].push(b);
        partners[b].push(a);
    }
    let costs = spill_costs(function, &mut graph, first_temporary);

    let mut colours = SecondaryMap::<Value, Option<u32>>::new();
    for value in removal_order(&graph, &costs, registers as usize).into_iter().rev() {
        let taken = graph.neighbours[value]
            .iter()
            .filter_map(|&other| colours[other])
            .fold(0_u64, |taken, colour| taken | 1 << colour);
        let preferred = partners[value].iter().filter_map(|&partner| colours[partner]);
        colours[value] = preferred.chain(0..registers).find(|colour| taken & 1 << colour == 0);
    }

    let (mut assigned, mut uncoloured) = (SecondaryMap::new(), EntitySet::new());
    for value in (0..function.values).map(Value::from_u32) {
        match colours[graph.leader(value)] {
            Some(colour) => assigned[value] = colour,
            None => drop(uncoloured.insert(value)),
        }
    }
    if uncoloured.is_empty() { Ok(assigned) } else { Err(uncoloured) }
}

fn spill_costs(function: &Function, graph: &mut Graph, first_temporary: Value) -> SecondaryMap<Value, f32> {
    let mut deepening = vec![0; function.code.len() + 1];
    for (_, span) in loops(&function.code) {
        deepening[span.start] += 1;
        deepening[span.end] -= 1;
    }
    let (mut costs, mut depth) = (SecondaryMap::new(), 0);
    for (instruction, change) in function.code.iter().zip(deepening) {
        depth += change;
        for value in instruction.values() {
            let weight = if value < first_temporary {
                LOOP_WEIGHT.powi(depth.min(WEIGHED_LOOPS))
            } else {
                f32::INFINITY
            };
            costs[graph.leader(value)] += weight;
        }
    }
    costs
}

/// Takes out values with fewer neighbours than registers, and when there is none, the cheapest to spill.
fn removal_order(graph: &Graph, costs: &SecondaryMap<Value, f32>, registers: usize) -> Vec<Value> {
    let mut degrees = SecondaryMap::<Value, usize>::new();
    graph.neighbours.iter().for_each(|(value, neighbours)| degrees[value] = neighbours.len());
    let (mut easy, mut hard): (Vec<_>, Vec<_>) =
        graph.neighbours.keys().partition(|&value| degrees[value] < registers);
    let worth = |value: Value| costs[value] / degrees[value] as f32;
    hard.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
    let (mut removed, mut order) = (EntitySet::new(), Vec::new());
    while let Some(value) = easy.pop().or_else(|| hard.pop()) {
        if removed.insert(value) {
            order.push(value);
            for &other in &graph.neighbours[value] {
                degrees[other] -= 1;
                if degrees[other] + 1 == registers {
                    easy.push(other);
                }
            }
        }
    }
    order
}
