// SPDX-License-Identifier: GPL-2.0

//! The nets and NIs in `/sys/module/lnet/statistics`.

use super::{
    files::WithTable,
    mirror::{Entry, Mirror, Wanted},
    pass::Pass,
};
use crate::{
    lustre::{
        self,
        lnd::{self, LNDS},
        ni::{self, NI, NI_CPT},
        Batch, LOOPBACK,
    },
    plain::{
        name::Name,
        nid::{Net, Nid},
    },
    sysfs::{Dir, FileList, Files, Kobject},
};
use kernel::{prelude::*, sync::Arc};

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Node {
    Type(u8),
    Net(Net),
    Ni(Ni),
    /// `<type>/<interface>`, a link to an NI of net 0.
    Shortcut(Ni),
    Cpts(Ni),
    Cpt(Ni, u32),
    /// With its target's [`Kobject::identity`], so that it is made again if that changes.
    Device(Ni, Device, usize),
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Ni {
    nid: Nid,
    name: Name,
    /// The attached LND that adds its own files.
    lnd: Option<u8>,
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Device {
    Net(Name),
    Rdma,
}

impl Device {
    fn find(&self, nid: &Nid) -> Option<Kobject> {
        match self {
            Self::Net(name) => Kobject::of_net_device(name.as_c_str()),
            Self::Rdma => lnd::of_net(nid.net)?.rdma_device(nid),
        }
    }
}

impl Node {
    fn nid(&self) -> Result<Nid> {
        match self {
            Self::Ni(ni) => Ok(ni.nid),
            _ => Err(ENODEV),
        }
    }
}

pub(super) struct LocalTree {
    mirror: Mirror<Node>,
    files: LocalFiles,
}

struct LocalFiles {
    ni: Arc<Files<Node>>,
    ni_by_lnd: KVec<Arc<Files<Node>>>,
    cpt: Arc<Files<Node>>,
}

impl LocalTree {
    pub(super) fn new() -> Result<Self> {
        let common = || {
            FileList::new().table(NI.fields, |node: &Node, sink| {
                ni::read_ni(&node.nid()?, sink)
            })
        };
        let mut ni_by_lnd = KVec::new();
        for lnd in LNDS {
            let mut files = common()?;
            for (part, fields) in lnd.fields().ni.into_iter().enumerate() {
                files = files.table(fields, move |node, sink| {
                    lnd.read_ni(&node.nid()?, part, sink)
                })?;
            }
            ni_by_lnd.push(files.finish()?, GFP_KERNEL)?;
        }
        let cpt = FileList::new().table(NI_CPT.fields, |node, sink| match node {
            Node::Cpt(ni, cpt) => ni::read_cpt(&ni.nid, *cpt, sink),
            _ => Err(ENODEV),
        })?;
        let files = LocalFiles {
            ni: common()?.finish()?,
            ni_by_lnd,
            cpt: cpt.finish()?,
        };
        Ok(Self {
            mirror: Mirror::new(),
            files,
        })
    }

    pub(super) fn sync(&mut self, root: &Kobject, pass: &mut Pass<'_>) -> Result {
        let nis = ni::scan()?;
        let wanted = Wanted::gather(|add| nis.keys().try_for_each(|ni| list_ni(&ni, &nis, add)))?;
        self.mirror.sync(&wanted, pass, |node, made| {
            self.files.make(node, root, made)
        })
    }
}

/// The interface's name, unless that cannot tell it from the other NIs of its net.
fn directory_name(ni: &ni::Ni, all: &Batch<ni::Ni>) -> Name {
    let is_namesake =
        |other: ni::Ni| other.nid.net == ni.nid.net && other.interface == ni.interface;
    if ni.nid.net.kind == LOOPBACK {
        Name::of("lo")
    } else if ni.interface.is_file_name()
        && all.keys().filter(|&other| is_namesake(other)).count() == 1
    {
        ni.interface
    } else {
        Name::of(ni.nid)
    }
}

fn list_ni(found: &ni::Ni, all: &Batch<ni::Ni>, add: &mut dyn FnMut(Node) -> Result) -> Result {
    let (nid, net) = (found.nid, found.nid.net);
    let lnd = lnd::index_of_net(net).map(|lnd| lnd as u8);
    let ni = Ni {
        nid,
        name: directory_name(found, all),
        lnd,
    };
    [
        Node::Type(net.kind),
        Node::Net(net),
        Node::Ni(ni),
        Node::Cpts(ni),
    ]
    .into_iter()
    .try_for_each(&mut *add)?;
    // A name of digits belongs to a net number.
    if net.number == 0 && !ni.name.as_bytes().iter().all(u8::is_ascii_digit) {
        add(Node::Shortcut(ni))?;
    }
    ni::scan_cpts(&nid)?
        .keys()
        .try_for_each(|cpt| add(Node::Cpt(ni, cpt)))?;

    // An alias such as `eth0:1` is an address of `eth0`.
    let net_device = Name::new(
        found
            .interface
            .as_bytes()
            .iter()
            .copied()
            .take_while(|&byte| byte != b':'),
    );
    for device in [
        found.in_init_net.then_some(Device::Net(net_device)),
        Some(Device::Rdma),
    ]
    .into_iter()
    .flatten()
    {
        if let Some(target) = device.find(&nid) {
            add(Node::Device(ni, device, target.identity()))?;
        }
    }
    Ok(())
}

impl LocalFiles {
    fn make(&self, node: &Node, root: &Kobject, made: &Mirror<Node>) -> Result<Entry<Node>> {
        let number = |number: u32| Name::of(u64::from(number));
        let (parent, name, files) = match *node {
            Node::Type(kind) => (root, lustre::type_name(kind), None),
            Node::Net(net) => (
                made.dir(&Node::Type(net.kind))?,
                number(net.number.into()),
                None,
            ),
            Node::Ni(ni) => {
                let files = ni.lnd.and_then(|lnd| self.ni_by_lnd.get(usize::from(lnd)));
                (
                    made.dir(&Node::Net(ni.nid.net))?,
                    ni.name,
                    files.or(Some(&self.ni)),
                )
            }
            Node::Cpts(ni) => (made.dir(&Node::Ni(ni))?, Name::of("cpt"), None),
            Node::Cpt(ni, cpt) => (made.dir(&Node::Cpts(ni))?, number(cpt), Some(&self.cpt)),
            Node::Shortcut(ni) => {
                let parent = made.dir(&Node::Type(ni.nid.net.kind))?;
                return Entry::link(*node, parent, ni.name.as_c_str(), made.dir(&Node::Ni(ni))?);
            }
            Node::Device(ni, device, identity) => {
                let name = if device == Device::Rdma {
                    c"ib_device"
                } else {
                    c"device"
                };
                let target = device
                    .find(&ni.nid)
                    .filter(|target| target.identity() == identity);
                return Entry::link(
                    *node,
                    made.dir(&Node::Ni(ni))?,
                    name,
                    &target.ok_or(ENOENT)?,
                );
            }
        };
        Dir::new(parent, name.as_c_str(), *node, files).map(Entry::Dir)
    }
}
