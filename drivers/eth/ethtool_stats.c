// SPDX-License-Identifier: GPL-2.0-only
/* ethtool's statistics: the standard groups, and ours by name. */
#include "netdev.h"

/* How old the port's counters may be when a user asks for them. */
#define CX2_COUNTERS_MAX_AGE	(HZ / 4)

static const char * const cx2_rx_event_names[CX2_RX_EVENTS] = {
	[CX2_RX_NO_MEMORY]		= "rx_no_memory",
	[CX2_RX_BAD_FRAMES]		= "rx_bad_frames",
	[CX2_RX_ERRORS]			= "rx_error_completions",
	[CX2_RX_CSUM_NONE]		= "rx_csum_none",
	[CX2_RX_XDP_DROP]		= "rx_xdp_drop",
	[CX2_RX_XDP_TX_FAILED]		= "rx_xdp_tx_failed",
	[CX2_RX_XDP_REDIRECT]		= "rx_xdp_redirect",
	[CX2_RX_XDP_REDIRECT_FAILED]	= "rx_xdp_redirect_failed",
};

static const char * const cx2_tx_event_names[CX2_TX_EVENTS] = {
	[CX2_TX_DROPPED]	= "tx_unmappable",
	[CX2_TX_TSO]		= "tx_tso_packets",
	[CX2_TX_BATCHED]	= "tx_batched",
	[CX2_TX_BLUEFLAMES]	= "tx_blueflames",
	[CX2_TX_STOPS]		= "tx_queue_stops",
	[CX2_TX_WAKES]		= "tx_queue_wakes",
	[CX2_TX_ERRORS]		= "tx_error_completions",
	[CX2_TX_REPAIRS]	= "tx_queue_repairs",
};

/* Only what no standard group has a place for. */
static const struct {
	const char *name;
	enum cx2_eth_counter counter;
} cx2_port_stats[] = {
	{ "port_rx_dropped", CX2_ETH_RX_DROPPED },
	{ "port_rx_overflow", CX2_ETH_RX_OVERFLOW },
	{ "port_rx_length_dropped", CX2_ETH_RX_LENGTH_DROPPED },
	{ "port_tx_dropped", CX2_ETH_TX_DROPPED },
	{ "port_tx_oversize", CX2_ETH_TX_OVERSIZE },
};

u32 cx2_ethtool_stats_count(const struct cx2_eth *eth)
{
	return CX2_RX_EVENTS + CX2_TX_EVENTS + ARRAY_SIZE(cx2_port_stats) +
	       2 * CX2_ETH_PRIORITIES + 4 * eth->config.channels +
	       2 * cx2_config_txqs(&eth->config);
}

static void cx2_name_traffic(u8 **names, const char *kind, u32 queues)
{
	u32 i;

	for (i = 0; i < queues; i++) {
		ethtool_sprintf(names, "%s%u_packets", kind, i);
		ethtool_sprintf(names, "%s%u_bytes", kind, i);
	}
}

void cx2_ethtool_stats_names(const struct cx2_eth *eth, u8 *names)
{
	u32 i;

	for (i = 0; i < CX2_RX_EVENTS; i++)
		ethtool_puts(&names, cx2_rx_event_names[i]);
	for (i = 0; i < CX2_TX_EVENTS; i++)
		ethtool_puts(&names, cx2_tx_event_names[i]);
	for (i = 0; i < ARRAY_SIZE(cx2_port_stats); i++)
		ethtool_puts(&names, cx2_port_stats[i].name);
	for (i = 0; i < CX2_ETH_PRIORITIES; i++) {
		ethtool_sprintf(&names, "port_rx_prio%u_packets", i);
		ethtool_sprintf(&names, "port_tx_prio%u_packets", i);
	}
	cx2_name_traffic(&names, "rx", eth->config.channels);
	cx2_name_traffic(&names, "tx", cx2_config_txqs(&eth->config));
	cx2_name_traffic(&names, "xdp_tx", eth->config.channels);
}

static struct cx2_eth *cx2_eth_with_fresh_counters(struct net_device *ndev)
{
	struct cx2_eth *eth = netdev_priv(ndev);

	mutex_lock(&eth->lock);
	if (jiffies - eth->counters_read > CX2_COUNTERS_MAX_AGE)
		cx2_stats_update(eth);
	mutex_unlock(&eth->lock);
	return eth;
}

static void cx2_sum_events(u64 *sums, const unsigned long *events, u32 count)
{
	while (count--)
		sums[count] += READ_ONCE(events[count]);
}

static u64 *cx2_put_traffic(u64 *values, const struct cx2_tally *traffic)
{
	cx2_tally_read(traffic, &values[0], &values[1]);
	return values + 2;
}

