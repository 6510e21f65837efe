//! Writes out the fields, accessors and constructor that a record's components stand for.

use super::Parser;
use super::declaration::Parameters;
use super::tree::{
    Expr, ExprKind, Held, Initialiser, Method, Modifiers, Name, Statement, StatementKind, TypeName, Variable,
};

impl<'s> Parser<'s, '_> {
    pub(super) fn complete_record(&mut self, class: usize, components: Parameters<'s>) {
        let Parameters { all: components, is_variadic } = components;
        let class = &mut self.file.classes[class];
        let copies = |modifiers: fn(Modifiers) -> Modifiers| {
            components.iter().map(move |one| Variable {
                modifiers: modifiers(one.modifiers),
                value: None,
                ..*one
            })
        };
        let fields = copies(|written| Modifiers { is_private: true, is_final: true, ..written });
        class.initialisers.splice(..0, fields.map(|field| Initialiser::Field(field, Held::default())));

        let shape = |one: &Variable<'s>| (one.ty.name.text.rsplit('.').next(), one.ty.dimensions);
        let is_canonical = |method: &Method<'s>| {
            method.result.is_none()
                && (method.is_implied || method.parameters.iter().map(shape).eq(components.iter().map(shape)))
        };
        let written = class.methods.iter().position(is_canonical).map(|at| class.methods.remove(at));
        let is_implied = written.is_none();
        let mut canonical = written.unwrap_or_else(|| implied(None, class.name, Vec::new()));
        if canonical.is_implied {
            canonical.body.get_or_insert_default().extend(components.iter().map(|one| assignment(one.name)));
            let parameters = copies(|_| Modifiers::default()).collect();
            canonical = Method { parameters, is_variadic, is_implied, ..canonical };
        }
        // The checker takes the first constructor for the canonical one.
        class.methods.insert(0, canonical);

        let written =
            class.methods.iter().filter(|method| method.result.is_some() && method.parameters.is_empty());
        let written: rustc_hash::FxHashSet<_> = written.map(|method| method.name.text).collect();
        for &Variable { ty, name, .. } in components.iter().filter(|one| !written.contains(one.name.text)) {
            let body = Statement { kind: StatementKind::Return(Some(field(name))), span: name.span };
            class.methods.push(implied(Some(ty), name, vec![body]));
        }
    }
}

fn implied<'s>(result: Option<TypeName<'s>>, name: Name<'s>, body: Vec<Statement<'s>>) -> Method<'s> {
    Method {
        modifiers: Modifiers::default(),
        result,
        name,
        parameters: Vec::new(),
        is_variadic: false,
        body: Some(body),
        end: name.span,
        damaged: false,
        is_implied: true,
        held: Held::default(),
    }
}

fn at<'s>(name: Name, kind: ExprKind<'s>) -> Expr<'s> {
    Expr { height: kind.height(), kind, span: name.span }
}

/// `this.name`
fn field(name: Name) -> Expr {
    at(name, ExprKind::Member(Box::new(at(name, ExprKind::This)), name))
}

/// `this.name = name;`
fn assignment(name: Name) -> Statement {
    let value = Box::new(at(name, ExprKind::Name(name.text)));
    let assign = at(name, ExprKind::Assign(None, Box::new(field(name)), value));
    Statement { kind: StatementKind::Expr(assign), span: name.span }
}
