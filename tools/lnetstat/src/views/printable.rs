// SPDX-License-Identifier: MIT OR Apache-2.0

//! Escapes text from the kernel or a recording, so that it sends no control codes to a terminal.

/// `text` with its control characters escaped.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}