void cx2_ethtool_stats(struct net_device *ndev, struct ethtool_stats *unused,
		       u64 *values)
{
	struct cx2_eth *eth = cx2_eth_with_fresh_counters(ndev);
	struct cx2_channel *channels = eth->channels;
	u64 *tx = values + CX2_RX_EVENTS;
	u32 i;

	memset(values, 0, cx2_ethtool_stats_count(eth) * sizeof(*values));
	for (i = 0; i < eth->channels_used; i++) {
		cx2_sum_events(values, channels[i].rx_stats.events,
			       CX2_RX_EVENTS);
		cx2_sum_events(tx, channels[i].xdp_stats.events, CX2_TX_EVENTS);
	}
	for (i = 0; i < eth->txqs_used; i++)
		cx2_sum_events(tx, eth->tx_stats[i].events, CX2_TX_EVENTS);
	values = tx + CX2_TX_EVENTS;

	for (i = 0; i < ARRAY_SIZE(cx2_port_stats); i++)
		*values++ = cx2_eth_counter(eth, cx2_port_stats[i].counter);
	for (i = 0; i < CX2_ETH_PRIORITIES; i++) {
		*values++ = cx2_eth_counter(eth, CX2_ETH_RX_PRIO + i);
		*values++ = cx2_eth_counter(eth, CX2_ETH_TX_PRIO + i);
	}
	for (i = 0; i < eth->config.channels; i++)
		values = cx2_put_traffic(values, &channels[i].rx_stats.traffic);
	for (i = 0; i < cx2_config_txqs(&eth->config); i++)
		values = cx2_put_traffic(values, &eth->tx_stats[i].traffic);
	for (i = 0; i < eth->config.channels; i++)
		values = cx2_put_traffic(values, &channels[i].xdp_stats.traffic);
}

void cx2_ethtool_mac_stats(struct net_device *ndev,
			   struct ethtool_eth_mac_stats *stats)
{
	struct cx2_eth *eth = cx2_eth_with_fresh_counters(ndev);

	stats->FramesTransmittedOK = cx2_eth_counter(eth, CX2_ETH_TX_FRAMES);
	stats->OctetsTransmittedOK = cx2_eth_counter(eth, CX2_ETH_TX_OCTETS);
	stats->MulticastFramesXmittedOK =
		cx2_eth_counter(eth, CX2_ETH_TX_MULTICAST);
	stats->BroadcastFramesXmittedOK =
		cx2_eth_counter(eth, CX2_ETH_TX_BROADCAST);
	stats->FramesLostDueToIntMACXmitError =
		cx2_eth_counter(eth, CX2_ETH_TX_DROPPED);
	stats->FramesReceivedOK = cx2_eth_counter(eth, CX2_ETH_RX_FRAMES);
	stats->OctetsReceivedOK = cx2_eth_counter(eth, CX2_ETH_RX_OCTETS);
	stats->MulticastFramesReceivedOK =
		cx2_eth_counter(eth, CX2_ETH_RX_MULTICAST);
	stats->BroadcastFramesReceivedOK =
		cx2_eth_counter(eth, CX2_ETH_RX_BROADCAST);
	stats->FrameCheckSequenceErrors =
		cx2_eth_counter(eth, CX2_ETH_RX_BAD_FCS);
	stats->FramesLostDueToIntMACRcvError =
		cx2_eth_counter(eth, CX2_ETH_RX_OVERFLOW);
	stats->InRangeLengthErrors =
		cx2_eth_counter(eth, CX2_ETH_RX_IN_RANGE_LENGTH);
	stats->OutOfRangeLengthField =
		cx2_eth_counter(eth, CX2_ETH_RX_OUT_OF_RANGE_LENGTH);
	stats->FrameTooLongErrors = cx2_eth_counter(eth, CX2_ETH_RX_OVERSIZE);
}

void cx2_ethtool_phy_stats(struct net_device *ndev,
			   struct ethtool_eth_phy_stats *stats)
{
	stats->SymbolErrorDuringCarrier =
		cx2_eth_counter(cx2_eth_with_fresh_counters(ndev),
				CX2_ETH_RX_SYMBOL_ERRORS);
}

void cx2_ethtool_ctrl_stats(struct net_device *ndev,
			    struct ethtool_eth_ctrl_stats *stats)
{
	stats->MACControlFramesReceived =
		cx2_eth_counter(cx2_eth_with_fresh_counters(ndev),
				CX2_ETH_RX_CONTROL);
}

void cx2_ethtool_rmon_stats(struct net_device *ndev,
			    struct ethtool_rmon_stats *stats,
			    const struct ethtool_rmon_hist_range **ranges)
{
	static const struct ethtool_rmon_hist_range
	buckets[CX2_ETH_SIZE_BUCKETS + 1] = {
		{ 64, 64 }, { 65, 127 }, { 128, 255 }, { 256, 511 },
		{ 512, 1023 }, { 1024, 1518 }, { 1519, 1522 }, { 1523, 1548 },
		{ 1549, CX2_MAX_MTU + CX2_FRAME_OVERHEAD + ETH_FCS_LEN },
	};
	struct cx2_eth *eth = cx2_eth_with_fresh_counters(ndev);
	u32 i;

	stats->undersize_pkts = cx2_eth_counter(eth, CX2_ETH_RX_UNDERSIZE);
	stats->oversize_pkts = cx2_eth_counter(eth, CX2_ETH_RX_OVERSIZE);
	stats->fragments = cx2_eth_counter(eth, CX2_ETH_RX_FRAGMENTS);
	stats->jabbers = cx2_eth_counter(eth, CX2_ETH_RX_JABBERS);
	for (i = 0; i < CX2_ETH_SIZE_BUCKETS; i++) {
		stats->hist[i] = cx2_eth_counter(eth, CX2_ETH_RX_SIZE + i);
		stats->hist_tx[i] = cx2_eth_counter(eth, CX2_ETH_TX_SIZE + i);
	}
	*ranges = buckets;
}
