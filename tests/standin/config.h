/* SPDX-License-Identifier: GPL-2.0 */
/* What configure would have written. */
#define LUSTRE_VERSION_STRING "stand-in"
