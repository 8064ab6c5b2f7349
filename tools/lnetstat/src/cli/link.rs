// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a call through a link named `lnetctl` does.
//!
//! The stock `lnetctl` runs whatever it can, so its layout, order and statuses are the installed
//! release's. We step in for our own options, for users that it would refuse, to close connections, and
//! where it would harm the node.

mod request;

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use lnet_sysfs::{Error, Filter, Nid, Release, Source, layout, stock};

use self::request::Request;
use crate::views::lnetctl::peer::{delete, netlink_layout};

/// The shell's statuses for a command that cannot be run, and for one that is not found.
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Options of ours that the stock `lnetctl` would answer with its help and a status of 0.
const OUR_OPTIONS: [&str; 18] = [
    "--json",
    "--lnd",
    "--conn",
    "--prim",
    "-k",
    "--root",
    "--source",
    "--from",
    "--at",
    "--until",
    "--max-memory",
    "--table",
    "--sort",
    "--reverse",
    "--names",
    "--interval",
    "--count",
    "--timeout",
];

/// The status if the command has been dealt with, and `None` if it is `lnetstat`'s to run.
pub fn run() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    if !Path::new(&arguments.next()?).ends_with("lnetctl") {
        return None;
    }
    let mut arguments: Vec<OsString> = arguments.collect();
    let words: Vec<&str> = arguments
        .iter()
        .map(|word| word.to_str().unwrap_or(""))
        .collect();
    let (stock, has_module) = (stock::command(), Source::new().has_module());
    let stock_cannot = stock.is_none() || has_module && !rustix::process::geteuid().is_root();
    match words[..] {
        ["statistics", ..] | ["peer", "del", "connection", ..] => return None,
        [
            object @ ("stats" | "net" | "route" | "routing" | "peer"),
            "show",
            ref options @ ..,
        ]
        | [object @ "peer", "list", ref options @ ..] => {
            if stock_cannot || options.iter().any(|option| is_ours(object, option)) {
                return None;
            }
        }
        ["stats", "reset", ..] | ["peer", "del", ..] if stock_cannot => return None,
        // The stock one would zero the count of messages in use too.
        ["stats", "reset"] if has_module && is_configured() => return None,
        ["peer", "del", ..] if !has_module => {
            crate::warn("the lnet_sysfs module is not loaded, so connections stay open")
        }
        _ => {}
    }
    let outcome = match Request::parse(&words) {
        Some(Request::Delete {
            primary,
            nids,
            force,
        }) if has_module => delete_peer(&primary, nids.as_deref(), force),
        Some(Request::ShowPeers { nid, level }) => {
            netlink_layout::show(nid.as_deref(), Some(level))
        }
        Some(Request::ListPeers) => netlink_layout::show(None, None),
        Some(Request::ShowNets { net, level }) if level >= layout::EVERYTHING && is_2_16() => {
            crate::warn(
                "udsp info is left out, as 2.16 may sleep under its net lock for it; lnetstat net show -v 4 has it",
            );
            let net = net.into_iter().flat_map(|net| ["--net".into(), net.into()]);
            arguments = ["net", "show", "-v", "3"]
                .map(OsString::from)
                .into_iter()
                .chain(net)
                .collect();
            None
        }
        _ => None,
    };
    Some(outcome.map_or_else(|| exec(stock, &arguments), crate::status_of))
}

fn is_ours(object: &str, option: &str) -> bool {
    OUR_OPTIONS.iter().any(|ours| option.starts_with(ours))
        || (object == "peer" && option.starts_with("--net"))
}

fn is_configured() -> bool {
    Source::new()
        .sample(&Filter::local())
        .is_ok_and(|sample| sample.configured())
}

fn is_2_16() -> bool {
    Source::new()
        .release()
        .is_ok_and(|release| release == Release::V2_16)
}

/// `None` if nothing was deleted. The stock `lnetctl` then refuses too, in its own words.
fn delete_peer(primary: &str, nids: Option<&str>, force: bool) -> Option<anyhow::Result<ExitCode>> {
    let primary = Nid::resolve(primary).ok()?;
    let nids = nids.map_or(Ok(Vec::new()), Nid::resolve_list).ok()?;
    let before = delete::sample_of(primary);
    let outcome = Source::new().delete_peer(primary, &nids, force);
    match outcome {
        Ok(_) | Err(Error::NotClosed { .. }) => {}
        Err(Error::ForeignNid { nid, .. }) if nids.len() > 1 => {
            crate::warn(format_args!(
                "{nid} is not the peer's, so the connections to the other NIDs stay open"
            ));
            return None;
        }
        Err(_) => return None,
    }
    // To the stock one it is no failure that LNet keeps a locked primary NID, or that connections stay.
    if let Err(complaint) = delete::report(before, primary, &nids, outcome) {
        crate::warn(complaint);
    }
    Some(Ok(ExitCode::SUCCESS))
}

fn exec(stock: Option<Command>, arguments: &[OsString]) -> ExitCode {
    let Some(mut stock) = stock else {
        crate::warn("that command is for the stock lnetctl, which is not on the PATH");
        return NOT_FOUND.into();
    };
    let error = stock.args(arguments).exec();
    crate::warn(format_args!("{:?}: {error}", stock.get_program()));
    CANNOT_RUN.into()
}
