// SPDX-License-Identifier: GPL-2.0

//! Writes values as a file's line or in the snapshot's encoding (`docs/dev/snapshot.md`).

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

    /// The one field that is wanted, if this writes a line.
    pub(crate) fn only_field(&self) -> Option<usize> {
        self.line
    }

    #[inline]
    pub(crate) fn raw(&mut self, bytes: &[u8]) {
        put(self.bytes, self.len, bytes);
        self.len = self.len.wrapping_add(bytes.len());
    }

    /// Writes the first `len` of `bytes`, the rest of which are zeroes. It needs no `memcpy()`.
    #[inline(always)]
    pub(crate) fn padded<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        match self.bytes.get_mut(self.len..self.len.wrapping_add(N)) {
            Some(place) => place.copy_from_slice(bytes),
            None => put_start(self.bytes, self.len, bytes, len),
        }
        self.len = self.len.wrapping_add(len);
    }

    /// Writes what `body` writes, after its length in `N` little-endian bytes.
    #[inline]
    pub(crate) fn counted<const N: usize, R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        let prefix = self.len;
        let start = prefix.wrapping_add(N);
        self.len = start;
        let result = body(self);
        let count = self.len.wrapping_sub(start).to_le_bytes();
        put(self.bytes, prefix, count.get(..N).unwrap_or_default());
        result
    }

    /// Encodes the values that `body` gives, even if this writes a line.
    #[inline(always)]
    pub(crate) fn encode(
        &mut self,
        body: impl FnOnce(&mut Encoder<'_>) -> Option<()>,
    ) -> Option<()> {
        self.len = Encoder::run(self.bytes, self.len, body)?;
        Some(())
    }

    pub(crate) fn u32(&mut self, value: impl Into<u32>) {
        self.u64(value.into().into());
    }

    pub(crate) fn i32(&mut self, value: impl Into<i32>) {
        self.i64(value.into().into());
    }

    #[inline(never)]
    pub(crate) fn u64(&mut self, value: u64) {
        match self.line {
            Some(_) => self.text(format_args!("{value}")),
            None => self.len = put_unsigned(self.bytes, self.len, value),
        }
    }

    #[inline(never)]
    pub(crate) fn i64(&mut self, value: i64) {
        match self.line {
            Some(_) => self.text(format_args!("{value}")),
            None => self.u64(zigzag(value)),
        }
    }

    #[inline]
    pub(crate) fn text(&mut self, value: impl Text) {
        if self.line.is_some() {
            value.write(self);
            self.raw(b"\n");
        } else {
            self.counted::<2, _>(|sink| value.write(sink));
        }
    }
}

/// A [`Sink`] that only encodes. No call is given its address, so it stays in registers.
pub(crate) struct Encoder<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Encoder<'_> {
    /// Returns the new length. As `bytes` is an argument, the compiler knows that writing it does
    /// not change the table of Lustre's offsets.
    #[inline(never)]
    fn run(
        bytes: &mut [u8],
        len: usize,
        body: impl FnOnce(&mut Encoder<'_>) -> Option<()>,
    ) -> Option<usize> {
        let mut encoder = Encoder { bytes, len };
        body(&mut encoder).map(|()| encoder.len)
    }

    #[inline(always)]
    pub(crate) fn u32(&mut self, value: impl Into<u32>) {
        self.u64(value.into().into());
    }

    #[inline(always)]
    pub(crate) fn i32(&mut self, value: impl Into<i32>) {
        self.i64(value.into().into());
    }

    /// Most values of a snapshot take one byte.
    #[inline(always)]
    pub(crate) fn u64(&mut self, value: u64) {
        if let Some(slot) = self.bytes.get_mut(self.len) {
            *slot = value as u8;
        }
        self.len = self.len.wrapping_add(1);
        if value >= 0x80 {
            self.len = put_unsigned(self.bytes, self.len.wrapping_sub(1), value);
        }
    }

    #[inline(always)]
    pub(crate) fn i64(&mut self, value: i64) {
        self.u64(zigzag(value));
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, value: impl Text) {
        let mut sink = Sink::wire(self.bytes);
        sink.len = self.len;
        sink.counted::<2, _>(|sink| value.write(sink));
        self.len = sink.len;
    }
}

#[inline(always)]
fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

/// Writes nothing unless all of `bytes` fit.
#[inline(always)]
fn put(buffer: &mut [u8], at: usize, bytes: &[u8]) {
    if let Some(place) = buffer.get_mut(at..at.wrapping_add(bytes.len())) {
        place.copy_from_slice(bytes);
    }
}

#[cold]
#[inline(never)]
fn put_start(buffer: &mut [u8], at: usize, bytes: &[u8], len: usize) {
    put(buffer, at, bytes.get(..len).unwrap_or_default());
}

/// Returns where the value ends, whether or not it fitted.
#[cold]
#[inline(never)]
fn put_unsigned(buffer: &mut [u8], mut at: usize, mut value: u64) -> usize {
    while value >= 0x80 {
        put(buffer, at, &[value as u8 | 0x80]);
        (at, value) = (at.wrapping_add(1), value >> 7);
    }
    put(buffer, at, &[value as u8]);
    at.wrapping_add(1)
}

impl Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.raw(text.as_bytes());
        Ok(())
    }
}

impl Text for &str {
    #[inline]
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

/// Empty if there is none.
impl<T: Text> Text for Option<T> {
    fn write(self, sink: &mut Sink<'_>) {
        if let Some(text) = self {
            text.write(sink);
        }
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
    /// Most lists are empty.
    #[inline(always)]
    fn write(mut self, sink: &mut Sink<'_>) {
        if let Some(first) = self.0.next() {
            write_joined(first, self, sink);
        }
    }
}

#[cold]
#[inline(never)]
fn write_joined<I>(first: I::Item, Joined(others, separator): Joined<I>, sink: &mut Sink<'_>)
where
    I: Iterator,
    I::Item: Text,
{
    first.write(sink);
    for item in others {
        separator.write(sink);
        item.write(sink);
    }
}
