// SPDX-License-Identifier: MIT OR Apache-2.0

//! One table for each object. Within a table, the order is that of the output.

use super::{EVERYTHING, Entry, Form, Section};
use crate::{Kind, Type};

pub(super) const NODE: &[Section] = &[loose(
    0,
    &[
        gauge("configured"),
        setting("cpt_count"),
        word("updates"),
        counter("reset_count").wide(),
        counter("generation").wide(),
        counter("event_count").wide(),
        counter("events_dropped").wide(),
        gauge("incomplete"),
        gauge("peers_omitted"),
    ],
)];

pub(super) const COUNTERS: &[Section] = &[
    loose(
        0,
        &[
            gauge("msgs_alloc"),
            gauge("msgs_max").high_water(),
            gauge("rst_alloc"),
            counter("errors"),
            counter("send_count"),
            counter("resend_count"),
            counter("response_timeout_count"),
            counter("local_interrupt_count"),
            counter("local_dropped_count"),
            counter("local_aborted_count"),
            counter("local_no_route_count"),
            counter("local_timeout_count"),
            counter("local_error_count"),
            counter("remote_dropped_count"),
            counter("remote_error_count"),
            counter("remote_timeout_count"),
            counter("network_timeout_count"),
            counter("failed_resends"),
            counter("successful_resends"),
            counter("recv_count"),
            counter("route_count"),
            counter("drop_count"),
            counter("send_length").wide(),
            counter("recv_length").wide(),
            counter("route_length").wide(),
            counter("drop_length").wide(),
        ],
    ),
    loose(NEVER, &[setting("routing")]),
];

pub(super) const NI: &[Section] = &[
    loose(
        0,
        &[
            word("nid"),
            word("status"),
            word("interface").key("interfaces").form(Form::Interface),
        ],
    ),
    STATISTICS,
    UDSP,
    SENT,
    RECEIVED,
    DROPPED,
    titled(
        "health stats",
        2,
        &[
            gauge("fatal_error"),
            HEALTH_VALUE,
            counter("health_interrupts").key("interrupts"),
            counter("health_dropped").key("dropped"),
            counter("health_aborted").key("aborted"),
            counter("health_no_route").key("no route"),
            counter("health_timeouts").key("timeouts"),
            counter("health_error").key("error"),
            gauge("ping_count"),
            gauge("next_ping").wide(),
        ],
    ),
    titled(
        "tunables",
        1,
        &[
            setting("peer_timeout"),
            setting("peer_credits"),
            setting("peer_buffer_credits"),
            setting("credits"),
        ],
    ),
    Section {
        prefix: Some("lnd_"),
        ..titled(
            "lnd tunables",
            1,
            &[
                setting("lnd_peercredits_hiw").key("peercredits_hiw"),
                setting("lnd_map_on_demand")
                    .key("map_on_demand")
                    .form(Form::Flag),
                setting("lnd_concurrent_sends").key("concurrent_sends"),
                setting("lnd_fmr_pool_size").key("fmr_pool_size"),
                setting("lnd_fmr_flush_trigger").key("fmr_flush_trigger"),
                setting("lnd_fmr_cache").key("fmr_cache"),
                setting("lnd_ntx").key("ntx"),
                setting("lnd_conns_per_peer").key("conns_per_peer"),
                setting("lnd_timeout").key("timeout"),
                setting("lnd_tos").key("tos"),
            ],
        )
    },
    loose(
        1,
        &[
            setting("dev_cpt").key("dev cpt"),
            word("cpts").key("CPT").form(Form::Bracketed),
        ],
    ),
    loose(EVERYTHING, TX_CREDITS),
    loose(EVERYTHING, &[setting("max_qp_wr")]),
    loose(NEVER, &[counter("rcv_count")]),
];

pub(super) const NI_CPT: &[Section] = &[loose(0, TX_CREDITS)];

pub(super) const ROUTER_POOL: &[Section] = &[loose(
    0,
    &[
        setting("npages"),
        level("nbuffers"),
        level("credits"),
        level("min_credits").low_water().key("mincredits"),
    ],
)];

pub(super) const PEER: &[Section] = &[
    loose(0, &[gauge("multi_rail").key("Multi-Rail").form(Form::Flag)]),
    loose(3, &[gauge("peer_state").key("peer state")]),
    loose(EVERYTHING, &[gauge("gateway").form(Form::Flag)]),
];

pub(super) const PEER_NI: &[Section] = &[
    UDSP,
    loose(0, &[word("state")]),
    loose(
        1,
        &[
            setting("max_ni_tx_credits"),
            level("available_tx_credits"),
            level("min_tx_credits").low_water(),
            gauge("tx_q_num_of_buf").wide(),
            level("available_rtr_credits"),
            level("min_rtr_credits").low_water(),
            gauge("refcount"),
        ],
    ),
    STATISTICS,
    SENT,
    RECEIVED,
    DROPPED,
    titled(
        "health stats",
        2,
        &[
            HEALTH_VALUE,
            counter("health_dropped").key("dropped"),
            counter("health_timeout").key("timeout"),
            counter("health_error").key("error"),
            counter("health_network_timeout").key("network timeout"),
            gauge("ping_count"),
            gauge("next_ping").wide(),
        ],
    ),
];

pub(super) const LND: &[Section] = &[
    loose(
        0,
        &[
            word("updates"),
            counter("reset_count").wide(),
            gauge("peers_omitted"),
            counter("totals_evicted").wide(),
        ],
    ),
    TOTALS,
];

