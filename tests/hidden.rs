//! Hidden programs: the examples, the language, both flows, and what is refused.

use crate::harness::Folder;

const EXAMPLES: &str = "ejava/hidden";
const TINY: &str = "--word-size 8 --rom 32 --ram 8";
/// Takes three cycles.
const TRIPLE: &str = "eseek t0, 0\nemul t0, t0, 3\nrets t0\n";

#[test]
fn the_examples_fit_the_default_sizes_and_take_the_cycles_that_simulation_says() {
    for name in ["hamming", "fibonacci", "brainfuck"] {
        let folder = Folder::new();
        folder.copy(EXAMPLES, name);
        let expected = String::from_utf8(folder.read(&format!("{name}.expected"))).unwrap();
        let run = format!("run {name}.ejava --tapes --hide-program --simulate");
        assert_eq!(folder.juliet(&format!("{run} --stats stats.json")).warns("halted after"), expected);
        let cycles = folder.json("stats.json")["cycles"].as_u64().unwrap();
        assert_eq!(folder.juliet(&format!("{run} --cycles {cycles}")).succeeds(), expected);
        folder.juliet(&format!("{run} --cycles {}", cycles - 1)).fails_with("has not halted");
        folder.juliet(&format!("compile {name}.ejava --hide-program")).succeeds();
        assert_eq!(folder.juliet(&run.replace(".ejava", ".jal")).succeeds(), expected);
    }
}

#[test]
fn ordinary_programs_give_the_same_answers_when_hidden() {
    let workloads = ["auction", "div", "factorial", "logistic", "matmul", "pir", "simon", "sort", "speck"];
    let cases = ["division", "oblivious", "secret_index", "shifts", "signed", "truthy"];
    for (directory, names) in [("ejava/workloads", &workloads[..]), ("tests/cases", &cases)] {
        for name in names {
            let folder = Folder::new();
            folder.copy(directory, &format!("{name}."));
            let run = format!("run {name}.ejava --tapes --simulate");
            let hidden = folder.juliet(&format!("{run} --hide-program --rom 4KiB --ram 4KiB")).succeeds();
            assert_eq!(hidden, folder.juliet(&run).succeeds(), "{name}");
        }
    }
}

#[test]
fn secrets_steer_recursion_loops_lengths_and_indexes() {
    let folder = Folder::new();
    let program = "class Main {
        static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
        public static void main(String[] args) {
            EncInt n = PrivateTape.read();
            int[] squares = new int[n];
            while (n) { n--; squares[n] = n * n; if (n == 2 && squares[3] > 0) System.out.println(n); }
            oblivious if (PrivateTape.seek(0) > 4) { System.out.println(-squares[4]); }
            Processor.answer(gcd(PrivateTape.read(), PublicTape.read()));
        } }";
    folder.write("p.ejava", program).write("p.auxtape", "5 84").write("p.pubtape", "36");
    assert_eq!(folder.juliet("run p.ejava --tapes --hide-program --simulate").succeeds(), "2\n-16\n12\n");
    folder.write("p.auxtape", "3 84");
    folder.juliet("run p.ejava --tapes --hide-program --simulate").fails_with("p.ejava:6");
}

#[test]
fn a_server_runs_and_continues_a_program_that_it_cannot_read() {
    let folder = Folder::with_keys();
    folder.write("p.jal", TRIPLE).write("p.auxtape", "-7");
    folder.juliet(&format!("hide p.jal --tapes {TINY} --key public.key")).succeeds();
    let serve = "--eval-key eval.key -o result.enc --stats run.json";
    folder
        .juliet(&format!("run p.hidden --cycles 2 {serve} --state later.hidden"))
        .warns("under the public key");
    let waiting =
        folder.juliet("decrypt result.enc --key secret.key").fails_with("not halted after 2 cycles");
    assert!(waiting.stderr.contains("one decrypted bit"));

    folder.juliet(&format!("run later.hidden --cycles 1 {serve}")).warns("one decrypted bit");
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").warns("halted after 3 cycles"), "-21\n");
    let cost = folder.juliet("cost later.hidden --cycles 1 --simulate --stats cost.json");
    assert!(!cost.stderr.contains("one decrypted bit"));
    cost.succeeds();
    assert_eq!(folder.json("cost.json")["bootstraps"], folder.json("run.json")["bootstraps"]);
}

