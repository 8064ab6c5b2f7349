// SPDX-License-Identifier: MIT OR Apache-2.0

//! Sets of NIDs, which are matched and never spelled out.

use std::collections::BTreeSet;
use std::net::IpAddr;

use super::nid_list::{self, BAD_RANGE, Range};
use crate::model::net::Addressing;
use crate::{Error, Net, Nid, Result};

/// The NIDs that a list of NIDs and of Lustre's ranges selects.
///
/// ```
/// use lnet_sysfs::NidSet;
///
/// let set = NidSet::resolve("10.[0-255].*.[1-9/2]@o2ib[0-3], 7@gni, 2001:db8::/32@tcp")?;
/// assert!(set.contains("10.200.3.7@o2ib2".parse()?));
/// assert!(!set.contains("10.200.3.8@o2ib2".parse()?));
/// assert!(set.contains("2001:db8::9@tcp".parse()?));
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NidSet {
    nids: BTreeSet<Nid>,
    patterns: Vec<Pattern>,
}

#[derive(Clone, Debug)]
struct Pattern {
    /// LNet's number for the type of net.
    kind: u8,
    numbers: Numbers,
    addresses: Addresses,
}

#[derive(Clone, Debug)]
enum Addresses {
    All,
    Octets([Numbers; 4]),
    Numbers(Numbers),
    /// With the length of the prefix.
    Subnet(IpAddr, u32),
}

/// `None` is `*`.
#[derive(Clone, Debug)]
struct Numbers(Option<Vec<Range>>);

type Parsed<T> = std::result::Result<T, &'static str>;

impl NidSet {
    /// Reads a list that is separated by commas or white space.
    ///
    /// A number of an address or a net may be `*`, or a set in brackets of numbers and ranges with
    /// optional steps. An address may be `*`, or a subnet with the length of its prefix. Host names are
    /// [resolved](Nid::resolve), and a range of them may have 128.
    pub fn resolve(text: &str) -> Result<Self> {
        let mut set = Self {
            nids: BTreeSet::new(),
            patterns: Vec::new(),
        };
        let bad = |text: &str, reason: &str| Error::BadNid {
            text: text.into(),
            reason: reason.into(),
        };
        for item in nid_list::items(text) {
            let (address, net) = item.split_once('@').unwrap_or((item, "tcp"));
            let is_host = address.starts_with(|first: char| first.is_ascii_alphabetic())
                && !address.contains(':');
            if !item.contains(['[', ']', '*', '/']) {
                set.nids.insert(Nid::resolve(item)?);
            } else if is_host && address.contains('*') {
                return Err(bad(
                    item,
                    "a host name cannot have *; give a range such as oss[1-8]",
                ));
            } else if is_host || address.contains(':') && !address.contains('/') {
                set.nids.extend(Nid::resolve_list(item)?);
            } else {
                set.patterns
                    .push(Pattern::parse(address, net).map_err(|reason| bad(item, reason))?);
            }
        }
        match set.nids.is_empty() && set.patterns.is_empty() {
            true => Err(bad(text, "it is empty")),
            false => Ok(set),
        }
    }

    /// Whether it selects this NID.
    pub fn contains(&self, nid: Nid) -> bool {
        self.nids.contains(&nid) || self.patterns.iter().any(|pattern| pattern.contains(nid))
    }

    /// Its NID, if it names just one.
    pub fn only(&self) -> Option<Nid> {
        self.nids
            .first()
            .copied()
            .filter(|_| self.nids.len() == 1 && self.patterns.is_empty())
    }
}

impl Pattern {
    fn parse(address: &str, net: &str) -> Parsed<Self> {
        let (net, numbers) = match net.find(['[', '*']) {
            Some(start) => {
                let kind = Net::parse(&net[..start])?;
                if kind.type_name() != Some(&net[..start].to_ascii_lowercase()) {
                    return Err("a range of nets follows the type's name, as in o2ib[0-3]");
                }
                (kind, Numbers::parse(&net[start..], u16::MAX.into())?)
            }
            None => {
                let net = Net::parse(net)?;
                (
                    net,
                    Numbers::parse(&net.number().to_string(), u16::MAX.into())?,
                )
            }
        };
        let subnet = address.split_once('/').filter(|_| !address.contains('['));
        let addresses = match (net.addressing(), subnet) {
            _ if address == "*" => Addresses::All,
            (Some(Addressing::Ip), Some((start, bits))) => {
                const BAD_SUBNET: &str = "a subnet is written ADDRESS/BITS";
                let (start, bits): (IpAddr, u32) = start
                    .parse()
                    .ok()
                    .zip(bits.parse().ok())
                    .ok_or(BAD_SUBNET)?;
                if bits > if start.is_ipv4() { 32 } else { 128 } {
                    return Err(BAD_SUBNET);
                }
                Addresses::Subnet(start, bits)
            }
            (Some(Addressing::Ip), None) => {
                let octets = address
                    .split('.')
                    .map(|octet| Numbers::parse(octet, u8::MAX.into()));
                let octets = octets.collect::<Parsed<Vec<_>>>()?.try_into();
                Addresses::Octets(
                    octets
                        .map_err(|_| "a range of addresses has four numbers, as in 10.0.[0-3].*")?,
                )
            }
            _ => Addresses::Numbers(Numbers::parse(address, u32::MAX)?),
        };
        Ok(Self {
            kind: net.kind(),
            numbers,
            addresses,
        })
    }

    fn contains(&self, nid: Nid) -> bool {
        let bytes = nid.address_bytes();
        let is_on_net =
            nid.net().kind() == self.kind && self.numbers.contains(nid.net().number().into());
        is_on_net
            && match &self.addresses {
                Addresses::All => true,
                Addresses::Octets(octets) => {
                    !nid.is_long()
                        && octets
                            .iter()
                            .zip(bytes)
                            .all(|(octet, byte)| octet.contains(byte.into()))
                }
                Addresses::Numbers(numbers) => {
                    numbers.contains((u128::from_be_bytes(bytes) >> 96) as u32)
                }
                Addresses::Subnet(start, bits) => {
                    let start_bits = match *start {
                        IpAddr::V4(start) => u128::from(start.to_bits()) << 96,
                        IpAddr::V6(start) => start.to_bits(),
                    };
                    start.is_ipv6() == nid.is_long()
                        && (start_bits ^ u128::from_be_bytes(bytes)).leading_zeros() >= *bits
                }
            }
    }
}

impl Numbers {
    fn parse(text: &str, greatest: u32) -> Parsed<Self> {
        if text == "*" {
            return Ok(Self(None));
        }
        let set = match text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            Some(set) => set,
            None if text.contains(['-', '/']) => return Err(BAD_RANGE),
            None => text,
        };
        let ranges: Vec<_> = set
            .split(',')
            .map(Range::parse)
            .collect::<Option<_>>()
            .ok_or(BAD_RANGE)?;
        match ranges.iter().any(|range| range.last > greatest) {
            true => Err(
                "a number in the range is too great: 255 is the most in an address, and 65535 for a net",
            ),
            false => Ok(Self(Some(ranges))),
        }
    }

    fn contains(&self, number: u32) -> bool {
        self.0
            .as_ref()
            .is_none_or(|ranges| ranges.iter().any(|range| range.contains(number)))
    }
}
