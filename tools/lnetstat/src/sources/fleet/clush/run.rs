// SPDX-License-Identifier: MIT OR Apache-2.0

//! One run of `clush`, and what it tells of the nodes that gave no view.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io::{BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::{Request, file_with};
use crate::sources::fleet::{lines, parse_view};
use lnet_diagnosis::view::View;

/// What clush itself may take, once and for each node.
const START: Duration = Duration::from_secs(10);
const FOR_A_NODE: Duration = Duration::from_millis(50);
/// How ssh ends when nothing answers. With any other error the host is up, or its name is wrong.
const NO_ANSWER: [&str; 5] = [
    "timed out",
    "No route to host",
    "Network is unreachable",
    "Host is down",
    "not responding",
];

#[derive(Default)]
pub struct Run {
    pub ending: Ending,
    failures: HashMap<String, Failure>,
    has_timeouts: bool,
    seconds: u64,
}

#[derive(Default)]
pub enum Ending {
    #[default]
    Whole,
    /// A branch has no gateway left, or the login to one hangs, for which clush has no limit.
    TreeFailed(String),
    Failed(String),
}

#[derive(Default)]
struct Failure {
    has_printed: bool,
    exit_code: Option<String>,
    /// The last, as a banner and ssh's warnings come before the reason.
    message: String,
    /// What was wrong with its view.
    garbled: Option<String>,
}

enum Line {
    Output(String),
    Error(String),
}

impl Run {
    /// Gives `add` the view of each host that has one, and removes that from `waiting`.
    pub fn of(
        request: &Request<'_>,
        set: &str,
        options: &[&OsStr],
        waiting: &mut HashSet<String>,
        mut add: impl FnMut(&str, View) -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        let mut run = Self {
            seconds: request.limit.as_secs_f64().ceil() as u64,
            ..Self::default()
        };
        let (list, seconds) = (file_with(set)?, run.seconds.to_string());
        let command = shlex::try_join(request.command.iter().map(String::as_str))?;
        let mut clush = Command::new("clush")
            .args(["--nostdin", "--color=never"])
            .args(["--fanout", &request.fanout.to_string()])
            .args(["--connect_timeout", &seconds, "--command_timeout", &seconds])
            .args(options)
            .arg("--hostfile")
            .arg(list.path())
            // ssh gives this to the node's shell. It has no name of a node in it.
            .args(["--", &command])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("clush, of ClusterShell")?;
        let (sender, lines) = mpsc::sync_channel(64);
        forward(clush.stdout.take(), sender.clone(), Line::Output)?;
        forward(clush.stderr.take(), sender, Line::Error)?;

        let count = waiting.len() as u32;
        let rounds = count.div_ceil(request.fanout);
        let limit = Duration::from_secs(run.seconds) * rounds + FOR_A_NODE * count + START;
        let (deadline, mut last_error) = (Instant::now() + limit, String::new());
        loop {
            match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Line::Output(line)) => {
                    if let Some((host, view)) = run.note_output(&line, waiting) {
                        waiting.remove(host);
                        add(host, view)?;
                    }
                }
                Ok(Line::Error(line)) => {
                    run.note_error(&line, waiting);
                    last_error = line;
                }
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    clush.kill()?;
                    run.ending = Ending::TreeFailed(format!(
                        "clush did not end within {} s, as when the login to a gateway hangs",
                        limit.as_secs()
                    ));
                    break;
                }
            }
        }
        // With `maxrc` set, its status is that of the nodes.
        let has_failed_nodes = run.failures.values().any(|it| it.exit_code.is_some());
        let has_failed = !clush.wait()?.success() && !run.has_timeouts && !has_failed_nodes;
        if has_failed && matches!(run.ending, Ending::Whole) {
            run.ending = Ending::Failed(last_error);
        }
        Ok(run)
    }

    /// A login script may print other lines than the view.
    fn note_output<'a>(
        &mut self,
        line: &'a str,
        waiting: &HashSet<String>,
    ) -> Option<(&'a str, View)> {
        let (host, text) = line.split_once(": ")?;
        let failure = self.failures.entry(waiting.get(host)?.clone()).or_default();
        failure.has_printed = true;
        let view = text.starts_with('{').then(|| parse_view(text))?;
        let view = view.inspect_err(|error| failure.garbled = Some(error.to_string()));
        Some((host, view.ok()?))
    }

    /// A node's own lines begin with its name, and those of clush about it with `clush: ` and its name.
    fn note_error(&mut self, line: &str, waiting: &HashSet<String>) {
        let about = line.strip_prefix("clush: ");
        // This names a node set: those that have not exited.
        if about.is_some_and(|text| text.ends_with(": command timeout")) {
            self.has_timeouts = true;
            return;
        }
        let Some((host, text)) = about.unwrap_or(line).split_once(": ") else {
            return;
        };
        if host == "TREE MODE" {
            self.ending = Ending::TreeFailed(line.chars().take(200).collect());
        } else if waiting.contains(host) {
            let failure = self.failures.entry(host.into()).or_default();
            match about {
                Some(_) => failure.exit_code = text.rsplit(' ').next().map(String::from),
                None => {
                    failure.has_printed = true;
                    failure.message = text.chars().take(200).collect();
                }
            }
        }
    }

    /// Whether nothing came from the host, and the reason in words.
    pub fn why_unread(&mut self, host: &str) -> (bool, String) {
        let failure = self.failures.remove(host).unwrap_or_default();
        let message = failure.message.replace(&format!("host {host} "), "host ");
        let is_unanswered =
            !failure.has_printed || NO_ANSWER.iter().any(|words| message.contains(words));
        // That is ssh's own status.
        let is_silent = is_unanswered && failure.exit_code.as_deref() == Some("255");
        match (failure.garbled, failure.exit_code, &self.ending) {
            (Some(reason), ..) => (false, reason),
            (_, None, Ending::Failed(error) | Ending::TreeFailed(error)) => (false, error.clone()),
            (_, None, _) if self.has_timeouts && failure.has_printed => (
                false,
                format!("it answered, but gave no view within {} s", self.seconds),
            ),
            (_, None, _) if self.has_timeouts => {
                (true, format!("nothing came within {} s", self.seconds))
            }
            _ if message.is_empty() => (is_silent, "it printed no view".into()),
            _ => (is_silent, message),
        }
    }
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    sender: SyncSender<Line>,
    kind: fn(String) -> Line,
) -> anyhow::Result<()> {
    let pipe = BufReader::new(pipe.context("clush has no output")?);
    let mut lines = lines(pipe).flatten();
    thread::Builder::new()
        .spawn(move || lines.try_for_each(|line| sender.send(kind(line)).ok()))?;
    Ok(())
}
