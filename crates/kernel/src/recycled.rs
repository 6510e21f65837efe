//! Large buffers that are used again, since a fresh one costs more in page faults than the work that fills it.

use bytemuck::Zeroable;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The most memory that a pool keeps idle.
pub(crate) const IDLE_BYTES: usize = 16 << 20;
/// What it keeps ready for a first run, which is enough for a short one.
const STOCK_BYTES: usize = IDLE_BYTES / 2;

/// Idle buffers of one length. The last one given back goes out first, as it may still be in a cache.
pub(crate) struct Pool<T> {
    len: usize,
    idle: Mutex<Vec<Vec<T>>>,
}

impl<T> Pool<T> {
    pub const fn new(len: usize) -> Self {
        Self { len, idle: Mutex::new(Vec::new()) }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Vec<T>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Zeroable + Clone> Pool<T> {
    /// Takes the page faults for the first buffers now.
    pub fn stock(&'static self) {
        drop((0..STOCK_BYTES / (self.len * size_of::<T>())).map(|_| self.take()).collect::<Vec<_>>());
    }

    /// A buffer with whatever its last user left in it, which was never a secret.
    pub fn take(&'static self) -> Recycled<T> {
        let used = self.idle().pop();
        Recycled { items: used.unwrap_or_else(|| vec![T::zeroed(); self.len]), pool: self }
    }
}

/// A buffer that goes back to its pool when dropped.
pub(crate) struct Recycled<T: 'static> {
    items: Vec<T>,
    pool: &'static Pool<T>,
}

impl<T> Drop for Recycled<T> {
    fn drop(&mut self) {
        let mut idle = self.pool.idle();
        if (idle.len() + 1) * size_of_val(self.items.as_slice()) <= IDLE_BYTES {
            idle.push(std::mem::take(&mut self.items));
        }
    }
}

impl<T> Deref for Recycled<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Recycled<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
