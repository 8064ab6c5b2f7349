// SPDX-License-Identifier: GPL-2.0

//! Writes values as a file's line or in the snapshot's encoding (`docs/snapshot.md`).

use core::fmt::{self, Write};

/// Where a table's values go. It never fails: it counts what did not fit.
pub(crate) struct Sink<'a> {
    bytes: &'a mut [u8],
    len: usize,
    /// The one field to write as a line; without it all are encoded.
    line: Option<usize>,
}

/// A value that is a word or a list.
pub(crate) trait Text {
    fn write(self, sink: &mut Sink<'_>);
}

/// The items of an iterator with a separator between them.
pub(crate) struct Joined<I>(pub(crate) I, pub(crate) &'static str);

impl<'a> Sink<'a> {
    pub(crate) fn wire(bytes: &'a mut [u8]) -> Self {
        Self {
            bytes,
            len: 0,
            line: None,
        }
    }

    pub(crate) fn line(bytes: &'a mut [u8], field: usize) -> Self {
        Self {
            bytes,
            len: 0,
            line: Some(field),
        }
    }

    /// The number of bytes written, if they all fitted.
    pub(crate) fn written(&self) -> Option<usize> {
        (self.len <= self.bytes.len()).then_some(self.len)
    }

    pub(crate) fn wants(&self, field: usize) -> bool {
        self.line.map_or(true, |only| only == field)
    }

    pub(crate) fn raw(&mut self, bytes: &[u8]) {
        self.put(self.len, bytes);
        self.len = self.len.saturating_add(bytes.len());
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(self.len) {
            *slot = byte;
        }
        self.len = self.len.saturating_add(1);
    }

    fn put(&mut self, at: usize, bytes: &[u8]) {
        let rest = self.bytes.get_mut(at..).unwrap_or_default();
        if let Some(place) = rest.get_mut(..bytes.len()) {
            place.copy_from_slice(bytes);
        }
    }

    /// Writes what `body` writes, after its length in `N` little-endian bytes.
    pub(crate) fn counted<const N: usize, R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let prefix = self.len;
        self.raw(&[0; N]);
        let start = self.len;
        let result = body(self);
        let count = self.len.saturating_sub(start).to_le_bytes();
        self.put(prefix, count.get(..N).unwrap_or_default());
        result
    }

    #[inline]
    pub(crate) fn u32(&mut self, value: impl Into<u32>) {
        self.u64(value.into().into());
    }

    #[inline]
    pub(crate) fn i32(&mut self, value: impl Into<i32>) {
        self.i64(value.into().into());
    }

    /// Most values of a snapshot take one byte.
    #[inline(always)]
    pub(crate) fn u64(&mut self, value: u64) {
        match (self.line, value) {
            (None, ..0x80) => self.byte(value as u8),
            _ => self.any_u64(value),
        }
    }

    #[inline(never)]
    fn any_u64(&mut self, mut value: u64) {
        if self.line.is_some() {
            return self.text(format_args!("{value}"));
        }
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    pub(crate) fn i64(&mut self, value: i64) {
        if self.line.is_some() {
            return self.text(format_args!("{value}"));
        }
        self.u64(((value << 1) ^ (value >> 63)) as u64);
    }

    pub(crate) fn text(&mut self, value: impl Text) {
        if self.line.is_some() {
            value.write(self);
            self.byte(b'\n');
        } else {
            self.counted::<2, _>(|sink| value.write(sink));
        }
    }
}

impl Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.raw(text.as_bytes());
        Ok(())
    }
}

impl Text for &str {
    fn write(self, sink: &mut Sink<'_>) {
        sink.raw(self.as_bytes());
    }
}

impl Text for fmt::Arguments<'_> {
    fn write(self, sink: &mut Sink<'_>) {
        // `write_str` cannot fail.
        let _ = sink.write_fmt(self);
    }
}

impl Text for u64 {
    fn write(self, sink: &mut Sink<'_>) {
        format_args!("{self}").write(sink);
    }
}

impl<I> Text for Joined<I>
where
    I: Iterator,
    I::Item: Text,
{
    fn write(self, sink: &mut Sink<'_>) {
        for (index, item) in self.0.enumerate() {
            if index > 0 {
                self.1.write(sink);
            }
            item.write(sink);
        }
    }
}
