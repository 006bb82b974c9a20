// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/string.h>

#include <cx2/dev.h>

#include "rss.h"

bool cx2_rss_available(const struct cx2_dev *dev)
{
	return dev->caps.max_rss_qps >= CX2_RSS_TABLE_SIZE;
}

/* The default table: even enough, on few slots, as each costs a queue. */
void cx2_rss_spread(struct cx2_rss *rss, u32 channels)
{
	u32 slots = channels, i;

	if (!is_power_of_2(channels))
		slots = 2 * roundup_pow_of_two(channels);

	for (i = 0; i < CX2_RSS_TABLE_SIZE; i++)
		rss->table[i] = i % slots % channels;
}

/* The fewest slots that repeat to give the table. */
u32 cx2_rss_slots(const struct cx2_rss *rss)
{
	u32 slots = CX2_RSS_TABLE_SIZE;

	while (slots > 1 && !memcmp(rss->table, rss->table + slots / 2, slots / 2))
		slots /= 2;
	return slots;
}

/* How many of those lead to @channel. */
u32 cx2_rss_share(const struct cx2_rss *rss, u32 channel)
{
	u32 slot = cx2_rss_slots(rss), share = 0;

	while (slot--)
		share += rss->table[slot] == channel;
	return share;
}

void cx2_rss_describe(const struct cx2_dev *dev, const struct cx2_rss *rss,
		      u32 base_qpn, struct cx2_qpc *qpc)
{
	u32 fields = CX2_RSS_IP4 | CX2_RSS_TCP4 | CX2_RSS_IP6 | CX2_RSS_TCP6;

	cx2_set(qpc, CX2_QPC_RSS, 1);
	cx2_set(qpc, CX2_QPC_RSS_LOG_QPS, ilog2(cx2_rss_slots(rss)));
	cx2_set(qpc, CX2_QPC_RSS_BASE_QPN, base_qpn);
	cx2_set(qpc, CX2_QPC_RSS_DEFAULT_QPN, base_qpn);
	if (cx2_has(dev, CX2_HAS_UDP_RSS)) {
		fields |= CX2_RSS_UDP4 | CX2_RSS_UDP6;
		cx2_set(qpc, CX2_QPC_RSS_UDP_QPN, base_qpn);
	}
	cx2_set(qpc, CX2_QPC_RSS_FIELDS, fields);
	if (rss->toeplitz) {
		cx2_set(qpc, CX2_QPC_RSS_TOEPLITZ, 1);
		memcpy(qpc->rss_key, rss->key, sizeof(rss->key));
	}
}
