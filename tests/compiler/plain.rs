//! Plain Java: what it gives is what `java` gives, and how its entry and its files are found.

use std::fs;

use super::java::jdk;
use crate::harness::{Folder, repository};

/// Calls each public static method on each pair, and prints its class, name, inputs and outcome.
const DRIVER: &str = r#"
import java.lang.reflect.*;
import java.util.*;

class Driver {
    static final int[][] PAIRS = {{3, 10}, {-77, 1 << 30}, {Integer.MIN_VALUE, -1}, {Integer.MAX_VALUE, 33}, {0, 0}, {6, 5}};

    public static void main(String[] classes) throws Exception {
        for (String name : classes) for (int[] pair : PAIRS) {
            // A class of its own for each call, so that static fields start afresh.
            for (Method listed : Class.forName(name).getDeclaredMethods()) {
                if (!Modifier.isPublic(listed.getModifiers()) || !Modifier.isStatic(listed.getModifiers())) continue;
                var loader = new java.net.URLClassLoader(new java.net.URL[] {new java.io.File(".").toURI().toURL()}, null);
                System.out.printf("%s %s %d %d ", name, listed.getName(), pair[0], pair[1]);
                try {
                    Method method = loader.loadClass(name).getMethod(listed.getName(), int.class, int.class);
                    System.out.println(Arrays.toString((long[]) method.invoke(null, pair[0], pair[1])).replace(" ", ""));
                } catch (InvocationTargetException wrapper) {
                    Throwable thrown = wrapper.getCause();
                    var frame = Arrays.stream(thrown.getStackTrace()).filter(one -> one.getModuleName() == null).findFirst().get();
                    String message = Objects.toString(thrown.getMessage(), "");
                    // Java words these itself, from values.
                    boolean isBuilt = thrown instanceof IndexOutOfBoundsException || thrown instanceof ClassCastException
                        || thrown instanceof NegativeArraySizeException || message.startsWith("Cannot ") || message.startsWith("dropped");
                    System.out.printf("%s:%d %s%s%n", frame.getFileName(), frame.getLineNumber(), thrown.getClass().getSimpleName(),
                        isBuilt || message.isEmpty() ? "" : ": " + message);
                }
            }
        }
    }
}
"#;

