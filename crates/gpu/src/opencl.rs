//! OpenCL, for any maker's GPU, and for PoCL on a CPU.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

use cl3::types::{CL_BLOCKING, cl_device_id, cl_int};
use cl3::{command_queue, context, device, error_codes, event, kernel, memory, platform, program};

use crate::driver::{Buffer, Driver, Queue, Result};
use crate::lifter::LARGEST_BUFFER_BYTES;
use crate::source::{self, KERNEL_NAMES, Kernel, SHARED_BYTES, THREADS};
use crate::{DeviceChoice, DeviceInfo};

type Handle = *mut c_void;
type Status<T = ()> = std::result::Result<T, cl_int>;

/// The loader's code, from the extension `cl_khr_icd`.
const NO_PLATFORM: cl_int = -1001;

fn explain(status: cl_int) -> String {
    let meaning = match status {
        error_codes::DLOPEN_RUNTIME_LOAD_FAILED => {
            return "the OpenCL library (libOpenCL) is not installed".into();
        }
        NO_PLATFORM => "no OpenCL driver is installed",
        error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE | error_codes::CL_INVALID_BUFFER_SIZE => {
            "the device is out of memory"
        }
        error_codes::CL_BUILD_PROGRAM_FAILURE => "the kernels do not compile",
        _ => error_codes::error_text(status),
    };
    format!("{meaning} (OpenCL error {status})")
}

/// A handle that is released when dropped. `opencl3` has such types too, but they panic if the release fails, as it
/// does once a device is lost.
struct Owned {
    handle: Handle,
    release: unsafe fn(Handle) -> Status,
}

