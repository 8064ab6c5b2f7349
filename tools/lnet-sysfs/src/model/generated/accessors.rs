// SPDX-License-Identifier: MIT OR Apache-2.0

//! A constant and a method for each field.
//!
//! Written by `make schema` from the tables in `rust/`. Do not edit.

use crate::model::stat::{Count, Stat, StatId, Text, stats, view};

stats! {
    crate::Conn;
    /// The LND's references to the connection.
    REFCOUNT refcount: i64 = "refcount" in ["conn"] of ["ko2iblnd", "ksocklnd"];
    /// "control", "bulk_in", "bulk_out", or "any" without typed connections.
    TYPE r#type: Text = "type" in ["conn"] of ["ksocklnd"];
    /// "established", "connecting" or "closing". The LND unlists a connection as it fails, so
    /// this reads "established".
    STATE state: Text = "state" in ["conn"] of ["ko2iblnd"];
    /// Sends that the device has not completed.
    NSENDS_POSTED nsends_posted: i64 = "nsends_posted" in ["conn"] of ["ko2iblnd"];
    /// The no-ops among `nsends_posted`.
    NOOPS_POSTED noops_posted: i64 = "noops_posted" in ["conn"] of ["ko2iblnd"];
    /// Sends that the peer has room for.
    CREDITS credits: i64 = "credits" in ["conn"] of ["ko2iblnd"];
    /// Credits owed to the peer.
    OUTSTANDING_CREDITS outstanding_credits: i64 = "outstanding_credits" in ["conn"] of ["ko2iblnd"];
    /// Credits kept for messages that need a reply.
    RESERVED_CREDITS reserved_credits: i64 = "reserved_credits" in ["conn"] of ["ko2iblnd"];
    /// A negative errno. The LND unlists a connection as it fails, so this reads 0; the totals
    /// and the events keep the errno.
    COMMS_ERROR comms_error: i64 = "comms_error" in ["conn"] of ["ko2iblnd"];
    /// Messages in the connection's send queue.
    /// On o2ib, these are the sends that need a credit.
    TX_QUEUE tx_queue: u64 = "tx_queue" in ["conn"] of ["ko2iblnd", "ksocklnd"];
    /// Bytes that the socket has not taken.
    /// In bytes.
    TX_QUEUED_BYTES tx_queued_bytes: i64 = "tx_queued_bytes" in ["conn"] of ["ksocklnd"];
    /// What it is reading: 1 socklnd's header, 2 LNet's header, 3 or 4 nothing until LNet has
    /// parsed that, 5 the payload, 6 bytes to be skipped.
    RX_STATE rx_state: u64 = "rx_state" in ["conn"] of ["ksocklnd"];
    /// The local TCP port, as `ss` prints it.
    LOCAL_PORT local_port: u64 = "local_port" in ["conn"] of ["ksocklnd"];
    /// The peer's TCP port, as `ss` prints it.
    PEER_PORT peer_port: u64 = "peer_port" in ["conn"] of ["ksocklnd"];
    /// Queued sends that need no credit: `PUT_NAK`, `PUT_ACK`, `PUT_DONE` and `GET_DONE`.
    TX_QUEUE_NOCRED tx_queue_nocred: u64 = "tx_queue_nocred" in ["conn"] of ["ko2iblnd"];
    /// Queued sends that need a reserved credit: `PUT_REQ` and `GET_REQ`.
    TX_QUEUE_RSRVD tx_queue_rsrvd: u64 = "tx_queue_rsrvd" in ["conn"] of ["ko2iblnd"];
    /// Queued no-ops.
    TX_QUEUE_NOOP tx_queue_noop: u64 = "tx_queue_noop" in ["conn"] of ["ko2iblnd"];
    /// Sends that await completion.
    ACTIVE_TXS active_txs: u64 = "active_txs" in ["conn"] of ["ko2iblnd"];
    /// The queue depth that both ends agreed on.
    QUEUE_DEPTH queue_depth: u64 = "queue_depth" in ["conn"] of ["ko2iblnd"];
    /// The queue pair's number, as `rdma resource show qp` prints it.
    QP_NUM qp_num: u64 = "qp_num" in ["conn"] of ["ko2iblnd"];
    /// When it last posted a send.
    /// In nanoseconds of CLOCK_MONOTONIC.
    LAST_SEND_NS last_send_ns: i64 = "last_send_ns" in ["conn"] of ["ko2iblnd"];
    /// The age of the oldest message in the connection's queues; 0 without one.
    /// On o2ib that includes sends that await completion.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["conn"] of ["ko2iblnd", "ksocklnd"];
    /// TCP's smoothed round-trip time; 0 until it has measured one.
    /// In microseconds.
    RTT_US rtt_us: u64 = "rtt_us" in ["conn"] of ["ksocklnd"];
    /// Segments that TCP has sent again since the connection was made. No reset clears it.
    RETRANSMITS retransmits: u64 = "retransmits" in ["conn"] of ["ksocklnd"];
    /// Bytes in the socket that the peer has not acknowledged: the `Send-Q` of `ss`.
    /// In bytes.
    UNACKED_BYTES unacked_bytes: u64 = "unacked_bytes" in ["conn"] of ["ksocklnd"];
    /// TCP's timeouts in a row, because the peer is silent or has no room.
    BACKOFF backoff: u64 = "backoff" in ["conn"] of ["ksocklnd"];
    /// When the LND closes the connection unless sending goes on; 0 with nothing to send.
    /// In Unix seconds.
    TX_DEADLINE tx_deadline: u64 = "tx_deadline" in ["conn"] of ["ksocklnd"];
    /// The same for a message that is partly received; 0 without one.
    /// In Unix seconds.
    RX_DEADLINE rx_deadline: u64 = "rx_deadline" in ["conn"] of ["ksocklnd"];
    /// The path MTU, as `lctl conn_list` prints it; 0 on iWARP, which has no path record.
    /// In bytes.
    PATH_MTU path_mtu: u64 = "path_mtu" in ["conn"] of ["ko2iblnd"];
    /// The CPU partition whose threads serve the connection.
    CPT cpt: u64 = "cpt" in ["conn"] of ["ko2iblnd", "ksocklnd"];
}

view! {
    /// LNet's global counters, while it is configured.
    Counters = "counters"
}

