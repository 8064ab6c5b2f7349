// SPDX-License-Identifier: GPL-2.0

//! Tokens for Lustre's locks. A `Shared<T, K>` exists only while what `K` names is held.

/// A lock that is held.
pub(crate) trait Token: 'static {
    /// What is still held for another object, reached through a pointer or a list.
    type Beyond: Holds<Unlocked>;
}

/// Holding `Self` is enough for a member that `members.rs` puts under `Lock`.
pub(crate) trait Holds<Lock>: Token {}

macro_rules! tokens {
    ($($(#[$doc:meta])* $name:ident => $beyond:ident $(, holds $($other:ident),+)?;)*) => {$(
        $(#[$doc])*
        pub(crate) enum $name {}

        impl Token for $name {
            type Beyond = $beyond;
        }

        impl Holds<$name> for $name {}
        $($(impl Holds<$other> for $name {})+)?
    )*};
}

tokens! {
    /// No lock: the object is only known to be live. It is all that a kprobe handler has.
    Unlocked => Unlocked;
    /// Any one partition of `ln_net_lock`, with LNet running.
    AnyCpt => AnyCpt, holds Unlocked;
    /// The partition of `ln_net_lock` that this object belongs to.
    OwnCpt => AnyCpt, holds AnyCpt, Unlocked;
    /// This NI's `ni_lock`.
    NiLock => Unlocked, holds Unlocked;
    /// This peer NI's `lpni_lock`.
    PeerNiLock => Unlocked, holds Unlocked;
    /// `kib_global_lock`, with interrupts off.
    KibGlobalLock => KibGlobalLock, holds Unlocked;
    /// This connection's `ibc_lock`.
    IbcLock => Unlocked, holds Unlocked;
    /// `ksnd_global_lock`.
    KsndGlobalLock => KsndGlobalLock, holds Unlocked;
    /// The `kss_lock` of this connection's scheduler.
    KssLock => Unlocked, holds Unlocked;
}
