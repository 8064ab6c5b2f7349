// SPDX-License-Identifier: MIT OR Apache-2.0

//! JSON in printable ASCII, so that text from the kernel or a recording cannot steer a terminal.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::{CharEscape, CompactFormatter, Formatter};

/// Writes `value` with no white space.
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, Ascii))?)
}

/// Writes each character outside printable ASCII as `\uXXXX`.
struct Ascii;

impl Formatter for Ascii {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if fragment.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return out.write_all(fragment.as_bytes());
        }
        fragment
            .encode_utf16()
            .try_for_each(|unit| match u8::try_from(unit) {
                Ok(byte @ b' '..=b'~') => out.write_all(&[byte]),
                _ => write!(out, "\\u{unit:04x}"),
            })
    }

    fn write_char_escape<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        let control = match escape {
            CharEscape::Backspace => 0x08,
            CharEscape::Tab => b'\t',
            CharEscape::LineFeed => b'\n',
            CharEscape::FormFeed => 0x0c,
            CharEscape::CarriageReturn => b'\r',
            other => return CompactFormatter.write_char_escape(out, other),
        };
        CompactFormatter.write_char_escape(out, CharEscape::AsciiControl(control))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn quoted(text: &str) -> String {
        let mut out = Vec::new();
        write(&mut out, &text).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn every_escape_but_two_is_a_number() {
        assert_eq!(
            quoted("a/\"\\\x08\t\n\x0c\r\x1b\x7f\u{9b}é\u{1f600}z"),
            r#""a/\"\\\u0008\u0009\u000a\u000c\u000d\u001b\u007f\u009b\u00e9\ud83d\ude00z""#
        );
    }

    proptest! {
        #[test]
        fn any_text_is_printable_and_reads_back(text in prop::collection::vec(any::<char>(), 0..20)) {
            let text = String::from_iter(text);
            let json = quoted(&text);
            prop_assert!(json.bytes().all(|byte| matches!(byte, b' '..=b'~')));
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
