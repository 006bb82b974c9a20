# SPDX-License-Identifier: GPL-2.0-only
# Synthetic firmware images for tests: build/cx2image.

build/cx2image: build/firmware/image/main.o build/firmware/card/flash/fs2.o
	@echo "  LD      $@"
	@$(CC) -o $@ $^ $(shell pkg-config --libs glib-2.0)

-include build/firmware/image/main.d
