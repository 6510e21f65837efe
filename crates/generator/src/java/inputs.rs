//! The parameters of an entry, and values for them.

use fastrand::Rng;

use super::expression::element;
use super::{Generator, NUMBERS, Type};
use crate::pick;

/// The least and the greatest.
pub type Bounds = (i64, i64);

/// The inputs of one call.
#[derive(Default)]
pub struct Call {
    /// An object by parameter name.
    pub json: String,
    /// The same, depth first. An array starts with its length, and an enum is its ordinal.
    pub numbers: Vec<i64>,
}

pub struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Whether the method never assigns it, so that the length of its array is public.
    pub is_final: bool,
    role: &'static str,
    range: Option<Bounds>,
}

impl Parameter {
    /// Every entry has one input that is surely secret.
    pub fn key() -> Self {
        Self { name: "secret".into(), ty: "int", is_final: false, role: "@Secret ", range: None }
    }

    pub fn is_kept(&self) -> bool {
        self.role.contains("@Kept")
    }

    pub fn declaration(&self) -> String {
        format!("{}{}{} {}", self.role, annotation(self.range), self.ty, self.name)
    }
}

pub fn bounds(ty: Type) -> Bounds {
    match ty {
        "byte" => (i8::MIN.into(), i8::MAX.into()),
        "short" => (i16::MIN.into(), i16::MAX.into()),
        "char" => (0, u16::MAX.into()),
        "int" => (i32::MIN.into(), i32::MAX.into()),
        _ => (i64::MIN, i64::MAX),
    }
}

/// It favours the ends, small numbers and those beside a power of two.
pub fn number(random: &mut Rng, (min, max): Bounds) -> i64 {
    let near_power = (1_i64 << random.u32(..64)).wrapping_add(random.i64(-1..=1));
    let choices = [min, max, random.i64(-4..9), random.i64(-130..300), near_power, near_power.wrapping_neg()];
    let choice =
        Some(pick(random, &choices)).filter(|choice| (min..=max).contains(choice) && random.u8(..4) > 0);
    choice.unwrap_or_else(|| random.i64(min..=max))
}

pub fn range(random: &mut Rng, ty: Type) -> Option<Bounds> {
    let (a, b) = (number(random, bounds(ty)), number(random, bounds(ty)));
    let small = [(0, 2), (0, 3), (0, 100), (5, 9), (-3, 4), (-8, 7), (-100, -20), (6, 6)];
    let range = if random.u8(..3) == 0 { (a.min(b), a.max(b)) } else { pick(random, &small) };
    (random.bool() && range.0 >= bounds(ty).0).then_some(range)
}

pub fn annotation(range: Option<Bounds>) -> String {
    range.map_or_else(String::new, |(min, max)| format!("@Range(min = {min}L, max = {max}L) "))
}

impl Generator {
    pub fn parameter(&mut self) -> Parameter {
        let (ty, name) = (self.data_type(), self.name("p"));
        let can_be_kept = element(ty).is_some() || ["Pair", "Bag"].contains(&ty);
        let role = self.pick(&["", "@Secret ", "@Secret ", if can_be_kept { "@Secret @Kept " } else { "" }]);
        let number = NUMBERS.into_iter().find(|&number| number == ty.trim_end_matches("[]"));
        let range = number.and_then(|number| range(&mut self.random, number));
        Parameter { name, ty, is_final: self.random.bool(), role, range }
    }

    pub fn calls(&mut self, parameters: &[Parameter]) -> Vec<Call> {
        let mut calls = Vec::new();
        for public in [self.random.u64(..), self.random.u64(..)] {
            for secret in [(); 3].map(|()| self.random.u64(..)) {
                let (mut secrets, mut call) = (Rng::with_seed(secret), Call::default());
                self.random.seed(public);
                let entries = Vec::from_iter(parameters.iter().map(|parameter| {
                    let mut publics = self.random.fork();
                    let values = if parameter.role.is_empty() { &mut publics } else { &mut secrets };
                    format!(
                        "\"{}\":{}",
                        parameter.name,
                        self.value(parameter.ty, parameter.range, values, &mut call.numbers)
                    )
                }));
                calls.push(Call { json: format!("{{{}}}", entries.join(",")), ..call });
            }
        }
        calls
    }

    /// Its JSON. Lengths come from the generator's own randomness, and all else from `values`.
    fn value(&mut self, ty: Type, range: Option<Bounds>, values: &mut Rng, numbers: &mut Vec<i64>) -> String {
        let components = match ty {
            "Pair" => vec![("a", self.pair[0]), ("b", self.pair[1]), ("c", ("Colour", None))],
            "Bag" => vec![("items", ("int[]", None)), ("pair", ("Pair", None))],
            _ => Vec::new(),
        };
        if !components.is_empty() {
            let entry =
                |(name, (ty, range))| format!("\"{name}\":{}", self.value(ty, range, values, numbers));
            return format!("{{{}}}", Vec::from_iter(components.into_iter().map(entry)).join(","));
        }
        if let Some(element) = element(ty) {
            let length = self.length();
            numbers.push(length as i64);
            let elements = Vec::from_iter((0..length).map(|_| self.value(element, range, values, numbers)));
            return format!("[{}]", elements.join(","));
        }
        let names: &[&str] = match ty {
            "boolean" => &["false", "true"],
            "Colour" => &["\"RED\"", "\"GREEN\"", "\"BLUE\""],
            _ => &[],
        };
        let all = if names.is_empty() { bounds(ty) } else { (0, names.len() as i64 - 1) };
        let value = number(values, range.unwrap_or(all));
        numbers.push(value);
        names.get(value as usize).map_or_else(|| value.to_string(), |&name| name.into())
    }
}
