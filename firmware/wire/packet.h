/* SPDX-License-Identifier: GPL-2.0-only */
/* InfiniBand and RoCE v1 packets, to and from bytes. */
#ifndef WIRE_PACKET_H
#define WIRE_PACKET_H

#include "bits.h"

#define IB_LRH_SIZE		8
#define IB_GRH_SIZE		40
#define IB_BTH_SIZE		12
#define IB_ICRC_SIZE		4
#define IB_VCRC_SIZE		2
#define IB_MAX_PAYLOAD		4096
#define IB_MAX_PACKET		(IB_MAX_PAYLOAD + 160)

#define IB_MULTICAST_LID	0xc000
#define IB_PERMISSIVE_LID	0xffff
#define IB_MULTICAST_QPN	0xffffff
#define IB_DEFAULT_PKEY		0xffff
#define IB_PKEY_FULL		0x8000
#define IB_GSI_QKEY		0x80010000
#define IB_SMP_VL		15
#define ROCE_ETHERTYPE		0x8915

#define LRH_VL			BITS(0, 4)
#define LRH_SL			BITS(8, 4)
#define LRH_NEXT		BITS(14, 2)
#define LRH_DLID		BITS(16, 16)
#define LRH_DWORDS		BITS(37, 11)
#define LRH_SLID		BITS(48, 16)

/* An opcode is a service and an operation. */
enum ib_service {
	IB_RC			= 0x00,
	IB_UC			= 0x20,
	IB_UD			= 0x60,
	IB_XRC			= 0xa0,
	/* Masked atomics. The chip's own opcodes are not public. */
	IB_MASKED		= 0xc0,
	IB_SERVICE_MASK		= 0xe0,
};

enum ib_operation {
	IB_SEND_FIRST,
	IB_SEND_MIDDLE,
	IB_SEND_LAST,
	IB_SEND_LAST_IMM,
	IB_SEND_ONLY,
	IB_SEND_ONLY_IMM,
	IB_WRITE_FIRST,
	IB_WRITE_MIDDLE,
	IB_WRITE_LAST,
	IB_WRITE_LAST_IMM,
	IB_WRITE_ONLY,
	IB_WRITE_ONLY_IMM,
	IB_READ_REQUEST,
	IB_READ_FIRST,
	IB_READ_MIDDLE,
	IB_READ_LAST,
	IB_READ_ONLY,
	IB_ACK,
	IB_ATOMIC_ACK,
	IB_COMPARE_SWAP,
	IB_FETCH_ADD,
	IB_SEND_LAST_INV = 0x16,
	IB_SEND_ONLY_INV,
	IB_OPERATION_MASK = 0x1f,
};

/* What an operation is, and which headers it has. */
enum ib_trait {
	IB_IS_SEND		= 1 << 0,
	IB_IS_WRITE		= 1 << 1,
	IB_IS_READ		= 1 << 2,
	IB_IS_ATOMIC		= 1 << 3,
	IB_IS_RESPONSE		= 1 << 4,
	IB_STARTS		= 1 << 5,
	IB_ENDS			= 1 << 6,
	IB_HAS_RETH		= 1 << 7,
	IB_HAS_AETH		= 1 << 8,
	IB_HAS_IMM		= 1 << 9,
	IB_HAS_INV		= 1 << 10,
};

/* AETH syndromes. RNR carries a timer in its low five bits. */
enum ib_syndrome {
	IB_AETH_ACK		= 0x1f,		/* with no credit count */
	IB_AETH_RNR		= 0x20,
	IB_AETH_SEQUENCE	= 0x60,
	IB_AETH_INVALID		= 0x61,
	IB_AETH_ACCESS		= 0x62,
	IB_AETH_OPERATION	= 0x63,
	IB_AETH_CLASS_MASK	= 0x60,
};

/* Everything ahead of the BTH. */
struct ib_route {
	bool roce;
	u8 vl, sl;
	u16 dlid, slid;

	u8 dmac[6], smac[6];
	bool tagged;
	u16 tci;

	bool global;
	u8 traffic_class, hop_limit;
	u32 flow_label;
	u8 sgid[16], dgid[16];
};

struct ib_packet {
	struct ib_route route;
	const u8 *grh;		/* these two only in a received packet */
	size_t wire_length;

	u64 opcode, solicited, migrated, pkey, dest_qp, ack_request, psn;
	u64 qkey, source_qp;
	u64 xrc_srq;
	u64 address, rkey, dma_length;
	u64 swap_add, compare, swap_add_mask, compare_mask;
	u64 syndrome, msn, original;
	u64 immediate;		/* or the key to invalidate */

	const u8 *payload;
	u32 length;
};

/* Zero for an opcode that is not defined. */
unsigned int ib_traits(u8 opcode);
/* The operation with these IB_IS_*, position and IB_HAS_IMM or _INV traits. */
u8 ib_operation(unsigned int traits);

/* @buf holds IB_MAX_PACKET bytes. Returns the length. */
size_t ib_packet_build(const struct ib_packet *packet, u8 *buf);
/* False if the packet is malformed or its ICRC is wrong. */
bool ib_packet_parse(struct ib_packet *packet, const u8 *buf, size_t len, bool roce);

bool roce_frame(const u8 *frame, size_t len);
/* @len includes the ICRC, which is overwritten. */
void ib_set_icrc(u8 *buf, size_t len, bool roce);
/* Appends the VCRC and returns the new length. */
size_t ib_append_vcrc(u8 *buf, size_t len);

static inline bool ib_lid_is_multicast(u16 lid)
{
	return lid >= IB_MULTICAST_LID && lid != IB_PERMISSIVE_LID;
}

static inline bool ib_pkeys_match(u16 a, u16 b)
{
	return (a & ~IB_PKEY_FULL) && !((a ^ b) & ~IB_PKEY_FULL) && ((a | b) & IB_PKEY_FULL);
}

#endif
