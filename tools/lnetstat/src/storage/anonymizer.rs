// SPDX-License-Identifier: MIT OR Apache-2.0

//! Replaces the IP addresses and host names in samples, each always by the same other.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use lnet_sysfs::{Record, Sample};
use regex_lite::{Captures, Regex};
use rustix::fs::{FlockOperation, flock};

use crate::model::system::Host;

/// Reserved, and for documentation, so that nobody takes them for real.
const FIRST_V4: Ipv4Addr = Ipv4Addr::new(240, 0, 0, 0);
const FIRST_V6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 0);
const V6: &str = r"(?i)[0-9a-f:]*:[0-9a-f]*:[0-9a-f:]*(\.\d+){0,3}";
/// A part may be a range, as in the parameters `ip2nets` and `routes`.
const V4: &str = r"(\d+|\*|\[[-\d,/]+\])(\.(\d+|\*|\[[-\d,/]+\])){3}";
const WORD: &str = r"[\w-]+(\.[\w-]+)*";
const MAX_MAP: u64 = 64 << 20;
/// Only these have sentences. Elsewhere a word such as `client` or `up` is no host's name.
const WITH_PROSE: [&str; 3] = ["kernel_message", "diagnosis", "settings"];

pub struct Anonymizer {
    patterns: [Regex; 3],
    replacements: Replacements,
    /// Most texts are NIDs, which come again in every sample.
    known: HashMap<String, String>,
    map: Option<File>,
}

#[derive(Default)]
struct Replacements {
    /// By an address as Rust prints it, or by a name in lower case.
    of: HashMap<String, String>,
    used: HashSet<String>,
    /// The lines that the map file lacks.
    new: String,
}

impl Replacements {
    fn get(&mut self, original: String, make: fn(u32) -> String) -> String {
        if let Some(known) = self.of.get(&original) {
            return known.clone();
        }
        let mut candidates = (self.used.len() as u32 + 1..).map(make);
        let replacement = candidates
            .find(|text| !self.used.contains(text))
            .unwrap_or_default();
        self.new += &format!("{original} {replacement}\n");
        self.used.insert(replacement.clone());
        self.of.insert(original, replacement.clone());
        replacement
    }

    fn address(&mut self, address: IpAddr) -> String {
        match address {
            _ if address.is_loopback()
                || address.is_unspecified()
                || address == Ipv4Addr::BROADCAST =>
            {
                address.to_string()
            }
            IpAddr::V4(_) => self.get(address.to_string(), |number| {
                Ipv4Addr::from(FIRST_V4.to_bits() + number).to_string()
            }),
            IpAddr::V6(_) => self.get(address.to_string(), |number| {
                Ipv6Addr::from(FIRST_V6.to_bits() + u128::from(number)).to_string()
            }),
        }
    }

    /// A host's short name stands for its full name too.
    fn host(&mut self, name: &str) -> String {
        self.get(short(name).replace(char::is_whitespace, "_"), |number| {
            format!("host{number}")
        })
    }

    fn read(&mut self, text: &str) -> anyhow::Result<()> {
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        for line in lines
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            let [original, replacement] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                bail!("{line:?} is not an original and its replacement");
            };
            let [from, to] = [original, replacement].map(|text| text.parse::<IpAddr>().ok());
            ensure!(
                from.map(|from| from.is_ipv4()) == to.map(|to| to.is_ipv4()),
                "{line:?} does not replace like with like"
            );
            let original = from.map_or(short(original), |address| address.to_string());
            let replacement = to.map_or(replacement.into(), |address| address.to_string());
            if self.of.get(&original) != Some(&replacement) {
                let is_new = self.used.insert(replacement.clone())
                    && self.of.insert(original, replacement).is_none();
                ensure!(is_new, "{line:?} contradicts an earlier line");
            }
        }
        Ok(())
    }
}

