// SPDX-License-Identifier: MIT OR Apache-2.0

//! The metrics that are fields of one object.
//!
//! Written by `make schema` from the tables in `rust/`. Do not edit.

use super::{Collection, Fields, Kind, Metric};

pub const CONN: &[Metric] = &[
    Metric { name: "lnet_connection_posted_sends", kind: Kind::Gauge, help: "Sends that the device has not completed.", fields: Fields::One("nsends_posted") },
    Metric { name: "lnet_connection_credits", kind: Kind::Gauge, help: "Sends that the peer has room for.", fields: Fields::One("credits") },
    Metric { name: "lnet_connection_queued_messages", kind: Kind::Gauge, help: "Messages in the connection's send queue.", fields: Fields::One("tx_queue") },
    Metric { name: "lnet_connection_queued_bytes", kind: Kind::Gauge, help: "Bytes that the socket has not taken.", fields: Fields::One("tx_queued_bytes") },
    Metric { name: "lnet_connection_queue_depth", kind: Kind::Gauge, help: "The queue depth that both ends agreed on.", fields: Fields::One("queue_depth") },
];

pub const COUNTERS: &[Metric] = &[
    Metric { name: "lnet_messages_in_use", kind: Kind::Gauge, help: "Messages under way.", fields: Fields::One("msgs_alloc") },
    Metric { name: "lnet_sent_messages", kind: Kind::Counter, help: "Messages sent.", fields: Fields::One("send_count") },
    Metric { name: "lnet_resent_messages", kind: Kind::Counter, help: "Messages sent again after a failure.", fields: Fields::One("resend_count") },
    Metric { name: "lnet_failures", kind: Kind::Counter, help: "Messages that failed.", fields: Fields::By("cause", &[("response_timeout", "response_timeout_count"), ("local_interrupt", "local_interrupt_count"), ("local_dropped", "local_dropped_count"), ("local_aborted", "local_aborted_count"), ("local_no_route", "local_no_route_count"), ("local_timeout", "local_timeout_count"), ("local_error", "local_error_count"), ("remote_dropped", "remote_dropped_count"), ("remote_error", "remote_error_count"), ("remote_timeout", "remote_timeout_count"), ("network_timeout", "network_timeout_count")]) },
    Metric { name: "lnet_received_messages", kind: Kind::Counter, help: "Messages received.", fields: Fields::One("recv_count") },
    Metric { name: "lnet_routed_messages", kind: Kind::Counter, help: "Messages forwarded.", fields: Fields::One("route_count") },
    Metric { name: "lnet_dropped_messages", kind: Kind::Counter, help: "Messages dropped.", fields: Fields::One("drop_count") },
    Metric { name: "lnet_sent_bytes", kind: Kind::Counter, help: "Payload sent.", fields: Fields::One("send_length") },
    Metric { name: "lnet_received_bytes", kind: Kind::Counter, help: "Payload received.", fields: Fields::One("recv_length") },
    Metric { name: "lnet_routed_bytes", kind: Kind::Counter, help: "Payload forwarded.", fields: Fields::One("route_length") },
    Metric { name: "lnet_dropped_bytes", kind: Kind::Counter, help: "Payload dropped.", fields: Fields::One("drop_length") },
];

pub const LUSTREFS_COUNTERS: &[Metric] = &[
    Metric { name: "lustre_send_bytes", kind: Kind::Counter, help: "Payload sent.", fields: Fields::One("send_length") },
    Metric { name: "lustre_receive_bytes", kind: Kind::Counter, help: "Payload received.", fields: Fields::One("recv_length") },
    Metric { name: "lustre_drop_bytes", kind: Kind::Counter, help: "Payload dropped.", fields: Fields::One("drop_length") },
];

pub const LND: &[Metric] = &[
    Metric { name: "lnet_lnd_connects", kind: Kind::Counter, help: "Connections made.", fields: Fields::One("connects") },
    Metric { name: "lnet_lnd_closes", kind: Kind::Counter, help: "Connections closed.", fields: Fields::One("closes") },
    Metric { name: "lnet_lnd_errors", kind: Kind::Counter, help: "Failed attempts, and connections closed by an error.", fields: Fields::One("errors") },
];

pub const LND_PEER: &[Metric] = &[
    Metric { name: "lnet_lnd_peer_connections", kind: Kind::Gauge, help: "Connections between the two NIDs.", fields: Fields::One("active_conns") },
    Metric { name: "lnet_lnd_peer_waiting_messages", kind: Kind::Gauge, help: "Messages that wait for a connection.", fields: Fields::One("waiting_msgs") },
    Metric { name: "lnet_lnd_peer_races", kind: Kind::Gauge, help: "Races lost by the peer since the last connection.", fields: Fields::One("races") },
];

