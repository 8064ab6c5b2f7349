// SPDX-License-Identifier: MIT OR Apache-2.0

//! What `make schema` writes from the module's tables.

#[rustfmt::skip]
pub(crate) mod accessors;
#[rustfmt::skip]
pub(crate) mod sections;
