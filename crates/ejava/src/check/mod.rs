//! The type checker: turns the syntax tree into a checked program, one method at a time.

mod builtin;
mod call;
mod control;
mod convert;
mod entry;
mod enums;
mod expression;
mod frame;
mod hidden;
mod hierarchy;
mod integer;
mod interface;
mod library;
mod members;
mod name;
mod objects;
mod operator;
mod overload;
mod reach;
mod scope;
mod set_up;
mod statement;
mod switch;
mod table;
mod text;

use cranelift_entity::EntityRef;
use frame::{Frame, Purpose, Template};
use juliet_diagnostic::{Diagnostic, Span};
use library::Copies;
use scope::Scopes;
use table::{Constant, Field, Role, Signature, Table};

use crate::Options;
use crate::files::Sought;
use crate::program::{Body, Expr, ExprKind, Method, MethodId, Place, Program, Receiver, Start, Statement};
use crate::report::Report;
use crate::syntax::tree::{self, File, Initialiser, Modifiers, StatementKind};
use crate::types::{ClassId, Type, Widths};

struct Checker<'a, 's> {
    /// The first has `main`, or the entry.
    files: &'a [File<'a>],
    widths: Widths,
    options: &'a Options<'a>,
    report: &'a mut Report<'s>,
    sought: &'a mut Sought,
    table: Table<'a>,
    scopes: Scopes<'a>,
    copies: Copies,
    /// The values of constant strings.
    texts: Vec<String>,
    frame: Frame<'a>,
    /// `main`, or the entry.
    main: Option<MethodId>,
    has_answer: bool,
    has_regions: bool,
    merges: usize,
}

/// Reports every fault, and gives the program if there was none. Notes the classes that other files may hold.
pub fn check<'a>(
    files: &'a [File<'a>],
    widths: Widths,
    options: &'a Options<'a>,
    report: &'a mut Report,
    sought: &'a mut Sought,
) -> Option<Program> {
    let mut checker = Checker {
        files,
        widths,
        options,
        report,
        sought,
        table: Table::default(),
        scopes: Scopes::default(),
        copies: Copies::default(),
        texts: Vec::new(),
        frame: Frame::new(ClassId::new(0), Modifiers::default()),
        main: None,
        has_answer: false,
        has_regions: false,
        merges: 0,
    };
    for class in checker.declare_classes() {
        checker.declare_members(class);
    }
    if checker.is_plain() {
        checker.find_entry()
    } else {
        checker.find_main()
    }
    checker.resolve_constants();
    let entry = checker.main.filter(|_| checker.is_plain()).and_then(|entry| checker.describe_entry(entry));
    // What its parameters need comes with the entry.
    let (uses, needs) = match entry {
        Some(_) => (std::mem::take(&mut checker.frame.uses), std::mem::take(&mut checker.frame.needs)),
        None => Default::default(),
    };
    let mut methods = checker.check_reached(&uses, needs);
    if !checker.is_plain() {
        checker.require_answer();
    }
    if checker.has_regions {
        crate::effects::check(&methods, checker.report);
    }
    let main = checker.main.filter(|_| checker.report.errors() == 0)?;
    methods[main].uses.extend(uses);
    Some(Program { methods, main, entry, static_words: checker.table.static_fields + 1 })
}

