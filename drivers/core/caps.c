// SPDX-License-Identifier: GPL-2.0-only
/* Reads firmware's limits, distrusts them, and cuts them to what we use. */
#include <linux/crash_dump.h>
#include <linux/etherdevice.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

#include <cx2/hw/port.h>
#include <cx2/hw/regs.h>

#include "cmd.h"
#include "fw.h"
#include "resources.h"

/* Table sizes cost only address space: memory is mapped as objects appear. */
#define LOG_QPS		18
#define LOG_CQS		16
#define LOG_SRQS	16
#define LOG_MPTS	19
#define LOG_PDS		15
#define LOG_READS_IN	4
/* That space still costs firmware a byte in 512, which a kdump kernel minds. */
#define KDUMP_LOG_SHRINK 6

/* The most that the contexts' fields can express. */
#define LOG_EQS		9
#define LOG_XRCDS	16
#define LOG_MTTS	31
#define LOG_CQES	22
#define LOG_WQES	15
#define LOG_READS_OUT	7
#define LOG_RSS_QPS	8
#define LOG_MESSAGE	31
#define LOG_LSO		17
#define COUNTERS	256

/* Room for the special QPs, a netdev's queues and a few more. */
#define FEWEST_OBJECTS	64
#define SGE_SIZE	16
#define SMALLEST_WQE	64
#define LARGEST_WQE	1024

static u32 two_to(u64 log, unsigned int most)
{
	return 1U << min_t(u64, log, most);
}

static struct cx2_numbers numbers(u64 log_reserved, u64 log_total,
				  unsigned int log_wanted)
{
	if (is_kdump_kernel())
		log_wanted -= KDUMP_LOG_SHRINK;

	return (struct cx2_numbers){
		.reserved = 1U << log_reserved,
		.total = two_to(log_total, log_wanted),
	};
}

static bool has_room(const struct cx2_numbers *range, u32 needed)
{
	return range->total >= range->reserved + needed;
}

static const char *parse_numbers(struct cx2_caps *caps,
				 const struct cx2_limits *lim, u64 ram_pages)
{
	unsigned int log_mtts = order_base_2(CX2_SMALL_MTTS + 2 * ram_pages);

	caps->qps = numbers(cx2_get(lim, CX2_LIM_LOG_OWN_QPS),
			    cx2_get(lim, CX2_LIM_LOG_QPS), LOG_QPS);
	caps->cqs = numbers(cx2_get(lim, CX2_LIM_LOG_OWN_CQS),
			    cx2_get(lim, CX2_LIM_LOG_CQS), LOG_CQS);
	caps->srqs = numbers(cx2_get(lim, CX2_LIM_LOG_OWN_SRQS),
			     cx2_get(lim, CX2_LIM_LOG_SRQS), LOG_SRQS);
	caps->mpts = numbers(cx2_get(lim, CX2_LIM_LOG_OWN_MPTS),
			     cx2_get(lim, CX2_LIM_LOG_MPTS), LOG_MPTS);
	/* Enough to register all of RAM twice. */
	caps->mtts.reserved = BIT(cx2_get(lim, CX2_LIM_LOG_OWN_MTTS));
	caps->mtts.total = two_to(log_mtts, LOG_MTTS);
	caps->pds.reserved = cx2_get(lim, CX2_LIM_OWN_PDS);
	caps->pds.total = two_to(cx2_get(lim, CX2_LIM_LOG_PDS), LOG_PDS);
	caps->xrcds.reserved = cx2_get(lim, CX2_LIM_OWN_XRCDS);
	caps->xrcds.total = two_to(cx2_get(lim, CX2_LIM_LOG_XRCDS), LOG_XRCDS);
	/* An EQ whose doorbell lies in one of firmware's UARs is unusable too. */
	caps->eqs.reserved = max_t(u32, BIT(cx2_get(lim, CX2_LIM_LOG_OWN_EQS)),
				   CX2_EQS_PER_UAR * cx2_get(lim, CX2_LIM_OWN_UARS));
	caps->eqs.total = two_to(cx2_get(lim, CX2_LIM_LOG_EQS), LOG_EQS);

	if (!has_room(&caps->qps, FEWEST_OBJECTS) ||
	    !has_room(&caps->cqs, FEWEST_OBJECTS) ||
	    !has_room(&caps->mpts, FEWEST_OBJECTS) ||
	    !has_room(&caps->pds, FEWEST_OBJECTS) || !has_room(&caps->srqs, 1))
		return "number of queues or keys";
	return has_room(&caps->eqs, 2) ? NULL : "number of event queues";
}

