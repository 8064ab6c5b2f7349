// SPDX-License-Identifier: MIT OR Apache-2.0

//! Runs `lnetstat fleet view` on each node, through ClusterShell.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{BufReader, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, bail, ensure};

use super::{lines, parse_view};
use crate::fleet::nodes::{Gathering, MAX_NODES};
use crate::fleet::view::{Interface, Milliseconds, View, milliseconds};
use crate::sources::names::Names;

/// A clock that differs from ours by less may only have been read late.
const CLOCK_TOLERANCE: Milliseconds = 10_000;

pub struct Request<'a> {
    pub nodes: &'a [String],
    pub excluded: &'a [String],
    pub fanout: u32,
    /// For each node.
    pub limit: Duration,
    /// The program and its arguments.
    pub command: Vec<String>,
}

impl Request<'_> {
    pub fn gather(&self) -> anyhow::Result<Gathering> {
        let mut waiting = self.hosts()?;
        let mut list = tempfile::NamedTempFile::new()?;
        list.write_all(
            waiting
                .iter()
                .flat_map(|host| [host, "\n"])
                .collect::<String>()
                .as_bytes(),
        )?;
        let seconds = self.limit.as_secs_f64().ceil().to_string();
        let mut clush = Command::new("clush")
            .args([
                "--nostdin",
                "--color=never",
                "--fanout",
                &self.fanout.to_string(),
                "--connect_timeout",
                &seconds,
                "--command_timeout",
                &seconds,
            ])
            .arg("--hostfile")
            .arg(list.path())
            // ssh gives this to the node's shell. It has no name of a node in it.
            .args([
                "--",
                &shlex::try_join(self.command.iter().map(String::as_str))?,
            ])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("clush, of ClusterShell")?;
        let (output, errors) = clush
            .stdout
            .take()
            .zip(clush.stderr.take())
            .context("clush has no output")?;
        let errors = thread::Builder::new()
            .spawn(|| Failures::of(lines(BufReader::new(errors)).flatten()))?;

        let (mut gathering, mut garbled) = (Gathering::default(), HashMap::new());
        for line in lines(BufReader::new(output)).flatten() {
            // A login script may print other lines.
            let Some((host, text)) = line
                .split_once(": ")
                .filter(|(host, text)| text.starts_with('{') && waiting.contains(*host))
            else {
                continue;
            };
            match parse_view(text) {
                Ok(view) => {
                    waiting.remove(host);
                    gathering.add(by_our_clock(View {
                        host: host.into(),
                        ..view
                    }))?;
                }
                Err(error) => _ = garbled.insert(host.to_string(), error.to_string()),
            }
        }
        let (status, mut failures) = (
            clush.wait()?,
            errors.join().ok().context("reading the errors of clush")?,
        );
        ensure!(
            status.success()
                || failures.has_timeouts
                || failures.of_host.values().any(|failure| failure.has_exited),
            "clush: {}",
            failures.last_line
        );
        for host in waiting {
            let Failure {
                is_silent,
                has_exited,
                message,
            } = failures.of_host.remove(&host).unwrap_or_default();
            let has_timed_out =
                failures.has_timeouts && !has_exited && !garbled.contains_key(&host);
            let reason = match garbled.remove(&host) {
                Some(reason) => reason,
                None if has_timed_out => format!("nothing came within {seconds} s"),
                None if message.is_empty() => "it printed no view".into(),
                None => message.replace(&format!("host {host} "), "host "),
            };
            gathering.add(View::unread(&host, is_silent || has_timed_out, reason))?;
        }
        name_the_silent(gathering.views_mut());
        Ok(gathering)
    }

    fn hosts(&self) -> anyhow::Result<HashSet<String>> {
        let excluded = if self.excluded.is_empty() {
            HashSet::new()
        } else {
            expand(self.excluded)?
        };
        let hosts = &expand(self.nodes)? - &excluded;
        ensure!(!hosts.is_empty(), "that node set is empty");
        Ok(hosts)
    }
}

fn expand(sets: &[String]) -> anyhow::Result<HashSet<String>> {
    let sets: Vec<_> = sets
        .iter()
        .flat_map(|set| set.split_whitespace())
        .map(|set| set.trim_matches(','))
        .filter(|set| !set.is_empty())
        .collect();
    ensure!(!sets.is_empty(), "that node set is empty");
    // ClusterShell gives the name of a group to a shell.
    let is_plain = |set: &str| {
        !set.starts_with('-')
            && set
                .chars()
                .all(|sign| sign.is_ascii_alphanumeric() || "_-.,:@[]/!&^*?".contains(sign))
    };
    if let Some(set) = sets.iter().find(|set| !is_plain(set)) {
        bail!("{set:?} is not a node set, such as oss[1-8] or @lustre");
    }
    let nodeset = |action: &str| {
        let output = Command::new("nodeset")
            .arg(action)
            .args(&sets)
            .stdin(Stdio::null())
            .output()
            .context("nodeset, of ClusterShell")?;
        ensure!(
            output.status.success(),
            "nodeset: {}",
            String::from_utf8_lossy(&output.stderr)
                .trim()
                .replace('\n', " ")
        );
        Ok(String::from_utf8(output.stdout)?)
    };
    // ClusterShell would take minutes to count a range with a digit too many.
    let length = |(first, last): (&str, &str)| {
        Some(
            last.parse::<u128>()
                .ok()?
                .saturating_sub(first.parse().ok()?),
        )
    };
    let is_huge = |set: &&str| {
        let mut ranges = set
            .split(['[', ']', ',', '/'])
            .filter_map(|range| length(range.split_once('-')?));
        ranges.any(|length| length > MAX_NODES as u128)
    };
    ensure!(
        !sets.iter().any(is_huge) && nodeset("--count")?.trim().parse::<usize>()? <= MAX_NODES,
        "that is more than {MAX_NODES} nodes"
    );
    let hosts: HashSet<String> = nodeset("--expand")?
        .split_whitespace()
        .map(String::from)
        .collect();
    let is_name = |host: &str| {
        !host.starts_with(['-', '@'])
            && host
                .chars()
                .all(|sign| sign.is_ascii_alphanumeric() || "_-.:@".contains(sign))
    };
    match hosts.iter().find(|host| !is_name(host)) {
        Some(host) => bail!("{host:?} is not the name of a host"),
        None => Ok(hosts),
    }
}

