/* SPDX-License-Identifier: GPL-2.0 */
/* Becomes config.h: what configure would have written. */
#define LUSTRE_VERSION_STRING "stand-in"
#define STANDIN_2_15 1
