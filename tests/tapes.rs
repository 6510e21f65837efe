//! What each command says of a tape that may have been misread.

use std::path::Path;

use juliet_machine::ClearTape;

use crate::harness::{Folder, repository};

#[test]
fn encrypt_names_each_misreading_once() {
    let folder = Folder::with_keys();
    let encrypt = |text: &str| folder.write("t.csv", text).juliet("encrypt t.csv --key secret.key -o t.enc");
    assert!(encrypt("1\n#NV\n5\n").fails_with("spreadsheet's error").stderr.contains("t.csv:2"));
    for (text, line, cause) in [
        ("5,1;3,5\n4,9;3,2\n", 1, "decimal mark"),
        ("1 000\n15\n2 050\n", 1, "thousands separator"),
        ("45,500\n61,250\n", 1, "thousands separator"),
        ("1\n########\n5\n", 2, "in place of a value"),
        ("1,2,\n4,5,6\n7,8,9\n", 1, "empty cell"),
    ] {
        let outcome = encrypt(&text.repeat(20));
        assert!(outcome.stderr.contains(&format!("t.csv:{line}\n")), "{outcome:?}");
        assert_eq!(outcome.stderr.matches("warning").count(), 1, "{outcome:?}");
        outcome.warns(cause);
    }
}

#[test]
fn every_command_that_reads_a_tape_warns_and_keeps_its_words() {
    let folder = Folder::with_keys();
    folder.write("t", "45,500").write("private.jal", crate::harness::ADD);
    folder.write("public.jal", "pread t0\npread t1\nadd t2, t0, t1\nret t2\n");
    for run in ["private.jal --private t", "public.jal --public t", "private.jal --private t --hide-program"]
    {
        assert_eq!(folder.juliet(&format!("run {run} --simulate")).warns("thousands"), "545\n");
    }
    folder.juliet("cost public.jal --public t").warns("thousands");
    folder.juliet("hide private.jal --private t --key secret.key -o hidden.enc").warns("thousands");
}

#[test]
fn the_repositorys_tapes_get_no_warning() {
    fn check(path: &Path) -> usize {
        if path.is_dir() {
            return path.read_dir().unwrap().map(|entry| check(&entry.unwrap().path())).sum();
        }
        let is_tape = path.extension().is_some_and(|end| end == "auxtape" || end == "pubtape");
        if is_tape {
            let tape = ClearTape::parse(&std::fs::read(path).unwrap(), 64).unwrap();
            assert_eq!(tape.warnings(), [], "{}", path.display());
        }
        is_tape.into()
    }
    for folder in ["ejava", "jal", "tests/cases", "verilog"] {
        assert!(check(&repository(folder)) > 0, "{folder}");
    }
}