#[derive(Default)]
struct Failure {
    is_silent: bool,
    has_exited: bool,
    /// The first that is not ssh's notice of a new key.
    message: String,
}

#[derive(Default)]
struct Failures {
    of_host: HashMap<String, Failure>,
    has_timeouts: bool,
    last_line: String,
}

impl Failures {
    /// A node's own lines begin with its name, and those of clush about it with `clush: ` and its name.
    fn of(lines: impl Iterator<Item = String>) -> Self {
        let mut failures = Self::default();
        for line in lines {
            let about = line.strip_prefix("clush: ");
            // This names a node set: those that have not exited.
            if about.is_some_and(|text| text.ends_with(": command timeout")) {
                failures.has_timeouts = true;
                continue;
            }
            if let Some((host, text)) = about
                .unwrap_or(&line)
                .split_once(": ")
                .filter(|_| failures.of_host.len() < MAX_NODES)
            {
                let failure = failures.of_host.entry(host.into()).or_default();
                match about {
                    // That is ssh's own status. A host that refuses the login is up.
                    Some(_) => {
                        failure.has_exited = true;
                        failure.is_silent = text.ends_with("exit code 255")
                            && !["denied", "verification"]
                                .iter()
                                .any(|word| failure.message.contains(word))
                    }
                    None if failure.message.is_empty() && !text.starts_with("Warning: ") => {
                        failure.message = text.chars().take(200).collect()
                    }
                    None => {}
                }
            }
            failures.last_line = line;
        }
        failures
    }
}

fn by_our_clock(mut view: View) -> View {
    let now = milliseconds(SystemTime::now());
    if view.printed.abs_diff(now) > CLOCK_TOLERANCE {
        let (printed, complaints) = (
            view.printed,
            view.complaints
                .iter_mut()
                .map(|complaint| &mut complaint.times),
        );
        for time in complaints
            .chain(&mut view.gaps)
            .chain([&mut view.times])
            .flatten()
        {
            *time = time.saturating_add(now).saturating_sub(printed);
        }
        view.notes.push(
            "its clock differs from this machine's by over 10 s, so its times were converted"
                .into(),
        );
    }
    view
}

/// Gives a node that was not read the NIDs that resolve to its name, or to one such as `oss17-ib0`.
fn name_the_silent(views: &mut [View]) {
    let label = |name: &str| {
        name.rsplit('@')
            .next()
            .and_then(|name| name.split('.').next())
            .unwrap_or(name)
            .to_lowercase()
    };
    let unread = views
        .iter()
        .enumerate()
        .filter(|(_, view)| view.unread.is_some() && view.nis.is_empty());
    let unread: HashMap<_, _> = unread
        .map(|(place, view)| (label(&view.host), place))
        .collect();
    let by_address: HashMap<_, _> = views
        .iter()
        .enumerate()
        .filter(|(_, view)| view.unread.is_some())
        .filter_map(|(place, view)| Some((view.host.parse::<std::net::IpAddr>().ok()?, place)))
        .collect();
    if unread.is_empty() {
        return;
    }
    let owned: HashSet<_> = views
        .iter()
        .flat_map(|view| &view.nis)
        .map(|ni| ni.nid)
        .collect();
    let peers = views
        .iter()
        .flat_map(|view| &view.complaints)
        .map(|complaint| &complaint.peer);
    let peers: BTreeMap<_, _> = peers
        .flat_map(|peer| peer.iter().map(move |nid| (*nid, peer)))
        .filter(|(nid, _)| !owned.contains(nid))
        .map(|(nid, peer)| (nid, peer.clone()))
        .collect();
    let names = Names::of_resolver();
    names.wait_for(peers.keys().copied());
    for (nid, peer) in peers {
        let by_name = names.host(nid).map(|name| label(&name)).and_then(|name| {
            unread
                .get(&name)
                .or_else(|| unread.get(name.rsplit_once('-')?.0))
        });
        let place = by_name.or(nid.ip().and_then(|address| by_address.get(&address)));
        if let Some(view) = place.map(|place| &mut views[*place]) {
            let new: Vec<_> = peer
                .into_iter()
                .filter(|nid| view.nis.iter().all(|ni| ni.nid != *nid))
                .collect();
            view.nis.extend(new.into_iter().map(|nid| Interface {
                nid,
                interface: String::new(),
            }));
        }
    }
}
