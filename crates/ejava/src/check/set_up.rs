//! Refuses a static initialiser whose outcome depends on when it runs.
//!
//! Java sets a class up at its first use. Here that happens before the entry starts, as a table that was filled under
//! a secret branch would be secret. The two agree unless the initialiser shares a changing field with the entry.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use juliet_diagnostic::Diagnostic;
use rustc_hash::FxHashSet;

use super::Checker;
use super::reach::Need;
use super::table::Role;
use crate::program::{Method, MethodId, Start};

/// What each method's own code needs.
pub type Needs = SecondaryMap<MethodId, Vec<Need>>;

impl Checker<'_, '_> {
    pub(super) fn vet_set_up(
        &mut self,
        entry: MethodId,
        methods: &PrimaryMap<MethodId, Method>,
        needs: &Needs,
    ) {
        let with_callees = |roots: &[MethodId]| {
            let (mut pending, mut seen, mut all) = (roots.to_vec(), EntitySet::new(), Vec::new());
            while let Some(method) = pending.pop() {
                all.extend_from_slice(&needs[method]);
                let callees =
                    methods[method].uses.iter().filter(|&&used| methods[used].start == Start::OnCall);
                pending.extend(callees.filter(|&&callee| seen.insert(callee)));
            }
            all
        };
        let of_entry = FxHashSet::from_iter(with_callees(&[entry]));
        for (id, method) in &self.table.methods {
            // Java sets the entry's class up first too.
            if !matches!(method.role, Role::ClassSetUp(_)) || method.class == self.table.methods[entry].class
            {
                continue;
            }
            let shared = with_callees(&methods[id].uses).into_iter().filter_map(|need| match need {
                Need::Static(field) => of_entry.contains(&Need::Change(field)).then_some(field),
                Need::Change(field) => of_entry.contains(&Need::Static(field)).then_some(field),
                _ => None,
            });
            if let Some(field) =
                shared.map(|id| &self.table.fields[id]).find(|field| field.class != method.class)
            {
                let (class, name) = (self.table.classes[method.class].syntax.name, field.syntax.name.text);
                let fault =
                    Diagnostic::error(format!("setting up `{}` uses `{name}`, which changes", class.text))
                        .note("Java does that at the class's first use, and Juliet before the entry starts")
                        .hint("move that code from the static initialiser to a method, and call it");
                self.report.add(class.span, fault);
            }
        }
    }
}
