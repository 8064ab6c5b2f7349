/* SPDX-License-Identifier: GPL-2.0 */
/* The module's Rust, as assembly, so that Kbuild gives it to objtool like any other code. */

/*
 * compile-rust turns each return and each indirect branch into one of these,
 * so that the code has exactly the mitigations of the kernel that it is built for.
 */
.macro RUST_RET
#if defined(CONFIG_RETHUNK) || defined(CONFIG_MITIGATION_RETHUNK)
	jmp __x86_return_thunk
#else
	ret
#if defined(CONFIG_SLS) || defined(CONFIG_MITIGATION_SLS)
	int3
#endif
#endif
.endm

#if defined(CONFIG_RETPOLINE) || defined(CONFIG_MITIGATION_RETPOLINE)
/* The prefix leaves the kernel room to patch in LFENCE and the plain branch. */
.macro RUST_CALL_R11
	.byte 0x2e
	call __x86_indirect_thunk_r11
.endm

.macro RUST_JMP_R11
	.byte 0x2e
	jmp __x86_indirect_thunk_r11
.endm
#else
.macro RUST_CALL_R11
	call *%r11
.endm

.macro RUST_JMP_R11
	jmp *%r11
#if defined(CONFIG_SLS) || defined(CONFIG_MITIGATION_SLS)
	int3
#endif
.endm
#endif

.include "lnet_sysfs.s"
