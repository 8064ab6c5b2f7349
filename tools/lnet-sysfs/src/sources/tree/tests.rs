// SPDX-License-Identifier: MIT OR Apache-2.0

//! Walks a model of sysfs, in which the module makes an object, removes it and makes it again. The
//! module moves from each of its steps to each later one, at each of the walk's system calls.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::io;
use std::ops::Range;
use std::path::Path;

use rustix::fs::FileType;
use rustix::io::Errno;

use super::{COLLECTIONS, FileSystem, Walk};
use crate::model::layout::{self, Section};
use crate::{Filter, Object, Record};

const FOREVER: usize = usize::MAX;

/// A file or a directory. Its times are the module's steps.
struct Node {
    path: String,
    name: CString,
    parent: Option<usize>,
    /// `None` for a directory.
    text: Option<String>,
    listed: Range<usize>,
    readable: Range<usize>,
}

/// All that the module does.
#[derive(Default)]
struct History {
    nodes: Vec<Node>,
    now: usize,
}

impl History {
    fn add(&mut self, path: &str, text: Option<String>) {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.nodes.push(Node {
            path: path.into(),
            name: CString::new(name).unwrap(),
            parent: self.nodes.iter().rposition(|node| node.path == parent),
            text,
            listed: self.now..FOREVER,
            readable: FOREVER..FOREVER,
        });
    }

    /// Makes those directories of the path that are missing, in one step.
    fn directory(&mut self, path: &str) {
        self.now += 1;
        for (end, _) in format!("{path}/").match_indices('/') {
            let is_it = |node: &Node| node.path == path[..end] && node.listed.end == FOREVER;
            if !self.nodes.iter().any(is_it) {
                self.add(&path[..end], None);
            }
        }
    }

    /// Adds the files one by one. They can be read once all are there.
    fn files(&mut self, directory: &str, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.now += 1;
            self.add(&format!("{directory}/{name}"), Some((*text).into()));
        }
        for node in self.nodes.iter_mut().rev().take(files.len()) {
            node.readable.start = self.now;
        }
    }

    /// An object of a release that has only two of its files.
    fn object(&mut self, path: &str, sections: &[Section], value: &str) {
        self.directory(path);
        let mut entries = sections.iter().flat_map(|section| section.entries);
        let files = [(); 2].map(|()| (entries.next().unwrap().field, value));
        self.files(path, &files);
    }

    /// Removes a file, or a directory and all below it, in one step.
    fn remove(&mut self, path: &str) {
        self.now += 1;
        for node in &mut self.nodes {
            if Path::new(&node.path).starts_with(path) {
                node.listed.end = node.listed.end.min(self.now);
                node.readable.end = node.readable.end.min(self.now);
            }
        }
    }
}

struct Sysfs<'a> {
    history: &'a History,
    /// The module's step before the call numbered `turn`, at that call, and after it.
    steps: [usize; 3],
    turn: usize,
    calls: Cell<usize>,
}

impl Sysfs<'_> {
    fn call(&self) -> usize {
        let call = self.calls.replace(self.calls.get() + 1);
        self.steps[usize::from(call >= self.turn) + usize::from(call > self.turn)]
    }

    fn find(&self, is_it: impl Fn(&Node) -> bool) -> io::Result<usize> {
        let now = self.call();
        let mut nodes = self.history.nodes.iter();
        let found = nodes.position(|node| node.listed.contains(&now) && is_it(node));
        Ok(found.ok_or(Errno::NOENT)?)
    }
}

impl FileSystem for &Sysfs<'_> {
    type Handle = usize;

    fn open_directory(&self, path: &Path) -> io::Result<usize> {
        self.find(|node| path.as_os_str() == node.path.as_str())
    }

    /// Each entry takes a call, so that a listing can be cut short.
    fn list(&self, directory: &usize, wanted: FileType) -> io::Result<Vec<Box<CStr>>> {
        let nodes = self.history.nodes.iter().filter(|node| {
            node.parent == Some(*directory)
                && node.text.is_none() == (wanted == FileType::Directory)
                && node.listed.contains(&self.call())
        });
        Ok(nodes.map(|node| node.name.as_c_str().into()).collect())
    }

    fn open_file(&self, directory: &usize, name: &CStr) -> io::Result<usize> {
        self.find(|node| node.parent == Some(*directory) && *node.name == *name)
    }

    fn read(&self, file: &usize, buffer: &mut [u8]) -> io::Result<usize> {
        let node = &self.history.nodes[*file];
        if !node.readable.contains(&self.call()) {
            return Err(Errno::NODEV.into());
        }
        let text = node.text.as_ref().unwrap();
        buffer[..text.len()].copy_from_slice(text.as_bytes());
        Ok(text.len())
    }

    fn is_write_only(&self, _: &usize, _: &CStr) -> bool {
        false
    }
}

