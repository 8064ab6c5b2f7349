// SPDX-License-Identifier: GPL-2.0
/* The kernel's allocators. */

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "shims.h"

/* @start is what kmalloc() or vmalloc() returned. The latter leaves the next page unmapped. */
size_t shim_allocated_size(const void *start)
{
	size_t size = 0;

	if (!is_vmalloc_addr(start))
		return ksize(start);
	while (vmalloc_to_page(start + size))
		size += PAGE_SIZE;
	return size;
}
