// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "vpd_parse.h"

/* Both a large tag and a keyword have three bytes before their data. */
#define HEAD	3

enum tag {
	TAG_END = 0x78,
	TAG_NAME = 0x82,
	TAG_READ_ONLY = 0x90,
	TAG_WRITABLE = 0x91,
};

static void blame(struct vpd *vpd, size_t at, const char *fault)
{
	if (!vpd->fault) {
		vpd->fault = fault;
		vpd->fault_at = at;
	}
}

static void check_sum(struct vpd *vpd, const struct vpd_field *field)
{
	uint8_t sum = 0;

	for (size_t i = 0; field->size && i <= field->at; i++)
		sum += vpd->bytes[i];
	if (sum || !field->size)
		blame(vpd, field->at, "the checksum is wrong");
}

static void parse_keywords(struct vpd *vpd, size_t at, size_t end, bool writable)
{
	bool summed = false;

	while (at < end) {
		const uint8_t *head = vpd->bytes + at;
		struct vpd_field field = { .writable = writable, .at = at + HEAD };

		if (end - at < HEAD || head[2] > end - field.at)
			return blame(vpd, at, "a field runs past the end of its area");
		if (!g_ascii_isalnum(head[0]) || !g_ascii_isalnum(head[1]))
			return blame(vpd, at, "a field has no keyword");

		memcpy(field.keyword, head, 2);
		field.size = head[2];
		if (!writable && !strcmp(field.keyword, "RV")) {
			check_sum(vpd, &field);
			summed = true;
		} else if (strcmp(field.keyword, "RW")) {
			g_array_append_val(vpd->fields, field);
		}
		at = field.at + field.size;
	}
	if (!writable && !summed)
		blame(vpd, end, "the read-only area has no checksum");
}

/* The name, the read-only area and, if any, the writable one: in that order. */
static void parse_areas(struct vpd *vpd)
{
	static const enum tag order[] = { TAG_NAME, TAG_READ_ONLY, TAG_WRITABLE };
	size_t at = 0, size;

	for (size_t i = 0; i < G_N_ELEMENTS(order) && at < vpd->size; i++) {
		if (order[i] == TAG_WRITABLE && vpd->bytes[at] == TAG_END)
			break;
		if (vpd->bytes[at] != order[i])
			return blame(vpd, at, i ? "a tag is unknown or out of place" :
						  "this is blank, or is not product data");
		if (vpd->size - at < HEAD)
			return blame(vpd, at, "the data is truncated");

		size = vpd->bytes[at + 1] | vpd->bytes[at + 2] << 8;
		at += HEAD;
		if (size > vpd->size - at)
			return blame(vpd, at, "the data is truncated");

		if (order[i] == TAG_NAME)
			g_array_append_vals(vpd->fields,
					    &(struct vpd_field){ "ID", false, at, size }, 1);
		else
			parse_keywords(vpd, at, at + size, order[i] == TAG_WRITABLE);
		at += size;
	}
	if (at == vpd->size)
		blame(vpd, at, "the data is truncated");
	else if (vpd->bytes[at] != TAG_END)
		blame(vpd, at, "the end tag is missing");
}

struct vpd vpd_parse(const uint8_t *bytes, size_t size)
{
	struct vpd vpd = { bytes, size, g_array_new(FALSE, FALSE, sizeof(struct vpd_field)) };

	parse_areas(&vpd);
	return vpd;
}

const struct vpd_field *vpd_find(const struct vpd *vpd, const char *keyword)
{
	for (size_t i = 0; i < vpd->fields->len; i++) {
		const struct vpd_field *field = &g_array_index(vpd->fields, struct vpd_field, i);

		if (!strcmp(field->keyword, keyword))
			return field;
	}
	return NULL;
}

char *vpd_text(const struct vpd *vpd, const struct vpd_field *field)
{
	g_autofree char *text = g_strndup((const char *)vpd->bytes + field->at, field->size);

	return g_strescape(g_strchomp(text), "\"\\");
}
