// SPDX-License-Identifier: GPL-2.0

//! One page of `docs/ABI`, in the format of the kernel's `Documentation/ABI`.

use crate::{
    metrics::series_name,
    schema::{Field, Object, Place, Section},
    NOTICE,
};
use anyhow::Result;
use std::fmt::Write;

/// After two tabs, this leaves a line within 80 columns.
const WIDTH: usize = 63;

/// `lnds` are the modules of all LNDs.
pub fn page(object: &Object, lnds: &[&str]) -> Result<String> {
    let mut page = String::new();
    let paths = directories(object, lnds);
    let mut about = vec![object.doc.join(" "), NOTICE.into()];
    for field in object.fields().filter(|field| !field.has_file) {
        let lnds: Vec<_> = field
            .lnds
            .iter()
            .map(|lnd| format!(", {}", lnd.module))
            .collect();
        about.push(format!("Snapshot only: {}{}", field.name, lnds.concat()));
        about.push(format!("{} {}", field.nature(), field.doc.join(" ")));
    }
    stanza(&mut page, &paths, &about)?;
    for section in &object.sections {
        for field in section.fields.iter().filter(|field| field.has_file) {
            let own: Vec<_> = field.lnds.iter().map(|lnd| lnd.module.as_str()).collect();
            let mut paths = directories(object, if own.is_empty() { lnds } else { &own });
            paths.iter_mut().for_each(|path| path.push_str(&field.name));
            page.push('\n');
            stanza(&mut page, &paths, &description(object, section, field))?;
        }
    }
    Ok(page)
}

fn directories(object: &Object, lnds: &[&str]) -> Vec<String> {
    let directory = |module: &str, path: &str| {
        let path = format!("/sys/module/{module}/statistics/{path}");
        format!("{}/", path.trim_end_matches('/'))
    };
    match &object.place {
        Some(Place::Lnet(path)) => vec![directory("lnet", path)],
        Some(Place::Collection(name)) => {
            let keys: Vec<_> = object
                .keys
                .iter()
                .map(|(key, _)| format!("<{key}>"))
                .collect();
            vec![directory("lnet", &format!("{name}/{}", keys.join("/")))]
        }
        Some(Place::Lnd(path)) => lnds.iter().map(|module| directory(module, path)).collect(),
        None => Vec::new(),
    }
}

fn description(object: &Object, section: &Section, field: &Field) -> Vec<String> {
    let mut paragraphs = vec![format!("{} {}", field.nature(), field.doc.join(" "))];
    if matches!(object.place, Some(Place::Lnet(_))) && !field.lnds.is_empty() {
        let nets: Vec<_> = field.lnds.iter().map(|lnd| lnd.net.as_str()).collect();
        paragraphs.push(format!("Only on {}.", nets.join(" and ")));
    }
    if let Some(level) = section
        .level
        .filter(|level| *level > 0 || field.key != field.name)
    {
        let key = match &section.title {
            Some(title) => format!("{title}: {}", field.key),
            None => field.key.clone(),
        };
        paragraphs.push(format!("In lnetstat: \"{key}\", from -v {level}."));
    }
    paragraphs.extend(series_name(object, field).map(|name| format!("Metric: {name}")));
    paragraphs
}

fn stanza(page: &mut String, paths: &[String], paragraphs: &[String]) -> Result<()> {
    for path in paths {
        writeln!(page, "What:\t\t{path}")?;
    }
    page.push_str("Date:\t\tDecember 2026\nContact:\tThe lnet-sysfs maintainers\nDescription:\n");
    let options =
        textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    for paragraph in paragraphs {
        for line in textwrap::wrap(&paragraph.replace('`', ""), &options) {
            writeln!(page, "\t\t{line}")?;
        }
    }
    Ok(())
}
