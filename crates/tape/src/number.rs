//! Reads one value exactly, with no floating point.

use crate::error::Cause;

const SIGNS: [char; 4] = ['+', '-', '−', '–'];

/// Whether a cell is meant as a value, well written or not, and so is no part of a heading.
pub fn is_attempted(text: &str) -> bool {
    let starts_so = text.trim_start_matches('.').starts_with(char::is_numeric) || text.starts_with(SIGNS);
    starts_so || (text.contains(char::is_numeric) && !text.contains(char::is_alphabetic))
}

/// Whether a cell is how some tool writes a missing value, which must not pass for a header.
pub fn is_missing(text: &str) -> bool {
    ["nan", "na", "n/a", "null", "none", "inf", "infinity"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

pub fn unsigned(text: &str) -> &str {
    text.strip_prefix(SIGNS).unwrap_or(text)
}

pub fn is_negative(text: &str) -> bool {
    text.starts_with(SIGNS) && !text.starts_with('+')
}

pub fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits could stand before the first thousands separator of a number.
pub fn is_leading_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && is_digits(digits) && !digits.starts_with('0')
}

/// Whether text could follow a thousands separator. The last group may carry decimals, as in `1,234.00`.
pub fn is_later_group(text: &str) -> bool {
    text.split('.').next().is_some_and(|whole| whole.len() == 3 && is_digits(whole))
}

/// Whether values could be the groups of one number's thousands.
pub fn is_thousands(groups: &[&str]) -> bool {
    is_leading_group(unsigned(groups[0])) && groups[1..].iter().all(|group| is_later_group(group))
}

/// The value in two's complement, cut to `bits`.
pub fn parse(text: &str, bits: u32) -> Result<u64, Cause> {
    let digits = unsigned(text);
    let is_negative = is_negative(text);
    let magnitude = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) if !hex.is_empty() && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            u64::from_str_radix(hex, 16).ok()
        }
        _ if !digits.is_empty() && is_digits(digits) => digits.parse().ok(),
        _ => decimal(digits, text)?,
    };
    let mask = u64::MAX >> (u64::BITS - bits);
    match magnitude {
        Some(magnitude) if is_negative && magnitude <= 1 << (bits - 1) => Ok(magnitude.wrapping_neg() & mask),
        Some(magnitude) if !is_negative && magnitude <= mask => Ok(magnitude),
        _ => Err(Cause::OutOfRange { value: text.into(), bits }),
    }
}

/// A number with a point or an exponent; `None` if it is past 64 bits.
fn decimal(number: &str, text: &str) -> Result<Option<u64>, Cause> {
    let (mantissa, exponent) = match number.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent)),
        None => (number, None),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let power = exponent.map_or(Some(0), power_of_ten);
    let is_sound = is_digits(whole) && is_digits(fraction) && whole.len() + fraction.len() > 0;
    let Some(power) = power.filter(|_| is_sound) else {
        let is_separator = |c: char| matches!(c, ',' | '.' | '\'' | '’' | '_') || c.is_whitespace();
        let is_grouped = number.split(is_separator).all(|group| !group.is_empty() && is_digits(group));
        return Err(if is_grouped { Cause::Grouped(text.into()) } else { Cause::NotANumber(text.into()) });
    };
    if exponent.is_none() && is_leading_group(whole) && fraction == "000" {
        return Err(Cause::AmbiguousPoint(text.into()));
    }
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(Some(0));
    }
    let zeros = power.saturating_add(whole.len() as i64 - significant.len() as i64);
    if zeros < 0 {
        return Err(Cause::NotWhole(text.into()));
    }
    let scale = u32::try_from(zeros).ok().and_then(|zeros| 10_u64.checked_pow(zeros));
    Ok(significant.parse::<u64>().ok().zip(scale).and_then(|(value, scale)| value.checked_mul(scale)))
}

fn power_of_ten(exponent: &str) -> Option<i64> {
    let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let size = (!digits.is_empty() && is_digits(digits)).then(|| digits.parse().unwrap_or(i64::MAX))?;
    Some(if exponent.starts_with('-') { -size } else { size })
}