stats! {
    Counters;
    /// Messages under way.
    MSGS_ALLOC msgs_alloc: u64 = "msgs_alloc" in ["counters"] of [];
    /// The most messages under way, summed over the CPU partitions.
    MSGS_MAX msgs_max: u64 = "msgs_max" in ["counters"] of [];
    /// Response trackers in use.
    RST_ALLOC rst_alloc: u64 = "rst_alloc" in ["counters"] of [];
    /// LNet prints it, but never raises it.
    ERRORS errors: Count = "errors" in ["counters"] of [];
    /// Messages sent.
    SEND_COUNT send_count: Count = "send_count" in ["counters"] of [];
    /// Messages sent again after a failure.
    RESEND_COUNT resend_count: Count = "resend_count" in ["counters"] of [];
    /// Replies and acknowledgements that never came.
    RESPONSE_TIMEOUT_COUNT response_timeout_count: Count = "response_timeout_count" in ["counters"] of [];
    /// Sends that were interrupted, blamed on a local NI.
    LOCAL_INTERRUPT_COUNT local_interrupt_count: Count = "local_interrupt_count" in ["counters"] of [];
    /// Sends that were dropped, blamed on a local NI.
    LOCAL_DROPPED_COUNT local_dropped_count: Count = "local_dropped_count" in ["counters"] of [];
    /// Sends that were aborted, blamed on a local NI.
    LOCAL_ABORTED_COUNT local_aborted_count: Count = "local_aborted_count" in ["counters"] of [];
    /// Sends that found no route, blamed on a local NI.
    LOCAL_NO_ROUTE_COUNT local_no_route_count: Count = "local_no_route_count" in ["counters"] of [];
    /// Sends that timed out, blamed on a local NI.
    LOCAL_TIMEOUT_COUNT local_timeout_count: Count = "local_timeout_count" in ["counters"] of [];
    /// Sends that failed otherwise, blamed on a local NI.
    LOCAL_ERROR_COUNT local_error_count: Count = "local_error_count" in ["counters"] of [];
    /// Sends that were dropped, blamed on a peer NI.
    REMOTE_DROPPED_COUNT remote_dropped_count: Count = "remote_dropped_count" in ["counters"] of [];
    /// Sends that failed otherwise, blamed on a peer NI.
    REMOTE_ERROR_COUNT remote_error_count: Count = "remote_error_count" in ["counters"] of [];
    /// Sends that timed out, blamed on a peer NI.
    REMOTE_TIMEOUT_COUNT remote_timeout_count: Count = "remote_timeout_count" in ["counters"] of [];
    /// Sends that timed out, blamed on the network.
    NETWORK_TIMEOUT_COUNT network_timeout_count: Count = "network_timeout_count" in ["counters"] of [];
    /// Messages that were sent again and failed. Absent before Lustre 2.17.
    FAILED_RESENDS failed_resends: Count = "failed_resends" in ["counters"] of [];
    /// Messages that were sent again and arrived. Absent before Lustre 2.17.
    SUCCESSFUL_RESENDS successful_resends: Count = "successful_resends" in ["counters"] of [];
    /// Messages received.
    RECV_COUNT recv_count: Count = "recv_count" in ["counters"] of [];
    /// Messages forwarded.
    ROUTE_COUNT route_count: Count = "route_count" in ["counters"] of [];
    /// Messages dropped.
    DROP_COUNT drop_count: Count = "drop_count" in ["counters"] of [];
    /// Payload sent.
    /// In bytes.
    SEND_LENGTH send_length: Count = "send_length" in ["counters"] of [];
    /// Payload received.
    /// In bytes.
    RECV_LENGTH recv_length: Count = "recv_length" in ["counters"] of [];
    /// Payload forwarded.
    /// In bytes.
    ROUTE_LENGTH route_length: Count = "route_length" in ["counters"] of [];
    /// Payload dropped.
    /// In bytes.
    DROP_LENGTH drop_length: Count = "drop_length" in ["counters"] of [];
    /// 0 if the node does not route, 1 if it does, 2 while it is ceasing to and 3 while it is
    /// starting to.
    ROUTING routing: i64 = "routing" in ["counters"] of [];
    /// Rules of `lctl net_drop_add` that are in place.
    DROP_RULES drop_rules: u64 = "drop_rules" in ["counters"] of [];
    /// Rules of `lctl net_delay_add` that are in place.
    DELAY_RULES delay_rules: u64 = "delay_rules" in ["counters"] of [];
    /// 1 while the discovery thread runs, else 0.
    DISCOVERY_RUNNING discovery_running: u64 = "discovery_running" in ["counters"] of [];
    /// Peers that wait for the discovery thread; 256 stands for that or more.
    DISCOVERY_REQUESTS discovery_requests: u64 = "discovery_requests" in ["counters"] of [];
    /// Peers whose answer discovery awaits; 256 stands for that or more.
    DISCOVERY_WORKING discovery_working: u64 = "discovery_working" in ["counters"] of [];
    /// Peer NIs that are deleted, and still in use. Deleting a net waits until there are none.
    ZOMBIE_PEER_NIS zombie_peer_nis: i64 = "zombie_peer_nis" in ["counters"] of [];
    /// Messages that ended after their deadline. LNet zeroes it every one to five minutes. Absent
    /// before Lustre 2.16.
    LATE_MSGS late_msgs: u64 = "late_msgs" in ["counters"] of [];
    /// How late those were, in all. Absent before Lustre 2.16.
    /// In nanoseconds.
    LATE_MSGS_NSEC late_msgs_nsec: u64 = "late_msgs_nsec" in ["counters"] of [];
}

view! {
    /// A local NI that `net del` or `lnet unconfigure` is deleting; at most 16. There are none while
    /// `updates` is "polling", nor for a deletion that began before `lnet_sysfs` was loaded.
    Deletion = "deletion"
}

stats! {
    Deletion;
    /// The name of one of its directories.
    LOCAL_NID r#local_nid: Text = "local_nid" in ["deletion"] of [];
    /// "references" until the messages that use the NI have ended; see `messages`. Then "lnd" until
    /// the LND has freed its peers and connections. After a net's last NI, "peer_nis" until
    /// `zombie_peer_nis` is 0. "references_or_lnd" stands for the first two if the LND has no kprobes.
    WAITS_FOR waits_for: Text = "waits_for" in ["deletion"] of [];
    /// The time since the deletion began.
    /// In milliseconds.
    AGE_MS age_ms: u64 = "age_ms" in ["deletion"] of [];
}

stats! {
    crate::Event;
    /// When it happened.
    /// In Unix nanoseconds.
    TIME_NS time_ns: u64 = "time_ns" in ["event"] of [];
    /// The LND: "ko2iblnd" or "ksocklnd".
    LND lnd: Text = "lnd" in ["event"] of [];
    /// "connect", "close", "failure", or "reject" for one that is a step in negotiation.
    TYPE: Text = "type" in ["event"] of [];
    /// The far end.
    PEER_NID peer_nid: Text = "peer_nid" in ["event"] of [];
    /// The near end.
    LOCAL_NID local_nid: Text = "local_nid" in ["event"] of [];
    /// The connection's id; 0 for a failure or a reject.
    ID id: u64 = "id" in ["event"] of [];
    /// "active" if we began the connection, "passive" if the peer did, or "unknown".
    DIRECTION: Text = "direction" in ["event"] of [];
    /// How long a closed connection had lasted.
    /// In nanoseconds.
    LIFETIME_NS lifetime_ns: u64 = "lifetime_ns" in ["event"] of [];
    /// Why it was closed or failed, negative; 0 without an error.
    ERRNO errno: i64 = "errno" in ["event"] of [];
    /// "sent" or "received" if the attempt was rejected; otherwise empty.
    REJECT reject: Text = "reject" in ["event"] of [];
    /// The reason of that reject; otherwise empty.
    REASON reason: Text = "reason" in ["event"] of [];
    /// The stamp that the peer's NI got when it started; 0 if that is not known, as without a connection.
    INCARNATION incarnation: u64 = "incarnation" in ["event"] of [];
    /// 1 for a close while the local NI was being deleted, else 0.
    NI_DELETED ni_deleted: u64 = "ni_deleted" in ["event"] of [];
}

view! {
    /// A peer that a route leads through. It also has a directory in `peers`.
    Gateway = "gateway"
}

stats! {
    Gateway;
    /// The name of one of its directories.
    PRIMARY_NID r#primary_nid: Text = "primary_nid" in ["gateway"] of [];
    /// 0 from when LNet's ping of it fails until it answers one, or forwards a message; else 1.
    /// So it is 1 before the first ping, and when only its connections have failed.
    ALIVE alive: u64 = "alive" in ["gateway"] of [];
    /// 1 if discovery last found that it routes, else 0.
    ROUTING routing: u64 = "routing" in ["gateway"] of [];
    /// The routes that lead through it.
    ROUTES routes: i64 = "routes" in ["gateway"] of [];
    /// When any of its NIDs was last heard from; 0 is never.
    /// In Unix seconds.
    LAST_ALIVE last_alive: u64 = "last_alive" in ["gateway"] of [];
    /// The negative errno of its last discovery; 0 if that succeeded, or while the next is under way.
    DISCOVERY_ERROR discovery_error: i64 = "discovery_error" in ["gateway"] of [];
    /// The negative errno of a ping that failed, until discovery has dealt with it; otherwise 0.
    PING_ERROR ping_error: i64 = "ping_error" in ["gateway"] of [];
    /// The same for a push.
    PUSH_ERROR push_error: i64 = "push_error" in ["gateway"] of [];
}

view! {
    /// An LND, while it is loaded and is the build that `lnet_sysfs` was made for.
    Lnd = "lnd"
}

