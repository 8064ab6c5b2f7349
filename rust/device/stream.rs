// SPDX-License-Identifier: GPL-2.0

//! Makes a snapshot as it is read, a few objects at a time.

use super::{
    chunk::Chunk,
    request::Selection,
    schema::{self, Schema},
};
use crate::{
    bindings as c,
    lustre::{
        self,
        counters::COUNTERS,
        lnd::{self, Found, Wanted, LNDS, LND_COUNT},
        ni,
        peer::{self, PeerNi},
        Batch, COLLECTIONS,
    },
    os,
    plain::{
        chain::Position,
        nid::{Filter, Nid, Pair},
        sink::Sink,
    },
    state::{State, NODE},
    tracker::{Entry, Totals, EVENT, TOTALS},
};
use kernel::{prelude::*, uaccess::UserSliceWriter};

const EVENTS_AT_ONCE: usize = 128;
/// For one copy to user space.
const BYTES_AT_ONCE: usize = 4096;
/// Between two checks for a signal.
const STEPS_AT_ONCE: usize = 16;

/// What comes next. `Peers` to `Failed` are gone through for each NID of a selected peer.
#[derive(Clone, Copy)]
enum Step {
    Head,
    Local,
    Peers(Position),
    Lnd(usize, Position),
    Failed(usize, Option<Pair>),
    /// After the peers, so that `peers_unreadable` covers a shutdown that began meanwhile.
    LndRoots,
    Events {
        after: u64,
        until: Option<u64>,
    },
    End,
    Done,
}

pub(super) struct Stream {
    selection: Selection,
    /// The selected peer's NIDs, and which of them is being written.
    nids: KVVec<Nid>,
    current: usize,
    step: Step,
    chunk: Chunk,
    peer_nis: Batch<PeerNi>,
    lnd_objects: Batch<Found>,
}

impl Stream {
    pub(super) fn new(selection: Selection) -> Result<Self> {
        check_attached()?;
        let mut nids = KVVec::new();
        if let Some(nid) = selection.peer {
            // An LND peer can outlive its LNet peer.
            nids.push(nid, GFP_KERNEL)?;
            for other in peer::nids_of(&nid)?.keys().filter(|&other| other != nid) {
                nids.push(other, GFP_KERNEL)?;
            }
        }
        Ok(Self {
            selection,
            nids,
            current: 0,
            step: Step::Head,
            chunk: Chunk::default(),
            peer_nis: Batch::with_values(),
            lnd_objects: Batch::with_values(),
        })
    }

    /// After an error it can be called again, and loses nothing.
    pub(super) fn read(&mut self, state: &State, out: &mut UserSliceWriter) -> Result {
        while !out.is_empty() {
            if !self.chunk.is_empty() {
                self.chunk.send(out)?;
                continue;
            }
            if matches!(self.step, Step::Done) {
                self.chunk = Chunk::default();
                (self.peer_nis, self.lnd_objects) = (Batch::with_values(), Batch::with_values());
                break;
            }
            if os::is_interrupted() {
                return Err(ERESTARTSYS);
            }
            self.chunk.clear();
            self.make(state, out.len().min(BYTES_AT_ONCE))?;
        }
        Ok(())
    }

    /// Takes steps until the chunk has that many bytes, or the snapshot is whole.
    fn make(&mut self, state: &State, bytes: usize) -> Result {
        for _ in 0..STEPS_AT_ONCE {
            let made = self.chunk.len();
            if made >= bytes || matches!(self.step, Step::Done) {
                break;
            }
            os::reschedule();
            // What was made while `lnet` went away would pass for an empty node.
            let next = self
                .take_step(state)
                .and_then(|next| check_attached().map(|()| next));
            self.step = next.inspect_err(|_| self.chunk.truncate(made))?;
        }
        Ok(())
    }

