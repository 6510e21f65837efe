//! The assembler, the printer and the reference page against the instruction table.

use std::collections::HashSet;

use juliet_diagnostic::Source;
use juliet_jal::{
    Definition, OperandKind, Program, Quoted, Register, Section, Settings, assemble, definitions, reference,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn program(text: &str) -> Program {
    assemble(&Source::new("p.jal", text), Settings::default())
        .unwrap_or_else(|errors| panic!("{}", errors[0]))
}

fn errors(text: &str, settings: Settings) -> Vec<(u32, String)> {
    let errors = assemble(&Source::new("p.jal", text), settings).unwrap_err();
    errors.into_iter().map(|error| (error.location.unwrap().line(), error.message)).collect()
}

fn write(definition: &Definition, name: &str, seeds: [u64; 4], message: &str) -> String {
    let operands = definition.operands.iter().zip(seeds).map(|(kind, seed)| {
        let register = Register::numbered().nth((seed >> 8) as usize % 320).unwrap().to_string();
        match kind {
            OperandKind::Value | OperandKind::Word | OperandKind::Size | OperandKind::Address
                if seed % 2 == 0 =>
            {
                format!("{seed:#x}")
            }
            OperandKind::Target if seed % 3 == 0 => register,
            OperandKind::Target if seed % 3 == 1 => "0".into(),
            OperandKind::Dest | OperandKind::Value | OperandKind::Word | OperandKind::Size => register,
            OperandKind::Address | OperandKind::Target => ["start", "end"][(seed >> 8) as usize % 2].into(),
            OperandKind::Memory => format!("{}({register})", seed as i16),
            OperandKind::Count | OperandKind::LowBit | OperandKind::Width => (seed % 4 + 1).to_string(),
            OperandKind::Message => Quoted(message).to_string(),
        }
    });
    format!("{name} {}", operands.collect::<Vec<_>>().join(", "))
}

#[test]
fn every_spelling_is_unique_and_prints_as_the_first() {
    let mut seen = HashSet::new();
    for definition in definitions() {
        for name in definition.names {
            assert!(seen.insert(name), "{name}");
            let assembled =
                program(&format!(".mixed\nstart:\n{}\nend:", write(definition, name, [5; 4], "why")));
            let expected = write(definition, definition.names[0], [5; 4], "why");
            assert!(assembled.to_string().contains(&format!("    {}\n", expected.trim_end())), "{assembled}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn printing_and_assembling_again_gives_the_same_program(
        rows in prop::collection::vec((0..definitions().len(), any::<[u64; 4]>(), 0..3u32), 1..60),
        text in prop::collection::vec(any::<char>(), 0..12).prop_map(String::from_iter),
        (word, int, signed, reserved) in (3..7, 3..7, any::<bool>(), 0..3),
    ) {
        let mut source = format!(".word {}\n.int {}\n.reserve {reserved}\n", 1 << word, 1 << int);
        if word == int {
            source += &format!(".mixed\n.interface {}\n", Quoted(&text));
        }
        source += &format!("{}\n.file {}\nstart: ", if signed { ".signed\n.watch" } else { "" }, Quoted(&text));
        for (row, seeds, line) in rows {
            let Some(definition) = Some(&definitions()[row]).filter(|row| word == int || row.section != Section::Mixed) else { continue };
            source += &format!(".line {line}\n{} # note\n", write(definition, definition.names[0], seeds, &text));
        }
        let first = program(&format!("{source}trap {}\nend:", Quoted(&text)));
        prop_assert_eq!(first.header.file.as_ref(), Some(&text));
        prop_assert_eq!(program(&first.to_string()), first);
    }

    #[test]
    fn any_jumble_of_tokens_is_assembled_or_refused_with_a_line(
        parts in prop::collection::vec(prop::sample::select(vec![
            "lw ", "bfi ", "trap ", "jmp ", ".file ", ".word ", "t0", "é", ",", ":", "(", ")", "\"", "\\", "u{",
            "}", "-", "0x", "9", "99999999999999999999999", " ", "\n", "/", "$", "\u{a0}",
        ]), 0..30),
    ) {
        match assemble(&Source::new("p.jal", parts.concat()), Settings::default()) {
            Ok(assembled) => prop_assert_eq!(program(&assembled.to_string()), assembled),
            Err(errors) => prop_assert!(errors.iter().all(|error| error.to_string().contains("p.jal:"))),
        }
    }
}

#[test]
fn layout_and_comments_change_nothing() {
    let loose = "\u{feff}__L1_MAIN__: ADD $t0 t1 , +7 ; one\r\n\tlw t0,(hp)//two\r\nmove s63,0xffffffffffffffff#\r\nj __L1_MAIN__";
    let tidy = "__L1_MAIN__:\nadd t0, t1, 7\nlw t0, 0(hp)\nmov s63, -1\njmp __L1_MAIN__\n";
    assert_eq!(program(loose), program(tidy));
    assert_ne!(program(loose), program(&tidy.replace('7', "8")));
}

#[test]
fn every_faulty_line_is_reported() {
    let lines = [
        ("frob t0", "no instruction `frob`"),
        ("add t0, t1", "too few"),
        ("not t0, t1, t2", "too many"),
        ("mov t64, 1", "no register `t64`"),
        ("mov 3, 1", "expected a register"),
        ("mov t0, 1.5", "found `1.5`"),
        ("jmp nowhere", "no label `nowhere`"),
        ("jmp 999", "no instruction 999"),
        ("twice: twice:", "defined twice"),
        ("t0:", "is a register"),
        ("lw t0, t1", "expected an address"),
        ("ebfc t0, 9, 8", "no field"),
        ("enter -1", "a number from 0"),
        ("trap \"open", "no closing quote"),
        (".word 12", "8, 16, 32 or 64"),
        (".line 3", "needs a `.file`"),
        (".text", "no directive"),
    ];
    let found = errors(&lines.map(|(line, _)| line).join("\n"), Settings::default());
    assert_eq!(found.len(), lines.len());
    for (((line, message), (_, expected)), number) in found.iter().zip(lines).zip(1..) {
        assert!(*line == number && message.contains(expected), "{line}: {message}");
    }
    assert!(errors("# nothing", Settings::default())[0].1.contains("no instructions"));
}

#[test]
fn settings_fill_in_for_directives_and_may_not_contradict_them() {
    let widths = |text, word: Option<u32>, int: Option<u32>| {
        let [word_size, int_size] = [word, int].map(|bits| bits.and_then(juliet_params::WordSize::new));
        let settings = Settings { word_size, int_size, registers: None };
        assemble(&Source::new("p.jal", text), settings)
            .ok()
            .map(|p| (p.header.word_size.bits(), p.header.int_size.bits()))
    };
    assert_eq!(widths("halt", None, None), Some((16, 16)));
    assert_eq!(widths("halt", Some(8), None), Some((8, 8)));
    assert_eq!(widths(".word 64\nhalt", Some(64), Some(32)), Some((64, 32)));
    assert_eq!(widths(".word 64\nhalt", Some(8), None), None);
    assert_eq!(widths(".int 32\nhalt", None, Some(16)), None);
    assert_eq!(widths(".word 8\n.word 16\nhalt", None, None), None);
    let two = Settings { registers: Some(2), ..Settings::default() };
    let found = errors("add t0, s5, zero\nadd t0, t0, v1\nret v1", two);
    assert!(matches!(&found[..], [(2, message)] if message.contains("`v1`")), "{found:?}");
}

/// `BLESS=1` rewrites the tables of the page.
#[test]
fn the_reference_page_matches_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/jal.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut expected = page.clone();
    for section in definitions().iter().map(|definition| definition.section) {
        let marker = format!("<!-- {section:?} -->\n");
        let start = expected.find(&marker).expect(&marker) + marker.len();
        let end = start + expected[start..].find("<!-- end -->").unwrap();
        expected.replace_range(start..end, &format!("\n{}\n", reference(section)));
    }
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, expected).unwrap();
    } else {
        assert!(page == expected, "docs/jal.md is out of date: run this test with BLESS=1");
    }
}
