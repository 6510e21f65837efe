//! Random encrypted programs, each with a plaintext twin that branches where it is oblivious.

use fastrand::Rng;

use crate::pick;

/// How many words the programs read.
pub const PRIVATE_WORDS: usize = 4;

/// Two programs that give the same words.
#[derive(Clone, Debug, Default)]
pub struct Twins {
    /// Reads the private tape.
    pub encrypted: String,
    /// Reads the same words from the public tape, and needs `int`s as wide as they are.
    pub plaintext: String,
}

/// An encrypted form and its twin; an empty twin is the same text. Each hole is a letter and a digit that names
/// it: `$u` is an `EncInt`, `$s` an `EncSigned`, `$k` a small number, `$v` something assignable, `$x` statements.
type Form = (&'static str, &'static str);

#[rustfmt::skip]
const UNSIGNED: &[Form] = &[
    ("($u0 + $u1)", ""), ("($u0 - $u1)", ""), ("($u0 * $u1)", ""), ("($u0 * -$k1 + 99)", ""), ("($k0 - $u1)", ""),
    ("($u0 & $u1)", ""), ("($u0 | $u1)", ""), ("($u0 ^ $u1)", ""), ("($u0 & $k1)", ""), ("(-$u0)", ""), ("(~$u0)", ""),
    ("($u0 / $u1)", "U.divide($u0, $u1)"), ("($u0 % $u1)", "U.rest($u0, $u1)"),
    ("($u0 / ($k1 + 1))", "U.divide($u0, $k1 + 1)"), ("($u0 % ($k1 + 1))", "U.rest($u0, $k1 + 1)"),
    ("($u0 << $u1)", ""), ("($u0 << $k1)", ""), ("($u0 >> $s1)", "($u0 >>> $s1)"), ("($u0 >>> $k1)", ""),
    ("($k0 << $s1)", ""), ("(100 >> $u0)", ""),
    ("($u0 < $u1)", "U.less($u0, $u1)"), ("($u0 >= $u1)", "(1 - U.less($u0, $u1))"),
    ("($u0 > $k1)", "U.greater($u0, $k1)"), ("($k0 <= $u1)", "(1 - U.greater($k0, $u1))"),
    ("($u0 == $u1)", "($u0 == $u1 ? 1 : 0)"), ("($u0 != $k1)", "($u0 != $k1 ? 1 : 0)"),
    ("($s0 < $s1)", "($s0 < $s1 ? 1 : 0)"), ("($s0 <= -$k1)", "($s0 <= -$k1 ? 1 : 0)"),
    ("($s0 > $s1)", "($s0 > $s1 ? 1 : 0)"), ("($s0 >= $s1)", "($s0 >= $s1 ? 1 : 0)"),
    ("($s0 == -1)", "($s0 == -1 ? 1 : 0)"), ("(!$s0)", "($s0 == 0 ? 1 : 0)"),
    ("($u0 && $u1)", "($u0 != 0 && $u1 != 0 ? 1 : 0)"), ("($u0 || $s1)", "($u0 != 0 || $s1 != 0 ? 1 : 0)"),
    ("($k0 > 9 && $u1)", "($k0 > 9 && $u1 != 0 ? 1 : 0)"), ("($u0 || $k1 > 9)", "($u0 != 0 || $k1 > 9 ? 1 : 0)"),
    ("($u0 ? $u1 : $u2)", "($u0 != 0 ? $u1 : $u2)"), ("($u0 & 1 ? $u1 : $u2)", "(($u0 & 1) != 0 ? $u1 : $u2)"),
    ("($s0 ? $k1 : 7)", "($s0 != 0 ? $k1 : 7)"), ("($k0 > 9 ? $u1 : 3)", ""),
    ("Math.min($u0, $u1)", "U.min($u0, $u1)"), ("Math.max($u0, $u1)", "~U.min(~$u0, ~$u1)"),
    ("Integer.rotateLeft($u0, $u1)", ""), ("Integer.rotateRight($u0, $k1)", ""), ("Integer.bitCount($u0)", ""),
    ("Integer.reverse($u0)", ""), ("Integer.reverseBytes($u0)", ""),
    ("Math.multiplyHigh($u0, $u1)", "U.high($u0, $u1)"), ("Math.addOverflows($u0, $u1)", "U.less(~$u0, $u1)"),
    ("Math.subtractOverflows($u0, $u1)", "U.less($u0, $u1)"),
    ("Math.multiplyOverflows($u0, $u1)", "(U.high($u0, $u1) != 0 ? 1 : 0)"),
    ("Math.addOverflows($s0, $s1)", "(Math.addOverflows($s0, $s1) ? 1 : 0)"),
    ("Math.subtractOverflows($s0, $s1)", "(Math.subtractOverflows($s0, $s1) ? 1 : 0)"),
    ("Math.multiplyOverflows($s0, $s1)", "(Math.multiplyOverflows($s0, $s1) ? 1 : 0)"),
    ("cells[$u0 & 7]", "U.get(cells, $u0 & 7)"), ("cells[$s0]", "U.get(cells, $s0)"),
    ("table[$u0 & 7]", "U.get(table, $u0 & 7)"), ("((EncInt) $s0)", "$s0"), ("EncInt.of($k0)", "$k0"),
    ("((EncInt) ($v0 += $u1))", "($v0 += $u1)"), ("((EncInt) $v0++)", "($v0++)"), ("(a = $u0)", ""),
    ("box.add($u0)", ""), ("other.add($u0)", ""),
];
#[rustfmt::skip]
const SIGNED: &[Form] = &[
    ("($s0 + $u1)", ""), ("($u0 - $s1)", ""), ("($s0 * $s1)", ""), ("($s0 ^ $u1)", ""), ("(-$s0)", ""),
    ("($s0 / $s1)", "U.signedDivide($s0, $s1)"), ("($s0 % $s1)", "U.signedRest($s0, $s1)"),
    ("($s0 / (-1 - $k1))", ""), ("($s0 % ($k1 + 1))", ""), ("($s0 >> $u1)", ""), ("($s0 >> $k1)", ""), ("($s0 >>> $u1)", ""),
    ("Math.abs($s0)", ""), ("Math.min($s0, $s1)", ""), ("Math.max($s0, -$k1)", ""), ("Math.multiplyHigh($s0, $s1)", ""),
    ("($u0 ? $s1 : $u2)", "($u0 != 0 ? $s1 : $u2)"), ("($u0 ? -1 : $k1)", "($u0 != 0 ? -1 : $k1)"),
    ("((EncSigned) $u0)", "$u0"), ("(d = $u0)", ""), ("(EncSigned.MIN_VALUE + $u0)", "(Integer.MIN_VALUE + $u0)"),
];
#[rustfmt::skip]
const SIMPLE_STATEMENTS: &[Form] = &[
    ("$v0 = $u1;", ""), ("$v0 = $s1;", ""), ("$v0 += $u1;", ""), ("$v0 ^= $s1;", ""), ("$v0 *= $k1;", ""), ("$v0--;", ""),
    ("cells[$u0 & 7] = $u1;", "U.set(cells, $u0 & 7, $u1);"), ("cells[c >> 1] = $u0;", "U.set(cells, c >> 1, $u0);"),
    ("cells[b & 7] += $k0;", "U.set(cells, b & 7, U.get(cells, b & 7) + $k0);"), ("other.add($u0);", ""),
    ("{ int[] own = new int[2]; own[1] = $k0; EncInt t = $u1; t += own[1]; b = new Box().add(t); }", ""),
];
const COMPOUND_STATEMENTS: &[Form] = &[
    ("oblivious if ($u0) {\n$x1}", "if ($u0 != 0) {\n$x1}"),
    ("oblivious if ($s0 < 0) {\n$x1} else {\n$x2}", "if ($s0 < 0) {\n$x1} else {\n$x2}"),
    ("oblivious if ($u0 & 1) {\n$x1} else {\n$x2}", "if (($u0 & 1) != 0) {\n$x1} else {\n$x2}"),
    ("for (int i# = 0; i# < 3; i#++) {\nif (i# == 1) continue;\n$x0}", ""),
    ("if ($k0 > 9) {\n$x1}", ""),
];

