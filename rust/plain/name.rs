// SPDX-License-Identifier: GPL-2.0

//! Short strings that need no allocation.

use super::sink::{Sink, Text};
use core::ffi::CStr;

const CAPACITY: usize = 64;

/// A name of up to 63 bytes, which is enough for any NID. The rest is NULs.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Name([u8; CAPACITY]);

impl Name {
    /// Takes the bytes before the first NUL, or as many of them as fit.
    pub(crate) fn new(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut name = [0; CAPACITY];
        let text = bytes.into_iter().take_while(|&byte| byte != 0);
        for (slot, byte) in name.iter_mut().take(CAPACITY - 1).zip(text) {
            *slot = byte;
        }
        Self(name)
    }

    pub(crate) fn of(text: impl Text) -> Self {
        let mut bytes = [0; CAPACITY];
        text.write(&mut Sink::wire(&mut bytes));
        Self::new(bytes)
    }

    pub(crate) fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.0).unwrap_or_default()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.as_c_str().to_bytes()
    }

    pub(crate) fn as_str(&self) -> &str {
        self.as_c_str().to_str().unwrap_or("?")
    }

    /// Whether it is valid as the name of a directory.
    pub(crate) fn is_file_name(&self) -> bool {
        let bytes = self.as_bytes();
        !matches!(bytes, b"" | b"." | b"..") && !bytes.contains(&b'/')
    }
}

impl Text for Name {
    fn write(self, sink: &mut Sink<'_>) {
        sink.raw(self.as_bytes());
    }
}
