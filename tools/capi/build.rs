// SPDX-License-Identifier: MIT OR Apache-2.0

//! Gives the shared library its soname.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,liblnet_sysfs.so.0");
}
