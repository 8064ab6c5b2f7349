// SPDX-License-Identifier: GPL-2.0

//! The library's typed accessors, and its tables of stock keys and levels.

use crate::{
    schema::{Field, Object, Place},
    NOTICE,
};
use anyhow::Result;
use std::fmt::Write;

/// The objects that `Sample` has a list for, whose structs are written by hand.
const KEYED: [&str; 7] = [
    "conn",
    "event",
    "lnd_peer",
    "ni",
    "ni_cpt",
    "peer_ni",
    "router_pool",
];

pub fn head(summary: &str) -> String {
    format!("// SPDX-License-Identifier: MIT OR Apache-2.0\n\n//! {summary}\n//!\n//! {NOTICE}\n\n")
}

fn type_name(object: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    object.split('_').map(capitalised).collect()
}

fn write_doc(out: &mut String, indent: &str, lines: &[String]) -> Result<()> {
    Ok(lines
        .iter()
        .try_for_each(|line| writeln!(out, "{indent}/// {line}"))?)
}

pub fn accessors(objects: &[Object]) -> Result<String> {
    let mut out = head("A constant and a method for each field.");
    out.push_str("use crate::model::stat::{Count, Stat, StatId, Text, stats, view};\n");
    for object in objects.iter().filter(|object| object.read_as.is_none()) {
        let mut name = type_name(&object.name);
        let is_keyed = KEYED.contains(&object.name.as_str());
        if is_keyed {
            name.insert_str(0, "crate::");
        } else {
            out.push_str("\nview! {\n");
            write_doc(&mut out, "    ", &object.doc)?;
            writeln!(out, "    {name} = {:?}\n}}", object.name)?;
        }
        writeln!(out, "\nstats! {{\n    {name};")?;
        for (key, ty) in object.keys.iter().filter(|_| !is_keyed) {
            let value = if ty == "text" { "Text" } else { "u64" };
            let (constant, owner) = (key.to_uppercase(), &object.name);
            writeln!(out, "    /// The name of one of its directories.")?;
            writeln!(
                out,
                "    {constant} r#{key}: {value} = {key:?} in [{owner:?}] of [];"
            )?;
        }
        let is_part = |other: &&Object| other.read_as.as_ref() == Some(&object.name);
        let parts: Vec<_> = [object]
            .into_iter()
            .chain(objects.iter().filter(is_part))
            .collect();
        for part in &parts {
            for field in part.fields() {
                let has_it =
                    |other: &&&Object| other.fields().any(|found| found.name == field.name);
                let owners: Vec<_> = parts
                    .iter()
                    .filter(has_it)
                    .map(|other| &other.name)
                    .collect();
                if *owners[0] == part.name {
                    write_stat(&mut out, field, &owners)?;
                }
            }
        }
        out.push_str("}\n");
    }
    Ok(out)
}

fn write_stat(out: &mut String, field: &Field, owners: &[&String]) -> Result<()> {
    let value = match (field.kind.as_str(), field.ty.as_str()) {
        (_, "text") => "Text",
        ("Counter", _) => "Count",
        (_, "i32" | "i64") => "i64",
        _ => "u64",
    };
    write_doc(out, "    ", &field.doc)?;
    if let Some(unit) = &field.unit {
        writeln!(out, "    /// In {unit}.")?;
    }
    let name = &field.name;
    let method = match (field.has_accessor, syn::parse_str::<syn::Ident>(name)) {
        (false, _) => String::new(),
        (true, Ok(_)) => format!(" {name}"),
        (true, Err(_)) => format!(" r#{name}"),
    };
    let lnds: Vec<_> = field.lnds.iter().map(|lnd| &lnd.module).collect();
    let constant = name.to_uppercase();
    Ok(writeln!(
        out,
        "    {constant}{method}: {value} = {name:?} in {owners:?} of {lnds:?};"
    )?)
}

pub fn sections(objects: &[Object]) -> Result<String> {
    let mut out = head("Each field's kind, and where stock `lnetctl` prints it.");
    out.push_str(
        "use crate::model::section::{Collection, Form, Section, entry};\nuse crate::{Kind, Type};\n",
    );
    for object in objects.iter().filter(|object| object.place.is_some()) {
        writeln!(
            out,
            "\npub(crate) const {}: &[Section] = &[",
            object.name.to_uppercase()
        )?;
        for section in &object.sections {
            let level = section
                .level
                .map_or("u32::MAX".into(), |level| level.to_string());
            let (title, prefix) = (&section.title, &section.prefix);
            writeln!(
                out,
                "    Section {{ title: {title:?}, level: {level}, prefix: {prefix:?}, entries: &["
            )?;
            for Field {
                name,
                key,
                kind,
                ty,
                form,
                ..
            } in &section.fields
            {
                let (ty, bits) = value_type(ty);
                writeln!(
                    out,
                    "        entry({name:?}, {key:?}, Kind::{kind}, {ty}, {bits}, Form::{form}),"
                )?;
            }
            out.push_str("    ] },\n");
        }
        out.push_str("];\n");
    }
    out.push_str("\npub(crate) const COLLECTIONS: &[Collection] = &[\n");
    for object in objects {
        let Some(Place::Collection(directory)) = &object.place else {
            continue;
        };
        let key = |(name, ty): &(String, String)| format!("({name:?}, {})", value_type(ty).0);
        let keys: Vec<_> = object.keys.iter().map(key).collect();
        let (name, keys) = (&object.name, keys.join(", "));
        writeln!(
            out,
            "    Collection {{ object: {name:?}, directory: {directory:?}, keys: &[{keys}], sections: {} }},",
            name.to_uppercase()
        )?;
    }
    out.push_str("];\n");
    out.push_str("\n/// Each LND's module, and the type of its nets.\npub(crate) const LNDS: &[(&str, &str)] = &");
    writeln!(out, "{:?};", crate::schema::lnds(objects))?;
    Ok(out)
}

/// The library's `Type`, and the width.
fn value_type(ty: &str) -> (&'static str, &str) {
    match ty.split_at(1) {
        ("u", bits) => ("Type::Unsigned", bits),
        ("i", bits) => ("Type::Signed", bits),
        _ => ("Type::Text", "0"),
    }
}
