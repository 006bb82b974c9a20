// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"
#include "commands.h"

int fabric_main(int argc, char **argv)
{
	static const struct command commands[] = {
		{}
	};

	return run_command(commands, argc, argv);
}
