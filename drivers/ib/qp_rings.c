// SPDX-License-Identifier: GPL-2.0-only
/* The sizes and the memory of a QP's two rings. */
#include <rdma/mlx4-abi.h>

#include "qp.h"

/* Room in a UD WQE for the headers of a large send. */
#define LSO_ROOM	128

static bool needs_rq(const struct cx2_ib_qp *qp)
{
	return !qp->srq && qp->ibqp.qp_type != IB_QPT_XRC_INI &&
	       qp->ibqp.qp_type != IB_QPT_XRC_TGT;
}

/* Rounds both sizes up, as libmlx4 does when it lays out the same ring. */
int cx2_ib_size_rq(struct cx2_ib_qp *qp, u32 *max_wr, u32 *max_sge, u32 inline_size)
{
	const struct ib_device_attr *limits = &qp->ibqp.device->attrs;
	struct cx2_ib_ring *rq = &qp->rq;

	if (*max_wr > limits->max_qp_wr || *max_sge > limits->max_recv_sge ||
	    inline_size > limits->max_recv_sge * CX2_WQE_UNIT)
		return -EINVAL;
	if (!needs_rq(qp)) {
		*max_sge = 0;
		return *max_wr || inline_size ? -EINVAL : 0;
	}

	rq->entries = roundup_pow_of_two(max(*max_wr, 1U));
	rq->max_sge = roundup_pow_of_two(max(*max_sge, 1U));
	rq->stride = roundup_pow_of_two(max(rq->max_sge * CX2_WQE_UNIT, inline_size));
	rq->capacity = rq->entries;
	qp->inline_recv = inline_size;
	*max_wr = rq->entries;
	*max_sge = rq->max_sge;
	return 0;
}

int cx2_ib_qp_pin_rings(struct cx2_ib_qp *qp, struct ib_udata *udata, u64 ring, u64 record)
{
	/* An inline receive puts its data into the WQE itself. */
	int access = qp->inline_recv ? IB_ACCESS_LOCAL_WRITE : 0;
	int err;

	err = cx2_ib_pin_ring(qp->ibqp.device, &qp->queue.pinned, ring,
			      cx2_ib_ring_size(&qp->sq) + cx2_ib_ring_size(&qp->rq), access);
	if (err || !qp->rq.entries)
		return err;
	return cx2_ib_queue_pin_record(&qp->queue, udata, record, sizeof(__be32));
}

int cx2_ib_qp_take_user_rings(struct cx2_ib_qp *qp, struct ib_qp_cap *cap,
			      struct ib_udata *udata)
{
	const struct cx2_caps *caps = &cx2_ib_qp_core(qp)->caps;
	struct mlx4_ib_create_qp req;
	int err;

	err = cx2_ib_read_request(udata, &req, sizeof(req));
	if (err)
		return err;

	if (req.log_sq_bb_count > ilog2(caps->max_wqes) ||
	    req.log_sq_stride < CX2_WQE_BLOCK_SHIFT ||
	    req.log_sq_stride > order_base_2(caps->max_send_wqe_size))
		return -EINVAL;
	/* Rounding these up would outgrow the ring that the process made. */
	if (needs_rq(qp) && (!cap->max_recv_wr || !cap->max_recv_sge))
		return -EINVAL;

	qp->sq.entries = BIT(req.log_sq_bb_count);
	qp->sq.stride = BIT(req.log_sq_stride);
	qp->no_prefetch = req.sq_no_prefetch;

	return cx2_ib_size_rq(qp, &cap->max_recv_wr, &cap->max_recv_sge, req.inl_recv_sz) ?:
	       cx2_ib_qp_pin_rings(qp, udata, req.buf_addr, req.db_addr);
}

