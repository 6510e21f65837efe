//! The cases, workloads and examples print what is expected of them.

use std::fs;

use crate::harness::{Folder, repository};

const CASES: &str = "tests/cases";
const WORKLOADS: &str = "ejava/workloads";
const EXAMPLES: &str = "ejava/examples";
const GENERAL: &str = "ejava/general";
const JOBS: &str = "ejava/jobs";
const SHARED_KEYS: &str = "--key secret.key --eval-key eval.key";
/// A program that costs more than this takes too long to run encrypted in a test.
const BOOTSTRAP_BUDGET: u64 = 700;

/// `NAME.ejava` with its tapes, and `NAME.expected` or `NAME.refused`, in a scratch folder.
struct Case {
    folder: Folder,
    name: String,
    flags: String,
}

impl Case {
    fn new(directory: &str, name: &str, folder: Folder) -> Self {
        folder.copy(directory, &format!("{name}."));
        let flags = folder.flags_of(&format!("{name}.ejava"));
        Self { folder, name: name.into(), flags }
    }

    fn all(directory: &str, folder: fn() -> Folder) -> Vec<Self> {
        let names = fs::read_dir(repository(directory)).unwrap().map(|entry| entry.unwrap().file_name());
        let case = |name: &str| Some(Self::new(directory, name.strip_suffix(".ejava")?, folder()));
        let cases: Vec<_> = names.filter_map(|name| case(name.to_str()?)).collect();
        assert!(cases.len() >= 3);
        cases
    }

    fn file(&self, extension: &str) -> Option<String> {
        fs::read_to_string(self.folder.path(&format!("{}.{extension}", self.name))).ok()
    }

    fn holds(&self, language: &str, flags: &str) {
        let command = format!("run {}.{language} --tapes {} {flags}", self.name, self.flags);
        let outcome = self.folder.juliet(&command);
        for false_alarm in ["negative number", "negative plaintext", "lost bits"] {
            assert!(!outcome.stderr.contains(false_alarm), "{command}: {}", outcome.stderr);
        }
        match self.file("refused") {
            Some(message) => drop(outcome.fails_with(message.trim())),
            None => assert_eq!(Some(outcome.succeeds()), self.file("expected"), "{command}"),
        }
    }

    /// Bootstraps and their depth, as a command reports them.
    fn counts(&self) -> (u64, u64) {
        let stats = self.folder.json("stats.json");
        assert!(stats["evaluate_seconds"].as_f64().unwrap() >= 0.0 && stats["threads"].as_u64().unwrap() > 0);
        (stats["bootstraps"].as_u64().unwrap(), stats["bootstrap_depth"].as_u64().unwrap())
    }

    fn cost(&self, flags: &str) -> (u64, u64) {
        let command = format!("cost {}.ejava --tapes {} {flags} --stats stats.json", self.name, self.flags);
        let report = self.folder.juliet(&command).succeeds();
        assert!(report.contains(&format!("bootstraps:       {}\n", self.counts().0)), "{report}");
        self.counts()
    }

    /// Also holds the cost report to the real run.
    fn holds_encrypted(&self, flags: &str, cost: (u64, u64)) {
        self.holds("ejava", &format!("{flags} --stats stats.json"));
        assert_eq!(self.counts(), cost, "{}", self.name);
    }
}

#[test]
fn everything_holds_when_simulated() {
    for case in [CASES, WORKLOADS, EXAMPLES, GENERAL]
        .into_iter()
        .flat_map(|directory| Case::all(directory, Folder::new))
    {
        case.holds("ejava", "--simulate");
        case.holds("ejava", "--simulate -O0 --registers 4");
        if case.file("expected").is_some() {
            case.folder.juliet(&format!("compile {}.ejava {}", case.name, case.flags)).succeeds();
            case.holds("jal", "--simulate");
        }
    }
}

#[test]
fn the_jobs_hold_when_simulated() {
    Case::all(JOBS, Folder::new).iter().for_each(|case| case.holds("ejava", "--simulate"));
    Case::new("benches", "lifts", Folder::new()).holds("ejava", "--simulate");
}

fn quick_ones_hold_encrypted(directory: &str, at_least: usize) {
    let mut count = 0;
    for case in Case::all(directory, Folder::with_keys) {
        if case.file("refused").is_some() {
            case.holds("ejava", "");
        } else if let cost @ (..=BOOTSTRAP_BUDGET, _) = case.cost("") {
            case.holds_encrypted(SHARED_KEYS, cost);
            count += 1;
        }
    }
    assert!(count >= at_least, "only {count} were cheap enough to run");
}

#[test]
fn quick_cases_hold_on_cmux() {
    quick_ones_hold_encrypted(CASES, 7);
}

#[test]
fn quick_workloads_hold_on_cmux() {
    quick_ones_hold_encrypted(WORKLOADS, 7);
}

#[test]
fn examples_hold_on_cmux() {
    quick_ones_hold_encrypted(EXAMPLES, 3);
}

#[test]
fn add_and_shift_take_no_bootstrap() {
    for name in ["add", "shift"] {
        let case = Case::new(WORKLOADS, name, Folder::new());
        case.holds("ejava", "--threads 1 --stats stats.json");
        assert_eq!(case.counts(), (0, 0), "{name}");
        let stats = case.folder.json("stats.json");
        assert_eq!((&stats["engine"], &stats["threads"]), (&"cmux".into(), &1.into()));
        assert!((f64::MIN_POSITIVE..1.0).contains(&stats["work"].as_f64().unwrap()), "{stats}");
    }
}

#[test]
fn gates_adds_and_compares_with_either_adder() {
    for name in ["add", "less"] {
        let case = Case::new(WORKLOADS, name, Folder::new());
        let [ripple, kogge_stone] = ["ripple", "kogge-stone"].map(|adder| {
            let flags = format!("--engine gates --adder {adder}");
            let cost = case.cost(&flags);
            case.holds_encrypted(&flags, cost);
            assert_eq!(case.folder.json("stats.json")["engine"], "gates");
            cost
        });
        assert!(kogge_stone.1 < ripple.1, "{name}: {kogge_stone:?} is no shallower than {ripple:?}");
    }
}

#[test]
fn cost_needs_no_private_tape_and_names_the_costliest_line() {
    let folder = Folder::new();
    folder.write("p.jal", "eread t0\neread t1\nexor t2, t0, t1\nemul t3, t2, t1\nret t3\n");
    let report = folder.juliet("cost p.jal").succeeds();
    let first_line = report.lines().skip_while(|line| !line.starts_with("costliest")).nth(1).unwrap();
    assert!(first_line.contains("p.jal:4"), "{report}");
    assert!(report.contains("expected time") && report.contains("peak memory"), "{report}");
}
