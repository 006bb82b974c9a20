// SPDX-License-Identifier: GPL-2.0-only
/* Mailboxes as named fields: the check for reserved bits, and JSON. */
#include <inttypes.h>

#include "card.h"
#include "layouts.h"

enum kind { KIND_FIELD, KIND_BYTES, KIND_ARRAY, KIND_NESTED };

struct field {
	enum mt_layout layout;
	const char *name;
	enum kind kind;
	u16 offset;
	u16 arg;		/* the high bit, a size, or the inner layout */
	u8 lo;
};

#define LAYOUT_ROWS
static const struct field fields[] = {
#include "layouts.def"
};

void json_hex(GString *json, const u8 *data, size_t size)
{
	g_string_append_c(json, '"');
	for (size_t i = 0; i < size; i++) {
		g_string_append_c(json, "0123456789abcdef"[data[i] >> 4]);
		g_string_append_c(json, "0123456789abcdef"[data[i] & 0xf]);
	}
	g_string_append_c(json, '"');
}

void json_string(GString *json, const char *text)
{
	g_string_append_c(json, '"');
	for (const u8 *c = (const u8 *)text; *c; c++) {
		if (*c == '"' || *c == '\\' || !g_ascii_isprint(*c))
			g_string_append_printf(json, "\\u%04x", *c);
		else
			g_string_append_c(json, *c);
	}
	g_string_append_c(json, '"');
}

void json_key(GString *json, const char *key)
{
	if (json->len && !strchr("{[,", json->str[json->len - 1]))
		g_string_append_c(json, ',');
	if (key)
		g_string_append_printf(json, "\"%s\":", key);
}

void json_number(GString *json, const char *key, u64 value)
{
	json_key(json, key);
	g_string_append_printf(json, "%" PRIu64, value);
}

static void array_json(GString *json, const u8 *data, size_t size, size_t element)
{
	while (size && !data[size - 1])
		size--;
	g_string_append_c(json, '[');
	for (size_t at = 0; at < size; at += element) {
		json_key(json, NULL);
		json_hex(json, data + at, element);
	}
	g_string_append_c(json, ']');
}

static void take_field(GString *json, const struct field *f, u8 *data, size_t size)
{
	u8 *at = data + f->offset;

	switch (f->kind) {
	case KIND_FIELD:
		if (json)
			g_string_append_printf(json, "%u", get_bits(at, 0, f->arg, f->lo));
		put_bits(at, 0, f->arg, f->lo, 0);
		break;
	case KIND_BYTES:
		if (json)
			json_hex(json, at, f->arg);
		memset(at, 0, f->arg);
		break;
	default:
		if (json)
			array_json(json, at, size - f->offset, f->arg);
		memset(at, 0, size - f->offset);
	}
}

/* Clears every named bit of data, first printing it if there is a json. */
static void take_fields(GString *json, enum mt_layout layout, const char *prefix, u8 *data,
			size_t size)
{
	if (layout == LAYOUT_QP && get_field(data, QP_F_RSS))
		take_fields(json, LAYOUT_RSS, "rss.", data, size);

	for (const struct field *f = fields; f < fields + ARRAY_SIZE(fields); f++) {
		g_autofree char *lower = NULL;
		g_autofree char *name = NULL;

		if (f->layout != layout || f->offset >= size)
			continue;
		if (json) {
			lower = g_ascii_strdown(f->name, -1);
			name = g_strconcat(prefix, lower, f->kind == KIND_NESTED ? "." : "", NULL);
		}
		if (f->kind == KIND_NESTED) {
			take_fields(json, f->arg, name, data + f->offset, size - f->offset);
			continue;
		}
		if (json)
			json_key(json, name);
		take_field(json, f, data, size);
	}
}

int mt_layout_stray(enum mt_layout layout, const u8 *data, size_t size, u32 *bits)
{
	u8 left[MT_MAILBOX];

	memcpy(left, data, size);
	take_fields(NULL, layout, "", left, size);
	for (size_t at = 0; at < size; at += 4) {
		*bits = get32(left + at);
		if (*bits)
			return at;
	}
	return -1;
}

void mt_layout_json(GString *json, enum mt_layout layout, const u8 *data, size_t size)
{
	u8 left[MT_MAILBOX];
	char name[24];

	memcpy(left, data, size);
	g_string_append_c(json, '{');
	take_fields(json, layout, "", left, size);
	for (size_t at = 0; at < size; at += 4) {
		if (!get32(left + at))
			continue;
		g_snprintf(name, sizeof(name), "unnamed_0x%02zx", at);
		json_number(json, name, get32(left + at));
	}
	g_string_append_c(json, '}');
}
