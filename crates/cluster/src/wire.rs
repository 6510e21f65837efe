//! Ciphertexts as bytes.

use juliet_plan::Step;
use juliet_runtime::{Engine, Value};
use std::sync::Arc;

/// An engine whose values can travel, exactly as they are.
pub trait Wire: Sync {
    /// The engine.
    type Engine: Engine;
    /// The length of a written bit.
    const BIT_BYTES: usize;

    /// The engine.
    fn engine(&self) -> &Self::Engine;
    /// Appends a bit.
    fn write_bit(&self, bit: &Bit<Self>, out: &mut Vec<u8>);
    /// The bit that [`Self::write_bit`] wrote.
    fn read_bit(&self, bytes: &[u8]) -> Bit<Self>;
    /// Appends a selector.
    fn write_selector(&self, selector: &Selector<Self>, out: &mut Vec<u8>);
    /// The selector that [`Self::write_selector`] wrote.
    fn read_selector(&self, bytes: &[u8]) -> Selector<Self>;
}

pub(crate) type Bit<W> = <<W as Wire>::Engine as Engine>::Bit;
pub(crate) type Selector<W> = <<W as Wire>::Engine as Engine>::Selector;

pub(crate) fn write<W: Wire>(wire: &W, value: &Value<W::Engine>, out: &mut Vec<u8>) {
    match value {
        Value::Bit(bit) | Value::Unlifted(bit) => wire.write_bit(bit, out),
        Value::Selector(selector) => wire.write_selector(selector, out),
        Value::Digits(digits) => digits.iter().for_each(|digit| wire.write_bit(digit, out)),
    }
}

/// The value of `step`.
pub(crate) fn read<W: Wire>(wire: &W, step: &Step, bytes: &[u8]) -> Value<W::Engine> {
    match step {
        Step::Lift(_) => Value::Selector(Arc::new(wire.read_selector(bytes))),
        Step::Count(_) => Value::Digits(bytes.chunks(W::BIT_BYTES).map(|bit| wire.read_bit(bit)).collect()),
        _ => Value::Bit(Arc::new(wire.read_bit(bytes))),
    }
}
