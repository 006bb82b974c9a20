/* SPDX-License-Identifier: GPL-2.0-only */
/* A plan: its tables, the fabric that they describe, and what is wrong with it. */
#ifndef FABRIC_PLAN_H
#define FABRIC_PLAN_H

#include "report.h"

struct legend {
	const struct record *record;
	const char *pattern;		/* folded */
	int literals;			/* the more, the closer the fit */
	bool is_switch;
	const struct model *model;	/* NULL if it is not in the table */
	struct rate rate;
};

struct plan {
	struct tables tables;
	struct fabric fabric;
	struct report report;
	GHashTable *models;
	GHashTable *hosts;		/* the first device of each folded name */
	GHashTable *legend_names;
	GPtrArray *legend_patterns;
	GHashTable *port_labels;	/* lists of Ports rows, by folded label */
	GPtrArray *about;		/* paragraphs for a workbook that we write */
};

struct plan *plan_new(void);

/* Builds the fabric from the tables, and lints it. */
void plan_build(struct plan *plan);

struct device *plan_host(const struct plan *plan, const char *name);

/* legend.c */
void legend_load(struct plan *plan);
const struct legend *legend_find(const struct plan *plan, const char *name);
bool name_fits(const char *pattern, const char *key);

/* port.c */
struct host_port {
	const char *adapter;
	int port;
};

void port_labels_load(struct plan *plan);
int switch_port(const struct device *device, const struct record *record, int field);
struct host_port host_port(const struct plan *plan, const struct device *host,
			   const struct record *record, int field);
const char *adapter_name(const struct device *host, const char *spelling);

/* The lints. */
void lint_cables(struct plan *plan);
void lint_m1000e(struct plan *plan);
void lint_qsnet(struct plan *plan);
void lint_leaf_spine(struct plan *plan);
void lint_single_points(struct plan *plan);

/* For each device by index: 1 for a leaf, 2 for a spine and so on; else 0. */
int *switch_tiers(const struct fabric *fabric);

/* Whether a cable is part of a switched fabric whose redundancy we judge. */
bool carries_data(const struct cable *cable);

#endif
