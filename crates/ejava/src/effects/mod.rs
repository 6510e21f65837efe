//! Refuses what the server could see happen under an encrypted condition, through any depth of calls.
//!
//! Each method and each region is a unit. A unit's effects are the origins of the objects whose plaintext it
//! writes; input and output count as writes to the outside. A region is sound if no effect reaches outside it.

mod origin;

use std::collections::VecDeque;

use cranelift_entity::{EntityRef, PrimaryMap};
use juliet_diagnostic::{Diagnostic, Span};
use origin::{CallSite, Flow, Node, Origins, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Body, Expr, ExprKind, Local, Method, MethodId, Place, Region, Statement};
use crate::report::Report;
use crate::types::Type;

/// Tracing a call to its effect can search the whole program, so later errors go without.
const TRACED_ERRORS: usize = 100;

/// The error for `what` happening under the encrypted condition at `condition`.
pub fn observable(report: &Report, condition: Span, what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} would show the server an encrypted condition"))
        .note_at(report.sources.locate(condition), "both sides of this condition run, and must look alike")
}

#[derive(Clone, Copy)]
enum Act {
    Write,
    Read,
    Output,
}

impl Act {
    fn description_and_hint(self) -> (&'static str, &'static str) {
        match self {
            Self::Write => (
                "write to a plaintext field or element",
                "make it encrypted, or write only to objects that are made inside the block",
            ),
            Self::Read => ("read of a tape", "read the value before the condition, and use it inside"),
            Self::Output => ("output", "keep the value in an encrypted variable, and output it afterwards"),
        }
    }
}

enum Cause {
    Direct(Act),
    Call(MethodId, CallSite),
}

struct Effect {
    span: Span,
    touched: Node,
    cause: Cause,
}

/// What a caller needs to know of a method, in terms of its parameters.
#[derive(Clone, Copy)]
struct Summary {
    touched: Node,
    returned: Node,
    stored: Node,
}

struct Unit {
    summary: Summary,
    first_local: Local,
    locals: FxHashMap<Local, Node>,
    effects: Vec<Effect>,
}

struct Analysis {
    flow: Flow,
    /// Objects made in the unit, and values that are no reference to plaintext.
    inside: Node,
    outside: Node,
    summaries: PrimaryMap<MethodId, Summary>,
    regions: Vec<(Span, Vec<Effect>)>,
}

pub fn check(methods: &PrimaryMap<MethodId, Method>, report: &mut Report) {
    let mut flow = Flow::default();
    let (inside, outside) = (flow.node(Origins::default()), flow.node(Origins::OUTSIDE));
    let mut analysis = Analysis { flow, inside, outside, summaries: PrimaryMap::new(), regions: Vec::new() };
    analysis.summaries = methods.keys().map(|_| analysis.summary()).collect();
    let effects: PrimaryMap<MethodId, _> =
        methods.iter().map(|(id, method)| analysis.method(id, method)).collect();
    analysis.flow.solve();

    let escaping =
        analysis.regions.iter().flat_map(|(condition, all)| all.iter().map(move |one| (condition, one)));
    let escaping = escaping.filter(|(_, effect)| analysis.flow.origins(effect.touched).outside);
    for (count, (&condition, effect)) in escaping.enumerate() {
        let fault = match &effect.cause {
            Cause::Direct(act) => {
                let (what, hint) = act.description_and_hint();
                observable(report, condition, &format!("this {what}")).hint(hint)
            }
            Cause::Call(callee, site) => {
                let fault = observable(report, condition, "this call");
                match (count < TRACED_ERRORS).then(|| analysis.trace(&effects, *callee, site)).flatten() {
                    Some((method, span, act)) => {
                        let (what, hint) = act.description_and_hint();
                        let note = format!("the call can reach this {what}, in `{}`", methods[method].name);
                        fault.note_at(report.sources.locate(methods[method].place_of(span)), note).hint(hint)
                    }
                    None => fault.hint("call only methods that write nothing but encrypted values"),
                }
            }
        };
        report.add(effect.span, fault);
    }
}

