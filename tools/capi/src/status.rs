// SPDX-License-Identifier: MIT OR Apache-2.0

//! Errors as C knows them: a negative errno, and a message for each thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use library::Error;
use rustix::io::Errno;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

pub(crate) struct Failure(Errno, String);

impl Failure {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self(Errno::INVAL, message.into())
    }

    pub(crate) fn absent(message: String) -> Self {
        Self(Errno::NOENT, message)
    }

    pub(crate) fn out_of_range(message: &str) -> Self {
        Self(Errno::RANGE, message.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let errno = match &error {
            Error::BadNid { .. } | Error::BadNet { .. } | Error::NotPrimary { .. } => Errno::INVAL,
            Error::NeedsModule(_) | Error::NoSource(_) => Errno::NODEV,
            Error::NoLnet | Error::NotAttached | Error::NoIoctls => Errno::NODEV,
            Error::NoAnswer(_) => Errno::TIMEDOUT,
            Error::NoTree(_) | Error::NoSuchPeer(_) | Error::NoSuchConn(_) => Errno::NOENT,
            Error::ForeignNid { .. } | Error::ForeignConn { .. } => Errno::XDEV,
            Error::NotPermitted(_) => Errno::PERM,
            Error::NotConfigured => Errno::NETDOWN,
            Error::Gateway(_) => Errno::BUSY,
            Error::NotClosed {
                unsupported: true, ..
            } => Errno::OPNOTSUPP,
            Error::NotClosed { .. } => Errno::REMOTEIO,
            Error::Io { cause, .. } => Errno::from_io_error(cause).unwrap_or(Errno::IO),
            _ => Errno::IO,
        };
        Self(errno, error.to_string())
    }
}

/// Runs the body of an exported function. No panic crosses into C.
pub(crate) fn status(body: impl FnOnce() -> Result<c_int, Failure>) -> c_int {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let outcome =
        outcome.unwrap_or_else(|_| Err(Failure(Errno::IO, "the library has a bug".into())));
    outcome.unwrap_or_else(|Failure(errno, message)| {
        MESSAGE.set(c_string(&message));
        -errno.raw_os_error()
    })
}

pub(crate) fn message() -> *const c_char {
    MESSAGE.with_borrow(|message| message.as_ptr())
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}
