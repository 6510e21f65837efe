//! Signs at every word size and in every kind of run. `programs/sign_*.ejava` hold each source and reader.

use crate::harness::Folder;

/// `body` after `x` has been read from the private tape.
fn folder(body: &str, public: &str, private: &str) -> Folder {
    let folder = Folder::with_keys();
    let text = format!("class Main {{ static void main() {{\nEncInt x = PrivateTape.read();\n{body} }} }}");
    folder.write("p.ejava", text).write("p.pubtape", public).write("p.auxtape", private);
    folder
}

const RUN: &str = "run p.ejava --tapes";
const ENCRYPTED: &str = "run p.ejava --tapes --key secret.key --eval-key eval.key";

#[test]
fn a_negative_plaintext_is_filled_with_ones_in_every_kind_of_run() {
    let body = "System.out.println((EncSigned) (PublicTape.read() >> x)); System.out.println(100 >> x);
        Processor.answer((EncSigned) (-40 >> x));";
    let folder = folder(body, "-100", "2");
    for bits in [8, 16, 32, 64] {
        for flags in ["", "-O0", "--lenient", "--int-size 8", "--int-size 64", "--hide-program"] {
            let command = format!("{RUN} --simulate --word-size {bits} {flags}");
            assert_eq!(folder.juliet(&command).succeeds(), "-25\n25\n-10\n", "{command}");
        }
    }
    assert_eq!(folder.juliet(ENCRYPTED).succeeds(), "-25\n25\n-10\n");
}

#[test]
fn simulation_warns_at_every_word_size() {
    for (body, private, warning) in [
        ("Processor.answer(Math.max(x, 0));", "-6", "the negative number -6 from line 2"),
        ("int[] gain = {5, -8}; Processor.answer(gain[x] < 0);", "1", "the negative number -8"),
        ("Processor.answer((x << EncInt.SIZE - 1) / 3);", "5", "lost bits"),
    ] {
        let folder = folder(body, "", private);
        for bits in [8, 16, 32, 64] {
            folder.juliet(&format!("{RUN} --simulate --word-size {bits}")).warns(warning);
        }
    }
}

#[test]
fn a_negative_input_is_found_on_any_tape_and_when_revealed() {
    let folder = folder("int n = PrivateTape.read(); Processor.answer(x + n);", "", "1");
    folder.write("q.auxtape", "-6");
    let run = "run p.ejava --simulate --lenient --tapes p.auxtape q.auxtape";
    folder.juliet(run).warns("conversion to `int` takes the negative number -6");
}

#[test]
fn an_encrypted_run_and_a_cost_report_warn_of_negative_plaintexts() {
    for value in ["gain[x] < 9", "-40 >> x", "EncInt.of(n) / 2", "x ? n : 1", "gain[x] >> 1"] {
        let body = format!("int[] gain = {{5, -8}}; int n = PublicTape.read(); Processor.answer({value});");
        let folder = folder(&body, "-3", "0");
        folder.juliet("cost p.ejava --tapes").warns("can take a negative");
        if value.contains('<') {
            folder.juliet(ENCRYPTED).warns("comparison can take a negative plaintext from line 3");
        }
    }
}

#[test]
fn they_keep_quiet_where_a_secret_can_make_the_number_right() {
    let body = "int[] gain = {5, -8}; EncSigned g = gain[x]; EncInt size = g < 0 ? -g : g, half, sum = g + 8;
        oblivious if (g > 0) half = gain[x] / 2;
        System.out.println(size); System.out.println(sum); System.out.println(half); Processor.answer(g / 2);";
    let outcome = folder(body, "", "1").juliet("cost p.ejava --tapes");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
}

#[test]
fn the_magnitude_of_an_unsigned_word_costs_nothing() {
    let report = folder("Processor.answer(Math.abs(x));", "", "1").juliet("cost p.ejava --tapes").succeeds();
    assert!(report.contains("bootstraps:       0\n"), "{report}");
}

#[test]
fn the_hints_for_a_plaintext_of_the_other_sign_lead_to_the_right_answer() {
    let answer = |test: &str, private, flags| {
        let body = format!("int n = PublicTape.read(); Processor.answer({test});");
        folder(&body, "3000000000", private).juliet(&format!("{RUN} --simulate {flags}"))
    };
    let refusal = answer("x > -1", "40000", "").fails_with("raise the word size if it can also pass 32767");
    assert!(!refusal.stderr.contains("these bits"), "{}", refusal.stderr);
    assert_eq!(answer("(EncSigned) x > -1", "40000", "--word-size 32").succeeds(), "1\n");

    answer("x == -1", "-1", "").fails_with("write 65535");
    assert_eq!(answer("x == 65535", "-1", "").succeeds(), "1\n");
    answer("x < 0xdeadbeef", "7", "--word-size 32").fails_with("write 3735928559");
    assert_eq!(answer("x < 3735928559", "7", "--word-size 32").succeeds(), "1\n");

    for flags in ["", "--word-size 32"] {
        answer("x == n", "7", flags).fails_with("`EncInt.of(n)`");
    }
    assert_eq!(answer("x == EncInt.of(n)", "3000000000", "--word-size 32").succeeds(), "1\n");
}
