//! The data folder, which has an account for each credential that has brought a key.

use std::collections::HashMap;
use std::fs::{self, TryLockError};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use juliet_diagnostic::Diagnostic;
use juliet_files::{Lock, in_file, make_folder};
use juliet_remote::protocol::{Code, Refusal};
use tempfile::TempDir;

use crate::account::Account;
use crate::{Offer, Result, Settings, internal, locked};

/// The folder's layout. Another would lie beside this one.
const LAYOUT: &str = "v1";

/// A hash of a credential, so that the disk and the log give none away.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Holder(pub blake3::Hash);

impl Holder {
    /// From a credential in hexadecimal.
    pub fn of(credential: &[u8]) -> Option<Self> {
        let credential = blake3::Hash::from_hex(credential).ok()?;
        Some(Self(blake3::derive_key("juliet 1 service account", credential.as_bytes()).into()))
    }
}

type Open = HashMap<Holder, Arc<Account>>;

pub struct Accounts {
    folder: PathBuf,
    open: Mutex<Open>,
    most: usize,
    idle: Duration,
    /// A second credential for the operator's key would have a second state.
    has_one_owner: bool,
    _lock: Lock,
    _temporary: Option<TempDir>,
}

impl Accounts {
    pub fn open(offer: &Offer, settings: &Settings) -> std::result::Result<Self, Diagnostic> {
        let (data, temporary) = match &settings.data {
            Some(data) => (data.clone(), None),
            None => {
                let made =
                    TempDir::with_prefix("juliet-").map_err(|error| in_file(&std::env::temp_dir(), error))?;
                (made.path().into(), Some(made))
            }
        };
        let kind = offer.description.key.as_ref().map_or("callers".into(), |key| format!("owner-{key}"));
        let folder = data.join(LAYOUT).join(kind);
        make_folder(&folder)?;
        let lock = Lock::try_take(&data.join("lock")).map_err(|error| match error {
            TryLockError::WouldBlock => in_file(&data, "another service is using this folder"),
            TryLockError::Error(error) => in_file(&data, format!("the folder cannot be locked: {error}")),
        })?;
        let mut open = Open::new();
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in entries.map_err(|error| in_file(&folder, error))? {
            let Ok(holder) = blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()) else { continue };
            let account = Account::open(entry.path()).map_err(|error| in_file(&entry.path(), error))?;
            // One that is damaged is logged, and fails only its owner's calls.
            if let Ok(Some(state)) = account.state() {
                offer.check_state(&entry.path(), state)?;
            }
            open.insert(Holder(holder), account.into());
        }
        Ok(Self {
            folder,
            open: open.into(),
            most: settings.limits.keys,
            idle: settings.limits.key_idle,
            has_one_owner: offer.operators_key.is_some() && offer.keeps_state(),
            _lock: lock,
            _temporary: temporary,
        })
    }

    pub fn find(&self, holder: Holder) -> Option<Arc<Account>> {
        locked(&self.open)
            .get(&holder)
            .cloned()
            .inspect(|account| *locked(&account.last_used) = Instant::now())
    }

    /// Refuses at once a caller whom [`enrol`](Self::enrol) would.
    pub fn check_room(&self, holder: Holder) -> Result {
        self.to_evict(&locked(&self.open), holder).map(drop)
    }

    pub fn enrol(&self, holder: Holder) -> Result<Arc<Account>> {
        let mut open = locked(&self.open);
        if let Some(evicted) = self.to_evict(&open, holder)?.and_then(|idlest| open.remove(&idlest)) {
            tracing::info!(caller = %evicted.label, "removed an idle key");
            evicted.remove().map_err(internal)?;
        }
        if let Some(account) = open.get(&holder) {
            return Ok(account.clone());
        }
        let account =
            Arc::new(Account::open(self.folder.join(holder.0.to_hex().as_str())).map_err(internal)?);
        open.insert(holder, account.clone());
        Ok(account)
    }

    pub fn remove(&self, holder: Holder) -> Result {
        let mut open = locked(&self.open);
        if open.get(&holder).is_some_and(is_in_use) {
            return Err(in_use());
        }
        open.remove(&holder).map_or(Ok(()), |account| account.remove().map_err(internal))
    }

    /// The account that must go to make room for this holder, if any. Its owner's next call just brings the key again.
    fn to_evict(&self, open: &Open, holder: Holder) -> Result<Option<Holder>> {
        if open.contains_key(&holder) {
            return Ok(None);
        }
        if self.has_one_owner && !open.is_empty() {
            return Err(Code::OtherRealm.because("the kept state belongs to another credential of this key"));
        }
        if open.len() < self.most {
            return Ok(None);
        }
        let last_used = |account: &Account| *locked(&account.last_used);
        let spare = open.iter().filter(|(_, account)| {
            !is_in_use(account) && last_used(account).elapsed() >= self.idle && !account.has_state()
        });
        match spare.min_by_key(|(_, account)| last_used(account)) {
            Some((&idlest, _)) => Ok(Some(idlest)),
            None => Err(Code::Full
                .because(format_args!("it has no room for another key: its limit is {}", self.most))),
        }
    }
}

/// Requests and jobs each hold their account.
fn is_in_use(account: &Arc<Account>) -> bool {
    Arc::strong_count(account) > 1
}

pub fn in_use() -> Refusal {
    Code::InUse.because("this caller has calls under way: wait for them, or cancel them")
}
