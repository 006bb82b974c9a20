# SPDX-License-Identifier: GPL-2.0-only
# The programs that the fault tests run in the guests.

build/faults/%: tests/faults/%.c
	@mkdir -p $(@D)
	$(CC) -O1 -g -Wall -Wextra -Werror -D_GNU_SOURCE -o $@ $< -libverbs
