// SPDX-License-Identifier: MIT OR Apache-2.0

//! The ioctls of `/dev/lnet_sysfs`. The layouts are those of `include/uapi/lnet_sysfs.h`.

#![allow(unsafe_code, reason = "this is the crate's one layer over ioctl()")]

use std::ffi::c_void;
use std::fs::File;
use std::io;

use rustix::io::Errno;
use rustix::ioctl::{self, Ioctl, IoctlOutput, Opcode, opcode};

use crate::{Filter, Nid};

pub(crate) const PATH: &str = "/dev/lnet_sysfs";
const VERSION: u32 = 1;
const GROUP: u8 = 0xBC;

#[repr(C)]
#[derive(Default)]
struct RawNid {
    size: u8,
    kind: u8,
    number: [u8; 2],
    address: [u8; 16],
}

impl RawNid {
    /// All zeroes for `None`.
    fn new(nid: Option<Nid>) -> Result<Self, Errno> {
        let Some(nid) = nid else {
            return Ok(Self::default());
        };
        // Without its type's number, a NID could pass for "none", which means the whole peer.
        if nid.net().kind() == 0 {
            return Err(Errno::INVAL);
        }
        Ok(Self {
            size: if nid.is_long() { 12 } else { 0 },
            kind: nid.net().kind(),
            number: nid.net().number().to_be_bytes(),
            address: nid.address_bytes(),
        })
    }
}

#[repr(C)]
struct Select {
    version: u32,
    objects: u32,
    after: u64,
    peer: RawNid,
    net: u32,
}

#[repr(C)]
struct DelPeer {
    version: u32,
    flags: u32,
    primary: RawNid,
    nid: RawNid,
}

#[repr(C)]
struct DelConn {
    version: u32,
    flags: u32,
    id: u64,
    nid: RawNid,
    reserved: u32,
}

const _: () =
    assert!(size_of::<Select>() == 40 && size_of::<DelPeer>() == 48 && size_of::<DelConn>() == 40);

const DEL_FORCE: u32 = 0x01;
const DEL_CONNS_ONLY: u32 = 0x02;
const PRIMARY_KEPT: IoctlOutput = 1;

/// A request whose argument the kernel only reads.
struct Request<T> {
    number: u8,
    argument: T,
}

// SAFETY: The opcode carries the size of `T`, and the pointer is to a live `T`. The device reads
// that many bytes, writes none, and answers in the return value alone.
unsafe impl<T> Ioctl for Request<T> {
    type Output = IoctlOutput;
    const IS_MUTATING: bool = false;

    fn opcode(&self) -> Opcode {
        opcode::write::<T>(GROUP, self.number)
    }

    fn as_ptr(&mut self) -> *mut c_void {
        (&raw mut self.argument).cast()
    }

    unsafe fn output_from_ptr(output: IoctlOutput, _: *mut c_void) -> Result<IoctlOutput, Errno> {
        Ok(output)
    }
}

/// An open descriptor. It keeps the module from being unloaded, so none is held for long.
pub(crate) struct Device(File);

impl Device {
    pub(crate) fn open() -> io::Result<Self> {
        File::open(PATH).map(Self)
    }

    /// The stream of what `filter` selects, which must be something.
    pub(crate) fn select(self, filter: &Filter) -> Result<File, Errno> {
        let wanted = [
            filter.local,
            filter.peers,
            filter.lnd_peers,
            filter.conns,
            filter.events_after.is_some(),
        ];
        let select = Select {
            version: VERSION,
            objects: wanted
                .iter()
                .zip(0..)
                .map(|(wanted, bit)| u32::from(*wanted) << bit)
                .sum(),
            after: filter.events_after.unwrap_or(0),
            peer: RawNid::new(filter.peer)?,
            net: filter.net.map_or(0, |net| {
                (u32::from(net.kind()) << 16) | u32::from(net.number())
            }),
        };
        self.request(1, select)?;
        Ok(self.0)
    }

    /// Deletes a peer or one NID of it. Returns whether LNet kept a locked primary NID.
    pub(crate) fn delete_peer(
        &self,
        primary: Nid,
        nid: Option<Nid>,
        force: bool,
    ) -> Result<bool, Errno> {
        let flags = if force { DEL_FORCE } else { 0 };
        let nid = RawNid::new(nid)?;
        let delete = DelPeer {
            version: VERSION,
            flags,
            primary: RawNid::new(Some(primary))?,
            nid,
        };
        Ok(self.request(2, delete)? == PRIMARY_KEPT)
    }

    /// Closes every connection to `nid`, and leaves LNet's peer alone.
    pub(crate) fn disconnect(&self, nid: Nid) -> Result<(), Errno> {
        let primary = RawNid::default();
        self.request(
            2,
            DelPeer {
                version: VERSION,
                flags: DEL_CONNS_ONLY,
                primary,
                nid: RawNid::new(Some(nid))?,
            },
        )
        .map(drop)
    }

    pub(crate) fn close_conn(&self, nid: Nid, id: u64) -> Result<(), Errno> {
        self.request(
            3,
            DelConn {
                version: VERSION,
                flags: 0,
                id,
                nid: RawNid::new(Some(nid))?,
                reserved: 0,
            },
        )
        .map(drop)
    }

    fn request<T>(&self, number: u8, argument: T) -> Result<IoctlOutput, Errno> {
        // SAFETY: The descriptor is our device's, and each caller passes the `repr(C)` struct,
        // free of padding and pointers, that the header declares for `number`.
        unsafe { ioctl::ioctl(&self.0, Request { number, argument }) }
    }
}
