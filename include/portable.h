/* SPDX-License-Identifier: GPL-2.0 */
/* The C functions under rust/portable, and bindgen's input for that crate. */
#ifndef _LNET_SYSFS_PORTABLE_H
#define _LNET_SYSFS_PORTABLE_H

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>
#endif
#include <linux/errno.h>
#include <linux/types.h>

/* Storage for the kernel's structs, in any configuration. portable.c checks that they fit. */
struct portable_mutex { __u64 opaque[24]; };
struct portable_lock_class { __u64 opaque[8]; };
struct portable_rb_node { __u64 opaque[3]; };
struct portable_rb_root { __u64 opaque[1]; };

enum portable_level { PORTABLE_ERR, PORTABLE_WARNING, PORTABLE_NOTICE };

/* Defined by module!. */
int portable_module_init(void);
void portable_module_exit(void);

void portable_print(enum portable_level level, const __u8 *text, int length);

void *portable_kmalloc(size_t size);
void *portable_kvmalloc(size_t size);
void portable_kvfree(void *pointer);

bool portable_copy_from_user(void *to, unsigned long from, size_t size);
bool portable_copy_to_user(unsigned long to, const void *from, size_t size);

void portable_mutex_init(struct portable_mutex *mutex, const char *name,
			 struct portable_lock_class *class);
void portable_mutex_lock(struct portable_mutex *mutex);
void portable_mutex_unlock(struct portable_mutex *mutex);

struct portable_rb_node *portable_rb_top(const struct portable_rb_root *root);
struct portable_rb_node *portable_rb_child(const struct portable_rb_node *node, bool right);
struct portable_rb_node *portable_rb_first(const struct portable_rb_root *root);
struct portable_rb_node *portable_rb_next(const struct portable_rb_node *node);
void portable_rb_insert(struct portable_rb_root *root, struct portable_rb_node *node,
			struct portable_rb_node *parent, bool right);
void portable_rb_erase(struct portable_rb_root *root, struct portable_rb_node *node);

#endif
