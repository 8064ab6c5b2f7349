// SPDX-License-Identifier: MIT OR Apache-2.0

//! Turns the YAML of the stock `lnetctl` into the records that the module would give.

use std::collections::{BTreeSet, HashSet};

use super::yaml::{self, Node};
use crate::model::layout::{self, Entry, Form, Section};
use crate::sources::assemble::{Assembler, Cell};
use crate::{Error, Kind, Object, Record, Result, Role, Route, Type, View};

/// Reads what `stats show`, `routing show`, `route show`, `net show` and `peer show` print, in Lustre 2.15 and
/// later, at any `-v` level. Gives `visit` each record and returns the warnings.
///
/// ```
/// let mut sent = None;
/// lnet_sysfs::stock::parse(&["statistics:\n    send_count: 7\n"], &mut |record| {
///     sent = record.unsigned("send_count");
/// })?;
/// assert_eq!(sent, Some(7));
/// # Ok::<(), lnet_sysfs::Error>(())
/// ```
pub fn parse(documents: &[&str], visit: &mut dyn FnMut(&Record)) -> Result<Vec<String>> {
    let mut converter = Converter::new(visit);
    for document in documents {
        yaml::for_each(document, &mut |key, node| converter.convert(key, node)).map_err(
            |reason| Error::Stock {
                command: "show".into(),
                reason: format!("its YAML is not readable: {reason}"),
            },
        )?;
    }
    Ok(converter.finish())
}

pub(super) struct Converter<'a> {
    visit: &'a mut dyn FnMut(&Record),
    assembler: Assembler,
    warnings: BTreeSet<String>,
    /// A long dump can repeat peers.
    peer_nids: HashSet<String>,
    counters: Option<Vec<Cell>>,
    routing: Option<String>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(visit: &'a mut dyn FnMut(&Record)) -> Self {
        Self {
            visit,
            assembler: Assembler::default(),
            warnings: BTreeSet::new(),
            peer_nids: HashSet::new(),
            counters: None,
            routing: None,
        }
    }

    fn convert(&mut self, key: &str, node: &Node) {
        match key {
            "statistics" => {
                self.counters =
                    Some(self.cells(node, layout::sections(Object::Counters), Role::File, &[]))
            }
            "routing" => self.routing(node),
            "route" => self.route(node),
            "net" => node
                .get("local NI(s)")
                .map_or(&[][..], Node::items)
                .iter()
                .for_each(|ni| self.ni(ni)),
            "peer" => self.peer(node),
            // The sums of the pools.
            "buffers" => {}
            _ => self.warn(format!("{key:?} is not known")),
        }
    }

    pub(super) fn finish(mut self) -> Vec<String> {
        if let Some(mut counters) = self.counters.take() {
            let entry = layout::find(layout::sections(Object::Counters), "routing");
            // A node that does not route prints nothing about it.
            counters.extend(Cell::parse(
                "routing",
                Role::File,
                entry,
                self.routing.as_deref().unwrap_or("0"),
            ));
            self.emit(Object::Counters, &[&counters]);
        }
        self.warnings.into_iter().collect()
    }

    fn routing(&mut self, item: &Node) {
        for (key, value) in item.entries() {
            if key == "enable" {
                self.routing = value.text().map(String::from);
            }
            let cpt = key
                .strip_prefix("cpt[")
                .and_then(|rest| rest.strip_suffix(']')?.parse().ok());
            let Some(cpt) = cpt else { continue };
            for (pool, fields) in value.entries() {
                let cells = self.cells(
                    fields,
                    layout::sections(Object::RouterPool),
                    Role::File,
                    &[],
                );
                self.emit(
                    Object::RouterPool,
                    &[&[Cell::index("cpt", cpt), Cell::key("pool", pool)], &cells],
                );
            }
        }
    }

    fn route(&mut self, route: &Node) {
        let (Some(net), Some(gateway)) = (self.nid(route, "net"), self.nid(route, "gateway"))
        else {
            return;
        };
        let keys = [Cell::key("net", net), Cell::key("gateway", gateway)];
        let cells = self.cells(
            route,
            layout::sections_of(Route::OBJECT),
            Role::File,
            &["net", "gateway"],
        );
        (self.visit)(
            &self
                .assembler
                .record(Route::OBJECT, "lnet", &[&keys, &cells]),
        );
    }

    fn ni(&mut self, ni: &Node) {
        let Some(nid) = self.nid(ni, "nid") else {
            return;
        };
        let cells = self.cells(ni, layout::sections(Object::Ni), Role::File, &[]);
        self.emit(Object::Ni, &[&[Cell::key("local_nid", nid)], &cells]);
    }

    pub(super) fn peer(&mut self, peer: &Node) {
        let Some(primary) = self.nid(peer, "primary nid") else {
            return;
        };
        let parent = self.cells(peer, layout::PEER, Role::Parent, &["primary nid"]);
        for peer_ni in peer.get("peer ni").map_or(&[][..], Node::items) {
            let Some(nid) = self.nid(peer_ni, "nid") else {
                continue;
            };
            if nid != "0@lo" && self.peer_nids.insert(nid.into()) {
                let keys = [
                    Cell::key("primary_nid", primary),
                    Cell::key("peer_nid", nid),
                ];
                let cells = self.cells(
                    peer_ni,
                    layout::sections(Object::PeerNi),
                    Role::File,
                    &["nid"],
                );
                self.emit(Object::PeerNi, &[&keys, &parent, &cells]);
            }
        }
    }

    fn nid<'n>(&mut self, node: &'n Node, key: &str) -> Option<&'n str> {
        let nid = node.get(key).and_then(Node::text);
        if nid.is_none() {
            self.warn(format!("an entry without {key:?} is left out"));
        }
        nid
    }

    /// The fields of an object's mapping, less the `skipped` keys.
    fn cells(
        &mut self,
        object: &Node,
        sections: &'static [Section],
        role: Role,
        skipped: &[&str],
    ) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (key, value) in object
            .entries()
            .iter()
            .filter(|(key, _)| !skipped.contains(&key.as_str()))
        {
            match sections.iter().find(|section| section.title == Some(key)) {
                Some(section) => {
                    for (inner, value) in value.entries() {
                        // Some builds print an LND's tunables among those of the net.
                        let of_lnd = sections.iter().filter(|other| {
                            key == "tunables" && other.title == Some("lnd tunables")
                        });
                        let mut entries = [section]
                            .into_iter()
                            .chain(of_lnd)
                            .flat_map(|section| section.entries);
                        let entry = entries.find(|entry| entry.key == inner);
                        let prefix = section
                            .prefix
                            .map_or_else(|| format!("{key}_"), String::from);
                        cells.extend(self.cell(entry, &prefix, inner, value, role));
                    }
                }
                None => {
                    let loose = sections.iter().filter(|section| section.title.is_none());
                    let entry = loose
                        .flat_map(|section| section.entries)
                        .find(|entry| entry.key == key);
                    cells.extend(self.cell(entry, "", key, value, role));
                }
            }
        }
        cells
    }

    fn cell(
        &mut self,
        entry: Option<&Entry>,
        prefix: &str,
        key: &str,
        value: &Node,
        role: Role,
    ) -> Option<Cell> {
        let Some(entry) = entry else {
            return Cell::parse(
                &format!("{prefix}{key}").replace(' ', "_"),
                role,
                None,
                value.text()?,
            );
        };
        let cell = file_text(entry, value)
            .and_then(|text| Cell::parse(entry.field, role, Some(entry), &text));
        if cell.is_none() {
            self.warn(format!("a value of {key:?} is not readable"));
        }
        cell
    }

    fn emit(&mut self, object: Object, parts: &[&[Cell]]) {
        (self.visit)(&self.assembler.record(object.name(), "lnet", parts));
    }

    fn warn(&mut self, problem: String) {
        self.warnings.insert(format!("stock lnetctl: {problem}"));
    }
}

