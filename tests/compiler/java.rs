//! Real Java is the oracle for the plaintext language. This needs `javac` and `java`, version 17 or later.

use std::process::Command;

use juliet_ejava::Options;

use super::{seeds, simulate_every_way};
use crate::harness::Folder;

const INPUTS: [[i32; 2]; 3] = [[3, 10], [-77, 1 << 30], [i32::MIN, -1]];

/// eJava's built-in classes in Java, and a driver that ends each run with a line that says how it stopped.
const SUPPORT: &str = r#"
class PublicTape { static int[] words; static int seek(int at) { return words[at]; } }
class Processor { static void answer(int x) { System.out.println(x); throw new Error(); } }
class Driver {
    static void run(Runnable main, int... words) {
        PublicTape.words = words;
        try { main.run(); }
        catch (RuntimeException fault) { System.out.println("fault."); }
        catch (Error answer) { System.out.println("answer."); }
    }
    public static void main(String[] args) { RUNS }
}
"#;

pub fn jdk(folder: &Folder, tool: &str, arguments: &[&str]) -> String {
    let output = Command::new(tool).args(arguments).current_dir(folder.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("this test needs `{tool}`, from a JDK: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn random_programs_print_what_java_prints() {
    let input = |seed: u64| INPUTS[seed as usize % INPUTS.len()];
    let programs: Vec<String> = seeds(60).map(juliet_generator::plaintext).collect();
    let run = |seed| format!("run(() -> Main{seed}.main(args), {}, {});\n", input(seed)[0], input(seed)[1]);
    let folder = Folder::new();
    folder.write(
        "All.java",
        programs.concat() + &SUPPORT.replace("RUNS", &seeds(60).map(run).collect::<String>()),
    );
    jdk(&folder, "javac", &["-J-XX:TieredStopAtLevel=1", "-nowarn", "All.java"]);
    let printed = jdk(&folder, "java", &["-cp", ".", "Driver"]).replace("true", "1").replace("false", "0");

    let expected: Vec<&str> = printed.split_inclusive(".\n").collect();
    assert_eq!(expected.len(), programs.len());
    let faults = printed.matches("fault").count();
    assert!((1..programs.len() / 2).contains(&faults), "{faults} programs stop with an error");
    for ((program, expected), seed) in programs.iter().zip(expected).zip(0..) {
        let public = input(seed).map(|word| u64::from(word as u32));
        let seen = simulate_every_way(program, &Options::default(), &public, &[]);
        let outputs: String = seen.outputs.iter().map(|output| format!("{output}\n")).collect();
        let ending = if seen.fault.is_some() { "fault.\n" } else { "answer.\n" };
        assert_eq!(outputs + ending, expected, "seed {seed}: {:?}\n{program}", seen.fault);
    }
}
