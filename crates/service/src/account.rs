//! All that a service holds of one caller: a folder with its key, its kept state and its results.
//!
//! A call on kept state counts once its new state has been renamed into `next/`, under the call's name. That is a
//! redo log: settling it writes the result, marks the name in `applied/` and moves the state into place, and can be
//! repeated after a crash. The marks stay for good, so no retry is ever applied twice.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use juliet::{EncryptedResult, EvaluationKey, KeptState};
use juliet_files::{Access, EVALUATION_KEY, Target};
use juliet_remote::protocol::{CallName, Code, Status};

use crate::{Result, internal, locked};

/// The calls whose results or failures can still be fetched.
const RECENT_CALLS: usize = 256;
const STATE: &str = "state.enc";
const NEXT: &str = "next";
const APPLIED: &str = "applied";
const RESULTS: &str = "results";

static KEY_SERIALS: AtomicU64 = AtomicU64::new(0);

/// How a call ended.
pub type Ending = Result<Status>;

pub struct Account {
    /// The start of its folder's name, for the log.
    pub label: String,
    folder: PathBuf,
    /// Differs for each key that any account has held.
    key_serial: AtomicU64,
    /// Held while the key is replaced, and while the state or `next/` is read or changed.
    disk: Mutex<()>,
    /// The oldest first.
    recent: Mutex<VecDeque<(CallName, Ending)>>,
    pub last_used: Mutex<Instant>,
}

