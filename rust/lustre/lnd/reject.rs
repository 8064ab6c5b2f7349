// SPDX-License-Identifier: GPL-2.0

//! Why a request for an RDMA connection was rejected.

use crate::{
    lustre::layout,
    plain::sink::{Sink, Text},
};

#[derive(Clone, Copy)]
pub(crate) struct Reject {
    /// Whether this node sent it.
    pub(crate) is_sent: bool,
    pub(crate) reason: Reason,
}

#[derive(Clone, Copy)]
pub(crate) enum Reason {
    /// One of `IBLND_REJECT_*`, from ko2iblnd at the other end or at this one.
    Lnd(u8),
    /// One of `IB_CM_REJ_*`, from the connection manager.
    Cm(u16),
}

impl Text for Reason {
    fn write(self, sink: &mut Sink<'_>) {
        let name = match self {
            Self::Lnd(why) => match why.into() {
                layout::IBLND_REJECT_CONN_RACE => "conn_race",
                layout::IBLND_REJECT_NO_RESOURCES => "no_resources",
                layout::IBLND_REJECT_FATAL => "fatal",
                layout::IBLND_REJECT_CONN_UNCOMPAT => "conn_uncompat",
                layout::IBLND_REJECT_CONN_STALE => "conn_stale",
                layout::IBLND_REJECT_RDMA_FRAGS => "rdma_frags",
                layout::IBLND_REJECT_MSG_QUEUE_SIZE => "msg_queue_size",
                layout::IBLND_REJECT_INVALID_SRV_ID => "invalid_srv_id",
                layout::IBLND_REJECT_EARLY => "early",
                _ => return format_args!("lnd_{why}").write(sink),
            },
            Self::Cm(reason) => match reason.into() {
                layout::IB_CM_REJ_TIMEOUT => "cm_timeout",
                layout::IB_CM_REJ_INVALID_SERVICE_ID => "cm_invalid_service_id",
                layout::IB_CM_REJ_STALE_CONN => "cm_stale_conn",
                layout::IB_CM_REJ_CONSUMER_DEFINED => "cm_consumer_defined",
                _ => return format_args!("cm_{reason}").write(sink),
            },
        };
        name.write(sink);
    }
}
