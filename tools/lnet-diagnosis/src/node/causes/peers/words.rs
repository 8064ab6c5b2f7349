// SPDX-License-Identifier: MIT OR Apache-2.0

//! What to say of each kind of trouble with a peer, and what to do on a node of this role.

use super::verdict::Verdict;
use crate::model::levels::{has_failed, is_router};
use crate::model::system::{Host, Netdev, Role};
use crate::model::time_of_day;
use crate::node::causes::{Cause, End, Kind};
use crate::node::finding::Subject;
use crate::node::window::Window;

pub fn of(window: &Window, verdict: &Verdict) -> Cause {
    let behind = window
        .evidence()
        .only_net_behind(verdict.nid)
        .filter(|_| verdict.end == End::Beyond);
    let object = behind.map_or(Subject::Peer(verdict.nid), Subject::RemoteNet);
    let (summary, remedy) = summary_and_remedy(window, verdict);
    Cause {
        since: verdict
            .last_heard
            .filter(|_| !verdict.is_heard || verdict.kind == Kind::PeerRailDown),
        ..Cause::new(verdict.kind, object, verdict.end, verdict.severity).saying(summary, remedy)
    }
}

fn summary_and_remedy(window: &Window, verdict: &Verdict) -> (String, String) {
    let (nid, local) = verdict.tried;
    let since = (verdict.last_heard).map_or(String::new(), |time| {
        format!(
            " since {}",
            time_of_day::short(time, window.last().time, &window.zone)
        )
    });
    let waited = (verdict.longest_wait).map_or(String::new(), |age| {
        format!(" for {} s or more", age.as_secs_f64().round())
    });
    let there = "Run lnetstat doctor there.";
    let (summary, remedy) = match verdict.kind {
        Kind::PeerDown | Kind::GatewayDown => return silent(window, verdict, &since),
        Kind::PeerOff => (format!("It has not been heard{since}, and nothing waits for it."), "None, if it is meant to be off.".into()),
        Kind::PeerLnetDown => (
            "Its host is up, and answers that LNet does not listen there.".into(),
            format!("Start LNet on it, or give both ends the same accept_port and service. {}", meanwhile(window, verdict)),
        ),
        Kind::PeerHung => (
            format!("Its adapter acknowledges, but its LNet has taken nothing in{waited}: the host hangs. The network is fine."),
            format!("Look at its console for a lock-up or a lack of memory. {}", meanwhile(window, verdict)),
        ),
        Kind::ConnectRejected => (
            format!("Its LNet is up, and refuses to connect: {}.", why(&verdict.reason)),
            format!("Compare {nid} with `lctl list_nids` there. Its dmesg has the reason."),
        ),
        Kind::RejectingPeer => (
            format!("This node refuses its attempts to connect: {}.", why(&verdict.reason)),
            "dmesg here has the reason. Compare the NID that it asks for with `lctl list_nids` here.".into(),
        ),
        Kind::DeviceLimit => (
            format!("This node cannot begin a connection to it: {}.", verdict.reason),
            "dmesg here says what is short: memory, queues of the device, or ports below 1024.".into(),
        ),
        Kind::PortFiltered => (
            "Connects to it get neither an answer nor an error. A firewall drops LNet's port, or it is off and behind an IP router.".into(),
            format!("If `ping {}` works, open TCP port 988 on it and on the way.", address(verdict)),
        ),
        Kind::LargeMessagesFail => (
            "Small messages pass and large ones do not, as when the MTUs along the path differ.".into(),
            format!("Give both ends and the switches one MTU. To test it: ping -M do -s {} {}", ping_size(window, verdict), address(verdict)),
        ),
        Kind::PeerRailDown => (
            format!("This rail has not answered{since}, and the peer's others do."),
            format!("Check the peer's link on {nid}, and its switch port. {there}"),
        ),
        Kind::PathDown => (
            format!("It answers other NIs, but not {}.", local.map_or("one".into(), |local| local.to_string())),
            "Check the switches and the IP routes between these two NIDs.".into(),
        ),
        Kind::DiscoveryStuck => (
            format!("It has not answered discovery{waited}, and every message to it waits for that."),
            format!("Check that it answers: lnetctl ping {nid}. {there}"),
        ),
        Kind::ConnectionFlapping => (
            "Its connections keep breaking and coming back.".into(),
            "`lnetstat events` on both ends shows which closes first, and why. Check the links' error counters.".into(),
        ),
        Kind::GatewayNotRouting => (
            format!("It has taken messages and returned nothing{waited}, while replies come through the other gateways."),
            format!("Check its routing and its far link: lnetctl routing show. {there}"),
        ),
        Kind::NoReply if verdict.end == End::Unknown => (
            format!("Messages were sent to it, and have had no reply{waited}."),
            format!("To tell the ends apart, run on another node: lnetctl ping {nid}"),
        ),
        Kind::NoReply if verdict.end == End::Beyond => (
            format!("The gateways have taken requests for it, and no reply has come{waited}."),
            "Run lnetstat doctor on a gateway, which can tell the server from the far net.".into(),
        ),
        Kind::NoReply if verdict.is_heard => (
            format!("It answers, but some messages that reached it have had no reply{waited}: they are being lost."),
            format!("{there} It shows whether they are dropped, or wait for a service."),
        ),
        Kind::NoReply => (
            format!("Requests have reached it, and have had no reply{waited}. They were dropped there, or its service is stuck; the network delivers."),
            format!("If `lnetctl ping {nid}` is quick, it is the service. {there}"),
        ),
        Kind::PeerSlow if verdict.end == End::Beyond => (
            "Its replies come late, through the gateways.".into(),
            format!("If `time lnetctl ping {nid}` is quick, its service is slow and the network is not. Otherwise run lnetstat doctor on a gateway."),
        ),
        Kind::PeerSlow => (
            "It answers, but late.".into(),
            format!("If `time lnetctl ping {nid}` is quick, its service is slow and the network is not. {there}"),
        ),
        Kind::RailSlow => (
            "This rail answers late, and the peer's others do not.".into(),
            format!("Check the rate and the error counters of the peer's port on {nid}. {there}"),
        ),
        Kind::Recovering => (
            "It has had errors, and nothing fails now.".into(),
            "None: LNet restores its health as it answers.".into(),
        ),
        // The symptom says it.
        _ => Default::default(),
    };
    (summary, remedy.trim_end().into())
}

fn silent(window: &Window, verdict: &Verdict, since: &str) -> (String, String) {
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
    let summary = format!("{what} has not answered{rails}{since}{links}.");
    let check = match verdict.end {
        End::Unknown => format!(
            "No other peer is heard on that net, so it may also be the switch. To tell, run on another node: lnetctl ping {}.",
            verdict.tried.0
        ),
        _ => "Check that it has power, and look at its console.".into(),
    };
    (
        summary,
        format!("{check} {}", meanwhile(window, verdict))
            .trim_end()
            .into(),
    )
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

fn address(verdict: &Verdict) -> String {
    let address = verdict.tried.0.ip();
    address.map_or("ADDRESS".into(), |address| address.to_string())
}

/// The MTU, less the headers of IP and ICMP.
fn ping_size(window: &Window, verdict: &Verdict) -> String {
    let (sample, nid) = (window.last(), verdict.tried.0);
    let own = sample.nis.iter().filter(|ni| ni.nid.net() == nid.net());
    let mtu = own.filter_map(|ni| Netdev::of(sample, ni.nid)?.mtu).max();
    let headers = if nid.is_long() { 48 } else { 28 };
    mtu.map_or("SIZE".into(), |mtu| mtu.saturating_sub(headers).to_string())
}
