// SPDX-License-Identifier: GPL-2.0-only
/* The command line of "cx2ctl fabric". */
#include <stdio.h>

#include "commands.h"
#include "draft.h"
#include "export.h"
#include "scan.h"

static char **scans, **side_files[TABLE_COUNT];
static char *encoding, *output, *from;
static gboolean live, force;

#define SIDE_FILE(name, table, what) \
	{ name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &side_files[table], what, "FILE" }
#define NUMBER(name, variable, help) { name, 0, 0, G_OPTION_ARG_INT, variable, help, "N" }
#define MODEL(name, variable, help) { name, 0, 0, G_OPTION_ARG_STRING, variable, help, "MODEL" }

static const GOptionEntry model_options[] = {
	SIDE_FILE("models", TABLE_MODELS, "More switch and adapter models"),
	{ "encoding", 0, 0, G_OPTION_ARG_STRING, &encoding, "Of CSV files (UTF-8)", "NAME" },
	{}
};

static const GOptionEntry table_options[] = {
	SIDE_FILE("legend", TABLE_LEGEND, "The legend, if the plan has none"),
	SIDE_FILE("guids", TABLE_GUIDS, "A map from names to GUIDs"),
	SIDE_FILE("ports", TABLE_PORTS, "A map from port labels to devices and ports"),
	SIDE_FILE("slots", TABLE_SLOTS, "What is in each bay or slot"),
	{}
};

static const GOptionEntry scan_options[] = {
	{ "scan", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &scans,
	  "Use this output of ibnetdiscover; several are merged", "DUMP" },
	{ "live", 0, 0, G_OPTION_ARG_NONE, &live, "Scan from every local InfiniBand port" },
	{ "from", 0, 0, G_OPTION_ARG_STRING, &from, "Scan only from here", "DEVICE[/PORT]" },
	{}
};

static const GOptionEntry output_options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file to write", "FILE" },
	{ "force", 0, 0, G_OPTION_ARG_NONE, &force, "Replace it if it exists" },
	{}
};

/* Parses with the options of all @groups, up to a NULL. */
static char **parse_groups(struct syntax syntax, char **argv, const GOptionEntry *const *groups)
{
	GArray *all = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));

	for (; *groups; groups++)
		for (const GOptionEntry *entry = *groups; entry->long_name; entry++)
			g_array_append_vals(all, entry, 1);
	syntax.options = (GOptionEntry *)all->data;
	return parse_options(&syntax, argv);
}

#define parse(syntax, argv, ...) \
	parse_groups(syntax, argv, (const GOptionEntry *[]){ __VA_ARGS__, model_options, NULL })

static void read_table(struct plan *plan, const struct file *file, enum table table)
{
	const struct record *before = plan->tables.last[table];

	tables_read(&plan->tables, file, encoding);
	if (plan->tables.last[table] == before)
		die("%s: no rows of a %s table, which has the columns %s", file->path,
		    table_forms[table].name, needed_titles(table));
}

static struct plan *read_side_files(struct plan *plan)
{
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		for (char **path = side_files[table]; path && *path; path++) {
			struct file file = file_read(*path);

			read_table(plan, &file, table);
		}
	}
	return plan;
}

static struct plan *read_plan(const struct file *file)
{
	struct plan *plan = plan_new();

	if (!is_workbook(file) && is_dump(file))
		die("%s: this is a dump, not a plan; 'cx2ctl fabric export' makes a plan of it",
		    file->path);
	if (!strcmp(file_extension(file->path), "topo"))
		die("%s: an ibdm topology can be written, but not read; give the workbook that it was made from",
		    file->path);
	read_table(plan, file, TABLE_CABLES);
	plan_build(read_side_files(plan));
	return plan;
}

static void add_dumps(struct scan *scan, char **paths)
{
	for (; paths && *paths; paths++) {
		struct file file = file_read(*paths);

		scan_dump(scan, &file);
	}
}

/* Adds the scans that the options ask for. With nothing else to go on, scans live. */
static struct scan *gather(struct scan *scan)
{
	add_dumps(scan, scans);
	if (live || from || (!scans && !scan->fabric.devices))
		scan_live(scan, from);
	return scan;
}

/* A plan that we made accepts its own weaknesses, where the user can see that and undo it. */
static void accept_design(struct plan *plan, const char *reason)
{
	struct report *report = &plan->report;

	for (int i = 0; i < report->findings->len; i++) {
		const struct finding *finding = report->findings->pdata[i];

		if (!is_fault(report, finding))
			continue;
		if (finding->kind < FIRST_DESIGN_KIND)
			die("%s. %s", finding->problem, finding->remedy);
		report->accepted[finding->kind] = true;
		tables_add(&plan->tables, TABLE_ACCEPTED, kind_names[finding->kind],
			   text("%s Delete this row to have it count as a fault.", reason));
	}
}

