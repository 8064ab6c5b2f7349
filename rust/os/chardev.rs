// SPDX-License-Identifier: GPL-2.0

//! A misc device whose open descriptors pin this module.
//!
//! `kernel::miscdevice` leaves `file_operations.owner` unset, so that closing a descriptor after
//! `rmmod` would run freed code.

use core::ffi::CStr;
use kernel::{
    bindings as k,
    error::to_result,
    prelude::*,
    types::Opaque,
    uaccess::{UserSlice, UserSliceWriter},
};

/// One open descriptor.
pub(crate) trait Session: Sized + Send + Sync {
    type Shared: Send + Sync;

    fn open(shared: &Self::Shared) -> Result<Pin<KBox<Self>>>;
    fn read(&self, out: &mut UserSliceWriter) -> Result;
    fn ioctl(&self, command: u32, argument: UserPtr) -> Result<isize>;
}

#[repr(C)]
struct Registration<S: Session> {
    device: Opaque<k::miscdevice>,
    operations: k::file_operations,
    shared: S::Shared,
}

/// # Invariants
///
/// The device is registered.
pub(crate) struct CharDevice<S: Session>(Pin<KBox<Registration<S>>>);

// SAFETY: Any thread may deregister it, and shared references give access to nothing.
unsafe impl<S: Session> Send for CharDevice<S> {}
// SAFETY: As above.
unsafe impl<S: Session> Sync for CharDevice<S> {}

impl<S: Session> CharDevice<S> {
    /// # Safety
    ///
    /// The result is dropped only when this module unloads, which no open descriptor allows.
    pub(crate) unsafe fn register(
        name: &'static CStr,
        mode: u16,
        shared: S::Shared,
    ) -> Result<Self> {
        let operations = k::file_operations {
            owner: super::this_module(),
            open: Some(Self::open),
            release: Some(Self::release),
            read: Some(Self::read),
            unlocked_ioctl: Some(Self::ioctl),
            compat_ioctl: Some(Self::ioctl),
            ..Default::default()
        };
        let registration = Registration {
            device: Opaque::zeroed(),
            operations,
            shared,
        };
        let registration = KBox::pin(registration, GFP_KERNEL)?;
        let device = registration.device.get();
        // SAFETY: `device` is zeroed, and pinned with the operations until `drop`.
        to_result(unsafe {
            (*device).minor = k::MISC_DYNAMIC_MINOR as c_int;
            (*device).name = name.as_ptr().cast();
            (*device).mode = mode;
            (*device).fops = &registration.operations;
            k::misc_register(device)
        })?;
        Ok(Self(registration))
    }

    /// # Safety
    ///
    /// `file` is being opened, and the misc core has put our device in its private data.
    unsafe extern "C" fn open(inode: *mut k::inode, file: *mut k::file) -> c_int {
        // SAFETY: By the contract, as the device comes first.
        let registration = unsafe { &*(*file).private_data.cast::<Registration<S>>() };
        match S::open(&registration.shared) {
            // SAFETY: By the contract. The session is never moved out of its box.
            Ok(session) => unsafe {
                (*file).private_data = KBox::into_raw(Pin::into_inner_unchecked(session)).cast();
                k::stream_open(inode, file)
            },
            Err(error) => error.to_errno(),
        }
    }

    /// # Safety
    ///
    /// `file` went through `open`, and this is its last use.
    unsafe extern "C" fn release(_: *mut k::inode, file: *mut k::file) -> c_int {
        // SAFETY: By the contract.
        drop(unsafe { KBox::from_raw((*file).private_data.cast::<S>()) });
        0
    }

    /// # Safety
    ///
    /// `file` went through `open`.
    unsafe extern "C" fn read(
        file: *mut k::file,
        to: *mut c_char,
        size: usize,
        _: *mut k::loff_t,
    ) -> isize {
        // SAFETY: By the contract.
        let session = unsafe { &*(*file).private_data.cast::<S>() };
        let mut out = UserSlice::new(UserPtr::from_ptr(to.cast()), size).writer();
        match (session.read(&mut out), size.saturating_sub(out.len())) {
            (Err(error), 0) => error.to_errno() as isize,
            (_, copied) => copied as isize,
        }
    }

    /// # Safety
    ///
    /// `file` went through `open`.
    unsafe extern "C" fn ioctl(file: *mut k::file, command: c_uint, argument: c_ulong) -> c_long {
        // SAFETY: By the contract.
        let session = unsafe { &*(*file).private_data.cast::<S>() };
        let result = session.ioctl(command, UserPtr::from_addr(argument));
        result.unwrap_or_else(|error| error.to_errno() as isize)
    }
}

impl<S: Session> Drop for CharDevice<S> {
    fn drop(&mut self) {
        // SAFETY: By the invariant.
        unsafe { k::misc_deregister(self.0.device.get()) };
    }
}
