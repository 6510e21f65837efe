//! The command as one rank of an MPI job, and the projection of a run onto a cluster.

use std::num::NonZero;

use clap::{Args, Parser, value_parser};
use juliet_diagnostic::Diagnostic;
use juliet_machine::Cost;
use juliet_machine::cluster::{Cluster, ClusterStats, JoinError, Launch, Shape};
use rayon::ThreadPool;
use serde_json::{Value, json};

use crate::arguments::{Arguments, Command, Run};
use crate::device::Processor;
use crate::failure::{Failure, Result};
use crate::units::{self, Bytes};
use crate::{signals, terminal};

/// A projection that is not told its ranks takes larger machines rather than more than this many.
const MOST_ASSUMED_RANKS: usize = 64;

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct Options {
    /// For cost: the ranks that share --threads [default: as many machines like this one as they fill]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    ranks: Option<u16>,
    /// Gigabits a second that each rank's network link carries
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    link_gbits: u32,
    /// The other ranks, once this one leads them.
    #[arg(skip)]
    pub joined: Option<Cluster>,
}

impl Options {
    fn link_bytes_per_second(&self) -> f64 {
        f64::from(self.link_gbits) * 1e9 / 8.0
    }

    /// The cluster that `threads` threads stand for, unless they fit this machine.
    pub fn shape(&self, threads: usize) -> Result<Option<Shape>> {
        let ranks = self.ranks.map_or(threads.div_ceil(cores()).min(MOST_ASSUMED_RANKS), usize::from);
        if ranks > threads {
            return Err(Failure::usage(format!(
                "--threads counts those of all ranks, so {ranks} ranks need at least {ranks}"
            )));
        }
        let threads = (0..ranks).map(|rank| (threads + rank) / ranks).collect();
        Ok((ranks > 1).then(|| Shape { threads, link_bytes_per_second: self.link_bytes_per_second() }))
    }
}

/// Reads the command line. For `run` only a process that is alone or rank 0 gets it back: any other does its part here.
pub fn start() -> Result<Option<Command>> {
    let mut command = Arguments::parse().command;
    let Command::Run(run) = &mut command else { return Ok(Some(command)) };
    let launch = Launch::detect();
    check_usage(run, launch)?;
    match launch {
        Some(launch) if !Launch::HAS_MPI => return Err(refusal(launch, &JoinError::NotBuilt)),
        Some(launch) if launch.rank > 0 => return follow(run, launch).map(|()| None),
        Some(launch) if !run.simulate => {
            let (pool, link) = (pool(run)?, launch.join().map_err(|error| refusal(launch, &error))?);
            run.cluster.joined = Some(Cluster::lead(link, pool, run.cluster.link_bytes_per_second()));
        }
        _ => {}
    }
    Ok(Some(command))
}

fn check_usage(run: &Run, launch: Option<Launch>) -> Result {
    if run.cluster.ranks.is_some() {
        return Err(Failure::usage("--ranks is for `juliet cost`; a run gets its ranks from `mpirun -n`"));
    }
    if launch.is_some() && run.evaluation.device != Processor::Cpu {
        return Err(Failure::usage("--device runs on one machine, so it cannot be used with several ranks"));
    }
    Ok(())
}

fn follow(run: &Run, launch: Launch) -> Result {
    if run.simulate {
        terminal::status(&format!(
            "Rank {} of {} leaves the simulation to rank 0",
            launch.rank, launch.ranks
        ));
        return Ok(());
    }
    if run.evaluation.checkpoint.is_some() {
        // Launchers signal every rank, and rank 0 needs the others in order to save.
        signals::catch()?;
    }
    let pool = pool(run)?;
    Cluster::follow(launch.join().map_err(|error| refusal(launch, &error))?, &pool);
    Ok(())
}

fn refusal(launch: Launch, error: &JoinError) -> Failure {
    let Launch { ranks, variable, .. } = launch;
    let failure = Failure::from(Diagnostic::error(format!("started as one of {ranks} ranks, but {error}")));
    match error {
        JoinError::NotBuilt => failure
            .hint(format!("build it with `--features mpi`, or unset {variable} to run separate copies")),
        _ => failure.hint("use the mpirun of the MPI that it was built with, or srun's --mpi option for it"),
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

fn pool(run: &Run) -> Result<ThreadPool> {
    let threads = run.evaluation.threads.map_or_else(cores, usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(pool.map_err(|error| Diagnostic::error(format!("{threads} threads cannot be started: {error}")))?)
}

fn per_bootstrap(bytes: u64, bootstraps: u64) -> u64 {
    bytes.checked_div(bootstraps).unwrap_or(0)
}

/// Adds what the ranks of a run sent to its statistics.
pub fn add_traffic(stats: &mut Value, cluster: ClusterStats, bootstraps: u64) {
    let ClusterStats { ranks, traffic } = cluster;
    stats["ranks"] = ranks.into();
    stats["bytes_sent"] = traffic.bytes.into();
    stats["bytes_sent_per_bootstrap"] = per_bootstrap(traffic.bytes, bootstraps).into();
    stats["selectors_sent"] = traffic.selectors.into();
    stats["setup_bytes_sent"] = traffic.setup_bytes.into();
}

/// The projection in a cost report: its statistics, and its lines.
pub fn projection(cost: &Cost, shape: &Shape) -> (Value, Vec<String>) {
    let (ranks, gbits) = (shape.threads.len(), shape.link_bytes_per_second * 8.0 / 1e9);
    let bootstraps = cost.bootstraps + cost.projection.extra_bootstraps;
    let seconds = cost.expected_seconds + cost.projection.extra_seconds;
    let sent = per_bootstrap(cost.projection.bytes, bootstraps);
    let stats = json!({
        "ranks": ranks,
        "link_gbits": gbits,
        "bootstraps": bootstraps,
        "bytes_sent": cost.projection.bytes,
        "bytes_sent_per_bootstrap": sent,
        "evaluate_seconds": seconds,
    });
    let lines = vec![
        format!(
            "\nprojection, not a measurement, for these threads on {ranks} ranks with {gbits} Gbit/s links:"
        ),
        format!("  projected time:        {}", units::seconds(seconds)),
        format!("  projected bootstraps:  {bootstraps}"),
        format!("  projected traffic:     {} a bootstrap", Bytes(sent)),
    ];
    (stats, lines)
}
