// SPDX-License-Identifier: GPL-2.0

//! Reads the `object!` and `table!` declarations in `rust/`, and writes what follows from them.

mod abi;
mod declarations;
mod library;
mod metrics;
mod schema;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};
use declarations::Declarations;
use schema::Object;
use std::{fs, path::PathBuf};
use walkdir::WalkDir;

const NOTICE: &str = "Written by `make schema` from the tables in `rust/`. Do not edit.";

fn top() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The module's source files, in the order of their paths.
fn read_module() -> Result<Declarations> {
    let mut declarations = Declarations::default();
    for entry in WalkDir::new(top().join("rust")).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            declarations
                .read(&fs::read_to_string(&path)?)
                .with_context(|| path.display().to_string())?;
        }
    }
    Ok(declarations)
}

/// Each file's path from the top of the checkout, and its text.
fn outputs(objects: &[Object]) -> Result<Vec<(String, String)>> {
    let mut files = vec![
        (
            "tools/lnet-sysfs/src/model/generated/accessors.rs".into(),
            library::accessors(objects)?,
        ),
        (
            "tools/lnet-sysfs/src/model/generated/sections.rs".into(),
            library::sections(objects)?,
        ),
        (
            "tools/lnetstat/src/views/export/catalog/generated.rs".into(),
            metrics::catalog(objects)?,
        ),
        (
            "docs/reference/metrics.md".into(),
            metrics::manual(objects)?,
        ),
    ];
    let lnds: Vec<_> = schema::lnds(objects)
        .into_iter()
        .map(|(module, _)| module)
        .collect();
    for object in objects.iter().filter(|object| object.place.is_some()) {
        let name = object.name.replace('_', "-");
        files.push((
            format!("docs/ABI/sysfs-statistics-{name}"),
            abi::page(object, &lnds)?,
        ));
    }
    Ok(files)
}

fn main() -> Result<()> {
    for (path, text) in outputs(&schema::resolve(read_module()?)?)? {
        if fs::read_to_string(top().join(&path)).ok().as_ref() != Some(&text) {
            fs::write(top().join(&path), text).with_context(|| path.clone())?;
            println!("wrote {path}");
        }
    }
    Ok(())
}
