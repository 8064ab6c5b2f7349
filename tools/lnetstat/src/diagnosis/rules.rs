// SPDX-License-Identifier: MIT OR Apache-2.0

//! The rules. Each is a pure function from a window to findings; `docs/doctor.md` describes them.

mod connecting;
mod credits;
mod flapping;
mod health;
mod rails;
mod router;
mod settings;
mod stall;

use lnet_sysfs::{Origin, Sample};

use super::finding::Finding;
use super::window::Window;

pub struct Rule {
    pub name: &'static str,
    pub needs: Needs,
    pub check: fn(&Window) -> Vec<Finding>,
}

/// What a rule cannot do without.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    Module,
    /// The tree of an LND.
    Driver,
}

impl Needs {
    /// Why `sample` does not have it, if it does not.
    pub fn lack(self, sample: &Sample) -> Option<&'static str> {
        let has_network = || sample.nis.iter().any(|ni| !ni.nid.is_loopback());
        match self {
            Self::Nothing => None,
            _ if sample.origin == Origin::Stock => Some("the lnet_sysfs module is not loaded"),
            Self::Driver if sample.lnds.is_empty() && has_network() => {
                Some("no LND has a statistics tree")
            }
            _ => None,
        }
    }
}

const fn rule(name: &'static str, needs: Needs, check: fn(&Window) -> Vec<Finding>) -> Rule {
    Rule { name, needs, check }
}

/// Causes come before their effects, and findings of one severity are reported in this order.
pub const RULES: &[Rule] = &[
    rule("lnet-down", Needs::Nothing, health::lnet_down),
    rule("ni-failed", Needs::Nothing, health::failed_ni),
    rule(
        "stalled-connection",
        Needs::Driver,
        stall::stalled_connection,
    ),
    rule("connection-races", Needs::Driver, connecting::races),
    rule(
        "peer-unreachable",
        Needs::Driver,
        connecting::unreachable_peer,
    ),
    rule("flapping", Needs::Driver, flapping::flapping),
    rule("router-buffers", Needs::Nothing, router::empty_pool),
    rule(
        "peer-router-credits",
        Needs::Nothing,
        router::peer_starvation,
    ),
    rule("ni-credits", Needs::Module, credits::ni_starvation),
    rule("peer-credits", Needs::Nothing, credits::peer_starvation),
    rule("health", Needs::Nothing, health::decay),
    rule("rail-imbalance", Needs::Nothing, rails::imbalance),
    rule("work-requests", Needs::Module, settings::work_requests),
    rule(
        "peer-credits-mismatch",
        Needs::Driver,
        settings::mismatched_peer_credits,
    ),
    rule(
        "concurrent-sends",
        Needs::Nothing,
        settings::concurrent_sends,
    ),
    rule("router-sizing", Needs::Nothing, settings::router_sizing),
];
