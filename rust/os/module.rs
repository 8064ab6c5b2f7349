// SPDX-License-Identifier: GPL-2.0

//! Other modules: their loading and unloading, their symbols and their build IDs.

use super::Kobject;
use crate::{
    bindings as c,
    plain::{
        name::Name,
        sink::{Sink, Text},
    },
};
use core::{ffi::CStr, ptr::null, slice};
use kernel::{error::from_err_ptr, prelude::*, sync::Arc};

/// A loaded module. Its exit function may run, but `rmmod` cannot finish until this is dropped.
///
/// # Invariants
///
/// `kobject` is that of `module`, and the module's memory is freed only after its last reference.
#[derive(Clone)]
pub(crate) struct Module {
    kobject: Kobject,
    module: *mut c::module,
}

// SAFETY: `kobject` is `Send`, and keeps `module` in memory whichever thread has it.
unsafe impl Send for Module {}
// SAFETY: Through `&self` a thread only reads the symbol table and the notes, which do not change
// after loading, or calls `try_module_get()`, which is atomic.
unsafe impl Sync for Module {}

#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub(crate) address: usize,
    pub(crate) size: usize,
}

impl Module {
    /// Finds a module that has finished loading and has not begun to unload.
    pub(crate) fn find(name: &CStr) -> Option<Self> {
        // SAFETY: `name` is a C string that outlives the call.
        let module = unsafe { c::shim_module_find(name.as_ptr().cast()) };
        if module.is_null() {
            return None;
        }
        // SAFETY: `shim_module_find()` returned `module` with a reference to its kobject, which
        // keeps `module` in memory and which `from_raw` now owns.
        let kobject = unsafe { Kobject::from_raw(c::shim_module_kobject(module)) }?;
        Some(Self { kobject, module })
    }

    pub(crate) fn directory(&self) -> &Kobject {
        &self.kobject
    }

    /// Fails if the module has begun to unload.
    pub(crate) fn try_get(&self) -> Option<ModuleRef> {
        // SAFETY: By the type's invariant, the reference in `self.kobject` keeps the
        // `struct module` in memory.
        unsafe { c::shim_module_try_get(self.module) }.then(|| ModuleRef(self.module))
    }

    /// Every symbol, exported or not. Data is there only with `CONFIG_KALLSYMS_ALL`.
    fn symbols(&self) -> impl Iterator<Item = (&[u8], Symbol)> {
        let entries = (0..u32::MAX).map_while(|index| {
            let mut entry = c::shim_symbol {
                name: null(),
                address: 0,
                size: 0,
            };
            // SAFETY: The reference in `self.kobject` keeps the module's symbol table in memory,
            // and `shim_module_symbol()` checks `index`.
            unsafe { c::shim_module_symbol(self.module, index, &mut entry) }.then_some(entry)
        });
        entries.filter(|entry| !entry.name.is_null()).map(|entry| {
            // SAFETY: `entry.name` is not null, so it is a C string in the module's string table,
            // which `self.kobject` keeps in memory while `self` is borrowed.
            let name = unsafe { CStr::from_ptr(entry.name.cast()) };
            let c::shim_symbol { address, size, .. } = entry;
            (name.to_bytes(), Symbol { address, size })
        })
    }

    /// The symbol with this name, if there is exactly one.
    pub(crate) fn symbol(&self, name: &str) -> Option<Symbol> {
        let mut matches = self
            .symbols()
            .filter(|(found, _)| *found == name.as_bytes());
        let (_, symbol) = matches.next()?;
        matches.next().is_none().then_some(symbol)
    }

