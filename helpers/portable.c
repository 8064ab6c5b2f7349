// SPDX-License-Identifier: GPL-2.0
/* What rust/portable needs of a kernel that has no Rust. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "portable.h"

static int __init start(void)
{
	BUILD_BUG_ON(sizeof(struct mutex) > sizeof(struct portable_mutex));
	BUILD_BUG_ON(sizeof(struct lock_class_key) > sizeof(struct portable_lock_class));
	BUILD_BUG_ON(sizeof(struct rb_node) > sizeof(struct portable_rb_node));
	BUILD_BUG_ON(sizeof(struct rb_root) > sizeof(struct portable_rb_root));

	return portable_module_init();
}
module_init(start);

static void __exit stop(void)
{
	portable_module_exit();
}
module_exit(stop);

void portable_print(enum portable_level level, const u8 *text, int length)
{
	if (level == PORTABLE_ERR)
		pr_err("%.*s\n", length, text);
	else if (level == PORTABLE_WARNING)
		pr_warn("%.*s\n", length, text);
	else
		pr_notice("%.*s\n", length, text);
}

void *portable_kmalloc(size_t size)
{
	return kmalloc(size, GFP_KERNEL);
}

void *portable_kvmalloc(size_t size)
{
	return kvmalloc(size, GFP_KERNEL);
}

void portable_kvfree(void *pointer)
{
	kvfree(pointer);
}

bool portable_copy_from_user(void *to, unsigned long from, size_t size)
{
	return !copy_from_user(to, (const void __user *)from, size);
}

bool portable_copy_to_user(unsigned long to, const void *from, size_t size)
{
	return !copy_to_user((void __user *)to, from, size);
}

void portable_mutex_init(struct portable_mutex *mutex, const char *name,
			 struct portable_lock_class *class)
{
	__mutex_init((struct mutex *)mutex, name, (struct lock_class_key *)class);
}

void portable_mutex_lock(struct portable_mutex *mutex)
{
	mutex_lock((struct mutex *)mutex);
}

void portable_mutex_unlock(struct portable_mutex *mutex)
{
	mutex_unlock((struct mutex *)mutex);
}

static struct rb_node **child_link(const struct portable_rb_node *node, bool right)
{
	struct rb_node *parent = (struct rb_node *)node;

	return right ? &parent->rb_right : &parent->rb_left;
}

struct portable_rb_node *portable_rb_top(const struct portable_rb_root *root)
{
	return (struct portable_rb_node *)((const struct rb_root *)root)->rb_node;
}

struct portable_rb_node *portable_rb_child(const struct portable_rb_node *node, bool right)
{
	return (struct portable_rb_node *)*child_link(node, right);
}

struct portable_rb_node *portable_rb_first(const struct portable_rb_root *root)
{
	return (struct portable_rb_node *)rb_first((const struct rb_root *)root);
}

struct portable_rb_node *portable_rb_next(const struct portable_rb_node *node)
{
	return (struct portable_rb_node *)rb_next((const struct rb_node *)node);
}

void portable_rb_insert(struct portable_rb_root *root, struct portable_rb_node *node,
			struct portable_rb_node *parent, bool right)
{
	struct rb_root *tree = (struct rb_root *)root;

	rb_link_node((struct rb_node *)node, (struct rb_node *)parent,
		     parent ? child_link(parent, right) : &tree->rb_node);
	rb_insert_color((struct rb_node *)node, tree);
}

void portable_rb_erase(struct portable_rb_root *root, struct portable_rb_node *node)
{
	rb_erase((struct rb_node *)node, (struct rb_root *)root);
}
