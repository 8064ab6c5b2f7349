// SPDX-License-Identifier: GPL-2.0
/* Makes bare sysfs files, with names as short as can be, as a yardstick for memory. */

#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/slab.h>

#define DIRECTORIES	100
#define FILES		1000

static struct kobject *root, *directories[DIRECTORIES];
static struct kobj_attribute files[FILES];
static char names[FILES][4];
static struct kobject *(*leaves)[FILES];

static bool empty_directories;
module_param(empty_directories, bool, 0444);
MODULE_PARM_DESC(empty_directories, "Make those instead of the files");

static void remove_all(void)
{
	for (int i = 0; i < DIRECTORIES; i++) {
		for (int j = 0; leaves && j < FILES; j++)
			kobject_put(leaves[i][j]);
		kobject_put(directories[i]);
	}
	kobject_put(root);
	kvfree(leaves);
}

static bool make_leaf(int i, int j)
{
	if (!empty_directories)
		return !sysfs_create_file(directories[i], &files[j].attr);
	leaves[i][j] = kobject_create_and_add(names[j], directories[i]);
	return leaves[i][j];
}

static int __init make_all(void)
{
	for (int i = 0; i < FILES; i++) {
		snprintf(names[i], sizeof(names[i]), "%d", i);
		sysfs_attr_init(&files[i].attr);
		files[i].attr.name = names[i];
		files[i].attr.mode = 0444;
	}

	if (empty_directories) {
		leaves = kvcalloc(DIRECTORIES, sizeof(*leaves), GFP_KERNEL);
		if (!leaves)
			return -ENOMEM;
	}
	root = kobject_create_and_add("bare_files", kernel_kobj);
	if (!root) {
		kvfree(leaves);
		return -ENOMEM;
	}

	for (int i = 0; i < DIRECTORIES; i++) {
		directories[i] = kobject_create_and_add(names[i], root);
		for (int j = 0; j < FILES; j++) {
			if (!directories[i] || !make_leaf(i, j)) {
				remove_all();
				return -ENOMEM;
			}
		}
		cond_resched();
	}
	return 0;
}

module_init(make_all);
module_exit(remove_all);
MODULE_DESCRIPTION("Bare sysfs files, for comparing memory");
MODULE_LICENSE("GPL");
