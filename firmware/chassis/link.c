// SPDX-License-Identifier: GPL-2.0-only
/* A packet's way across one link. */
#include "chassis.h"

/* Only a forwarding loop gets this far. */
#define MAX_HOPS	130

static bool lose(struct loss *loss)
{
	if (loss->skip) {
		loss->skip--;
		return false;
	}
	if (loss->next) {
		loss->next--;
		return true;
	}
	if (loss->every)
		return !(++loss->seen % loss->every);
	return loss->random && g_rand_double_range(loss->random, 0, 100) < loss->percent;
}

/* Management packets are spared, so that a lossy link stays in its subnet. */
static bool is_smp(const struct port *from, const u8 *packet)
{
	return from->kind == WIRE_IB && bits_get(packet, LRH_VL) == IB_SMP_VL;
}

void port_send(struct port *from, const u8 *packet, size_t len)
{
	struct port *to = from->peer;
	static unsigned int hops;
	static bool looping;

	if (!from->up || len < MIN_PACKET)
		return;
	/* One packet that floods a loop would multiply without end, so all its copies stop. */
	looping = hops && (looping || hops == MAX_HOPS);
	capture_packet(from, packet, len);
	if (looping || (!is_smp(from, packet) && lose(&from->loss))) {
		from->dropped++;
		return;
	}
	from->sent++;
	to->received++;
	capture_packet(to, packet, len);

	hops++;
	if (to->connection)
		connection_send(to->connection, (struct wire_header){ WIRE_PACKET }, packet, len);
	else if (to->node && to->kind == WIRE_IB)
		infiniband_receive(to, packet, len);
	else if (to->node)
		ethernet_receive(to, packet, len);
	hops--;
}
