// SPDX-License-Identifier: MIT OR Apache-2.0

//! Remote nets that have lost routes.

use lnet_sysfs::{Gateway, Route, Sample};

use crate::causes::Severity;
use crate::model::levels::error_words;
use crate::model::routes::{self, Listed};
use crate::node::finding::{Finding, Size, Subject};
use crate::node::window::Window;

const NAMED_GATEWAYS: usize = 8;

/// LNet has already waited for its pings before it calls a route down, so one sample is enough.
pub fn down(window: &Window) -> Vec<Finding> {
    let sample = window.last();
    let listed = routes::of(sample);
    let findings = routes::by_net(&listed).filter_map(|all| {
        let dead: Vec<_> = all
            .iter()
            .filter(|route| route.is_up() == Some(false))
            .collect();
        let first = dead.first()?;
        let (severity, summary) = match (dead.len(), all.len()) {
            (1, 1) => (Severity::Critical, "Its only route is down".into()),
            (dead, all) if dead == all => (
                Severity::Critical,
                format!("All {all} of its routes are down"),
            ),
            (1, all) => (Severity::Warning, format!("1 of its {all} routes is down")),
            (dead, all) => (
                Severity::Warning,
                format!("{dead} of its {all} routes are down"),
            ),
        };
        let named: Vec<_> = dead
            .iter()
            .take(NAMED_GATEWAYS)
            .map(|route| describe(sample, route))
            .collect();
        let more = match dead.len() - named.len() {
            0 => String::new(),
            count => format!(" And {count} more, which lnetstat route show lists."),
        };
        Some(Finding {
            severity,
            subject: Subject::RemoteNet(first.net),
            size: Size::Count(dead.len() as u64),
            evidence: format!("{summary}. {}{more}", named.join(" ")),
            remedy: remedy(first),
        })
    });
    findings.collect()
}

fn describe(sample: &Sample, listed: &Listed<'_>) -> String {
    let reason = listed
        .route
        .reason()
        .map(String::from)
        .or_else(|| signs(sample, listed));
    let reason = reason.unwrap_or("only the lnet_sysfs module can tell why".into());
    let errno = routes::gateway_of(sample, listed.route).and_then(Gateway::discovery_error);
    let error = errno
        .and_then(error_words)
        .map_or(String::new(), |words| format!(" ({words})"));
    format!("Through {}: {reason}{error}.", listed.gateway)
}

/// What LNet shows of the gateway without the module.
fn signs(sample: &Sample, listed: &Listed<'_>) -> Option<String> {
    let primary = listed
        .route
        .nid(Route::GATEWAY_PRIMARY_NID.name())
        .unwrap_or(listed.gateway);
    let down = sample
        .peer(primary)
        .iter()
        .filter(|ni| ni.state() == Some("down"));
    let down: Vec<_> = down.map(|ni| ni.nid.to_string()).collect();
    if !down.is_empty() {
        return Some(format!(
            "LNet has marked the gateway down on {}",
            down.join(", ")
        ));
    }
    let routes = routes::gateway_of(sample, listed.route)?.routing()?;
    (routes == 0).then(|| "the gateway has not said that it routes".into())
}

fn remedy(
    &Listed {
        net,
        gateway,
        route,
    }: &Listed<'_>,
) -> String {
    match route.failed_test() {
        Some("gateway_alive" | "local_net_alive") => {
            format!(
                "Check that the gateway is up and runs LNet, and the link to it: lnetctl ping {gateway}"
            )
        }
        Some("has_local_net") => format!(
            "On the gateway {gateway}, check its NI on {}: lnetctl net show",
            gateway.net()
        ),
        Some("remote_net_alive") => format!(
            "On the gateway {gateway}, check the link to {net}. A router also marks a net down when no node there pings it, \
             so check that the nodes on {net} have a route back."
        ),
        Some("has_remote_net") => format!(
            "On the gateway {gateway}, add an NI on {net}. If that net is beyond another router, give the route its real number of hops."
        ),
        Some("routing_enabled") => format!("On the gateway {gateway}, run: lnetctl set routing 1"),
        _ => format!(
            "Check that the gateway answers, routes, and is up on {net}: lnetctl ping {gateway}"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::finding::named;

    fn findings(lines: &str) -> Vec<Finding> {
        down(&Window::steady(lines))
    }

    #[test]
    fn a_net_without_a_live_route_is_critical_and_one_with_fewer_warns() {
        let found = findings(
            "route net=tcp1 gateway=B state=down failed_test=gateway_alive reason=silent gateway_primary_nid=B2
             route net=tcp2 gateway=C state=up
             route net=tcp1 gateway=C state=up
             route net=tcp3 gateway=C state=down failed_test=routing_enabled reason=off
             route net=tcp3 gateway=B state=down failed_test=remote_net_alive reason=far
             gateway primary_nid=B2 discovery_error=-110",
        );
        assert_eq!(
            named(&found),
            ["warning: remote net tcp1", "critical: remote net tcp3"]
        );
        assert_eq!(
            found[0].evidence,
            "1 of its 2 routes is down. Through 10.0.1.1@o2ib: silent (Connection timed out)."
        );
        assert_eq!(
            found[1].evidence,
            "All 2 of its routes are down. Through 10.0.1.1@o2ib: far. Through 10.0.2.1@o2ib: off."
        );
        assert!(found[1].remedy.contains("check the link to tcp3"));
    }

    #[test]
    fn a_route_that_was_not_read_is_taken_neither_for_up_nor_for_down() {
        assert!(findings("route net=tcp1 gateway=B").is_empty());
        let found = findings("route net=tcp1 gateway=B state=down\nroute net=tcp1 gateway=C");
        assert_eq!(named(&found), ["warning: remote net tcp1"]);
        assert!(
            found[0]
                .evidence
                .ends_with("only the lnet_sysfs module can tell why.")
        );
    }

    #[test]
    fn of_many_gateways_the_first_are_named() {
        let lines: Vec<_> = (1..=20)
            .map(|n| format!("route net=tcp1 gateway=10.0.1.{n}@o2ib state=down"))
            .collect();
        let evidence = &findings(&lines.join("\n"))[0].evidence;
        assert!(evidence.contains("10.0.1.8@") && !evidence.contains("10.0.1.9@"));
        assert!(evidence.ends_with("And 12 more, which lnetstat route show lists."));
    }
}
