// SPDX-License-Identifier: GPL-2.0

//! The kernel's log.

use crate::{bindings as c, ffi::c_int};
use core::fmt::{self, Write};

pub const ERR: u32 = c::PORTABLE_ERR;
pub const WARNING: u32 = c::PORTABLE_WARNING;
pub const NOTICE: u32 = c::PORTABLE_NOTICE;

/// One line, without its newline. What does not fit is cut off.
struct Line {
    bytes: [u8; 400],
    len: usize,
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let text = text.bytes().filter(|&byte| byte != b'\n');
        for (slot, byte) in self.bytes.iter_mut().skip(self.len).zip(text) {
            *slot = byte;
            self.len = self.len.saturating_add(1);
        }
        Ok(())
    }
}

#[inline(never)]
pub fn print(level: u32, message: fmt::Arguments<'_>) {
    let mut line = Line {
        bytes: [0; 400],
        len: 0,
    };
    // `write_str` cannot fail.
    let _ = line.write_fmt(message);
    // SAFETY: `write_str` keeps `line.len` within `line.bytes`, and `portable_print()` reads no
    // more than that many.
    unsafe { c::portable_print(level, line.bytes.as_ptr(), line.len as c_int) };
}

#[macro_export]
macro_rules! pr_err {
    ($($message:tt)*) => { $crate::print::print($crate::print::ERR, format_args!($($message)*)) };
}

#[macro_export]
macro_rules! pr_warn {
    ($($message:tt)*) => {
        $crate::print::print($crate::print::WARNING, format_args!($($message)*))
    };
}

#[macro_export]
macro_rules! pr_notice {
    ($($message:tt)*) => {
        $crate::print::print($crate::print::NOTICE, format_args!($($message)*))
    };
}
