// SPDX-License-Identifier: GPL-2.0-only
/* Writes a plan as a workbook for an installer to print, and for us to read again. */
#include <xlsxwriter.h>

#include "export.h"
#include "qsnet.h"

#define MAX_WIDTH	70	/* of a column, in characters */
#define ABOUT_WIDTH	110
#define PAPER_A4	9

struct writer {
	lxw_workbook *book;
	lxw_format *heading, *group, *plain, *prose;
	lxw_worksheet *sheet;
	int row, column;
	int widths[MAX_FIELDS + 3];
};

static void check(lxw_error error)
{
	if (error)
		die("cannot write the workbook: %s", lxw_strerror(error));
}

static void begin_sheet(struct writer *writer, const char *name, int header_rows)
{
	writer->sheet = workbook_add_worksheet(writer->book, name);
	writer->row = 0;
	memset(writer->widths, 0, sizeof(writer->widths));
	worksheet_set_landscape(writer->sheet);
	worksheet_set_paper(writer->sheet, PAPER_A4);
	worksheet_fit_to_pages(writer->sheet, 1, 0);
	worksheet_set_footer(writer->sheet, "&L&A&RPage &P of &N");
	if (!header_rows)
		return;
	worksheet_gridlines(writer->sheet, LXW_SHOW_ALL_GRIDLINES);
	worksheet_freeze_panes(writer->sheet, header_rows, 0);
	worksheet_repeat_rows(writer->sheet, 0, header_rows - 1);
}

/* Columns are formatted as text, so that a 1/3 typed later doesn't become a date. */
static void end_sheet(struct writer *writer)
{
	for (int i = 0; i < G_N_ELEMENTS(writer->widths) && writer->widths[i]; i++)
		worksheet_set_column(writer->sheet, i, i, MIN(writer->widths[i] + 4, MAX_WIDTH),
				     writer->plain);
}

/* Always as a string, never a formula, and with the format's own escape escaped. */
static void put(struct writer *writer, const char *value, lxw_format *format)
{
	scoped_string escaped = g_string_new(value);
	int *width = &writer->widths[writer->column];

	g_string_replace(escaped, "_x", "_x005F_x", 0);
	*width = MAX(*width, g_utf8_strlen(value, -1));
	check(worksheet_write_string(writer->sheet, writer->row, writer->column++, escaped->str,
				     format));
}

/* A port or a U is a number, so that it sorts as one. */
static void put_number(struct writer *writer, const char *value)
{
	int number = text_number(value);

	if (number < 0)
		put(writer, value, writer->plain);
	else
		check(worksheet_write_number(writer->sheet, writer->row, writer->column++, number,
					     writer->plain));
}

static void end_row(struct writer *writer)
{
	writer->row++;
	writer->column = 0;
}

/* For the sticker on one end of a cable. */
static const char *end_label(const struct end *end)
{
	const struct device *device = end->device;
	const char *port = text("P%02d", end->port);

	if (qsnet_clock_input(end))
		port = text("CLK%c", 'A' + end->port - QSNET_PORTS);
	else if (device->is_switch && device->network == NET_QSNET)
		port = text("M%d-P%02d", end->port / QSNET_CARD_PORTS,
			    end->port % QSNET_CARD_PORTS);
	else if (!device->is_switch)
		port = device->host->sibling ? text("%s-P%d", device->adapter, end->port) :
					       text("P%d", end->port);
	return text("%s%s%s%s%s%s-%s", device->host->rack, *device->host->rack ? " " : "",
		    *device->host->u ? "U" : "", device->host->u, *device->host->u ? " " : "",
		    device->name, port);
}

static const char *link_text(const struct cable *cable)
{
	enum network network = cable_network(cable);
	const char *kind = network || !cable->rate.speed ? network_names[network] :
							   rate_name(cable->rate);

	return is_midplane(cable) ? text("%s, midplane", kind) : kind;
}

static void put_cable(struct writer *writer, const struct cable *cable, bool speeds)
{
	const char *const *field = cable->record->field;

	for (int i = 0; i < CABLE_SPEED; i++)
		if (i % END_FIELDS == END_U || i % END_FIELDS == END_PORT)
			put_number(writer, field[i]);
		else
			put(writer, field[i], writer->plain);
	put(writer, speeds ? field[CABLE_SPEED] : link_text(cable), writer->plain);
	for (int i = 0; i < 2; i++)
		put(writer, is_midplane(cable) ? "" : end_label(&cable->end[i]), writer->plain);
	end_row(writer);
}

