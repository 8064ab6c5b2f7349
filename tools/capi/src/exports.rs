// SPDX-License-Identifier: MIT OR Apache-2.0

//! The exported functions.

#![allow(
    unsafe_code,
    reason = "this is the one layer that handles C's pointers"
)]
#![allow(
    clippy::missing_safety_doc,
    reason = "the header states the one contract that all share"
)]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use library::{Closed, Deleted, Filter, Nid, Source};

use crate::constants::*;
use crate::events::Events;
use crate::sample::{Field, Sample};
use crate::status::{Failure, c_string, message, status};

/// A string that ends in NUL and stays valid during the call, or NULL.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: A `Text` that is not NULL is a live C string, and does not outlive the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    fn optional(&self) -> Result<Option<&str>, Failure> {
        let text = self.bytes().map(std::str::from_utf8).transpose();
        text.map_err(|_| Failure::invalid("an argument is not UTF-8"))
    }

    fn required(&self) -> Result<&str, Failure> {
        required(self.optional()?)
    }
}

fn required<T>(argument: Option<T>) -> Result<T, Failure> {
    argument.ok_or_else(|| Failure::invalid("an argument is NULL"))
}

/// Fills in a result, which C may have left uninitialised.
///
/// # Safety
///
/// `out` must be NULL or writable.
unsafe fn give<T>(out: *mut T, make: impl FnOnce() -> Result<T, Failure>) -> c_int {
    status(|| {
        let out = required(ptr::NonNull::new(out))?;
        let value = make()?;
        // SAFETY: `out` is not NULL, so it points to the C caller's variable, which outlives the call.
        unsafe { out.write(value) };
        Ok(0)
    })
}

/// Says why this thread's last failed call failed. The string lives until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_error() -> *const c_char {
    message()
}

/// Reads `objects`, a sum of `LNET_SYSFS_READ_*`, into a new sample.
///
/// `root` is a copy of /sys/module, or NULL for this machine. `peer` is any NID of the one peer to
/// read, and `net` the one net whose peer NIDs to read; either may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_read(
    root: Text,
    objects: u32,
    peer: Text,
    net: Text,
    sample: *mut *mut Sample,
) -> c_int {
    let read = || {
        if objects & !(LNET_SYSFS_READ_ALL | LNET_SYSFS_READ_EVENTS) != 0 {
            return Err(Failure::invalid(format!(
                "{objects:#x} is not a set of objects"
            )));
        }
        let filter = Filter {
            local: objects & LNET_SYSFS_READ_LOCAL != 0,
            peers: objects & LNET_SYSFS_READ_PEERS != 0,
            lnd_peers: objects & LNET_SYSFS_READ_LND_PEERS != 0,
            conns: objects & LNET_SYSFS_READ_CONNS != 0,
            events_after: (objects & LNET_SYSFS_READ_EVENTS != 0).then_some(0),
            peer: peer.optional()?.map(Nid::resolve).transpose()?,
            net: net.optional()?.map(str::parse).transpose()?,
        };
        let source = root.bytes().map_or(Ok(Source::new()), |root| {
            Source::at(OsStr::from_bytes(root))
        })?;
        Ok(Box::into_raw(Box::new(Sample::new(
            source.sample(&filter)?,
        ))))
    };
    // SAFETY: The header asks that pointers be NULL or valid.
    unsafe { give(sample, read) }
}

/// Frees a sample and its strings. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_free(sample: Option<Box<Sample>>) {
    drop(sample);
}

/// The number of records.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_count(sample: Option<&Sample>) -> usize {
    sample.map_or(0, |sample| sample.records().len())
}

/// A line on what the sample lacks, or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_warning(sample: Option<&Sample>, index: usize) -> *const c_char {
    sample.map_or(ptr::null(), |sample| sample.warning(index))
}

/// What a record describes, such as `peer_ni`, or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_object(sample: Option<&Sample>, record: usize) -> *const c_char {
    sample.map_or(ptr::null(), |sample| {
        sample.string(
            sample
                .records()
                .get(record)
                .map(|record| record.schema().name()),
        )
    })
}

