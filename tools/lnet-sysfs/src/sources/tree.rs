// SPDX-License-Identifier: MIT OR Apache-2.0

//! Walks the `statistics` trees, in sysfs or in a copy of it.

mod files;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::model::generated::sections::COLLECTIONS;
use crate::model::layout::{self, Collection, Section};
use crate::sources::assemble::{Assembler, Cell, value_of};
use crate::{Error, Filter, Nid, Object, Record, Result, Role, Type, Value};
use files::Reader;
pub(crate) use files::has_gone;

/// The tree of `module`, in a directory that is shaped like `/sys/module`.
pub(crate) fn tree_of(modules: &Path, module: &str) -> PathBuf {
    modules.join(module).join("statistics")
}

/// The modules other than `lnet` that have a tree of ours.
pub(crate) fn lnds(modules: &Path) -> Vec<String> {
    let mut names = Reader::default().directories(modules);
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
    if files::is_forbidden(&lnet.join("configured")) {
        return Err(Error::NotPermitted("reading the statistics"));
    }
    let mut walk = Walk {
        filter,
        reader: Reader::default(),
        assembler: Assembler::default(),
        visit,
    };
    walk.lnet_root(&lnet);
    if filter.local {
        walk.nets(&lnet);
        for collection in COLLECTIONS {
            walk.collection(collection, &lnet.join(collection.directory), &[]);
        }
    }
    let nids = walk.peers(&lnet.join("peers"));
    if filter.local || filter.lnd_peers || filter.conns {
        for module in lnds(modules) {
            // Lustre 2.16 can load ko2iblnd as `in_kernel_ko2iblnd`; records have the usual name.
            let name = module.strip_prefix("in_kernel_").unwrap_or(&module);
            walk.lnd(&tree_of(modules, &module), name, nids.as_deref());
        }
    }
    Ok(walk.reader.into_warnings())
}

struct Walk<'a> {
    filter: &'a Filter,
    reader: Reader,
    assembler: Assembler,
    visit: &'a mut dyn FnMut(&Record),
}

impl Walk<'_> {
    /// One directory holds both the node's files and LNet's counters.
    fn lnet_root(&mut self, lnet: &Path) {
        let (node, counters) = (
            layout::sections(Object::Node),
            layout::sections(Object::Counters),
        );
        let is_nodes = |name: &str| layout::find(node, name).is_some();
        let Some(node) = self.reader.cells(lnet, node, Role::File, is_nodes) else {
            return;
        };
        if let Some(Value::Unsigned(count @ 1..)) = value_of(&node, "incomplete") {
            self.reader.warn(format!(
                "the tree lacks {count} directories for want of kernel memory"
            ));
        }
        self.warn_of_omitted_peers("lnet", &node, self.filter.peers);
        self.emit(Object::Node, "lnet", &[&node]);
        if self.filter.local && value_of(&node, "configured") != Some(Value::Unsigned(0)) {
            let counters = self
                .reader
                .cells(lnet, counters, Role::File, |name| !is_nodes(name));
            if let Some(counters) = counters.filter(|cells| !cells.is_empty()) {
                self.emit(Object::Counters, "lnet", &[&counters]);
            }
        }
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
        let Some(cells) = self.files(directory, layout::sections(Object::Ni), Role::File) else {
            return;
        };
        let Some(Value::Text(nid)) = value_of(&cells, "nid") else {
            return self
                .reader
                .warn(format!("{directory:?} is left out: it has no nid"));
        };
        let key = [Cell::key("local_nid", nid)];
        self.emit(Object::Ni, "lnet", &[&key, &cells]);
        for (cpt, share) in self.reader.numbered(&directory.join("cpt")) {
            self.object(
                Object::NiCpt,
                "lnet",
                &share,
                &[&key, &[Cell::index("cpt", cpt)]],
            );
        }
    }

    /// The objects under `directory`, to which `keys` have led.
    fn collection(&mut self, collection: &Collection, directory: &Path, keys: &[Cell]) {
        let Some(&(name, ty)) = collection.keys.get(keys.len()) else {
            if let Some(cells) = self.files(directory, collection.sections, Role::File) {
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
        for nid in self.reader.directories(&directory) {
            if self.is_on_net(&nid) && !seen.contains(&nid) {
                let keys = [
                    Cell::key("primary_nid", primary),
                    Cell::key("peer_nid", &nid),
                ];
                if self.object(
                    Object::PeerNi,
                    "lnet",
                    &directory.join(&nid),
                    &[&keys, &parent],
                ) {
                    seen.insert(nid);
                }
            }
        }
    }

    fn lnd(&mut self, tree: &Path, module: &str, nids: Option<&[String]>) {
        let Filter {
            lnd_peers, conns, ..
        } = *self.filter;
        let Some(totals) = self.files(tree, layout::sections(Object::Lnd), Role::File) else {
            return;
        };
        self.warn_of_omitted_peers(module, &totals, lnd_peers || conns);
        self.emit(Object::Lnd, module, &[&totals]);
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
                self.object(object, module, &directory, &[&keys]);
                if object == Object::LndPeer && self.filter.conns {
                    for (id, conn) in self.reader.numbered(&directory.join("conns")) {
                        self.object(
                            Object::Conn,
                            module,
                            &conn,
                            &[&keys, &[Cell::index("id", id)]],
                        );
                    }
                }
            }
        }
    }

    fn is_on_net(&self, nid: &str) -> bool {
        self.filter.net.is_none()
            || Nid::reported(nid).is_some_and(|nid| self.filter.wants_net_of(nid))
    }

    /// Emits the object in `directory`, unless it is unwanted or has vanished.
    fn object(
        &mut self,
        object: Object,
        module: &str,
        directory: &Path,
        leading: &[&[Cell]],
    ) -> bool {
        if !self.filter.wants(object) {
            return false;
        }
        let Some(cells) = self.files(directory, layout::sections(object), Role::File) else {
            return false;
        };
        self.emit(object, module, &[leading, &[&cells]].concat());
        true
    }

    fn files(
        &mut self,
        directory: &Path,
        sections: &'static [Section],
        role: Role,
    ) -> Option<Vec<Cell>> {
        let cells = self.reader.cells(directory, sections, role, |_| true);
        // Files go before their directory does.
        cells.filter(|cells| !cells.is_empty() || role == Role::Parent)
    }

    fn emit(&mut self, object: Object, module: &str, parts: &[&[Cell]]) {
        if self.filter.wants(object) {
            (self.visit)(&self.assembler.record(object.name(), module, parts));
        }
    }
}
