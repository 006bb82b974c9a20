// SPDX-License-Identifier: GPL-2.0-only
/*
 * Doorbells that take time to reach the card. While stock restarts a port its
 * interrupt handler arms the CQ again at once, and if the model answered at
 * once too, the handler would never end.
 */
#include <string.h>

#include "rig.h"

#define LATENCY_NS	5000
#define DOORBELL_BAR	2

struct write {
	uint64_t offset, value;
	unsigned int size;
};

void bus_flush(struct rig *rig)
{
	struct write *write;

	rig->bus.arrival = MT25408_NEVER;
	while ((write = g_queue_pop_head(&rig->bus.posted))) {
		model->bar_write(rig->card, DOORBELL_BAR, write->offset, write->value, write->size);
		g_free(write);
	}
}

void bus_write(struct rig *rig, int bar, uint64_t offset, uint64_t value, unsigned int size)
{
	struct write write = { offset, value, size };

	if (!rig->bus.slow || bar != DOORBELL_BAR) {
		bus_flush(rig);
		model->bar_write(rig->card, bar, offset, value, size);
		return;
	}
	g_queue_push_tail(&rig->bus.posted, g_memdup2(&write, sizeof(write)));
	if (rig->bus.arrival == MT25408_NEVER) {
		rig->bus.arrival = rig_now(rig) + LATENCY_NS;
		rig_set_timer(rig);
	}
}

bool bus_command(struct rig *rig, const char *line)
{
	if (strcmp(line, "bus slow") && strcmp(line, "bus instant"))
		return false;
	rig->bus.slow = !strcmp(line, "bus slow");
	return true;
}
