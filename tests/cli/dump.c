// SPDX-License-Identifier: GPL-2.0
/*
 * Uses liblnet_sysfs as a C utility would.
 *
 * dump [ROOT]                  prints each field of each record on a line
 * dump --delta NAME COMMAND    runs COMMAND, and prints how much a global counter rose
 * dump --events CURSOR MS      follows the events, and waits at most MS milliseconds at a time
 * dump --errors                prints what bad calls return
 */
#include <inttypes.h>
#include <liblnet_sysfs.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int status)
{
	if (status < 0) {
		fprintf(stderr, "dump: %s\n", lnet_sysfs_error());
		exit(1);
	}
}

static void print_value(const struct lnet_sysfs_field *field)
{
	if (field->text)
		printf("%s", field->text);
	else if (field->signed_value < 0)
		printf("%" PRId64, field->signed_value);
	else
		printf("%" PRIu64, field->unsigned_value);
}

static void print_keys(const struct lnet_sysfs_sample *sample, size_t record)
{
	struct lnet_sysfs_field field;

	printf("%s %s", lnet_sysfs_module(sample, record), lnet_sysfs_object(sample, record));
	for (size_t i = 0; !lnet_sysfs_get_at(sample, record, i, &field); i++) {
		if (field.role == LNET_SYSFS_ROLE_KEY) {
			putchar('/');
			print_value(&field);
		}
	}
}

static void print_sample(const struct lnet_sysfs_sample *sample)
{
	struct lnet_sysfs_field field;

	for (size_t record = 0; record < lnet_sysfs_count(sample); record++) {
		for (size_t i = 0; !lnet_sysfs_get_at(sample, record, i, &field); i++) {
			print_keys(sample, record);
			printf(" %s=", field.name);
			print_value(&field);
			printf(" role%d", field.role);
			if (field.role != LNET_SYSFS_ROLE_KEY && !field.text)
				printf(" kind%d", field.kind);
			if (field.role != LNET_SYSFS_ROLE_KEY && field.kind == LNET_SYSFS_KIND_COUNTER)
				printf(" bits%d", field.bits);
			putchar('\n');
		}
	}
	for (size_t i = 0; lnet_sysfs_warning(sample, i); i++)
		fprintf(stderr, "warning: %s\n", lnet_sysfs_warning(sample, i));
}

static void dump(const char *root)
{
	struct lnet_sysfs_sample *sample;

	check(lnet_sysfs_read(root, LNET_SYSFS_READ_ALL, NULL, NULL, &sample));
	print_sample(sample);
	lnet_sysfs_free(sample);
}

static void follow(uint64_t cursor, int timeout_ms)
{
	struct pollfd news = { .events = POLLPRI };
	struct lnet_sysfs_events *events;
	struct lnet_sysfs_sample *sample;
	uint64_t lost;

	check(lnet_sysfs_events_open(cursor, &events));
	news.fd = lnet_sysfs_events_fd(events);
	do {
		check(lnet_sysfs_events_read(events, &sample, &lost));
		print_sample(sample);
		lnet_sysfs_free(sample);
		check(lnet_sysfs_events_cursor(events, &cursor));
		printf("cursor %" PRIu64 " lost %" PRIu64 "\n", cursor, lost);
		fflush(stdout);
	} while (poll(&news, 1, timeout_ms) >= 0);
	lnet_sysfs_events_close(events);
}

static void delta(const char *name, const char *command)
{
	struct lnet_sysfs_sample *before, *after;
	uint64_t rise;

	check(lnet_sysfs_read(NULL, LNET_SYSFS_READ_LOCAL, NULL, NULL, &before));
	if (system(command))
		exit(1);
	check(lnet_sysfs_read(NULL, LNET_SYSFS_READ_LOCAL, NULL, NULL, &after));
	for (size_t record = 0; record < lnet_sysfs_count(after); record++) {
		if (!strcmp(lnet_sysfs_object(after, record), LNET_SYSFS_OBJECT_COUNTERS)) {
			check(lnet_sysfs_delta(before, after, record, name, &rise));
			printf("%" PRIu64 "\n", rise);
		}
	}
	lnet_sysfs_free(before);
	lnet_sysfs_free(after);
}

static void report(int status)
{
	printf("%d %s\n", status, lnet_sysfs_error());
}

static void errors(void)
{
	struct lnet_sysfs_sample *sample;
	struct lnet_sysfs_field field;
	char nid[LNET_SYSFS_NID_SIZE];

	report(lnet_sysfs_read(NULL, LNET_SYSFS_READ_ALL, NULL, NULL, NULL));
	report(lnet_sysfs_read(NULL, LNET_SYSFS_READ_ALL, NULL, "ib", &sample));
	report(lnet_sysfs_nid("1@gni", nid, 5));
	report(lnet_sysfs_delete_peer("1@gni", NULL, 0));
	report(lnet_sysfs_close_connection("1@gni", 999999));
	check(lnet_sysfs_read(NULL, LNET_SYSFS_READ_LOCAL, NULL, NULL, &sample));
	report(lnet_sysfs_get(sample, 0, "nothing", &field));
	lnet_sysfs_free(sample);
	lnet_sysfs_free(NULL);
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "--delta"))
		delta(argv[2], argv[3]);
	else if (argc == 4 && !strcmp(argv[1], "--events"))
		follow(strtoull(argv[2], NULL, 10), atoi(argv[3]));
	else if (argc == 2 && !strcmp(argv[1], "--errors"))
		errors();
	else
		dump(argv[1]);
	return 0;
}
