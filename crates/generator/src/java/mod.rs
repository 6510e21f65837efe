//! Plain Java methods on secrets, with calls to make of them. `javac` accepts them, and they all end.
//!
//! Code grows from the templates in [`forms`], whose holes are filled at random until a budget of work is spent. Each
//! statement stands on one line, so that an exception's line is the same for every compiler.

mod expression;
mod forms;
mod inputs;
mod statement;

use fastrand::Rng;

pub use self::inputs::Call;
use self::inputs::{Bounds, Parameter};
use crate::pick;

/// A type, as Java spells it.
type Type = &'static str;

const NUMBERS: [Type; 8] = ["byte", "short", "char", "int", "int", "int", "int", "long"];
const ARRAYS: [Type; 7] = ["int[]", "int[]", "byte[]", "short[]", "char[]", "long[]", "boolean[]"];
/// With those, they are the types that an entry can take and return.
const DATA: [Type; 8] = ["boolean", "boolean", "Colour", "Pair", "Bag", "int[][]", "Pair[]", "Colour[]"];
const OBJECTS: [Type; 6] = ["Node", "Node", "Shape", "Shape", "Node[]", "Shape[]"];

/// A class `P<seed>` with an entry `run`.
pub struct Plain {
    /// The name of the class.
    pub class: String,
    /// Its source. What stands between `/*java` and `java*/` makes real Java throw where `@MaxRounds` does.
    pub text: String,
    /// The first three have the same public inputs and lengths, and so have the next three.
    pub calls: Vec<Call>,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_final: bool,
}

#[derive(Clone)]
struct Method {
    /// A template.
    call: String,
    returns: Type,
    work: i64,
}

/// What the statements of a method must know of the code around them.
#[derive(Clone, Default)]
struct Around {
    /// A template for a `return`.
    leave: String,
    /// The labels of the loops.
    loops: Vec<String>,
    /// Whether only `@MaxRounds` may bound one of them, or the method's recursion.
    needs_bound: bool,
}

struct Generator {
    random: Rng,
    text: String,
    scope: Vec<Variable>,
    methods: Vec<Method>,
    around: Around,
    names: u32,
    /// About how many more operations the method at hand may run, and how often the code at hand runs in it.
    budget: i64,
    repeats: i64,
    /// In so many of a hundred places, something that may throw is written.
    risk: u8,
    /// Types of reference that many of its variables have, so that those come to name the same objects.
    favourites: [Type; 3],
    /// The components of `Pair` that are numbers.
    pair: [(Type, Option<Bounds>); 2],
    /// The work of a call of `Shape.area`, once all its forms are written.
    area_work: Option<i64>,
}

