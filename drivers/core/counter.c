// SPDX-License-Identifier: GPL-2.0-only
/* Counters of QP traffic and of transport errors. */
#include <cx2/counter.h>

#include "cmd.h"

#define ERROR_DWORD(at, counter)	(at) / sizeof(__be32),

static const u8 error_dwords[] = { CX2_DIAG_TRANSPORT_ERRORS(ERROR_DWORD) };

static_assert(ARRAY_SIZE(error_dwords) == CX2_TRANSPORT_ERRORS);

u8 cx2_counter_index(const struct cx2_dev *dev, u8 port, enum cx2_counter_set set)
{
	unsigned int index = set * CX2_MAX_PORTS + port - 1;

	/* Firmware's last counter is a sink. */
	if (!cx2_has(dev, CX2_HAS_COUNTERS) || index + 1 >= dev->caps.counters)
		return CX2_COUNTER_NONE;
	return index;
}

/* CX2_COUNTER_NONE reads as zeros. */
int cx2_counter_read(struct cx2_dev *dev, u8 index, struct cx2_traffic *traffic)
{
	struct cx2_if_stat stat = {};
	int err;

	if (index != CX2_COUNTER_NONE) {
		err = cx2_cmd(dev, QUERY_IF_STAT, .modifier = index, CX2_OUT(stat));
		if (err)
			return err;
	}
	if (cx2_get(&stat, CX2_IF_STAT_MODE) != CX2_IF_STAT_BASIC)
		return -EPROTO;

	traffic->rx_packets = cx2_get(&stat, CX2_IF_STAT_RX_PACKETS);
	traffic->rx_bytes = cx2_get(&stat, CX2_IF_STAT_RX_BYTES);
	traffic->tx_packets = cx2_get(&stat, CX2_IF_STAT_TX_PACKETS);
	traffic->tx_bytes = cx2_get(&stat, CX2_IF_STAT_TX_BYTES);
	return 0;
}

int cx2_transport_errors_read(struct cx2_dev *dev, u64 *values)
{
	__be32 report[CX2_DIAG_TRANSPORT_SIZE / sizeof(__be32)];
	unsigned int i;
	int err;

	err = cx2_cmd(dev, DIAG_RPRT, .op_modifier = CX2_DIAG_TRANSPORT, .quiet = true,
		      CX2_OUT(report));
	if (err)
		return err;

	for (i = 0; i < CX2_TRANSPORT_ERRORS; i++)
		values[i] = be32_to_cpu(report[error_dwords[i]]);
	return 0;
}
