// SPDX-License-Identifier: MIT OR Apache-2.0

//! `ping`.

use std::thread;

use anyhow::{anyhow, ensure};
use clap::Args;
use lnet_sysfs::stock::Pinged;
use lnet_sysfs::{Nid, NidSet, Sample};

use crate::sources::input::Input;
use crate::views::lnetctl::show::{self, Listing};
use crate::views::table::row;
use lnet_diagnosis::model::routes;

const AT_ONCE: usize = 16;

#[derive(Args)]
pub struct Ping {
    /// Whom to ping: up to 128 NIDs, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(required = true, value_name = "NIDS")]
    targets: Vec<String>,
    /// Only from these local NIDs
    #[arg(short, long, value_name = "NIDS")]
    local: Option<String>,
    #[command(flatten)]
    listing: Listing,
}

impl Ping {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let targets = Nid::resolve_list(&self.targets.join(" "))?;
        let locals = self.local.as_deref().map(NidSet::resolve).transpose()?;
        let mut table = self.listing.table("PEER LOCAL RESULT DETAIL")?;
        let (source, sample) = (input.this_machine()?, show::local_sample(input)?);
        let mut paths = Vec::new();
        for target in targets {
            let mut sources = sources_for(target, &sample);
            sources.retain(|nid| locals.as_ref().is_none_or(|set| set.contains(*nid)));
            let which = if locals.is_some() {
                "none of those NIs"
            } else {
                "no NI and no route"
            };
            ensure!(!sources.is_empty(), "{which} leads to {target}");
            paths.extend(sources.into_iter().map(|local| (target, local)));
        }
        let (mut rows, mut failures) = (Vec::new(), 0);
        for paths in paths.chunks(AT_ONCE) {
            let outcomes: Vec<_> = thread::scope(|scope| {
                let source = &source;
                let pings: Vec<_> = paths
                    .iter()
                    .map(|&(target, local)| scope.spawn(move || source.ping(target, local)))
                    .collect();
                pings
                    .into_iter()
                    .map(thread::ScopedJoinHandle::join)
                    .collect()
            });
            for (&(target, local), outcome) in paths.iter().zip(outcomes) {
                rows.push(
                    match outcome.map_err(|_| anyhow!("a ping's thread failed"))?? {
                        Pinged::Answer(nids) => {
                            row![
                                target,
                                local,
                                "ok",
                                nids.iter()
                                    .map(Nid::to_string)
                                    .collect::<Vec<_>>()
                                    .join(",")
                            ]
                        }
                        Pinged::Failure(why) => {
                            failures += 1;
                            row![target, local, "failed", why]
                        }
                    },
                );
            }
        }
        table.print(rows)?;
        ensure!(failures == 0, "{failures} of {} pings failed", paths.len());
        Ok(())
    }
}

/// The NIs on the target's net, or on the nets of its gateways.
fn sources_for(target: Nid, sample: &Sample) -> Vec<Nid> {
    let gateways = routes::of(sample)
        .into_iter()
        .filter(|route| route.net == target.net());
    let nets: Vec<_> = gateways
        .map(|route| route.gateway.net())
        .chain([target.net()])
        .collect();
    sample
        .nis
        .iter()
        .map(|ni| ni.nid)
        .filter(|nid| nets.contains(&nid.net()))
        .collect()
}
