//! Writes a circuit as JAL. Each net is the word of memory at its own number, and holds 0 or 1.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Driver, Logic, Net, Port};
use crate::json::Name;
use crate::order::{live, needed_now};
use crate::ports::Interface;
use crate::{Options, Sampling};

pub(crate) fn emit(circuit: &Circuit, order: &[Net], interface: &Interface, options: &Options) -> String {
    let mut homes: Vec<_> = (0..circuit.nets.len() as u32).map(Net).collect();
    let mut changes = vec![false; circuit.nets.len()];
    for &net in order {
        let driver = &circuit[net];
        changes[net.index()] =
            matches!(driver, Driver::State(_)) || driver.operands().iter().any(|net| changes[net.index()]);
        if let Driver::Alias(from) = driver {
            homes[net.index()] = homes[from.index()];
        }
    }
    let live = live(circuit);
    let sampled = circuit
        .outputs
        .iter()
        .flat_map(|port| &port.nets)
        .chain(circuit.flip_flops.iter().map(|flip_flop| &flip_flop.next));
    let steady = order
        .iter()
        .filter(|net| changes[net.index()])
        .flat_map(|&net| circuit[net].operands())
        .filter(|net| !changes[net.index()]);
    let mut lasts = vec![false; circuit.nets.len()];
    sampled.chain(steady).for_each(|net| lasts[homes[net.index()].index()] = true);
    let mut emitter =
        Emitter { circuit, order, interface, homes, changes, lasts, live, line: 0, text: String::new() };
    emitter.program(options.sampling).expect("a string takes any text");
    emitter.text
}

struct Emitter<'a> {
    circuit: &'a Circuit<'a>,
    order: &'a [Net],
    interface: &'a Interface<'a>,
    /// The net whose word holds each net's value.
    homes: Vec<Net>,
    /// Which nets depend on a flip-flop.
    changes: Vec<bool>,
    /// Which words are read after the run of gates that computes them.
    lasts: Vec<bool>,
    live: Vec<bool>,
    line: u32,
    text: String,
}

