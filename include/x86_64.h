/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that C knows of x86-64. The portable build's part is in
 * scripts/module/compile-rust and helpers/portable_rust.S.
 */
#ifndef _LNET_SYSFS_X86_64_H
#define _LNET_SYSFS_X86_64_H

/* On entry to a function. RHEL 8 has no regs_get_kernel_argument(). */
#define first_argument(regs)	((regs)->di)
#define second_argument(regs)	((regs)->si)
#define third_argument(regs)	((regs)->dx)

#endif
