// SPDX-License-Identifier: GPL-2.0

//! The ages of what has only a deadline: a response, and up to 2.17 a message.

use super::{
    layout::{
        has, lnet_ni,
        locks::{Holds, Unlocked},
        read, Shared, O2IBLND, SOCKLND,
    },
    lnet::symbols,
    net_lock::NetLock,
    time,
};
use crate::{os, plain::deadline::Timeout};
use kernel::prelude::*;

static OF_TRANSACTIONS: Timeout = Timeout::new();
static OF_SOCK: Timeout = Timeout::new();
static OF_O2IB: Timeout = Timeout::new();
/// No node has two such LNDs, as kfi and gni are for different machines.
static OF_OTHER_LND: Timeout = Timeout::new();

/// A timeout, with the seconds that it has now.
#[derive(Clone, Copy)]
pub(super) struct Current(&'static Timeout, u32);

impl Current {
    pub(super) fn of_transactions() -> Option<Self> {
        Some(Self(
            &OF_TRANSACTIONS,
            symbols().ok()?.transaction_timeout(),
        ))
    }

    /// `get_msg_deadline()` of 2.17, if the NI's LND has `lnd_get_timeout`.
    pub(super) fn of_messages_on<K: Holds<Unlocked>>(ni: &Shared<lnet_ni, K>) -> Option<Self> {
        let net = read!(ni.ni_net)?;
        let lnd = read!(net.net_lnd)?;
        let function = read!(lnd.lnd_get_timeout)?;
        // SAFETY: `lnd_get_timeout` is null or has this type, and only reads module parameters.
        // `ni` is kept by the net lock or by a message's reference, and keeps the LND loaded.
        let seconds = unsafe {
            core::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn() -> c_int>>(function)?(
            )
        };
        let seconds = u32::try_from(seconds).ok().filter(|&seconds| seconds > 0)?;
        let tries = symbols().ok()?.retry_count().saturating_add(1);
        let timeout = match u32::from(read!(ni.ni_nid).net.kind) {
            SOCKLND => &OF_SOCK,
            O2IBLND => &OF_O2IB,
            _ => &OF_OTHER_LND,
        };
        Some(Self(
            timeout,
            seconds.saturating_mul(tries).saturating_add(1),
        ))
    }

    pub(super) fn age_ms(self, deadline_ns: i64) -> u64 {
        time::age_ms(self.0.start_ns(deadline_ns, self.1, os::now_ns()))
    }

    fn see(self) {
        self.0.see(self.1, os::now_ns());
    }
}

/// Notes each timeout, so that its old value is known if it changes before the next read.
pub(crate) fn look() {
    if let Some(timeout) = Current::of_transactions() {
        timeout.see();
    }
    if has!(lnet_msg.msg_t_start) {
        return;
    }
    if let Ok(lock) = NetLock::any() {
        lock.nis()
            .filter_map(Current::of_messages_on)
            .for_each(Current::see);
    }
}
