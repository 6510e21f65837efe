//! Encrypted guards.

use juliet_machine::Cause;

use crate::harness::{fault, outputs};

#[test]
fn nested_guards_choose_moves_and_stores_inside_calls_too() {
    let text = ".reserve 4|eread s0|eread s1|array s2, 2|econst s3, 1|\
                eif s0|eif s1|emov t0, 1|call mark|eelse|emov t0, 2|estore 6, s2, s3|eend|\
                eelse|emov t0, 3|eswx 7, s2, 1|eend|\
                print t0|lw t0, 2(zero)|print t0|lwx t0, s2, 1|ret t0|mark: sw s1, 2(zero)|return";
    assert_eq!(outputs(text, &[2, 4]), [1, 4, 0]);
    assert_eq!(outputs(text, &[256, 0]), [2, 0, 6]);
    assert_eq!(outputs(text, &[0, 4]), [3, 0, 7]);
    assert_eq!(outputs(text, &[0, 0]), [3, 0, 7]);
}

#[test]
fn a_block_may_write_plaintext_to_its_own_memory_or_over_an_encrypted_word() {
    let text = "eread t0|sw t0, 9(zero)|eif t0|array t1, 1|swx 8, t1, 0|lwx t2, t1, 0|add t2, t2, 1|sw t2, 9(zero)|\
                eend|lw t0, 9(zero)|ret t0";
    assert_eq!(outputs(text, &[1]), [9]);
    assert_eq!(outputs(text, &[0]), [0]);
}

#[test]
fn what_the_server_could_observe_is_refused_whatever_the_secret() {
    let observable = [
        "print 1",
        "prints t0",
        "ret t0",
        "rets 1",
        "cret 1, 1",
        "ecret t0, 1",
        "halt",
        "pread t1",
        "eread t1",
        "pseek t1, 0",
        "eseek t1, 0",
        "sw 1, 0(t2)",
        "swx 1, t2, 0",
        "return",
    ];
    for instruction in observable {
        for secret in [0, 1] {
            let text = format!("eread t0|eif 1|array t2, 1|call f|f: eif t0|{instruction}|eend");
            let found = fault(&text, &[secret, 0]);
            assert!(
                matches!(found.cause(), Cause::ObservableUnderGuard { .. }) && found.line() == 6,
                "{found}"
            );
        }
    }
    let from_the_other_block = fault("eif 1|alloc t0, 1|eelse|sw 1, 0(t0)", &[]);
    assert!(matches!(from_the_other_block.cause(), Cause::ObservableUnderGuard { .. }));
}

#[test]
fn guards_must_match() {
    for text in ["eend", "eelse", "eif 1|eelse|eelse", "eif 1|call f|f: eend"] {
        assert_eq!(fault(text, &[]).cause(), &Cause::UnmatchedGuard);
    }
}
