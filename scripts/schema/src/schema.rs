// SPDX-License-Identifier: GPL-2.0

//! Puts each table's lines with their object, and refuses what does not fit together.

use crate::declarations::{self, Declarations, Line};
use anyhow::{bail, ensure, Context, Result};
use std::collections::BTreeSet;

/// `MAX_KEYS` in `rust/lustre/collection.rs`.
const MAX_KEYS: usize = 3;

pub struct Object {
    pub name: String,
    pub doc: Vec<String>,
    pub keys: Vec<(String, String)>,
    pub place: Option<Place>,
    /// The object whose type in the library has this one's fields too.
    pub read_as: Option<String>,
    pub sections: Vec<Section>,
    pub families: Vec<Family>,
}

/// An object's directory, from the top of a `statistics` tree.
pub enum Place {
    Lnet(String),
    Lnd(String),
    /// The directory that has a level for each key.
    Collection(String),
}

/// Fields that stock `lnetctl` prints together.
pub struct Section {
    name: String,
    /// None if they are never printed under their own names.
    pub level: Option<u32>,
    pub title: Option<String>,
    pub prefix: Option<String>,
    pub fields: Vec<Field>,
}

/// A metric with a series for each of several fields.
pub struct Family {
    pub name: String,
    pub label: String,
    pub help: String,
}

#[derive(Clone, PartialEq)]
pub struct Lnd {
    pub module: String,
    pub net: String,
}

pub struct Field {
    pub name: String,
    pub doc: Vec<String>,
    pub kind: String,
    pub ty: String,
    pub unit: Option<String>,
    /// Its key in stock `lnetctl`'s YAML, and a `layout::Form`.
    pub key: String,
    pub form: String,
    pub metric: Option<String>,
    /// Its value for the label of its metric's [`Family`].
    pub label: Option<String>,
    pub lustrefs: Option<String>,
    pub has_accessor: bool,
    /// False if only the snapshot has it.
    pub has_file: bool,
    /// The LNDs that have it; none if it does not depend on one.
    pub lnds: Vec<Lnd>,
}

impl Object {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.sections.iter().flat_map(|section| &section.fields)
    }

    fn new(declared: declarations::Object) -> Result<Self> {
        let declarations::Object {
            mut attributes,
            name,
            keys,
        } = declared;
        let place = if let Some([path]) = attributes.take_exactly("directory")? {
            Some(Place::Lnet(path))
        } else if let Some([path]) = attributes.take_exactly("lnd_directory")? {
            Some(Place::Lnd(path))
        } else if let Some([directory]) = attributes.take_exactly("collection")? {
            ensure!(
                (1..=MAX_KEYS).contains(&keys.len()),
                "a collection has 1 to {MAX_KEYS} keys"
            );
            let is_known = |(_, ty): &(_, String)| ty == "u32" || ty == "text";
            ensure!(
                keys.iter().all(is_known),
                "a collection's keys are u32 or text"
            );
            Some(Place::Collection(directory))
        } else {
            None
        };
        let sections = attributes.take_lists("sections");
        let sections = sections.unwrap_or_else(|| vec![vec!["top".into(), "0".into()]]);
        let mut families = Vec::new();
        while let Some([name, label, help]) = attributes.take_exactly("family")? {
            families.push(Family { name, label, help });
        }
        let read_as = attributes.take_exactly("read_as")?.map(|[name]| name);
        attributes.finish()?;
        ensure!(!attributes.doc.is_empty(), "it has no /// comment");
        Ok(Self {
            name,
            doc: attributes.doc,
            keys,
            place,
            read_as,
            sections: sections
                .into_iter()
                .map(Section::new)
                .collect::<Result<_>>()?,
            families,
        })
    }

    /// Adds one table. A field that another LND's table has is shared, and those after it follow it.
    fn add(&mut self, lines: &[Line], lnd: Option<&Lnd>, with_metrics: bool) -> Result<()> {
        let mut next = None;
        for line in lines {
            let after = next.filter(|(section, _)| *section == &line.section);
            let position = self
                .add_line(line, lnd, with_metrics, after.map(|(_, position)| position))
                .with_context(|| format!("field {} of {}", line.name, self.name))?;
            next = Some((&line.section, position + 1));
        }
        Ok(())
    }

    /// Returns the field's position in its section.
    fn add_line(
        &mut self,
        line: &Line,
        lnd: Option<&Lnd>,
        with_metrics: bool,
        position: Option<usize>,
    ) -> Result<usize> {
        let is_known = self.fields().any(|field| field.name == line.name);
        let section = self
            .sections
            .iter_mut()
            .find(|section| section.name == line.section);
        let section = section.with_context(|| format!("there is no section {}", line.section))?;
        let mut field = Field::new(line.clone(), lnd, section.prefix.as_deref())?;
        if is_known {
            let is_namesake = |other: &Field| other.name == field.name && !other.lnds.is_empty();
            let position = section.fields.iter().position(is_namesake);
            let (position, lnd) = position.zip(lnd).context("it is declared twice")?;
            let first = &mut section.fields[position];
            ensure!(!first.lnds.contains(lnd), "it is declared twice");
            ensure!(
                first.kind == field.kind
                    && (first.ty == "text") == (field.ty == "text")
                    && first.has_file == field.has_file,
                "its kind or type differs between LNDs"
            );
            ensure!(
                field.doc.is_empty() && field.metric.is_none() && field.unit.is_none(),
                "it is described in the first LND's table, and only there"
            );
            first.lnds.push(lnd.clone());
            return Ok(position);
        }
        ensure!(!field.doc.is_empty(), "it has no /// comment");
        let is_in_family = self
            .families
            .iter()
            .any(|family| Some(&family.name) == field.metric.as_ref());
        ensure!(
            is_in_family == field.label.is_some(),
            "its metric has a label value exactly if the object declares that #[family]"
        );
        if !with_metrics {
            (field.metric, field.label, field.lustrefs) = (None, None, None);
        }
        let position = position.unwrap_or(section.fields.len());
        section.fields.insert(position, field);
        Ok(position)
    }
}

