// SPDX-License-Identifier: GPL-2.0-only
/* The commands of the control socket and of -c. Documentation/switches.md describes them. */
#include <errno.h>

#include "chassis.h"

#define MAX_INJECTED	10000

struct call {
	char **args;
	struct port *port;	/* the first argument, for a command about a port */
};

struct choice {
	const char *word;
	int value;
};

static const struct choice speeds[] = { { "sdr", 1 }, { "ddr", 2 }, { "qdr", 4 }, {} };
static const struct choice widths[] = { { "1x", 1 }, { "4x", 4 }, { "12x", 12 }, {} };
static const char * const kinds[] = { "none", "ib", "eth" };

static const struct bay_switch {
	const char *word, *description;
	enum wire_kind kind;
	unsigned int ports;
	u8 speed;
	bool double_width;
} bay_switches[] = {
	{ "ddr", "M2401G", WIRE_IB, 24, 2 },
	{ "qdr", "M3601Q", WIRE_IB, 32, SPEED_QDR, true },
	{ "eth", "Ethernet", WIRE_ETH, 24, SPEED_QDR },
	{ "empty" },
};

/* From left to right. A double-width switch connects in the right one of a pair. */
static const char * const bays[] = { "B1", "C1", "C2", "B2" };
static const struct bay_switch *installed[G_N_ELEMENTS(bays)];

static json_t *G_GNUC_PRINTF(1, 2) refuse(const char *format, ...)
{
	json_t *answer;
	va_list args;
	char *text;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	answer = json_pack("{sbss}", "ok", false, "error", text);
	g_free(text);
	return answer;
}

static json_t *done(void)
{
	links_update();
	return json_pack("{sb}", "ok", true);
}

static bool is(const char *word, const char *keyword)
{
	return word && !g_ascii_strcasecmp(word, keyword);
}

/* Zero if the word is not among the choices. */
static int choose(const char *word, const struct choice *choice)
{
	while (choice->word && !is(word, choice->word))
		choice++;
	return choice->value;
}

static bool number(const char *word, u64 min, u64 max, u64 *value)
{
	return word && g_ascii_string_to_unsigned(word, 10, min, max, value, NULL);
}

static int bay_index(const char *name)
{
	int i = G_N_ELEMENTS(bays);

	while (i-- && !is(name, bays[i]))
		;
	return i;
}

static void empty_bay(int bay)
{
	node_remove(bays[bay]);
	installed[bay] = NULL;
}

/* Each command returns NULL if its arguments make no sense. */
static json_t *run_bay(const struct call *call)
{
	const struct bay_switch *model = NULL;
	int bay = bay_index(call->args[0]);
	struct node *node;

	for (size_t i = 0; i < G_N_ELEMENTS(bay_switches); i++)
		if (is(call->args[1], bay_switches[i].word))
			model = &bay_switches[i];
	if (bay < 0 || !model)
		return NULL;
	if (model->double_width && !(bay & 1))
		return refuse("an M3601Q connects only in C1 or B2");
	if (model->kind && !(bay & 1) && installed[bay + 1] && installed[bay + 1]->double_width)
		return refuse("the M3601Q in %s covers %s", bays[bay + 1], bays[bay]);
	empty_bay(bay);
	if (model->double_width)
		empty_bay(bay - 1);
	if (!model->kind)
		return done();
	installed[bay] = model;
	node = node_add(bays[bay], model->kind, true, model->ports,
			(struct rate){ model->speed, 4 });
	g_snprintf(node->ib.description, sizeof(node->ib.description), "%s in bay %s",
		   model->description, bays[bay]);
	return done();
}

