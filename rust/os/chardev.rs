// SPDX-License-Identifier: GPL-2.0

//! A misc device whose open descriptors pin this module.
//!
//! `kernel::miscdevice` leaves `file_operations.owner` unset, so that closing a descriptor after
//! `rmmod` would run freed code.

use crate::bindings as c;
use core::ffi::CStr;
use kernel::{
    error::from_err_ptr,
    prelude::*,
    uaccess::{UserSlice, UserSliceWriter},
};

/// One open descriptor. It can outlive its [`CharDevice`].
pub(crate) trait Session: Sized + Send + Sync + 'static {
    type Shared: Send + Sync;

    fn open(shared: &Self::Shared) -> Result<Pin<KBox<Self>>>;
    fn read(&self, out: &mut UserSliceWriter) -> Result;
    fn ioctl(&self, command: u32, argument: UserPtr) -> Result<isize>;
}

/// # Invariants
///
/// `device` is registered, with a pointer to `_shared`.
pub(crate) struct CharDevice<S: Session> {
    device: *mut c::shim_device,
    _shared: Pin<KBox<S::Shared>>,
}

// SAFETY: `misc_deregister()` may be called from any thread, and `S::Shared` is `Send`.
unsafe impl<S: Session> Send for CharDevice<S> {}
// SAFETY: `CharDevice` has no method that takes `&self`.
unsafe impl<S: Session> Sync for CharDevice<S> {}

impl<S: Session> CharDevice<S> {
    const OPERATIONS: &'static c::shim_device_ops = &c::shim_device_ops {
        open: Some(Self::open),
        release: Some(Self::release),
        read: Some(Self::read),
        ioctl: Some(Self::ioctl),
    };

    pub(crate) fn register(name: &'static CStr, mode: u16, shared: S::Shared) -> Result<Self> {
        let shared = KBox::pin(shared, GFP_KERNEL)?;
        let context: *const S::Shared = &*shared;
        // SAFETY: The name and the operations are static, and the result owns `shared` until `drop`
        // has deregistered the device.
        let device = from_err_ptr(unsafe {
            c::shim_device_register(name.as_ptr().cast(), mode, Self::OPERATIONS, context.cast())
        })?;
        Ok(Self {
            device,
            _shared: shared,
        })
    }

    /// # Safety
    ///
    /// `shared` is that of a registered device, and `session` is writable.
    unsafe extern "C" fn open(shared: *const c_void, session: *mut *mut c_void) -> c_int {
        // SAFETY: The caller guarantees that `shared` is a registered device's. The misc core holds
        // `misc_mtx` around this call, so `drop` cannot deregister the device and free it.
        match S::open(unsafe { &*shared.cast() }) {
            Ok(opened) => {
                // SAFETY: The caller guarantees that `session` is writable. The value stays pinned:
                // only `release` takes the box back, and it drops the value in place.
                unsafe { *session = KBox::into_raw(Pin::into_inner_unchecked(opened)).cast() };
                0
            }
            Err(error) => error.to_errno(),
        }
    }

    /// # Safety
    ///
    /// `session` came from `open`, and this is its last use.
    unsafe extern "C" fn release(session: *mut c_void) {
        // SAFETY: The caller guarantees that `session` is the box that `open` leaked, and that this
        // is its last use.
        drop(unsafe { KBox::from_raw(session.cast::<S>()) });
    }

    /// # Safety
    ///
    /// `session` came from `open`.
    unsafe extern "C" fn read(session: *mut c_void, to: c_ulong, size: usize) -> c_long {
        // SAFETY: The caller guarantees that `session` came from `open`. The system call holds a
        // reference to the file, so `release` cannot run.
        let session = unsafe { &*session.cast::<S>() };
        let mut out = UserSlice::new(UserPtr::from_addr(to), size).writer();
        match (session.read(&mut out), size.saturating_sub(out.len())) {
            (Err(error), 0) => error.to_errno() as isize,
            (_, copied) => copied as isize,
        }
    }

    /// # Safety
    ///
    /// `session` came from `open`.
    unsafe extern "C" fn ioctl(session: *mut c_void, command: c_uint, argument: c_ulong) -> c_long {
        // SAFETY: The caller guarantees that `session` came from `open`. The system call holds a
        // reference to the file, so `release` cannot run.
        let session = unsafe { &*session.cast::<S>() };
        let result = session.ioctl(command, UserPtr::from_addr(argument));
        result.unwrap_or_else(|error| error.to_errno() as isize)
    }
}

impl<S: Session> Drop for CharDevice<S> {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant `device` is registered, and it is not used again.
        unsafe { c::shim_device_deregister(self.device) };
    }
}
