/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables of a plan, as text. Each is known by its header, whichever sheet
 * or file it is in. Readers and planners both produce them.
 */
#ifndef FABRIC_TABLE_H
#define FABRIC_TABLE_H

#include "sheet.h"

enum table {
	TABLE_CABLES,
	TABLE_MODELS,
	TABLE_GUIDS,
	TABLE_LEGEND,
	TABLE_PORTS,
	TABLE_SLOTS,
	TABLE_ACCEPTED,
	TABLE_COUNT
};

/* A cable has the END_ fields of its source, those of its destination, and a speed. */
enum { END_RACK, END_U, END_NAME, END_PORT, END_FIELDS };
enum { CABLE_SOURCE = 0, CABLE_DESTINATION = END_FIELDS, CABLE_SPEED = 2 * END_FIELDS };
enum {
	MODEL_NAME, MODEL_TYPE, MODEL_NETWORK, MODEL_PORTS, MODEL_WIDE, MODEL_MIDPLANE,
	MODEL_BAYS, MODEL_SPLIT, MODEL_SPEED, MODEL_DEVICE, MODEL_IBDM, MAX_FIELDS
};

enum { GUID_NAME, GUID_DEVICE, GUID_GUID, GUID_COMMENT };
enum { LEGEND_NAME, LEGEND_MODEL, LEGEND_TYPE, LEGEND_SPEED, LEGEND_COMMENT };
enum { PORT_LABEL, PORT_DEVICE, PORT_NUMBER, PORT_NAME };
enum { SLOT_ENCLOSURE, SLOT_SLOT, SLOT_MODULE, SLOT_COMMENT };
enum { ACCEPTED_KIND, ACCEPTED_COMMENT };

#define MAX_FIELD_BYTES	255

#define FIELD_NEEDED	1	/* in the header and in every row */
#define FIELD_HEADED	2	/* in the header */
#define FIELD_PROSE	4	/* only shown, so anything goes */

struct field_form {
	const char *title;
	const char *aliases;	/* without spaces or punctuation */
	unsigned int flags;
};

struct table_form {
	const char *name;
	struct field_form fields[MAX_FIELDS];
};

extern const struct table_form table_forms[TABLE_COUNT];

struct header {
	const struct sheet *sheet;
	enum table table;
	int column[MAX_FIELDS];		/* -1 if absent */
};

struct record {
	struct record *next;
	const struct header *header;	/* NULL in a table that we made */
	const char *sheet;		/* or the name of the CSV file */
	int row;
	const char *field[MAX_FIELDS];	/* "" if empty */
};

struct tables {
	struct record *first[TABLE_COUNT], *last[TABLE_COUNT];
	GSList *skipped;		/* records whose first field says what was not read */
};

void tables_read(struct tables *tables, const struct file *file, const char *encoding);

/* Appends a row to a table that we are making. */
struct record *tables_append(struct tables *tables, enum table table, const char *const *fields);
#define tables_add(tables, table, ...) \
	tables_append(tables, table, ((struct record){ .field = { __VA_ARGS__ } }).field)

/* The columns that the header of @table must have. */
const char *needed_titles(enum table table);

/* Dies with the cell, its text and @cause, which continues the sentence. */
G_NORETURN void bad_field(const struct record *record, int field, const char *cause);

/* Fills @header if @row heads a table. @above is the row before it, or NULL. */
bool header_parse(struct header *header, const struct row *row, const struct row *above);

#endif
