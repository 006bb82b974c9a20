// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <zlib.h>

#include "packet.h"

#define ETH_HEADER_SIZE		14
#define VLAN_TAG_SIZE		4
#define VLAN_ETHERTYPE		0x8100
#define ETH_TYPE		BITS(96, 16)
#define ETH_TCI			BITS(112, 16)

#define LRH_NEXT_BTH		2
#define LRH_NEXT_GRH		3

#define GRH_VERSION		BITS(0, 4)
#define GRH_CLASS		BITS(4, 8)
#define GRH_FLOW		BITS(12, 20)
#define GRH_LENGTH		BITS(32, 16)
#define GRH_NEXT		BITS(48, 8)
#define GRH_HOP_LIMIT		BITS(56, 8)
#define GRH_SGID		8
#define GRH_DGID		24
#define GRH_NEXT_BTH		0x1b

#define BTH_PAD			BITS(10, 2)
#define BTH_VARIANT		BITS(32, 8)

#define ONLY			(IB_STARTS | IB_ENDS)
#define READ_RESPONSE		(IB_IS_READ | IB_IS_RESPONSE)

static const u16 operations[IB_OPERATION_MASK + 1] = {
	[IB_SEND_FIRST]		= IB_IS_SEND | IB_STARTS,
	[IB_SEND_MIDDLE]	= IB_IS_SEND,
	[IB_SEND_LAST]		= IB_IS_SEND | IB_ENDS,
	[IB_SEND_LAST_IMM]	= IB_IS_SEND | IB_ENDS | IB_HAS_IMM,
	[IB_SEND_LAST_INV]	= IB_IS_SEND | IB_ENDS | IB_HAS_INV,
	[IB_SEND_ONLY]		= IB_IS_SEND | ONLY,
	[IB_SEND_ONLY_IMM]	= IB_IS_SEND | ONLY | IB_HAS_IMM,
	[IB_SEND_ONLY_INV]	= IB_IS_SEND | ONLY | IB_HAS_INV,
	[IB_WRITE_FIRST]	= IB_IS_WRITE | IB_STARTS | IB_HAS_RETH,
	[IB_WRITE_MIDDLE]	= IB_IS_WRITE,
	[IB_WRITE_LAST]		= IB_IS_WRITE | IB_ENDS,
	[IB_WRITE_LAST_IMM]	= IB_IS_WRITE | IB_ENDS | IB_HAS_IMM,
	[IB_WRITE_ONLY]		= IB_IS_WRITE | ONLY | IB_HAS_RETH,
	[IB_WRITE_ONLY_IMM]	= IB_IS_WRITE | ONLY | IB_HAS_RETH | IB_HAS_IMM,
	[IB_READ_REQUEST]	= IB_IS_READ | ONLY | IB_HAS_RETH,
	[IB_READ_FIRST]		= READ_RESPONSE | IB_STARTS | IB_HAS_AETH,
	[IB_READ_MIDDLE]	= READ_RESPONSE,
	[IB_READ_LAST]		= READ_RESPONSE | IB_ENDS | IB_HAS_AETH,
	[IB_READ_ONLY]		= READ_RESPONSE | ONLY | IB_HAS_AETH,
	[IB_ACK]		= IB_IS_RESPONSE | ONLY | IB_HAS_AETH,
	[IB_ATOMIC_ACK]		= IB_IS_ATOMIC | IB_IS_RESPONSE | ONLY | IB_HAS_AETH,
	[IB_COMPARE_SWAP]	= IB_IS_ATOMIC | ONLY,
	[IB_FETCH_ADD]		= IB_IS_ATOMIC | ONLY,
};

/* The transport headers, in the order in which they follow each other. */
enum header { BTH, DETH, XRCETH, RETH, ATOMIC, MASKS, AETH, ATOMIC_ACK, IMMEDIATE, HEADERS };

#define MEMBER(name, offset, width)	{ offsetof(struct ib_packet, name), BITS(offset, width) }

