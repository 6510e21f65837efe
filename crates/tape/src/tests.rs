//! Tapes as people save them, and what must be refused.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::ClearTape;

fn words(text: &str) -> Vec<u64> {
    ClearTape::parse(text.as_bytes(), 16).unwrap_or_else(|error| panic!("{text:?}: {error}")).into_words()
}

#[test]
fn every_way_of_saving_gives_the_clean_values() {
    for text in [
        "5\n12\n-3\n",
        "5\r\n12\r\n-3",
        "5\r12\r-3\r\x1a",
        "\u{feff}5\n\u{feff}12\n\n \t\n-3\n\n",
        "# bids, in 2 parts\n5 # first\n12#second\n\"# a, b\",\n-3",
        "5 12   -3",
        "\t5\t12\t-3\t\t",
        "5,12,-3",
        "5 , 12,\t-3,",
        "5;12;-3;;\n;;;;",
        ",5,,\n,12,-3\n,,",
        "5,12;-3",
        "\"5\",\" 12 \",'-3'\n\"\"",
        "“5” 12\u{a0}\n\u{a0}−3",
        "+5 012 -0x3",
        "0x5 0XC -3.",
        "5.0 1.2e+01 -300E-2",
        "5.00 12.0000 -3.000e0",
        "Bob's bids\n\n,\"price \"\"a\"\", 2\",x1\n5\n12\n-3",
    ] {
        assert_eq!(words(text), [5, 12, 65533], "{text:?}");
    }
}

#[test]
fn encodings_do_not_matter() {
    let text = "\u{feff}größe\r\n5\r\n12\r\n";
    let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [wide(u16::to_le_bytes), wide(u16::to_be_bytes), b"gr\xf6\xdfe\n5\n12".to_vec()] {
        let tape = ClearTape::parse(&bytes, 16).unwrap();
        assert_eq!((tape.words(), tape.skipped_lines()), (&[5, 12][..], &[1][..]));
    }
}

#[test]
fn commas_part_values_where_nothing_speaks_against_it() {
    assert_eq!(words("100,200"), [100, 200]);
    assert_eq!(words("200,0\n1,234"), [200, 0, 1, 234]);
    assert_eq!(words("2\n1,234\n5,6"), [2, 1, 234, 5, 6]);
    assert_eq!(words("2\n1, 234"), [2, 1, 234]);
    assert_eq!(words("1 2\t3,400;5"), [1, 2, 3, 400, 5]);
    assert_eq!(words("1,0;0,1"), [1, 0, 0, 1]);
    assert_eq!(words("0.000 1234.000 0e99999999999999999999"), [0, 1234, 0]);
}

