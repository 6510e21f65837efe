//! The flow in which the server holds no secret.

use std::fs;

use crate::harness::{ADD, Folder};

fn send(from: &Folder, name: &str, to: &Folder) {
    fs::hard_link(from.path(name), to.path(name.rsplit('/').next().unwrap())).unwrap();
}

#[test]
fn four_commands_on_either_engine() {
    for (engine, other) in [("cmux", "gates"), ("gates", "cmux")] {
        let (client, server) = (Folder::new(), Folder::new());
        client.juliet(&format!("keygen -o keys --engine {engine}")).succeeds();
        client.write("in.auxtape", "-100\n58\n");
        client.juliet("encrypt in.auxtape --key keys/secret.key --word-size 8 -o in.enc").succeeds();
        send(&client, "keys/eval.key", &server);
        send(&client, "in.enc", &server);

        let program = ".word 8\npread t3\nprint t3\neread t0\neread t1\neadd t2, t0, t1\nprint t2\nrets t2\n";
        server.write("p.jal", program).write("p.pubtape", "7");
        let run = "run p.jal --public p.pubtape --private in.enc --eval-key eval.key -o result.enc";
        server.juliet(&format!("{run} --engine {other}")).fails_with(&format!("is for the {engine} engine"));
        assert_eq!(server.juliet(run).succeeds(), "");
        assert_eq!(server.names(), ["eval.key", "in.enc", "p.jal", "p.pubtape", "result.enc"]);

        send(&server, "result.enc", &client);
        assert_eq!(client.juliet("decrypt result.enc --key keys/secret.key").succeeds(), "7\n214\n-42\n");
    }
}

#[test]
fn bidders_seal_their_bids_under_the_public_key() {
    let (seller, server) = (Folder::with_keys(), Folder::new());
    for (name, bid) in [("ann", "4200"), ("bob", "5100"), ("cy", "4650")] {
        let bidder = Folder::new();
        send(&seller, "public.key", &bidder);
        bidder.juliet_reading(bid, &format!("encrypt - --key public.key -o {name}.enc")).succeeds();
        bidder.juliet(&format!("decrypt {name}.enc --key public.key")).fails_with("not a secret key");
        send(&bidder, &format!("{name}.enc"), &server);
    }
    send(&seller, "eval.key", &server);
    server.copy("ejava/examples", "sealed_bids.ejava").copy("ejava/examples", "sealed_bids.pubtape");
    let run = "run sealed_bids.ejava --public sealed_bids.pubtape --eval-key eval.key -o result.enc";
    server.juliet(&format!("{run} --private bob.enc --private cy.enc")).fails_with("sealed_bids.ejava:10");
    server
        .juliet(&format!("{run} --private cy.enc --private ann.enc --private bob.enc"))
        .warns("bits of the secret key");
    send(&server, "result.enc", &seller);
    assert_eq!(seller.juliet("decrypt result.enc --key secret.key").succeeds(), "3\n4650\n");
}

#[test]
fn each_wrong_file_gets_its_own_sentence() {
    let folder = Folder::with_keys();
    folder.copy("tests/frozen/1/cmux", "result.enc").write("p.jal", ADD).write("t.auxtape", "1 2");
    folder.write(
        "stranger.key",
        fs::read(crate::harness::repository("tests/frozen/1/cmux/secret.key")).unwrap(),
    );
    folder.juliet("encrypt t.auxtape --key secret.key").succeeds();
    folder.juliet("encrypt t.auxtape --key stranger.key -o stranger.enc").succeeds();
    folder.juliet("encrypt t.auxtape --key secret.key --word-size 8 -o narrow.enc").succeeds();
    let tape = folder.read("t.enc");
    let changed = |at: usize| [&tape[..at], &[tape[at] ^ 8], &tape[at + 1..]].concat();
    folder.write("cut.enc", &tape[..100]).write("damaged.enc", changed(100)).write("newer.enc", changed(8));

    for (file, sentence) in [
        ("stranger.enc", "wrong key"),
        ("narrow.enc", "wrong word size: the encrypted tape has 8-bit words, but the program has 16-bit"),
        ("result.enc", "this is the wrong kind of file: it is a result, not an encrypted tape"),
        ("cut.enc", "the file is cut off"),
        ("damaged.enc", "the file is damaged"),
        ("newer.enc", "the file has format version 10, so it needs a newer version"),
        ("t.auxtape", "this is not a Juliet key, encrypted tape"),
        ("missing.enc", "the file cannot be read"),
    ] {
        let run = format!("run p.jal --private {file} --eval-key eval.key -o out.enc");
        folder.juliet(&run).fails_with(&format!("{file}: {sentence}"));
    }
    folder
        .juliet("run p.jal --private t.enc --eval-key secret.key -o out.enc")
        .fails_with("not an evaluation key");
    folder.juliet("run p.jal --private t.enc --eval-key eval.key --key stranger.key").fails_with("wrong key");
    folder.juliet("run p.jal --private t.enc").fails_with("--eval-key");
    folder
        .juliet("run p.jal --private t.enc --simulate")
        .fails_with("t.enc: this is a Juliet encrypted tape");
    folder.juliet("encrypt t.auxtape --key eval.key -o out.enc").fails_with("it is an evaluation key");
    folder.juliet("decrypt result.enc --key secret.key").fails_with("result.enc: wrong key");
    folder.juliet("inspect t.enc damaged.enc").fails_with("damaged.enc: the file is damaged");
    assert!(!folder.path("out.enc").exists());
}
