/* SPDX-License-Identifier: GPL-2.0-only */
/* The subcommands. Each gets its own name as argv[0] and returns an exit_code. */
#ifndef CX2CTL_COMMANDS_H
#define CX2CTL_COMMANDS_H

int fabric_main(int argc, char **argv);

#endif
