// SPDX-License-Identifier: MIT OR Apache-2.0

//! The metrics that are fields of one object.
//!
//! Written by `make schema` from the tables in `rust/`. Do not edit.

use super::{Collection, Fields, Kind, Metric};

pub const CONN: &[Metric] = &[
    Metric { name: "lnet_connection_posted_sends", kind: Kind::Gauge, help: "Sends that the device has not completed.", fields: Fields::One("nsends_posted"), decimals: 0 },
    Metric { name: "lnet_connection_credits", kind: Kind::Gauge, help: "Sends that the peer has room for.", fields: Fields::One("credits"), decimals: 0 },
    Metric { name: "lnet_connection_queued_messages", kind: Kind::Gauge, help: "Messages in the connection's send queue.", fields: Fields::One("tx_queue"), decimals: 0 },
    Metric { name: "lnet_connection_queued_bytes", kind: Kind::Gauge, help: "Bytes that the socket has not taken.", fields: Fields::One("tx_queued_bytes"), decimals: 0 },
    Metric { name: "lnet_connection_queue_depth", kind: Kind::Gauge, help: "The queue depth that both ends agreed on.", fields: Fields::One("queue_depth"), decimals: 0 },
    Metric { name: "lnet_connection_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest message in the connection's queues; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
    Metric { name: "lnet_connection_round_trip_seconds", kind: Kind::Gauge, help: "TCP's smoothed round-trip time; 0 until it has measured one.", fields: Fields::One("rtt_us"), decimals: 6 },
    Metric { name: "lnet_connection_retransmitted_segments", kind: Kind::Gauge, help: "Segments that TCP has sent again since the connection was made. No reset clears it.", fields: Fields::One("retransmits"), decimals: 0 },
];

pub const COUNTERS: &[Metric] = &[
    Metric { name: "lnet_messages_in_use", kind: Kind::Gauge, help: "Messages under way.", fields: Fields::One("msgs_alloc"), decimals: 0 },
    Metric { name: "lnet_sent_messages", kind: Kind::Counter, help: "Messages sent.", fields: Fields::One("send_count"), decimals: 0 },
    Metric { name: "lnet_resent_messages", kind: Kind::Counter, help: "Messages sent again after a failure.", fields: Fields::One("resend_count"), decimals: 0 },
    Metric { name: "lnet_failures", kind: Kind::Counter, help: "Messages that failed.", fields: Fields::By("cause", &[("response_timeout", "response_timeout_count"), ("local_interrupt", "local_interrupt_count"), ("local_dropped", "local_dropped_count"), ("local_aborted", "local_aborted_count"), ("local_no_route", "local_no_route_count"), ("local_timeout", "local_timeout_count"), ("local_error", "local_error_count"), ("remote_dropped", "remote_dropped_count"), ("remote_error", "remote_error_count"), ("remote_timeout", "remote_timeout_count"), ("network_timeout", "network_timeout_count")]), decimals: 0 },
    Metric { name: "lnet_received_messages", kind: Kind::Counter, help: "Messages received.", fields: Fields::One("recv_count"), decimals: 0 },
    Metric { name: "lnet_routed_messages", kind: Kind::Counter, help: "Messages forwarded.", fields: Fields::One("route_count"), decimals: 0 },
    Metric { name: "lnet_dropped_messages", kind: Kind::Counter, help: "Messages dropped.", fields: Fields::One("drop_count"), decimals: 0 },
    Metric { name: "lnet_sent_bytes", kind: Kind::Counter, help: "Payload sent.", fields: Fields::One("send_length"), decimals: 0 },
    Metric { name: "lnet_received_bytes", kind: Kind::Counter, help: "Payload received.", fields: Fields::One("recv_length"), decimals: 0 },
    Metric { name: "lnet_routed_bytes", kind: Kind::Counter, help: "Payload forwarded.", fields: Fields::One("route_length"), decimals: 0 },
    Metric { name: "lnet_dropped_bytes", kind: Kind::Counter, help: "Payload dropped.", fields: Fields::One("drop_length"), decimals: 0 },
    Metric { name: "lnet_fault_rules", kind: Kind::Gauge, help: "Rules in place that drop or delay messages on purpose.", fields: Fields::By("action", &[("drop", "drop_rules"), ("delay", "delay_rules")]), decimals: 0 },
    Metric { name: "lnet_discovery_peers", kind: Kind::Gauge, help: "Peers in discovery; 256 stands for that or more.", fields: Fields::By("queue", &[("requested", "discovery_requests"), ("working", "discovery_working")]), decimals: 0 },
];

pub const LUSTREFS_COUNTERS: &[Metric] = &[
    Metric { name: "lustre_send_bytes", kind: Kind::Counter, help: "Payload sent.", fields: Fields::One("send_length"), decimals: 0 },
    Metric { name: "lustre_receive_bytes", kind: Kind::Counter, help: "Payload received.", fields: Fields::One("recv_length"), decimals: 0 },
    Metric { name: "lustre_drop_bytes", kind: Kind::Counter, help: "Payload dropped.", fields: Fields::One("drop_length"), decimals: 0 },
];

pub const DELETION: &[Metric] = &[
    Metric { name: "lnet_ni_deletion_age_seconds", kind: Kind::Gauge, help: "The time since the deletion began.", fields: Fields::One("age_ms"), decimals: 3 },
];

pub const LND: &[Metric] = &[
    Metric { name: "lnet_lnd_connects", kind: Kind::Counter, help: "Connections made.", fields: Fields::One("connects"), decimals: 0 },
    Metric { name: "lnet_lnd_closes", kind: Kind::Counter, help: "Connections closed.", fields: Fields::One("closes"), decimals: 0 },
    Metric { name: "lnet_lnd_errors", kind: Kind::Counter, help: "Failed attempts, and connections closed by an error.", fields: Fields::One("errors"), decimals: 0 },
    Metric { name: "lnet_lnd_sent_rejects", kind: Kind::Counter, help: "Requests to connect that this node rejected.", fields: Fields::One("rejects_sent"), decimals: 0 },
    Metric { name: "lnet_lnd_received_rejects", kind: Kind::Counter, help: "Attempts to connect that the peer rejected.", fields: Fields::One("rejects_received"), decimals: 0 },
];

pub const LND_PEER: &[Metric] = &[
    Metric { name: "lnet_lnd_peer_connections", kind: Kind::Gauge, help: "Connections between the two NIDs.", fields: Fields::One("active_conns"), decimals: 0 },
    Metric { name: "lnet_lnd_peer_waiting_messages", kind: Kind::Gauge, help: "Messages that wait for a connection.", fields: Fields::One("waiting_msgs"), decimals: 0 },
    Metric { name: "lnet_lnd_peer_races", kind: Kind::Gauge, help: "Races lost by the peer since the last connection.", fields: Fields::One("races"), decimals: 0 },
    Metric { name: "lnet_lnd_peer_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest message that waits for a connection; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
];

pub const LND_QUEUE: &[Metric] = &[
    Metric { name: "lnet_lnd_queue_length", kind: Kind::Gauge, help: "Connections that wait for the LND's threads; 256 or more stands for at least that.", fields: Fields::One("length"), decimals: 0 },
];

pub const MESSAGES: &[Metric] = &[
    Metric { name: "lnet_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest message under way; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
    Metric { name: "lnet_resend_queue_messages", kind: Kind::Gauge, help: "Messages that wait to be sent again; 256 stands for that or more.", fields: Fields::One("resend_msgs"), decimals: 0 },
    Metric { name: "lnet_awaited_responses", kind: Kind::Gauge, help: "Replies and acknowledgements that are awaited.", fields: Fields::One("awaited_responses"), decimals: 0 },
    Metric { name: "lnet_oldest_response_wait_seconds", kind: Kind::Gauge, help: "How long the oldest of those has been awaited; 0 without one.", fields: Fields::One("oldest_response_ms"), decimals: 3 },
];

pub const NI: &[Metric] = &[
    Metric { name: "lnet_ni_sent_messages", kind: Kind::Counter, help: "Messages that the NI sent.", fields: Fields::One("send_count"), decimals: 0 },
    Metric { name: "lnet_ni_received_messages", kind: Kind::Counter, help: "Messages that the NI received.", fields: Fields::One("recv_count"), decimals: 0 },
    Metric { name: "lnet_ni_dropped_messages", kind: Kind::Counter, help: "Messages that the NI dropped.", fields: Fields::One("drop_count"), decimals: 0 },
    Metric { name: "lnet_ni_health", kind: Kind::Gauge, help: "Health of the NI, from 0 to 1000.", fields: Fields::One("health_value"), decimals: 0 },
    Metric { name: "lnet_ni_failures", kind: Kind::Counter, help: "Failures that LNet blames on the NI.", fields: Fields::By("cause", &[("interrupt", "health_interrupts"), ("dropped", "health_dropped"), ("aborted", "health_aborted"), ("no_route", "health_no_route"), ("timeout", "health_timeouts"), ("error", "health_error")]), decimals: 0 },
    Metric { name: "lnet_ni_peer_credits", kind: Kind::Gauge, help: "The peer_credits setting.", fields: Fields::One("peer_credits"), decimals: 0 },
    Metric { name: "lnet_ni_descriptors", kind: Kind::Gauge, help: "Descriptors for sends, in the pools of all the NI's CPU partitions.", fields: Fields::One("descriptors"), decimals: 0 },
    Metric { name: "lnet_ni_descriptors_used", kind: Kind::Gauge, help: "Descriptors for sends that are in use.", fields: Fields::One("descriptors_used"), decimals: 0 },
    Metric { name: "lnet_ni_registrations", kind: Kind::Gauge, help: "Memory registrations, in the pools of all the NI's CPU partitions.", fields: Fields::One("registrations"), decimals: 0 },
    Metric { name: "lnet_ni_registrations_used", kind: Kind::Gauge, help: "Memory registrations that are in use.", fields: Fields::One("registrations_used"), decimals: 0 },
    Metric { name: "lnet_ni_in_recovery", kind: Kind::Gauge, help: "1 while LNet pings the NI to restore its health, else 0.", fields: Fields::One("in_recovery"), decimals: 0 },
];

pub const LUSTREFS_NI: &[Metric] = &[
    Metric { name: "lustre_send_count", kind: Kind::Counter, help: "Messages that the NI sent.", fields: Fields::One("send_count"), decimals: 0 },
    Metric { name: "lustre_receive_count", kind: Kind::Counter, help: "Messages that the NI received.", fields: Fields::One("recv_count"), decimals: 0 },
    Metric { name: "lustre_drop_count", kind: Kind::Counter, help: "Messages that the NI dropped.", fields: Fields::One("drop_count"), decimals: 0 },
    Metric { name: "lustre_health_value", kind: Kind::Gauge, help: "Health of the NI, from 0 to 1000.", fields: Fields::One("health_value"), decimals: 0 },
];

pub const NI_CPT: &[Metric] = &[
    Metric { name: "lnet_ni_max_tx_credits", kind: Kind::Gauge, help: "All send credits.", fields: Fields::One("max_tx_credits"), decimals: 0 },
    Metric { name: "lnet_ni_available_tx_credits", kind: Kind::Gauge, help: "Free send credits. Below 0, messages wait.", fields: Fields::One("available_tx_credits"), decimals: 0 },
    Metric { name: "lnet_ni_min_tx_credits", kind: Kind::Gauge, help: "The fewest free send credits since a reset.", fields: Fields::One("min_tx_credits"), decimals: 0 },
    Metric { name: "lnet_ni_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest message that waits for one of the NI's credits; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
];

pub const PEER_NI: &[Metric] = &[
    Metric { name: "lnet_peer_available_tx_credits", kind: Kind::Gauge, help: "Free send credits. Below 0, messages wait.", fields: Fields::One("available_tx_credits"), decimals: 0 },
    Metric { name: "lnet_peer_min_tx_credits", kind: Kind::Gauge, help: "The fewest free send credits since a reset.", fields: Fields::One("min_tx_credits"), decimals: 0 },
    Metric { name: "lnet_peer_queued_bytes", kind: Kind::Gauge, help: "Bytes being sent to it, or waiting to be.", fields: Fields::One("tx_q_num_of_buf"), decimals: 0 },
    Metric { name: "lnet_peer_available_router_credits", kind: Kind::Gauge, help: "Router buffers that it may still take.", fields: Fields::One("available_rtr_credits"), decimals: 0 },
    Metric { name: "lnet_peer_sent_messages", kind: Kind::Counter, help: "Messages sent to the peer NID.", fields: Fields::One("send_count"), decimals: 0 },
    Metric { name: "lnet_peer_received_messages", kind: Kind::Counter, help: "Messages received from the peer NID.", fields: Fields::One("recv_count"), decimals: 0 },
    Metric { name: "lnet_peer_dropped_messages", kind: Kind::Counter, help: "Messages dropped for the peer NID.", fields: Fields::One("drop_count"), decimals: 0 },
    Metric { name: "lnet_peer_health", kind: Kind::Gauge, help: "Health of the peer NID, from 0 to 1000.", fields: Fields::One("health_value"), decimals: 0 },
    Metric { name: "lnet_peer_failures", kind: Kind::Counter, help: "Failures that LNet blames on the peer NID.", fields: Fields::By("cause", &[("dropped", "health_dropped"), ("timeout", "health_timeout"), ("error", "health_error"), ("network_timeout", "health_network_timeout")]), decimals: 0 },
    Metric { name: "lnet_peer_in_recovery", kind: Kind::Gauge, help: "1 while LNet pings the NID to restore its health, else 0.", fields: Fields::One("in_recovery"), decimals: 0 },
    Metric { name: "lnet_peer_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest message that waits for one of the NID's credits; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
];

pub const PORTAL: &[Metric] = &[
    Metric { name: "lnet_portal_waiting_messages", kind: Kind::Gauge, help: "Requests that wait for a service's buffer; 256 stands for that or more.", fields: Fields::One("waiting_msgs"), decimals: 0 },
    Metric { name: "lnet_portal_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest request that waits for a buffer; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
];

pub const ROUTER_POOL: &[Metric] = &[
    Metric { name: "lnet_router_buffers", kind: Kind::Gauge, help: "All buffers of the pool.", fields: Fields::One("nbuffers"), decimals: 0 },
    Metric { name: "lnet_router_available_buffers", kind: Kind::Gauge, help: "Free buffers. Below 0, messages wait.", fields: Fields::One("credits"), decimals: 0 },
    Metric { name: "lnet_router_min_buffers", kind: Kind::Gauge, help: "The fewest free buffers since a reset.", fields: Fields::One("min_credits"), decimals: 0 },
    Metric { name: "lnet_router_oldest_message_age_seconds", kind: Kind::Gauge, help: "The age of the oldest message that waits for a router buffer; 0 without one.", fields: Fields::One("oldest_msg_ms"), decimals: 3 },
];

pub const COLLECTIONS: &[Collection] = &[
    Collection { object: "deletion", labels: &["local_nid"], metrics: DELETION },
    Collection { object: "lnd_queue", labels: &["queue", "lnd"], metrics: LND_QUEUE },
    Collection { object: "messages", labels: &["cpt"], metrics: MESSAGES },
    Collection { object: "portal", labels: &["portal"], metrics: PORTAL },
    Collection { object: "router_pool", labels: &["pool", "cpt"], metrics: ROUTER_POOL },
];
