// SPDX-License-Identifier: GPL-2.0-only
/*
 * libFuzzer's entry into "cx2ctl fabric". Form feeds divide the input: either a
 * plan and then a dump, or the XML parts of a workbook, which we pack. Refusing
 * the input is fine; a crash is not, nor a dump whose export doesn't check clean.
 */
#include <setjmp.h>
#include <stdlib.h>
#include <zip.h>

#include "fabric/export.h"
#include "fabric/scan.h"

static jmp_buf refused;
static bool must_succeed;

/* The build turns exit() into this. */
void fuzz_exit(int status)
{
	if (must_succeed)
		abort();
	longjmp(refused, 1);
}

static struct file file_of(const void *data, size_t size)
{
	char *copy = g_malloc0(size + 1);

	return (struct file){ "input", memcpy(copy, data, size), size };
}

static struct file pack(char **parts)
{
	static const char *const names[] = {
		"_rels/.rels", "xl/_rels/book.xml.rels", "xl/book.xml", "xl/s.xml", "xl/1.xml"
	};
	zip_t *zip = zip_open("packed.xlsx", ZIP_CREATE | ZIP_TRUNCATE, NULL);

	for (int i = 0; i < G_N_ELEMENTS(names) && parts[i]; i++) {
		zip_file_add(zip, names[i], zip_source_buffer(zip, parts[i], strlen(parts[i]), 0),
			     0);
		zip_set_file_compression(zip, i, ZIP_CM_STORE, 0);
	}
	zip_close(zip);
	return file_read("packed.xlsx");
}

static struct scan *scan_of(const char *dump)
{
	struct file file = file_of(dump, strlen(dump));
	struct scan *scan = scan_new();

	scan_dump(scan, &file);
	return scan;
}

static void round_trip(const char *dump)
{
	struct scan *scan = scan_of(dump);
	struct plan *plan = plan_new();

	must_succeed = true;
	scan_to_tables(scan, plan);
	plan_build(plan);
	for (enum kind kind = FIRST_DESIGN_KIND; kind < KIND_COUNT; kind++)
		plan->report.accepted[kind] = true;
	compare(plan, scan);
	if (report_print(&plan->report) || plan->report.cables_right != scan->fabric.cable_count)
		abort();
	must_succeed = false;
}

static void check(struct file file, const char *dump)
{
	struct plan *plan = plan_new();

	tables_read(&plan->tables, &file, NULL);
	plan_build(plan);
	if (dump)
		compare(plan, scan_of(dump));
	report_print(&plan->report);
	write_picture(plan, "/dev/null", "dot");
	write_json(plan, "/dev/null");
	write_topo(plan, "/dev/null");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct file input = file_of(data, size);
	char **parts = g_strsplit(input.data, "\f", -1);

	json_wanted = size & 1;
	if (!*parts || setjmp(refused))
		return 0;
	if (is_workbook(&input)) {
		check(input, NULL);
	} else if (*input.data == '<') {
		check(pack(parts), NULL);
	} else {
		if (parts[1])
			round_trip(parts[1]);
		check(file_of(parts[0], strlen(parts[0])), parts[1]);
	}
	return 0;
}
