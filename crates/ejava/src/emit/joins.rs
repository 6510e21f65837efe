//! Finds where the paths of plain Java may meet, and which registers need no merging there.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::allocate::Allocated;
use crate::ir::Kind;
use crate::liveness::Liveness;

/// The position of each instruction that a `join` must follow, with a bit for each register that is dead there.
pub fn joins(Allocated { code, registers, .. }: &Allocated) -> FxHashMap<usize, u64> {
    let (mut placed, mut awaited, mut joins) = (EntitySet::new(), EntitySet::new(), FxHashMap::default());
    for (position, instruction) in code.iter().enumerate() {
        let is_join = match instruction.kind {
            Kind::Label(label) => placed.insert(label) && awaited.contains(label),
            // Where a branch goes back, the path that does not take it waits.
            Kind::Branch(_, label) if placed.contains(label) => true,
            kind => {
                awaited.extend(kind.target());
                false
            }
        };
        joins.extend(is_join.then_some((position, 0)));
    }
    Liveness::new(code, EntitySet::new()).walk(|position, live| {
        if let Some(dead) = joins.get_mut(&position) {
            *dead = live.values().fold((1 << registers) - 1, |dead, value| dead & !(1 << value.as_u32()));
        }
        true
    });
    joins
}