static void write_cables(struct writer *writer, const struct fabric *fabric)
{
	static const char *const groups[] = { "Source", "Destination", "Cable" };
	const struct table_form *form = &table_forms[TABLE_CABLES];
	const int last = CABLE_SPEED + 2;
	const struct cable *cable;
	bool speeds = false;

	for (cable = fabric->cables; cable; cable = cable->next)
		speeds |= *cable->record->field[CABLE_SPEED];

	begin_sheet(writer, form->name, 2);
	worksheet_activate(writer->sheet);
	for (int i = 0; i < G_N_ELEMENTS(groups); i++)
		check(worksheet_merge_range(writer->sheet, 0, i * END_FIELDS, 0,
					    MIN((i + 1) * END_FIELDS - 1, last), groups[i],
					    writer->group));
	end_row(writer);
	for (int i = 0; i < CABLE_SPEED; i++)
		put(writer, form->fields[i].title, writer->heading);
	put(writer, speeds ? "Speed" : "Link", writer->heading);
	put(writer, "Origin label", writer->heading);
	put(writer, "Destination label", writer->heading);
	end_row(writer);

	for (cable = fabric->cables; cable; cable = cable->next)
		put_cable(writer, cable, speeds);
	worksheet_autofilter(writer->sheet, 1, 0, writer->row - 1, last);
	end_sheet(writer);
}

static void begin_table(struct writer *writer, enum table table)
{
	const struct table_form *form = &table_forms[table];

	begin_sheet(writer, form->name, 1);
	for (int i = 0; i < MAX_FIELDS && form->fields[i].title; i++)
		put(writer, form->fields[i].title, writer->heading);
	end_row(writer);
}

static void put_record(struct writer *writer, enum table table, const struct record *row)
{
	for (int i = 0; i < MAX_FIELDS && table_forms[table].fields[i].title; i++)
		put(writer, row->field[i], writer->plain);
	end_row(writer);
}

static void write_table(struct writer *writer, const struct plan *plan, enum table table)
{
	if (!plan->tables.first[table])
		return;
	begin_table(writer, table);
	for (const struct record *row = plan->tables.first[table]; row; row = row->next)
		put_record(writer, table, row);
	end_sheet(writer);
}

/* The models in use go with the plan, so that it stands alone and they can be corrected. */
static void write_models(struct writer *writer, const struct plan *plan)
{
	static const enum table naming[] = { TABLE_LEGEND, TABLE_SLOTS };
	scoped_table written = g_hash_table_new(NULL, NULL);

	begin_table(writer, TABLE_MODELS);
	for (int i = 0; i < G_N_ELEMENTS(naming); i++) {
		for (struct record *row = plan->tables.first[naming[i]]; row; row = row->next) {
			const struct model *model;

			model = model_find(plan->models,
					   row->field[i ? SLOT_MODULE : LEGEND_MODEL]);
			if (model && g_hash_table_add(written, (void *)model))
				put_record(writer, TABLE_MODELS, model->record);
		}
	}
	end_sheet(writer);
}

static void write_about(struct writer *writer, const struct plan *plan)
{
	if (!plan->about->len)
		return;
	begin_sheet(writer, "About", 0);
	worksheet_set_column(writer->sheet, 0, 0, ABOUT_WIDTH, NULL);
	for (int i = 0; i < plan->about->len; i++) {
		int lines = strlen(plan->about->pdata[i]) / ABOUT_WIDTH + 1;

		worksheet_set_row(writer->sheet, i, (lines + 0.5) * LXW_DEF_ROW_HEIGHT, NULL);
		put(writer, plan->about->pdata[i], writer->prose);
		end_row(writer);
	}
}

static lxw_format *heading_format(lxw_workbook *book, lxw_color_t colour, int alignment)
{
	lxw_format *format = workbook_add_format(book);

	format_set_bold(format);
	format_set_bg_color(format, colour);
	format_set_border(format, LXW_BORDER_THIN);
	format_set_align(format, alignment);
	return format;
}

void write_workbook(const struct plan *plan, const char *path)
{
	struct writer writer = { workbook_new(path) };

	writer.group = heading_format(writer.book, 0xbdd7ee, LXW_ALIGN_CENTER);
	writer.heading = heading_format(writer.book, 0xddebf7, LXW_ALIGN_LEFT);
	writer.plain = workbook_add_format(writer.book);
	format_set_num_format(writer.plain, "@");
	format_set_align(writer.plain, LXW_ALIGN_LEFT);
	writer.prose = workbook_add_format(writer.book);
	format_set_text_wrap(writer.prose);
	format_set_align(writer.prose, LXW_ALIGN_VERTICAL_TOP);

	write_table(&writer, plan, TABLE_LEGEND);
	write_cables(&writer, &plan->fabric);
	write_table(&writer, plan, TABLE_SLOTS);
	write_table(&writer, plan, TABLE_PORTS);
	write_table(&writer, plan, TABLE_GUIDS);
	write_models(&writer, plan);
	write_table(&writer, plan, TABLE_ACCEPTED);
	write_about(&writer, plan);
	check(workbook_close(writer.book));
}
