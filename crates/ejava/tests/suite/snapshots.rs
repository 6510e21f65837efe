//! Each `diagnostics/NAME.ejava` or `NAME.java` is refused with exactly `NAME.stderr`. `BLESS=1` writes those files anew.

use std::fs;

use juliet_ejava::{Dialect, Options};

fn programs() -> Vec<(std::path::PathBuf, String)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/diagnostics")).unwrap();
    let paths =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() != "stderr");
    let programs: Vec<_> = paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(programs.len() >= 10);
    programs
}

#[test]
fn diagnostics_match_their_snapshots() {
    for (path, text) in programs() {
        let dialect = if text.starts_with("// lenient") { Dialect::Lenient } else { Dialect::Strict };
        let shown = crate::compile(&text, &Options { dialect, ..Options::default() }).unwrap_err();
        let snapshot = path.with_extension("stderr");
        if std::env::var_os("BLESS").is_some() {
            fs::write(&snapshot, &shown).unwrap();
        }
        assert!(
            fs::read_to_string(&snapshot).is_ok_and(|kept| kept == shown),
            "{snapshot:?} is now:\n{shown}"
        );
    }
}

#[test]
fn damaged_programs_compile_or_are_refused_with_a_line() {
    let mut texts: Vec<_> = programs().into_iter().map(|(_, text)| text).collect();
    texts.push(juliet_generator::encrypted(1, 1, 2).encrypted);
    for text in texts {
        let words: Vec<&str> = text.split_inclusive([' ', '(', ')', '.', '[']).collect();
        for at in (0..words.len()).step_by(2) {
            let (before, after) = (words[..at].concat(), words[at + 1..].concat());
            for damaged in [before.clone(), before + &after] {
                let source = juliet_diagnostic::Source::new("test.ejava", damaged);
                let errors = juliet_ejava::compile(&source, &Options::default()).err();
                let is_placed = |all: Vec<juliet_diagnostic::Diagnostic>| {
                    all.iter().any(|one| one.is_error()) && all.iter().all(|one| one.location.is_some())
                };
                assert!(errors.is_none_or(is_placed), "{}", source.text());
            }
        }
    }
}
