// SPDX-License-Identifier: GPL-2.0

//! Reads structs and constants from bindgen's output.
//!
//! Its layout assertions hold clang's sizes and offsets. They leave out anonymous members and bit
//! fields, which are placed after the field before them. bindgen numbers the bits of a run of bit
//! fields as if the run began a struct, so those are placed anew.

use std::collections::{HashMap, HashSet};

use anyhow::{bail, Context, Result};
use syn::visit::{self, Visit};
use syn::{Expr, GenericArgument, Lit, PathArguments};

use crate::declarations::{Declarations, Field, Type};
use crate::list::List;

struct BitField {
    name: String,
    /// The field that stores it.
    unit: String,
    first_bit: u64,
    bits: u64,
    ty: syn::Type,
}

#[derive(Default)]
struct Bindings {
    fields: HashMap<String, Vec<syn::Field>>,
    unions: HashSet<String>,
    bit_fields: HashMap<String, Vec<BitField>>,
    aliases: HashMap<String, syn::Type>,
    /// By their messages, such as "Size of list_head".
    assertions: HashMap<String, u64>,
    constants: Vec<(String, i128)>,
}

pub fn read(text: &str, list: &List) -> Result<Declarations> {
    let mut bindings = Bindings::default();
    bindings.visit_file(&syn::parse_file(text)?);
    let mut found = Declarations::default();
    for (name, value) in &bindings.constants {
        found.add_constant(name, *value);
    }
    for name in list.structs.iter().map(|listed| listed.name) {
        if bindings.asserted("Size of", name).is_some() {
            found
                .structs
                .insert(name.to_owned(), bindings.to_struct(name, true)?);
        }
    }
    Ok(found)
}

fn number(expression: &Expr) -> Option<i128> {
    match expression {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Int(literal),
            ..
        }) => literal.base10_parse().ok(),
        Expr::Unary(syn::ExprUnary {
            op: syn::UnOp::Neg(_),
            expr,
            ..
        }) => Some(-number(expr)?),
        _ => None,
    }
}

fn unsigned(expression: &Expr) -> Option<u64> {
    number(expression)?.try_into().ok()
}

/// Reads `["Size of x"][size_of::<x>() - 16usize]`.
fn assertion(index: &syn::ExprIndex) -> Option<(String, u64)> {
    let (Expr::Array(messages), Expr::Binary(difference)) = (&*index.expr, &*index.index) else {
        return None;
    };
    let Expr::Lit(syn::ExprLit {
        lit: Lit::Str(message),
        ..
    }) = messages.elems.first()?
    else {
        return None;
    };
    Some((message.value(), unsigned(&difference.right)?))
}

/// Finds the `self._bitfield_1.get(3usize, 1u8)` of a bit field's getter.
#[derive(Default)]
struct Getter(Option<(String, u64, u64)>);

impl Visit<'_> for Getter {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let arguments: Vec<_> = call.args.iter().map(unsigned).collect();
        if let (Expr::Field(field), [Some(first_bit), Some(bits)]) =
            (&*call.receiver, &arguments[..])
        {
            if let syn::Member::Named(unit) = &field.member {
                self.0 = Some((unit.to_string(), *first_bit, *bits));
            }
        }
    }
}

fn bit_field(item: &syn::ImplItem) -> Option<BitField> {
    let syn::ImplItem::Fn(function) = item else {
        return None;
    };
    let syn::ReturnType::Type(_, ty) = &function.sig.output else {
        return None;
    };
    let mut getter = Getter::default();
    getter.visit_block(&function.block);
    let (unit, first_bit, bits) = getter.0?;
    Some(BitField {
        name: function.sig.ident.to_string(),
        unit,
        first_bit,
        bits,
        ty: (**ty).clone(),
    })
}

/// The last name of a type's path, and its first type argument.
fn name_and_argument(ty: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = ty else {
        return None;
    };
    let last = path.path.segments.last()?;
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first() {
            Some(GenericArgument::Type(argument)) => Some(argument),
            _ => None,
        },
        _ => None,
    };
    Some((last.ident.to_string(), argument))
}

impl Visit<'_> for Bindings {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.fields.insert(
            item.ident.to_string(),
            item.fields.iter().cloned().collect(),
        );
    }

    fn visit_item_union(&mut self, item: &syn::ItemUnion) {
        self.fields.insert(
            item.ident.to_string(),
            item.fields.named.iter().cloned().collect(),
        );
        self.unions.insert(item.ident.to_string());
    }

    fn visit_item_type(&mut self, item: &syn::ItemType) {
        self.aliases
            .insert(item.ident.to_string(), (*item.ty).clone());
    }

    /// A typedef of an enum is `pub use self::name as name_t`.
    fn visit_use_rename(&mut self, rename: &syn::UseRename) {
        let path = syn::TypePath {
            qself: None,
            path: rename.ident.clone().into(),
        };
        self.aliases.insert(rename.rename.to_string(), path.into());
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let Some((name, _)) = name_and_argument(&item.self_ty) {
            self.bit_fields
                .entry(name)
                .or_default()
                .extend(item.items.iter().filter_map(bit_field));
        }
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.constants
            .extend(number(&item.expr).map(|value| (item.ident.to_string(), value)));
        visit::visit_item_const(self, item);
    }

    fn visit_expr_index(&mut self, index: &syn::ExprIndex) {
        self.assertions.extend(assertion(index));
    }
}

