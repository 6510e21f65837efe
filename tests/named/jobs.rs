//! Plain Java costs what code tuned by hand does: the jobs in `java/jobs` beside their eJava, and some loops.

use crate::harness::Folder;

fn holds(class: &str, job: &str) {
    let folder = Folder::new();
    folder.copy("java/jobs", "").copy("ejava/jobs", job);
    let flags = |file: &str| format!("{file} {}", folder.flags_of(file));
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
fn how_a_loop_is_written_changes_its_cost_little() {
    let folder = Folder::new();
    let work = |code: &str| {
        let text = format!(
            "class P {{ static class Cell {{ int sum; }}
                static int f(@Secret @Range(max = 7) int[] keys, @Secret @Range(max = 999) int[] x) {{ int s = 0; {code} }} }}"
        );
        let cost = "cost P.java --entry f --length keys=60 --length x=60 --threads 2 --stats cost.json";
        folder.write("P.java", text).juliet(cost).succeeds();
        folder.json("cost.json")["work"].as_f64().unwrap()
    };
    let each = "for (int i = 0; i < x.length; i++)";
    for (written, by_hand) in [
        (
            format!("{each} {{ if (keys[i] == 0) break; s += x[i]; }} return s;"),
            format!("boolean on = true; {each} {{ on &= keys[i] != 0; s += on ? x[i] : 0; }} return s;"),
        ),
        (
            format!("{each} if (x[i] > x[s]) s = i; return s;"),
            format!("int most = x[0]; {each} if (x[i] > most) {{ most = x[i]; s = i; }} return s;"),
        ),
        (
            format!(
                "Cell[] all = new Cell[8]; for (int k = 0; k < 8; k++) all[k] = new Cell();
                {each} all[keys[i]].sum += x[i]; for (Cell cell : all) s ^= cell.sum; return s;"
            ),
            format!(
                "int[] all = new int[8]; {each} all[keys[i]] += x[i]; for (int sum : all) s ^= sum; return s;"
            ),
        ),
    ] {
        let [cost, least] = [&written, &by_hand].map(|code| work(code));
        assert!(cost < 1.3 * least, "{cost} lifts against {least}: {written}");
    }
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
