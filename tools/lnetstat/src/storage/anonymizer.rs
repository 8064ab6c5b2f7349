// SPDX-License-Identifier: MIT OR Apache-2.0

//! Makes samples that have no name and no address of the site.
//!
//! A text is kept only if its form shows that it has none. Addresses and names are replaced, each
//! always by the same other, and all else is dropped.

mod replacements;

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, ensure};
use lnet_sysfs::{Net, Nid, Record, Sample};
use regex_lite::Regex;
use rustix::fs::{FlockOperation, flock};

use self::replacements::Replacements;

const DROPPED: &str = "[dropped]";
const MAX_MAP: u64 = 64 << 20;

/// A switch, or a number that is too short to be an address.
const SETTING: &str = r"^(|Y|N|\(null\)|-?\d{1,7})$";
/// The start of a release, before what a site may have added.
const RELEASE: &str = r"^\d+(\.\d+){0,2}(-\d+(\.\d+){0,2})?(\.el\d+(_\d+)?)?";
/// Linux's own names. Those of the form `enx...` have the hardware's address.
const INTERFACE: &str = r"^(|lo|(ib|eth|em|en|bond|team|hsn|cxi|efa)([Popsfdnv]{0,2}\d{1,5}){1,6}(\.[0-9a-f]{1,4})?(:\d{1,3})?)$";
/// What tells which of Lustre's messages a line is: its prefix, and its number or its place in the source.
const ORIGIN: &str =
    r"^(LNetError|LNet|lnet_sysfs):( [0-9a-f]{3}-[0-9a-f]:| \d+:\d+:\([\w-]+\.[ch]:\d+:\w+\(\)\))?";
/// What may be a NID, an address or an errno.
const FACT: &str = r"[0-9A-Fa-f:.]+@[a-z0-9]+|\b\d+(?:\.\d+){3}\b|(?:^|[ =:(])-\d{1,3}\b";
/// The fields whose values are words that the module, LNet or `lnetstat` chooses.
const OF_WORDS: [&str; 24] = [
    "cpts",
    "direction",
    "failed_test",
    "last_reject",
    "lnd",
    "lnet_state",
    "module",
    "oldest_msg_state",
    "oldest_msg_type",
    "peer_flags",
    "pool",
    "port_state",
    "queue",
    "rdma_state",
    "reason",
    "reject",
    "role",
    "rx_state",
    "state",
    "status",
    "tcp_state",
    "type",
    "updates",
    "waits_for",
];

pub struct Anonymizer {
    setting: Regex,
    release: Regex,
    interface: Regex,
    origin: Regex,
    fact: Regex,
    replacements: Replacements,
    /// Most texts are NIDs, which come again in every sample.
    known: HashMap<String, String>,
    map: Option<File>,
}

impl Anonymizer {
    /// It holds a lock on `map` until it is dropped.
    pub fn new(map: Option<&Path>) -> anyhow::Result<Self> {
        let mut replacements = Replacements::default();
        let open = |path: &Path| {
            let file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .mode(0o600)
                .open(path)?;
            flock(&file, FlockOperation::LockExclusive)?;
            let mut text = String::new();
            ensure!(
                (&file).take(MAX_MAP).read_to_string(&mut text)? < MAX_MAP as usize,
                "a map has at most 64 MiB"
            );
            replacements.read(&text)?;
            if !text.is_empty() && !text.ends_with('\n') {
                replacements.new.push('\n');
            }
            Ok(file)
        };
        let map = map
            .map(open)
            .transpose()
            .with_context(|| format!("{:?}", map.unwrap_or(Path::new(""))))?;
        Ok(Self {
            setting: Regex::new(SETTING)?,
            release: Regex::new(RELEASE)?,
            interface: Regex::new(INTERFACE)?,
            origin: Regex::new(ORIGIN)?,
            fact: Regex::new(FACT)?,
            replacements,
            known: HashMap::new(),
            map,
        })
    }

    pub fn save(self) -> anyhow::Result<()> {
        let saved = self
            .map
            .map(|mut file| file.write_all(self.replacements.new.as_bytes()));
        saved.unwrap_or(Ok(())).context("writing the map")
    }

    pub fn sample(&mut self, sample: &Sample) -> Sample {
        let mut new = Sample::new(sample.time, sample.origin);
        sample
            .records()
            .for_each(|record| new.push(&self.record(record)));
        // The order of events is not that of their sequences if the module was reloaded.
        let events = std::mem::take(&mut new.events);
        new.sort();
        let warning = sample.warnings.first();
        new.uptime = sample.uptime;
        new.warnings = warning
            .map(|_| "the warnings of a sample were dropped".into())
            .into_iter()
            .collect();
        new.events = events;
        new
    }

