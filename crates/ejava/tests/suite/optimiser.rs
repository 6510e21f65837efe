//! The optimiser removes what it should. That it changes no behaviour is tested on the machine.

use juliet_ejava::{Emit, Optimisation, Options};

use crate::{compile, in_main};

/// The mnemonics of the IR, with the operands of the last instruction.
fn ir(body: &str, optimisation: Optimisation) -> String {
    let text =
        compile(&in_main(body), &Options { emit: Emit::Ir, optimisation, ..Options::default() }).unwrap();
    let mut code: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("    ")?.rsplit(" = ").next()).collect();
    let last = code.pop().unwrap();
    code.iter().map(|line| line.split(' ').next().unwrap()).chain([last]).collect::<Vec<_>>().join(" ")
}

#[test]
fn constants_pass_through_copies_and_branches() {
    let body = "int a = 6, b = a; if (b * 7 == 42) a = b + 1; else a = PublicTape(); return a;";
    assert_eq!(ir(body, Optimisation::On), "rets 7");
    assert!(ir(body, Optimisation::Off).contains("mul bne add jmp pread"));
}

#[test]
fn constants_enter_loops_that_leave_them_alone() {
    let body = "int n = 3, m = n; while (PublicTape() > 0) System.out.println(m); return n;";
    assert_eq!(ir(body, Optimisation::On), "pread bles prints pread bgts rets 3");
}

#[test]
fn dead_stores_and_dead_cycles_go() {
    let body =
        "int x = PublicTape() * 3, unused; do { unused += x; x = PublicTape(); } while (x > 0); return 0;";
    assert_eq!(ir(body, Optimisation::On), "pread pread bgts rets 0");
}

#[test]
fn what_can_fail_or_warn_stays() {
    let body = "EncInt e = PrivateTape(), sum = e + e, bits = e ^ e; int n = 1 / PublicTape(); return 0;";
    assert_eq!(ir(body, Optimisation::On), "eread eadd pread divs rets 0");
}
