// SPDX-License-Identifier: GPL-2.0

//! Access to memory that Lustre may write while we read it.

use super::locks::{Holds, OfBottomHalves, Plain, Token};
use crate::bindings as c;
use core::{cell::UnsafeCell, marker::PhantomData, ptr};
use kernel::prelude::*;

/// One of Lustre's objects, or a part of one, while the lock that `K` names is held.
///
/// It has no size in Rust: a reference to it only carries an address and a lifetime.
///
/// # Invariants
///
/// For as long as a reference lasts, a live `T` is at that address and `K` is held.
#[repr(C)]
pub(crate) struct Shared<T, K>(UnsafeCell<()>, PhantomData<*const (T, K)>);

/// A struct of `members.rs`.
pub(crate) trait Struct: 'static {
    fn members() -> &'static Self;
}

/// What `part!` returns for a member.
pub(crate) trait Type: 'static {
    type View<'a, K: Token>;

    /// # Safety
    ///
    /// `entry` describes a member of this type, which unless it is absent is live at `address`
    /// and readable under `K` throughout `'a`.
    unsafe fn view<'a, K: Token>(address: usize, entry: &c::shim_member) -> Self::View<'a, K>;
}

/// What `read!` returns for a member.
pub(crate) trait Read {
    type Value;

    fn read(self) -> Self::Value;
}

/// A type that can be an array's element.
///
/// # Safety
///
/// `size` is C's `sizeof`, in the build of Lustre that the table is for.
pub(crate) unsafe trait Element {
    fn size() -> usize;
}

/// The lock that gives its own object the token `K`; see [`Shared::locked`].
pub(crate) struct SpinLock<K>(PhantomData<K>);

/// The place of a `T` in an `S`, to be read under `Lock`. They exist only in the table.
#[repr(C)]
pub(crate) struct Member<S, T, Lock>(c::shim_member, PhantomData<fn(S, T, Lock)>);

impl<S, T, Lock> Member<S, T, Lock> {
    #[inline(always)]
    pub(crate) fn is_present(&self) -> bool {
        self.0.size != 0
    }

    pub(crate) fn size(&self) -> usize {
        self.0.size as usize
    }

    #[inline(always)]
    pub(crate) fn offset(&self) -> usize {
        self.0.offset as usize
    }
}

impl<T, K> Shared<T, K> {
    /// # Safety
    ///
    /// `address` is 0, or the invariant holds for it throughout `'a`.
    #[inline(always)]
    pub(crate) unsafe fn at<'a>(address: usize) -> Option<&'a Self> {
        // SAFETY: `Self` has size 0 and alignment 1, so any address but 0 makes a valid reference.
        // The caller guarantees the type's invariant for `'a`.
        unsafe { (address as *const Self).as_ref() }
    }

    /// # Safety
    ///
    /// The invariant holds for `address` throughout `'a`.
    #[inline(always)]
    pub(super) unsafe fn at_nonzero<'a>(address: usize) -> &'a Self {
        // SAFETY: The caller guarantees a live `T` at `address`, which is therefore not 0. `Self`
        // has size 0 and alignment 1.
        unsafe { &*(address as *const Self) }
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> usize {
        ptr::from_ref(self) as usize
    }

    pub(crate) fn as_ptr(&self) -> *mut c_void {
        self.address() as *mut c_void
    }

    /// The same object under another token.
    ///
    /// # Safety
    ///
    /// `Other` is held for this object while the result is used.
    pub(crate) unsafe fn holding<Other>(&self) -> &Shared<T, Other> {
        // SAFETY: By `self`'s invariant the object is live for this borrow, and the caller
        // guarantees that `Other` is held.
        unsafe { Shared::at_nonzero(self.address()) }
    }

    /// # Safety
    ///
    /// `self` begins an array with more than `index` elements.
    pub(crate) unsafe fn nth(&self, index: usize) -> &Self
    where
        T: Element,
    {
        // SAFETY: The caller guarantees that the element is within the array, so `self`'s invariant
        // covers it too: it is live, and `K` is held.
        unsafe { Self::at_nonzero(self.address().wrapping_add(index.wrapping_mul(T::size()))) }
    }

    /// Like `READ_ONCE()`, it tolerates a writer.
    ///
    /// # Safety
    ///
    /// The object has an integer of type `U` at `offset`.
    #[inline(always)]
    pub(super) unsafe fn load<U: Copy>(&self, offset: usize) -> U {
        let place = self.address().wrapping_add(offset) as *const Packed<U>;
        // SAFETY: By `self`'s invariant the object is live, and the caller guarantees a `U` at
        // `offset`. `Packed` needs no alignment.
        unsafe { place.read_volatile().0 }
    }

    /// # Safety
    ///
    /// The object is an integer of type `U`, and writing it now harms nothing.
    pub(super) unsafe fn store<U>(&self, value: U) {
        // SAFETY: By `self`'s invariant the object is live, and the caller guarantees that it is a
        // `U` that may be written now. `Packed` needs no alignment.
        unsafe { (self.address() as *mut Packed<U>).write_volatile(Packed(value)) };
    }
}

/// Some of Lustre's structs are packed.
#[repr(C, packed)]
struct Packed<U>(U);

impl<S: Struct, K: Token> Shared<S, K> {
    /// The accessor that [`part!`] and [`read!`] expand to.
    #[inline(always)]
    pub(crate) fn member<T: Type, Lock: 'static>(
        &self,
        pick: impl FnOnce(&'static S) -> &'static Member<S, T, Lock>,
    ) -> T::View<'_, K>
    where
        K: Holds<Lock>,
    {
        let member = pick(S::members());
        // SAFETY: By `self`'s invariant a live `S` is here and `K`, which includes `Lock`, is held.
        // `member` has the right offset and type, as `build::verify` matched the build ID.
        unsafe { T::view(self.address().wrapping_add(member.offset()), &member.0) }
    }

