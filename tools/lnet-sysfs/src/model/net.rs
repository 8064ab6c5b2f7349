// SPDX-License-Identifier: MIT OR Apache-2.0

//! Nets, such as `o2ib1`.

use std::fmt;

/// How the addresses of a type of net are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Addressing {
    Loopback,
    Ip,
    Number,
}

/// LNet's number, name and addressing for each type of net.
const TYPES: [(u8, &str, Addressing); 9] = [
    (2, "tcp", Addressing::Ip),
    (5, "o2ib", Addressing::Ip),
    (9, "lo", Addressing::Loopback),
    (13, "gni", Addressing::Number),
    (14, "gip", Addressing::Ip),
    (15, "ptlf", Addressing::Number),
    (16, "kfi", Addressing::Number),
    (18, "efa", Addressing::Ip),
    (19, "bxi3f", Addressing::Number),
];

/// A type of net and a number.
///
/// ```
/// use lnet_sysfs::Net;
///
/// assert_eq!("o2ib0".parse::<Net>()?, "o2ib".parse()?);
/// assert_eq!("O2IB1".parse::<Net>()?, "o2ib1".parse()?);
/// assert_eq!("tcp7".parse::<Net>()?.number(), 7);
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Net {
    kind: u8,
    /// The type's name, padded with zeroes, if only the module knows the type.
    foreign: [u8; 7],
    number: u16,
}

impl Net {
    /// `tcp`, which a NID without `@` is on.
    pub const TCP: Self = Self::new(2, 0);
    /// `lo`.
    pub const LOOPBACK: Self = Self::new(9, 0);

    /// The net with LNet's type number `kind`.
    pub const fn new(kind: u8, number: u16) -> Self {
        Self {
            kind,
            foreign: [0; 7],
            number,
        }
    }

    /// From LNet's 32 bits for it.
    pub(crate) fn from_id(id: u32) -> Self {
        Self::new((id >> 16) as u8, id as u16)
    }

    pub(crate) fn id(self) -> u32 {
        (u32::from(self.kind) << 16) | u32::from(self.number)
    }

    /// LNet's number for the type: 2 is tcp, 5 is o2ib. It is 0 for a type newer than this crate.
    pub fn kind(self) -> u8 {
        self.kind
    }

    /// The 1 of `o2ib1`.
    pub fn number(self) -> u16 {
        self.number
    }

    /// The `o2ib` of `o2ib1`, or `None` for a type that this crate does not know.
    pub fn type_name(self) -> Option<&'static str> {
        self.describe().map(|(_, name, _)| *name)
    }

    pub(crate) fn addressing(self) -> Option<Addressing> {
        self.describe().map(|(_, _, addressing)| *addressing)
    }

    fn describe(self) -> Option<&'static (u8, &'static str, Addressing)> {
        TYPES.iter().find(|(kind, ..)| *kind == self.kind)
    }

    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        const UNKNOWN: &str = "unknown type of net";
        let text = &text.to_ascii_lowercase();
        // Names such as o2ib contain digits, so the table decides where the number starts.
        let known = TYPES.iter().find_map(|(kind, name, addressing)| {
            Some((*kind, *addressing, text.strip_prefix(name)?))
        });
        match known {
            None => Self::parse_unnamed(text).ok_or(UNKNOWN),
            Some((kind, _, "")) => Ok(Self::new(kind, 0)),
            Some((_, Addressing::Loopback, _)) => Err("lo takes no number"),
            Some((kind, _, number)) => match number.parse() {
                Ok(number) => Ok(Self::new(kind, number)),
                Err(_) if number.bytes().all(|byte| byte.is_ascii_digit()) => {
                    Err("a net's number is from 0 to 65535")
                }
                Err(_) => Err("nothing but a number may follow a net's type"),
            },
        }
    }

    /// A net whose type has a name in the kernel but none here.
    pub(crate) fn parse_foreign(text: &str) -> Option<Self> {
        let name = text.trim_end_matches(|last: char| last.is_ascii_digit());
        let number = &text[name.len()..];
        let mut net = Self::new(
            0,
            if number.is_empty() {
                0
            } else {
                number.parse().ok()?
            },
        );
        net.foreign
            .get_mut(..name.len())?
            .copy_from_slice(name.as_bytes());
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (is_name && Self::parse(name).is_err()).then_some(net)
    }

    /// `<17:0>`, as LNet prints a type that it has no name for.
    fn parse_unnamed(text: &str) -> Option<Self> {
        let (kind, number) = text.strip_prefix('<')?.strip_suffix('>')?.split_once(':')?;
        let net = Self::new(kind.parse().ok()?, number.parse().ok()?);
        // The device takes type 0 for "no NID", and LNet takes 255 for "every NID".
        (net.kind != 0 && net.kind != u8::MAX && net.addressing().is_none()).then_some(net)
    }
}

impl fmt::Display for Net {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let foreign = || {
            std::str::from_utf8(&self.foreign)
                .ok()
                .filter(|_| self.kind == 0)
        };
        let name = self
            .type_name()
            .or_else(|| Some(foreign()?.trim_end_matches('\0')));
        match (name, self.number) {
            (Some(name), 0) => f.write_str(name),
            (Some(name), number) => write!(f, "{name}{number}"),
            (None, number) => write!(f, "<{}:{number}>", self.kind),
        }
    }
}

impl fmt::Debug for Net {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
