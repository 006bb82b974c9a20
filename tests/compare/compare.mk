# SPDX-License-Identifier: GPL-2.0-only
# What the comparison with stock runs in the guest.

build/compare/verbs build/compare/frames: build/compare/%: tests/compare/%.c
	@mkdir -p $(@D)
	$(CC) -O1 -D_GNU_SOURCE -Wall -Werror -o $@ $< -Wl,--as-needed -libverbs

build/compare/requests.ko: tests/compare/requests.c tests/bench/kverbs/pair.h
	$(build_verbs_module)
