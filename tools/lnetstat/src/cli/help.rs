// SPDX-License-Identifier: MIT OR Apache-2.0

//! Keeps the global options out of the help of the commands that have no use for them.

use clap::{Arg, Command};

const ALL: &[&str] = &[
    "root",
    "source",
    "from",
    "at",
    "until",
    "max_memory",
    "timeout",
];

/// Each command with the global options that it does not accept, or ignores.
const UNACCEPTED: &[(&[&str], &[&str])] = &[
    (&["stats", "reset"], ALL),
    (&["peer", "del", "connection"], ALL),
    (
        &["peer", "del"],
        &["root", "source", "from", "at", "until", "max_memory"],
    ),
    (&["lnd", "show"], &["timeout"]),
    (&["lnd"], &["timeout"]),
    (&["queues", "show"], &["timeout"]),
    (&["queues"], &["timeout"]),
    (&["events"], &["root", "timeout"]),
    (
        &["which_nid"],
        &["root", "source", "from", "at", "until", "max_memory"],
    ),
    (
        &["ping"],
        &["root", "source", "from", "at", "until", "max_memory"],
    ),
    (&["record"], &["from", "at", "until", "max_memory"]),
    (&["describe"], &["root", "source", "timeout"]),
    (&["bundle"], &["root", "source", "timeout"]),
    (&["fleet", "doctor"], &["root", "source"]),
    (&["fleet", "report"], &["root", "source"]),
    (
        &["version"],
        &["root", "from", "at", "until", "max_memory", "timeout"],
    ),
    (&["generate"], ALL),
];

/// They are still parsed, so that the command can say why it refuses one.
pub fn hide_unaccepted(mut root: Command) -> Command {
    let globals: Vec<Arg> = root
        .get_arguments()
        .filter(|option| option.is_global_set())
        .cloned()
        .collect();
    for (path, ids) in UNACCEPTED {
        let command = path
            .iter()
            .try_fold(&mut root, |parent, name| parent.find_subcommand_mut(name));
        // clap gives a subcommand only those global options that it does not have yet.
        let hidden = globals
            .iter()
            .filter(|option| ids.contains(&option.get_id().as_str()));
        if let Some(command) = command {
            *command = std::mem::take(command).args(hidden.map(|option| option.clone().hide(true)));
        }
    }
    root
}