static const struct {
	size_t size;
	struct member {
		size_t offset;
		unsigned int field;
	} members[8];
} headers[HEADERS] = {
	[BTH] = { IB_BTH_SIZE, {
		MEMBER(opcode, 0, 8), MEMBER(solicited, 8, 1), MEMBER(migrated, 9, 1),
		MEMBER(pkey, 16, 16), MEMBER(dest_qp, 40, 24), MEMBER(ack_request, 64, 1),
		MEMBER(psn, 72, 24) } },
	[DETH] = { 8, { MEMBER(qkey, 0, 32), MEMBER(source_qp, 40, 24) } },
	[XRCETH] = { 4, { MEMBER(xrc_srq, 8, 24) } },
	[RETH] = { 16, {
		MEMBER(address, 0, 64), MEMBER(rkey, 64, 32), MEMBER(dma_length, 96, 32) } },
	[ATOMIC] = { 28, {
		MEMBER(address, 0, 64), MEMBER(rkey, 64, 32), MEMBER(swap_add, 96, 64),
		MEMBER(compare, 160, 64) } },
	[MASKS] = { 16, { MEMBER(swap_add_mask, 0, 64), MEMBER(compare_mask, 64, 64) } },
	[AETH] = { 4, { MEMBER(syndrome, 0, 8), MEMBER(msn, 8, 24) } },
	[ATOMIC_ACK] = { 8, { MEMBER(original, 0, 64) } },
	[IMMEDIATE] = { 4, { MEMBER(immediate, 0, 32) } },
};

unsigned int ib_traits(u8 opcode)
{
	u8 operation = opcode & IB_OPERATION_MASK;
	unsigned int traits = operations[operation];

	switch (opcode & IB_SERVICE_MASK) {
	case IB_RC:
	case IB_XRC:
		return traits;
	case IB_UC:
		return operation <= IB_WRITE_ONLY_IMM ? traits : 0;
	case IB_UD:
		return operation == IB_SEND_ONLY || operation == IB_SEND_ONLY_IMM ? traits : 0;
	case IB_MASKED:
		return operation == IB_COMPARE_SWAP || operation == IB_FETCH_ADD ? traits : 0;
	}
	return 0;
}

u8 ib_operation(unsigned int traits)
{
	u8 operation = 0;

	while (operation < IB_OPERATION_MASK &&
	       (operations[operation] & ~(IB_HAS_RETH | IB_HAS_AETH)) != traits)
		operation++;
	return operation;
}

static unsigned int headers_of(u8 opcode)
{
	unsigned int traits = ib_traits(opcode);
	bool request = !(traits & IB_IS_RESPONSE);
	u8 service = opcode & IB_SERVICE_MASK;
	bool atomic = traits & IB_IS_ATOMIC;

	return 1 << BTH | (service == IB_UD) << DETH | (service == IB_XRC && request) << XRCETH |
	       !!(traits & IB_HAS_RETH) << RETH | (atomic && request) << ATOMIC |
	       (service == IB_MASKED) << MASKS | !!(traits & IB_HAS_AETH) << AETH |
	       (atomic && !request) << ATOMIC_ACK |
	       !!(traits & (IB_HAS_IMM | IB_HAS_INV)) << IMMEDIATE;
}

static size_t link_header_size(const u8 *buf, bool roce)
{
	if (!roce)
		return IB_LRH_SIZE;
	return ETH_HEADER_SIZE + (bits_get(buf, ETH_TYPE) == VLAN_ETHERTYPE ? VLAN_TAG_SIZE : 0);
}

bool roce_frame(const u8 *frame, size_t len)
{
	return len >= ETH_HEADER_SIZE + VLAN_TAG_SIZE + IB_GRH_SIZE &&
	       bits_get(frame + link_header_size(frame, true) - ETH_HEADER_SIZE, ETH_TYPE) ==
	       ROCE_ETHERTYPE;
}

