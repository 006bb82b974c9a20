// SPDX-License-Identifier: GPL-2.0-only
/* Reads what ibnetdiscover prints: its usual blocks, or its list of ports (-p). */
#include <stdio.h>
#include <stdlib.h>

#include "scan.h"

#define MAX_LINE 4096

struct reader {
	struct scan *scan;
	const char *path;
	int line;
	struct sighting node;		/* whose block this is */
	GHashTable *described;		/* GUIDs that have a block */
	GArray *mentioned;		/* GUIDs that a link leads to */
	int links;
};

static G_NORETURN void bad_line(const struct reader *reader, const char *cause)
{
	die("%s, line %d: %s", reader->path, reader->line, cause);
}

static char *skip_blanks(const char *at)
{
	return (char *)at + strspn(at, " \t");
}

/* The following step past what they recognise, and leave NULL if it is not there. */

static char *take_id(char *at, struct sighting *seen)
{
	char *rest;

	if (!at)
		return NULL;
	at = skip_blanks(at);
	if (at[0] != '"' || !at[1] || at[2] != '-')
		return NULL;
	seen->is_switch = at[1] == 'S';
	seen->node_guid = strtoull(at + 3, &rest, 16);
	return *rest == '"' && seen->node_guid ? rest + 1 : NULL;
}

/* [7], then perhaps [ext 3] and (2c90300100001) */
static char *take_port(char *at, struct sighting *seen)
{
	unsigned long port;

	if (!at || *at != '[')
		return NULL;
	port = strtoul(at + 1, &at, 10);
	if (*at++ != ']' || !port || port > MAX_PORT)
		return NULL;
	seen->port = port;
	seen->port_guid = 0;
	if (*at == '[' && strchr(at, ']'))
		at = strchr(at, ']') + 1;
	at = skip_blanks(at);
	if (*at != '(')
		return at;
	seen->port_guid = strtoull(at + 1, &at, 16);
	return *at == ')' ? at + 1 : NULL;
}

/* The name may itself hold quotes, so it runs to the last one. */
static char *take_name(char *at, struct sighting *seen)
{
	char *open = at ? strchr(at, '"') : NULL;
	char *close = open ? strrchr(open + 1, '"') : NULL;

	if (!close)
		return NULL;
	*close = '\0';
	seen->description = open + 1;
	return close + 1;
}

static void add_link(struct reader *reader, const struct sighting *from,
		     const struct sighting *to, struct rate rate)
{
	const char *conflict = scan_add_link(reader->scan, from, to, rate);

	if (conflict)
		bad_line(reader, conflict);
	reader->links++;
}

/* Switch 36 "S-0002c90300200000" # "leaf1" base port 0 lid 2 lmc 0 */
static void read_node(struct reader *reader, char *at)
{
	struct sighting *node = &reader->node;
	unsigned long ports = strtoul(at + strcspn(at, " \t"), &at, 10);

	if (!take_name(take_id(at, node), node) || ports > MAX_PORT)
		bad_line(reader, "not a device as ibnetdiscover prints one");
	node->port_count = ports;
	g_hash_table_add(reader->described, g_memdup2(&node->node_guid, sizeof(uint64_t)));
}

/* [1] "H-0002c90300100000"[1](2c90300100001) # "node1 HCA-1" lid 1 4xQDR */
static void read_link(struct reader *reader, char *at)
{
	struct sighting far = {};
	struct rate rate = {};
	char *word;

	if (!reader->node.node_guid)
		bad_line(reader, "a link comes before any device; is the top of the dump missing?");
	at = take_name(take_port(take_id(take_port(at, &reader->node), &far), &far), &far);
	if (!at)
		bad_line(reader, "not a link as ibnetdiscover prints one");
	while ((word = strsep(&at, " \t")) && !rate_parse(word, &rate))
		;
	add_link(reader, &reader->node, &far, rate);
	g_array_append_val(reader->mentioned, far.node_guid);
}

