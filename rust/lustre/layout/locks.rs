// SPDX-License-Identifier: GPL-2.0

//! Tokens for Lustre's locks. A `Shared<T, K>` exists only while what `K` names is held.

/// A lock that is held.
///
/// # Safety
///
/// `Beyond` claims no lock that belongs to one object alone.
pub(crate) unsafe trait Token: 'static {
    /// What is still held for another object, reached through a pointer or a list.
    type Beyond: Holds<Unlocked>;
}

/// Holding `Self` is enough for a member that `members.rs` puts under `Lock`.
///
/// # Safety
///
/// `Self` is `Lock`, or includes it.
pub(crate) unsafe trait Holds<Lock>: Token {}

/// A spinlock that no interrupt or bottom half takes, or that is reached only with those off.
///
/// # Safety
///
/// Taking it with a plain `spin_lock()` cannot deadlock.
pub(crate) unsafe trait Plain: Token {}

/// A spinlock that bottom halves take too.
pub(crate) trait OfBottomHalves: Token {}

macro_rules! plain {
    ($($name:ident),*) => {$(
        // SAFETY: LNet takes the first four and `ksnp_lock` only in process context. `members.rs`
        // lists the others under `kib_global_lock`, which is held with interrupts off.
        unsafe impl Plain for $name {}
    )*};
}

plain!(NiLock, PeerNiLock, PeerLock, PtlLock, KsnpLock);
plain!(IbcLock, KibConndLock, IbsLock, PsLock, FpsLock);

impl OfBottomHalves for KssLock {}
impl OfBottomHalves for KsndConndLock {}
impl OfBottomHalves for KsndReaperLock {}

macro_rules! tokens {
    ($($(#[$doc:meta])* $name:ident => $beyond:ident $(, holds $($other:ident),+)?;)*) => {$(
        $(#[$doc])*
        pub(crate) enum $name {}

        // SAFETY: In the list below, each `Beyond` is `Unlocked`, `AnyCpt`, `ResLock` or an LND's
        // global lock. None of those belongs to one object.
        unsafe impl Token for $name {
            type Beyond = $beyond;
        }

        // SAFETY: `Holds` requires `Self` to be or include the lock, and here the two are one type.
        unsafe impl Holds<$name> for $name {}
        $($(
            // SAFETY: In the list below, a token includes only `Unlocked`, which claims no lock,
            // and in the case of `OwnCpt`, `AnyCpt`, which any partition satisfies.
            unsafe impl Holds<$other> for $name {}
        )+)?
    )*};
}

tokens! {
    /// No lock: the object is only known to be live. It is all that a kprobe handler has.
    Unlocked => Unlocked;
    /// Any one partition of `ln_net_lock`, with LNet running.
    AnyCpt => AnyCpt, holds Unlocked;
    /// The partition of `ln_net_lock` that this object belongs to.
    OwnCpt => AnyCpt, holds AnyCpt, Unlocked;
    /// The partition of `ln_res_lock` that this match table and all that it leads to belong to,
    /// with LNet running.
    ResLock => ResLock, holds Unlocked;
    /// This NI's `ni_lock`.
    NiLock => Unlocked, holds Unlocked;
    /// This peer NI's `lpni_lock`.
    PeerNiLock => Unlocked, holds Unlocked;
    /// This peer's `lp_lock`.
    PeerLock => Unlocked, holds Unlocked;
    /// This portal's `ptl_lock`.
    PtlLock => Unlocked, holds Unlocked;
    /// `kib_global_lock`, with interrupts off.
    KibGlobalLock => KibGlobalLock, holds Unlocked;
    /// This connection's `ibc_lock`.
    IbcLock => Unlocked, holds Unlocked;
    /// `kib_connd_lock`.
    KibConndLock => Unlocked, holds Unlocked;
    /// This scheduler's `ibs_lock`.
    IbsLock => Unlocked, holds Unlocked;
    /// This set of pools' `ps_lock`.
    PsLock => Unlocked, holds Unlocked;
    /// This set of pools' `fps_lock`.
    FpsLock => Unlocked, holds Unlocked;
    /// `ksnd_global_lock`.
    KsndGlobalLock => KsndGlobalLock, holds Unlocked;
    /// The `kss_lock` of this scheduler, or of this connection's.
    KssLock => Unlocked, holds Unlocked;
    /// This LND peer's `ksnp_lock`.
    KsnpLock => Unlocked, holds Unlocked;
    /// `ksnd_connd_lock`.
    KsndConndLock => Unlocked, holds Unlocked;
    /// `ksnd_reaper_lock`.
    KsndReaperLock => Unlocked, holds Unlocked;
}
