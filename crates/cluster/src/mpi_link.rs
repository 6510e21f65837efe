//! Messages over MPI. No call blocks, since MPI's blocking calls spin.
#![expect(unsafe_code, reason = "the mpi crate's requests cannot own their buffers")]

use crate::launch::JoinError;
use crate::mailbox::Link;
use mpi::Threading;
use mpi::environment::Universe;
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use std::collections::VecDeque;
use std::time::Duration;

/// A message on its way in or out.
struct Transfer {
    peer: usize,
    /// Nothing once it is complete. Until then it borrows the heap block of `bytes`, which nothing else touches.
    request: Option<Request<'static, [u8]>>,
    bytes: Vec<u8>,
}

impl Transfer {
    fn start(
        peer: usize,
        mut bytes: Vec<u8>,
        start: impl FnOnce(&'static mut [u8]) -> Request<'static, [u8]>,
    ) -> Self {
        // SAFETY: moving a vector leaves its heap block in place, and `bytes` is neither used nor dropped
        // until the request is complete: dropping one that is not panics, which here ends the process.
        let borrowed = unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr(), bytes.len()) };
        Self { peer, request: Some(start(borrowed)), bytes }
    }

    fn is_complete(&mut self) -> bool {
        self.request = self.request.take().and_then(|request| request.test().err());
        self.request.is_none()
    }
}

pub(crate) struct MpiLink {
    outgoing: Vec<Transfer>,
    incoming: VecDeque<Transfer>,
    world: SimpleCommunicator,
    /// Dropped last, which finalises MPI.
    _universe: Universe,
}

// SAFETY: at MPI_THREAD_SERIALIZED any thread may call MPI if no two do at once. This is the process's only
// link, and it is not `Sync`.
unsafe impl Send for MpiLink {}

impl MpiLink {
    pub fn join(ranks: usize) -> Result<Self, JoinError> {
        let (universe, threading) =
            mpi::initialize_with_threading(Threading::Serialized).expect("a process joins one job");
        let world = universe.world();
        if world.size() as usize != ranks {
            return Err(JoinError::OtherSize(world.size() as usize));
        }
        if threading < Threading::Serialized {
            return Err(JoinError::NoThreads);
        }
        // Unwinding would leave the other ranks waiting. A dead process makes the launcher end them all.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::abort();
        }));
        Ok(Self { outgoing: Vec::new(), incoming: VecDeque::new(), world, _universe: universe })
    }
}

impl Link for MpiLink {
    fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    fn ranks(&self) -> usize {
        self.world.size() as usize
    }

    fn send(&mut self, to: usize, message: Vec<u8>) {
        let process = self.world.process_at_rank(to as mpi::Rank);
        self.outgoing
            .push(Transfer::start(to, message, |bytes| process.immediate_send(StaticScope, &*bytes)));
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        // A probe that finds nothing may itself bring in a message, which only the next one sees.
        let probe = || self.world.any_process().immediate_matched_probe();
        while let Some((message, status)) = probe().or_else(probe) {
            let length = status.count(<u8 as mpi::traits::Equivalence>::equivalent_datatype()) as usize;
            self.incoming.push_back(Transfer::start(
                status.source_rank() as usize,
                vec![0; length],
                |bytes| message.immediate_matched_receive_into(StaticScope, bytes),
            ));
        }
        if !self.incoming.front_mut()?.is_complete() {
            return None;
        }
        self.incoming.pop_front().map(|transfer| (transfer.peer, transfer.bytes))
    }

    fn in_transit(&mut self) -> usize {
        self.outgoing.retain_mut(|transfer| !transfer.is_complete());
        self.outgoing.len() + self.incoming.len()
    }
}

impl Drop for MpiLink {
    fn drop(&mut self) {
        while self.in_transit() > 0 {
            self.receive();
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