/* The most that a send WQE holds besides its gather list. */
static u32 send_overhead(const struct cx2_ib_qp *qp)
{
	const u32 ctrl = sizeof(struct cx2_wqe_ctrl);

	switch (qp->ibqp.qp_type) {
	case IB_QPT_SMI:
	case IB_QPT_GSI:
		return ctrl + CX2_WQE_UNIT +
		       ALIGN(CX2_IB_MLX_MAX_HEADERS + 2 * sizeof(struct cx2_wqe_inline),
			     CX2_WQE_UNIT);
	case IB_QPT_UD:
		return ctrl + sizeof(struct cx2_wqe_datagram) +
		       (qp->create_flags & IB_QP_CREATE_IPOIB_UD_LSO ? LSO_ROOM : 0);
	default:
		return ctrl + sizeof(struct cx2_wqe_remote) + 2 * sizeof(struct cx2_wqe_atomic);
	}
}

static int size_kernel_sq(struct cx2_ib_qp *qp, struct ib_qp_cap *cap)
{
	const struct ib_device_attr *limits = &qp->ibqp.device->attrs;
	const struct cx2_caps *caps = &cx2_ib_qp_core(qp)->caps;
	u32 overhead = send_overhead(qp), size;
	struct cx2_ib_ring *sq = &qp->sq;

	if (cap->max_send_wr > limits->max_qp_wr || cap->max_send_sge > limits->max_send_sge)
		return -EINVAL;
	size = overhead + max(cap->max_send_sge, 1U) * CX2_WQE_UNIT;
	if (size > caps->max_send_wqe_size)
		return -EINVAL;

	sq->stride = roundup_pow_of_two(size);
	size = min_t(u32, sq->stride, caps->max_send_wqe_size);
	sq->max_sge = min_t(u32, (size - overhead) / CX2_WQE_UNIT, limits->max_send_sge);

	qp->send.spare = cx2_ib_send_spare(sq->stride);
	sq->entries = roundup_pow_of_two(cap->max_send_wr + qp->send.spare);
	sq->capacity = sq->entries - qp->send.spare;

	cap->max_send_wr = sq->capacity;
	cap->max_send_sge = sq->max_sge;
	cap->max_inline_data = 0;
	return 0;
}

static void open_ring(struct cx2_ib_ring *ring, void *wqes, u64 *wr_ids)
{
	ring->wqes = wqes;
	ring->wr_ids = wr_ids;
	ring->mask = ring->entries - 1;
	ring->limit = ring->capacity;
}

int cx2_ib_qp_alloc_kernel_rings(struct cx2_ib_qp *qp, struct ib_qp_cap *cap)
{
	struct cx2_dev *core = cx2_ib_qp_core(qp);
	struct cx2_ib_queue *queue = &qp->queue;
	size_t sq_offset;
	u64 *wr_ids;
	int err;

	err = size_kernel_sq(qp, cap) ?:
	      cx2_ib_size_rq(qp, &cap->max_recv_wr, &cap->max_recv_sge, 0) ?:
	      cx2_buf_alloc(core, &queue->buf,
			    cx2_ib_ring_size(&qp->sq) + cx2_ib_ring_size(&qp->rq));
	if (!err && qp->rq.entries)
		err = cx2_record_alloc(core, &queue->record);
	if (err)
		return err;

	wr_ids = kvmalloc_array(qp->sq.entries + qp->rq.entries, sizeof(*wr_ids), GFP_KERNEL);
	if (!wr_ids)
		return -ENOMEM;

	sq_offset = cx2_ib_sq_offset(qp);
	open_ring(&qp->sq, queue->buf.cpu + sq_offset, wr_ids);
	open_ring(&qp->rq, queue->buf.cpu + (sq_offset ? 0 : cx2_ib_ring_size(&qp->sq)),
		  wr_ids + qp->sq.entries);
	qp->rq_record = queue->record.cpu;
	qp->send.doorbells = core->doorbells;
	return 0;
}

/* Also takes rings that were only partly made. */
void cx2_ib_qp_free_rings(struct cx2_ib_qp *qp)
{
	kvfree(qp->sq.wr_ids);
	cx2_ib_queue_free(qp->ibqp.device, &qp->queue);
}
