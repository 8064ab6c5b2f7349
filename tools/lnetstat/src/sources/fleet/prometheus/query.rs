// SPDX-License-Identifier: MIT OR Apache-2.0

//! Prometheus's HTTP API, through `curl`, whose own settings say how to reach and trust the server.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use regex_lite::{Captures, Regex};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use lnet_diagnosis::view::Milliseconds;

const MOST_STEPS: u64 = 60;
/// In seconds.
const SHORTEST_STEP: u64 = 15;
/// Instances in one query, which is an argument of curl's.
const MOST_NAMED: usize = 200;

/// The times at which a query is evaluated. Each looks back over a step, so nothing is missed.
#[derive(Clone, Copy)]
pub struct Steps {
    end: Milliseconds,
    /// In seconds. It is 0 for the values at one instant.
    step: u64,
    count: u64,
}

impl Steps {
    pub fn new(start: Option<Milliseconds>, end: Milliseconds) -> Self {
        let seconds = start.map_or(0, |start| end.saturating_sub(start).div_ceil(1000));
        let count = (seconds / SHORTEST_STEP).clamp(1, MOST_STEPS);
        Self {
            end,
            step: seconds.div_ceil(count),
            count,
        }
    }

    pub fn last(self) -> Self {
        Self::new(None, self.end)
    }

    pub fn step(self) -> u64 {
        self.step
    }

    pub fn seconds(self) -> u64 {
        self.step * self.count
    }

    /// Thanos's query frontend moves the times back to multiples of the step.
    pub fn is_last(self, time: Milliseconds) -> bool {
        self.end.saturating_sub(time) < self.step.max(1) * 1000
    }

    pub fn misses_one(self, before: Milliseconds, after: Milliseconds) -> bool {
        after.saturating_sub(before) > self.step * 1500
    }
}

#[derive(Deserialize)]
pub struct Labels(pub BTreeMap<String, String>);

impl Labels {
    /// As the server has it; empty without one.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The exporter's. Prometheus renames that if the site gives its targets a label of that name.
    pub fn own(&self, name: &str) -> &str {
        let exported = self
            .0
            .iter()
            .find(|(key, _)| key.strip_prefix("exported_") == Some(name));
        exported.map_or(self.get(name), |(_, value)| value)
    }
}

#[derive(Deserialize)]
pub struct Point(f64, String);

impl Point {
    pub fn time(&self) -> Milliseconds {
        (self.0 * 1000.0).round() as u64
    }

    pub fn value(&self) -> Option<f64> {
        self.1.parse().ok().filter(|value: &f64| value.is_finite())
    }
}

#[derive(Deserialize)]
pub struct Series {
    pub metric: Labels,
    pub values: Vec<Point>,
}

impl Series {
    pub fn times(&self) -> [Milliseconds; 2] {
        [self.values.first(), self.values.last()].map(|point| point.map_or(0, Point::time))
    }

    pub fn value(&self) -> Option<f64> {
        self.values.last()?.value()
    }

    /// Its points, cut where a step has none. No run is empty.
    pub fn runs(&self, steps: Steps) -> impl Iterator<Item = &[Point]> {
        (self.values).chunk_by(move |a, b| !steps.misses_one(a.time(), b.time()))
    }
}

pub struct Server<'a> {
    url: String,
    matchers: &'a [String],
    limit: Duration,
    call: Regex,
    /// Why some replies lack a part of what is stored.
    pub warnings: BTreeSet<String>,
}

impl<'a> Server<'a> {
    /// The address of a page of the server's own will do.
    pub fn new(url: &str, matchers: &'a [String], limit: Duration) -> anyhow::Result<Self> {
        let base = url
            .trim()
            .split(['?', '#'])
            .next()
            .unwrap_or(url)
            .trim_end_matches('/');
        let pages = [
            "/graph",
            "/query",
            "/query_range",
            "/alerts",
            "/targets",
            "/api/v1",
        ];
        let url = pages.iter().fold(base, |url, page| {
            url.strip_suffix(page)
                .filter(|rest| !rest.ends_with('/'))
                .unwrap_or(url)
        });
        ensure!(!url.contains(char::is_control), "that is not a URL");
        let call = Regex::new(r"(now|min|max|last|rate)\((\w+)(?:, (\d+))?\)")?;
        Ok(Self {
            url: url.into(),
            matchers,
            limit,
            call,
            warnings: BTreeSet::new(),
        })
    }

    /// Without the password.
    fn name(&self) -> String {
        match self.url.split_once("://").zip(self.url.rsplit_once('@')) {
            Some(((scheme, _), (_, rest))) => format!("{scheme}://{rest}"),
            None => self.url.clone(),
        }
    }

