//! Yosys's gates and flip-flops, in terms of five gates and a bit of state.

use rustc_hash::FxHashSet;

use crate::Result;
use crate::flatten::Flattener;
use crate::json::Signal;
use crate::netlist::Logic::{And, Or, Xor};
use crate::netlist::{Driver, FlipFlop, Logic, Net, Site};

/// What a gate computes from its pins.
pub(crate) enum Formula {
    Pin(&'static str),
    Not(&'static Formula),
    Gate(Logic, &'static [Formula; 2]),
    /// A multiplexer with this many selectors.
    Mux(usize),
}

const A: Formula = Formula::Pin("A");
const B: Formula = Formula::Pin("B");
const C: Formula = Formula::Pin("C");
const D: Formula = Formula::Pin("D");
const SELECTORS: [&str; 4] = ["S", "T", "U", "V"];
const ARMS: &str = "ABCDEFGHIJKLMNOP";

const GATES: &[(&str, Formula)] = {
    use Formula::{Gate, Mux, Not};
    &[
        ("BUF", A),
        ("NOT", Not(&A)),
        ("AND", Gate(And, &[A, B])),
        ("NAND", Not(&Gate(And, &[A, B]))),
        ("ANDNOT", Gate(And, &[A, Not(&B)])),
        ("OR", Gate(Or, &[A, B])),
        ("NOR", Not(&Gate(Or, &[A, B]))),
        ("ORNOT", Gate(Or, &[A, Not(&B)])),
        ("XOR", Gate(Xor, &[A, B])),
        ("XNOR", Not(&Gate(Xor, &[A, B]))),
        ("AOI3", Not(&Gate(Or, &[Gate(And, &[A, B]), C]))),
        ("OAI3", Not(&Gate(And, &[Gate(Or, &[A, B]), C]))),
        ("AOI4", Not(&Gate(Or, &[Gate(And, &[A, B]), Gate(And, &[C, D])]))),
        ("OAI4", Not(&Gate(And, &[Gate(Or, &[A, B]), Gate(Or, &[C, D])]))),
        ("MUX", Mux(1)),
        ("NMUX", Not(&Mux(1))),
        ("MUX4", Mux(2)),
        ("MUX8", Mux(3)),
        ("MUX16", Mux(4)),
    ]
};

/// What a pin of a flip-flop does while it is active.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    /// Lets the clock act.
    Enable,
    /// Makes the clock load a value.
    AtEdge(&'static str, Load),
    /// Loads a value at once.
    AtOnce(&'static str, Load),
}

#[derive(Clone, Copy)]
pub(crate) enum Load {
    /// The digit in the cell's type.
    Digit,
    Constant(bool),
    Pin(&'static str),
}

/// Each family, what the letters after it stand for (a pin's polarity, or `0` for the digit), and its
/// controls. A later control overrides an earlier one.
const FLIP_FLOPS: &[(&str, &str, &[Control])] = {
    use Control::{AtEdge, AtOnce, Enable};
    const RESET: Control = AtOnce("R", Load::Digit);
    const SET: Control = AtOnce("S", Load::Constant(true));
    const CLEAR: Control = AtOnce("R", Load::Constant(false));
    const LOAD: Control = AtOnce("L", Load::Pin("AD"));
    &[
        ("FF", "", &[]),
        ("DFF", "C", &[]),
        ("DFF", "CR0", &[RESET]),
        ("DFFE", "CE", &[Enable]),
        ("DFFE", "CR0E", &[Enable, RESET]),
        ("SDFF", "CR0", &[AtEdge("R", Load::Digit)]),
        ("SDFFE", "CR0E", &[Enable, AtEdge("R", Load::Digit)]),
        ("SDFFCE", "CR0E", &[AtEdge("R", Load::Digit), Enable]),
        ("DFFSR", "CSR", &[SET, CLEAR]),
        ("DFFSRE", "CSRE", &[Enable, SET, CLEAR]),
        ("ALDFF", "CL", &[LOAD]),
        ("ALDFFE", "CLE", &[Enable, LOAD]),
    ]
};

/// The letters that end a flip-flop's type, beside what each stands for.
#[derive(Clone, Copy)]
pub(crate) struct Letters<'a> {
    meanings: &'static str,
    given: &'a str,
}

impl Letters<'_> {
    fn fit(self) -> bool {
        let fits = |(meaning, letter)| if meaning == '0' { "01" } else { "NP" }.contains::<char>(letter);
        self.meanings.len() == self.given.len() && self.meanings.chars().zip(self.given.chars()).all(fits)
    }

    /// Whether a pin is active when high, or the digit is 1.
    fn is_high(self, meaning: &str) -> bool {
        self.meanings.find(meaning).is_some_and(|at| matches!(self.given.as_bytes()[at], b'P' | b'1'))
    }
}

/// A cell that needs no module.
pub(crate) enum Builtin<'a> {
    Gate(&'static Formula),
    FlipFlop(Letters<'a>, &'static [Control]),
    /// A record of a module that Yosys has flattened.
    Scope,
}

impl<'a> Builtin<'a> {
    pub fn named(kind: &'a str) -> Option<Self> {
        if kind == "$scopeinfo" {
            return Some(Self::Scope);
        }
        let kind = kind.strip_prefix("$_")?.strip_suffix('_')?;
        if let Some((_, formula)) = GATES.iter().find(|&&(name, _)| name == kind) {
            return Some(Self::Gate(formula));
        }
        let (family, given) = kind.split_once('_').unwrap_or((kind, ""));
        FLIP_FLOPS.iter().find_map(|&(name, meanings, controls)| {
            let letters = Letters { meanings, given };
            (name == family && letters.fit()).then_some(Self::FlipFlop(letters, controls))
        })
    }
}

impl<'a> Flattener<'a> {
    /// Adds a cell, in whose module the bits `ones` start at 1.
    pub fn builtin(&mut self, site: Site<'a>, builtin: Builtin, ones: &FxHashSet<u64>) -> Result<()> {
        let (output, driver) = match builtin {
            Builtin::Scope => return Ok(()),
            Builtin::Gate(formula) => (self.signal(site, "Y")?, self.formula(site, formula)?),
            Builtin::FlipFlop(letters, controls) => {
                let output = self.signal(site, "Q")?;
                let initial = matches!(output, Signal::Wire(number) if ones.contains(&number));
                (output, Driver::Alias(self.flip_flop(site, letters, controls, initial)?))
            }
        };
        let output = self.net(site.instance, output);
        self.drive(output, driver)
    }

    fn formula(&mut self, site: Site<'a>, formula: &Formula) -> Result<Driver> {
        Ok(match formula {
            Formula::Pin(pin) => Driver::Alias(self.pin(site, pin)?),
            Formula::Not(a) => Driver::Not(self.operand(site, a)?),
            Formula::Gate(logic, [a, b]) => {
                Driver::Gate(*logic, [self.operand(site, a)?, self.operand(site, b)?])
            }
            Formula::Mux(selectors) => self.mux(site, &SELECTORS[..*selectors], &ARMS[..1 << selectors])?,
        })
    }

    fn operand(&mut self, site: Site<'a>, formula: &Formula) -> Result<Net> {
        self.formula(site, formula).map(|driver| self.net_of(site, driver))
    }

    fn net_of(&mut self, site: Site, driver: Driver) -> Net {
        if let Driver::Alias(net) = driver { net } else { self.inner(site, driver) }
    }

    fn mux(&mut self, site: Site<'a>, selectors: &[&str], arms: &str) -> Result<Driver> {
        let Some((last, selectors)) = selectors.split_last() else {
            return self.pin(site, arms).map(Driver::Alias);
        };
        let (low, high) = arms.split_at(arms.len() / 2);
        let [high, low] =
            [high, low].map(|arms| self.mux(site, selectors, arms).map(|arm| self.net_of(site, arm)));
        Ok(Driver::Mux([self.pin(site, last)?, high?, low?]))
    }

    /// Gives the net that the flip-flop shows.
    fn flip_flop(
        &mut self,
        site: Site<'a>,
        letters: Letters,
        controls: &[Control],
        initial: bool,
    ) -> Result<Net> {
        let state = self.inner(site, Driver::State(self.netlist.flip_flops.len()));
        let (mut shown, mut next) = (state, self.pin(site, "D")?);
        for &control in controls {
            let (pin, value) = match control {
                Control::Enable => {
                    let enabled = self.active(site, letters, "E")?;
                    next = self.inner(site, Driver::Mux([enabled, next, state]));
                    continue;
                }
                Control::AtEdge(pin, value) | Control::AtOnce(pin, value) => (pin, value),
            };
            let active = self.active(site, letters, pin)?;
            let value = match value {
                Load::Digit => Net::constant(letters.is_high("0")),
                Load::Constant(value) => Net::constant(value),
                Load::Pin(pin) => self.pin(site, pin)?,
            };
            next = self.inner(site, Driver::Mux([active, value, next]));
            if let Control::AtOnce(..) = control {
                shown = self.inner(site, Driver::Mux([active, value, shown]));
            }
        }
        let clock = letters.meanings.contains('C').then(|| self.active(site, letters, "C")).transpose()?;
        self.netlist.flip_flops.push(FlipFlop { site, state, next, clock, initial });
        Ok(shown)
    }

    /// A net that is 1 while a pin is active.
    fn active(&mut self, site: Site<'a>, letters: Letters, pin: &str) -> Result<Net> {
        let net = self.pin(site, pin)?;
        Ok(if letters.is_high(pin) { net } else { self.inner(site, Driver::Not(net)) })
    }

    fn pin(&mut self, site: Site<'a>, pin: &str) -> Result<Net> {
        self.signal(site, pin).map(|signal| self.read(site, signal))
    }

    fn signal(&self, site: Site, pin: &str) -> Result<Signal> {
        match site.cell.connections.iter().find(|(name, _)| &**name == pin).map(|(_, signals)| &signals[..]) {
            Some(&[signal]) => Ok(signal),
            _ => Err(self.fault(site, &format!("needs one bit on its pin `{pin}`"))),
        }
    }
}
