// SPDX-License-Identifier: GPL-2.0-only
/* An InfiniBand node's ports, its traps, and the way in to its agents. */
#include <string.h>

#include "agent.h"

#define DEFAULT_GID_PREFIX	0xfe80000000000000
#define MTU_2048		4
#define MTU_4096		5
#define VLS_1			1
#define VLS_8			4
#define ARBITRATION_ENTRIES	8
/* 4.3 s: emulated hosts answer slowly. */
#define RESPONSE_TIME		20

#define CAP_TRAP		(1 << 3)
#define CAP_MIGRATION		(1 << 5)
#define CAP_SL_MAPPING		(1 << 6)
#define CAP_SYSTEM_GUID		(1 << 11)
#define CAP_VENDOR_CLASS	(1 << 20)
#define CAP_MASK_NOTICE		(1 << 22)
#define CAP_REREGISTER		(1 << 25)
#define SWITCH_CAPS		(CAP_TRAP | CAP_SL_MAPPING | CAP_SYSTEM_GUID)
/* A real card's 0x02510868, less the bit that its connection manager sets. */
#define ADAPTER_CAPS		(SWITCH_CAPS | CAP_MIGRATION | CAP_VENDOR_CLASS | \
				 CAP_MASK_NOTICE | CAP_REREGISTER)

#define SI_LINEAR_CAP		BITS(0, 16)
#define SI_MULTICAST_CAP	BITS(32, 16)

#define NOTICE_ATTRIBUTE	2
#define NOTICE_GENERIC		BITS(0, 1)
#define NOTICE_TYPE		BITS(1, 7)
#define NOTICE_PRODUCER		BITS(8, 24)
#define NOTICE_NUMBER		BITS(32, 16)
#define NOTICE_ISSUER		BITS(48, 16)
#define NOTICE_128_LID		BITS(80, 16)
#define NOTICE_144_LID		BITS(96, 16)
#define NOTICE_144_OTHER_CHANGE	BITS(127, 1)
#define NOTICE_144_CAPABILITIES	BITS(128, 32)
#define NOTICE_144_DESCRIPTION	BITS(175, 1)
#define NOTICE_URGENT		1
#define NOTICE_INFORMATIONAL	4

static u8 width_code(u8 lanes)
{
	return lanes == 12 ? 8 : lanes == 4 ? 2 : 1;
}

static void port_init(struct ib_node *node, unsigned int number)
{
	u8 widths = width_code(1) | width_code(4) | width_code(node->width);
	struct ib_port *port = &node->ports[number];
	u8 speeds = 2 * node->speed - 1;
	bool adapter = !node->forwarding;
	u8 *info = port->info;

	memset(port, 0, sizeof(*port));
	port->pkey_count = adapter ? IB_PKEYS : 8;
	bits_set(port->pkeys[0], BITS(0, 16), IB_DEFAULT_PKEY);
	bits_set(port->guids[0], BITS(0, 64), node->guid + (adapter ? number : 0));
	if (adapter || !number) {
		bits_set(info, PI_GID_PREFIX, DEFAULT_GID_PREFIX);
		bits_set(info, PI_CAPABILITIES, adapter ? ADAPTER_CAPS : SWITCH_CAPS);
		bits_set(info, PI_GUID_CAP, adapter ? IB_GUIDS : 1);
		bits_set(info, PI_RESPONSE_TIME, RESPONSE_TIME);
	}
	bits_set(info, PI_WIDTH_SUPPORTED, widths);
	bits_set(info, PI_WIDTH_ENABLED, widths);
	bits_set(info, PI_WIDTH_ACTIVE, width_code(4));
	bits_set(info, PI_SPEED_SUPPORTED, speeds);
	bits_set(info, PI_SPEED_ENABLED, speeds);
	bits_set(info, PI_SPEED_ACTIVE, number ? 1 : node->speed);
	bits_set(info, PI_STATE, number ? IB_PORT_DOWN : IB_PORT_ACTIVE);
	bits_set(info, PI_PHYSICAL, number ? IB_POLLING : IB_LINK_UP);
	bits_set(info, PI_DOWN_DEFAULT, IB_POLLING);
	bits_set(info, PI_MTU_CAP, adapter ? MTU_2048 : MTU_4096);
	bits_set(info, PI_NEIGHBOUR_MTU, bits_get(info, PI_MTU_CAP));
	bits_set(info, PI_VL_CAP, VLS_8);
	bits_set(info, PI_OPERATIONAL_VLS, VLS_1);
	bits_set(info, PI_ARBITRATION_HIGH_CAP, ARBITRATION_ENTRIES);
	bits_set(info, PI_ARBITRATION_LOW_CAP, ARBITRATION_ENTRIES);
}