static const char *parse_queues(struct cx2_caps *caps,
				const struct cx2_limits *lim)
{
	u64 log_lso = cx2_get(lim, CX2_LIM_LOG_LSO);
	u64 log_rss = cx2_get(lim, CX2_LIM_LOG_RSS_QPS);

	caps->max_cqes = two_to(cx2_get(lim, CX2_LIM_LOG_CQES), LOG_CQES);
	caps->max_wqes = two_to(cx2_get(lim, CX2_LIM_LOG_WQES), LOG_WQES);
	caps->max_srq_wqes = two_to(cx2_get(lim, CX2_LIM_LOG_SRQ_WQES), LOG_WQES);
	caps->max_send_wqe_size = cx2_get(lim, CX2_LIM_SEND_WQE_SIZE);
	caps->max_recv_wqe_size = cx2_get(lim, CX2_LIM_RECV_WQE_SIZE);
	caps->max_send_sges = min_t(u32, cx2_get(lim, CX2_LIM_SEND_SGES),
				    caps->max_send_wqe_size / SGE_SIZE);
	caps->max_recv_sges = min_t(u32, cx2_get(lim, CX2_LIM_RECV_SGES),
				    caps->max_recv_wqe_size / SGE_SIZE);
	caps->max_reads_out = two_to(cx2_get(lim, CX2_LIM_LOG_READS_OUT),
				     LOG_READS_OUT);
	caps->max_reads_in = two_to(cx2_get(lim, CX2_LIM_LOG_READS_IN),
				    LOG_READS_IN);
	caps->max_message = two_to(cx2_get(lim, CX2_LIM_LOG_MESSAGE), LOG_MESSAGE);
	caps->max_lso = log_lso ? two_to(log_lso, LOG_LSO) : 0;
	caps->max_rss_qps = log_rss ? two_to(log_rss, LOG_RSS_QPS) : 0;

	if (min(caps->max_cqes, caps->max_wqes) < SZ_1K ||
	    min(caps->max_send_sges, caps->max_recv_sges) < 2 ||
	    min(caps->max_send_wqe_size, caps->max_recv_wqe_size) < SMALLEST_WQE ||
	    max(caps->max_send_wqe_size, caps->max_recv_wqe_size) > LARGEST_WQE)
		return "queue size";
	return NULL;
}

static const char *parse_uars(struct cx2_caps *caps,
			      const struct cx2_limits *lim, u64 bar_size)
{
	u64 size = (u64)SZ_1M << min_t(u64, cx2_get(lim, CX2_LIM_LOG_UAR_MIB), 32);
	u32 bf_size = two_to(cx2_get(lim, CX2_LIM_LOG_BF_SIZE), 31);

	if (size > bar_size)
		return "UAR size";

	caps->uars.reserved = CX2_FIRST_QUEUE_UAR;
	caps->uars.total = size / CX2_PAGE_SIZE;

	/* The BlueFlame pages follow the UARs, one for each. */
	caps->blueflame_size = 0;
	caps->blueflames_per_page = 0;
	if (!cx2_get(lim, CX2_LIM_BLUEFLAME) || 2 * size > bar_size ||
	    bf_size < 2 * SMALLEST_WQE || bf_size > CX2_PAGE_SIZE)
		return NULL;

	/* Real firmware gives a count here where a logarithm is due. */
	caps->blueflame_size = bf_size;
	caps->blueflames_per_page = two_to(cx2_get(lim, CX2_LIM_LOG_BF_PER_PAGE),
					   ilog2(CX2_PAGE_SIZE / bf_size));
	return NULL;
}

static void parse_features(struct cx2_caps *caps, const struct cx2_limits *lim)
{
	u64 b0 = BIT_ULL(CX2_HAS_UC_STEERING) | BIT_ULL(CX2_HAS_MC_STEERING);

	caps->features = cx2_get(lim, CX2_LIM_FEATURES);
	caps->b0_steering = (caps->features & b0) == b0;
	caps->counters = 0;
	if (caps->features & BIT_ULL(CX2_HAS_COUNTERS))
		caps->counters = min_t(u32, cx2_get(lim, CX2_LIM_COUNTERS), COUNTERS);

	caps->static_rates = cx2_get(lim, CX2_LIM_STATIC_RATES);
	caps->ack_delay = cx2_get(lim, CX2_LIM_ACK_DELAY);
	caps->rss_xor = cx2_get(lim, CX2_LIM_RSS_XOR);
	caps->rss_toeplitz = cx2_get(lim, CX2_LIM_RSS_TOEPLITZ);
	caps->local_invalidate = cx2_get(lim, CX2_LIM_LOCAL_INVALIDATE);
	caps->remote_invalidate = cx2_get(lim, CX2_LIM_REMOTE_INVALIDATE);
	caps->fast_reg = cx2_get(lim, CX2_LIM_FAST_REG);
	caps->has_reserved_lkey = cx2_get(lim, CX2_LIM_HAS_OWN_LKEY);
	caps->reserved_lkey = cx2_get(lim, CX2_LIM_OWN_LKEY);
}

