// SPDX-License-Identifier: GPL-2.0

//! A set of files, shared by all the directories of one kind.

use crate::{bindings as c, os};
use core::{ffi::CStr, ptr::null_mut};
use kernel::{bindings as k, prelude::*, sync::Arc};

/// Called with the directory's key, the file's index and a page. Returns the bytes it wrote.
type Handler<K> = Arc<dyn Fn(&K, usize, &mut [u8]) -> Result<usize> + Send + Sync>;

#[repr(C)]
pub(super) struct File<K> {
    attribute: k::attribute,
    index: usize,
    handler: Handler<K>,
}

impl<K> File<K> {
    pub(super) fn is_action(&self) -> bool {
        self.attribute.mode == ACTION_MODE
    }

    pub(super) fn call(&self, key: &K, page: &mut [u8]) -> Result<usize> {
        (self.handler)(key, self.index, page)
    }
}

const ACTION_MODE: u16 = 0o200;

/// Files for directories whose keys are a `K`, while they are being listed.
pub(crate) struct FileList<K>(KVec<File<K>>);

impl<K> FileList<K> {
    pub(crate) fn new() -> Self {
        Self(KVec::new())
    }

    /// Adds read-only files. `show` is told which by its place in `names`.
    pub(crate) fn values(
        mut self,
        names: impl Iterator<Item = &'static CStr>,
        show: impl Fn(&K, usize, &mut [u8]) -> Result<usize> + Send + Sync + 'static,
    ) -> Result<Self> {
        let mode = if os::root_only() { 0o400 } else { 0o444 };
        let handler: Handler<K> = Arc::new(show, GFP_KERNEL)?;
        for (index, name) in names.enumerate() {
            self.push(name, mode, false, index, handler.clone())?;
        }
        Ok(self)
    }

    /// Adds a file that runs `act` on any write by root.
    ///
    /// Lockdep must be told whether that `removes_files`.
    pub(crate) fn action(
        mut self,
        name: &'static CStr,
        removes_files: bool,
        act: impl Fn() -> Result + Send + Sync + 'static,
    ) -> Result<Self> {
        let handler = move |_: &K, _: usize, _: &mut [u8]| act().map(|()| 0);
        self.push(
            name,
            ACTION_MODE,
            removes_files,
            0,
            Arc::new(handler, GFP_KERNEL)?,
        )?;
        Ok(self)
    }

    fn push(
        &mut self,
        name: &'static CStr,
        mode: u16,
        removes_files: bool,
        index: usize,
        handler: Handler<K>,
    ) -> Result {
        let mut attribute = k::attribute::default();
        // SAFETY: `attribute` is writable.
        unsafe { c::shim_attr_init(&mut attribute, removes_files) };
        attribute.name = name.as_ptr().cast();
        attribute.mode = mode;
        Ok(self.0.push(
            File {
                attribute,
                index,
                handler,
            },
            GFP_KERNEL,
        )?)
    }

    pub(crate) fn finish(mut self) -> Result<Arc<Files<K>>> {
        let mut pointers = KVec::new();
        for file in self.0.iter_mut() {
            pointers.push(core::ptr::from_mut(file).cast(), GFP_KERNEL)?;
        }
        pointers.push(null_mut(), GFP_KERNEL)?;
        let mut group = k::attribute_group::default();
        // SAFETY: `shim_group_init` only stores the pointer, which `Files` keeps valid.
        unsafe { c::shim_group_init(&mut group, pointers.as_mut_ptr()) };
        Ok(Arc::new(
            Files {
                group,
                _pointers: pointers,
                _files: self.0,
            },
            GFP_KERNEL,
        )?)
    }
}

/// # Invariants
///
/// `group` lists `_files` through `_pointers`, and none of them changes.
pub(crate) struct Files<K> {
    pub(super) group: k::attribute_group,
    _pointers: KVec<*mut k::attribute>,
    _files: KVec<File<K>>,
}

// SAFETY: It is never written, and the handlers are `Send` and `Sync`.
unsafe impl<K> Send for Files<K> {}
// SAFETY: As above.
unsafe impl<K> Sync for Files<K> {}
