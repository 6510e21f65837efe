//! What the checker knows while inside one method: its variables, loops and oblivious regions.

use cranelift_entity::{EntityRef, PrimaryMap};
use juliet_diagnostic::Span;
use rustc_hash::FxHashMap;

use super::Checker;
use super::reach::Need;
use super::table::FieldId;
use crate::limits::MAX_MERGES;
use crate::program::{Expr, ExprKind, Label, Local, MethodId, Place, Region};
use crate::syntax::tree::{Modifiers, Name};
use crate::types::{ClassId, Type};

pub struct Variable<'a> {
    pub name: Name<'a>,
    pub ty: Type,
    pub is_final: bool,
    pub constant: Option<i64>,
    pub is_mentioned: bool,
}

/// A statement that `break` or `continue` can leave.
pub struct Exit<'a> {
    pub label: Option<&'a str>,
    pub after: Label,
    /// Where `continue` goes, in a loop.
    pub next: Option<Label>,
    /// How many regions were open around it.
    pub regions: usize,
}

/// A `switch` expression whose arms are being checked.
pub struct Choice {
    pub result: Local,
    pub after: Label,
    /// How many regions were open around it.
    pub regions: usize,
    /// The type of what it is stored in.
    pub wanted: Option<Type>,
    /// The type of each value so far, and the value if it is constant.
    pub yielded: Vec<(Type, Option<i64>)>,
}

/// One copy of a method of the library.
#[derive(Clone, Copy)]
pub struct Template {
    /// What `T` stands for.
    pub ty: Type,
    /// The program's call that it serves.
    pub site: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Main,
    Method,
    /// A constructor or an initialiser, which may write final fields.
    SetUp,
}

pub struct Frame<'a> {
    pub class: ClassId,
    pub has_this: bool,
    pub purpose: Purpose,
    pub result: Type,
    pub locals: PrimaryMap<Local, Variable<'a>>,
    pub in_scope: FxHashMap<&'a str, Local>,
    pub scope_order: Vec<&'a str>,
    /// The name of `main`'s parameter.
    pub command_line: Option<&'a str>,
    /// Whether anything jumps to each label.
    pub labels: PrimaryMap<Label, bool>,
    pub exits: Vec<Exit<'a>>,
    pub regions: Vec<Region>,
    pub is_reachable: bool,
    /// Whether wrap warnings are silenced here.
    pub wraps: bool,
    pub uses: Vec<MethodId>,
    pub needs: Vec<Need>,
    pub awaited_constants: Vec<FieldId>,
    pub choices: Vec<Choice>,
    /// The variable of each pattern, by where it is named.
    pub patterns: FxHashMap<Span, Local>,
    /// Those of the statement at hand, which must start at zero.
    pub new_patterns: Vec<Local>,
    pub template: Option<Template>,
    /// Whether this is the message of an exception, whose parts may be any Java.
    pub is_in_message: bool,
}

impl Frame<'_> {
    pub fn new(class: ClassId, member: Modifiers) -> Self {
        let mut frame = Self {
            class,
            has_this: !member.is_static,
            purpose: Purpose::SetUp,
            result: Type::VOID,
            locals: PrimaryMap::new(),
            in_scope: FxHashMap::default(),
            scope_order: Vec::new(),
            command_line: None,
            labels: PrimaryMap::new(),
            exits: Vec::new(),
            regions: Vec::new(),
            is_reachable: true,
            wraps: member.wraps,
            uses: Vec::new(),
            needs: Vec::new(),
            awaited_constants: Vec::new(),
            choices: Vec::new(),
            patterns: FxHashMap::default(),
            new_patterns: Vec::new(),
            template: None,
            is_in_message: false,
        };
        if frame.has_this {
            frame.hidden_local(Type::object(class));
        }
        frame
    }

    /// A variable that the program cannot name.
    pub fn hidden_local(&mut self, ty: Type) -> Local {
        let name = Name { text: "", span: Span::default() };
        self.locals.push(Variable { name, ty, is_final: false, constant: None, is_mentioned: false })
    }

    pub fn read(&self, local: Local, span: Span) -> Expr {
        Expr::new(ExprKind::Read(Place::Local(local)), self.locals[local].ty, span)
    }

    /// The value, and a variable that holds it from then on.
    pub fn remember(&mut self, value: Expr) -> (Expr, Local) {
        let (local, ty, span) = (self.hidden_local(value.ty), value.ty, value.span);
        (Expr::new(ExprKind::Assign(Place::Local(local), Box::new(value)), ty, span), local)
    }

    pub fn this(&self, span: Span) -> Expr {
        self.read(Local::new(0), span)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn declare_local(&mut self, name: Name<'a>, ty: Type) -> Local {
        let local = self.frame.hidden_local(ty);
        self.bind(name, local);
        local
    }

    pub(super) fn bind(&mut self, name: Name<'a>, local: Local) {
        self.frame.locals[local].name = name;
        match self.frame.in_scope.insert(name.text, local) {
            Some(first) => self.report_duplicate("variable", name, self.frame.locals[first].name),
            None => self.frame.scope_order.push(name.text),
        }
    }

    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.scope_order.len();
        let checked = check(self);
        for name in self.frame.scope_order.drain(outer..) {
            self.frame.in_scope.remove(name);
        }
        checked
    }

    /// Silences wrap warnings inside `check` if the modifiers ask for that.
    pub(super) fn under<T>(&mut self, modifiers: Modifiers, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.wraps;
        self.frame.wraps |= modifiers.wraps;
        let checked = check(self);
        self.frame.wraps = outer;
        checked
    }

    /// Checks code that runs whatever the encrypted condition at `span` is.
    pub(super) fn oblivious<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> (T, Region) {
        self.has_regions = true;
        self.frame.regions.push(Region {
            first_local: self.frame.locals.next_key(),
            written: Vec::new(),
            span,
        });
        let checked = check(self);
        let mut region = self.frame.regions.pop().expect("pushed above");
        region.written.sort_unstable();
        region.written.dedup();
        let was_within_limit = self.merges <= MAX_MERGES;
        self.merges += region.written.len();
        if self.merges > MAX_MERGES {
            region.written.clear();
            if was_within_limit {
                let message = format!("oblivious blocks write more than the limit of {MAX_MERGES} variables");
                self.report.error(span, message, "keep the values in an array");
            }
        }
        if let Some(outer) = self.frame.regions.last_mut() {
            outer.written.extend(region.written.iter().filter(|&&local| local < outer.first_local));
        }
        (checked, region)
    }

    /// Records a write to a variable, which an open region must merge or refuse.
    pub(super) fn note_write(&mut self, local: Local, span: Span) {
        let Some(region) = self.frame.regions.last_mut().filter(|region| local < region.first_local) else {
            return;
        };
        let Variable { name, ty, .. } = self.frame.locals[local];
        if ty.is_encrypted() {
            region.written.push(local);
        } else if !ty.is_unknown() {
            let hint = match ty.is_reference() {
                true => {
                    "write to encrypted fields or elements instead, or declare it inside the block".into()
                }
                false => format!("make `{}` an `EncInt`, or declare it inside the block", name.text),
            };
            self.report_observable(
                span,
                &format!("this write to the plaintext variable `{}`", name.text),
                &hint,
            );
        }
    }

    /// Reports `what` if a region is open.
    pub(super) fn report_observable(&mut self, span: Span, what: &str, hint: &str) {
        if let Some(region) = self.frame.regions.last() {
            let fault = crate::effects::observable(self.report, region.span, what);
            self.report.add(span, fault.hint(hint));
        }
    }
}
