//! Named inputs from flags and files, in the clear and encrypted.

use super::{KEYS, examples};
use crate::harness::{ADD, Folder};

const QUERY: &str = "--input wanted=sales --input leastAge=30 --input sought=d4@example.com";
const SUMMARY: &str = r#"{"count":2,"total":11610.60,"mean":5805.30,"heads":[1,1,1,3],"listed":true}"#;
const SERVER: &str = "--eval-key eval.key -o result.enc";

/// Its answer depends on the order of the rows.
const DIGITS: &str = "import juliet.*;
public class Digits {
    public static int join(@Secret @Range(max = 9) int[] digits, @Secret boolean isNegative, int base) {
        int number = 0;
        for (int digit : digits) number = number * base + digit;
        return isNegative ? -number : number;
    }
}";

fn digits() -> Folder {
    let folder = Folder::with_keys();
    folder.write("Digits.java", DIGITS);
    folder
}

#[test]
fn a_table_is_read_by_its_header_and_a_fault_names_its_cell() {
    let folder = examples();
    let run = format!("run Payroll.java --input staff=@staff.csv {QUERY} --simulate");
    assert_eq!(folder.juliet(&run).succeeds().trim(), SUMMARY);

    let table = String::from_utf8(folder.read("staff.csv")).unwrap();
    let saved = table.replace(',', ";").replace(".5", ",5").replace(".1", ",1").replace('\n', "\r\n\r\n");
    folder.write("staff.csv", format!("\u{feff}Staff in May\r\n{saved}"));
    assert_eq!(folder.juliet(&run).succeeds().trim(), SUMMARY);

    folder.write("staff.csv", table.replace(",58,", ",121,")).write("staff.enc", "older");
    let encrypt = "encrypt --for Payroll.java --input staff=@staff.csv --key secret.key -o staff.enc";
    folder.juliet(encrypt).fails_with("row 5, column 3 (`age`): `121` is outside").fails_with("staff.csv:5");
    assert_eq!(folder.read("staff.enc"), b"older");
}

#[test]
fn several_files_give_other_parameters_or_more_rows() {
    let folder = digits();
    for (name, input, key) in [
        ("a", "digits=[1,2]", "secret"),
        ("none", "digits=[]", "secret"),
        ("b", "digits=[7]", "public"),
        ("sign", "isNegative=yes", "secret"),
    ] {
        folder
            .juliet(&format!("encrypt --for Digits.java --input {input} --key {key}.key -o {name}.enc"))
            .succeeds();
    }
    let run = |files: &str| {
        let files = files.replace(' ', ".enc --private ");
        folder.juliet(&format!("run Digits.java --input base=10 --private {files}.enc {SERVER}"))
    };
    run("b sign none a").warns("bits of the secret key");
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").succeeds(), "-712\n");
    run("a").fails_with("missing: `boolean isNegative`");
    run("sign a sign").fails_with("`isNegative`: it is given twice");

    let report = folder.juliet("inspect a.enc result.enc").succeeds();
    let facts = ["file of named inputs", "Digits.join", "int[] digits, of length 2", "method's result"];
    assert!(facts.iter().all(|fact| report.contains(fact)), "{report}");
}

