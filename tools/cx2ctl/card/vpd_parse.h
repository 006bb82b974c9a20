/* SPDX-License-Identifier: GPL-2.0-only */
/* PCI Vital Product Data. */
#ifndef CARD_VPD_PARSE_H
#define CARD_VPD_PARSE_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

#define VPD_MAX_SIZE	32768

struct vpd_field {
	char keyword[3];	/* "ID" for the product's name */
	bool writable;
	size_t at, size;
};

struct vpd {
	const uint8_t *bytes;
	size_t size;
	GArray *fields;
	const char *fault;	/* the first; the fields before it are listed */
	size_t fault_at;
};

struct vpd vpd_parse(const uint8_t *bytes, size_t size);
const struct vpd_field *vpd_find(const struct vpd *vpd, const char *keyword);
/* Without padding, and with escapes for what is not printable ASCII. */
char *vpd_text(const struct vpd *vpd, const struct vpd_field *field);

#endif
