// SPDX-License-Identifier: MIT OR Apache-2.0

//! Tells the release of Lustre. LNet's modules do not record it, so it shows only in their answers.

/// Which of the releases that differ in the stock `lnetctl`'s requests is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Release {
    /// It uses ioctls.
    V2_15,
    /// It uses netlink, and `net show -v 4` may sleep under the net lock.
    V2_16,
    /// Or later.
    V2_17,
}

/// The lengths of `GET_LOCAL_NI`'s argument, which ends with the tunables of the LNDs.
pub(super) const NI_LENGTH_IN_2_15: usize = 872;
const NI_LENGTH_IN_2_16: usize = 988;

impl Release {
    /// 2.17 added the outcomes of resends to the counters.
    fn of(uses_netlink: bool, counts_resends: bool) -> Self {
        match (uses_netlink, counts_resends) {
            (_, true) => Self::V2_17,
            (true, false) => Self::V2_16,
            (false, false) => Self::V2_15,
        }
    }

    /// Of LNet, by its structs.
    pub(super) fn of_lnet(ni_length: usize, counts_resends: bool) -> Self {
        Self::of(ni_length >= NI_LENGTH_IN_2_16, counts_resends)
    }

    /// Of the stock `lnetctl`, which need not be LNet's, by something that it printed. A list tells
    /// 2.15 from the later ones, because over netlink it starts at the margin.
    pub(super) fn at_least(document: &str) -> Self {
        let second_line = document.lines().nth(1);
        Self::of(
            second_line.is_some_and(|line| line.starts_with('-')),
            document.starts_with("statistics:") && document.contains("failed_resends"),
        )
    }
}
