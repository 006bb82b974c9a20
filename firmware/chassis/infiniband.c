// SPDX-License-Identifier: GPL-2.0-only
/* An InfiniBand switch, and the stand-in adapter that has only its agents. */
#include <string.h>

#include "chassis.h"

#define SWITCH_GUIDS		0x0002c90200500000
#define ADAPTER_GUIDS		0x0002c90300600000
#define INFINISCALE_III		0xb924
#define INFINISCALE_IV		0xbd36
#define CONNECTX_2		0x673c

#define TRAP_DELAY_MS		20
#define TRAP_REPEAT_MS		1000
#define TRAP_TRIES		10
#define NO_ROUTE		0xff
/* All the headers and CRCs that a packet may have. */
#define MAX_OVERHEAD		126

static void route(struct node *node, unsigned int in, const u8 *packet, size_t len);

static struct node *node_of(struct ib_node *ib)
{
	return (struct node *)((char *)ib - offsetof(struct node, ib));
}

static void retrain(struct ib_node *ib, unsigned int number)
{
	link_retrain(&node_of(ib)->ports[number]);
}

static void send_trap(struct ib_node *ib, unsigned int number, const u8 *mad)
{
	const u8 *info = ib->ports[number].info;
	u8 packet[IB_MAX_PACKET];

	route(node_of(ib), 0, packet,
	      ib_mad_packet(mad, bits_get(info, PI_SM_LID), bits_get(info, PI_LID), packet));
}

void infiniband_init(struct node *node, struct rate best)
{
	u64 guids = node->is_switch ? SWITCH_GUIDS : ADAPTER_GUIDS;

	node->ib = (struct ib_node){
		.guid = guids + 16 * ++chassis.nodes_made,
		.device_id = !node->is_switch ? CONNECTX_2 :
			     best.speed == SPEED_QDR ? INFINISCALE_IV : INFINISCALE_III,
		.revision = node->is_switch ? 0xa1 : 0xb0,
		.speed = best.speed,
		.width = best.width,
		.extended_counters = true,
		.port_count = node->port_count,
		.ports = g_new0(struct ib_port, node->port_count + 1),
		.forwarding = node->is_switch ? g_new0(struct ib_forwarding, 1) : NULL,
		.retrain = retrain,
		.trap = node->is_switch ? send_trap : NULL,
	};
	g_strlcpy(node->ib.description, node->name, sizeof(node->ib.description));
	ib_node_init(&node->ib);
}

/* The trap is repeated until the subnet manager represses it. */
static gboolean report_links(void *data)
{
	struct node *node = data;

	node->trap_timer = 0;
	if (node->trap_tries && !node->ib.trap_pending)
		return G_SOURCE_REMOVE;
	ib_switch_report_links(&node->ib);
	if (++node->trap_tries < TRAP_TRIES)
		node->trap_timer = g_timeout_add(TRAP_REPEAT_MS, report_links, node);
	return G_SOURCE_REMOVE;
}

void infiniband_link_changed(struct port *port)
{
	struct node *node = port->node;

	if (port->up)
		ib_port_link_up(&node->ib, port->number, port->rate.speed, port->rate.width);
	else
		ib_port_link_down(&node->ib, port->number);
	if (!node->is_switch)
		return;
	g_clear_handle_id(&node->trap_timer, g_source_remove);
	node->trap_tries = 0;
	node->trap_timer = g_timeout_add(TRAP_DELAY_MS, report_links, node);
}

static void transmit(struct node *node, unsigned int in, unsigned int out, const u8 *packet,
		     size_t len)
{
	struct ib_port *agent = &node->ib.ports[out];
	bool smp = bits_get(packet, LRH_VL) == IB_SMP_VL;
	u8 vl = smp ? IB_SMP_VL : ib_port_vl(agent, in, bits_get(packet, LRH_SL));
	u8 copy[IB_MAX_PACKET];

	if (bits_get(agent->info, PI_STATE) < (smp ? IB_PORT_INIT : IB_PORT_ACTIVE) ||
	    (!smp && vl == IB_SMP_VL) ||
	    len > (128u << bits_get(agent->info, PI_NEIGHBOUR_MTU)) + MAX_OVERHEAD) {
		agent->counters[IB_TRANSMIT_DISCARDS]++;
		return;
	}
	if (vl != bits_get(packet, LRH_VL)) {
		packet = memcpy(copy, packet, len);
		bits_set(copy, LRH_VL, vl);
		ib_append_vcrc(copy, len - IB_VCRC_SIZE);
	}
	ib_port_count(agent, false, packet, len);
	port_send(&node->ports[out], packet, len);
}