#[test]
fn methods_give_what_java_gives() {
    let (folder, classes) = (Folder::new(), ["Integers", "Library", "Classes", "Throws", "Unreached"]);
    let root = repository("tests/compiler/plain").display().to_string();
    let sources = classes.map(|class| format!("{root}/{class}.java"));
    folder.write("Driver.java", DRIVER);
    let flags =
        ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-sourcepath", &root, "-d", ".", "Driver.java"];
    jdk(&folder, "javac", &[&flags[..], &sources.each_ref().map(String::as_str)].concat());
    let calls = jdk(
        &folder,
        "java",
        &[&["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "Driver"][..], &classes].concat(),
    );
    assert!(calls.lines().count() > 150 && calls.matches("Exception").count() > 30);
    let mut wrong = Vec::new();
    for call in calls.lines() {
        let [class, method, a, b, java] = call.splitn(5, ' ').collect::<Vec<_>>()[..] else {
            panic!("{call}")
        };
        for flags in ["--secret a,b", "-O0 --registers 3"] {
            let mut command = folder
                .command(&format!("run --entry {method} --input a={a} --input b={b} --simulate {flags}"));
            let output = command.arg(format!("{root}/{class}.java")).output().unwrap();
            let [printed, reported] =
                [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
            let agrees = match java.split_once(' ') {
                Some((place, thrown)) => {
                    reported.contains(&format!("threw {}\n", thrown.replace('\t', "    ")))
                        && reported.contains(&format!("/{place}\n"))
                }
                None => printed.trim_end() == java && reported.is_empty(),
            };
            wrong.extend((!agrees).then(|| format!("{call} under {flags}:\n{printed}{reported}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_entry_is_the_one_that_is_meant() {
    let folder = Folder::new();
    folder.write(
        "P.java",
        "package a.b; public class P {
            public static int f(int x) { return 1; }
            public static int f(long x) { return 2; }
            public static int f(double x) { return 3; }
            public static int f(int... all) { return 4; }
            static class Q { private static int f(int x) { return 5; } }
            public int g(int x) { return 6; }
        }",
    );
    let run = |flags: &str| folder.juliet(&format!("run P.java --simulate {flags}"));
    assert_eq!(run("--entry f(long) --input x=0").succeeds(), "2\n");
    assert_eq!(run("--secret all --input all=[]").succeeds(), "4\n");
    assert_eq!(run("--entry a.b.P.Q.f --secret x --input x=0").succeeds(), "5\n");
    run("--entry f --secret x").fails_with("several methods").fails_with("`P.f(long)`").fails_with("--entry");
    run("--entry f --secret y").fails_with("no method `f` has the parameters `y`");
    run("--entry f(double)").fails_with("does not support `double`");
    run("--entry f(int) --secret y").fails_with("`f` has no parameter named `y`");
    run("--entry g").fails_with("not `static`");
    run("--entry h").fails_with("no method `h`").fails_with("`Q.f(int)`");
    run("--entry f(int) --hide-program").fails_with("cannot be hidden");
}

#[test]
fn a_loop_needs_a_bound_unless_a_public_counter_ends_it() {
    let folder = Folder::new();
    let run = |code: &str| {
        let text = format!("class P {{ static int f(int[] x, int a) {{ int i = 0;\n{code}\nreturn i; }} }}");
        folder
            .write("P.java", text)
            .juliet("run P.java --entry f --secret x,a --input x=[5,6,7,8] --input a=7 --simulate")
    };
    for code in [
        "while (i < x.length && x[i] != a) i++;",
        "for (boolean found = false; !found & i < x.length - 1; ) found = x[++i] == a;",
        "for (;; i++) if (x[i] == a | i == 3) break;",
        "int[][] rows = {{}, {3, -1}, {4, 5, 6}}; for (int v : rows[a % 3]) i += v;",
        "for (;; i++) { if (i >= x.length) throw new IllegalStateException(); if (x[i] == a) break; }",
    ] {
        assert_eq!(run(code).succeeds(), "2\n", "{code}");
    }
    for code in
        ["while (x[i] != a) i++;", "while (x[i] != a | i < 1) i++;", "while (a > 0 && x.length > 0) a--;"]
    {
        run(code).fails_with("needs `@MaxRounds`").fails_with("P.java:2");
    }
    let throwing = "for (; a > 0; ) for (;; i++) if (i == a) throw new IllegalStateException();";
    run(throwing).fails_with("needs `@MaxRounds`");
    for (rounds, thrown) in [(7, "threw MaxRounds"), (8, "threw IllegalStateException")] {
        let flags = "--entry f --secret a --input x=[] --input a=7 --simulate";
        folder.juliet(&format!("run P.java {flags} --max-rounds {rounds}")).fails_with(thrown);
    }
}

#[test]
fn an_initialiser_is_refused_if_its_moment_matters() {
    let folder = Folder::new();
    let run = |other: &str, code: &str| {
        let text =
            format!("class P {{ static int n = 2; static int f() {{ {code} }} }}\nclass Q {{ {other} }}");
        folder.write("P.java", text).juliet("run P.java --entry f --simulate")
    };
    assert_eq!(run("static int m = P.n;", "return n + ++Q.m;").succeeds(), "5\n");
    run("static int m = P.n;", "n = 4; return Q.m;")
        .fails_with("setting up `Q` uses `n`")
        .fails_with("P.java:2");
    run("static int m = g(); static int g() { return P.n++; }", "return n + Q.m;")
        .fails_with("setting up `Q`");
}

#[test]
fn a_print_is_refused_only_if_it_would_show_a_secret() {
    let folder = Folder::new();
    let run = |print: &str| {
        let text = format!(
            "class P {{ static int f(int s, int p) {{ int[] all = {{p, s}};\n{print}\nreturn p; }} }}"
        );
        folder
            .write("P.java", text)
            .juliet("run P.java --entry f --secret s --input s=1 --input p=2 --simulate")
    };
    assert_eq!(run(r#"System.out.println("p is " + p++ + all[0]); System.err.println();"#).succeeds(), "3\n");
    for print in [
        r#"System.out.println("s is " + s + "!");"#,
        r#"System.out.printf("%d", s);"#,
        r#"System.out.print(s > 0 ? "yes" : "no");"#,
        r#"if (s > 0) System.out.println();"#,
        r#"System.out.println(java.util.Arrays.toString(all));"#,
    ] {
        run(print).fails_with("the secret `s`").fails_with("P.java:2");
    }
}

#[test]
fn classes_are_found_by_package_and_folder() {
    let folder = Folder::new();
    ["a/b", "c"].into_iter().for_each(|path| fs::create_dir_all(folder.path(path)).unwrap());
    let entry =
        "package a.b; import c.*; class P { static int f(int x) { return Near.ONE + Far.share(x); } }";
    folder.write("a/b/P.java", entry).write("P.java", entry);
    folder.write("a/b/Near.java", "package a.b; class Near { static final int ONE = 1; }");
    folder.write(
        "c/Far.java",
        "package c;\npublic class Far {\npublic static int share(int x) { return 60 / x; } }",
    );
    let arguments = |path: &str, x: i32| format!("run {path} --entry f --secret x --input x={x} --simulate");
    for (within, path) in [("", "a/b/P.java"), ("", "P.java"), ("a", "b/P.java"), ("a/b", "P.java")] {
        let output = folder.command(&arguments(path, 5)).current_dir(folder.path(within)).output().unwrap();
        assert_eq!(output.stdout, b"13\n", "{output:?}");
    }
    folder.juliet(&arguments("a/b/P.java", 0)).fails_with("c/Far.java:3");

    // eJava finds them too, but never in place of a built-in class.
    folder.write("Processor.java", "class Processor { static void answer(int x) { System.exit(x); } }");
    folder.write("p.ejava", "class Main { static void main() { Processor.answer(c.Far.share(6)); } }");
    assert_eq!(folder.juliet("run p.ejava --simulate").succeeds(), "10\n");

    folder
        .write("c/Far.java", b"package c;\n\xff")
        .juliet(&arguments("P.java", 5))
        .fails_with("c/Far.java:2");
    folder.write("c/Far.java", " ".repeat(juliet_ejava::MAX_SOURCE_BYTES));
    folder.juliet(&arguments("P.java", 5)).fails_with("c/Far.java").fails_with("limit of 16 MiB");
    fs::remove_file(folder.path("c/Far.java")).unwrap();
    folder.juliet(&arguments("P.java", 5)).fails_with("`Far`").fails_with("package and folder");
}

#[test]
fn files_are_limited_in_number_and_depth() {
    let (folder, many) = (Folder::new(), juliet_ejava::MAX_FILES);
    let class = |number: usize, body: &str| {
        folder
            .write(&format!("C{number}.java"), format!("class C{number} {{ static int f() {{ {body} }} }}"));
    };
    let run = || folder.juliet("run C0.java --entry f --simulate");
    (0..=many).for_each(|number| class(number, &format!("return C{}.f();", number + 1)));
    run().fails_with(&format!("limit of {}", juliet_ejava::MAX_FILE_DEPTH));
    class(juliet_ejava::MAX_FILE_DEPTH, "return 7;");
    assert_eq!(run().succeeds(), "7\n");
    class(0, &((1..=many).map(|number| format!("C{number}.f();")).collect::<String>() + "return 0;"));
    run().fails_with(&format!("limit of {many}"));
}

#[test]
fn the_examples_in_the_manual_give_what_it_shows() {
    let (page, folder) = (fs::read_to_string(repository("docs/java.md")).unwrap(), Folder::new());
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    for text in blocks.iter().filter_map(|block| block.strip_prefix("java\n")) {
        let class = text.split("class ").nth(1).unwrap().split(' ').next().unwrap();
        folder.write(&format!("{class}.java"), text);
    }
    let sessions = blocks.iter().filter_map(|block| block.strip_prefix("console\n"));
    let sessions: Vec<_> = sessions.flat_map(|block| block.split("$ juliet ").skip(1)).collect();
    assert!(sessions.len() >= 5);
    for (command, shown) in sessions.iter().filter_map(|session| session.split_once('\n')) {
        match shown.starts_with("error") {
            true => drop(folder.juliet(command).fails_with(shown.trim_end())),
            false => assert_eq!(folder.juliet(command).succeeds(), shown),
        }
    }
}
