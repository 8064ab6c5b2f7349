// SPDX-License-Identifier: MIT OR Apache-2.0

//! Walks the `statistics` trees, in sysfs or in a copy of it.

mod files;
mod filesystem;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

use crate::model::generated::sections::COLLECTIONS;
use crate::model::layout::{self, Section};
use crate::model::section::Collection;
use crate::sources::assemble::{Assembler, Cell, value_of};
use crate::sources::modules::tree_of;
use crate::{Error, Filter, Nid, Object, Record, Result, Role, Type, Value};
pub(crate) use files::has_gone;
use files::{Reader, Reading};
use filesystem::{FileSystem, Host};

/// The modules other than `lnet` that have a tree of ours.
pub(crate) fn lnds(modules: &Path) -> Vec<String> {
    let mut names = Reader::new(Host).directories(modules);
    names.retain(|name| name != "lnet" && tree_of(modules, name).join("peers").is_dir());
    names
}

/// Gives `visit` each record that `filter` selects, and returns the warnings.
pub(crate) fn walk(
    modules: &Path,
    filter: &Filter,
    visit: &mut dyn FnMut(&Record),
) -> Result<Vec<String>> {
    let lnet = tree_of(modules, "lnet");
    if filesystem::is_forbidden(&lnet.join("configured")) {
        return Err(Error::NotPermitted("reading the statistics"));
    }
    let mut walk = Walk::new(Host, filter, visit);
    let nids = walk.lnet(&lnet);
    if filter.local || filter.lnd_peers || filter.conns {
        for module in lnds(modules) {
            // Lustre 2.16 can load ko2iblnd as `in_kernel_ko2iblnd`; records have the usual name.
            let name = module.strip_prefix("in_kernel_").unwrap_or(&module);
            walk.lnd(&tree_of(modules, &module), name, nids.as_deref());
        }
    }
    Ok(walk.reader.into_warnings())
}

struct Walk<'a, F> {
    filter: &'a Filter,
    reader: Reader<F>,
    assembler: Assembler,
    visit: &'a mut dyn FnMut(&Record),
}

impl<'a, F: FileSystem> Walk<'a, F> {
    fn new(system: F, filter: &'a Filter, visit: &'a mut dyn FnMut(&Record)) -> Self {
        Self {
            filter,
            reader: Reader::new(system),
            assembler: Assembler::default(),
            visit,
        }
    }

    /// Returns the NIDs of the one peer that the filter names, if it names one.
    fn lnet(&mut self, lnet: &Path) -> Option<Vec<String>> {
        let node = self.lnet_root(lnet);
        if self.filter.local {
            self.nets(lnet);
            for collection in COLLECTIONS {
                self.collection(collection, &lnet.join(collection.directory), &[]);
            }
        }
        let nids = self.peers(&lnet.join("peers"));
        if node.is_some_and(|node| !self.reader.is_still_there(&node)) {
            self.reader.warn(format!(
                "{lnet:?} was removed while it was read, so objects may be missing"
            ));
        }
        nids
    }

    /// One directory holds both the node's files, which it returns, and LNet's counters.
    fn lnet_root(&mut self, lnet: &Path) -> Option<Reading<F>> {
        let (of_node, of_counters) = (
            layout::sections(Object::Node),
            layout::sections(Object::Counters),
        );
        let is_nodes = |name: &str| layout::find(of_node, name).is_some();
        let node = self.reader.object(lnet, of_node, Role::File, is_nodes);
        let mut is_configured = true;
        if let Some(Reading { cells, .. }) = &node {
            if let Some(Value::Unsigned(count @ 1..)) = value_of(cells, "incomplete") {
                self.reader.warn(format!(
                    "the tree lacks {count} directories for want of kernel memory"
                ));
            }
            self.warn_of_omitted_peers("lnet", cells, self.filter.peers);
            self.emit(Object::Node, "lnet", &[cells]);
            is_configured = value_of(cells, "configured") != Some(Value::Unsigned(0));
        }
        if self.filter.local && is_configured {
            let counters = self
                .reader
                .object(lnet, of_counters, Role::File, |name| !is_nodes(name));
            if let Some(counters) = counters.filter(|counters| !counters.cells.is_empty()) {
                self.emit(Object::Counters, "lnet", &[&counters.cells]);
            }
        }
        node
    }

