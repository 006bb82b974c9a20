# SPDX-License-Identifier: GPL-2.0-only
mlx_cx2-y += $(addprefix drivers/eth/, channel.o ethtool.o ethtool_stats.o \
	filter.o handover.o health.o link.o netdev.o port.o queues.o ring.o \
	rq.o rss.o rx.o rx_pool.o selftest.o sq.o stats.o tx.o tx_done.o xdp.o \
	xsk.o)
mlx_cx2-$(CONFIG_DCB) += drivers/eth/dcb.o
