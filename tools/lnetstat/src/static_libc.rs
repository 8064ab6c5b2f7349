// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps a statically linked `lnetstat` from loading the shared objects of another glibc.

/// Looks hosts up only in those of the system's ways that glibc has built in. Any other would be
/// loaded from the system, and can crash a program from another release.
#[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
#[allow(
    unsafe_code,
    reason = "glibc has this setting, and std has no wrapper for it"
)]
pub fn avoid_shared_objects() {
    use std::ffi::{CStr, c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }

    let settings = std::fs::read_to_string("/etc/nsswitch.conf").unwrap_or_default();
    let hosts = settings
        .lines()
        .find_map(|line| line.split('#').next()?.strip_prefix("hosts:"));
    let uses_dns = |ways: &str| {
        ways.split_whitespace()
            .any(|way| way == "dns" || way == "resolve")
    };
    let services: &CStr = if hosts.is_none_or(uses_dns) {
        c"files dns"
    } else {
        c"files"
    };
    // SAFETY: Both strings end in NUL and live for ever, and no other thread exists yet.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), services.as_ptr()) };
}

#[cfg(not(all(target_env = "gnu", target_feature = "crt-static")))]
pub fn avoid_shared_objects() {}