static json_t *add_node(char **args, bool is_switch)
{
	const char *type = args[2] ?: "qdr", *width = args[2] && args[3] ? args[3] : "4x";
	enum wire_kind kind = is_switch && is(type, "eth") ? WIRE_ETH : WIRE_IB;
	struct rate best = { kind == WIRE_ETH ? SPEED_QDR : choose(type, speeds),
			     choose(width, widths) };
	u64 ports;

	if (!best.speed || best.width < 4)
		return NULL;
	if (!number(args[1], 1, IB_MAX_PORTS, &ports))
		return refuse("a node has 1 to %d ports, not %s", IB_MAX_PORTS, args[1]);
	if (bay_index(args[0]) >= 0 || g_tree_lookup(chassis.nodes, args[0]))
		return refuse("the name %s is taken", args[0]);
	node_add(args[0], kind, is_switch, ports, best);
	return done();
}

static json_t *run_switch(const struct call *call)
{
	return add_node(call->args, true);
}

static json_t *run_adapter(const struct call *call)
{
	return add_node(call->args, false);
}

static json_t *run_remove(const struct call *call)
{
	int bay = bay_index(call->args[0]);

	if (bay >= 0)
		empty_bay(bay);
	else if (g_tree_lookup(chassis.nodes, call->args[0]))
		node_remove(call->args[0]);
	else
		return refuse("there is no %s", call->args[0]);
	return done();
}

static json_t *run_describe(const struct call *call)
{
	struct node *node = g_tree_lookup(chassis.nodes, call->args[0]);

	if (!node)
		return refuse("there is no %s", call->args[0]);
	if (strlen(call->args[1]) >= sizeof(node->ib.description))
		return refuse("a description has at most %zu bytes",
			      sizeof(node->ib.description) - 1);
	memset(node->ib.description, 0, sizeof(node->ib.description));
	g_strlcpy(node->ib.description, call->args[1], sizeof(node->ib.description));
	return done();
}

static json_t *run_cable(const struct call *call)
{
	struct port *a = call->port, *b = port_find(call->args[1]);

	if (!b || a == b)
		return refuse("there is no other port %s", call->args[1]);
	if (a->cable || b->cable)
		return refuse("%s already has a cable", a->cable ? a->name : b->name);
	a->cable = b;
	b->cable = a;
	link_retrain(a);
	return done();
}

static json_t *run_uncable(const struct call *call)
{
	struct port *port = call->port;

	if (!port->cable)
		return refuse("%s has no cable", port->name);
	port_uncable(port);
	link_retrain(port);
	return done();
}

static json_t *run_link(const struct call *call)
{
	if (!is(call->args[1], "down") && !is(call->args[1], "up"))
		return NULL;
	g_clear_handle_id(&call->port->flap_timer, g_source_remove);
	call->port->pulled = is(call->args[1], "down");
	return done();
}

static gboolean flap(void *data)
{
	struct port *port = data;

	port->pulled = !port->pulled;
	links_update();
	if (!port->pulled && !--port->flaps)
		port->flap_timer = 0;
	return !!port->flap_timer;
}

static json_t *run_flap(const struct call *call)
{
	struct port *port = call->port;
	u64 count, ms;

	if (!number(call->args[1], 1, G_MAXUINT, &count) ||
	    !number(call->args[2], 1, G_MAXUINT, &ms))
		return NULL;
	g_clear_handle_id(&port->flap_timer, g_source_remove);
	port->flaps = count;
	port->pulled = true;
	port->flap_timer = g_timeout_add(ms, flap, port);
	return done();
}

static json_t *run_degrade(const struct call *call)
{
	struct rate limit = { choose(call->args[2], speeds), choose(call->args[1], widths) };

	if (!limit.speed || !limit.width)
		return NULL;
	call->port->limit = limit;
	link_retrain(call->port);
	return done();
}

static json_t *run_drop(const struct call *call)
{
	const char *rule = call->args[1];
	struct loss loss = { 0 };
	u64 n = 0, extra = 0;

	if (call->args[2] && (!number(call->args[2], 1, G_MAXUINT, &n) ||
			      (call->args[3] && !number(call->args[3], 0, G_MAXUINT, &extra))))
		return NULL;
	if (n && is(rule, "next"))
		loss = (struct loss){ .next = n, .skip = extra };
	else if (n && is(rule, "every"))
		loss = (struct loss){ .every = n, .skip = extra };
	else if (n && n <= 100 && is(rule, "percent"))
		loss = (struct loss){ .percent = n, .random = g_rand_new_with_seed(extra) };
	else if (n || !is(rule, "none"))
		return NULL;
	g_clear_pointer(&call->port->loss.random, g_rand_free);
	call->port->loss = loss;
	return done();
}

