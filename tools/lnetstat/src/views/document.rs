// SPDX-License-Identifier: MIT OR Apache-2.0

//! Writes YAML or JSON as it goes, so that a large dump needs no tree in memory.

mod quote;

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
        quote::text(&mut key, name, self.syntax);
        key.push(b':');
        Key(key)
    }

    /// A key that is a number in YAML.
    pub fn index(&self, index: usize) -> Key {
        match self.syntax {
            Syntax::Yaml => Key(format!("{index}:").into()),
            Syntax::Json => self.key(&index.to_string()),
        }
    }

    #[inline]
    pub fn value(&mut self, key: &Key, value: Value<'_>) {
        match value {
            // Most numbers are one digit.
            Value::Unsigned(digit @ ..10) => {
                self.scalar(key, |buffer| buffer.push(b'0' + digit as u8))
            }
            Value::Unsigned(number) => self.word(key, itoa::Buffer::new().format(number)),
            Value::Signed(number) => self.word(key, itoa::Buffer::new().format(number)),
            Value::Text(text) => {
                let syntax = self.syntax;
                self.scalar(key, |buffer| quote::text(buffer, text, syntax));
            }
        }
    }

    /// Anything that displays, as a string.
    pub fn text(&mut self, key: &Key, text: impl ToString) {
        self.value(key, Value::Text(&text.to_string()));
    }

    pub fn flag(&mut self, key: &Key, flag: bool) {
        let words = if self.syntax == Syntax::Yaml {
            ["False", "True"]
        } else {
            ["false", "true"]
        };
        self.word(key, words[usize::from(flag)]);
    }

    pub fn begin_map(&mut self, key: &Key) {
        let indent = self.start_entry(&key.0);
        self.begin(Shape::Map, indent + 2);
    }

    pub fn begin_list(&mut self, key: &Key) {
        let indent = self.start_entry(&key.0);
        self.begin(Shape::List, indent);
    }

    /// Begins a mapping in the open list. This is where output is written, a buffer at a time.
    pub fn begin_item(&mut self) -> io::Result<()> {
        if self.buffer.len() >= FLUSH_AT {
            self.flush()?;
        }
        let indent = self.start_entry(if self.syntax == Syntax::Yaml {
            b"- "
        } else {
            b""
        });
        self.begin(Shape::Item, indent + 2);
        Ok(())
    }

    pub fn end(&mut self) {
        let Some(Collection {
            shape, is_empty, ..
        }) = self.open.pop()
        else {
            return;
        };
        let ending = match (self.syntax, shape, is_empty) {
            (Syntax::Json, Shape::Root, _) => "}\n",
            (Syntax::Json, Shape::List, _) => "]",
            (Syntax::Json, ..) => "}",
            (Syntax::Yaml, _, false) => "",
            (Syntax::Yaml, Shape::List, true) => " []\n",
            (Syntax::Yaml, Shape::Map, true) => " {}\n",
            (Syntax::Yaml, Shape::Root | Shape::Item, true) => "{}\n",
        };
        self.buffer.extend_from_slice(ending.as_bytes());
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
            self.buffer
                .push(if shape == Shape::List { b'[' } else { b'{' });
        }
        self.open.push(Collection {
            shape,
            indent,
            is_empty: true,
        });
    }

    fn word(&mut self, key: &Key, word: &str) {
        self.scalar(key, |buffer| buffer.extend_from_slice(word.as_bytes()));
    }

    #[inline]
    fn scalar(&mut self, key: &Key, write_value: impl FnOnce(&mut Vec<u8>)) {
        self.start_entry(&key.0);
        if self.syntax == Syntax::Json {
            return write_value(&mut self.buffer);
        }
        self.buffer.push(b' ');
        write_value(&mut self.buffer);
        self.buffer.push(b'\n');
    }

    /// Writes what separates an entry from the last, then `lead`. Returns the entry's indent.
    #[inline]
    fn start_entry(&mut self, lead: &[u8]) -> usize {
        let Some(parent) = self.open.last_mut() else {
            return 0;
        };
        let is_first = std::mem::take(&mut parent.is_empty);
        match (self.syntax, parent.shape, is_first) {
            (Syntax::Json, _, true) | (Syntax::Yaml, Shape::Root | Shape::Item, true) => {}
            (Syntax::Json, _, false) => self.buffer.push(b','),
            (Syntax::Yaml, ..) => {
                if is_first {
                    self.buffer.push(b'\n');
                }
                self.buffer.resize(self.buffer.len() + parent.indent, b' ');
            }
        }
        self.buffer.extend_from_slice(lead);
        parent.indent
    }
}
