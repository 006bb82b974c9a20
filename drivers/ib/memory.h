/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that the chip reaches: a process's pinned pages, or the kernel's. */
#ifndef CX2_IB_MEMORY_H
#define CX2_IB_MEMORY_H

#include <rdma/ib_umem.h>

#include <cx2/memory.h>

#include "context.h"

/* A range of a process's memory with its translations. Zeroed, it is empty. */
struct cx2_ib_pinned {
	struct ib_umem *umem;
	struct cx2_mtt mtt;
};

int cx2_ib_pin(struct ib_device *ibdev, struct cx2_ib_pinned *pinned, u64 start,
	       u64 length, u64 iova, int access);
int cx2_ib_pin_ring(struct ib_device *ibdev, struct cx2_ib_pinned *pinned, u64 start,
		    size_t size, int access);
void cx2_ib_unpin(struct ib_device *ibdev, struct cx2_ib_pinned *pinned);

/*
 * A queue's ring and doorbell record. Only one owner's half is in use, and
 * cx2_ib_queue_free() takes it in any state of completion.
 */
struct cx2_ib_queue {
	/* A process's. */
	struct cx2_ib_pinned pinned;
	struct cx2_ib_record_page *record_page;
	u32 record_offset;

	/* The kernel's. */
	struct cx2_buf buf;
	struct cx2_record record;
};

int cx2_ib_queue_pin_record(struct cx2_ib_queue *queue, struct ib_udata *udata,
			    u64 addr, size_t size);
void cx2_ib_queue_free(struct ib_device *ibdev, struct cx2_ib_queue *queue);
dma_addr_t cx2_ib_queue_record_dma(const struct cx2_ib_queue *queue);
u32 cx2_ib_queue_peek_record(const struct cx2_ib_queue *queue);

static inline bool cx2_ib_queue_is_users(const struct cx2_ib_queue *queue)
{
	return queue->pinned.umem;
}

static inline const struct cx2_mtt *cx2_ib_queue_mtt(const struct cx2_ib_queue *queue)
{
	return cx2_ib_queue_is_users(queue) ? &queue->pinned.mtt : &queue->buf.mtt;
}

#endif /* CX2_IB_MEMORY_H */