static json_t *run_inject(const struct call *call)
{
	const char *hex = call->args[1];
	size_t len = strlen(hex) / 2;
	u8 packet[WIRE_MAX_BODY];
	u64 count = 1;

	if (hex[2 * len] || hex[strspn(hex, "0123456789abcdefABCDEF")] ||
	    (call->args[2] && !number(call->args[2], 1, MAX_INJECTED, &count)))
		return NULL;
	if (len < MIN_PACKET || len > sizeof(packet))
		return refuse("a packet has %d to %zu bytes", MIN_PACKET, sizeof(packet));
	if (!call->port->up)
		return refuse("%s has no link", call->port->name);
	for (size_t i = 0; i < len; i++)
		packet[i] = g_ascii_xdigit_value(hex[2 * i]) << 4 |
			    g_ascii_xdigit_value(hex[2 * i + 1]);
	while (count--)
		port_send(call->port->peer, packet, len);
	return done();
}

/* A NIC takes the highest free port, which is never a blade's. */
static json_t *run_nic(const struct call *call)
{
	struct node *node = g_tree_lookup(chassis.nodes, call->args[0]);
	static unsigned int count;
	struct port *uplink, *nic;
	char name[16];

	if (!node || node->kind != WIRE_ETH)
		return refuse("%s is not an Ethernet switch", call->args[0]);
	for (uplink = node->ports + node->port_count; uplink->cable; uplink--)
		;
	if (uplink->number <= (bay_index(node->name) >= 0 ? BLADE_SLOTS : 0))
		return refuse("%s has no free port", node->name);
	g_snprintf(name, sizeof(name), "nic%u", ++count);
	nic = port_add(name);
	if (!nic_listen(call->args[1], nic))
		return refuse("cannot listen on %s: %s", call->args[1], g_strerror(errno));
	nic->cable = uplink;
	uplink->cable = nic;
	links_update();
	return json_pack("{sbss}", "ok", true, "port", name);
}

static json_t *run_capture(const struct call *call)
{
	if (is(call->args[1], "off"))
		capture_stop(call->port);
	else if (!call->port->kind)
		return refuse("%s is closed, so the kind of its packets is unknown",
			      call->port->name);
	else if (!capture_start(call->port, call->args[1]))
		return refuse("cannot write %s: %s", call->args[1], g_strerror(errno));
	return done();
}

static json_t *port_status(const struct port *port)
{
	const struct node *node = port->peer ? port->peer->node : NULL;

	return json_pack("{ss?ss?sssssbss?sfsisIsIsI}",
			 "peer", port->peer ? port->peer->name : NULL,
			 "switch", node ? node->name : NULL,
			 "kind", kinds[port->peer ? port->peer->kind : WIRE_NONE],
			 "mode", kinds[port->kind], "up", port->up, "subnet", port_subnet(port),
			 "gbps", !port->up ? 0 : port->kind == WIRE_ETH ? 10 :
				 2.5 * port->rate.speed * port->rate.width,
			 "width", port->up ? port->rate.width : 0, "sent", (json_int_t)port->sent,
			 "received", (json_int_t)port->received,
			 "dropped", (json_int_t)port->dropped);
}

static gboolean add_port_status(void *name, void *port, void *ports)
{
	return json_object_set_new(ports, name, port_status(port));
}

static gboolean add_node_status(void *name, void *data, void *nodes)
{
	const struct node *node = data;
	char guid[20];

	g_snprintf(guid, sizeof(guid), "0x%016" G_GINT64_MODIFIER "x", node->ib.guid);
	return json_object_set_new(nodes, name,
				   json_pack("{ss si ss*}", "kind", kinds[node->kind],
					     "ports", node->port_count,
					     "guid", node->ib.guid ? guid : NULL));
}

