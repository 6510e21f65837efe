//! `juliet bench`, in a folder with nothing in it.

use serde_json::Value;

use crate::harness::Folder;

fn rows(flags: &str) -> Vec<Value> {
    let outcome = Folder::new().juliet(&format!("bench {flags} --json"));
    assert_eq!(outcome.stderr, "");
    serde_json::from_str::<Value>(&outcome.succeeds()).unwrap()["benchmarks"].as_array().unwrap().clone()
}

fn titles(rows: &[Value]) -> Vec<String> {
    rows.iter().map(|row| format!("{} {}", row["name"].as_str().unwrap(), row["word_size"])).collect()
}

#[test]
fn every_benchmark_is_right_at_every_word_size_that_suits_it() {
    let mut listed = Vec::new();
    for entry in rows("--list") {
        let (name, sizes) = (entry["name"].as_str().unwrap(), entry["word_sizes"].as_array().unwrap());
        listed.extend(sizes.iter().map(|bits| format!("{name} {bits}")));
    }
    let simulated = rows("--simulate --word-size 8,16,32,64");
    assert_eq!(titles(&simulated), listed);
    assert_eq!(listed.len(), 76);
    assert!(simulated.iter().all(|row| row["correct"] == true));
}

#[test]
fn names_and_word_sizes_choose_the_rows() {
    let chosen = |flags: &str| titles(&rows(&format!("--simulate {flags}")));
    assert_eq!(chosen("simon"), ["simon-32-64 16", "simon-64-96 32", "simon-128-128 64"]);
    assert_eq!(chosen("simon fibonacci --word-size 32"), ["simon-64-96 32", "fibonacci 32"]);
    assert_eq!(chosen("matmul-6 matmul"), ["matmul-6 16", "matmul-4 16", "matmul-8 16"]);
    let folder = Folder::new();
    folder.juliet("bench pir queens").misused("no benchmark is called `queens`");
    folder.juliet("bench speck --word-size 8").misused("16, 32, 64 bits, not 8");
    folder.juliet("bench --list --simulate").misused("cannot be used with");
    folder.juliet("bench --stats missing/b.json").fails_with("cannot be written");
}

#[test]
fn an_encrypted_run_is_checked_and_costs_what_was_counted() {
    for engine in ["cmux", "gates"] {
        let (folder, flags) = (Folder::new(), format!("add --word-size 8 --engine {engine} --threads 2"));
        let table = folder.juliet(&format!("bench {flags} --stats b.json")).succeeds();
        let (json, counted) = (folder.json("b.json"), &rows(&format!("{flags} --cost"))[0]);
        let run = &json["benchmarks"][0];
        assert!(json["engine"] == engine && json["threads"] == 2 && run["correct"] == true, "{json}");
        assert!(run["evaluate_seconds"].as_f64() > Some(0.0) && run["work"].as_f64() > Some(0.0));
        assert!(counted["evaluate_seconds"].is_null() && counted["correct"].is_null());
        let cells: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
        assert_eq!(
            cells[3..],
            [
                &format!("{:.1}", counted["work"].as_f64().unwrap()),
                &counted["bootstraps"].to_string(),
                &counted["bootstrap_depth"].to_string(),
                "ok"
            ]
        );
    }
}

#[test]
fn exported_benchmarks_run_and_edits_to_them_are_kept() {
    let folder = Folder::new();
    for _ in 0..2 {
        folder.juliet("bench logistic --word-size 16,64 --export out").warns("out/16/logistic.ejava");
    }
    let printed = folder.juliet("run out/64/logistic.ejava --tapes --word-size 64 --simulate").succeeds();
    assert_eq!(printed.as_bytes(), folder.read("out/64/logistic.expected"));
    folder.write("out/16/logistic.pubtape", "1 4").juliet("bench --export out").fails_with("already exists");
    assert_eq!(folder.read("out/16/logistic.pubtape"), b"1 4");
}