impl<'a> Checker<'a, '_> {
    fn is_plain(&self) -> bool {
        self.report.is_plain
    }

    /// Whether the word is in text that the parser gave up on, and so may be declared there.
    fn was_skipped(&self, word: &str) -> bool {
        self.report.errors() > 0 && self.files.iter().any(|file| file.skipped.contains(word))
    }

    fn is_of_library(&self, class: ClassId) -> bool {
        self.table.classes[class].unit == self.files.len()
    }

    fn find_main(&mut self) {
        let is_named = |method: &Signature| {
            method.name.text == "main"
                && matches!(method.role, Role::Method(_))
                && self.table.classes[method.class].unit == 0
        };
        let is_entry = |method: &Signature| method.modifiers.is_static && method.parameters.is_empty();
        let named = self.table.methods.iter().filter(|(_, method)| is_named(method));
        let hint = "start the program with `public static void main(String[] args)`";
        match named.min_by_key(|(_, method)| (!is_entry(method), method.name.span)) {
            Some((id, method)) if is_entry(method) => self.main = Some(id),
            Some((_, method)) => {
                self.report.error(method.name.span, "this `main` cannot start a program", hint)
            }
            None if self.report.errors() > 0
                && (self.was_skipped("main") || self.files[0].classes.is_empty()) => {}
            None => {
                let span = self.files[0].classes.first().map_or(Span::default(), |class| class.name.span);
                self.report.error(span, "the program has no `main` method", hint);
            }
        }
    }

    fn require_answer(&mut self) {
        let Some(main) = self.main.map(|main| &self.table.methods[main]) else { return };
        let may_be_lost =
            self.was_skipped("answer") || matches!(main.role, Role::Method(syntax) if syntax.damaged);
        if !self.has_answer && !may_be_lost {
            let fault = Diagnostic::error("the program has no answer")
                .note("the answer is the last result, and it stops the machine")
                .hint("end `main` with `Processor.answer(x);` or `return x;`");
            self.report.add(main.name.span, fault);
        }
    }

    /// A method with no code yet.
    fn outline(&self, id: MethodId) -> Method {
        let Signature { class, name, modifiers, ref parameters, ref role, .. } = self.table.methods[id];
        let member = match role {
            Role::Method(_) | Role::Library(..) | Role::RecordEquals => name.text.into(),
            Role::Constructor(_) => "new".into(),
            Role::ObjectSetUp => "fields".into(),
            Role::ClassSetUp(_) => "class".into(),
            Role::StaticInitialiser(_) => "static".into(),
            Role::Dispatch(_) => format!("{}.virtual", name.text),
        };
        let main = self.main.filter(|_| crate::library::holds(name.span));
        Method {
            name: format!("{:.80}.{member:.80}", self.table.class_name(class)),
            span: main.map_or(name.span, |main| self.table.methods[main].name.span),
            parameters: parameters.len() as u32 + u32::from(!modifiers.is_static),
            has_this: !modifiers.is_static,
            locals: parameters.len() as u32 + u32::from(!modifiers.is_static),
            labels: 0,
            body: Body::Code(Vec::new()),
            uses: Vec::new(),
            start: if matches!(role, Role::ClassSetUp(_)) { Start::Never } else { Start::OnCall },
            max_rounds: self.options.max_rounds,
        }
    }

    /// Leaves its needs in the frame. What a dispatcher or a class's set-up uses is known only at the end.
    fn method(&mut self, id: MethodId) -> Method {
        let Signature { class, name, modifiers, result, ref role, ref faults, .. } = self.table.methods[id];
        let (role, mut method) = (role.clone(), self.outline(id));
        self.frame = Frame::new(class, modifiers);
        let held = self.table.methods[id].syntax().map_or(&[][..], |syntax| &syntax.held.faults);
        if !faults.is_empty() || !held.is_empty() {
            self.report.release(faults);
            self.report.release(held);
            return method;
        }
        self.frame.result = result;
        self.frame.wraps |=
            self.table.enclosing(class).any(|class| self.table.classes[class].syntax.modifiers.wraps);
        if modifiers.is_static {
            self.use_class(class);
        }
        if self.is_plain() {
            method.max_rounds = self.vet_annotations(id).or(method.max_rounds);
        }
        method.body = Body::Code(match role {
            Role::Method(syntax) => self.method_body(id, syntax),
            Role::Library(syntax, ty) => self.library_body(id, syntax, Template { ty, site: name.span }),
            Role::Constructor(syntax) => self.constructor_body(id, syntax),
            Role::RecordEquals => self.equals_body(name.span),
            Role::ObjectSetUp => self.object_set_up_body(),
            Role::StaticInitialiser(initialiser) => {
                let work = self.initialiser(initialiser);
                method.start = if work.is_some() { Start::BeforeMain } else { Start::Never };
                work.into_iter().chain([Statement::Return(None, name.span)]).collect()
            }
            Role::ClassSetUp(_) | Role::Dispatch(_) => Vec::new(),
        });
        Method {
            locals: method.parameters.max(self.frame.locals.len() as u32),
            labels: self.frame.labels.len() as u32,
            uses: std::mem::take(&mut self.frame.uses),
            ..method
        }
    }

    /// Records that the static fields of a class and its ancestors must be set up.
    fn use_class(&mut self, class: ClassId) {
        let first = self.frame.uses.len();
        self.frame
            .uses
            .extend(self.table.lineage(class).filter_map(|class| self.table.classes[class].class_set_up));
        self.frame.uses[first..].reverse();
    }

    fn declare_parameters(&mut self, id: MethodId, syntax: &'a tree::Method<'a>) {
        if members::takes_command_line(syntax) {
            self.frame.command_line = Some(syntax.parameters[0].name.text);
        }
        for (parameter, ty) in syntax.parameters.iter().zip(self.table.methods[id].parameters.clone()) {
            let local = self.declare_local(parameter.name, ty);
            self.frame.locals[local].is_final = parameter.modifiers.is_final;
        }
    }

    fn method_body(&mut self, id: MethodId, syntax: &'a tree::Method<'a>) -> Vec<Statement> {
        self.frame.purpose =
            if self.main == Some(id) && !self.is_plain() { Purpose::Main } else { Purpose::Method };
        self.declare_parameters(id, syntax);
        let Some(body) = &syntax.body else {
            return vec![Statement::Trap("an abstract method was called", syntax.name.span)];
        };
        let mut body = self.statements(body);
        let result = self.frame.result;
        if self.frame.purpose == Purpose::Main || result == Type::VOID {
            body.push(self.return_nothing(syntax.end));
        } else if self.frame.is_reachable && !syntax.damaged && !result.is_unknown() {
            let message = format!("`{}` can end without returning a value", syntax.name.text);
            let hint = format!("end every path with a `return` of `{}`", self.table.describe(result));
            self.report.error(syntax.end, message, hint);
        }
        body
    }

    fn constructor_body(&mut self, id: MethodId, syntax: Option<&'a tree::Method<'a>>) -> Vec<Statement> {
        let (class, span) = (self.frame.class, self.table.methods[id].name.span);
        if let Some(syntax) = syntax {
            self.declare_parameters(id, syntax);
        }
        let written = syntax.and_then(|syntax| syntax.body.as_deref()).unwrap_or_default();
        let (first, arguments, rest) = match written.first().map(|first| &first.kind) {
            Some(StatementKind::Expr(tree::Expr {
                kind: tree::ExprKind::Call(None, name, arguments),
                ..
            })) if matches!(name.text, "this" | "super") => (*name, &arguments[..], &written[1..]),
            _ => (tree::Name { text: "super", span }, &[][..], written),
        };
        let delegates = first.text == "this";
        let mut body = Vec::new();
        match if delegates { Some(class) } else { self.table.classes[class].parent } {
            Some(target) => {
                if let Some((constructor, mut arguments)) = self.construct(target, arguments, first.span) {
                    arguments.insert(0, self.frame.this(span));
                    let call = self.call_on_this(constructor, arguments, first.span);
                    body.push(self.after_new_patterns(0, call));
                }
            }
            None if arguments.is_empty() => {}
            None => self.report.error(first.span, "this class has no parent", "remove this call"),
        }
        if let Some(set_up) = self.table.classes[class].object_set_up.filter(|_| !delegates) {
            body.push(self.call_on_this(set_up, vec![self.frame.this(span)], span));
        }
        body.extend(self.statements(rest));
        body.push(Statement::Return(None, syntax.map_or(span, |syntax| syntax.end)));
        body
    }

    fn call_on_this(&mut self, method: MethodId, arguments: Vec<Expr>, span: Span) -> Statement {
        self.frame.uses.push(method);
        Statement::Expr(Expr::new(ExprKind::Call(method, Receiver::None, arguments), Type::VOID, span))
    }

    fn object_set_up_body(&mut self) -> Vec<Statement> {
        let syntax = self.table.classes[self.frame.class].syntax;
        let own = syntax.initialisers.iter().filter(|initialiser| !initialiser.modifiers().is_static);
        let work = own.filter_map(|initialiser| self.initialiser(initialiser));
        work.chain([Statement::Return(None, syntax.name.span)]).collect()
    }

    /// Gives nothing where there is nothing to run, as for a static constant.
    fn initialiser(&mut self, syntax: &'a Initialiser<'a>) -> Option<Statement> {
        if !syntax.held().faults.is_empty() {
            self.report.release(&syntax.held().faults);
            return None;
        }
        let work = self.under(syntax.modifiers(), |checker| match syntax {
            Initialiser::Block(_, block, _) => Some(checker.statement(block)),
            Initialiser::Field(field, _) => checker.initialise_field(field),
        });
        work.map(|work| self.after_new_patterns(0, work))
    }

    fn initialise_field(&mut self, syntax: &'a tree::Variable<'a>) -> Option<Statement> {
        let (value, span) = (syntax.value.as_ref()?, syntax.name.span);
        let id = self.table.classes[self.frame.class].fields[syntax.name.text];
        if let tree::ExprKind::EnumConstant(ordinal, arguments, body) = &value.kind {
            return Some(self.make_constant(*ordinal, arguments, *body, span));
        }
        let Field { ty, offset, constant, .. } = self.table.fields[id];
        if !self.use_field(id, span) {
            return None;
        }
        let value = Box::new(self.value_for(value, ty));
        let place = match constant {
            _ if self.frame.has_this => Place::Field(Box::new(self.frame.this(span)), offset),
            Constant::Value(_) => return None,
            _ => Place::Static(offset),
        };
        Some(Statement::Expr(Expr::new(ExprKind::Assign(place, value), ty, span)))
    }
}
