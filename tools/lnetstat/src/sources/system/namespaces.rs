// SPDX-License-Identifier: MIT OR Apache-2.0

//! Looks into every network namespace, which takes root.

use std::collections::HashSet;
use std::fs::{self, File};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::thread;

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

use super::files::entries;

/// Whether `test` is true in that of a process, or in one that `ip netns` has named.
pub fn any(test: impl Fn() -> bool + Send) -> bool {
    let search = move || {
        let named = entries(Path::new("/run/netns"));
        let of_processes = entries(Path::new("/proc")).map(|entry| entry.join("ns/net"));
        let mut seen = HashSet::new();
        (named.chain(of_processes))
            .filter(|path| fs::metadata(path).is_ok_and(|found| seen.insert(found.ino())))
            .filter_map(|path| File::open(path).ok())
            .any(|file| {
                move_into_link_name_space(file.as_fd(), Some(LinkNameSpaceType::Network)).is_ok()
                    && test()
            })
    };
    // Only that thread leaves the host's namespace.
    thread::scope(|scope| {
        let searcher = thread::Builder::new().spawn_scoped(scope, search);
        searcher.is_ok_and(|searcher| searcher.join().unwrap_or(false))
    })
}
