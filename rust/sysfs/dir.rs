// SPDX-License-Identifier: GPL-2.0

//! Directories, and what can be put in them.

use super::{files::File, Files, Kobject};
use core::{
    ffi::CStr,
    marker::PhantomData,
    ops::Deref,
    slice,
    sync::atomic::{AtomicUsize, Ordering},
};
use kernel::{
    bindings as k, error::to_result, page::PAGE_SIZE, prelude::*, sync::Arc, types::Opaque,
};

#[repr(C)]
struct Node<K> {
    kobject: Opaque<k::kobject>,
    key: K,
}

/// Nodes that have not been freed yet.
static NODES: AtomicUsize = AtomicUsize::new(0);

/// A directory, whose files are told its key.
///
/// # Invariants
///
/// `kobject` is that of a `Node<K>` and is in sysfs.
pub(crate) struct Dir<K> {
    kobject: Kobject,
    _files: Option<Arc<Files<K>>>,
}

impl<K: Copy + Send + Sync + 'static> Dir<K> {
    const OPERATIONS: &'static k::sysfs_ops = &k::sysfs_ops {
        show: Some(Self::show),
        store: Some(Self::store),
    };
    const TYPE: &'static k::kobj_type = &k::kobj_type {
        release: Some(Self::release),
        sysfs_ops: Self::OPERATIONS,
        // SAFETY: The other members are optional pointers.
        ..unsafe { core::mem::zeroed() }
    };

    pub(crate) fn new(
        parent: &Kobject,
        name: &CStr,
        key: K,
        files: Option<&Arc<Files<K>>>,
    ) -> Result<Self> {
        let node = KBox::into_raw(KBox::new(
            Node {
                kobject: Opaque::zeroed(),
                key,
            },
            GFP_KERNEL,
        )?);
        NODES.fetch_add(1, Ordering::Relaxed);
        // SAFETY: The kobject comes first and is zeroed. From here its references own the node.
        let kobject = unsafe {
            k::kobject_init(node.cast(), Self::TYPE);
            Kobject::adopt(node.cast())
        }
        .ok_or(ENOMEM)?;
        // SAFETY: Both kobjects are live, and the format takes one C string.
        to_result(unsafe {
            k::kobject_add(
                kobject.as_ptr(),
                parent.as_ptr(),
                c"%s".as_ptr().cast(),
                name.as_ptr(),
            )
        })?;
        let dir = Self {
            kobject,
            _files: files.cloned(),
        };
        if let Some(files) = files {
            // SAFETY: They expect a `K`, and `dir` keeps them until it has been removed.
            to_result(unsafe { k::sysfs_create_group(dir.as_ptr(), &files.group) })?;
        }
        Ok(dir)
    }

    /// Adds files that can be taken away again.
    pub(crate) fn add(&self, files: &Arc<Files<K>>) -> Result<Group<K>> {
        // SAFETY: They expect a `K`, and the result keeps them until they have been removed.
        to_result(unsafe { k::sysfs_create_group(self.as_ptr(), &files.group) })?;
        Ok(Group {
            dir: self.kobject.clone(),
            files: files.clone(),
        })
    }

    /// # Safety
    ///
    /// `kobject` is a live `Node<K>`, and `attribute` a live `File<K>`.
    unsafe fn resolve<'a>(
        kobject: *mut k::kobject,
        attribute: *mut k::attribute,
    ) -> (&'a K, &'a File<K>) {
        // SAFETY: By the contract, as each comes first in its struct.
        unsafe { (&(*kobject.cast::<Node<K>>()).key, &*attribute.cast()) }
    }

    /// # Safety
    ///
    /// As for `resolve`, and `page` is a zeroed page.
    unsafe extern "C" fn show(
        kobject: *mut k::kobject,
        attribute: *mut k::attribute,
        page: *mut c_char,
    ) -> isize {
        // SAFETY: By the contract.
        let (key, file) = unsafe { Self::resolve(kobject, attribute) };
        // SAFETY: By the contract.
        let page = unsafe { slice::from_raw_parts_mut(page.cast(), PAGE_SIZE - 1) };
        let result = if file.is_action() {
            Err(EACCES)
        } else {
            file.call(key, page)
        };
        result.map_or_else(
            |error| error.to_errno() as isize,
            |written| written as isize,
        )
    }

    /// # Safety
    ///
    /// As for `resolve`.
    unsafe extern "C" fn store(
        kobject: *mut k::kobject,
        attribute: *mut k::attribute,
        _: *const c_char,
        size: usize,
    ) -> isize {
        // SAFETY: By the contract.
        let (key, file) = unsafe { Self::resolve(kobject, attribute) };
        let result = if file.is_action() {
            file.call(key, &mut [])
        } else {
            Err(EACCES)
        };
        result.map_or_else(|error| error.to_errno() as isize, |_| size as isize)
    }

    /// # Safety
    ///
    /// `kobject` is a `Node<K>` with no references left.
    unsafe extern "C" fn release(kobject: *mut k::kobject) {
        // SAFETY: By the contract, and `new` boxed it.
        drop(unsafe { KBox::from_raw(kobject.cast::<Node<K>>()) });
        NODES.fetch_sub(1, Ordering::Release);
    }
}

impl<K> Dir<K> {
    pub(crate) fn key(&self) -> &K {
        // SAFETY: By the invariant; our reference keeps the node, and its key is never written.
        unsafe { &(*self.kobject.as_ptr().cast::<Node<K>>()).key }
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
        // SAFETY: By the invariant. No handler runs after this.
        unsafe { k::kobject_del(self.as_ptr()) };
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
        unsafe { k::sysfs_remove_group(self.dir.as_ptr(), &self.files.group) };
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
        // SAFETY: Both kobjects are live.
        to_result(unsafe {
            k::sysfs_create_link(dir.as_ptr(), target.as_ptr(), name.as_ptr().cast())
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
        unsafe { k::sysfs_remove_link(self.dir.as_ptr(), self.name.as_ptr().cast()) };
    }
}

/// Drop this after the last [`Dir`] and before the module's code goes.
///
/// `CONFIG_DEBUG_KOBJECT_RELEASE` calls `release` seconds after the last reference is dropped.
#[derive(Default)]
pub(crate) struct Releases(PhantomData<()>);

impl Drop for Releases {
    fn drop(&mut self) {
        let mut pending = NODES.load(Ordering::Acquire) != 0;
        while pending {
            // One more nap after the last, which has yet to return from `release`.
            pending = NODES.load(Ordering::Acquire) != 0;
            // SAFETY: Modules unload in process context.
            unsafe { k::msleep(50) };
        }
    }
}
