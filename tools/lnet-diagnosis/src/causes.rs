// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a cause is, how severe it can be, and the ends that can be at fault.

mod declared;
mod harm;

use lnet_sysfs::Nid;
use strum::{EnumString, IntoStaticStr};

pub use self::declared::{Kind, SECTIONS};
pub use self::harm::Harm;

impl Kind {
    /// One of a later release is taken for errors that nothing explains.
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Errors)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// With the NID that it concerns, if that is known.
    pub fn remedy(self, nid: Option<Nid>) -> String {
        let address = nid.and_then(Nid::ip).map(|address| address.to_string());
        (self.declaration().remedy)
            .replace("{nid}", &nid.map_or("NID".into(), |nid| nid.to_string()))
            .replace("{address}", address.as_deref().unwrap_or("ADDRESS"))
    }

    /// One line, without a full stop.
    pub fn about(self) -> &'static str {
        self.declaration().about.trim_ascii()
    }

    /// Without one, `LNetNodeTrouble` fires for it on its node.
    pub fn alert(self) -> Option<&'static str> {
        Some(self.declaration().alert).filter(|name| !name.is_empty())
    }

    pub fn harm(self) -> Harm {
        self.declaration().harm
    }

    /// Whether a part with this cause accounts for such harm to the messages that cross it.
    pub fn explains(self, harm: Harm) -> bool {
        let mut sets = self.declaration().explains.iter();
        sets.any(|set| set.contains(&harm))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Worth knowing, and no alarm.
    Notice,
    Warning,
    Critical,
}

impl Severity {
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Warning)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Of a complaint, it is where the node's own evidence points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum End {
    Local,
    Peer,
    Gateway,
    /// The network between this node and the peer.
    Path,
    /// A gateway, or something behind it.
    Beyond,
    /// This node alone cannot tell.
    Unknown,
}

impl End {
    pub fn named(name: &str) -> Self {
        name.parse().unwrap_or(Self::Unknown)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Local => "at this end",
            Self::Peer => "at the peer's end",
            Self::Gateway => "at the gateway",
            Self::Path => "between the two ends",
            Self::Beyond => "at or beyond the gateways",
            Self::Unknown => "at an end that this node cannot tell",
        }
    }
}
