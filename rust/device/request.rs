// SPDX-License-Identifier: GPL-2.0

//! Checks an ioctl's caller and every byte of its argument.

use crate::{
    bindings as c,
    os::{self, errno},
    plain::nid::{Net, Nid},
};
use kernel::{prelude::*, transmute::FromBytes, uaccess::UserSlice};

// SAFETY: `lnet_sysfs_select` has only integers and a NID of integers, so any bytes are valid.
unsafe impl FromBytes for c::lnet_sysfs_select {}
// SAFETY: `lnet_sysfs_del_peer` has only integers and NIDs of integers, so any bytes are valid.
unsafe impl FromBytes for c::lnet_sysfs_del_peer {}
// SAFETY: `lnet_sysfs_del_conn` has only integers and a NID of integers, so any bytes are valid.
unsafe impl FromBytes for c::lnet_sysfs_del_conn {}

const OBJECTS: u32 = c::LNET_SYSFS_SELECT_LOCAL
    | c::LNET_SYSFS_SELECT_PEERS
    | c::LNET_SYSFS_SELECT_LND_PEERS
    | c::LNET_SYSFS_SELECT_CONNS;

pub(super) enum Request {
    Select(Selection),
    Delete {
        primary: Nid,
        nid: Option<Nid>,
        force: bool,
    },
    Disconnect(Nid),
    Close {
        nid: Nid,
        id: u64,
    },
}

pub(super) struct Selection {
    objects: u32,
    pub(super) after: u64,
    pub(super) peer: Option<Nid>,
    pub(super) net: Option<Net>,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            objects: OBJECTS,
            after: 0,
            peer: None,
            net: None,
        }
    }
}

impl Selection {
    /// `objects` is made of `LNET_SYSFS_SELECT_*`.
    pub(super) fn has(&self, objects: u32) -> bool {
        self.objects & objects != 0
    }
}

impl Request {
    pub(super) fn parse(command: u32, argument: UserPtr) -> Result<Self> {
        match command {
            c::SHIM_IOC_SELECT => select(fetch(argument)?),
            c::SHIM_IOC_DEL_PEER | c::SHIM_IOC_DEL_CONN if !os::is_admin() => Err(EPERM),
            c::SHIM_IOC_DEL_PEER => del_peer(fetch(argument)?),
            c::SHIM_IOC_DEL_CONN => del_conn(fetch(argument)?),
            _ => Err(ENOTTY),
        }
    }
}

fn fetch<T: FromBytes>(argument: UserPtr) -> Result<T> {
    UserSlice::new(argument, size_of::<T>()).reader().read()
}

fn check_version(version: u32) -> Result {
    (version == c::LNET_SYSFS_VERSION)
        .then_some(())
        .ok_or_else(|| errno(c::EPROTONOSUPPORT))
}

fn require(condition: bool) -> Result {
    condition.then_some(()).ok_or(EINVAL)
}

fn optional_nid(raw: c::lnet_sysfs_nid) -> Result<Option<Nid>> {
    let net = Net {
        kind: raw.type_,
        number: u16::from_be(raw.num),
    };
    let address = u128::from_be_bytes(raw.addr);
    let nid = Nid {
        net,
        size: raw.size,
        address: [96, 64, 32, 0].map(|shift| address.wrapping_shr(shift) as u32),
    };
    if nid == Nid::default() {
        return Ok(None);
    }
    require(nid.is_well_formed()).map(|()| Some(nid))
}

fn nid(raw: c::lnet_sysfs_nid) -> Result<Nid> {
    optional_nid(raw)?.ok_or(EINVAL)
}

fn select(raw: c::lnet_sysfs_select) -> Result<Request> {
    check_version(raw.version)?;
    require(raw.objects != 0 && raw.objects & !(OBJECTS | c::LNET_SYSFS_SELECT_EVENTS) == 0)?;
    require(raw.net == 0 || (1..0xff).contains(&(raw.net >> 16)))?;
    Ok(Request::Select(Selection {
        objects: raw.objects,
        after: raw.after,
        peer: optional_nid(raw.peer)?,
        net: (raw.net != 0).then(|| raw.net.into()),
    }))
}

fn del_peer(raw: c::lnet_sysfs_del_peer) -> Result<Request> {
    check_version(raw.version)?;
    match raw.flags {
        0 | c::LNET_SYSFS_DEL_FORCE => Ok(Request::Delete {
            primary: nid(raw.primary)?,
            nid: optional_nid(raw.nid)?,
            force: raw.flags != 0,
        }),
        c::LNET_SYSFS_DEL_CONNS_ONLY => {
            require(optional_nid(raw.primary)?.is_none())?;
            nid(raw.nid).map(Request::Disconnect)
        }
        _ => Err(EINVAL),
    }
}

fn del_conn(raw: c::lnet_sysfs_del_conn) -> Result<Request> {
    check_version(raw.version)?;
    require(raw.flags == 0 && raw.reserved == 0)?;
    Ok(Request::Close {
        nid: nid(raw.nid)?,
        id: raw.id,
    })
}
