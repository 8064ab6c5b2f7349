// SPDX-License-Identifier: GPL-2.0

//! Directories, and what can be put in them.

use super::Files;
use crate::{bindings as c, os::Kobject};
use core::{ffi::CStr, marker::PhantomData, ops::Deref};
use kernel::{error::to_result, prelude::*, sync::Arc};

/// A directory, whose files are told its key.
///
/// # Invariants
///
/// `kobject` came from `shim_dir_alloc`, has a `K` for its key, and is in sysfs.
pub(crate) struct Dir<K> {
    kobject: Kobject,
    _files: Option<Arc<Files<K>>>,
}

fn key_of<K>(dir: &Kobject) -> *mut K {
    // SAFETY: It is a constant.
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
        // SAFETY: The result is null or a new reference.
        let kobject = unsafe { Kobject::adopt(c::shim_dir_alloc(size_of::<K>())) }.ok_or(ENOMEM)?;
        // SAFETY: It has aligned room for the key, and nobody else knows of it yet.
        unsafe { key_of::<K>(&kobject).write(key) };
        // SAFETY: We hold a reference to both kobjects.
        to_result(unsafe {
            c::shim_dir_add(kobject.as_ptr(), parent.as_ptr(), name.as_ptr().cast())
        })?;
        let dir = Self {
            kobject,
            _files: files.cloned(),
        };
        if let Some(files) = files {
            // SAFETY: They expect a `K`, and `dir` keeps them until it has been removed.
            to_result(unsafe { c::shim_files_create(dir.as_ptr(), files.as_ptr()) })?;
        }
        Ok(dir)
    }

    /// Adds files that can be taken away again.
    pub(crate) fn add(&self, files: &Arc<Files<K>>) -> Result<Group<K>> {
        // SAFETY: They expect a `K`, and the result keeps them until they have been removed.
        to_result(unsafe { c::shim_files_create(self.as_ptr(), files.as_ptr()) })?;
        Ok(Group {
            dir: self.kobject.clone(),
            files: files.clone(),
        })
    }
}

impl<K> Dir<K> {
    pub(crate) fn key(&self) -> &K {
        // SAFETY: Our reference keeps the key, which is never written after `new`.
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
        // SAFETY: `new` added it. No handler runs after this.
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
        // SAFETY: `Dir::add` created them there.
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
        // SAFETY: The caller holds a reference to both kobjects.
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
        // SAFETY: `new` created it there.
        unsafe { c::shim_link_remove(self.dir.as_ptr(), self.name.as_ptr().cast()) };
    }
}

/// Drop this after the last [`Dir`] and before the module's code goes.
#[derive(Default)]
pub(crate) struct Releases(PhantomData<()>);

impl Drop for Releases {
    fn drop(&mut self) {
        // SAFETY: Modules unload in process context.
        unsafe { c::shim_wait_for_dir_releases() };
    }
}
