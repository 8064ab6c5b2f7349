// SPDX-License-Identifier: GPL-2.0

//! Finds Lustre's modules: in a built tree, in a directory, or as they are installed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure, Result};
use walkdir::WalkDir;

use crate::elf::{Elf, SUFFIXES};
use crate::list::Module;
use crate::settings::{Route, Settings};

/// Has lnet and ksocklnd, and ko2iblnd if Lustre has one.
pub type Modules = BTreeMap<Module, Elf>;

/// Everything under a directory, in a fixed order. Links to directories are not followed.
pub fn files_under(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(directory).sort_by_file_name().into_iter();
    entries.flatten().map(walkdir::DirEntry::into_path)
}

pub fn file_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

pub fn is_file_of(module: Module, path: &Path) -> bool {
    let suffix = file_name(path)
        .trim_start_matches("in-kernel-")
        .strip_prefix(module.name());
    suffix.is_some_and(|suffix| SUFFIXES.contains(&suffix))
}

/// From 2.16, whether this is the ko2iblnd for the kernel's own RDMA stack, and not for an OFED.
pub fn is_in_kernel_o2ib(path: &Path) -> bool {
    let mut last_two = path.ancestors().take(2);
    last_two.any(|path| file_name(path).starts_with("in-kernel-"))
}

fn is_under(path: &Path, directory: &str) -> bool {
    path.iter().any(|component| component == directory)
}

pub fn find(settings: &Settings) -> Result<Modules> {
    let mut files = match &settings.route {
        Route::Tree(tree) => files_of_tree(tree)?,
        Route::Directory(directory) => files_under(directory).collect(),
        Route::Installed => installed_files(settings),
    };
    files.retain(|path| Module::ALL.iter().any(|&module| is_file_of(module, path)));
    files.retain(|path| settings.resolve(path).is_file());

    let mut modules = Modules::new();
    for module in Module::ALL {
        let mut paths: Vec<_> = files
            .iter()
            .filter(|path| is_file_of(module, path))
            .collect();
        let rank = |path: &Path| rank(settings, path);
        let best = paths.iter().map(|path| rank(path)).min();
        paths.retain(|path| Some(rank(path)) == best);
        match open_only_build(settings, &paths)? {
            Some(elf) => _ = modules.insert(module, elf),
            None if module == Module::O2ib => {}
            None => bail!(missing(settings, module)),
        }
    }
    Ok(modules)
}

fn files_of_tree(tree: &Path) -> Result<Vec<PathBuf>> {
    let has = |file: &str| tree.join(file).exists();
    let name = tree.display();
    ensure!(
        has("include/linux/lnet/lib-lnet.h") || has("lnet/include/lnet/lib-lnet.h"),
        "LUSTRE={name} is not a Lustre source tree (it has no lib-lnet.h); \
         name the directory where Lustre was built"
    );
    for file in [
        "config.h",
        "lnet/lnet/lnet.ko",
        "lnet/klnds/socklnd/ksocklnd.ko",
    ] {
        ensure!(
            has(file),
            "LUSTRE={name} has not been built (it has no {file}); \
             configure and make it for this kernel first"
        );
    }
    Ok(files_under(&tree.join("lnet")).collect())
}

fn installed_directory(settings: &Settings) -> PathBuf {
    let merged = settings
        .root
        .join("usr/lib/modules")
        .join(&settings.release);
    let classic = settings.root.join("lib/modules").join(&settings.release);
    if merged.is_dir() && !classic.is_dir() {
        merged
    } else {
        classic
    }
}

/// The installed files, less those to which depmod has preferred another of the same name.
fn installed_files(settings: &Settings) -> Vec<PathBuf> {
    let directory = installed_directory(settings);
    let stem = |path: &Path| file_name(path).split('.').next().map(str::to_owned);
    let index = fs::read_to_string(directory.join("modules.dep")).unwrap_or_default();
    let indexed: BTreeMap<_, _> = (index.lines())
        .filter_map(|line| Some(directory.join(line.split_once(':')?.0)))
        .map(|path| (stem(&path), path))
        .collect();
    let is_overridden = |path: &PathBuf| {
        let chosen = indexed.get(&stem(path));
        chosen.is_some_and(|chosen| chosen != path && settings.resolve(chosen).is_file())
    };
    files_under(&directory)
        .filter(|path| !is_overridden(path))
        .collect()
}

/// Of one module's files, those of the lowest rank are taken.
fn rank(settings: &Settings, path: &Path) -> (bool, usize) {
    const DEPMOD_ORDER: [&str; 4] = ["updates", "extra", "kernel", "weak-updates"];

    let in_kernel = is_in_kernel_o2ib(&settings.resolve(path));
    let Route::Installed = settings.route else {
        return (in_kernel != settings.prefer_in_kernel_o2ib, 0);
    };
    let unwanted = if settings.prefer_in_kernel_o2ib {
        !in_kernel
    } else {
        // modprobe is asked for ko2iblnd, which may be a link to the in-kernel one.
        file_name(path).starts_with("in-kernel-")
    };
    let relative = path
        .strip_prefix(installed_directory(settings))
        .unwrap_or(path);
    let place = DEPMOD_ORDER
        .iter()
        .position(|name| relative.starts_with(name));
    // To depmod, any other directory is the kernel's own.
    (unwanted, place.unwrap_or(2))
}

/// Opens copies of one module, and refuses them unless they are of one build for this kernel.
fn open_only_build(settings: &Settings, paths: &[&PathBuf]) -> Result<Option<Elf>> {
    let mut usable: Option<Elf> = None;
    let mut other_kernel = None;
    for path in paths {
        let elf = Elf::open(&settings.resolve(path))?;
        let name = path.display();
        // A debug file may have the module's name.
        let Some(release) = elf.release() else {
            continue;
        };
        if release != settings.release && !is_under(path, "weak-updates") {
            other_kernel = Some(format!(
                "{name} was built for Linux {release}, but KDIR is {}; \
                 name that kernel's headers, or a Lustre built for this kernel",
                settings.release
            ));
            continue;
        }
        ensure!(
            !elf.build_id.is_empty(),
            "{name} has no GNU build ID, so it could not be recognised once loaded; \
             link it with --build-id"
        );
        match &usable {
            None => usable = Some(elf),
            Some(first) => ensure!(
                first.build_id == elf.build_id,
                "{} and {name} are different builds; \
                 name a directory that has only one with LUSTRE_MODULES=",
                first.path.display()
            ),
        }
    }
    match (usable, other_kernel) {
        (None, Some(refusal)) => bail!(refusal),
        (usable, _) => Ok(usable),
    }
}

fn missing(settings: &Settings, module: Module) -> String {
    let (name, release) = (module.name(), &settings.release);
    match (&settings.route, module) {
        (Route::Tree(directory) | Route::Directory(directory), _) => format!(
            "{} has no {name}.ko; name the directory that has Lustre's modules",
            directory.display()
        ),
        (Route::Installed, Module::Lnet) => format!(
            "no Lustre is installed for Linux {release}; install kmod-lustre-client, kmod-lustre, \
             lustre-client-modules-{release} or Lustre's DKMS package, \
             or set LUSTRE_MODULES= or LUSTRE="
        ),
        (Route::Installed, _) => format!(
            "the Lustre that is installed for Linux {release} has no {name}.ko; \
             install kmod-lustre-client-lnet-socklnd or kmod-lustre-lnet-socklnd"
        ),
    }
}
