# SPDX-License-Identifier: GPL-2.0-only
mlx_cx2-y += $(addprefix drivers/core/, eth_counters.o eth_port.o \
	eth_tables.o mcast.o steer.o)
