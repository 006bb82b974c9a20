/* SPDX-License-Identifier: GPL-2.0-only */
/* Devices, ports and cables: the one shape of a plan and of a scan. */
#ifndef FABRIC_FABRIC_H
#define FABRIC_FABRIC_H

#include <inttypes.h>

#include "model.h"

#define GUID_FORMAT "0x%016" PRIx64

enum matched_by { BY_NOTHING, BY_GUID, BY_NAME, BY_NEIGHBOURS, BY_COUNT };

/* A switch, or one adapter of a host. */
struct device {
	struct device *next;
	int index;
	const char *name;
	const char *key;		/* the name, folded */
	const char *adapter;		/* such as "mlx4_0"; NULL if there is none to tell */
	uint64_t guid;
	bool is_switch;
	enum network network;
	int slots;
	struct end **ends;		/* by port number, below @slots */

	/* In a plan */
	struct device *host;		/* the first device of this name */
	struct device *sibling;		/* the next one */
	const struct record *record;	/* the first cable that names it */
	const struct legend *legend;
	const struct model *model;
	const char *rack, *u;

	/* In a scan */
	const char *description;
	int port_count;

	/* Once the two are matched */
	struct device *match;
	enum matched_by matched_by;
	bool ambiguous;
};

struct end {
	struct cable *cable;
	struct device *device;
	int port;
};

struct cable {
	struct cable *next;
	struct end end[2];		/* in a plan: source, destination */
	struct rate rate;
	const struct record *record;	/* NULL in a scan */
	bool explained;			/* the comparison has dealt with it */
};

struct fabric {
	struct device *devices, *last_device;
	struct cable *cables, *last_cable;
	int device_count, cable_count;
};

struct device *fabric_add_device(struct fabric *fabric, const char *name, bool is_switch);

/* Both ports must be free, and differ. */
struct cable *fabric_connect(struct fabric *fabric, struct end from, struct end to);

static inline struct end *device_end(const struct device *device, int port)
{
	return device && port < device->slots ? device->ends[port] : NULL;
}

static inline struct end *peer(const struct end *end)
{
	return end ? &end->cable->end[end == end->cable->end] : NULL;
}

/* Walk the cabled ports of a device, or of all the adapters of a planned host. */
struct end *first_end(const struct device *device);
struct end *next_end(const struct end *end);
struct end *first_host_end(const struct device *host);
struct end *next_host_end(const struct end *end);

enum network cable_network(const struct cable *cable);
bool port_has(const struct end *end, unsigned char flag);
bool is_midplane(const struct cable *cable);

/* Counts from 0 for mlx4_0 and for HCA-1 alike; -1 if the name doesn't say. */
int adapter_index(const char *adapter);

/* The folded name without its DNS domain. */
const char *short_name(const struct device *device);

/* For messages. A scanned device goes by its name in the plan, if it has one. */
const char *device_text(const struct device *device);
const char *end_text(const struct end *end);
const char *place_text(const struct device *device);

#endif
