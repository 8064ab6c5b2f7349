// SPDX-License-Identifier: MIT OR Apache-2.0

//! The RDMA port of an interface.
//!
//! Reading a port's files asks the adapter's firmware, which can hang. Some drivers also take the
//! RTNL lock or log a line for it. So a thread reads them, and only when something has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::files::{entries, number, text};

const RECHECK: Duration = Duration::from_secs(300);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// As in a VLAN on a bond of IPoIB children.
const MOST_LAYERS: usize = 4;

/// What changes with a port's state: that of its interface, its carrier's downs, and the NI's fatal flag.
type Signs = (Option<String>, Option<u64>, Option<i64>);
/// Its state, and how often its link went down.
type Port = (String, Option<u64>);

enum Known {
    Active(Signs, Instant, Port),
    /// No second thread asks a port that has not answered the first.
    Asked(Receiver<Option<Port>>),
}

/// `None` while the port does not answer.
pub fn read(port: PathBuf, signs: Signs) -> Option<Port> {
    static KNOWN: Mutex<BTreeMap<PathBuf, Known>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    match known.get(&port) {
        Some(Known::Active(before, asked, found))
            if *before == signs && asked.elapsed() < RECHECK =>
        {
            return Some(found.clone());
        }
        Some(Known::Asked(answer)) => {
            let late = answer.try_recv().ok()?;
            known.remove(&port);
            return late;
        }
        _ => known.remove(&port),
    };
    let ((sender, answer), path) = (mpsc::channel(), port.clone());
    thread::Builder::new()
        .spawn(move || sender.send(ask(&path)))
        .ok()?;
    let Ok(found) = answer.recv_timeout(LONGEST_WAIT) else {
        known.insert(port, Known::Asked(answer));
        return None;
    };
    let active = found.clone().filter(|(state, _)| state == "active");
    known.extend(active.map(|found| (port, Known::Active(signs, Instant::now(), found))));
    found
}

fn ask(port: &Path) -> Option<Port> {
    // Such as "4: ACTIVE".
    let state = text(&port.join("state"))?
        .split_once(": ")?
        .1
        .to_lowercase();
    let mut files = ["counters/link_downed", "hw_counters/link_downed"].into_iter();
    Some((state, files.find_map(|file| number(&port.join(file)))))
}

pub fn port_of(class: &Path, interface: &str) -> Option<PathBuf> {
    let layers = std::iter::successors(Some(interface.to_string()), |name| {
        below(&class.join("net").join(name))
    });
    layers
        .take(MOST_LAYERS)
        .find_map(|name| own_port(class, &name))
}

/// An IPoIB child's parent, a bond's active slave, or the one interface that a VLAN is on.
fn below(directory: &Path) -> Option<String> {
    let mut named = ["parent", "bonding/active_slave"]
        .into_iter()
        .filter_map(|file| text(&directory.join(file)));
    named.find(|name| !name.is_empty()).or_else(|| {
        let mut lower = entries(directory)
            .filter_map(|path| Some(path.file_name()?.to_str()?.strip_prefix("lower_")?.into()));
        lower.next().filter(|_| lower.next().is_none())
    })
}

/// A RoCE port names its interface. An IPoIB interface names its device, and counts ports from 0.
fn own_port(class: &Path, interface: &str) -> Option<PathBuf> {
    let directory = class.join("net").join(interface);
    let of_roce = entries(&class.join("infiniband"))
        .flat_map(|device| entries(&device.join("ports")))
        .find(|port| text(&port.join("gid_attrs/ndevs/0")).as_deref() == Some(interface));
    of_roce.or_else(|| {
        let device = entries(&directory.join("device/infiniband")).next()?;
        let port = number(&directory.join("dev_port"))?.checked_add(1)?;
        Some(device.join(format!("ports/{port}")))
    })
}