    fn record(&mut self, record: &Record) -> Record {
        let object = record.schema().name();
        record.map_texts(|field, text| match (object, &*field.name) {
            _ if text.is_empty() => String::new(),
            ("host", "name") => self.replacements.host(text),
            ("versions", _) => self
                .release
                .find(text)
                .map_or(DROPPED, |start| start.as_str())
                .into(),
            ("kernel_message", _) => self.message(text),
            ("settings", name) if name != "module" => match self.setting.is_match(text) {
                true => text.into(),
                false => DROPPED.into(),
            },
            (_, "interface") if self.interface.is_match(text) => text.into(),
            (_, "interface") => self.replacements.name(text),
            (_, name) if OF_WORDS.contains(&name) => text.into(),
            _ => match self.known.get(text) {
                Some(known) => known.clone(),
                None => {
                    let words = text.split(' ').map(|word| self.address(word));
                    let new = words
                        .collect::<Option<Vec<_>>>()
                        .map_or(DROPPED.into(), |all| all.join(" "));
                    self.known.insert(text.into(), new.clone());
                    new
                }
            },
        })
    }

    /// `None` unless the word is an IP address, a NID or a net.
    fn address(&mut self, word: &str) -> Option<String> {
        if let Ok(address) = word.parse() {
            return Some(self.replacements.address(address));
        } else if !word.contains('@') {
            return word.parse::<Net>().ok().map(|net| net.to_string());
        }
        let nid = Nid::reported(word)?;
        let address = match nid.ip() {
            _ if nid.is_loopback() => "0".into(),
            Some(address) => self.replacements.address(address),
            None => self.replacements.number(nid),
        };
        Some(format!("{address}@{}", nid.net()))
    }

    /// Lustre's source has the words that go with the origin.
    fn message(&mut self, text: &str) -> String {
        let origin = self.origin.find(text).map_or("", |origin| origin.as_str());
        let facts = self.fact.find_iter(&text[origin.len()..]);
        let facts: Vec<_> = facts.map(|fact| fact.as_str()).collect();
        let facts = facts
            .into_iter()
            .filter_map(|fact| match fact.split_once('-') {
                Some((_, errno)) => Some(format!("-{errno}")),
                // A word may have the form of a NID too, but not with a known type of net.
                None if fact.contains('@') && fact.parse::<Nid>().is_err() => None,
                None => self.address(fact),
            });
        let words: Vec<_> = [origin.into(), DROPPED.into()]
            .into_iter()
            .chain(facts)
            .collect();
        words.join(" ").trim_start().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn anonymized(anonymizer: &mut Anonymizer, object: &str, field: &str, text: &str) -> String {
        let record = Record::builder(object, "lnet").text(field, text).build();
        anonymizer.record(&record).text(field).unwrap().into()
    }

    #[test]
    fn a_text_is_kept_only_if_its_form_shows_that_it_is_clean() {
        let mut anonymizer = Anonymizer::new(None).unwrap();
        for (object, field, text, expected) in [
            ("host", "name", "OSS17.site.example", "host1"),
            ("ni", "local_nid", "10.1.2.3@o2ib", "240.0.0.2@o2ib"),
            (
                "ni",
                "preferred_gateways",
                "10.1.2.3@tcp1 fd00::7@tcp",
                "240.0.0.2@tcp1 2001:db8::3@tcp",
            ),
            ("ni", "local_nid", "4711@kfi", "4@kfi"),
            ("ni", "local_nid", "0@lo", "0@lo"),
            ("route", "net", "o2ib7", "o2ib7"),
            ("ni", "interface", "ibp59s0f1.8001", "ibp59s0f1.8001"),
            ("ni", "interface", "physics0", "name5"),
            ("ni", "interface", "enx0c42a1b2c3d4", "name6"),
            ("ni", "status", "up", "up"),
            ("later", "comment", "oss17", DROPPED),
            ("settings", "peer_credits", "128", "128"),
            (
                "settings",
                "routes",
                "o2ib1 1 172.3[0-1].44.5@o2ib",
                DROPPED,
            ),
            (
                "settings",
                "libcfs_debug_file_path",
                "/tmp/log-oss17",
                DROPPED,
            ),
            (
                "versions",
                "kernel",
                "5.14.0-427.13.1.el9_4_physics.x86_64",
                "5.14.0-427.13.1.el9_4",
            ),
            ("versions", "lustre", "2.15.8_physics", "2.15.8"),
            ("kernel_log", "error", "oss17", DROPPED),
            (
                "kernel_message",
                "text",
                "LNetError: 91:0:(lib-move.c:4:f()) to 12345-10.1.2.3@o2ib, mds2.site.example: rc = -113",
                "LNetError: 91:0:(lib-move.c:4:f()) [dropped] 240.0.0.2@o2ib -113",
            ),
            (
                "kernel_message",
                "text",
                "LNetError: 120-3: Refusing 10.1.2.3 for ac1e2c05@<99:0>, and abc@physics, 10.1.[2-4].7",
                "LNetError: 120-3: [dropped] 240.0.0.2",
            ),
        ] {
            assert_eq!(anonymized(&mut anonymizer, object, field, text), expected);
        }
    }
}