/// The part of a walk that is under test.
type Branch<'a> = &'a dyn Fn(&mut Walk<'_, &Sysfs<'_>>);

#[derive(Debug)]
struct Outcome {
    records: Vec<Record>,
    warnings: Vec<String>,
    calls: usize,
}

fn run(history: &History, steps: [usize; 3], turn: usize, branch: Branch<'_>) -> Outcome {
    let sysfs = Sysfs {
        history,
        steps,
        turn,
        calls: Cell::new(0),
    };
    let (filter, mut records) = (Filter::all(), Vec::new());
    let mut visit = |record: &Record| records.push(record.clone());
    let mut walk = Walk::new(&sysfs, &filter, &mut visit);
    branch(&mut walk);
    let warnings = walk.reader.into_warnings();
    Outcome {
        records,
        warnings,
        calls: sysfs.calls.get(),
    }
}

/// `make` makes an object of `count` records, with the value that it is given in its files.
/// Returns the outcomes that have a warning.
fn whole_or_left_out(
    count: usize,
    make: impl Fn(&mut History, &str),
    remove: impl Fn(&mut History),
    branch: Branch<'_>,
) -> Vec<Outcome> {
    let mut history = History::default();
    make(&mut history, "1");
    let made = history.now;
    remove(&mut history);
    make(&mut history, "2");
    let end = history.now;

    let at_rest = |step| run(&history, [step; 3], 0, branch);
    let [old, new] = [made, end].map(|step| at_rest(step).records);
    assert_eq!((old.len(), new.len()), (count, count));
    let mut warned = Vec::new();
    for start in 0..=made {
        let calls = at_rest(start).calls;
        for next in start..=end {
            for steps in [[start, next, next], [start, next, end]] {
                for turn in 0..calls {
                    let outcome = run(&history, steps, turn, branch);
                    let records = &outcome.records;
                    let is_from = |all: &[Record]| records.iter().all(|one| all.contains(one));
                    // The directories below an object's own are made after it.
                    let is_of_old = *records == old || (start < made && is_from(&old));
                    assert!(
                        is_of_old || is_from(&new),
                        "steps {steps:?} around call {turn}: {outcome:?}"
                    );
                    if !outcome.warnings.is_empty() {
                        warned.push(outcome);
                    }
                }
            }
        }
    }
    warned
}

/// For an object that is all in the directory `path`.
fn check(path: &str, count: usize, make: impl Fn(&mut History, &str), branch: Branch<'_>) {
    let warned = whole_or_left_out(count, make, |history| history.remove(path), branch);
    assert!(warned.is_empty(), "{:?}", warned[0]);
}

#[test]
fn a_peer_is_whole_or_left_out() {
    let make = |history: &mut History, value: &str| {
        history.object("peers/a", layout::PEER, value);
        for nid in ["peers/a/a", "peers/a/b"] {
            history.object(nid, layout::sections(Object::PeerNi), value);
        }
    };
    check("peers/a", 2, make, &|walk| {
        walk.peers(Path::new("peers"));
    });
}

#[test]
fn a_peer_stays_when_one_of_its_nids_goes() {
    let mut history = History::default();
    history.object("peers/a", layout::PEER, "1");
    for nid in ["peers/a/a", "peers/a/b"] {
        history.object(nid, layout::sections(Object::PeerNi), "1");
    }
    history.remove("peers/a/b");
    let branch: Branch<'_> = &|walk| drop(walk.peers(Path::new("peers")));
    let (before, after) = (history.now - 1, history.now);
    let whole = run(&history, [before; 3], 0, branch);
    for turn in 0..whole.calls {
        let records = run(&history, [before, after, after], turn, branch).records;
        assert!(records == whole.records || records == whole.records[..1]);
    }
}

