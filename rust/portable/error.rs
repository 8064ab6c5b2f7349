// SPDX-License-Identifier: GPL-2.0

//! Errnos.

use crate::{alloc::AllocError, ffi::c_int};
use core::{convert::Infallible, num::NonZeroI32};

const MAX_ERRNO: c_int = 4095;

/// A negative errno.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct Error(NonZeroI32);

pub type Result<T = (), E = Error> = core::result::Result<T, E>;

pub mod code {
    use super::Error;
    use crate::bindings as c;

    macro_rules! codes {
        ($($name:ident),*) => {$(
            pub const $name: Error = Error::known(c::$name);
        )*};
    }

    codes!(EACCES, EBUSY, EFAULT, EINVAL, ENODEV, ENOENT, ENOEXEC, ENOMEM, ENOTTY);
    codes!(EOVERFLOW, EPERM, EXDEV);
    /// It never reaches user space, so its headers lack it.
    pub const ERESTARTSYS: Error = Error::known(512);
}

impl Error {
    /// Only for constants.
    const fn known(errno: u32) -> Self {
        Self(NonZeroI32::new((errno as c_int).wrapping_neg()).unwrap())
    }

    /// Gives `EINVAL` unless `errno` is a negative errno.
    pub fn from_errno(errno: c_int) -> Self {
        let valid = NonZeroI32::new(errno).filter(|_| (-MAX_ERRNO..0).contains(&errno));
        valid.map_or(code::EINVAL, Self)
    }

    pub fn to_errno(self) -> c_int {
        self.0.get()
    }
}

impl From<AllocError> for Error {
    fn from(_: AllocError) -> Self {
        code::ENOMEM
    }
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

pub fn to_result(status: c_int) -> Result {
    match status {
        0.. => Ok(()),
        _ => Err(Error::from_errno(status)),
    }
}

/// `IS_ERR()` and `PTR_ERR()`.
pub fn from_err_ptr<T>(pointer: *mut T) -> Result<*mut T> {
    match c_int::try_from(pointer as isize) {
        Ok(errno) if (-MAX_ERRNO..0).contains(&errno) => Err(Error::from_errno(errno)),
        _ => Ok(pointer),
    }
}
