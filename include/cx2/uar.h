/* SPDX-License-Identifier: GPL-2.0-only */
/* Doorbell pages (UARs) and BlueFlame registers. */
#ifndef CX2_UAR_H
#define CX2_UAR_H

#include <linux/types.h>

struct cx2_dev;

/* Each is one host page, and has a page of BlueFlame registers of its own. */
struct cx2_uar {
	u32 index;		/* as contexts name it */
	unsigned long pfn;
	unsigned long blueflame_pfn;	/* 0: none */
};

int cx2_uar_alloc(struct cx2_dev *dev, struct cx2_uar *uar);
void cx2_uar_free(struct cx2_dev *dev, struct cx2_uar *uar);

/* A register for one kernel QP, whose context must name @uar_index. */
struct cx2_blueflame {
	void __iomem *reg;	/* write-combining; use its halves in turn */
	void __iomem *doorbells;
	u32 uar_index;
	u32 half_size;
};

/* -EOPNOTSUPP or -ENOSPC: ring dev->doorbells instead. */
int cx2_blueflame_alloc(struct cx2_dev *dev, struct cx2_blueflame *bf);
void cx2_blueflame_free(struct cx2_dev *dev, struct cx2_blueflame *bf);

#endif /* CX2_UAR_H */
