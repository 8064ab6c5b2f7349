// SPDX-License-Identifier: GPL-2.0

//! The files under test, and what they expect at the root of their crate.

// The module uses what these tests do not, and some lints apply only to what a crate exports.
#[allow(dead_code, unfulfilled_lint_expectations)]
#[path = "../../../rust/portable"]
#[macro_use]
mod portable {
    pub mod alloc;
    pub mod error;
    #[macro_use]
    pub mod init;
    pub mod rbtree;
    pub mod sync {
        mod arc;
        pub use arc::Arc;
    }
}
pub use portable::*;
pub use std::ffi;

/// What bindgen makes of `include/portable.h`.
pub mod bindings {
    pub use crate::host::{heap::c::*, links::*};

    macro_rules! errnos {
        ($($name:ident = $number:literal),*) => { $(pub const $name: u32 = $number;)* };
    }

    errnos! { EPERM = 1, ENOENT = 2, ENOEXEC = 8, ENOMEM = 12, EACCES = 13, EFAULT = 14 }
    errnos! { EBUSY = 16, EXDEV = 18, ENODEV = 19, EINVAL = 22, ENOTTY = 25, EOVERFLOW = 75 }
}
