// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "cli.h"
#include "commands.h"

static const struct command commands[] = {
	{ "fabric", "Plan cabling and check it against the fabric",
	  fabric_main },
	{}
};

int main(int argc, char **argv)
{
	int status;

	/* Names are UTF-8 and numbers have a point, whatever the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	status = run_command(commands, argc, argv);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", g_strerror(errno));
	return status;
}