#[test]
fn an_ni_is_whole_or_left_out_and_so_are_its_cpts_together() {
    let make = |history: &mut History, value: &str| {
        history.directory("ni");
        history.files("ni", &[("cpts", "0,1"), ("nid", value)]);
        for cpt in ["ni/cpt/0", "ni/cpt/1"] {
            history.object(cpt, layout::sections(Object::NiCpt), value);
        }
    };
    let branch: Branch<'_> = &|walk| walk.ni(Path::new("ni"));
    let warned = whole_or_left_out(3, make, |history| history.remove("ni"), branch);
    assert!(!warned.is_empty());
    for outcome in warned {
        assert!(outcome.warnings[0].ends_with("lacks some of its CPTs"));
        assert_eq!(outcome.records.len(), 1);
    }
}

#[test]
fn an_lnd_peer_and_its_connection_are_whole_or_left_out() {
    let make = |history: &mut History, value: &str| {
        history.object("peers/a/b", layout::sections(Object::LndPeer), value);
        history.object("peers/a/b/conns/1", layout::sections(Object::Conn), value);
    };
    check("peers/a", 2, make, &|walk| {
        walk.pairs(Object::LndPeer, "lnd", Path::new("peers"), None);
    });
}

#[test]
fn a_failed_peer_is_whole_or_left_out() {
    let make = |history: &mut History, value: &str| {
        history.object("failed/a/b", layout::sections(Object::FailedPeer), value);
    };
    check("failed/a", 1, make, &|walk| {
        walk.pairs(Object::FailedPeer, "lnd", Path::new("failed"), None);
    });
}

#[test]
fn an_lnd_is_whole_or_left_out() {
    let make = |history: &mut History, value: &str| {
        history.object("lnd", layout::sections(Object::Lnd), value);
    };
    check("lnd", 1, make, &|walk| {
        walk.lnd(Path::new("lnd"), "lnd", None)
    });
}

#[test]
fn routes_gateways_pools_and_the_like_are_whole_or_left_out() {
    for collection in COLLECTIONS {
        let path = format!("all{}", "/0".repeat(collection.keys.len()));
        let make =
            |history: &mut History, value: &str| history.object(&path, collection.sections, value);
        check(&path, 1, make, &|walk| {
            walk.collection(collection, Path::new("all"), &[]);
        });
    }
}

/// They come and go one by one, in a directory that stays.
#[test]
fn the_counters_are_whole_or_left_out() {
    let make = |history: &mut History, value: &str| {
        history.directory("lnet");
        history.files("lnet", &[("errors", value), ("send_count", value)]);
    };
    let remove = |history: &mut History| {
        history.remove("lnet/send_count");
        history.nodes[1].readable.end = history.now;
        history.remove("lnet/errors");
    };
    let branch: Branch<'_> = &|walk| drop(walk.lnet_root(Path::new("lnet")));
    assert!(whole_or_left_out(1, make, remove, branch).is_empty());
}

#[test]
fn the_node_is_whole_or_left_out_and_its_removal_is_told() {
    let make = |history: &mut History, value: &str| {
        history.object("lnet", layout::sections(Object::Node), value);
    };
    let branch: Branch<'_> = &|walk| drop(walk.lnet(Path::new("lnet")));
    let warned = whole_or_left_out(1, make, |history| history.remove("lnet"), branch);
    assert!(warned[0].warnings[0].ends_with("so objects may be missing"));
}

#[test]
fn a_tree_made_by_hand_needs_only_one_file() {
    let modules = tempfile::tempdir().unwrap();
    let peer = modules.path().join("lnet/statistics/peers/1@gni/1@gni");
    std::fs::create_dir_all(&peer).unwrap();
    std::fs::write(peer.join("available_tx_credits"), "-56\n").unwrap();
    let mut credits = Vec::new();
    let mut visit = |record: &Record| credits.push(record.signed("available_tx_credits"));
    let warnings = super::walk(modules.path(), &Filter::all(), &mut visit).unwrap();
    // The first record is the node's.
    assert_eq!((credits, warnings), (vec![None, Some(-56)], Vec::new()));
}
