// SPDX-License-Identifier: GPL-2.0-only
#include "fabric.h"
#include "qsnet.h"

struct device *fabric_add_device(struct fabric *fabric, const char *name, bool is_switch)
{
	struct device *device = g_new0(struct device, 1);

	device->index = fabric->device_count++;
	device->name = name;
	device->key = text_fold(name);
	device->is_switch = is_switch;
	device->host = device;
	device->rack = "";
	device->u = "";
	*(fabric->devices ? &fabric->last_device->next : &fabric->devices) = device;
	fabric->last_device = device;
	return device;
}

static void plug(struct end *end)
{
	struct device *device = end->device;

	if (end->port >= device->slots) {
		int slots = 1 << g_bit_storage(end->port);

		device->ends = g_renew(struct end *, device->ends, slots);
		while (device->slots < slots)
			device->ends[device->slots++] = NULL;
	}
	device->ends[end->port] = end;
}

struct cable *fabric_connect(struct fabric *fabric, struct end from, struct end to)
{
	struct cable *cable = g_new0(struct cable, 1);

	if (++fabric->cable_count > MAX_ROWS)
		die("more than the limit of %d cables", MAX_ROWS);
	cable->end[0] = (struct end){ cable, from.device, from.port };
	cable->end[1] = (struct end){ cable, to.device, to.port };
	plug(&cable->end[0]);
	plug(&cable->end[1]);
	*(fabric->cables ? &fabric->last_cable->next : &fabric->cables) = cable;
	fabric->last_cable = cable;
	return cable;
}

static struct end *end_from(const struct device *device, int port)
{
	for (; port < device->slots; port++)
		if (device->ends[port])
			return device->ends[port];
	return NULL;
}

struct end *first_end(const struct device *device)
{
	return end_from(device, 0);
}

struct end *next_end(const struct end *end)
{
	return end_from(end->device, end->port + 1);
}

struct end *first_host_end(const struct device *host)
{
	while (host && !first_end(host))
		host = host->sibling;
	return host ? first_end(host) : NULL;
}

struct end *next_host_end(const struct end *end)
{
	return next_end(end) ?: first_host_end(end->device->sibling);
}

enum network cable_network(const struct cable *cable)
{
	return MAX(cable->end[0].device->network, cable->end[1].device->network);
}

bool port_has(const struct end *end, unsigned char flag)
{
	return end->device->model && end->device->model->ports[end->port] & flag;
}

bool is_midplane(const struct cable *cable)
{
	return port_has(&cable->end[0], PORT_MIDPLANE) || port_has(&cable->end[1], PORT_MIDPLANE);
}

int adapter_index(const char *adapter)
{
	const char *mark = adapter ? strrchr(adapter, '_') : NULL;

	if (mark)
		return text_number(mark + 1);
	if (adapter && !g_ascii_strncasecmp(adapter, "HCA-", 4))
		return MAX(text_number(adapter + 4) - 1, -1);
	return -1;
}

const char *short_name(const struct device *device)
{
	const char *dot = strchr(device->key, '.');

	return dot && g_ascii_isalpha(dot[1]) ? text_clean(device->key, dot - device->key) :
						device->key;
}

const char *device_text(const struct device *device)
{
	if (!device->record && device->match)
		device = device->match;
	if (!device->record)
		return text("\"%s\" (GUID " GUID_FORMAT ")", device->description, device->guid);
	return device->adapter ? text("%s %s", device->name, device->adapter) : device->name;
}

const char *end_text(const struct end *end)
{
	if (qsnet_clock_input(end))
		return text("%s %s", end->device->name, qsnet_clock_input(end));
	return text("%s port %d", device_text(end->device), end->port);
}

const char *place_text(const struct device *device)
{
	const char *rack = device->rack, *u = device->u;

	return text("%s%s%s%s%s", *rack && g_ascii_strncasecmp(rack, "rack", 4) ? "rack " : "",
		    rack, *rack && *u ? ", " : "", *u && g_ascii_toupper(*u) != 'U' ? "U " : "", u);
}
