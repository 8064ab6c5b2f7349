// SPDX-License-Identifier: GPL-2.0

//! Reads the listed declarations from the DWARF of a module, a debug file or an object file.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::{bail, ensure, Context, Result};
use gimli::{AttributeValue, DwAt, DwTag, Reader as _, UnitOffset};
use object::{Object, ObjectSection, RelocationMap};

use crate::declarations::{Declarations, Definition, Field, Type, MACRO_PREFIX};
use crate::list::{List, MARK_OF_NI_STATUS};

/// Deeper than any real type; a corrupt file could refer to itself.
const MAX_DEPTH: u32 = 100;

#[derive(Debug, Default)]
struct Section<'data> {
    data: Cow<'data, [u8]>,
    relocations: RelocationMap,
}

#[derive(Clone, Copy, Debug)]
struct Relocations<'a>(&'a RelocationMap);

impl gimli::Relocate for Relocations<'_> {
    fn relocate_address(&self, offset: usize, value: u64) -> gimli::Result<u64> {
        Ok(self.0.relocate(offset as u64, value))
    }

    fn relocate_offset(&self, offset: usize, value: usize) -> gimli::Result<usize> {
        Ok(self.0.relocate(offset as u64, value as u64) as usize)
    }
}

type Reader<'a> =
    gimli::RelocateReader<gimli::EndianSlice<'a, gimli::LittleEndian>, Relocations<'a>>;

fn load_section<'data>(file: &object::File<'data>, id: gimli::SectionId) -> Result<Section<'data>> {
    use gimli::SectionId::{DebugLoc, DebugLocLists, DebugRanges, DebugRngLists};

    let mut loaded = Section::default();
    // These are large, and describe only code.
    if matches!(id, DebugLoc | DebugLocLists | DebugRanges | DebugRngLists) {
        return Ok(loaded);
    }
    if let Some(section) = file.section_by_name(id.name()) {
        loaded.data = section.uncompressed_data()?;
        loaded.relocations = section.relocation_map()?;
    }
    Ok(loaded)
}

/// Adds what an ELF file declares of the list.
pub fn read(elf: &[u8], list: &List, found: &mut Declarations) -> Result<()> {
    let file = object::File::parse(elf)?;
    let sections = gimli::DwarfSections::load(|id| load_section(&file, id))?;
    let dwarf = sections.borrow(|section| {
        let data = gimli::EndianSlice::new(&section.data, gimli::LittleEndian);
        Reader::new(data, Relocations(&section.relocations))
    });
    let mut units = Vec::new();
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        units.push(dwarf.unit(header)?);
    }
    let wanted = Wanted {
        structs: list.structs.iter().map(|listed| listed.name).collect(),
        functions: (list.functions().map(|listed| listed.name))
            .chain([MARK_OF_NI_STATUS])
            .collect(),
        constants: list.constants.iter().map(|listed| listed.0).collect(),
    };
    let info = DebugInfo { dwarf, units };
    for unit in &info.units {
        let root = Entry {
            info: &info,
            unit,
            die: unit.entry(unit.entries_raw(None)?.next_offset())?,
        };
        for entry in root.children()? {
            entry.collect(&wanted, found)?;
        }
    }
    Ok(())
}

struct Wanted {
    structs: HashSet<&'static str>,
    functions: HashSet<&'static str>,
    constants: HashSet<&'static str>,
}

struct DebugInfo<'a> {
    dwarf: gimli::Dwarf<Reader<'a>>,
    units: Vec<gimli::Unit<Reader<'a>>>,
}

/// A debugging information entry, with what it takes to follow its references.
struct Entry<'i, 'a> {
    info: &'i DebugInfo<'a>,
    unit: &'i gimli::Unit<Reader<'a>>,
    die: gimli::DebuggingInformationEntry<'i, 'i, Reader<'a>>,
}

impl<'i, 'a> Entry<'i, 'a> {
    fn at(&self, unit: &'i gimli::Unit<Reader<'a>>, offset: UnitOffset) -> Result<Self> {
        Ok(Self {
            info: self.info,
            unit,
            die: unit.entry(offset)?,
        })
    }