    /// Returns the next one.
    fn take_step(&mut self, state: &State) -> Result<Step> {
        match self.step {
            Step::Head => schema::write_head(&mut self.chunk).map(|()| Step::Local),
            Step::Local => self
                .write_local(state)
                .map(|()| Step::Peers(Position::at(0))),
            Step::Peers(from) => self.write_peers(from),
            Step::Lnd(LND_COUNT.., _) => Ok(self.next_nid()),
            Step::Lnd(lnd, from) => self.write_lnd(state, lnd, from),
            Step::Failed(lnd, first) => self.write_failed(state, lnd, first),
            Step::LndRoots => self.write_lnd_roots(state),
            Step::Events { after, until } => self.write_events(state, after, until),
            Step::End => self
                .chunk
                .frame(schema::END, |_| Ok(()))
                .map(|()| Step::Done),
            Step::Done => Ok(Step::Done),
        }
    }

    fn filter(&self) -> Filter {
        Filter {
            nid: self.nids.get(self.current).copied(),
            net: self.selection.net,
        }
    }

    fn next_nid(&mut self) -> Step {
        self.current = self.current.saturating_add(1);
        match self.nids.get(self.current) {
            Some(_) => Step::Peers(Position::at(0)),
            None => Step::LndRoots,
        }
    }

    fn write_local(&mut self, state: &State) -> Result {
        if !self.selection.has(c::LNET_SYSFS_SELECT_LOCAL) {
            return Ok(());
        }
        let chunk = &mut self.chunk;
        chunk.frame(Schema::Node.tag(None), |sink| {
            (NODE.emit)(state, sink).ok_or(ENODEV)
        })?;
        chunk.frame(Schema::Counters.tag(None), |sink| {
            (COUNTERS.emit)(&(), sink).ok_or(ENODEV)
        })?;
        ni::scan()?
            .keys()
            .try_for_each(|ni| write_ni(chunk, ni.nid))?;
        for (tag, collection) in COLLECTIONS {
            (collection.list)(&mut |keys| {
                chunk.frame(*tag, |sink| {
                    keys.iter().for_each(|key| key.write(sink));
                    (collection.read)(keys, sink)
                })
            })?;
        }
        Ok(())
    }

    fn write_lnd_roots(&mut self, state: &State) -> Result<Step> {
        let is_selected = self.selection.has(c::LNET_SYSFS_SELECT_LOCAL);
        for (lnd, driver) in LNDS.iter().enumerate() {
            if is_selected && driver.is_attached() {
                self.chunk.frame(Schema::Lnd.tag(Some(lnd)), |sink| {
                    state.read_lnd(lnd, sink)?;
                    state.read_lnd_totals(lnd, sink)?;
                    state.read_lnd_rejects(lnd, sink)
                })?;
            }
        }
        Ok(Step::Events {
            after: self.selection.after,
            until: None,
        })
    }

    fn write_peers(&mut self, from: Position) -> Result<Step> {
        let lnds = Step::Lnd(0, Position::at(0));
        if !self.selection.has(c::LNET_SYSFS_SELECT_PEERS) {
            return Ok(lnds);
        }
        let next = unless_unreadable(peer::scan(from, self.filter(), &mut self.peer_nis))?;
        for (PeerNi { primary, nid }, values) in self.peer_nis.iter() {
            self.chunk.frame(Schema::PeerNi.tag(None), |sink| {
                primary.write_with(&nid, sink);
                sink.raw(values);
                Ok(())
            })?;
        }
        Ok(next.map_or(lnds, Step::Peers))
    }