    fn warn_of_omitted_peers(&mut self, module: &str, root: &[Cell], wanted: bool) {
        if let (Some(Value::Unsigned(count @ 1..)), true) =
            (value_of(root, "peers_omitted"), wanted)
        {
            self.reader.warn(format!(
                "{count} peers of {module} are past max_peers and have no directory; only the snapshot has them"
            ));
        }
    }

    fn nets(&mut self, lnet: &Path) {
        for kind in self.reader.directories(lnet) {
            if kind == "peers"
                || COLLECTIONS
                    .iter()
                    .any(|collection| collection.directory == kind)
            {
                continue;
            }
            for (_, net) in self.reader.numbered(&lnet.join(kind)) {
                for interface in self.reader.directory_paths(&net) {
                    self.ni(&interface);
                }
            }
        }
    }

    fn ni(&mut self, directory: &Path) {
        let Some(ni) = self.files(directory, layout::sections(Object::Ni), Role::File) else {
            return;
        };
        let Some(Value::Text(nid)) = value_of(&ni.cells, "nid") else {
            return self
                .reader
                .warn(format!("{directory:?} is left out: it has no nid"));
        };
        let key = [Cell::key("local_nid", nid)];
        let mut shares = Vec::new();
        for (cpt, share) in self.reader.numbered(&directory.join("cpt")) {
            let keys = [&key[..], &[Cell::index("cpt", cpt)]];
            shares.extend(self.record(Object::NiCpt, "lnet", &share, &keys));
        }
        if !self.reader.is_still_there(&ni) {
            return;
        }
        // Their sum would pass for the NI's credits.
        if !shares.is_empty() && lacks_a_cpt(&ni.cells, &shares) {
            self.reader.warn(format!(
                "the credits in {directory:?} are left out: it lacks some of its CPTs"
            ));
            shares.clear();
        }
        self.emit(Object::Ni, "lnet", &[&key, &ni.cells]);
        shares.iter().for_each(&mut *self.visit);
    }

    /// The objects under `directory`, to which `keys` have led.
    fn collection(&mut self, collection: &Collection, directory: &Path, keys: &[Cell]) {
        let Some(&(name, ty)) = collection.keys.get(keys.len()) else {
            if let Some(Reading { cells, .. }) =
                self.files(directory, collection.sections, Role::File)
            {
                (self.visit)(
                    &self
                        .assembler
                        .record(collection.object, "lnet", &[keys, &cells]),
                );
            }
            return;
        };
        for child in self.reader.directories(directory) {
            let key = match (ty, child.parse()) {
                (Type::Text, _) => Cell::key(name, &child),
                (_, Ok(number)) => Cell::index(name, number),
                (_, Err(_)) => continue,
            };
            self.collection(collection, &directory.join(child), &[keys, &[key]].concat());
        }
    }

    /// Returns the NIDs of the one peer that the filter names, if it names one.
    fn peers(&mut self, peers: &Path) -> Option<Vec<String>> {
        let Some(nid) = self.filter.peer.map(|nid| nid.to_string()) else {
            if self.filter.peers {
                // A merge can move a NID to a peer that is still to be walked.
                let mut seen = HashSet::new();
                for primary in self.reader.directories(peers) {
                    self.peer(peers, &primary, &mut seen);
                }
            }
            return None;
        };
        let primary = if peers.join(&nid).is_dir() {
            Some(nid.clone())
        } else {
            let primaries = self.reader.directories(peers);
            primaries
                .into_iter()
                .find(|primary| peers.join(primary).join(&nid).is_dir())
        };
        let Some(primary) = primary else {
            return Some(vec![nid]);
        };
        if self.filter.peers {
            self.peer(peers, &primary, &mut HashSet::new());
        }
        Some(self.reader.directories(&peers.join(primary)))
    }

    fn peer(&mut self, peers: &Path, primary: &str, seen: &mut HashSet<String>) {
        let directory = peers.join(primary);
        let Some(parent) = self.files(&directory, layout::PEER, Role::Parent) else {
            return;
        };
        let (mut nids, mut nis) = (Vec::new(), Vec::new());
        for nid in self.reader.directories(&directory) {
            if self.is_on_net(&nid) && !seen.contains(&nid) {
                let keys = [
                    Cell::key("primary_nid", primary),
                    Cell::key("peer_nid", &nid),
                ];
                let leading = [&keys[..], &parent.cells];
                if let Some(ni) =
                    self.record(Object::PeerNi, "lnet", &directory.join(&nid), &leading)
                {
                    nis.push(ni);
                    nids.push(nid);
                }
            }
        }
        if self.reader.is_still_there(&parent) {
            seen.extend(nids);
            nis.iter().for_each(&mut *self.visit);
        }
    }

