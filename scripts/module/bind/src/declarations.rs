// SPDX-License-Identifier: GPL-2.0

//! C declarations, in the form that both the DWARF reader and the bindgen reader give them.

use std::collections::HashMap;
use std::fmt;

pub const POINTER_SIZE: u64 = 8;

/// The wrappers that `source.rs` compiles give each macro's value to an enumerator with this prefix.
pub const MACRO_PREFIX: &str = "LNET_SYSFS_MACRO_";

/// A C type, without its typedefs and qualifiers.
#[derive(Clone, Debug)]
pub enum Type {
    Integer {
        size: u64,
    },
    Pointer(Box<Type>),
    Array {
        element: Box<Type>,
        count: u64,
    },
    /// A struct or a union. Behind a pointer it has no fields, and perhaps no size.
    Struct {
        name: String,
        size: u64,
        fields: Vec<Field>,
    },
    /// With its arguments.
    Function(Vec<Type>),
    Void,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub bit_offset: u64,
    /// The width of a bit field.
    pub bits: Option<u64>,
    pub ty: Type,
}

pub struct Definition {
    pub arguments: Vec<Type>,
    /// Whether the compiler gave it a calling convention of its own.
    pub nonstandard_call: bool,
}

#[derive(Default)]
pub struct Declarations {
    pub structs: HashMap<String, Type>,
    pub constants: Vec<(String, i128)>,
    pub functions: HashMap<String, Definition>,
    /// For a function, one other into which it is inlined.
    pub inlined_into: HashMap<String, String>,
}

impl Declarations {
    pub fn add_constant(&mut self, name: &str, value: i128) {
        let name = name.strip_prefix(MACRO_PREFIX).unwrap_or(name);
        self.constants.push((name.to_owned(), value));
    }
}

impl Type {
    pub fn size(&self) -> u64 {
        match self {
            Self::Integer { size } | Self::Struct { size, .. } => *size,
            Self::Pointer(_) => POINTER_SIZE,
            Self::Array { element, count } => element.size() * count,
            Self::Function(_) | Self::Void => 0,
        }
    }

    /// Whether this is an integer, or a struct around one, as `atomic_t` and `struct kref` are.
    pub fn is_integer(&self) -> bool {
        match self {
            Self::Integer { .. } => true,
            Self::Struct { size, fields, .. } => matches!(
                &fields[..],
                [only] if only.bits.is_none() && only.ty.size() == *size && only.ty.is_integer()
            ),
            _ => false,
        }
    }

    /// The member that a path leads to, with its offset from the start of this type.
    pub fn member(&self, path: &[&str]) -> Option<Field> {
        let (Self::Struct { fields, .. }, [name, rest @ ..]) = (self, path) else {
            return None;
        };
        fields.iter().find_map(|field| {
            let inner = match field.name.as_str() {
                "" => field.ty.member(path)?,
                other if other != *name => return None,
                _ if rest.is_empty() => return Some(field.clone()),
                _ => field.ty.member(rest)?,
            };
            Some(Field {
                bit_offset: field.bit_offset + inner.bit_offset,
                ..inner
            })
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            _ if self.is_integer() => write!(f, "an integer of {} bits", self.size() * 8),
            Self::Pointer(target) => write!(f, "a pointer to {target}"),
            Self::Array { element, count } => write!(f, "an array of {count} times {element}"),
            Self::Struct { name, size: 0, .. } => write!(f, "struct {name}"),
            Self::Struct { name, size, .. } if name.is_empty() => {
                write!(f, "an unnamed struct of {size} bytes")
            }
            Self::Struct { name, size, .. } => write!(f, "struct {name} of {size} bytes"),
            Self::Function(arguments) => write!(f, "a function of {}", listing(arguments)),
            _ => write!(f, "void"),
        }
    }
}

pub fn listing(arguments: &[impl ToString]) -> String {
    let each: Vec<_> = arguments.iter().map(ToString::to_string).collect();
    format!("({})", each.join(", "))
}