    /// In `query`, each metric stands in one of the calls that are expanded here. A number is seconds.
    fn expand(&self, query: &str, steps: Steps, instances: Option<&[&str]>) -> String {
        let instances = instances.map(|instances| {
            let each: Vec<_> = instances.iter().map(|it| regex_lite::escape(it)).collect();
            format!("instance=~{}", serde_json::Value::from(each.join("|")))
        });
        let matchers: Vec<_> = self.matchers.iter().cloned().chain(instances).collect();
        let expand = |call: &Captures<'_>| {
            let selector = format!("{}{{{}}}", &call[2], matchers.join(","));
            match (&call[1], call.get(3).map(|seconds| seconds.as_str())) {
                ("rate", Some(seconds)) => format!("rate({selector}[{seconds}s])"),
                (_, Some(seconds)) => format!("last_over_time({selector}[{seconds}s])"),
                // A step may be shorter than the time between two scrapes. The sum drops the metric's
                // name, which only one arm has, and which would make two series of them.
                (extreme @ ("min" | "max"), _) if steps.step > 0 => format!(
                    "(({extreme}_over_time({selector}[{}s]) or {selector}) + 0)",
                    steps.step
                ),
                _ => selector,
            }
        };
        self.call.replace_all(query, expand).into()
    }

    /// Asks for those instances in as many parts as the server's limits need. With `is_all`, the
    /// first request names none.
    pub fn query_in_parts(
        &mut self,
        query: &str,
        steps: Steps,
        instances: &[&str],
        is_all: bool,
        visit: &mut dyn FnMut(&Series),
    ) -> anyhow::Result<()> {
        if is_all || instances.len() <= MOST_NAMED {
            match self.query(query, steps, (!is_all).then_some(instances), visit) {
                Err(error) if instances.len() > 1 && is_over_a_limit(&error) => {}
                outcome => return outcome,
            }
        }
        let mut parts = instances.chunks(instances.len().div_ceil(2).min(MOST_NAMED));
        parts.try_for_each(|part| self.query_in_parts(query, steps, part, false, visit))
    }

    /// Gives `visit` one series at a time, as there can be millions.
    pub fn query(
        &mut self,
        query: &str,
        steps: Steps,
        instances: Option<&[&str]>,
        visit: &mut dyn FnMut(&Series),
    ) -> anyhow::Result<()> {
        let seconds = |time: Milliseconds| format!("{}.{:03}", time / 1000, time % 1000);
        let start = steps
            .end
            .saturating_sub((steps.count - 1) * steps.step * 1000);
        let fields = [
            format!("query={}", self.expand(query, steps, instances)),
            format!("start={}", seconds(start)),
            format!("end={}", seconds(steps.end)),
            format!("step={}", steps.step.max(1)),
            // VictoriaMetrics then keeps to those times.
            "nocache=1".into(),
        ];
        let mut curl = Command::new("curl")
            .args([
                "--silent",
                "--show-error",
                "--compressed",
                "--netrc-optional",
                "--globoff",
                "--proto",
                "=http,https",
            ])
            .args([
                "--max-time",
                &self.limit.as_secs_f64().to_string(),
                "--config",
                "-",
            ])
            .args(fields.iter().flat_map(|field| ["--data-urlencode", field]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("curl")?;
        let (mut settings, output) = curl
            .stdin
            .take()
            .zip(curl.stdout.take())
            .context("curl has no output")?;
        // Not as an argument, where other users could see a password.
        writeln!(
            settings,
            "url = {}",
            serde_json::Value::from(format!("{}/api/v1/query_range", self.url))
        )?;
        drop(settings);

        let mut response = Response {
            visit,
            warnings: Vec::new(),
            has_result: false,
            error: None,
        };
        let mut output = BufReader::new(output);
        let start = io::BufRead::fill_buf(&mut output)
            .map(|start| String::from_utf8_lossy(&start[..start.len().min(80)]).into_owned())?;
        let read = (&mut response).deserialize(&mut serde_json::Deserializer::from_reader(output));
        let (name, ending) = (self.name(), curl.wait_with_output()?);
        // Status 23 is for the pipe that was closed here.
        let complaint = String::from_utf8_lossy(&ending.stderr);
        ensure!(
            matches!(ending.status.code(), Some(0 | 23)),
            "{name}: {}",
            complaint.lines().next().unwrap_or("curl failed")
        );
        self.warnings.extend(response.warnings);
        match (response.error, read) {
            (Some(error), _) => bail!("{name}: {error}"),
            (None, Ok(())) if response.has_result => Ok(()),
            _ => bail!(
                "{name} does not answer as Prometheus does: {:?}",
                start.trim()
            ),
        }
    }
}

/// In the words of Prometheus, and of VictoriaMetrics and Thanos.
fn is_over_a_limit(error: &anyhow::Error) -> bool {
    let text = error.to_string();
    ["too many", "exceed", "-search.max"]
        .iter()
        .any(|words| text.contains(words))
}

/// Walks `{"data": {"result": [SERIES...]}, "error": TEXT, "warnings": [TEXT...]}`.
struct Response<'a> {
    visit: &'a mut dyn FnMut(&Series),
    warnings: Vec<String>,
    has_result: bool,
    error: Option<String>,
}

impl<'de> DeserializeSeed<'de> for &mut Response<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Response<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the result of a query")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "data" | "result" => map.next_value_seed(&mut *self)?,
                "error" => self.error = Some(map.next_value()?),
                "warnings" => {
                    let all = map.next_value::<Option<Vec<String>>>()?.unwrap_or_default();
                    // Those are advice on the query.
                    let all = all.iter().filter(|text| !text.starts_with("PromQL info"));
                    self.warnings
                        .extend(all.map(|text| text.chars().take(200).collect()));
                }
                "isPartial" => {
                    let is_partial = map.next_value::<bool>()?;
                    self.warnings
                        .extend(is_partial.then(|| "a storage node did not answer".into()));
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<(), A::Error> {
        while let Some(series) = all.next_element()? {
            (self.visit)(&series);
        }
        self.has_result = true;
        Ok(())
    }
}