    fn children(&self) -> Result<Vec<Self>> {
        let mut tree = self.unit.entries_tree(Some(self.die.offset()))?;
        let mut nodes = tree.root()?.children();
        let mut children = Vec::new();
        while let Some(node) = nodes.next()? {
            children.push(self.at(self.unit, node.entry().offset())?);
        }
        Ok(children)
    }

    fn children_with(&self, tag: DwTag) -> Result<impl Iterator<Item = Self>> {
        let children = self.children()?.into_iter();
        Ok(children.filter(move |child| child.die.tag() == tag))
    }

    fn follow(&self, attribute: DwAt) -> Result<Option<Self>> {
        match self.die.attr_value(attribute)? {
            None => Ok(None),
            Some(AttributeValue::UnitRef(offset)) => self.at(self.unit, offset).map(Some),
            Some(AttributeValue::DebugInfoRef(offset)) => {
                let (unit, offset) = (self.info.units.iter())
                    .find_map(|unit| Some((unit, offset.to_unit_offset(&unit.header)?)))
                    .context("a reference leads to no unit")?;
                self.at(unit, offset).map(Some)
            }
            Some(_) => bail!("{attribute} refers to a type unit or to another file"),
        }
    }

    /// The entry that has the name and the types, of which this may be a copy made by the optimiser.
    fn origin(&self) -> Result<Self> {
        let mut entry = self.at(self.unit, self.die.offset())?;
        for _ in 0..MAX_DEPTH {
            match entry.follow(gimli::DW_AT_abstract_origin)? {
                Some(origin) => entry = origin,
                None => return Ok(entry),
            }
        }
        bail!("an entry is its own origin")
    }

    fn name(&self) -> Result<String> {
        let Some(value) = self.die.attr_value(gimli::DW_AT_name)? else {
            return Ok(String::new());
        };
        let name = self.info.dwarf.attr_string(self.unit, value)?;
        Ok(name.to_string_lossy()?.into_owned())
    }

    fn number(&self, attribute: DwAt) -> Result<Option<u64>> {
        let Some(value) = self.die.attr_value(attribute)? else {
            return Ok(None);
        };
        let number = value.udata_value();
        Ok(Some(
            number.with_context(|| format!("{attribute} is not a number"))?,
        ))
    }

    fn signed_number(&self, attribute: DwAt) -> Result<Option<i128>> {
        Ok(match self.die.attr_value(attribute)? {
            Some(AttributeValue::Sdata(value)) => Some(value.into()),
            value => value.and_then(|value| value.udata_value()).map(i128::from),
        })
    }

    fn is_declaration(&self) -> Result<bool> {
        Ok(self.die.attr(gimli::DW_AT_declaration)?.is_some())
    }

