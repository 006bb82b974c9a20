/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared receive queues. */
#ifndef CX2_SRQ_H
#define CX2_SRQ_H

#include <cx2/hw/eq.h>
#include <cx2/hw/srqc.h>

struct cx2_dev;
struct cx2_mtt;

/*
 * Set @event before cx2_srq_create(). It runs with interrupts off, and never
 * after cx2_srq_destroy() has returned.
 */
struct cx2_srq {
	void (*event)(struct cx2_srq *srq, enum cx2_event event);
	u32 srqn;
};

struct cx2_srq_attr {
	u32 entries;		/* a power of two, as is the stride */
	u32 stride;
	const struct cx2_mtt *mtt;
	dma_addr_t record;
	u32 pdn;
	bool xrc;		/* the last two hold only if this is set */
	u32 xrcdn;
	u32 cqn;
};

int cx2_srq_create(struct cx2_dev *dev, struct cx2_srq *srq,
		   const struct cx2_srq_attr *attr);
void cx2_srq_destroy(struct cx2_dev *dev, struct cx2_srq *srq);
/* Ask for one event when fewer than @limit WQEs are left. */
int cx2_srq_arm(struct cx2_dev *dev, struct cx2_srq *srq, u16 limit);
int cx2_srq_query(struct cx2_dev *dev, struct cx2_srq *srq, struct cx2_srqc *srqc);

/* For the core's event queue. */
void cx2_srq_event(struct cx2_dev *dev, u32 srqn, enum cx2_event event);

#endif /* CX2_SRQ_H */
