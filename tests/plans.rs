//! The text forms of encrypted work, and the work that `cost` ranks lines by.
//!
//! A program in `tests/plans` is held to each of `NAME.graph`, `NAME.gates` and `NAME.plan` that lies beside it, under
//! the flags on its `# flags:` line. To add one, make such a file empty and run this with `BLESS=1`.

use std::fs;

use crate::harness::{Folder, repository};

#[test]
fn each_program_gives_the_listings_beside_it() {
    let (folder, mut compared) = (Folder::new(), 0);
    folder.copy("tests/plans", "");
    for listing in folder.names() {
        let Some((name, form @ ("graph" | "gates" | "plan"))) = listing.rsplit_once('.') else { continue };
        let source = String::from_utf8(folder.read(&format!("{name}.jal"))).unwrap();
        let flags = source.lines().find_map(|line| line.strip_prefix("# flags:")).unwrap_or_default();
        let found = folder.juliet(&format!("cost {name}.jal --threads 2 --emit {form} {flags}")).succeeds();
        let path = repository("tests/plans").join(&listing);
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, &found).unwrap();
        }
        assert!(found == fs::read_to_string(&path).unwrap(), "{listing} is now:\n{found}");
        compared += 1;
    }
    assert!(compared > 0);
}

#[test]
fn a_listing_keeps_a_programs_text_on_its_line_and_leaves_the_statistics_to_a_file() {
    let folder = Folder::new();
    folder.write("p.jal", "eread t0\neadd t0, t0, 3 # \x1b[2J\u{2028}keep\nret t0");
    let listing = folder.juliet("cost p.jal --emit plan --stats cost.json").succeeds();
    assert!(listing.contains("p.jal:2") && !listing.contains(['\x1b', '\u{2028}']), "{listing}");
    assert_eq!(folder.json("cost.json")["bootstraps"], listing.matches("= lift ").count());
    folder.juliet("cost p.jal --emit plan --stats -").misused("--stats needs a file");
    folder.juliet("run p.jal --emit plan").misused("--emit");
}

/// The lookup has no lift and thousands of CMUXes; the product has 3 lifts.
#[test]
fn lines_are_ranked_by_work_and_not_by_bootstraps() {
    let folder = Folder::new();
    folder.write(
        "p.jal",
        "array v0, 4096\nnext: eread t1\nswx t1, v0, t0\nadd t0, t0, 1\nblt t0, 4096, next\n\
         eread t2\neread t3\nemul t3, t3, t1\nprint t3\neand t2, t2, 4095\nelookup t4, v0, t2\nret t4",
    );
    let report = folder.juliet("cost p.jal --stats cost.json").succeeds();
    let cost = folder.json("cost.json");
    let number = |of: &serde_json::Value, field: &str| of[field].as_f64().unwrap();
    let [lookup, product] = &cost["lines"].as_array().unwrap()[..2] else { unreachable!() };
    assert_eq!((number(lookup, "line"), number(product, "line")), (11.0, 8.0));
    assert!(number(lookup, "bootstraps") < number(product, "bootstraps"));
    assert!(report.find("elookup").unwrap() < report.find("emul").unwrap(), "{report}");

    let work = number(&cost, "work");
    let rest = (work - number(&cost, "bootstraps")) * 430.0 - number(&cost, "cmuxes");
    let for_each_byte = rest / number(&cost, "expansions");
    assert!(
        (45.0..=66.0).contains(&for_each_byte),
        "an expansion, and one to eight siblings: {for_each_byte}"
    );
    let by_line: f64 = cost["lines"].as_array().unwrap().iter().map(|line| number(line, "work")).sum();
    assert!((work - by_line).abs() < 1e-9 && report.contains(&format!("{work:.1} lifts")), "{report}");
}

#[test]
fn the_engine_page_shows_the_adder_as_it_is() {
    let page = fs::read_to_string(repository("docs/engine.md")).unwrap();
    for form in ["graph", "gates", "plan"] {
        let listing = fs::read_to_string(repository(&format!("tests/plans/adder.{form}"))).unwrap();
        let lines: Vec<_> = listing.lines().skip(1).filter(|line| !line.starts_with('#')).collect();
        assert!(page.contains(&format!("```text\n{}\n```", lines.join("\n"))), "{form}");
    }
}
