// SPDX-License-Identifier: GPL-2.0

//! Directories, files and links that go away when they are dropped. Nothing here knows of LNet.
//!
//! Dropping one waits for its readers, so never do it under a lock that they take. Drop what is
//! in a directory before the directory.

mod dir;
mod files;

pub(crate) use crate::os::Kobject;
pub(crate) use dir::{Dir, Group, Link, Releases};
pub(crate) use files::{FileList, Files};
