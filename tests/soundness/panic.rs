// SPDX-License-Identifier: GPL-2.0

//! For `tests/host/soundness.sh`.

#[no_mangle]
extern "C" fn divide(dividend: u32, divisor: u32) -> u32 {
    dividend / divisor
}
