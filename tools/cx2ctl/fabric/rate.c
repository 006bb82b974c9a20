// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "rate.h"

static const struct {
	const char *name;
	const char *lane;
	double gbps;
} speeds[SPEED_COUNT] = {
	{ "", "", 0 },
	{ "SDR", "2.5G", 2.5 },
	{ "DDR", "5G", 5 },
	{ "QDR", "10G", 10 },
	{ "FDR10", "FDR10", 10.3125 },
	{ "FDR", "14G", 14 },
	{ "EDR", "25G", 25 },
	{ "HDR", "50G", 50 },
	{ "NDR", "100G", 100 },
	{ "XDR", "200G", 200 },
};

static enum speed parse_speed(const char *spelling, bool per_lane)
{
	char *unit;
	double gbps = g_ascii_strtod(spelling, &unit);

	unit += *unit == ' ';
	/* Without a width, "100G" could be a lane or the whole link. */
	per_lane &= !*unit || text_among(unit, "G Gb Gbps Gb/s");
	for (enum speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++)
		if (text_among(spelling, speeds[speed].name) ||
		    (per_lane && gbps == speeds[speed].gbps))
			return speed;
	return SPEED_UNKNOWN;
}

bool rate_parse(const char *spelling, struct rate *rate)
{
	char *rest;
	long width = strtol(spelling, &rest, 10);

	rest += *rest == ' ';
	if (rest == spelling)
		*rate = (struct rate){ 4, parse_speed(spelling, false) };
	else if (g_ascii_tolower(*rest) == 'x' &&
		 (width == 1 || width == 2 || width == 4 || width == 8 || width == 12))
		*rate = (struct rate){ width,
				       parse_speed(rest + 1 + strspn(rest + 1, " -"), true) };
	else
		*rate = (struct rate){};
	if (!rate->speed)
		rate->width = 0;
	return rate->speed;
}

struct rate rate_field(const struct record *record, int field)
{
	const char *spelling = record->field[field];
	struct rate rate;

	if (!rate_parse(spelling, &rate) && *spelling && !text_among(spelling, "- n/a"))
		bad_field(record, field,
			  "is not a speed; write the width and the rate of one lane, as 4x-10G or 4x QDR");
	return rate;
}

struct rate rate_min(struct rate a, struct rate b)
{
	if (!a.speed || !b.speed)
		return a.speed ? a : b;
	return (struct rate){ MIN(a.width, b.width), MIN(a.speed, b.speed) };
}

double rate_gbps(struct rate rate)
{
	return rate.width * speeds[rate.speed].gbps;
}

const char *speed_name(enum speed speed)
{
	return speeds[speed].name;
}

const char *rate_name(struct rate rate)
{
	return rate.speed ? text("%dx %s", rate.width, speeds[rate.speed].name) : "";
}

const char *rate_cell(struct rate rate)
{
	return rate.speed ? text("%dx-%s", rate.width, speeds[rate.speed].lane) : "";
}