static json_t *run_status(const struct call *call)
{
	json_t *answer = done(), *ports, *nodes;

	fflush(NULL);
	if (call->port) {
		json_object_update_new(answer, port_status(call->port));
		return answer;
	}
	ports = json_object();
	nodes = json_object();
	g_tree_foreach(chassis.cards, add_port_status, ports);
	g_tree_foreach(chassis.nodes, add_node_status, nodes);
	json_object_update_new(answer, json_pack("{soso}", "ports", ports, "nodes", nodes));
	return answer;
}

static json_t *run_quit(const struct call *call)
{
	g_main_loop_quit(chassis.loop);
	return done();
}

static json_t *run_help(const struct call *call);

static const struct command {
	const char *name, *usage;
	int min_args, max_args;
	json_t *(*run)(const struct call *call);
} commands[] = {
	{ "bay", "B1|B2|C1|C2 ddr|qdr|eth|empty", 2, 2, run_bay },
	{ "switch", "NAME PORTS [sdr|ddr|qdr|eth [4x|12x]]", 2, 4, run_switch },
	{ "adapter", "NAME PORTS [sdr|ddr|qdr]", 2, 3, run_adapter },
	{ "describe", "NAME TEXT", 2, 2, run_describe },
	{ "remove", "NAME", 1, 1, run_remove },
	{ "cable", "PORT PORT", 2, 2, run_cable },
	{ "uncable", "PORT", 1, 1, run_uncable },
	{ "link", "PORT down|up", 2, 2, run_link },
	{ "flap", "PORT COUNT MILLISECONDS", 3, 3, run_flap },
	{ "degrade", "PORT 1x|4x|12x sdr|ddr|qdr", 3, 3, run_degrade },
	{ "drop", "PORT next N [SKIP]|every N [SKIP]|percent N [SEED]|none", 2, 4, run_drop },
	{ "inject", "PORT HEX [COUNT]", 2, 3, run_inject },
	{ "nic", "SWITCH SOCKET", 2, 2, run_nic },
	{ "capture", "PORT FILE|off", 2, 2, run_capture },
	{ "status", "[PORT]", 0, 1, run_status },
	{ "help", "", 0, 0, run_help },
	{ "quit", "", 0, 0, run_quit },
	{}
};

static json_t *run_help(const struct call *call)
{
	json_t *usages = json_array();

	for (const struct command *c = commands; c->name; c++)
		json_array_append_new(usages, json_sprintf("%s %s", c->name, c->usage));
	return json_pack("{sbso}", "ok", true, "commands", usages);
}

static json_t *dispatch(char **words, int arg_count)
{
	const struct command *command = commands;
	struct call call = { .args = words + 1 };
	json_t *answer = NULL;

	while (command->name && !is(words[0], command->name))
		command++;
	if (!command->name)
		return refuse("there is no command %s", words[0]);
	if (arg_count >= command->min_args && arg_count <= command->max_args) {
		if (arg_count && (g_str_has_prefix(command->usage, "PORT") ||
				  g_str_has_prefix(command->usage, "[PORT"))) {
			call.port = port_find(call.args[0]);
			if (!call.port)
				return refuse("there is no port %s", call.args[0]);
		}
		answer = command->run(&call);
	}
	return answer ?: refuse("usage: %s %s", command->name, command->usage);
}

json_t *command_run(const char *line)
{
	char *text = g_strstrip(g_strdup(line)), **words = NULL;
	GError *error = NULL;
	json_t *answer;
	int count;

	if (!g_utf8_validate(text, -1, NULL))
		answer = refuse("the line is not UTF-8");
	else if (!g_shell_parse_argv(text, &count, &words, &error))
		answer = refuse("%s", error->message);
	else
		answer = dispatch(words, count - 1);
	g_clear_error(&error);
	g_strfreev(words);
	g_free(text);
	return answer;
}
