//! What simulation warns of.

use juliet_machine::Machine;
use juliet_machine::WarningKind::{
    self, DivisionByZero, IndexOutOfRange, NegativeAsUnsigned, ShiftedOut, UnreadValues, Wrapped,
};

use crate::harness::program;

fn warnings(text: &str, private: &[u64]) -> Vec<(Option<u32>, WarningKind)> {
    let simulation = Machine::new(&program(text)).simulate(&[("secret", private)]).unwrap();
    simulation.warnings.iter().map(|warning| (warning.line(), warning.kind())).collect()
}

#[test]
fn a_wrap_depends_on_the_sign_and_can_be_silenced() {
    let cases = [
        ("eadd t0, t0, 1", 255, true),
        ("eadd t0, t0, 1", 127, false),
        ("eadds t0, t0, 1", 255, false),
        ("eadds t0, t0, 1", 127, true),
        ("eadd t0, t0, -1", 1, false),
        ("eadd t0, t0, -1", 0, false),
        ("eadd t0, t0, 200", 55, false),
        ("esub t0, t0, 3", 2, true),
        ("esubs t0, t0, 3", 2, false),
        ("esubs t0, t0, 1", 128, true),
        ("emul t0, t0, t0", 16, true),
        ("emul t0, t0, t0", 15, false),
        ("emuls t0, t0, t0", 245, false),
        ("emuls t0, t0, t0", 244, true),
        (".signed|eadd t0, t0, -1", 0, true),
        (".signed|eadd t0, t0, -1", 1, false),
        (".int 32|.signed|emul t0, t0, 257", 1, true),
        ("eaddw t1, t0, t0|esubw t1, 0, t0|emulw t1, t0, t0|eneg t1, t0|add t1, 255, 255", 200, false),
    ];
    for (instruction, secret, wraps) in cases {
        let found = warnings(&format!(".word 8|eread t0|{instruction}|halt"), &[secret]);
        let kinds: Vec<_> = found.into_iter().map(|(_, kind)| kind).collect();
        assert_eq!(kinds, vec![Wrapped; wraps.into()], "{instruction} on {secret}");
    }
    assert_eq!(warnings(".word 64|eread t0|emul t0, t0, t0|halt", &[u64::MAX]), [(Some(3), Wrapped)]);
}

#[test]
fn only_a_watched_program_warns_of_signs_and_lost_bits() {
    let cases = [
        ("econst t0, -3", Some(NegativeAsUnsigned)),
        ("econst t0, -3|ebits t0, t0", None),
        ("esrl t0, -3, t0", Some(NegativeAsUnsigned)),
        ("esrlw t0, -3, t0", None),
        ("esll t0, t0, 6", Some(ShiftedOut)),
        ("esll t0, t0, 5", None),
        ("eslls t0, t0, 5", Some(ShiftedOut)),
        ("esllw t0, t0, 6", None),
    ];
    for (instructions, kind) in cases {
        let text = format!(".word 8|.signed|eread t0|{instructions}|ediv t0, t0, 3|halt");
        assert_eq!(warnings(&text, &[5]), [], "{instructions}");
        let kinds: Vec<_> = warnings(&format!(".watch|{text}"), &[5]).iter().map(|found| found.1).collect();
        assert_eq!(kinds, Vec::from_iter(kind), "{instructions}");
    }
}

#[test]
fn each_line_warns_once_and_only_on_the_chosen_path() {
    let text = "eread t0|eread t1|array t2, 1|again: eif t0|esub t3, t1, 1|eelse|emod t3, 5, t1|\
                estore 1, t2, 1|eif 0|elookup t3, t2, 9|eend|eend|add t4, t4, 1|blt t4, 3, again|halt";
    assert_eq!(warnings(text, &[1, 0]), [(Some(5), Wrapped)]);
    assert_eq!(warnings(text, &[0, 0]), [(Some(7), DivisionByZero), (Some(8), IndexOutOfRange)]);
    let one_source_line = ".file \"a\"|.line 7|eread t0|esub t1, t0, 1|esub t1, t0, 2|halt";
    assert_eq!(warnings(one_source_line, &[0]), [(Some(7), Wrapped)]);
}

#[test]
fn values_neither_read_nor_sought_are_counted_for_each_tape() {
    assert_eq!(warnings("halt", &[1]), [(None, UnreadValues)]);
    let program = program("eread t0|eseek t0, 0|eseek t0, 2|eseek t0, 2|pread t0|halt");
    let machine = Machine::new(&program).public_tape("table", &[1, 2]);
    let simulation = machine.simulate(&[("a", &[1]), ("b", &[2, 3, 4])]).unwrap();
    assert_eq!(
        simulation.warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "1 of the 2 values on the public tape table was left unread",
            "2 of the 3 values on the private tape b were left unread"
        ]
    );
}
