//! `juliet bench`.

mod choose;
mod export;
mod report;
mod trial;

use std::sync::Arc;

use clap::ValueEnum;
use juliet::{Adder, Client, EngineKind, SecretKey};
use serde_json::{Value, json};
use trial::{Measure, Trial};

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::flags::Bench;
use crate::progress::Bar;
use crate::{paths, threads};

pub fn bench(arguments: &Bench) -> Result {
    let mut trials = choose::trials(&arguments.names, &arguments.word_size)?;
    if let Some(folder) = &arguments.export {
        return export::export(&trials, folder);
    }
    if arguments.stats.as_deref().is_some_and(paths::is_standard) {
        return Err(Failure::usage("--stats needs a file: --json prints the same"));
    }
    let stats_file = arguments.stats.as_deref().map(|path| Destination::check(path, &[])).transpose()?;
    let (table, json) = if arguments.json {
        (None, Some(Destination::StandardOutput))
    } else {
        (Some(Destination::StandardOutput), None)
    };
    let sheet = Sheet { arguments, table, json: stats_file.into_iter().chain(json).collect() };
    let (engine, adder, threads) = (sheet.engine(), Adder::from(arguments.adder), sheet.threads());
    if arguments.list {
        trials.dedup_by_key(|trial| trial.benchmark.name);
        return sheet.list(&trials);
    } else if arguments.simulate {
        return sheet.fill(&trials, Trial::simulate);
    } else if arguments.cost {
        return sheet.fill(&trials, |trial| trial.cost(engine, adder, threads));
    }

    // The sizes are chosen so that all fit under the defaults.
    let is_usual = engine == EngineKind::Cmux && adder == Adder::Auto && arguments.word_size.is_empty();
    if arguments.names.is_empty() && !is_usual {
        trials = choose::within_ten_minutes(trials, engine, adder)?;
    }
    let pool = threads::pool(arguments.threads)?;
    pool.install(|| {
        let bar = Bar::new("making keys");
        let client = Client::new(SecretKey::generate(engine));
        let key = Arc::new(client.evaluation_key());
        key.prepare();
        drop(bar);
        sheet.fill(&trials, |trial| trial.run(&client, &key, adder))
    })
}

/// Where the figures go.
struct Sheet<'a> {
    arguments: &'a Bench,
    table: Option<Destination>,
    json: Vec<Destination>,
}

impl Sheet<'_> {
    fn engine(&self) -> EngineKind {
        self.arguments.engine.into()
    }

    fn threads(&self) -> usize {
        threads::count(self.arguments.threads)
    }

    fn list(&self, trials: &[Trial]) -> Result {
        trials.iter().try_for_each(|trial| self.print(report::entry(trial)))?;
        self.deliver(&json!({ "benchmarks": trials.iter().map(report::entry_json).collect::<Value>() }))
    }

    /// Prints each row as it comes. A wrong answer stops nothing, but fails the command at the end.
    fn fill(&self, trials: &[Trial], measure: impl Fn(&Trial) -> Result<Measure>) -> Result {
        self.print(report::heading())?;
        let mut measured = Vec::new();
        let printed = trials.iter().try_for_each(|trial| {
            let measure = measure(trial)?;
            let row = report::row(trial, &measure);
            measured.push((trial, measure));
            self.print(row)
        });
        let delivered = printed.and_then(|()| self.deliver(&self.json(&measured)));
        report::verdict(&measured).and(delivered)
    }

    fn json(&self, measured: &[(&Trial, Measure)]) -> Value {
        let (engine, threads) = if self.arguments.simulate {
            ("simulate".into(), 1)
        } else {
            (self.engine().to_string(), self.threads())
        };
        json!({
            "engine": engine,
            "adder": self.arguments.adder.to_possible_value().expect("none is hidden").get_name(),
            "threads": threads,
            "benchmarks": measured.iter().map(|(trial, measure)| report::row_json(trial, measure)).collect::<Value>(),
        })
    }

    fn print(&self, line: String) -> Result {
        self.table.iter().try_for_each(|table| table.write(|output| writeln!(output, "{line}")))
    }

    fn deliver(&self, json: &Value) -> Result {
        self.json.iter().try_for_each(|destination| destination.write_json(json))
    }
}

#[test]
fn a_wrong_or_missing_answer_fails_the_command() {
    use crate::flags::{Arguments, Command};

    let Command::Bench(arguments) = <Arguments as clap::Parser>::parse_from(["juliet", "bench"]).command
    else {
        unreachable!()
    };
    let mut trials = choose::trials(&["sieve", "add", "pir"].map(String::from), &[]).ok().unwrap();
    trials[0].case.expected[2] = 0;
    trials[2].case.expected.push(1);
    let sheet = Sheet { arguments: &arguments, table: None, json: Vec::new() };
    let Err(Failure::Fault(faults)) = sheet.fill(&trials, Trial::simulate) else { panic!("it passed") };
    let messages = [
        "sieve at 16 bits is wrong: output 3 is 3, not 0",
        "pir at 16 bits is wrong: the outputs number 1, not 2",
    ];
    assert_eq!(faults.iter().map(|fault| &fault.message).collect::<Vec<_>>(), messages);
}
