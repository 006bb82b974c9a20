/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CX2_IB_SRQ_H
#define CX2_IB_SRQ_H

#include <cx2/hw/cqe.h>
#include <cx2/srq.h>

#include "memory.h"

struct cx2_ib_srq_slot {
	u64 wr_id;
	u16 next;	/* a copy of the WQE's link, which is dearer to read */
	bool posted;
};

struct cx2_ib_srq {
	struct ib_srq ibsrq;

	/*
	 * The kernel's SRQs. Free WQEs form a list from @head to @tail; the
	 * lock covers it, and nests inside a CQ's.
	 */
	spinlock_t lock;
	u16 head;
	u16 tail;
	u16 posted;	/* wraps, as the chip's count does */
	struct cx2_ib_srq_slot *slots;

	u32 entries;
	u32 stride;
	u32 max_sge;
	struct cx2_srq hw;
	struct cx2_ib_queue queue;
};

static inline struct cx2_ib_srq *to_cx2_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct cx2_ib_srq, ibsrq);
}

const struct cx2_wqe_data *cx2_ib_srq_scatter(const struct cx2_ib_srq *srq,
					      const struct cx2_cqe *cqe);
bool cx2_ib_srq_complete(struct cx2_ib_srq *srq, const struct cx2_cqe *cqe, u64 *wr_id);

#endif /* CX2_IB_SRQ_H */