impl Account {
    /// Makes the folder, or mends what a crash has left in it.
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        [NEXT, APPLIED, RESULTS].iter().try_for_each(|part| fs::create_dir_all(folder.join(part)))?;
        folder.ancestors().take(2).try_for_each(sync)?;
        let account = Self {
            label: folder.file_name().unwrap_or_default().to_string_lossy().chars().take(8).collect(),
            folder,
            key_serial: KEY_SERIALS.fetch_add(1, Ordering::Relaxed).into(),
            disk: Mutex::default(),
            recent: Mutex::default(),
            last_used: Instant::now().into(),
        };
        account.settle()?;
        for folder in [account.folder.clone(), account.folder.join(NEXT)] {
            Target::remove_all_drafts(&folder);
        }
        let mut results = Vec::new();
        for name in account.calls_in(RESULTS)? {
            let path = account.path(RESULTS, &name);
            // Any other may be cut off, and can be made again.
            if account.path(APPLIED, &name).try_exists()? {
                results.push((path.metadata()?.modified()?, name));
            } else {
                fs::remove_file(path)?;
            }
        }
        results.sort_by_key(|&(time, _)| time);
        results.into_iter().for_each(|(_, name)| account.remember(name, Ok(Status::Done { stats: None })));
        Ok(account)
    }

    pub fn remove(&self) -> io::Result<()> {
        // The marks must outlast the state that they speak of.
        self.drop_state_file().and_then(|()| fs::remove_dir_all(&self.folder))
    }

    pub fn has_key(&self) -> bool {
        self.folder.join(EVALUATION_KEY).exists()
    }

    pub fn key_serial(&self) -> u64 {
        self.key_serial.load(Ordering::Relaxed)
    }

    /// The same key again, as from several threads' first calls, need not be loaded again.
    pub fn put_key(&self, file: &[u8]) -> Result {
        let (_disk, path) = (locked(&self.disk), self.folder.join(EVALUATION_KEY));
        if read_if_there(&path).map_err(internal)?.is_none_or(|old| old != file) {
            save(&path, |draft| draft.write_all(file)).map_err(internal)?;
            self.key_serial.store(KEY_SERIALS.fetch_add(1, Ordering::Relaxed), Ordering::Relaxed);
        }
        Ok(())
    }

    /// One that has been damaged is removed, so that its owner's next call brings it again.
    pub fn key(&self) -> Result<EvaluationKey> {
        let path = self.folder.join(EVALUATION_KEY);
        EvaluationKey::read(File::open(&path).map_err(internal)?).map_err(|error| {
            fs::remove_file(&path).ok();
            internal(format_args!("{} has been removed: {error}", path.display()))
        })
    }

    pub fn has_state(&self) -> bool {
        let _disk = locked(&self.disk);
        self.settle().and_then(|()| self.folder.join(STATE).try_exists()).unwrap_or(true)
    }

    pub fn state(&self) -> Result<Option<KeptState>> {
        let (_disk, path) = (locked(&self.disk), self.folder.join(STATE));
        let file = self.settle().and_then(|()| read_if_there(&path)).map_err(internal)?;
        let state = file.map(|file| KeptState::read(file.as_slice())).transpose();
        state.map_err(|error| internal(format_args!("{}: {error}", path.display())))
    }

    /// `is_idle` is asked once no call can start on it.
    pub fn drop_state(&self, is_idle: impl FnOnce() -> Result) -> Result {
        let _disk = locked(&self.disk);
        is_idle().and_then(|()| self.drop_state_file().map_err(internal))
    }

    /// Makes a call on the kept state count.
    pub fn commit(&self, name: &CallName, state: &KeptState) -> Result {
        let _disk = locked(&self.disk);
        save(&self.path(NEXT, name), |draft| state.write(draft)).map_err(internal)?;
        // It counts even if this fails, and whatever next needs the state tries again.
        drop(self.settle().map_err(internal));
        Ok(())
    }

    /// It is not synced, since a call with no kept state can be made again.
    pub fn put_result(&self, name: &CallName, result: &EncryptedResult) -> io::Result<File> {
        let file = File::create(self.path(RESULTS, name))?;
        result.write(&file).map(|()| file)
    }

    /// The file of a call that is done.
    pub fn result(&self, name: &CallName) -> Result<Vec<u8>> {
        let _disk = locked(&self.disk);
        let file = self.settle().and_then(|()| read_if_there(&self.path(RESULTS, name))).map_err(internal)?;
        let cause = format_args!(
            "the call has been made, but results are kept only for the last {RECENT_CALLS} calls"
        );
        file.ok_or_else(|| Code::Expired.because(cause))
    }

    pub fn remember(&self, name: CallName, ending: Ending) {
        *locked(&self.last_used) = Instant::now();
        let mut recent = locked(&self.recent);
        recent.retain(|(earlier, _)| *earlier != name);
        recent.push_back((name, ending));
        if let Some((oldest, _)) = (recent.len() > RECENT_CALLS).then(|| recent.pop_front()).flatten() {
            fs::remove_file(self.path(RESULTS, &oldest)).ok();
        }
    }

    /// That of a call which is not under way, if there has been one.
    pub fn ending(&self, name: &CallName) -> Result<Option<Ending>> {
        if let Some((_, ending)) = locked(&self.recent).iter().rfind(|(known, _)| known == name) {
            return Ok(Some(ending.clone()));
        }
        // In the order that settling takes, which may be going on.
        let is_in = |part| self.path(part, name).try_exists().map_err(internal);
        Ok((is_in(NEXT)? || is_in(APPLIED)?).then_some(Ok(Status::Done { stats: None })))
    }

    fn settle(&self) -> io::Result<()> {
        self.calls_in(NEXT)?.iter().try_for_each(|name| {
            let next = self.path(NEXT, name);
            let state = KeptState::read(File::open(&next)?).map_err(io::Error::other)?;
            state.last_result().iter().try_for_each(|result| self.put_result(name, result)?.sync_all())?;
            sync(&self.folder.join(RESULTS))?;
            File::create(self.path(APPLIED, name))?;
            sync(&self.folder.join(APPLIED))?;
            fs::rename(next, self.folder.join(STATE))
        })
    }

    fn drop_state_file(&self) -> io::Result<()> {
        self.settle()?;
        target(&self.folder.join(STATE)).remove().and_then(|()| sync(&self.folder))
    }

    /// Drafts are left out, as no call's name has a dot.
    fn calls_in(&self, part: &str) -> io::Result<Vec<CallName>> {
        let entries = fs::read_dir(self.folder.join(part))?.collect::<io::Result<Vec<_>>>()?;
        Ok(entries.iter().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
    }

    fn path(&self, part: &str, name: &CallName) -> PathBuf {
        self.folder.join(part).join(name.as_str())
    }
}

fn target(path: &Path) -> Target {
    Target { path: path.into(), real: path.into() }
}

fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    target(path).replace(Access::Usual, write)
}

fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}
