// SPDX-License-Identifier: GPL-2.0

//! Has kbuild run the compiler or bindgen on Lustre's source, with the kernel's flags.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{bail, ensure, Context, Result};

use crate::debuginfo::DkmsBuild;
use crate::declarations::MACRO_PREFIX;
use crate::list::{List, Module};
use crate::modules::{file_name, files_under, is_in_kernel_o2ib, Modules};
use crate::settings::{variable, Settings};
use crate::update;

/// Each release has some of these.
const INCLUDE_DIRECTORIES: [&str; 8] = [
    "lnet/include",
    "lnet/include/uapi",
    "libcfs/include",
    "libcfs/include/libcfs",
    "lustre/include",
    "lustre/include/uapi",
    "include/uapi",
    "include",
];

/// Lustre's source, and how it was configured.
pub struct Source {
    top: PathBuf,
    config: PathBuf,
    /// The directory of ko2iblnd's sources, if Lustre has that module.
    o2iblnd: Option<PathBuf>,
    /// Empty for the kernel's own RDMA stack.
    ofed_flags: String,
    /// From 2.16 the build makes the in-kernel ko2iblnd's sources by renaming macros in the
    /// external one's. DKMS does not keep the result, so the names in `config.h` are changed instead.
    rename_ofed_macros: bool,
}

/// The flags for an external OFED, from `config.status` or `config.log`.
fn ofed_flags(record: &Path) -> String {
    let record = fs::read(record).unwrap_or_default();
    let mut flags = String::new();
    for line in String::from_utf8_lossy(&record).lines() {
        let Some((name, value)) = line.split_once('=') else {
            continue;
        };
        let name = name.trim_start_matches("S[\"").trim_end_matches("\"]");
        if matches!(name, "EXTRA_OFED_CONFIG" | "EXTRA_OFED_INCLUDE") {
            flags = format!("{flags} {}", value.trim_matches(['"', '\'']));
        }
    }
    match flags.trim() {
        "" => String::new(),
        flags => format!("{flags} -DEXTERNAL_OFED_BUILD -DEXTERNAL_OFED_VERSION='\"\"'"),
    }
}

impl Source {
    pub fn of_tree(tree: &Path, modules: &Modules) -> Self {
        let o2ib = modules.get(&Module::O2ib).map(|elf| &*elf.path);
        Self {
            top: tree.to_owned(),
            config: tree.join("config.h"),
            o2iblnd: o2ib.and_then(Path::parent).map(Path::to_owned),
            ofed_flags: match o2ib {
                Some(path) if !is_in_kernel_o2ib(path) => ofed_flags(&tree.join("config.status")),
                _ => String::new(),
            },
            rename_ofed_macros: false,
        }
    }

    pub fn of_dkms_build(build: &DkmsBuild, modules: &Modules) -> Result<Self> {
        let DkmsBuild {
            package,
            source,
            kept,
        } = build;
        let config = kept.join("config.h");
        for needed in [&source.join("lnet/lnet"), &config] {
            ensure!(
                needed.exists(),
                "Lustre's modules have no debug information, and {} is missing; \
                 install {package} again, with LUSTRE_DKMS_DISABLE_STRIP=yes in /etc/sysconfig/lustre",
                needed.display()
            );
        }
        let o2ib = modules.get(&Module::O2ib);
        let log = kept.join("log/config.log");
        let ofed_flags = ofed_flags(&log);
        // Every module built on a vendor's OFED depends on its compatibility module.
        let depends = o2ib
            .and_then(|elf| elf.modinfo("depends"))
            .unwrap_or_default();
        ensure!(
            !ofed_flags.is_empty() || !depends.split(',').any(|name| name.ends_with("compat")),
            "ko2iblnd was built for an external OFED, and {} does not say which; \
             install {package} again, with LUSTRE_DKMS_DISABLE_STRIP=yes in /etc/sysconfig/lustre",
            log.display()
        );
        let [external, in_kernel] =
            ["o2iblnd", "in-kernel-o2iblnd"].map(|name| source.join("lnet/klnds").join(name));
        let use_in_kernel = ofed_flags.is_empty() && in_kernel.is_dir();
        let is_generated = in_kernel.join("o2iblnd.h").exists();
        Ok(Self {
            top: source.clone(),
            config,
            o2iblnd: o2ib.map(|_| {
                if use_in_kernel && is_generated {
                    in_kernel
                } else {
                    external
                }
            }),
            ofed_flags,
            rename_ofed_macros: use_in_kernel && !is_generated,
        })
    }

    fn directory(&self, module: Module) -> Option<PathBuf> {
        match module {
            Module::Lnet => Some(self.top.join("lnet/lnet")),
            Module::Sock => Some(self.top.join("lnet/klnds/socklnd")),
            Module::O2ib => self.o2iblnd.clone(),
        }
    }

