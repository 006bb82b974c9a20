// SPDX-License-Identifier: GPL-2.0-only
/* Direct requests to a block device, one at a time. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "load.h"

/* In one huge page, so that a request has the same pieces in every run. */
#define HUGE_PAGE	(2L << 20)

static bool writing;
static char *buffer;
static long bytes;
static int fd;

static long transfer(long count)
{
	for (long i = 0; i < count; i++)
		must((writing ? write(fd, buffer, bytes) : read(fd, buffer, bytes)) == bytes);
	return count;
}

void run_disk(char **args)
{
	writing = !strcmp(args[0], "write");
	fd = open(args[1], O_RDWR | O_DIRECT);
	bytes = number(args[2]);
	buffer = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
	must(fd >= 0 && buffer && bytes <= HUGE_PAGE);
	must(!madvise(buffer, HUGE_PAGE, MADV_HUGEPAGE));
	memset(buffer, 0, bytes);
	measure(transfer, number(args[3]) / 2, number(args[3]));
}
