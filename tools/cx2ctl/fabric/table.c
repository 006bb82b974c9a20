// SPDX-License-Identifier: GPL-2.0-only
#include "table.h"

#define MAX_TITLE_ROWS 100	/* above a sheet's first header */

void bad_field(const struct record *record, int field, const char *cause)
{
	const struct header *header = record->header;

	if (!header)
		die("'%s' %s", record->field[field], cause);
	die("%s: '%.60s' %s", cell_name(header->sheet, record->row, header->column[field]),
	    record->field[field], cause);
}

struct record *tables_append(struct tables *tables, enum table table, const char *const *fields)
{
	struct record *record = g_new0(struct record, 1);
	struct record *last = tables->last[table];

	for (int i = 0; i < MAX_FIELDS; i++)
		record->field[i] = fields[i] ?: "";
	record->sheet = table_forms[table].name;
	record->row = last ? last->row + 1 : table == TABLE_CABLES ? 3 : 2;
	*(last ? &last->next : &tables->first[table]) = record;
	tables->last[table] = record;
	return record;
}

static const char *sheet_title(const struct sheet *sheet)
{
	return sheet->name ?: basename(sheet->book->path);
}

static void note_skipped(struct tables *tables, const struct sheet *sheet, int row,
			 const char *what)
{
	struct record *record = g_new0(struct record, 1);

	*record = (struct record){ .sheet = sheet_title(sheet), .row = row, .field = { what } };
	tables->skipped = g_slist_prepend(tables->skipped, record);
}

static void check_field(const struct header *header, const struct row *row, int field)
{
	const struct field_form *form = &table_forms[header->table].fields[field];
	const char *value = row_cell(row, header->column[field]);
	const char *fault = NULL;

	if (form->flags & FIELD_PROSE)
		return;
	if (*value == *CELL_UNREADABLE)
		fault = text("holds %s", value + 1);
	else if (!*value && form->flags & FIELD_NEEDED)
		fault = "is empty";
	else if (strnlen(value, MAX_FIELD_BYTES + 1) > MAX_FIELD_BYTES)
		fault = "is longer than the limit of " G_STRINGIFY(MAX_FIELD_BYTES) " bytes";
	if (fault)
		die("%s: %s %s", cell_name(header->sheet, row->number, header->column[field]),
		    form->title, fault);
}

/* Whether an incomplete row is a heading, a remark or a total, and no entry. */
static bool is_aside(struct tables *tables, const struct header *header, const struct row *row)
{
	const struct field_form *fields = table_forms[header->table].fields;
	int needed = 0, given = 0, cells = 0;
	const char *first = NULL;

	for (int i = 0; i < MAX_FIELDS; i++) {
		needed += fields[i].flags & FIELD_NEEDED;
		given += fields[i].flags & FIELD_NEEDED && *row_cell(row, header->column[i]);
	}
	if (given == needed)
		return false;
	for (int i = row->width - 1; i >= 0; i--) {
		cells += !!row->cells[i];
		first = row->cells[i] ?: first;
	}
	if (!given || *first == '#' ||
	    text_among(first, "total totals total: sum source destination"))
		return true;
	if (cells == 1 && header->table == TABLE_CABLES)
		note_skipped(tables, header->sheet, row->number,
			     text("'%.60s' stands alone in its row, and was taken as a heading",
				  first));
	return cells == 1;
}

static void read_record(struct tables *tables, const struct header *header, const struct row *row)
{
	const char *fields[MAX_FIELDS];
	struct record *record;

	if (is_aside(tables, header, row))
		return;
	for (int i = 0; i < MAX_FIELDS; i++) {
		check_field(header, row, i);
		fields[i] = row_cell(row, header->column[i]);
		if (*fields[i] == *CELL_UNREADABLE)
			fields[i] = "";
	}
	record = tables_append(tables, header->table, fields);
	record->header = header;
	record->sheet = sheet_title(header->sheet);
	record->row = row->number;
}

/* Spares the rows of a long table the search for a further header. */
static bool has_number(const struct header *header, const struct row *row)
{
	for (int i = 0; header && i < MAX_FIELDS; i++)
		if (g_ascii_isdigit(*row_cell(row, header->column[i])))
			return true;
	return false;
}

const char *needed_titles(enum table table)
{
	const struct field_form *fields = table_forms[table].fields;
	GString *titles = g_string_new(NULL);

	for (int i = 0; i < MAX_FIELDS; i++)
		if (fields[i].flags & (FIELD_NEEDED | FIELD_HEADED))
			g_string_append_printf(titles, "%s%s", titles->len ? ", " : "",
					       fields[i].title);
	return titles->str;
}

static bool read_sheet(struct tables *tables, const struct sheet *sheet)
{
	const struct row *rows = (struct row *)sheet->rows->data;
	struct header found = { .sheet = sheet };
	const struct header *header = NULL;

	for (int i = 0; i < sheet->rows->len && (header || i <= MAX_TITLE_ROWS); i++) {
		if (has_number(header, &rows[i]) ||
		    !header_parse(&found, &rows[i], i ? &rows[i - 1] : NULL)) {
			if (header)
				read_record(tables, header, &rows[i]);
			continue;
		}
		if (sheet->hidden && found.table == TABLE_CABLES) {
			note_skipped(tables, sheet, rows[i].number,
				     "the sheet is hidden, so its cables were left out");
			return true;
		}
		header = g_memdup2(&found, sizeof(found));
	}
	return header;
}

/* Other sheets are the user's own business, but these two must make sense. */
static void check_unread(const struct sheet *sheet)
{
	static const enum table expected[] = { TABLE_CABLES, TABLE_LEGEND };

	for (int i = 0; sheet->name && i < G_N_ELEMENTS(expected); i++)
		if (text_among(sheet->name, table_forms[expected[i]].name))
			die("%s, sheet %s: no header row with the columns %s", sheet->book->path,
			    sheet->name, needed_titles(expected[i]));
}

void tables_read(struct tables *tables, const struct file *file, const char *encoding)
{
	struct book *book = book_read(file, encoding);
	bool any = false;

	for (int i = 0; i < book->sheets->len; i++) {
		if (read_sheet(tables, book->sheets->pdata[i]))
			any = true;
		else
			check_unread(book->sheets->pdata[i]);
	}
	if (!any)
		die("%s: no header row found; cables need the columns %s, and a legend %s",
		    file->path, needed_titles(TABLE_CABLES), needed_titles(TABLE_LEGEND));
}
