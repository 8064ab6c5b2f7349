// SPDX-License-Identifier: GPL-2.0

//! The module's entry points and information.

use crate::error::Result;

pub struct ThisModule;

pub trait Module: Sized + Send + Sync {
    fn init(module: &'static ThisModule) -> Result<Self>;
}

#[macro_export]
macro_rules! module {
    (
        type: $type:ty,
        name: $name:literal,
        description: $description:literal,
        license: $license:literal,
    ) => {
        ::core::arch::global_asm!(
            ".pushsection .modinfo, \"a\"",
            concat!(".asciz \"description=", $description, "\""),
            concat!(".asciz \"license=", $license, "\""),
            ".popsection",
        );

        static mut MODULE: Option<$type> = None;

        #[no_mangle]
        extern "C" fn portable_module_init() -> $crate::ffi::c_int {
            match <$type as $crate::Module>::init(&$crate::ThisModule) {
                Ok(module) => {
                    // SAFETY: Only this function and `portable_module_exit` use `MODULE`. The
                    // module loader calls this one once, and first.
                    unsafe { (&raw mut MODULE).write(Some(module)) };
                    0
                }
                Err(error) => error.to_errno(),
            }
        }

        #[no_mangle]
        extern "C" fn portable_module_exit() {
            // SAFETY: Only this function and `portable_module_init` use `MODULE`. The module loader
            // calls this one once, after the other has returned.
            unsafe { MODULE = None };
        }
    };
}
