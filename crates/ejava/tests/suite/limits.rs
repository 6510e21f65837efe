//! Programs compile up to each limit and are refused past it, whatever the caller's stack.

use juliet_ejava::{MAX_CHAIN, MAX_NESTING, MAX_SOURCE_BYTES, Options};

use crate::{compile, in_main};

fn compile_on_small_stack(text: String) -> Result<String, String> {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(move || compile(&text, &Options::default())).unwrap().join().unwrap()
}

fn refuses(text: String, why: &str) {
    let refusal = compile_on_small_stack(text).unwrap_err();
    assert!(refusal.contains(why) && refusal.contains("test.ejava:"), "{refusal:.500}");
}

fn many(count: usize, part: &dyn Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Each shape is what comes before, what opens a level, the core, what closes a level, and what comes after.
fn holds_at(limit: u32, shapes: &[[&str; 5]]) {
    for [before, open, core, close, after] in shapes {
        let program = |levels: u32| {
            let (open, close) = (open.repeat(levels as usize), close.repeat(levels as usize));
            let start = "int n = PublicTape(); EncInt e = PrivateTape(); int[] a = {0}; Node o = new Node();";
            in_main(&format!("{start}\n{before}{open}{core}{close}{after} return e + n;"))
                + "class Node { Node next; Node self() { return this; } }"
        };
        assert_eq!(compile_on_small_stack(program(limit - 5)).err(), None, "{open}{close}");
        for levels in [limit + 2, 30_000] {
            let refusal = compile_on_small_stack(program(levels)).unwrap_err();
            assert!(
                refusal.contains(&format!("limit of {limit}")) && refusal.contains("test.ejava:3"),
                "{refusal}"
            );
            assert_eq!(refusal.matches("error:").count(), 1, "{refusal}");
        }
    }
}

#[test]
fn nesting() {
    holds_at(
        MAX_NESTING,
        &[
            ["n = ", "(", "n", ")", ";"],
            ["n = ", "n | n ^ n & n << n + n * (", "n", ")", ";"],
            ["e = ", "~", "e", "", ";"],
            ["e = ", "(EncInt) ", "e", "", ";"],
            ["n = ", "a[", "n", "]", ";"],
            ["e = ", "Math.abs(", "e", ")", ";"],
            ["e = ", "e ? ", "e", " : 1", ";"],
            ["", "{", "n++;", "}", ""],
            ["", "if (n > 0) {", "n++;", "}", ""],
            ["", "oblivious if (e) {", "e++;", "}", ""],
            ["", "while (n > 0) ", "n--;", "", ""],
            ["", "switch (n) { case 1: ", "n--;", "}", ""],
        ],
    );
}

#[test]
fn chains() {
    holds_at(
        MAX_CHAIN,
        &[
            ["e = ", "", "e", " + e", ";"],
            ["e = ", "", "e", " || e", ";"],
            ["if (", "", "n > 0", " && n > 1", ") n++;"],
            ["", "n = ", "1", "", ";"],
            ["e = ", "e == 1 ? e : ", "e", "", ";"],
            ["o = ", "", "o", ".next", ";"],
            ["o = ", "", "o", ".self()", ";"],
            ["", "if (n == 1) n++; else ", "n--;", "", ""],
            ["", "oblivious if (e) e++; else ", "e--;", "", ""],
        ],
    );
}

#[test]
fn the_deepest_statement_can_hold_the_tallest_expression() {
    let (chain, nesting) = (MAX_CHAIN as usize - 5, MAX_NESTING as usize - 5);
    let body = "oblivious if (e) e++; else ".repeat(chain) + &"oblivious if (e) ".repeat(nesting);
    let text = in_main(&format!("EncInt e; {body} e = e{}; return e;", " && e".repeat(chain)));
    assert_eq!(compile_on_small_stack(text).err(), None);
}

#[test]
fn sizes() {
    refuses(" ".repeat(MAX_SOURCE_BYTES + 1), "limit of 16 MiB");
    refuses(in_main(&format!("int{} a;", "[]".repeat(300))), "limit of 32 dimensions");
    refuses(many(300, &|i| format!("class C{i} extends C{} {{}}", i + 1)), "limit of 100 ancestors");
    refuses(many(300, &|i| format!("class C{i} extends C{} {{}}", (i + 1) % 300)), "limit of 100 ancestors");
    refuses(many(300, &|i| format!("static class C{i} {{")), "nested past the limit of 100");
    let overloads = many(200, &|i| format!("void f(C{i} x) {{}}"));
    refuses(
        format!("class A {{ {overloads} }}") + &many(200, &|i| format!("class C{i} {{}}")),
        "100 overloads",
    );
    let (declared, written) = (many(1200, &|i| format!("EncInt v{i};")), many(1200, &|i| format!("v{i}++;")));
    refuses(
        in_main(&format!("{declared} {} {{ {written} }}", "oblivious if (v0) ".repeat(900))),
        "limit of 1000000",
    );
    refuses(in_main(&"x;".repeat(1500)), "501 more errors");
}

fn in_entry(parameter: &str, body: &str, members: &str) -> String {
    format!(
        "class Main {{ public static int f(@Secret int s, {parameter}) {{\n{body} return s; }} {members} }}"
    )
}

#[test]
fn plain_java_holds_the_tallest_expression_in_the_deepest_switch() {
    let (chain, levels) = (MAX_CHAIN as usize - 600, MAX_NESTING as usize / 2 - 5);
    let (open, close) = ("switch (s) { default -> ".repeat(levels), "; }".repeat(levels));
    let text = in_entry("byte b", &format!("s = {open}s{}{close};", " >>> b".repeat(chain)), "");
    assert_eq!(compile_on_small_stack(text).err(), None);
}

#[test]
fn sizes_of_plain_java() {
    let records = |count, fields: &str| {
        many(count, &|i| format!("record R{i}({}) {{}}", fields.replace('R', &format!("R{}", i + 1))))
            + &format!("record R{count}() {{}}")
    };
    refuses(in_entry("R0 r", "", &records(40, "R a")), "nested past the limit of 30");
    refuses(in_entry("R0 r", "", &records(25, "R a, R b")), "limit of 50000 fields");
    refuses(in_entry(&(many(5000, &|i| format!("int p{i},")) + "int p"), "", ""), "limit of 4096");
    refuses(
        in_entry("int p", "", &many(200, &|i| format!("interface I{i} extends I{} {{}}", i + 1))),
        "limit of 100 interfaces",
    );
    refuses(
        in_entry("int p", "", "interface I extends J {} interface J extends I {}"),
        "inherits from itself",
    );
    refuses(in_entry("int p", &"{ enum E {} }".repeat(200), ""), "limit of 100 classes");
    refuses("import a.B;".repeat(1001) + &in_entry("int p", "", ""), "limit of 1000 imports");
    refuses(in_entry("int p", &"Long.sum(s, p);\n".repeat(50_001), ""), "limit of 50000 calls");
    refuses(in_entry("int p", "", &"int a = (;".repeat(50_000)), "expected");
    let again = "static class E extends Error { E() { super(switch (1) { default -> throw new E(); }); } }";
    assert_eq!(compile_on_small_stack(in_entry("int p", "if (s > p) throw new E();", again)).err(), None);
}

#[test]
fn long_chains_of_constants_and_calls_need_no_stack() {
    let members: String = (0..10_000)
        .map(|i| format!("static final int K{i} = K{0} + 1; static int f{i}() {{ return f{0}(); }}\n", i + 1))
        .collect();
    let text = format!(
        "class Main {{ {members} static final int K10000 = 0; static int f10000() {{ return K0; }}
        static void main() {{ return PrivateTape() ? f0() : 0; }} }}"
    );
    assert!(compile_on_small_stack(text).unwrap().contains("poke 10000,"));
}

#[test]
fn impossible_options_are_refused() {
    let refusal = |options| compile(&in_main("return 1;"), &options).unwrap_err();
    assert!(refusal(Options { registers: Some(2), ..Options::default() }).contains("at least 3 registers"));
}

#[test]
fn names_and_comments_stay_text_in_the_assembly() {
    let source =
        juliet_diagnostic::Source::new("a\"\nret 1\n.ejava", in_main("return 2; // \x1b[2J\u{2028}ret 3"));
    let jal = juliet_ejava::compile(&source, &Options::default()).unwrap().text;
    assert!(!jal.contains(['\x1b', '\u{2028}']));
    let program =
        juliet_jal::assemble(&juliet_diagnostic::Source::new("a.jal", jal), Default::default()).unwrap();
    assert_eq!((program.header.file.as_deref(), program.instructions.len()), (Some(source.name()), 1));
}
