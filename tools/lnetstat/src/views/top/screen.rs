// SPDX-License-Identifier: MIT OR Apache-2.0

//! Draws the whole screen, which fits 80 by 24.

use lnet_sysfs::{Counters, Messages, Origin};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::details;
use super::history::Measure;
use super::row::{Key, Order, oldest};
use super::state::State;
use super::table::{CONNECTION, POOL, ROUTE, TRAFFIC, Table};
use crate::model::clock;
use crate::sources::outage::require_lnet;
use crate::views::printable::printable;
use crate::views::readable::{abbreviated, short_time};
use lnet_diagnosis::model::routes;

pub fn draw(frame: &mut Frame<'_>, state: &State) {
    let alarm = state
        .reading
        .alarm
        .as_deref()
        .filter(|_| state.outage.is_none());
    let rows = [
        Length(1),
        Length(1),
        Length(alarm.is_some().into()),
        Length(1),
        Fill(1),
        Length(1),
    ];
    let [top, totals, diagnosis, notice, body, bottom] = Layout::vertical(rows).areas(frame.area());
    frame.render_widget(alarm.unwrap_or_default().red().bold(), diagnosis);
    frame.render_widget(title(state), top);
    frame.render_widget(interval_status(state).right_aligned(), top);
    frame.render_widget(traffic(state), totals);
    frame.render_widget(printable(&notice_text(state)).yellow(), notice);
    match &state.details {
        Some(details) => details::draw(frame, body, details, &state.reading.after),
        None => draw_lists(frame, body, state),
    }
    frame.render_widget(help(state), bottom);
}

fn draw_lists(frame: &mut Frame<'_>, area: Rect, state: &State) {
    let page = state.page();
    let measure = if matches!(state.order, Order::Queue | Order::Credits | Order::Age) {
        Measure::Queue
    } else {
        Measure::Rate
    };
    let mut upper = Table {
        title: "NIs",
        list: &page.upper,
        columns: TRAFFIC,
        measure: Some(measure),
        is_focused: page.is_upper_focused,
    };
    let mut lower = Table {
        title: "PEERS",
        list: &page.lower,
        is_focused: !page.is_upper_focused,
        ..upper
    };
    if state.open_peer().is_some() {
        upper.title = "PEER NIDs";
        lower = Table {
            title: "CONNECTIONS",
            columns: CONNECTION,
            measure: Some(Measure::Queue),
            ..lower
        };
    }
    let mut most = usize::from(area.height) / 2;
    if state.shows_routing {
        upper = Table {
            title: "ROUTES",
            columns: ROUTE,
            measure: None,
            ..upper
        };
        lower = Table {
            title: "ROUTER BUFFERS",
            columns: POOL,
            measure: Some(Measure::Queue),
            ..lower
        };
        // Most nodes have routes or buffers, and not both.
        most = most.max(usize::from(area.height).saturating_sub(page.lower.shown().len() + 2));
    }
    let upper_height = (page.upper.shown().len() + 1).min(most) as u16;
    let [above, below] = Layout::vertical([Length(upper_height), Fill(1)])
        .spacing(1)
        .areas(area);
    upper.draw(frame, above, state);
    lower.draw(frame, below, state);
}

fn title(state: &State) -> Line<'static> {
    let peer = state
        .open_peer()
        .map(|primary| format!(" › peer {primary}"))
        .or_else(|| state.shows_routing.then(|| " › routes".into()));
    let object = state.details.as_ref().map(|details| match details.key {
        Key::Conn(id) => format!(" › connection {id}"),
        Key::Route(net, gateway) => format!(" › {net} via {gateway}"),
        Key::Pool(_) => " › router buffers".into(),
        Key::Ni(nid) | Key::Peer(nid) | Key::PeerNi(nid) => format!(" › {nid}"),
    });
    ["lnetstat top".bold()]
        .into_iter()
        .chain(peer.into_iter().chain(object).map(Span::from))
        .collect()
}

