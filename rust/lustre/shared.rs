// SPDX-License-Identifier: GPL-2.0

//! Access to memory that Lustre writes while we look at it.

use crate::{
    bindings as c,
    plain::nid::{Net, Nid},
};
use core::{
    cell::UnsafeCell,
    iter,
    mem::{align_of, MaybeUninit},
    ptr,
};

/// One of Lustre's objects, or a part of one.
///
/// # Invariants
///
/// A reference to it lasts no longer than the lock that keeps the object where it was found.
#[repr(transparent)]
pub(crate) struct Shared<T>(UnsafeCell<MaybeUninit<T>>);

impl<T> Shared<T> {
    /// # Safety
    ///
    /// `pointer` is null, or the invariant holds for it throughout `'a`.
    pub(crate) unsafe fn new<'a>(pointer: *const T) -> Option<&'a Self> {
        // SAFETY: By the contract.
        unsafe { pointer.cast::<Self>().as_ref() }
    }

    /// Looks into one of Lustre's arrays with an element for each CPU partition.
    ///
    /// # Safety
    ///
    /// `array` is null or such an array, and the invariant holds for its elements throughout `'a`.
    pub(crate) unsafe fn of_partition<'a>(array: *mut *mut T, cpt: u32) -> Option<&'a Self> {
        if array.is_null() || cpt >= super::cpt_count() {
            return None;
        }
        // SAFETY: By the contract, and the index is in range.
        unsafe { Self::new(*array.add(cpt as usize)) }
    }

    pub(crate) fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }

    /// Only for [`part!`].
    ///
    /// # Safety
    ///
    /// `member` is aligned and lies within this object.
    pub(crate) unsafe fn member<U>(&self, member: *const U) -> &Shared<U> {
        // SAFETY: By the contract it lives as long as `self`.
        unsafe { &*member.cast() }
    }
}

impl<T, const N: usize> Shared<[T; N]> {
    pub(crate) fn items(&self) -> &[Shared<T>; N] {
        // SAFETY: `Shared` is transparent.
        unsafe { &*ptr::from_ref(self).cast() }
    }
}

/// A C type for which any bytes are valid, and the plain value that it stands for.
pub(crate) trait Value: Sized {
    type Plain;

    fn plain(self) -> Self::Plain;
}

macro_rules! values {
    ($($type:ty => $plain:ty, |$value:ident| $convert:expr;)*) => {$(
        impl Value for $type {
            type Plain = $plain;

            fn plain(self) -> $plain {
                let $value = self;
                $convert
            }
        }
    )*};
}

values! {
    u8 => u8, |value| value;
    u16 => u16, |value| value;
    u32 => u32, |value| value;
    u64 => u64, |value| value;
    i16 => i16, |value| value;
    i32 => i32, |value| value;
    i64 => i64, |value| value;
    isize => i64, |value| value as i64;
    c::atomic_t => i32, |atomic| atomic.counter;
    c::atomic64_t => i64, |atomic| atomic.counter;
    c::refcount_t => i32, |count| count.refs.counter;
    c::kref => i32, |count| count.refcount.refs.counter;
    c::lnet_nid => Nid, |nid| Nid {
        net: Net { kind: nid.nid_type, number: u16::from_be(nid.nid_num) },
        size: nid.nid_size,
        address: { nid.nid_addr }.map(u32::from_be),
    };
}

impl<T> Value for *mut T {
    type Plain = Self;

    fn plain(self) -> Self {
        self
    }
}

impl<T> Value for *const T {
    type Plain = Self;

    fn plain(self) -> Self {
        self
    }
}

/// Only for [`read!`].
///
/// # Safety
///
/// `place` is readable. If it is a misaligned member of a packed struct, its lock is held.
#[inline(always)]
pub(crate) unsafe fn load<T: Value>(place: *const T) -> T::Plain {
    // SAFETY: By the contract. Like `READ_ONCE()`, a volatile read tolerates a writer.
    unsafe {
        if place.align_offset(align_of::<T>()) == 0 {
            place.read_volatile().plain()
        } else {
            place.read_unaligned().plain()
        }
    }
}

/// `read!(object.member.member)` copies a member of a [`Shared`].
macro_rules! read {
    ($object:ident $(.$member:ident)*) => {{
        let object: *const _ = $object.as_ptr();
        // SAFETY: A path of members stays within the object, which is live by the invariant.
        unsafe { $crate::lustre::shared::load(&raw const (*object)$(.$member)*) }
    }};
}
pub(crate) use read;

/// `part!(object.member)` narrows a [`Shared`] to a member. Not for packed structs.
macro_rules! part {
    ($object:ident $(.$member:ident)+) => {{
        let object: *const _ = $object.as_ptr();
        // SAFETY: A path of members stays within the object, and is aligned.
        unsafe { $object.member(&raw const (*object)$(.$member)+) }
    }};
}
pub(crate) use part;

impl Shared<c::lnet_nid> {
    /// For searching a chain: faster than copying each NID, and only for one that never changes.
    #[inline]
    pub(crate) fn is(&self, nid: &Nid) -> bool {
        // SAFETY: It is live by the invariant, and nobody writes it.
        let (found, wanted) = (unsafe { self.as_ptr().read() }, c::lnet_nid::from(*nid));
        let ([first, ..], [first_wanted, ..]) = (found.nid_addr, wanted.nid_addr);
        first == first_wanted && found.plain() == *nid
    }
}

impl Shared<c::list_head> {
    /// # Safety
    ///
    /// The list's lock is held while the result is used, and each entry is a `T` that is linked
    /// through the member at `offset`.
    pub(crate) unsafe fn entries<'a, T: 'a>(
        &'a self,
        offset: usize,
    ) -> impl Iterator<Item = &'a Shared<T>> {
        let mut link = self;
        iter::from_fn(move || {
            let next = read!(link.next);
            // SAFETY: By the contract, every link but the head is in a live `T`.
            unsafe {
                link = Shared::new(next).filter(|_| next != self.as_ptr())?;
                Shared::new(next.byte_sub(offset).cast())
            }
        })
    }

    /// # Safety
    ///
    /// The list's lock is held.
    pub(crate) unsafe fn len(&self) -> u32 {
        // SAFETY: By the contract.
        unsafe { self.entries::<c::list_head>(0) }.count() as u32
    }
}

impl Shared<c::hlist_head> {
    /// # Safety
    ///
    /// As for the `entries` of a `list_head`.
    pub(crate) unsafe fn entries<'a, T: 'a>(
        &'a self,
        offset: usize,
    ) -> impl Iterator<Item = &'a Shared<T>> {
        let mut next = read!(self.first);
        // SAFETY: By the contract, every link is in a live `T`.
        iter::from_fn(move || unsafe {
            let link = Shared::new(next)?;
            next = load(&raw const (*link.as_ptr()).next);
            Shared::new(link.as_ptr().byte_sub(offset).cast())
        })
    }
}

impl Shared<c::spinlock_t> {
    /// Runs `work`, which must not sleep, with the lock held.
    pub(crate) fn holding<R>(&self, work: impl FnOnce() -> R) -> R {
        // SAFETY: Lustre initialises its locks before it lists their objects.
        unsafe { c::shim_spin_lock(self.as_ptr()) };
        let result = work();
        // SAFETY: It was taken above.
        unsafe { c::shim_spin_unlock(self.as_ptr()) };
        result
    }
}
