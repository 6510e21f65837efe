//! OpenCL, for any maker's GPU, and for PoCL on a CPU.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

use crate::driver::{Buffer, Driver, Queue, Result};
use crate::lifter::LARGEST_BUFFER_BYTES;
use crate::opencl_library::{Functions, Handle, Owned, Status, check, functions};
use crate::source::{self, KERNEL_NAMES, Kernel, SHARED_BYTES, THREADS};
use crate::{DeviceChoice, DeviceInfo};

const DEVICE_TYPE_GPU: u64 = 1 << 2;
const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
const DEVICE_TYPE: u32 = 0x1000;
const DEVICE_MAX_COMPUTE_UNITS: u32 = 0x1002;
const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const DEVICE_MAX_MEM_ALLOC_SIZE: u32 = 0x1010;
const DEVICE_GLOBAL_MEM_SIZE: u32 = 0x101f;
const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
const DEVICE_NAME: u32 = 0x102b;
const DEVICE_DOUBLE_FP_CONFIG: u32 = 0x1032;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const MEM_READ_WRITE: u64 = 1;
const BLOCKING: u32 = 1;

/// Asks for the number of handles, and then for them.
fn handles(query: impl Fn(u32, *mut Handle, *mut u32) -> Status) -> Result<Vec<Handle>> {
    let mut count = 0;
    check(query(0, null_mut(), &mut count))?;
    let mut handles = vec![0; count as usize];
    if count > 0 {
        check(query(count, handles.as_mut_ptr(), null_mut()))?;
    }
    Ok(handles)
}

/// Asks for the length of a text, and then for it.
fn text(query: impl Fn(usize, *mut c_void, *mut usize) -> Status) -> Result<String> {
    let mut size = 0;
    check(query(0, null_mut(), &mut size))?;
    let mut bytes = vec![0u8; size];
    check(query(size, bytes.as_mut_ptr().cast(), null_mut()))?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned())
}

/// A property that the device does not know counts as 0.
fn number<T: bytemuck::Pod>(cl: &Functions, device: Handle, property: u32) -> T {
    let mut value = T::zeroed();
    // SAFETY: the driver writes no more than the size given, and any bits make a `T`.
    unsafe { (cl.clGetDeviceInfo)(device, property, size_of::<T>(), (&raw mut value).cast(), null_mut()) };
    value
}

fn is_gpu(cl: &Functions, device: Handle) -> bool {
    number::<u64>(cl, device, DEVICE_TYPE) & DEVICE_TYPE_GPU != 0
}

/// The devices of all platforms, GPUs first. One broken platform does not hide the others.
fn all_devices(cl: &Functions) -> Result<Vec<Handle>> {
    // Some drivers do not survive two threads asking for the first time at once.
    static ASKING: Mutex<()> = Mutex::new(());
    let _asking = ASKING.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: `handles` gives room for as many as it asks for.
    let platforms = handles(|room, list, count| unsafe { (cl.clGetPlatformIDs)(room, list, count) })?;
    let devices_of = |platform| {
        // SAFETY: as above.
        handles(|room, list, count| unsafe {
            (cl.clGetDeviceIDs)(platform, DEVICE_TYPE_ALL, room, list, count)
        })
    };
    let mut devices: Vec<_> = platforms.into_iter().flat_map(devices_of).flatten().collect();
    devices.sort_by_key(|&device| !is_gpu(cl, device));
    Ok(devices)
}

pub fn devices() -> Result<Vec<DeviceInfo>> {
    let cl = functions()?;
    let describe = |(index, device)| {
        let wide = |property| number::<u64>(cl, device, property);
        let lacks = [
            (wide(DEVICE_DOUBLE_FP_CONFIG) == 0, "it has no double precision".to_owned()),
            (
                number::<usize>(cl, device, DEVICE_MAX_WORK_GROUP_SIZE) < THREADS,
                format!("it cannot run {THREADS} threads as a group"),
            ),
            (
                wide(DEVICE_LOCAL_MEM_SIZE) < SHARED_BYTES as u64,
                format!("it has less than {} KiB of local memory", SHARED_BYTES >> 10),
            ),
            (
                wide(DEVICE_MAX_MEM_ALLOC_SIZE) < LARGEST_BUFFER_BYTES as u64,
                format!(
                    "it has too little memory for a buffer of {} MiB",
                    LARGEST_BUFFER_BYTES.div_ceil(1 << 20)
                ),
            ),
        ];
        Ok(DeviceInfo {
            choice: DeviceChoice::OpenCl(index),
            // SAFETY: `text` gives room for as much as it asks for.
            name: text(|room, text, size| unsafe {
                (cl.clGetDeviceInfo)(device, DEVICE_NAME, room, text, size)
            })?,
            is_gpu: is_gpu(cl, device),
            units: number::<u32>(cl, device, DEVICE_MAX_COMPUTE_UNITS) as usize,
            memory_bytes: wide(DEVICE_GLOBAL_MEM_SIZE),
            obstacle: lacks.into_iter().find_map(|(is_so, obstacle)| is_so.then_some(obstacle)),
        })
    };
    all_devices(cl)?.into_iter().enumerate().map(describe).collect()
}

