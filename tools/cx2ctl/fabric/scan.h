/* SPDX-License-Identifier: GPL-2.0-only */
/* The fabric as it is, merged from live discovery and ibnetdiscover dumps. */
#ifndef FABRIC_SCAN_H
#define FABRIC_SCAN_H

#include "plan.h"

struct scan {
	struct fabric fabric;
	GHashTable *by_node_guid;
	GHashTable *by_port_guid;
};

/* One end of a link, as a scan saw it. Either GUID may be 0. */
struct sighting {
	uint64_t node_guid, port_guid;
	bool is_switch;
	int port, port_count;
	const char *description;
};

struct scan *scan_new(void);
struct device *scan_find(const struct scan *scan, uint64_t guid);
bool has_node_guid(const struct scan *scan, const struct device *device);

/* Returns NULL, or how the link contradicts one that was added before. */
const char *scan_add_link(struct scan *scan, const struct sighting *from,
			  const struct sighting *to, struct rate rate);

/* Whether its owner named the device, and not its maker. */
bool has_own_name(const struct device *device);

bool is_dump(const struct file *file);
void scan_dump(struct scan *scan, const struct file *file);

/* Discovers from each local InfiniBand port, or only from @from ("mlx4_0", "mlx4_0/2"). */
void scan_live(struct scan *scan, const char *from);

/* Fills the empty @plan's tables with the fabric as built. */
void scan_to_tables(const struct scan *scan, struct plan *plan);

void match_devices(struct plan *plan, struct scan *scan);

/* Matches the devices, and reports every difference in the plan's report. */
void compare(struct plan *plan, struct scan *scan);

#endif
