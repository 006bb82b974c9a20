// SPDX-License-Identifier: GPL-2.0-only
#include "scan.h"

struct scan *scan_new(void)
{
	struct scan *scan = g_new0(struct scan, 1);

	scan->by_node_guid = g_hash_table_new(g_int64_hash, g_int64_equal);
	scan->by_port_guid = g_hash_table_new(g_int64_hash, g_int64_equal);
	return scan;
}

struct device *scan_find(const struct scan *scan, uint64_t guid)
{
	return g_hash_table_lookup(scan->by_node_guid, &guid) ?:
	       g_hash_table_lookup(scan->by_port_guid, &guid);
}

bool has_node_guid(const struct scan *scan, const struct device *device)
{
	return g_hash_table_contains(scan->by_node_guid, &device->guid);
}

bool has_own_name(const struct device *device)
{
	return *device->key && !g_str_has_prefix(device->key, "localhost") &&
	       (device->adapter || !strchr(device->key, ' '));
}

/* Hosts announce "node1 mlx4_0" or "node1 HCA-1", managed switches "MF0;leaf1:IS5030/U1". */
static struct device *add_device(struct scan *scan, const struct sighting *seen)
{
	const char *description = text_clean(seen->description, strlen(seen->description));
	const char *space = strchr(description, ' '), *colon = strrchr(description, ':');
	const char *name = description, *adapter = NULL;
	struct device *device;

	if (seen->is_switch && colon && g_str_has_prefix(description, "MF0;")) {
		name = text_clean(description + 4, colon - description - 4);
	} else if (!seen->is_switch && space && !strchr(space + 1, ' ') &&
		   g_ascii_isalpha(space[1]) && strpbrk(space, "0123456789")) {
		name = text_clean(description, space - description);
		adapter = space + 1;
	}
	device = fabric_add_device(&scan->fabric, name, seen->is_switch);
	device->description = description;
	device->adapter = adapter;
	return device;
}

static void index_guid(GHashTable *table, uint64_t guid, struct device *device)
{
	if (guid && !g_hash_table_contains(table, &guid))
		g_hash_table_insert(table, g_memdup2(&guid, sizeof(guid)), device);
}

static struct device *find_device(const struct scan *scan, const struct sighting *seen,
				  uint64_t first_port)
{
	struct device *device = g_hash_table_lookup(scan->by_node_guid, &seen->node_guid);

	if (device || seen->is_switch)
		return device;
	device = g_hash_table_lookup(scan->by_port_guid, &first_port);
	if (device && seen->node_guid && has_node_guid(scan, device))
		return NULL;
	return device;
}

/* The end has no device if its GUID belongs to another. */
static struct end add_end(struct scan *scan, const struct sighting *seen)
{
	/* A list of ports has no node GUIDs, but an adapter's port GUIDs are consecutive. */
	uint64_t first_port = seen->port_guid ? seen->port_guid - (seen->port - 1) : 0;
	struct device *device = find_device(scan, seen, first_port) ?: add_device(scan, seen);
	uint64_t guid = seen->node_guid ?: device->guid ?: seen->port_guid;
	const struct device *owner = scan_find(scan, guid);

	if (device->is_switch != seen->is_switch ||
	    (owner && owner != device && (!seen->node_guid || owner->guid == guid)))
		return (struct end){};
	device->guid = guid;
	device->port_count = MAX(device->port_count, MAX(seen->port_count, seen->port));
	index_guid(scan->by_node_guid, seen->node_guid, device);
	if (!seen->is_switch) {
		index_guid(scan->by_port_guid, seen->port_guid, device);
		index_guid(scan->by_port_guid, first_port, device);
	}
	return (struct end){ NULL, device, seen->port };
}

/* A switch's SHARP engine poses as an adapter on an extra port. */
static bool is_virtual(const struct sighting *seen)
{
	return !seen->is_switch && strstr(seen->description, "Aggregation Node");
}

const char *scan_add_link(struct scan *scan, const struct sighting *from,
			  const struct sighting *to, struct rate rate)
{
	struct end ends[2];

	if (is_virtual(from) || is_virtual(to))
		return NULL;
	ends[0] = add_end(scan, from);
	ends[1] = add_end(scan, to);
	if (!ends[0].device || !ends[1].device)
		return "one end of a link has the GUID of another device";
	if (ends[0].device == ends[1].device && from->port == to->port)
		return NULL;	/* a loopback plug is no cable */

	for (int i = 0; i < 2; i++) {
		struct end *known = peer(device_end(ends[i].device, ends[i].port));

		if (!known)
			continue;
		if (known->device != ends[!i].device || known->port != ends[!i].port)
			return text("%s leads to %s, but earlier to %s; were cables moved between scans, or do two devices share a GUID?",
				    end_text(&ends[i]), end_text(&ends[!i]), end_text(known));
		known->cable->rate = rate_min(known->cable->rate, rate);
		return NULL;
	}
	fabric_connect(&scan->fabric, ends[0], ends[1])->rate = rate;
	return NULL;
}
