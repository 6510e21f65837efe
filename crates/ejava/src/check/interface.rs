//! Describes the entry's parameters and result, with what their annotations say.

use juliet_diagnostic::{Diagnostic, Hint, Setting, Span};
use juliet_interface::{Field, Form, Integer, Interface, Parameter, Primitive, Role, Type as Described};
use rustc_hash::FxHashMap;

use super::table::{self, FieldId, Signature};
use super::{Checker, Frame};
use crate::limits::{MAX_INTERFACE_DEPTH, MAX_INTERFACE_PARTS};
use crate::program::{Entry, MethodId, ObjectLayout};
use crate::syntax::tree::{ClassKind, Modifiers, Name};
use crate::types::{Base, ClassId, Type};

/// All that a `long` can hold.
const MOST_DECIMALS: i64 = 18;
const MOST_TEXT_BYTES: i64 = 1 << 24;
/// The parameters of a method, or the fields of a record.
const MOST_FIELDS: usize = 4096;

/// A declaration whose type passes in or out.
#[derive(Clone, Copy)]
struct Site<'a> {
    class: ClassId,
    modifiers: Modifiers,
    name: Name<'a>,
    depth: usize,
}

#[derive(Default)]
struct Walk {
    is_input: bool,
    /// The records around the one at hand.
    open: Vec<ClassId>,
    names: FxHashMap<ClassId, String>,
    objects: FxHashMap<String, ObjectLayout>,
    parts: usize,
}

