# SPDX-License-Identifier: GPL-2.0-only

build/wire-transport: tests/wire/transport.c tests/wire/pair.c tests/wire/pair.h
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Werror -o $@ $(filter %.c,$^) -libverbs