fn interval_status(state: &State) -> Line<'static> {
    let elapsed = state.reading.interval().elapsed();
    let interval = match state.reading.position {
        Some([offset, length]) => format!(
            " {} at {:.1} of {:.1} s",
            clock::short(state.reading.after.time, state.reading.after.time),
            offset.as_secs_f64(),
            length.as_secs_f64()
        ),
        None if elapsed > state.interval * 2 => format!(
            " every {:?} (took {:.1} s)",
            state.interval,
            elapsed.as_secs_f64()
        ),
        None => format!(" every {:?}", state.interval),
    };
    Line::from_iter(
        state
            .is_paused
            .then(|| " paused".yellow())
            .into_iter()
            .chain([interval.into()]),
    )
}

fn traffic(state: &State) -> Line<'static> {
    let counters = state.reading.interval().counters();
    let rate = |counter| {
        counters
            .and_then(|change| change.per_second(counter))
            .map_or("-".into(), abbreviated)
    };
    let mut directions = vec![
        ("sent", Counters::SEND_COUNT, Counters::SEND_LENGTH),
        ("received", Counters::RECV_COUNT, Counters::RECV_LENGTH),
    ];
    if !state.reading.after.router_pools.is_empty() {
        directions.push(("routed", Counters::ROUTE_COUNT, Counters::ROUTE_LENGTH));
    }
    let parts = directions.into_iter().flat_map(|(word, count, length)| {
        [
            word.cyan(),
            format!(" {}/s {}B/s   ", rate(count), rate(length)).into(),
        ]
    });
    let ages = state
        .reading
        .after
        .all::<Messages>()
        .map(Messages::oldest_msg_ms);
    // Every message is under way for a moment.
    let age = oldest(ages).filter(|age| age.as_secs() > 0);
    parts
        .chain(age.map(|age| format!("oldest {}", short_time(age)).yellow()))
        .collect()
}

fn notice_text(state: &State) -> String {
    let sample = &state.reading.after;
    match (&state.outage, state.routes_down()) {
        (Some(cause), _) => cause.clone(),
        _ if !sample.configured() => require_lnet(sample)
            .err()
            .map_or(String::new(), |why| format!("{why}.")),
        _ if sample.is_partial() && sample.warnings.len() > 1 => sample.warnings[1].clone(),
        (_, (down @ 1.., all)) if !state.shows_routing => {
            format!("Routes down: {down} of {all}. Press r to see them.")
        }
        _ if state.shows_routing && !routes::were_read(sample) => {
            "The routes were not read.".into()
        }
        _ if sample.origin == Origin::Stock => {
            "Without the lnet_sysfs module: no connections, LND queues or ages.".into()
        }
        _ => sample.warnings.first().cloned().unwrap_or_default(),
    }
}

