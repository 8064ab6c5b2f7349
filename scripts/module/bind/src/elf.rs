// SPDX-License-Identifier: GPL-2.0

//! A kernel module's file, or its debug file.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, Result};
use object::{Object, ObjectSection, ObjectSymbol};

/// How a module's file name may end.
pub const SUFFIXES: [&str; 4] = [".ko", ".ko.xz", ".ko.zst", ".ko.gz"];

pub struct Elf {
    pub path: PathBuf,
    /// Decompressed.
    pub data: Vec<u8>,
    /// Empty if it has none.
    pub build_id: String,
    pub has_dwarf: bool,
    /// The size of each symbol that it defines.
    pub symbols: HashMap<String, u64>,
    modinfo: String,
}

impl Elf {
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(path).map_err(|error| {
            let path = path.display();
            anyhow!("cannot read {path} ({error}); build or install it again")
        })
    }

    fn parse(path: &Path) -> Result<Self> {
        let data = decompress(path)?;
        let file = object::File::parse(&*data)?;
        let section = |name| {
            file.section_by_name(name)
                .and_then(|found| found.data().ok())
        };
        let build_id = file.build_id()?.unwrap_or_default();
        let build_id: Vec<_> = build_id.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self {
            path: path.to_owned(),
            build_id: build_id.concat(),
            has_dwarf: section(".debug_info").is_some_and(|info| !info.is_empty()),
            symbols: (file.symbols().filter(|symbol| !symbol.is_undefined()))
                .map(|symbol| Ok((symbol.name()?.to_owned(), symbol.size())))
                .collect::<Result<_>>()?,
            modinfo: String::from_utf8_lossy(section(".modinfo").unwrap_or_default()).into_owned(),
            data,
        })
    }

    fn after(&self, prefix: &str) -> Option<&str> {
        (self.modinfo.split('\0')).find_map(|entry| entry.strip_prefix(prefix))
    }

    pub fn modinfo(&self, key: &str) -> Option<&str> {
        self.after(&format!("{key}="))
    }

    /// Whether it has the parameter, and does not describe it as deprecated.
    pub fn heeds(&self, parameter: &str) -> bool {
        let description = self.after(&format!("parm={parameter}:"));
        description.is_some_and(|text| !text.to_lowercase().contains("deprecated"))
    }

    /// The release of the kernel that it was built for.
    pub fn release(&self) -> Option<&str> {
        self.modinfo("vermagic")?.split(' ').next()
    }
}

fn decompress(path: &Path) -> Result<Vec<u8>> {
    let stored = fs::read(path)?;
    let mut data = Vec::new();
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("xz") => lzma_rs::xz_decompress(&mut &*stored, &mut data)?,
        Some("zst") => {
            _ = ruzstd::decoding::StreamingDecoder::new(&*stored)?.read_to_end(&mut data)?
        }
        Some("gz") => _ = flate2::read::GzDecoder::new(&*stored).read_to_end(&mut data)?,
        _ => return Ok(stored),
    }
    Ok(data)
}
