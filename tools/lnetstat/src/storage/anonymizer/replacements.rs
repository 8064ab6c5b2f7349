// SPDX-License-Identifier: MIT OR Apache-2.0

//! What stands for each address and name, and the lines of a map file that say so.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::{bail, ensure};
use lnet_sysfs::Nid;

/// Reserved, and for documentation, so that nobody takes them for real.
const FIRST_V4: Ipv4Addr = Ipv4Addr::new(240, 0, 0, 0);
const FIRST_V6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 0);

#[derive(Default)]
pub struct Replacements {
    /// By an address as Rust prints it, or by a name in lower case.
    of: HashMap<String, String>,
    used: HashSet<String>,
    /// The lines that the map file lacks.
    pub new: String,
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

    pub fn address(&mut self, address: IpAddr) -> String {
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
    pub fn host(&mut self, name: &str) -> String {
        self.get(short(name).replace(char::is_whitespace, "_"), |number| {
            format!("host{number}")
        })
    }

    /// A name that is no host's.
    pub fn name(&mut self, name: &str) -> String {
        let original = name
            .to_lowercase()
            .replace(|sign: char| !sign.is_alphanumeric(), "_");
        self.get(format!("name:{original}"), |number| format!("name{number}"))
    }

    /// The address of a NID that is a plain number.
    pub fn number(&mut self, nid: Nid) -> String {
        let address = nid.to_string();
        let address = address.split('@').next().unwrap_or_default();
        self.get(format!("number:{address}"), |number| number.to_string())
    }

    pub fn read(&mut self, text: &str) -> anyhow::Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;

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
