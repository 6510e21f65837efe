//! Keeps two processes from using one file, by a lock on a file beside it.
//!
//! The file itself cannot hold the lock, as each save replaces it. The system drops a lock with its process, so one
//! that was killed blocks nobody.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Removes its file when dropped.
pub struct Lock {
    path: PathBuf,
    held: Handle,
}

impl Lock {
    /// Makes the file if need be, and does not wait.
    pub fn try_take(path: &Path) -> Result<Self, TryLockError> {
        loop {
            let file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)
                .map_err(TryLockError::Error)?;
            file.try_lock()?;
            let lock =
                Self { path: path.into(), held: Handle::from_file(file).map_err(TryLockError::Error)? };
            // The last holder may have removed the file since it was opened, and then locking it excludes nobody.
            if lock.is_in_place() {
                return Ok(lock);
            }
        }
    }

    fn is_in_place(&self) -> bool {
        Handle::from_path(&self.path).is_ok_and(|named| named == self.held)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() {
            // One that stays behind does no harm.
            fs::remove_file(&self.path).ok();
        }
    }
}