    fn write_lnd(&mut self, state: &State, lnd: usize, from: Position) -> Result<Step> {
        let wanted = Wanted {
            filter: self.filter(),
            peers: self.selection.has(c::LNET_SYSFS_SELECT_LND_PEERS),
            conns: self.selection.has(c::LNET_SYSFS_SELECT_CONNS),
        };
        let write = |found: Found, entry: Entry<'_>, values: &[u8]| match entry {
            Entry::Peer(totals) => self.chunk.frame(Schema::LndPeer.tag(Some(lnd)), |sink| {
                write_pair(&found.pair, sink);
                sink.raw(values);
                let history = &LNDS.get(lnd).ok_or(ENODEV)?.about().history;
                (history.emit)(&totals.history, sink).ok_or(ENODEV)?;
                write_totals(lnd, totals, sink)
            }),
            Entry::Conn(id) => self.chunk.frame(Schema::Conn.tag(Some(lnd)), |sink| {
                write_pair(&found.pair, sink);
                sink.u64(id);
                sink.raw(values);
                Ok(())
            }),
        };
        if wanted.peers || wanted.conns {
            let batch = &mut self.lnd_objects;
            let next = state.tracker.scan(lnd, from, wanted, batch, write);
            if let Some(next) = unless_unreadable(next)? {
                return Ok(Step::Lnd(lnd, next));
            }
        }
        let first = Pair {
            peer: wanted.filter.nid.unwrap_or_default(),
            local: Nid::default(),
        };
        Ok(Step::Failed(lnd, wanted.peers.then_some(first)))
    }

    fn write_failed(&mut self, state: &State, lnd: usize, first: Option<Pair>) -> Result<Step> {
        let filter = self.filter();
        let Some(first) = first.filter(|first| filter.nid.map_or(true, |nid| nid == first.peer))
        else {
            return Ok(Step::Lnd(lnd.saturating_add(1), Position::at(0)));
        };
        let next = state
            .tracker
            .lock()
            .lnd(lnd)?
            .failed_from(first, |pair, totals| {
                if !filter.admits(&pair.peer) {
                    return Ok(());
                }
                self.chunk.frame(Schema::FailedPeer.tag(Some(lnd)), |sink| {
                    write_pair(pair, sink);
                    write_totals(lnd, totals, sink)
                })
            })?;
        Ok(Step::Failed(lnd, next))
    }

    /// Stops at the event that was newest when it began, however fast others come.
    fn write_events(&mut self, state: &State, after: u64, until: Option<u64>) -> Result<Step> {
        if !self.selection.has(c::LNET_SYSFS_SELECT_EVENTS) {
            return Ok(Step::End);
        }
        let tracked = state.tracker.lock();
        let until = until.unwrap_or(tracked.events().count());
        let events = tracked
            .events()
            .after(after)
            .take_while(|(sequence, _)| *sequence <= until);
        let mut next = Step::End;
        for (sequence, event) in events.take(EVENTS_AT_ONCE) {
            next = Step::Events {
                after: *sequence,
                until: Some(until),
            };
            let peer = event.pair.peer;
            let is_selected = (self.nids.is_empty() || self.nids.contains(&peer))
                && self.selection.net.map_or(true, |net| net == peer.net);
            if is_selected {
                self.chunk.frame(Schema::Event.tag(None), |sink| {
                    sink.u64(*sequence);
                    (EVENT.emit)(event, sink).ok_or(ENODEV)
                })?;
            }
        }
        Ok(next)
    }
}

/// Ends the walk of a table that cannot be read. The files `configured` and `peers_unreadable` say
/// so.
fn unless_unreadable(next: Result<Option<Position>>) -> Result<Option<Position>> {
    next.or_else(|error| if error == EBUSY { Ok(None) } else { Err(error) })
}

/// A descriptor can outlive the `lnet` for which it was opened.
fn check_attached() -> Result {
    lustre::is_attached().then_some(()).ok_or(ENODEV)
}

fn write_ni(chunk: &mut Chunk, nid: Nid) -> Result {
    let lnd = lnd::index_of_net(nid.net);
    chunk.frame(Schema::Ni.tag(lnd), |sink| {
        sink.text(nid);
        ni::read_ni(&nid, sink)?;
        lnd.and_then(|lnd| LNDS.get(lnd)).map_or(Ok(()), |lnd| {
            (0..lnd.fields().ni.len()).try_for_each(|part| lnd.read_ni(&nid, part, sink))
        })
    })?;
    ni::scan_cpts(&nid)?.keys().try_for_each(|cpt| {
        chunk.frame(Schema::NiCpt.tag(None), |sink| {
            sink.text(nid);
            sink.u32(cpt);
            ni::read_cpt(&nid, cpt, sink)
        })
    })
}

fn write_pair(pair: &Pair, sink: &mut Sink<'_>) {
    sink.text(pair.peer);
    sink.text(pair.local);
}

fn write_totals(lnd: usize, totals: &Totals, sink: &mut Sink<'_>) -> Result {
    (TOTALS.emit)(totals, sink).ok_or(ENODEV)?;
    let rejects = &LNDS.get(lnd).ok_or(ENODEV)?.about().rejects;
    (rejects.emit)(&totals.history, sink).ok_or(ENODEV)
}