void ib_node_init(struct ib_node *node)
{
	struct ib_forwarding *forwarding = node->forwarding;

	for (unsigned int port = 0; port <= node->port_count; port++)
		port_init(node, port);
	if (!forwarding)
		return;
	memset(forwarding, 0, sizeof(*forwarding));
	memset(forwarding->unicast, 0xff, sizeof(forwarding->unicast));
	bits_set(forwarding->info, SI_LINEAR_CAP, IB_UNICAST_CAP);
	bits_set(forwarding->info, SI_MULTICAST_CAP, IB_MULTICAST_CAP);
}

/* The caller has put the details of the notice in @mad. */
static void send_trap(struct ib_node *node, unsigned int port, u8 *mad, u8 type, u16 number)
{
	const u8 *info = node->ports[port].info;
	u8 *notice = mad + MAD_DATA;

	if (!node->trap || !bits_get(info, PI_SM_LID) || bits_get(info, PI_STATE) != IB_PORT_ACTIVE)
		return;
	bits_set(mad, MAD_BASE_VERSION, 1);
	bits_set(mad, MAD_CLASS, MAD_SUBNET);
	bits_set(mad, MAD_CLASS_VERSION, 1);
	bits_set(mad, MAD_METHOD, MAD_TRAP);
	bits_set(mad, MAD_TID, ++node->trap_tid);
	bits_set(mad, MAD_ATTRIBUTE, NOTICE_ATTRIBUTE);
	bits_set(notice, NOTICE_GENERIC, 1);
	bits_set(notice, NOTICE_TYPE, type);
	bits_set(notice, NOTICE_PRODUCER, node->forwarding ? 2 : 1);
	bits_set(notice, NOTICE_NUMBER, number);
	bits_set(notice, NOTICE_ISSUER, bits_get(info, PI_LID));
	node->trap_pending = true;
	node->trap(node, port, mad);
}

void ib_switch_report_links(struct ib_node *node)
{
	u8 mad[MAD_SIZE] = { 0 };

	bits_set(mad + MAD_DATA, NOTICE_128_LID, bits_get(node->ports[0].info, PI_LID));
	send_trap(node, 0, mad, NOTICE_URGENT, 128);
}

static void report_change(struct ib_node *node, unsigned int port, bool description)
{
	const u8 *info = node->ports[port].info;
	u8 mad[MAD_SIZE] = { 0 };
	u8 *notice = mad + MAD_DATA;

	bits_set(notice, NOTICE_144_LID, bits_get(info, PI_LID));
	bits_set(notice, NOTICE_144_CAPABILITIES, bits_get(info, PI_CAPABILITIES));
	bits_set(notice, NOTICE_144_OTHER_CHANGE, description);
	bits_set(notice, NOTICE_144_DESCRIPTION, description);
	send_trap(node, port, mad, NOTICE_INFORMATIONAL, 144);
}

void ib_port_set_capabilities(struct ib_node *node, unsigned int port, u32 capabilities)
{
	if (bits_get(node->ports[port].info, PI_CAPABILITIES) == capabilities)
		return;
	bits_set(node->ports[port].info, PI_CAPABILITIES, capabilities);
	report_change(node, port, false);
}

