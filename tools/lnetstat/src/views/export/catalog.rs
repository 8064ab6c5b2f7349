// SPDX-License-Identifier: MIT OR Apache-2.0

//! The metrics that are one field of one object. A new one is a line here and in `docs/export.md`.

use super::family::Kind;

pub struct Metric {
    pub name: &'static str,
    pub kind: Kind,
    pub fields: Fields,
    pub help: &'static str,
}

pub enum Fields {
    One(&'static str),
    /// A label, and for each of its values a field.
    By(&'static str, &'static [(&'static str, &'static str)]),
}

const fn counter(name: &'static str, field: &'static str, help: &'static str) -> Metric {
    counters(name, Fields::One(field), help)
}

const fn counters(name: &'static str, fields: Fields, help: &'static str) -> Metric {
    Metric {
        name,
        kind: Kind::Counter,
        fields,
        help,
    }
}

const fn gauge(name: &'static str, field: &'static str, help: &'static str) -> Metric {
    Metric {
        name,
        kind: Kind::Gauge,
        fields: Fields::One(field),
        help,
    }
}

const NODE_FAILURES: Fields = Fields::By(
    "cause",
    &[
        ("local_interrupt", "local_interrupt_count"),
        ("local_dropped", "local_dropped_count"),
        ("local_aborted", "local_aborted_count"),
        ("local_no_route", "local_no_route_count"),
        ("local_timeout", "local_timeout_count"),
        ("local_error", "local_error_count"),
        ("remote_dropped", "remote_dropped_count"),
        ("remote_error", "remote_error_count"),
        ("remote_timeout", "remote_timeout_count"),
        ("network_timeout", "network_timeout_count"),
        ("response_timeout", "response_timeout_count"),
    ],
);
const NI_FAILURES: Fields = Fields::By(
    "cause",
    &[
        ("interrupt", "health_interrupts"),
        ("dropped", "health_dropped"),
        ("aborted", "health_aborted"),
        ("no_route", "health_no_route"),
        ("timeout", "health_timeouts"),
        ("error", "health_error"),
    ],
);
const PEER_FAILURES: Fields = Fields::By(
    "cause",
    &[
        ("dropped", "health_dropped"),
        ("timeout", "health_timeout"),
        ("error", "health_error"),
        ("network_timeout", "health_network_timeout"),
    ],
);

#[rustfmt::skip]
pub const NODE: &[Metric] = &[
    counter("lnet_sent_messages", "send_count", "Messages sent."),
    counter("lnet_received_messages", "recv_count", "Messages received."),
    counter("lnet_routed_messages", "route_count", "Messages forwarded."),
    counter("lnet_dropped_messages", "drop_count", "Messages dropped."),
    counter("lnet_resent_messages", "resend_count", "Messages sent again after a failure."),
    counter("lnet_sent_bytes", "send_length", "Payload sent."),
    counter("lnet_received_bytes", "recv_length", "Payload received."),
    counter("lnet_routed_bytes", "route_length", "Payload forwarded."),
    counter("lnet_dropped_bytes", "drop_length", "Payload dropped."),
    counters("lnet_failures", NODE_FAILURES, "Messages that failed."),
    gauge("lnet_messages_in_use", "msgs_alloc", "Messages under way."),
];

#[rustfmt::skip]
pub const NI: &[Metric] = &[
    counter("lnet_ni_sent_messages", "send_count", "Messages that the NI sent."),
    counter("lnet_ni_received_messages", "recv_count", "Messages that the NI received."),
    counter("lnet_ni_dropped_messages", "drop_count", "Messages that the NI dropped."),
    counters("lnet_ni_failures", NI_FAILURES, "Failures that LNet blames on the NI."),
    gauge("lnet_ni_health", "health_value", "Health of the NI, from 0 to 1000."),
    gauge("lnet_ni_peer_credits", "peer_credits", "The peer_credits setting."),
];

#[rustfmt::skip]
pub const NI_CPT: &[Metric] = &[
    gauge("lnet_ni_available_tx_credits", "available_tx_credits", "Free send credits. Below 0, messages wait."),
    gauge("lnet_ni_min_tx_credits", "min_tx_credits", "The fewest free send credits since a reset."),
    gauge("lnet_ni_max_tx_credits", "max_tx_credits", "All send credits."),
];

#[rustfmt::skip]
pub const ROUTER_POOL: &[Metric] = &[
    gauge("lnet_router_buffers", "nbuffers", "All buffers of the pool."),
    gauge("lnet_router_available_buffers", "credits", "Free buffers. Below 0, messages wait."),
    gauge("lnet_router_min_buffers", "min_credits", "The fewest free buffers since a reset."),
];

#[rustfmt::skip]
pub const LND: &[Metric] = &[
    counter("lnet_lnd_connects", "connects", "Connections made."),
    counter("lnet_lnd_closes", "closes", "Connections closed."),
    counter("lnet_lnd_errors", "errors", "Failed attempts, and connections closed by an error."),
];

#[rustfmt::skip]
pub const PEER_NI: &[Metric] = &[
    counter("lnet_peer_sent_messages", "send_count", "Messages sent to the peer NID."),
    counter("lnet_peer_received_messages", "recv_count", "Messages received from the peer NID."),
    counter("lnet_peer_dropped_messages", "drop_count", "Messages dropped for the peer NID."),
    counters("lnet_peer_failures", PEER_FAILURES, "Failures that LNet blames on the peer NID."),
    gauge("lnet_peer_health", "health_value", "Health of the peer NID, from 0 to 1000."),
    gauge("lnet_peer_available_tx_credits", "available_tx_credits", "Free send credits. Below 0, messages wait."),
    gauge("lnet_peer_min_tx_credits", "min_tx_credits", "The fewest free send credits since a reset."),
    gauge("lnet_peer_available_router_credits", "available_rtr_credits", "Router buffers that it may still take."),
    gauge("lnet_peer_queued_bytes", "tx_q_num_of_buf", "Bytes being sent to it, or waiting to be."),
];

#[rustfmt::skip]
pub const LND_PEER: &[Metric] = &[
    gauge("lnet_lnd_peer_connections", "active_conns", "Connections between the two NIDs."),
    gauge("lnet_lnd_peer_waiting_messages", "waiting_msgs", "Messages that wait for a connection."),
    gauge("lnet_lnd_peer_races", "races", "Races lost by the peer since the last connection."),
];

#[rustfmt::skip]
pub const CONN: &[Metric] = &[
    gauge("lnet_connection_credits", "credits", "Sends that the peer has room for."),
    gauge("lnet_connection_queued_messages", "tx_queue", "Messages in the connection's send queue."),
    gauge("lnet_connection_posted_sends", "nsends_posted", "Sends that the device has not completed."),
    gauge("lnet_connection_queue_depth", "queue_depth", "The queue depth that both ends agreed on."),
    gauge("lnet_connection_queued_bytes", "tx_queued_bytes", "Bytes that the socket has not taken."),
];

#[rustfmt::skip]
pub const LUSTREFS_NODE: &[Metric] = &[
    counter("lustre_send_bytes", "send_length", "Payload sent."),
    counter("lustre_receive_bytes", "recv_length", "Payload received."),
    counter("lustre_drop_bytes", "drop_length", "Payload dropped."),
];

#[rustfmt::skip]
pub const LUSTREFS_NI: &[Metric] = &[
    counter("lustre_send_count", "send_count", "Messages that the NI sent."),
    counter("lustre_receive_count", "recv_count", "Messages that the NI received."),
    counter("lustre_drop_count", "drop_count", "Messages that the NI dropped."),
    gauge("lustre_health_value", "health_value", "Health of the NI, from 0 to 1000."),
];
