//! Every ALU instruction against integer arithmetic: plaintext, simulated and on clear bits.

use juliet_jal::{Opcode, OperandKind, definitions};

use crate::harness::outputs;

/// What a mnemonic means, written without the machine's own definitions.
pub fn expected(mnemonic: &str, a: u64, b: u64, bits: u32) -> i128 {
    let modulus = 1i128 << bits;
    let signed = |word: i128| if word >= modulus / 2 { word - modulus } else { word };
    let (product, a, b) = (u128::from(a) * u128::from(b), i128::from(a), i128::from(b));
    let (x, y) = (signed(a), signed(b));
    let (count, turn) = (b % if bits == 64 { 64 } else { 32 }, b % i128::from(bits));
    let gather = |from: &dyn Fn(i128) -> i128| (0..bits.into()).map(|bit| (a >> from(bit) & 1) << bit).sum();
    let width = i128::from(bits);
    let low_product = (product % modulus as u128) as i128;
    let outside = |exact: i128| i128::from(!(-modulus / 2..modulus / 2).contains(&exact));
    let negative = |exact: i128| i128::from(exact.rem_euclid(modulus) >= modulus / 2);
    let exact = match mnemonic {
        "and" => a & b,
        "nand" => !(a & b),
        "or" => a | b,
        "nor" => !(a | b),
        "orn" => a | !b,
        "xor" => a ^ b,
        "xnor" => !(a ^ b),
        "not" => !a,
        "sll" | "slls" | "sllw" => a << count,
        "srl" | "srlw" => a >> count,
        "sra" => x >> count,
        "rol" => gather(&|bit| (bit - turn).rem_euclid(width)),
        "ror" => gather(&|bit| (bit + turn) % width),
        "rbit" => gather(&|bit| width - 1 - bit),
        "rev" => gather(&|bit| width - 8 - bit / 8 * 8 + bit % 8),
        "popcnt" => a.count_ones().into(),
        "bfc" => a & !0b111_1000,
        "sext" => (a & 7) - (a & 8),
        "bfi" => a & !0b111_1000 | (b & 15) << 3,
        "add" | "adds" | "addw" => a + b,
        "sub" | "subs" | "subw" => a - b,
        "mul" | "muls" | "mulw" => low_product,
        "mulh" => (product >> bits) as i128,
        "mulhs" => (x * y) >> bits,
        "div" | "divs" if b == 0 => -1,
        "mod" | "mods" if b == 0 => a,
        "div" => a / b,
        "divs" => x / y,
        "mod" => a % b,
        "mods" => x % y,
        "neg" => -a,
        "abs" => x.abs(),
        "min" => a.min(b),
        "mins" => x.min(y),
        "max" => a.max(b),
        "maxs" => x.max(y),
        "seq" | "seqs" | "subz" => (a == b).into(),
        "sne" | "snes" => (a != b).into(),
        "slt" | "subc" => (a < b).into(),
        "sle" => (a <= b).into(),
        "sgt" => (a > b).into(),
        "sge" => (a >= b).into(),
        "slts" => (x < y).into(),
        "sles" => (x <= y).into(),
        "sgts" => (x > y).into(),
        "sges" => (x >= y).into(),
        "addn" => negative(a + b),
        "addz" => ((a + b) % modulus == 0).into(),
        "addc" => (a + b >= modulus).into(),
        "addv" => outside(x + y),
        "subn" => negative(a - b),
        "subv" => outside(x - y),
        "muln" => negative(low_product),
        "mulz" => (low_product == 0).into(),
        "mulc" => (product >= modulus as u128).into(),
        "mulv" => outside(x * y),
        _ => panic!("no model of {mnemonic}"),
    };
    exact.rem_euclid(modulus)
}