const char *cx2_caps_parse(struct cx2_caps *caps, const struct cx2_limits *lim,
			   u64 uar_bar_size, u64 ram_pages)
{
	u8 ports = cx2_get(lim, CX2_LIM_PORTS);

	/* Netdevs outlive a reset, so the count may not change across one. */
	if (!ports || ports > CX2_MAX_PORTS || (caps->ports && caps->ports != ports))
		return "number of ports";
	caps->ports = ports;

	caps->min_page_size = two_to(cx2_get(lim, CX2_LIM_LOG_MIN_PAGE), 31);
	if (caps->min_page_size > PAGE_SIZE)
		return "page size";

	parse_features(caps, lim);
	return parse_numbers(caps, lim, ram_pages) ?: parse_queues(caps, lim) ?:
	       parse_uars(caps, lim, uar_bar_size);
}

static int query_port(struct cx2_port *port)
{
	struct cx2_port_caps caps;
	struct cx2_port_info info;
	int err;

	err = cx2_cmd(port->dev, QUERY_PORT, .modifier = port->num, CX2_OUT(info));
	if (err)
		return err;

	caps.types = cx2_get(&info, CX2_PORT_TYPES);
	caps.suggested_type = cx2_get(&info, CX2_PORT_SUGGESTS_ETH) ?
			      CX2_PORT_ETH : CX2_PORT_IB;
	caps.ib_mtu = cx2_get(&info, CX2_PORT_IB_MTU);
	caps.ib_widths = cx2_get(&info, CX2_PORT_IB_WIDTHS);
	caps.vls = cx2_get(&info, CX2_PORT_VLS);
	caps.gids = two_to(cx2_get(&info, CX2_PORT_LOG_GIDS), CX2_LOG_PORT_TABLE);
	caps.pkeys = two_to(cx2_get(&info, CX2_PORT_LOG_PKEYS), CX2_LOG_PORT_TABLE);
	caps.macs = two_to(cx2_get(&info, CX2_PORT_LOG_MACS), CX2_LOG_PORT_TABLE);
	caps.vlans = two_to(cx2_get(&info, CX2_PORT_LOG_VLANS), CX2_LOG_PORT_TABLE);
	caps.eth_mtu = cx2_get(&info, CX2_PORT_ETH_MTU);
	caps.transceiver = cx2_get(&info, CX2_PORT_TRANSCEIVER);
	u64_to_ether_addr(cx2_get(&info, CX2_PORT_MAC), caps.mac);

	if (!caps.types || (port->type && !(caps.types & port->type)))
		return cx2_fw_nonsense(port->dev, "port type");
	if ((caps.types & CX2_PORT_IB &&
	     (caps.ib_mtu < IB_MTU_256 || caps.ib_mtu > IB_MTU_4096)) ||
	    (caps.types & CX2_PORT_ETH && caps.eth_mtu < ETH_DATA_LEN))
		return cx2_fw_nonsense(port->dev, "MTU");

	port->caps = caps;
	return 0;
}

int cx2_caps_up(struct cx2_dev *dev)
{
	/* A suspended netdev still reads the caps: let only good ones in. */
	struct cx2_caps caps = dev->caps;
	struct cx2_limits lim;
	struct cx2_port *port;
	const char *wrong;
	int err;

	err = cx2_cmd(dev, QUERY_DEV_CAP, CX2_OUT(lim));
	if (err)
		return err;

	wrong = cx2_caps_parse(&caps, &lim,
			       pci_resource_len(dev->pdev, CX2_BAR_UAR),
			       totalram_pages()) ?:
		cx2_profile_make(&dev->fw->profile, &caps, &lim);
	if (wrong)
		return cx2_fw_nonsense(dev, wrong);

	dev->caps = caps;
	for (port = dev->ports; port < cx2_ports_end(dev) && !err; port++)
		err = query_port(port);
	return err;
}