const FRAME: &str = "class Main {
static EncInt shared;
public static void main(String[] args) {
EncInt a = PrivateTape.read(), b = PrivateTape.read();
EncSigned c = PrivateTape.read(), d = PrivateTape.read();
int k = 5;
int[] table = {3, 0, 100, -1, 42};
EncInt[] cells = new EncInt[5];
cells[0] = a; cells[2] = c; cells[3] = b;
Box box = new Box(), other = new Capped();
BODY
for (EncInt cell : cells) System.out.println(cell);
System.out.println(box.held); System.out.println(other.held); System.out.println(shared);
System.out.println(a); System.out.println(b); System.out.println(c);
Processor.answer(d);
} }
class Box { EncInt held; EncInt add(EncInt x) { return held += x; } }
class Capped extends Box { EncInt add(EncInt x) {
oblivious if ((x & 2) == 0) held = super.add(x) & 63; else Main.shared ^= x;
return held;
} }
";

/// The encrypted operations that an `int` lacks.
const LIBRARY: &str = "class U {
static int less(int a, int b) { return (a ^ Integer.MIN_VALUE) < (b ^ Integer.MIN_VALUE) ? 1 : 0; }
static int greater(int a, int b) { return less(b, a); }
static int min(int a, int b) { return less(a, b) == 1 ? a : b; }
static int divide(int a, int b) {
    if (b == 0) return -1;
    int most = b < 0 ? 0 : (a >>> 1) / b << 1;
    return most + 1 - less(a - most * b, b);
}
static int rest(int a, int b) { return a - divide(a, b) * b; }
static int signedDivide(int a, int b) { return b == 0 ? -1 : a / b; }
static int signedRest(int a, int b) { return b == 0 ? a : a % b; }
static int high(int a, int b) { return Math.multiplyHigh(a, b) + (a < 0 ? b : 0) + (b < 0 ? a : 0); }
static int get(int[] all, int at) { return at >= 0 && at < all.length ? all[at] : 0; }
static void set(int[] all, int at, int value) { if (at >= 0 && at < all.length) all[at] = value; }
}
";

