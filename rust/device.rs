// SPDX-License-Identifier: GPL-2.0

//! `/dev/lnet_sysfs`: the snapshot, and the disconnects.

mod chunk;
mod request;
mod schema;
mod stream;

use crate::{
    bindings as c,
    lustre::{
        delete::{self, Deleted},
        lnd::LNDS,
    },
    os::{self, Session},
    plain::nid::Nid,
    state::State,
};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use kernel::{
    new_mutex,
    prelude::*,
    sync::{Arc, Mutex},
    uaccess::UserSliceWriter,
};
use request::{Request, Selection};
use stream::Stream;

/// The limit for all unprivileged users together, as each descriptor has buffers of its own.
const UNPRIVILEGED_DESCRIPTORS: usize = 128;

static UNPRIVILEGED_OPEN: AtomicUsize = AtomicUsize::new(0);

/// Counts one open descriptor against [`UNPRIVILEGED_DESCRIPTORS`].
struct FdQuota;

impl FdQuota {
    fn take() -> Result<Self> {
        let one_more = |taken: usize| {
            taken
                .checked_add(1)
                .filter(|&taken| taken <= UNPRIVILEGED_DESCRIPTORS)
        };
        UNPRIVILEGED_OPEN
            .fetch_update(Relaxed, Relaxed, one_more)
            .map(|_| Self)
            .map_err(|_| EBUSY)
    }
}

impl Drop for FdQuota {
    fn drop(&mut self) {
        UNPRIVILEGED_OPEN.fetch_sub(1, Relaxed);
    }
}

/// An open descriptor.
#[pin_data]
pub(crate) struct Reader {
    #[pin]
    stream: Mutex<Stream>,
    state: Arc<State>,
    _quota: Option<FdQuota>,
}

impl Session for Reader {
    type Shared = Arc<State>;

    fn open(state: &Arc<State>) -> Result<Pin<KBox<Self>>> {
        let quota = (!os::is_admin_noaudit()).then(FdQuota::take).transpose()?;
        let stream = Stream::new(Selection::default())?;
        KBox::pin_init(
            pin_init!(Self { stream <- new_mutex!(stream), state: state.clone(), _quota: quota }),
            GFP_KERNEL,
        )
    }

    fn read(&self, out: &mut UserSliceWriter) -> Result {
        self.stream.lock().read(&self.state, out)
    }

    fn ioctl(&self, command: u32, argument: UserPtr) -> Result<isize> {
        match Request::parse(command, argument)? {
            Request::Select(selection) => *self.stream.lock() = Stream::new(selection)?,
            Request::Disconnect(nid) => delete::disconnect(nid)?,
            Request::Close { nid, id } => self.close(nid, id)?,
            Request::Delete {
                primary,
                nid,
                force,
            } => {
                if let Deleted::AllButThePrimary = delete::delete_peer(primary, nid, force)? {
                    return Ok(c::LNET_SYSFS_PRIMARY_KEPT as isize);
                }
            }
        }
        Ok(0)
    }
}

impl Reader {
    fn close(&self, nid: Nid, id: u64) -> Result {
        let (lnd, pair, key) = self
            .state
            .tracker
            .lock()
            .connection(id, nid)
            .ok_or(ENOENT)?;
        if pair.peer != nid {
            return Err(EXDEV);
        }
        let was_open = LNDS.get(lnd).is_some_and(|lnd| lnd.close(pair, Some(key)));
        was_open.then_some(()).ok_or(ENOENT)
    }
}
