// SPDX-License-Identifier: GPL-2.0-only
#include <net/if.h>
#include <stdio.h>

#include "card.h"

#define MELLANOX	0x15b3

const char *const link_names[] = {
	[LINK_DOWN] = "down",
	[LINK_DISABLED] = "disabled",
	[LINK_INITIALIZING] = "initializing",
	[LINK_ACTIVE] = "active",
};

static bool is_our_chip(int device)
{
	static const int ids[] = {
		0x6340, 0x634a, 0x6354, 0x6368, 0x6372, 0x6732, 0x673c,
		0x6746, 0x6750, 0x675a, 0x6764, 0x676e, RECOVERY_ID,
	};

	for (int i = 0; i < G_N_ELEMENTS(ids); i++)
		if (ids[i] == device)
			return true;
	return false;
}

/* IPoIB's child interfaces have the same parent and port, but link to another. */
static void find_netdev(struct card_port *port)
{
	char **folder = paths_matching(format("%s/net/*", port->card->folder));

	for (; *folder; folder++) {
		if (attribute_number(*folder, "dev_port") != port->number - 1 ||
		    attribute(*folder, "parent"))
			continue;
		port->netdev_folder = *folder;
		port->netdev = g_path_get_basename(*folder);
	}
}

static void read_ports(struct card *card)
{
	for (int number = 1; number <= MAX_PORTS; number++) {
		char *setting = attribute(card->folder, format("mlx4_port%d", number));
		struct card_port *port = &card->ports[number - 1];

		if (!setting)
			return;
		card->port_count = number;
		port->card = card;
		port->number = number;
		port->type = strstr(setting, "eth") ? "eth" : "ib";
		port->wanted = g_str_has_prefix(setting, "auto") ? "auto" : port->type;
		if (card->rdma)
			port->rdma_folder = format("%s/ports/%d", card->rdma_folder, number);
		find_netdev(port);
	}
}

static struct card *read_card(const char *folder)
{
	char *driver = g_file_read_link(format("%s/driver", folder), NULL);
	char *override = attribute(folder, "driver_override");
	struct card *card = g_new0(struct card, 1);

	card->folder = folder;
	card->address = g_path_get_basename(folder);
	card->device = attribute_number(folder, "device");
	card->revision = attribute_number(folder, "revision");
	card->driver = driver ? g_path_get_basename(driver) : NULL;
	card->override = override && !is(override, "(null)") ? override : "";
	card->rdma_folder = *paths_matching(format("%s/infiniband/*", folder));
	card->rdma = card->rdma_folder ? g_path_get_basename(card->rdma_folder) : NULL;
	read_ports(card);
	return card;
}

struct card **all_cards(void)
{
	GPtrArray *cards = g_ptr_array_new();

	for (char **folder = paths_matching("/sys/bus/pci/devices/*"); *folder; folder++)
		if (attribute_number(*folder, "vendor") == MELLANOX &&
		    is_our_chip(attribute_number(*folder, "device")))
			g_ptr_array_add(cards, read_card(*folder));
	g_ptr_array_add(cards, NULL);
	return (struct card **)g_ptr_array_free(cards, FALSE);
}

const char *pci_address(const char *text)
{
	unsigned int domain = 0, bus, slot, function;

	if (!g_regex_match_simple("^([[:xdigit:]]{1,8}:)?[[:xdigit:]]{1,2}:[01]?[[:xdigit:]]\\.[0-7]$",
				  text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
		return NULL;
	if (sscanf(text, "%x:%x:%x.%x", &domain, &bus, &slot, &function) != 4) {
		domain = 0;
		sscanf(text, "%x:%x.%x", &bus, &slot, &function);
	}
	return format("%04x:%02x:%02x.%x", domain, bus, slot, function);
}

struct card *find_card(const char *name)
{
	/* devlink puts the bus in front. */
	const char *address = pci_address(name + (g_str_has_prefix(name, "pci/") ? 4 : 0));

	for (struct card **card = all_cards(); *card; card++) {
		if (is((*card)->address, address) || is((*card)->rdma, name))
			return *card;
		for (struct card_port *port = (*card)->ports; port->card; port++)
			if (is(port->netdev, name))
				return *card;
	}
	return NULL;
}

struct card **cards_named(const char *name)
{
	struct card **cards = name ? g_new0(struct card *, 2) : all_cards();

	if (name)
		*cards = find_card(name);
	if (name && !*cards)
		die("no ConnectX-2 is called '%s'; 'cx2ctl status' lists the names", name);
	if (!*cards)
		die("this host has no ConnectX-2");
	return cards;
}

struct card *one_card(const char *name)
{
	struct card **cards = cards_named(name);

	if (cards[1])
		die("this host has several cards; name one, such as %s", cards[0]->address);
	return *cards;
}

void need_our_driver(const struct card *card)
{
	if (!is(card->driver, OUR_DRIVER))
		die("%s has %s, and this needs " OUR_DRIVER "; see 'cx2ctl doctor'",
		    card->address, card->driver ?: "no driver");
}

const char *card_pcie_link(const struct card *card, const char *which)
{
	const char *speed = attribute(card->folder, format("%s_link_speed", which));
	int width = attribute_number(card->folder, format("%s_link_width", which));

	if (!speed || width <= 0)
		return NULL;
	return format("x%d at %g GT/s", width, g_ascii_strtod(speed, NULL));
}

enum link port_link(const struct card_port *port)
{
	enum { IB_INIT = 2, IB_ACTIVE = 4 };
	int state;

	if (is(port->type, "eth") && port->netdev) {
		if (!(attribute_number(port->netdev_folder, "flags") & IFF_UP))
			return LINK_DISABLED;
		return attribute_number(port->netdev_folder, "carrier") == 1 ?
		       LINK_ACTIVE : LINK_DOWN;
	}

	state = attribute_number(port->rdma_folder, "state");
	if (state >= IB_ACTIVE)
		return LINK_ACTIVE;
	return state >= IB_INIT ? LINK_INITIALIZING : LINK_DOWN;
}

char *port_rate(const struct card_port *port)
{
	int64_t speed;

	if (port_link(port) < LINK_INITIALIZING)
		return NULL;
	if (is(port->type, "ib"))
		return attribute(port->rdma_folder, "rate");

	speed = attribute_number(port->netdev_folder, "speed");
	return speed > 0 ? format("%g Gb/sec", speed / 1000.0) : NULL;
}

const char *port_sensed(const struct card_port *port)
{
	return attribute(port->card->folder, format("mlx4_port%d_sensed", port->number)) ?:
	       port_link(port) >= LINK_INITIALIZING ? port->type : "unknown";
}
