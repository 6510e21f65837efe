//! CUDA, through cudarc. NVRTC compiles the kernels for the very GPU at hand.
//!
//! cudarc panics on a missing library or function, so both libraries are looked for first, and only calls that
//! CUDA 11.2 has are made.

use std::ffi::CStr;
use std::sync::Arc;

use cudarc::driver::sys::{CUdevice_attribute, CUevent_flags};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaStream, DriverError, LaunchConfig, PushKernelArg, result, sys,
};
use cudarc::nvrtc::{self, Ptx};

use crate::driver::{Buffer, Driver, Queue, Result};
use crate::source::{self, KERNEL_NAMES, Kernel, THREADS};
use crate::{DeviceChoice, DeviceInfo};

fn explain(error: DriverError) -> String {
    let text = error.error_string().map(CStr::to_string_lossy);
    format!("{} ({:?})", text.as_deref().unwrap_or("the driver reports an error"), error.0)
}

pub fn devices() -> Result<Vec<DeviceInfo>> {
    // SAFETY: this loads NVIDIA's library, whose initialisers are trusted.
    if !unsafe { sys::is_culib_present() } {
        return Err("NVIDIA's driver (libcuda) is not installed".into());
    }
    let describe = |index: i32| {
        let device = result::device::get(index)?;
        let units = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        // SAFETY: the driver has just given out this device.
        let (units, memory_bytes) =
            unsafe { (result::device::get_attribute(device, units)?, result::device::total_mem(device)?) };
        Ok(DeviceInfo {
            choice: DeviceChoice::Cuda(index as usize),
            name: result::device::get_name(device)?,
            is_gpu: true,
            units: units as usize,
            memory_bytes: memory_bytes as u64,
            obstacle: find_compiler().err(),
        })
    };
    CudaContext::device_count().and_then(|count| (0..count).map(describe).collect()).map_err(explain)
}

fn find_compiler() -> Result {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: this loads NVIDIA's library, whose initialisers are trusted, and it writes two integers.
    let found = unsafe {
        nvrtc::sys::is_culib_present() && nvrtc::sys::nvrtcVersion(&mut major, &mut minor).result().is_ok()
    };
    if found && (major, minor) >= (11, 2) {
        return Ok(());
    }
    Err("NVIDIA's compiler library (libnvrtc, 11.2 or later) is not on the library path".into())
}

/// Gives machine code and the assembler's report. Unlike PTX, machine code suits a driver older than NVRTC.
fn compile((major, minor): (i32, i32)) -> Result<(Vec<u8>, String)> {
    find_compiler()?;
    let (text, failed) = (source::text(), |error| format!("NVRTC cannot compile the kernels: {error}"));
    let options = [format!("--gpu-architecture=sm_{major}{minor}"), "--ptxas-options=-v".to_owned()];
    let program =
        nvrtc::result::create_program(&text, Some(c"lift.cu")).map_err(|error| failed(error.to_string()))?;
    // SAFETY: the program lives until the last call, and `code` has the size that NVRTC asks for.
    let (code, log) = unsafe {
        let code = nvrtc::result::compile_program(program, &options).and_then(|()| {
            let mut size = 0;
            nvrtc::sys::nvrtcGetCUBINSize(program, &mut size).result()?;
            let mut code = vec![0u8; size];
            nvrtc::sys::nvrtcGetCUBIN(program, code.as_mut_ptr().cast()).result().map(|()| code)
        });
        let log = nvrtc::result::get_program_log(program).unwrap_or_default();
        // cudarc's wrapper for this casts away a `const`.
        nvrtc::sys::nvrtcDestroyProgram(&mut { program });
        (code, log)
    };
    let log = String::from_utf8_lossy(bytemuck::cast_slice(&log)).trim_end_matches(['\0', '\n']).to_owned();
    match code {
        Ok(code) => Ok((code, log)),
        Err(error) => Err(failed(format!("{:?} for sm_{major}{minor}: {log}", error.0))),
    }
}

pub fn open(index: usize) -> Result<Box<dyn Driver>> {
    let context = CudaContext::new(index).map_err(explain)?;
    let (code, _) = compile(context.compute_capability().map_err(explain)?)?;
    let module = context.load_module(Ptx::from_binary(code)).map_err(explain)?;
    let load = |name: &&CStr| module.load_function(&name.to_string_lossy()).map_err(explain);
    Ok(Box::new(Cuda { kernels: KERNEL_NAMES.iter().map(load).collect::<Result<_>>()?, context }))
}

