// SPDX-License-Identifier: GPL-2.0-only
/* Shared receive queues. */
#include <rdma/mlx4-abi.h>

#include "cq.h"
#include "srq.h"

static struct cx2_wqe_srq_link *wqe_at(const struct cx2_ib_srq *srq, u32 index)
{
	return srq->queue.buf.cpu + index * srq->stride;
}

static void link_after_tail(struct cx2_ib_srq *srq, u16 index)
{
	wqe_at(srq, srq->tail)->next = cpu_to_be16(index);
	srq->slots[srq->tail].next = index;
	srq->tail = index;
}

static u16 index_in(const struct cx2_ib_srq *srq, const struct cx2_cqe *cqe)
{
	return be16_to_cpu(cqe->wqe_index) & (srq->entries - 1);
}

/* The scatter list of the WQE that @cqe names. */
const struct cx2_wqe_data *cx2_ib_srq_scatter(const struct cx2_ib_srq *srq,
					      const struct cx2_cqe *cqe)
{
	return wqe_at(srq, index_in(srq, cqe))->scatter;
}

/* Frees the WQE that @cqe names, if it was posted. Interrupts are off. */
bool cx2_ib_srq_complete(struct cx2_ib_srq *srq, const struct cx2_cqe *cqe, u64 *wr_id)
{
	u16 index = index_in(srq, cqe);
	struct cx2_ib_srq_slot *slot = &srq->slots[index];
	bool posted;

	spin_lock(&srq->lock);
	posted = slot->posted;
	if (likely(posted)) {
		slot->posted = false;
		*wr_id = slot->wr_id;
		link_after_tail(srq, index);
	}
	spin_unlock(&srq->lock);
	return posted;
}

static __always_inline int write_wqe(struct cx2_ib_srq *srq, const struct ib_recv_wr *wr)
{
	struct cx2_ib_srq_slot *slot = &srq->slots[srq->head];

	if (unlikely((u32)wr->num_sge > srq->max_sge))
		return -EINVAL;
	/* The last WQE stays free, for the next link to go into. */
	if (unlikely(srq->head == srq->tail))
		return -ENOMEM;

	cx2_ib_scatter(wqe_at(srq, srq->head)->scatter, wr->sg_list, wr->num_sge, srq->max_sge);
	slot->wr_id = wr->wr_id;
	slot->posted = true;
	srq->head = slot->next;
	srq->posted++;
	return 0;
}

