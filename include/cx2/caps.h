/* SPDX-License-Identifier: GPL-2.0-only */
/* What the card can do: firmware's answers, checked and cut to our profile. */
#ifndef CX2_CAPS_H
#define CX2_CAPS_H

#include <linux/if_ether.h>
#include <linux/types.h>

/* Bit numbers in firmware's feature word. */
enum cx2_feature {
	CX2_HAS_XRC		= 3,
	CX2_HAS_SRQ		= 6,
	CX2_HAS_IPOIB_CSUM	= 7,
	CX2_HAS_BAD_PKEY_COUNTER = 8,
	CX2_HAS_BAD_QKEY_COUNTER = 9,
	CX2_HAS_MIXED_PORTS	= 12,
	CX2_HAS_BIG_LSO_HEADERS	= 15,
	CX2_HAS_PATH_MIGRATION	= 17,
	CX2_HAS_ATOMICS		= 18,
	CX2_HAS_AV_PORT_CHECK	= 20,
	CX2_HAS_UD_MULTICAST	= 21,
	CX2_HAS_ROCE		= 30,
	CX2_HAS_UC_LOOPBACK	= 32,
	CX2_HAS_WOL_PORT1	= 37,
	CX2_HAS_WOL_PORT2	= 38,
	CX2_HAS_UDP_RSS		= 40,
	CX2_HAS_UC_STEERING	= 41,
	CX2_HAS_MC_STEERING	= 42,
	CX2_HAS_COUNTERS	= 48,
	CX2_HAS_RSS_FRAGMENTS	= 52,
	CX2_HAS_ETH_SCHEDULER	= 53,
};

/* Objects are numbered below @total. Those below @reserved are firmware's. */
struct cx2_numbers {
	u32 reserved;
	u32 total;
};

#define CX2_BOARD_ID_LEN	32

struct cx2_caps {
	u16 fw_major, fw_minor, fw_patch;
	char board_id[CX2_BOARD_ID_LEN + 1];	/* the PSID */
	u64 features;
	u8 ports;

	struct cx2_numbers qps, cqs, srqs, eqs, mpts, mtts, pds, xrcds, uars;
	u32 counters;

	u32 max_cqes;		/* of a ring, so one more than can be used */
	u32 max_wqes;
	u32 max_srq_wqes;
	u16 max_send_wqe_size;
	u16 max_recv_wqe_size;
	u8 max_send_sges;
	u8 max_recv_sges;
	u16 max_reads_out;	/* RDMA reads and atomics in flight on a QP */
	u16 max_reads_in;
	u32 max_message;
	u32 max_lso;		/* 0: none */
	u32 min_page_size;
	u16 static_rates;
	u8 ack_delay;

	u16 blueflame_size;	/* both halves of a register; 0: none */
	u16 blueflames_per_page;

	u16 max_rss_qps;	/* 0: none */
	bool rss_xor;
	bool rss_toeplitz;
	bool b0_steering;

	bool local_invalidate;
	bool remote_invalidate;
	bool fast_reg;
	bool has_reserved_lkey;
	u32 reserved_lkey;
};

struct cx2_port_caps {
	u8 types;		/* a mask of enum cx2_port_type */
	u8 suggested_type;
	u8 ib_mtu;		/* as enum ib_mtu */
	u8 ib_widths;
	u8 vls;
	u16 gids;
	u16 pkeys;
	u16 macs;
	u16 vlans;
	u16 eth_mtu;
	u8 transceiver;
	u8 mac[ETH_ALEN];
};

#endif /* CX2_CAPS_H */