pub const NI: &[Metric] = &[
    Metric { name: "lnet_ni_sent_messages", kind: Kind::Counter, help: "Messages that the NI sent.", fields: Fields::One("send_count") },
    Metric { name: "lnet_ni_received_messages", kind: Kind::Counter, help: "Messages that the NI received.", fields: Fields::One("recv_count") },
    Metric { name: "lnet_ni_dropped_messages", kind: Kind::Counter, help: "Messages that the NI dropped.", fields: Fields::One("drop_count") },
    Metric { name: "lnet_ni_health", kind: Kind::Gauge, help: "Health of the NI, from 0 to 1000.", fields: Fields::One("health_value") },
    Metric { name: "lnet_ni_failures", kind: Kind::Counter, help: "Failures that LNet blames on the NI.", fields: Fields::By("cause", &[("interrupt", "health_interrupts"), ("dropped", "health_dropped"), ("aborted", "health_aborted"), ("no_route", "health_no_route"), ("timeout", "health_timeouts"), ("error", "health_error")]) },
    Metric { name: "lnet_ni_peer_credits", kind: Kind::Gauge, help: "The peer_credits setting.", fields: Fields::One("peer_credits") },
];

pub const LUSTREFS_NI: &[Metric] = &[
    Metric { name: "lustre_send_count", kind: Kind::Counter, help: "Messages that the NI sent.", fields: Fields::One("send_count") },
    Metric { name: "lustre_receive_count", kind: Kind::Counter, help: "Messages that the NI received.", fields: Fields::One("recv_count") },
    Metric { name: "lustre_drop_count", kind: Kind::Counter, help: "Messages that the NI dropped.", fields: Fields::One("drop_count") },
    Metric { name: "lustre_health_value", kind: Kind::Gauge, help: "Health of the NI, from 0 to 1000.", fields: Fields::One("health_value") },
];

pub const NI_CPT: &[Metric] = &[
    Metric { name: "lnet_ni_max_tx_credits", kind: Kind::Gauge, help: "All send credits.", fields: Fields::One("max_tx_credits") },
    Metric { name: "lnet_ni_available_tx_credits", kind: Kind::Gauge, help: "Free send credits. Below 0, messages wait.", fields: Fields::One("available_tx_credits") },
    Metric { name: "lnet_ni_min_tx_credits", kind: Kind::Gauge, help: "The fewest free send credits since a reset.", fields: Fields::One("min_tx_credits") },
];

pub const PEER_NI: &[Metric] = &[
    Metric { name: "lnet_peer_available_tx_credits", kind: Kind::Gauge, help: "Free send credits. Below 0, messages wait.", fields: Fields::One("available_tx_credits") },
    Metric { name: "lnet_peer_min_tx_credits", kind: Kind::Gauge, help: "The fewest free send credits since a reset.", fields: Fields::One("min_tx_credits") },
    Metric { name: "lnet_peer_queued_bytes", kind: Kind::Gauge, help: "Bytes being sent to it, or waiting to be.", fields: Fields::One("tx_q_num_of_buf") },
    Metric { name: "lnet_peer_available_router_credits", kind: Kind::Gauge, help: "Router buffers that it may still take.", fields: Fields::One("available_rtr_credits") },
    Metric { name: "lnet_peer_sent_messages", kind: Kind::Counter, help: "Messages sent to the peer NID.", fields: Fields::One("send_count") },
    Metric { name: "lnet_peer_received_messages", kind: Kind::Counter, help: "Messages received from the peer NID.", fields: Fields::One("recv_count") },
    Metric { name: "lnet_peer_dropped_messages", kind: Kind::Counter, help: "Messages dropped for the peer NID.", fields: Fields::One("drop_count") },
    Metric { name: "lnet_peer_health", kind: Kind::Gauge, help: "Health of the peer NID, from 0 to 1000.", fields: Fields::One("health_value") },
    Metric { name: "lnet_peer_failures", kind: Kind::Counter, help: "Failures that LNet blames on the peer NID.", fields: Fields::By("cause", &[("dropped", "health_dropped"), ("timeout", "health_timeout"), ("error", "health_error"), ("network_timeout", "health_network_timeout")]) },
];

pub const ROUTER_POOL: &[Metric] = &[
    Metric { name: "lnet_router_buffers", kind: Kind::Gauge, help: "All buffers of the pool.", fields: Fields::One("nbuffers") },
    Metric { name: "lnet_router_available_buffers", kind: Kind::Gauge, help: "Free buffers. Below 0, messages wait.", fields: Fields::One("credits") },
    Metric { name: "lnet_router_min_buffers", kind: Kind::Gauge, help: "The fewest free buffers since a reset.", fields: Fields::One("min_credits") },
];

pub const COLLECTIONS: &[Collection] = &[
    Collection { object: "router_pool", labels: &["pool", "cpt"], metrics: ROUTER_POOL },
];
