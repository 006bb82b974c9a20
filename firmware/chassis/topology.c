// SPDX-License-Identifier: GPL-2.0-only
/* Nodes, ports and cables, and the links that come of them. */
#include <string.h>

#include "chassis.h"

static const struct rate unlimited = { SPEED_QDR, WIDTH_MAX };

struct node *node_add(const char *name, enum wire_kind kind, bool is_switch,
		      unsigned int port_count, struct rate best)
{
	struct node *node = g_new(struct node, 1);

	*node = (struct node){
		.name = g_strdup(name),
		.kind = kind,
		.is_switch = is_switch,
		.port_count = port_count,
		.ports = g_new(struct port, port_count + 1),
	};
	for (unsigned int i = 0; i <= port_count; i++)
		node->ports[i] = (struct port){
			.name = g_strdup_printf("%s/%u", name, i),
			.node = node,
			.number = i,
			.kind = kind,
			.best = best,
			.limit = unlimited,
		};
	if (kind == WIRE_IB)
		infiniband_init(node, best);
	else
		ethernet_init(node);
	g_tree_insert(chassis.nodes, node->name, node);
	return node;
}

void node_remove(const char *name)
{
	struct node *node = g_tree_lookup(chassis.nodes, name);

	if (!node)
		return;
	for (unsigned int i = 1; i <= node->port_count; i++)
		port_uncable(&node->ports[i]);
	g_tree_remove(chassis.nodes, name);
	links_update();

	for (struct port *port = node->ports; port <= node->ports + node->port_count; port++) {
		capture_stop(port);
		g_clear_handle_id(&port->flap_timer, g_source_remove);
		g_clear_pointer(&port->loss.random, g_rand_free);
		g_free(port->name);
	}
	g_clear_handle_id(&node->trap_timer, g_source_remove);
	g_clear_pointer(&node->stations, g_hash_table_destroy);
	g_free(node->ib.ports);
	g_free(node->ib.forwarding);
	g_free(node->ports);
	g_free(node->name);
	g_free(node);
}

static struct port *node_port(const char *name, guint64 number)
{
	struct node *node = g_tree_lookup(chassis.nodes, name);

	return node && number && number <= node->port_count ? &node->ports[number] : NULL;
}

struct port *port_add(const char *name)
{
	struct port *port = g_new(struct port, 1);

	*port = (struct port){ .name = g_strdup(name), .limit = unlimited };
	g_tree_insert(chassis.cards, port->name, port);
	return port;
}

static struct port *card_port(const char *name)
{
	struct port *port;
	char *bay;

	if (!g_regex_match_simple("^[1-9][0-9]{0,2}[BC][12]$", name, 0, 0))
		return NULL;
	port = port_add(name);
	port->number = g_ascii_strtoull(name, &bay, 10);
	g_strlcpy(port->bay, bay, sizeof(port->bay));
	return port;
}

struct port *port_find(const char *name)
{
	const char *slash = strrchr(name, '/');
	struct port *port = g_tree_lookup(chassis.cards, name);
	guint64 number;
	char *owner;

	if (port || !slash)
		return port ?: card_port(name);
	if (!g_ascii_string_to_unsigned(slash + 1, 10, 1, G_MAXUINT, &number, NULL))
		return NULL;
	owner = g_strndup(name, slash - name);
	port = node_port(owner, number);
	g_free(owner);
	return port;
}

void port_uncable(struct port *port)
{
	if (port->cable)
		port->cable->cable = NULL;
	port->cable = NULL;
}

static void each_port(void (*fn)(struct port *port))
{
	GTreeNode *it;

	for (it = g_tree_node_first(chassis.nodes); it; it = g_tree_node_next(it)) {
		struct node *node = g_tree_node_value(it);

		for (unsigned int i = 1; i <= node->port_count; i++)
			fn(&node->ports[i]);
	}
	for (it = g_tree_node_first(chassis.cards); it; it = g_tree_node_next(it))
		fn(g_tree_node_value(it));
}

static void follow_cable(struct port *port)
{
	port->peer = port->cable;
}

/* Slot n is port n of the switch in the bay. */
static void follow_midplane(struct port *port)
{
	struct port *inner = port->bay[0] && port->number <= BLADE_SLOTS ?
			     node_port(port->bay, port->number) : NULL;

	if (inner && !port->cable && !inner->cable) {
		port->peer = inner;
		inner->peer = port;
	}
}

static const struct ib_port *agent_of(const struct port *port)
{
	return port->node && port->kind == WIRE_IB ? &port->node->ib.ports[port->number] : NULL;
}

static struct rate slower(struct rate a, struct rate b)
{
	return (struct rate){ MIN(a.speed, b.speed), MIN(a.width, b.width) };
}

/* What the far end of the link is offering. */
static struct wire_header signal_at(const struct port *port)
{
	const struct port *peer = port->peer;
	const struct ib_port *agent = peer ? agent_of(peer) : NULL;
	struct rate rate;

	if (!peer || !peer->kind || port->pulled || peer->pulled ||
	    (agent && bits_get(agent->info, PI_PHYSICAL) == IB_DISABLED))
		return (struct wire_header){ WIRE_LINK, WIRE_NONE };
	rate = agent ? (struct rate){ ib_port_speed(agent), ib_port_width(agent) } : peer->best;
	rate = slower(rate, slower(port->limit, peer->limit));
	return (struct wire_header){ WIRE_LINK, peer->kind, rate.speed, rate.width };
}

static void update_link(struct port *port)
{
	struct wire_header in = signal_at(port), out = port->peer ? signal_at(port->peer) : in;
	bool up = in.kind && in.kind == out.kind;

	if (port->connection && memcmp(&in, &port->told, sizeof(in))) {
		port->told = in;
		connection_send(port->connection, in, "", 0);
	}
	if (up == port->up)
		return;
	port->up = up;
	port->rate = slower((struct rate){ in.speed, in.width },
			    (struct rate){ out.speed, out.width });
	if (agent_of(port))
		infiniband_link_changed(port);
	else if (port->node)
		ethernet_link_changed(port);
}

void links_update(void)
{
	each_port(follow_cable);
	each_port(follow_midplane);
	each_port(update_link);
}

void link_retrain(struct port *port)
{
	bool pulled = port->pulled;

	port->pulled = true;
	links_update();
	port->pulled = pulled;
	links_update();
}

static const char *first_switch(const struct node *node, GHashTable *seen)
{
	const char *first = node->name;

	g_hash_table_add(seen, (void *)node);
	for (unsigned int i = 1; i <= node->port_count; i++) {
		const struct node *next = node->ports[i].up ? node->ports[i].peer->node : NULL;
		const char *name;

		if (!next || !next->is_switch || g_hash_table_contains(seen, next))
			continue;
		name = first_switch(next, seen);
		first = strcmp(name, first) < 0 ? name : first;
	}
	return first;
}

const char *port_subnet(const struct port *port)
{
	const struct node *node = port->node && port->node->is_switch ? port->node :
				  port->peer ? port->peer->node : NULL;
	GHashTable *seen;
	const char *name;

	if (!node || node->kind != WIRE_IB)
		return NULL;
	seen = g_hash_table_new(NULL, NULL);
	name = first_switch(node, seen);
	g_hash_table_destroy(seen);
	return name;
}