/* SW 1719 10 0x7cfe9003009ce5b0 */
static char *take_listed_port(char *at, struct sighting *seen)
{
	int length = 0;
	char type[3];

	if (!at || sscanf(at, "%2s %*u %3d %" SCNx64 "%n", type, &seen->port, &seen->port_guid,
			  &length) != 3)
		return NULL;
	if (seen->port < 1 || seen->port > MAX_PORT || !seen->port_guid)
		return NULL;
	seen->is_switch = !strcmp(type, "SW");
	seen->node_guid = seen->is_switch ? seen->port_guid : 0;
	return at + length;
}

/* SW 1719 10 0x7cfe9003009ce5b0 4x EDR - CA 134 1 0x7cfe9003003b4bde ( 'leaf1' - 'node1' ) */
static void read_listed_link(struct reader *reader, char *at)
{
	struct sighting near = {}, far = {};
	char *dash, *open, *middle, *close;
	struct rate rate;

	at = take_listed_port(at, &near);
	if (at && strcspn(at, "'") < strcspn(at, "-"))
		return;		/* the port is down */
	dash = at ? strchr(at, '-') : NULL;
	open = take_listed_port(dash ? dash + 1 : NULL, &far);
	open = open ? strchr(open, '\'') : NULL;
	middle = open ? strstr(open + 1, "' - '") : NULL;
	close = middle ? strrchr(middle + strlen("' - '"), '\'') : NULL;
	if (!close)
		bad_line(reader, "not a port as 'ibnetdiscover -p' prints one");

	*dash = '\0';
	*middle = '\0';
	*close = '\0';
	near.description = open + 1;
	far.description = middle + strlen("' - '");
	rate_parse(g_strstrip(at), &rate);
	add_link(reader, &near, &far, rate);
}

/* Whether the line has one of @words, and then a number. */
static bool starts_with(const char *line, const char *words)
{
	size_t length = strcspn(line, " \t\r\n");
	char word[8];

	if (length >= sizeof(word))
		return false;
	memcpy(word, line, length);
	word[length] = '\0';
	return length && strstr(words, word) && text_among(word, words) &&
	       g_ascii_isdigit(*skip_blanks(line + length));
}

static char *first_line(const struct file *file)
{
	return file->data + (g_str_has_prefix(file->data, "\ufeff") ? strlen("\ufeff") : 0);
}

bool is_dump(const struct file *file)
{
	return g_regex_match_simple("^\\h*((Switch|Ca|Rt)[\\h\\d]+\".-|(SW|CA|RT)[\\h\\d]+0x)",
				    first_line(file), G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* Other lines are comments, ids, headings, prompts or warnings. */
static void read_line(struct reader *reader, char *line)
{
	if (line[0] == '[' && g_ascii_isdigit(line[1]))
		read_link(reader, line);
	else if (starts_with(line, "Switch Ca Rt"))
		read_node(reader, line);
	else if (starts_with(line, "SW CA RT"))
		read_listed_link(reader, line);
}

/* Cables missing from a dump that was cut short must not be reported as unplugged. */
static void check_whole(const struct reader *reader)
{
	if (!reader->links)
		die("%s: no links found; expected the output of ibnetdiscover", reader->path);
	for (int i = 0; i < reader->mentioned->len; i++) {
		uint64_t guid = g_array_index(reader->mentioned, uint64_t, i);

		if (!g_hash_table_contains(reader->described, &guid) &&
		    scan_find(reader->scan, guid))
			die("%s: the dump is incomplete: links lead to " GUID_FORMAT
			    ", which it never describes", reader->path, guid);
	}
}

void scan_dump(struct scan *scan, const struct file *file)
{
	scoped_table described = g_hash_table_new_full(g_int64_hash, g_int64_equal,
								g_free, NULL);
	scoped_array mentioned = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct reader reader = { scan, file->path, .described = described, .mentioned = mentioned };
	char *line = first_line(file);

	if (strlen(file->data) != file->size)
		die("%s: not plain text; expected the output of ibnetdiscover", file->path);
	while (*line) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + (strncmp(end, "\r\n", 2) ? !!*end : 2);

		reader.line++;
		if (end - line > MAX_LINE)
			bad_line(&reader, "longer than the limit of " G_STRINGIFY(MAX_LINE) " bytes");
		*end = '\0';
		read_line(&reader, skip_blanks(line));
		line = next;
	}
	check_whole(&reader);
}
