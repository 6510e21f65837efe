//! Finds the tests that may be those of a counter, which end a loop or a recursion whatever its secrets are.
//!
//! Such a test reads a variable that changes from round to round, and must come out one way for the next round to begin. The
//! second is a forward *must* analysis: each point has the outcomes that all paths to it share. Where the method has a
//! bound, a `throw` counts as going on, since a check for overflow is not worth running to.

use cranelift_entity::{EntitySet, SecondaryMap};
use juliet_jal::{Opcode, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Recursions;
use crate::program::{Expr, ExprKind, FirstTest, Label, Local, Loop, MethodId, Place, Statement};
use crate::types::Type;

/// A point remembers the outcomes of so many tests, the latest ones.
const MOST_OUTCOMES: usize = 16;

/// Each test with what it must have given. A point that cannot be reached has nothing.
type Outcomes<'p> = Option<Vec<(&'p Expr, u32)>>;

#[derive(Default)]
pub struct Counters<'p> {
    pub of_loops: FxHashMap<*const Loop, Vec<&'p Expr>>,
    /// The loops that nothing but an exception ends.
    pub endless: FxHashSet<*const Loop>,
    /// For each call that can lead back to the method, in the order of the source.
    pub of_calls: Vec<(&'p Expr, Vec<&'p Expr>)>,
}

struct Finder<'p> {
    recursions: &'p Recursions<'p>,
    method: MethodId,
    found: Counters<'p>,
    here: Outcomes<'p>,
    at_labels: SecondaryMap<Label, Outcomes<'p>>,
    /// How many returns there have been, and jumps whose labels are still to come.
    leaving: usize,
    jumps: SecondaryMap<Label, usize>,
    /// Each write of a variable so far, with its value.
    writes: Vec<(Local, &'p Expr)>,
    latest_write: SecondaryMap<Local, usize>,
    /// The parameters that a recursive call changes.
    changing: EntitySet<Local>,
}

pub fn find<'p>(recursions: &'p Recursions<'p>, method: MethodId, body: &'p [Statement]) -> Counters<'p> {
    let mut finder = Finder {
        recursions,
        method,
        found: Counters::default(),
        here: Some(Vec::new()),
        at_labels: SecondaryMap::new(),
        leaving: 0,
        jumps: SecondaryMap::new(),
        writes: Vec::new(),
        latest_write: SecondaryMap::new(),
        changing: EntitySet::new(),
    };
    body.iter().for_each(|statement| finder.statement(statement));
    let Finder { mut found, writes, mut changing, .. } = finder;
    if !found.of_calls.is_empty() {
        let parameters = recursions.program.methods[method].parameters;
        for (local, value) in writes {
            if local.as_u32() < parameters || reads(value, &|read| changing.contains(read)) {
                changing.insert(local);
            }
        }
    }
    for (_, tests) in &mut found.of_calls {
        tests.retain(|test| reads(test, &|local| changing.contains(local)));
    }
    found
}

fn reads(expr: &Expr, is_wanted: &impl Fn(Local) -> bool) -> bool {
    matches!(expr.kind, ExprKind::Read(Place::Local(local)) | ExprKind::Update(Place::Local(local), ..) if is_wanted(local))
        || expr.children().any(|child| reads(child, is_wanted))
}

fn has(outcomes: &[(&Expr, u32)], &(test, outcome): &(&Expr, u32)) -> bool {
    outcomes.iter().any(|&(other, other_outcome)| std::ptr::eq(test, other) && outcome == other_outcome)
}

fn meet<'p>(a: Outcomes<'p>, b: Outcomes<'p>) -> Outcomes<'p> {
    let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
    Some(a.iter().copied().filter(|outcome| has(b, outcome)).collect())
}

impl<'p> Finder<'p> {
    fn note(&mut self, test: &'p Expr, outcome: u32) {
        if let Some(outcomes) = &mut self.here {
            outcomes.drain(..(outcomes.len() + 1).saturating_sub(MOST_OUTCOMES));
            outcomes.push((test, outcome));
        }
    }

    /// Goes on where `condition` is as given, so that each side of a true conjunction or a false disjunction is known too.
    fn assume(&mut self, condition: &'p Expr, is_true: bool) {
        let settles = |arm: &Expr| arm.constant().is_some_and(|value| (value != 0) != is_true);
        match &condition.kind {
            ExprKind::Constant(_) if settles(condition) => self.here = None,
            ExprKind::Constant(_) => {}
            ExprKind::Apply(Opcode::Plain(Operation::Equal), operands)
                if operands[0].ty == Type::BOOLEAN && operands[1].constant() == Some(0) =>
            {
                self.assume(&operands[0], !is_true)
            }
            ExprKind::Apply(Opcode::Plain(join), operands)
                if condition.ty == Type::BOOLEAN
                    && *join == if is_true { Operation::And } else { Operation::Or } =>
            {
                operands.iter().for_each(|operand| self.assume(operand, is_true))
            }
            ExprKind::Choose(parts) if parts[1..].iter().any(settles) => {
                let takes_first_arm = settles(&parts[2]);
                self.assume(&parts[0], takes_first_arm);
                self.assume(&parts[if takes_first_arm { 1 } else { 2 }], is_true);
            }
            _ => self.note(condition, is_true.into()),
        }
    }

