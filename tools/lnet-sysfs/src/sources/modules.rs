// SPDX-License-Identifier: MIT OR Apache-2.0

//! What `/sys/module` says of which modules are loaded.

use std::path::{Path, PathBuf};

use crate::Error;

pub(crate) const SYS_MODULE: &str = "/sys/module";

/// The tree of `module`, in a directory that is shaped like `/sys/module`.
pub(crate) fn tree_of(modules: &Path, module: &str) -> PathBuf {
    modules.join(module).join("statistics")
}

pub(crate) fn has_tree() -> bool {
    tree_of(Path::new(SYS_MODULE), "lnet").is_dir()
}

/// Why there is no tree although the module is loaded; `None` if it is not.
pub(crate) fn why_no_tree() -> Option<Error> {
    // One that is being loaded or unloaded does not count.
    let is_loaded = |name| {
        std::fs::read(format!("{SYS_MODULE}/{name}/initstate"))
            .is_ok_and(|state| state == b"live\n")
    };
    match (is_loaded("lnet_sysfs"), is_loaded("lnet")) {
        (true, false) => Some(Error::NoLnet),
        (true, true) if !has_tree() => Some(Error::NotAttached),
        _ => None,
    }
}

/// Without sysfs, as in some containers, that is not known.
pub(super) fn is_unloaded() -> bool {
    let modules = Path::new(SYS_MODULE);
    modules.exists() && !modules.join("lnet").exists()
        || matches!(why_no_tree(), Some(Error::NoLnet))
}
