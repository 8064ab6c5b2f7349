// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lustre's own `lnetctl`: for what LNet's ioctls cannot give, and for releases before 2.15.

mod listing;
mod peers;
mod ping;
mod program;
mod records;
mod yaml;

#[doc(hidden)]
pub use listing::parse_listing;
pub use ping::Pinged;
pub(crate) use program::Lnetctl;
pub use program::command;
#[doc(hidden)]
pub use records::parse;

use crate::sources::reading::Reading;
use crate::{Error, Filter, Nid, Object, Record, Release, Result};

/// Gives the NIs of the peer with this NID in another way, if there is one.
type Safely<'a> = &'a mut dyn FnMut(Nid) -> Result<Option<Vec<Record>>>;

impl Lnetctl {
    /// Reads what `filter` selects. `safely` is for the peers that it is not safe to ask this for.
    pub(super) fn read(&self, filter: &Filter, safely: Safely<'_>) -> Result<Reading> {
        let mut reading = Reading::default();
        // This works on every release, and tells whether LNet is up and we are privileged.
        let statistics = self.run(&["stats", "show"])?;
        let nets = self.nets(Release::at_least(&statistics))?;
        if filter.local {
            self.add_routes(&mut reading)?;
            // In the tree, whether the node routes is among the counters.
            add(
                &[&statistics, &self.run(&["routing", "show"])?, &nets],
                &mut reading,
            )?;
        }
        if filter.peers {
            self.add_peers(filter, Release::at_least(&nets), safely, &mut reading)?;
        }
        Ok(reading)
    }

    /// At level 4, 2.16 allocates memory under the net lock, and so may sleep there.
    fn nets(&self, at_least: Release) -> Result<String> {
        if at_least < Release::V2_17 {
            let document = self.run(&["net", "show", "-v", "3"])?;
            if Release::at_least(&document) >= Release::V2_16 {
                return Ok(document);
            }
        }
        self.run(&["net", "show", "-v", "4"])
    }

    pub(super) fn add_routes(&self, reading: &mut Reading) -> Result<()> {
        let before = (reading.records.len(), reading.warnings.len());
        let read = self
            .run(&["route", "show", "-v"])
            .and_then(|document| add(&[&document], reading));
        match optional(read)? {
            Ok(()) => {
                reading.has_routes =
                    (reading.warnings.len() == before.1).then_some(reading.records.len() > before.0)
            }
            Err(error) => reading
                .warnings
                .push(format!("the routes could not be read: {error}")),
        }
        Ok(())
    }

    /// Adds the NIs and the fields of NIs that `reading` lacks.
    pub(super) fn complete_nis(
        &self,
        release: Release,
        lacks_nis: bool,
        reading: &mut Reading,
    ) -> Result<()> {
        let mut stock = Reading::default();
        if let Err(error) = optional(
            self.nets(release)
                .and_then(|nets| add(&[&nets], &mut stock)),
        )? {
            if lacks_nis {
                reading.is_partial = true;
                reading
                    .warnings
                    .push(format!("the NIs with IPv6 addresses are left out: {error}"));
            }
            return Ok(());
        }
        for ni in stock.records {
            let is_same = |known: &&mut Record| {
                known.schema().object() == Object::Ni
                    && known.text("local_nid") == ni.text("local_nid")
            };
            match reading.records.iter_mut().find(is_same) {
                Some(known) => *known = known.completed_by(&ni),
                None if lacks_nis => reading.records.push(ni),
                None => {}
            }
        }
        Ok(())
    }
}

fn add(documents: &[&str], reading: &mut Reading) -> Result<()> {
    let warnings = parse(documents, &mut |record| {
        reading.records.push(record.clone())
    })?;
    reading.warnings.extend(warnings);
    Ok(())
}

/// Sets the failures that cost only one part of a reading apart from those that end it.
fn optional<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error @ (Error::NoAnswer(_) | Error::NotConfigured)) => Err(error),
        result => Ok(result),
    }
}
