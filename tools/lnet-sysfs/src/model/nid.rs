// SPDX-License-Identifier: MIT OR Apache-2.0

//! NIDs, such as `192.168.1.2@o2ib`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::Net;
use crate::model::net::Addressing;

/// The address of a network interface, and its net. NIDs sort by net, then by address as a number.
///
/// [`parse`](str::parse) takes numeric addresses only; [`Nid::resolve`] also takes host names.
///
/// ```
/// use lnet_sysfs::Nid;
///
/// assert_eq!("10.0.0.1".parse::<Nid>()?.to_string(), "10.0.0.1@tcp");
/// assert_eq!("0x10@gni0".parse::<Nid>()?.to_string(), "16@gni");
/// assert!("10.0.0.9@o2ib".parse::<Nid>()? < "10.0.0.10@o2ib".parse()?);
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nid {
    net: Net,
    address: Address,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Address {
    Number(u32),
    V4(u32),
    V6(Ipv6Addr),
}

impl Nid {
    /// The net.
    pub fn net(self) -> Net {
        self.net
    }

    /// Whether this is `0@lo`.
    pub fn is_loopback(self) -> bool {
        self.net == Net::LOOPBACK
    }

    /// Whether the NID needs more than 64 bits, as one with an IPv6 address does.
    pub fn is_long(self) -> bool {
        matches!(self.address, Address::V6(_))
    }

    /// The address, big-endian and padded with zeroes at its end.
    pub(crate) fn address_bytes(self) -> [u8; 16] {
        match self.address {
            Address::Number(number) | Address::V4(number) => {
                (u128::from(number) << 96).to_be_bytes()
            }
            Address::V6(address) => address.octets(),
        }
    }

    /// The address, on a net that has IP addresses.
    pub fn ip(self) -> Option<IpAddr> {
        match self.address {
            Address::Number(_) => None,
            Address::V4(address) => Some(Ipv4Addr::from(address).into()),
            Address::V6(address) => Some(address.into()),
        }
    }

    /// From an `lnet_nid_t`.
    pub(crate) fn from_nid4(nid: u64) -> Self {
        let net = Net::from_id((nid >> 32) as u32);
        let address = match net.addressing() {
            Some(Addressing::Ip) => Address::V4(nid as u32),
            _ => Address::Number(nid as u32),
        };
        Self { net, address }
    }

    /// As an `lnet_nid_t`, unless it is long.
    pub(crate) fn to_nid4(self) -> Option<u64> {
        match self.address {
            Address::Number(address) | Address::V4(address) => {
                Some((u64::from(self.net.id()) << 32) | u64::from(address))
            }
            Address::V6(_) => None,
        }
    }

    /// Reads a NID that the kernel printed, whose type of net may be newer than this crate.
    pub fn reported(text: &str) -> Option<Self> {
        Self::numeric(text).ok().or_else(|| {
            let (address, net) = text
                .split_once('@')
                .filter(|(_, net)| Net::parse(net).is_err())?;
            let address =
                parse_ip(address).or_else(|| parse_number(address).map(Address::Number))?;
            Some(Self {
                net: Net::parse_foreign(net)?,
                address,
            })
        })
    }

    pub(crate) fn numeric(text: &str) -> Result<Self, String> {
        Self::read(text, |_| Err("the address is not numeric".into()))
    }

    /// `host` gives the address of a name. An error is the reason.
    pub(crate) fn read(
        text: &str,
        host: fn(&str) -> Result<Address, String>,
    ) -> Result<Self, String> {
        let (address, net) = match text.split_once(['@']) {
            Some((address, net)) => (address, Net::parse(net)?),
            None => (text, Net::TCP),
        };
        let address = match net.addressing() {
            Some(Addressing::Loopback) => Some(Address::Number(0)),
            Some(Addressing::Ip) => match parse_ip(address) {
                None if is_host_name(address) => Some(host(address)?),
                parsed => parsed,
            },
            Some(Addressing::Number) => parse_number(address).map(Address::Number),
            None => u32::from_str_radix(address, 16).ok().map(Address::Number),
        };
        let address = address.ok_or_else(|| match net.addressing() {
            Some(Addressing::Ip) => format!("{net} takes an IP address or a host name"),
            _ => format!("{net} takes a 32-bit number"),
        })?;
        Ok(Self { net, address })
    }
}

fn is_host_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

fn parse_ip(text: &str) -> Option<Address> {
    parse_ipv4(text)
        .map(Address::V4)
        .or_else(|| text.parse().ok().map(Address::V6))
}

/// Unlike [`Ipv4Addr`], Lustre allows leading zeroes, and they do not mean octal.
fn parse_ipv4(text: &str) -> Option<u32> {
    let mut parts = text.split(['.']);
    let mut octets = [0; 4];
    for octet in &mut octets {
        *octet = parts.next()?.parse().ok()?;
    }
    parts.next().is_none().then_some(u32::from_be_bytes(octets))
}

pub(crate) fn parse_number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

impl fmt::Display for Nid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let net = self.net;
        match self.address {
            Address::V4(address) => write!(f, "{}@{net}", Ipv4Addr::from(address)),
            Address::V6(address) => write!(f, "{address}@{net}"),
            Address::Number(number) if net.kind() != 0 && net.addressing().is_none() => {
                write!(f, "{number:x}@{net}")
            }
            Address::Number(number) => write!(f, "{number}@{net}"),
        }
    }
}

impl fmt::Debug for Nid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
