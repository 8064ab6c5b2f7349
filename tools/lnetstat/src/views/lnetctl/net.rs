// SPDX-License-Identifier: MIT OR Apache-2.0

//! `net show`.

use anyhow::bail;
use clap::{Args, Subcommand};
use lnet_sysfs::{Net, Ni, Object, Role, Value, layout};

use crate::sources::input::Input;
use crate::views::lnetctl::printer::Printer;
use crate::views::lnetctl::show::{self, Presentation, Verbosity};
use crate::views::table::{Row, row};
use lnet_diagnosis::model::levels::has_failed;

#[derive(Subcommand)]
pub enum Command {
    /// Show local nets and their interfaces
    ///
    /// Level 1 adds traffic and tunables; 2, message types and health; 4, selection policy and
    /// the credits in use.
    Show(Show),
}

#[derive(Args)]
pub struct Show {
    /// Only this net, such as o2ib1
    #[arg(short, long)]
    net: Option<String>,
    #[command(flatten)]
    verbosity: Verbosity,
    #[command(flatten)]
    presentation: Presentation,
}

impl Command {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let Self::Show(Show {
            net,
            verbosity: Verbosity { level },
            presentation,
        }) = self;
        let net: Option<Net> = net.map(|net| net.parse()).transpose()?;
        let mut sample = show::local_sample(input)?;
        let mut nis = std::mem::take(&mut sample.nis);
        if let Some(net) = net {
            nis.retain(|ni| ni.nid.net() == net);
            if nis.is_empty() {
                bail!("this node has no net {net}");
            }
        }
        // Scripts know that the stock lnetctl prints lo first.
        nis.sort_by_key(|ni| !ni.nid.is_loopback());

        let listing = &presentation.listing;
        if presentation.is_table() {
            return listing.print(HEADINGS, nis.iter().map(row_of).collect(), &sample.warnings);
        }
        let names = listing.names.of(nis.iter().map(|ni| ni.nid));
        let mut ni_printer = Printer::at_level(layout::sections(Object::Ni), Role::File, level);
        let mut cpt_printer = Printer::whole(Object::NiCpt);
        let mut output = listing.format.document();
        output.begin_list(&output.key("net"));
        for net in nis.chunk_by(|a, b| a.nid.net() == b.nid.net()) {
            output.begin_item()?;
            output.text(&output.key("net type"), net[0].nid.net());
            output.begin_list(&output.key("local NI(s)"));
            for ni in net {
                output.begin_item()?;
                ni_printer.print(&mut output, ni);
                if let Some(host) = names.host(ni.nid) {
                    output.text(&output.key("host"), host);
                }
                let shares = sample.cpts_of(ni.nid);
                if level >= layout::EVERYTHING && !shares.is_empty() {
                    output.begin_list(&output.key("CPT credits"));
                    for share in shares {
                        output.begin_item()?;
                        output.value(&output.key("cpt"), Value::Unsigned(share.cpt));
                        cpt_printer.print(&mut output, share);
                        output.end();
                    }
                    output.end();
                }
                output.end();
            }
            output.end();
            output.end();
        }
        show::finish(output, &sample)
    }
}

const HEADINGS: &str = "NID INTERFACE STATUS SENT RECEIVED DROPPED CREDITS HEALTH";

/// The loopback NI has no credits and no health.
fn row_of(ni: &Ni) -> Row {
    let is_real = !ni.nid.is_loopback();
    row![
        ni.nid,
        ni.interface().filter(|name| !name.is_empty()),
        has_failed(ni)
            .map(|has_failed| if has_failed { "down" } else { "up" })
            .or(ni.status()),
        ni.send_count(),
        ni.recv_count(),
        ni.drop_count(),
        ni.available_tx_credits().filter(|_| is_real),
        ni.health_value().filter(|_| is_real),
    ]
}