// SAFETY: OpenCL objects may be used from any thread. Only setting a kernel's arguments is not, and that needs `&mut`.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// `created` must be a new handle of the kind that `release` takes.
    unsafe fn new(created: Status<Handle>, release: unsafe fn(Handle) -> Status) -> Result<Self> {
        Ok(Self { handle: created.map_err(explain)?, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is of this kind, and is released once.
        unsafe { (self.release)(self.handle) }.ok();
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').trim().to_owned()
}

/// A property that the device does not know counts as 0.
fn number<T: bytemuck::Pod>(id: cl_device_id, property: u32) -> T {
    let bytes = device::get_device_data(id, property).unwrap_or_default();
    bytemuck::try_pod_read_unaligned(&bytes).unwrap_or(T::zeroed())
}

fn is_gpu(id: cl_device_id) -> bool {
    number::<u64>(id, device::CL_DEVICE_TYPE) & device::CL_DEVICE_TYPE_GPU != 0
}

/// The devices of all platforms, GPUs first. One broken platform does not hide the others.
fn all_devices() -> Result<Vec<cl_device_id>> {
    // Some drivers do not survive two threads asking for the first time at once.
    static ASKING: Mutex<()> = Mutex::new(());
    let _asking = ASKING.lock().unwrap_or_else(PoisonError::into_inner);
    let platforms = platform::get_platform_ids().map_err(explain)?;
    let devices_of = |platform| device::get_device_ids(platform, device::CL_DEVICE_TYPE_ALL);
    let mut devices: Vec<_> = platforms.into_iter().flat_map(devices_of).flatten().collect();
    devices.sort_by_key(|&id| !is_gpu(id));
    Ok(devices)
}

pub fn devices() -> Result<Vec<DeviceInfo>> {
    let describe = |(index, id)| {
        let wide = |property| number::<u64>(id, property);
        let lacks = [
            (wide(device::CL_DEVICE_DOUBLE_FP_CONFIG) == 0, "it has no double precision".to_owned()),
            (
                number::<usize>(id, device::CL_DEVICE_MAX_WORK_GROUP_SIZE) < THREADS,
                format!("it cannot run {THREADS} threads as a group"),
            ),
            (
                wide(device::CL_DEVICE_LOCAL_MEM_SIZE) < SHARED_BYTES as u64,
                format!("it has less than {} KiB of local memory", SHARED_BYTES >> 10),
            ),
            (
                wide(device::CL_DEVICE_MAX_MEM_ALLOC_SIZE) < LARGEST_BUFFER_BYTES as u64,
                format!(
                    "it has too little memory for a buffer of {} MiB",
                    LARGEST_BUFFER_BYTES.div_ceil(1 << 20)
                ),
            ),
        ];
        Ok(DeviceInfo {
            choice: DeviceChoice::OpenCl(index),
            name: text(&device::get_device_data(id, device::CL_DEVICE_NAME).map_err(explain)?),
            is_gpu: is_gpu(id),
            units: number::<u32>(id, device::CL_DEVICE_MAX_COMPUTE_UNITS) as usize,
            memory_bytes: wide(device::CL_DEVICE_GLOBAL_MEM_SIZE),
            obstacle: lacks.into_iter().find_map(|(is_so, obstacle)| is_so.then_some(obstacle)),
        })
    };
    all_devices()?.into_iter().enumerate().map(describe).collect()
}

pub fn open(index: usize) -> Result<Box<dyn Driver>> {
    let (id, source) = (*all_devices()?.get(index).ok_or("the device has gone")?, source::text());
    // SAFETY: each handle is new, and goes with its own kind's release.
    let (context, program) = unsafe {
        let context =
            Owned::new(context::create_context(&[id], null(), None, null_mut()), context::release_context)?;
        let created = program::create_program_with_source(context.handle, &[&source.to_string_lossy()]);
        (context, Owned::new(created, program::release_program)?)
    };
    program::build_program(program.handle, &[id], c"-cl-std=CL1.2", None, null_mut()).map_err(|status| {
        let log = program::get_program_build_data(program.handle, id, program::CL_PROGRAM_BUILD_LOG);
        format!("{}: {}", explain(status), text(&log.unwrap_or_default()))
    })?;
    // A device that was not partitioned needs no release.
    let device = Owned { handle: id, release: |_| Ok(()) };
    Ok(Box::new(OpenCl { device, program, context }))
}

struct OpenCl {
    device: Owned,
    program: Owned,
    context: Owned,
}

impl Driver for OpenCl {
    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        // SAFETY: the context is live, and no host memory is given.
        let memory = unsafe {
            let created =
                memory::create_buffer(self.context.handle, memory::CL_MEM_READ_WRITE, bytes, null_mut());
            Owned::new(created, memory::release_mem_object)
        }?;
        Ok(Buffer { handle: memory.handle as usize, _owner: Box::new(memory) })
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        // SAFETY: the handles are live, and the new objects keep them so.
        unsafe {
            let created = command_queue::create_command_queue(self.context.handle, self.device.handle, 0);
            let queue = Owned::new(created, command_queue::release_command_queue)?;
            let kernel =
                |name| Owned::new(kernel::create_kernel(self.program.handle, name), kernel::release_kernel);
            let kernels = KERNEL_NAMES.into_iter().map(kernel).collect::<Result<_>>()?;
            Ok(Box::new(CommandQueue { launched: Vec::new(), kernels, queue }))
        }
    }
}

struct CommandQueue {
    /// Only a kernel's event tells whether it failed.
    launched: Vec<Owned>,
    /// A kernel holds its arguments, so queues cannot share one.
    kernels: Vec<Owned>,
    queue: Owned,
}

impl Queue for CommandQueue {
    fn write(&mut self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result {
        let (queue, buffer, from) = (self.queue.handle, buffer.handle as Handle, bytes.as_ptr().cast());
        // SAFETY: the call blocks, so `bytes` outlives the copy.
        unsafe {
            let copied = command_queue::enqueue_write_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                offset,
                bytes.len(),
                from,
                0,
                null(),
            );
            Owned::new(copied, event::release_event).map(drop)
        }
    }

    fn read(&mut self, buffer: &Buffer, offset: usize, bytes: &mut [u8]) -> Result {
        let (queue, buffer, to) = (self.queue.handle, buffer.handle as Handle, bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks, so `bytes` outlives the copy.
        unsafe {
            let copied = command_queue::enqueue_read_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                offset,
                bytes.len(),
                to,
                0,
                null(),
            );
            Owned::new(copied, event::release_event).map(drop)
        }
    }

    unsafe fn launch(&mut self, kernel: Kernel, groups: usize, buffers: &[&Buffer]) -> Result {
        let (queue, kernel, threads) =
            (self.queue.handle, self.kernels[kernel as usize].handle, groups * THREADS);
        // SAFETY: the caller vouches for the arguments, and both sizes are for the one dimension.
        unsafe {
            for (index, buffer) in (0..).zip(buffers) {
                let argument = (&raw const buffer.handle).cast();
                kernel::set_kernel_arg(kernel, index, size_of::<Handle>(), argument).map_err(explain)?;
            }
            let started = command_queue::enqueue_nd_range_kernel(
                queue,
                kernel,
                1,
                null(),
                &threads,
                &THREADS,
                0,
                null(),
            );
            self.launched.push(Owned::new(started, event::release_event)?);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result {
        let wait = |event: Owned| event::wait_for_events(&[event.handle]).map_err(explain);
        let outcomes: Vec<_> = self.launched.drain(..).map(wait).collect();
        outcomes.into_iter().collect()
    }
}
