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

// SAFETY: Any thread may stop it, and shared references give access to nothing.
unsafe impl Send for Thread {}
// SAFETY: As above.
unsafe impl Sync for Thread {}

impl Thread {
    /// Calls `step` over and over. Stopping the thread ends its wait for a `Wakeup`.
    pub(crate) fn spawn(step: impl FnMut() + Send + 'static) -> Result<Self> {
        let job = KBox::new(Job(KBox::new(step, GFP_KERNEL)?), GFP_KERNEL)?;
        let step = KBox::into_raw(job);
        // SAFETY: `step` stays valid until `drop` has stopped the thread.
        match from_err_ptr(unsafe { c::shim_kthread_run(Some(Self::run), step.cast()) }) {
            Ok(task) => Ok(Self { task, step }),
            Err(error) => {
                // SAFETY: No thread has it.
                drop(unsafe { KBox::from_raw(step) });
                Err(error)
            }
        }
    }

    /// # Safety
    ///
    /// `job` is a [`Job`] that only this kernel thread uses.
    unsafe extern "C" fn run(job: *mut c_void) -> c_int {
        // SAFETY: `Thread` keeps the job, and touches it only after stopping this thread.
        let job = unsafe { &mut *job.cast::<Job>() };
        while !super::should_stop() {
            (job.0)();
        }
        0
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // SAFETY: `task` runs until it is stopped here, and only then is its job freed.
        unsafe {
            c::shim_kthread_stop(self.task);
            drop(KBox::from_raw(self.step));
        }
    }
}
