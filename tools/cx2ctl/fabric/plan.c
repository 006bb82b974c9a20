// SPDX-License-Identifier: GPL-2.0-only
/* Builds the planned fabric from the tables. */
#include "plan.h"

#define MAX_ADAPTERS 256	/* of one host */

static GHashTable *name_table(void)
{
	return g_hash_table_new(g_str_hash, g_str_equal);
}

struct plan *plan_new(void)
{
	struct plan *plan = g_new0(struct plan, 1);

	plan->report.findings = g_ptr_array_new();
	plan->hosts = name_table();
	plan->legend_names = name_table();
	plan->legend_patterns = g_ptr_array_new();
	plan->port_labels = name_table();
	plan->about = g_ptr_array_new();
	return plan;
}

struct device *plan_host(const struct plan *plan, const char *name)
{
	return g_hash_table_lookup(plan->hosts, text_fold(name));
}

static void add_host(struct plan *plan, const struct record *row, int side)
{
	const char *name = row->field[side + END_NAME];
	const struct legend *legend = legend_find(plan, name);
	struct device *host = fabric_add_device(&plan->fabric, name, legend && legend->is_switch);

	host->record = row;
	host->legend = legend;
	host->model = legend ? legend->model : NULL;
	host->network = host->model ? host->model->network : NET_INFINIBAND;
	g_hash_table_insert(plan->hosts, (void *)host->key, host);

	if (!legend && plan->tables.first[TABLE_LEGEND])
		report_add(&plan->report, KIND_NO_LEGEND, .device = host,
			   .problem = text("%s fits no name in the legend", name),
			   .remedy = "Correct the name, or add a legend row for it.");
}

/* A spreadsheet may write rack 3 as 3.0, but 3E4 is a name. */
static const char *plain_rack(const char *cell)
{
	return g_str_has_suffix(cell, ".0") && text_number(cell) >= 0 ?
	       text("%d", text_number(cell)) : cell;
}

/* 7, 07, 7.0 and U7 are one place. */
static const char *plain_u(const char *cell)
{
	const char *digits = cell + strspn(cell, "Uu ");

	if (*cell != '0' && !cell[strspn(cell, G_CSET_DIGITS)])
		return cell;
	return text_number(digits) < 0 ? cell : text("%d", text_number(digits));
}

/* Returns whether @cell agrees with what earlier rows said. */
static bool settle(const char **known, const char *cell)
{
	if (!**known)
		*known = cell;
	return !*cell || !g_ascii_strcasecmp(*known, cell);
}

static void note_host(struct plan *plan, const struct record *row, int side)
{
	const char *const *field = &row->field[side];
	struct device *host = plan_host(plan, field[END_NAME]);
	bool same_rack, same_u;

	if (!host) {
		add_host(plan, row, side);
		host = plan->fabric.last_device;
	}
	if (!host->legend && side == CABLE_DESTINATION)
		host->is_switch = true;

	same_rack = settle(&host->rack, plain_rack(field[END_RACK]));
	same_u = settle(&host->u, plain_u(field[END_U]));
	if (!same_rack || !same_u)
		report_add(&plan->report, KIND_TWO_PLACES, .device = host,
			   .rows = { row, host->record },
			   .problem = text("%s is also placed in rack '%s', U '%s'", host->name,
					   field[END_RACK], field[END_U]),
			   .remedy = "Correct the name, the rack or the U.");
}

static struct device *find_adapter(struct device *host, const char *adapter)
{
	while (host && g_strcmp0(host->adapter, adapter))
		host = host->sibling;
	return host;
}

static struct device *add_adapter(struct plan *plan, struct device *host, const char *adapter,
				  const struct record *row)
{
	struct device *device = host, *last = host;

	for (int count = 2; last->sibling; last = last->sibling)
		if (++count > MAX_ADAPTERS)
			die("%s has more than the limit of %d adapters", host->name, MAX_ADAPTERS);
	if (host->adapter) {
		device = fabric_add_device(&plan->fabric, host->name, false);
		device->host = host;
		device->record = row;
		device->legend = host->legend;
		device->model = host->model;
		device->network = host->network;
		last->sibling = device;
	}
	device->adapter = adapter;
	return device;
}

static struct end parse_end(struct plan *plan, const struct record *row, int side)
{
	struct device *host = plan_host(plan, row->field[side + END_NAME]);
	struct host_port at;

	if (host->is_switch)
		return (struct end){ NULL, host, switch_port(host, row, side + END_PORT) };
	at = host_port(plan, host, row, side + END_PORT);
	return (struct end){
		NULL, find_adapter(host, at.adapter) ?: add_adapter(plan, host, at.adapter, row),
		at.port
	};
}

static struct rate end_rate(const struct end *end)
{
	const struct device *device = end->device;
	struct rate rate = device->legend ? device->legend->rate : (struct rate){};

	if (rate.speed && device->model && device->model->has_wide)
		rate.width = port_has(end, PORT_WIDE) ? 12 : MIN(rate.width, 4);
	return rate;
}