void ib_adapter_describe(struct ib_node *node, const u8 *description)
{
	memcpy(node->description, description, sizeof(node->description));
	for (unsigned int port = 1; port <= node->port_count; port++)
		report_change(node, port, true);
}

static void set_link_state(struct ib_node *node, unsigned int port, u8 state, u8 physical)
{
	u8 *info = node->ports[port].info;

	bits_set(info, PI_STATE, state);
	if (bits_get(info, PI_PHYSICAL) != IB_DISABLED)
		bits_set(info, PI_PHYSICAL, physical);
	if (node->forwarding)
		bits_set(node->forwarding->info, SI_PORT_STATE_CHANGE, 1);
}

void ib_port_link_up(struct ib_node *node, unsigned int port, u8 speed, u8 width)
{
	bits_set(node->ports[port].info, PI_SPEED_ACTIVE, speed);
	bits_set(node->ports[port].info, PI_WIDTH_ACTIVE, width_code(width));
	set_link_state(node, port, IB_PORT_INIT, IB_LINK_UP);
}

void ib_port_link_down(struct ib_node *node, unsigned int port)
{
	if (bits_get(node->ports[port].info, PI_STATE) == IB_PORT_DOWN)
		return;
	node->ports[port].counters[IB_LINK_DOWNED]++;
	set_link_state(node, port, IB_PORT_DOWN, IB_POLLING);
}

u8 ib_port_speed(const struct ib_port *port)
{
	u8 enabled = bits_get(port->info, PI_SPEED_ENABLED);

	return enabled & 4 ? 4 : enabled & 2 ? 2 : 1;
}

u8 ib_port_width(const struct ib_port *port)
{
	u8 enabled = bits_get(port->info, PI_WIDTH_ENABLED);

	return enabled & width_code(12) ? 12 : enabled & width_code(4) ? 4 : 1;
}

bool ib_port_has_lid(const struct ib_port *port, u16 lid)
{
	return lid && !((lid ^ bits_get(port->info, PI_LID)) >> bits_get(port->info, PI_LMC));
}

u8 ib_port_vl(const struct ib_port *port, unsigned int input, u8 sl)
{
	return bits_get(port->sl_to_vl[input], BITS(sl * 4, 4));
}

void ib_port_count(struct ib_port *port, bool received, const u8 *packet, size_t len)
{
	bool multicast = ib_lid_is_multicast(bits_get(packet, LRH_DLID));

	/* Each receive counter follows its transmit counter. */
	port->counters[IB_TRANSMIT_DWORDS + received] += len / 4;
	port->counters[IB_TRANSMIT_PACKETS + received]++;
	port->counters[(multicast ? IB_TRANSMIT_MULTICAST : IB_TRANSMIT_UNICAST) + received]++;
}

void ib_port_violation(struct ib_port *port, unsigned int counter)
{
	bits_set_saturated(port->info, counter, bits_get(port->info, counter) + 1);
}

enum mad_status mad_table(const struct mad_request *request, void *table, size_t size)
{
	if (request->set)
		memcpy(table, request->data, size);
	memset(request->data, 0, SMP_DATA_SIZE);
	memcpy(request->data, table, size);
	return MAD_OK;
}

static enum mad_status dispatch(const struct mad_request *request, const u8 *mad)
{
	u8 version = bits_get(mad, MAD_CLASS_VERSION);

	if (bits_get(mad, MAD_BASE_VERSION) != 1)
		return MAD_BAD_VERSION;
	if (!request->set && bits_get(mad, MAD_METHOD) != MAD_GET)
		return MAD_BAD_METHOD;
	switch (bits_get(mad, MAD_CLASS)) {
	case MAD_SUBNET:
	case MAD_SUBNET_DIRECTED:
		return version == 1 ? subnet_agent(request) : MAD_BAD_VERSION;
	case MAD_PERFORMANCE:
		return version == 1 ? performance_agent(request) : MAD_BAD_VERSION;
	case MAD_CONGESTION:
		return version == 2 ? congestion_agent(request) : MAD_BAD_VERSION;
	}
	return MAD_BAD_ATTRIBUTE;
}

