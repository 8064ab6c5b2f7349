// SPDX-License-Identifier: MIT OR Apache-2.0

//! Reads YAML a piece at a time, with every scalar left as text so that no number is rounded.

use saphyr_parser::{Event, Parser, StrInput};

const MAX_DEPTH: usize = 12;

pub(super) enum Node {
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn items(&self) -> &[Node] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub(super) fn entries(&self) -> &[(String, Node)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .find(|(found, _)| found == key)
            .map(|(_, value)| value)
    }
}

/// Gives `visit` each top-level key with its value, or with each item if that is a list.
pub(super) fn for_each(text: &str, visit: &mut dyn FnMut(&str, &Node)) -> Result<(), String> {
    let mut events = Events(Parser::new_from_str(text.trim_start_matches('\u{feff}')));
    loop {
        match events.next()? {
            Event::StreamEnd => return Ok(()),
            Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
            Event::Scalar(text, ..) if is_null(&text) => {}
            Event::MappingStart(..) => {
                while let Some(key) = events.key()? {
                    match events.next()? {
                        Event::SequenceStart(..) => {
                            while let Some(item) = events.item(1)? {
                                visit(&key, &item);
                            }
                        }
                        Event::Scalar(text, ..) if is_null(&text) => {}
                        first => visit(&key, &events.node(first, 1)?),
                    }
                }
            }
            _ => return Err("it is not a mapping".into()),
        }
    }
}

fn is_null(text: &str) -> bool {
    text.is_empty() || text == "~"
}

struct Events<'a>(Parser<'a, StrInput<'a>>);

impl<'a> Events<'a> {
    fn next(&mut self) -> Result<Event<'a>, String> {
        let event = self.0.next_event().ok_or("it is cut short")?;
        event
            .map(|(event, _)| event)
            .map_err(|error| error.to_string())
    }

    fn key(&mut self) -> Result<Option<String>, String> {
        match self.next()? {
            Event::MappingEnd => Ok(None),
            Event::Scalar(key, ..) => Ok(Some(key.into_owned())),
            _ => Err("a key is not a scalar".into()),
        }
    }

    fn item(&mut self, depth: usize) -> Result<Option<Node>, String> {
        match self.next()? {
            Event::SequenceEnd => Ok(None),
            first => self.node(first, depth + 1).map(Some),
        }
    }

    fn node(&mut self, first: Event<'a>, depth: usize) -> Result<Node, String> {
        if depth > MAX_DEPTH {
            return Err("it is nested too deeply".into());
        }
        match first {
            Event::Scalar(text, ..) => Ok(Node::Scalar(text.into_owned())),
            Event::SequenceStart(..) => {
                let items = std::iter::from_fn(|| self.item(depth).transpose());
                items.collect::<Result<_, _>>().map(Node::List)
            }
            Event::MappingStart(..) => {
                let mut entries = Vec::new();
                while let Some(key) = self.key()? {
                    let first = self.next()?;
                    entries.push((key, self.node(first, depth + 1)?));
                }
                Ok(Node::Map(entries))
            }
            _ => Err("it has an alias".into()),
        }
    }
}
