// SPDX-License-Identifier: GPL-2.0-only
/* Recognises the header of each table, in any letter case and column order. */
#include "table.h"

#define NAME_ALIASES	"node host hostname nodename devicename"
#define DEVICE_ALIASES	"hca hcaname adapter"
#define SOURCE_WORDS	"source src origin from a"
#define DESTINATION_WORDS "destination dest dst to z b"

const struct table_form table_forms[TABLE_COUNT] = {
	[TABLE_CABLES] = { "PTP", {
		{ "Rack", "cabinet" },
		{ "U", "unit ru rackunit" },
		{ "Name", NAME_ALIASES " device switch", FIELD_NEEDED },
		{ "HCA/port", "port portno portnumber hostport switchport", FIELD_NEEDED },
		{ "Rack" },
		{ "U" },
		{ "Name", NULL, FIELD_NEEDED },
		{ "Port", NULL, FIELD_NEEDED },
		{ "Speed", "rate" },
	} },
	[TABLE_MODELS] = { "Models", {
		{ "Model", NULL, FIELD_NEEDED },
		{ "Type", "switchhca", FIELD_NEEDED },
		{ "Network" },
		{ "Port numbers", NULL, FIELD_HEADED },
		{ "Wide ports" },
		{ "Midplane ports" },
		{ "Bays" },
		{ "Split" },
		{ "Speed" },
		{ "Device" },
		{ "ibdm type" },
	} },
	[TABLE_GUIDS] = { "GUIDs", {
		{ "Name", NAME_ALIASES, FIELD_NEEDED },
		{ "Device", DEVICE_ALIASES },
		{ "GUID", "nodeguid portguid", FIELD_HEADED },
		{ "Description", NULL, FIELD_PROSE },
	} },
	[TABLE_LEGEND] = { "Legend", {
		{ "Name", "pattern", FIELD_NEEDED },
		{ "Model", NULL, FIELD_HEADED },
		{ "Switch/HCA", "hcaswitch type", FIELD_NEEDED },
		{ "Speed", "rate" },
		{ "Comments", "comment", FIELD_PROSE },
	} },
	[TABLE_PORTS] = { "Ports", {
		{ "Label", NULL, FIELD_NEEDED },
		{ "Device", DEVICE_ALIASES, FIELD_NEEDED },
		{ "Port" },
		{ "Name", "pattern" },
	} },
	[TABLE_SLOTS] = { "Slots", {
		{ "Enclosure", "chassis", FIELD_NEEDED },
		{ "Slot", "bay", FIELD_NEEDED },
		{ "Module", NULL, FIELD_HEADED },
		{ "Comments", "comment", FIELD_PROSE },
	} },
	[TABLE_ACCEPTED] = { "Accepted", {
		{ "Accepted finding", NULL, FIELD_NEEDED },
		{ "Reason", NULL, FIELD_PROSE },
	} },
};

/* The port map of NVIDIA's Cable Validation Tool. */
static const struct table_form hca_map_form = { "Ports", {
	{ "Port", NULL, FIELD_NEEDED },
	{ "hca-name", NULL, FIELD_NEEDED },
} };

#define WORD_SIZE 32

enum side { SOURCE, DESTINATION, EITHER };

struct candidate {
	int column;
	enum side side;
};

/* The columns that could hold one field of a cable's ends. */
struct candidates {
	int count;
	struct candidate at[8];
};

static const char *squeeze(const char *title, char word[WORD_SIZE])
{
	int length = 0;

	for (; *title && *title != '(' && length < WORD_SIZE - 1; title++)
		if (g_ascii_isalnum(*title))
			word[length++] = g_ascii_tolower(*title);
	word[length] = '\0';
	return word;
}

static bool names_field(const char *word, const struct field_form *field)
{
	char title[WORD_SIZE];

	return field->title && (!strcmp(word, squeeze(field->title, title)) ||
				text_among(word, field->aliases ?: ""));
}

static bool is_complete(const struct header *header, const struct table_form *form)
{
	for (int i = 0; i < MAX_FIELDS; i++)
		if (form->fields[i].flags & (FIELD_NEEDED | FIELD_HEADED) && header->column[i] < 0)
			return false;
	return true;
}

static bool parse_plain(struct header *header, const struct row *row,
			const struct table_form *form)
{
	char word[WORD_SIZE];

	memset(header->column, -1, sizeof(header->column));
	for (int column = row->width - 1; column >= 0; column--) {
		squeeze(row_cell(row, column), word);
		for (int i = 0; *word && i < MAX_FIELDS; i++)
			if (names_field(word, &form->fields[i]))
				header->column[i] = column;
	}
	return is_complete(header, form);
}

static enum side side_named(const char *word)
{
	if (text_among(word, SOURCE_WORDS))
		return SOURCE;
	return text_among(word, DESTINATION_WORDS) ? DESTINATION : EITHER;
}

