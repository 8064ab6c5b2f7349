// SPDX-License-Identifier: MIT OR Apache-2.0

//! What is no fault by itself, and says why this node fails if the engine finds that it does.

use std::time::Duration;

use lnet_sysfs::Interval;

use super::observation::Observation;
use crate::causes::{End, Kind, Severity};
use crate::limits::{CPU_PRESSURE, MANY_LINK_DOWNS, MANY_RESTARTS, MEMORY_PRESSURE, QUIET, STALL};
use crate::model::system::pressure::Pressure;
use crate::model::system::{Netdev, PORTS};
use crate::node::finding::Subject;
use crate::node::window::Window;

pub fn of(window: &Window) -> impl Iterator<Item = Observation> {
    let of_the_node = [
        (
            Kind::MemoryStarved,
            pressure(window, |it| it.memory_us, MEMORY_PRESSURE, "memory"),
        ),
        (
            Kind::CpuStarved,
            pressure(window, |it| it.cpu_us, CPU_PRESSURE, "a CPU").or_else(|| late_sample(window)),
        ),
        (Kind::PortMismatch, odd_port(window)),
        (Kind::LnetRestarting, restarts(window)),
    ];
    let of_the_node = of_the_node
        .into_iter()
        .filter_map(|(kind, summary)| Some((kind, Subject::Node, summary?)));
    let of_nis = window.last().nis.iter().filter_map(|ni| {
        let downs = Netdev::of(window.last(), ni.nid)?.link_downs;
        // Linux does not count it for every kind of interface.
        let was_down = |sample| {
            Netdev::of(sample, ni.nid).is_some_and(|it| it.is_set_down() || it.lacks_carrier())
        };
        let past = match downs.filter(|downs| *downs >= MANY_LINK_DOWNS) {
            _ if was_down(window.last()) => return None,
            Some(downs) => format!("has gone down {downs} times"),
            None => window
                .samples()
                .any(was_down)
                .then(|| "has just been down".into())?,
        };
        let summary = format!("The link of {} is up now, but {past}.", ni.interface()?);
        Some((Kind::LinkFlapping, Subject::Ni(ni.nid), summary))
    });
    of_the_node.chain(of_nis).map(|(kind, object, summary)| {
        Observation::new(window, kind, object, End::Local, Severity::Notice).saying(summary, "")
    })
}

fn pressure(
    window: &Window,
    total: fn(Pressure) -> Option<u64>,
    least: f64,
    what: &str,
) -> Option<String> {
    let [before, now] = [window.first(), window.last()].map(|sample| total(Pressure::of(sample)));
    let share = Duration::from_micros(now?.checked_sub(before?)?).as_secs_f64() / window.seconds();
    (share >= least).then(|| {
        format!(
            "Its tasks waited for {what} {:.0}% of the time.",
            100.0 * share.min(1.0)
        )
    })
}

/// What keeps the sampler from running keeps LNet from it too.
fn late_sample(window: &Window) -> Option<String> {
    let steps = || window.intervals().map(Interval::elapsed);
    let (usual, longest) = (steps().min()?, steps().max()?);
    let delay = longest - usual;
    (delay >= STALL.max(usual * 2))
        .then(|| format!("One of its samples came {:.1} s late.", delay.as_secs_f64()))
}

fn restarts(window: &Window) -> Option<String> {
    let (recent, mut nis) = (window.limits.recent, window.last().nis.iter());
    nis.find_map(|ni| {
        let line = format!("Removed LNI {}", ni.nid);
        let stops = window.logged(&line).filter(|it| it.text.ends_with(&line));
        let ages = stops.map(|message| window.age_of(message.time));
        let ages: Vec<_> = ages.filter(|age| *age <= recent).collect();
        let (count, seconds) = (ages.len(), recent.as_secs());
        // Those who restart it to mend another fault soon give up.
        let goes_on = ages.iter().any(|age| *age <= QUIET);
        (count >= MANY_RESTARTS && goes_on).then(|| {
            format!(
                "Its NI {} has restarted {count} times in {seconds} s.",
                ni.nid
            )
        })
    })
}

fn odd_port(window: &Window) -> Option<String> {
    PORTS.iter().find_map(|it| {
        let (name, default, port) = (it.name, it.default, it.of(window.last()));
        let mut nis = window.last().nis.iter();
        (port != default && nis.any(|ni| ni.nid.net().lnd() == Some(it.lnd)))
            .then(|| format!("Its {name} is {port}, and the default is {default}."))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::{START, sample};
    use crate::model::system::KernelMessage;

    /// The log has these NIDs' removals, each so many seconds ago.
    fn is_restarting(removals: [(&str, u64); 3]) -> bool {
        let mut sample = sample(0, "ni local_nid=A");
        for (nid, age) in removals {
            let message = KernelMessage {
                time: std::time::UNIX_EPOCH + Duration::from_secs(START - age),
                sequence: age,
                text: format!("LNet: Removed LNI {nid}"),
            };
            sample.push(&message.record());
        }
        restarts(&Window::new(sample, 5, jiff::tz::TimeZone::UTC)).is_some()
    }

    #[test]
    fn only_three_recent_restarts_of_one_ni_are_a_sign() {
        let nid = "10.0.0.1@o2ib";
        assert!(is_restarting([(nid, 59), (nid, 9), (nid, 1)]));
        assert!(!is_restarting([(nid, 61), (nid, 9), (nid, 1)]));
        assert!(!is_restarting([(nid, 59), (nid, 30), (nid, 11)]));
        assert!(!is_restarting([(nid, 59), ("10.0.0.1@o2ib1", 9), (nid, 1)]));
    }
}