    fn either(
        &mut self,
        condition: &'p Expr,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.expr(condition);
        let before = self.here.clone();
        self.assume(condition, true);
        then(self);
        let after_then = std::mem::replace(&mut self.here, before);
        self.assume(condition, false);
        otherwise(self);
        self.here = meet(after_then, self.here.take());
    }

    fn jump(&mut self, label: Label) {
        self.leaving += 1;
        self.jumps[label] += 1;
        self.at_labels[label] = meet(self.at_labels[label].take(), self.here.take());
    }

    fn statement(&mut self, statement: &'p Statement) {
        match statement {
            Statement::Block(all) => all.iter().for_each(|one| self.statement(one)),
            Statement::Expr(expr) => self.expr(expr),
            Statement::If(branches) | Statement::Oblivious(branches, _) => self.either(
                &branches.condition,
                |finder| finder.statement(&branches.then),
                |finder| branches.otherwise.iter().for_each(|otherwise| finder.statement(otherwise)),
            ),
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Switch(switch) => {
                self.expr(&switch.subject);
                let before = self.here.take();
                for label in switch.cases.iter().map(|&(_, label)| label).chain([switch.default]) {
                    self.here = before.clone();
                    self.note(&switch.subject, label.as_u32());
                    self.jump(label);
                }
                self.statement(&switch.body);
            }
            Statement::Label(label) => {
                self.leaving -= self.jumps[*label];
                self.here = meet(self.at_labels[*label].take(), self.here.take());
            }
            Statement::Jump(label, _) => self.jump(*label),
            Statement::Return(value, _) => {
                value.iter().for_each(|value| self.expr(value));
                (self.here, self.leaving) = (None, self.leaving + 1);
            }
            Statement::Throw(..) if self.recursions.bound(self.method).is_none() => self.here = None,
            Statement::Trap(..) | Statement::Throw(..) => {}
        }
    }

    fn repeat(&mut self, repeat: &'p Loop) {
        let (before, first_write, leaving) = (self.here.clone(), self.writes.len(), self.leaving);
        let test = |finder: &mut Self| {
            finder.expr(&repeat.condition);
            finder.assume(&repeat.condition, true);
        };
        if repeat.first_test == FirstTest::BeforeBody {
            test(self);
            self.statement(&repeat.body);
        } else {
            self.statement(&repeat.body);
            test(self);
        }
        let to_go_round = self.here.take().unwrap_or_default();
        let own = to_go_round.iter().filter(|outcome| !has(before.as_deref().unwrap_or_default(), outcome));
        let changes = |test: &&Expr| reads(test, &|local| self.latest_write[local] > first_write);
        self.found.of_loops.insert(repeat, own.map(|&(test, _)| test).filter(changes).collect());
        let always_holds = repeat.condition.constant() == Some(1);
        self.found.endless.extend((always_holds && self.leaving == leaving).then_some(repeat as *const _));
        self.here = before.filter(|_| !always_holds);
    }

    fn expr(&mut self, expr: &'p Expr) {
        if let ExprKind::Choose(parts) = &expr.kind {
            return self.either(&parts[0], |finder| finder.expr(&parts[1]), |finder| finder.expr(&parts[2]));
        }
        if let ExprKind::After(statement, _) = &expr.kind {
            self.statement(statement);
        }
        expr.children().for_each(|child| self.expr(child));
        match &expr.kind {
            ExprKind::Assign(Place::Local(local), value)
            | ExprKind::Update(Place::Local(local), value, _) => {
                self.writes.push((*local, value));
                self.latest_write[*local] = self.writes.len();
            }
            ExprKind::Call(callee, _, arguments) => self.call(expr, *callee, arguments),
            ExprKind::New(new) => new.constructor.iter().for_each(|&callee| self.call(expr, callee, &[])),
            _ => {}
        }
    }

    fn call(&mut self, site: &'p Expr, callee: MethodId, arguments: &[Expr]) {
        if !self.recursions.recurs(self.method, callee) {
            return;
        }
        for local in (0..self.recursions.program.methods[self.method].parameters).map(Local::from_u32) {
            let given = arguments.get(local.as_u32() as usize).map(|argument| &argument.kind);
            if !matches!(given, Some(&ExprKind::Read(Place::Local(same))) if same == local) {
                self.changing.insert(local);
            }
        }
        self.found.of_calls.push((site, self.here.iter().flatten().map(|&(test, _)| test).collect()));
    }
}
