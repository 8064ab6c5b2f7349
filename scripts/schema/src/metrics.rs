// SPDX-License-Identifier: GPL-2.0

//! The exporter's catalogue, and its page in the manual.

use crate::{
    library::head,
    schema::{Field, Object, Place},
    NOTICE,
};
use anyhow::Result;
use std::fmt::Write;

struct Metric<'a> {
    name: &'a str,
    help: &'a str,
    label: Option<&'a str>,
    /// More than one only with a label.
    fields: Vec<&'a Field>,
}

/// The name that Prometheus sees.
fn full_name(name: &str, field: &Field) -> String {
    let suffix = if field.kind == "Counter" {
        "_total"
    } else {
        ""
    };
    format!("{name}{suffix}")
}

/// A field's metric, with the label that tells it from the rest of its family.
pub fn series_name(object: &Object, field: &Field) -> Option<String> {
    let name = field.metric.as_ref()?;
    let family = object.families.iter().find(|family| family.name == *name);
    Some(match family.zip(field.label.as_ref()) {
        Some((family, value)) => {
            format!("{}{{{}={value:?}}}", full_name(name, field), family.label)
        }
        None => full_name(name, field),
    })
}

/// Our own metrics, and then those with lustrefs-exporter's names.
fn metrics_of(object: &Object) -> [Vec<Metric<'_>>; 2] {
    let names: [fn(&Field) -> Option<&str>; 2] = [
        |field| field.metric.as_deref(),
        |field| field.lustrefs.as_deref(),
    ];
    names.map(|name_of| {
        let mut metrics: Vec<Metric<'_>> = Vec::new();
        for field in object.fields() {
            let Some(name) = name_of(field) else { continue };
            let family = object.families.iter().find(|family| family.name == name);
            match metrics
                .iter_mut()
                .find(|metric| family.is_some() && metric.name == name)
            {
                Some(metric) => metric.fields.push(field),
                None => metrics.push(Metric {
                    name,
                    help: family.map_or(&field.doc[0], |family| &family.help),
                    label: family.map(|family| family.label.as_str()),
                    fields: vec![field],
                }),
            }
        }
        metrics
    })
}

pub fn catalog(objects: &[Object]) -> Result<String> {
    let mut out = head("The metrics that are fields of one object.");
    out.push_str("use super::{Collection, Fields, Kind, Metric};\n");
    let mut collections = String::new();
    for object in objects {
        let constant = object.name.to_uppercase();
        let [own, lustrefs] = metrics_of(object);
        if matches!(object.place, Some(Place::Collection(_))) && !own.is_empty() {
            let labels: Vec<_> = object.keys.iter().rev().map(|(key, _)| key).collect();
            let name = &object.name;
            writeln!(
                collections,
                "    Collection {{ object: {name:?}, labels: &{labels:?}, metrics: {constant} }},"
            )?;
        }
        for (prefix, metrics) in [("", own), ("LUSTREFS_", lustrefs)] {
            if !metrics.is_empty() {
                writeln!(out, "\npub const {prefix}{constant}: &[Metric] = &[")?;
                metrics
                    .iter()
                    .try_for_each(|metric| write_metric(&mut out, metric))?;
                out.push_str("];\n");
            }
        }
    }
    writeln!(
        out,
        "\npub const COLLECTIONS: &[Collection] = &[\n{collections}];"
    )?;
    Ok(out)
}

fn write_metric(out: &mut String, metric: &Metric<'_>) -> Result<()> {
    let Metric {
        name,
        help,
        label,
        fields,
    } = metric;
    let kind = if fields[0].kind == "Counter" {
        "Counter"
    } else {
        "Gauge"
    };
    let decimals = fields[0].decimals();
    let fields = match label {
        Some(label) => {
            let series = fields
                .iter()
                .filter_map(|field| Some((field.label.as_ref()?, &field.name)));
            format!("By({label:?}, &{:?})", series.collect::<Vec<_>>())
        }
        None => format!("One({:?})", fields[0].name),
    };
    Ok(writeln!(out, "    Metric {{ name: {name:?}, kind: Kind::{kind}, help: {help:?}, fields: Fields::{fields}, decimals: {decimals} }},")?)
}

pub fn manual(objects: &[Object]) -> Result<String> {
    let mut out = format!(
        "<!-- {NOTICE} -->\n# Metrics that are files of the tree\n\n\
         [`lnetstat export`](export.md#metrics) says which labels each object's series have, which option adds them,\n\
         and which other metrics there are. Names that start with `lustre_` need `--lustrefs-names`.\n\
         A metric whose name ends in `_seconds` is in seconds, whatever the unit of its file.\n"
    );
    for object in objects {
        let metrics: Vec<_> = metrics_of(object).into_iter().flatten().collect();
        if !metrics.is_empty() {
            writeln!(
                out,
                "\n## {}\n\n| Metric | File | Meaning |\n|---|---|---|",
                object.name
            )?;
        }
        for Metric {
            name,
            help,
            label,
            fields,
        } in metrics
        {
            let files: Vec<_> = fields
                .iter()
                .map(|field| format!("`{}`", field.name))
                .collect();
            let (name, files) = (full_name(name, fields[0]), files.join(", "));
            let by = label.map_or(String::new(), |label| format!(" By `{label}`."));
            writeln!(out, "| `{name}` | {files} | {help}{by} |")?;
        }
    }
    Ok(out)
}
