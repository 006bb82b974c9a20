// SPDX-License-Identifier: GPL-2.0-only
/* Turns what people write in a port column into an adapter and a port number. */
#include <stdio.h>

#include "plan.h"
#include "qsnet.h"

#define MAX_LABEL_ROWS 1000

/* A date in Excel is a count of days; these are the years 1982 to 2173. */
#define FIRST_DATE	30000
#define LAST_DATE	100000

static bool looks_like_date(const char *label)
{
	static const char digits[] = "^\\d{1,4}([-/.])\\d\\d?\\1\\d{2,4}|^\\d{4}[-/.]";
	static const char month[] =
		"^(\\d\\d?\\W+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(\\W+\\d+)?$";
	int days = text_number(label);

	return (days >= FIRST_DATE && days < LAST_DATE) ||
	       g_regex_match_simple(digits, label, 0, 0) ||
	       g_regex_match_simple(month, label, G_REGEX_CASELESS, 0);
}

static G_NORETURN void bad_port(const struct record *record, int field, const char *cause)
{
	if (looks_like_date(record->field[field]))
		bad_field(record, field,
			  "is a date, which spreadsheets make of 1/3; format the column as text and type the port again");
	bad_field(record, field, cause);
}

/* 7, P7 or Port 7; else -1. */
static int plain_port(const char *label)
{
	int port;

	if (!g_ascii_strncasecmp(label, "port", 4))
		label += 4;
	else if (g_ascii_tolower(*label) == 'p')
		label++;
	port = text_number(label + (*label == ' '));
	return port <= MAX_PORT ? port : -1;
}

/* 3/2 or sw3p2: the second port of the third cage. */
static int split_port(const struct model *model, const char *label)
{
	g_autofree char *lower = g_ascii_strdown(label, -1);
	int cage, half, length = 0;

	if (sscanf(lower, "%3d/%1d%n", &cage, &half, &length) != 2 &&
	    sscanf(lower, "sw%3dp%1d%n", &cage, &half, &length) != 2)
		return -1;
	if (!model || label[length] || cage < 1 || half < 1 || half > model->split)
		return -1;
	return (cage - 1) * model->split + half;
}

int switch_port(const struct device *device, const struct record *record, int field)
{
	const char *label = record->field[field];
	int port = plain_port(label);

	if (port < 0 && device->network == NET_QSNET)
		port = qsnet_port(label);
	if (port < 0)
		port = split_port(device->model, label);
	if (port < 0 || port > MAX_PORT)
		bad_port(record, field, text("is not a port number of switch %s", device->name));
	return port;
}

static const char *nth_adapter(const struct device *host, int index)
{
	const char *stem = host->model ? host->model->record->field[MODEL_DEVICE] : "";

	return *stem ? text("%s%d", stem, index) : text("HCA-%d", index + 1);
}

/* HCA-2, and ibdm's U2, are the host's second adapter whatever its driver calls it. */
const char *adapter_name(const struct device *host, const char *spelling)
{
	int index = -1;

	if (g_ascii_toupper(*spelling) == 'U')
		index = text_number(spelling + 1) - 1;
	else if (!strchr(spelling, '_'))
		index = adapter_index(spelling);
	return index < 0 ? text_fold(spelling) : nth_adapter(host, index);
}

/* mlx4_0/P2, mlx4_0:2 or mlx4_0; the port is -1 for anything else. */
static struct host_port device_and_port(const struct device *host, const char *label)
{
	size_t length = strcspn(label, "/: ");
	char *device = g_strndup(label, length);

	if (!g_ascii_isalpha(*device) || !strpbrk(device, "0123456789") ||
	    (strchr(device, '-') && adapter_index(device) < 0))
		return (struct host_port){ NULL, -1 };
	return (struct host_port){
		adapter_name(host, device), label[length] ? plain_port(label + length + 1) : 1
	};
}

static const char *label_key(const char *label)
{
	int number = text_number(label);

	return number < 0 ? text_fold(label) : text("%d", number);
}

void port_labels_load(struct plan *plan)
{
	int rows = 0;

	for (struct record *row = plan->tables.first[TABLE_PORTS]; row; row = row->next) {
		const char *key = label_key(row->field[PORT_LABEL]);
		GSList *list = g_hash_table_lookup(plan->port_labels, key);

		if (++rows > MAX_LABEL_ROWS)
			bad_field(row, PORT_LABEL,
				  "is past the limit of " G_STRINGIFY(MAX_LABEL_ROWS) " labels");
		for (GSList *other = list; other; other = other->next) {
			const struct record *twin = other->data;

			if (!g_ascii_strcasecmp(twin->field[PORT_NAME], row->field[PORT_NAME]))
				bad_field(row, PORT_LABEL, text("is also in row %d", twin->row));
		}
		/* Rows for certain names come before the row for all. */
		list = *row->field[PORT_NAME] ? g_slist_prepend(list, row) :
						g_slist_append(list, row);
		g_hash_table_insert(plan->port_labels, (void *)key, list);
	}
}

static const struct record *find_label(const struct plan *plan, const struct device *host,
				       const char *label)
{
	if (!plan->tables.first[TABLE_PORTS])
		return NULL;
	for (GSList *at = g_hash_table_lookup(plan->port_labels, label_key(label)); at;
	     at = at->next) {
		const struct record *row = at->data;

		if (!*row->field[PORT_NAME] ||
		    name_fits(text_fold(row->field[PORT_NAME]), host->key))
			return row;
	}
	return NULL;
}

static struct host_port mapped_port(const struct device *host, const struct record *row)
{
	struct host_port found = device_and_port(host, row->field[PORT_DEVICE]);

	if (found.port < 1)
		bad_field(row, PORT_DEVICE, "is not a device such as mlx4_0 or mlx4_0/P2");
	if (*row->field[PORT_NUMBER])
		found.port = plain_port(row->field[PORT_NUMBER]);
	if (found.port < 1)
		bad_port(row, PORT_NUMBER, "is not a port number");
	return found;
}

struct host_port host_port(const struct plan *plan, const struct device *host,
			   const struct record *record, int field)
{
	const char *label = record->field[field];
	const struct record *row = find_label(plan, host, label);
	int each = host->model ? host->model->last_port : 2;
	struct host_port found;
	int number;

	if (row)
		return mapped_port(host, row);

	/* Bare numbers count through the ports of each adapter in turn, as IPoIB does from 0. */
	number = g_ascii_strncasecmp(label, "ib", 2) ? plain_port(label) :
						       plain_port(label + 2) + 1;
	if (number > 0)
		return (struct host_port){
			nth_adapter(host, (number - 1) / each), (number - 1) % each + 1
		};

	found = device_and_port(host, label);
	if (found.port < 1)
		bad_port(record, field,
			 text("is not a port of host %s; write 1, 2 or mlx4_0/P2, or define it in a Ports table",
			      host->name));
	return found;
}
