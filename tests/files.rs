//! The command never loses a file, and finds out early when it cannot write one.

use std::fs;
use std::io::Write;

use crate::harness::{ADD, Folder, Outcome};

#[test]
fn keygen_overwrites_only_when_asked() {
    let folder = Folder::new();
    let outcome = folder.juliet("keygen -o . --engine gates");
    assert_eq!(outcome.succeeds(), "");
    assert_eq!(folder.names(), ["eval.key", "public.key", "secret.key"]);
    let first = folder.read("secret.key");
    folder.juliet("keygen -o .").fails_with("--force");
    assert_eq!(folder.read("secret.key"), first);

    fs::remove_file(folder.path("secret.key")).unwrap();
    folder.juliet("keygen -o .").fails_with("public.key: a key already exists");
    folder.write("secret.key", "readable by all").juliet("keygen -o . --engine gates --force").succeeds();
    assert_ne!(folder.read("secret.key"), first);
    #[cfg(unix)]
    assert_eq!(mode(&folder, "secret.key"), 0o600);
}

#[cfg(unix)]
fn mode(folder: &Folder, name: &str) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&fs::metadata(folder.path(name)).unwrap()) & 0o777
}

#[test]
fn an_unwritable_path_fails_before_the_evaluation() {
    let folder = Folder::with_keys();
    // The run would stop at its first line, so each message shows that it never began.
    folder.write("p.jal", ADD);
    fs::create_dir(folder.path("folder")).unwrap();
    for path in ["missing/out", "folder", "p.jal/out", "new/"] {
        for flags in ["-o", "-o out.enc --stats", "-o out.enc --checkpoint"] {
            let outcome = folder.juliet(&format!("run p.jal --eval-key eval.key {flags} {path}"));
            outcome.fails_with(&format!("{path}: the file cannot be written"));
        }
    }
    folder.juliet("keygen -o p.jal/keys").fails_with("the folder cannot be made");
    assert_eq!(folder.names(), ["eval.key", "folder", "p.jal", "public.key", "secret.key"]);
}

#[test]
fn a_failed_command_leaves_every_file_whole() {
    let folder = Folder::with_keys();
    folder.write("p.jal", ADD).write("p.ejava", "class {").write("t.auxtape", "1").write("out", "precious");
    folder.juliet("compile p.ejava").fails_with("p.ejava:1");
    folder.juliet_reading("1.5", "encrypt - --key secret.key -o out").fails_with("<stdin>:1");
    folder.juliet("run p.jal --eval-key eval.key -o out").fails_with("p.jal:1");
    folder.juliet("encrypt t.auxtape --key secret.key -o ./t.auxtape").fails_with("uses this file");
    folder
        .juliet("encrypt t.auxtape --key public.key -o secret.key")
        .fails_with("would destroy the secret key");
    folder.juliet("run p.jal --eval-key eval.key -o new --stats new").fails_with("uses this file");
    folder.juliet("run p.jal --checkpoint out").fails_with("not a Juliet");
    assert_eq!([folder.read("out"), folder.read("t.auxtape")], [&b"precious"[..], b"1"]);
    assert_eq!(folder.read("p.jal"), ADD.as_bytes());
    assert_eq!(folder.names().len(), 7);
}

#[cfg(unix)]
#[test]
fn links_modes_and_devices_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with_keys();
    folder.write("t.auxtape", "1").write("real.enc", "");
    fs::set_permissions(folder.path("real.enc"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.enc", folder.path("link.enc")).unwrap();
    folder.juliet("encrypt t.auxtape --key secret.key -o link.enc").succeeds();
    assert!(folder.path("link.enc").is_symlink() && !folder.read("real.enc").is_empty());
    assert_eq!(mode(&folder, "real.enc"), 0o640);

    folder.juliet("encrypt t.auxtape --key secret.key").succeeds();
    assert_eq!(mode(&folder, "t.enc"), mode(&folder, "t.auxtape"));
    for output in ["-", "/dev/stdout"] {
        assert!(
            folder
                .juliet(&format!("encrypt t.auxtape --key secret.key -o {output}"))
                .succeeds()
                .contains("JULIET")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_followed() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with_keys();
    fs::create_dir(folder.path("sub")).unwrap();
    for (link, destination) in
        [("link", "sub/link"), ("sub/link", "real"), ("lost", "no/file"), ("loop", "loop")]
    {
        symlink(destination, folder.path(link)).unwrap();
    }
    folder.write("t.auxtape", "1").juliet("encrypt t.auxtape --key secret.key -o link").succeeds();
    assert!(folder.juliet("inspect sub/real").succeeds().contains("encrypted tape"));
    for link in ["lost", "loop"] {
        folder
            .juliet(&format!("encrypt t.auxtape --key secret.key -o {link}"))
            .fails_with("cannot be written");
    }
    assert!(["link", "sub/link", "lost", "loop"].iter().all(|link| folder.path(link).is_symlink()));
}

#[test]
fn a_result_that_cannot_take_its_place_is_kept_and_named() {
    let folder = Folder::with_keys();
    folder.write("p.jal", ADD);
    let mut run =
        folder.command("run p.jal --private - --key secret.key --eval-key eval.key -o out").spawn().unwrap();
    // This is more than a pipe holds, so once it is written the run is reading, and has checked its output.
    run.stdin.as_mut().unwrap().write_all(format!("20 22{}", " ".repeat(4 << 20)).as_bytes()).unwrap();
    fs::create_dir(folder.path("out")).unwrap();
    let failure =
        Outcome::from(run.wait_with_output().unwrap()).fails_with("out: the file cannot be written");
    let kept = folder.names().into_iter().find(|name| name.starts_with("out.") && name.ends_with(".kept"));
    let kept = kept.filter(|name| failure.stderr.contains(name)).expect(&failure.stderr);
    assert_eq!(folder.juliet(&format!("decrypt {kept} --key secret.key")).succeeds(), "42\n");
}
