//! An interface as JSON, which reads like the method's declaration.

use std::collections::HashSet;

use juliet_diagnostic::{Diagnostic, decode};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_DECIMALS, MAX_DEPTH, MAX_FIELDS, MAX_INTERFACE_BYTES, MAX_TEXT_BYTES};
use crate::names::quoted;
use crate::{Field, Form, Integer, Interface, Parameter, Primitive, Role, Type, json};

const VERSION: u32 = 1;
const ROLES: [(Role, &str); 3] = [(Role::Public, "public"), (Role::Secret, "secret"), (Role::Kept, "kept")];

#[derive(Deserialize)]
struct Versioned {
    juliet_interface: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Method {
    juliet_interface: u32,
    method: String,
    parameters: Vec<Declaration>,
    returns: Option<Declaration>,
}

/// A parameter, a field or the returned value. All that follows `type` speaks of an array's innermost elements.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Declaration {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    #[serde(rename = "type")]
    ty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<(i64, i64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decimals: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    hashed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    constants: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<Declaration>>,
}

impl Interface {
    /// The text that JAL's `.interface` and encrypted files carry.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Method::of(self)).expect("an interface has no map or float")
    }

    /// The same, indented for a reader.
    pub fn to_indented_json(&self) -> String {
        serde_json::to_string_pretty(&Method::of(self)).expect("an interface has no map or float")
    }

    /// Reads either form. Errors call it `file`.
    pub fn from_json(file: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let refusal = |cause: &str| Diagnostic::error(format!("{file}: {cause}"));
        if bytes.len() > MAX_INTERFACE_BYTES {
            return Err(refusal(&format!("an interface may be at most {MAX_INTERFACE_BYTES} bytes long")));
        }
        let text = decode(bytes).map_err(|error| error.in_file(file))?;
        let unreadable = |error| json::diagnose(Some(file), "this is not a sound interface", &error);
        match serde_json::from_str::<Versioned>(&text).map_err(unreadable)?.juliet_interface {
            Some(VERSION) => {}
            Some(other) if other > VERSION => {
                return Err(refusal(&format!(
                    "an interface of version {other} needs a newer version of Juliet"
                )));
            }
            _ => return Err(refusal("this is not an interface, which starts with \"juliet_interface\": 1")),
        }
        let method: Method = serde_json::from_str(&text).map_err(unreadable)?;
        method.check().map_err(|cause| refusal(&format!("this is not a sound interface: {cause}")))
    }
}

impl Method {
    fn of(interface: &Interface) -> Self {
        let parameter = |Parameter { name, role, ty }: &Parameter| Declaration {
            role: ROLES.iter().find(|(known, _)| known == role).map(|&(_, word)| word.into()),
            ..Declaration::of(Some(name), ty)
        };
        Self {
            juliet_interface: VERSION,
            method: interface.name.clone(),
            parameters: interface.parameters.iter().map(parameter).collect(),
            returns: interface.returns.as_ref().map(|ty| Declaration::of(None, ty)),
        }
    }

    fn check(mut self) -> Result<Interface, String> {
        let role = |parameter: &mut Declaration| {
            let word = parameter.role.take();
            let role = ROLES.iter().find(|(_, known)| Some(*known) == word.as_deref());
            role.map(|&(role, _)| role).ok_or("each parameter's role is public, secret or kept")
        };
        let roles: Vec<_> = self.parameters.iter_mut().map(role).collect::<Result<_, _>>()?;
        let parameters = fields(self.parameters, 0)?.into_iter().zip(roles);
        Ok(Interface {
            name: self.method,
            parameters: parameters.map(|(Field { name, ty }, role)| Parameter { name, role, ty }).collect(),
            returns: self.returns.map(|returns| returns.check(0)).transpose()?,
        })
    }
}

