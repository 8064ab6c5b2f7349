// SPDX-License-Identifier: GPL-2.0

//! Directories, and what can be put in them.

use super::Files;
use crate::{bindings as c, os::Kobject};
use core::{ffi::CStr, marker::PhantomData, ops::Deref};
use kernel::{error::to_result, prelude::*, sync::Arc};

/// A directory, whose key is passed to its files' handlers.
///
/// # Invariants
///
/// `kobject` came from `shim_dir_alloc`, has a `K` for its key, and is in sysfs.
pub(crate) struct Dir<K> {
    kobject: Kobject,
    _files: Option<Arc<Files<K>>>,
}

fn key_of<K>(dir: &Kobject) -> *mut K {
    // SAFETY: `shim_dir_key_offset` is `const` in C, so nothing writes it.
    let offset = unsafe { c::shim_dir_key_offset };
    dir.as_ptr().cast::<u8>().wrapping_add(offset).cast()
}

impl<K: Copy + Send + Sync + 'static> Dir<K> {
    pub(crate) fn new(
        parent: &Kobject,
        name: &CStr,
        key: K,
        files: Option<&Arc<Files<K>>>,
    ) -> Result<Self> {
        const { assert!(align_of::<K>() <= align_of::<u64>()) };
        // SAFETY: `shim_dir_alloc()` returns null or a new reference, which `from_raw` then owns.
        let kobject = unsafe { Kobject::from_raw(c::shim_dir_alloc(size_of::<K>())) };
        let kobject = kobject.ok_or(ENOMEM)?;
        // SAFETY: `shim_dir_alloc()` left `size_of::<K>()` bytes there, aligned as a `u64`. The
        // directory is not in sysfs yet, so nothing else reads them.
        unsafe { key_of::<K>(&kobject).write(key) };
        // SAFETY: `kobject` and `parent` each own a reference, and `name` is a C string.
        to_result(unsafe {
            c::shim_dir_add(kobject.as_ptr(), parent.as_ptr(), name.as_ptr().cast())
        })?;
        let dir = Self {
            kobject,
            _files: files.cloned(),
        };
        if let Some(files) = files {
            // SAFETY: The files' handlers expect a `K`, which is this directory's key. `dir._files`
            // holds a reference to them until `drop` has removed the directory.
            to_result(unsafe { c::shim_files_create(dir.as_ptr(), files.as_ptr()) })?;
        }
        Ok(dir)
    }

    /// Adds files that are removed when the result is dropped.
    pub(crate) fn add(&self, files: &Arc<Files<K>>) -> Result<Group<K>> {
        // SAFETY: The files' handlers expect a `K`, which by the type's invariant is the key. The
        // `Group` holds a reference to them until it has removed them.
        to_result(unsafe { c::shim_files_create(self.as_ptr(), files.as_ptr()) })?;
        Ok(Group {
            dir: self.kobject.clone(),
            files: files.clone(),
        })
    }
}

impl<K> Dir<K> {
    pub(crate) fn key(&self) -> &K {
        // SAFETY: By the type's invariant the kobject has a `K` for its key. The reference in
        // `self.kobject` keeps it live, and nothing writes it after `new`.
        unsafe { &*key_of(&self.kobject) }
    }
}

impl<K> Deref for Dir<K> {
    type Target = Kobject;

    fn deref(&self) -> &Kobject {
        &self.kobject
    }
}

impl<K> Drop for Dir<K> {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant the kobject is in sysfs. `kobject_del()` waits for
        // running handlers, and `_files` is dropped only afterwards.
        unsafe { c::shim_dir_del(self.as_ptr()) };
    }
}

/// Files added to a directory by [`Dir::add`].
pub(crate) struct Group<K> {
    dir: Kobject,
    files: Arc<Files<K>>,
}

impl<K> Drop for Group<K> {
    fn drop(&mut self) {
        // SAFETY: `self.dir` owns a reference to the directory in which `Dir::add` created
        // `self.files`. This waits for running handlers, and `self.files` is dropped only
        // afterwards.
        unsafe { c::shim_files_remove(self.dir.as_ptr(), self.files.as_ptr()) };
    }
}

/// A symbolic link. It does not keep its target alive.
pub(crate) struct Link {
    dir: Kobject,
    /// A C string.
    name: KVec<u8>,
}

impl Link {
    pub(crate) fn new(dir: &Kobject, name: &CStr, target: &Kobject) -> Result<Self> {
        let mut copy = KVec::new();
        copy.extend_from_slice(name.to_bytes_with_nul(), GFP_KERNEL)?;
        // SAFETY: `dir` and `target` each own a reference, and `name` is a C string.
        to_result(unsafe {
            c::shim_link_create(dir.as_ptr(), target.as_ptr(), name.as_ptr().cast())
        })?;
        Ok(Self {
            dir: dir.clone(),
            name: copy,
        })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // SAFETY: `self.dir` owns a reference to the directory in which `new` created the link, and
        // `self.name` ends in a NUL.
        unsafe { c::shim_link_remove(self.dir.as_ptr(), self.name.as_ptr().cast()) };
    }
}

/// Drop this after the last [`Dir`] and before the module unloads. It waits for every kobject's
/// `release()`.
#[derive(Default)]
pub(crate) struct Releases(PhantomData<()>);

impl Drop for Releases {
    fn drop(&mut self) {
        // SAFETY: `shim_wait_for_dir_releases()` only reads a counter and sleeps. `Service` drops
        // this in the module's init or exit function, where sleeping is allowed.
        unsafe { c::shim_wait_for_dir_releases() };
    }
}
