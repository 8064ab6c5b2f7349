// SPDX-License-Identifier: MIT OR Apache-2.0

//! Shows samples and diagnoses to people and to programs.

pub mod bundle;
pub mod describe;
pub mod doctor;
mod document;
pub mod export;
pub mod fleet;
mod json;
pub mod lctl;
pub mod lnetctl;
mod printable;
mod readable;
pub mod status;
mod table;
pub mod top;
pub mod version;
