//! Checks the methods that a program reaches. The rest of a file other than eJava's first may be any Java.
//!
//! A virtual call reaches a class's method only once an object of that class is made (rapid type analysis).
//!
//! Java runs all static initialisers of a class in use. Here one is left out, such as that of a logger or a cache,
//! unless it may touch a static field in use. Since it may not be understood, that is judged by names alone: it
//! mentions the field, or the name of a method that does, and so on.

use std::collections::VecDeque;
use std::iter::successors;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::set_up::Needs;
use super::table::{FieldId, Role, Signature, Table};
use crate::program::{Body, Method, MethodId, Statement};
use crate::syntax::tree::{ClassKind, Held, Mention};
use crate::types::ClassId;

const LISTED_CALLERS: usize = 6;

/// What code needs besides the methods that it calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Need {
    Static(FieldId),
    /// An assignment to such a field.
    Change(FieldId),
    Object(ClassId),
    /// The objects of an enum's constants.
    Constants(ClassId),
}

/// What may touch the fields in use if a name does.
#[derive(Clone, Copy)]
enum Holder<'a> {
    Name(Mention<'a>),
    Initialiser(MethodId),
}

#[derive(Default)]
struct Reach<'a> {
    queue: VecDeque<MethodId>,
    reached: EntitySet<MethodId>,
    /// The method at hand, and for each method the one that first led to it.
    current: Option<MethodId>,
    callers: SecondaryMap<MethodId, Option<MethodId>>,
    met: FxHashSet<Need>,
    /// The methods that virtual calls reach once an object of the class is made.
    waiting: SecondaryMap<ClassId, Vec<MethodId>>,
    /// The static initialisers that run if their class is in use.
    wanted: EntitySet<MethodId>,
    holders: FxHashMap<Mention<'a>, Vec<Holder<'a>>>,
}

impl<'a> Reach<'a> {
    fn new(table: &Table<'a>) -> Self {
        let mut reach = Self::default();
        let mut hold = |mentions: &[Mention<'a>], holder| {
            mentions.iter().for_each(|&mention| reach.holders.entry(mention).or_default().push(holder));
        };
        for (id, method) in &table.methods {
            let class = table.classes[method.class].syntax;
            match (&method.role, method.syntax()) {
                (Role::StaticInitialiser(initialiser), _) => {
                    hold(&initialiser.held().mentions, Holder::Initialiser(id));
                    if class.kind == ClassKind::Enum {
                        hold(&[Mention::Call(class.name.text)], Holder::Initialiser(id));
                    }
                }
                (_, Some(syntax)) => {
                    hold(&syntax.held.mentions, Holder::Name(Mention::Call(method.name.text)))
                }
                _ => {}
            }
        }
        for class in table.classes.values() {
            let made = Holder::Name(Mention::Call(class.syntax.name.text));
            let own =
                class.syntax.initialisers.iter().filter(|initialiser| !initialiser.modifiers().is_static);
            own.map(|initialiser| initialiser.held()).for_each(|Held { mentions, .. }| hold(mentions, made));
            hold(class.parent.map(|parent| Mention::Call(table.class_name(parent))).as_slice(), made);
        }
        reach
    }

    fn reach(&mut self, method: MethodId) {
        if self.reached.insert(method) {
            self.callers[method] = self.current;
            self.queue.push_back(method);
        }
    }

    /// Says why code that may be any Java had to be compiled.
    fn reason(&self, table: &Table) -> String {
        let chain =
            successors(self.current, |&method| self.callers[method]).map(|method| &table.methods[method]);
        let steps = chain.filter_map(|Signature { class, name, role, .. }| {
            let class = table.class_name(*class);
            match role {
                Role::Method(_) | Role::RecordEquals => Some(format!("`{class}.{}`", name.text)),
                Role::Constructor(_) | Role::ObjectSetUp => Some(format!("`new {class}`")),
                Role::StaticInitialiser(_) => {
                    Some(format!("a static initialiser of `{class}` that may touch a field in use"))
                }
                Role::ClassSetUp(_) | Role::Library(..) | Role::Dispatch(_) => None,
            }
        });
        format!("the program reaches {}", steps.take(LISTED_CALLERS).collect::<Vec<_>>().join(", from "))
    }

    fn is_made(&self, table: &Table, class: ClassId) -> bool {
        !table.classes[class].is_lazy() || self.met.contains(&Need::Object(class))
    }

    fn want(&mut self, table: &Table, initialiser: MethodId) {
        self.wanted.insert(initialiser);
        let set_up = table.classes[table.methods[initialiser].class].class_set_up;
        if set_up.is_some_and(|set_up| self.reached.contains(set_up)) {
            self.reach(initialiser);
        }
    }

