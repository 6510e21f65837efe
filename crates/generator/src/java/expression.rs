//! Fills the holes of templates with expressions.

use super::forms::{EXPRESSIONS, Form, RISKY_EXPRESSIONS, SWITCHES, WORDS};
use super::{ARRAYS, DATA, Generator, NUMBERS, OBJECTS, Type, Variable, inputs};

/// How deep the operators in a statement may be nested.
const DEPTH: u32 = 3;

/// The type with this name, if programs have it.
fn named(name: &str) -> Option<Type> {
    NUMBERS.into_iter().chain(ARRAYS).chain(DATA).chain(OBJECTS).find(|&ty| ty == name)
}

pub fn element(ty: Type) -> Option<Type> {
    ty.strip_suffix("[]")
}

impl Generator {
    /// Writes a template as a line.
    pub fn write(&mut self, template: &str) {
        let depth = self.random.u32(1..=DEPTH);
        let line = self.fill(template, depth);
        self.line(line);
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut parts = template.split("#{");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (hole, rest) = part.split_once('}').expect("a hole is closed");
            text.extend([&self.hole(hole, depth), rest]);
        }
        text
    }

    /// One of the forms for `ty` that the budget allows, which is then spent.
    pub fn form(&mut self, forms: &[Form], ty: Type) -> Option<String> {
        let suits = |of| of == ty || of == "T" || (of == "N" && NUMBERS.contains(&ty));
        let forms = Vec::from_iter(forms.iter().filter(|&&(of, work, _)| suits(of) && self.affords(work)));
        let &&(_, work, template) = self.random.choice(&forms)?;
        self.spend(work);
        let template = template.replace("#{T[]}", "#{array}").replace("T}", &format!("{ty}}}"));
        Some(template.replace("(T)", &format!("({ty})")).replace("(N)", &format!("({ty})")))
    }

    pub fn affords(&self, work: i64) -> bool {
        work * self.repeats <= self.budget
    }

    pub fn spend(&mut self, work: i64) {
        self.budget -= work * self.repeats;
    }

    fn hole(&mut self, hole: &str, depth: u32) -> String {
        let is_risky = self.chance(self.risk);
        let templates: &[&str] = match hole {
            "N" => &["#{byte}", "#{short}", "#{char}", "#{int}", "#{int}", "#{int}", "#{long}"],
            "I" => &["#{byte}", "#{short}", "#{char}", "#{int}", "#{int}", "#{int}"],
            "array" => &["#{int[]}", "#{int[]}", "#{byte[]}", "#{int[][]}", "#{Node[]}"],
            "count" => &["0", "1", "2", "3", "5", "8", "16", "31", "33", "63", "(-1)", "(-7)"],
            "Box" => &["new Box(#{I} & ~1, #{byte})"],
            "index" if is_risky => &["#{I}", "#{I} & 3", "#{I} >> 29", "3"],
            "index" => &[
                "0",
                "1",
                "2",
                "#{I} & 1",
                "#{I} & 2",
                "Math.min(#{I} & 3, 2)",
                "(#{I} & 15) % 3",
                "#{Colour}.ordinal()",
            ],
            "divisor" if is_risky => &["#{I}", "(#{I} & 3)"],
            "divisor" => &["(#{I} | 1)", "(#{byte} | 2)", "3", "4", "10", "(-1)", "(-8)", "(-7)"],
            // Real Java is told of the bound only where the count is surely secret.
            "rounds" if self.risk > 0 && self.chance(50) => &["((key ^ #{I}) & 7) - 2"],
            "rounds" => &["#{I} & 3", "(#{I} & 3) + 1", "key & 3", "2"],
            _ => &[],
        };
        if let Some(template) = self.random.choice(templates) {
            return self.fill(template, depth);
        }
        if let Some(words) = WORDS.iter().find(|words| words[0] == hole) {
            return self.pick(words).into();
        }
        let ty = named(hole.trim_start_matches(['=', '!'])).expect("the hole is a type");
        match hole.as_bytes()[0] {
            b'=' => self.place(ty, depth),
            b'!' => self.variable(|it| it.ty == ty && it.is_final).unwrap_or_else(|| self.fresh(ty, depth)),
            _ => self.expression(ty, depth),
        }
    }

    fn variable(&mut self, suits: impl Fn(&Variable) -> bool) -> Option<String> {
        let suitable = Vec::from_iter(self.scope.iter().filter(|variable| suits(variable)));
        self.random.choice(suitable).map(|variable| variable.name.clone())
    }

    fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || !self.affords(1) || self.chance(20) {
            return self.leaf(ty);
        }
        let template = match self.random.u8(..10) {
            _ if self.chance(self.risk) => self.form(RISKY_EXPRESSIONS, ty),
            _ if self.chance(4) => self.form(SWITCHES, ty),
            0 | 1 => self.call(ty),
            2 | 3 => self.part(ty),
            4 if !NUMBERS.contains(&ty) && ty != "boolean" => return self.fresh(ty, depth - 1),
            _ => None,
        };
        match template.or_else(|| self.form(EXPRESSIONS, ty)) {
            Some(template) => self.fill(&template, depth - 1),
            None => self.leaf(ty),
        }
    }

    fn call(&mut self, ty: Type) -> Option<String> {
        let mut calls = Vec::from_iter(
            self.methods.iter().filter(|it| it.returns == ty).map(|it| (it.call.clone(), it.work)),
        );
        for call in ["#{Shape}.area(#{I})", "#{Shape}.sides()"] {
            calls.extend(self.area_work.filter(|_| ty == "int").map(|work| (call.into(), work)));
        }
        calls.retain(|&(_, work)| self.affords(work));
        let (call, work) = self.random.choice(calls)?;
        self.spend(work);
        Some(call)
    }

    /// A template for a field or an element of this type, which can be assigned.
    fn member(&mut self, ty: Type) -> Option<String> {
        let field = [("int", "value"), ("long", "wide"), ("Node", "next"), ("int[]", "cells")];
        let field = field.iter().filter(|(of, _)| *of == ty).map(|(_, name)| format!("#{{Node}}.{name}"));
        let array = named(&format!("{ty}[]")).map(|array| format!("#{{{array}}}[#{{index}}]"));
        self.spend(2);
        self.random.choice(Vec::from_iter(field.chain(array)))
    }

    fn part(&mut self, ty: Type) -> Option<String> {
        let components = [(self.pair[0].0, "a"), (self.pair[1].0, "b"), ("Colour", "c")];
        match components.into_iter().find(|&(of, _)| of == ty) {
            Some((_, name)) if self.chance(50) => Some(format!("#{{Pair}}.{name}()")),
            _ => self.member(ty),
        }
    }

    fn place(&mut self, ty: Type, depth: u32) -> String {
        let variable = self.variable(|it| it.ty == ty && !it.is_final);
        if let Some(variable) = variable.clone().filter(|_| self.chance(55)) {
            return variable;
        }
        let template = self.member(ty).or(variable);
        self.fill(
            &template.unwrap_or_else(|| format!("(new {}[1]{})[0]", base(ty), &ty[base(ty).len()..])),
            depth.min(1),
        )
    }

    fn leaf(&mut self, ty: Type) -> String {
        let is_primitive = NUMBERS.contains(&ty) || ty == "boolean";
        if !is_primitive && self.chance(self.risk / 2) {
            return format!("(({ty}) null)");
        }
        let variable = self.variable(|it| it.ty == ty).filter(|_| self.chance(85));
        let array = self.variable(|it| element(it.ty) == Some(ty)).filter(|_| self.chance(25));
        let number = self.variable(|it| NUMBERS.contains(&it.ty)).filter(|_| is_primitive && self.chance(65));
        match (array, variable, number) {
            (Some(array), ..) => format!("{array}[{}]", self.random.u8(..3)),
            (_, Some(variable), _) => variable,
            (.., Some(number)) if ty == "boolean" => format!("(({number} & {}) == 0)", self.pick(&[1, 2, 4])),
            (.., Some(number)) => format!("(({ty}) {number})"),
            _ if is_primitive => self.literal(ty),
            _ => self.fresh(ty, 0),
        }
    }

    /// An expression that reads nothing and cannot throw.
    pub fn literal(&mut self, ty: Type) -> String {
        match ty {
            "boolean" => self.random.bool().to_string(),
            _ if NUMBERS.contains(&ty) => {
                let value = inputs::number(&mut self.random, inputs::bounds(ty));
                match ty {
                    "int" => format!("({value})"),
                    "long" => format!("({value}L)"),
                    _ => format!("(({ty}) {value})"),
                }
            }
            _ => {
                let (scope, risk) = (std::mem::take(&mut self.scope), std::mem::take(&mut self.risk));
                let text = self.fresh(ty, 0);
                (self.scope, self.risk) = (scope, risk);
                text
            }
        }
    }

    /// A new object or array, or a constant of the enum.
    fn fresh(&mut self, ty: Type, depth: u32) -> String {
        let [(a, _), (b, _)] = self.pair;
        let template = match (ty, element(ty)) {
            ("int[][]", _) if self.chance(30) => "(new int[3][4])".into(),
            (_, Some(element)) => {
                let length = self.length();
                if NUMBERS.contains(&element) && self.chance(30) {
                    format!("(new {element}[{length}])")
                } else {
                    format!("(new {ty} {{{}}})", vec![format!("#{{{element}}}"); length].join(", "))
                }
            }
            ("Pair", _) => format!("new Pair(#{{{a}}}, #{{{b}}}, #{{Colour}})"),
            ("Bag", _) => "new Bag(#{int[]}, #{Pair})".into(),
            ("Node", _) if depth > 0 => "new Node(#{I}, #{Node}, #{int[]})".into(),
            ("Node", _) => "new Node(#{I})".into(),
            ("Shape", _) => {
                format!("((Shape) {})", self.pick(&["#{Box}", "new Disc(#{I})", "new Ring(#{I}, #{N})"]))
            }
            _ => self.pick(&["Colour.RED", "Colour.GREEN", "Colour.BLUE"]).into(),
        };
        self.fill(&template, depth)
    }

    /// No array is longer than `@MaxRounds`, as a loop over a picked one has a secret test.
    pub fn length(&mut self) -> usize {
        if self.chance(self.risk / 2) { self.random.usize(..3) } else { self.random.usize(3..=4) }
    }
}

/// A type without its brackets.
fn base(ty: Type) -> Type {
    ty.trim_end_matches("[]")
}
