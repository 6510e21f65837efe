//! Random plaintext programs that are valid as both Java and eJava.

use fastrand::Rng;

use crate::pick;

/// In a form, `$i` stands for an `int`, `$b` for a `boolean`, `$v` for something assignable, `$o` for an object,
/// `$s` for statements, `$l` for statements in the loop labelled `L$n`, and `$n` for the form's own number.
#[rustfmt::skip]
const INTS: &[&str] = &[
    "$i + $i", "$i - $i", "$i * $i", "($i) / ($i | 1)", "($i) % ($i | 1)", "($i & $i)", "($i | $i)", "($i ^ $i)",
    "($i << $i)", "($i >> $i)", "($i >>> $i)", "($i & $i | $i ^ $i << 2)", "- $i", "~$i", "+ $i", "($b ? $i : $i)",
    "($v = $i)", "($v += $i)", "($v ^= $i)", "$v++", "--$v", "(int) $i", "Math.min($i, $i)", "Math.max($i, $i)",
    "Math.abs($i)", "Integer.rotateLeft($i, $i)", "Integer.rotateRight($i, $i)", "Integer.bitCount($i)",
    "Integer.reverse($i)", "Integer.reverseBytes($i)", "$o.first($i, $i)", "$o.second($i, $i)", "A#.shared($i, $i)",
    "A#.pick($i)", "A#.pick($b)", "A#.pick($o)", "A#.pick(new B#($i))", "row[$i & 3]", "(new int[] {$i, $i})[$i & 1]",
    "(o instanceof B# ? ((B#) o).f : $i)",
];
#[rustfmt::skip]
const BOOLEANS: &[&str] = &[
    "$i < $i", "$i <= $i", "$i > $i", "$i >= $i", "($i == $i)", "($i != $i)", "$b && $b", "($b || $b)", "!($b)",
    "($b || $b && $b)", "(($b) & ($b))", "(($b) | ($b))", "(($b) ^ ($b))", "(($b) == ($b))", "($b ? $b : $b)",
    "($b ? false : $b)", "(flag = $b)", "(flag ^= $b)", "((A#) $o == $o)", "((A#) $o instanceof D#)", "(o.next != null)",
];
const OBJECTS: &[&str] =
    &["o", "new A#($i)", "new B#($i)", "new C#()", "new D#()", "($b ? o : new C#())", "(o = $o)"];
const PLACES: &[&str] = &["row[$i & 3]", "grid[$i & 1][$i & 1]", "$o.f", "A#.total"];
#[rustfmt::skip]
const SIMPLE_STATEMENTS: &[&str] = &[
    "$v = $i;", "$v = $i;", "$v -= $i;", "$v *= $i;", "$v /= $i | 1;", "$v %= $i | 1;", "$v &= $i;", "$v |= $i;",
    "$v <<= $i;", "$v >>= $i;", "$v >>>= $i;", "$v--;", "++$v;", "System.out.println($i);", "flag = $b;",
    "System.out.println($b);", "o = $o;", "o.next = $o;", "$o.first($i, $i);", "{ int t = a; a = b; b = t; }",
];
const COMPOUND_STATEMENTS: &[&str] = &[
    "if ($b) { $s }",
    "if ($b) { $s } else if ($b) { $s } else { $s }",
    "L$n: for (int i$n = 0; i$n < 3; i$n++) { a += i$n; $l }",
    "{ int i$n = $i & 3; L$n: while (i$n-- > 0 && $b) { $l } }",
    "{ int i$n = 0; L$n: do { $l } while (++i$n < 2); }",
    "L$n: for (int i$n : row) { b ^= i$n; $l }",
    "switch ($i & 3) { case 0: $s case 1: $s break; default: $s case 3: $s }",
    "switch ($i % 3) { case -1, 1 -> { $s } case A#.LIMIT - 7 -> { $s } }",
];
/// These can stop the program, so they are rare.
const RISKS: &[&str] =
    &["a /= b & 3;", "a = row[b & 7];", "a = o.next.f;", "a = ((B#) o).f;", "row = new int[b % 9];"];
#[rustfmt::skip]
const CONSTANTS: &[&str] =
    &["0", "1", "2", "7", "31", "33", "255", "(-1)", "(-2147483648)", "0x7fffffff", "0xdeadbeef", "017", "0b11", "1_000"];

struct Generator {
    random: Rng,
    variables: Vec<String>,
    loops: Vec<usize>,
    numbers: usize,
    /// How the method at hand leaves early.
    exit: &'static str,
}

