// SPDX-License-Identifier: GPL-2.0

//! Has kbuild run the compiler or bindgen on Lustre's source, with the kernel's flags.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{bail, ensure, Context, Result};

use crate::declarations::MACRO_PREFIX;
use crate::elf::Elf;
use crate::list::{List, Module, MARK_OF_NI_STATUS};
use crate::modules::{file_name, files_under, is_in_kernel_o2ib, Modules};
use crate::settings::{variable, Settings};
use crate::update;

/// What DKMS kept of one build.
pub struct DkmsBuild {
    pub package: String,
    pub source: PathBuf,
    /// `/var/lib/dkms/NAME/VERSION/KERNEL/ARCH`
    pub kept: PathBuf,
}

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

/// The flags with which configure's log says that `lnet/klnds/o2iblnd` is built, if it is.
fn ofed_flags(log: &Path) -> Option<String> {
    let log = fs::read(log).ok()?;
    let log = String::from_utf8_lossy(&log);
    let value = |name: &str| {
        let mut lines = log.lines();
        lines.find_map(|line| {
            line.strip_prefix(name)?
                .strip_prefix("='")?
                .strip_suffix('\'')
        })
    };
    if value("EXTERNAL_KO2IBLND_TRUE") == Some("#") {
        return None;
    }
    Some(format!(
        "{} {} -DEXTERNAL_OFED_BUILD -DEXTERNAL_OFED_VERSION='\"\"'",
        value("EXTRA_OFED_CONFIG").unwrap_or_default(),
        value("EXTRA_OFED_INCLUDE")?
    ))
}

/// A module that was built on a vendor's OFED depends on its compatibility module.
fn depends_on_ofed(elf: &Elf) -> bool {
    let depends = elf.modinfo("depends").unwrap_or_default();
    depends.split(',').any(|name| name.ends_with("compat"))
}

impl Source {
    pub fn of_tree(tree: &Path, modules: &Modules) -> Result<Self> {
        let o2ib = modules.get(&Module::O2ib);
        let log = tree.join("config.log");
        let external = o2ib.filter(|elf| !is_in_kernel_o2ib(&elf.path));
        let ofed_flags = external.and_then(|_| ofed_flags(&log));
        ensure!(
            ofed_flags.is_some() || !external.is_some_and(depends_on_ofed),
            "{} does not say which OFED ko2iblnd was built for; configure and make Lustre again",
            log.display()
        );
        Ok(Self {
            top: tree.to_owned(),
            config: tree.join("config.h"),
            o2iblnd: o2ib.and_then(|elf| elf.path.parent()).map(Path::to_owned),
            ofed_flags: ofed_flags.unwrap_or_default(),
            rename_ofed_macros: false,
        })
    }

    pub fn of_dkms_build(build: &DkmsBuild, modules: &Modules) -> Result<Self> {
        let DkmsBuild {
            package,
            source,
            kept,
        } = build;
        let remedy = format!(
            "install {package} again, with LUSTRE_DKMS_DISABLE_STRIP=yes in /etc/sysconfig/lustre"
        );
        let config = kept.join("config.h");
        for needed in [&source.join("lnet/lnet"), &config] {
            ensure!(
                needed.exists(),
                "Lustre's modules have no debug information, and {} is missing; {remedy}",
                needed.display()
            );
        }
        let mut found = Self {
            top: source.clone(),
            config,
            o2iblnd: None,
            ofed_flags: String::new(),
            rename_ofed_macros: false,
        };
        let Some(o2ib) = modules.get(&Module::O2ib) else {
            return Ok(found);
        };

        let log = kept.join("log/config.log");
        let mut directory = source.join("lnet/klnds/o2iblnd");
        let in_kernel = source.join("lnet/klnds/in-kernel-o2iblnd");
        // The wrong RDMA headers would compile, and give wrong offsets.
        match (ofed_flags(&log), depends_on_ofed(o2ib), in_kernel.is_dir()) {
            (Some(flags), true, _) | (Some(flags), false, false) => found.ofed_flags = flags,
            (None, false, true) if in_kernel.join("o2iblnd.h").exists() => directory = in_kernel,
            (None, false, has_in_kernel) => found.rename_ofed_macros = has_in_kernel,
            (None, true, _) | (Some(_), false, true) => bail!(
                "{} does not say which RDMA headers ko2iblnd was built with; {remedy}",
                log.display()
            ),
        }
        found.o2iblnd = Some(directory);
        Ok(found)
    }

    fn directory(&self, module: Module) -> Option<PathBuf> {
        match module {
            Module::Lnet => Some(self.top.join("lnet/lnet")),
            Module::Sock => Some(self.top.join("lnet/klnds/socklnd")),
            Module::O2ib => self.o2iblnd.clone(),
        }
    }

    /// Compiles the module's files that define listed functions or use the mark, and returns the objects.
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
            let text = String::from_utf8_lossy(&text);
            let defines = (text.lines())
                .filter(|line| {
                    line.starts_with(|first: char| first.is_alphabetic() || first == '_')
                })
                .any(|line| calls.iter().any(|call| line.contains(call)));
            if defines || text.contains(MARK_OF_NI_STATUS) {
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

        let top = self.top.display();
        let ofed = if with_rdma { &self.ofed_flags } else { "" };
        update(
            &work.join("lustre.mk"),
            &format!("lustre_top := {top}\nofed_flags := {ofed}\n{variables}"),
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
