//! The work that the benchmark programs take. A change to it is made on purpose, in `counts.txt`.

use std::fs;

use crate::harness::{Folder, repository};

fn row(folder: &Folder, name: &str, program: &str) -> String {
    folder.copy(&format!("ejava/{}", name.split_once('/').unwrap().0), &format!("{program}."));
    let flags = folder.flags_of(&format!("{program}.ejava"));
    let [cmux, gates] = ["cmux", "gates"].map(|engine| {
        let settings = format!("--engine {engine} --threads 2 --stats cost.json");
        folder.juliet(&format!("cost {program}.ejava --tapes {flags} {settings}")).succeeds();
        folder.json("cost.json")
    });
    let counts = [&cmux["bootstraps"], &cmux["cmuxes"], &gates["bootstraps"]];
    format!("{name:24}{}", counts.map(|count| format!("{:12}", count.as_u64().unwrap())).concat())
}

#[test]
fn the_benchmark_programs_take_the_recorded_bootstraps_and_cmuxes() {
    let recorded = fs::read_to_string(repository("tests/counts.txt")).unwrap();
    let recorded: Vec<_> = recorded.lines().filter(|line| !line.starts_with('#')).collect();
    let names = recorded.iter().map(|line| line.split_whitespace().next().unwrap());
    let found: Vec<_> =
        names.map(|name| row(&Folder::new(), name, name.split_once('/').unwrap().1)).collect();
    assert_eq!(found.len(), 24);
    assert!(found == recorded, "the counts are now:\n{}", found.join("\n"));
}
