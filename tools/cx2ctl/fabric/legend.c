// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "plan.h"

#define MAX_PATTERNS 1000

bool name_fits(const char *pattern, const char *key)
{
	return !fnmatch(pattern, key, FNM_NOESCAPE);
}

static void check_agree(const struct legend *a, const struct legend *b, const char *name)
{
	if (a->is_switch != b->is_switch || a->model != b->model ||
	    a->rate.width != b->rate.width || a->rate.speed != b->rate.speed)
		bad_field(b->record, LEGEND_NAME,
			  text("fits %s as closely as '%s' in row %d does, and they disagree", name,
			       a->record->field[LEGEND_NAME], a->record->row));
}

static struct legend *parse_legend(struct plan *plan, const struct record *row)
{
	struct legend *legend = g_new0(struct legend, 1);
	const char *model = row->field[LEGEND_MODEL];

	legend->record = row;
	legend->pattern = text_fold(row->field[LEGEND_NAME]);
	for (const char *at = legend->pattern; *at; at++)
		legend->literals += *at != '*';
	legend->is_switch = type_field(row, LEGEND_TYPE) == TYPE_SWITCH;
	legend->rate = rate_field(row, LEGEND_SPEED);
	legend->model = model_find(plan->models, model);

	if (legend->model && legend->model->type != type_field(row, LEGEND_TYPE))
		bad_field(row, LEGEND_TYPE, text("is not what model %s is", model));
	if (!legend->model && *model)
		report_add(&plan->report, KIND_UNCHECKED, .rows = { row },
			   .problem = text("model %s is unknown, so its port numbers are not checked",
					   model),
			   .remedy = "Describe it in a Models table; see 'cx2ctl fabric models'.");
	return legend;
}

void legend_load(struct plan *plan)
{
	for (const struct record *row = plan->tables.first[TABLE_LEGEND]; row; row = row->next) {
		struct legend *legend = parse_legend(plan, row);
		const struct legend *twin =
			g_hash_table_lookup(plan->legend_names, legend->pattern);

		if (twin)
			check_agree(twin, legend, "a name");
		g_hash_table_insert(plan->legend_names, (void *)legend->pattern, legend);
		if (strpbrk(legend->pattern, "*?["))
			g_ptr_array_add(plan->legend_patterns, legend);
		if (plan->legend_patterns->len > MAX_PATTERNS)
			bad_field(row, LEGEND_NAME,
				  "is past the limit of " G_STRINGIFY(MAX_PATTERNS) " patterns");
	}
	if (!plan->tables.first[TABLE_LEGEND])
		report_add(&plan->report, KIND_UNCHECKED,
			   .problem = "there is no legend: every destination is taken for a switch, all else for a host",
			   .remedy = "Add a Legend sheet, or give --legend FILE, to have speeds checked too.");
}

/* The name itself wins, then the pattern that spells out most of it. */
const struct legend *legend_find(const struct plan *plan, const char *name)
{
	const char *key = text_fold(name);
	const struct legend *best = g_hash_table_lookup(plan->legend_names, key);
	scoped_list fitting = NULL;

	if (best)
		return best;
	fitting = g_ptr_array_new();
	for (int i = 0; i < plan->legend_patterns->len; i++) {
		struct legend *legend = plan->legend_patterns->pdata[i];

		if (!name_fits(legend->pattern, key))
			continue;
		g_ptr_array_add(fitting, legend);
		if (!best || legend->literals > best->literals)
			best = legend;
	}
	for (int i = 0; i < fitting->len; i++) {
		const struct legend *rival = fitting->pdata[i];

		if (rival->literals == best->literals)
			check_agree(best, rival, name);
	}
	return best;
}
