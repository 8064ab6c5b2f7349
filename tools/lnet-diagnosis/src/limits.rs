// SPDX-License-Identifier: MIT OR Apache-2.0

//! Every limit by which the diagnosis judges.

use std::time::Duration;

use lnet_sysfs::Sample;

use crate::model::system;

/// Those that follow a node's own timeouts. Settings that were not read count as 2.15's defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// A message that has waited this long is stalled. An LND must not give it up sooner.
    pub stall: Duration,
    /// A connect that has to resolve the address, or to repeat its request, takes seconds. Linux gives
    /// up on an absent neighbour within three.
    pub long_connect: Duration,
    /// From this on, the wait in a queue eats into LNet's and Lustre's timeouts.
    pub long_wait: Duration,
    /// A peer that is still wanted has a failure no older than this. Lustre tries again within 50 s,
    /// unless the LND takes longer to give up.
    pub recent: Duration,
    /// A connection that timed out sooner had the trouble from its start.
    pub short_life: Duration,
    /// How often LNet sends a message to a NID that does not answer.
    pub sends: u64,
}

impl Limits {
    pub fn of(sample: &Sample) -> Self {
        let setting = |module, name| {
            let value = system::parameter(sample, module, name)?.parse::<u32>();
            value.ok().map(u64::from)
        };
        let transaction = setting("lnet", "lnet_transaction_timeout").unwrap_or(50);
        let sends = setting("lnet", "lnet_retry_count").unwrap_or(2) + 1;
        // As in `lnet_set_lnd_timeout`. An LND's own parameter replaces it.
        let usual = transaction.saturating_sub(1) / sends;
        let [o2ib, tcp] =
            [("ko2iblnd", "timeout"), ("ksocklnd", "sock_timeout")].map(|(lnd, name)| {
                let own = setting(lnd, name).filter(|seconds| *seconds > 0);
                Duration::from_secs(own.unwrap_or(usual))
            });
        let stall = (o2ib.min(tcp) * 3 / 4).clamp(Duration::from_secs(1), STALL);
        let recent = o2ib.max(tcp) + Duration::from_secs(10);
        let recent = recent.clamp(Duration::from_secs(60), EVENT_MEMORY);
        Self {
            stall,
            long_connect: stall * 2,
            long_wait: (Duration::from_secs(transaction) / 5).clamp(stall, Duration::from_secs(10)),
            recent,
            short_life: recent * 2,
            sends,
        }
    }
}

// Waits

/// Anything younger is no sign of trouble, and a busy node has thousands.
pub const YOUNGEST_WAIT: Duration = Duration::from_millis(500);
/// A NID that sent nothing for this long is silent. It is far above any round trip.
pub const STALL: Duration = Duration::from_secs(3);
/// While its peer answers others, an RPC may just be a long one.
pub const LONG_RPC: Duration = Duration::from_secs(30);
/// Lustre's own wait for its peers and connections takes a few seconds.
pub const LONG_DELETION: Duration = Duration::from_secs(5);
/// As long as a reading without the module waits for it.
pub const HUNG_MUTEX: Duration = Duration::from_secs(5);
/// For a request that waits for a buffer of its service.
pub const LONG_SERVICE_WAIT: Duration = Duration::from_secs(1);
/// A reply that has been awaited this many times as long as the slow ones took is missing.
pub const OVERDUE: u32 = 3;
/// `last_alive` counts whole seconds, so it stands still for up to one on a busy peer too.
pub const SHORTEST_SILENCE: f64 = 2.0;
/// For a thread that is runnable. Linux's schedulers give each a turn far sooner.
pub const LONG_THREAD_WAIT: Duration = Duration::from_millis(1500);

// Lateness and load

/// Slow by any standard. It is a little under a second, as samples are never exactly that far apart.
pub const SLOW: Duration = Duration::from_millis(900);
/// Slow if it is also [`SLOWER`] times what it is compared with.
pub const NOTICEABLE: Duration = Duration::from_millis(200);
pub const SLOWER: u32 = 10;
/// The mean of fewer times says little.
pub const FEWEST_TIMES: u64 = 8;
/// Messages in a window, above which a connection that also sends is not stalled.
pub const BUSY_CONNECTION: u32 = 10;
/// Messages a second, from which a peer is busy rather than slow.
pub const BUSY_PEER: f64 = 10.0;
/// Below this many messages a second on a net, its NIs' shares mean little.
pub const BUSY_NET: f64 = 1000.0;
/// A router carries far more than its share with this many messages a second,
pub const BUSY_ROUTER: u64 = 100;
/// and this many times those of the median other.
pub const BUSIER: u64 = 4;
/// The share of the time in which tasks wait, from which a host is short of CPU time or of memory.
pub const CPU_PRESSURE: f64 = 0.9;
pub const MEMORY_PRESSURE: f64 = 0.5;

