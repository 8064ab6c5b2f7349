// SPDX-License-Identifier: MIT OR Apache-2.0

//! What to say of each kind of trouble with a peer.

use super::verdict::Verdict;
use crate::causes::{End, Harm, Kind};
use crate::model::levels::{has_failed, is_router};
use crate::model::system::{Host, Role};
use crate::model::time_of_day;
use crate::node::finding::Subject;
use crate::node::observe::observation::Observation;
use crate::node::window::Window;

pub fn of(window: &Window, verdict: &Verdict) -> Observation {
    let Verdict {
        kind,
        nid,
        end,
        severity,
        ..
    } = *verdict;
    let own = verdict.tried.1.filter(|_| kind.harm().is_own_fault());
    let object = own.map_or(Subject::Peer(nid), Subject::Ni);
    let mut new =
        Observation::new(window, kind, object, end, severity).saying(summary(window, verdict), "");
    new.complaint.nid = own.or(verdict.local);
    new.complaint.net = window.evidence().only_net_behind(window.primary_of(nid));
    new.complaint.never_heard = match kind {
        Kind::PeerRailDown => window.has_never_heard(nid),
        _ => new
            .complaint
            .peer
            .iter()
            .all(|nid| window.has_never_heard(*nid)),
    } && kind.harm() == Harm::Silence;
    new.since = verdict
        .last_heard
        .filter(|_| !verdict.is_heard || kind == Kind::PeerRailDown);
    if matches!(
        kind,
        Kind::PeerDown | Kind::GatewayDown | Kind::PeerLnetDown | Kind::PeerHung
    ) {
        new.consequence = meanwhile(window, verdict);
    }
    new
}

fn summary(window: &Window, verdict: &Verdict) -> String {
    let since = (verdict.last_heard).map_or(String::new(), |time| {
        format!(
            " since {}",
            time_of_day::short(time, window.last().time, &window.zone)
        )
    });
    let waited = (verdict.longest_wait).map_or(String::new(), |age| {
        format!(" for {} s or more", age.as_secs_f64().round())
    });
    match (verdict.kind, verdict.end) {
        (Kind::PeerDown | Kind::GatewayDown, _) => silent(window, verdict, &since),
        (Kind::PeerOff, _) => format!("It has not been heard{since}, and nothing waits for it."),
        (Kind::PeerLnetDown, _) => "Its host is up, and answers that LNet does not listen there.".into(),
        (Kind::PeerHung, _) => format!("Its adapter acknowledges, but its LNet has taken nothing in{waited}: the host hangs. The network is fine."),
        (Kind::ConnectRejected, _) => format!("Its LNet is up, and refuses to connect: {}.", why(&verdict.reason)),
        (Kind::RejectingPeer, _) => format!("This node refuses its attempts to connect: {}.", why(&verdict.reason)),
        (Kind::DeviceLimit, _) => format!("It cannot begin a connection to {}: {}.", verdict.nid, verdict.reason),
        (Kind::PortFiltered, _) => "Connects to it get neither an answer nor an error. A firewall drops LNet's port, or it is off and behind an IP router.".into(),
        (Kind::LargeMessagesFail, _) => "Small messages pass and large ones do not, as when the MTUs along the path differ.".into(),
        (Kind::PeerRailDown, _) => format!("This rail has not answered{since}, and the peer's others do."),
        (Kind::PathDown, _) => format!("It answers other NIs, but not {}.", verdict.local.map_or("one".into(), |local| local.to_string())),
        (Kind::DiscoveryStuck, _) => format!("It has not answered discovery{waited}, and every message to it waits for that."),
        (Kind::ConnectionFlapping, _) => "Its connections keep breaking and coming back.".into(),
        (Kind::NoReply, End::Gateway) => format!("It has taken messages and returned nothing{waited}, while replies come through the other gateways."),
        (Kind::NoReply, End::Beyond) => format!("The gateways have taken requests for it, and no reply has come{waited}."),
        (Kind::NoReply, End::Peer) if verdict.is_heard => format!("It answers, but some messages that reached it have had no reply{waited}: they are being lost."),
        (Kind::NoReply, End::Peer) => format!("Requests have reached it, and have had no reply{waited}. They were dropped there, or its service is stuck; the network delivers."),
        (Kind::NoReply, _) => format!("Messages were sent to it, and have had no reply{waited}."),
        (Kind::PeerSlow, End::Beyond) => "Its replies come late, through the gateways.".into(),
        (Kind::PeerSlow, _) => "It answers, but late.".into(),
        (Kind::RailSlow, _) => "This rail answers late, and the peer's others do not.".into(),
        (Kind::Recovering, _) => "It has had errors, and nothing fails now.".into(),
        // The symptom says it.
        _ => String::new(),
    }
}

fn silent(window: &Window, verdict: &Verdict, since: &str) -> String {
    let sample = window.last();
    let rails = match verdict.rails {
        (_, 1) => String::new(),
        (failing, all) if failing == all => " on any rail".into(),
        (failing, all) => format!(" on the {failing} of its {all} rails that were tried"),
    };
    let mut own = sample
        .nis
        .iter()
        .filter(|ni| ni.nid.net() == verdict.tried.0.net());
    let is_fine = own.any(|ni| ni.fatal_error() == Some(0) || has_failed(ni) == Some(false));
    let links = if is_fine {
        "; this node's links are fine"
    } else {
        ""
    };
    let what = if verdict.is_gateway {
        "This gateway"
    } else {
        "It"
    };
    format!("{what} has not answered{rails}{since}{links}.")
}

/// What the loss of the peer means to this node.
fn meanwhile(window: &Window, verdict: &Verdict) -> &'static str {
    match Host::of(window.last()).and_then(|host| host.role) {
        _ if verdict.is_gateway => {
            "LNet uses the other routes, if there are any, once it has marked this one down."
        }
        _ if is_router(window.last()) => {
            "Messages for it hold this router's buffers until they time out."
        }
        Some(Role::Client) => {
            "If it stays away, fail its targets over; this client resumes by itself."
        }
        Some(Role::Server) => "If it is a client, Lustre evicts it, and nothing need be done here.",
        None => "",
    }
}

fn why(reason: &str) -> String {
    match reason {
        "" => "it closes the socket in the handshake, as for a wrong NID or net number".into(),
        "fatal" => "fatal, as for a wrong NID or net number, or an unprivileged port".into(),
        "no_resources" => {
            "no_resources, so it is short of memory or cannot make a queue pair".into()
        }
        "early" => "early, so its NI is still starting".into(),
        "conn_uncompat" => "conn_uncompat, so the protocol versions differ".into(),
        "msg_queue_size" => "msg_queue_size, so the ends do not agree on peer_credits".into(),
        "rdma_frags" => "rdma_frags, so the ends do not agree on map_on_demand".into(),
        other => other.into(),
    }
}