static struct plan *as_built(struct scan *scan)
{
	struct plan *plan = read_side_files(plan_new());

	scan_to_tables(gather(scan), plan);
	plan_build(plan);
	accept_design(plan, "The fabric was built so.");
	return plan;
}

/* Returns the plan that the operands name, or else the fabric of the dumps that they name. */
static struct plan *read_either(char **operands, bool *is_plan)
{
	struct scan *scan = scan_new();
	struct file file;

	*is_plan = false;
	if (!*operands)
		return as_built(scan);
	file = file_read(*operands);
	*is_plan = !operands[1] && (is_workbook(&file) || !is_dump(&file));
	if (*is_plan)
		return read_plan(&file);
	scan_dump(scan, &file);
	add_dumps(scan, operands + 1);
	return as_built(scan);
}

static const char *output_format(const char *formats)
{
	if (!output || !text_among(file_extension(output), formats))
		die("give -o FILE, with one of the extensions: %s", formats);
	return file_extension(output);
}

static int finish_output(struct plan *plan)
{
	output_commit();
	if (!json_wanted)
		printf("Wrote %s.\n", output);
	return report_print(&plan->report);
}

static int check_main(int argc, char **argv)
{
	const struct syntax syntax = {
		"PLAN", "Compare a plan with the live fabric, or with dumps of it.", NULL, 1, 1
	};
	struct file file = file_read(*parse(syntax, argv, scan_options, table_options));
	struct plan *plan = read_plan(&file);
	const struct cable *cable = plan->fabric.cables;

	while (cable && cable_network(cable) != NET_INFINIBAND)
		cable = cable->next;
	if (cable || scans || live || from)
		compare(plan, gather(scan_new()));
	else
		report_add(&plan->report, KIND_UNCHECKED,
			   "only InfiniBand can be scanned, so only the plan itself was checked",
			   "Check the cables by other means.");
	return report_print(&plan->report);
}

static int lint_main(int argc, char **argv)
{
	const struct syntax syntax = { "PLAN", "Check a plan by itself.", NULL, 1, 1 };
	struct file file = file_read(*parse(syntax, argv, table_options));

	return report_print(&read_plan(&file)->report);
}

static int export_main(int argc, char **argv)
{
	const struct syntax syntax = {
		"[DUMP...|PLAN] -o FILE",
		"Write dumps, a plan or the live fabric as .xlsx, ibdm .topo or .json.",
		NULL, 0, G_MAXINT
	};
	char **operands = parse(syntax, argv, output_options, scan_options, table_options);
	const char *format = output_format("xlsx topo json");
	const char *path = output_begin(output, force);
	bool is_plan;
	struct plan *plan = read_either(operands, &is_plan);

	if (is_plan && (scans || live || from))
		die("export takes a plan or scans, not both");
	for (int i = 0; i < plan->report.findings->len; i++) {
		const struct finding *finding = plan->report.findings->pdata[i];

		if (finding->kind == KIND_PORT_TWICE)
			die("%s: %s; see 'cx2ctl fabric lint'", rows_text(finding),
			    finding->problem);
	}
	if (!strcmp(format, "xlsx"))
		write_workbook(plan, path);
	else if (!strcmp(format, "topo"))
		write_topo(plan, path);
	else
		write_json(plan, path);
	return finish_output(plan);
}

static int draw_main(int argc, char **argv)
{
	const struct syntax syntax = {
		"[PLAN|DUMP...] -o FILE",
		"Draw a plan or a fabric as .svg, .png, .pdf or .dot. With a plan and a scan,\n"
		"mark where they differ.", NULL, 0, G_MAXINT
	};
	char **operands = parse(syntax, argv, output_options, scan_options, table_options);
	const char *format = output_format("svg png pdf dot");
	const char *path = output_begin(output, force);
	bool is_plan;
	struct plan *plan = read_either(operands, &is_plan);

	if (is_plan && (scans || live || from))
		compare(plan, gather(scan_new()));
	write_picture(plan, path, format);
	return finish_output(plan);
}

static struct plan *begin_plan(char **argv, const char *summary, const GOptionEntry *options)
{
	const struct syntax syntax = { "-o FILE.xlsx", summary };

	parse(syntax, argv, options, output_options);
	output_format("xlsx");
	return read_side_files(plan_new());
}

static int finish_plan(struct plan *plan)
{
	g_ptr_array_add(plan->about, "Racks and U positions are a proposal, for 42U racks. After changing them, have the labels follow with 'cx2ctl fabric export THIS.xlsx -o NEW.xlsx'.");
	plan_build(plan);
	accept_design(plan, "It follows from the options of this plan.");
	write_workbook(plan, output_begin(output, force));
	for (int i = 0; !json_wanted && i < plan->about->len; i++)
		puts(plan->about->pdata[i]);
	return finish_output(plan);
}