/// The kernel module whose tree has a record, such as `ko2iblnd`, or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_module(sample: Option<&Sample>, record: usize) -> *const c_char {
    sample.map_or(ptr::null(), |sample| {
        sample.string(
            sample
                .records()
                .get(record)
                .map(|record| record.schema().module()),
        )
    })
}

/// Gets when the reading began, in nanoseconds of Unix time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_time(sample: Option<&Sample>, time_ns: *mut u64) -> c_int {
    // SAFETY: The header requires that `time_ns` be NULL or point to the caller's `uint64_t`.
    unsafe { give(time_ns, || required(sample)?.time_ns()) }
}

/// Gets the nanoseconds from `before` to `after`, to divide a delta by. Setting the clock does
/// not change it. It is 0 if the samples are in the wrong order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_elapsed(
    before: Option<&Sample>,
    after: Option<&Sample>,
    elapsed_ns: *mut u64,
) -> c_int {
    let elapsed = || required(after)?.elapsed_ns(required(before)?);
    // SAFETY: The header requires that `elapsed_ns` be NULL or point to the caller's `uint64_t`.
    unsafe { give(elapsed_ns, elapsed) }
}

/// Finds the first record, from number `from` on, whose `peer_nid` is `nid`. Records without
/// that field, such as those of `ni`, are found by their `local_nid`.
///
/// `object` is one of `LNET_SYSFS_OBJECT_*`, or NULL for any. `nid` is read as by
/// `lnet_sysfs_nid()`. If there is no such record it gives -ENOENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_find(
    sample: Option<&Sample>,
    object: Text,
    nid: Text,
    from: usize,
    record: *mut usize,
) -> c_int {
    let find = || required(sample)?.find(object.optional()?, Nid::resolve(nid.required()?)?, from);
    // SAFETY: The header requires that `record` be NULL or point to the caller's `size_t`.
    unsafe { give(record, find) }
}

/// Gets a record's field by name. One that is absent gives -ENOENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_get(
    sample: Option<&Sample>,
    record: usize,
    name: Text,
    field: *mut Field,
) -> c_int {
    // SAFETY: The header asks that pointers be NULL or valid.
    unsafe {
        give(field, || {
            required(sample)?.field_named(record, name.required()?)
        })
    }
}

/// Gets a record's field by position, from 0. Past the last it gives -ENOENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_get_at(
    sample: Option<&Sample>,
    record: usize,
    position: usize,
    field: *mut Field,
) -> c_int {
    // SAFETY: The header asks that pointers be NULL or valid.
    unsafe { give(field, || required(sample)?.field(record, position)) }
}

/// Gets how much a counter of a record of `after` has risen since `before`, across wraps and
/// resets. Read both samples with `LNET_SYSFS_READ_LOCAL`, which tells of resets.
///
/// A field that is absent, or whose kind is not `LNET_SYSFS_KIND_COUNTER`, gives -ENOENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_delta(
    before: Option<&Sample>,
    after: Option<&Sample>,
    record: usize,
    name: Text,
    delta: *mut u64,
) -> c_int {
    // SAFETY: The header asks that pointers be NULL or valid.
    unsafe {
        give(delta, || {
            required(after)?.delta(required(before)?, record, name.required()?)
        })
    }
}

/// Starts to follow the module's events, after the one whose `sequence` is `cursor`. With 0 it
/// starts at the oldest that the module has. Sequences restart at 1 when the module is loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_events_open(cursor: u64, events: *mut *mut Events) -> c_int {
    let open = || Ok(Box::into_raw(Box::new(Events::open(cursor)?)));
    // SAFETY: The header requires that `events` be NULL or point to the caller's pointer.
    unsafe { give(events, open) }
}

