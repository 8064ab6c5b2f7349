// SPDX-License-Identifier: GPL-2.0
/* Other modules: their loading and unloading, their symbols, and calls into them. */

#include <generated/utsrelease.h>
#include <linux/kernfs.h>
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#ifdef CONFIG_X86_KERNEL_IBT
#include <linux/static_call.h>
#endif

#include "shims.h"

/* With symbol versions the kernel does not compare the releases, and we read struct tcp_sock. */
bool shim_is_own_kernel(void)
{
	return !strcmp(init_utsname()->release, UTS_RELEASE);
}

/* Returns a live module, with a reference to its kobject; or NULL. */
struct module *shim_module_find(const char *name)
{
	struct kobject *kobject = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, name);
	struct module *module;

	if (!kobject)
		return NULL;

	/* Built-in code has a kobject but no struct module. */
	module = container_of(kobject, struct module_kobject, kobj)->mod;
	if (module && READ_ONCE(module->state) == MODULE_STATE_LIVE)
		return module;

	kobject_put(kobject);
	return NULL;
}

struct kobject *shim_module_kobject(struct module *module)
{
	return &module->mkobj.kobj;
}

/* Unlike module->kallsyms, this table is not freed after loading. */
bool shim_module_symbol(struct module *module, unsigned int index, struct shim_symbol *symbol)
{
	const struct mod_kallsyms *table = &module->core_kallsyms;
	const Elf_Sym *entry;

	if (index >= table->num_symtab)
		return false;

	entry = &table->symtab[index];
	symbol->name = entry->st_shndx == SHN_UNDEF ? NULL : table->strtab + entry->st_name;
	symbol->address = entry->st_value;
	symbol->size = entry->st_size;
	return true;
}

/*
 * struct module has the build ID only in some configurations, but the note's
 * sysfs file always points to it. Both last until the GOING notifiers have run.
 */
const u8 *shim_module_build_id_note(struct module *module, size_t *size)
{
	struct kernfs_node *notes = kernfs_find_and_get(module->mkobj.kobj.sd, "notes");
	const struct bin_attribute *attribute;
	struct kernfs_node *file;

	if (!notes)
		return NULL;

	file = kernfs_find_and_get(notes, ".note.gnu.build-id");
	kernfs_put(notes);
	if (!file)
		return NULL;

	attribute = file->priv;
	kernfs_put(file);
	*size = attribute->size;
	return attribute->private;
}

bool shim_module_try_get(struct module *module)
{
	return try_module_get(module);
}

void shim_module_put(struct module *module)
{
	module_put(module);
}

struct shim_module_watch {
	struct notifier_block block;
	void (*notify)(const void *context, const char *name, bool is_live);
	const void *context;
};

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct shim_module_watch *watch = container_of(block, struct shim_module_watch, block);
	struct module *module = data;

	if (state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING)
		watch->notify(watch->context, module->name, state == MODULE_STATE_LIVE);
	return NOTIFY_DONE;
}

struct shim_module_watch *shim_module_watch(void (*notify)(const void *, const char *, bool),
					    const void *context)
{
	struct shim_module_watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);
	int rc;

	if (!watch)
		return ERR_PTR(-ENOMEM);

	watch->block.notifier_call = on_module;
	watch->notify = notify;
	watch->context = context;
	rc = register_module_notifier(&watch->block);
	if (rc) {
		kfree(watch);
		return ERR_PTR(rc);
	}
	return watch;
}

/* Waits for running callbacks. */
void shim_module_unwatch(struct shim_module_watch *watch)
{
	unregister_module_notifier(&watch->block);
	kfree(watch);
}

/*
 * IBT faults on an indirect call to a function that its module neither exports
 * nor takes the address of. A static call is patched into a direct one.
 */
#ifdef CONFIG_X86_KERNEL_IBT
static void no_call(void *object, int error)
{
}

DEFINE_STATIC_CALL(lnet_sysfs_call, no_call);
#define call_target		static_call(lnet_sysfs_call)
#define set_call_target(func)	static_call_update(lnet_sysfs_call, func)
#else
static void (*call_target)(void *object, int error);
#define set_call_target(func)	(call_target = (func))
#endif

static DEFINE_MUTEX(call_mutex);

void shim_call_prepare(size_t function)
{
	void (*func)(void *object, int error) = (void *)function;

	mutex_lock(&call_mutex);
	set_call_target(func);
}

void shim_call(void *object, int error)
{
	call_target(object, error);
}

void shim_call_finish(void)
{
	mutex_unlock(&call_mutex);
}