stats! {
    Lnd;
    /// "hooks" if kprobes report every connect, close and failure. With "polling", connections are
    /// compared twice a second, or with many peers less often: a briefer one may be missed, and only connects and closes are
    /// counted.
    UPDATES updates: Text = "updates" in ["lnd"] of [];
    /// Writes to `reset` since the LND or `lnet_sysfs` was loaded.
    RESET_COUNT reset_count: Count = "reset_count" in ["lnd"] of [];
    /// Peer NIDs that have no directory, in `peers` or in `failed_peers`, because of the
    /// `max_peers` parameter.
    PEERS_OMITTED peers_omitted: u64 = "peers_omitted" in ["lnd"] of [];
    /// 1 while the LND's peers and connections cannot be read, because its last NI or all of LNet
    /// is shutting down, or its first NI is starting. Their directories then stay but their files
    /// give `ENODEV`, and the snapshot leaves them out.
    PEERS_UNREADABLE peers_unreadable: u64 = "peers_unreadable" in ["lnd"] of [];
    /// LND peers whose totals were given up. The table holds 65536, and when it is full it keeps
    /// those with the latest events.
    TOTALS_EVICTED totals_evicted: Count = "totals_evicted" in ["lnd"] of [];
    /// Connections made.
    /// `lnet_sysfs` keeps this and the other totals from when it is loaded.
    CONNECTS connects: Count = "connects" in ["lnd"] of [];
    /// Those of `connects` that we began.
    ACTIVE_CONNECTS active_connects: Count = "active_connects" in ["lnd"] of [];
    /// Those of `connects` that the peer began.
    PASSIVE_CONNECTS passive_connects: Count = "passive_connects" in ["lnd"] of [];
    /// Connections closed.
    CLOSES closes: Count = "closes" in ["lnd"] of [];
    /// Failed attempts, and connections closed by an error.
    /// ko2iblnd's failed attempts include those that this node refused. A refusal that is a step in
    /// negotiation is not counted at either end: a lost race, a stale incarnation, or a smaller
    /// queue depth or number of fragments. ksocklnd's are counted only if they were ours.
    ERRORS errors: Count = "errors" in ["lnd"] of [];
    /// The errno of the last error, negative; 0 for none.
    LAST_ERROR last_error: i64 = "last_error" in ["lnd"] of [];
    /// When the last error came; 0 for none.
    /// In Unix seconds.
    LAST_ERROR_TIME last_error_time: u64 = "last_error_time" in ["lnd"] of [];
    /// Requests to connect that this node rejected.
    /// This and the next two include steps in negotiation, and are kept like the totals.
    REJECTS_SENT rejects_sent: Count = "rejects_sent" in ["lnd"] of ["ko2iblnd"];
    /// Attempts to connect that the peer rejected.
    REJECTS_RECEIVED rejects_received: Count = "rejects_received" in ["lnd"] of ["ko2iblnd"];
    /// The reason of the last reject of either kind, as docs/reference/tree.md lists them; empty for none.
    LAST_REJECT last_reject: Text = "last_reject" in ["lnd"] of ["ko2iblnd"];
}

stats! {
    crate::LndPeer;
    /// Connections between the two NIDs.
    ACTIVE_CONNS active_conns: u64 = "active_conns" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// Messages that wait for a connection.
    WAITING_MSGS waiting_msgs: u64 = "waiting_msgs" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// The peer's attempts to connect that are under way.
    ACCEPTING accepting: u64 = "accepting" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// Our attempts to connect that are under way.
    CONNECTING connecting: u64 = "connecting" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// Races lost by the peer since the last connection.
    /// At 20 the peer wins.
    RACES races: u64 = "races" in ["lnd_peer"] of ["ko2iblnd"];
    /// Reconnects in a row. A new connection clears it.
    RECONNECTED reconnected: u64 = "reconnected" in ["lnd_peer"] of ["ko2iblnd"];
    /// When the peer was last heard from; 0 is never.
    /// In Unix seconds.
    LAST_ALIVE last_alive: u64 = "last_alive" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// The LND's references to its peer. We hold none.
    REFCOUNT refcount: i64 = "refcount" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// Attempts in a row that had to be repeated; 0 if we have never connected to this peer.
    /// Absent before Lustre 2.17.
    RETRY_COUNT retry_count: u64 = "retry_count" in ["lnd_peer"] of ["ksocklnd"];
    /// The time between attempts; 0 if we have never connected to this peer.
    /// In seconds.
    RETRY_INTERVAL retry_interval: i64 = "retry_interval" in ["lnd_peer"] of ["ksocklnd"];
    /// Connections wanted of each bulk type; 0 if we have never connected to this peer.
    MAX_CONNS max_conns: u64 = "max_conns" in ["lnd_peer"] of ["ksocklnd"];
    /// Queued no-ops: the sum of the connections' `tx_queue_noop`.
    TX_QUEUE_NOOP tx_queue_noop: u64 = "tx_queue_noop" in ["lnd_peer"] of ["ko2iblnd"];
    /// Sends queued for a credit: the sum of the connections' `tx_queue`.
    TX_QUEUE_CR tx_queue_cr: u64 = "tx_queue_cr" in ["lnd_peer"] of ["ko2iblnd"];
    /// The age of the oldest message that waits for a connection; 0 without one.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["lnd_peer"] of ["ko2iblnd", "ksocklnd"];
    /// Zero-copy sends that the peer has yet to acknowledge; 256 stands for that or more.
    ZC_REQUESTS zc_requests: u64 = "zc_requests" in ["lnd_peer"] of ["ksocklnd"];
    /// When the LND may try again to connect; 0 unless its last attempt failed.
    /// In Unix seconds.
    RETRY_TIME retry_time: u64 = "retry_time" in ["lnd_peer"] of ["ksocklnd"];
    /// Attempts of ours that were rejected, and wait to be made again. They do not count as
    /// `connecting` meanwhile.
    RECONNECTING reconnecting: u64 = "reconnecting" in ["lnd_peer"] of ["ko2iblnd"];
    /// How long our oldest request has gone unanswered; 0 without one. Absent before Lustre 2.16.
    /// In milliseconds.
    CONNECTING_MS connecting_ms: u64 = "connecting_ms" in ["lnd_peer"] of ["ko2iblnd"];
    /// The queue depth that our next request asks for.
    REQUESTED_QUEUE_DEPTH requested_queue_depth: u64 = "requested_queue_depth" in ["lnd_peer"] of ["ko2iblnd"];
    /// The smaller queue depth that the device was able to give a connection; 0 if it gave all.
    REDUCED_QUEUE_DEPTH reduced_queue_depth: u64 = "reduced_queue_depth" in ["lnd_peer"] of ["ko2iblnd"];
    /// The number of fragments that our next request asks for.
    REQUESTED_MAX_FRAGS requested_max_frags: u64 = "requested_max_frags" in ["lnd_peer"] of ["ko2iblnd"];
    /// The stamp by which the LND tells that the peer has restarted; 0 before it has connected.
    INCARNATION incarnation: u64 = "incarnation" in ["lnd_peer"] of ["ko2iblnd"];
    /// The negative errno with which its last connection closed, until the next is made.
    /// Like the totals, it is kept by `lnet_sysfs` and cleared by a reset. With polling it is 0.
    ERROR error: i64 = "error" in ["lnd_peer"] of ["ksocklnd"];
    /// Connections made.
    /// `lnet_sysfs` keeps this and the other totals from when it is loaded.
    CONNECTS connects: Count = "connects" in ["lnd_peer", "failed_peer"] of [];
    /// Those of `connects` that we began.
    ACTIVE_CONNECTS active_connects: Count = "active_connects" in ["lnd_peer", "failed_peer"] of [];
    /// Those of `connects` that the peer began.
    PASSIVE_CONNECTS passive_connects: Count = "passive_connects" in ["lnd_peer", "failed_peer"] of [];
    /// Connections closed.
    CLOSES closes: Count = "closes" in ["lnd_peer", "failed_peer"] of [];
    /// Failed attempts, and connections closed by an error.
    /// ko2iblnd's failed attempts include those that this node refused. A refusal that is a step in
    /// negotiation is not counted at either end: a lost race, a stale incarnation, or a smaller
    /// queue depth or number of fragments. ksocklnd's are counted only if they were ours.
    ERRORS errors: Count = "errors" in ["lnd_peer", "failed_peer"] of [];
    /// The errno of the last error, negative; 0 for none.
    LAST_ERROR last_error: i64 = "last_error" in ["lnd_peer", "failed_peer"] of [];
    /// When the last error came; 0 for none.
    /// In Unix seconds.
    LAST_ERROR_TIME last_error_time: u64 = "last_error_time" in ["lnd_peer", "failed_peer"] of [];
    /// Requests to connect that this node rejected.
    /// This and the next two include steps in negotiation, and are kept like the totals.
    REJECTS_SENT rejects_sent: Count = "rejects_sent" in ["lnd_peer", "failed_peer"] of ["ko2iblnd"];
    /// Attempts to connect that the peer rejected.
    REJECTS_RECEIVED rejects_received: Count = "rejects_received" in ["lnd_peer", "failed_peer"] of ["ko2iblnd"];
    /// The reason of the last reject of either kind, as docs/reference/tree.md lists them; empty for none.
    LAST_REJECT last_reject: Text = "last_reject" in ["lnd_peer", "failed_peer"] of ["ko2iblnd"];
}

