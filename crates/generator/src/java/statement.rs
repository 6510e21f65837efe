//! Writes statements, and folds what they leave behind into the result.

use super::expression::element;
use super::forms::{STATEMENTS, THROWS};
use super::{ARRAYS, Generator, NUMBERS, Type};

/// About how often a loop goes round.
const ROUNDS: i64 = 4;

impl Generator {
    /// Some statements in a scope of their own.
    pub fn block(&mut self, depth: u32) {
        let outer = self.scope.len();
        self.statements(depth);
        self.observe_from(outer);
        self.scope.truncate(outer);
    }

    pub fn statements(&mut self, depth: u32) {
        (0..self.random.u8(1..4)).for_each(|_| self.statement(depth));
    }

    pub fn statement(&mut self, depth: u32) {
        self.spend(1);
        match self.random.u8(..if depth > 0 && self.affords(4) { 16 } else { 9 }) {
            _ if self.chance(self.risk) => {
                let throw = self.pick(THROWS);
                self.write(&format!("if (#{{boolean}} && (key & 6) == 0) {throw}"));
            }
            0 | 1 => {
                let (ty, name) = (self.any_type(), self.name("v"));
                self.write(&format!("{ty} {name} = #{{{ty}}};"));
                self.declare(&name, ty, false);
            }
            2 if !self.around.loops.is_empty() || self.chance(40) => self.jump(0),
            3 => self.call_helper(),
            2..9 => {
                let ty = if self.chance(70) {
                    self.scope[self.random.usize(..self.scope.len())].ty
                } else {
                    self.any_type()
                };
                let template = self.form(STATEMENTS, ty);
                self.write(&template.unwrap_or("trace ^= #{N};".into()));
            }
            9..12 => self.branches(depth - 1),
            12 => self.switch(depth - 1),
            13 => self.jump(depth),
            _ => self.repeat(depth - 1),
        }
    }

    fn call_helper(&mut self) {
        let Some(method) =
            self.random.choice(&self.methods).cloned().filter(|method| self.affords(method.work))
        else {
            return self.write("trace += #{N};");
        };
        self.spend(method.work);
        let name = self.name("v");
        self.write(&format!("{} {name} = {};", method.returns, method.call));
        self.declare(&name, method.returns, false);
    }

    fn branches(&mut self, depth: u32) {
        self.write("if (#{boolean}) {");
        self.block(depth);
        for (percent, start) in [(25, "} else if (#{boolean}) {"), (50, "} else {")] {
            if self.chance(percent) {
                self.write(start);
                self.block(depth);
            }
        }
        self.line("}");
    }

    /// Leaves early, after some statements if the depth allows them.
    fn jump(&mut self, depth: u32) {
        // A public test of a changing variable that can end a loop is taken for its bound.
        self.write(if self.around.needs_bound { "if (#{boolean} ^ key > 0) {" } else { "if (#{boolean}) {" });
        if depth > 0 {
            self.block(depth - 1);
        }
        let mut jumps = vec![self.around.leave.clone()];
        for label in &self.around.loops {
            jumps.extend([
                "break;".into(),
                "continue;".into(),
                format!("break {label};"),
                format!("continue {label};"),
            ]);
        }
        let jump = self.pick(&jumps);
        self.write(&jump);
        self.line("}");
    }

    fn switch(&mut self, depth: u32) {
        let (subject, mut cases) = self.pick(&[
            ("#{I} & 3", ["case 0", "case 1, 3", "default"]),
            ("#{I} >> 30", ["case -2", "case 0", "case -1"]),
            ("#{byte}", ["case 0, 1, 2, 3", "case -128, 127, -1", "default"]),
            ("#{Colour}", ["case RED", "case BLUE", "default"]),
        ]);
        self.random.shuffle(&mut cases);
        self.write(&format!("switch ({subject}) {{"));
        let has_arrows = self.random.bool();
        for case in cases {
            self.line(format!("{case}{} {{", if has_arrows { " ->" } else { ":" }));
            self.block(depth);
            let falls_through = has_arrows || self.chance(35);
            self.line(if falls_through { "}" } else { "} break;" });
        }
        self.line("}");
    }

