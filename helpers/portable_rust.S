/* SPDX-License-Identifier: GPL-2.0 */
/* The module's Rust, as assembly, so that Kbuild gives it to objtool like any other code. */

#include "x86_64.h"

.include "lnet_sysfs.s"