fn short(name: &str) -> String {
    name.split('.').next().unwrap_or(name).to_lowercase()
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
        let patterns = [Regex::new(V6)?, Regex::new(V4)?, Regex::new(WORD)?];
        Ok(Self {
            patterns,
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
        if let Some(host) = Host::of(sample).filter(|host| !short(host.name).is_empty()) {
            self.replacements.host(host.name);
        }
        let mut new = Sample::new(sample.time, sample.origin);
        sample
            .records()
            .for_each(|record| new.push(&self.record(record)));
        // The order of events is not that of their sequences if the module was reloaded.
        let events = std::mem::take(&mut new.events);
        new.sort();
        let warnings = sample
            .warnings
            .iter()
            .map(|text| self.prose(text))
            .collect();
        Sample {
            uptime: sample.uptime,
            warnings,
            events,
            ..new
        }
    }

    fn record(&mut self, record: &Record) -> Record {
        let object = record.schema().name();
        record.map_texts(|field, text| match (object, &*field.name) {
            ("versions", _) | ("settings", "module") => text.into(),
            ("host", "name") if !short(text).is_empty() => self.replacements.host(text),
            _ if WITH_PROSE.contains(&object) => self.prose(text),
            _ if !text.contains(['.', ':']) => text.into(),
            _ => match self.known.get(text) {
                Some(known) => known.clone(),
                None => {
                    let new = self.addresses(text);
                    self.known.insert(text.into(), new.clone());
                    new
                }
            },
        })
    }

    fn prose(&mut self, text: &str) -> String {
        let text = self.addresses(text);
        let replace = |word: &Captures<'_>| {
            self.replacements
                .of
                .get(&short(&word[0]))
                .cloned()
                .unwrap_or(word[0].into())
        };
        self.patterns[2].replace_all(&text, replace).into()
    }

    fn addresses(&mut self, text: &str) -> String {
        let text = self.patterns[0].replace_all(text, |found: &Captures<'_>| {
            // A colon or a port may stand before it or after it.
            let colons = || found[0].match_indices(':').map(|(at, _)| at);
            let starts = [0].into_iter().chain(colons().map(|at| at + 1).take(2));
            let ends = || [found[0].len()].into_iter().chain(colons().rev().take(2));
            let mut parts = starts.flat_map(|start| ends().map(move |end| (start, end)));
            let address = parts.find_map(|(start, end)| {
                Some((
                    start,
                    end,
                    found[0].get(start..end)?.parse::<Ipv6Addr>().ok()?,
                ))
            });
            address.map_or(found[0].into(), |(start, end, address)| {
                format!(
                    "{}{}{}",
                    &found[0][..start],
                    self.replacements.address(address.into()),
                    &found[0][end..]
                )
            })
        });
        let replace = |found: &Captures<'_>| match found[0].parse() {
            Ok(address) => self.replacements.address(IpAddr::V4(address)),
            Err(_) => "ADDRESSES".into(),
        };
        self.patterns[1].replace_all(&text, replace).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_replaced_alike_wherever_it_stands() {
        let mut anonymizer = Anonymizer::new(None).unwrap();
        anonymizer.replacements.host("OSS17.site.example");
        for (text, expected) in [
            ("10.1.2.3@o2ib", "240.0.0.2@o2ib"),
            (
                "to 12345-10.1.2.3@o2ib at host 10.1.2.30:988.",
                "to 12345-240.0.0.2@o2ib at host 240.0.0.3:988.",
            ),
            (
                "fd00::7@tcp, [FD00:0::7]:988, fd00:0:0:0:0:0:0:7:988",
                "2001:db8::4@tcp, [2001:db8::4]:988, 2001:db8::4:988",
            ),
            (
                "o2ib 1 10.1.[2-4].*@tcp; tcp0 10.1.2.[1,5]",
                "o2ib 1 ADDRESSES@tcp; tcp0 ADDRESSES",
            ),
            (
                "oss17 and oss17.site.example, not oss170",
                "host1 and host1, not oss170",
            ),
            (
                "0@lo 127.0.0.1 07:32:45 91:0:(lib-move.c:4:f()) 2.15.8",
                "0@lo 127.0.0.1 07:32:45 91:0:(lib-move.c:4:f()) 2.15.8",
            ),
        ] {
            assert_eq!(anonymizer.prose(text), expected);
        }
    }

    #[test]
    fn a_map_is_read_however_an_editor_saved_it() {
        let mut replacements = Replacements::default();
        replacements
            .read(
                "\u{feff}# ours\r\n\r\n10.0.0.1\t240.0.0.3 \r\nOss1.example  a\n10.0.0.1 240.0.0.3",
            )
            .unwrap();
        assert_eq!(replacements.host("oss1"), "a");
        assert_eq!(
            [1, 2].map(|last| replacements.address([10, 0, 0, last].into())),
            ["240.0.0.3", "240.0.0.4"]
        );
        for line in [
            "a",
            "10.0.0.9 a9",
            "10.0.0.9 240.0.0.3",
            "10.0.0.1 240.0.0.9",
        ] {
            assert!(replacements.read(line).is_err(), "{line}");
        }
    }
}