    fn repeat(&mut self, depth: u32) {
        let (label, counter, array) = (self.name("loop"), self.name("i"), self.pick(&ARRAYS));
        let item = element(array).expect("it is an array");
        let each = format!("LABEL: for ({item} $ : #{{{array}}}) {{");
        // Each has its start, its end, the type of its variable, and whether a secret may count its rounds.
        let (start, end, ty, needs_bound) = self.pick(&[
            ("LABEL: for (int $ = 0; $ < 3; $++) {", "}", "int", false),
            ("LABEL: for (int $ = 5; $ > 0 && #{boolean}; $--) {", "}", "int", false),
            ("LABEL: for (byte $ = 0; $ != 10; $ += 2) {", "}", "byte", false),
            (each.as_str(), "}", item, true),
            ("LABEL: for (int $ = #{I} & 15; $ != 0; $ >>>= 1) {", "}", "int", true),
            (
                "LABEL: for (int $ = #{rounds}, $n = 1; $ > 0; $--, $n++) { /*java Driver.below($n); java*/",
                "}",
                "int",
                true,
            ),
            ("int $ = #{I} & 3; LABEL: while ($-- > 0) {", "}", "int", true),
            ("int $ = #{I} & 3; LABEL: while (true) { if (--$ < 0) break;", "}", "int", true),
            ("int $ = #{I} & 3; LABEL: do {", "} while ($-- > 0);", "int", true),
            (
                "int $n = 0; LABEL: for (Node $ = #{Node}; $ != null && $n++ < 3; $ = $.next) {",
                "}",
                "Node",
                true,
            ),
        ]);
        let (outer, around) = (self.scope.len(), self.around.clone());
        self.repeats *= ROUNDS;
        self.write(&start.replace("LABEL", &label).replace('$', &counter));
        self.declare(&counter, ty, true);
        self.around.loops.push(label);
        self.around.needs_bound |= needs_bound;
        self.block(depth);
        self.line(end.replace('$', &counter));
        self.scope.truncate(outer);
        (self.around, self.repeats) = (around, self.repeats / ROUNDS);
    }

    /// Lets the variables from this place in the scope on bear on the result.
    pub fn observe_from(&mut self, first: usize) {
        self.scope[first..].to_vec().iter().for_each(|variable| self.observe(&variable.name, variable.ty));
    }

    pub fn observe(&mut self, name: &str, ty: Type) {
        let digest = self.digest(name, ty);
        self.line(format!("trace = Long.rotateLeft(trace, 7) ^ {digest};"));
    }

    /// A number that depends on a part of the value, and cannot throw.
    fn digest(&mut self, value: &str, ty: Type) -> String {
        let part = match (ty, element(ty)) {
            _ if NUMBERS.contains(&ty) => return value.into(),
            ("boolean", _) => return format!("({value} ? 1 : 2)"),
            (_, Some(element)) => {
                let index = self.random.u8(..3);
                format!(
                    "{value}.length > {index} ? {} : 3",
                    self.digest(&format!("{value}[{index}]"), element)
                )
            }
            ("Colour", _) => format!("{value}.ordinal()"),
            ("Pair", _) => format!("{value}.a() ^ {value}.b() << 3"),
            ("Bag", _) => self.digest(&format!("{value}.items()"), "int[]"),
            ("Node", _) => {
                format!("{value}.value ^ {value}.wide ^ {}", self.digest(&format!("{value}.cells"), "int[]"))
            }
            _ => format!("{value} instanceof Disc ? ((Disc) {value}).r : ((Box) {value}).w()"),
        };
        format!("({value} == null ? 5 : {part})")
    }
}
