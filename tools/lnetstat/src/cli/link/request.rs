// SPDX-License-Identifier: MIT OR Apache-2.0

//! The commands of the stock `lnetctl` that the link may have to step in for, with the stock options.

use clap::{Parser, Subcommand};

use crate::views::lnetctl::show::Verbosity;

#[derive(Debug, PartialEq, Eq)]
pub enum Request {
    Delete {
        primary: String,
        nids: Option<String>,
        force: bool,
    },
    ShowPeers {
        nid: Option<String>,
        level: u32,
    },
    ListPeers,
    ShowNets {
        net: Option<String>,
        level: u32,
    },
}

#[derive(Parser)]
#[command(
    no_binary_name = true,
    infer_long_args = true,
    args_override_self = true,
    disable_help_flag = true
)]
enum Object {
    #[command(subcommand)]
    Peer(Peer),
    #[command(subcommand)]
    Net(Net),
}

#[derive(Subcommand)]
enum Peer {
    Del {
        #[arg(short = 'k', long = "prim_nid", alias = "prim-nid")]
        primary: String,
        #[arg(short, long = "nid")]
        nids: Option<String>,
        #[arg(short, long)]
        force: bool,
    },
    Show {
        #[arg(short, long)]
        nid: Option<String>,
        #[command(flatten)]
        verbosity: Verbosity,
    },
    List,
}

#[derive(Subcommand)]
enum Net {
    Show {
        #[arg(short, long)]
        net: Option<String>,
        #[command(flatten)]
        verbosity: Verbosity,
    },
}

impl Request {
    pub fn parse(words: &[&str]) -> Option<Self> {
        Some(match Object::try_parse_from(words).ok()? {
            Object::Peer(Peer::Del {
                primary,
                nids,
                force,
            }) => Self::Delete {
                primary,
                nids,
                force,
            },
            Object::Peer(Peer::Show { nid, verbosity }) => Self::ShowPeers {
                nid,
                level: verbosity.level,
            },
            Object::Peer(Peer::List) => Self::ListPeers,
            Object::Net(Net::Show { net, verbosity }) => Self::ShowNets {
                net,
                level: verbosity.level,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stock_spellings_are_recognised_and_nothing_else() {
        let parse = |line: &str| Request::parse(&line.split(' ').collect::<Vec<_>>());
        let show = |nid: Option<&str>, level| {
            Some(Request::ShowPeers {
                nid: nid.map(String::from),
                level,
            })
        };
        assert_eq!(parse("peer show"), show(None, 0));
        assert_eq!(parse("peer show -v"), show(None, 1));
        assert_eq!(
            parse("peer show --verb 4 --nid 1@gni"),
            show(Some("1@gni"), 4)
        );
        assert_eq!(parse("peer show -v --nid=1@gni"), show(Some("1@gni"), 1));
        assert_eq!(
            parse("peer del --prim 1@gni -f"),
            Some(Request::Delete {
                primary: "1@gni".into(),
                nids: None,
                force: true
            })
        );
        assert_eq!(
            [
                parse("peer show --help"),
                parse("peer del --nid 1@gni"),
                parse("net add")
            ],
            [None, None, None]
        );
    }
}
