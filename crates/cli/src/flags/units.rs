//! Sizes and times, as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use fundu::{CustomDurationParser, CustomTimeUnit, TimeUnit};

/// A size. `K`, `M`, `G` and `T` are binary, as are `KiB` and its kin; `KB` and its kin are decimal. `parse-size` would
/// read `K` and `KB` alike, and refuse `.5G`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub u64);

impl FromStr for Bytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let text = text.trim().to_ascii_lowercase();
            let unit = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
            let number: f64 = text[..text.len() - unit.len()].parse().ok()?;
            let scale = match unit.trim().as_bytes() {
                [] | [b'b'] => 1.0,
                [prefix, rest @ ..] => {
                    let power = b"kmgt".iter().position(|known| known == prefix)? as i32 + 1;
                    match rest {
                        b"" | b"i" | b"ib" => 1024_f64.powi(power),
                        b"b" => 1000_f64.powi(power),
                        _ => return None,
                    }
                }
            };
            Some(number * scale).filter(|bytes| (1.0..u64::MAX as f64).contains(bytes))
        };
        parse().map(|bytes| Self(bytes as u64)).ok_or("write a size above zero, as in 500M, 2GB or 1.5GiB")
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.max(1).ilog2() / 10).min(4);
        let number = format!("{:.1}", self.0 as f64 / (1_u64 << (10 * power)) as f64);
        write!(
            formatter,
            "{} {}",
            number.trim_end_matches(".0"),
            ["B", "KiB", "MiB", "GiB", "TiB"][power as usize]
        )
    }
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const UNITS: [CustomTimeUnit; 4] = [
        CustomTimeUnit::with_default(TimeUnit::MilliSecond, &["ms"]),
        CustomTimeUnit::with_default(TimeUnit::Second, &["s"]),
        CustomTimeUnit::with_default(TimeUnit::Minute, &["m", "min"]),
        CustomTimeUnit::with_default(TimeUnit::Hour, &["h"]),
    ];
    let parser = CustomDurationParser::builder()
        .time_units(&UNITS)
        .allow_time_unit_delimiter()
        .disable_exponent()
        .build();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    let duration = parser.parse(&text).ok().and_then(|time| Duration::try_from(time).ok());
    duration
        .filter(|duration| (0.001..1e9).contains(&duration.as_secs_f64()))
        .ok_or("write a time of a millisecond or more, as in 30s, 5m or 1h")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_people_write_them() {
        for (text, bytes) in
            [("512", 512), ("64k", 65536), ("2MB", 2_000_000), ("1.5 GiB", 3 << 29), (".5G", 1 << 29)]
        {
            assert_eq!(text.parse(), Ok(Bytes(bytes)));
        }
        for text in ["", "0", "-1M", "M", "5X", "5MiBs", "1e3", "99999999999T"] {
            assert!(text.parse::<Bytes>().is_err(), "{text}");
        }
        assert_eq!(Bytes(3 << 29).to_string(), "1.5 GiB");
    }

    #[test]
    fn times_read_as_people_write_them() {
        assert_eq!(duration("1.5m"), Ok(Duration::from_secs(90)));
        for (text, millis) in [
            (".5s", 500),
            ("5.", 5000),
            (" 2 MIN ", 120_000),
            ("1\tH", 3_600_000),
            ("1ms", 1),
            ("2\u{a0}s", 2000),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(duration("2"), Ok(Duration::from_secs(2)));
        assert!(duration("0").is_err() && duration("soon").is_err() && duration("1e3").is_err());
    }
}