fn help(state: &State) -> Line<'static> {
    let filter = printable(&state.filter);
    if state.is_typing {
        return Line::from_iter(["filter: ".cyan(), filter.into(), " ".reversed()]);
    }
    let sort = format!("{:?}", state.order).to_lowercase();
    let mut keys = match (&state.details, state.open_peer()) {
        (Some(_), _) => vec![("↑↓", "scroll"), ("Esc", "back")],
        (None, Some(_)) => vec![
            ("Enter", "open"),
            ("Esc", "back"),
            ("Tab", "list"),
            ("s", &sort),
        ],
        (None, None) => vec![
            ("↵", "open"),
            ("Tab", "list"),
            ("s", &sort),
            ("/", if filter.is_empty() { "filter" } else { &filter }),
            (
                "r",
                if state.shows_routing {
                    "peers"
                } else {
                    "routes"
                },
            ),
        ],
    };
    keys.push(if state.reading.position.is_some() {
        ("<.>", "wind")
    } else {
        ("+-", "pace")
    });
    keys.extend([("Space", "pause"), ("q", "quit")]);
    keys.into_iter()
        .flat_map(|(key, action)| [key.cyan().bold(), format!(" {action}  ").into()])
        .collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use ratatui::Terminal;
    use ratatui::backend::TestBackend;
    use ratatui::crossterm::event::KeyCode;

    use super::*;
    use crate::views::top::keys::press;
    use crate::views::top::sampler::Reading;
    use lnet_diagnosis::model::fixture::sample;

    /// B is the busier peer, and C has the longer queue.
    fn reading(second: u64) -> Reading {
        let at = |second: u64| {
            let lines = format!(
                "counters send_count={0} send_length={1}
                 ni local_nid=A interface=ib\x1b[0 send_count={0} health_value=1000 fatal_error=1
                 peer_ni primary_nid=B peer_nid=B send_count={0} available_tx_credits=8 health_value=1000
                 peer_ni primary_nid=B peer_nid=B2 send_count={0} available_tx_credits=5 health_value=900
                 peer_ni primary_nid=B peer_nid=10.9.0.1@o2ib9 send_count=0 available_tx_credits=0 max_ni_tx_credits=0
                 peer_ni primary_nid=C peer_nid=C send_count={second} available_tx_credits=-56 health_value=1000
                 ko2iblnd/lnd_peer peer_nid=C local_nid=A waiting_msgs=0
                 ko2iblnd/conn peer_nid=C local_nid=A id=7 tx_queue=3 tx_queue_nocred=0 tx_queue_rsrvd=0 credits=0 nsends_posted=8 qp_num=4711",
                second * second * 100,
                second * 2_500_000
            );
            sample(second, &lines).into()
        };
        Reading::new(at(second - 1), at(second), None)
    }

    fn state_after(keys: &str) -> State {
        let mut state = State::new(
            reading(1),
            Duration::from_secs(1),
            Order::Rate,
            String::new(),
        );
        state.show(reading(2));
        type_in(&mut state, keys);
        state
    }

    fn type_in(state: &mut State, keys: &str) {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\x1b' => KeyCode::Esc,
                other => KeyCode::Char(other),
            };
            press(state, code.into());
        }
    }

    /// The lines that are not blank, with their spaces squeezed.
    fn lines(state: &State, width: u16, height: u16) -> Vec<String> {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let cells = &terminal
            .draw(|frame| draw(frame, state))
            .unwrap()
            .buffer
            .content;
        let lines = cells
            .chunks(width.into())
            .map(|line| line.iter().map(|cell| cell.symbol()).collect::<String>());
        lines
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|line| !line.is_empty())
            .collect()
    }

    fn screen(keys: &str) -> Vec<String> {
        lines(&state_after(keys), 80, 24)
    }

    #[test]
    fn the_busiest_peer_is_first_and_its_nids_add_up() {
        let expected = [
            "lnetstat top every 1s",
            "sent 300/s 2.5MB/s received -/s -B/s",
            "NIs (1) SENT/s RECV/s DROP/s QUEUE CREDITS HEALTH AGE RTT",
            "10.0.0.1@o2ib ib\\u{1b}[0 300 - - - - FAILED - -",
            "PEERS (2) SENT/s RECV/s DROP/s QUEUE CREDITS HEALTH AGE RTT RATE",
            "10.0.1.1@o2ib 600 - - 0 5 900 - - ▃█",
            "10.0.2.1@o2ib 1 - - 59 -56 1000 - - ██",
            "↵ open Tab list s rate / filter r routes +- pace Space pause q quit",
        ];
        assert_eq!(screen(""), expected);
    }

    #[test]
    fn each_order_has_its_first_peer() {
        for (keys, first) in [("s", "10.0.2.1"), ("ss", "10.0.2.1"), ("sss", "10.0.1.1")] {
            assert!(screen(keys)[5].starts_with(first), "{keys}");
        }
    }

    #[test]
    fn a_filter_finds_a_peer_by_any_nid() {
        let filtered = screen("/1.2@\n");
        assert!(
            filtered[3].starts_with("PEERS (1 of 2)") && filtered[4].starts_with("10.0.1.1@o2ib")
        );
        assert_eq!(screen("/1.2@\n\x1b"), screen(""));
    }

    #[test]
    fn the_chosen_peer_stays_chosen_down_to_its_connection() {
        assert_eq!(
            screen("js\n")[5],
            "7 10.0.0.1@o2ib → 10.0.2.1@o2ib 3 8 0 - -"
        );
        assert!(screen("j\n\n").contains(&"qp_num 4711".to_owned()));

        let mut state = state_after("j\n\n");
        state.show(Reading::new(
            sample(2, "").into(),
            sample(3, "node configured=0").into(),
            None,
        ));
        assert_eq!(
            lines(&state, 80, 24)[2..4],
            ["LNet is not configured.", "It is gone."]
        );
    }

    /// B is a gateway whose 10 new replies took 2 ms each, after 10 of 4 ms.
    fn routed(keys: &str) -> Vec<String> {
        let at = |second: u64| {
            let lines = format!(
                "messages cpt=0 oldest_msg_ms=12340
                 peer_ni primary_nid=B peer_nid=B gateway=1 oldest_msg_ms=0 oldest_routed_ms=0 get_rtt_samples={} get_rtt_avg_nsec={} put_ack_samples=0 put_ack_avg_nsec=0
                 peer_ni primary_nid=C peer_nid=C gateway=0 oldest_msg_ms=7 oldest_routed_ms=0
                 ksocklnd/lnd_peer peer_nid=C local_nid=A oldest_msg_ms=0
                 ksocklnd/conn peer_nid=C local_nid=A id=7 oldest_msg_ms=12340 rtt_us=450
                 route net=tcp1 gateway=B state=up hop=-1 priority=0
                 route net=tcp2 gateway=B state=down hop=1 priority=3 reason=silent
                 router_pool cpt=0 pool=large nbuffers=256 credits=-2 min_credits=-9 oldest_msg_ms=1500",
                second * 10,
                (5 - second) * 1_000_000
            );
            sample(second, &lines).into()
        };
        let mut state = State::new(
            Reading::new(at(1), at(2), None),
            Duration::from_secs(1),
            Order::Age,
            String::new(),
        );
        type_in(&mut state, keys);
        lines(&state, 80, 24)
    }

    #[test]
    fn gateways_are_marked_and_ages_and_round_trips_shown() {
        let screen = routed("");
        assert!(screen[1].ends_with("oldest 12.3s"));
        assert_eq!(screen[2], "Routes down: 1 of 2. Press r to see them.");
        assert_eq!(
            screen[5..7],
            [
                "10.0.2.1@o2ib - - - - - - 12.3s -",
                "10.0.1.1@o2ib gw - - - - - - 0 2.0ms"
            ]
        );
        assert!(routed("\n")[6].ends_with("12.3s 450us"));
    }

    #[test]
    fn a_route_that_is_down_comes_first_with_its_reason() {
        let expected = [
            "ROUTES (2) STATE HOP PRIO THE GATEWAY",
            "tcp2 via 10.0.1.1@o2ib DOWN 1 3 silent",
            "tcp1 via 10.0.1.1@o2ib up - 0",
            "ROUTER BUFFERS (1) BUFFERS FREE FEWEST QUEUE AGE QUEUE",
            "large, CPT 0 256 -2 -9 2 1.5s █",
        ];
        assert_eq!(routed("r")[2..7], expected);
        assert!(routed("r\n").contains(&"priority 3".to_owned()));
        assert_eq!([routed("rr"), routed("r\x1b")], [routed(""), routed("")]);
    }

    #[test]
    fn any_size_of_terminal_shows_something() {
        for keys in ["", "r", "r\n", "j\n", "j\n\n", "/none\nj\n"] {
            for (width, height) in [(2, 1), (3, 5), (43, 7), (67, 6), (400, 100)] {
                assert!(!lines(&state_after(keys), width, height).is_empty());
            }
        }
    }
}
