//! The jobs in `java/jobs` give their answers, and cost no more than their hand-masked eJava.

use crate::harness::Folder;

fn holds(class: &str, job: &str) {
    let folder = Folder::new();
    folder.copy("java/jobs", "").copy("ejava/jobs", job);
    let flags = |file: &str| {
        let text = String::from_utf8(folder.read(file)).unwrap();
        format!(
            "{file} {}",
            text.lines().find_map(|line| line.strip_prefix("// flags: ")).unwrap_or_default()
        )
    };
    let java = format!("--inputs {class}.json {}", flags(&format!("{class}.java")));
    let answer = folder.juliet(&format!("run --simulate {java}")).succeeds();
    assert_eq!(answer.as_bytes(), folder.read(&format!("{class}.expected")));

    let work = |program: &str| {
        folder.juliet(&format!("cost --threads 2 --stats cost.json {program}")).succeeds();
        folder.json("cost.json")["work"].as_f64().unwrap()
    };
    let (java, ejava) = (work(&java), work(&format!("{} --tapes", flags(&format!("{job}.ejava")))));
    assert!(java <= ejava, "{class} takes {java} lifts, and {job} {ejava}");
}

#[test]
fn the_cipher() {
    holds("Aes128", "aes128");
}

#[test]
fn the_models() {
    holds("CancerBoosted", "cancer_boosted");
    holds("DigitsMlp", "digits_mlp");
}

#[test]
fn the_query() {
    holds("PayrollFilter", "payroll_filter");
}