/* Fields that switches and routers may change count as all ones. */
static u32 icrc(const u8 *buf, size_t len, bool roce)
{
	bool global = roce || bits_get(buf, LRH_NEXT) == LRH_NEXT_GRH;
	size_t size = (global ? IB_GRH_SIZE : 0) + IB_BTH_SIZE;
	u8 masked[IB_LRH_SIZE + IB_GRH_SIZE + IB_BTH_SIZE];
	size_t link = link_header_size(buf, roce);
	u8 *next = masked + IB_LRH_SIZE;

	if (len < link + size + IB_ICRC_SIZE)
		return 0;
	memcpy(next, buf + link, size);
	if (global) {
		memset(masked, 0xff, IB_LRH_SIZE);
		bits_set(next, GRH_CLASS, ~0);
		bits_set(next, GRH_FLOW, ~0);
		bits_set(next, GRH_HOP_LIMIT, ~0);
	} else {
		memcpy(masked, buf, IB_LRH_SIZE);
		bits_set(masked, LRH_VL, ~0);
	}
	bits_set(next + size - IB_BTH_SIZE, BTH_VARIANT, ~0);
	return crc32(crc32(0, masked, IB_LRH_SIZE + size), buf + link + size,
		     len - link - size - IB_ICRC_SIZE);
}

void ib_set_icrc(u8 *buf, size_t len, bool roce)
{
	bits_set(buf + len - IB_ICRC_SIZE, BITS(0, 32), __builtin_bswap32(icrc(buf, len, roce)));
}

size_t ib_append_vcrc(u8 *buf, size_t len)
{
	/* Polynomial 0x100b, low bit first; packets are whole dwords. */
	static u16 table[1 << 16];
	u16 crc = 0xffff;

	if (!table[1]) {
		for (u32 i = 0; i < 1 << 16; i++) {
			table[i] = i;
			for (int bit = 0; bit < 16; bit++)
				table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xd008 : 0);
		}
	}
	for (size_t i = 0; i + 1 < len; i += 2)
		crc = table[crc ^ buf[i] ^ buf[i + 1] << 8];
	buf[len] = ~crc;
	buf[len + 1] = ~crc >> 8;
	return len + IB_VCRC_SIZE;
}

static size_t build_link_header(const struct ib_route *route, u8 *buf)
{
	if (!route->roce) {
		memset(buf, 0, IB_LRH_SIZE);
		bits_set(buf, LRH_VL, route->vl);
		bits_set(buf, LRH_SL, route->sl);
		bits_set(buf, LRH_NEXT, route->global ? LRH_NEXT_GRH : LRH_NEXT_BTH);
		bits_set(buf, LRH_DLID, route->dlid);
		bits_set(buf, LRH_SLID, route->slid);
		return IB_LRH_SIZE;
	}
	memcpy(buf, route->dmac, sizeof(route->dmac));
	memcpy(buf + sizeof(route->dmac), route->smac, sizeof(route->smac));
	bits_set(buf, ETH_TYPE, route->tagged ? VLAN_ETHERTYPE : ROCE_ETHERTYPE);
	if (!route->tagged)
		return ETH_HEADER_SIZE;
	bits_set(buf, ETH_TCI, route->tci);
	bits_set(buf + VLAN_TAG_SIZE, ETH_TYPE, ROCE_ETHERTYPE);
	return ETH_HEADER_SIZE + VLAN_TAG_SIZE;
}

static void build_grh(const struct ib_route *route, u8 *grh, size_t length)
{
	bits_set(grh, GRH_VERSION, 6);
	bits_set(grh, GRH_CLASS, route->traffic_class);
	bits_set(grh, GRH_FLOW, route->flow_label);
	bits_set(grh, GRH_LENGTH, length);
	bits_set(grh, GRH_NEXT, GRH_NEXT_BTH);
	bits_set(grh, GRH_HOP_LIMIT, route->hop_limit);
	memcpy(grh + GRH_SGID, route->sgid, sizeof(route->sgid));
	memcpy(grh + GRH_DGID, route->dgid, sizeof(route->dgid));
}