#[test]
fn doubtful_values_are_refused_with_line_and_cause() {
    for (text, line, cause) in [
        ("1\n5.1", 2, "`5.1` is not a whole number"),
        (".5\n1", 1, "not a whole number"),
        ("1e-99999999999999999999", 1, "not a whole number"),
        ("1.00000000000000000000000001", 1, "not a whole number"),
        ("3O\n1", 1, "`3O` is not a number"),
        ("1\nprice\n2", 2, "`price` is not a number"),
        ("price 5\n2", 1, "`price` is not a number"),
        ("$5\n2", 1, "not a number"),
        ("1 - 2", 1, "not a number"),
        ("0x", 1, "not a number"),
        ("0x+5", 1, "not a number"),
        ("--5", 1, "not a number"),
        ("1\n12.000", 2, "thousands separator"),
        ("7\n1,234\n8", 2, "`1,234` is ambiguous"),
        ("-1,234\n2,345\n8", 1, "ambiguous"),
        ("1,234.00\n8", 1, "ambiguous"),
        ("1,000", 1, "ambiguous"),
        ("7;1,234", 1, "ambiguous"),
        ("5,0;6,0", 1, "ambiguous"),
        ("5,00\n6,00", 1, "ambiguous"),
        ("\"1,234\"", 1, "thousands separator"),
        ("1\u{a0}234", 1, "thousands separator"),
        ("1\n2,,3", 2, "empty cell"),
        ("1,2\n,4", 2, "empty cell"),
        (";2\n3;4", 1, "empty cell"),
        ("NaN\n2", 1, "`NaN` is not a number"),
        ("2; ;3", 1, "empty cell"),
        ("2\t\t3", 1, "empty cell"),
        ("2,\"\",3", 1, "empty cell"),
        ("2\n\"\"\n3", 2, "empty cell"),
        ("1\n\"2", 2, "quote"),
        ("1\n#N/A\n2", 2, "spreadsheet"),
        ("1\n#NV\n5", 2, "`#NV` is a spreadsheet's error"),
        ("#WERT!;2\n3;4", 1, "spreadsheet's error"),
        ("1;#¡DIV/0!;3", 1, "spreadsheet's error"),
        ("1\t#Н/Д", 1, "spreadsheet's error"),
        ("1\n\"#N/D\"\n5", 2, "spreadsheet's error"),
        ("1,2,3\n4,########,6", 2, "widen the column"),
        ("###;2", 1, "widen the column"),
        ("1\n65536", 2, "-32768 to 65535"),
        ("-32769", 1, "out of range"),
        ("1e99999999999999999999", 1, "out of range"),
        ("1\n2\x1b[2J", 2, "\\u{1b}"),
        ("123456\n2\0", 2, "not text"),
    ] {
        let error = ClearTape::parse(text.as_bytes(), 16).expect_err(text);
        assert_eq!(error.line(), line, "{text:?}");
        assert!(error.to_string().contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn what_may_be_meant_otherwise_is_read_by_the_rules_with_one_warning() {
    for (text, expected, line, cause) in [
        ("5,1;3,5\n4,9;3,2", &[5, 1, 3, 5, 4, 9, 3, 2][..], 1, "`5,1` is read as two values"),
        ("7\t2\n7\t3,25", &[7, 2, 7, 3, 25], 2, "decimal mark"),
        ("5,10\n4,05", &[5, 10, 4, 5], 1, "decimal mark"),
        ("45,500\n61,250", &[45, 500, 61, 250], 1, "`45,500` is read as separate values"),
        ("1,234, 5,678", &[1, 234, 5, 678], 1, "thousands"),
        ("5,6,7\n7,1,000", &[5, 6, 7, 7, 1, 0], 2, "`1,000`"),
        ("1 000\n15\n2 050", &[1, 0, 15, 2, 50], 1, "`1 000` is read as separate values"),
        ("5 6 1 000", &[5, 6, 1, 0], 1, "`1 000`"),
        ("45 500\n61 250", &[45, 500, 61, 250], 1, "thousands"),
        ("7\n1 234\n8", &[7, 1, 234, 8], 2, "thousands"),
        ("12 500;7", &[12, 500, 7], 1, "thousands"),
        ("1\n########\n5", &[1, 5], 2, "`########` is skipped as a comment"),
        ("1\n####\n####\n", &[1], 2, "(and 1 more like it)"),
        ("1,2\n3,#####", &[1, 2, 3], 2, "in place of a value"),
        ("1\t####\t3", &[1], 1, "in place of a value"),
        ("1\n#ÉRTÉK!\n5", &[1, 5], 2, "in place of a value"),
        ("1 #NV 3", &[1], 1, "in place of a value"),
        ("1,2,\n4,5,6", &[1, 2, 4, 5, 6], 1, "empty cell"),
        ("1;2;3;\n4;5;;", &[1, 2, 3, 4, 5], 2, "empty cell"),
        ("1,2\n3,\"\"", &[1, 2, 3], 2, "empty cell"),
        ("1\t2\n3\t", &[1, 2, 3], 2, "empty cell"),
        ("1\t2\n\t4", &[1, 2, 4], 2, "empty cell"),
        ("Bids\nprice\n4", &[4], 1, "skipped lines 1 to 2"),
    ] {
        let tape = ClearTape::parse(text.as_bytes(), 16).expect(text);
        let [warning] = tape.warnings() else { panic!("{text:?}: {:?}", tape.warnings()) };
        assert_eq!((tape.words(), warning.line()), (expected, line), "{text:?}");
        assert!(warning.to_string().contains(cause), "{text:?}: {warning}");
    }
}

#[test]
fn honest_tapes_get_no_warning() {
    for text in [
        "#note\n1\n#note\n2 #note\n#TODO!\n3\n#NV is Nevada\n4\n#\n5\n##\n6",
        "########\n1\n########\n5\n########",
        "1\n########\n# weights\n########\n5",
        "1\n\n####\n\n5",
        "1\n########################################\n5",
        "1 2\n####\n3 4",
        "1\n### 2024\n5 ### five\n#### rows ####\n6",
        "3\n1,2,3\n4,5\n6",
        "1, 2, 3,\n4, 5,\n6, 7, 8",
        "1,2,\n3,4,",
        "1 2\t\n3 4 5",
        "2\n\t1\t2\n3\t# three",
        "5,1\n4,9",
        "1,2,3;4,5,6",
        "5, 1; 3, 5",
        "100,200,300",
        "1,234\n5,6",
        "84 126",
        "2\n84 126",
        "412 388\n951 407",
        "1  200\n2  300",
        "1 200\n2 30",
        "007 100 050",
        "01,05\n12,07",
    ] {
        assert_eq!(ClearTape::parse(text.as_bytes(), 16).expect(text).warnings(), [], "{text:?}");
    }
}

#[test]
fn the_range_is_exact_at_every_width() {
    for bits in [8, 16, 32, 64] {
        let read = |value: i128| {
            ClearTape::parse(value.to_string().as_bytes(), bits).map(ClearTape::into_words).ok()
        };
        let (low, high) = (-(1_i128 << (bits - 1)), (1_i128 << bits) - 1);
        assert_eq!((read(low), read(high)), (Some(vec![-low as u64]), Some(vec![high as u64])));
        assert_eq!((read(low - 1), read(high + 1)), (None, None));
    }
    assert_eq!(ClearTape::parse(b"1.8446744073709551615e19", 64).unwrap().words(), [u64::MAX]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_spelling_reads_back(cells in prop::collection::vec((any::<i64>(), 0..5_usize, 0..5_usize), 0..20)) {
        let spell = |&(value, form, gap): &(i64, usize, usize)| {
            let forms =
                [format!("{value:+}"), format!("{value:#x}"), format!("{value:e}"), format!("{value}.0"), format!("\"{value}\"")];
            format!("{}{}", forms[form], [" ", "\t", ", ", ";", "\r\n"][gap])
        };
        let text: String = cells.iter().map(spell).collect();
        let expected: Vec<u64> = cells.iter().map(|cell| cell.0.cast_unsigned()).collect();
        prop_assert_eq!(ClearTape::parse(text.as_bytes(), 64).unwrap().into_words(), expected);
    }
}