struct Cuda {
    context: Arc<CudaContext>,
    kernels: Vec<CudaFunction>,
}

impl Driver for Cuda {
    fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.context.bind_to_thread().map_err(explain)?;
        // SAFETY: the context is current, and the memory is only ever read as plain numbers.
        let address = unsafe { result::malloc_sync(bytes) }.map_err(explain)?;
        let memory = Memory { context: self.context.clone(), address };
        Ok(Buffer { handle: address as usize, _owner: Box::new(memory) })
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(Stream {
            stream: self.context.new_stream().map_err(explain)?,
            kernels: self.kernels.clone(),
        }))
    }
}

struct Memory {
    context: Arc<CudaContext>,
    address: sys::CUdeviceptr,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: it came from `malloc_sync` in this context, and is freed once.
        self.context.bind_to_thread().and_then(|()| unsafe { result::free_sync(self.address) }).ok();
    }
}

struct Stream {
    stream: Arc<CudaStream>,
    kernels: Vec<CudaFunction>,
}

impl Stream {
    fn transfer(&self, start: impl FnOnce(sys::CUstream) -> std::result::Result<(), DriverError>) -> Result {
        self.stream.context().bind_to_thread().map_err(explain)?;
        start(self.stream.cu_stream()).and_then(|()| self.stream.synchronize()).map_err(explain)
    }
}

impl Queue for Stream {
    fn write(&mut self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result {
        // SAFETY: `transfer` waits for the copy, so `bytes` outlives it.
        self.transfer(|stream| unsafe {
            result::memcpy_htod_async((buffer.handle + offset) as u64, bytes, stream)
        })
    }

    fn read(&mut self, buffer: &Buffer, offset: usize, bytes: &mut [u8]) -> Result {
        // SAFETY: `transfer` waits for the copy, so `bytes` outlives it.
        self.transfer(|stream| unsafe {
            result::memcpy_dtoh_async(bytes, (buffer.handle + offset) as u64, stream)
        })
    }

    unsafe fn launch(&mut self, kernel: Kernel, groups: usize, buffers: &[&Buffer]) -> Result {
        let mut launch = self.stream.launch_builder(&self.kernels[kernel as usize]);
        for buffer in buffers {
            launch.arg(&buffer.handle);
        }
        let shape = LaunchConfig {
            grid_dim: (groups as u32, 1, 1),
            block_dim: (THREADS as u32, 1, 1),
            shared_mem_bytes: 0,
        };
        // SAFETY: the caller vouches for the arguments.
        unsafe { launch.launch(shape) }.map(drop).map_err(explain)
    }

    /// Waiting on the stream would spin, and take a core from the CMUXes.
    fn finish(&mut self) -> Result {
        let done = self.stream.record_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC));
        done.and_then(|done| done.synchronize()).map_err(explain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An index or two may spill from registers. Numbers of the transform would be slow, and no other test would notice.
    #[test]
    fn the_kernels_compile_for_an_h100_and_fit_its_registers() {
        if let Err(missing) = find_compiler() {
            assert!(std::env::var_os("CI").is_none(), "CI must run this test, but {missing}");
            return eprintln!("skipped: {missing}");
        }
        let (code, report) = compile((9, 0)).unwrap_or_else(|error| panic!("{error}"));
        println!("{report}");
        assert!(code.starts_with(b"\x7fELF") && !report.contains("warning"));
        let properties = |name: &CStr| {
            let heading = format!("Function properties for {}", name.to_string_lossy());
            report.lines().skip_while(|line| !line.ends_with(&heading)).nth(1).unwrap_or_default()
        };
        for name in KERNEL_NAMES {
            let frame = properties(name)
                .split_once(" bytes stack frame")
                .and_then(|(head, _)| head.rsplit(' ').next());
            assert!(frame.is_some_and(|bytes| bytes.parse::<u32>().unwrap() <= 32), "{name:?}: {frame:?}");
        }
        assert!(compile((1, 0)).is_err_and(|error| error.contains("sm_10")));
    }
}
