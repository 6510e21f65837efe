//! The evaluation keys in memory. The least recently used one makes room.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use juliet::{EngineKind, EvaluationKey};
use juliet_diagnostic::Diagnostic;
use juliet_fhe::server::key_bytes;

use crate::account::Account;
use crate::{Result, locked};

/// Empty until the first call that needs the key has loaded it, which the others wait for.
type Slot = Arc<Mutex<Option<Arc<EvaluationKey>>>>;

pub struct LoadedKeys {
    capacity: usize,
    /// By each key's serial number, the least recently used first.
    slots: Mutex<VecDeque<(u64, Slot)>>,
}

impl LoadedKeys {
    pub fn within(bytes: u64) -> std::result::Result<Self, Diagnostic> {
        let each = key_bytes(EngineKind::Cmux).max(key_bytes(EngineKind::Gates));
        if bytes < each {
            let cause =
                format!("the memory for keys cannot hold one, which takes {} MiB", each.div_ceil(1 << 20));
            return Err(Diagnostic::error(cause));
        }
        Ok(Self { capacity: (bytes / each) as usize, slots: Mutex::default() })
    }

    /// No more calls than this may run at once, so that some key is always free to go.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Lends the account's key, which stays in memory meanwhile.
    pub fn with<T>(
        &self,
        account: &Account,
        work: impl FnOnce(Arc<EvaluationKey>) -> Result<T>,
    ) -> Result<T> {
        let slot = self.slot(account.key_serial());
        let mut loaded = locked(&slot);
        let key = match &*loaded {
            Some(key) => key.clone(),
            None => {
                let key = loaded.insert(account.key()?.into());
                key.prepare();
                tracing::info!(caller = %account.label, "loaded a key");
                key.clone()
            }
        };
        drop(loaded);
        work(key)
    }

    fn slot(&self, serial: u64) -> Slot {
        let mut slots = locked(&self.slots);
        let own = slots.iter().position(|&(known, _)| known == serial).and_then(|place| slots.remove(place));
        if slots.len() >= self.capacity
            && let Some(idlest) = slots.iter().position(|(_, slot)| Arc::strong_count(slot) == 1)
        {
            slots.remove(idlest);
        }
        let slot = own.map_or_else(Slot::default, |(_, slot)| slot);
        slots.push_back((serial, slot.clone()));
        slot
    }
}
