// SPDX-License-Identifier: MIT OR Apache-2.0

//! The stretches of a file: from its index frames as far as they go, and then from every frame.

use std::io::{self, Read, Seek};
use std::time::Duration;

use super::frame::{Clocks, FIRST_FRAME, Found, Frames, Header, Kind};
use super::invalid;

/// Two years of them.
pub const MAX_STRETCHES: usize = 1 << 20;
const ENTRY_LENGTH: usize = size_of::<[u64; 8]>();

/// Samples in a row, of which each but the first needs the one before. The clock was not set in it.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub position: u64,
    /// Where the whole sample is that its first needs, or is.
    pub whole: u64,
    pub count: u64,
    pub first: Clocks,
    pub last: Clocks,
    pub has_log: bool,
    pub follows_damage: bool,
}

impl Stretch {
    pub fn new(position: u64, whole: u64, header: &Header) -> Self {
        let mut stretch = Self {
            position,
            whole,
            count: 0,
            first: header.clocks,
            last: header.clocks,
            has_log: false,
            follows_damage: false,
        };
        stretch.add(header);
        stretch
    }

    pub fn add(&mut self, header: &Header) {
        self.count += 1;
        self.last = header.clocks;
        self.has_log |= header.log_length > 0 || header.kind == Kind::Snapshot;
    }

    pub fn length(&self) -> Duration {
        self.last.since(self.first)
    }

    /// The mean time between its samples.
    pub fn spacing(&self) -> Option<Duration> {
        self.length()
            .checked_div(self.count.checked_sub(1)?.try_into().ok()?)
    }

    /// Whether a sample at that time begins another.
    pub fn ends_before(&self, next: Clocks) -> bool {
        next.since(self.first) >= Duration::from_secs(60)
            || self.count >= 600
            || next.across_a_step(self.last).is_some()
            || self
                .spacing()
                .is_some_and(|spacing| is_gap(next.since(self.last), spacing))
    }
}

pub fn is_gap(pause: Duration, spacing: Duration) -> bool {
    pause > spacing.saturating_mul(3).max(Duration::from_secs(5))
}

/// The body of an index frame that starts at `position`.
pub fn encode(stretches: &[Stretch], position: u64) -> Vec<u8> {
    let numbers = stretches.iter().flat_map(|stretch| {
        let Stretch { first, last, .. } = stretch;
        [
            position - stretch.position,
            position - stretch.whole,
            stretch.count,
            first.unix,
            first.uptime,
            last.unix,
            last.uptime,
            stretch.has_log.into(),
        ]
    });
    numbers.flat_map(u64::to_le_bytes).collect()
}

fn decode(entry: &[u8], position: u64) -> Option<Stretch> {
    let number = |at: usize| Some(u64::from_le_bytes(*entry.get(at * 8..)?.first_chunk()?));
    Some(Stretch {
        position: position.checked_sub(number(0)?)?,
        whole: position.checked_sub(number(1)?)?,
        count: number(2).filter(|count| (1..=position).contains(count))?,
        first: Clocks {
            unix: number(3)?,
            uptime: number(4)?,
        },
        last: Clocks {
            unix: number(5)?,
            uptime: number(6)?,
        },
        has_log: number(7)? != 0,
        follows_damage: false,
    })
}

pub struct Contents {
    pub stretches: Vec<Stretch>,
    pub ends_in_damage: bool,
    pub is_cut_short: bool,
}

pub fn contents<R: Read + Seek>(frames: &mut Frames<R>) -> io::Result<Contents> {
    let (stretches, position) = indexed(frames)?.unwrap_or((Vec::new(), FIRST_FRAME));
    scan(frames, stretches, position)
}

/// What the index frames list, and where the last of them is. `None` unless all are intact.
fn indexed<R: Read + Seek>(frames: &mut Frames<R>) -> io::Result<Option<(Vec<Stretch>, u64)>> {
    let Some(last) = frames.last_index()? else {
        return Ok(None);
    };
    let (mut stretches, mut position) = (Vec::new(), last);
    loop {
        let Found::Frame(
            header @ Header {
                kind: Kind::Index, ..
            },
            body,
        ) = frames.read(position)?
        else {
            return Ok(None);
        };
        for entry in body.chunks(ENTRY_LENGTH).rev() {
            let Some(stretch) = decode(entry, position) else {
                return Ok(None);
            };
            push(&mut stretches, stretch)?;
        }
        match position.checked_sub(header.index_distance) {
            Some(earlier) if earlier < position => position = earlier,
            _ => break,
        }
    }
    stretches.reverse();
    let is_complete = stretches
        .first()
        .is_some_and(|first| first.position == FIRST_FRAME)
        && stretches.is_sorted_by(|a, b| a.position < b.position);
    Ok(is_complete.then_some((stretches, last)))
}

pub fn push<T>(stretches: &mut Vec<T>, stretch: T) -> io::Result<()> {
    if stretches.len() == MAX_STRETCHES {
        return Err(invalid(
            "the recording is longer than two years of samples would be",
        ));
    }
    stretches.push(stretch);
    Ok(())
}

fn scan<R: Read + Seek>(
    frames: &mut Frames<R>,
    mut stretches: Vec<Stretch>,
    mut position: u64,
) -> io::Result<Contents> {
    let mut whole = match stretches.last() {
        Some(last) => frames
            .header(last.whole)?
            .map(|header| (last.whole, header.checksum)),
        None => None,
    };
    let (mut previous, mut is_damaged) = (None, false);
    loop {
        let header = match frames.read(position)? {
            Found::Frame(header, _) => header,
            Found::End => break,
            Found::Damage(header) => {
                let next = frames.find_after(position)?.unwrap_or(frames.length);
                // An index frame holds no sample, but the damage may reach beyond it.
                is_damaged |= header.is_none_or(|header| {
                    header.kind != Kind::Index || next > position + header.frame_length()
                });
                position = next;
                continue;
            }
        };
        let goes_on = |last: &&mut Stretch| match header.kind {
            Kind::SincePrevious => previous == Some(header.base),
            Kind::Snapshot => !last.ends_before(header.clocks),
            _ => false,
        };
        if matches!(header.kind, Kind::Whole | Kind::Snapshot) {
            whole = Some((position, header.checksum));
        }
        let base = whole.filter(|(at, checksum)| {
            *at == position || header.kind == Kind::SinceWhole && *checksum == header.base
        });
        if let Some(last) = stretches.last_mut().filter(goes_on).filter(|_| !is_damaged) {
            last.add(&header);
        } else if let Some((whole, _)) = base {
            let follows_damage = std::mem::take(&mut is_damaged);
            push(
                &mut stretches,
                Stretch {
                    follows_damage,
                    ..Stretch::new(position, whole, &header)
                },
            )?;
        } else {
            is_damaged |= header.kind != Kind::Index;
        }
        previous = Some(header.checksum);
        position += header.frame_length();
    }
    Ok(Contents {
        stretches,
        ends_in_damage: is_damaged,
        is_cut_short: position < frames.length,
    })
}
