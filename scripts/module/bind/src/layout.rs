// SPDX-License-Identifier: GPL-2.0

//! Checks a module's declarations against the list, and makes the table's entries from them.

use std::collections::HashMap;
use std::fmt;

use anyhow::{bail, ensure, Result};

use crate::declarations::{listing, Declarations, Field, Type};
use crate::list::{Expected, Function, Member, Struct};

const NID_SIZE: u64 = 20;
/// The module reads a bit field through one `u32`.
const MAX_BIT_FIELD_BYTES: u64 = 4;
const REMEDY: &str = "use a Lustre release that docs/install.md lists, or a newer lnet_sysfs";

/// One entry of `LUSTRE_LAYOUT`. All numbers are 0 for what is absent.
#[derive(Debug, Default, PartialEq)]
pub struct Entry {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    pub pointee: u64,
    pub first_bit: u64,
    pub bits: u64,
}

impl Entry {
    pub fn new(name: &str, size: u64) -> Self {
        Self {
            name: name.to_owned(),
            size,
            ..Self::default()
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name,
            offset,
            size,
            pointee,
            first_bit,
            bits,
        } = self;
        write!(
            f,
            "{{ {offset}, {size}, {pointee}, {first_bit}, {bits} }}, /* {name} */"
        )
    }
}

impl Expected {
    fn accepts(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Integer(size), _) => ty.is_integer() && ty.size() == *size,
            (Self::BitField, Type::Integer { .. }) | (Self::AnyPointer, Type::Pointer(_)) => true,
            // Behind a pointer the size may be unknown.
            (Self::Nid, Type::Struct { name, size, .. }) => {
                name == "lnet_nid" && matches!(*size, 0 | NID_SIZE)
            }
            (Self::EitherNid, _) => Self::Nid.accepts(ty) || Self::Integer(8).accepts(ty),
            (Self::PassedNid, Type::Pointer(target)) => Self::Nid.accepts(target),
            (Self::PassedNid, _) => Self::Integer(8).accepts(ty),
            (Self::Struct(expected), Type::Struct { name, .. }) => name == expected,
            (Self::Pointer(expected), Type::Pointer(target)) => expected.accepts(target),
            (Self::PointerToEither(first, second), Type::Pointer(target)) => {
                first.accepts(target) || second.accepts(target)
            }
            (Self::Array(expected), Type::Array { element, count }) => {
                *count > 0 && expected.accepts(element)
            }
            (Self::Length(length), Type::Array { count, .. }) => count == length,
            (Self::Function(expected), Type::Function(arguments)) => {
                expected.len() == arguments.len()
                    && (expected.iter().zip(arguments)).all(|(expected, ty)| expected.accepts(ty))
            }
            (Self::Embedded, _) => !matches!(ty, Type::Pointer(_)) && ty.size() > 0,
            (Self::Optional(expected), _) => expected.accepts(ty),
            _ => false,
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(size) => write!(f, "an integer of {} bits", size * 8),
            Self::BitField => write!(f, "a bit field within {MAX_BIT_FIELD_BYTES} bytes"),
            Self::Nid => write!(f, "struct lnet_nid of {NID_SIZE} bytes"),
            Self::EitherNid => write!(f, "{} or {}", Self::Nid, Self::Integer(8)),
            Self::PassedNid => write!(f, "a pointer to {} or {}", Self::Nid, Self::Integer(8)),
            Self::Struct(name) => write!(f, "struct {name}"),
            Self::AnyPointer => write!(f, "a pointer"),
            Self::Pointer(target) => write!(f, "a pointer to {target}"),
            Self::PointerToEither(first, second) => {
                write!(f, "a pointer to {first} or to {second}")
            }
            Self::Array(element) => write!(f, "an array of {element}"),
            Self::Length(length) => write!(f, "an array of {length} elements"),
            Self::Function(arguments) => write!(f, "a function of {}", listing(arguments)),
            Self::Embedded => write!(f, "an embedded object"),
            Self::Optional(expected) => expected.fmt(f),
        }
    }
}

