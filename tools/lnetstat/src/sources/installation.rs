// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads what the kernel and kmod say of our module and of Lustre's.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SYS_MODULE: &str = "/sys/module";
/// An ELF note's three words, and its owner, "GNU".
const NOTE_HEADER_LENGTH: usize = 16;

pub struct Node {
    pub kernel: String,
    pub loaded: Option<Loaded>,
    /// The `lnet_sysfs` that `modprobe` would load.
    pub installed: io::Result<Option<Installed>>,
    pub is_blacklisted: bool,
    pub needs_signature: bool,
    pub lnet: Option<LustreModule>,
    pub lnds: [(&'static str, Option<LustreModule>); 2],
}

/// The `lnet_sysfs` in the kernel.
pub struct Loaded {
    /// `None` if it cannot be read.
    pub version: Option<String>,
    pub hooks_are_off: bool,
}

pub struct Installed {
    /// The build IDs of the Lustre modules that it was made for.
    pub lustre_builds: Vec<String>,
    pub is_signed: bool,
}

/// One that is loaded.
pub struct LustreModule {
    pub build_id: Option<String>,
    /// Its `statistics/updates`, which is missing unless we are attached.
    pub updates: io::Result<String>,
}

impl Node {
    pub fn read() -> Self {
        let configuration = run("modprobe", &["--showconfig"]).ok().flatten();
        let lockdown = line("/sys/kernel/security/lockdown");
        let sig_enforce = line("/sys/module/module/parameters/sig_enforce");
        // 2.16 gives it this name unless it was built for an external OFED.
        let o2ib = lustre_module("ko2iblnd").or_else(|| lustre_module("in_kernel_ko2iblnd"));
        Self {
            kernel: rustix::system::uname().release().to_string_lossy().into(),
            loaded: live("lnet_sysfs").map(|directory| Loaded {
                version: line(directory.join("version")).ok(),
                hooks_are_off: line(directory.join("parameters/hooks")).is_ok_and(|on| on == "N"),
            }),
            installed: installed(),
            is_blacklisted: configuration
                .is_some_and(|text| text.lines().any(|line| line == "blacklist lnet_sysfs")),
            needs_signature: lockdown.is_ok_and(|modes| !modes.contains("[none]"))
                || sig_enforce.is_ok_and(|on| on == "Y"),
            lnet: lustre_module("lnet"),
            lnds: [("ko2iblnd", o2ib), ("ksocklnd", lustre_module("ksocklnd"))],
        }
    }
}

/// The release, and where it was read. LNet's own modules do not carry it, so a router has only
/// that of its tools.
pub fn lustre_release() -> (String, &'static str) {
    const RUNNING: &str = "/sys/fs/lustre/version";
    if let Ok(release) = line(RUNNING) {
        return (release, RUNNING);
    }
    let printed = run("lctl", &["--version"]).ok().flatten();
    match printed.as_ref().and_then(|text| text.strip_prefix("lctl ")) {
        Some(release) => (release.trim().into(), "lctl --version"),
        None => ("unknown".into(), "neither obdclass nor lctl is there"),
    }
}

fn line(path: impl AsRef<Path>) -> io::Result<String> {
    Ok(fs::read_to_string(path)?.trim_end().into())
}

/// The directory of a module that has finished loading.
fn live(name: &str) -> Option<PathBuf> {
    let directory = Path::new(SYS_MODULE).join(name);
    (line(directory.join("initstate")).ok()? == "live").then_some(directory)
}

fn lustre_module(name: &str) -> Option<LustreModule> {
    let directory = live(name)?;
    let note = fs::read(directory.join("notes/.note.gnu.build-id")).ok();
    let id = note
        .as_ref()
        .and_then(|note| note.get(NOTE_HEADER_LENGTH..));
    let hex = |byte: &u8| format!("{byte:02x}");
    Some(LustreModule {
        build_id: id.map(|id| id.iter().map(hex).collect()),
        updates: line(directory.join("statistics/updates")),
    })
}

fn installed() -> io::Result<Option<Installed>> {
    Ok(run("modinfo", &["lnet_sysfs"])?.map(|text| {
        let values = |key| text.lines().filter_map(move |line| line.strip_prefix(key));
        Installed {
            lustre_builds: values("lustre_build:").map(|id| id.trim().into()).collect(),
            is_signed: values("sig_id:").next().is_some(),
        }
    }))
}

/// What a program printed, or `None` if it failed. A user's `PATH` may lack the administrator's.
fn run(program: &str, arguments: &[&str]) -> io::Result<Option<String>> {
    let mut path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin".into());
    path.push(":/usr/sbin:/sbin");
    let output = (Command::new(program).args(arguments).env("PATH", path)).output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(output.status.success().then(|| text.into()))
}