static bool is_free(struct plan *plan, const struct end *end, const struct record *row)
{
	const struct end *taken = device_end(end->device, end->port);

	if (taken)
		report_add(&plan->report, KIND_PORT_TWICE, .device = end->device,
			   .planned = { taken->cable }, .rows = { row, taken->cable->record },
			   .problem = text("%s is used twice", end_text(end)),
			   .remedy = text("Give one row another port, or delete it. Row %d is left out meanwhile.",
					  row->row));
	return !taken;
}

static void add_cable(struct plan *plan, const struct record *row)
{
	struct end from = parse_end(plan, row, CABLE_SOURCE);
	struct end to = parse_end(plan, row, CABLE_DESTINATION);
	struct rate rate = rate_field(row, CABLE_SPEED);
	struct cable *cable;

	if (from.device == to.device && from.port == to.port) {
		report_add(&plan->report, KIND_PORT_TWICE, .device = to.device, .rows = { row },
			   .problem = text("%s is both ends of its cable", end_text(&to)),
			   .remedy = "Correct one end.");
		return;
	}
	if (!is_free(plan, &from, row) || !is_free(plan, &to, row))
		return;
	cable = fabric_connect(&plan->fabric, from, to);
	cable->record = row;
	cable->rate = rate.speed ? rate : rate_min(end_rate(&from), end_rate(&to));
}

static uint64_t parse_guid(const struct record *row)
{
	const char *at = row->field[GUID_GUID];
	bool prefixed = !g_ascii_strncasecmp(at, "0x", 2);
	uint64_t guid = 0;
	int digits = 0;

	for (at += 2 * prefixed; g_ascii_isxdigit(*at); at += 1 + (at[1] == ':'), digits++)
		guid = guid << 4 | g_ascii_xdigit_value(*at);
	/* A spreadsheet drops the leading zeros of what it takes for a number. */
	if (*at || !guid || digits > 16 || (digits < 16 && !prefixed))
		bad_field(row, GUID_GUID, "is not a GUID such as 0x0002c90300001234");
	return guid;
}

static void add_guid(struct plan *plan, const struct record *row, GHashTable *given)
{
	struct device *device = plan_host(plan, row->field[GUID_NAME]);
	uint64_t guid = parse_guid(row);
	const struct device *owner = g_hash_table_lookup(given, &guid);

	if (device && !device->is_switch && *row->field[GUID_DEVICE])
		device = find_adapter(device, adapter_name(device, row->field[GUID_DEVICE]));
	else if (device && device->sibling)
		bad_field(row, GUID_NAME, "has several adapters; name one in a Device column");
	if (!device) {
		report_add(&plan->report, KIND_UNCHECKED, .rows = { row },
			   .problem = text("no cable goes to the owner of " GUID_FORMAT, guid),
			   .remedy = "Correct its name, or delete the row.");
		return;
	}
	if (owner && owner != device)
		bad_field(row, GUID_GUID, text("is also the GUID of %s", device_text(owner)));
	if (device->guid && device->guid != guid)
		bad_field(row, GUID_GUID, text("is a second GUID for %s", device_text(device)));
	device->guid = guid;
	g_hash_table_insert(given, &device->guid, device);
}

static void accept_kind(struct plan *plan, const struct record *row)
{
	GString *names = g_string_new("is not a finding that a plan can accept:");

	for (enum kind kind = FIRST_DESIGN_KIND; kind < FIRST_WARNING_KIND; kind++) {
		if (text_among(row->field[ACCEPTED_KIND], kind_names[kind])) {
			plan->report.accepted[kind] = true;
			return;
		}
		g_string_append_printf(names, " %s", kind_names[kind]);
	}
	bad_field(row, ACCEPTED_KIND, names->str);
}

static void build_fabric(struct plan *plan)
{
	scoped_table guids = g_hash_table_new(g_int64_hash, g_int64_equal);
	struct record *const *first = plan->tables.first;
	const struct record *row;

	/* Without a legend, only the last row may show that a name is a switch. */
	for (row = first[TABLE_CABLES]; row; row = row->next) {
		note_host(plan, row, CABLE_SOURCE);
		note_host(plan, row, CABLE_DESTINATION);
	}
	for (row = first[TABLE_CABLES]; row; row = row->next)
		add_cable(plan, row);
	for (row = first[TABLE_GUIDS]; row; row = row->next)
		if (*row->field[GUID_GUID])
			add_guid(plan, row, guids);
	for (row = first[TABLE_ACCEPTED]; row; row = row->next)
		accept_kind(plan, row);
}

void plan_build(struct plan *plan)
{
	plan->models = models_load(&plan->tables);
	legend_load(plan);
	port_labels_load(plan);
	build_fabric(plan);
	plan->report.cables = plan->fabric.cable_count;

	for (GSList *at = plan->tables.skipped; at; at = at->next) {
		const struct record *row = at->data;

		report_add(&plan->report, KIND_UNCHECKED, row->field[0],
			   "If cables were meant, complete the row or show the sheet.",
			   .rows = { row });
	}
	lint_cables(plan);
	lint_m1000e(plan);
	lint_qsnet(plan);
	lint_leaf_spine(plan);
	lint_single_points(plan);
}
