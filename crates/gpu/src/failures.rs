//! Makes each call to a driver fail in turn.

use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

use juliet_kernel::{Bit, Glwe, KeyRows, Keys};
use juliet_params::cmux::SMALL_DIMENSION;

use crate::driver::{Buffer, Driver, Queue, Result};
use crate::source::Kernel;
use crate::{DeviceChoice, DeviceInfo, Gpu, Lifter};

/// Does nothing, and fails once, when its count of calls runs out.
#[derive(Clone, Default)]
struct Fuse(Arc<AtomicIsize>);

impl Fuse {
    fn call(&self) -> Result {
        if self.0.fetch_sub(1, SeqCst) == 0 { Err("it fell off the bus".into()) } else { Ok(()) }
    }

    /// Fails each call that `work` makes, and gives their number.
    fn blow_throughout(&self, work: impl Fn() -> Option<String>) -> isize {
        for calls in 0.. {
            self.0.store(calls, SeqCst);
            let error = work();
            if self.0.swap(-1, SeqCst) >= 0 {
                assert_eq!(error, None);
                return calls;
            }
            let error = error.unwrap_or_else(|| panic!("the failure of call {calls} was lost"));
            assert!(error.starts_with("cuda:0 (X) failed: ") && error.ends_with("off the bus"), "{error}");
        }
        unreachable!()
    }
}

impl Driver for Fuse {
    fn allocate(&self, _: usize) -> Result<Buffer> {
        self.call().map(|()| Buffer { handle: 0, _owner: Box::new(()) })
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        self.call()?;
        Ok(Box::new(self.clone()))
    }
}

impl Queue for Fuse {
    fn write(&mut self, _: &Buffer, _: usize, _: &[u8]) -> Result {
        self.call()
    }

    fn read(&mut self, _: &Buffer, _: usize, _: &mut [u8]) -> Result {
        self.call()
    }

    unsafe fn launch(&mut self, _: Kernel, _: usize, _: &[&Buffer]) -> Result {
        self.call()
    }

    fn finish(&mut self) -> Result {
        self.call()
    }
}

struct Zeros;

impl KeyRows for Zeros {
    fn switch(&self, _: usize, _: &mut [u16; SMALL_DIMENSION]) -> u16 {
        0
    }

    fn rotation(&self, _: usize) -> Box<Glwe> {
        Glwe::zero()
    }

    fn trace(&self, _: usize) -> Box<Glwe> {
        Glwe::zero()
    }

    fn scheme_switch(&self, _: usize) -> Box<Glwe> {
        Glwe::zero()
    }

    fn salt(&self, _: usize) -> Box<Glwe> {
        Glwe::zero()
    }
}

#[test]
fn every_failure_of_the_driver_becomes_an_error() {
    let (keys, fuse, bit) = (Keys::new(&Zeros), Fuse::default(), Bit::constant(true));
    let info = DeviceInfo {
        choice: DeviceChoice::Cuda(0),
        name: "X".into(),
        is_gpu: true,
        units: 1,
        memory_bytes: 1 << 30,
        obstacle: None,
    };
    let gpu = Gpu { info, driver: Box::new(fuse.clone()) };
    assert!(fuse.blow_throughout(|| Lifter::new(&gpu, &keys).err().map(|error| error.to_string())) > 0);

    // There are more failures than queues, so a queue that one of them lost would hang this.
    let lifter = Lifter::new(&gpu, &keys).unwrap();
    let calls = fuse.blow_throughout(|| lifter.lift(&[&bit; 3]).err().map(|error| error.to_string()));
    assert!(calls > lifter.queues() as isize);
}
