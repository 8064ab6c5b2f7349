// SPDX-License-Identifier: GPL-2.0

//! A set of files, shared by all the directories of one kind.

use crate::{bindings as c, os};
use core::{
    ffi::CStr,
    ptr::{self, NonNull},
    slice,
};
use kernel::{prelude::*, sync::Arc};

/// Called with the directory's key, the file's index and a page. Returns the bytes it wrote.
type Handler<K> = Arc<dyn Fn(&K, usize, &mut [u8]) -> Result<usize> + Send + Sync>;

struct File<K> {
    name: &'static CStr,
    mode: u16,
    removes_files: bool,
    index: usize,
    handler: Handler<K>,
}

impl<K> File<K> {
    /// # Safety
    ///
    /// `file` is a `File<K>` in the directory whose key is `key`, and `page` has `size` bytes.
    unsafe extern "C" fn call(
        file: *const c_void,
        key: *const c_void,
        page: *mut u8,
        size: usize,
    ) -> c_long {
        // SAFETY: The caller guarantees a `File<K>` and its directory's key. The active reference
        // that kernfs holds during this call keeps both from being removed and freed.
        let (file, key) = unsafe { (&*file.cast::<Self>(), &*key.cast::<K>()) };
        // SAFETY: The caller guarantees `size` bytes at `page`. For a read they are the open file's
        // zeroed buffer, which seq_file's mutex gives to this call alone. For a write `size` is 0.
        let page = unsafe { slice::from_raw_parts_mut(page, size) };
        (file.handler)(key, file.index, page).map_or_else(
            |error| error.to_errno() as isize,
            |written| written as isize,
        )
    }
}

const ACTION_MODE: u16 = 0o200;

/// Files for directories whose keys are a `K`, while they are being listed.
pub(crate) struct FileList<K>(KVec<File<K>>);

impl<K> FileList<K> {
    pub(crate) fn new() -> Self {
        Self(KVec::new())
    }

    /// Adds read-only files. `show` receives the index that came with the file's name.
    pub(crate) fn values(
        mut self,
        names: impl Iterator<Item = (usize, &'static CStr)>,
        show: impl Fn(&K, usize, &mut [u8]) -> Result<usize> + Send + Sync + 'static,
    ) -> Result<Self> {
        let mode = if os::root_only() { 0o400 } else { 0o444 };
        let handler: Handler<K> = Arc::new(show, GFP_KERNEL)?;
        for (index, name) in names {
            self.push(name, mode, false, index, handler.clone())?;
        }
        Ok(self)
    }

    /// Adds a file that runs `act` on any write by root.
    ///
    /// Set `removes_files` if `act` removes sysfs files, which needs a lockdep class of its own.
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
        let file = File {
            name,
            mode,
            removes_files,
            index,
            handler,
        };
        Ok(self.0.push(file, GFP_KERNEL)?)
    }

    pub(crate) fn finish(self) -> Result<Arc<Files<K>>> {
        // SAFETY: `File::<K>::call` expects a `File<K>` as its context, and the loop below gives
        // each file one before the group is used.
        let group = unsafe { c::shim_files_alloc(self.0.len(), Some(File::<K>::call)) };
        let files = Files {
            group: NonNull::new(group).ok_or(ENOMEM)?,
            files: self.0,
        };
        for (place, file) in files.files.iter().enumerate() {
            let (name, context) = (file.name.as_ptr().cast(), ptr::from_ref(file).cast());
            // SAFETY: `place` is less than the count that `group` was allocated for, and the name
            // is static. `files` owns `file`, and by its invariant never moves it.
            unsafe {
                c::shim_files_set(group, place, name, file.mode, file.removes_files, context)
            };
        }
        Ok(Arc::new(files, GFP_KERNEL)?)
    }
}

/// Add them to, or remove them from, one directory at a time. They give `ENODEV` there meanwhile.
///
/// # Invariants
///
/// `group` points to each of `files`, and none of them changes.
pub(crate) struct Files<K> {
    group: NonNull<c::shim_files>,
    files: KVec<File<K>>,
}

// SAFETY: Any thread may `kfree()` the group, and the handlers are `Send` and `Sync`.
unsafe impl<K> Send for Files<K> {}
// SAFETY: By the type's invariant no file changes, and the handlers are `Sync`. The group's note of
// the directory that is changing is read and written atomically.
unsafe impl<K> Sync for Files<K> {}

impl<K> Files<K> {
    pub(super) fn as_ptr(&self) -> *mut c::shim_files {
        self.group.as_ptr()
    }
}

impl<K> Drop for Files<K> {
    fn drop(&mut self) {
        // SAFETY: Each `Dir` and `Group` holds a reference to `self` until it has removed these
        // files from sysfs, so nothing uses the group now.
        unsafe { c::shim_files_free(self.as_ptr()) };
    }
}