/// What the field's file would hold.
fn file_text(entry: &Entry, value: &Node) -> Option<String> {
    Some(match entry.form {
        Form::Interface | Form::Nids => {
            let words: Vec<_> = value
                .entries()
                .iter()
                .filter_map(|(_, word)| word.text())
                .collect();
            words.join(" ")
        }
        Form::Bracketed => match value {
            Node::List(items) => items
                .iter()
                .filter_map(Node::text)
                .collect::<Vec<_>>()
                .join(","),
            _ => value.text()?.trim_matches(['"', '[', ']']).into(),
        },
        Form::Flag => match value.text()? {
            word if word.eq_ignore_ascii_case("true") => "1".into(),
            word if word.eq_ignore_ascii_case("false") => "0".into(),
            number => number.into(),
        },
        Form::Plain => with_true_sign(entry, value.text()?),
    })
}

/// Netlink carries credits as unsigned, and some releases print counters as signed.
fn with_true_sign(entry: &Entry, text: &str) -> String {
    const RANGE: i64 = 1 << 32;
    match (text.parse::<i64>(), entry.ty, entry.bits) {
        (Ok(number @ 0x8000_0000..RANGE), Type::Signed, 32) => (number - RANGE).to_string(),
        (Ok(number @ -0x8000_0000..0), _, 32) if entry.kind == Kind::Counter => {
            (number + RANGE).to_string()
        }
        (Ok(number @ ..0), _, 64) if entry.kind == Kind::Counter => (number as u64).to_string(),
        _ => text.into(),
    }
}
