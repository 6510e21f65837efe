//! The tutorials' commands print what they show.

use std::fs;

use juliet_ejava::Options;

use super::{build, simulate};
use crate::harness::{Folder, repository};

const FILES: &str = "ejava/tutorial";

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// The lines inside each fenced block of a language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn the_commands_print_what_the_pages_show() {
    follow("docs/tutorial.md", "java/tutorial");
    follow("docs/ejava-tutorial.md", FILES);
}

fn follow(page: &str, files: &str) {
    let (page, folder) = (read(page), Folder::new());
    folder.copy(files, "");
    let sessions: Vec<_> =
        blocks(&page, "console\n").flat_map(|block| block.split("$ juliet ").skip(1)).collect();
    assert!(sessions.len() >= 7);
    for session in sessions {
        let (command, shown) = session.split_once('\n').unwrap();
        let (command, file) =
            command.split_once(" > ").map_or((command, None), |(command, file)| (command, Some(file)));
        let outcome = folder.juliet(command);
        assert!(!outcome.stderr.contains("warning"), "{outcome:#?}");
        if shown.starts_with("error") {
            outcome.fails_with(shown);
            continue;
        }
        let printed = outcome.succeeds();
        match file {
            Some(file) => _ = folder.write(file, printed),
            // The cost report holds this machine's timings.
            None if command.starts_with("cost") => assert!(printed.contains("bootstraps")),
            None => assert_eq!(printed, shown, "{command}"),
        }
    }
}

#[test]
fn the_java_listings_are_the_files() {
    let (page, file) = (read("docs/tutorial.md"), |name| read(&format!("java/tutorial/{name}")));
    assert_eq!(blocks(&page, "java\n").collect::<Vec<_>>(), ["Pay.java", "PayTest.java"].map(file));
    assert!(file("staff.csv").starts_with(blocks(&page, "csv\n").next().unwrap()));
}

#[test]
fn the_ejava_listing_is_the_program_and_scores_as_stated() {
    let (page, classify) = (read("docs/ejava-tutorial.md"), read(&format!("{FILES}/classify.ejava")));
    assert_eq!(blocks(&page, "java\n").next(), Some(classify.as_str()));

    let table = read(&format!("{FILES}/iris.csv"));
    let cells = table.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split(", "));
    let table: Vec<u64> = cells.map(|cell| cell.parse().unwrap()).collect();
    let train = build(&read(&format!("{FILES}/train.ejava")), &Options::default());
    let model: Vec<u64> =
        simulate(&train, &table, &[]).outputs.iter().map(|mean| mean.to_string().parse().unwrap()).collect();
    let classify = build(&classify, &Options::default());
    let is_right =
        |row: &&[u64]| simulate(&classify, &model, &row[..4]).outputs[0].to_string() == row[4].to_string();
    let right = table.chunks(5).filter(is_right).count();
    assert!(page.contains(&format!("{right} of the 150")), "{right}");
}
