// SPDX-License-Identifier: MIT OR Apache-2.0

//! Prints records with the keys, nesting and `-v` levels of the stock `lnetctl`.

use std::io::Write;
use std::sync::Arc;

use lnet_sysfs::layout::{self, Form, Section};
use lnet_sysfs::{Object, Record, Role, Schema, Value};

use crate::views::document::{Document, Key};

/// Prints the fields that records have in one role. It works out where each goes once for a
/// schema, not for every record.
pub struct Printer {
    sections: &'static [Section],
    role: Role,
    level: u32,
    /// Whether to print the fields of a newer module.
    with_unlisted: bool,
    plans: Vec<(Arc<Schema>, Vec<Step>)>,
}

enum Step {
    Begin(Key),
    Field {
        key: Key,
        position: usize,
        form: Form,
    },
    End,
}

impl Printer {
    /// Shows what the stock `lnetctl` does at this `-v` level.
    pub fn at_level(sections: &'static [Section], role: Role, level: u32) -> Self {
        let level = level.min(layout::EVERYTHING);
        Self {
            sections,
            role,
            level,
            with_unlisted: level == layout::EVERYTHING,
            plans: Vec::new(),
        }
    }

    /// Shows every file of an object that has no levels.
    pub fn whole(object: Object) -> Self {
        Self::at_level(layout::sections(object), Role::File, layout::EVERYTHING)
    }

    pub fn with_unlisted(self) -> Self {
        Self {
            with_unlisted: true,
            ..self
        }
    }

    pub fn print(&mut self, document: &mut Document<impl Write>, record: &Record) {
        let schema = record.schema();
        let known = self
            .plans
            .iter()
            .position(|(known, _)| Arc::ptr_eq(known, schema));
        let index = known.unwrap_or_else(|| {
            // A walk of a damaged tree can give each record a schema of its own.
            self.plans.truncate(16);
            self.plans
                .push((Arc::clone(schema), self.plan(document, schema)));
            self.plans.len() - 1
        });
        for step in &self.plans[index].1 {
            match step {
                Step::Begin(key) => document.begin_map(key),
                Step::End => document.end(),
                Step::Field {
                    key,
                    position,
                    form,
                } => match (record.at(*position), form) {
                    (Some(value), Form::Plain) => document.value(key, value),
                    (Some(value), form) => print_in_form(document, key, value, *form),
                    (None, _) => {}
                },
            }
        }
    }

    fn plan(&self, document: &Document<impl Write>, schema: &Schema) -> Vec<Step> {
        let fields = schema.fields();
        let step = |key: &str, name: &str, form| {
            let position = schema
                .position(name)
                .filter(|found| fields[*found].role == self.role)?;
            Some(Step::Field {
                key: document.key(key),
                position,
                form,
            })
        };
        let mut unlisted: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        unlisted.retain(|name| layout::find(self.sections, name).is_none());
        unlisted.sort_unstable();

        let mut steps = Vec::new();
        for section in self
            .sections
            .iter()
            .filter(|section| section.level <= self.level)
        {
            let listed = section
                .entries
                .iter()
                .filter_map(|entry| step(entry.key, entry.field, entry.form));
            let mut inner: Vec<Step> = listed.collect();
            if let Some(prefix) = section.prefix {
                inner.extend(
                    unlisted
                        .iter()
                        .filter_map(|name| step(name.strip_prefix(prefix)?, name, Form::Plain)),
                );
                unlisted.retain(|name| !name.starts_with(prefix));
            }
            match section.title.filter(|_| !inner.is_empty()) {
                Some(title) => steps.extend(
                    [Step::Begin(document.key(title))]
                        .into_iter()
                        .chain(inner)
                        .chain([Step::End]),
                ),
                None => steps.extend(inner),
            }
        }
        if self.with_unlisted {
            steps.extend(
                unlisted
                    .iter()
                    .filter_map(|name| step(name, name, Form::Plain)),
            );
        }
        steps
    }
}

fn print_in_form(document: &mut Document<impl Write>, key: &Key, value: Value<'_>, form: Form) {
    match (form, value) {
        (Form::Flag, Value::Unsigned(_) | Value::Signed(_)) => {
            document.flag(key, value.number() != Some(0))
        }
        (Form::Bracketed, _) => document.text(key, format!("[{value}]")),
        (Form::Interface | Form::Nids, Value::Text("")) => {}
        (Form::Interface, _) => {
            document.begin_map(key);
            document.value(&document.index(0), value);
            document.end();
        }
        (Form::Nids, Value::Text(nids)) => {
            document.begin_map(key);
            for (index, nid) in nids.split_whitespace().enumerate() {
                document.value(&document.key(&format!("NID-{index}")), Value::Text(nid));
            }
            document.end();
        }
        _ => document.value(key, value),
    }
}
