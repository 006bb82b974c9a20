// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "report.h"

#define WARNINGS_SHOWN	3	/* of one kind, in text */
#define MAX_PLACES	7

const char *const kind_names[KIND_COUNT] = {
	[KIND_MISSING] = "missing",
	[KIND_EXTRA] = "extra",
	[KIND_MOVED] = "moved",
	[KIND_SWAPPED] = "swapped",
	[KIND_WRONG_PORT] = "wrong-port",
	[KIND_WRONG_DEVICE] = "wrong-device",
	[KIND_WIDTH] = "width",
	[KIND_SPEED] = "speed",
	[KIND_MISSING_SWITCH] = "missing-switch",
	[KIND_NOT_SEEN] = "not-seen",
	[KIND_AMBIGUOUS] = "ambiguous",
	[KIND_PORT_TWICE] = "port-twice",
	[KIND_NO_LEGEND] = "no-legend",
	[KIND_NO_SUCH_PORT] = "no-such-port",
	[KIND_TOO_FAST] = "too-fast",
	[KIND_BAY] = "bay",
	[KIND_QSNET] = "qsnet",
	[KIND_ADAPTER_DESTINATION] = "adapter-destination",
	[KIND_NO_SPINE] = "no-spine",
	[KIND_ONE_LEAF] = "one-leaf",
	[KIND_NARROW_UPLINK] = "narrow-uplink",
	[KIND_SINGLE_POINT] = "single-point",
	[KIND_SINGLE_HOMED] = "single-homed",
	[KIND_OVERSUBSCRIBED] = "oversubscribed",
	[KIND_BAY_ORDER] = "bay-order",
	[KIND_TWO_PLACES] = "two-places",
	[KIND_NEW_GUID] = "new-guid",
	[KIND_UNCHECKED] = "unchecked",
};

void report_append(struct report *report, const struct finding *given)
{
	struct finding *finding = g_memdup2(given, sizeof(*given));

	for (int i = 0; i < 2 && !given->rows[0]; i++)
		finding->rows[i] = given->planned[i] ? given->planned[i]->record : NULL;
	if (!finding->rows[0] && finding->device)
		finding->rows[0] = finding->device->record;
	g_ptr_array_add(report->findings, finding);
}

bool is_fault(const struct report *report, const struct finding *finding)
{
	return finding->kind < FIRST_WARNING_KIND && !report->accepted[finding->kind];
}

int report_faults(const struct report *report)
{
	int faults = 0;

	for (int i = 0; i < report->findings->len; i++)
		faults += is_fault(report, report->findings->pdata[i]);
	return faults;
}

static int compare_findings(const void *left, const void *right, void *report)
{
	const struct finding *a = *(void *const *)left, *b = *(void *const *)right;

	if (is_fault(report, a) != is_fault(report, b))
		return is_fault(report, b) - is_fault(report, a);
	if (!is_fault(report, a) && a->kind != b->kind)
		return a->kind - b->kind;
	if (!a->rows[0] || !b->rows[0])
		return !a->rows[0] - !b->rows[0];
	return strcmp(a->rows[0]->sheet, b->rows[0]->sheet) ?: a->rows[0]->row - b->rows[0]->row;
}

void report_sort(struct report *report)
{
	g_ptr_array_sort_with_data(report->findings, compare_findings, report);
}

const char *rows_text(const struct finding *finding)
{
	const struct record *a = finding->rows[0], *b = finding->rows[1];

	if (!a)
		return finding->seen ? "not in the plan" : "the whole plan";
	if (!b || a == b)
		return text("%s row %d", a->sheet, a->row);
	if (!strcmp(a->sheet, b->sheet))
		return text("%s rows %d and %d", a->sheet, MIN(a->row, b->row),
			    MAX(a->row, b->row));
	return text("%s row %d and %s row %d", a->sheet, a->row, b->sheet, b->row);
}

static void add_place(const struct device **places, const struct device *device)
{
	if (device && !device->record)
		device = device->match;
	if (!device)
		return;
	while (*places && *places != device->host)
		places++;
	*places = device->host;
}

/* Lists the planned devices that a finding concerns, up to a NULL. */
static void find_places(const struct finding *finding, const struct device **places)
{
	const struct cable *cables[] = { finding->planned[0], finding->planned[1], finding->seen };

	add_place(places, finding->device);
	for (int i = 0; i < G_N_ELEMENTS(cables); i++)
		for (int side = 0; cables[i] && side < 2; side++)
			add_place(places, cables[i]->end[side].device);
}

