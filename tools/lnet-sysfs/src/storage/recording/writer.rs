// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes a recording.

use std::io::{self, Write};
use std::time::Duration;

use super::changes::State;
use super::frame::{Clocks, FILE_HEADER, FIRST_FRAME, Header, Kind};
use super::index::{self, Stretch};
use super::payload;
use crate::Sample;

/// Damage to a whole sample loses everything up to the next.
const WHOLE_INTERVAL: Duration = Duration::from_secs(3600);
const STRETCHES_IN_AN_INDEX: usize = 16;

/// Appends samples. A recording has no ending, so it is whole after every [`write`](Self::write).
pub struct Writer<W> {
    pub(super) out: W,
    position: u64,
    /// `None` before the first sample, and after a write that failed.
    written: Option<Box<Written>>,
}

struct Written {
    whole: Whole,
    previous: (u32, State),
    /// Those that no index frame lists. The last is still growing.
    stretches: Vec<Stretch>,
    last_index: Option<u64>,
}

struct Whole {
    position: u64,
    header: Header,
    state: State,
    /// The bytes of the frames that were made from it.
    spent: u64,
}

impl<W: Write> Writer<W> {
    /// Starts a recording.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(FILE_HEADER)?;
        Ok(Self {
            out,
            position: FIRST_FRAME,
            written: None,
        })
    }

    /// Adds a sample. One that a reader would refuse for its size is an error, and adds nothing.
    pub fn write(&mut self, sample: &Sample) -> io::Result<()> {
        let mut header = Header::new(Kind::Whole, Clocks::of(sample));
        let empty = State::default();
        let base;
        (header.kind, header.base, base) = match self.written.as_deref() {
            Some(written) => written.base_for(header.clocks),
            None => None,
        }
        .unwrap_or((Kind::Whole, 0, &empty));
        let (state, log, body) = payload::pack(sample, base)?;

        let written = self.written.take();
        let (mut stretches, mut last_index, whole) = match written {
            Some(written) => (written.stretches, written.last_index, Some(written.whole)),
            None => (Vec::new(), None, None),
        };
        let mut bytes = Vec::new();
        if header.kind != Kind::SincePrevious && stretches.len() == STRETCHES_IN_AN_INDEX {
            let mut index = Header::new(Kind::Index, header.clocks);
            index.index_distance = last_index
                .replace(self.position)
                .map_or(0, |last| self.position - last);
            bytes = index.seal(
                &[],
                &index::encode(&std::mem::take(&mut stretches), self.position),
            );
        }
        let position = self.position + bytes.len() as u64;
        header.index_distance = last_index.map_or(0, |last| position - last);
        bytes.extend(header.seal(&log, &body));
        self.position += bytes.len() as u64;
        self.out.write_all(&bytes)?;
        self.out.flush()?;

        let mut whole = whole
            .filter(|_| header.kind != Kind::Whole)
            .unwrap_or_else(|| Whole {
                position,
                header,
                state: state.clone(),
                spent: 0,
            });
        match stretches
            .last_mut()
            .filter(|_| header.kind == Kind::SincePrevious)
        {
            Some(stretch) => stretch.add(&header),
            None => stretches.push(Stretch::new(position, whole.position, &header)),
        }
        if header.kind == Kind::SinceWhole {
            whole.spent += u64::from(header.body_length);
        }
        let previous = (header.checksum, state);
        self.written = Some(
            Written {
                whole,
                previous,
                stretches,
                last_index,
            }
            .into(),
        );
        Ok(())
    }
}

impl Written {
    /// `None` if a whole sample is due.
    fn base_for(&self, clocks: Clocks) -> Option<(Kind, u32, &State)> {
        if !self.stretches.last()?.ends_before(clocks) {
            return Some((Kind::SincePrevious, self.previous.0, &self.previous.1));
        }
        let Whole {
            header,
            state,
            spent,
            ..
        } = &self.whole;
        let age = clocks
            .across_a_step(header.clocks)
            .unwrap_or(clocks.since(header.clocks));
        (age < WHOLE_INTERVAL && *spent < header.body_length.into()).then_some((
            Kind::SinceWhole,
            header.checksum,
            state,
        ))
    }
}
