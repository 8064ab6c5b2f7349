// SPDX-License-Identifier: GPL-2.0

//! Checks that a loaded module is the build that the table of offsets describes.
//!
//! Lustre's private structs have no version or checksum, and a mismatch would be silent.

use super::layout::types::Element;
use crate::{bindings as c, os::Module, plain::name::Name};
use core::ffi::CStr;
use kernel::prelude::*;

macro_rules! strings {
    ($($(#[$doc:meta])* $name:ident = $function:path;)*) => {$(
        $(#[$doc])*
        pub(super) fn $name() -> &'static CStr {
            // SAFETY: Each of these functions of `helpers/layout.c` returns a string literal, which
            // ends in a NUL and lasts as long as this module.
            unsafe { CStr::from_ptr($function().cast()) }
        }
    )*};
}

strings! {
    lnet_id = c::shim_build_id_lnet;
    sock_id = c::shim_build_id_sock;
    /// Empty if that Lustre has no ko2iblnd.
    o2ib_id = c::shim_build_id_o2ib;
    /// 2.16 calls it `in_kernel_ko2iblnd` unless it was built for an external OFED.
    o2ib_name = c::shim_module_name_o2ib;
}

/// `expected` is the GNU build ID of the module that we were built for.
pub(super) fn verify(name: &CStr, module: &Module, expected: &CStr) -> Result {
    let expected = Name::new(expected.to_bytes().iter().copied());
    let found = module.build_id();
    if found == Some(expected) && !expected.as_bytes().is_empty() {
        return Ok(());
    }
    pr_err!(
        "refusing {}: the loaded one is build {}, but this module was made for build {}; \
         rebuild it against the Lustre that is running\n",
        name.to_str().unwrap_or("?"),
        found.as_ref().map_or("(unknown)", Name::as_str),
        match expected.as_str() {
            "" => "(none)",
            id => id,
        },
    );
    Err(ENOEXEC)
}

/// The address of a verified module's global of type `T`.
pub(super) fn global<T: Element>(module: &Module, name: &str) -> Result<usize> {
    let symbol = module.symbol(name).filter(|found| found.size == T::size());
    required(name, symbol.map(|symbol| symbol.address))
}

pub(super) fn required<T>(name: &str, found: Option<T>) -> Result<T> {
    found.ok_or_else(|| {
        pr_err!(
            "leaving a module of Lustre's alone: its symbol {} is missing, or has another size\n",
            name
        );
        ENOEXEC
    })
}
