//! What CUDA and OpenCL have in common.

use crate::source::Kernel;

/// What went wrong, for a message that goes on to name the device.
pub type Result<T = ()> = std::result::Result<T, String>;

/// A device with the kernels built for it.
pub trait Driver: Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<Buffer>;
    fn queue(&self) -> Result<Box<dyn Queue>>;
}

/// Device memory.
pub struct Buffer {
    /// What the driver knows it by, and what a kernel takes as its argument.
    pub handle: usize,
    /// Frees it when dropped.
    pub _owner: Box<dyn Send + Sync>,
}

/// Work that the device does in order, and at the same time as that of other queues.
///
/// Buffers must come from the queue's own driver, and transfers must stay within them.
pub trait Queue: Send {
    /// Returns once the bytes are on the device.
    fn write(&mut self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result;

    /// Returns once the bytes are here.
    fn read(&mut self, buffer: &Buffer, offset: usize, bytes: &mut [u8]) -> Result;

    /// Starts a kernel.
    ///
    /// # Safety
    /// `buffers` must be the kernel's arguments, each large enough for `groups` groups, and none in use by
    /// another queue if the kernel writes it.
    unsafe fn launch(&mut self, kernel: Kernel, groups: usize, buffers: &[&Buffer]) -> Result;

    /// Sleeps until all work is done, and reports any failure of it.
    fn finish(&mut self) -> Result;
}
