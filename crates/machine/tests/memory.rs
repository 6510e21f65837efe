//! Calls, the stack, the heap, arrays and tapes.

use juliet_machine::internal::Internal;
use juliet_machine::{Error, Machine};

use crate::harness::{ENGINES, expect_fault, numbers, outputs, program};

#[test]
fn recursion_keeps_both_kinds_of_value_on_the_stack() {
    let text = "eread t1|mov t0, 4|call power|ret t1|\
                power: beq t0, 1, base|enter 2|poke t1, 1|sub t0, t0, 1|call power|peek t2, 0|push t2|pop t3|\
                peek t2, 1|leave 2|emul t1, t1, t2|eadd t1, t1, t3|base: return";
    assert_eq!(outputs(text, &[7]), [2401]);
}

#[test]
fn addresses_outgrow_eight_bit_words() {
    let padding = "mov t9, 0|".repeat(300);
    let text = format!(
        ".word 8|.reserve 255|alloc t0, 1|alloc t1, 256|alloc t2, 2|la t3, far|sw t3, 1(t2)|sw 5, 256(zero)|\
         nonnull t1|sne t4, t1, t2|print t4|lw t4, 1(t2)|{padding}call t4|ret t5|far: lw t5, 0(t1)|return"
    );
    assert_eq!(outputs(&text, &[]), [1, 5]);
}

#[test]
fn new_memory_is_zero_even_where_a_store_ran_ahead() {
    assert_eq!(outputs("sw 9, 2(zero)|array t0, 3|lwx t1, t0, 0|len t2, t0|print t1|ret t2", &[]), [0, 3]);
}

#[test]
fn encrypted_indexes_reach_only_what_is_in_range() {
    let fill =
        ".word 8|.int 32|array s0, 300|next: swx t1, s0, t0|add t0, t0, 1|and t1, t0, 255|blt t0, 300, next";
    let text = format!(
        "{fill}|eread t0|elookup t1, s0, t0|print t1|elookups t1, s0, t0|print t1|estores 1, s0, t0|\
         lwx t1, s0, 100|print t1|lwx t1, s0, 200|print t1|estore 2, s0, t0|lwx t1, s0, 200|print t1|\
         array s1, 0|estore 2, s1, t0|elookup t1, s1, t0|ret t1"
    );
    assert_eq!(outputs(&text, &[100]), [100, 100, 1, 200, 200, 0]);
    assert_eq!(outputs(&text, &[200]), [200, 0, 100, 200, 2, 0]);
}

#[test]
fn private_tapes_are_read_as_one_and_seeks_leave_the_cursor() {
    let program = program(
        "eseek t0, 2|print t0|eread t0|print t0|pseek t0, 1|print t0|pread t0|print t0|eread t0|ret t0",
    );
    let machine = Machine::new(&program).public_tape("table", &[5, 6]);
    let tapes = [("a", &[10][..]), ("empty", &[]), ("b", &[20, 30])];
    let simulation = machine.simulate(&tapes).unwrap();
    assert_eq!(numbers(&simulation.outputs), [30, 10, 6, 5, 20]);
    assert!(simulation.warnings.is_empty());
    assert_eq!(machine.run_on_clear_bits(ENGINES[0], &tapes).unwrap().outputs, simulation.outputs);
    let short = expect_fault(machine.simulate(&[("a", &[1]), ("b", &[2])])).to_string();
    assert!(
        short.starts_with("p.jal:1: read past the end of the private tape a + b: it has 2 values"),
        "{short}"
    );
}

#[test]
fn clear_words_that_are_too_wide_are_refused() {
    let program = program("halt");
    let private = Machine::new(&program).simulate(&[("secret", &[1, 65536])]);
    assert!(matches!(private, Err(Error::WordTooWide { index: 1, bits: 16, .. })));
    let public = Machine::new(&program).public_tape("table", &[u64::MAX]).simulate(&[]);
    assert!(matches!(public, Err(Error::WordTooWide { name, .. }) if name == "table"));
}

#[test]
fn a_long_public_table_holds_negative_entries_and_may_gain_a_secret_one() {
    let text = ".word 16|.int 32|array s0, 300|fill: mul t1, t0, t0|srl t1, t1, 2|sub t1, t1, 900|swx t1, s0, t0|\
        add t0, t0, 1|blt t0, 300, fill|eread t0|elookup t1, s0, t0|prints t1|eswx t0, s0, 299|elookup t1, s0, t0|ret t1";
    assert_eq!(outputs(text, &[10]), [-875, 65536 - 875]);
    assert_eq!(outputs(text, &[299]), [21450, 299]);
    assert_eq!(outputs(text, &[300]), [0, 0]);
}
