// SPDX-License-Identifier: GPL-2.0

//! The part of Rust-for-Linux's `kernel` crate that the module uses, for kernels that lack it.
//!
//! The names and signatures are that crate's, so the module does not know which one it has. All
//! that depends on the kernel's configuration is in `helpers/portable.c`, and every allocation
//! can fail. `scripts/module/compile-rust` builds this.

#![no_std]
#![feature(coerce_unsized, unsize)]

pub mod alloc;
pub mod error;
pub mod init;
mod module;
pub mod print;
pub mod rbtree;
pub mod sync;
pub mod uaccess;

pub use module::{Module, ThisModule};

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod bindings {
    include!(env!("PORTABLE_BINDINGS"));
}

/// C's types, as the kernel's Rust maps them.
#[allow(non_camel_case_types)]
pub mod ffi {
    pub use core::ffi::{
        c_int, c_longlong, c_schar, c_short, c_uchar, c_uint, c_ulonglong, c_ushort, c_void,
    };

    pub type c_char = u8;
    pub type c_long = isize;
    pub type c_ulong = usize;
}

pub mod prelude {
    pub use crate::{
        alloc::{KBox, KVVec, KVec, GFP_KERNEL},
        error::{code::*, Error, Result},
        ffi::*,
        init::PinInit,
        module, pin_init, pr_err, pr_notice, pr_warn, try_pin_init,
        uaccess::UserPtr,
        ThisModule,
    };
    pub use core::pin::Pin;
    pub use macros::pin_data;
}

pub mod transmute {
    /// # Safety
    ///
    /// Any bytes are a valid value of the type.
    pub unsafe trait FromBytes {}
}

pub mod types {
    use core::marker::PhantomData;

    pub type NotThreadSafe = PhantomData<*mut ()>;
    #[allow(non_upper_case_globals)]
    pub const NotThreadSafe: NotThreadSafe = PhantomData;
}

/// No code that can panic is linked: this function does not exist, and `compile-rust` refuses
/// output that still refers to it. These kernels stop on an oops.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    extern "C" {
        fn a_panic_is_reachable() -> !;
    }
    // SAFETY: The call never runs: the function is defined nowhere, and `compile-rust` refuses
    // output that refers to it.
    unsafe { a_panic_is_reachable() }
}
