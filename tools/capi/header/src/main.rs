// SPDX-License-Identifier: MIT OR Apache-2.0

//! Prints `liblnet_sysfs.h`.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let capi = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let config = cbindgen::Config::from_file(capi.join("cbindgen.toml"))?;
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src(capi.join("src/lib.rs"));
    builder.generate()?.write(std::io::stdout());
    Ok(())
}
