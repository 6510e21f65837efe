//! Projects a run onto a cluster that is not at hand, from its real placement.

use crate::mailbox::encode;
use crate::placement::{Placement, Shape, Way};
use juliet_plan::{Plan, Step};
use juliet_runtime::{Timings, estimate_seconds};
use serde::Serialize;
use std::time::Instant;

/// What a step waits for a value from another rank: mostly the naps at both ends.
const HOP_SECONDS: f64 = 2e-3;

/// What the plans of a run would take on a cluster, beyond what they take on as many threads of one machine.
#[derive(Clone, Debug)]
pub struct Projection {
    shape: Shape,
    /// The plans and ciphertexts sent.
    bytes: u64,
    /// Lifts that are repeated so as not to send their selectors.
    extra_bootstraps: u64,
    /// The time lost.
    extra_seconds: f64,
}

/// What a run would take on a cluster. `docs/cluster.md` describes the fields.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct ProjectionReport {
    pub ranks: usize,
    pub link_gbits: f64,
    pub bootstraps: u64,
    pub bytes_sent: u64,
    pub bytes_sent_per_bootstrap: u64,
    pub evaluate_seconds: f64,
}

impl Projection {
    /// That of no work yet.
    pub fn onto(shape: Shape) -> Self {
        Self { shape, bytes: 0, extra_bootstraps: 0, extra_seconds: 0.0 }
    }

    /// The whole, for a run that takes `bootstraps` and `seconds` on one machine.
    pub fn report(&self, bootstraps: u64, seconds: f64) -> ProjectionReport {
        let bootstraps = bootstraps + self.extra_bootstraps;
        ProjectionReport {
            ranks: self.shape.threads.len(),
            link_gbits: self.shape.link_bytes_per_second * 8.0 / 1e9,
            bootstraps,
            bytes_sent: self.bytes,
            bytes_sent_per_bootstrap: self.bytes.checked_div(bootstraps).unwrap_or(0),
            evaluate_seconds: seconds + self.extra_seconds,
        }
    }

    /// Adds a window, whose outputs take `packing_seconds(threads)`. On the cluster its plan takes the longest of
    /// one machine's time with the most hops on any path, the busiest rank's work, and the busiest link's traffic.
    pub fn add(&mut self, plan: &Plan, timings: &Timings, packing_seconds: impl Fn(usize) -> f64) {
        let (shape, threads) = (&self.shape, self.shape.threads.iter().sum());
        let shared_seconds = estimate_seconds(plan, timings, threads);
        // Rank 0 packs alone.
        self.extra_seconds += packing_seconds(shape.threads[0]) - packing_seconds(threads);

        let started = Instant::now();
        let placement = Placement::new(plan, shape, |_| None);
        let order_bytes = encode(&(plan, &placement)).len() as u64;
        let placing_seconds = started.elapsed().as_secs_f64();

        let ranks = shape.threads.len();
        let batching = timings.batch / timings.batch_size as f64;
        let seconds = |step: &Step| timings.of(step) + step.bootstraps() as f64 * batching;
        let (mut work, mut sent, mut received) = (vec![0.0; ranks], vec![0; ranks], vec![0; ranks]);
        for (step, home) in plan.steps().zip(&placement.homes) {
            home.iter().for_each(|&home| work[home] += seconds(step));
        }
        sent[0] = order_bytes * (ranks as u64 - 1);
        for need in &placement.needs {
            let step = plan.step(need.step);
            match need.way {
                Way::Fetch => {
                    sent[placement.lender(need.step)] += step.yields().bytes();
                    received[need.rank] += step.yields().bytes();
                }
                Way::Repeat => {
                    work[need.rank] += seconds(step);
                    self.extra_bootstraps += step.bootstraps();
                }
            }
        }

        let per_thread = work.iter().zip(&shape.threads).map(|(work, &threads)| work / threads as f64);
        let per_link = sent.iter().chain(&received).map(|&bytes| bytes as f64 / shape.link_bytes_per_second);
        let hops = if ranks > 1 { most_hops(plan, &placement) + 1 } else { 0 };
        let longest = per_thread.chain(per_link).fold(shared_seconds + hops as f64 * HOP_SECONDS, f64::max);
        self.bytes += sent.iter().sum::<u64>();
        self.extra_seconds += placing_seconds + longest - shared_seconds;
    }
}

/// The most times that any path through the plan goes from one rank to another.
fn most_hops(plan: &Plan, placement: &Placement) -> u32 {
    let mut hops: Vec<u32> = Vec::with_capacity(placement.homes.len());
    for (step, home) in plan.steps().zip(&placement.homes) {
        let is_elsewhere =
            |operand: usize| placement.homes[operand].is_some_and(|there| Some(there) != *home);
        let through = |operand: usize| hops[operand] + u32::from(is_elsewhere(operand));
        hops.push(step.operands().map(|operand| through(operand.step())).max().unwrap_or(0));
    }
    hops.into_iter().max().unwrap_or(0)
}
