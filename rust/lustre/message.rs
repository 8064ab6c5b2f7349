// SPDX-License-Identifier: GPL-2.0

//! What is read of a message that waits in one of LNet's queues, or in an LND's.

use super::{
    layout::{
        self, lnet_msg,
        locks::{Holds, Token, Unlocked},
        read,
        types::List,
        Shared,
    },
    time,
    timeouts::Current,
};
use crate::plain::nid::Nid;

impl<K: Holds<Unlocked>> Shared<lnet_msg, K> {
    /// Since LNet last committed it, which it does again to forward or resend it.
    pub(super) fn age_ms(&self) -> Option<u64> {
        if let Some(start) = read!(self.msg_t_start) {
            return Some(time::age_ms(start));
        }
        let timeout = self.lnds_timeout().or_else(Current::of_transactions)?;
        Some(timeout.age_ms(read!(self.msg_deadline)))
    }

    fn lnds_timeout(&self) -> Option<Current> {
        let ni = match self.is_sending() {
            true => read!(self.msg_txni),
            false => read!(self.msg_rxni),
        }?;
        Current::of_messages_on(ni)
    }

    fn is_sending(&self) -> bool {
        read!(self.msg_tx_committed) != 0
    }

    /// The next hop of a message that is being sent, or the last hop of one being received.
    pub(super) fn neighbour(&self) -> Nid {
        match self.is_sending() {
            true => read!(self.target),
            false => read!(self.msg_from),
        }
    }

    pub(super) fn type_name(&self) -> &'static str {
        match read!(self.msg_type) {
            layout::LNET_MSG_ACK => "ACK",
            layout::LNET_MSG_PUT => "PUT",
            layout::LNET_MSG_GET => "GET",
            layout::LNET_MSG_REPLY => "REPLY",
            _ => "unknown",
        }
    }

    pub(super) fn state_name(&self) -> &'static str {
        match self.is_sending() {
            true if read!(self.msg_tx_delayed) != 0 => "send_delayed",
            true => "sending",
            false if read!(self.msg_rx_delayed) != 0 => "receive_delayed",
            false => "receiving",
        }
    }
}

/// The age of a message, or 0 without one.
pub(super) fn age_ms<K: Holds<Unlocked>>(message: Option<&Shared<lnet_msg, K>>) -> Option<u64> {
    message.map_or(Some(0), |message| message.age_ms())
}

impl<K: Token> Shared<List<lnet_msg, lnet_msg>, K> {
    /// LNet adds to the tail of each of its queues.
    pub(super) fn oldest(&self) -> Option<&Shared<lnet_msg, K::Beyond>> {
        self.entries(|message| &message.msg_list).next()
    }
}