    fn touch(&mut self, table: &Table, name: Mention<'a>) {
        let mut pending = vec![Holder::Name(name)];
        while let Some(holder) = pending.pop() {
            match holder {
                Holder::Name(name) => pending.extend(self.holders.remove(&name).into_iter().flatten()),
                Holder::Initialiser(initialiser) => self.want(table, initialiser),
            }
        }
    }

    fn meet(&mut self, table: &Table<'a>, need: Need) {
        match need {
            _ if !self.met.insert(need) => {}
            Need::Change(_) => {}
            Need::Object(class) => {
                std::mem::take(&mut self.waiting[class]).into_iter().for_each(|method| self.reach(method))
            }
            Need::Constants(class) => {
                table.classes[class]
                    .constants
                    .iter()
                    .for_each(|&constant| self.meet(table, Need::Static(constant)));
                self.touch(table, Mention::Call("values"));
            }
            Need::Static(field) => {
                let field = &table.fields[field];
                field.initialiser.into_iter().for_each(|initialiser| self.want(table, initialiser));
                if !(field.syntax.modifiers.is_final && field.initialiser.is_some() && field.ty.is_scalar()) {
                    self.touch(table, Mention::Other(field.syntax.name.text));
                }
            }
        }
    }

    /// Follows what a dispatcher or a class's set-up may come to use.
    fn open(&mut self, table: &Table, method: MethodId) {
        match &table.methods[method].role {
            Role::Dispatch(targets) => {
                for &(class, target) in targets {
                    if self.is_made(table, class) {
                        self.reach(target)
                    } else {
                        self.waiting[class].push(target)
                    }
                }
            }
            Role::ClassSetUp(initialisers) => {
                for &initialiser in initialisers {
                    if self.wanted.contains(initialiser) {
                        self.reach(initialiser);
                    }
                }
            }
            _ => {}
        }
    }

    /// Gives such a method what it has come to use.
    fn close(&self, table: &Table, role: &Role, method: &mut Method) {
        match role {
            Role::Dispatch(targets) => {
                let made = targets.iter().filter(|&&(class, _)| self.is_made(table, class));
                let mut targets: Vec<_> =
                    made.map(|&(class, target)| (table.classes[class].tags.start, target)).collect();
                targets.dedup_by_key(|&mut (_, target)| target);
                method.uses.extend(targets.iter().map(|&(_, target)| target));
                method.body = match targets.is_empty() {
                    true => Body::Code(vec![Statement::Trap("no object has this method", method.span)]),
                    false => Body::Dispatch(targets),
                };
            }
            Role::ClassSetUp(all) => {
                method.uses.extend(all.iter().filter(|&&one| self.reached.contains(one)))
            }
            _ => {}
        }
    }
}

impl Checker<'_, '_> {
    /// Gives every method, but code only to those that are reached.
    pub(super) fn check_reached(
        &mut self,
        uses: &[MethodId],
        needs: Vec<Need>,
    ) -> PrimaryMap<MethodId, Method> {
        let mut reach = Reach::new(&self.table);
        let is_root = |method: &Signature| {
            !self.table.classes[method.class].is_lazy() && !matches!(method.role, Role::RecordEquals)
        };
        let whole = self.table.methods.iter().filter(|(_, method)| is_root(method)).map(|(id, _)| id);
        whole.chain(self.main).chain(uses.iter().copied()).for_each(|method| reach.reach(method));
        needs.into_iter().for_each(|need| reach.meet(&self.table, need));
        let (mut checked, mut needs) = (FxHashMap::default(), Needs::new());
        while let Some(id) = reach.queue.pop_front() {
            let (errors, method) = (self.report.errors(), self.method(id));
            reach.current = Some(id);
            if reach.callers[id].is_some() && !self.is_of_library(self.table.methods[id].class) {
                self.report.explain(errors, || reach.reason(&self.table));
            }
            method.uses.iter().for_each(|&used| reach.reach(used));
            needs[id] = std::mem::take(&mut self.frame.needs);
            needs[id].iter().for_each(|&need| reach.meet(&self.table, need));
            reach.open(&self.table, id);
            checked.insert(id, method);
        }
        let finish = |(id, signature): (MethodId, &Signature)| {
            let Some(mut method) = checked.remove(&id) else { return self.outline(id) };
            reach.close(&self.table, &signature.role, &mut method);
            method
        };
        let methods = self.table.methods.iter().map(finish).collect();
        if let Some(entry) = self.main.filter(|_| self.is_plain()) {
            self.vet_set_up(entry, &methods, &needs);
        }
        methods
    }
}
