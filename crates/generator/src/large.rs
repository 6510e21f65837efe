//! Long programs, for measuring how compile time grows.

/// How a long program is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A class for every ten lines or so, each with a small method.
    ManyMethods,
    /// All in `main`: loops, branches and oblivious blocks on a few variables.
    OneMethod,
    /// All in `main`, with a third of the lines declaring variables that stay live to the end.
    ManyVariables,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 3] = [Self::ManyMethods, Self::OneMethod, Self::ManyVariables];
}

/// A program of about so many lines, all reachable. It reads one public and one private word.
pub fn large(shape: Shape, lines: usize) -> String {
    let each =
        |length: usize, part: &dyn Fn(usize) -> String| (0..lines / length).map(part).collect::<String>();
    let (main, classes) = match shape {
        Shape::ManyMethods => (
            each(12, &|index| format!("x = new C{index}().step(n, x);\n")),
            each(12, &|index| {
                let work = work(index);
                format!("class C{index} {{ EncInt step(int n, EncInt x) {{\n{work}return x;\n}} }}\n")
            }),
        ),
        Shape::OneMethod => (each(8, &work), String::new()),
        Shape::ManyVariables => (
            [
                each(3, &|index| format!("int v{index} = n * {index};\n")),
                each(3, &|index| format!("if (n > {index}) v{index} += n; else n ^= v{};\n", index / 2)),
                each(3, &|index| format!("n += v{index};\n")),
            ]
            .concat(),
            String::new(),
        ),
    };
    format!(
        "class Main {{ public static void main(String[] args) {{
int n = PublicTape.read(); EncInt x = PrivateTape.read();
{main}Processor.answer(x + n);
}} }}
{classes}"
    )
}

/// Eight lines.
fn work(index: usize) -> String {
    format!(
        "int a{index} = n * 3 + {index};
for (int i = 0; i < 2; i++) {{
    if (a{index} % 2 == 0 && i > 0) n += a{index} >> 1;
    else n ^= i + {index};
}}
EncInt e{index} = x ^ a{index};
oblivious if (e{index} > 100) x = e{index} >> 1;
x = x == 7 ? e{index} : x & n;
"
    )
}