/// Every plaintext operation, as a mnemonic and the operands that give `t0` from `t0` and `t1`.
pub fn operations() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    definitions().iter().filter(|row| matches!(row.opcode, Opcode::Plain(_))).map(|row| {
        let operands = match row.operands {
            [_, OperandKind::LowBit, _] => "t0, 3, 4",
            [_, _, OperandKind::Width] => "t0, t0, 4",
            [_, _, _, _] => "t0, t1, 3, 4",
            [_, _] => "t0, t0",
            _ => "t0, t0, t1",
        };
        (row.names[0], operands)
    })
}

fn pairs(bits: u32) -> Vec<(u64, u64)> {
    let (all, sign) = (u64::MAX >> (64 - bits), 1 << (bits - 1));
    let mixed = |seed: u64| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) & all;
    let mut pairs =
        vec![(0, 0), (mixed(1), 0), (sign, all), (all, 1), (sign - 1, sign), (all, all), (sign, 2)];
    pairs.extend([
        (mixed(2), bits.into()),
        (mixed(3) | sign, 33),
        (mixed(4), mixed(5)),
        (7, all - 2),
        (9, 5),
    ]);
    pairs
}

/// Runs each operation with `prefix` on operands that `load` puts in `t0` and `t1`.
fn check_all(prefix: &str, load: impl Fn(u64, u64) -> (String, Vec<u64>)) {
    for bits in [8, 16, 32, 64] {
        for (mnemonic, operands) in operations() {
            let (mut text, mut tape, mut wanted) = (format!(".word {bits}|"), Vec::new(), Vec::new());
            for (a, b) in pairs(bits) {
                let (loads, words) = load(a, b);
                let divides = mnemonic.starts_with("div") || mnemonic.starts_with("mod");
                if !(divides && loads.ends_with("mov t1, 0")) {
                    text += &format!("{loads}|{prefix}{mnemonic} {operands}|print t0|");
                    tape.extend(words);
                    wanted.push(expected(mnemonic, a, b, bits));
                }
            }
            assert_eq!(outputs(&(text + "halt"), &tape), wanted, "{prefix}{mnemonic} at {bits} bits");
        }
    }
}

#[test]
fn plaintext() {
    check_all("", |a, b| (format!("mov t0, {a}|mov t1, {b}"), vec![]));
}

#[test]
fn encrypted() {
    check_all("e", |a, b| ("eread t0|eread t1".into(), vec![a, b]));
}

#[test]
fn encrypted_beside_plaintext() {
    check_all("e", |a, b| (format!("eread t0|mov t1, {b}"), vec![a]));
    check_all("e", |a, b| (format!("mov t0, {a}|eread t1"), vec![b]));
}

#[test]
fn branches_agree_with_the_comparisons() {
    for row in definitions() {
        let Opcode::Branch(test) = row.opcode else { continue };
        for bits in [8, 16, 32, 64] {
            for (a, b) in pairs(bits) {
                let text = format!(".word {bits}|{} {a}, {b}, taken|ret 0|taken: ret 1", row.names[0]);
                assert_eq!(
                    outputs(&text, &[]),
                    [expected(Opcode::Plain(test).mnemonic(), a, b, bits)],
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn any_value_but_zero_is_true() {
    let text = "eread t0|emux t1, t0, 7, 9|print t1|cmov t2, 2, 5|cmov t2, 0, 6|print t2|cjmp 4, on|halt|\
                on: cret 1, 0|ecret t0, zero|ecret t1, 256|ret 3";
    assert_eq!(outputs(text, &[256]), [7, 5, 7]);
    assert_eq!(outputs(text, &[0]), [9, 5, 9]);
    assert_eq!(outputs("cret 8, 2|halt", &[]), [8]);
}

#[test]
fn outputs_are_signed_or_unsigned_at_their_own_width() {
    let text =
        ".word 8|.int 32|eread t0|print t0|prints t0|mov zero, 5|print zero|print -1|prints 200|rets -1";
    assert_eq!(outputs(text, &[200]), [200, -56, 0, u32::MAX.into(), 200, -1]);
}
