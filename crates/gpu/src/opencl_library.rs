//! The OpenCL 1.2 functions that are needed, loaded at run time.

use std::ffi::{c_char, c_void};
use std::sync::LazyLock;

use libloading::Library;

use crate::driver::Result;

/// A platform, device, context, program, kernel, queue, buffer or event: a pointer that is never followed here.
pub type Handle = usize;
pub type Status = i32;

const NAMES: [&str; 4] =
    ["libOpenCL.so.1", "libOpenCL.so", "OpenCL.dll", "/System/Library/Frameworks/OpenCL.framework/OpenCL"];

macro_rules! functions {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case, reason = "these are OpenCL's names")]
        pub struct Functions {
            $(pub $name: unsafe extern "system" fn($($argument),*) -> $result,)*
            _library: Library,
        }

        impl Functions {
            fn load() -> Result<Self> {
                // SAFETY: the library's initialisers are trusted.
                let library = NAMES.iter().find_map(|&name| unsafe { Library::new(name) }.ok());
                let library = library.ok_or("the OpenCL library (libOpenCL) is not installed")?;
                Ok(Self {
                    // SAFETY: the type is the standard's, and the library stays loaded beside the pointer.
                    $($name: *unsafe { library.get(stringify!($name)) }
                        .map_err(|_| concat!("the OpenCL library lacks ", stringify!($name)))?,)*
                    _library: library,
                })
            }
        }
    };
}

functions! {
    clGetPlatformIDs(u32, *mut Handle, *mut u32) -> Status;
    clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> Status;
    clGetDeviceInfo(Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    clCreateContext(*const isize, u32, *const Handle, *const c_void, *mut c_void, *mut Status) -> Handle;
    clCreateProgramWithSource(Handle, u32, *const *const c_char, *const usize, *mut Status) -> Handle;
    clBuildProgram(Handle, u32, *const Handle, *const c_char, *const c_void, *mut c_void) -> Status;
    clGetProgramBuildInfo(Handle, Handle, u32, usize, *mut c_void, *mut usize) -> Status;
    clCreateKernel(Handle, *const c_char, *mut Status) -> Handle;
    clSetKernelArg(Handle, u32, usize, *const c_void) -> Status;
    clCreateCommandQueue(Handle, Handle, u64, *mut Status) -> Handle;
    clCreateBuffer(Handle, u64, usize, *mut c_void, *mut Status) -> Handle;
    clEnqueueWriteBuffer(Handle, Handle, u32, usize, usize, *const c_void, u32, *const Handle, *mut Handle) -> Status;
    clEnqueueReadBuffer(Handle, Handle, u32, usize, usize, *mut c_void, u32, *const Handle, *mut Handle) -> Status;
    clEnqueueNDRangeKernel(
        Handle, Handle, u32, *const usize, *const usize, *const usize, u32, *const Handle, *mut Handle
    ) -> Status;
    clWaitForEvents(u32, *const Handle) -> Status;
    clReleaseContext(Handle) -> Status;
    clReleaseProgram(Handle) -> Status;
    clReleaseKernel(Handle) -> Status;
    clReleaseCommandQueue(Handle) -> Status;
    clReleaseMemObject(Handle) -> Status;
    clReleaseEvent(Handle) -> Status;
}

pub fn functions() -> Result<&'static Functions> {
    static FUNCTIONS: LazyLock<Result<Functions>> = LazyLock::new(Functions::load);
    FUNCTIONS.as_ref().map_err(Clone::clone)
}

pub fn check(status: Status) -> Result {
    let meaning = match status {
        0 => return Ok(()),
        -2 => "the device is not available",
        -3 => "the driver has no compiler",
        -4 | -61 => "the device is out of memory",
        -5 => "the device is out of resources",
        -6 => "the host is out of memory",
        -11 => "the kernels do not compile",
        -14 => "a kernel did not finish",
        -54 => "the device cannot run so large a group of threads",
        -1001 => "no OpenCL driver is installed",
        _ => "the driver reports an error",
    };
    Err(format!("{meaning} (OpenCL error {status})"))
}

/// A handle that is released when dropped.
pub struct Owned {
    pub handle: Handle,
    release: unsafe extern "system" fn(Handle) -> Status,
}

impl Owned {
    /// # Safety
    /// When `create` reports success, it must give a new handle of the kind that `release` takes.
    pub unsafe fn new(
        release: unsafe extern "system" fn(Handle) -> Status,
        create: impl FnOnce(&mut Status) -> Handle,
    ) -> Result<Self> {
        let mut status = 0;
        let handle = create(&mut status);
        check(status).map(|()| Self { handle, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is of this kind, and is released once.
        unsafe { (self.release)(self.handle) };
    }
}