/// A program whose classes all end in the seed, so that many fit one file. It starts in `Main<seed>`, seeks words
/// 0 and 1 of the public tape, and calls `Processor.answer` unless it stops with a run-time error.
pub fn plaintext(seed: u64) -> String {
    let mut generator =
        Generator { random: Rng::with_seed(seed), variables: vec![], loops: vec![], numbers: 0, exit: "" };
    let main = generator.body("Processor.answer($i);");
    // Fuel bounds the recursion.
    let mut method =
        || format!("(int a, int b) {{\nif (--A#.fuel < 0) return a - b;\n{}}}", generator.body("return $i;"));
    let [shared, a_first, a_second, b_first, c_second, d_second] = [(); 6].map(|()| method());
    format!(
        "class Main# {{ public static void main(String[] args) {{
int a = PublicTape.seek(0), b = PublicTape.seek(1);
{main}}} }}
class A# {{
static final int LIMIT = C#.HALF * 2 + 1;
static int fuel = 20 + LIMIT, total = C#.start;
int f = 3; A# next;
A#(int f) {{ this.f += f; }}
static int pick(int x) {{ return x + 1; }}
static int pick(boolean x) {{ return x ? 2 : 3; }}
static int pick(A# x) {{ return x.f; }}
static int pick(B# x) {{ return x.f + 5; }}
static int shared{shared}
int first{a_first}
int second{a_second}
}}
class B# extends A# {{
int f;
B#(int f) {{ super(f * 2); this.f = super.f ^ f; }}
int first{b_first}
}}
class C# extends A# {{
static final int HALF = 3;
static int start = HALF * 5;
C#() {{ this(total++); }}
C#(int f) {{ super(f); next = this; }}
int second{c_second}
}}
class D# extends B# {{
D#() {{ super(11); }}
int first(int a, int b) {{ return super.first(b, a) + second(a, f); }}
int second{d_second}
}}
"
    )
    .replace('#', &seed.to_string())
}

impl Generator {
    fn body(&mut self, exit: &'static str) -> String {
        (self.variables, self.exit) = (vec!["a".into(), "b".into()], exit);
        let mut text =
            "int[] row = {a, b, 5, -9}; int[][] grid = new int[2][2]; boolean flag = a < b;\n".to_owned();
        text += pick(&mut self.random, &["A# o = new A#(a);\n", "A# o = new B#(b);\n", "A# o = new D#();\n"]);
        let declarations = pick(&mut self.random, &[0, 2, 4, 8, 45]);
        (0..declarations).for_each(|_| text += &self.declaration());
        (0..3).for_each(|_| text += &self.statement(3));
        let all = self.variables.join(" * 31 + ");
        text + &self
            .expand(&format!("System.out.println({all} + row[0] + grid[1][0] + A#.total);\n{exit}\n"), 2)
    }

    fn declaration(&mut self) -> String {
        let value = self.int(1);
        self.numbers += 1;
        self.variables.push(format!("v{}", self.numbers));
        format!("int v{} = {value};\n", self.numbers)
    }

    fn statements(&mut self, depth: u32) -> String {
        let outer = self.variables.len();
        let text: String = (0..self.random.u32(1..3)).map(|_| self.statement(depth)).collect();
        self.variables.truncate(outer);
        format!("{{\n{text}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        let form = match self.random.u32(..100) {
            0..10 => return self.declaration(),
            10..25 if !self.loops.is_empty() => {
                let (jump, label) =
                    (pick(&mut self.random, &["break", "continue"]), pick(&mut self.random, &self.loops));
                if self.random.bool() {
                    format!("if ($b) {jump} L{label};")
                } else {
                    format!("if ($b) {jump};")
                }
            }
            25..27 => format!("if ($b) {}", self.exit),
            27 => pick(&mut self.random, RISKS).into(),
            60.. if depth > 1 => pick(&mut self.random, COMPOUND_STATEMENTS).into(),
            _ => pick(&mut self.random, SIMPLE_STATEMENTS).into(),
        };
        self.expand(&form, depth) + "\n"
    }

    fn int(&mut self, depth: u32) -> String {
        match self.random.u32(..10) {
            3.. if depth > 0 => self.one_of(INTS, depth - 1),
            0 | 3 | 4 => pick(&mut self.random, CONSTANTS).into(),
            5 => "row.length".into(),
            _ => pick(&mut self.random, &self.variables),
        }
    }

    fn one_of(&mut self, forms: &[&str], depth: u32) -> String {
        let form = pick(&mut self.random, forms);
        self.expand(form, depth)
    }

    fn expand(&mut self, form: &str, depth: u32) -> String {
        self.numbers += 1;
        let (number, inner) = (self.numbers, depth.saturating_sub(1));
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "i" => self.int(depth),
                "b" if depth == 0 => pick(&mut self.random, &["flag", "a < b", "true", "false"]).into(),
                "b" => self.one_of(BOOLEANS, inner),
                "o" if depth == 0 => "o".into(),
                "o" => self.one_of(OBJECTS, inner),
                "v" if depth > 0 && self.random.bool() => self.one_of(PLACES, inner),
                "v" => pick(&mut self.random, &self.variables),
                "s" => self.statements(inner),
                "l" => {
                    self.loops.push(number);
                    let body = self.statements(inner);
                    self.loops.pop();
                    body
                }
                _ => number.to_string(),
            };
            text += rest;
        }
        text
    }
}
