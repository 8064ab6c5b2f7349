/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* What the test programs share. Each runs in an empty directory, and makes a copy of a tree there. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                  \
	do {                                                                              \
		if (!(condition)) {                                                       \
			fprintf(stderr, "%s:%d: %s is false; the last error was \"%s\"\n", \
				__FILE__, __LINE__, #condition, lnet_sysfs_error());      \
			exit(1);                                                          \
		}                                                                         \
	} while (0)

static int same(const char *text, const char *expected)
{
	return text && !strcmp(text, expected);
}

/* Writes a file of a module's tree. */
static void put(const char *module, const char *path, const char *value)
{
	char command[512];

	snprintf(command, sizeof(command), "file=%s/statistics/%s; mkdir -p ${file%%/*} && echo %s >$file",
		 module, path, value);
	CHECK(system(command) == 0);
}
