// SPDX-License-Identifier: GPL-2.0-only
/* A learning Ethernet switch. It carries every VLAN, and leaves tags as they are. */
#include <string.h>

#include "chassis.h"

#define ETH_MIN_FRAME		60
#define ETH_DESTINATION		BITS(0, 48)
#define ETH_SOURCE		BITS(48, 48)
#define ETH_TYPE		BITS(96, 16)
#define ETH_VLAN_ID		BITS(116, 12)
#define VLAN_ETHERTYPE		0x8100
#define GROUP_BIT		(1ull << 40)
/* Pause, LACP, LLDP and the like end at the link. */
#define LINK_LOCAL		0x0180c2000000

void ethernet_init(struct node *node)
{
	node->stations = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static gboolean is_at(void *station, void *port, void *wanted)
{
	return port == wanted;
}

void ethernet_link_changed(struct port *port)
{
	g_hash_table_foreach_remove(port->node->stations, is_at, port);
}

static u64 station(const u8 *frame, unsigned int address)
{
	u64 vlan = bits_get(frame, ETH_TYPE) == VLAN_ETHERTYPE ? bits_get(frame, ETH_VLAN_ID) : 0;

	return vlan << 48 | bits_get(frame, address);
}

void ethernet_receive(struct port *port, const u8 *frame, size_t len)
{
	struct node *node = port->node;
	u8 padded[ETH_MIN_FRAME] = { 0 };
	u64 source, destination;
	struct port *out;

	/* QEMU's own NICs leave padding to the wire. */
	if (len < ETH_MIN_FRAME) {
		frame = memcpy(padded, frame, len);
		len = ETH_MIN_FRAME;
	}
	source = station(frame, ETH_SOURCE);
	destination = station(frame, ETH_DESTINATION);
	if ((bits_get(frame, ETH_DESTINATION) & ~0xfull) == LINK_LOCAL)
		return;
	if (!(source & GROUP_BIT) && g_hash_table_lookup(node->stations, &source) != port)
		g_hash_table_insert(node->stations, g_memdup2(&source, sizeof(source)), port);

	out = g_hash_table_lookup(node->stations, &destination);
	if (out && out != port)
		port_send(out, frame, len);
	for (unsigned int i = 1; !out && i <= node->port_count; i++)
		if (i != port->number)
			port_send(&node->ports[i], frame, len);
}