impl Declaration {
    fn of(name: Option<&String>, ty: &Type) -> Self {
        let mut declared = Self { name: name.cloned(), ty: ty.to_string(), ..Self::default() };
        match ty {
            Type::Boolean => {}
            &Type::Integer(Integer { primitive, min, max, form }) => {
                declared.range = Some((min, max)).filter(|&range| range != primitive.bounds());
                declared.decimals = matches!(form, Form::Decimals(_)).then(|| form.decimals());
                declared.hashed = form == Form::Hashed;
            }
            Type::Enum { constants, .. } => declared.constants = Some(constants.clone()),
            Type::Text { bytes } => declared.text = Some(*bytes),
            Type::Array(element) => return Self { ty: declared.ty, ..Self::of(name, element) },
            Type::Record { fields, .. } => {
                declared.fields =
                    Some(fields.iter().map(|field| Self::of(Some(&field.name), &field.ty)).collect());
            }
        }
        declared
    }

    /// Takes each part that suits the type, so that any left over is a mistake.
    fn check(mut self, depth: usize) -> Result<Type, String> {
        let written = std::mem::take(&mut self.ty);
        let name = written.trim_end_matches("[]");
        let mut dimensions = (written.len() - name.len()) / 2;
        if depth + dimensions > MAX_DEPTH {
            return Err(format!("arrays and records may be nested at most {MAX_DEPTH} deep"));
        }
        let element = if let Some(declared) = self.fields.take() {
            Type::Record { name: name.into(), fields: fields(declared, depth + dimensions + 1)? }
        } else if let Some(constants) = self.constants.take() {
            check_names(&constants)?;
            Type::Enum { name: name.into(), constants }
        } else if let Some(bytes) = self.text.take_if(|_| name == "byte" && dimensions > 0) {
            if bytes > MAX_TEXT_BYTES {
                return Err(format!("a text may have at most {MAX_TEXT_BYTES} bytes"));
            }
            dimensions -= 1;
            Type::Text { bytes }
        } else if name == "boolean" {
            Type::Boolean
        } else {
            let primitive = Primitive::ALL.into_iter().find(|primitive| primitive.name() == name);
            let unknown = || format!("the type {} needs its fields or its constants", quoted(name));
            Type::Integer(self.take_integer(primitive.ok_or_else(unknown)?)?)
        };
        match self {
            Self {
                name: None, role: None, range: None, decimals: None, hashed: false, text: None, ..
            } if self.constants.is_none() => {
                Ok((0..dimensions).fold(element, |element, _| Type::Array(element.into())))
            }
            _ => Err(format!("a value of type {} has a property that does not suit it", quoted(&written))),
        }
    }

    fn take_integer(&mut self, primitive: Primitive) -> Result<Integer, String> {
        let (least, greatest) = primitive.bounds();
        let (min, max) = self.range.take().unwrap_or((least, greatest));
        if ![least, min, max, greatest].is_sorted() {
            return Err(format!("{min} to {max} is not a range of `{}`", primitive.name()));
        }
        let form = match self.decimals.take() {
            Some(places) if places <= MAX_DECIMALS => Form::Decimals(places),
            Some(_) => return Err(format!("a number may have at most {MAX_DECIMALS} decimals")),
            None if self.hashed && matches!(primitive, Primitive::Int | Primitive::Long) => {
                self.hashed = false;
                Form::Hashed
            }
            None => Form::Whole,
        };
        Ok(Integer { primitive, min, max, form })
    }
}

fn fields(mut declared: Vec<Declaration>, depth: usize) -> Result<Vec<Field>, String> {
    if declared.len() > MAX_FIELDS {
        return Err(format!("a method or a record may have at most {MAX_FIELDS} parameters or fields"));
    }
    let names: Vec<_> = declared.iter_mut().map(|field| field.name.take().unwrap_or_default()).collect();
    check_names(&names)?;
    names.into_iter().zip(declared).map(|(name, field)| Ok(Field { name, ty: field.check(depth)? })).collect()
}

fn check_names(names: &[String]) -> Result<(), String> {
    let mut seen = HashSet::new();
    match names.iter().find(|name| name.is_empty() || !seen.insert(*name)) {
        None => Ok(()),
        Some(name) if name.is_empty() => Err("each parameter, field and constant needs a name".into()),
        Some(name) => Err(format!("the name {} is used twice", quoted(name))),
    }
}