impl Emitter<'_> {
    fn program(&mut self, sampling: Sampling) -> fmt::Result {
        let Interface { word_bits, int_bits, cycles, .. } = *self.interface;
        let file: String = self.circuit.places.source.name().chars().flat_map(char::escape_default).collect();
        writeln!(self.text, ".word {word_bits}\n.int {int_bits}\n.file \"{file}\"")?;
        self.attribute_to_module(0)?;
        let ones = self
            .circuit
            .flip_flops
            .iter()
            .filter(|flip_flop| flip_flop.initial)
            .map(|flip_flop| flip_flop.state);
        for net in ones.chain([Net::constant(true)]) {
            writeln!(self.text, "sw 1, {}(zero)", net.0)?;
        }
        if sampling == Sampling::Once {
            self.read_inputs()?;
        }
        writeln!(self.text, "mov s0, {cycles}\ncycle: beq s0, 0, done")?;
        if sampling == Sampling::EachCycle {
            self.read_inputs()?;
        }
        self.clock_edge()?;
        if sampling == Sampling::EachCycle {
            self.print_outputs()?;
        }
        self.attribute_to_module(0)?;
        writeln!(self.text, "sub s0, s0, 1\njmp cycle\ndone:")?;
        if sampling == Sampling::Once {
            self.print_outputs()?;
        }
        writeln!(self.text, "halt")
    }

    /// Also computes all that depends on the inputs alone.
    fn read_inputs(&mut self) -> fmt::Result {
        let Interface { word_bits, int_bits, ref public, ref private, .. } = *self.interface;
        public.iter().try_for_each(|port| self.read_port(port, int_bits, ["pread", "srl", "and"]))?;
        private.iter().try_for_each(|port| self.read_port(port, word_bits, ["eread", "esrl", "eand"]))?;
        self.compute(|this, net| this.live[net] && !this.changes[net])
    }

    fn read_port(&mut self, port: &Port, bits: u32, [read, shift, and]: [&str; 3]) -> fmt::Result {
        self.attribute_to(0, port.name)?;
        for word in port.nets.chunks(bits as usize) {
            writeln!(self.text, "{read} t1")?;
            for (place, &net) in word.iter().enumerate() {
                if self.live[net.index()] && matches!(self.circuit[net], Driver::Input) {
                    writeln!(self.text, "{shift} t0, t1, {place}\n{and} t0, t0, 1\nsw t0, {}(zero)", net.0)?;
                }
            }
        }
        Ok(())
    }

    fn clock_edge(&mut self) -> fmt::Result {
        let all = self.circuit.flip_flops.iter();
        let flip_flops: Vec<_> = all.filter(|flip_flop| self.live[flip_flop.state.index()]).collect();
        self.settle(flip_flops.iter().map(|flip_flop| flip_flop.next))?;
        // They all change at once, so each is read before any is written.
        for flip_flop in &flip_flops {
            self.load(&[flip_flop.next])?;
            writeln!(self.text, "push t0")?;
        }
        flip_flops
            .iter()
            .rev()
            .try_for_each(|flip_flop| writeln!(self.text, "pop t0\nsw t0, {}(zero)", flip_flop.state.0))
    }

    fn print_outputs(&mut self) -> fmt::Result {
        let (outputs, word_bits) = (&self.circuit.outputs, self.interface.word_bits as usize);
        self.settle(outputs.iter().flat_map(|port| port.nets.iter().copied()))?;
        for port in outputs {
            self.attribute_to(0, port.name)?;
            let mut words = port.nets.chunks(word_bits).peekable();
            while let Some(word) = words.next() {
                writeln!(self.text, "econst t1, 0")?;
                for (place, &net) in word.iter().enumerate() {
                    self.load(&[net])?;
                    writeln!(self.text, "esll t0, t0, {place}\neor t1, t1, t0")?;
                }
                if port.wire.signed != 0 && words.peek().is_none() {
                    let spare = word_bits - word.len();
                    writeln!(self.text, "esll t1, t1, {spare}\nesra t1, t1, {spare}\nprints t1")?;
                } else {
                    writeln!(self.text, "print t1")?;
                }
            }
        }
        Ok(())
    }

    /// Brings `roots` up to date with the flip-flops.
    fn settle(&mut self, roots: impl Iterator<Item = Net>) -> fmt::Result {
        let needed = needed_now(self.circuit, roots);
        self.compute(|this, net| needed[net] && this.changes[net])
    }

    /// Each word is cleared after its last use, or in a loop the machine would keep every gate's ciphertext.
    fn compute(&mut self, wanted: impl Fn(&Self, usize) -> bool) -> fmt::Result {
        let circuit = self.circuit;
        let nets = self.order.iter().filter(|net| wanted(self, net.index()));
        let gates: Vec<_> = nets.filter_map(|&net| Some((net, instruction(circuit[net])?))).collect();
        let mut reads: FxHashMap<_, _> = gates.iter().map(|(net, _)| (net.index(), 0)).collect();
        reads.retain(|&net, _| !self.lasts[net]);
        for operand in gates.iter().flat_map(|&(net, _)| circuit[net].operands()) {
            reads.entry(self.homes[operand.index()].index()).and_modify(|left| *left += 1);
        }
        for (net, instruction) in gates {
            self.attribute_to_module(circuit.nets[net.index()].instance)?;
            self.load(circuit[net].operands())?;
            writeln!(self.text, "{instruction}\nsw t0, {}(zero)", net.0)?;
            for home in circuit[net].operands().iter().map(|operand| self.homes[operand.index()]) {
                if let Some(left) = reads.get_mut(&home.index()) {
                    *left -= 1;
                    if *left == 0 {
                        writeln!(self.text, "sw 0, {}(zero)", home.0)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Loads nets into `t0` and up.
    fn load(&mut self, nets: &[Net]) -> fmt::Result {
        (0..).zip(nets).try_for_each(|(register, net)| {
            writeln!(self.text, "lw t{register}, {}(zero)", self.homes[net.index()].0)
        })
    }

    /// A cost report by cell would say nothing, so gates count toward their module.
    fn attribute_to_module(&mut self, instance: usize) -> fmt::Result {
        self.attribute_to(instance, self.circuit.instances[instance].name)
    }

    fn attribute_to(&mut self, instance: usize, name: &Name) -> fmt::Result {
        let line = self.circuit.places.line(self.circuit.scope(instance), name);
        if std::mem::replace(&mut self.line, line) == line {
            Ok(())
        } else {
            writeln!(self.text, ".line {line}")
        }
    }
}

/// What computes a gate from operands in `t0` and up.
fn instruction(driver: Driver) -> Option<&'static str> {
    match driver {
        Driver::Not(_) => Some("exor t0, t0, 1"),
        Driver::Gate(Logic::And, _) => Some("eand t0, t0, t1"),
        Driver::Gate(Logic::Or, _) => Some("eor t0, t0, t1"),
        Driver::Gate(Logic::Xor, _) => Some("exor t0, t0, t1"),
        Driver::Mux(_) => Some("emux t0, t0, t1, t2"),
        Driver::Nothing | Driver::Constant | Driver::Input | Driver::Alias(_) | Driver::State(_) => None,
    }
}
