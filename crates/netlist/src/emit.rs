//! Writes a circuit as JAL. Each net is the word of memory at its own number, and holds 0 or 1.

use juliet_jal::Opcode::{self, Encrypted, Plain};
use juliet_jal::{Builder, Header, Operation, Register, put};
use rustc_hash::FxHashMap;

use crate::json::Name;
use crate::netlist::{Driver, Logic, Net, Netlist, Port};
use crate::order::{live, needed_now};
use crate::ports::Interface;
use crate::{Options, Sampling};

/// Operands are loaded into these, and the first takes the result.
const WORK: [Register; 3] = [Register::nth(0), Register::nth(1), Register::nth(2)];
const CYCLES_LEFT: Register = Register::nth(3);

pub(crate) fn emit(netlist: &Netlist, order: &[Net], interface: &Interface, options: &Options) -> String {
    let mut homes: Vec<_> = (0..netlist.nets.len() as u32).map(Net).collect();
    let mut changes = vec![false; netlist.nets.len()];
    for &net in order {
        let driver = &netlist[net];
        changes[net.index()] =
            matches!(driver, Driver::State(_)) || driver.operands().iter().any(|net| changes[net.index()]);
        if let Driver::Alias(from) = driver {
            homes[net.index()] = homes[from.index()];
        }
    }
    let live = live(netlist);
    let sampled = netlist
        .outputs
        .iter()
        .flat_map(|port| &port.nets)
        .chain(netlist.flip_flops.iter().map(|flip_flop| &flip_flop.next));
    let steady = order
        .iter()
        .filter(|net| changes[net.index()])
        .flat_map(|&net| netlist[net].operands())
        .filter(|net| !changes[net.index()]);
    let mut lasts = vec![false; netlist.nets.len()];
    sampled.chain(steady).for_each(|net| lasts[homes[net.index()].index()] = true);
    let file = Some(netlist.places.source.name().to_owned());
    let jal = Builder::new(&Header { file, ..Header::new(interface.word_size, interface.int_size) });
    let mut emitter = Emitter { netlist, order, interface, homes, changes, lasts, live, jal };
    emitter.program(options.sampling);
    emitter.jal.finish()
}

struct Emitter<'a> {
    netlist: &'a Netlist<'a>,
    order: &'a [Net],
    interface: &'a Interface<'a>,
    /// The net whose word holds each net's value.
    homes: Vec<Net>,
    /// Which nets depend on a flip-flop.
    changes: Vec<bool>,
    /// Which words are read after the run of gates that computes them.
    lasts: Vec<bool>,
    live: Vec<bool>,
    jal: Builder,
}

