# SPDX-License-Identifier: GPL-2.0-only
mlx_cx2-y += $(addprefix drivers/core/, flash.o flash_spi.o fs2.o \
	fs2_update.o info.o)
