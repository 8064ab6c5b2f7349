// SPDX-License-Identifier: MIT OR Apache-2.0

//! A child process that makes the ioctls.
//!
//! Each waits for `ln_api_mutex`, and no signal ends that wait. A thread that is stuck there would
//! keep this process from exiting and its pipes from closing.

#![allow(unsafe_code, reason = "std has no fork() and no shared memory")]

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;
use std::{ptr, slice, thread};

use rustix::io::Errno;
use rustix::mm::{self, MapFlags, ProtFlags};
use rustix::net::SendFlags;

/// Enough for the list of a million peers. Only the pages that are used take memory.
const SHARED_BYTES: usize = 16 << 20;
/// Each slot starts with the errno of its call, and the argument is aligned after that.
const ERRNO_BYTES: usize = 8;

/// An ioctl's number, the length of a slot, and how many slots there are.
type Batch = [u32; 3];

pub(super) struct Helper {
    shared: Shared,
    socket: UnixStream,
    pid: libc::pid_t,
    /// It has not answered, so it may still write to `shared`.
    is_busy: bool,
}

/// `SHARED_BYTES` at the same address in both processes, so that an argument can point into them.
struct Shared(*mut u8);

impl Helper {
    /// `limit` is how long each [`call`](Self::call) may take.
    pub(super) fn start(device: File, limit: Duration) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(limit))?;
        let shared = Shared::new()?;
        let kept = [theirs.as_raw_fd(), device.as_raw_fd()];
        let mut others = Vec::new();
        for entry in fs::read_dir("/proc/self/fd")? {
            others.extend(entry?.file_name().to_string_lossy().parse::<RawFd>());
        }
        others.retain(|fd| !kept.contains(fd));

        // SAFETY: The child runs only `serve()`, which takes no lock of this process's and never returns.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: This is the child, and `shared` is mapped in it as it was before the fork.
            0 => unsafe { serve(kept, &others, shared.0) },
            pid => Ok(Self {
                shared,
                socket,
                pid,
                is_busy: false,
            }),
        }
    }

    /// Makes the ioctl `count` times, each with `length` zeroed bytes that `fill` has been given.
    /// Gives each call's result and its bytes. The time limit gives [`ErrorKind::TimedOut`].
    pub(super) fn call(
        &mut self,
        number: u32,
        length: usize,
        count: usize,
        mut fill: impl FnMut(usize, &mut [u8]),
    ) -> io::Result<impl Iterator<Item = (Result<(), Errno>, &[u8])>> {
        let stride = ERRNO_BYTES + length.next_multiple_of(ERRNO_BYTES);
        let used = stride
            .checked_mul(count)
            .filter(|used| *used <= SHARED_BYTES);
        let used = used.ok_or(Errno::TOOBIG)?;
        let slots = self.slots(used)?;
        slots.fill(0);
        for (index, slot) in slots.chunks_exact_mut(stride).enumerate() {
            fill(index, &mut slot[ERRNO_BYTES..][..length]);
        }

        let batch: Batch = [number, stride as u32, count as u32];
        self.is_busy = true;
        rustix::net::send(
            &self.socket,
            batch.map(u32::to_ne_bytes).as_flattened(),
            SendFlags::NOSIGNAL,
        )?;
        self.socket
            .read_exact(&mut [0])
            .map_err(|error| match error.kind() {
                ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
                _ => error,
            })?;
        self.is_busy = false;

        Ok(self.slots(used)?.chunks_exact(stride).map(move |slot| {
            let result = match i32::from_ne_bytes([slot[0], slot[1], slot[2], slot[3]]) {
                0 => Ok(()),
                errno => Err(Errno::from_raw_os_error(errno)),
            };
            (result, &slot[ERRNO_BYTES..][..length])
        }))
    }

    fn slots(&mut self, used: usize) -> io::Result<&mut [u8]> {
        if self.is_busy {
            return Err(ErrorKind::TimedOut.into());
        }
        // SAFETY: `self.shared` keeps the mapping. The child writes to it only while `is_busy` is set,
        // which cannot happen while `self` is borrowed.
        Ok(&mut unsafe { slice::from_raw_parts_mut(self.shared.0, SHARED_BYTES) }[..used])
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let Some(pid) = rustix::process::Pid::from_raw(self.pid) else {
            return;
        };
        let reap = move || {
            _ = rustix::io::retry_on_intr(|| {
                rustix::process::waitpid(Some(pid), rustix::process::WaitOptions::empty())
            });
        };
        _ = self.socket.shutdown(Shutdown::Both);
        if self.is_busy {
            _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
            _ = thread::Builder::new().spawn(reap);
        } else {
            reap();
        }
    }
}

impl Shared {
    fn new() -> io::Result<Self> {
        let (access, flags) = (
            ProtFlags::READ | ProtFlags::WRITE,
            MapFlags::SHARED | MapFlags::NORESERVE,
        );
        // SAFETY: The kernel chooses the address, so no other mapping is replaced.
        let start = unsafe { mm::mmap_anonymous(ptr::null_mut(), SHARED_BYTES, access, flags) }?;
        Ok(Self(start.cast()))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: `new()` made this mapping, and every slice of it borrowed the owner of `self`.
        _ = unsafe { mm::munmap(self.0.cast(), SHARED_BYTES) };
    }
}

/// Makes each batch of calls until the socket closes.
///
/// It holds a lock on the device meanwhile. While LNet hangs, the helpers of later samples wait for
/// that lock, where they can be killed, so a node has one stuck process at most.
///
/// # Safety
///
/// Only for the child of a fork, with `shared` the start of a [`Shared`].
unsafe fn serve([socket, device]: [RawFd; 2], others: &[RawFd], shared: *mut u8) -> ! {
    let mut batch: Batch = [0; 3];
    // SAFETY: These are system calls, which a child may make whatever locks its parent's threads held.
    // Nothing here uses `others` again. `call()` has checked that the batch lies within `shared`, and
    // holds no slice of it until it has read the answer.
    unsafe {
        others.iter().for_each(|fd| _ = libc::close(*fd));
        // Out of the terminal's reach, so that ^Z cannot stop it while it has the lock.
        libc::setsid();
        libc::prctl(libc::PR_SET_NAME, c"lnet_ioctl".as_ptr());
        let size = size_of::<Batch>();
        while libc::read(socket, batch.as_mut_ptr().cast(), size) == size as isize {
            let [number, stride, count] = batch;
            libc::flock(device, libc::LOCK_EX);
            for index in 0..count as usize {
                let slot = shared.add(index * stride as usize);
                if libc::ioctl(device, number as _, slot.add(ERRNO_BYTES)) < 0 {
                    slot.cast::<i32>().write(*libc::__errno_location());
                }
            }
            libc::flock(device, libc::LOCK_UN);
            libc::send(socket, [0u8].as_ptr().cast(), 1, libc::MSG_NOSIGNAL);
        }
        libc::_exit(0)
    }
}
