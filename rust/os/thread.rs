// SPDX-License-Identifier: GPL-2.0

//! A kernel thread that stops when it is dropped.

use crate::bindings as c;
use kernel::{error::from_err_ptr, prelude::*};

/// # Invariants
///
/// `task` runs, and it alone uses `step`, which came from [`KBox::into_raw`].
pub(crate) struct Thread {
    task: *mut c::task_struct,
    step: *mut Job,
}

struct Job(KBox<dyn FnMut() + Send>);

// SAFETY: `kthread_stop()` may be called from any thread, and the job is `Send`.
unsafe impl Send for Thread {}
// SAFETY: `Thread` has no method that takes `&self`.
unsafe impl Sync for Thread {}

impl Thread {
    /// Calls `step` over and over. Stopping the thread ends its wait for a `Wakeup`.
    pub(crate) fn spawn(step: impl FnMut() + Send + 'static) -> Result<Self> {
        let job = KBox::new(Job(KBox::new(step, GFP_KERNEL)?), GFP_KERNEL)?;
        let step = KBox::into_raw(job);
        // SAFETY: `step` is the `Job` that `run` requires. Only the new thread uses it until `drop`
        // has stopped that thread.
        match from_err_ptr(unsafe { c::shim_kthread_run(Some(Self::run), step.cast()) }) {
            Ok(task) => Ok(Self { task, step }),
            Err(error) => {
                // SAFETY: `step` came from `KBox::into_raw`, and no thread was started to use it.
                drop(unsafe { KBox::from_raw(step) });
                Err(error)
            }
        }
    }

    /// # Safety
    ///
    /// `job` is a [`Job`] that only this kernel thread uses.
    unsafe extern "C" fn run(job: *mut c_void) -> c_int {
        // SAFETY: The caller guarantees a `Job` that only this thread uses. `Thread::drop` frees it
        // only after `kthread_stop()` has returned.
        let job = unsafe { &mut *job.cast::<Job>() };
        while !super::should_stop() {
            (job.0)();
        }
        0
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant `task` is live, as `run` returns only once it is stopped.
        // `kthread_stop()` waits for it to exit, so nothing uses the boxed `step` afterwards.
        unsafe {
            c::shim_kthread_stop(self.task);
            drop(KBox::from_raw(self.step));
        }
    }
}
