// SPDX-License-Identifier: MIT OR Apache-2.0

//! Every limit by which the diagnosis judges.

use std::time::Duration;

/// Anything younger is no sign of trouble, and a busy node has thousands.
pub const YOUNGEST_WAIT: Duration = Duration::from_millis(500);
