//! Projects a run onto a cluster that is not at hand, from its real placement.

use crate::mailbox::encode;
use crate::placement::{Placement, Shape, Way};
use juliet_plan::{Plan, Step};
use juliet_runtime::Timings;
use std::time::Instant;

/// What each level of bootstraps waits for another rank: mostly the naps at both ends.
const HOP_SECONDS: f64 = 2e-3;

/// What the plans of a run would take on a cluster, beyond what they take on as many threads of one machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Projection {
    /// The plans and ciphertexts sent.
    pub bytes: u64,
    /// Lifts that are repeated so as not to send their selectors.
    pub extra_bootstraps: u64,
    /// The time lost.
    pub extra_seconds: f64,
}

impl Projection {
    /// Adds a plan that takes `shared_seconds` on one machine. On the cluster it takes the longest of that
    /// with a hop for each level of its depth, the busiest rank's work, and the busiest link's traffic.
    pub fn add(&mut self, plan: &Plan, shape: &Shape, timings: &Timings, shared_seconds: f64) {
        let started = Instant::now();
        let placement = Placement::new(plan, shape, |_| None);
        let order_bytes = encode(&(plan, &placement)).len() as u64;
        let placing_seconds = started.elapsed().as_secs_f64();

        let ranks = shape.threads.len();
        let bootstrap = timings.bootstrap + timings.batch / timings.batch_size as f64;
        let seconds =
            |step: &Step| step.bootstraps() as f64 * bootstrap + step.cmuxes() as f64 * timings.cmux;
        let (mut work, mut sent, mut received) = (vec![0.0; ranks], vec![0; ranks], vec![0; ranks]);
        for (step, home) in plan.steps().zip(&placement.homes) {
            home.iter().for_each(|&home| work[home] += seconds(step));
        }
        sent[0] = order_bytes * (ranks as u64 - 1);
        for need in &placement.needs {
            let step = plan.step(need.step);
            match need.way {
                Way::Fetch => {
                    sent[placement.lender(need.step)] += step.bytes();
                    received[need.rank] += step.bytes();
                }
                Way::Repeat => {
                    work[need.rank] += seconds(step);
                    self.extra_bootstraps += step.bootstraps();
                }
            }
        }

        let per_thread = work.iter().zip(&shape.threads).map(|(work, &threads)| work / threads as f64);
        let per_link = sent.iter().chain(&received).map(|&bytes| bytes as f64 / shape.link_bytes_per_second);
        let hops = if ranks > 1 { plan.bootstrap_depth() + 1 } else { 0 };
        let longest = per_thread.chain(per_link).fold(shared_seconds + hops as f64 * HOP_SECONDS, f64::max);
        self.bytes += sent.iter().sum::<u64>();
        self.extra_seconds += placing_seconds + longest - shared_seconds;
    }
}