/// The entries of a struct and of its members. `found` is `None` if Lustre lacks their module.
pub fn lay_out(listed: &Struct, found: Option<&Declarations>) -> Result<Vec<Entry>> {
    let ty = found.and_then(|found| found.structs.get(listed.name));
    let optional = !listed.members.is_empty() && listed.members.iter().all(Member::is_optional);
    ensure!(
        found.is_none() || ty.is_some() || optional,
        "struct {} is missing from {}; {REMEDY}",
        listed.name,
        listed.module.name()
    );
    let mut entries = vec![Entry::new(listed.name, ty.map_or(0, Type::size))];
    for member in &listed.members {
        let mut entry = Entry::new(&format!("{}.{}", listed.name, member.name), 0);
        if let (Some(ty), Some(found)) = (ty, found) {
            let Member { path, expected, .. } = member;
            let name = format!("{}.{}", listed.name, path.join("."));
            match ty.member(path) {
                Some(field) if place(&mut entry, &field, expected, found) => {}
                Some(Field {
                    bits: Some(bits), ..
                }) => {
                    bail!("{name} is a bit field of {bits} bits, but {expected} is expected; {REMEDY}")
                }
                Some(Field { ty, .. }) => {
                    bail!("{name} is {ty}, but {expected} is expected; {REMEDY}")
                }
                None if member.is_optional() => {}
                None => bail!("{name} is missing, but {expected} is expected; {REMEDY}"),
            }
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// Fills in the entry, and says whether the field is as expected.
fn place(entry: &mut Entry, field: &Field, expected: &Expected, found: &Declarations) -> bool {
    entry.offset = field.bit_offset / 8;
    entry.size = field.ty.size();
    match (expected, &field.ty) {
        (Expected::Optional(expected), _) => return place(entry, field, expected, found),
        (Expected::BitField, ty) => {
            entry.first_bit = field.bit_offset % 8;
            entry.bits = field.bits.unwrap_or(ty.size() * 8);
            entry.size = (entry.first_bit + entry.bits).div_ceil(8);
            return expected.accepts(ty) && entry.size <= MAX_BIT_FIELD_BYTES;
        }
        (Expected::PointerToEither(..), Type::Pointer(target)) => {
            entry.pointee = match &**target {
                Type::Struct { name, .. } => found.structs.get(name).unwrap_or(target).size(),
                other => other.size(),
            };
        }
        _ => {}
    }
    field.bits.is_none() && expected.accepts(&field.ty)
}

fn check_leading_arguments(listed: &Function, arguments: &[Type]) -> Result<()> {
    let name = listed.name;
    for (index, expected) in listed.arguments.iter().enumerate() {
        let found = match arguments.get(index) {
            Some(ty) if expected.accepts(ty) => continue,
            Some(ty) => ty.to_string(),
            None => "missing".to_owned(),
        };
        let number = index + 1;
        bail!("argument {number} of {name} is {found}, but {expected} is expected; {REMEDY}");
    }
    Ok(())
}

pub fn check_called(listed: &Function, found: &Declarations) -> Result<()> {
    let Some(definition) = found.functions.get(listed.name) else {
        return Ok(());
    };
    check_leading_arguments(listed, &definition.arguments)?;
    let (taken, given) = (definition.arguments.len(), listed.arguments.len());
    ensure!(
        taken == given,
        "{} has {taken} arguments, but is expected to have {given}; {REMEDY}",
        listed.name
    );
    Ok(())
}

/// Checks a hooked function's arguments. Returns why a kprobe on it would miss calls, if it would.
pub fn check_hooked(
    listed: &Function,
    found: &Declarations,
    symbols: &HashMap<String, u64>,
) -> Result<Option<String>> {
    let name = listed.name;
    let definition = found.functions.get(name);
    if let Some(definition) = definition {
        match check_leading_arguments(listed, &definition.arguments) {
            Err(_) if listed.is_hint => return Ok(Some("has other arguments".to_owned())),
            checked => checked?,
        }
    }
    // GCC calls these instead of the function, and with other arguments.
    let clone = symbols.keys().filter(|symbol| {
        let suffix = symbol.strip_prefix(name).unwrap_or_default();
        suffix.starts_with(".isra") || suffix.starts_with(".constprop")
    });
    let inlined_into = found.inlined_into.get(name).filter(|_| !listed.is_external);
    Ok(Some(if let Some(caller) = inlined_into {
        format!("is inlined into {caller}")
    } else if let Some(clone) = clone.min().filter(|_| !listed.is_external) {
        format!("is cloned as {clone}")
    } else if !symbols.contains_key(name) {
        "is missing".to_owned()
    } else if definition.is_none_or(|definition| definition.nonstandard_call) {
        "has arguments that cannot be verified".to_owned()
    } else {
        return Ok(None);
    }))
}

/// The entry of a function that `check_hooked` has passed. Its `pointee` is set if it takes a
/// `PassedNid` as a pointer.
pub fn hooked_entry(listed: &Function, found: &Declarations) -> Entry {
    let definition = found.functions.get(listed.name);
    let arguments = definition.iter().flat_map(|found| &found.arguments);
    let is_pointer = (listed.arguments.iter().zip(arguments))
        .any(|argument| matches!(argument, (Expected::PassedNid, Type::Pointer(_))));
    Entry {
        pointee: if is_pointer { NID_SIZE } else { 0 },
        ..Entry::new(listed.name, 1)
    }
}

pub fn check_constants(listed: &[(&str, i128)], found: &Declarations) -> Result<()> {
    for (name, value) in &found.constants {
        if let Some((_, expected)) = listed.iter().find(|listed| listed.0 == name) {
            ensure!(
                value == expected,
                "{name} is {value}, but {expected} is expected; {REMEDY}"
            );
        }
    }
    Ok(())
}
