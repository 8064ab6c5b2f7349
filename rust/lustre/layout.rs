// SPDX-License-Identifier: GPL-2.0

//! Lustre's structs, as a table of offsets that was made for one build of it.
//!
//! `members.rs` lists what we use, and `scripts/module/bind` lays that list out. Here each struct
//! of the list becomes a Rust struct of its entries in the table, under Lustre's own names.

#![allow(non_camel_case_types, non_snake_case)]

mod functions;
pub(super) mod locks;
mod shared;
pub(super) mod types;

pub(super) use functions::{Arguments, Hooked, Views};
pub(crate) use shared::Shared;
pub(super) use shared::{has, part, read, Member, Read, Struct};

use crate::{bindings as c, os::Module, plain::nid::Nid};
use functions::{Argument, IbpKref, PassedNid};
use locks::*;
use types::*;

macro_rules! lustre {
    (
        structs {$(
            $name:ident in $home:ident {$(
                $lock:ident { $($member:ident $(= $($path:ident).+)?: $type:ty),* $(,)? }
            )*}
        )*}
        hooked { $($(#[$mark:ident])? $hook:ident in $hook_home:ident ($($read:ty),*);)* }
        called { $($function:ident in $function_home:ident ($($argument:ty),*);)* }
        constants { $($constant:ident = $value:literal;)* }
    ) => {
        #[repr(C)]
        struct Table {
            $($name: $name,)*
            $($hook: c::shim_member,)*
        }

        $(
            #[repr(C)]
            pub(crate) struct $name {
                whole: c::shim_member,
                $($(pub(super) $member: Member<Self, $type, $lock>,)*)*
            }

            impl Struct for $name {
                #[inline(always)]
                fn members() -> &'static Self {
                    &table().$name
                }
            }

            // SAFETY: `whole.size` is the struct's `sizeof`, which `scripts/module/bind` took from
            // that build of Lustre.
            unsafe impl Element for $name {
                fn size() -> usize {
                    Self::members().whole.size as usize
                }
            }

            impl InPlace for $name {}
        )*

        pub(super) mod hooked {
            use super::*;
            $(
                pub(crate) struct $hook;

                // SAFETY: `entry` is this function's entry in the table, which
                // `scripts/module/bind` sets only if it found these leading arguments.
                unsafe impl Hooked for $hook {
                    const NAME: &'static str = stringify!($hook);
                    const MODULE: &'static str = stringify!($hook_home);
                    type Arguments = ($($read,)*);

                    fn entry() -> &'static c::shim_member {
                        &table().$hook
                    }
                }
            )*
        }

        pub(super) mod called {$(
            pub(crate) mod $function {
                use super::super::*;

                /// The function, if it returns an `R`.
                pub(crate) type Pointer<R> =
                    unsafe extern "C" fn($(<$argument as Argument>::Raw),*) -> R;

                pub(crate) fn find<R>(module: &Module) -> Option<Pointer<R>> {
                    let address = module.symbol(stringify!($function))?.address;
                    // SAFETY: Any address but 0 makes a valid `unsafe fn` pointer, and 0 is `None`.
                    unsafe { core::mem::transmute::<usize, Option<Pointer<R>>>(address) }
                }
            }
        )*}

        $(pub(super) const $constant: u32 = $value;)*
    };
}

include!("layout/members.rs");

// The types that C does not know are zero-sized.
#[allow(improper_ctypes)]
extern "C" {
    static shim_layout: Table;
}

#[inline(always)]
fn table() -> &'static Table {
    // SAFETY: `shim_layout` is `const` in C and made of integers. It is as large as `Table`:
    // `Service::init` checks `is_whole` before anything reads it.
    unsafe { &shim_layout }
}

/// Whether the table was generated from this version of `members.rs`.
pub(crate) fn is_whole() -> bool {
    // SAFETY: `shim_layout_size()` only returns a constant.
    unsafe { c::shim_layout_size() == size_of::<Table>() }
}

/// Whether a gateway with too little health is down, as in 2.15 and 2.16.
pub(super) fn gateway_needs_health() -> bool {
    // SAFETY: `shim_gateway_needs_health()` only returns a constant.
    unsafe { c::shim_gateway_needs_health() }
}

/// Whether a local NI goes down with its health, as from 2.17 on.
pub(super) fn ni_status_follows_health() -> bool {
    // SAFETY: `shim_ni_status_follows_health()` only returns a constant.
    unsafe { c::shim_ni_status_follows_health() }
}
