// SPDX-License-Identifier: GPL-2.0

//! The one procedural macro of `kernel.rs`.

extern crate proc_macro;

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

/// Takes `#[pin]` off a struct's fields. The build with the kernel's own crate checks the pinning.
#[proc_macro_attribute]
pub fn pin_data(_: TokenStream, item: TokenStream) -> TokenStream {
    let strip = |token| match token {
        TokenTree::Group(fields) if fields.delimiter() == Delimiter::Brace => {
            Group::new(Delimiter::Brace, without_pin(fields.stream())).into()
        }
        other => other,
    };
    item.into_iter().map(strip).collect()
}

fn without_pin(fields: TokenStream) -> TokenStream {
    let mut kept = Vec::new();
    for token in fields {
        if token.to_string() == "[pin]" {
            // The `#` before it.
            kept.pop();
        } else {
            kept.push(token);
        }
    }
    kept.into_iter().collect()
}
