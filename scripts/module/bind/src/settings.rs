// SPDX-License-Identifier: GPL-2.0

//! The kernel to bind for, and what the environment says about Lustre.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{bail, ensure, Context, Result};

/// Where Lustre's modules are.
pub enum Route {
    Tree(PathBuf),
    Directory(PathBuf),
    Installed,
}

pub struct Settings {
    pub kdir: PathBuf,
    pub release: String,
    pub route: Route,
    /// What stands for `/` in the search for installed files.
    pub root: PathBuf,
    pub prefer_in_kernel_o2ib: bool,
    pub use_bindgen: bool,
}

/// The value of an environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn directory(name: &str) -> Result<Option<PathBuf>> {
    let Some(value) = variable(name) else {
        return Ok(None);
    };
    ensure!(
        Path::new(&value).is_dir(),
        "{name}={value} is not a directory; correct it, or unset it to use the installed Lustre"
    );
    Ok(Some(path::absolute(value)?))
}

fn kernel_release(kdir: &Path) -> Option<String> {
    let header = fs::read_to_string(kdir.join("include/generated/utsrelease.h")).ok()?;
    Some(header.split('"').nth(1)?.to_owned())
}

impl Settings {
    pub fn from_environment(kdir: &str) -> Result<Self> {
        let release = kernel_release(Path::new(kdir)).with_context(|| {
            format!(
                "KDIR={kdir} is not a kernel build directory (it has no utsrelease.h); \
                 name the kernel's build directory or install its headers"
            )
        })?;
        Ok(Self {
            kdir: path::absolute(kdir)?,
            release,
            route: match (directory("LUSTRE")?, directory("LUSTRE_MODULES")?) {
                (Some(_), Some(_)) => bail!("both LUSTRE and LUSTRE_MODULES are set; unset one"),
                (Some(tree), None) => Route::Tree(tree),
                (None, Some(directory)) => Route::Directory(directory),
                (None, None) => Route::Installed,
            },
            root: directory("LUSTRE_ROOT")?.unwrap_or_else(|| "/".into()),
            prefer_in_kernel_o2ib: match variable("O2IB").as_deref() {
                None => false,
                Some("in-kernel") => true,
                Some(other) => bail!("O2IB={other} is not known; set O2IB=in-kernel, or unset it"),
            },
            use_bindgen: variable("USE_BINDGEN").is_some_and(|value| value == "1"),
        })
    }

    /// Follows a link to a file, within the root.
    pub fn resolve(&self, link: &Path) -> PathBuf {
        const MAX_LINKS: usize = 40;

        let mut path = link.to_owned();
        for _ in 0..MAX_LINKS {
            let Ok(target) = fs::read_link(&path) else {
                break;
            };
            path = match target.strip_prefix("/") {
                Ok(relative) if path.starts_with(&self.root) => self.root.join(relative),
                _ => path.with_file_name(target),
            };
        }
        path
    }
}