/// Whether a value of this type can lead to a plaintext word.
fn leads_to_plaintext(ty: Type) -> bool {
    ty.is_reference() && !ty.element().is_some_and(Type::is_encrypted)
}

impl Analysis {
    /// The nearest act that makes a call observable.
    fn trace(
        &self,
        effects: &PrimaryMap<MethodId, Vec<Effect>>,
        callee: MethodId,
        site: &CallSite,
    ) -> Option<(MethodId, Span, Act)> {
        let mut pending = VecDeque::from([(callee, self.flow.in_callee(Origins::OUTSIDE, site))]);
        let mut seen = FxHashSet::default();
        while let Some((method, wanted)) = pending.pop_front() {
            for effect in
                effects[method].iter().filter(|effect| self.flow.origins(effect.touched).overlaps(wanted))
            {
                match &effect.cause {
                    Cause::Direct(act) => return Some((method, effect.span, *act)),
                    Cause::Call(callee, site) if seen.insert(*callee) => {
                        pending.push_back((*callee, self.flow.in_callee(wanted, site)));
                    }
                    Cause::Call(..) => {}
                }
            }
        }
        None
    }

    fn summary(&mut self) -> Summary {
        let [touched, returned, stored] = [(); 3].map(|()| self.flow.node(Origins::default()));
        Summary { touched, returned, stored }
    }

    fn method(&mut self, id: MethodId, method: &Method) -> Vec<Effect> {
        let parameters: Vec<Node> =
            (0..method.parameters).map(|index| self.flow.node(Origins::parameter(index))).collect();
        let locals = (0..).map(Local::new).zip(parameters.iter().copied()).collect();
        let mut unit =
            Unit { summary: self.summaries[id], first_local: Local::new(0), locals, effects: vec![] };
        match &method.body {
            Body::Code(statements) => {
                statements.iter().for_each(|statement| self.statement(&mut unit, statement))
            }
            Body::Dispatch(targets) => {
                for &(_, target) in targets {
                    let result = self.call(&mut unit, target, parameters.clone(), method.span);
                    self.flow.add(unit.summary.returned, Rule::Copy(result));
                }
            }
        }
        unit.effects
    }

    /// A sound region leaves no plaintext trace, so the unit around it learns nothing from it.
    fn region(&mut self, region: &Region, visit: impl FnOnce(&mut Self, &mut Unit)) {
        let (summary, first_local) = (self.summary(), region.first_local);
        let mut unit = Unit { summary, first_local, locals: FxHashMap::default(), effects: Vec::new() };
        visit(self, &mut unit);
        self.regions.push((region.span, unit.effects));
    }

    fn statement(&mut self, unit: &mut Unit, statement: &Statement) {
        match statement {
            Statement::Block(all) => all.iter().for_each(|one| self.statement(unit, one)),
            Statement::Expr(expr) => {
                self.expr(unit, expr);
            }
            Statement::If(branches) => {
                self.expr(unit, &branches.condition);
                [&branches.then]
                    .into_iter()
                    .chain(&branches.otherwise)
                    .for_each(|one| self.statement(unit, one));
            }
            Statement::Oblivious(branches, region) => {
                self.expr(unit, &branches.condition);
                for block in [&branches.then].into_iter().chain(&branches.otherwise) {
                    self.region(region, |analysis, unit| analysis.statement(unit, block));
                }
            }
            Statement::Loop(repeat) => {
                self.expr(unit, &repeat.condition);
                self.statement(unit, &repeat.body);
            }
            Statement::Switch(switch) => {
                self.expr(unit, &switch.subject);
                self.statement(unit, &switch.body);
            }
            Statement::Return(Some(value), _) => {
                let value = self.expr(unit, value);
                self.flow.add(unit.summary.returned, Rule::Copy(value));
            }
            Statement::Return(None, _) | Statement::Label(_) | Statement::Jump(..) => {}
            Statement::Trap(..) | Statement::Throw(..) => {}
        }
    }