pub(super) const LND_PEER: &[Section] = &[
    loose(
        0,
        &[
            gauge("active_conns"),
            gauge("waiting_msgs"),
            gauge("accepting"),
            gauge("connecting"),
            gauge("races"),
            gauge("reconnected"),
            gauge("last_alive").wide(),
            gauge("refcount"),
            gauge("tx_queue_noop"),
            gauge("tx_queue_cr"),
            level("error"),
            gauge("retry_count"),
            gauge("retry_interval"),
            setting("max_conns"),
        ],
    ),
    TOTALS,
];

pub(super) const FAILED_PEER: &[Section] = &[TOTALS];

pub(super) const CONN: &[Section] = &[loose(
    0,
    &[
        gauge("refcount"),
        word("state"),
        word("type"),
        level("nsends_posted"),
        level("noops_posted"),
        level("credits"),
        level("outstanding_credits"),
        level("reserved_credits"),
        level("comms_error"),
        gauge("tx_queue"),
        gauge("tx_queue_nocred"),
        gauge("tx_queue_rsrvd"),
        gauge("tx_queue_noop"),
        gauge("active_txs"),
        setting("queue_depth"),
        setting("qp_num"),
        gauge("last_send_ns").wide(),
        gauge("tx_queued_bytes"),
        gauge("rx_state"),
        setting("local_port"),
        setting("peer_port"),
    ],
)];

const STATISTICS: Section = titled(
    "statistics",
    1,
    &[
        counter("send_count"),
        counter("recv_count"),
        counter("drop_count"),
        counter("put_egress_samples"),
        gauge("put_egress_min_nsec").low_water().wide(),
        gauge("put_egress_max_nsec").high_water().wide(),
        gauge("put_egress_avg_nsec").wide(),
        counter("get_rtt_samples"),
        gauge("get_rtt_min_nsec").low_water().wide(),
        gauge("get_rtt_max_nsec").high_water().wide(),
        gauge("get_rtt_avg_nsec").wide(),
        counter("put_ack_samples"),
        gauge("put_ack_min_nsec").low_water().wide(),
        gauge("put_ack_max_nsec").high_water().wide(),
        gauge("put_ack_avg_nsec").wide(),
    ],
);

const SENT: Section = titled(
    "sent_stats",
    2,
    &[
        counter("sent_put").key("put"),
        counter("sent_get").key("get"),
        counter("sent_reply").key("reply"),
        counter("sent_ack").key("ack"),
        counter("sent_hello").key("hello"),
    ],
);

const RECEIVED: Section = titled(
    "received_stats",
    2,
    &[
        counter("received_put").key("put"),
        counter("received_get").key("get"),
        counter("received_reply").key("reply"),
        counter("received_ack").key("ack"),
        counter("received_hello").key("hello"),
    ],
);

const DROPPED: Section = titled(
    "dropped_stats",
    2,
    &[
        counter("dropped_put").key("put"),
        counter("dropped_get").key("get"),
        counter("dropped_reply").key("reply"),
        counter("dropped_ack").key("ack"),
        counter("dropped_hello").key("hello"),
    ],
);

const UDSP: Section = titled(
    "udsp info",
    4,
    &[
        setting("net_priority").key("net priority"),
        setting("nid_priority").key("nid priority"),
        word("preferred_gateways")
            .key("Preferred gateway NIDs")
            .form(Form::Nids),
        word("preferred_sources")
            .key("Preferred source NIDs")
            .form(Form::Nids),
    ],
);

const HEALTH_VALUE: Entry = level("health_value").key("health value");

const TX_CREDITS: &[Entry] = &[
    setting("max_tx_credits"),
    level("available_tx_credits"),
    level("min_tx_credits").low_water(),
];

const TOTALS: Section = loose(
    0,
    &[
        counter("connects").wide(),
        counter("active_connects").wide(),
        counter("passive_connects").wide(),
        counter("closes").wide(),
        counter("errors").wide(),
        level("last_error"),
        gauge("last_error_time").wide(),
    ],
);

/// The level of a field that is printed under another name or by another command.
const NEVER: u32 = u32::MAX;

const fn loose(level: u32, entries: &'static [Entry]) -> Section {
    Section {
        title: None,
        level,
        entries,
        prefix: None,
    }
}

const fn titled(title: &'static str, level: u32, entries: &'static [Entry]) -> Section {
    Section {
        title: Some(title),
        ..loose(level, entries)
    }
}

const fn counter(field: &'static str) -> Entry {
    Entry {
        field,
        key: field,
        kind: Kind::Counter,
        ty: Type::Unsigned,
        bits: 32,
        form: Form::Plain,
    }
}

const fn gauge(field: &'static str) -> Entry {
    Entry {
        kind: Kind::Gauge,
        ..counter(field)
    }
}

/// A gauge that is signed in Lustre.
const fn level(field: &'static str) -> Entry {
    Entry {
        ty: Type::Signed,
        ..gauge(field)
    }
}

const fn setting(field: &'static str) -> Entry {
    Entry {
        kind: Kind::Setting,
        ..level(field)
    }
}

const fn word(field: &'static str) -> Entry {
    Entry {
        ty: Type::Text,
        bits: 0,
        ..gauge(field)
    }
}

impl Entry {
    const fn key(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    const fn wide(self) -> Self {
        Self { bits: 64, ..self }
    }

    const fn low_water(self) -> Self {
        Self {
            kind: Kind::LowWater,
            ..self
        }
    }

    const fn high_water(self) -> Self {
        Self {
            kind: Kind::HighWater,
            ..self
        }
    }
}
