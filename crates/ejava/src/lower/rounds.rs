//! Holds the loops and recursions of plain Java to `@MaxRounds`.
//!
//! Only the machine knows which tests are secret, so the code asks it. A secret may have ended a loop once a path has been
//! parked since the loop began. Its bound then applies, unless one of its [counters' tests](super::counters) has never been secret.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowering, Recursions, counters, variable};
use crate::ir::{Kind, Operand, Value};
use crate::program::{Body, Expr, ExprKind, FirstTest, Loop, MethodId, Place};

const ZERO: Operand = Operand::Constant(0);

/// A start before any parking. A way out that throws leaves no path parked, so this is taken where a secret test is
/// known to be the way out, or where there is none but to throw.
const ALWAYS: Operand = Operand::Constant(-1);

/// The methods of a recursion share a word with a bit for each test, so each method starts at another place in it.
const BITS_FOR_A_METHOD: u32 = 16;

/// What a recursive method takes after its own arguments.
type Descent = [Operand; 3];

pub struct Rounds<'p> {
    recursions: &'p Recursions<'p>,
    method: MethodId,
    of_loops: FxHashMap<*const Loop, Vec<&'p Expr>>,
    endless: FxHashSet<*const Loop>,
    /// For each recursive call, the bit and the witness of each test that could bound it.
    of_calls: FxHashMap<*const Expr, Vec<(i64, Value)>>,
    /// The witnesses of each test: variables that turn 0 once it is secret.
    witnesses: FxHashMap<*const Expr, Vec<Value>>,
    /// The calls since the outermost, what `parked` gave there, and a bit for each test that has been public since.
    descent: Option<Descent>,
}

/// The two variables of `i < a.length`.
fn as_length_test(test: &Expr) -> Option<[Operand; 2]> {
    let ExprKind::Apply(Opcode::Plain(Operation::LessSigned), sides) = &test.kind else { return None };
    let ExprKind::Apply(Opcode::Length, array) = &sides[1].kind else { return None };
    let (ExprKind::Read(Place::Local(index)), ExprKind::Read(Place::Local(array))) =
        (&sides[0].kind, &array[0].kind)
    else {
        return None;
    };
    Some([*index, *array].map(|local| Operand::Value(variable(local))))
}

impl<'p> Lowering<'p> {
    /// Starts a method of plain Java.
    pub(super) fn count_rounds(&mut self, recursions: &'p Recursions<'p>, method: MethodId) {
        let (span, body) =
            (self.method.span, if let Body::Code(body) = &self.method.body { &body[..] } else { &[] });
        let counters::Counters { of_loops, endless, of_calls } = counters::find(recursions, method, body);
        let descent = recursions.is_recursive(method).then(|| {
            [(); 3].map(|()| {
                self.function.parameters += 1;
                self.compute(Kind::Parameter(self.function.parameters - 1), &[], span)
            })
        });
        let (mut tests, mut sites) = (FxHashMap::default(), FxHashMap::default());
        for (site, own) in of_calls {
            let Some([.., public]) = descent else { break };
            let own = own.into_iter().map(|test| {
                let place = recursions.place(method) * BITS_FOR_A_METHOD + tests.len() as u32;
                *tests.entry(test as *const Expr).or_insert_with(|| {
                    let bit = 1_i64.rotate_left(place);
                    let witness = self.operate(Operation::And, &[public, Operand::Constant(bit)], span);
                    (bit, self.declare(witness, span))
                })
            });
            sites.insert(site as *const Expr, own.collect());
        }
        let witnesses = tests.into_iter().map(|(test, (_, witness))| (test, vec![witness])).collect();
        self.rounds =
            Some(Rounds { recursions, method, of_loops, endless, of_calls: sites, witnesses, descent });
    }

    pub(super) fn is_watched(&self, test: &Expr) -> bool {
        self.rounds.as_ref().is_some_and(|rounds| rounds.witnesses.contains_key(&(test as *const _)))
    }

    /// An expression with no value gives zero. A counter that is held to the length of a picked array is bounded by the greatest length.
    pub(super) fn expr(&mut self, test: &Expr) -> Operand {
        let (value, span) = (self.unwatched(test), test.span);
        let Some([index, array]) = as_length_test(test).filter(|_| self.is_watched(test)) else {
            self.watch(test, value);
            return value;
        };
        let capacity = self.compute(Kind::Machine(Opcode::Capacity), &[array], span);
        let may_hold = self.operate(Operation::LessSigned, &[index, capacity], span);
        self.watch(test, may_hold);
        self.compute(Kind::Machine(Opcode::Select), &[may_hold, value, ZERO], span)
    }

    /// Tells the witnesses of an expression, if it has any, what it gave.
    fn watch(&mut self, test: &Expr, value: Operand) {
        let witnesses =
            self.rounds.as_ref().and_then(|rounds| rounds.witnesses.get(&(test as *const _)).cloned());
        for witness in witnesses.into_iter().flatten() {
            self.push(
                Kind::Machine(Opcode::IfPlain),
                Some(witness),
                &[value, Operand::Value(witness), ZERO],
                test.span,
            );
        }
    }

