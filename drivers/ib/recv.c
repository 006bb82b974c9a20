// SPDX-License-Identifier: GPL-2.0-only
/* Posting receives to a kernel QP. */
#include "qp.h"

static __always_inline bool is_full(const struct cx2_ib_ring *rq, u16 head)
{
	return cx2_ib_ring_used(rq, head) >= rq->limit;
}

static __always_inline void write_wqe(struct cx2_ib_ring *rq, u32 head,
				      const struct ib_recv_wr *wr, u32 num_sge)
{
	struct cx2_wqe_data *wqe = cx2_ib_ring_wqe(rq, head);

	rq->wr_ids[head & rq->mask] = wr->wr_id;
	cx2_ib_scatter(wqe, wr->sg_list, num_sge, rq->max_sge);
}

static __always_inline void publish(struct cx2_ib_qp *qp, u16 head)
{
	WRITE_ONCE(qp->rq.head, head);
	/* The chip may fetch a WQE as soon as the record counts it. */
	dma_wmb();
	WRITE_ONCE(*qp->rq_record, cpu_to_be32(head));
}

/* @wr did not fit: it is malformed, the ring is full or the card is dead. */
static noinline int post_rest(struct cx2_ib_qp *qp, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	int err;

	for (; wr; wr = wr->next) {
		if (!qp->rq.entries || (u32)wr->num_sge > qp->rq.max_sge)
			err = -EINVAL;
		else
			err = cx2_ib_post_dead(&qp->rq, qp->recv_cq, wr->wr_id);
		if (err) {
			*bad_wr = wr;
			return err;
		}
	}
	return 0;
}

static noinline int post_list(struct cx2_ib_qp *qp, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	struct cx2_ib_ring *rq = &qp->rq;
	unsigned long flags;
	u16 head;

	spin_lock_irqsave(&rq->lock, flags);
	for (head = rq->head; wr && likely(!is_full(rq, head)); head++) {
		if (likely(wr->num_sge == 1))
			write_wqe(rq, head, wr, 1);
		else if (likely((u32)wr->num_sge <= rq->max_sge))
			write_wqe(rq, head, wr, wr->num_sge);
		else
			break;
		wr = wr->next;
	}
	if (likely(head != rq->head))
		publish(qp, head);
	spin_unlock_irqrestore(&rq->lock, flags);

	return unlikely(wr) ? post_rest(qp, wr, bad_wr) : 0;
}

/* Most callers post one buffer at a time, which needs neither loop. */
int cx2_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct cx2_ib_qp *qp = to_cx2_qp(ibqp);
	struct cx2_ib_ring *rq = &qp->rq;
	unsigned long flags;
	u16 head;

	if (wr->next || wr->num_sge != 1)
		return post_list(qp, wr, bad_wr);

	spin_lock_irqsave(&rq->lock, flags);
	head = rq->head;
	if (unlikely(is_full(rq, head))) {
		spin_unlock_irqrestore(&rq->lock, flags);
		return post_rest(qp, wr, bad_wr);
	}
	write_wqe(rq, head, wr, 1);
	publish(qp, head + 1);
	spin_unlock_irqrestore(&rq->lock, flags);
	return 0;
}
