// SPDX-License-Identifier: GPL-2.0
/* Directories that carry a key, groups of files, and links. */

#include <linux/delay.h>
#include <linux/kobject.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "shims.h"

struct dir {
	struct kobject kobject;
	u64 key[];
};

struct dir_file {
	struct attribute attr;
	long (*call)(const void *context, const void *key, u8 *page, size_t size);
	const void *context;
	struct shim_files *set;
};

/* The group's NULL-terminated array of pointers follows the last file. */
struct shim_files {
	struct attribute_group group;
	/* The directory that is gaining or losing these files. There is one at a time. */
	struct kobject *changing;
	struct dir_file files[];
};

const size_t shim_dir_key_offset = offsetof(struct dir, key);

static atomic_long_t unreleased_dirs;

static long call_file(struct kobject *kobject, struct attribute *attr, u8 *page, size_t size)
{
	struct dir_file *file = container_of(attr, struct dir_file, attr);

	return file->call(file->context, container_of(kobject, struct dir, kobject)->key,
			  page, size);
}

/*
 * sysfs adds and removes a group's files one by one, and a reader cannot tell some of them from all
 * that this Lustre has. So none can be read unless all are there.
 */
static ssize_t dir_show(struct kobject *kobject, struct attribute *attr, char *page)
{
	struct dir_file *file = container_of(attr, struct dir_file, attr);

	if (attr->mode & 0200)
		return -EACCES;
	/* Pairs with the releases in shim_files_create() and shim_files_remove(). */
	if (smp_load_acquire(&file->set->changing) == kobject)
		return -ENODEV;
	return call_file(kobject, attr, (u8 *)page, PAGE_SIZE - 1);
}

/* Any write runs the file's action. */
static ssize_t dir_store(struct kobject *kobject, struct attribute *attr, const char *text,
			 size_t size)
{
	u8 nothing;

	if (!(attr->mode & 0200))
		return -EACCES;
	return call_file(kobject, attr, &nothing, 0) ?: size;
}

static void dir_release(struct kobject *kobject)
{
	kfree(container_of(kobject, struct dir, kobject));
	atomic_long_dec(&unreleased_dirs);
}

static const struct sysfs_ops dir_ops = { .show = dir_show, .store = dir_store };
static const struct kobj_type dir_type = { .release = dir_release, .sysfs_ops = &dir_ops };

struct kobject *shim_dir_alloc(size_t key_size)
{
	struct dir *dir = kzalloc(sizeof(*dir) + key_size, GFP_KERNEL);

	if (!dir)
		return NULL;

	atomic_long_inc(&unreleased_dirs);
	/* Before Linux 5.17 this argument is not const, though it is never written. */
	kobject_init(&dir->kobject, (void *)&dir_type);
	return &dir->kobject;
}

int shim_dir_add(struct kobject *dir, struct kobject *parent, const char *name)
{
	return kobject_add(dir, parent, "%s", name);
}

void shim_dir_del(struct kobject *dir)
{
	kobject_del(dir);
}

/* CONFIG_DEBUG_KOBJECT_RELEASE calls dir_release() seconds after the last kobject_put(). */
void shim_wait_for_dir_releases(void)
{
	while (atomic_long_read(&unreleased_dirs))
		msleep(50);
	/* Sleep once more, so that the last dir_release() returns before we unload. */
	if (IS_ENABLED(CONFIG_DEBUG_KOBJECT_RELEASE))
		msleep(50);
}

struct shim_files *shim_files_alloc(size_t count,
				    long (*call)(const void *, const void *, u8 *, size_t))
{
	size_t size = count * sizeof(struct dir_file) + (count + 1) * sizeof(struct attribute *);
	struct shim_files *files = kzalloc(sizeof(*files) + size, GFP_KERNEL);
	size_t i;

	if (!files)
		return NULL;

	files->group.attrs = (struct attribute **)&files->files[count];
	for (i = 0; i < count; i++) {
		files->files[i].call = call;
		files->files[i].set = files;
		files->group.attrs[i] = &files->files[i].attr;
	}
	return files;
}

void shim_files_set(struct shim_files *files, size_t index, const char *name, u16 mode,
		    bool removes_files, const void *context)
{
	struct dir_file *file = &files->files[index];

	/* Each expansion is a lockdep class, and a file that removes others needs its own. */
	if (removes_files)
		sysfs_attr_init(&file->attr);
	else
		sysfs_attr_init(&file->attr);
	file->attr.name = name;
	file->attr.mode = mode;
	file->context = context;
}

void shim_files_free(struct shim_files *files)
{
	kfree(files);
}

int shim_files_create(struct kobject *dir, struct shim_files *files)
{
	int error;

	WRITE_ONCE(files->changing, dir);
	error = sysfs_create_group(dir, &files->group);
	/* Whoever can now read one file can list them all. */
	smp_store_release(&files->changing, NULL);
	return error;
}

void shim_files_remove(struct kobject *dir, struct shim_files *files)
{
	WRITE_ONCE(files->changing, dir);
	sysfs_remove_group(dir, &files->group);
	/* No handler runs for this directory any more. */
	smp_store_release(&files->changing, NULL);
}

int shim_link_create(struct kobject *dir, struct kobject *target, const char *name)
{
	return sysfs_create_link(dir, target, name);
}

void shim_link_remove(struct kobject *dir, const char *name)
{
	sysfs_remove_link(dir, name);
}

struct kobject *shim_kobject_get(struct kobject *kobject)
{
	return kobject_get(kobject);
}

void shim_kobject_put(struct kobject *kobject)
{
	kobject_put(kobject);
}

size_t shim_kobject_identity(struct kobject *kobject)
{
	return (size_t)READ_ONCE(kobject->sd);
}

void shim_notify(struct kobject *dir, const char *name)
{
	sysfs_notify(dir, NULL, name);
}
