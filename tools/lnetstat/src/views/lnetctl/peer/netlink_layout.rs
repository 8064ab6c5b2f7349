// SPDX-License-Identifier: MIT OR Apache-2.0

//! `peer show` and `peer list` as the stock `lnetctl` prints them from 2.16 on, for answers so long that
//! asking LNet over netlink could crash the node.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::ExitCode;

use lnet_sysfs::layout::{self, Form, Section};
use lnet_sysfs::{Error, Filter, Nid, Object, Record, Release, Source, Type, Value};

/// What netlink's smallest buffer has for peers, after the table of keys.
const ROOM: usize = 2400;
/// The most that a peer takes of it, and that each of its NIs does at each level.
const PEER_BYTES: usize = 100;
const NI_BYTES: [usize; 5] = [72, 340, 600, 600, 1000];

/// `None` where the stock one is safe, or has an error to report. Without a level it is `peer list`.
pub fn show(nid: Option<&str>, level: Option<u32>) -> Option<anyhow::Result<ExitCode>> {
    match Source::new().release() {
        Ok(release) if release >= Release::V2_16 => {}
        // In these cases it gets no list.
        Ok(_) | Err(Error::NotConfigured | Error::NoLnet | Error::NotPermitted(_)) => return None,
        // The stock one would hang, and then ask all the same.
        Err(error @ Error::NoAnswer(_)) => return Some(Err(error.into())),
        Err(error) => {
            return Some(Err(anyhow::Error::new(error).context(
                "the stock command can crash some releases, and this one is not known; lnetstat peer show is safe",
            )));
        }
    }
    let filter = Filter {
        peers: true,
        peer: nid.map(Nid::resolve).transpose().ok()?,
        ..Filter::default()
    };
    let nis = match in_lnets_order(&filter) {
        Ok(nis) => nis,
        Err(error) => return Some(Err(error.into())),
    };
    let peers: Vec<_> = nis
        .chunk_by(|a, b| a.text("primary_nid") == b.text("primary_nid"))
        .collect();
    let level = level.map(|level| level.min(layout::EVERYTHING));
    if peers.len() * PEER_BYTES + nis.len() * NI_BYTES[level.unwrap_or(0) as usize] <= ROOM {
        return None;
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = match level {
        Some(level) => write_peers(&mut out, &peers, level),
        None => write_list(&mut out, &peers),
    };
    Some(
        written
            .and_then(|()| out.flush())
            .map(|()| ExitCode::SUCCESS)
            .map_err(Into::into),
    )
}

/// Only the ioctls have that order, and only the module has the latencies and every long NID.
fn in_lnets_order(filter: &Filter) -> lnet_sysfs::Result<Vec<Record>> {
    let mut nis = Vec::new();
    let mut warnings = Source::ioctls()
        .stream(filter, |ni| nis.push(ni.clone()))?
        .warnings;
    if Source::new().has_module() {
        let places: HashMap<_, _> = nis
            .iter()
            .enumerate()
            .map(|(place, ni)| (ni.nid("peer_nid"), place))
            .collect();
        let place = |nid| places.get(&Some(nid)).copied().unwrap_or(usize::MAX);
        let mut sample = Source::new().sample(filter)?;
        sample
            .peer_nis
            .sort_by_cached_key(|ni| (place(ni.primary), ni.primary, place(ni.nid)));
        nis = sample.peer_nis.into_iter().map(|ni| ni.record).collect();
        warnings = sample.warnings;
    } else if !warnings.is_empty() {
        // The first only names the source.
        warnings.remove(0);
    }
    warnings.iter().for_each(crate::warn);
    Ok(nis)
}

fn write_list(out: &mut impl Write, peers: &[&[Record]]) -> io::Result<()> {
    writeln!(out, "peer list:")?;
    let mut primaries = peers.iter().filter_map(|peer| peer[0].nid("primary_nid"));
    primaries.try_for_each(|nid| writeln!(out, "-     nid: {nid}"))
}

fn write_peers(out: &mut impl Write, peers: &[&[Record]], level: u32) -> io::Result<()> {
    writeln!(out, "peer:")?;
    for peer in peers {
        writeln!(
            out,
            "-     primary nid: {}",
            peer[0].text("primary_nid").unwrap_or_default()
        )?;
        write_fields(out, &peer[0], layout::PEER, level, 6)?;
        writeln!(out, "      peer ni:")?;
        for ni in *peer {
            writeln!(
                out,
                "      -     nid: {}",
                ni.text("peer_nid").unwrap_or_default()
            )?;
            write_fields(out, ni, layout::sections(Object::PeerNi), level, 12)?;
        }
    }
    Ok(())
}

fn write_fields(
    out: &mut impl Write,
    record: &Record,
    sections: &[Section],
    level: u32,
    margin: usize,
) -> io::Result<()> {
    // The fields that the stock one lacks are at the last level, without a title.
    let is_stock =
        |section: &&Section| section.title.is_some() || section.level < layout::EVERYTHING;
    for section in sections
        .iter()
        .filter(is_stock)
        .filter(|section| section.level <= level)
    {
        let mut indent = margin;
        let values = section
            .entries
            .iter()
            .filter_map(|entry| Some((entry, record.get(entry.field)?)));
        for (entry, value) in values {
            if let Some(title) = section.title.filter(|_| indent == margin) {
                writeln!(out, "{:indent$}{title}:", "")?;
                indent += 6;
            }
            let key = entry.key;
            match (entry.form, value) {
                (Form::Flag, _) => {
                    writeln!(out, "{:indent$}{key}: {}", "", value.number() != Some(0))?
                }
                (Form::Nids, Value::Text("")) => {}
                (Form::Nids, Value::Text(nids)) => {
                    writeln!(out, "{:indent$}{key}:", "")?;
                    for (index, nid) in nids.split(' ').enumerate() {
                        writeln!(out, "{:indent$}      NID-{index}: {nid}", "")?;
                    }
                }
                // Netlink carries credits as unsigned.
                (_, Value::Signed(number))
                    if entry.ty == Type::Signed && key.ends_with("credits") =>
                {
                    writeln!(out, "{:indent$}{key}: {}", "", number as u32)?;
                }
                _ => writeln!(out, "{:indent$}{key}: {value}", "")?,
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_that_of_each_release_that_uses_netlink() {
        for release in ["2.16.1", "2.17.0", "master"] {
            let path = format!(
                "{}/../lnet-sysfs/tests/stock/{release}.yaml",
                env!("CARGO_MANIFEST_DIR")
            );
            let all = std::fs::read_to_string(path).unwrap();
            let stock = &all[all.find("\npeer:\n").unwrap() + 1..];
            let mut nis = Vec::new();
            lnet_sysfs::stock::parse(&[stock], &mut |ni| nis.push(ni.clone())).unwrap();
            let peers: Vec<_> = nis
                .chunk_by(|a, b| a.text("primary_nid") == b.text("primary_nid"))
                .collect();
            let mut ours = Vec::new();
            write_peers(&mut ours, &peers, 4).unwrap();
            assert_eq!(String::from_utf8(ours).unwrap(), stock, "{release}");
        }
    }
}
