// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "commands.h"

static const struct command commands[] = {
	{ "status", "Show each card and port", status_main },
	{ "doctor", "Name what is wrong, and its remedy", doctor_main },
	{ "selftest", "Test a card, and write a report", selftest_main },
	{ "port", "Choose between InfiniBand and Ethernet", port_main },
	{ "take-over", "Move a card from mlx4_core to mlx_cx2", take_over_main },
	{ "vpd", "Show the product data, or set the asset tag", vpd_main },
	{ "firmware", "Query, verify, back up or update firmware",
	  firmware_main },
	{ "fabric", "Plan cabling and check it against the fabric",
	  fabric_main },
	{}
};

int main(int argc, char **argv)
{
	int status = EXIT_CLEAN;

	/* Names are UTF-8 and numbers have a point, whatever the locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	if (argc == 2 && !strcmp(argv[1], "--version"))
		puts("cx2ctl " CX2_VERSION);
	else
		status = run_command(commands, argc, argv);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", g_strerror(errno));
	return status;
}