impl Bindings {
    fn asserted(&self, what: &str, name: &str) -> Option<u64> {
        self.assertions.get(&format!("{what} {name}")).copied()
    }

    fn to_type(&self, ty: &syn::Type, with_fields: bool) -> Result<Type> {
        let array = |element, count| {
            let element = Box::new(self.to_type(element, with_fields)?);
            Ok(Type::Array { element, count })
        };
        let (name, argument) = match ty {
            syn::Type::Ptr(pointer) => {
                return Ok(Type::Pointer(Box::new(self.to_type(&pointer.elem, false)?)))
            }
            syn::Type::BareFn(function) => {
                let arguments = (function.inputs.iter())
                    .map(|argument| self.to_type(&argument.ty, false))
                    .collect::<Result<_>>()?;
                return Ok(Type::Pointer(Box::new(Type::Function(arguments))));
            }
            syn::Type::Array(of) => {
                return array(
                    &of.elem,
                    unsigned(&of.len).context("an array has no length")?,
                )
            }
            _ => name_and_argument(ty).context("a type has no name")?,
        };
        let integer = |size| Ok(Type::Integer { size });
        match (&*name, argument) {
            ("__IncompleteArrayField", Some(element)) => array(element, 0),
            // `ManuallyDrop`, a unit of bit fields, the `Option` of a function, and the like.
            (_, Some(inner)) => self.to_type(inner, with_fields),
            ("c_void", _) => Ok(Type::Void),
            ("bool" | "u8" | "i8" | "c_char" | "c_schar" | "c_uchar", _) => integer(1),
            ("u16" | "i16" | "c_short" | "c_ushort", _) => integer(2),
            ("u32" | "i32" | "c_int" | "c_uint", _) => integer(4),
            (
                "u64" | "i64" | "usize" | "isize" | "c_long" | "c_ulong" | "c_longlong"
                | "c_ulonglong",
                _,
            ) => integer(8),
            ("u128" | "i128", _) => integer(16),
            _ => match self.aliases.get(&name) {
                Some(alias) => self.to_type(alias, with_fields),
                None => self.to_struct(&name, with_fields),
            },
        }
    }

    fn to_struct(&self, name: &str, with_fields: bool) -> Result<Type> {
        let fields = match self.fields.get(name) {
            _ if !with_fields => Vec::new(),
            Some(fields) => self.to_fields(name, fields)?,
            None => bail!("type {name} is not defined"),
        };
        let size = self.asserted("Size of", name).unwrap_or(0);
        Ok(Type::Struct {
            name: name.to_owned(),
            size,
            fields,
        })
    }

    fn to_fields(&self, parent: &str, declared: &[syn::Field]) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        let mut end = 0u64;
        for field in declared {
            let name = field
                .ident
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default();
            if name.starts_with("_bitfield_") {
                end = self.add_bit_fields(&mut fields, parent, &name, end)?;
                continue;
            }
            let ty = self.to_type(&field.ty, true)?;
            let offset = match self.asserted("Offset of field:", &format!("{parent}::{name}")) {
                Some(offset) => offset,
                None if self.unions.contains(parent) => 0,
                None => {
                    let most = self.asserted("Alignment of", parent).unwrap_or(1);
                    end.next_multiple_of(self.alignment(&ty).clamp(1, most))
                }
            };
            let is_anonymous = name.starts_with("__bindgen_anon_");
            if is_anonymous || !name.starts_with("__bindgen_") {
                if !self.unions.contains(parent) {
                    end = offset + ty.size();
                }
                let name = if is_anonymous { String::new() } else { name };
                fields.push(Field {
                    name,
                    bit_offset: offset * 8,
                    bits: None,
                    ty,
                });
            }
        }
        Ok(fields)
    }

    /// Adds the bit fields of `unit` from the byte `start` on, and returns the byte after them.
    fn add_bit_fields(
        &self,
        fields: &mut Vec<Field>,
        parent: &str,
        unit: &str,
        start: u64,
    ) -> Result<u64> {
        let alignment = self.asserted("Alignment of", parent).unwrap_or(1);
        let (mut next, mut bindgens_next) = (start * 8, 0);
        let bit_fields = self.bit_fields.get(parent).into_iter().flatten();
        for bit_field in bit_fields.filter(|bit_field| bit_field.unit == unit) {
            let ty = self.to_type(&bit_field.ty, true)?;
            // Unless the struct is packed, a bit field stays within one aligned integer of its type.
            let (is_packed, word) = (alignment < ty.size(), ty.size() * 8);
            let first_free = |bit: u64| match bit % word + bit_field.bits > word && !is_packed {
                true => bit.next_multiple_of(word),
                false => bit,
            };
            let unnamed_bits = bit_field
                .first_bit
                .saturating_sub(first_free(bindgens_next));
            let bit_offset = first_free(next + unnamed_bits);
            next = bit_offset + bit_field.bits;
            bindgens_next = bit_field.first_bit + bit_field.bits;
            fields.push(Field {
                name: bit_field.name.clone(),
                bit_offset,
                bits: Some(bit_field.bits),
                ty,
            });
        }
        Ok(if self.unions.contains(parent) {
            0
        } else {
            next.div_ceil(8)
        })
    }

    fn alignment(&self, ty: &Type) -> u64 {
        match ty {
            Type::Struct { name, .. } => self.asserted("Alignment of", name).unwrap_or(1),
            Type::Array { element, .. } => self.alignment(element),
            _ => ty.size(),
        }
    }
}