    /// Takes what is wanted from an entry at file scope.
    fn collect(&self, wanted: &Wanted, found: &mut Declarations) -> Result<()> {
        match self.die.tag() {
            gimli::DW_TAG_structure_type if !self.is_declaration()? => {
                let name = self.name()?;
                if wanted.structs.contains(&*name) && !found.structs.contains_key(&name) {
                    found.structs.insert(name, self.to_type(true, 0)?);
                }
            }
            gimli::DW_TAG_enumeration_type => {
                for enumerator in self.children_with(gimli::DW_TAG_enumerator)? {
                    let name = enumerator.name()?;
                    if wanted.constants.contains(&*name) || name.starts_with(MACRO_PREFIX) {
                        let value = enumerator.signed_number(gimli::DW_AT_const_value)?;
                        found.add_constant(&name, value.context("an enumerator has no value")?);
                    }
                }
            }
            gimli::DW_TAG_subprogram if !self.is_declaration()? => {
                let name = self.name()?;
                if wanted.functions.contains(&*name) {
                    found.functions.insert(name, self.to_definition()?);
                }
                self.collect_inlined(wanted, found)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn collect_inlined(&self, wanted: &Wanted, found: &mut Declarations) -> Result<()> {
        let mut cursor = self.unit.entries_at_offset(self.die.offset())?;
        cursor.next_dfs()?;
        let mut depth = 0;
        while let Some((step, die)) = cursor.next_dfs()? {
            depth += step;
            if depth <= 0 {
                break;
            }
            if die.tag() != gimli::DW_TAG_inlined_subroutine {
                continue;
            }
            let callee = self.at(self.unit, die.offset())?.origin()?.name()?;
            if wanted.functions.contains(&*callee) {
                // GCC may split a function, and inline the part back into the whole.
                let caller = self.origin()?.name()?;
                if caller != callee {
                    found.inlined_into.entry(callee).or_insert(caller);
                }
            }
        }
        Ok(())
    }

    fn to_definition(&self) -> Result<Definition> {
        let convention = self.die.attr_value(gimli::DW_AT_calling_convention)?;
        Ok(Definition {
            arguments: self.arguments(true, 0)?,
            nonstandard_call: matches!(
                convention,
                Some(AttributeValue::CallingConvention(gimli::DW_CC_nocall))
            ),
        })
    }

    fn arguments(&self, with_fields: bool, depth: u32) -> Result<Vec<Type>> {
        (self.children_with(gimli::DW_TAG_formal_parameter)?)
            .map(|parameter| parameter.type_of(with_fields, depth))
            .collect()
    }

    fn type_of(&self, with_fields: bool, depth: u32) -> Result<Type> {
        ensure!(depth < MAX_DEPTH, "a type contains itself");
        match self.follow(gimli::DW_AT_type)? {
            Some(entry) => entry.to_type(with_fields, depth + 1),
            None => Ok(Type::Void),
        }
    }

    fn to_type(&self, with_fields: bool, depth: u32) -> Result<Type> {
        let size = self.number(gimli::DW_AT_byte_size)?.unwrap_or(0);
        Ok(match self.die.tag() {
            gimli::DW_TAG_base_type | gimli::DW_TAG_enumeration_type => Type::Integer { size },
            gimli::DW_TAG_pointer_type => Type::Pointer(Box::new(self.type_of(false, depth)?)),
            gimli::DW_TAG_typedef
            | gimli::DW_TAG_atomic_type
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_volatile_type => self.type_of(with_fields, depth)?,
            gimli::DW_TAG_array_type => {
                let mut ty = self.type_of(with_fields, depth)?;
                for range in self.children()?.iter().rev() {
                    let last = range.signed_number(gimli::DW_AT_upper_bound)?;
                    let count = range.signed_number(gimli::DW_AT_count)?;
                    let count = count.or(last.map(|last| last + 1)).unwrap_or(0);
                    ty = Type::Array {
                        element: Box::new(ty),
                        count: count.try_into().unwrap_or(0),
                    };
                }
                ty
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type => {
                let mut fields = Vec::new();
                if with_fields {
                    for member in self.children_with(gimli::DW_TAG_member)? {
                        fields.push(member.to_field(depth)?);
                    }
                }
                let name = self.name()?;
                Type::Struct { name, size, fields }
            }
            gimli::DW_TAG_subroutine_type => Type::Function(self.arguments(with_fields, depth)?),
            _ => Type::Void,
        })
    }

    fn to_field(&self, depth: u32) -> Result<Field> {
        let ty = self.type_of(true, depth)?;
        let bits = self.number(gimli::DW_AT_bit_size)?;
        let start = self.number(gimli::DW_AT_data_member_location)?.unwrap_or(0) * 8;
        let bit_offset = match self.signed_number(gimli::DW_AT_bit_offset)? {
            // GCC's DWARF 4 counts from the highest bit of the storage unit to that of the field.
            Some(from_highest) => {
                let unit = self.number(gimli::DW_AT_byte_size)?.unwrap_or(ty.size());
                let end = i128::from(start + unit * 8) - from_highest;
                (end - i128::from(bits.unwrap_or(0))).try_into()?
            }
            None => self.number(gimli::DW_AT_data_bit_offset)?.unwrap_or(start),
        };
        Ok(Field {
            name: self.name()?,
            bit_offset,
            bits,
            ty,
        })
    }
}
