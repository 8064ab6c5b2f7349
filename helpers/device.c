// SPDX-License-Identifier: GPL-2.0
/* A misc device whose descriptors pin this module, and may outlive the device. */

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "shims.h"

struct shim_device {
	struct miscdevice misc;
	const struct shim_device_ops *ops;
	const void *shared;
};

struct session {
	const struct shim_device_ops *ops;
	void *data;
};

/* Runs under misc_mtx, so misc_deregister() waits for it. */
static int device_open(struct inode *inode, struct file *file)
{
	struct shim_device *device = container_of(file->private_data, struct shim_device, misc);
	struct session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	int rc;

	if (!session)
		return -ENOMEM;

	session->ops = device->ops;
	rc = session->ops->open(device->shared, &session->data);
	if (rc) {
		kfree(session);
		return rc;
	}
	file->private_data = session;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct session *session = file->private_data;

	session->ops->release(session->data);
	kfree(session);
	return 0;
}

static ssize_t device_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct session *session = file->private_data;

	return session->ops->read(session->data, (unsigned long)to, size);
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct session *session = file->private_data;

	return session->ops->ioctl(session->data, command, argument);
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = device_ioctl,
};

struct shim_device *shim_device_register(const char *name, u16 mode,
					 const struct shim_device_ops *ops, const void *shared)
{
	struct shim_device *device = kzalloc(sizeof(*device), GFP_KERNEL);
	int rc;

	if (!device)
		return ERR_PTR(-ENOMEM);

	device->misc.minor = MISC_DYNAMIC_MINOR;
	device->misc.name = name;
	device->misc.mode = mode;
	device->misc.fops = &device_fops;
	device->ops = ops;
	device->shared = shared;
	rc = misc_register(&device->misc);
	if (rc) {
		kfree(device);
		return ERR_PTR(rc);
	}
	return device;
}

void shim_device_deregister(struct shim_device *device)
{
	misc_deregister(&device->misc);
	kfree(device);
}
