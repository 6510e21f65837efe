//! Flags, tapes, limits and streams, as a user meets them.

use crate::harness::{ADD, Folder, Outcome};

const MIXED: &str = "pread t0\neread t1\nesub t2, t1, t0\nret t2\n";

fn main_with(body: &str) -> String {
    format!("class Main {{\npublic static void main(String[] args) {{\n{body}\n}}\n}}\n")
}

#[test]
fn tapes_are_found_by_name_role_or_stem() {
    let folder = Folder::new();
    folder.write("p.asm", MIXED).write("p.pubtape", "1").write("p.auxtape", "10");
    folder.write("pub.txt", "2").write("priv.txt", "20").write("empty", "");
    for (flags, answer) in [
        ("--tapes", "9\n"),
        ("--tapes priv.txt pub.txt", "18\n"),
        ("--tapes p.pubtape priv.txt", "19\n"),
        ("--tapes --public pub.txt", "8\n"),
        ("--public p.auxtape --private empty --private priv.txt", "10\n"),
    ] {
        assert_eq!(folder.juliet(&format!("run p.asm {flags} --simulate")).succeeds(), answer);
    }
    assert_eq!(folder.juliet_reading("50", "run p.asm --tapes --private - --simulate").succeeds(), "49\n");
    folder.juliet("run p.asm --simulate").fails_with("p.asm:1").fails_with("--tapes");
    folder.juliet("run p.asm --tapes --private empty --simulate").fails_with("p.asm:2").fails_with("empty");
}

#[test]
fn tapes_warn_and_fail_with_their_line() {
    let folder = Folder::new();
    let run = |tape: &str| {
        folder.write("p.jal", ADD).write("p.auxtape", tape).juliet("run p.jal --tapes --simulate")
    };
    assert_eq!(run("\u{feff}# costs\r\nrent;food\r\n\"+5\";1.2e+01").warns("p.auxtape:2"), "17\n");
    assert_eq!(run("1 2 3").warns("unread"), "3\n");
    run("1\n\n5.1").fails_with("p.auxtape:3").fails_with("not a whole number");
    folder.juliet_reading("1\n256", "run p.jal --private - --word-size 8").fails_with("<stdin>:2");
}

#[test]
fn compile_writes_where_it_is_told() {
    let folder = Folder::new();
    folder.write("p.java", main_with("Processor.answer(6 * 7);"));
    assert_eq!(folder.juliet("compile p.java --word-size 8").succeeds(), "");
    assert_eq!(
        folder.juliet("compile p.java --word-size 8 -o -").succeeds().as_bytes(),
        folder.read("p.jal")
    );
    assert!(folder.juliet("compile p.java --emit ir").succeeds().contains("42"));
    assert_eq!(folder.names(), ["p.jal", "p.java"]);
    assert_eq!(folder.juliet("run p.jal --simulate").succeeds(), "42\n");
    folder.juliet("run p.jal --simulate --word-size 16").fails_with("p.jal:");
}

#[test]
fn flags_reach_the_compiler() {
    let folder = Folder::new();
    folder.write("p.ejava", main_with("int x = 30000;\nEncInt y = 1;\nProcessor.answer(x + x);"));
    folder.juliet("run p.ejava --simulate").fails_with("p.ejava:4");
    assert_eq!(folder.juliet("run p.ejava --simulate --lenient").warns("p.ejava:4"), "60000\n");
    assert_eq!(folder.juliet("run p.ejava --simulate --lenient --int-size 16").succeeds(), "-5536\n");
}