    /// The test stands at the top, so that the loop has one way back, which all paths in its body reach together.
    pub(super) fn repeat_in_rounds(&mut self, repeat: &Loop) {
        let (Loop { first_test, condition, body }, span) = (repeat, repeat.condition.span);
        let tests = self.rounds.as_mut().and_then(|rounds| rounds.of_loops.remove(&(repeat as *const _)));
        let mut witnesses = Vec::new();
        for test in tests.into_iter().flatten() {
            let witness = self.declare(Operand::Constant(1), span);
            self.rounds.iter_mut().for_each(|rounds| rounds.witnesses.entry(test).or_default().push(witness));
            witnesses.push(witness);
        }
        let is_endless =
            self.rounds.as_ref().is_some_and(|rounds| rounds.endless.contains(&(repeat as *const _)));
        let start = match is_endless || self.method.max_rounds.is_some() && !witnesses.is_empty() {
            true => ALWAYS,
            false => self.compute(Kind::Machine(Opcode::Parked), &[], span),
        };
        let bodies = self.declare(ZERO, span);
        let (top, end) = (self.function.new_label(), self.function.new_label());
        self.place_label(top);
        if *first_test == FirstTest::BeforeBody {
            self.root_branch(condition, false, end);
        }
        let is_bounded = self.any_of(witnesses, span);
        self.hold_to(self.method.max_rounds, is_bounded, start, Operand::Value(bodies), span);
        self.push(
            Kind::Machine(Opcode::Plain(Operation::Add)),
            Some(bodies),
            &[Operand::Value(bodies), Operand::Constant(1)],
            span,
        );
        self.statement(body);
        if *first_test == FirstTest::AfterBody {
            self.root_branch(condition, false, end);
        }
        self.perform(Kind::Jump(top), &[], span);
        self.place_label(end);
    }

    /// The further arguments of a call, if its callee is recursive.
    pub(super) fn descend(
        &mut self,
        callee: MethodId,
        arguments: &[Operand],
        site: Option<&Expr>,
        span: Span,
    ) -> Option<Descent> {
        let rounds = self.rounds.as_ref().filter(|rounds| rounds.recursions.is_recursive(callee))?;
        let (recursions, caller) = (rounds.recursions, rounds.method);
        let Some([depth, start, public]) = rounds.descent.filter(|_| recursions.recurs(caller, callee))
        else {
            return Some([
                ZERO,
                self.compute(Kind::Machine(Opcode::Parked), &[], span),
                Operand::Constant(-1),
            ]);
        };
        // A virtual call is counted once, on its way into the dispatcher.
        let Some(site) = site else { return Some([depth, start, public]) };
        let tests = rounds.of_calls.get(&(site as *const _)).cloned().unwrap_or_default();
        let since = if recursions.bound(caller).is_some() && !tests.is_empty() { ALWAYS } else { start };
        let others = Operand::Constant(!tests.iter().fold(0, |all, &(bit, _)| all | bit));
        let still_public = self.any_of(tests.into_iter().map(|(_, witness)| witness), span);
        let mut is_bounded = still_public;
        // The class of a public object other than this one is a test too, as in a walk down a tree.
        if let (Body::Dispatch(_), &[object, ..]) = (&recursions.program.methods[callee].body, arguments)
            && site.children().next().is_some_and(|object| {
                matches!(object.kind, ExprKind::Read(Place::Field(..) | Place::Element(_)))
            })
        {
            is_bounded = self.compute(
                Kind::Machine(Opcode::IfPlain),
                &[object, Operand::Constant(1), is_bounded],
                span,
            );
        }
        self.hold_to(recursions.bound(caller), is_bounded, since, depth, span);
        let others = self.operate(Operation::And, &[public, others], span);
        let public = self.operate(Operation::Or, &[others, still_public], span);
        Some([self.operate(Operation::Add, &[depth, Operand::Constant(1)], span), start, public])
    }

    /// The witnesses joined by `|`. One that was merged from two paths has turned secret, and counts as 0.
    fn any_of(&mut self, witnesses: impl IntoIterator<Item = Value>, span: Span) -> Operand {
        witnesses.into_iter().map(Operand::Value).fold(ZERO, |all, witness| {
            let witness = self.compute(Kind::Machine(Opcode::IfPlain), &[witness, witness, ZERO], span);
            self.operate(Operation::Or, &[all, witness], span)
        })
    }

    /// Ends the path if `done` rounds have reached a bound that applies, and the run if there is no bound.
    fn hold_to(
        &mut self,
        bound: Option<u32>,
        is_bounded: Operand,
        start: Operand,
        done: Operand,
        span: Span,
    ) {
        let fine = self.function.new_label();
        self.perform(Kind::Branch(Operation::NotEqual, fine), &[is_bounded, ZERO], span);
        let parked = self.compute(Kind::Machine(Opcode::Parked), &[], span);
        self.perform(Kind::Branch(Operation::LessOrEqualSigned, fine), &[parked, start], span);
        match bound {
            Some(bound) => {
                self.perform(
                    Kind::Branch(Operation::LessSigned, fine),
                    &[done, Operand::Constant(bound.into())],
                    span,
                );
                self.throw(format!("MaxRounds: this needed more than {bound} rounds"), span);
            }
            None => self.perform(Kind::Machine(Opcode::Unbounded), &[], span),
        }
        self.place_label(fine);
    }
}