view! {
    /// Work for an LND's threads, while it has an NI. ko2iblnd has `scheduler_<cpt>` for
    /// connections with completions, and its one connd has `connd_close`, `connd_free` and
    /// `connd_reconnect`. ksocklnd has `rx_<cpt>` and `tx_<cpt>` for connections that are ready,
    /// `connd_connect` and `connd_accept`, `connd_connecting` for attempts that occupy a thread,
    /// and its reaper's `reaper_enomem` and `reaper_close`.
    LndQueue = "lnd_queue"
}

stats! {
    LndQueue;
    /// The name of one of its directories.
    LND r#lnd: Text = "lnd" in ["lnd_queue"] of [];
    /// The name of one of its directories.
    QUEUE r#queue: Text = "queue" in ["lnd_queue"] of [];
    /// Connections that wait for the LND's threads; 256 or more stands for at least that.
    LENGTH length: u64 = "length" in ["lnd_queue"] of [];
    /// The threads that serve the queue.
    THREADS threads: u64 = "threads" in ["lnd_queue"] of [];
}

view! {
    /// The messages of one CPU partition, while LNet is configured.
    Messages = "messages"
}

stats! {
    Messages;
    /// The name of one of its directories.
    CPT r#cpt: u64 = "cpt" in ["messages"] of [];
    /// The age of the oldest message under way; 0 without one.
    /// That includes messages that wait for a credit, a buffer or the LND, but not for discovery.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["messages"] of [];
    /// Its next hop if it is being sent, and otherwise its last; empty without one.
    OLDEST_MSG_PEER oldest_msg_peer: Text = "oldest_msg_peer" in ["messages"] of [];
    /// "PUT", "GET", "REPLY" or "ACK"; empty without one.
    OLDEST_MSG_TYPE oldest_msg_type: Text = "oldest_msg_type" in ["messages"] of [];
    /// "sending" or "receiving"; or "send_delayed" or "receive_delayed" if LNet has held it back for a
    /// credit or a buffer. Empty without one.
    OLDEST_MSG_STATE oldest_msg_state: Text = "oldest_msg_state" in ["messages"] of [];
    /// How often it has been resent.
    OLDEST_MSG_RETRIES oldest_msg_retries: u64 = "oldest_msg_retries" in ["messages"] of [];
    /// Messages that wait to be sent again; 256 stands for that or more.
    RESEND_MSGS resend_msgs: u64 = "resend_msgs" in ["messages"] of [];
    /// Replies and acknowledgements that are awaited.
    /// LNet's `lnet_response_tracking` parameter says which messages have a tracker for that. While
    /// `trackers_unseen` is 1 this is unknown: the file is empty, and the snapshot has a lower bound.
    AWAITED_RESPONSES awaited_responses: u64 = "awaited_responses" in ["messages"] of [];
    /// How long the oldest of those has been awaited; 0 without one.
    /// It is unknown in the same way if trackers are unseen, and none of the others is awaited.
    /// In milliseconds.
    OLDEST_RESPONSE_MS oldest_response_ms: u64 = "oldest_response_ms" in ["messages"] of [];
    /// The next hop of its request; empty without one, or until LNet has chosen that.
    OLDEST_RESPONSE_PEER oldest_response_peer: Text = "oldest_response_peer" in ["messages"] of [];
    /// 1 if there are more response trackers than the oldest 256, which are looked at; else 0.
    /// LNet keeps those that were answered for up to half of `lnet_transaction_timeout`, so a few bulk
    /// transfers a second are enough.
    TRACKERS_UNSEEN trackers_unseen: u64 = "trackers_unseen" in ["messages"] of [];
    /// At least this many buffers are posted for one peer's reply or bulk data, as by an RPC under way.
    /// Buffers that share a hash chain count once. A peer's are all on one CPU partition.
    POSTED_BUFFERS posted_buffers: u64 = "posted_buffers" in ["messages"] of [];
    /// The peer that the oldest of those waits for, even behind a router; empty without one.
    OLDEST_POSTED_PEER oldest_posted_peer: Text = "oldest_posted_peer" in ["messages"] of [];
    /// LNet's number for that buffer; 0 without one. LNet keeps no time, but while this stays the
    /// same, it is the same buffer that waits.
    OLDEST_POSTED_COOKIE oldest_posted_cookie: u64 = "oldest_posted_cookie" in ["messages"] of [];
}