/// A program of so many statements, which nest, as their expressions do, to `depth`.
pub fn encrypted(seed: u64, statements: usize, depth: u32) -> Twins {
    let body = block(&mut Rng::with_seed(seed), statements, depth);
    let plaintext =
        [("EncInt", "int"), ("EncSigned", "int"), ("PrivateTape", "PublicTape"), ("oblivious ", "")]
            .iter()
            .fold(FRAME.replace("BODY", &body.plaintext), |text, (from, to)| text.replace(from, to));
    Twins { encrypted: FRAME.replace("BODY", &body.encrypted), plaintext: plaintext + LIBRARY }
}

fn block(random: &mut Rng, statements: usize, depth: u32) -> Twins {
    let mut all = Twins::default();
    for _ in 0..statements {
        let one = match depth > 1 && random.bool() {
            true => expand(random, COMPOUND_STATEMENTS, depth - 1),
            false => expand(random, SIMPLE_STATEMENTS, depth),
        };
        all.encrypted += &(one.encrypted + "\n");
        all.plaintext += &(one.plaintext + "\n");
    }
    all
}

fn expand(random: &mut Rng, forms: &[Form], depth: u32) -> Twins {
    let (encrypted, twin) = pick(random, forms);
    let [mut encrypted, mut plaintext] = [encrypted, if twin.is_empty() { encrypted } else { twin }]
        .map(|form| form.replace('#', &depth.to_string()));
    while let Some(at) = encrypted.find('$') {
        let hole = encrypted[at..at + 3].to_owned();
        let filling = fill(random, &hole[1..2], depth);
        encrypted = encrypted.replace(&hole, &filling.encrypted);
        plaintext = plaintext.replace(&hole, &filling.plaintext);
    }
    Twins { encrypted, plaintext }
}

fn fill(random: &mut Rng, hole: &str, depth: u32) -> Twins {
    let is_leaf = depth == 0 || random.u32(..5) == 0;
    let leaves: &[&str] = match hole {
        "x" => return block(random, 2, depth),
        "u" if !is_leaf => return expand(random, UNSIGNED, depth - 1),
        "s" if !is_leaf => return expand(random, SIGNED, depth - 1),
        "u" => &["a", "b", "a", "b", "cells[1]", "cells[2]", "box.held"],
        "s" => &["c", "d"],
        "v" => &["a", "b", "c", "d", "cells[1]", "other.held", "shared"],
        _ => &["0", "1", "3", "8", "17", "33", "100", "k"],
    };
    let leaf = pick(random, leaves);
    Twins { encrypted: leaf.into(), plaintext: leaf.into() }
}
