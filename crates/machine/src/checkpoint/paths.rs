//! The [frozen](super::frozen) form of what only a program under `.mixed` has. It follows the record of format 3.

use std::io;

use bincode::Options;
use serde::{Deserialize, Serialize};

use super::frozen::{self, Value, convert};
use crate::state;

#[derive(Serialize, Deserialize)]
struct Mixed {
    parked: Vec<Parked>,
    handler: Option<Path>,
    thrown: Value,
    exception: Value,
    newest_pick: u64,
    epoch: u64,
}

#[derive(Serialize, Deserialize)]
struct Parked {
    path: Path,
    is_passed: u32,
    heap_end: u64,
    step: u64,
}

#[derive(Serialize, Deserialize)]
struct Path {
    position: u32,
    call_depth: u64,
    stack_height: u64,
    values: Vec<Value>,
}

/// Reads it from the start of `body`, and leaves the rest there.
pub(super) fn read(body: &mut &[u8]) -> Option<state::Mixed<u32>> {
    let Mixed { parked, handler, thrown, exception, newest_pick, epoch } = frozen::read(body)?;
    let path = |Path { position, call_depth, stack_height, values }| state::Path {
        position: position as usize,
        call_depth,
        stack_height,
        values: convert(&values),
    };
    let parked = parked.into_iter().map(|parked| state::Parked {
        path: path(parked.path),
        is_passed: parked.is_passed,
        heap_end: parked.heap_end,
        step: parked.step,
    });
    let (thrown, exception) = ((&thrown).into(), (&exception).into());
    Some(state::Mixed {
        parked: parked.collect(),
        handler: handler.map(path),
        thrown,
        exception,
        newest_pick,
        epoch,
    })
}

pub(super) fn write(mixed: &state::Mixed<u32>, body: &mut Vec<u8>) -> io::Result<()> {
    let path = |path: &state::Path<u32>| Path {
        position: path.position as u32,
        call_depth: path.call_depth,
        stack_height: path.stack_height,
        values: convert(&path.values),
    };
    let parked = mixed.parked.iter().map(|parked| Parked {
        path: path(&parked.path),
        is_passed: parked.is_passed,
        heap_end: parked.heap_end,
        step: parked.step,
    });
    let mixed = Mixed {
        parked: parked.collect(),
        handler: mixed.handler.as_ref().map(path),
        thrown: (&mixed.thrown).into(),
        exception: (&mixed.exception).into(),
        newest_pick: mixed.newest_pick,
        epoch: mixed.epoch,
    };
    bincode::DefaultOptions::new().serialize_into(body, &mixed).map_err(io::Error::other)
}
