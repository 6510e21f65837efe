//! Rules about the source that the compiler does not hold it to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Folder, repository};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    entries
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

/// The first name of each path that follows `prefix`, as in `crate::a::b` or `crate::{a, b::c}`.
fn names_after<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    let name =
        |path: &'a str| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let paths = text.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(name).collect()
}

/// For each module of the command, those that it names.
fn imports() -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    let root = repository("crates/cli/src");
    let module = |file: &Path| {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        if path.ends_with("mod") { path.parent().unwrap().to_owned() } else { path }
    };
    let modules: BTreeMap<_, _> = sources(&root).into_iter().map(|file| (module(&file), file)).collect();
    let imported = |(name, file): (&PathBuf, &PathBuf)| {
        let text = fs::read_to_string(file).unwrap();
        let text = text.split("#[cfg(test)]").next().unwrap();
        let parent = name.parent().unwrap();
        let sibling = |sibling| Some(parent.join(sibling)).filter(|path| modules.contains_key(path));
        let above =
            names_after(text, "super::").into_iter().map(|name| sibling(name).unwrap_or(parent.to_owned()));
        let children = modules.keys().filter(|other| other.parent() == Some(name)).cloned();
        (
            name.clone(),
            names_after(text, "crate::")
                .into_iter()
                .map(PathBuf::from)
                .chain(above)
                .chain(children)
                .collect(),
        )
    };
    modules.iter().map(imported).collect()
}

#[test]
fn no_module_of_the_command_is_in_an_import_circle() {
    let mut left = imports();
    assert!(left[Path::new("job")].contains(Path::new("source")), "imports are found");
    while let Some(leaf) = left.iter().find(|(_, used)| used.iter().all(|used| !left.contains_key(used))) {
        left.remove(&leaf.0.clone());
    }
    assert!(left.is_empty(), "these are in a circle, or lead to one: {:?}", left.keys());
}

#[test]
fn the_flags_import_nothing_else_of_the_command() {
    let imports = imports();
    let of_flags = imports.iter().filter(|(name, _)| name.starts_with("flags")).flat_map(|(_, used)| used);
    let (inside, outside): (Vec<_>, Vec<_>) = of_flags.partition(|used| used.starts_with("flags"));
    assert!(!inside.is_empty() && outside.is_empty(), "{outside:?}");
}

#[test]
fn no_library_names_a_flag() {
    let script = Folder::new().juliet("completions bash").succeeds();
    let words = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words.filter(|word| word.len() > 2 && word.starts_with("--")).map(str::to_owned).collect()
    };
    let flags = words(&script);
    assert!(flags.contains("--word-size") && flags.contains("--max-steps"));
    for folder in fs::read_dir(repository("crates")).unwrap().map(|entry| entry.unwrap().path()) {
        for file in sources(&folder.join("src")).into_iter().filter(|_| !folder.ends_with("cli")) {
            let named: Vec<_> =
                words(&fs::read_to_string(&file).unwrap()).intersection(&flags).cloned().collect();
            assert!(named.is_empty(), "{} names {named:?}", file.display());
        }
    }
}