    /// Runs `work`, which must not sleep, with one of the object's own locks held.
    pub(crate) fn locked<Inner: Plain, Outer: 'static, R>(
        &self,
        lock: impl FnOnce(&'static S) -> &'static Member<S, SpinLock<Inner>, Outer>,
        work: impl FnOnce(&Shared<S, Inner>) -> R,
    ) -> R
    where
        K: Holds<Outer>,
    {
        self.spin_locked(lock, work)
    }

    /// The same with bottom halves off, as `spin_lock_bh()` has them.
    pub(crate) fn locked_bh<Inner: OfBottomHalves, Outer: 'static, R>(
        &self,
        lock: impl FnOnce(&'static S) -> &'static Member<S, SpinLock<Inner>, Outer>,
        work: impl FnOnce(&Shared<S, Inner>) -> R,
    ) -> R
    where
        K: Holds<Outer>,
    {
        // SAFETY: Bottom halves are enabled again below, and `work` does not sleep.
        unsafe { c::shim_bh_disable() };
        let result = self.spin_locked(lock, work);
        // SAFETY: They were disabled above. These locks nest only in `ksnd_global_lock`, which is
        // held with interrupts on.
        unsafe { c::shim_bh_enable() };
        result
    }

    fn spin_locked<Inner: Token, Outer: 'static, R>(
        &self,
        lock: impl FnOnce(&'static S) -> &'static Member<S, SpinLock<Inner>, Outer>,
        work: impl FnOnce(&Shared<S, Inner>) -> R,
    ) -> R
    where
        K: Holds<Outer>,
    {
        let lock = self.member(lock).as_ptr();
        // SAFETY: `self` keeps the object live, and `K` includes `Outer`, under which Lustre lists
        // it only with its spinlock initialised. That spinlock is `Inner`, and is held throughout
        // `work`, which cannot keep its argument.
        unsafe {
            c::shim_spin_lock(lock);
            let result = work(self.holding());
            c::shim_spin_unlock(lock);
            result
        }
    }
}

/// `part!(object.member.member)` narrows a [`Shared`] to a member whose lock its token holds.
macro_rules! part {
    ($object:ident $(.$member:ident)*) => {
        $object$(.member(|members| &members.$member))*
    };
}
pub(crate) use part;

/// `read!(object.member.member)` copies such a member, or follows it if it is a pointer.
macro_rules! read {
    ($($path:tt)+) => {
        $crate::lustre::layout::Read::read($crate::lustre::layout::part!($($path)+))
    };
}
pub(crate) use read;

/// `has!(struct.member)` says whether this Lustre has an `Optional` member.
macro_rules! has {
    ($struct:ident.$member:ident) => {
        <$crate::lustre::layout::$struct as $crate::lustre::layout::Struct>::members()
            .$member
            .is_present()
    };
}
pub(crate) use has;
