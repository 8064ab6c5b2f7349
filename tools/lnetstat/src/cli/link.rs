// SPDX-License-Identifier: MIT OR Apache-2.0

//! Passes commands on to the stock `lnetctl` when called through a link of that name.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::ExitCode;

use lnet_sysfs::{Source, stock};

/// The shell's statuses for a command that cannot be run, and for one that is not found.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Options of ours that the stock `lnetctl` would answer with its help and a status of 0.
const OUR_OPTIONS: [&str; 8] = [
    "--json", "--lnd", "--conn", "--prim", "-k", "--root", "--source", "--from",
];

/// Executes the stock `lnetctl` if the command is for it. Returns a status if that fails, and
/// `None` if the command is ours.
pub fn exec_stock_lnetctl() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    if !Path::new(&arguments.next()?).ends_with("lnetctl") {
        return None;
    }
    let arguments: Vec<OsString> = arguments.collect();
    let words: Vec<&str> = arguments
        .iter()
        .map(|word| word.to_str().unwrap_or(""))
        .collect();
    let stock = stock::command();
    match (
        words.as_slice(),
        Source::new().has_module() || stock.is_none(),
    ) {
        (["statistics", ..] | ["peer", "del", "connection", ..], _) => return None,
        (["stats" | "net" | "routing" | "peer", "show", ..], true) => return None,
        (["stats", "reset", ..] | ["peer", "del", ..], true) => return None,
        // Without the module, scripts get exactly what they got before the link was there.
        (
            [
                object @ ("stats" | "net" | "routing" | "peer"),
                "show",
                options @ ..,
            ],
            false,
        ) => {
            if options.iter().any(|option| is_ours(object, option)) {
                return None;
            }
        }
        (["peer", "del", ..], false) => {
            crate::warn("the lnet_sysfs module is not loaded, so connections stay open")
        }
        _ => {}
    }
    let Some(mut stock) = stock else {
        crate::warn("that command is for the stock lnetctl, which is not on the PATH");
        return Some(NOT_FOUND.into());
    };
    let error = stock.args(&arguments).exec();
    crate::warn(format_args!("{:?}: {error}", stock.get_program()));
    Some(CANNOT_RUN.into())
}

fn is_ours(object: &str, option: &str) -> bool {
    OUR_OPTIONS.iter().any(|ours| option.starts_with(ours))
        || (object == "peer" && option.starts_with("--net"))
}
