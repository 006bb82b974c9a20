// SPDX-License-Identifier: GPL-2.0-only
/* The counters under hw_counters/ and in "rdma statistic". */
#include "device.h"

/* The device has the chip's transport errors, then the driver's own count. */
#define STAT_MTT_SHORTAGES	CX2_TRANSPORT_ERRORS

enum { RX_PACKETS, RX_BYTES, TX_PACKETS, TX_BYTES };

static const struct rdma_stat_desc port_stats[] = {
	[RX_PACKETS].name = "rx_packets",
	[RX_BYTES].name = "rx_bytes",
	[TX_PACKETS].name = "tx_packets",
	[TX_BYTES].name = "tx_bytes",
};

static struct rdma_hw_stats *cx2_ib_alloc_device_stats(struct ib_device *ibdev)
{
	struct rdma_stat_desc *descs = to_cx2_ib(ibdev)->stats;
	unsigned int i;

	for (i = 0; i < CX2_TRANSPORT_ERRORS; i++)
		descs[i].name = cx2_transport_error_name(i);
	descs[STAT_MTT_SHORTAGES].name = "mr_no_translation";
	return rdma_alloc_hw_stats_struct(descs, STAT_MTT_SHORTAGES + 1,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static struct rdma_hw_stats *cx2_ib_alloc_port_stats(struct ib_device *ibdev, u32 num)
{
	return rdma_alloc_hw_stats_struct(port_stats, ARRAY_SIZE(port_stats),
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int read_device_stats(struct cx2_ib_dev *dev, u64 *values)
{
	int err = cx2_transport_errors_read(dev->core, values);

	values[STAT_MTT_SHORTAGES] = atomic64_read(&dev->mtt_shortages);
	/* Firmware without the report leaves its counters at zero. */
	return err == -EOPNOTSUPP ? 0 : err;
}

static int read_port_stats(struct cx2_ib_port *port, u64 *values)
{
	struct cx2_traffic traffic;
	int err;

	err = cx2_counter_read(port->dev->core, port->counter, &traffic);
	if (err)
		return err;

	values[RX_PACKETS] = traffic.rx_packets;
	values[RX_BYTES] = traffic.rx_bytes;
	values[TX_PACKETS] = traffic.tx_packets;
	values[TX_BYTES] = traffic.tx_bytes;
	return 0;
}

static int cx2_ib_get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats,
			    u32 num, int index)
{
	int err = num ? read_port_stats(cx2_ib_port(ibdev, num), stats->value) :
			read_device_stats(to_cx2_ib(ibdev), stats->value);

	return err ?: stats->num_counters;
}

const struct ib_device_ops cx2_ib_stats_ops = {
	.alloc_hw_device_stats = cx2_ib_alloc_device_stats,
	.get_hw_stats = cx2_ib_get_stats,
};

/* Only for firmware that counts traffic: a row of zeros would mislead. */
const struct ib_device_ops cx2_ib_port_stats_ops = {
	.alloc_hw_port_stats = cx2_ib_alloc_port_stats,
};