static int cx2_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
				const struct ib_recv_wr **bad_wr)
{
	struct cx2_ib_srq *srq = to_cx2_srq(ibsrq);
	__be32 *record = srq->queue.record.cpu;
	unsigned long flags;
	int err;

	spin_lock_irqsave(&srq->lock, flags);
	do {
		err = write_wqe(srq, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	} while ((wr = wr->next));

	/* The chip may fetch a WQE as soon as the record counts it. */
	dma_wmb();
	WRITE_ONCE(*record, cpu_to_be32(srq->posted));
	spin_unlock_irqrestore(&srq->lock, flags);
	return err;
}

static void on_event(struct cx2_srq *hw, enum cx2_event type)
{
	struct ib_srq *ibsrq = &container_of(hw, struct cx2_ib_srq, hw)->ibsrq;
	struct ib_event event = {
		.event = type == CX2_EVENT_SRQ_LIMIT ? IB_EVENT_SRQ_LIMIT_REACHED :
						       IB_EVENT_SRQ_ERR,
		.device = ibsrq->device,
		.element.srq = ibsrq,
	};

	if (ibsrq->event_handler)
		ibsrq->event_handler(&event, ibsrq->srq_context);
}

static int take_user_memory(struct cx2_ib_srq *srq, struct ib_udata *udata)
{
	struct mlx4_ib_create_srq req;

	return cx2_ib_read_request(udata, &req, sizeof(req)) ?:
	       cx2_ib_pin_ring(srq->ibsrq.device, &srq->queue.pinned, req.buf_addr,
			       srq->entries * srq->stride, 0) ?:
	       cx2_ib_queue_pin_record(&srq->queue, udata, req.db_addr, sizeof(__be32));
}

static int alloc_kernel_memory(struct cx2_ib_srq *srq)
{
	struct cx2_dev *core = cx2_ib_core(srq->ibsrq.device);
	u32 i, j;
	int err;

	srq->slots = kvcalloc(srq->entries, sizeof(*srq->slots), GFP_KERNEL);
	if (!srq->slots)
		return -ENOMEM;

	err = cx2_buf_alloc(core, &srq->queue.buf, srq->entries * srq->stride) ?:
	      cx2_record_alloc(core, &srq->queue.record);
	if (err)
		return err;

	for (i = 0; i < srq->entries; i++) {
		/* The chip reads the whole stride, which may be longer than max_sge. */
		for (j = 0; j < srq->stride / CX2_WQE_UNIT - 1; j++)
			wqe_at(srq, i)->scatter[j].lkey = cpu_to_be32(CX2_WQE_LKEY_END);
		if (i)
			link_after_tail(srq, i);
	}
	return 0;
}

static void free_memory(struct cx2_ib_srq *srq)
{
	cx2_ib_queue_free(srq->ibsrq.device, &srq->queue);
	kvfree(srq->slots);
}

static int give_to_chip(struct cx2_ib_srq *srq, const struct ib_srq_init_attr *init)
{
	struct cx2_srq_attr attr = {
		.entries = srq->entries,
		.stride = srq->stride,
		.mtt = cx2_ib_queue_mtt(&srq->queue),
		.record = cx2_ib_queue_record_dma(&srq->queue),
		.pdn = cx2_ib_pdn(srq->ibsrq.pd),
		.xrc = init->srq_type == IB_SRQT_XRC,
	};

	if (attr.xrc) {
		attr.xrcdn = to_cx2_xrcd(init->ext.xrc.xrcd)->xrcdn;
		attr.cqn = to_cx2_cq(init->ext.cq)->hw.cqn;
	}
	srq->hw.event = on_event;
	return cx2_srq_create(cx2_ib_core(srq->ibsrq.device), &srq->hw, &attr);
}

static int cx2_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			     struct ib_udata *udata)
{
	const struct ib_device_attr *limits = &ibsrq->device->attrs;
	struct cx2_ib_srq *srq = to_cx2_srq(ibsrq);
	int err;

	if (init->srq_type != IB_SRQT_BASIC && (init->srq_type != IB_SRQT_XRC || !udata))
		return -EOPNOTSUPP;
	if (init->attr.max_wr > limits->max_srq_wr || init->attr.max_sge > limits->max_srq_sge)
		return -EINVAL;

	/* libmlx4 works out the same sizes. */
	spin_lock_init(&srq->lock);
	srq->entries = roundup_pow_of_two(init->attr.max_wr + 1);
	srq->max_sge = init->attr.max_sge;
	srq->stride = roundup_pow_of_two(max(srq->max_sge, 1U) + 1) * CX2_WQE_UNIT;

	err = udata ? take_user_memory(srq, udata) : alloc_kernel_memory(srq);
	err = err ?: give_to_chip(srq, init);
	if (err)
		goto free_memory;

	ibsrq->ext.xrc.srq_num = srq->hw.srqn;
	init->attr.max_wr = srq->entries - 1;
	err = cx2_ib_write_response(udata, &srq->hw.srqn, sizeof(srq->hw.srqn));
	if (!err)
		return 0;

	cx2_srq_destroy(cx2_ib_core(ibsrq->device), &srq->hw);
free_memory:
	free_memory(srq);
	return err;
}

static int cx2_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	cx2_srq_destroy(cx2_ib_core(ibsrq->device), &to_cx2_srq(ibsrq)->hw);
	free_memory(to_cx2_srq(ibsrq));
	return 0;
}

static int cx2_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			     enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct cx2_ib_srq *srq = to_cx2_srq(ibsrq);

	if (!mask)
		return 0;
	/* The chip cannot resize one. */
	if (mask != IB_SRQ_LIMIT || attr->srq_limit >= srq->entries)
		return -EINVAL;
	return cx2_srq_arm(cx2_ib_core(ibsrq->device), &srq->hw, attr->srq_limit);
}

static int cx2_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct cx2_ib_srq *srq = to_cx2_srq(ibsrq);
	struct cx2_srqc srqc;
	int err;

	err = cx2_srq_query(cx2_ib_core(ibsrq->device), &srq->hw, &srqc);
	if (err)
		return err;

	*attr = (struct ib_srq_attr){
		.max_wr = srq->entries - 1,
		.max_sge = srq->max_sge,
		.srq_limit = cx2_get(&srqc, CX2_SRQC_LIMIT),
	};
	return 0;
}

const struct ib_device_ops cx2_ib_srq_ops = {
	.create_srq = cx2_ib_create_srq,
	.destroy_srq = cx2_ib_destroy_srq,
	.modify_srq = cx2_ib_modify_srq,
	.post_srq_recv = cx2_ib_post_srq_recv,
	.query_srq = cx2_ib_query_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, cx2_ib_srq, ibsrq),
};
