// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes text so that it stays text, in ASCII, for any YAML parser and any terminal.

/// What YAML 1.1 reads as a boolean or as null, in any case.
const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub(super) fn text(out: &mut Vec<u8>, text: &str) {
    if is_nid(text) || is_name(text) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.push(b'"');
    for character in text.chars() {
        let code = u32::from(character);
        match character {
            '"' | '\\' => out.extend([b'\\', character as u8]),
            ' '..='~' => out.push(character as u8),
            '\u{10000}'.. => out.extend(format!("\\U{code:08x}").bytes()),
            _ => out.extend(format!("\\u{code:04x}").bytes()),
        }
    }
    out.push(b'"');
}

/// No number or date has an `@`.
fn is_nid(text: &str) -> bool {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.bytes().any(|byte| byte == b'@')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b':' | b'@'))
}

/// No number or date starts with a letter, except that some parsers take `e5`, `inf` and `nan`.
fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b" _-.()[]".contains(&byte))
        && !RESERVED.iter().any(|word| text.eq_ignore_ascii_case(word))
        && text
            .strip_prefix(['e', 'E'])
            .is_none_or(|exponent| exponent.parse::<i32>().is_err())
        && text.parse::<f64>().is_err()
}