impl Section {
    /// From `name = level`, or `name = (level, "title")` with an optional `"prefix"`.
    fn new(words: Vec<String>) -> Result<Self> {
        let [name, level, rest @ ..] = &words[..] else {
            bail!("a section needs a name and a level");
        };
        let level = (level != "never").then(|| level.parse()).transpose();
        Ok(Self {
            name: name.clone(),
            level: level.with_context(|| format!("the level of section {name}"))?,
            title: rest.first().cloned(),
            prefix: rest.get(1).cloned(),
            fields: Vec::new(),
        })
    }
}

impl Field {
    fn new(line: Line, lnd: Option<&Lnd>, prefix: Option<&str>) -> Result<Self> {
        let Line {
            mut attributes,
            name,
            kind,
            ty,
            ..
        } = line;
        let mut stock = attributes.take("stock").unwrap_or_default().into_iter();
        let mut metric = attributes.take("metric").unwrap_or_default().into_iter();
        let unprefixed = prefix.and_then(|prefix| name.strip_prefix(prefix));
        attributes.take("only_if");
        let field = Self {
            key: stock.next().unwrap_or(unprefixed.unwrap_or(&name).into()),
            form: stock.next().unwrap_or("Plain".into()),
            metric: metric.next(),
            label: metric.next(),
            unit: attributes.take_exactly("unit")?.map(|[unit]| unit),
            lustrefs: attributes.take_exactly("lustrefs")?.map(|[name]| name),
            has_accessor: attributes.take_exactly::<0>("no_accessor")?.is_none(),
            has_file: attributes.take_exactly::<0>("snapshot_only")?.is_none(),
            lnds: lnd.into_iter().cloned().collect(),
            doc: attributes.doc.clone(),
            name,
            kind,
            ty,
        };
        attributes.finish()?;
        let is_exported = field.metric.is_some() || field.lustrefs.is_some();
        ensure!(
            !is_exported || field.ty != "text",
            "a text cannot be a metric"
        );
        Ok(field)
    }

    /// The decimal places that turn its value into its metric's, which is in seconds if its name says so.
    pub fn decimals(&self) -> u32 {
        let is_in_seconds = self
            .metric
            .as_ref()
            .is_some_and(|name| name.ends_with("_seconds"));
        match self.unit.as_deref().filter(|_| is_in_seconds) {
            Some("milliseconds") => 3,
            Some("microseconds") => 6,
            Some("nanoseconds") => 9,
            _ => 0,
        }
    }

    /// Such as "Counter, 32 bits, in bytes."
    pub fn nature(&self) -> String {
        let kind = match (self.kind.as_str(), self.ty.as_str()) {
            (_, "text") => "Text".into(),
            ("Counter", ty) => format!("Counter, {} bits", &ty[1..]),
            ("LowWater", _) => "Low-water mark".into(),
            ("HighWater", _) => "High-water mark".into(),
            (kind, _) => kind.to_owned(),
        };
        match &self.unit {
            Some(unit) => format!("{kind}, in {unit}."),
            None => format!("{kind}."),
        }
    }
}

/// The objects, in the order of their names.
pub fn resolve(declarations: Declarations) -> Result<Vec<Object>> {
    let mut objects: Vec<Object> = Vec::new();
    for declared in declarations.objects {
        let name = declared.name.clone();
        ensure!(
            objects.iter().all(|other| other.name != name),
            "object {name} is declared twice"
        );
        objects.push(Object::new(declared).with_context(|| format!("object {name}"))?);
    }
    objects.sort_by(|a, b| a.name.cmp(&b.name));
    for mut table in declarations.tables {
        let about = format!("the table that has {}", table.lines[0].name);
        let names = table.attributes.take("of");
        let names = names.with_context(|| format!("{about} has no #[of(object)]"))?;
        let lnd = table
            .attributes
            .take_exactly("lnd")
            .context(about.clone())?;
        let lnd = lnd.map(|[module, net]| Lnd { module, net });
        table.attributes.finish().context(about.clone())?;
        let shared = declarations.shared.get(&table.macro_name);
        for (index, name) in names.iter().enumerate() {
            let object = objects.iter_mut().find(|object| object.name == *name);
            let object =
                object.with_context(|| format!("{about} is of {name}, which is no object"))?;
            for lines in [&table.lines].into_iter().chain(shared) {
                object.add(lines, lnd.as_ref(), index == 0)?;
            }
        }
    }
    Ok(objects)
}

/// The module and the type of net of each LND that has a table.
pub fn lnds(objects: &[Object]) -> Vec<(&str, &str)> {
    let lnds = objects
        .iter()
        .flat_map(Object::fields)
        .flat_map(|field| &field.lnds);
    let lnds: BTreeSet<_> = lnds
        .map(|lnd| (lnd.module.as_str(), lnd.net.as_str()))
        .collect();
    lnds.into_iter().collect()
}
