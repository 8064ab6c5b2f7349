// SPDX-License-Identifier: GPL-2.0

//! Finds `object!` and `table!` in Rust source, and parses them as they are written.

use anyhow::{anyhow, bail, Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeMap;
use syn::{
    bracketed,
    ext::IdentExt,
    parenthesized,
    parse::{ParseStream, Parser},
    token, Ident, Lit, LitStr, Token,
};

/// The `#[name(argument, ...)]` and `///` lines before a declaration.
#[derive(Clone, Default)]
pub struct Attributes {
    pub doc: Vec<String>,
    /// Each argument is its words, numbers and strings, without punctuation.
    others: Vec<(String, Vec<Vec<String>>)>,
}

impl Attributes {
    /// Removes the attribute, and returns its arguments.
    pub fn take_lists(&mut self, name: &str) -> Option<Vec<Vec<String>>> {
        let index = self.others.iter().position(|(found, _)| found == name)?;
        Some(self.others.remove(index).1)
    }

    /// The same for an attribute with one word, number or string in each argument.
    pub fn take(&mut self, name: &str) -> Option<Vec<String>> {
        Some(self.take_lists(name)?.concat())
    }

    /// The same for an attribute with exactly `N` arguments.
    pub fn take_exactly<const N: usize>(&mut self, name: &str) -> Result<Option<[String; N]>> {
        let arguments = self.take(name).map(<[String; N]>::try_from).transpose();
        arguments.map_err(|_| anyhow!("#[{name}] takes {N} arguments"))
    }

    /// Fails if one was not taken, as the module's macros accept any.
    pub fn finish(&self) -> Result<()> {
        match self.others.first() {
            Some((name, _)) => bail!("#[{name}] is not known here, or is given twice"),
            None => Ok(()),
        }
    }
}

pub struct Object {
    pub attributes: Attributes,
    pub name: String,
    /// Each name and type.
    pub keys: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Line {
    pub section: String,
    pub attributes: Attributes,
    pub name: String,
    pub kind: String,
    pub ty: String,
}

pub struct Table {
    /// `table`, or a macro of ours that adds [`Declarations::shared`] lines to one.
    pub macro_name: String,
    pub attributes: Attributes,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Declarations {
    pub objects: Vec<Object>,
    pub tables: Vec<Table>,
    /// The lines of the `table!` within each macro whose name starts with `table_`.
    pub shared: BTreeMap<String, Vec<Line>>,
}

impl Declarations {
    pub fn read(&mut self, source: &str) -> Result<()> {
        self.search(source.parse().map_err(|error| anyhow!("{error}"))?)
    }

    fn search(&mut self, tokens: TokenStream) -> Result<()> {
        use TokenTree::{Group, Ident, Punct};

        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let Group(group) = token else { continue };
            match &tokens[..index] {
                [.., Ident(rules), Punct(_), Ident(name)] if rules == "macro_rules" => {
                    if name.to_string().starts_with("table_") {
                        let mut inner = Self::default();
                        inner.search(group.stream())?;
                        let lines = inner.tables.into_iter().flat_map(|table| table.lines);
                        self.shared.insert(name.to_string(), lines.collect());
                    }
                }
                [.., Ident(name), Punct(bang)] if bang.as_char() == '!' && name == "object" => {
                    let object = parse_object.parse2(group.stream());
                    self.objects.push(object.context("in object!")?);
                }
                [.., Ident(name), Punct(bang)]
                    if bang.as_char() == '!'
                        && (name == "table" || name.to_string().starts_with("table_")) =>
                {
                    let table = |input: ParseStream<'_>| parse_table(name.to_string(), input);
                    self.tables
                        .push(table.parse2(group.stream()).context("in table!")?);
                }
                _ => self.search(group.stream())?,
            }
        }
        Ok(())
    }
}

fn word(input: ParseStream<'_>) -> syn::Result<String> {
    Ok(Ident::parse_any(input)?.to_string())
}

fn parse_object(input: ParseStream<'_>) -> syn::Result<Object> {
    let (attributes, name) = (parse_attributes(input)?, word(input)?);
    let inner;
    parenthesized!(inner in input);
    let key = |input: ParseStream<'_>| {
        let name = word(input)?;
        input.parse::<Token![:]>()?;
        Ok((name, word(input)?))
    };
    let keys = inner.parse_terminated(key, Token![,])?;
    Ok(Object {
        attributes,
        name,
        keys: keys.into_iter().collect(),
    })
}

fn parse_table(macro_name: String, input: ParseStream<'_>) -> syn::Result<Table> {
    let attributes = parse_attributes(input)?;
    // The name of the row, and any other arguments of the macro.
    while !(input.peek(Token![#]) || input.peek(token::Bracket) || input.peek(LitStr)) {
        input.parse::<TokenTree>()?;
    }
    let (mut section, mut lines) = ("top".to_owned(), Vec::new());
    while !input.is_empty() {
        if input.peek(token::Bracket) {
            let inner;
            bracketed!(inner in input);
            section = word(&inner)?;
        }
        let attributes = parse_attributes(input)?;
        let name = input.parse::<LitStr>()?.value();
        input.parse::<Token![:]>()?;
        let (kind, ty) = (word(input)?, word(input)?);
        while input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<TokenTree>()?;
        }
        lines.push(Line {
            section: section.clone(),
            attributes,
            name,
            kind,
            ty,
        });
    }
    Ok(Table {
        macro_name,
        attributes,
        lines,
    })
}

fn parse_attributes(input: ParseStream<'_>) -> syn::Result<Attributes> {
    let mut attributes = Attributes::default();
    while input.parse::<Option<Token![#]>>()?.is_some() {
        let inner;
        bracketed!(inner in input);
        let name = word(&inner)?;
        if inner.parse::<Option<Token![=]>>()?.is_some() {
            attributes
                .doc
                .push(inner.parse::<LitStr>()?.value().trim().into());
            continue;
        }
        let tokens: Vec<_> = match inner.parse()? {
            Some(TokenTree::Group(group)) => group.stream().into_iter().collect(),
            _ => Vec::new(),
        };
        let is_comma = |token: &_| matches!(token, TokenTree::Punct(p) if p.as_char() == ',');
        let arguments = tokens.split(is_comma).filter(|tokens| !tokens.is_empty());
        let arguments = arguments.map(|tokens| tokens.iter().cloned().flat_map(words).collect());
        attributes.others.push((name, arguments.collect()));
    }
    Ok(attributes)
}

fn words(token: TokenTree) -> Vec<String> {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().flat_map(words).collect(),
        TokenTree::Punct(_) => Vec::new(),
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Literal(literal) => vec![match Lit::new(literal.clone()) {
            Lit::Str(text) => text.value(),
            _ => literal.to_string(),
        }],
    }
}
