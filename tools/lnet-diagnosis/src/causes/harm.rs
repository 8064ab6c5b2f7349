// SPDX-License-Identifier: MIT OR Apache-2.0

//! What a node observes, in the few classes that the engine reasons about.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// The node's LNet does not run.
    Stopped,
    /// One of its NIs cannot carry messages.
    Link,
    /// It has another fault, and the evidence for that.
    Host,
    /// It is a router, and short of buffers.
    Buffers,
    /// It has queues or errors, which may come from elsewhere.
    Symptom,
    /// A peer does not answer at all.
    Silence,
    /// One end answers that it will not connect.
    Refusal,
    /// A peer's host acknowledges, and its LNet takes nothing in.
    Hang,
    /// A gateway answers, and offers no route.
    Route,
    /// Some messages pass, and others are lost.
    Breakage,
    /// Answers are late or missing.
    Delay,
    /// A peer has errors or a queue, and nothing says more.
    Unexplained,
    /// What is left of trouble that is over, or that harms nobody.
    Residue,
    /// It follows from no fault.
    Remark,
}

impl Harm {
    /// Whether the node that observes it is the one that has the fault.
    pub fn is_own_fault(self) -> bool {
        matches!(
            self,
            Self::Stopped | Self::Link | Self::Host | Self::Buffers
        )
    }

    /// Whether no message passes.
    pub fn cuts_off(self) -> bool {
        matches!(
            self,
            Self::Silence | Self::Refusal | Self::Hang | Self::Route
        )
    }
}