    fn expr(&mut self, unit: &mut Unit, expr: &Expr) -> Node {
        let node = match &expr.kind {
            ExprKind::Select(parts, region) => {
                self.expr(unit, &parts[0]);
                for arm in &parts[1..] {
                    self.region(region, |analysis, unit| {
                        analysis.expr(unit, arm);
                    });
                }
                self.inside
            }
            ExprKind::After(statement, value) => {
                self.statement(unit, statement);
                self.expr(unit, value)
            }
            _ => {
                let operands = expr.children().map(|child| self.expr(unit, child)).collect();
                self.operation(unit, expr, operands)
            }
        };
        if leads_to_plaintext(expr.ty) { node } else { self.inside }
    }

    fn operation(&mut self, unit: &mut Unit, expr: &Expr, mut operands: Vec<Node>) -> Node {
        let (span, stored) = (expr.span, unit.summary.stored);
        match &expr.kind {
            ExprKind::Read(_) if !leads_to_plaintext(expr.ty) => {}
            ExprKind::Read(Place::Local(local)) => return self.local(unit, *local),
            ExprKind::Read(Place::Static(_)) => return self.outside,
            ExprKind::Read(_) => return self.flow.derive(Rule::Load { object: operands[0], stored }),
            ExprKind::Assign(place, _) | ExprKind::Update(place, ..) => {
                let value = operands[operands.len() - 1];
                match place {
                    _ if expr.ty.is_encrypted() || expr.ty.is_unknown() => {}
                    Place::Local(_) if value == self.inside => {}
                    Place::Local(local) => {
                        let local = self.local(unit, *local);
                        self.flow.add(local, Rule::Copy(value));
                    }
                    Place::Static(_) => self.act(unit, span, self.outside, Cause::Direct(Act::Write)),
                    Place::Field(..) | Place::Element(_) => {
                        self.flow.add(stored, Rule::Copy(value));
                        self.act(unit, span, operands[0], Cause::Direct(Act::Write));
                    }
                }
                return value;
            }
            ExprKind::Apply(opcode, _) => match opcode.effect() {
                juliet_jal::Effect::Input => self.act(unit, span, self.outside, Cause::Direct(Act::Read)),
                juliet_jal::Effect::Output => self.act(unit, span, self.outside, Cause::Direct(Act::Output)),
                // Only the stand-in for an expression with an error stops, and that has had its report.
                juliet_jal::Effect::Internal | juliet_jal::Effect::Stop => {}
            },
            ExprKind::Choose(_) if expr.ty.is_reference() => {
                let either = self.flow.derive(Rule::Copy(operands[1]));
                self.flow.add(either, Rule::Copy(operands[2]));
                return either;
            }
            ExprKind::Then(_) => return operands[operands.len() - 1],
            ExprKind::Downcast(..) => return operands[0],
            ExprKind::Call(callee, ..) => return self.call(unit, *callee, operands, span),
            ExprKind::New(new) => {
                if let Some(constructor) = new.constructor {
                    operands.insert(0, self.inside);
                    self.call(unit, constructor, operands, span);
                }
            }
            ExprKind::ArrayLiteral(_) => {
                operands.into_iter().for_each(|value| self.flow.add(stored, Rule::Copy(value)))
            }
            _ => {}
        }
        self.inside
    }

    fn local(&mut self, unit: &mut Unit, local: Local) -> Node {
        if local < unit.first_local {
            return self.outside;
        }
        *unit.locals.entry(local).or_insert_with(|| self.flow.node(Origins::default()))
    }

    fn act(&mut self, unit: &mut Unit, span: Span, touched: Node, cause: Cause) {
        self.flow.add(unit.summary.touched, Rule::Copy(touched));
        unit.effects.push(Effect { span, touched, cause });
    }

    fn call(&mut self, unit: &mut Unit, callee: MethodId, arguments: Vec<Node>, span: Span) -> Node {
        let (summary, site) = (self.summaries[callee], CallSite { arguments, stored: unit.summary.stored });
        self.flow.add(site.stored, Rule::Call(summary.stored, site.clone()));
        let touched = self.flow.derive(Rule::Call(summary.touched, site.clone()));
        self.act(unit, span, touched, Cause::Call(callee, site.clone()));
        self.flow.derive(Rule::Call(summary.returned, site))
    }
}
