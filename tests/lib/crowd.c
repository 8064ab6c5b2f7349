// SPDX-License-Identifier: GPL-2.0
/* crowd COUNT FILE...: that many processes read the files flat out, until the first is killed. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char buffer[1 << 16];
	int files = argc - 2, reader = 0;

	while (++reader < atoi(argv[1]) && fork())
		;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (reader < atoi(argv[1]) && getppid() == 1)
		return 0;

	for (int next = reader % files;; next = (next + 1) % files) {
		int fd = open(argv[2 + next], O_RDONLY);

		while (read(fd, buffer, sizeof(buffer)) > 0)
			;
		close(fd);
	}
}
