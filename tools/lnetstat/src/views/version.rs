// SPDX-License-Identifier: MIT OR Apache-2.0

//! `version`: what is installed and loaded, and why a part does not work.

mod status;

use clap::Args;
use lnet_sysfs::{Filter, Origin, Source};

use crate::sources::input::Input;
use crate::sources::installation::{self, Node};
use crate::views::lnetctl::show::Format;

#[derive(Args)]
pub struct Version {
    #[command(flatten)]
    format: Format,
}

impl Version {
    pub fn run(self, input: &Input) -> anyhow::Result<()> {
        let source = input.this_machine()?;
        let node = Node::read();
        let (lustre, lustre_from) = installation::lustre_release();
        let mut output = self.format.document();
        output.begin_map(&output.key("version"));
        for (key, value) in [
            ("lnetstat", env!("CARGO_PKG_VERSION")),
            ("kernel", &node.kernel),
            ("lustre", &lustre),
            ("lustre_from", lustre_from),
            ("source", &source_in_use(&node, &source)),
        ] {
            output.text(&output.key(key), value);
        }
        output.begin_list(&output.key("modules"));
        for module in status::of(&node) {
            output.begin_item()?;
            for (key, value) in module {
                output.text(&output.key(key), value);
            }
            output.end();
        }
        Ok(output.finish()?)
    }
}

/// It asks nothing of LNet, which may be stuck: it selects no object, and runs no `lnetctl`.
fn source_in_use(node: &Node, source: &Source) -> String {
    if node.lnet.is_none() {
        return "none (LNet is not loaded)".into();
    }
    if !source.has_module() {
        return "stock".into();
    }
    match source.stream(&Filter::default(), |_| {}) {
        Ok(report) => match report.origin {
            Origin::Snapshot => "snapshot".into(),
            Origin::Tree => "tree".into(),
            Origin::Stock => "stock".into(),
        },
        Err(error) => format!("none ({error})"),
    }
}
