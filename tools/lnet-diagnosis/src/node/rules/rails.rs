// SPDX-License-Identifier: MIT OR Apache-2.0

//! An NI that sends far less than the others on its net.

use std::collections::BTreeMap;

use lnet_sysfs::{Net, Ni, Nid};

use crate::causes::Severity;
use crate::limits::BUSY_NET;
use crate::model::levels::has_failed;
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

struct Rail<'a> {
    ni: &'a Ni,
    /// Messages a second in each interval.
    rates: Vec<f64>,
}

impl Rail<'_> {
    fn mean_rate(&self) -> f64 {
        self.rates.iter().sum::<f64>() / self.rates.len() as f64
    }
}

pub fn imbalance(window: &Window) -> Vec<Finding> {
    let mut nets = BTreeMap::<Net, Vec<Rail<'_>>>::new();
    for track in window.persistent(|ni: &Ni| has_failed(ni) != Some(true)) {
        let seconds = window
            .intervals()
            .map(|interval| interval.elapsed().as_secs_f64());
        let rates = track
            .rises(Ni::SEND_COUNT)
            .zip(seconds)
            .map(|(sent, seconds)| Some(sent? as f64 / seconds));
        if let Some(rates) = rates.collect() {
            nets.entry(track.last().nid.net()).or_default().push(Rail {
                ni: track.last(),
                rates,
            });
        }
    }
    nets.values()
        .flat_map(|rails| underused(window, rails))
        .collect()
}

fn underused(window: &Window, rails: &[Rail<'_>]) -> Vec<Finding> {
    let is_underused = |rail: &&Rail<'_>| {
        rail.rates.iter().enumerate().all(|(step, rate)| {
            let total: f64 = rails.iter().map(|rail| rail.rates[step]).sum();
            total > BUSY_NET && *rate < total / rails.len() as f64 / 2.0
        })
    };
    let Some(busiest) = rails
        .iter()
        .max_by(|a, b| a.mean_rate().total_cmp(&b.mean_rate()))
    else {
        return Vec::new();
    };
    let findings = rails.iter().filter(is_underused).map(|rail| {
        let (severity, cause, remedy) = explain(window, rail.ni, busiest.ni);
        Finding {
            severity,
            subject: Subject::Ni(rail.ni.nid),
            size: Size::Count((busiest.mean_rate() - rail.mean_rate()) as u64),
            evidence: format!(
                "It sent {:.0} messages a second, and {} sent {:.0}. {cause}",
                rail.mean_rate(),
                busiest.ni.nid,
                busiest.mean_rate()
            ),
            remedy: remedy.into(),
        }
    });
    findings.collect()
}

/// The first difference in the order in which `lnet_get_best_ni` compares NIs.
fn explain(window: &Window, ni: &Ni, busiest: &Ni) -> (Severity, String, &'static str) {
    let both = |level: fn(&Ni) -> Option<i64>| level(ni).zip(level(busiest));
    let differs = |level| both(level).is_some_and(|(ours, theirs)| ours != theirs);
    if both(Ni::health_value).is_some_and(|(ours, theirs)| ours < theirs) {
        (
            Severity::Warning,
            "Its health is lower.".into(),
            "Mend the cause of its errors.",
        )
    } else if differs(Ni::nid_priority) {
        let remedy = "None, if that is meant: lnetctl udsp show";
        (
            Severity::Notice,
            "A selection policy ranks them.".into(),
            remedy,
        )
    } else if differs(Ni::dev_cpt) {
        let remedy = "To use distant NIs alike, raise numa_range: lnetctl set numa_range";
        (
            Severity::Notice,
            "They are on different CPTs, and LNet prefers the nearer.".into(),
            remedy,
        )
    } else if let Some(peer) = busiest_single_rail_peer(window, ni.nid.net()) {
        let cause =
            format!("The busiest peer, {peer}, is not Multi-Rail, so it is served by one NI.");
        (
            Severity::Warning,
            cause,
            "Turn discovery on at both ends: lnetctl set discovery 1",
        )
    } else {
        let remedy = "A reply leaves by the NI that the request came to, so check that the peers know this NID and can reach it.";
        (Severity::Warning, "LNet ranks them alike.".into(), remedy)
    }
}

fn busiest_single_rail_peer(window: &Window, net: Net) -> Option<Nid> {
    let rises = window.steps().next_back()?.peers();
    let (busiest, _) = rises
        .filter(|(nid, _)| nid.net() == net)
        .max_by_key(|(_, rise)| rise.sent)?;
    let busiest = window.peer_ni(busiest)?;
    (busiest.multi_rail() == Some(0)).then_some(busiest.primary)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    fn rails(rates: [u64; 2], second_ni: &str, multi_rail: u64) -> Vec<Finding> {
        imbalance(&Window::of(|second| {
            let [first, second] = rates.map(|rate| rate * second);
            format!(
                "ni local_nid=A send_count={first} health_value=1000 nid_priority=-1 dev_cpt=0
                 ni local_nid=A2 send_count={second} health_value=1000 nid_priority=-1 dev_cpt=0 {second_ni}
                 ni local_nid=10.0.0.1@tcp send_count=0
                 peer_ni primary_nid=B peer_nid=B send_count={first} multi_rail={multi_rail}"
            )
        }))
    }

    #[test]
    fn under_half_a_fair_share_of_a_busy_net_is_named() {
        assert_eq!(
            named(&rails([1501, 499], "", 1)),
            ["warning: NI 10.0.0.2@o2ib"]
        );
        assert!(rails([1500, 500], "", 1).is_empty());
        assert!(rails([1000, 0], "", 1).is_empty());
    }

    #[test]
    fn a_failed_ni_has_no_share() {
        assert!(rails([2000, 0], "fatal_error=1", 1).is_empty());
    }

    #[test]
    fn the_first_difference_is_the_cause() {
        for (fields, multi_rail, severity, cause) in [
            (
                "health_value=900 nid_priority=1",
                0,
                Severity::Warning,
                "health",
            ),
            ("nid_priority=1 dev_cpt=1", 0, Severity::Notice, "policy"),
            ("dev_cpt=1", 0, Severity::Notice, "CPTs"),
            ("", 0, Severity::Warning, "10.0.1.1@o2ib, is not Multi-Rail"),
            ("", 1, Severity::Warning, "alike"),
        ] {
            let finding = &rails([2000, 0], fields, multi_rail)[0];
            assert_eq!(finding.severity, severity, "{fields}");
            assert!(finding.evidence.contains(cause), "{}", finding.evidence);
        }
    }
}
