//! `juliet run`: simulated, as a server, or as client and server at once.

mod encrypted;
mod simulated;

use juliet_cluster::Cluster;

use crate::cluster::{self, Rank};
use crate::failure::{Failure, Result};
use crate::flags::Run;
use crate::job::Job;
use crate::{device, paths, threads};

/// If this process leads a cluster, it leaves that in `cluster`.
pub fn run(arguments: &Run, cluster: &mut Option<Cluster>) -> Result {
    match cluster::join(arguments)? {
        Rank::Follower => return Ok(()),
        Rank::Leader(led) => *cluster = Some(*led),
        Rank::Alone => {}
    }
    check_usage(arguments)?;
    device::check_usage(arguments)?;
    let job = Job::load(arguments)?;
    if arguments.simulate {
        return simulated::run(&job);
    }
    threads::pool(arguments.evaluation.threads)?.install(|| encrypted::run(&job, cluster.as_ref()))
}

fn check_usage(arguments: &Run) -> Result {
    let complaint = match (&arguments.key, &arguments.eval_key, &arguments.output) {
        _ if arguments.stats.as_deref().is_some_and(paths::is_standard) => {
            "standard output holds the results alone, so --stats needs a file"
        }
        _ if arguments.evaluation.cipher.is_some() && arguments.evaluation.checkpoint.is_some() => {
            "a checkpoint needs the same cipher key on each attempt: run `juliet encrypt --cipher` first"
        }
        (None, None, _) if arguments.output_tape.is_some() => {
            "--output-tape needs --eval-key or --key, as a run's own key ends with it"
        }
        (None, Some(_), None) if arguments.output_tape.is_none() => {
            "a server cannot decrypt: name a file for the encrypted result with -o"
        }
        (None, None, Some(_)) => "-o writes an encrypted result, so it needs --eval-key or --key",
        _ => return Ok(()),
    };
    Err(Failure::usage(complaint))
}
