//! Each call in `java/examples` gives what Java gives.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{KEYS, examples};
use crate::harness::{Folder, Outcome};

/// Its fields stay text, so that every digit and decimal place is compared.
type Call = BTreeMap<String, Box<RawValue>>;

/// The stems of the files with this ending.
fn stems(folder: &Folder, ending: &str) -> Vec<String> {
    let stems: Vec<_> =
        folder.names().iter().filter_map(|name| name.strip_suffix(ending).map(str::to_owned)).collect();
    assert!(!stems.is_empty());
    stems
}

/// Visits each call with its program's name and its number there, once its inputs are in `call.json`.
fn each_call(folder: &Folder, mut visit: impl FnMut(&str, usize, &Call)) {
    for name in stems(folder, ".calls") {
        let calls = folder.read(&format!("{name}.calls"));
        for (number, call) in serde_json::Deserializer::from_slice(&calls).into_iter::<Call>().enumerate() {
            let call = call.unwrap();
            folder.write("call.json", call["inputs"].get());
            visit(&name, number, &call);
        }
    }
}

#[track_caller]
fn check(name: &str, call: &Call, outcome: Outcome) {
    assert!(!outcome.stderr.contains("warning"), "{name}: {outcome:#?}");
    match call.get("throws") {
        Some(class) => {
            let outcome =
                outcome.fails_with(class.get().trim_matches('"')).fails_with(&format!("{name}.java:"));
            assert_eq!(outcome.stdout, "");
        }
        None => assert_eq!(outcome.succeeds(), format!("{}\n", call["returns"]), "{name}"),
    }
}

#[test]
fn simulated_from_java_and_from_its_jal() {
    let (folder, elsewhere) = (examples(), Folder::new());
    each_call(&folder, |name, _, call| {
        check(name, call, folder.juliet(&format!("run {name}.java --inputs call.json --simulate")));
        elsewhere.write("p.jal", folder.juliet(&format!("compile {name}.java -o -")).succeeds());
        check(name, call, elsewhere.juliet_reading(call["inputs"].get(), "run p.jal --inputs - --simulate"));
    });
}

#[test]
fn encrypted_on_one_machine() {
    let folder = examples();
    each_call(&folder, |name, number, call| {
        if number == 0 || std::env::var_os("JULIET_TEST_ALL").is_some() {
            check(name, call, folder.juliet(&format!("run {name}.java --inputs call.json {KEYS}")));
        }
    });
}

#[test]
fn encrypted_by_a_client_with_no_code_for_a_server_with_no_secret() {
    let (client, server) = (Folder::with_keys(), examples());
    std::fs::remove_file(server.path("secret.key")).unwrap();
    each_call(&server, |name, _, call| {
        client.write("interface.json", server.juliet(&format!("interface {name}.java")).succeeds());
        let encrypt = "encrypt --for interface.json --inputs - --key secret.key -o in.enc";
        client.juliet_reading(call["inputs"].get(), encrypt).succeeds();

        let interface = client.json("interface.json");
        let is_public = |name: &str| {
            let mut parameters = interface["parameters"].as_array().unwrap().iter();
            parameters.any(|parameter| parameter["name"] == name && parameter["role"] == "public")
        };
        let mut public: Map<_, _> = serde_json::from_str(call["inputs"].get()).unwrap();
        public.retain(|name, _| is_public(name));
        server.write("call.json", Value::from(public).to_string()).write("in.enc", client.read("in.enc"));
        let run =
            format!("run {name}.java --private in.enc --inputs call.json --eval-key eval.key -o result.enc");
        assert_eq!(server.juliet(&run).succeeds(), "");

        client.write("result.enc", server.read("result.enc"));
        check(name, call, client.juliet("decrypt result.enc --key secret.key"));
    });
}

#[test]
fn a_call_that_needs_more_rounds_says_so() {
    let folder = examples();
    for way in ["--simulate", KEYS] {
        let outcome = folder.juliet(&format!("run Gcd.java --input a=55 --input b=34 {way}"));
        assert_eq!(outcome.fails_with("the call threw MaxRounds").fails_with("Gcd.java:10").stdout, "");
    }
}

#[test]
fn every_command_gives_a_refusal_with_or_without_inputs() {
    let folder = examples();
    for name in stems(&folder, ".refused") {
        let text = String::from_utf8(folder.read(&format!("{name}.refused"))).unwrap();
        for command in ["compile", "cost", "run", "run --simulate"] {
            folder.juliet(&format!("{command} {name}.java")).fails_with(text.trim());
        }
        assert!(!folder.path(&format!("{name}.jal")).exists());
    }
    folder.juliet("run SecretLength.java --input people=3").fails_with("people");
}

#[test]
fn init_writes_what_runs_and_what_javac_accepts() {
    let folder = examples();
    folder.juliet("init demo").warns("juliet run demo/Millionaires.java --inputs demo/inputs.json");
    assert_eq!(folder.juliet("run demo/Millionaires.java --inputs demo/inputs.json").succeeds(), "true\n");
    folder.juliet("init demo").succeeds();
    folder.write("demo/inputs.json", "{}").juliet("init demo").fails_with("inputs.json: another file");
    assert_eq!(folder.read("demo/inputs.json"), b"{}");

    folder.copy("java/tutorial", "Pay.java");
    let sources = stems(&folder, ".java").into_iter().map(|stem| stem + ".java");
    let mut javac = Command::new("javac");
    javac.args(["-sourcepath", "demo", "-d", "classes", "stats/Numbers.java"]).args(sources);
    Outcome::from(javac.current_dir(folder.path("")).output().expect("the tests need a JDK")).succeeds();
}