/* Returns the END_ field of a title such as "Port" or "Source port", or -1. */
static int end_field(const char *word, enum side *side)
{
	for (int split = 0; word[split] && split <= strlen("destination"); split++) {
		char prefix[WORD_SIZE];

		g_strlcpy(prefix, word, split + 1);
		*side = side_named(prefix);
		if (split && *side == EITHER)
			continue;
		for (int i = 0; i < END_FIELDS; i++)
			if (names_field(word + split, &table_forms[TABLE_CABLES].fields[i]))
				return i;
	}
	return -1;
}

static bool is_hca_port(const struct row *row, int column)
{
	char word[WORD_SIZE];

	return !strcmp(squeeze(row_cell(row, column), word), "hcaport");
}

/* Which end stands on the left, going by the first column that says. */
static enum side left_side(const struct candidates *found)
{
	for (int field = END_PORT; field >= 0; field--)
		for (int i = 0; found[field].count == 2 && i < 2; i++)
			if (found[field].at[i].side != EITHER)
				return found[field].at[i].side ^ i;
	return SOURCE;
}

/* Of more than two columns, only those whose titles name an end can be told to hold one. */
static void keep_sided(struct candidates *found)
{
	struct candidates sided = {};

	for (int i = 0; i < found->count; i++)
		if (found->at[i].side != EITHER)
			sided.at[sided.count++] = found->at[i];
	if (found->count > 2 && sided.count == 2 && sided.at[0].side != sided.at[1].side)
		*found = sided;
}

static void check_two_ends(const struct header *header, const struct row *row,
			   const struct candidates *found)
{
	for (int field = END_NAME; field <= END_PORT; field++)
		if (found[field].count > 2)
			die("%s: a third column of %s, and a cable has two ends; retitle it, or put each table on a sheet of its own",
			    cell_name(header->sheet, row->number, found[field].at[2].column),
			    field == END_NAME ? "names" : "ports");
}

static void assign_ends(struct header *header, const struct candidates *found)
{
	int boundary = MAX(found[END_NAME].at[0].column, found[END_PORT].at[0].column);
	enum side left = left_side(found);

	for (int field = 0; field < END_FIELDS; field++) {
		const struct candidate *at = found[field].at;
		int count = MIN(found[field].count, 2);

		for (int i = 0; i < count; i++) {
			enum side side = at[i].side;

			if (side == EITHER && count == 1)
				side = left ^ (at[i].column > boundary);
			else if (side == EITHER)
				side = at[!i].side == EITHER ? left ^ i : !at[!i].side;
			header->column[side * END_FIELDS + field] = at[i].column;
		}
	}
}

static bool parse_cables(struct header *header, const struct row *row, const struct row *above)
{
	const struct table_form *form = &table_forms[TABLE_CABLES];
	struct candidates found[END_FIELDS] = {};
	struct candidates *names = &found[END_NAME];
	char word[WORD_SIZE];

	memset(header->column, -1, sizeof(header->column));
	for (int column = 0; column < row->width; column++) {
		enum side side;
		int field = end_field(squeeze(row_cell(row, column), word), &side);

		if (names_field(word, &form->fields[CABLE_SPEED]))
			header->column[CABLE_SPEED] = column;
		if (field < 0 || found[field].count == G_N_ELEMENTS(found->at))
			continue;
		if (side == EITHER)
			side = side_named(squeeze(row_cell(above, column), word));
		if (side == EITHER && is_hca_port(row, column))
			side = SOURCE;
		found[field].at[found[field].count++] = (struct candidate){ column, side };
	}
	/* NVIDIA's own example heads the destination "Rack, Name, Name, Port". */
	if (names->count == 3 && found[END_U].count == 1 && names->at[1].side == EITHER) {
		found[END_U].at[found[END_U].count++] = names->at[1];
		names->at[1] = names->at[--names->count];
	}
	for (int field = 0; field < END_FIELDS; field++)
		keep_sided(&found[field]);
	assign_ends(header, found);
	if (!is_complete(header, form))
		return false;
	check_two_ends(header, row, found);
	return true;
}

bool header_parse(struct header *header, const struct row *row, const struct row *above)
{
	header->table = TABLE_CABLES;
	if (parse_cables(header, row, above)) {
		/* Columns that were moved leave their group headings behind. */
		if (is_hca_port(row, header->column[CABLE_DESTINATION + END_PORT]) &&
		    !is_hca_port(row, header->column[CABLE_SOURCE + END_PORT]))
			return parse_cables(header, row, NULL);
		return true;
	}
	while (++header->table < TABLE_COUNT)
		if (parse_plain(header, row, &table_forms[header->table]))
			return true;
	header->table = TABLE_PORTS;
	return parse_plain(header, row, &hca_map_form);
}
