//! Evaluates gates.

use juliet_plan::GateStep;
use juliet_runtime::{Engine, GateSteps, Timings};
use tfhe::boolean::prelude::{BinaryBooleanGates, Ciphertext, ServerKey};
use tfhe::core_crypto::prelude::*;

use super::{LONG, MODULUS, encode, from_bytes, input, keys, to_bytes};
use crate::scheme::{Evaluator, Sealed, Sealer};
use crate::stopwatch::median_seconds;

/// Never tfhe-rs's trivial kind of ciphertext, which skips bootstraps that the plan has counted.
#[derive(Clone)]
pub struct GateBit(Ciphertext);

impl GateBit {
    fn new(values: Vec<u32>) -> Self {
        Self(Ciphertext::Encrypted(LweCiphertext::from_container(values, MODULUS)))
    }

    fn values(&self) -> &[u32] {
        match &self.0 {
            Ciphertext::Encrypted(ciphertext) => ciphertext.as_ref(),
            Ciphertext::Trivial(_) => unreachable!("gates on encrypted bits give encrypted bits"),
        }
    }
}

pub struct GateEvaluator(ServerKey);

impl GateEvaluator {
    pub fn new(key: ServerKey) -> Self {
        Self(key)
    }
}

impl Engine for GateEvaluator {
    type Bit = GateBit;
    type Selector = ();
    type Packed = ();
    type Expansion = ();
    type Sum = ();
    const SAVED_BIT_BYTES: usize = 4 * (LONG + 1);
    const SAVED_PACKED_BYTES: usize = 0;

    fn gate_steps(&self) -> Option<&dyn GateSteps<GateBit>> {
        Some(self)
    }

    fn constant(&self, value: bool) -> GateBit {
        let mut values = vec![0; LONG + 1];
        values[LONG] = encode(value);
        GateBit::new(values)
    }

    fn not(&self, bit: &GateBit) -> GateBit {
        GateBit(self.0.not(&bit.0))
    }

    fn write_bit(&self, bit: &GateBit, out: &mut Vec<u8>) {
        out.extend(to_bytes(bit.values()));
    }

    fn read_bit(&self, bytes: &[u8]) -> GateBit {
        GateBit::new(from_bytes(bytes))
    }
}

impl GateSteps<GateBit> for GateEvaluator {
    fn gates(&self, batch: &[GateStep<&GateBit>]) -> Vec<GateBit> {
        let evaluate = |gate: &GateStep<&GateBit>| match gate {
            GateStep::Xor([a, b]) => self.0.xor(&a.0, &b.0),
            GateStep::And([a, b]) => self.0.and(&a.0, &b.0),
            GateStep::Mux([selector, if_true, if_false]) => self.0.mux(&selector.0, &if_true.0, &if_false.0),
        };
        batch.iter().map(evaluate).map(GateBit).collect()
    }
}

impl Evaluator for GateEvaluator {
    fn tape_bit(&self, tape: Sealed, index: usize) -> GateBit {
        GateBit(Ciphertext::Encrypted(input::load(tape.layout.sealer, tape.bytes, index)))
    }

    fn pack_result(&self, bits: &[GateBit]) -> Vec<u8> {
        let top_half = |value: &u32| ((value.wrapping_add(1 << 15) >> 16) as u16).to_le_bytes();
        bits.iter().flat_map(GateBit::values).flat_map(top_half).collect()
    }

    /// Nothing is rounded, so the next run's gates meet the very errors that this run's would.
    fn pack_kept(&self, bits: &[GateBit]) -> Vec<u8> {
        bits.iter().flat_map(|bit| to_bytes(bit.values())).collect()
    }

    fn kept_bit(&self, block: &[u8], _: usize) -> GateBit {
        self.read_bit(block)
    }
}

pub fn timings() -> Timings {
    let evaluator = GateEvaluator(keys::stand_in());
    // A mask of zeros would skip the work.
    let load = || GateBit(Ciphertext::Encrypted(input::load(Sealer::Secret, &[1; super::SEED_BYTES + 4], 0)));
    let bit = load();
    Timings {
        batch_size: evaluator.batch_size(),
        bootstrap: median_seconds(|| evaluator.gates(&[GateStep::And([&bit, &bit])])),
        light: median_seconds(|| evaluator.not(&bit)),
        load: median_seconds(load),
        result_bit: median_seconds(|| evaluator.pack_result(std::slice::from_ref(&bit))),
        ..Timings::default()
    }
}