stats! {
    crate::Ni;
    /// Its NID.
    NID: Text = "nid" in ["ni"] of [];
    /// "up" or "down".
    STATUS status: Text = "status" in ["ni"] of [];
    /// The interface's name as LNet has it; empty for loopback.
    INTERFACE interface: Text = "interface" in ["ni"] of [];
    /// Messages that the NI sent.
    SEND_COUNT send_count: Count = "send_count" in ["ni"] of [];
    /// Messages that the NI received.
    RECV_COUNT recv_count: Count = "recv_count" in ["ni"] of [];
    /// Messages that the NI dropped.
    DROP_COUNT drop_count: Count = "drop_count" in ["ni"] of [];
    /// How many times were measured from a PUT's start to its local completion. Absent,
    /// with the next three, on a Lustre that does not measure them.
    PUT_EGRESS_SAMPLES put_egress_samples: Count = "put_egress_samples" in ["ni"] of [];
    /// The least time from a PUT's start to its local completion; 0 without samples.
    /// In nanoseconds.
    PUT_EGRESS_MIN_NSEC put_egress_min_nsec: u64 = "put_egress_min_nsec" in ["ni"] of [];
    /// The greatest time from a PUT's start to its local completion; 0 without samples.
    /// In nanoseconds.
    PUT_EGRESS_MAX_NSEC put_egress_max_nsec: u64 = "put_egress_max_nsec" in ["ni"] of [];
    /// The mean time from a PUT's start to its local completion; 0 without samples.
    /// In nanoseconds.
    PUT_EGRESS_AVG_NSEC put_egress_avg_nsec: u64 = "put_egress_avg_nsec" in ["ni"] of [];
    /// How many times were measured from a GET to its reply. Absent, with the next three,
    /// on a Lustre that does not measure them.
    GET_RTT_SAMPLES get_rtt_samples: Count = "get_rtt_samples" in ["ni"] of [];
    /// The least time from a GET to its reply; 0 without samples.
    /// In nanoseconds.
    GET_RTT_MIN_NSEC get_rtt_min_nsec: u64 = "get_rtt_min_nsec" in ["ni"] of [];
    /// The greatest time from a GET to its reply; 0 without samples.
    /// In nanoseconds.
    GET_RTT_MAX_NSEC get_rtt_max_nsec: u64 = "get_rtt_max_nsec" in ["ni"] of [];
    /// The mean time from a GET to its reply; 0 without samples.
    /// In nanoseconds.
    GET_RTT_AVG_NSEC get_rtt_avg_nsec: u64 = "get_rtt_avg_nsec" in ["ni"] of [];
    /// How many times were measured from a PUT to its acknowledgement. Absent, with the
    /// next three, on a Lustre that does not measure them.
    PUT_ACK_SAMPLES put_ack_samples: Count = "put_ack_samples" in ["ni"] of [];
    /// The least time from a PUT to its acknowledgement; 0 without samples.
    /// In nanoseconds.
    PUT_ACK_MIN_NSEC put_ack_min_nsec: u64 = "put_ack_min_nsec" in ["ni"] of [];
    /// The greatest time from a PUT to its acknowledgement; 0 without samples.
    /// In nanoseconds.
    PUT_ACK_MAX_NSEC put_ack_max_nsec: u64 = "put_ack_max_nsec" in ["ni"] of [];
    /// The mean time from a PUT to its acknowledgement; 0 without samples.
    /// In nanoseconds.
    PUT_ACK_AVG_NSEC put_ack_avg_nsec: u64 = "put_ack_avg_nsec" in ["ni"] of [];
    /// The priority that selection policies gave the net; -1 if none did. Lower is preferred.
    NET_PRIORITY net_priority: i64 = "net_priority" in ["ni"] of [];
    /// The priority that selection policies gave the NID; -1 if none did. Lower is preferred.
    NID_PRIORITY nid_priority: i64 = "nid_priority" in ["ni"] of [];
    /// The first 60 gateways that selection policies prefer for this net, separated by spaces.
    PREFERRED_GATEWAYS preferred_gateways: Text = "preferred_gateways" in ["ni"] of [];
    /// PUT messages sent. LNet also counts here the ACKs with which this node answers.
    SENT_PUT sent_put: Count = "sent_put" in ["ni"] of [];
    /// GET messages sent. LNet also counts here the REPLYs with which this node answers.
    SENT_GET sent_get: Count = "sent_get" in ["ni"] of [];
    /// REPLY messages sent on as a router. LNet counts the REPLYs of this node itself as GETs.
    SENT_REPLY sent_reply: Count = "sent_reply" in ["ni"] of [];
    /// ACK messages sent on as a router. LNet counts the ACKs of this node itself as PUTs.
    SENT_ACK sent_ack: Count = "sent_ack" in ["ni"] of [];
    /// HELLO messages sent.
    SENT_HELLO sent_hello: Count = "sent_hello" in ["ni"] of [];
    /// PUT messages received.
    RECEIVED_PUT received_put: Count = "received_put" in ["ni"] of [];
    /// GET messages received.
    RECEIVED_GET received_get: Count = "received_get" in ["ni"] of [];
    /// REPLY messages received.
    RECEIVED_REPLY received_reply: Count = "received_reply" in ["ni"] of [];
    /// ACK messages received.
    RECEIVED_ACK received_ack: Count = "received_ack" in ["ni"] of [];
    /// HELLO messages received.
    RECEIVED_HELLO received_hello: Count = "received_hello" in ["ni"] of [];
    /// PUT messages dropped.
    DROPPED_PUT dropped_put: Count = "dropped_put" in ["ni"] of [];
    /// GET messages dropped.
    DROPPED_GET dropped_get: Count = "dropped_get" in ["ni"] of [];
    /// REPLY messages dropped.
    DROPPED_REPLY dropped_reply: Count = "dropped_reply" in ["ni"] of [];
    /// ACK messages dropped.
    DROPPED_ACK dropped_ack: Count = "dropped_ack" in ["ni"] of [];
    /// HELLO messages dropped.
    DROPPED_HELLO dropped_hello: Count = "dropped_hello" in ["ni"] of [];
    /// 1 while the link or the device is down, whatever the health.
    FATAL_ERROR fatal_error: i64 = "fatal_error" in ["ni"] of [];
    /// Health of the NI, from 0 to 1000.
    HEALTH_VALUE health_value: i64 = "health_value" in ["ni"] of [];
    /// Sends that were interrupted, blamed on this NI.
    HEALTH_INTERRUPTS health_interrupts: Count = "health_interrupts" in ["ni"] of [];
    /// Sends that were dropped, blamed on this NI.
    HEALTH_DROPPED health_dropped: Count = "health_dropped" in ["ni"] of [];
    /// Sends that were aborted, blamed on this NI.
    HEALTH_ABORTED health_aborted: Count = "health_aborted" in ["ni"] of [];
    /// Sends that found no route, blamed on this NI.
    HEALTH_NO_ROUTE health_no_route: Count = "health_no_route" in ["ni"] of [];
    /// Sends that timed out, blamed on this NI.
    HEALTH_TIMEOUTS health_timeouts: Count = "health_timeouts" in ["ni"] of [];
    /// Sends that failed otherwise, blamed on this NI.
    HEALTH_ERROR health_error: Count = "health_error" in ["ni"] of [];
    /// Recovery pings sent since it became unhealthy.
    PING_COUNT ping_count: u64 = "ping_count" in ["ni"] of [];
    /// When the next recovery ping is due.
    /// In seconds since boot.
    NEXT_PING next_ping: i64 = "next_ping" in ["ni"] of [];
    /// How long a silent peer on this net takes to count as dead.
    /// In seconds.
    PEER_TIMEOUT peer_timeout: i64 = "peer_timeout" in ["ni"] of [];
    /// The peer_credits setting.
    /// Sends that may be in flight to one peer NI.
    PEER_CREDITS peer_credits: i64 = "peer_credits" in ["ni"] of [];
    /// Router buffers that one peer NI may hold; 0 stands for `peer_credits`.
    PEER_BUFFER_CREDITS peer_buffer_credits: i64 = "peer_buffer_credits" in ["ni"] of [];
    /// Sends that may be in flight from this NI.
    CREDITS credits: i64 = "credits" in ["ni"] of [];
    /// Credits owed to a peer at which the LND returns them without waiting for a message.
    LND_PEERCREDITS_HIW lnd_peercredits_hiw: u64 = "lnd_peercredits_hiw" in ["ni"] of ["ko2iblnd"];
    /// 1 if the LND's `map_on_demand` is on, else 0.
    LND_MAP_ON_DEMAND lnd_map_on_demand: u64 = "lnd_map_on_demand" in ["ni"] of ["ko2iblnd"];
    /// Sends that one connection may have posted.
    LND_CONCURRENT_SENDS lnd_concurrent_sends: u64 = "lnd_concurrent_sends" in ["ni"] of ["ko2iblnd"];
    /// The size of each pool of memory registrations.
    LND_FMR_POOL_SIZE lnd_fmr_pool_size: u64 = "lnd_fmr_pool_size" in ["ni"] of ["ko2iblnd"];
    /// Dirty memory registrations at which a pool is flushed.
    LND_FMR_FLUSH_TRIGGER lnd_fmr_flush_trigger: u64 = "lnd_fmr_flush_trigger" in ["ni"] of ["ko2iblnd"];
    /// 1 if memory registrations are cached, else 0.
    LND_FMR_CACHE lnd_fmr_cache: u64 = "lnd_fmr_cache" in ["ni"] of ["ko2iblnd"];
    /// Message descriptors in each pool.
    LND_NTX lnd_ntx: u64 = "lnd_ntx" in ["ni"] of ["ko2iblnd"];
    /// Connections for each peer.
    LND_CONNS_PER_PEER lnd_conns_per_peer: u64 = "lnd_conns_per_peer" in ["ni"] of ["ko2iblnd", "ksocklnd"];
    /// How long the LND takes to give up a message.
    /// In seconds.
    LND_TIMEOUT lnd_timeout: i64 = "lnd_timeout" in ["ni"] of ["ko2iblnd", "ksocklnd"];
    /// The type of service, or -1. Absent before Lustre 2.16.
    LND_TOS lnd_tos: i64 = "lnd_tos" in ["ni"] of ["ko2iblnd", "ksocklnd"];
    /// The CPU partition nearest the device, or -1.
    DEV_CPT dev_cpt: i64 = "dev_cpt" in ["ni"] of [];
    /// The CPU partitions that the NI uses, separated by commas.
    CPTS cpts: Text = "cpts" in ["ni"] of [];
    /// All send credits, summed over the NI's CPU partitions.
    MAX_TX_CREDITS max_tx_credits: i64 = "max_tx_credits" in ["ni"] of [];
    /// Free send credits, summed over the NI's CPU partitions. A sum can hide one starved
    /// partition.
    AVAILABLE_TX_CREDITS available_tx_credits: i64 = "available_tx_credits" in ["ni"] of [];
    /// The fewest free send credits since a reset, summed over the NI's CPU partitions.
    MIN_TX_CREDITS min_tx_credits: i64 = "min_tx_credits" in ["ni"] of [];
    /// The most work requests that the device allows a queue pair.
    MAX_QP_WR max_qp_wr: i64 = "max_qp_wr" in ["ni"] of ["ko2iblnd"];
    /// The device's port; 0 while the NI has no device.
    PORT port: u64 = "port" in ["ni"] of ["ko2iblnd"];
    /// "active", "down" or "fatal", as the device last reported it; "unknown" while the NI has none.
    PORT_STATE port_state: Text = "port_state" in ["ni"] of ["ko2iblnd"];
    /// Attempts in a row to fail over to another device that did not succeed.
    FAILED_FAILOVERS failed_failovers: i64 = "failed_failovers" in ["ni"] of ["ko2iblnd"];
    /// The NI's LND peers, with those that are closed and not yet freed. Deleting it waits for all.
    ALLOCATED_PEERS allocated_peers: i64 = "allocated_peers" in ["ni"] of ["ko2iblnd"];
    /// The same for its connections.
    ALLOCATED_CONNS allocated_conns: i64 = "allocated_conns" in ["ni"] of ["ko2iblnd"];
    /// Descriptors for sends, in the pools of all the NI's CPU partitions.
    DESCRIPTORS descriptors: u64 = "descriptors" in ["ni"] of ["ko2iblnd"];
    /// Descriptors for sends that are in use.
    DESCRIPTORS_USED descriptors_used: u64 = "descriptors_used" in ["ni"] of ["ko2iblnd"];
    /// CPU partitions that have run out of descriptors and are making more. Senders sleep meanwhile.
    DESCRIPTORS_GROWING descriptors_growing: u64 = "descriptors_growing" in ["ni"] of ["ko2iblnd"];
    /// CPU partitions that could not make more descriptors, and have yet to try again. Sends fail
    /// meanwhile.
    DESCRIPTORS_FAILING descriptors_failing: u64 = "descriptors_failing" in ["ni"] of ["ko2iblnd"];
    /// Memory registrations, in the pools of all the NI's CPU partitions.
    REGISTRATIONS registrations: u64 = "registrations" in ["ni"] of ["ko2iblnd"];
    /// Memory registrations that are in use.
    REGISTRATIONS_USED registrations_used: u64 = "registrations_used" in ["ni"] of ["ko2iblnd"];
    /// Like `descriptors_growing`, for memory registrations.
    REGISTRATIONS_GROWING registrations_growing: u64 = "registrations_growing" in ["ni"] of ["ko2iblnd"];
    /// Like `descriptors_failing`, for memory registrations.
    REGISTRATIONS_FAILING registrations_failing: u64 = "registrations_failing" in ["ni"] of ["ko2iblnd"];
    /// 1 while LNet pings the NI to restore its health, else 0.
    IN_RECOVERY in_recovery: u64 = "in_recovery" in ["ni"] of [];
    /// On a router, when its net last received a ping. Otherwise when the net was added, or routing
    /// ended.
    /// In Unix seconds.
    NET_LAST_ALIVE net_last_alive: u64 = "net_last_alive" in ["ni"] of [];
    /// LNet's references to the NI. Deleting it waits for all but one.
    REFCOUNT refcount: i64 = "refcount" in ["ni"] of [];
    /// 1 if its interface is in another network namespace than the host's, such as a container's; else 0.
    OTHER_NAMESPACE other_namespace: u64 = "other_namespace" in ["ni"] of [];
    /// The same as `recv_count`.
    RCV_COUNT rcv_count: Count = "rcv_count" in ["ni"] of [];
    /// The sum of the times that `put_egress_samples` counts. Absent on a Lustre that does not measure them.
    /// In nanoseconds.
    PUT_EGRESS_SUM_NSEC put_egress_sum_nsec: Count = "put_egress_sum_nsec" in ["ni"] of [];
    /// The sum of the times that `get_rtt_samples` counts. Absent on a Lustre that does not measure them.
    /// In nanoseconds.
    GET_RTT_SUM_NSEC get_rtt_sum_nsec: Count = "get_rtt_sum_nsec" in ["ni"] of [];
    /// The sum of the times that `put_ack_samples` counts. Absent on a Lustre that does not measure them.
    /// In nanoseconds.
    PUT_ACK_SUM_NSEC put_ack_sum_nsec: Count = "put_ack_sum_nsec" in ["ni"] of [];
}

