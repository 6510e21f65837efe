//! Reads the operands of one instruction, as its row of the table describes them.

use crate::token::{Mistake, Token};
use crate::{Definition, Operand, OperandKind, Register};

const REGISTER_NAMES: &str = "registers are t0 to t63, likewise s, v, a and r, and zero, hp, sp, fp, ra, res";

/// An operand as written: labels and messages have no index yet.
pub(crate) enum Written<'a> {
    Ready(Operand),
    Label(Token<'a>),
    Message(String),
}

/// Reads what follows `mnemonic`. Commas between operands are optional.
pub(crate) fn read<'a>(
    definition: &Definition,
    mnemonic: Token<'a>,
    mut rest: &[Token<'a>],
) -> Result<Vec<Written<'a>>, Mistake> {
    let usage = || format!("write `{}`", definition.usage(mnemonic.text));
    let mut operands = Vec::with_capacity(definition.operands.len() + 1);
    for (position, &kind) in definition.operands.iter().enumerate() {
        if position > 0 && rest.first().is_some_and(|token| token.text == ",") {
            rest = &rest[1..];
        }
        let Some(&token) = rest.first() else {
            return Err(mnemonic.mistake(format!("`{}` has too few operands", mnemonic.text)).hint(usage()));
        };
        let used = match kind {
            OperandKind::Memory => memory(rest, &mut operands),
            _ => single(kind, token).map(|operand| operands.push(operand)).map(|()| 1),
        };
        let used =
            used.map_err(|mistake| if mistake.hint.is_none() { mistake.hint(usage()) } else { mistake });
        rest = &rest[used?..];
    }
    match rest.last() {
        None => Ok(operands),
        Some(comma) if comma.text == "," => Err(comma.mistake("nothing follows this comma").hint(usage())),
        Some(extra) => Err(extra.mistake(format!("`{}` has too many operands", mnemonic.text)).hint(usage())),
    }
}

fn single(kind: OperandKind, token: Token) -> Result<Written, Mistake> {
    let register = || Register::named(token.text).map(|register| Written::Ready(Operand::Register(register)));
    let immediate = || token.immediate().map(|value| Written::Ready(Operand::Immediate(value)));
    let label = || token.is_name().then_some(Written::Label(token));
    match kind {
        OperandKind::Dest | OperandKind::Memory => register().ok_or_else(|| no_register(token, "a register")),
        OperandKind::Value | OperandKind::Word | OperandKind::Size => {
            register().or_else(immediate).ok_or_else(|| no_register(token, "a register or a number"))
        }
        OperandKind::Address => immediate().or_else(label).ok_or_else(|| token.expected("a label")),
        OperandKind::Target => {
            register().or_else(immediate).or_else(label).ok_or_else(|| token.expected("a label"))
        }
        OperandKind::Count | OperandKind::LowBit | OperandKind::Width => {
            Ok(Written::Ready(Operand::Immediate(token.count()?.into())))
        }
        OperandKind::Message => token.string().map(Written::Message),
    }
}

fn no_register(token: Token, wanted: &str) -> Mistake {
    if token.is_name() {
        token.mistake(format!("there is no register `{}`", token.text)).hint(REGISTER_NAMES)
    } else {
        token.expected(wanted)
    }
}

/// Reads `offset(register)`, where the offset may be left out, and says how many tokens that took.
fn memory<'a>(tokens: &[Token<'a>], operands: &mut Vec<Written<'a>>) -> Result<usize, Mistake> {
    let offset = tokens[0].immediate();
    let skipped = usize::from(offset.is_some());
    match tokens[skipped..] {
        [Token { text: "(", .. }, base, Token { text: ")", .. }, ..] => {
            operands.push(Written::Ready(Operand::Immediate(offset.unwrap_or(0))));
            operands.push(single(OperandKind::Memory, base)?);
            Ok(skipped + 3)
        }
        _ => Err(tokens[0].mistake("expected an address such as `4(t0)`")),
    }
}
