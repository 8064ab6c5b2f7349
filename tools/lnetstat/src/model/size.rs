// SPDX-License-Identifier: MIT OR Apache-2.0

//! Amounts of memory and disk on the command line.

use bytesize::ByteSize;

/// Reads `500MB`, `1.5GiB` or `2G`.
pub fn parse(text: &str) -> Result<u64, &'static str> {
    let text = text.trim();
    let size = text
        .parse::<ByteSize>()
        .ok()
        .filter(|_| text.ends_with(char::is_alphabetic));
    let size = size.ok_or("expected a size with its unit, such as 500MB or 2GiB")?;
    Some(size.as_u64())
        .filter(|bytes| *bytes >= 10_000)
        .ok_or("the smallest size is 10kB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_a_unit() {
        for (text, bytes) in [
            ("500MB", 500_000_000),
            ("2g", 2_000_000_000),
            (" 1.5 GiB", 3 << 29),
            ("64KiB", 65_536),
        ] {
            assert_eq!(parse(text), Ok(bytes), "{text}");
        }
        for text in ["", "100000", "-1G", "1,5G", "G", "0MB", "5m ago"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
