// SPDX-License-Identifier: GPL-2.0

//! Makes sure that a loaded module is the very one that the bindings describe.
//!
//! Lustre's private structs have no version or checksum, and a mismatch would be silent.

use crate::{os::Module, plain::name::Name};
use core::ffi::CStr;
use kernel::prelude::*;

/// `expected` is the GNU build ID of the module's file in the tree that we were built against.
pub(super) fn verify(name: &CStr, module: &Module, expected: &[u8]) -> Result {
    let expected = Name::new(expected.iter().copied());
    let found = module.build_id();
    if found == Some(expected) {
        return Ok(());
    }
    pr_err!(
        "refusing {}: the loaded one is build {}, but this module was made for build {}; \
         rebuild it against the Lustre that is running\n",
        name.to_str().unwrap_or("?"),
        found.as_ref().map_or("(unknown)", Name::as_str),
        expected.as_str(),
    );
    Err(ENOEXEC)
}

/// Nothing else in `lustre` may be called before this has succeeded.
pub(crate) fn verified_lnet() -> Result<Module> {
    let lnet = Module::find(c"lnet").ok_or_else(|| {
        pr_err!("lnet is not loaded as a module\n");
        ENODEV
    })?;
    verify(c"lnet", &lnet, crate::bindings::BUILD_ID_LNET)?;
    Ok(lnet)
}