static int leaf_spine_main(int argc, char **argv)
{
	struct leaf_spine wanted = { .host_ports = 2 };
	const GOptionEntry options[] = {
		NUMBER("hosts", &wanted.hosts, "Hosts"),
		NUMBER("host-ports", &wanted.host_ports,
		       "Links of a host, each to another leaf (2)"),
		NUMBER("leaves", &wanted.leaves, "Leaves (as few as keep full bandwidth)"),
		NUMBER("spines", &wanted.spines, "Spines of a pod (likewise, and at least 2)"),
		NUMBER("uplinks", &wanted.uplinks,
		       "Cables from each leaf to each spine (likewise)"),
		MODEL("host-model", &wanted.host_model, "The adapter (MT25408)"),
		MODEL("leaf-model", &wanted.leaf_model, "The leaf switch (MTS3600)"),
		MODEL("spine-model", &wanted.spine_model, "The spine switch (as the leaf)"),
		{}
	};
	struct plan *plan = begin_plan(argv, "Plan a redundant leaf/spine fabric.", options);

	wanted.host_model = wanted.host_model ?: "MT25408";
	wanted.leaf_model = wanted.leaf_model ?: "MTS3600";
	plan_leaf_spine(plan, &wanted);
	return finish_plan(plan);
}

static int m1000e_main(int argc, char **argv)
{
	struct m1000e wanted = { .chassis = 1, .blades = 16, .spines = -1 };
	const GOptionEntry options[] = {
		{ "bays", 0, 0, G_OPTION_ARG_STRING, &wanted.bays,
		  "What is in B1, C1, C2 and B2: qdr, ddr, eth or a model", "BAY=MODULE,..." },
		NUMBER("chassis", &wanted.chassis, "Chassis (1)"),
		NUMBER("blades", &wanted.blades, "Blades in each (16)"),
		NUMBER("spines", &wanted.spines, "Spine switches (2 for several chassis)"),
		NUMBER("uplinks", &wanted.uplinks,
		       "Cables from each switch to each spine (all that fit)"),
		MODEL("card", &wanted.card, "The mezzanine card (MCQH29B)"),
		MODEL("spine-model", &wanted.spine_model, "The spine switch (MTS3600)"),
		{}
	};
	struct plan *plan = begin_plan(argv, "Plan Dell M1000e chassis.", options);

	wanted.bays = wanted.bays ?: "";
	wanted.card = wanted.card ?: "MCQH29B";
	wanted.spine_model = wanted.spine_model ?: "MTS3600";
	plan_m1000e(plan, &wanted);
	return finish_plan(plan);
}

static int qsnet_main(int argc, char **argv)
{
	struct qsnet wanted = {};
	const GOptionEntry options[] = {
		NUMBER("nodes", &wanted.nodes, "16 to 128 are bounded; up to 4096, federated"),
		NUMBER("rail", &wanted.rail, "The rail, for the enclosures' names (0)"),
		{ "reduced", 0, 0, G_OPTION_ARG_NONE, &wanted.reduced, "Half the uplinks" },
		{ "nodes-in-front", 0, 0, G_OPTION_ARG_NONE, &wanted.nodes_in_front,
		  "Node cards in slots 4-7, uplink cards in 0-3" },
		{}
	};
	struct plan *plan = begin_plan(argv, "Plan a Quadrics QsNetII network.", options);

	plan_qsnet(plan, &wanted);
	return finish_plan(plan);
}

static int plan_main(int argc, char **argv)
{
	static const struct command commands[] = {
		{ "m1000e", "Dell M1000e chassis", m1000e_main },
		{ "leaf-spine", "A redundant leaf/spine fabric", leaf_spine_main },
		{ "qsnet", "A Quadrics QsNetII network", qsnet_main },
		{}
	};

	return run_command(commands, argc, argv);
}

static int models_main(int argc, char **argv)
{
	const struct syntax syntax = { NULL, "Print the built-in models, as CSV for --models." };

	parse_options(&syntax, argv);
	if (json_wanted)
		json_print(models_json());
	else
		fputs(builtin_models, stdout);
	return EXIT_CLEAN;
}

int fabric_main(int argc, char **argv)
{
	static const struct command commands[] = {
		{ "check", "Compare a plan with the fabric", check_main },
		{ "lint", "Check a plan by itself", lint_main },
		{ "plan", "Write a new plan", plan_main },
		{ "export", "Write the fabric as built, or convert a plan", export_main },
		{ "draw", "Draw a plan or a fabric, with its faults", draw_main },
		{ "models", "List the known switches and adapters", models_main },
		{}
	};

	return run_command(commands, argc, argv);
}