#[test]
fn one_machine_does_both_sides() {
    let folder = Folder::with_keys();
    folder.write("p.jal", TRIPLE).write("p.auxtape", "14");
    let run = format!("run p.jal --tapes --hide-program {TINY} --key secret.key --eval-key eval.key");
    assert_eq!(folder.juliet(&format!("{run} --cycles 3")).succeeds(), "42\n");
}

#[test]
fn frozen_files_still_decrypt_and_continue() {
    let folder = Folder::new();
    folder.copy("tests/frozen/1/cmux", "secret.key").copy("tests/frozen/hidden", "");
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").fails_with("after 2 cycles").stdout, "");
    assert_eq!(folder.juliet("run state.hidden --cycles 1 --key secret.key").succeeds(), "-21\n");
    let report = folder.juliet("inspect state.hidden result.enc").succeeds();
    assert!(report.contains("hidden program\n") && report.contains("hidden program's result"), "{report}");
}

#[test]
fn a_frozen_image_runs_and_only_one_of_version_2_is_expanded() {
    let folder = Folder::new();
    folder
        .copy("tests/frozen/2/cmux", "secret.key")
        .copy("tests/frozen/2/hidden", "")
        .copy("tests/frozen/hidden", "state");
    assert_eq!(folder.juliet("run triple.hidden --cycles 3 --key secret.key").succeeds(), "-21\n");
    let expansions = ["triple", "state"].map(|name| {
        folder.juliet(&format!("cost {name}.hidden --cycles 2 --stats cost.json")).succeeds();
        folder.json("cost.json")["expansions"].as_u64().unwrap()
    });
    assert!(expansions[0] > 0 && expansions[1] == 0, "{expansions:?}");
}

#[test]
fn what_cannot_work_is_refused() {
    let folder = Folder::with_keys();
    folder.write("p.jal", TRIPLE).write("p.auxtape", "1 2 3 4 5 6 7 8").write("wide.jal", ".int 32\nhalt");
    folder.write("long.jal", "print 1\n".repeat(128) + "halt");
    folder.juliet("hide p.jal --key secret.key").succeeds();
    for (command, text) in [
        ("run p.jal --hide-program", "--cycles"),
        ("run p.jal --hide-program --cycles 1000001", "at most"),
        ("run p.jal --hide-program --simulate --rom 500", "power of two"),
        ("run p.jal --simulate --ram 1K", "--hide-program"),
        ("run p.jal --hide-program --cycles 1 --state s.hidden", "--key"),
        ("run p.jal --hide-program --cycles 1 --eval-key eval.key -o r.enc", "juliet hide"),
        ("run p.hidden --cycles 1", "--eval-key"),
        ("run p.hidden --simulate", "source"),
        ("run p.hidden --cycles 1 --private p.auxtape", "holds its sizes and tapes"),
    ] {
        folder.juliet(command).misused(text);
    }
    folder.juliet("run long.jal --hide-program --simulate").fails_with("516 bytes of ROM");
    folder.juliet(&format!("run p.jal --tapes --hide-program --simulate {TINY}")).fails_with("bytes of RAM");
    folder.juliet("run wide.jal --hide-program --simulate").fails_with("32 bits");
    let file = folder.read("p.hidden");
    folder.write("cut.hidden", &file[..file.len() / 2]);
    folder.juliet("run cut.hidden --cycles 1 --key secret.key").fails_with("cut off");
}