    fn lnd(&mut self, tree: &Path, module: &str, nids: Option<&[String]>) {
        let Filter {
            lnd_peers, conns, ..
        } = *self.filter;
        let Some(totals) = self.files(tree, layout::sections(Object::Lnd), Role::File) else {
            return;
        };
        self.warn_of_omitted_peers(module, &totals.cells, lnd_peers || conns);
        self.emit(Object::Lnd, module, &[&totals.cells]);
        if lnd_peers || conns {
            self.pairs(Object::LndPeer, module, &tree.join("peers"), nids);
        }
        if lnd_peers {
            self.pairs(Object::FailedPeer, module, &tree.join("failed_peers"), nids);
        }
    }

    /// The `<peer NID>/<local NID>` directories under `parent`.
    fn pairs(&mut self, object: Object, module: &str, parent: &Path, nids: Option<&[String]>) {
        for nid in nids.map_or_else(|| self.reader.directories(parent), <[String]>::to_vec) {
            if !self.is_on_net(&nid) {
                continue;
            }
            for local in self.reader.directories(&parent.join(&nid)) {
                let directory = parent.join(&nid).join(&local);
                let keys = [Cell::key("peer_nid", &nid), Cell::key("local_nid", &local)];
                self.pair(object, module, &directory, &keys);
            }
        }
    }

    fn pair(&mut self, object: Object, module: &str, directory: &Path, keys: &[Cell]) {
        if !self.filter.wants(object) {
            let conns = self.conns(module, directory, keys);
            return conns.iter().for_each(&mut *self.visit);
        }
        let Some(pair) = self.files(directory, layout::sections(object), Role::File) else {
            return;
        };
        let mut conns = Vec::new();
        if object == Object::LndPeer && self.filter.conns {
            conns = self.conns(module, directory, keys);
            if !self.reader.is_still_there(&pair) {
                return;
            }
        }
        self.emit(object, module, &[keys, &pair.cells]);
        conns.iter().for_each(&mut *self.visit);
    }

    fn conns(&mut self, module: &str, pair: &Path, keys: &[Cell]) -> Vec<Record> {
        let mut conns = Vec::new();
        for (id, conn) in self.reader.numbered(&pair.join("conns")) {
            let keys = [keys, &[Cell::index("id", id)]];
            conns.extend(self.record(Object::Conn, module, &conn, &keys));
        }
        conns
    }

    fn is_on_net(&self, nid: &str) -> bool {
        self.filter.net.is_none()
            || Nid::reported(nid).is_some_and(|nid| self.filter.wants_net_of(nid))
    }

    /// The object in `directory`, if it is there and whole.
    fn record(
        &mut self,
        object: Object,
        module: &str,
        directory: &Path,
        leading: &[&[Cell]],
    ) -> Option<Record> {
        let reading = self.files(directory, layout::sections(object), Role::File)?;
        let parts = [leading, &[&reading.cells]].concat();
        Some(self.assembler.record(object.name(), module, &parts))
    }

    fn files(
        &mut self,
        directory: &Path,
        sections: &'static [Section],
        role: Role,
    ) -> Option<Reading<F>> {
        let reading = self.reader.object(directory, sections, role, |_| true);
        reading.filter(|reading| !reading.cells.is_empty() || role == Role::Parent)
    }

    fn emit(&mut self, object: Object, module: &str, parts: &[&[Cell]]) {
        if self.filter.wants(object) {
            (self.visit)(&self.assembler.record(object.name(), module, parts));
        }
    }
}

/// Whether an NI names a CPT that is not among its `shares`.
fn lacks_a_cpt(ni: &[Cell], shares: &[Record]) -> bool {
    let Some(Value::Text(cpts)) = value_of(ni, "cpts") else {
        return false;
    };
    let mut cpts = cpts.split(',').filter_map(|cpt| cpt.parse::<u64>().ok());
    cpts.any(|cpt| {
        shares
            .iter()
            .all(|share| share.unsigned("cpt") != Some(cpt))
    })
}
