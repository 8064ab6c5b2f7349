// SPDX-License-Identifier: GPL-2.0

//! What the module uses of Lustre, as `rust/lustre/layout/members.rs` lists it.

/// LU-19476 changed the inline function that says whether a local NI is up. All that it left to
/// know it by is this inline function of `lnet`, which it added.
pub const MARK_OF_NI_STATUS: &str = "lnet_dec_ni_healthv_locked";

/// One of Lustre's modules.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Module {
    Lnet,
    Sock,
    O2ib,
}

impl Module {
    pub const ALL: [Self; 3] = [Self::Lnet, Self::Sock, Self::O2ib];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lnet => "lnet",
            Self::Sock => "ksocklnd",
            Self::O2ib => "ko2iblnd",
        }
    }
}

/// What a member or an argument must be in C.
#[derive(Debug)]
pub enum Expected {
    /// An integer of so many bytes, or a struct that only wraps one.
    Integer(u64),
    BitField,
    Nid,
    EitherNid,
    /// A pointer to a NID, or a 64-bit one.
    PassedNid,
    Struct(&'static str),
    AnyPointer,
    Pointer(Box<Expected>),
    PointerToEither(Box<Expected>, Box<Expected>),
    Array(Box<Expected>),
    /// An array of so many elements.
    Length(u64),
    /// With its arguments.
    Function(Vec<Expected>),
    Embedded,
    Optional(Box<Expected>),
}

pub struct Member {
    pub name: &'static str,
    /// The names that lead to it from its struct.
    pub path: Vec<&'static str>,
    pub expected: Expected,
}

impl Member {
    pub fn is_optional(&self) -> bool {
        matches!(self.expected, Expected::Optional(_))
    }
}

pub struct Struct {
    pub name: &'static str,
    pub module: Module,
    pub members: Vec<Member>,
}

pub struct Function {
    pub name: &'static str,
    pub module: Module,
    pub arguments: Vec<Expected>,
    /// Whether its kprobe only tells which directories to check, and counts nothing.
    pub is_hint: bool,
    /// Whether only the calls from other files matter, which cannot be inlined.
    pub is_external: bool,
}

pub struct List {
    pub structs: Vec<Struct>,
    pub hooked: Vec<Function>,
    pub called: Vec<Function>,
    pub constants: Vec<(&'static str, i128)>,
}

impl List {
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.hooked.iter().chain(&self.called)
    }
}

/// Stands for one of the list's types. Its parameters that say nothing about C are ignored.
pub fn expected(written: &'static str) -> Expected {
    let (name, inner) = match written.split_once('<') {
        Some((name, rest)) => (
            name.trim(),
            rest.trim_end().strip_suffix('>').unwrap_or(rest),
        ),
        None => (written.trim(), ""),
    };
    let mut depth = 0;
    let mut parameters = inner.split(|character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && depth == 0
    });
    let mut parameter = || Box::new(expected(parameters.next().unwrap_or_default()));
    match name {
        "u8" | "i8" => Expected::Integer(1),
        "u16" | "i16" => Expected::Integer(2),
        "u32" | "i32" => Expected::Integer(4),
        "u64" | "i64" => Expected::Integer(8),
        "Atomic" | "Writable" | "Unchecked" => *parameter(),
        "Bits" => Expected::BitField,
        "Nid" => Expected::Nid,
        "EitherNid" => Expected::EitherNid,
        "PassedNid" => Expected::PassedNid,
        "IbpKref" => Expected::Pointer(Box::new(Expected::Struct("kref"))),
        "Address" | "CString" | "VoidPtr" => Expected::AnyPointer,
        "Ptr" => Expected::Pointer(parameter()),
        "PerCpt" => Expected::Pointer(Box::new(Expected::Pointer(parameter()))),
        "PtrToEither" => Expected::PointerToEither(parameter(), parameter()),
        "List" | "Link" | "Linked" | "Queue" => Expected::Struct("list_head"),
        "HList" => Expected::Struct("hlist_head"),
        "HLink" => Expected::Struct("hlist_node"),
        "SpinLock" => Expected::Struct("spinlock"),
        "Array" => Expected::Array(parameter()),
        "Length" => Expected::Length(inner.trim().parse().expect("a length is a number")),
        "Callback" => {
            let arguments = parameters.filter(|written| !written.is_empty());
            Expected::Pointer(Box::new(Expected::Function(
                arguments.map(expected).collect(),
            )))
        }
        "Embedded" => Expected::Embedded,
        "Optional" => Expected::Optional(parameter()),
        _ => Expected::Struct(name),
    }
}

#[rustfmt::skip]
macro_rules! lustre {
    (
        structs { $($name:ident in $module:ident {
            $($lock:ident { $($member:ident $(= $($step:ident).+)? : $type:ty),* $(,)? })*
        })* }
        hooked { $($hooked:tt)* }
        called { $($called:tt)* }
        constants { $($constant:ident = $value:expr;)* }
    ) => {
        pub fn list() -> $crate::list::List {
            $crate::list::List {
                structs: vec![$($crate::list::Struct {
                    name: stringify!($name),
                    module: lustre!(@module $module),
                    members: vec![$($($crate::list::Member {
                        name: stringify!($member),
                        path: lustre!(@path $member $($($step)+)?),
                        expected: $crate::list::expected(stringify!($type)),
                    },)*)*],
                }),*],
                hooked: lustre!(@functions $($hooked)*),
                called: lustre!(@functions $($called)*),
                constants: vec![$((stringify!($constant), $value)),*],
            }
        }
    };
    (@functions $($(#[$mark:ident])? $name:ident in $module:ident ($($type:ty),* $(,)?);)*) => {
        vec![$($crate::list::Function {
            name: stringify!($name),
            module: lustre!(@module $module),
            arguments: vec![$($crate::list::expected(stringify!($type))),*],
            is_hint: matches!(stringify!($($mark)?), "hint" | "external"),
            is_external: stringify!($($mark)?) == "external",
        }),*]
    };
    (@path $member:ident) => { vec![stringify!($member)] };
    (@path $member:ident $($step:ident)+) => { vec![$(stringify!($step)),+] };
    (@module lnet) => { $crate::list::Module::Lnet };
    (@module ksocklnd) => { $crate::list::Module::Sock };
    (@module ko2iblnd) => { $crate::list::Module::O2ib };
}

include!("../../../../rust/lustre/layout/members.rs");
