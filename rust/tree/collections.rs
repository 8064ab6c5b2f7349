// SPDX-License-Identifier: GPL-2.0

//! The directories of [`COLLECTIONS`], such as the router buffers.

use super::{
    files::WithTable,
    mirror::{Entry, Mirror, Wanted},
    pass::Pass,
};
use crate::{
    lustre::{
        collection::{Key, MAX_KEYS},
        COLLECTIONS,
    },
    os::Kobject,
    plain::name::Name,
    sysfs::{Dir, FileList, Files},
};
use kernel::{prelude::*, sync::Arc};

/// The directory that `depth` keys lead to. It sorts after its parent.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Node {
    collection: usize,
    depth: usize,
    keys: [Key; MAX_KEYS],
}

impl Node {
    fn new(collection: usize, given: &[Key]) -> Self {
        let mut keys = [Key::U32(0); MAX_KEYS];
        for (slot, key) in keys.iter_mut().zip(given) {
            *slot = *key;
        }
        Self {
            collection,
            depth: given.len(),
            keys,
        }
    }

    fn keys(&self) -> Result<&[Key]> {
        self.keys.get(..self.depth).ok_or(EINVAL)
    }
}

pub(super) struct CollectionTree {
    mirror: Mirror<Node>,
    /// For each collection.
    files: KVec<Arc<Files<Node>>>,
}

impl CollectionTree {
    pub(super) fn new() -> Result<Self> {
        let mut files = KVec::new();
        for (_, collection) in COLLECTIONS {
            let list = FileList::new().table(collection.fields, move |node: &Node, sink| {
                (collection.read)(node.keys()?, sink)
            })?;
            files.push(list.finish()?, GFP_KERNEL)?;
        }
        Ok(Self {
            mirror: Mirror::new(),
            files,
        })
    }

    pub(super) fn sync(&mut self, root: &Kobject, pass: &mut Pass<'_>) -> Result {
        let wanted = Wanted::gather(|add| {
            for (index, (_, collection)) in COLLECTIONS.iter().enumerate() {
                (collection.list)(&mut |keys| {
                    let mut paths = (0..).map_while(|depth| keys.get(..depth));
                    paths.try_for_each(|path| add(Node::new(index, path)))
                })?;
            }
            Ok(())
        })?;
        self.mirror.sync(&wanted, pass, |node, made| {
            let (_, collection) = COLLECTIONS.get(node.collection).ok_or(EINVAL)?;
            let Some((last, before)) = node.keys()?.split_last() else {
                let name = Name::of(collection.object.collection.ok_or(EINVAL)?);
                return Dir::new(root, name.as_c_str(), *node, None).map(Entry::Dir);
            };
            let parent = made.dir(&Node::new(node.collection, before))?;
            let is_object = node.depth == collection.object.keys.len();
            let files = self.files.get(node.collection).filter(|_| is_object);
            Dir::new(parent, last.name().as_c_str(), *node, files).map(Entry::Dir)
        })
    }
}
