// SPDX-License-Identifier: MIT OR Apache-2.0

//! Every limit by which the diagnosis judges.

use std::time::Duration;

// Waits

/// Anything younger is no sign of trouble, and a busy node has thousands.
pub const YOUNGEST_WAIT: Duration = Duration::from_millis(500);
/// A message that has waited this long is stalled, and a NID that sent nothing for as long is silent.
/// It is far above any round trip, and well below LNet's timeouts.
pub const STALL: Duration = Duration::from_secs(3);
/// A connect that has to resolve the address, or to repeat its request, takes seconds. Linux gives up
/// on an absent neighbour within three.
pub const LONG_CONNECT: Duration = Duration::from_secs(6);
/// While its peer answers others, an RPC may just be a long one.
pub const LONG_RPC: Duration = Duration::from_secs(30);
/// Lustre's own wait for its peers and connections takes a few seconds.
pub const LONG_DELETION: Duration = Duration::from_secs(5);
/// As long as a reading without the module waits for it.
pub const HUNG_MUTEX: Duration = Duration::from_secs(5);
/// The seconds from which the wait in a queue eats into LNet's and Lustre's timeouts.
pub const LONG_WAIT: f64 = 10.0;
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

/// Lustre tries again within 50 s, so a peer that is still wanted has a failure no older than this.
pub const RECENT: Duration = Duration::from_secs(60);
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