#[test]
fn a_strangers_program_stops_at_a_limit_with_its_line() {
    let folder = Folder::new();
    let recursion = "class Main {\nstatic int f(int n) {\nreturn f(n + 1) * 3 + f(n);\n}\n\
                     public static void main(String[] args) { Processor.answer(f(0)); }\n}";
    for (program, flags, flag) in [
        (
            main_with("int i = 0; while (i != 1) i += 2; Processor.answer(i);"),
            "--max-steps 1000",
            "--max-steps",
        ),
        (
            main_with("int[] a = new int[5000]; a[4999] = 1; Processor.answer(a[0]);"),
            "--max-memory 1000",
            "--max-memory",
        ),
        (
            main_with("for (int i = 0; i < 9; i++) System.out.println(i); return 0;"),
            "--max-outputs 5",
            "--max-outputs",
        ),
        (recursion.into(), "", "--max-depth"),
    ] {
        for command in ["run p.ejava --simulate", "run p.ejava", "cost p.ejava"] {
            folder.write("p.ejava", &program);
            folder.juliet(&format!("{command} {flags}")).fails_with("p.ejava:3").fails_with(flag);
        }
    }
}

#[test]
fn memory_bounds_the_ciphertexts() {
    let folder = Folder::with_keys();
    let sum = "EncInt sum;\nfor (int i = 0; i < 40; i++) sum ^= PrivateTape.read() & PrivateTape.read();\nreturn sum;";
    let values: Vec<u8> = (0..80_u8).map(|n| n.wrapping_mul(37) ^ 90).collect();
    let expected = values.chunks(2).fold(0, |sum, pair| sum ^ pair[0] & pair[1]);
    folder
        .write("p.ejava", main_with(sum))
        .write("p.auxtape", format!("{values:?}").trim_matches(['[', ']']));
    let run = "run p.ejava --tapes --word-size 8 --key secret.key --eval-key eval.key --stats stats.json";
    folder.juliet(&format!("{run} --memory 10K")).fails_with("--memory");
    assert_eq!(folder.juliet(&format!("{run} --memory 8M")).succeeds(), format!("{expected}\n"));
    assert!(folder.json("stats.json")["peak_bytes"].as_u64().unwrap() <= 8 << 20);
}

#[test]
fn bad_usage_exits_with_2() {
    let folder = Folder::new();
    for (arguments, text) in [
        ("", "Usage"),
        ("run p.jal --word-size 12", "8, 16, 32, 64"),
        ("run p.jal --threads 0", "--threads"),
        ("run p.jal --memory lots", "500M"),
        ("run p.jal --engine fast", "cmux, gates"),
        ("run p.jal --simulate --eval-key k", "cannot be used with"),
        ("run p.jal --eval-key k", "-o"),
        ("run p.jal -o out", "--eval-key"),
        ("run p.jal --tapes data.csv", "--public or --private"),
        ("run p.jal --tapes a.pubtape pub.txt", "one public tape"),
        ("run p.jal --public - --private -", "only one"),
        ("run p.py", ".ejava"),
        ("compile p.jal", "JAL already"),
        ("encrypt - --key k", "--output"),
    ] {
        folder.juliet(arguments).misused(text);
    }
}

#[test]
fn a_bad_program_exits_with_1() {
    let folder = Folder::new();
    folder.juliet("run missing.jal").fails_with("missing.jal: the file cannot be read");
    folder.write("p.jal", "mov t0, 1\nfrobnicate t0\n").juliet("run p.jal").fails_with("p.jal:2");
    folder.write("p.ejava", b"class\n\x00\x01\x02\xff").juliet("run p.ejava").fails_with("p.ejava:");
    folder.write("p.ejava", main_with("System.out.println(5);\nint zero = 0;\nreturn 1 / zero;"));
    assert_eq!(folder.juliet("run p.ejava --simulate").fails_with("p.ejava:5").stdout, "5\n");
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    let folder = Folder::new();
    for command in ["", "compile", "run", "cost", "keygen", "encrypt", "decrypt", "inspect", "completions"] {
        let help = folder.juliet(&format!("{command} --help")).succeeds();
        assert!(help.split_once("Examples:").unwrap().1.contains(&format!("juliet {command}")));
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.juliet(&format!("completions {shell}")).succeeds().contains("eval-key"));
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.write("p.ejava", main_with("for (int i = 0; i < 50000; i++) System.out.println(i);\nreturn 0;"));
    for arguments in ["run p.ejava --simulate", "compile p.ejava -o -", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::from(folder.command(arguments).stdout(writer).output().unwrap());
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
    }
}
