# SPDX-License-Identifier: GPL-2.0-only
mlx_cx2-y += $(addprefix drivers/core/, counter.o mad.o srq.o)
