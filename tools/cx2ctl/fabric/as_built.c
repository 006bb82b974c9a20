// SPDX-License-Identifier: GPL-2.0-only
/* Describes a scanned fabric in the tables of a plan. */
#include "scan.h"

/* What the workbook calls a scanned device. */
struct alias {
	const char *name;
	const char *adapter;
	const struct model *model;
	struct rate best;
	int tier;
};

struct survey {
	struct plan *plan;
	const struct fabric *fabric;
	struct alias *aliases;		/* by device index */
};

static const char *adapter_of(const struct device *device)
{
	bool spellable = device->adapter && g_regex_match_simple("^([a-z]\\w*|HCA-[1-9]\\d*)$",
								 device->adapter, 0, 0);
	int index = adapter_index(device->adapter);

	if (device->is_switch)
		return "";
	if (index >= 0 && !strchr(device->adapter, '_'))
		return text("HCA-%d", index + 1);
	/* U1 would be read back as ibdm's name for the first adapter. */
	return spellable && device->adapter[0] != 'u' ? device->adapter : "HCA-1";
}

static char *identity(const struct device *device, const char *adapter)
{
	int index = adapter_index(adapter);

	return index < 0 ? text("%s %s", device->key, adapter) : text("%s %d", device->key, index);
}

/* A device keeps its name if that is its own and names no other; else its GUID serves. */
static void choose_names(const struct survey *survey)
{
	scoped_table counts = g_hash_table_new(g_str_hash, g_str_equal);
	scoped_table hosts = g_hash_table_new(g_str_hash, g_str_equal);
	const struct device *device;

	for (device = survey->fabric->devices; device; device = device->next) {
		struct alias *alias = &survey->aliases[device->index];

		alias->adapter = adapter_of(device);
		tally(counts, identity(device, alias->adapter), 1);
		if (!device->is_switch)
			g_hash_table_add(hosts, (void *)device->key);
	}
	for (device = survey->fabric->devices; device; device = device->next) {
		struct alias *alias = &survey->aliases[device->index];
		bool unique = tally(counts, identity(device, alias->adapter), 0) == 1;

		if (unique && has_own_name(device) && strlen(device->name) <= MAX_FIELD_BYTES &&
		    !(device->is_switch && g_hash_table_contains(hosts, device->key)))
			alias->name = device->name;
		else
			alias->name = text("%s-%016" PRIx64, device->is_switch ? "switch" : "hca",
					   device->guid);
	}
}

/* Natural order, so that node9 comes before node10. */
static int compare_devices(const void *left, const void *right, void *data)
{
	const struct device *a = *(void *const *)left, *b = *(void *const *)right;
	const struct alias *aliases = data, *x = &aliases[a->index], *y = &aliases[b->index];

	return x->tier - y->tier ?: strverscmp(x->name, y->name) ?:
	       strverscmp(x->adapter, y->adapter);
}

static const char *port_label(const struct survey *survey, const struct end *end)
{
	if (end->device->is_switch)
		return text("%d", end->port);
	return text("%s/P%d", survey->aliases[end->device->index].adapter, end->port);
}

static void add_cables(const struct survey *survey, const struct device *device)
{
	struct alias *alias = &survey->aliases[device->index];

	for (const struct end *end = first_end(device); end; end = next_end(end)) {
		const struct end *far = peer(end);
		int order = compare_devices(&device, &far->device, survey->aliases);

		if (rate_gbps(end->cable->rate) > rate_gbps(alias->best))
			alias->best = end->cable->rate;
		if (order < 0 || (!order && end->port < far->port))
			tables_add(&survey->plan->tables, TABLE_CABLES,
				   "", "", alias->name, port_label(survey, end),
				   "", "", survey->aliases[far->device->index].name,
				   port_label(survey, far), rate_cell(end->cable->rate));
	}
}

static void add_legend_row(const struct survey *survey, const char *pattern,
			   const struct alias *alias, const char *comment)
{
	tables_add(&survey->plan->tables, TABLE_LEGEND, pattern, alias->model->name,
		   alias->model->type == TYPE_SWITCH ? "switch" : "hca", rate_cell(alias->best),
		   comment);
}

void scan_to_tables(const struct scan *scan, struct plan *plan)
{
	struct survey survey = { plan, &scan->fabric,
				 g_new0(struct alias, scan->fabric.device_count) };
	g_autofree int *tiers = switch_tiers(&scan->fabric);
	scoped_list sorted = g_ptr_array_new();
	GHashTable *models = models_load(&plan->tables);
	struct alias hosts = { .model = model_generic(models, false, 0) };

	choose_names(&survey);
	for (struct device *device = scan->fabric.devices; device; device = device->next) {
		struct alias *alias = &survey.aliases[device->index];

		alias->tier = device->is_switch ? tiers[device->index] ?: G_MAXINT : 0;
		alias->model = model_generic(models, device->is_switch, device->port_count);
		if (first_end(device))
			g_ptr_array_add(sorted, device);
	}
	g_ptr_array_sort_with_data(sorted, compare_devices, survey.aliases);

	for (int i = 0; i < sorted->len; i++) {
		const struct device *device = sorted->pdata[i];
		const struct alias *alias = &survey.aliases[device->index];

		add_cables(&survey, device);
		tables_add(&plan->tables, TABLE_GUIDS, alias->name, alias->adapter,
			   text(GUID_FORMAT, device->guid), device->description);
		if (device->is_switch)
			add_legend_row(&survey, alias->name, alias, device->description);
		else if (rate_gbps(alias->best) > rate_gbps(hosts.best))
			hosts.best = alias->best;
	}
	add_legend_row(&survey, "*", &hosts, "Every other name is a host");

	g_ptr_array_add(plan->about, "The fabric as it was scanned. Each link has the speed at which it ran, so correct any that was degraded.");
	g_ptr_array_add(plan->about, "A device with a factory name or a shared one is named by its GUID. A scan knows no racks: fill them in.");
}