stats! {
    crate::NiCpt;
    /// All send credits.
    MAX_TX_CREDITS max_tx_credits: i64 = "max_tx_credits" in ["ni_cpt"] of [];
    /// Free send credits. Below 0, messages wait.
    AVAILABLE_TX_CREDITS available_tx_credits: i64 = "available_tx_credits" in ["ni_cpt"] of [];
    /// The fewest free send credits since a reset.
    MIN_TX_CREDITS min_tx_credits: i64 = "min_tx_credits" in ["ni_cpt"] of [];
    /// The age of the oldest message that waits for one of the NI's credits; 0 without one.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["ni_cpt"] of [];
}

view! {
    /// The state of `lnet_sysfs` itself.
    Node = "node"
}

stats! {
    Node;
    /// 1 while LNet is configured, else 0.
    CONFIGURED configured: u64 = "configured" in ["node"] of [];
    /// LNet's number of CPU partitions.
    CPT_COUNT cpt_count: u64 = "cpt_count" in ["node"] of [];
    /// Writes to `reset` since `lnet_sysfs` was loaded, so that a sampler can tell a reset from a
    /// wrap. It rises when the reset is complete. The stock lnetctl's reset is not counted.
    RESET_COUNT reset_count: Count = "reset_count" in ["node"] of [];
    /// Rises when directories or links have changed, in any of the trees, and wakes `poll()` with
    /// `POLLPRI`.
    GENERATION generation: Count = "generation" in ["node"] of [];
    /// 0 while the trees are whole. Otherwise the number of directories, or whole sets of them,
    /// that could not be made for want of memory. They are tried again as often as `updates` would poll.
    INCOMPLETE incomplete: u64 = "incomplete" in ["node"] of [];
    /// Peers that have no directory because of the `max_peers` parameter. `/dev/lnet_sysfs` still
    /// has them.
    PEERS_OMITTED peers_omitted: u64 = "peers_omitted" in ["node"] of [];
    /// "hooks" if kprobes tell us of changes in LNet, or "polling" if it is compared with the tree
    /// twice a second, or with many peers less often (docs/tree.md).
    UPDATES updates: Text = "updates" in ["node"] of [];
    /// Connects, closes, failures and rejects of all LNDs, which is also the sequence number of the newest.
    /// Wakes `poll()` with `POLLPRI`. No reset clears it.
    EVENT_COUNT event_count: Count = "event_count" in ["node"] of [];
    /// Those of `event_count` that can no longer be read: the ring keeps the newest 4096.
    /// A call that a kprobe missed, as it came within another's handler, counts here and in no total.
    EVENTS_DROPPED events_dropped: Count = "events_dropped" in ["node"] of [];
    /// "shutdown", "running", or "stopping" until an unconfigure has ended.
    LNET_STATE lnet_state: Text = "lnet_state" in ["node"] of [];
    /// LNet's users, such as a mounted file system. `lnet unconfigure` stops LNet only if it drops
    /// the last.
    LNET_REFCOUNT lnet_refcount: i64 = "lnet_refcount" in ["node"] of [];
    /// 1 while LNet is configured and has a route, else 0.
    HAS_ROUTES has_routes: u64 = "has_routes" in ["node"] of [];
    /// For how long one task has been seen to hold `ln_api_mutex`; 0 while that is free.
    /// Until it lets go, `lnetctl` waits, and so does the first message of each new peer. The time
    /// counts from when this file, a snapshot or the module's thread first saw it, and a read looks
    /// for 20 ms before it says that the mutex is held.
    /// In milliseconds.
    API_MUTEX_HELD_MS api_mutex_held_ms: u64 = "api_mutex_held_ms" in ["node"] of [];
}

