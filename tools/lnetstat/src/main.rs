// SPDX-License-Identifier: MIT OR Apache-2.0

//! Only what depends on how `lnetstat` is linked. The rest is a library, so that the static
//! binary and the packages' link it again without compiling it again.

mod static_libc;

fn main() -> std::process::ExitCode {
    static_libc::avoid_shared_objects();
    lnetstat::run()
}
