/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting firmware, and what only the core needs to know of it. */
#ifndef CX2_CORE_FW_H
#define CX2_CORE_FW_H

#include <cx2/hw/setup.h>

#include "icm.h"

#define CX2_MAX_ERROR_DWORDS	64

/* How the chip's tables are laid out in ICM. */
struct cx2_profile {
	struct cx2_table_layout tables[CX2_TABLES];
	u64 size;
};

struct cx2_fw {
	struct list_head area;
	int max_commands;
	void __iomem *errors;
	unsigned int error_dwords;
	void __iomem *int_clear;
	u8 intx_pin;
	struct cx2_profile profile;
};

int cx2_fw_up(struct cx2_dev *dev);
void cx2_fw_down(struct cx2_dev *dev);
int cx2_caps_up(struct cx2_dev *dev);
int cx2_hca_up(struct cx2_dev *dev);
void cx2_hca_down(struct cx2_dev *dev);

/* These two return NULL, or the name of the answer that cannot be right. */
const char *cx2_caps_parse(struct cx2_caps *caps, const struct cx2_limits *lim,
			   u64 uar_bar_size, u64 ram_pages);
const char *cx2_profile_make(struct cx2_profile *profile,
			     const struct cx2_caps *caps,
			     const struct cx2_limits *lim);

/* Log that firmware's answer about @what is absurd, and return -EPROTO. */
int cx2_fw_nonsense(struct cx2_dev *dev, const char *what);

#endif /* CX2_CORE_FW_H */