impl Emitter<'_> {
    fn program(&mut self, sampling: Sampling) {
        self.attribute_to_module(0);
        let set = self.netlist.flip_flops.iter().filter(|flip_flop| flip_flop.initial);
        for net in set.map(|flip_flop| flip_flop.state).chain([Net::constant(true)]) {
            put!(self.jal, Opcode::Store, 1, net.0, Register::ZERO);
        }
        if sampling == Sampling::Once {
            self.read_inputs();
        }
        put!(self.jal, Opcode::Move, CYCLES_LEFT, self.interface.cycles);
        self.jal.label("cycle");
        put!(self.jal, Opcode::Branch(Operation::Equal), CYCLES_LEFT, 0, "done");
        if sampling == Sampling::EachCycle {
            self.read_inputs();
        }
        self.clock_edge();
        if sampling == Sampling::EachCycle {
            self.print_outputs();
        }
        self.attribute_to_module(0);
        put!(self.jal, Plain(Operation::Sub), CYCLES_LEFT, CYCLES_LEFT, 1);
        put!(self.jal, Opcode::Jump, "cycle");
        self.jal.label("done");
        if sampling == Sampling::Once {
            self.print_outputs();
        }
        put!(self.jal, Opcode::Halt);
    }

    /// Also computes all that depends on the inputs alone.
    fn read_inputs(&mut self) {
        let Interface { word_size, int_size, ref public, ref private, .. } = *self.interface;
        public.iter().for_each(|port| self.read_port(port, int_size.bits(), Opcode::ReadPublic, Plain));
        private
            .iter()
            .for_each(|port| self.read_port(port, word_size.bits(), Opcode::ReadPrivate, Encrypted));
        self.compute(|this, net| this.live[net] && !this.changes[net]);
    }

    fn read_port(&mut self, port: &Port, bits: u32, read: Opcode, alu: fn(Operation) -> Opcode) {
        let [bit, word, _] = WORK;
        self.attribute_to(0, port.name);
        for nets in port.nets.chunks(bits as usize) {
            put!(self.jal, read, word);
            for (place, &net) in nets.iter().enumerate() {
                if self.live[net.index()] && matches!(self.netlist[net], Driver::Input) {
                    put!(self.jal, alu(Operation::ShiftRight), bit, word, place);
                    put!(self.jal, alu(Operation::And), bit, bit, 1);
                    self.store(net);
                }
            }
        }
    }

    fn clock_edge(&mut self) {
        let all = self.netlist.flip_flops.iter();
        let flip_flops: Vec<_> = all.filter(|flip_flop| self.live[flip_flop.state.index()]).collect();
        self.settle(flip_flops.iter().map(|flip_flop| flip_flop.next));
        // They all change at once, so each is read before any is written.
        for flip_flop in &flip_flops {
            self.load(&[flip_flop.next]);
            put!(self.jal, Opcode::Push, WORK[0]);
        }
        for flip_flop in flip_flops.iter().rev() {
            put!(self.jal, Opcode::Pop, WORK[0]);
            self.store(flip_flop.state);
        }
    }

    fn print_outputs(&mut self) {
        let (outputs, word_bits) = (&self.netlist.outputs, self.interface.word_size.bits() as usize);
        let [bit, word, _] = WORK;
        self.settle(outputs.iter().flat_map(|port| port.nets.iter().copied()));
        for port in outputs {
            self.attribute_to(0, port.name);
            let mut words = port.nets.chunks(word_bits).peekable();
            while let Some(nets) = words.next() {
                put!(self.jal, Opcode::Constant, word, 0);
                for (place, &net) in nets.iter().enumerate() {
                    self.load(&[net]);
                    put!(self.jal, Encrypted(Operation::ShiftLeft), bit, bit, place);
                    put!(self.jal, Encrypted(Operation::Or), word, word, bit);
                }
                if port.wire.signed != 0 && words.peek().is_none() {
                    let spare = word_bits - nets.len();
                    put!(self.jal, Encrypted(Operation::ShiftLeft), word, word, spare);
                    put!(self.jal, Encrypted(Operation::ShiftRightSigned), word, word, spare);
                    put!(self.jal, Opcode::PrintSigned, word);
                } else {
                    put!(self.jal, Opcode::Print, word);
                }
            }
        }
    }

    /// Brings `roots` up to date with the flip-flops.
    fn settle(&mut self, roots: impl Iterator<Item = Net>) {
        let needed = needed_now(self.netlist, roots);
        self.compute(|this, net| needed[net] && this.changes[net]);
    }

    /// Each word is cleared after its last use, or in a loop the machine would keep every gate's ciphertext.
    fn compute(&mut self, wanted: impl Fn(&Self, usize) -> bool) {
        let netlist = self.netlist;
        let nets = self.order.iter().filter(|net| wanted(self, net.index()));
        let gates: Vec<_> = nets.filter_map(|&net| Some((net, instruction(netlist[net])?))).collect();
        let mut reads: FxHashMap<_, _> = gates.iter().map(|(net, _)| (net.index(), 0)).collect();
        reads.retain(|&net, _| !self.lasts[net]);
        for operand in gates.iter().flat_map(|&(net, _)| netlist[net].operands()) {
            reads.entry(self.homes[operand.index()].index()).and_modify(|left| *left += 1);
        }
        for (net, opcode) in gates {
            let [a, b, c] = WORK;
            self.attribute_to_module(netlist.nets[net.index()].instance);
            self.load(netlist[net].operands());
            match netlist[net] {
                Driver::Not(_) => put!(self.jal, opcode, a, a, 1),
                Driver::Mux(_) => put!(self.jal, opcode, a, a, b, c),
                _ => put!(self.jal, opcode, a, a, b),
            }
            self.store(net);
            for home in netlist[net].operands().iter().map(|operand| self.homes[operand.index()]) {
                if let Some(left) = reads.get_mut(&home.index()) {
                    *left -= 1;
                    if *left == 0 {
                        put!(self.jal, Opcode::Store, 0, home.0, Register::ZERO);
                    }
                }
            }
        }
    }

    fn load(&mut self, nets: &[Net]) {
        for (register, net) in WORK.into_iter().zip(nets) {
            put!(self.jal, Opcode::Load, register, self.homes[net.index()].0, Register::ZERO);
        }
    }

    fn store(&mut self, net: Net) {
        put!(self.jal, Opcode::Store, WORK[0], net.0, Register::ZERO);
    }

    /// A cost report by cell would say nothing, so gates count toward their module.
    fn attribute_to_module(&mut self, instance: usize) {
        self.attribute_to(instance, self.netlist.instances[instance].name);
    }

    fn attribute_to(&mut self, instance: usize, name: &Name) {
        self.jal.origin(self.netlist.places.line(self.netlist.scope(instance), name), || None);
    }
}

/// What computes a gate.
fn instruction(driver: Driver) -> Option<Opcode> {
    match driver {
        Driver::Not(_) | Driver::Gate(Logic::Xor, _) => Some(Encrypted(Operation::Xor)),
        Driver::Gate(Logic::And, _) => Some(Encrypted(Operation::And)),
        Driver::Gate(Logic::Or, _) => Some(Encrypted(Operation::Or)),
        Driver::Mux(_) => Some(Opcode::Select),
        Driver::Nothing | Driver::Constant | Driver::Input | Driver::Alias(_) | Driver::State(_) => None,
    }
}