#[test]
fn a_file_for_another_interface_key_or_use_is_refused() {
    let folder = digits();
    folder
        .write("in.json", r#"{"digits": [4, 2], "isNegative": false}"#)
        .write("add.jal", ADD)
        .write("t.auxtape", "1 2");
    folder.juliet("encrypt --for Digits.java --inputs in.json --key secret.key -o in.enc").succeeds();
    folder.juliet("encrypt t.auxtape --key secret.key").succeeds();
    let run =
        |file: &str| folder.juliet(&format!("run Digits.java --input base=10 --private {file} {SERVER}"));
    run("t.enc").fails_with("t.enc: this is the wrong kind of file").fails_with("encrypt --for");
    run("in.json").fails_with("--inputs FILE");
    folder
        .juliet(&format!("run add.jal --private in.enc {SERVER}"))
        .fails_with("it is a file of named inputs");
    folder.juliet("decrypt in.enc --key secret.key").fails_with("wrong kind of file");
    let whole = folder.read("in.enc");
    folder.write("cut.enc", &whole[..whole.len() - 40]);
    run("cut.enc").fails_with("cut.enc: the file is cut off");
    folder.write(
        "stranger.key",
        std::fs::read(crate::harness::repository("tests/frozen/1/cmux/secret.key")).unwrap(),
    );
    folder.juliet("encrypt --for Digits.java --inputs in.json --key stranger.key -o stranger.enc").succeeds();
    run("stranger.enc").fails_with("stranger.enc: wrong key");

    for (old, new, difference) in [
        ("max = 9", "max = 15", "the parameter `digits` differs"),
        ("isNegative", "isOdd", "the parameter `isOdd` differs"),
        ("static int", "static long", "returns another type"),
        ("join", "other", "that of `Digits.join`"),
    ] {
        folder.write("Digits.java", DIGITS.replace(old, new));
        run("in.enc").fails_with("in.enc was made for another interface").fails_with(difference);
    }
    assert!(!folder.path("result.enc").exists());
    folder.write("Digits.java", DIGITS.replace("+ digit", "- digit"));
    run("in.enc").succeeds();
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").succeeds(), "-42\n");
}

#[test]
fn cost_needs_only_lengths() {
    let folder = examples();
    folder
        .juliet("encrypt --for Payroll.java --input staff=@staff.csv --key secret.key -o staff.enc")
        .succeeds();
    let work = |staff: &str| {
        folder.juliet(&format!("cost Payroll.java {QUERY} {staff} --stats cost.json")).succeeds();
        folder.json("cost.json")["work"].as_f64().unwrap()
    };
    let six = work("--length staff=6");
    assert_eq!([work("--input staff=@staff.csv"), work("--private staff.enc")], [six; 2]);
    assert!(work("--length staff=12") > six);
    folder.juliet(&format!("cost Payroll.java {QUERY}")).fails_with("--length NAME=N");
    folder.juliet(&format!("cost Payroll.java {QUERY} --length staff=99999999999")).fails_with("at most");
}

#[test]
fn a_long_table_takes_five_bytes_for_each_bit_that_it_needs() {
    const ROWS: usize = 70_000;
    let folder = digits();
    folder.write("Digits.java", DIGITS.replace("number * base + digit", "digit"));
    folder.write("d.csv", (1..=ROWS).map(|row| format!("{}\n", row % 9)).collect::<String>());
    let inputs = "--input digits=@d.csv --input isNegative=no";
    folder.juliet(&format!("encrypt --for Digits.java {inputs} --key secret.key -o in.enc")).succeeds();
    assert!(folder.read("in.enc").len() < ROWS * 8 * 6);
    let run = folder.juliet(&format!("run Digits.java --input base=0 --private in.enc {KEYS}"));
    assert_eq!(run.succeeds(), format!("{}\n", ROWS % 9));
}

#[test]
fn a_secret_index_reads_a_long_array_of_narrow_inputs() {
    let folder = Folder::with_keys();
    folder.write("T.java", "class T { static int at(short[] all, int index) { return all[index]; } }");
    folder.write("all.csv", (0..9000).map(|row| format!("{}\n", 3 * row - 9000)).collect::<String>());
    let run = |index| {
        let inputs = format!("--input all=@all.csv --input index={index}");
        folder.juliet(&format!("run T.java --entry at --secret all,index {inputs} {KEYS}"))
    };
    assert_eq!([63, 8999].map(|index| run(index).succeeds()), ["-8811\n", "17997\n"]);
    run(9000).fails_with("ArrayIndexOutOfBoundsException");
}

#[test]
fn flags_mark_a_file_that_knows_nothing_of_juliet() {
    let folder = Folder::with_keys();
    let source = "class Bits { static int count(int n) { int count = 0; for (; n != 0; n &= n - 1) count++; return count; } }";
    folder.write("Bits.java", source);
    let marks = "--entry count --secret n --max-rounds 3";
    assert_eq!(folder.juliet(&format!("run Bits.java {marks} --input n=11 --simulate")).succeeds(), "3\n");
    folder.juliet(&format!("run Bits.java {marks} --input n=15 --simulate")).fails_with("MaxRounds");
    folder.juliet(&format!("compile Bits.java {marks}")).succeeds();
    folder
        .juliet(&format!("encrypt --for Bits.java {marks} --input n=-2147483648 --key secret.key -o n.enc"))
        .succeeds();
    assert_eq!(folder.juliet(&format!("run Bits.jal --private n.enc {KEYS}")).succeeds(), "1\n");
}

#[test]
fn bad_usage_is_named() {
    let folder = digits();
    folder.write("add.jal", ADD).write("t.pubtape", "1");
    folder.write("in.json", r#"{"digits": [4], "isNegative": false, "base": 2}"#);
    folder.juliet("compile Digits.java").succeeds();
    for (command, complaint) in [
        ("run Digits.java --inputs in.json --word-size 32", "(--word-size K, --int-size N)"),
        ("cost Digits.java --inputs in.json --int-size 64", "(--word-size K, --int-size N)"),
        ("compile Digits.java --word-size 16", "(--word-size K, --int-size N)"),
        ("run Digits.jal --inputs in.json --word-size 64", "(--word-size K, --int-size N)"),
        ("encrypt --for Digits.java --inputs in.json --key secret.key -o x --word-size 8", "--word-size"),
        ("run Digits.java --inputs in.json --public t.pubtape", "reads no public tape"),
        ("run Digits.java --inputs in.json --cipher simon", "--cipher is for tapes"),
        ("run Digits.jal --inputs in.json --hide-program --simulate", "cannot be hidden"),
        ("run Digits.java --inputs in.json --kept k --simulate", "--kept is for a method with @Kept"),
        ("run Digits.java --inputs in.json --eval-key eval.key -o x", "`digits` is secret"),
        ("run Digits.jal --inputs in.json --secret base --simulate", "`base` is not a secret parameter"),
        ("run Digits.jal --inputs in.json --entry other --simulate", "is for `Digits.join`"),
        ("run Digits.java --input digits", "NAME=VALUE"),
        ("run add.jal --input a=1 --simulate", "this program reads tapes"),
        ("run add.jal --secret a --simulate", "are for plain Java"),
        ("cost add.jal --length a=1", "this program reads tapes"),
        ("encrypt --for Digits.java --inputs in.json --key secret.key", "name the file to write"),
    ] {
        folder.juliet(command).misused(complaint);
    }
    let run = |inputs: &str| folder.juliet(&format!("run Digits.java {inputs} --simulate"));
    run("--inputs in.json --input base=3").fails_with("`base`: it is given twice");
    run("--inputs in.json --input radix=3").fails_with("has no parameter `radix`");
    run("--input base=3").fails_with("missing: `int[] digits`");
    folder
        .juliet("encrypt --for Digits.java --input base=2 --key secret.key -o x")
        .fails_with("nothing to encrypt");
    folder.juliet("interface add.jal").fails_with("has no interface");
}
