//! Checks what asks for an object's class: `instanceof` and its patterns, casts, and `equals`.

use juliet_diagnostic::Span;

use super::Checker;
use crate::program::{Expr, ExprKind, If, MethodId, Place, Receiver, Statement};
use crate::syntax::tree::{self, ExprKind as Syntax, Name, Operator, Prefix, TypeName};
use crate::types::{ClassId, Type};

fn choose(parts: [Expr; 3], ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Choose(Box::new(parts)), ty, span)
}

fn truth(value: bool, span: Span) -> Expr {
    Expr::number(value.into(), Type::BOOLEAN, span)
}

impl<'a> Checker<'a, '_> {
    fn is_tagged(&mut self, object: Expr, class: ClassId, span: Span) -> Expr {
        Expr::new(
            ExprKind::InstanceOf(Box::new(self.object_of(object)), self.table.tags(class)),
            Type::BOOLEAN,
            span,
        )
    }

    pub(super) fn instance_of(
        &mut self,
        object: &'a tree::Expr<'a>,
        (ty, name): (TypeName<'a>, Option<Name<'a>>),
        span: Span,
    ) -> Expr {
        let (object, ty) = (self.value(object), self.resolve_type(ty));
        let variable = name.map(|name| {
            let variable = self.frame.hidden_local(ty);
            self.frame.patterns.insert(name.span, variable);
            self.frame.new_patterns.push(variable);
            variable
        });
        let Some(class) = ty.declaration().filter(|_| self.table.may_overlap(ty, object.ty)) else {
            if !ty.is_unknown() && !object.ty.is_unknown() {
                let (found, wanted) = (self.table.describe(object.ty), self.table.describe(ty));
                let message = format!("`instanceof` cannot test `{found}` for `{wanted}`");
                self.report.error(span, message, "test an object for one of its subclasses");
            }
            return Expr::unknown(span);
        };
        let Some(variable) = variable else { return self.is_tagged(object, class, span) };
        let (first, again) = self.frame.remember(object);
        let (test, value) =
            (self.is_tagged(first, class, span), self.cast_reference(self.frame.read(again, span), ty, span));
        let bind = Expr::new(ExprKind::Assign(Place::Local(variable), Box::new(value)), ty, span);
        choose([test, bind.then(truth(true, span)), truth(false, span)], Type::BOOLEAN, span)
    }

    /// Brings into scope the variables of the patterns that have matched where `condition` is as given.
    pub(super) fn bind_patterns(&mut self, condition: &'a tree::Expr<'a>, is_true: bool) {
        match &condition.kind {
            _ if self.frame.patterns.is_empty() => {}
            Syntax::InstanceOf(_, pattern) if is_true => {
                if let Some((name, &local)) =
                    pattern.1.and_then(|name| Some((name, self.frame.patterns.get(&name.span)?)))
                {
                    self.bind(name, local);
                }
            }
            Syntax::Prefix(Prefix::Not, inner) => self.bind_patterns(inner, !is_true),
            Syntax::Binary(operator, left, right)
                if *operator == if is_true { Operator::AndAlso } else { Operator::OrElse } =>
            {
                self.bind_patterns(left, is_true);
                self.bind_patterns(right, is_true);
            }
            _ => {}
        }
    }

    /// Checks code that runs only where `condition` is as given.
    pub(super) fn assuming<T>(
        &mut self,
        condition: &'a tree::Expr<'a>,
        is_true: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|checker| {
            checker.bind_patterns(condition, is_true);
            check(checker)
        })
    }

    /// Zeroes the variables of a statement's patterns before it, as the IR has each value written on every path.
    pub(super) fn after_new_patterns(&mut self, first: usize, statement: Statement) -> Statement {
        let variables = self.frame.new_patterns.split_off(first);
        if variables.is_empty() {
            return statement;
        }
        let span = self.table.classes[self.frame.class].syntax.name.span;
        Statement::Block(
            variables.into_iter().map(|local| self.zero(local, span)).chain([statement]).collect(),
        )
    }

    /// A cast between references that may overlap.
    pub(super) fn cast_reference(&mut self, value: Expr, ty: Type, span: Span) -> Expr {
        let Some(class) = ty.declaration().filter(|_| !self.table.converts(value.ty, ty)) else {
            return Expr { ty, span, ..self.coerce(value, ty) };
        };
        let kind = ExprKind::Downcast(Box::new(self.object_of(value)), self.table.tags(class));
        let object = Expr::new(kind, Type::object(class), span);
        if object.ty == ty {
            return object;
        }
        let (first, again) = self.frame.remember(object);
        let is_null = self.binary(Operator::Equal, first, Expr::number(0, Type::NULL, span), span);
        choose([is_null, Expr::number(0, ty, span), self.constant_of(self.frame.read(again, span))], ty, span)
    }

    /// That of `Object`.
    pub(super) fn equals_method(&self) -> Option<MethodId> {
        self.table.overloads(self.table.object?, "equals").pop()
    }

    /// `Objects.equals`
    pub(super) fn are_equal(&mut self, left: Expr, right: Expr, span: Span) -> Expr {
        let (Some(class), Some(equals), Some(_)) =
            (left.ty.class(), self.equals_method(), right.ty.declaration())
        else {
            if left.ty != right.ty && left.ty.is_integer() {
                self.report.unsupported(span, "boxed numbers", "compare them with `==`");
            }
            return self.binary(Operator::Equal, left, right, span);
        };
        let right = self.object_of(right);
        let ((first, left), (second, right)) = (self.frame.remember(left), self.frame.remember(right));
        let method = self.table.dispatcher(class, self.table.implementation(class, equals));
        self.frame.uses.push(method);
        let both = vec![self.frame.read(left, span), self.frame.read(right, span)];
        let call = Expr::new(ExprKind::Call(method, Receiver::FirstArgument, both), Type::BOOLEAN, span);
        let are_same = self.plain(juliet_jal::Operation::Equal, vec![first, second], Type::BOOLEAN, span);
        let is_null = self.binary(
            Operator::Equal,
            self.frame.read(left, span),
            Expr::number(0, Type::NULL, span),
            span,
        );
        choose(
            [are_same, truth(true, span), choose([is_null, truth(false, span), call], Type::BOOLEAN, span)],
            Type::BOOLEAN,
            span,
        )
    }

    /// The `equals` of a record compares its components.
    pub(super) fn equals_body(&mut self, span: Span) -> Vec<Statement> {
        let (class, other) = (self.frame.class, self.frame.hidden_local(self.table.object_type()));
        let require = |condition| {
            let (then, otherwise) =
                (Statement::Block(Vec::new()), Some(Statement::Return(Some(truth(false, span)), span)));
            Statement::If(Box::new(If { condition, then, otherwise }))
        };
        let mut body = vec![require(self.is_tagged(self.frame.read(other, span), class, span))];
        let cast = self.cast_reference(self.frame.read(other, span), Type::object(class), span);
        let (cast, other) = self.frame.remember(cast);
        body.push(Statement::Expr(cast));
        let components = self.table.classes[class].syntax.initialisers.iter().filter_map(|one| one.field());
        for component in components.filter(|field| !field.modifiers.is_static) {
            let id = self.table.classes[class].fields[component.name.text];
            self.use_field(id, component.name.span);
            let (ty, offset) = (self.table.fields[id].ty, self.table.fields[id].offset);
            let read = |object| Expr::new(ExprKind::Read(Place::Field(Box::new(object), offset)), ty, span);
            let same = self.are_equal(read(self.frame.this(span)), read(self.frame.read(other, span)), span);
            if same.ty.is_encrypted() {
                self.report.unsupported(
                    component.name.span,
                    "`equals` on an encrypted component",
                    "compare the components with `==`",
                );
            }
            body.push(require(same));
        }
        body.push(Statement::Return(Some(truth(true, span)), span));
        body
    }
}