size_t ib_packet_build(const struct ib_packet *packet, u8 *buf)
{
	const struct ib_route *route = &packet->route;
	unsigned int present = headers_of(packet->opcode);
	u8 *grh = buf + build_link_header(route, buf);
	u8 *bth = grh + (route->global ? IB_GRH_SIZE : 0);
	size_t pad = -packet->length % 4;
	u8 *next = bth;

	for (int h = 0; h < HEADERS; h++) {
		if (!(present & 1 << h))
			continue;
		memset(next, 0, headers[h].size);
		for (const struct member *m = headers[h].members; m->field; m++)
			bits_set(next, m->field, *(const u64 *)((const u8 *)packet + m->offset));
		next += headers[h].size;
	}
	bits_set(bth, BTH_PAD, pad);
	if (packet->length)
		memcpy(next, packet->payload, packet->length);
	memset(next + packet->length, 0, pad);
	next += packet->length + pad + IB_ICRC_SIZE;

	if (route->global)
		build_grh(route, grh, next - bth);
	if (!route->roce)
		bits_set(buf, LRH_DWORDS, (next - buf) / 4);
	ib_set_icrc(buf, next - buf, route->roce);
	return route->roce ? (size_t)(next - buf) : ib_append_vcrc(buf, next - buf);
}

/* Returns the length up to the end of the ICRC, or 0. */
static size_t parse_link_header(struct ib_route *route, const u8 *buf, size_t len)
{
	size_t size, end;

	if (!route->roce) {
		if (len < IB_LRH_SIZE || bits_get(buf, LRH_NEXT) < LRH_NEXT_BTH)
			return 0;
		route->vl = bits_get(buf, LRH_VL);
		route->sl = bits_get(buf, LRH_SL);
		route->dlid = bits_get(buf, LRH_DLID);
		route->slid = bits_get(buf, LRH_SLID);
		route->global = bits_get(buf, LRH_NEXT) == LRH_NEXT_GRH;
		end = bits_get(buf, LRH_DWORDS) * 4;
		return end + IB_VCRC_SIZE == len ? end : 0;
	}
	if (!roce_frame(buf, len))
		return 0;
	size = link_header_size(buf, true);
	memcpy(route->dmac, buf, sizeof(route->dmac));
	memcpy(route->smac, buf + sizeof(route->dmac), sizeof(route->smac));
	route->tagged = size > ETH_HEADER_SIZE;
	route->tci = route->tagged ? bits_get(buf, ETH_TCI) : 0;
	route->global = true;
	end = size + IB_GRH_SIZE + bits_get(buf + size, GRH_LENGTH);
	return end <= len ? end : 0;
}

static void parse_grh(struct ib_route *route, const u8 *grh)
{
	route->traffic_class = bits_get(grh, GRH_CLASS);
	route->flow_label = bits_get(grh, GRH_FLOW);
	route->hop_limit = bits_get(grh, GRH_HOP_LIMIT);
	memcpy(route->sgid, grh + GRH_SGID, sizeof(route->sgid));
	memcpy(route->dgid, grh + GRH_DGID, sizeof(route->dgid));
}

bool ib_packet_parse(struct ib_packet *packet, const u8 *buf, size_t len, bool roce)
{
	size_t next, bth, end, pad;
	unsigned int present;

	*packet = (struct ib_packet){ .route.roce = roce, .wire_length = len };
	len = parse_link_header(&packet->route, buf, len);
	if (!len)
		return false;
	next = link_header_size(buf, roce);
	bth = next + (packet->route.global ? IB_GRH_SIZE : 0);
	if (len < bth + IB_BTH_SIZE + IB_ICRC_SIZE)
		return false;
	end = len - IB_ICRC_SIZE;
	if (__builtin_bswap32(bits_get(buf + end, BITS(0, 32))) != icrc(buf, len, roce))
		return false;
	if (packet->route.global) {
		packet->grh = buf + next;
		parse_grh(&packet->route, packet->grh);
	}

	present = headers_of(buf[bth]);
	next = bth;
	for (int h = 0; h < HEADERS; h++) {
		if (!(present & 1 << h))
			continue;
		if (next + headers[h].size > end)
			return false;
		for (const struct member *m = headers[h].members; m->field; m++)
			*(u64 *)((u8 *)packet + m->offset) = bits_get(buf + next, m->field);
		next += headers[h].size;
	}
	pad = bits_get(buf + bth, BTH_PAD);
	packet->payload = buf + next;
	packet->length = end - next - pad;
	return next + pad <= end && packet->length <= IB_MAX_PAYLOAD;
}
