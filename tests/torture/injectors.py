# SPDX-License-Identifier: GPL-2.0
"""Sets the kernel's fault injectors to fail what a module's code allocates, in threads marked with make-it-fail.

Run by itself, it has them fail every such allocation.
"""

from pathlib import Path

SLAB, PAGES = Path("/sys/kernel/debug/failslab"), Path("/sys/kernel/debug/fail_page_alloc")
# Where x86-64 loads modules, without KASLR or with it.
MODULES = (0xFFFF_FFFF_A000_0000, 0xFFFF_FFFF_FF00_0000)
UNLIMITED = -1


def configure(setting, value):
    for injector in (SLAB, PAGES):
        (injector / setting).write_text(str(value))


def extent_of(function):
    symbols = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    start = next(int(address, 16) for address, _, name, *_ in symbols if name == function)
    return start, min(address for fields in symbols if (address := int(fields[0], 16)) > start)


def filter_by_stack(kind, start, end):
    configure(f"{kind}-start", hex(start))
    configure(f"{kind}-end", hex(end))


def arm(sparing=None):
    """`sparing` names a function under which nothing fails."""
    Path("/dev/kmsg").write_text("<4>lab: failing allocations on purpose\n")
    # The kernel's own report of each injected fault would count as a fault.
    configure("verbose", 0)
    configure("ignore-gfp-wait", "N")
    configure("task-filter", "Y")
    configure("probability", 100)
    # Or most attempts would go to the debugging code's own caches.
    for cache in Path("/sys/kernel/slab").glob("kmalloc-*"):
        (cache / "failslab").write_text("1")
    (SLAB / "cache-filter").write_text("Y")
    filter_by_stack("require", *MODULES)
    filter_by_stack("reject", *(extent_of(sparing) if sparing else (0, 0)))


def allow(failures):
    configure("times", failures)


if __name__ == "__main__":
    arm()
    allow(UNLIMITED)
