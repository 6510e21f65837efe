//! Decimal numbers as integers, exactly: no float is involved.

/// Why a text is no multiple of the unit.
pub enum Flaw {
    NotANumber,
    TooManyDecimals,
}

/// More digits than any `long` has.
const MOST_DIGITS: i64 = 20;

/// `text` times 10 to the `decimals`. One that is far outside any `long` gives another that is.
pub fn scaled(text: &str, decimals: u32) -> Result<i128, Flaw> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| Flaw::NotANumber)?;
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = whole.bytes().chain(fraction.bytes());
    if whole.is_empty() && fraction.is_empty() || !digits.clone().all(|digit| digit.is_ascii_digit()) {
        return Err(Flaw::NotANumber);
    }
    let trailing_zeros = digits.clone().rev().take_while(|&digit| digit == b'0').count();
    let significant =
        digits.take(whole.len() + fraction.len() - trailing_zeros).skip_while(|&digit| digit == b'0');
    let shift = i64::from(decimals) + i64::from(exponent) + trailing_zeros as i64 - fraction.len() as i64;
    let magnitude = match significant.clone().count() as i64 {
        0 => 0,
        _ if shift < 0 => return Err(Flaw::TooManyDecimals),
        count if count + shift > MOST_DIGITS => i128::MAX,
        _ => {
            significant.fold(0, |sum, digit| 10 * sum + i128::from(digit - b'0')) * 10_i128.pow(shift as u32)
        }
    };
    Ok(if mantissa.starts_with('-') { -magnitude } else { magnitude })
}

/// `value` over 10 to the `decimals`, with every one of its places.
pub fn written(value: i64, decimals: u32) -> String {
    if decimals == 0 {
        return value.to_string();
    }
    let (sign, magnitude, unit) =
        (if value < 0 { "-" } else { "" }, value.unsigned_abs(), 10_u64.pow(decimals));
    format!("{sign}{}.{:0places$}", magnitude / unit, magnitude % unit, places = decimals as usize)
}