static void print_finding(const struct finding *finding, const char *heading)
{
	const struct device *places[MAX_PLACES + 1] = {};
	const char *lead = "   at:  ";

	printf("%s %s, %s: %s\n", heading, kind_names[finding->kind], rows_text(finding),
	       finding->problem);
	find_places(finding, places);
	for (const struct device **place = places; *place; place++) {
		if (!*place_text(*place))
			continue;
		printf("%s%s (%s)", lead, (*place)->name, place_text(*place));
		lead = ", ";
	}
	printf("%s   fix: %s\n", *lead == ',' ? "\n" : "", finding->remedy);
}

const char *report_summary(const struct report *report)
{
	int faults = report_faults(report), warnings = report->findings->len - faults;
	const char *cables = text_count(report->cables, "link");

	return text("%s: %s%s.",
		    report->compared ? text("%d of %s as planned", report->cables_right, cables) :
				       cables,
		    faults ? text_count(faults, "finding") : "no findings",
		    warnings ? text(", %s", text_count(warnings, "warning")) : "");
}

static void print_text(const struct report *report)
{
	int warnings[KIND_COUNT] = {};

	for (int i = 0; i < report->findings->len; i++) {
		const struct finding *finding = report->findings->pdata[i];

		if (is_fault(report, finding))
			print_finding(finding, text("%d.", i + 1));
		else if (++warnings[finding->kind] <= WARNINGS_SHOWN)
			print_finding(finding, "Warning:");
	}
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (warnings[kind] > WARNINGS_SHOWN)
			printf("Warning: %s: %d more, which --json lists.\n", kind_names[kind],
			       warnings[kind] - WARNINGS_SHOWN);
	if (report->findings->len)
		putchar('\n');
	if (report->oversubscription)
		printf("Oversubscription at the worst leaf: %.3g:1.\n", report->oversubscription);
	if (report->compared)
		printf("Devices matched: %d by GUID, %d by name, %d by their neighbours.\n",
		       report->matched[BY_GUID], report->matched[BY_NAME],
		       report->matched[BY_NEIGHBOURS]);
	puts(report_summary(report));
}

static json_t *finding_json(const struct finding *finding)
{
	const struct device *places[MAX_PLACES + 1] = {};
	json_t *rows = json_array(), *devices = json_array();

	for (int i = 0; i < 2 && finding->rows[i]; i++)
		json_array_append_new(rows, json_pack("{so si}", "sheet",
						      json_text(finding->rows[i]->sheet),
						      "row", finding->rows[i]->row));
	find_places(finding, places);
	for (const struct device **place = places; *place; place++)
		json_array_append_new(devices, json_pack("{s:s, s:s, s:s}", "name", (*place)->name,
							 "rack", (*place)->rack, "u", (*place)->u));
	return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", kind_names[finding->kind],
			 "rows", rows, "devices", devices, "problem", json_text(finding->problem),
			 "fix", json_text(finding->remedy));
}

static json_t *report_json(const struct report *report)
{
	json_t *faults = json_array(), *warnings = json_array();
	double ratio = report->oversubscription;
	json_t *all;

	for (int i = 0; i < report->findings->len; i++) {
		const struct finding *finding = report->findings->pdata[i];

		json_array_append_new(is_fault(report, finding) ? faults : warnings,
				      finding_json(finding));
	}
	all = json_pack("{s:o, s:o, s:i, s:o}", "findings", faults, "warnings", warnings,
			"links", report->cables,
			"oversubscription", ratio ? json_real(ratio) : json_null());
	if (!report->compared)
		return all;
	json_object_set_new(all, "links_as_planned", json_integer(report->cables_right));
	json_object_set_new(all, "matched",
			    json_pack("{s:i, s:i, s:i}", "guid", report->matched[BY_GUID],
				      "name", report->matched[BY_NAME],
				      "neighbours", report->matched[BY_NEIGHBOURS]));
	return all;
}

int report_print(struct report *report)
{
	report_sort(report);
	if (json_wanted)
		json_print(report_json(report));
	else
		print_text(report);
	return report_faults(report) ? EXIT_FINDINGS : EXIT_CLEAN;
}
