// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes YAML or JSON as it goes, so that a large dump needs no tree in memory.

mod json;
mod quote;
mod yaml;

use std::io::{self, Write};

use lnet_sysfs::Value;

const FLUSH_AT: usize = 60 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    /// One line for the whole document.
    Json,
}

/// A mapping's key, quoted if need be. Making it once serves any number of records.
pub struct Key(Vec<u8>);

/// One mapping. Each `begin_*` needs its [`end`](Self::end), except for those that
/// [`finish`](Self::finish) ends.
pub struct Document<W> {
    out: W,
    syntax: Syntax,
    buffer: Vec<u8>,
    open: Vec<Collection>,
}

struct Collection {
    shape: Shape,
    /// Of its entries, in YAML.
    indent: usize,
    is_empty: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// The mapping that is the document.
    Root,
    Map,
    List,
    /// A mapping in a list.
    Item,
}

impl<W: Write> Document<W> {
    pub fn new(out: W, syntax: Syntax) -> Self {
        let mut document = Self {
            out,
            syntax,
            buffer: Vec::new(),
            open: Vec::new(),
        };
        document.begin(Shape::Root, 0);
        document
    }

    pub fn key(&self, name: &str) -> Key {
        let mut key = Vec::new();
        match self.syntax {
            Syntax::Yaml => quote::text(&mut key, name),
            Syntax::Json => json::value(&mut key, Value::Text(name)),
        }
        Key(key)
    }

    /// A key that is a number in YAML.
    pub fn index(&self, index: usize) -> Key {
        match self.syntax {
            Syntax::Yaml => Key(index.to_string().into()),
            Syntax::Json => self.key(&index.to_string()),
        }
    }

    #[inline]
    pub fn value(&mut self, key: &Key, value: Value<'_>) {
        self.start_entry(Some(key));
        match self.syntax {
            Syntax::Yaml => yaml::value(&mut self.buffer, value),
            Syntax::Json => json::value(&mut self.buffer, value),
        }
    }

    /// Anything that displays, as a string.
    pub fn text(&mut self, key: &Key, text: impl ToString) {
        self.value(key, Value::Text(&text.to_string()));
    }

    pub fn flag(&mut self, key: &Key, flag: bool) {
        self.start_entry(Some(key));
        match self.syntax {
            Syntax::Yaml => yaml::flag(&mut self.buffer, flag),
            Syntax::Json => json::flag(&mut self.buffer, flag),
        }
    }

    pub fn begin_map(&mut self, key: &Key) {
        let indent = self.start_entry(Some(key));
        self.begin(Shape::Map, indent + 2);
    }

    pub fn begin_list(&mut self, key: &Key) {
        let indent = self.start_entry(Some(key));
        self.begin(Shape::List, indent);
    }

    /// Begins a mapping in the open list. This is where output is written, a buffer at a time.
    pub fn begin_item(&mut self) -> io::Result<()> {
        if self.buffer.len() >= FLUSH_AT {
            self.flush()?;
        }
        let indent = self.start_entry(None);
        self.begin(Shape::Item, indent + 2);
        Ok(())
    }

    pub fn end(&mut self) {
        match (self.open.pop(), self.syntax) {
            (Some(collection), Syntax::Yaml) => yaml::end(&mut self.buffer, &collection),
            (Some(collection), Syntax::Json) => json::end(&mut self.buffer, collection.shape),
            (None, _) => {}
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        self.out.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        while !self.open.is_empty() {
            self.end();
        }
        self.flush()
    }

    fn begin(&mut self, shape: Shape, indent: usize) {
        if self.syntax == Syntax::Json {
            json::begin(&mut self.buffer, shape);
        }
        self.open.push(Collection {
            shape,
            indent,
            is_empty: true,
        });
    }

    /// Writes what comes before an entry's value. A list's entries have no key. Returns the
    /// entry's indent.
    #[inline]
    fn start_entry(&mut self, key: Option<&Key>) -> usize {
        let Some(parent) = self.open.last_mut() else {
            return 0;
        };
        match self.syntax {
            Syntax::Yaml => yaml::start_entry(&mut self.buffer, parent, key),
            Syntax::Json => json::start_entry(&mut self.buffer, parent, key),
        }
        parent.is_empty = false;
        parent.indent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn every_shape(syntax: Syntax) -> String {
        let mut out = Vec::new();
        let mut document = Document::new(&mut out, syntax);
        let [list, map, on] = ["list", "map", "on"].map(|name| document.key(name));
        document.begin_list(&list);
        document.begin_item().unwrap();
        document.flag(&on, true);
        document.begin_list(&list);
        document.end();
        document.begin_map(&map);
        document.end();
        document.end();
        document.begin_item().unwrap();
        document.end();
        document.end();
        document.begin_map(&map);
        document.value(&document.index(0), Value::Unsigned(u64::MAX));
        document.value(&document.index(1), Value::Signed(-1));
        document.text(&document.key("\x1b"), "\n\u{9b}\u{1f600}");
        document.finish().unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn yaml_nests_as_lnetctl_does() {
        let expected = r#"list:
- "on": True
  list: []
  map: {}
- {}
map:
  0: 18446744073709551615
  1: -1
  "\u001b": "\u000a\u009b\U0001f600"
"#;
        assert_eq!(every_shape(Syntax::Yaml), expected);
    }

    #[test]
    fn json_is_one_line() {
        let expected = concat!(
            r#"{"list":[{"on":true,"list":[],"map":{}},{}],"#,
            r#""map":{"0":18446744073709551615,"1":-1,"\u001b":"\u000a\u009b\ud83d\ude00"}}"#,
            "\n"
        );
        assert_eq!(every_shape(Syntax::Json), expected);
    }
}