stats! {
    crate::PeerNi;
    /// The priority that selection policies gave the net; -1 if none did. Lower is preferred.
    NET_PRIORITY net_priority: i64 = "net_priority" in ["peer_ni"] of [];
    /// The priority that selection policies gave the NID; -1 if none did. Lower is preferred.
    NID_PRIORITY nid_priority: i64 = "nid_priority" in ["peer_ni"] of [];
    /// The first 60 gateways that are preferred for this NID, separated by spaces.
    PREFERRED_GATEWAYS preferred_gateways: Text = "preferred_gateways" in ["peer_ni"] of [];
    /// The first 60 local NIDs that are preferred for this NID, separated by spaces.
    PREFERRED_SOURCES preferred_sources: Text = "preferred_sources" in ["peer_ni"] of [];
    /// "up" or "down" for a gateway, and on a router; otherwise "NA", as LNet does not track it.
    /// Before Lustre 2.17, "up" also needs the health that `router_sensitivity_percentage` asks
    /// for.
    STATE state: Text = "state" in ["peer_ni"] of [];
    /// Sends that may be in flight to this NID; 0 if it is behind a router.
    MAX_NI_TX_CREDITS max_ni_tx_credits: i64 = "max_ni_tx_credits" in ["peer_ni"] of [];
    /// Free send credits. Below 0, messages wait.
    AVAILABLE_TX_CREDITS available_tx_credits: i64 = "available_tx_credits" in ["peer_ni"] of [];
    /// The fewest free send credits since a reset.
    MIN_TX_CREDITS min_tx_credits: i64 = "min_tx_credits" in ["peer_ni"] of [];
    /// Bytes being sent to it, or waiting to be.
    /// Despite its stock name, it does not count buffers.
    /// In bytes.
    TX_Q_NUM_OF_BUF tx_q_num_of_buf: i64 = "tx_q_num_of_buf" in ["peer_ni"] of [];
    /// Router buffers that it may still take.
    AVAILABLE_RTR_CREDITS available_rtr_credits: i64 = "available_rtr_credits" in ["peer_ni"] of [];
    /// The least of `available_rtr_credits` since a reset.
    MIN_RTR_CREDITS min_rtr_credits: i64 = "min_rtr_credits" in ["peer_ni"] of [];
    /// LNet's references to the peer NI. We hold none.
    REFCOUNT refcount: i64 = "refcount" in ["peer_ni"] of [];
    /// Messages sent to the peer NID.
    SEND_COUNT send_count: Count = "send_count" in ["peer_ni"] of [];
    /// Messages received from the peer NID.
    RECV_COUNT recv_count: Count = "recv_count" in ["peer_ni"] of [];
    /// Messages dropped for the peer NID.
    DROP_COUNT drop_count: Count = "drop_count" in ["peer_ni"] of [];
    /// How many times were measured from a PUT's start to its local completion. Absent,
    /// with the next three, on a Lustre that does not measure them.
    PUT_EGRESS_SAMPLES put_egress_samples: Count = "put_egress_samples" in ["peer_ni"] of [];
    /// The least time from a PUT's start to its local completion; 0 without samples.
    /// In nanoseconds.
    PUT_EGRESS_MIN_NSEC put_egress_min_nsec: u64 = "put_egress_min_nsec" in ["peer_ni"] of [];
    /// The greatest time from a PUT's start to its local completion; 0 without samples.
    /// In nanoseconds.
    PUT_EGRESS_MAX_NSEC put_egress_max_nsec: u64 = "put_egress_max_nsec" in ["peer_ni"] of [];
    /// The mean time from a PUT's start to its local completion; 0 without samples.
    /// In nanoseconds.
    PUT_EGRESS_AVG_NSEC put_egress_avg_nsec: u64 = "put_egress_avg_nsec" in ["peer_ni"] of [];
    /// How many times were measured from a GET to its reply. Absent, with the next three,
    /// on a Lustre that does not measure them.
    GET_RTT_SAMPLES get_rtt_samples: Count = "get_rtt_samples" in ["peer_ni"] of [];
    /// The least time from a GET to its reply; 0 without samples.
    /// In nanoseconds.
    GET_RTT_MIN_NSEC get_rtt_min_nsec: u64 = "get_rtt_min_nsec" in ["peer_ni"] of [];
    /// The greatest time from a GET to its reply; 0 without samples.
    /// In nanoseconds.
    GET_RTT_MAX_NSEC get_rtt_max_nsec: u64 = "get_rtt_max_nsec" in ["peer_ni"] of [];
    /// The mean time from a GET to its reply; 0 without samples.
    /// In nanoseconds.
    GET_RTT_AVG_NSEC get_rtt_avg_nsec: u64 = "get_rtt_avg_nsec" in ["peer_ni"] of [];
    /// How many times were measured from a PUT to its acknowledgement. Absent, with the
    /// next three, on a Lustre that does not measure them.
    PUT_ACK_SAMPLES put_ack_samples: Count = "put_ack_samples" in ["peer_ni"] of [];
    /// The least time from a PUT to its acknowledgement; 0 without samples.
    /// In nanoseconds.
    PUT_ACK_MIN_NSEC put_ack_min_nsec: u64 = "put_ack_min_nsec" in ["peer_ni"] of [];
    /// The greatest time from a PUT to its acknowledgement; 0 without samples.
    /// In nanoseconds.
    PUT_ACK_MAX_NSEC put_ack_max_nsec: u64 = "put_ack_max_nsec" in ["peer_ni"] of [];
    /// The mean time from a PUT to its acknowledgement; 0 without samples.
    /// In nanoseconds.
    PUT_ACK_AVG_NSEC put_ack_avg_nsec: u64 = "put_ack_avg_nsec" in ["peer_ni"] of [];
    /// PUT messages sent. LNet also counts here the ACKs with which this node answers.
    SENT_PUT sent_put: Count = "sent_put" in ["peer_ni"] of [];
    /// GET messages sent. LNet also counts here the REPLYs with which this node answers.
    SENT_GET sent_get: Count = "sent_get" in ["peer_ni"] of [];
    /// REPLY messages sent on as a router. LNet counts the REPLYs of this node itself as GETs.
    SENT_REPLY sent_reply: Count = "sent_reply" in ["peer_ni"] of [];
    /// ACK messages sent on as a router. LNet counts the ACKs of this node itself as PUTs.
    SENT_ACK sent_ack: Count = "sent_ack" in ["peer_ni"] of [];
    /// HELLO messages sent.
    SENT_HELLO sent_hello: Count = "sent_hello" in ["peer_ni"] of [];
    /// PUT messages received.
    RECEIVED_PUT received_put: Count = "received_put" in ["peer_ni"] of [];
    /// GET messages received.
    RECEIVED_GET received_get: Count = "received_get" in ["peer_ni"] of [];
    /// REPLY messages received.
    RECEIVED_REPLY received_reply: Count = "received_reply" in ["peer_ni"] of [];
    /// ACK messages received.
    RECEIVED_ACK received_ack: Count = "received_ack" in ["peer_ni"] of [];
    /// HELLO messages received.
    RECEIVED_HELLO received_hello: Count = "received_hello" in ["peer_ni"] of [];
    /// PUT messages dropped.
    DROPPED_PUT dropped_put: Count = "dropped_put" in ["peer_ni"] of [];
    /// GET messages dropped.
    DROPPED_GET dropped_get: Count = "dropped_get" in ["peer_ni"] of [];
    /// REPLY messages dropped.
    DROPPED_REPLY dropped_reply: Count = "dropped_reply" in ["peer_ni"] of [];
    /// ACK messages dropped.
    DROPPED_ACK dropped_ack: Count = "dropped_ack" in ["peer_ni"] of [];
    /// HELLO messages dropped.
    DROPPED_HELLO dropped_hello: Count = "dropped_hello" in ["peer_ni"] of [];
    /// Health of the peer NID, from 0 to 1000.
    HEALTH_VALUE health_value: i64 = "health_value" in ["peer_ni"] of [];
    /// Sends that were dropped, blamed on this NID.
    HEALTH_DROPPED health_dropped: Count = "health_dropped" in ["peer_ni"] of [];
    /// Sends that timed out, blamed on this NID.
    HEALTH_TIMEOUT health_timeout: Count = "health_timeout" in ["peer_ni"] of [];
    /// Sends that failed otherwise, blamed on this NID.
    HEALTH_ERROR health_error: Count = "health_error" in ["peer_ni"] of [];
    /// Sends to this NID that timed out, blamed on the network.
    HEALTH_NETWORK_TIMEOUT health_network_timeout: Count = "health_network_timeout" in ["peer_ni"] of [];
    /// Recovery pings sent since it became unhealthy.
    PING_COUNT ping_count: u64 = "ping_count" in ["peer_ni"] of [];
    /// When the next recovery ping is due.
    /// In seconds since boot.
    NEXT_PING next_ping: i64 = "next_ping" in ["peer_ni"] of [];
    /// When a message last came from the NID; 0 is never. Behind a router, only the gateway is heard.
    /// In Unix seconds.
    LAST_ALIVE last_alive: u64 = "last_alive" in ["peer_ni"] of [];
    /// 1 while LNet pings the NID to restore its health, else 0.
    IN_RECOVERY in_recovery: u64 = "in_recovery" in ["peer_ni"] of [];
    /// 1 if the peer, a failed discovery or an LND has marked the NID down, else 0. LNet heeds it only
    /// where `state` is not "NA".
    MARKED_DOWN marked_down: u64 = "marked_down" in ["peer_ni"] of [];
    /// The age of the oldest message that waits for one of the NID's credits; 0 without one.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["peer_ni"] of [];
    /// The CPU partition that has the peer NI.
    CPT cpt: u64 = "cpt" in ["peer_ni"] of [];
    /// 1 if the peer is Multi-Rail, else 0.
    MULTI_RAIL multi_rail: u64 = "multi_rail" in ["peer"] of [];
    /// LNet's `LNET_PEER_*` flags, as a decimal number.
    PEER_STATE peer_state: u64 = "peer_state" in ["peer"] of [];
    /// 1 if a route leads through the peer, else 0.
    GATEWAY gateway: u64 = "gateway" in ["peer"] of [];
    /// The flags of `peer_state` as words, separated by spaces: LNet's names, in lower case and without
    /// `LNET_PEER_`.
    PEER_FLAGS peer_flags: Text = "peer_flags" in ["peer"] of [];
    /// Messages that wait for the peer's discovery; 256 stands for that or more. They hold no credits.
    DISCOVERY_MSGS discovery_msgs: u64 = "discovery_msgs" in ["peer"] of [];
    /// When discovery last sent to the peer, or dealt with its answer; 0 is never.
    /// In Unix seconds.
    LAST_DISCOVERY last_discovery: i64 = "last_discovery" in ["peer"] of [];
    /// The negative errno of its last discovery; 0 if that succeeded, or while the next is under way.
    DISCOVERY_ERROR discovery_error: i64 = "discovery_error" in ["peer"] of [];
    /// On a router, the age of its oldest message that waits because it holds all the buffers that one
    /// peer may; 0 without one.
    /// In milliseconds.
    OLDEST_ROUTED_MS oldest_routed_ms: u64 = "oldest_routed_ms" in ["peer"] of [];
}

