// SPDX-License-Identifier: MIT OR Apache-2.0

//! Each field's kind, and where stock `lnetctl` prints it.
//!
//! Written by `make schema` from the tables in `rust/`. Do not edit.

use crate::model::section::{Collection, Form, Section, entry};
use crate::{Kind, Type};

pub(crate) const CONN: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("refcount", "refcount", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("type", "type", Kind::Setting, Type::Text, 0, Form::Plain),
        entry("state", "state", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("nsends_posted", "nsends_posted", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("noops_posted", "noops_posted", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("credits", "credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("outstanding_credits", "outstanding_credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("reserved_credits", "reserved_credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("comms_error", "comms_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("tx_queue", "tx_queue", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("tx_queued_bytes", "tx_queued_bytes", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("rx_state", "rx_state", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("local_port", "local_port", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("peer_port", "peer_port", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("tx_queue_nocred", "tx_queue_nocred", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("tx_queue_rsrvd", "tx_queue_rsrvd", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("tx_queue_noop", "tx_queue_noop", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("active_txs", "active_txs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("queue_depth", "queue_depth", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("qp_num", "qp_num", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("last_send_ns", "last_send_ns", Kind::Gauge, Type::Signed, 64, Form::Plain),
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("rtt_us", "rtt_us", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("retransmits", "retransmits", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("unacked_bytes", "unacked_bytes", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("backoff", "backoff", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("tx_deadline", "tx_deadline", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("rx_deadline", "rx_deadline", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("path_mtu", "path_mtu", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("cpt", "cpt", Kind::Setting, Type::Unsigned, 32, Form::Plain),
    ] },
];

pub(crate) const COUNTERS: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("msgs_alloc", "msgs_alloc", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("msgs_max", "msgs_max", Kind::HighWater, Type::Unsigned, 32, Form::Plain),
        entry("rst_alloc", "rst_alloc", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("errors", "errors", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("send_count", "send_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("resend_count", "resend_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("response_timeout_count", "response_timeout_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("local_interrupt_count", "local_interrupt_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("local_dropped_count", "local_dropped_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("local_aborted_count", "local_aborted_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("local_no_route_count", "local_no_route_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("local_timeout_count", "local_timeout_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("local_error_count", "local_error_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("remote_dropped_count", "remote_dropped_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("remote_error_count", "remote_error_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("remote_timeout_count", "remote_timeout_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("network_timeout_count", "network_timeout_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("failed_resends", "failed_resends", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("successful_resends", "successful_resends", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("recv_count", "recv_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("route_count", "route_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("drop_count", "drop_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("send_length", "send_length", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("recv_length", "recv_length", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("route_length", "route_length", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("drop_length", "drop_length", Kind::Counter, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: None, level: u32::MAX, prefix: None, entries: &[
        entry("routing", "routing", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("drop_rules", "drop_rules", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("delay_rules", "delay_rules", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("discovery_running", "discovery_running", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("discovery_requests", "discovery_requests", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("discovery_working", "discovery_working", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("zombie_peer_nis", "zombie_peer_nis", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("late_msgs", "late_msgs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("late_msgs_nsec", "late_msgs_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const DELETION: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("waits_for", "waits_for", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("age_ms", "age_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const FAILED_PEER: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("connects", "connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("active_connects", "active_connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("passive_connects", "passive_connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("closes", "closes", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("errors", "errors", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("last_error", "last_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("last_error_time", "last_error_time", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("rejects_sent", "rejects_sent", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("rejects_received", "rejects_received", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("last_reject", "last_reject", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
];

pub(crate) const GATEWAY: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("alive", "alive", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("routing", "routing", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("routes", "routes", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("last_alive", "last_alive", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("discovery_error", "discovery_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("ping_error", "ping_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("push_error", "push_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
    ] },
];

pub(crate) const LND: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("updates", "updates", Kind::Setting, Type::Text, 0, Form::Plain),
        entry("reset_count", "reset_count", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("peers_omitted", "peers_omitted", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("peers_unreadable", "peers_unreadable", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("totals_evicted", "totals_evicted", Kind::Counter, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("connects", "connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("active_connects", "active_connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("passive_connects", "passive_connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("closes", "closes", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("errors", "errors", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("last_error", "last_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("last_error_time", "last_error_time", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("rejects_sent", "rejects_sent", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("rejects_received", "rejects_received", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("last_reject", "last_reject", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
];

pub(crate) const LND_PEER: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("active_conns", "active_conns", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("waiting_msgs", "waiting_msgs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("accepting", "accepting", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("connecting", "connecting", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("races", "races", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("reconnected", "reconnected", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("last_alive", "last_alive", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("refcount", "refcount", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("retry_count", "retry_count", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("retry_interval", "retry_interval", Kind::Gauge, Type::Signed, 64, Form::Plain),
        entry("max_conns", "max_conns", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("tx_queue_noop", "tx_queue_noop", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("tx_queue_cr", "tx_queue_cr", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("zc_requests", "zc_requests", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("retry_time", "retry_time", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("reconnecting", "reconnecting", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("connecting_ms", "connecting_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("requested_queue_depth", "requested_queue_depth", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("reduced_queue_depth", "reduced_queue_depth", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("requested_max_frags", "requested_max_frags", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("incarnation", "incarnation", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("error", "error", Kind::Gauge, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("connects", "connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("active_connects", "active_connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("passive_connects", "passive_connects", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("closes", "closes", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("errors", "errors", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("last_error", "last_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("last_error_time", "last_error_time", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("rejects_sent", "rejects_sent", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("rejects_received", "rejects_received", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("last_reject", "last_reject", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
];

pub(crate) const LND_QUEUE: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("length", "length", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("threads", "threads", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
    ] },
];

pub(crate) const MESSAGES: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("oldest_msg_peer", "oldest_msg_peer", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("oldest_msg_type", "oldest_msg_type", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("oldest_msg_state", "oldest_msg_state", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("oldest_msg_retries", "oldest_msg_retries", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("resend_msgs", "resend_msgs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("awaited_responses", "awaited_responses", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("oldest_response_ms", "oldest_response_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("oldest_response_peer", "oldest_response_peer", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("trackers_unseen", "trackers_unseen", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("posted_buffers", "posted_buffers", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("oldest_posted_peer", "oldest_posted_peer", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("oldest_posted_cookie", "oldest_posted_cookie", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const NI: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("nid", "nid", Kind::Setting, Type::Text, 0, Form::Plain),
        entry("status", "status", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("interface", "interfaces", Kind::Setting, Type::Text, 0, Form::Interface),
    ] },
    Section { title: Some("statistics"), level: 1, prefix: None, entries: &[
        entry("send_count", "send_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("recv_count", "recv_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("drop_count", "drop_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_egress_samples", "put_egress_samples", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_egress_min_nsec", "put_egress_min_nsec", Kind::LowWater, Type::Unsigned, 64, Form::Plain),
        entry("put_egress_max_nsec", "put_egress_max_nsec", Kind::HighWater, Type::Unsigned, 64, Form::Plain),
        entry("put_egress_avg_nsec", "put_egress_avg_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_samples", "get_rtt_samples", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("get_rtt_min_nsec", "get_rtt_min_nsec", Kind::LowWater, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_max_nsec", "get_rtt_max_nsec", Kind::HighWater, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_avg_nsec", "get_rtt_avg_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_samples", "put_ack_samples", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_ack_min_nsec", "put_ack_min_nsec", Kind::LowWater, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_max_nsec", "put_ack_max_nsec", Kind::HighWater, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_avg_nsec", "put_ack_avg_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: Some("udsp info"), level: 4, prefix: None, entries: &[
        entry("net_priority", "net priority", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("nid_priority", "nid priority", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("preferred_gateways", "Preferred gateway NIDs", Kind::Setting, Type::Text, 0, Form::Nids),
    ] },
    Section { title: Some("sent_stats"), level: 2, prefix: None, entries: &[
        entry("sent_put", "put", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_get", "get", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_reply", "reply", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_ack", "ack", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_hello", "hello", Kind::Counter, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: Some("received_stats"), level: 2, prefix: None, entries: &[
        entry("received_put", "put", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_get", "get", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_reply", "reply", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_ack", "ack", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_hello", "hello", Kind::Counter, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: Some("dropped_stats"), level: 2, prefix: None, entries: &[
        entry("dropped_put", "put", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_get", "get", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_reply", "reply", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_ack", "ack", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_hello", "hello", Kind::Counter, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: Some("health stats"), level: 2, prefix: None, entries: &[
        entry("fatal_error", "fatal_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("health_value", "health value", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("health_interrupts", "interrupts", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_dropped", "dropped", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_aborted", "aborted", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_no_route", "no route", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_timeouts", "timeouts", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_error", "error", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("ping_count", "ping_count", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("next_ping", "next_ping", Kind::Gauge, Type::Signed, 64, Form::Plain),
    ] },
    Section { title: Some("tunables"), level: 1, prefix: None, entries: &[
        entry("peer_timeout", "peer_timeout", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("peer_credits", "peer_credits", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("peer_buffer_credits", "peer_buffer_credits", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("credits", "credits", Kind::Setting, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: Some("lnd tunables"), level: 1, prefix: Some("lnd_"), entries: &[
        entry("lnd_peercredits_hiw", "peercredits_hiw", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_map_on_demand", "map_on_demand", Kind::Setting, Type::Unsigned, 32, Form::Flag),
        entry("lnd_concurrent_sends", "concurrent_sends", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_fmr_pool_size", "fmr_pool_size", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_fmr_flush_trigger", "fmr_flush_trigger", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_fmr_cache", "fmr_cache", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_ntx", "ntx", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_conns_per_peer", "conns_per_peer", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("lnd_timeout", "timeout", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("lnd_tos", "tos", Kind::Setting, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: None, level: 1, prefix: None, entries: &[
        entry("dev_cpt", "dev cpt", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("cpts", "CPT", Kind::Setting, Type::Text, 0, Form::Bracketed),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("max_tx_credits", "max_tx_credits", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("available_tx_credits", "available_tx_credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("min_tx_credits", "min_tx_credits", Kind::LowWater, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("max_qp_wr", "max_qp_wr", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("port", "port", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("port_state", "port_state", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("failed_failovers", "failed_failovers", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("allocated_peers", "allocated_peers", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("allocated_conns", "allocated_conns", Kind::Gauge, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("descriptors", "descriptors", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("descriptors_used", "descriptors_used", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("descriptors_growing", "descriptors_growing", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("descriptors_failing", "descriptors_failing", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("registrations", "registrations", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("registrations_used", "registrations_used", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("registrations_growing", "registrations_growing", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("registrations_failing", "registrations_failing", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("in_recovery", "in_recovery", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("net_last_alive", "net_last_alive", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("refcount", "refcount", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("other_namespace", "other_namespace", Kind::Setting, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: None, level: u32::MAX, prefix: None, entries: &[
        entry("rcv_count", "rcv_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_egress_sum_nsec", "put_egress_sum_nsec", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_sum_nsec", "get_rtt_sum_nsec", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_sum_nsec", "put_ack_sum_nsec", Kind::Counter, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const NI_CPT: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("max_tx_credits", "max_tx_credits", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("available_tx_credits", "available_tx_credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("min_tx_credits", "min_tx_credits", Kind::LowWater, Type::Signed, 32, Form::Plain),
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const NODE: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("configured", "configured", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("cpt_count", "cpt_count", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("reset_count", "reset_count", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("generation", "generation", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("incomplete", "incomplete", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("peers_omitted", "peers_omitted", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("updates", "updates", Kind::Setting, Type::Text, 0, Form::Plain),
        entry("event_count", "event_count", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("events_dropped", "events_dropped", Kind::Counter, Type::Unsigned, 64, Form::Plain),
        entry("lnet_state", "lnet_state", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("lnet_refcount", "lnet_refcount", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("has_routes", "has_routes", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("api_mutex_held_ms", "api_mutex_held_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const PEER: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("multi_rail", "Multi-Rail", Kind::Gauge, Type::Unsigned, 32, Form::Flag),
    ] },
    Section { title: None, level: 3, prefix: None, entries: &[
        entry("peer_state", "peer state", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("gateway", "gateway", Kind::Gauge, Type::Unsigned, 32, Form::Flag),
        entry("peer_flags", "peer_flags", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("discovery_msgs", "discovery_msgs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("last_discovery", "last_discovery", Kind::Gauge, Type::Signed, 64, Form::Plain),
        entry("discovery_error", "discovery_error", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("oldest_routed_ms", "oldest_routed_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
];

pub(crate) const PEER_NI: &[Section] = &[
    Section { title: Some("udsp info"), level: 4, prefix: None, entries: &[
        entry("net_priority", "net priority", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("nid_priority", "nid priority", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("preferred_gateways", "Preferred gateway NIDs", Kind::Setting, Type::Text, 0, Form::Nids),
        entry("preferred_sources", "Preferred source NIDs", Kind::Setting, Type::Text, 0, Form::Nids),
    ] },
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("state", "state", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
    Section { title: None, level: 1, prefix: None, entries: &[
        entry("max_ni_tx_credits", "max_ni_tx_credits", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("available_tx_credits", "available_tx_credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("min_tx_credits", "min_tx_credits", Kind::LowWater, Type::Signed, 32, Form::Plain),
        entry("tx_q_num_of_buf", "tx_q_num_of_buf", Kind::Gauge, Type::Signed, 64, Form::Plain),
        entry("available_rtr_credits", "available_rtr_credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("min_rtr_credits", "min_rtr_credits", Kind::LowWater, Type::Signed, 32, Form::Plain),
        entry("refcount", "refcount", Kind::Gauge, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: Some("statistics"), level: 1, prefix: None, entries: &[
        entry("send_count", "send_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("recv_count", "recv_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("drop_count", "drop_count", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_egress_samples", "put_egress_samples", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_egress_min_nsec", "put_egress_min_nsec", Kind::LowWater, Type::Unsigned, 64, Form::Plain),
        entry("put_egress_max_nsec", "put_egress_max_nsec", Kind::HighWater, Type::Unsigned, 64, Form::Plain),
        entry("put_egress_avg_nsec", "put_egress_avg_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_samples", "get_rtt_samples", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("get_rtt_min_nsec", "get_rtt_min_nsec", Kind::LowWater, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_max_nsec", "get_rtt_max_nsec", Kind::HighWater, Type::Unsigned, 64, Form::Plain),
        entry("get_rtt_avg_nsec", "get_rtt_avg_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_samples", "put_ack_samples", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("put_ack_min_nsec", "put_ack_min_nsec", Kind::LowWater, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_max_nsec", "put_ack_max_nsec", Kind::HighWater, Type::Unsigned, 64, Form::Plain),
        entry("put_ack_avg_nsec", "put_ack_avg_nsec", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
    ] },
    Section { title: Some("sent_stats"), level: 2, prefix: None, entries: &[
        entry("sent_put", "put", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_get", "get", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_reply", "reply", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_ack", "ack", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("sent_hello", "hello", Kind::Counter, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: Some("received_stats"), level: 2, prefix: None, entries: &[
        entry("received_put", "put", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_get", "get", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_reply", "reply", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_ack", "ack", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("received_hello", "hello", Kind::Counter, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: Some("dropped_stats"), level: 2, prefix: None, entries: &[
        entry("dropped_put", "put", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_get", "get", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_reply", "reply", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_ack", "ack", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("dropped_hello", "hello", Kind::Counter, Type::Unsigned, 32, Form::Plain),
    ] },
    Section { title: Some("health stats"), level: 2, prefix: None, entries: &[
        entry("health_value", "health value", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("health_dropped", "dropped", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_timeout", "timeout", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_error", "error", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("health_network_timeout", "network timeout", Kind::Counter, Type::Unsigned, 32, Form::Plain),
        entry("ping_count", "ping_count", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("next_ping", "next_ping", Kind::Gauge, Type::Signed, 64, Form::Plain),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("last_alive", "last_alive", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("in_recovery", "in_recovery", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("marked_down", "marked_down", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("cpt", "cpt", Kind::Setting, Type::Unsigned, 32, Form::Plain),
    ] },
];

pub(crate) const PORTAL: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("waiting_msgs", "waiting_msgs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("oldest_msg_peer", "oldest_msg_peer", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("stealing_msgs", "stealing_msgs", Kind::Gauge, Type::Unsigned, 32, Form::Plain),
        entry("cpts_with_buffers", "cpts_with_buffers", Kind::Gauge, Type::Signed, 32, Form::Plain),
    ] },
];

pub(crate) const ROUTE: &[Section] = &[
    Section { title: None, level: 1, prefix: None, entries: &[
        entry("hop", "hop", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("priority", "priority", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("health_sensitivity", "health_sensitivity", Kind::Setting, Type::Unsigned, 32, Form::Plain),
        entry("state", "state", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("type", "type", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
    Section { title: None, level: u32::MAX, prefix: None, entries: &[
        entry("failed_test", "failed_test", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("reason", "reason", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
    Section { title: None, level: 4, prefix: None, entries: &[
        entry("gateway_primary_nid", "gateway_primary_nid", Kind::Gauge, Type::Text, 0, Form::Plain),
        entry("gateway_health", "gateway_health", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("next_ping", "next_ping", Kind::Gauge, Type::Signed, 64, Form::Plain),
    ] },
];

pub(crate) const ROUTER_POOL: &[Section] = &[
    Section { title: None, level: 0, prefix: None, entries: &[
        entry("npages", "npages", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("nbuffers", "nbuffers", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("credits", "credits", Kind::Gauge, Type::Signed, 32, Form::Plain),
        entry("min_credits", "mincredits", Kind::LowWater, Type::Signed, 32, Form::Plain),
    ] },
    Section { title: None, level: 1, prefix: None, entries: &[
        entry("requested_buffers", "requested_buffers", Kind::Setting, Type::Signed, 32, Form::Plain),
        entry("oldest_msg_ms", "oldest_msg_ms", Kind::Gauge, Type::Unsigned, 64, Form::Plain),
        entry("oldest_msg_peer", "oldest_msg_peer", Kind::Gauge, Type::Text, 0, Form::Plain),
    ] },
];

pub(crate) const COLLECTIONS: &[Collection] = &[
    Collection { object: "deletion", directory: "deletions", keys: &[("local_nid", Type::Text)], sections: DELETION },
    Collection { object: "gateway", directory: "gateways", keys: &[("primary_nid", Type::Text)], sections: GATEWAY },
    Collection { object: "lnd_queue", directory: "lnd_queues", keys: &[("lnd", Type::Text), ("queue", Type::Text)], sections: LND_QUEUE },
    Collection { object: "messages", directory: "messages", keys: &[("cpt", Type::Unsigned)], sections: MESSAGES },
    Collection { object: "portal", directory: "portals", keys: &[("portal", Type::Unsigned)], sections: PORTAL },
    Collection { object: "route", directory: "routes", keys: &[("net", Type::Text), ("gateway", Type::Text)], sections: ROUTE },
    Collection { object: "router_pool", directory: "router_buffers", keys: &[("cpt", Type::Unsigned), ("pool", Type::Text)], sections: ROUTER_POOL },
];

/// Each LND's module, and the type of its nets.
pub(crate) const LNDS: &[(&str, &str)] = &[("ko2iblnd", "o2ib"), ("ksocklnd", "tcp")];