    /// Compiles the module's files that define listed functions, and returns the objects.
    pub fn compile(
        &self,
        settings: &Settings,
        list: &List,
        module: Module,
        out: &Path,
    ) -> Result<Vec<PathBuf>> {
        let work = out.join(module.name());
        fs::create_dir_all(&work)?;
        let calls: Vec<_> = (list
            .functions()
            .filter(|function| function.module == module))
        .map(|function| format!("{}(", function.name))
        .collect();
        let mut objects = Vec::new();
        for path in self
            .directory(module)
            .iter()
            .flat_map(|directory| files_under(directory))
        {
            let Some(stem) = file_name(&path).strip_suffix(".c") else {
                continue;
            };
            // A definition starts in the first column, and a call does not.
            let text = fs::read(&path).with_context(|| path.display().to_string())?;
            let defines = (String::from_utf8_lossy(&text).lines())
                .filter(|line| line.starts_with(char::is_alphabetic))
                .any(|line| calls.iter().any(|call| line.contains(call)));
            if defines {
                update(&work.join(format!("{stem}.c")), &wrapper(list, &[&path]))?;
                objects.push(format!("{stem}.o"));
            }
        }
        ensure!(
            !objects.is_empty(),
            "{}.ko has no debug information, and {} lacks its C files; build Lustre with -g",
            module.name(),
            self.top.display()
        );
        let variables = format!("obj-m := {}\n", objects.join(" "));
        self.run_kbuild(
            settings,
            &work,
            module == Module::O2ib,
            &variables,
            &objects,
        )?;
        Ok(objects.iter().map(|object| work.join(object)).collect())
    }

    /// Runs bindgen on the LNDs' headers, which include LNet's, and returns the file that it wrote.
    pub fn run_bindgen(&self, settings: &Settings, list: &List, out: &Path) -> Result<PathBuf> {
        let work = out.join("bindgen");
        fs::create_dir_all(&work)?;
        let headers = [(Module::O2ib, "o2iblnd.h"), (Module::Sock, "socklnd.h")];
        let headers: Vec<_> = (headers.iter())
            .filter_map(|(module, header)| Some(self.directory(*module)?.join(header)))
            .collect();
        update(&work.join("lustre.h"), &wrapper(list, &headers))?;
        let structs: Vec<_> = list.structs.iter().map(|listed| listed.name).collect();
        let constants: Vec<_> = list.constants.iter().map(|listed| listed.0).collect();
        let variables = format!(
            "always-y := lustre.rs\nlustre_structs := {}\nlustre_constants := ({MACRO_PREFIX})?({})\n",
            structs.join("|"),
            constants.join("|")
        );
        self.run_kbuild(settings, &work, true, &variables, &["modules".to_owned()])?;
        Ok(work.join("lustre.rs"))
    }

    fn run_kbuild(
        &self,
        settings: &Settings,
        work: &Path,
        with_rdma: bool,
        variables: &str,
        goals: &[String],
    ) -> Result<()> {
        let mut config =
            fs::read_to_string(&self.config).with_context(|| self.config.display().to_string())?;
        if self.rename_ofed_macros {
            config = (config.replace(" HAVE_OFED_", " EXTERNAL_HAVE_OFED_"))
                .replace(" IN_KERNEL_HAVE_OFED_", " HAVE_OFED_");
        }
        update(&work.join("lustre_config.h"), &config)?;

        let mut includes = String::new();
        for directory in INCLUDE_DIRECTORIES.map(|name| self.top.join(name)) {
            if directory.is_dir() {
                write!(includes, "-I{} ", directory.display())?;
            }
        }
        if with_rdma {
            includes += &self.ofed_flags;
        }
        update(
            &work.join("lustre.mk"),
            &format!("lustre_includes := {includes}\n{variables}"),
        )?;
        update(&work.join("Kbuild"), include_str!("../Kbuild"))?;

        let log_path = work.join("make.log");
        let log = fs::File::create(&log_path)?;
        let mut make = Command::new("make");
        make.arg("-C")
            .arg(&settings.kdir)
            .arg(format!("M={}", work.display()));
        for name in ["CC", "BINDGEN", "LLVM"] {
            make.args(variable(name).map(|value| format!("{name}={value}")));
        }
        // The make that runs us must not pass on its own variables.
        for name in ["MAKEFLAGS", "MAKELEVEL", "MFLAGS", "O", "MO"] {
            make.env_remove(name);
        }
        let status = make
            .args(goals)
            .stdout(log.try_clone()?)
            .stderr(log)
            .status();
        if !status.context("cannot run make; install it")?.success() {
            bail!(
                "the source in {} does not compile for Linux {}; see {}, \
                 or name modules that have debug information with LUSTRE_MODULES=",
                self.top.display(),
                settings.release,
                log_path.display()
            );
        }
        Ok(())
    }
}

/// C that includes these files, and then gives each listed macro's value to an enumerator.
fn wrapper(list: &List, files: &[impl AsRef<Path>]) -> String {
    let includes = (files.iter()).map(|file| format!("#include \"{}\"\n", file.as_ref().display()));
    let macros = (list.constants.iter()).map(|(name, _)| {
        format!("#ifdef {name}\nenum {{ {MACRO_PREFIX}{name} = {name} }};\n#endif\n")
    });
    includes.chain(macros).collect()
}
