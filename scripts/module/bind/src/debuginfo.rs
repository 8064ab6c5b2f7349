// SPDX-License-Identifier: GPL-2.0

//! Finds the DWARF that describes a module, or the source from which to make it.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure, Result};

use crate::declarations::Declarations;
use crate::dwarf;
use crate::elf::Elf;
use crate::list::{List, Module};
use crate::modules::{file_name, files_under, is_file_of, is_in_kernel_o2ib, Modules};
use crate::settings::{Route, Settings};
use crate::source::{DkmsBuild, Source};

pub enum DebugInfo {
    InModule,
    Split(Elf),
    Compiled(Source),
}

impl DebugInfo {
    pub fn find(settings: &Settings, modules: &Modules, module: Module) -> Result<Self> {
        let elf = &modules[&module];
        if elf.has_dwarf {
            return Ok(Self::InModule);
        }
        if let Some(split) = find_split(settings, module, elf) {
            return Ok(Self::Split(split));
        }
        let name = elf.path.display();
        match &settings.route {
            Route::Tree(tree) => Source::of_tree(tree, modules).map(Self::Compiled),
            Route::Directory(_) => bail!(
                "{name} has no debug information, and no debug file has its build ID; \
                 install {}, or unpack it into LUSTRE_MODULES",
                debuginfo_package(modules, module)
            ),
            Route::Installed => match find_dkms_build(settings, module, elf) {
                Some(build) => Source::of_dkms_build(&build, modules).map(Self::Compiled),
                None => bail!(
                    "{name} has no debug information, and no debug file has its build ID; \
                     install {} of the same version",
                    debuginfo_package(modules, module)
                ),
            },
        }
    }

    pub fn read(
        &self,
        settings: &Settings,
        list: &List,
        (module, elf): (Module, &Elf),
        out: &Path,
    ) -> Result<Declarations> {
        let mut found = Declarations::default();
        let mut read = |elf: &Elf| {
            dwarf::read(&elf.data, list, &mut found).map_err(|error| {
                let name = elf.path.display();
                anyhow!("cannot read the DWARF of {name} ({error}); build or install it again")
            })
        };
        match self {
            Self::InModule => read(elf)?,
            Self::Split(split) => read(split)?,
            Self::Compiled(source) => {
                for object in source.compile(settings, list, module, out)? {
                    read(&Elf::open(&object)?)?;
                }
                check_size_of_global(module, elf, &found)?;
            }
        }
        Ok(found)
    }
}

/// No build ID ties compiled source to its module, so compare what a stripped module still shows.
fn check_size_of_global(module: Module, elf: &Elf, found: &Declarations) -> Result<()> {
    let (global, its_struct) = match module {
        Module::Lnet => ("the_lnet", "lnet"),
        Module::Sock => ("ksocknal_data", "ksock_nal_data"),
        Module::O2ib => ("kiblnd_data", "kib_data"),
    };
    if let (Some(&size), Some(ty)) = (elf.symbols.get(global), found.structs.get(its_struct)) {
        ensure!(
            size == ty.size(),
            "{global} has {size} bytes in {}, but {} in Lustre's source; build Lustre again",
            elf.path.display(),
            ty.size()
        );
    }
    Ok(())
}

fn find_split(settings: &Settings, module: Module, elf: &Elf) -> Option<Elf> {
    let mut directories = vec![settings.root.join("usr/lib/debug")];
    if let Route::Directory(directory) = &settings.route {
        directories.insert(0, directory.clone());
    }
    let (first_byte, rest) = elf.build_id.split_at(2);
    let by_id = PathBuf::from(format!(".build-id/{first_byte}/{rest}.debug"));
    // RPM may put the package's version between ".ko" and ".debug".
    let by_name = format!("{}.ko", module.name());
    (directories
        .iter()
        .flat_map(|directory| files_under(directory)))
    .filter(|path| path.ends_with(&by_id) || file_name(path).contains(&by_name))
    .filter_map(|path| Elf::open(&settings.resolve(&path)).ok())
    .find(|split| split.has_dwarf && split.build_id == elf.build_id)
}

/// DKMS keeps a copy of each module that it built, so the build ID picks the right version.
fn find_dkms_build(settings: &Settings, module: Module, elf: &Elf) -> Option<DkmsBuild> {
    let dkms = settings.root.join("var/lib/dkms");
    files_under(&dkms).find_map(|path| {
        let steps: Vec<_> = path
            .strip_prefix(&dkms)
            .ok()?
            .to_str()?
            .split('/')
            .collect();
        let [name, version, kernel, arch, "module", _] = steps[..] else {
            return None;
        };
        let same = is_file_of(module, &path) && Elf::open(&path).ok()?.build_id == elf.build_id;
        same.then(|| DkmsBuild {
            package: format!("{name}-dkms"),
            source: settings.root.join(format!("usr/src/{name}-{version}")),
            kept: dkms.join(format!("{name}/{version}/{kernel}/{arch}")),
        })
    })
}

/// A kmod package installs into `extra/NAME/net`.
fn debuginfo_package(modules: &Modules, module: Module) -> String {
    let path = &modules[&module].path;
    let name = path.ancestors().nth(2).map(file_name);
    let Some(name) = name.filter(|name| name.starts_with("lustre")) else {
        return "kmod-lustre-client-debuginfo or kmod-lustre-debuginfo".to_owned();
    };
    // lnet is looked for first, so an LND is missed only where it has a package of its own.
    let part = match module {
        Module::Lnet => "",
        Module::Sock => "-lnet-socklnd",
        Module::O2ib if is_in_kernel_o2ib(path) => "-lnet-in-kernel-o2iblnd",
        Module::O2ib => "-lnet-o2iblnd",
    };
    format!("kmod-{name}{part}-debuginfo")
}
