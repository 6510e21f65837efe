//! The type checker: turns the syntax tree into a checked program, one method at a time.

mod builtin;
mod call;
mod control;
mod convert;
mod expression;
mod frame;
mod hidden;
mod hierarchy;
mod members;
mod name;
mod operator;
mod statement;
mod table;

use cranelift_entity::{EntityRef, PrimaryMap};
use frame::{Frame, Purpose};
use juliet_diagnostic::{Diagnostic, Span};
use table::{Constant, Field, Role, Signature, Table};

use crate::Dialect;
use crate::program::{Body, Expr, ExprKind, Method, MethodId, Place, Program, Receiver, Start, Statement};
use crate::report::Report;
use crate::syntax::tree::{self, File, Initialiser, Modifiers, StatementKind};
use crate::types::{ClassId, Type, Widths};

struct Checker<'a, 's> {
    file: &'a File<'a>,
    widths: Widths,
    dialect: Dialect,
    report: &'a mut Report<'s>,
    table: Table<'a>,
    frame: Frame<'a>,
    main: Option<MethodId>,
    has_answer: bool,
    has_regions: bool,
    merges: usize,
}

/// Reports every fault, and gives the program if there was none.
pub fn check<'a>(
    file: &'a File<'a>,
    widths: Widths,
    dialect: Dialect,
    report: &'a mut Report,
) -> Option<Program> {
    let mut checker = Checker {
        file,
        widths,
        dialect,
        report,
        table: Table::default(),
        frame: Frame::new(ClassId::new(0), Modifiers::default()),
        main: None,
        has_answer: false,
        has_regions: false,
        merges: 0,
    };
    for class in checker.declare_classes() {
        checker.declare_members(class);
    }
    checker.find_main();
    checker.resolve_constants();
    let mut methods = PrimaryMap::new();
    // Checking a call may add a dispatcher to the table.
    while methods.len() < checker.table.methods.len() {
        methods.push(checker.method(methods.next_key()));
    }
    checker.require_answer();
    if checker.has_regions {
        crate::effects::check(&methods, checker.report);
    }
    let main = checker.main.filter(|_| checker.report.errors() == 0)?;
    Some(Program { methods, main, entry: None, static_words: checker.table.static_fields + 1 })
}

impl<'a> Checker<'a, '_> {
    fn find_main(&mut self) {
        let is_named =
            |method: &Signature| method.name.text == "main" && matches!(method.role, Role::Method(_));
        let is_entry = |method: &Signature| method.modifiers.is_static && method.parameters.is_empty();
        let named = self.table.methods.iter().filter(|(_, method)| is_named(method));
        let hint = "start the program with `public static void main(String[] args)`";
        match named.min_by_key(|(_, method)| (!is_entry(method), method.name.span)) {
            Some((id, method)) if is_entry(method) => self.main = Some(id),
            Some((_, method)) => {
                self.report.error(method.name.span, "this `main` cannot start a program", hint)
            }
            None if self.report.errors() > 0
                && (self.file.skipped.contains("main") || self.file.classes.is_empty()) => {}
            None => {
                let span = self.file.classes.first().map_or(Span::default(), |class| class.name.span);
                self.report.error(span, "the program has no `main` method", hint);
            }
        }
    }

    fn require_answer(&mut self) {
        let Some(main) = self.main.map(|main| &self.table.methods[main]) else { return };
        let may_be_lost = self.file.skipped.contains("answer")
            || matches!(main.role, Role::Method(syntax) if syntax.damaged);
        if !self.has_answer && !may_be_lost {
            let fault = Diagnostic::error("the program has no answer")
                .note("the answer is the last result, and it stops the machine")
                .hint("end `main` with `Processor.answer(x);` or `return x;`");
            self.report.add(main.name.span, fault);
        }
    }

    fn method(&mut self, id: MethodId) -> Method {
        let Signature { class, name, modifiers, result, ref role, .. } = self.table.methods[id];
        let role = role.clone();
        self.frame = Frame::new(class, modifiers);
        self.frame.result = result;
        self.frame.wraps |=
            self.table.enclosing(class).any(|class| self.table.classes[class].syntax.modifiers.wraps);
        if modifiers.is_static {
            self.use_class(class);
        }
        let mut start = Start::OnCall;
        let (member, body) = match role {
            Role::Method(syntax) => (name.text.into(), Body::Code(self.method_body(id, syntax))),
            Role::Constructor(syntax) => ("new".into(), Body::Code(self.constructor_body(id, syntax))),
            Role::ObjectSetUp => ("fields".into(), Body::Code(self.object_set_up_body())),
            Role::ClassSetUp(initialisers) => {
                start = Start::Never;
                self.frame.uses.extend(initialisers);
                ("class".into(), Body::Code(Vec::new()))
            }
            Role::StaticInitialiser(initialiser) => {
                let work = self.initialiser(initialiser);
                start = if work.is_some() { Start::BeforeMain } else { Start::Never };
                (
                    "static".into(),
                    Body::Code(work.into_iter().chain([Statement::Return(None, name.span)]).collect()),
                )
            }
            Role::Dispatch(targets) => {
                self.frame.uses.extend(targets.iter().map(|&(_, target)| target));
                (format!("{}.virtual", name.text), Body::Dispatch(targets))
            }
        };
        let owner = self.table.class_name(class);
        Method {
            name: format!("{owner:.80}.{member:.80}"),
            span: name.span,
            parameters: self.table.methods[id].parameters.len() as u32 + u32::from(self.frame.has_this),
            has_this: self.frame.has_this,
            locals: self.frame.locals.len() as u32,
            labels: self.frame.labels.len() as u32,
            body,
            uses: std::mem::take(&mut self.frame.uses),
            start,
            max_rounds: None,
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
        self.frame.purpose = if self.main == Some(id) { Purpose::Main } else { Purpose::Method };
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
                    body.push(self.call_on_this(constructor, arguments, first.span));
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
        self.under(syntax.modifiers(), |checker| match syntax {
            Initialiser::Block(_, block) => Some(checker.statement(block)),
            Initialiser::Field(field) => checker.initialise_field(field),
        })
    }

    fn initialise_field(&mut self, syntax: &'a tree::Variable<'a>) -> Option<Statement> {
        let (value, span) = (syntax.value.as_ref()?, syntax.name.span);
        let id = self.table.classes[self.frame.class].fields[syntax.name.text];
        let Field { ty, offset, constant, .. } = self.table.fields[id];
        let value = Box::new(self.value_for(value, ty));
        let place = match constant {
            _ if self.frame.has_this => Place::Field(Box::new(self.frame.this(span)), offset),
            Constant::Value(_) => return None,
            _ => Place::Static(offset),
        };
        Some(Statement::Expr(Expr::new(ExprKind::Assign(place, value), ty, span)))
    }
}