view! {
    /// A lazy portal. Each service has one, on which LNet holds a request back until the service
    /// posts a buffer for it. Requests that wait here mean a slow server, and not a slow network.
    Portal = "portal"
}

stats! {
    Portal;
    /// The name of one of its directories.
    PORTAL r#portal: u64 = "portal" in ["portal"] of [];
    /// Requests that wait for a service's buffer; 256 stands for that or more.
    WAITING_MSGS waiting_msgs: u64 = "waiting_msgs" in ["portal"] of [];
    /// The age of the oldest request that waits for a buffer; 0 without one.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["portal"] of [];
    /// The primary NID of its sender; empty without one.
    OLDEST_MSG_PEER oldest_msg_peer: Text = "oldest_msg_peer" in ["portal"] of [];
    /// Requests for which LNet is searching the buffers of other CPU partitions.
    STEALING_MSGS stealing_msgs: u64 = "stealing_msgs" in ["portal"] of [];
    /// CPU partitions on which the service has not run out of buffers.
    CPTS_WITH_BUFFERS cpts_with_buffers: i64 = "cpts_with_buffers" in ["portal"] of [];
}

view! {
    /// A route to a remote net, through a gateway that is named by the NID that it was added
    /// with.
    Route = "route"
}

stats! {
    Route;
    /// The name of one of its directories.
    NET r#net: Text = "net" in ["route"] of [];
    /// The name of one of its directories.
    GATEWAY r#gateway: Text = "gateway" in ["route"] of [];
    /// The hops to the remote net; -1 if none were given.
    HOP hop: i64 = "hop" in ["route"] of [];
    /// Among the routes that are up, LNet prefers the lowest.
    PRIORITY priority: u64 = "priority" in ["route"] of [];
    /// The health that a failure costs the gateway. Absent from Lustre 2.17 on.
    HEALTH_SENSITIVITY health_sensitivity: u64 = "health_sensitivity" in ["route"] of [];
    /// "up" if LNet would send through it, else "down".
    STATE state: Text = "state" in ["route"] of [];
    /// "single-hop" if the gateway is known to be on the remote net, else "multi-hop".
    TYPE r#type: Text = "type" in ["route"] of [];
    /// The first of LNet's tests that the route fails, and empty while it is up. In their order:
    /// "gateway_alive"; then without discovery only "route_alive"; otherwise "has_local_net",
    /// "local_net_alive", "has_remote_net", "remote_net_alive" and "routing_enabled".
    FAILED_TEST failed_test: Text = "failed_test" in ["route"] of [];
    /// Why the route is down, in words; empty while it is up.
    REASON reason: Text = "reason" in ["route"] of [];
    /// The gateway's directory in `gateways` and in `peers`.
    GATEWAY_PRIMARY_NID gateway_primary_nid: Text = "gateway_primary_nid" in ["route"] of [];
    /// The best health among the gateway's NIDs on the local net; 0 if it has none there.
    GATEWAY_HEALTH gateway_health: i64 = "gateway_health" in ["route"] of [];
    /// When LNet next pings the gateway on the local net; 0 if it has no NID there.
    /// In Unix seconds.
    NEXT_PING next_ping: i64 = "next_ping" in ["route"] of [];
}

stats! {
    crate::RouterPool;
    /// The size of each buffer.
    /// In pages.
    NPAGES npages: i64 = "npages" in ["router_pool"] of [];
    /// All buffers of the pool.
    NBUFFERS nbuffers: i64 = "nbuffers" in ["router_pool"] of [];
    /// Free buffers. Below 0, messages wait.
    CREDITS credits: i64 = "credits" in ["router_pool"] of [];
    /// The fewest free buffers since a reset.
    MIN_CREDITS min_credits: i64 = "min_credits" in ["router_pool"] of [];
    /// The buffers that the pool is meant to have. It shrinks to that as they come back.
    REQUESTED_BUFFERS requested_buffers: i64 = "requested_buffers" in ["router_pool"] of [];
    /// The age of the oldest message that waits for a router buffer; 0 without one.
    /// In milliseconds.
    OLDEST_MSG_MS oldest_msg_ms: u64 = "oldest_msg_ms" in ["router_pool"] of [];
    /// The NID that it came from; empty without one.
    OLDEST_MSG_PEER oldest_msg_peer: Text = "oldest_msg_peer" in ["router_pool"] of [];
}
