//! `juliet cost`.

use juliet_diagnostic::printable;
use juliet_machine::{Cost, FileInfo};

use crate::arguments::Run;
use crate::destination::Destination;
use crate::failure::Result;
use crate::input::Input;
use crate::job::{self, Job};
use crate::progress::Bar;
use crate::units::{self, Bytes};
use crate::{cipher, cluster, device, stats, terminal};

const LINES_SHOWN: usize = 10;
const CHARACTERS_SHOWN: usize = 80;

pub fn cost(arguments: &Run) -> Result {
    let job = Job::load(arguments)?;
    let stats_file = job.destination(&arguments.stats)?;
    let mut engine = job.engine();
    if let Some(key) = arguments.eval_key.as_ref().or(arguments.key.as_ref()) {
        engine = Input::open(key)?.read(|reader| FileInfo::read(reader))?.engine();
        job.check_engine(key, engine)?;
    }
    let shapes = cipher::shapes(&job)?;
    let shapes: Vec<_> = shapes.iter().map(|(name, shape)| (name.as_str(), *shape)).collect();
    let ranks = arguments.cluster.shape(job.threads())?;
    let bar = Bar::new("planning");
    let cost = job
        .machine()
        .projected_onto(ranks.clone())
        .cost_on(engine, job.threads(), &shapes)
        .map_err(job::explain)?;
    drop(bar);
    job::show_warnings(&cost.warnings);
    device::qualify_cost(arguments.evaluation.device);
    let (mut stats, mut report) = (stats::of_cost(&cost), report(&cost));
    if let Some(ranks) = &ranks {
        let (projection, lines) = cluster::projection(&cost, ranks);
        stats["projection"] = projection;
        report.extend(lines);
    }
    stats::write(stats_file.as_ref(), &stats)?;
    match stats_file {
        Some(Destination::StandardOutput) => Ok(()),
        _ => terminal::print_lines(report),
    }
}

fn report(cost: &Cost) -> Vec<String> {
    let (memory, ciphertexts) = (Bytes(cost.peak_bytes + cost.key_bytes), Bytes(cost.peak_bytes));
    let mut report = vec![
        format!("engine:           {}", cost.engine),
        format!("threads:          {}", cost.threads),
        format!("bootstraps:       {}", cost.bootstraps),
        format!("bootstrap depth:  {}", cost.bootstrap_depth),
        format!("expected time:    {}", units::seconds(cost.expected_seconds)),
        format!("peak memory:      {memory} ({ciphertexts} of ciphertexts, and the key)"),
        format!("private words:    {}", cost.private_words),
    ];
    if cost.bootstraps > 0 {
        report.push("\ncostliest lines, in bootstraps:".into());
    }
    for line in cost.lines.iter().filter(|line| line.bootstraps > 0).take(LINES_SHOWN) {
        let share = 100.0 * line.bootstraps as f64 / cost.bootstraps as f64;
        let text: String =
            line.text.as_deref().unwrap_or_default().trim().chars().take(CHARACTERS_SHOWN).collect();
        let row = format!("{:10} {share:4.0}%  {}:{}  {text}", line.bootstraps, line.file, line.line);
        report.push(printable(row.trim_end()).into_owned());
    }
    report
}
