// SPDX-License-Identifier: MIT OR Apache-2.0

//! The three ways to get the views of many nodes.

pub mod clush;
pub mod files;
pub mod prometheus;

use std::io::{self, BufRead, Read};
use std::time::Duration;

use anyhow::ensure;

use lnet_diagnosis::view::{VERSION, View};

pub const USUAL_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_LINE: u64 = 4 << 20;

/// Each line, without white space around it.
fn lines(mut input: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        match input
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
        {
            Ok(0) => None,
            Ok(length) if length as u64 == LONGEST_LINE => {
                Some(Err(io::Error::other("a line is longer than 4 MiB")))
            }
            Ok(_) => Some(Ok(String::from_utf8_lossy(&line)
                .trim_start_matches('\u{feff}')
                .trim()
                .into())),
            Err(error) => Some(Err(error)),
        }
    })
}

fn parse_view(line: &str) -> anyhow::Result<View> {
    let view: View = serde_json::from_str(line)?;
    ensure!(
        view.lnetstat_view != 0,
        "not a line of `lnetstat fleet view`"
    );
    ensure!(
        view.lnetstat_view == VERSION,
        "the view has version {}, and this release reads version {VERSION}",
        view.lnetstat_view
    );
    Ok(view)
}
