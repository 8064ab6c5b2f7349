// SPDX-License-Identifier: GPL-2.0

//! What the compiler must refuse.

use crate::{
    alloc::{KBox, KVec},
    rbtree::RBTree,
    sync::Arc,
};
use std::{cell::Cell, env, marker::PhantomData, process::Command, sync::MutexGuard};

/// An inherent constant hides the trait's, but only if its bound holds.
struct Is<T>(PhantomData<T>);

trait Otherwise {
    const SEND: bool = false;
    const SYNC: bool = false;
}

impl<T> Otherwise for Is<T> {}

impl<T: Send> Is<T> {
    const SEND: bool = true;
}

impl<T: Sync> Is<T> {
    const SYNC: bool = true;
}

#[test]
fn they_cross_threads_when_those_of_std_do() {
    macro_rules! alike {
        ($ours:ty, $std:ty) => {
            alike!($ours, $std, u8, Cell<u8>, MutexGuard<'static, u8>, *mut u8)
        };
        ($ours:ty, $std:ty, $($item:ty),*) => {$({
            type T = $item;
            assert_eq!((Is::<$ours>::SEND, Is::<$ours>::SYNC), (Is::<$std>::SEND, Is::<$std>::SYNC));
        })*};
    }
    alike!(KBox<T>, Box<T>);
    alike!(KVec<T>, Vec<T>);
    alike!(Arc<T>, std::sync::Arc<T>);
    alike!(RBTree<T, u8>, std::collections::BTreeMap<T, u8>);
    alike!(RBTree<u8, T>, std::collections::BTreeMap<u8, T>);
}

#[test]
fn a_type_aligned_beyond_kmalloc_does_not_compile() {
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        // Unstable features, as in `scripts/module/compile-rust`.
        .env("RUSTC_BOOTSTRAP", "1")
        .args([
            "--edition=2021",
            "--crate-type=lib",
            "--emit=llvm-ir=-",
            "-Awarnings",
            "--out-dir",
        ])
        .arg(env::temp_dir())
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/refused/over_aligned.rs"
        ))
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    // One for each container.
    assert_eq!(errors.matches("error[").count(), 4, "{errors}");
    assert_eq!(errors.matches("error[E0080]").count(), 4, "{errors}");
    assert!(errors.contains("align_of::<T>() <= 8"), "{errors}");
}
