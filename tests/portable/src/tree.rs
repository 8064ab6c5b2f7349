// SPDX-License-Identifier: GPL-2.0

//! `RBTree`.

use crate::{
    alloc::GFP_KERNEL,
    error::{code::ENOMEM, Result},
    host::{checked, failing, live_blocks, live_items},
    item::{Element, Empty, Odd, Word},
    rbtree::RBTree,
};
use proptest::{collection::vec, option::weighted, prelude::*};
use std::{collections::BTreeMap, mem};

#[derive(Clone, Copy, Debug)]
enum Step {
    Insert(u8),
    Set(u8),
    Get,
    Remove,
    WalkFrom,
}

/// Each has a key, and the number of the allocation that fails in it.
fn steps() -> impl Strategy<Value = Vec<(Step, u8, Option<usize>)>> {
    let step = prop_oneof![
        5 => any::<u8>().prop_map(Step::Insert),
        1 => any::<u8>().prop_map(Step::Set),
        1 => Just(Step::Get),
        2 => Just(Step::Remove),
        2 => Just(Step::WalkFrom),
    ];
    vec((step, 0u8..20, weighted(0.3, 0usize..2)), 0..50)
}

/// Changes the model only if the tree reports success.
fn apply<K: Element, V: Element>(
    step: Step,
    key: K,
    tree: &mut RBTree<K, V>,
    model: &mut BTreeMap<K, V>,
) -> Result {
    match step {
        Step::Insert(value) => {
            let old = tree.try_create_and_insert(key.clone(), value.into(), GFP_KERNEL)?;
            assert_eq!(old, model.insert(key, value.into()));
        }
        Step::Set(value) => {
            let set = |item| mem::replace(item, value.into());
            assert_eq!(tree.get_mut(&key).map(set), model.get_mut(&key).map(set));
        }
        Step::Get => assert_eq!(tree.get(&key), model.get(&key)),
        Step::Remove => assert_eq!(tree.remove(&key), model.remove(&key)),
        Step::WalkFrom => {
            let mut cursor = tree.cursor_lower_bound(&key);
            for entry in model.range(key..) {
                assert_eq!(cursor.as_ref().map(|at| at.current()), Some(entry));
                cursor = cursor.and_then(|at| at.move_next());
            }
            assert!(cursor.is_none());
            assert!(tree.keys().eq(model.keys()));
        }
    }
    Ok(())
}

fn compare<K: Element, V: Element>(steps: &[(Step, u8, Option<usize>)]) {
    let (mut tree, mut model) = (Box::new(RBTree::<K, V>::new()), BTreeMap::new());
    for &(step, key, nth) in steps {
        let (result, failed) = failing(nth, || apply(step, key.into(), &mut tree, &mut model));
        assert!(result.err() == failed.then_some(ENOMEM));
        // A tree is not pinned.
        tree = Box::new(mem::replace(&mut *tree, RBTree::new()));
        assert!(tree.iter().eq(&model));
        assert_eq!(
            (live_items(), live_blocks()),
            (4 * model.len(), model.len())
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn it_behaves_as_a_btree_map(steps in steps()) {
        checked(|| compare::<Odd, Word>(&steps));
        checked(|| compare::<Empty, Empty>(&steps));
    }
}

#[test]
fn a_new_value_keeps_the_old_key_and_needs_no_memory() {
    checked(|| {
        let (mut tree, key) = (RBTree::new(), Word::from(1));
        let id = key.id();
        assert!(tree.try_create_and_insert(key, 'a', GFP_KERNEL) == Ok(None));
        let insert = || tree.try_create_and_insert(1.into(), 'b', GFP_KERNEL);
        assert!(failing(Some(0), insert) == (Ok(Some('a')), false));
        assert!(tree.keys().map(Word::id).eq([id]));
    });
}
