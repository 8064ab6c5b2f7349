// SPDX-License-Identifier: GPL-2.0
/* Prints the rate of this machine's time-stamp counter in kHz, for scripts/run-guests. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct reading {
	double milliseconds;
	unsigned long long cycles;
};

/* Reads the clock and the counter together, again if something came between. */
static struct reading read_both(void)
{
	struct timespec now;
	unsigned long long cycles;

	do {
		cycles = __rdtsc();
		clock_gettime(CLOCK_MONOTONIC, &now);
	} while (__rdtsc() - cycles > 100000);
	return (struct reading){ now.tv_sec * 1e3 + now.tv_nsec / 1e6, cycles };
}

int main(void)
{
	struct reading start = read_both(), end;

	usleep(100000);
	end = read_both();
	printf("%.0f\n", (end.cycles - start.cycles) / (end.milliseconds - start.milliseconds));
	return 0;
}
