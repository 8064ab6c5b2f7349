// SPDX-License-Identifier: MIT OR Apache-2.0

//! Lustre's own `lnetctl`, the source where the module is not loaded.

mod listing;
mod peers;
mod program;
mod records;
mod yaml;

use std::path::Path;

pub use listing::parse_listing;
pub use program::command;
pub(crate) use program::run;
pub use records::parse;

use crate::sources::source::why_no_tree;
use crate::{Error, Filter, Object, Record, Result};

const MISSING: &str = "so this is from the stock lnetctl: \
                       no LND peers, connections, events or NI credits in use";

/// Gives `visit` each record that `filter` selects, and returns the warnings.
pub(crate) fn read(filter: &Filter, visit: &mut dyn FnMut(&Record)) -> Result<Vec<String>> {
    let mut warnings = vec![match why_no_tree() {
        Some(Error::NoLnet) => return Err(Error::NoLnet),
        Some(reason) => format!("{reason}, {MISSING}"),
        None => format!("the lnet_sysfs module is not loaded, {MISSING}"),
    }];
    let mut visit = |record: &Record| {
        let on_net = || {
            record
                .nid("peer_nid")
                .is_none_or(|nid| filter.wants_net_of(nid))
        };
        if filter.wants(record.schema().object()) && on_net() {
            visit(record);
        }
    };
    // `stats show` works on every release, and tells whether LNet is up and we are privileged.
    let statistics = match run(&["stats", "show"]) {
        Ok(statistics) => statistics,
        Err(Error::NotConfigured) => {
            visit(&node(false, Some(false)));
            return Ok(warnings);
        }
        Err(_) if !Path::new("/sys/module/lnet").exists() => {
            return Err(Error::NoSource("neither is LNet".into()));
        }
        Err(error) => return Err(why_no_tree().unwrap_or(Error::NoSource(error.to_string()))),
    };
    let has_routes = filter.local.then(|| routes(&mut visit, &mut warnings));
    visit(&node(true, has_routes.flatten()));
    if filter.wants(Object::Counters) {
        // In the tree, whether the node routes is among the counters.
        let documents = [
            statistics,
            run(&["routing", "show"])?,
            run(&["net", "show", "-v", "4"])?,
        ];
        warnings.extend(parse(
            &documents.each_ref().map(String::as_str),
            &mut visit,
        )?);
    }
    if filter.peers {
        warnings.extend(match filter.peer {
            Some(nid) => peers::one(nid, &mut visit)?,
            None => peers::all(&mut visit)?,
        });
    }
    Ok(warnings)
}

/// Says whether there are any, if they could be read.
fn routes(visit: &mut dyn FnMut(&Record), warnings: &mut Vec<String>) -> Option<bool> {
    let mut has_routes = false;
    let read = run(&["route", "show", "-v"]).and_then(|document| {
        parse(&[&document], &mut |route| {
            has_routes = true;
            visit(route);
        })
    });
    match read {
        Ok(problems) => {
            let is_whole = problems.is_empty();
            warnings.extend(problems);
            is_whole.then_some(has_routes)
        }
        Err(error) => {
            warnings.push(format!("the routes could not be read: {error}"));
            None
        }
    }
}

fn node(configured: bool, has_routes: Option<bool>) -> Record {
    let node = Record::builder("node", "lnet").gauge("configured", configured.into());
    match has_routes {
        Some(has_routes) => node.gauge("has_routes", has_routes.into()).build(),
        None => node.build(),
    }
}
