/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CX2_IB_CQ_H
#define CX2_IB_CQ_H

#include <linux/irq_work.h>

#include <cx2/cq.h>
#include <cx2/hw/cqe.h>

#include "memory.h"
#include "ring.h"

struct cx2_ib_qp;

/* No masked QP number looks like this. */
#define CX2_IB_NO_QPN	cpu_to_be32(U32_MAX)

/* The last QP to complete a request of one kind, since they come in runs. */
struct cx2_ib_recent {
	struct cx2_ib_qp *qp;
	__be32 qpn;
};

struct cx2_ib_cq {
	struct ib_cq ibcq;

	/* The kernel's CQs. The lock covers this group and the QPs' tails. */
	spinlock_t lock;
	u32 consumer;
	struct cx2_cqe *next;		/* entry number @consumer */
	struct cx2_cqe *end;
	struct cx2_cq_record *record;
	struct cx2_ib_recent sender;
	struct cx2_ib_recent receiver;
	u8 owner;			/* the owner bit of a new entry at @next */
	bool dead;			/* software completes the QPs' requests */
	bool garbled;			/* no further entry is believed */

	bool wants_events;
	struct cx2_cqe *ring;
	struct xarray qps;		/* the kernel QPs that complete here */
	struct irq_work dead_event;

	struct cx2_cq hw;
	struct cx2_ib_queue queue;

	/* A process's CQs. */
	struct mutex resize_lock;	/* also keeps queue.pinned still */
	u32 history_start;		/* the ring holds no entry from before this */
	u32 producer;			/* while flush_user.c writes to the ring */
};

static inline struct cx2_ib_cq *to_cx2_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct cx2_ib_cq, ibcq);
}

/* ibcq.cqe is the ring's size less one. */
static inline struct cx2_cqe *cx2_ib_cqe(const struct cx2_ib_cq *cq, u32 index)
{
	return cq->ring + (index & cq->ibcq.cqe);
}

static inline u8 cx2_ib_cqe_owner(const struct cx2_ib_cq *cq, u32 index)
{
	return index & (cq->ibcq.cqe + 1) ? CX2_CQE_OWNER : 0;
}

static inline void cx2_ib_cq_forget_qps(struct cx2_ib_cq *cq)
{
	cq->sender.qpn = CX2_IB_NO_QPN;
	cq->receiver.qpn = CX2_IB_NO_QPN;
}

/* poll.c */
int cx2_ib_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc);
u32 cx2_ib_cq_find_producer(const struct cx2_ib_cq *cq, u32 consumer);
void cx2_ib_cq_purge(struct cx2_ib_cq *cq, struct cx2_ib_qp *qp);

/* cq.c */
int cx2_ib_cq_attach(struct cx2_ib_cq *cq, struct cx2_ib_qp *qp);
void cx2_ib_cq_detach(struct cx2_ib_cq *cq, struct cx2_ib_qp *qp);

/* fatal.c */
int cx2_ib_post_dead(struct cx2_ib_ring *ring, struct cx2_ib_cq *cq, u64 wr_id);
int cx2_ib_poll_dead(struct cx2_ib_cq *cq, struct ib_wc *wc, int budget);
void cx2_ib_dead_event_work(struct irq_work *work);

#endif /* CX2_IB_CQ_H */