/// Reads the events after the cursor into a new sample, and moves the cursor past them. It does
/// not wait, so the sample can be empty. Once the module is unloaded it gives -ENODEV.
///
/// Unless `lost` is NULL, it gets how many events were overwritten before they could be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_events_read(
    events: Option<&mut Events>,
    sample: *mut *mut Sample,
    lost: *mut u64,
) -> c_int {
    let read = || {
        let (batch, overwritten) = required(events)?.read()?;
        if let Some(lost) = ptr::NonNull::new(lost) {
            // SAFETY: The header requires that a `lost` that is not NULL point to the caller's
            // `uint64_t`.
            unsafe { lost.write(overwritten) };
        }
        Ok(Box::into_raw(Box::new(batch)))
    };
    // SAFETY: The header requires that `sample` be NULL or point to the caller's pointer.
    unsafe { give(sample, read) }
}

/// Gets the cursor, from which `lnet_sysfs_events_open()` can resume.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_events_cursor(
    events: Option<&Events>,
    cursor: *mut u64,
) -> c_int {
    // SAFETY: The header requires that `cursor` be NULL or point to the caller's `uint64_t`.
    unsafe { give(cursor, || Ok(required(events)?.cursor())) }
}

/// Returns a descriptor that has `POLLPRI` when there is something new since the last
/// `lnet_sysfs_events_read()`. Do not read or close it, and do not ask for `POLLIN`, which it
/// always has. Poll with a timeout: unloading the module wakes nobody.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_events_fd(events: Option<&Events>) -> c_int {
    status(|| Ok(required(events)?.descriptor()))
}

/// Frees `events` and closes its descriptor. Its samples stay valid. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_events_close(events: Option<Box<Events>>) {
    drop(events);
}

/// Reads a NID as `libcfs_str2nid()` does, and writes it as LNet prints it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lnet_sysfs_nid(text: Text, nid: *mut c_char, size: usize) -> c_int {
    status(|| {
        let printed = c_string(&Nid::resolve(text.required()?)?.to_string());
        let length = printed.as_bytes_with_nul().len();
        if nid.is_null() || size < length {
            return Err(Failure::invalid(format!(
                "the NID needs a buffer of {length} bytes"
            )));
        }
        // SAFETY: The caller's buffer has `size` bytes, which is enough, and `printed` is ours.
        unsafe { nid.copy_from_nonoverlapping(printed.as_ptr(), length) };
        Ok(0)
    })
}

/// Zeroes the counters and re-arms the water marks of LNet and of every driver.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_reset() -> c_int {
    status(|| Ok(Source::new().reset().map(|()| 0)?))
}

/// Deletes a list of NIDs from a peer, or with NULL the whole peer, and closes their connections.
///
/// Returns one of `LNET_SYSFS_DELETED_*`. A non-zero `force` deletes a locked primary NID too.
/// With -EOPNOTSUPP or -EREMOTEIO the NIDs are deleted, but an LND left its connections open.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_delete_peer(primary: Text, nids: Text, force: c_int) -> c_int {
    status(|| {
        let primary = Nid::resolve(primary.required()?)?;
        let nids = nids
            .optional()?
            .map(Nid::resolve_list)
            .transpose()?
            .unwrap_or_default();
        let deleted = Source::new().delete_peer(primary, &nids, force != 0)?;
        Ok(match deleted {
            Deleted::All => LNET_SYSFS_DELETED_ALL,
            Deleted::PrimaryKept => LNET_SYSFS_DELETED_PRIMARY_KEPT,
        })
    })
}

/// Closes one connection to `nid`. Returns one of `LNET_SYSFS_CLOSED_*`.
#[unsafe(no_mangle)]
pub extern "C" fn lnet_sysfs_close_connection(nid: Text, id: u64) -> c_int {
    status(|| {
        let nid = Nid::resolve(nid.required()?)?;
        Ok(match Source::new().close_connection(nid, id)? {
            Closed::Alone => LNET_SYSFS_CLOSED_ALONE,
            Closed::WithSiblings(_) => LNET_SYSFS_CLOSED_WITH_SIBLINGS,
        })
    })
}