impl<'a> Checker<'a, '_> {
    /// Leaves in the frame what making the arguments uses and needs.
    pub(super) fn describe_entry(&mut self, id: MethodId) -> Option<Entry> {
        let method = self.table.methods[id].clone();
        let (Signature { class, name, modifiers, result, .. }, syntax) = (&method, method.syntax()?);
        let (class, mut walk) = (*class, Walk { is_input: true, ..Walk::default() });
        self.frame = Frame::new(class, *modifiers);
        if !method.faults.is_empty() || !self.has_room(&mut walk, syntax.parameters.len(), name.span) {
            return None;
        }
        let written = &syntax.parameters[..method.parameters.len()];
        for secret in
            self.options.secret.iter().filter(|&secret| written.iter().all(|one| one.name.text != secret))
        {
            let names: Vec<_> = written.iter().map(|one| one.name.text).collect();
            let hint =
                Hint::about([Setting::SecretParameters], format!("name some of `{}`", names.join("`, `")));
            self.report.error(name.span, format!("`{}` has no parameter named `{secret}`", name.text), hint);
        }
        let mut parameters = Vec::new();
        for (one, &ty) in written.iter().zip(&method.parameters) {
            let is_secret = self.annotation(class, one.modifiers, "Secret").is_some()
                || self.options.secret.iter().any(|secret| secret == one.name.text);
            let kept = self.annotation(class, one.modifiers, "Kept");
            if let Some(kept) = kept.filter(|_| ty.dimensions == 0 && ty.class().is_none()) {
                let message =
                    "only an array or an object can be `@Kept`, since a call changes no other argument";
                self.report.error(kept.name.span, message, "hold it in an array of one element");
            }
            let role = if kept.is_some() {
                Role::Kept
            } else if is_secret {
                Role::Secret
            } else {
                Role::Public
            };
            let ty = self.describe(
                &mut walk,
                ty,
                Site { class, modifiers: one.modifiers, name: one.name, depth: 0 },
            );
            parameters.push(ty.map(|ty| Parameter { name: one.name.text.into(), role, ty }));
        }
        walk.is_input = false;
        let returns = match *result {
            Type::VOID => None,
            ty => Some(self.describe(
                &mut walk,
                ty,
                Site { class, modifiers: *modifiers, name: *name, depth: 0 },
            )?),
        };
        let (name, parameters) = (
            format!("{}.{}", self.table.class_name(class), name.text),
            parameters.into_iter().collect::<Option<_>>()?,
        );
        let spans = written.iter().map(|one| one.name.span).collect();
        Some(Entry {
            interface: Interface { name, parameters, returns },
            parameters: spans,
            objects: walk.objects,
        })
    }

    fn has_room(&mut self, walk: &mut Walk, fields: usize, span: Span) -> bool {
        if fields > MOST_FIELDS {
            self.report.error(
                span,
                format!("this is past the limit of {MOST_FIELDS} parameters or fields"),
                "use an array",
            );
        }
        fields <= MOST_FIELDS && self.count_parts(walk, fields, span)
    }

    fn count_parts(&mut self, walk: &mut Walk, parts: usize, span: Span) -> bool {
        let was_within_limit = walk.parts <= MAX_INTERFACE_PARTS;
        walk.parts += parts;
        if walk.parts > MAX_INTERFACE_PARTS && was_within_limit {
            let message =
                format!("the entry's types are past the limit of {MAX_INTERFACE_PARTS} fields and constants");
            self.report.error(span, message, "use arrays");
        }
        walk.parts <= MAX_INTERFACE_PARTS
    }

    /// Reports the first of these annotations that the declaration has.
    fn refuse_marks(&mut self, site: Site, names: &[&str], why: &str) -> Option<()> {
        let Some(mark) = names.iter().find_map(|name| self.annotation(site.class, site.modifiers, name))
        else {
            return Some(());
        };
        self.report.error(
            mark.name.span,
            format!("`@{}` cannot stand {why}", mark.name.text),
            "remove it, or change the type",
        );
        None
    }

    fn describe(&mut self, walk: &mut Walk, ty: Type, site: Site<'a>) -> Option<Described> {
        if site.depth > MAX_INTERFACE_DEPTH {
            let message =
                format!("arrays and records are nested past the limit of {MAX_INTERFACE_DEPTH} here");
            self.report.error(site.name.span, message, "flatten them");
            return None;
        }
        self.frame.class = site.class;
        let on_type = format!("on `{}`", self.table.describe(ty));
        if let Some(element) = ty.element() {
            let Some(text) =
                self.annotation(site.class, site.modifiers, "Text").filter(|_| element == Type::BYTE)
            else {
                let element = self.describe(walk, element, Site { depth: site.depth + 1, ..site })?;
                return Some(Described::Array(Box::new(element)));
            };
            self.refuse_marks(site, &["Range", "Decimals", "Hashed"], "beside `@Text`")?;
            return Some(Described::Text {
                bytes: self.argument(text, "value", 1..=MOST_TEXT_BYTES)? as u32,
            });
        }
        self.refuse_marks(site, &["Text"], "on anything but a `byte[]`")?;
        if !ty.is_integer() {
            self.refuse_marks(site, &["Range", "Decimals", "Hashed"], &on_type)?;
        }
        let primitive = match ty.base {
            Base::Boolean => return Some(Described::Boolean),
            Base::Class(class) => return self.describe_record(walk, class, site),
            Base::Enum(class) => {
                let constants = self.table.classes[class].constants.iter();
                let constants: Vec<_> =
                    constants.map(|&field| self.table.fields[field].syntax.name.text.into()).collect();
                self.count_parts(walk, constants.len(), site.name.span).then_some(())?;
                return Some(Described::Enum { name: self.table.class_name(class).into(), constants });
            }
            Base::Byte => Primitive::Byte,
            Base::Short => Primitive::Short,
            Base::Char => Primitive::Char,
            Base::Int => Primitive::Int,
            Base::Long => Primitive::Long,
            _ => {
                self.report_text(site.name.span);
                return None;
            }
        };
        if !matches!(primitive, Primitive::Int | Primitive::Long) {
            self.refuse_marks(site, &["Hashed"], &on_type)?;
        }
        self.describe_integer(primitive, site).map(Described::Integer)
    }

    fn describe_integer(&mut self, primitive: Primitive, site: Site<'a>) -> Option<Integer> {
        let [range, decimals, hashed] =
            ["Range", "Decimals", "Hashed"].map(|name| self.annotation(site.class, site.modifiers, name));
        let (mut min, mut max) = primitive.bounds();
        let form = match (hashed, decimals) {
            (Some(_), _) => {
                self.refuse_marks(site, &["Range", "Decimals"], "beside `@Hashed`").map(|()| Form::Hashed)?
            }
            (None, Some(decimals)) => {
                Form::Decimals(self.argument(decimals, "value", 0..=MOST_DECIMALS)? as u32)
            }
            (None, None) => Form::Whole,
        };
        if let Some(range) = range {
            let has_min = range.arguments.iter().any(|(name, _)| name.text == "min");
            min = if has_min { self.argument(range, "min", min..=max)? } else { 0 };
            max = self.argument(range, "max", min..=max)?;
        }
        Some(Integer { primitive, min, max, form })
    }

    fn describe_record(&mut self, walk: &mut Walk, class: ClassId, site: Site<'a>) -> Option<Described> {
        let (syntax, span) = (self.table.classes[class].syntax, site.name.span);
        let lineage: Vec<_> = self.table.lineage(class).collect();
        let is_open =
            syntax.modifiers.is_abstract || (!walk.is_input && self.table.classes[class].tags.len() > 1);
        if is_open || walk.open.contains(&class) {
            let (why, hint) = match is_open {
                true => ("its objects may be of other classes", "use a record, with an enum for its kind"),
                false => ("it holds itself", "use an array of records, with indexes for references"),
            };
            let fault = Diagnostic::error(format!(
                "`{}` cannot pass in or out of the entry, since {why}",
                syntax.name.text
            ));
            self.report.add(span, fault.hint(hint));
            return None;
        }
        let own = |&class: &ClassId| self.table.classes[class].fields.values().copied();
        let mut ids: Vec<FieldId> = lineage.iter().flat_map(own).collect();
        ids.retain(|&id| !self.table.fields[id].syntax.modifiers.is_static);
        ids.sort_by_key(|&id| self.table.fields[id].offset);
        self.has_room(walk, ids.len(), span).then_some(())?;
        walk.open.push(class);
        let mut fields: Vec<Option<Field>> = Vec::new();
        for &id in &ids {
            let table::Field { syntax, class: owner, ty, .. } = self.table.fields[id];
            let inner =
                Site { class: owner, modifiers: syntax.modifiers, name: syntax.name, depth: site.depth + 1 };
            if self.table.field(class, syntax.name.text) != Some(id) {
                let message =
                    format!("`{}` has two fields named `{}`", self.table.class_name(class), syntax.name.text);
                self.report.error(span, message, "rename one of them");
            }
            let ty = if self.use_field(id, syntax.name.span) { self.describe(walk, ty, inner) } else { None };
            fields.push(ty.map(|ty| Field { name: syntax.name.text.into(), ty }));
        }
        walk.open.pop();
        let name = self.lay_out(walk, class, &ids);
        Some(Described::Record { name, fields: fields.into_iter().collect::<Option<_>>()? })
    }

    /// Gives the record's name in the interface. The inputs come first, so one that is among them gets its constructor.
    fn lay_out(&mut self, walk: &mut Walk, id: ClassId, fields: &[FieldId]) -> String {
        if let Some(name) = walk.names.get(&id) {
            return name.clone();
        }
        let class = &self.table.classes[id];
        let mut name = class.syntax.name.text.to_owned();
        if walk.objects.contains_key(&name) {
            name = format!("{name}#{}", walk.objects.len());
        }
        let has_code = |&constructor: &MethodId| {
            self.table.methods[constructor].syntax().is_some_and(|syntax| !syntax.is_implied)
        };
        let is_built = walk.is_input && class.syntax.kind == ClassKind::Record;
        let constructor =
            class.constructors.first().copied().filter(|constructor| is_built && has_code(constructor));
        let offsets = fields.iter().map(|&field| self.table.fields[field].offset).collect();
        walk.objects.insert(
            name.clone(),
            ObjectLayout { tag: class.tags.start, words: class.words, offsets, constructor },
        );
        if walk.is_input {
            self.make_object(id);
            self.frame.uses.extend(constructor);
        }
        walk.names.insert(id, name.clone());
        name
    }
}
