// SPDX-License-Identifier: GPL-2.0

//! Other modules: their coming and going, their symbols and their build IDs.

use crate::{
    plain::{
        name::Name,
        sink::{Sink, Text},
    },
    sysfs::Kobject,
};
use core::{ffi::CStr, ptr::null, slice};
use kernel::{bindings as k, container_of, error::to_result, prelude::*, sync::Arc, types::Opaque};

/// A loaded module. Its unloading cannot finish until this is dropped.
///
/// # Invariants
///
/// `kobject` is that of `module`, and the module's memory is freed only after its last reference.
pub(crate) struct Module {
    kobject: Kobject,
    module: *const k::module,
}

// SAFETY: Only what is constant for the module's life is read.
unsafe impl Send for Module {}
// SAFETY: As above.
unsafe impl Sync for Module {}

#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub(crate) address: usize,
    pub(crate) size: usize,
}

impl Module {
    /// Finds a module that has finished loading and has not begun to unload.
    pub(crate) fn find(name: &CStr) -> Option<Self> {
        // SAFETY: All modules are in one kset, ours too. The result is null or a new reference.
        let kobject = unsafe {
            let modules = (*super::this_module()).mkobj.kobj.kset;
            Kobject::adopt(k::kset_find_obj(modules, name.as_ptr().cast()))
        }?;
        // SAFETY: Each member of that kset is a `module_kobject`.
        let module = unsafe { (*container_of!(kobject.as_ptr(), k::module_kobject, kobj)).mod_ };
        if module.is_null() {
            return None;
        }
        // SAFETY: Only built-in code has none, and it lives as long as its kobject.
        let state = unsafe { (&raw const (*module).state).read_volatile() };
        let is_live = state == k::module_state_MODULE_STATE_LIVE;
        is_live.then_some(Self { kobject, module })
    }

    pub(crate) fn directory(&self) -> &Kobject {
        &self.kobject
    }

    /// Every symbol, exported or not. Data is there only with `CONFIG_KALLSYMS_ALL`.
    fn symbols(&self) -> impl Iterator<Item = (&[u8], Symbol)> {
        // SAFETY: By the invariant. Unlike `kallsyms`, this table is not freed after loading.
        let table = unsafe { &(*self.module).core_kallsyms };
        // SAFETY: The table has that many entries.
        let entries = unsafe { slice::from_raw_parts(table.symtab, table.num_symtab as usize) };
        let defined = entries.iter().filter(|entry| entry.st_shndx != 0);
        defined.map(|entry| {
            // SAFETY: `st_name` is the offset of a C string in the string table.
            let name = unsafe { CStr::from_ptr(table.strtab.add(entry.st_name as usize).cast()) };
            let symbol = Symbol {
                address: entry.st_value as usize,
                size: entry.st_size as usize,
            };
            (name.to_bytes(), symbol)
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
    ///
    /// `struct module` has it only in some configurations, but its sysfs note always points to it.
    pub(crate) fn build_id(&self) -> Option<Name> {
        /// An ELF note's three lengths, and "GNU".
        const HEADER: usize = 16;

        let step = |parent: *mut k::kernfs_node, name: &CStr| {
            // SAFETY: The caller has a reference to `parent`.
            let node = unsafe { k::kernfs_find_and_get_ns(parent, name.as_ptr().cast(), null()) };
            (!node.is_null()).then_some(node)
        };
        // SAFETY: By the invariant.
        let notes = step(unsafe { (*self.kobject.as_ptr()).sd }, c"notes")?;
        let file = step(notes, c".note.gnu.build-id");
        // SAFETY: This is the reference from `step`.
        unsafe { k::kernfs_put(notes) };
        let file = file?;
        // SAFETY: A note's file is a `bin_attribute` that describes the loaded section. Both last
        // until the module's GOING notifiers have run, which our callers hold up.
        let note = unsafe {
            let attribute = &*(*file).priv_.cast::<k::bin_attribute>();
            k::kernfs_put(file);
            slice::from_raw_parts(attribute.private.cast::<u8>(), attribute.size)
        };
        Some(Name::of(Hexadecimal(note.get(HEADER..)?)))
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

/// Told of modules by a [`ModuleWatch`], while the loader waits.
pub(crate) trait Watcher: Send + Sync {
    fn loaded(&self, name: &CStr);
    /// The module's exit function has run, or its load has failed.
    fn unloading(&self, name: &CStr);
}

#[repr(C)]
struct Registration {
    block: Opaque<k::notifier_block>,
    watcher: Arc<dyn Watcher>,
}

/// # Invariants
///
/// The notifier block is registered.
pub(crate) struct ModuleWatch(Pin<KBox<Registration>>);

// SAFETY: Any thread may unregister it, and shared references give access to nothing.
unsafe impl Send for ModuleWatch {}
// SAFETY: As above.
unsafe impl Sync for ModuleWatch {}

impl ModuleWatch {
    pub(crate) fn new(watcher: Arc<dyn Watcher>) -> Result<Self> {
        let registration = KBox::pin(
            Registration {
                block: Opaque::zeroed(),
                watcher,
            },
            GFP_KERNEL,
        )?;
        let block = registration.block.get();
        // SAFETY: `block` is zeroed and pinned until `drop`.
        to_result(unsafe {
            (*block).notifier_call = Some(Self::notify);
            k::register_module_notifier(block)
        })?;
        Ok(Self(registration))
    }

    /// # Safety
    ///
    /// `block` is that of a live [`Registration`], and `module` is a `struct module`.
    unsafe extern "C" fn notify(
        block: *mut k::notifier_block,
        state: c_ulong,
        module: *mut c_void,
    ) -> c_int {
        // SAFETY: By the contract, as the block comes first.
        let watcher = unsafe { &(*block.cast::<Registration>()).watcher };
        // SAFETY: By the contract. A module's name is a C string.
        let name =
            unsafe { CStr::from_ptr((&raw const (*module.cast::<k::module>()).name).cast()) };
        match state as k::module_state {
            k::module_state_MODULE_STATE_LIVE => watcher.loaded(name),
            k::module_state_MODULE_STATE_GOING => watcher.unloading(name),
            _ => {}
        }
        k::NOTIFY_DONE as c_int
    }
}

impl Drop for ModuleWatch {
    fn drop(&mut self) {
        // SAFETY: By the invariant. This waits for running callbacks.
        unsafe { k::unregister_module_notifier(self.0.block.get()) };
    }
}
