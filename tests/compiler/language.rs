//! Each program in `programs/` does what its comments say. A new test is a new file.
//!
//! At the top, `// flags:`, `// public:` and `// private:` set up the run. `//> 1 2` gives the next outputs.
//! `//! warning: text` and `//! error: text` stand on the line that they name, and there may be no others.

use std::fs;

use crate::harness::{Folder, repository};

fn holds(name: &str, text: &str, flags: &str) {
    let setting = |key| text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
    let folder = Folder::new();
    folder
        .write(name, text)
        .write("p.pubtape", setting("// public:"))
        .write("p.auxtape", setting("// private:"));
    let command =
        format!("run {name} --simulate --tapes p.pubtape p.auxtape {} {flags}", setting("// flags:"));
    let outcome = folder.juliet(&command);

    let outputs =
        text.lines().filter_map(|line| line.split_once("//>")).flat_map(|(_, all)| all.split_whitespace());
    assert_eq!(
        outcome.stdout.lines().collect::<Vec<_>>(),
        outputs.collect::<Vec<_>>(),
        "{command}: {outcome:#?}"
    );

    let lines: Vec<_> = outcome.stderr.lines().collect();
    let mut reported: Vec<_> = lines
        .windows(2)
        .filter(|pair| pair[0].starts_with("error") || pair[0].starts_with("warning"))
        .filter_map(|pair| {
            Some((
                pair[1].split_once(&format!("{name}:"))?.1.split(':').next()?.parse::<usize>().ok()?,
                pair[0],
            ))
        })
        .collect();
    reported.sort_unstable();
    let expected: Vec<_> = (1..)
        .zip(text.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("//! ")?.1)))
        .collect();
    assert_eq!(reported.len(), expected.len(), "{command}: {}", outcome.stderr);
    for ((line, message), (wanted_line, wanted)) in reported.into_iter().zip(expected) {
        let (severity, words) = wanted.split_once(": ").unwrap();
        let matches = line == wanted_line && message.starts_with(severity) && message.contains(words);
        assert!(matches, "{command}: wanted {wanted:?} on line {wanted_line}: {}", outcome.stderr);
    }
    assert_eq!(outcome.status, Some(text.contains("//! error").into()), "{command}");
}

#[test]
fn programs_do_what_their_comments_say() {
    let files: Vec<_> =
        fs::read_dir(repository("tests/compiler/programs")).unwrap().map(Result::unwrap).collect();
    assert!(files.len() >= 10);
    for file in files {
        for flags in ["", "-O0 --registers 3"] {
            holds(file.file_name().to_str().unwrap(), &fs::read_to_string(file.path()).unwrap(), flags);
        }
    }
}

#[test]
fn the_examples_in_the_reference_do_too() {
    let page = fs::read_to_string(repository("docs/ejava.md")).unwrap();
    let examples: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix("java\n")).collect();
    assert!(examples.len() >= 3);
    examples.iter().for_each(|example| holds("example.ejava", example, ""));
}

#[test]
fn compiled_assembly_names_the_ejava_line_on_its_own() {
    let folder = Folder::new();
    let text = "class Main { static void main() {\n\nProcessor.answer(1 +\n (new int[1])[1]); } }";
    folder.write("p.ejava", text).juliet("compile p.ejava").succeeds();
    fs::remove_file(folder.path("p.ejava")).unwrap();
    folder.juliet("run p.jal --simulate").fails_with("p.ejava:4");
}

#[test]
fn long_programs_of_every_shape_agree_with_and_without_the_optimiser() {
    for shape in juliet_generator::Shape::ALL {
        let seen = super::simulate_every_way(
            &juliet_generator::large(shape, 600),
            &Default::default(),
            &[9],
            &[500],
        );
        assert_eq!((seen.outputs.len(), seen.fault), (1, None));
    }
}