bool ib_agent_process(struct ib_node *node, unsigned int port, u8 *mad, bool check_mkey)
{
	struct ib_port *own = &node->ports[node->forwarding ? 0 : port];
	u8 class = bits_get(mad, MAD_CLASS), method = bits_get(mad, MAD_METHOD);
	u8 protection = bits_get(own->info, PI_MKEY_PROTECT);
	u64 mkey = bits_get(own->info, PI_MKEY);
	struct mad_request request = {
		.node = node,
		.port = port,
		.set = method == MAD_SET,
		.attribute = bits_get(mad, MAD_ATTRIBUTE),
		.modifier = bits_get(mad, MAD_MODIFIER),
		.data = mad + MAD_DATA,
	};
	bool stranger = check_mkey && (class == MAD_SUBNET || class == MAD_SUBNET_DIRECTED) &&
			mkey && mkey != bits_get(mad, MAD_KEY);

	if (method == MAD_TRAP_REPRESS && bits_get(mad, MAD_TID) == node->trap_tid)
		node->trap_pending = false;
	if (method == MAD_TRAP || method == MAD_TRAP_REPRESS || method & 0x80)
		return false;
	if (stranger && (request.set || protection >= 2)) {
		ib_port_violation(own, PI_MKEY_VIOLATIONS);
		return false;
	}
	bits_set(mad, MAD_STATUS, dispatch(&request, mad));
	bits_set(mad, MAD_METHOD, MAD_GET_RESPONSE);
	if (stranger && protection && request.attribute == SMP_PORT_INFO)
		bits_set(request.data, PI_MKEY, 0);
	return true;
}

static struct ib_packet mad_packet(const u8 *mad, u16 dlid, u16 slid)
{
	return (struct ib_packet){
		.route = { .vl = IB_SMP_VL, .dlid = dlid, .slid = slid },
		.opcode = IB_UD | IB_SEND_ONLY,
		.pkey = IB_DEFAULT_PKEY,
		.payload = mad,
		.length = MAD_SIZE,
	};
}

size_t ib_mad_packet(const u8 *mad, u16 dlid, u16 slid, u8 *out)
{
	struct ib_packet packet = mad_packet(mad, dlid, slid);

	return ib_packet_build(&packet, out);
}

size_t ib_agent_answer(struct ib_node *node, unsigned int port, const struct ib_packet *request,
		       u8 *out)
{
	struct ib_packet reply;
	u8 mad[MAD_SIZE];
	bool directed;

	if (request->length != MAD_SIZE || request->dest_qp > 1)
		return 0;
	memcpy(mad, request->payload, MAD_SIZE);
	directed = bits_get(mad, MAD_CLASS) == MAD_SUBNET_DIRECTED;
	if ((directed || bits_get(mad, MAD_CLASS) == MAD_SUBNET) == request->dest_qp ||
	    !ib_agent_process(node, port, mad, true))
		return 0;

	reply = mad_packet(mad, request->route.slid, request->route.dlid);
	reply.dest_qp = request->source_qp;
	if (directed) {
		bits_set(mad, MAD_RETURNING, 1);
		mad[MAD_RETURN_PATH + bits_get(mad, MAD_HOP_COUNT) % SMP_DATA_SIZE] = port;
		reply.route.dlid = IB_PERMISSIVE_LID;
		reply.route.slid = IB_PERMISSIVE_LID;
	} else if (request->dest_qp) {
		reply.route.vl = 0;
		reply.route.sl = request->route.sl;
		reply.source_qp = 1;
		reply.qkey = IB_GSI_QKEY;
	}
	return ib_packet_build(&reply, out);
}