/// A program and its calls, which depend on the seed alone.
pub fn plain(seed: u64) -> Plain {
    let mut random = Rng::with_seed(seed);
    let pair = [(); 2].map(|()| pick(&mut random, &NUMBERS)).map(|ty| (ty, inputs::range(&mut random, ty)));
    let risk = pick(&mut random, &[0, 0, 2, 5, 15]);
    let favourites = [&ARRAYS[..], &DATA[2..], &OBJECTS].map(|types| pick(&mut random, types));
    let (text, scope, methods, around) = Default::default();
    let mut generator = Generator {
        random,
        text,
        scope,
        methods,
        around,
        names: 0,
        budget: 0,
        repeats: 1,
        risk,
        favourites,
        pair,
        area_work: None,
    };
    let class = format!("P{seed}");
    generator.line(format!("import java.util.Arrays;\nimport juliet.*;\n\npublic class {class} {{"));
    generator.classes();
    (0..generator.random.u8(..4)).for_each(|_| generator.helper());
    let parameters = generator.entry();
    generator.line("}");
    let calls = generator.calls(&parameters);
    Plain { class, text: generator.text, calls }
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: Type, is_final: bool) {
        self.scope.push(Variable { name: name.into(), ty, is_final });
    }

    fn data_type(&mut self) -> Type {
        let types = self.pick(&[&NUMBERS[..], &NUMBERS, &ARRAYS, &DATA]);
        let favourite = self.pick(&self.favourites.clone());
        if self.chance(50) && !OBJECTS.contains(&favourite) { favourite } else { self.pick(types) }
    }

    fn any_type(&mut self) -> Type {
        if self.chance(50) { self.pick(&self.favourites.clone()) } else { self.data_type() }
    }

    fn classes(&mut self) {
        let [a, b] = self.pair.map(|(ty, range)| format!("{}{ty}", inputs::annotation(range)));
        self.line(format!("record Pair({a} a, {b} b, Colour c) {{}}"));
        self.line(forms::CLASSES);
        for ty in [self.any_type(), "int[]", "Node"].into_iter().chain(self.favourites) {
            let (name, value) = (self.name("s"), self.literal(ty));
            self.line(format!("static {ty} {name} = {value};"));
            self.declare(&name, ty, false);
        }
        let shapes = [
            (
                "record Box(int w, byte h) implements Shape {\nBox { if (w == 7) throw new IllegalArgumentException(\"constant 7\"); }",
                "w",
                true,
            ),
            ("static class Disc implements Shape {\nint r;\nDisc(int r) { this.r = r; }", "r", false),
            (
                "static class Ring extends Disc {\nlong gap;\nRing(int r, long gap) { super(r); this.gap = gap; }\npublic int sides() { return (int) gap + super.area(1); }",
                "r",
                false,
            ),
        ];
        let mut work = 0;
        for (start, field, is_final) in shapes {
            self.line(start);
            let own = [(field, "int", is_final), ("x", "int", false)];
            work += self.method("public int area(int x)", &own, "return #{int};", 8, |this| this.block(1));
            self.line("}");
        }
        self.area_work = Some(work);
    }

    /// Writes a method whose `body` may spend `budget`, and gives the work that it really takes.
    fn method(
        &mut self,
        header: &str,
        variables: &[(&str, Type, bool)],
        leave: &str,
        budget: i64,
        body: impl FnOnce(&mut Self),
    ) -> i64 {
        let outer = self.scope.len();
        variables.iter().for_each(|&(name, ty, is_final)| self.declare(name, ty, is_final));
        (self.budget, self.around) = (budget, Around { leave: leave.into(), ..Around::default() });
        self.line(format!("@MaxRounds(4) {header} {{"));
        body(self);
        self.write(leave);
        self.line("}");
        self.scope.truncate(outer);
        budget - self.budget
    }

    fn helper(&mut self) {
        let (name, returns) = (self.name("m"), self.any_type());
        let types = Vec::from_iter((0..self.random.u8(1..4)).map(|_| self.any_type()));
        let names = Vec::from_iter(types.iter().map(|_| self.name("p")));
        let variables =
            Vec::from_iter(names.iter().zip(&types).map(|(name, &ty)| (name.as_str(), ty, false)));
        let declared =
            Vec::from_iter(variables.iter().map(|(name, ty, _)| format!("{ty} {name}"))).join(", ");
        let holes = Vec::from_iter(types.iter().map(|ty| format!("#{{{ty}}}"))).join(", ");
        let leave = format!("return #{{{returns}}};");
        let (call, work) = if self.chance(65) {
            let header = format!("static {returns} {name}({declared})");
            (
                format!("{name}({holes})"),
                self.method(&header, &variables, &leave, 35, |this| this.statements(2)),
            )
        } else {
            let header = format!("static {returns} {name}(int depth, {declared}, int level)");
            let work = self.method(&header, &variables, &leave, 16, |this| {
                this.around.needs_bound = true;
                this.write(&format!("if (depth <= 0) {leave}"));
                this.statements(1);
                let below = this.name("v");
                let level = "/*java Driver.below( java*/ level + 1 /*java ) java*/";
                this.write(&format!("{returns} {below} = {name}(depth - 1, {holes}, {level});"));
                this.declare(&below, returns, false);
                this.observe(&below, returns);
            });
            (format!("{name}(#{{rounds}}, {holes}, 0)"), 5 * work)
        };
        self.methods.push(Method { call, returns, work });
    }

    fn entry(&mut self) -> Vec<Parameter> {
        let mut parameters = Vec::from_iter((0..self.random.u8(2..6)).map(|_| self.parameter()));
        parameters.insert(self.random.usize(..=parameters.len()), Parameter::key());
        let variables =
            parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.ty, parameter.is_final));
        let variables = Vec::from_iter(variables);
        let results = Vec::from_iter((0..self.random.u8(1..4)).map(|_| (self.data_type(), self.name("r"))));
        let components = Vec::from_iter(results.iter().map(|(ty, name)| format!("{ty} {name}")));
        self.line(format!("record Out(long trace, {}) {{}}", components.join(", ")));
        let names = Vec::from_iter(results.iter().map(|(_, name)| name.as_str())).join(", ");
        let (returns, leave) = match self.random.u8(..10) {
            0 => (results[0].0, format!("return {};", results[0].1)),
            1 if parameters.iter().any(Parameter::is_kept) => ("void", "return;".into()),
            _ => ("Out", format!("return new Out(trace, {names});")),
        };
        let declared = Vec::from_iter(parameters.iter().map(Parameter::declaration)).join(", ");
        let budget = self.pick(&[60, 120, 250]);
        self.method(
            &format!("public static {returns} run({declared})"),
            &variables,
            &leave,
            budget,
            |this| {
                this.line("key = secret;");
                for (ty, name) in &results {
                    this.write(&format!("{ty} {name} = #{{{ty}}};"));
                    this.declare(name, ty, false);
                }
                while this.budget > 0 {
                    this.statement(3);
                }
                this.observe_from(0);
            },
        );
        parameters
    }
}
