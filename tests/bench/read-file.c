// SPDX-License-Identifier: GPL-2.0
/* read-file FILE ROUNDS: prints the mean seconds to open, read and close FILE. */

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	int rounds = argc == 3 ? atoi(argv[2]) : 0;
	double start = now();
	char text[4096];

	if (rounds < 1)
		errx(2, "usage: read-file FILE ROUNDS");

	for (int round = 0; round < rounds; round++) {
		int file = open(argv[1], O_RDONLY);

		if (file < 0 || read(file, text, sizeof(text)) <= 0)
			err(1, "%s", argv[1]);
		close(file);
	}
	printf("%.9f\n", (now() - start) / rounds);
	return 0;
}
