//! The ranges of a plaintext operand beside an encrypted one.

use juliet_machine::{Cause, Machine};

use crate::harness::{expect_fault, fault, numbers, outputs, program};

#[test]
fn each_instruction_takes_its_range_and_no_more() {
    for (k, n) in [(8, 32), (16, 32), (8, 16), (32, 64)] {
        let half = 1i128 << (k - 1);
        let (unsigned, signed, either) = ((0, 2 * half - 1), (-half, half - 1), (-half, 2 * half - 1));
        let table = "array t2, 1|swx t1, t2, 0|elookup t0, t2, t0";
        let cases = [
            (&["eslt t0, t0, t1", "eseq t0, t1, t0", "emax t0, t0, t1", "ediv t0, t1, t0"][..], unsigned),
            (&["esges t0, t0, t1", "esnes t0, t0, t1", "emins t0, t1, t0", "emods t0, t0, t1"], signed),
            (&["econst t0, t1", "emux t0, t0, t1, 0", "emux t0, 1, 0, t1", "esw t1, 0(zero)", table], either),
        ];
        for (instructions, (min, max)) in cases {
            for instruction in instructions {
                let text =
                    |value| format!(".word {k}|.int {n}|.signed|eread t0|mov t1, {value}|{instruction}|halt");
                for value in [min, max] {
                    assert_eq!(outputs(&text(value), &[1]), []);
                }
                for value in [min - 1, max + 1] {
                    let found = fault(&text(value), &[1]);
                    let is_named =
                        matches!(*found.cause(), Cause::OperandOutOfRange { value: v, .. } if v == value);
                    assert!(is_named, "{instruction}: {found}");
                }
            }
        }
    }
}

#[test]
fn sums_take_any_plaintext_modulo_the_word() {
    let text = ".word 8|.int 32|.signed|eread t0|eadd t1, t0, 70000|print t1|emul t1, t0, -1|print t1|\
                esll t1, t0, 257|ret t1";
    assert_eq!(outputs(text, &[3]), [70003 % 256, 253, 6]);
}

#[test]
fn signed_plaintext_matters_at_equal_and_at_narrow_widths() {
    let compare = "eread t0|mov t1, 40000|eslt t0, t0, t1|ret t0";
    assert_eq!(outputs(compare, &[39999]), [1]);
    assert!(fault(&format!(".signed|{compare}"), &[1]).to_string().contains("-25536"));
    let add = ".word 16|.int 8|eread t0|mov t1, -1|eadd t1, t0, t1|print t1|eadd t0, t0, 1000|ret t0";
    assert_eq!(outputs(add, &[5]), [260, 1005]);
    assert_eq!(outputs(&format!(".signed|{add}"), &[5]), [4, 1005]);
}

#[test]
fn a_signed_plaintext_is_shifted_by_its_own_sign() {
    let text = ".int 32|.signed|eread t0|esra t1, 40000, t0|print t1|esra t1, -40, t0|rets t1";
    assert_eq!(outputs(text, &[2]), [10000, -10]);
}

#[test]
fn zeroed_words_serve_as_encrypted_zeros() {
    let text = "eread t0|lw t1, 9(zero)|eadd t1, t1, t0|eadd t2, s0, s1|ediv t3, t1, t2|print t1|ret t3";
    assert_eq!(outputs(text, &[4]), [4, 65535]);
}

#[test]
fn only_simulation_reveals() {
    let program = program(".int 32|eread t0|reveal t1, t0|reveals t2, t0|add t1, t1, 1|print t1|rets t2");
    let machine = Machine::new(&program);
    assert_eq!(numbers(&machine.simulate(&[("secret", &[65535])]).unwrap().outputs), [65536, -1]);
    let refusal = expect_fault(machine.check(&[("secret", 1)]));
    assert_eq!((refusal.cause(), refusal.line()), (&Cause::Reveal, 3));
}