// Failures

/// A view has only the last settings, which say nothing of a failure that is older than this.
pub const SETTINGS_HOLD: Duration = Duration::from_secs(60);
/// Attempts to connect that fail closer together are one.
pub const ONE_ATTEMPT: Duration = Duration::from_millis(200);
/// A connection that is made again this soon shows that small packets passed when the last one failed.
pub const QUICK_RECONNECT: Duration = Duration::from_secs(2);
/// A recovery ping with its headers, twice.
pub const RECOVERY_BYTES: u64 = 200;
/// The messages of one ping to a NID that has never been heard: itself, and discovery's.
pub const ONE_REQUEST: u64 = 2;
/// Fewer TCP segments are sent again on a healthy link too.
pub const MANY_RETRANSMITS: u64 = 10;
/// Most links have gone down once, as they were set up.
pub const MANY_LINK_DOWNS: u64 = 2;
/// One restart of an NI is routine, and so is a second that corrects it.
pub const MANY_RESTARTS: usize = 3;
/// How long an event or a kernel's message counts.
pub const EVENT_MEMORY: Duration = Duration::from_secs(300);
/// What IPv6 promises to pass, and so any network does.
pub const SMALLEST_MTU: u64 = 1280;
/// More bytes than a jumbo frame has.
pub const LARGE_MESSAGE: u64 = 10_000;
pub const TOO_MANY_REPLACEMENTS: u64 = 3;
/// From this many attempts in a row, ko2iblnd delays the next (`KIB_RECONN_HIGH_RACE`).
pub const TOO_MANY_RECONNECTS: u64 = 10;

// Episodes

/// Trouble that returns after this long is another episode.
pub const QUIET: Duration = Duration::from_secs(10);
/// Views that are no longer than this are of one moment, whatever their clocks say.
pub const ONE_MOMENT: Duration = Duration::from_secs(30);
/// By this much the last samples of nodes that run may differ.
pub const LAG: Duration = Duration::from_secs(5);
/// Views that are further apart are of different times, or one has a wrong clock.
pub const FAR_APART: Duration = Duration::from_secs(600);

// Many nodes

/// So many nodes or NIs rarely fail together.
pub const SEVERAL: usize = 3;
/// From this many on, peers with one cause are one finding of a node.
pub const MANY_PEERS: usize = 10;
/// What a third of the nodes lack, or fewer, is not by design.
pub const MINORITY: usize = 3;
/// A setting that a tenth of a role has, or fewer, is odd.
pub const ODD: usize = 10;
/// A node stands out with this many times the complaints of the median one.
pub const STANDS_OUT: usize = 5;

/// Among thousands of nodes some always have a warning. This many of one role must name the same
/// part, which they seldom do by chance.
pub fn quorum(nodes: usize) -> usize {
    ((nodes as f64).sqrt() / 4.0).ceil().max(1.0) as usize
}

/// The same for complaints of any part.
pub fn wide_quorum(nodes: usize) -> usize {
    quorum(nodes).max(nodes.div_ceil(100))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::sample;

    fn limits(lnet: [&str; 2], sock_timeout: &str) -> Limits {
        let mut sample = sample(0, "");
        let names = ["lnet_transaction_timeout", "lnet_retry_count"];
        let lnet = names
            .map(String::from)
            .into_iter()
            .zip(lnet.map(String::from));
        let tcp = [("sock_timeout".into(), sock_timeout.into())];
        sample.push(&system::settings_record("lnet", lnet.collect()));
        sample.push(&system::settings_record("ksocklnd", tcp.into()));
        Limits::of(&sample)
    }

    #[test]
    fn each_releases_defaults_and_unread_settings_give_the_same() {
        for lnet in [["50", "2"], ["150", "2"], ["", "-1"]] {
            assert_eq!(limits(lnet, "0"), Limits::of(&sample(0, "")));
        }
    }

    #[test]
    fn a_wait_is_a_stall_before_the_lnd_gives_it_up() {
        assert_eq!(limits(["10", "3"], "0").stall.as_millis(), 1500);
        assert_eq!(limits(["50", "2"], "2").stall.as_millis(), 1500);
        assert_eq!(limits(["10", "3"], "0").long_wait.as_secs(), 2);
    }

    #[test]
    fn a_failure_counts_until_the_next_attempt_can_have_failed() {
        let raised = limits(["201", "1"], "0");
        assert_eq!((raised.recent.as_secs(), raised.sends), (110, 2));
        assert_eq!(limits(["4294967295", "0"], "0").recent, EVENT_MEMORY);
    }
}