    /// The copies that the compiler made of a function for some callers, such as `name.isra.0`.
    pub(crate) fn clones<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Symbol> + 'a {
        self.symbols().filter_map(|(found, symbol)| {
            let suffix = found.strip_prefix(name.as_bytes())?;
            // A cold part is jumped to, and never called.
            let is_cold = suffix
                .split(|&byte| byte == b'.')
                .any(|word| word == b"cold");
            (suffix.starts_with(b".") && !is_cold).then_some(symbol)
        })
    }

    /// The GNU build ID, in hexadecimal.
    pub(crate) fn build_id(&self) -> Option<Name> {
        /// An ELF note's three lengths, and "GNU".
        const HEADER: usize = 16;

        let _loaded = self.try_get()?;
        let mut size = 0;
        // SAFETY: `_loaded`, a reference to the module, keeps it from unloading, and so keeps its
        // notes in sysfs.
        let note = unsafe { c::shim_module_build_id_note(self.module, &mut size) };
        // SAFETY: `note` is the module's loaded section of `size` bytes, which is never written and
        // which `self.kobject` keeps in memory.
        let note = (!note.is_null()).then(|| unsafe { slice::from_raw_parts(note, size) })?;
        Some(Name::of(Hexadecimal(note.get(HEADER..)?)))
    }
}

/// A counted reference to a module. While it lasts `rmmod` fails, so drop it soon.
pub(crate) struct ModuleRef(*mut c::module);

impl Drop for ModuleRef {
    fn drop(&mut self) {
        // SAFETY: `self` owns the module reference that `Module::try_get` took.
        unsafe { c::shim_module_put(self.0) };
    }
}

struct Hexadecimal<'a>(&'a [u8]);

impl Text for Hexadecimal<'_> {
    fn write(self, sink: &mut Sink<'_>) {
        self.0
            .iter()
            .for_each(|byte| format_args!("{byte:02x}").write(sink));
    }
}

/// The callbacks of a [`ModuleWatch`]. They run in the module notifier chain, so the loader waits.
pub(crate) trait Watcher: Send + Sync {
    fn loaded(&self, name: &CStr);
    /// The module's exit function has run, or its load has failed.
    fn unloading(&self, name: &CStr);
}

/// # Invariants
///
/// `watch` is registered, with a pointer to `_watcher`.
pub(crate) struct ModuleWatch {
    watch: *mut c::shim_module_watch,
    _watcher: Arc<dyn Watcher>,
}

// SAFETY: `unregister_module_notifier()` may be called from any thread, and a `Watcher` is `Send`
// and `Sync`.
unsafe impl Send for ModuleWatch {}
// SAFETY: `ModuleWatch` has no method that takes `&self`.
unsafe impl Sync for ModuleWatch {}

impl ModuleWatch {
    pub(crate) fn new<W: Watcher + 'static>(watcher: Arc<W>) -> Result<Self> {
        let context: *const W = &*watcher;
        // SAFETY: `context` is the `W` that `notify::<W>` expects, and the result holds a reference
        // to it until `drop` has unregistered the notifier.
        let watch = unsafe { c::shim_module_watch(Some(notify::<W>), context.cast()) };
        Ok(Self {
            watch: from_err_ptr(watch)?,
            _watcher: watcher,
        })
    }
}

/// # Safety
///
/// `watcher` is the `W` of a registered [`ModuleWatch`], and `name` is a C string.
unsafe extern "C" fn notify<W: Watcher>(watcher: *const c_void, name: *const c_char, live: bool) {
    // SAFETY: The caller guarantees a registered watch's `W`, and a C string. `drop` waits for this
    // call, on the notifier chain's rwsem, before it releases the `W`.
    let (watcher, name) = unsafe { (&*watcher.cast::<W>(), CStr::from_ptr(name.cast())) };
    match live {
        true => watcher.loaded(name),
        false => watcher.unloading(name),
    }
}

impl Drop for ModuleWatch {
    fn drop(&mut self) {
        // SAFETY: By the type's invariant `watch` is registered. This waits for running callbacks,
        // and `_watcher` is dropped only afterwards.
        unsafe { c::shim_module_unwatch(self.watch) };
    }
}
