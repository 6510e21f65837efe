//! Assembly as the Juliet paper and its tools write it.

use crate::harness::outputs;

#[test]
fn figure_7d() {
    let text = "eread t0|eread t1|econst t2, 0|eseq t2, t0, t2 // x == 0|econst t3, 7|eadd t3, t1, t3|\
                econst t4, 13|eadd t4, t1, t4|emux res, t2, t3, t4|eret res";
    assert_eq!(outputs(text, &[0, 100]), [107]);
    assert_eq!(outputs(text, &[5, 100]), [113]);
}

#[test]
fn the_older_spellings() {
    let plain =
        [("mult", 39), ("udiv", 4), ("umod", 1), ("shl", 104), ("shr", 1), ("cmpl", 0), ("cmpleq", 0)];
    for (mnemonic, expected) in plain {
        assert_eq!(
            outputs(&format!("move t0, 13|{mnemonic} t0, t0, 3|answer t0"), &[]),
            [expected],
            "{mnemonic}"
        );
    }
    let encrypted = [
        ("emult", [6, 9, 12]),
        ("eslr", [0, 0, 0]),
        ("ecmpeq", [0, 1, 0]),
        ("ecmpneq", [1, 0, 1]),
        ("ecmpg", [0, 0, 1]),
        ("ecmpgeq", [0, 1, 1]),
        ("ecmpl", [1, 0, 0]),
        ("ecmpleq", [1, 1, 0]),
    ];
    for (mnemonic, expected) in encrypted {
        let text = format!("secread t0|{mnemonic} t0, t0, 3|print t0|").repeat(3) + "halt";
        assert_eq!(outputs(&text, &[2, 3, 4]), expected, "{mnemonic}");
    }
}

#[test]
fn labels_the_heap_pointer_and_wide_immediates() {
    let text = "secread s63|move t0, hp|add hp, hp, 2|sw s63, 1(t0)|beq t0, zero, __L1_MAIN__|j __Runtime_Error__|\
                __L1_MAIN__:|lw v0, 1(t0)|mux v0, v0, v0, hp|eslr v0, v0, 1|print v0|\
                __Runtime_Error__:|move t10, 0xffffffffffffffff\t# the error code|answer t10";
    assert_eq!(outputs(text, &[42]), [21, 65535]);
}