pub fn open(index: usize) -> Result<Box<dyn Driver>> {
    let (cl, source) = (functions()?, source::text());
    let device = *all_devices(cl)?.get(index).ok_or("the device has gone")?;
    // SAFETY: each call gets live handles and the one device or source that it is told of.
    unsafe {
        let context = Owned::new(cl.clReleaseContext, |status| {
            (cl.clCreateContext)(null(), 1, &device, null(), null_mut(), status)
        })?;
        let program = Owned::new(cl.clReleaseProgram, |status| {
            (cl.clCreateProgramWithSource)(context.handle, 1, &source.as_ptr(), null(), status)
        })?;
        let built =
            (cl.clBuildProgram)(program.handle, 1, &device, c"-cl-std=CL1.2".as_ptr(), null(), null_mut());
        check(built).map_err(|cause| {
            let log = text(|room, text, size| {
                (cl.clGetProgramBuildInfo)(program.handle, device, PROGRAM_BUILD_LOG, room, text, size)
            });
            format!("{cause}: {}", log.unwrap_or_default())
        })?;
        Ok(Box::new(OpenCl { cl, device, program, context }))
    }
}

struct OpenCl {
    cl: &'static Functions,
    device: Handle,
    program: Owned,
    context: Owned,
}

impl Driver for OpenCl {
    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let (cl, context) = (self.cl, self.context.handle);
        // SAFETY: the context is live, and no host memory is given.
        let memory = unsafe {
            Owned::new(cl.clReleaseMemObject, |status| {
                (cl.clCreateBuffer)(context, MEM_READ_WRITE, bytes, null_mut(), status)
            })
        }?;
        Ok(Buffer { handle: memory.handle, _owner: Box::new(memory) })
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        let (cl, context, program) = (self.cl, self.context.handle, self.program.handle);
        // SAFETY: the handles are live, and the new objects keep them so.
        unsafe {
            let queue = Owned::new(cl.clReleaseCommandQueue, |status| {
                (cl.clCreateCommandQueue)(context, self.device, 0, status)
            })?;
            let kernels = KERNEL_NAMES.map(|name| {
                Owned::new(cl.clReleaseKernel, |status| (cl.clCreateKernel)(program, name.as_ptr(), status))
            });
            let kernels = kernels.into_iter().collect::<Result<_>>()?;
            Ok(Box::new(CommandQueue { cl, launched: Vec::new(), kernels, queue }))
        }
    }
}

struct CommandQueue {
    cl: &'static Functions,
    /// Only a kernel's event tells whether it failed.
    launched: Vec<Owned>,
    /// A kernel holds its arguments, so queues cannot share one.
    kernels: Vec<Owned>,
    queue: Owned,
}

impl Queue for CommandQueue {
    fn write(&mut self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result {
        let (queue, size, bytes) = (self.queue.handle, bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the call blocks, so `bytes` outlives the copy.
        check(unsafe {
            (self.cl.clEnqueueWriteBuffer)(
                queue,
                buffer.handle,
                BLOCKING,
                offset,
                size,
                bytes,
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn read(&mut self, buffer: &Buffer, offset: usize, bytes: &mut [u8]) -> Result {
        let (queue, size, bytes) = (self.queue.handle, bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks, so `bytes` outlives the copy.
        check(unsafe {
            (self.cl.clEnqueueReadBuffer)(
                queue,
                buffer.handle,
                BLOCKING,
                offset,
                size,
                bytes,
                0,
                null(),
                null_mut(),
            )
        })
    }

    unsafe fn launch(&mut self, kernel: Kernel, groups: usize, buffers: &[&Buffer]) -> Result {
        let (cl, queue, kernel) = (self.cl, self.queue.handle, self.kernels[kernel as usize].handle);
        // SAFETY: the caller vouches for the arguments, and both sizes are for the one dimension.
        unsafe {
            for (index, buffer) in (0..).zip(buffers) {
                check((cl.clSetKernelArg)(
                    kernel,
                    index,
                    size_of::<Handle>(),
                    (&raw const buffer.handle).cast(),
                ))?;
            }
            self.launched.push(Owned::new(cl.clReleaseEvent, |status| {
                let (mut event, threads) = (0, groups * THREADS);
                *status = (cl.clEnqueueNDRangeKernel)(
                    queue,
                    kernel,
                    1,
                    null(),
                    &threads,
                    &THREADS,
                    0,
                    null(),
                    &mut event,
                );
                event
            })?);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result {
        // SAFETY: the event is live.
        let wait = |event: Owned| check(unsafe { (self.cl.clWaitForEvents)(1, &event.handle) });
        let outcomes: Vec<_> = self.launched.drain(..).map(wait).collect();
        outcomes.into_iter().collect()
    }
}