/* Moves a directed-route SMP one hop on. False if its path ends here. */
static bool relay_directed(struct node *node, unsigned int in, struct ib_packet *smp)
{
	u8 mad[MAD_SIZE], packet[IB_MAX_PACKET];
	unsigned int hop, count, out;

	memcpy(mad, smp->payload, MAD_SIZE);
	hop = bits_get(mad, MAD_HOP_POINTER);
	count = bits_get(mad, MAD_HOP_COUNT);
	if (count >= SMP_DATA_SIZE || hop > count)
		return true;
	if (!bits_get(mad, MAD_RETURNING)) {
		if (hop == count)
			return false;
		mad[MAD_RETURN_PATH + hop] = in;
		out = mad[MAD_INITIAL_PATH + ++hop];
	} else if (hop) {
		out = mad[MAD_RETURN_PATH + --hop];
	} else {
		return true;
	}
	bits_set(mad, MAD_HOP_POINTER, hop);
	/* At hop 0, a path that began by LID goes home the same way. */
	if (!hop)
		route(node, 0, packet,
		      ib_mad_packet(mad, bits_get(mad, MAD_DR_SLID),
				    bits_get(node->ib.ports[0].info, PI_LID), packet));
	else if (out && out <= node->port_count)
		transmit(node, in, out, packet,
			 ib_mad_packet(mad, IB_PERMISSIVE_LID, IB_PERMISSIVE_LID, packet));
	return true;
}

static void manage(struct node *node, unsigned int in, const u8 *buf, size_t len)
{
	u8 reply[IB_MAX_PACKET];
	struct ib_packet packet;

	if (!ib_packet_parse(&packet, buf, len, false) || packet.length != MAD_SIZE)
		return;
	if (node->is_switch && bits_get(packet.payload, MAD_CLASS) == MAD_SUBNET_DIRECTED &&
	    relay_directed(node, in, &packet))
		return;
	len = ib_agent_answer(&node->ib, in, &packet, reply);
	if (!len)
		return;
	if (node->is_switch && bits_get(reply, LRH_DLID) != IB_PERMISSIVE_LID)
		route(node, 0, reply, len);
	else
		transmit(node, 0, in, reply, len);
}

static void replicate(struct node *node, unsigned int in, const u8 *packet, size_t len)
{
	unsigned int group = bits_get(packet, LRH_DLID) - IB_MULTICAST_LID;

	for (unsigned int out = 1; group < IB_MULTICAST_CAP && out <= node->port_count; out++) {
		const u8 *mask = node->ib.forwarding->multicast[out / 16][group];

		if (out != in && bits_get(mask, BITS(0, 16)) & 1 << out % 16)
			transmit(node, in, out, packet, len);
	}
}

static void route(struct node *node, unsigned int in, const u8 *packet, size_t len)
{
	const struct ib_forwarding *tables = node->ib.forwarding;
	u16 dlid = bits_get(packet, LRH_DLID);
	unsigned int out = NO_ROUTE;

	if (ib_lid_is_multicast(dlid)) {
		replicate(node, in, packet, len);
		return;
	}
	if (dlid == IB_PERMISSIVE_LID || ib_port_has_lid(&node->ib.ports[0], dlid))
		out = 0;
	else if (dlid <= bits_get(tables->info, SI_LINEAR_TOP))
		out = tables->unicast[dlid];
	if (out == in || out > node->port_count)
		node->ib.ports[in].counters[IB_RELAY_ERRORS]++;
	else if (out)
		transmit(node, in, out, packet, len);
	else
		manage(node, in, packet, len);
}

void infiniband_receive(struct port *port, const u8 *packet, size_t len)
{
	struct ib_port *agent = &port->node->ib.ports[port->number];
	bool smp = bits_get(packet, LRH_VL) == IB_SMP_VL;

	if (len > IB_MAX_PACKET || len != bits_get(packet, LRH_DWORDS) * 4 + IB_VCRC_SIZE) {
		agent->counters[IB_RECEIVE_ERRORS]++;
		return;
	}
	if (!smp && bits_get(agent->info, PI_STATE) < IB_PORT_ARMED)
		return;
	ib_port_count(agent, true, packet, len);
	if (port->node->is_switch)
		route(port->node, port->number, packet, len);
	else
		manage(port->node, port->number, packet, len);
}
