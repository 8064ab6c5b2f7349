// SPDX-License-Identifier: MIT OR Apache-2.0

//! Graphite's plaintext protocol: `prefix.metric.label.value... number time`.

use std::fmt::Write;
use std::time::{SystemTime, UNIX_EPOCH};

use super::family::{Family, Kind};

pub fn parse_prefix(text: &str) -> Result<String, &'static str> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(is_plain);
    if !text.split('.').all(is_word) {
        return Err("expected words of letters, digits, - and _, joined by dots");
    }
    Ok(text.into())
}

pub fn render(families: &[Family], prefix: &str, time: SystemTime) -> String {
    let time = time
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs();
    let mut text = String::new();
    for family in families {
        let suffix = if family.kind == Kind::Counter {
            "_total"
        } else {
            ""
        };
        for (labels, value) in &family.series {
            _ = write!(text, "{prefix}.{}{suffix}", family.name);
            for (name, value) in labels.iter().filter(|(_, value)| !value.is_empty()) {
                _ = write!(text, ".{name}.{}", word(value));
            }
            _ = match family.fraction(*value) {
                Some(value) => writeln!(text, " {value} {time}"),
                None => writeln!(text, " {value} {time}"),
            };
        }
    }
    text
}

/// One step of a path, which Graphite makes a file name and reads in its queries.
pub fn word(text: &str) -> String {
    let plain = |byte| match byte {
        b'@' | b':' => '-',
        _ if is_plain(byte) => byte.into(),
        _ => '_',
    };
    text.bytes().map(plain).collect()
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::views::export::family::label;

    #[test]
    fn a_label_is_one_step_of_the_path() {
        let labels = vec![
            label("nid", "10.0.0.1@o2ib"),
            label("empty", ""),
            label("interface", "a/b 1\n"),
        ];
        let text = render(
            &[Family::gauge("name", "", [(labels, -56)])],
            "site.oss1",
            UNIX_EPOCH + Duration::from_secs(9),
        );
        assert_eq!(
            text,
            "site.oss1.name.nid.10_0_0_1-o2ib.interface.a_b_1_ -56 9\n"
        );
    }

    #[test]
    fn milliseconds_are_written_as_seconds() {
        let family = Family {
            decimals: 3,
            ..Family::single("age_seconds", "", 1250)
        };
        assert_eq!(render(&[family], "a", UNIX_EPOCH), "a.age_seconds 1.25 0\n");
    }

    #[test]
    fn a_prefix_cannot_break_a_line() {
        for prefix in ["", "a..b", "a b", "a\n"] {
            assert!(parse_prefix(prefix).is_err(), "{prefix:?}");
        }
    }
}
