//! Receives bodies, within limits on each and on all together.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use juliet_remote::protocol::Code;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use crate::Result;

/// The bytes that may be on their way in at once, unless one body may be larger.
const ALL_BYTES: u64 = 512 << 20;
/// A body has this long to start, and must then keep up the rate.
const HEAD_START: Duration = Duration::from_secs(30);
const LEAST_BYTES_A_SECOND: u64 = 16 << 10;

pub struct Intake {
    kibibytes: Semaphore,
}

impl Intake {
    pub fn new(largest: u64) -> Self {
        Self { kibibytes: Semaphore::new(kibibytes(ALL_BYTES.max(largest)) as usize) }
    }

    /// One that says it is too long is refused unread. Its room is given back with the permit.
    pub async fn receive(&self, mut body: Body, limit: u64) -> Result<(Bytes, SemaphorePermit<'_>)> {
        let too_large = || Code::TooLarge.because(format_args!("a body here may have at most {limit} bytes"));
        let expected = body.size_hint().upper().unwrap_or(limit);
        if expected > limit {
            return Err(too_large());
        }
        let permit = self.kibibytes.try_acquire_many(kibibytes(expected));
        let permit = permit.map_err(|_| Code::Busy.because("too many uploads are under way"))?;
        let (mut bytes, started) = (Vec::new(), Instant::now());
        loop {
            let deadline =
                started + HEAD_START + Duration::from_secs(bytes.len() as u64 / LEAST_BYTES_A_SECOND);
            let frame =
                timeout_at(deadline, poll_fn(|context| Pin::new(&mut body).poll_frame(context))).await;
            let Some(frame) = frame.map_err(|_| Code::Timeout.because("the body is too slow in coming"))?
            else {
                return Ok((bytes.into(), permit));
            };
            let frame = frame
                .map_err(|error| Code::Malformed.because(format_args!("the body is cut off: {error}")))?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            if bytes.len() as u64 > limit {
                return Err(too_large());
            }
        }
    }
}

fn kibibytes(bytes: u64) -> u32 {
    bytes.div_ceil(1 << 10).try_into().unwrap_or(u32::MAX)
}
