// SPDX-License-Identifier: GPL-2.0-only
/*
 * Receive work queues. To the chip each is a raw packet QP, which can start
 * only once an RSS QP has given it a port.
 */
#include <rdma/mlx4-abi.h>

#include "qp.h"

/* A run of numbers that a process's next WQs take in turn. */
struct cx2_ib_wq_range {
	u32 base;
	u32 size;
	u32 taken;
	u32 users;
};

struct cx2_ib_wq {
	struct ib_wq ibwq;
	struct cx2_ib_qp qp;
	struct cx2_ib_context *context;
	struct cx2_ib_wq_range *range;
};

static struct cx2_ib_wq *to_cx2_wq(struct ib_wq *ibwq)
{
	return container_of(ibwq, struct cx2_ib_wq, ibwq);
}

struct cx2_ib_qp *cx2_ib_wq_qp(struct ib_wq *ibwq)
{
	return &to_cx2_wq(ibwq)->qp;
}

static int open_range(struct cx2_ib_context *context, u32 size)
{
	struct cx2_ib_wq_range *range = kzalloc(sizeof(*range), GFP_KERNEL);
	int base;

	if (!range)
		return -ENOMEM;

	base = cx2_qpn_alloc(cx2_ib_core(context->ibcontext.device), size, 0);
	if (base < 0) {
		kfree(range);
		return base;
	}
	range->base = base;
	range->size = size;
	context->wq_range = range;
	return 0;
}

/*
 * A process may give a run's size with its first WQ; otherwise libmlx4 says 1.
 * One that knows nothing of runs gets the longest, so that its WQs make a table.
 */
static int take_number(struct cx2_ib_wq *wq, u32 range_size)
{
	struct cx2_ib_context *context = wq->context;
	int err = 0;

	guard(mutex)(&context->wq_lock);
	if (range_size > 1)
		err = open_range(context, range_size);
	else if (!context->wq_range)
		err = open_range(context, cx2_ib_qp_core(&wq->qp)->caps.max_rss_qps);
	if (err)
		return err;

	wq->range = context->wq_range;
	wq->range->users++;
	wq->ibwq.wq_num = wq->range->base + wq->range->taken++;
	if (wq->range->taken == wq->range->size)
		context->wq_range = NULL;
	return 0;
}

static void put_number(struct cx2_ib_wq *wq)
{
	struct cx2_ib_wq_range *range = wq->range;

	guard(mutex)(&wq->context->wq_lock);
	/* A run with a hole in it can make no table. */
	if (wq->context->wq_range == range)
		wq->context->wq_range = NULL;
	if (--range->users)
		return;

	cx2_qpn_free(cx2_ib_qp_core(&wq->qp), range->base, range->size);
	kfree(range);
}

static void on_event(struct cx2_qp *hw, enum cx2_event type)
{
	struct ib_wq *ibwq = &container_of(hw, struct cx2_ib_wq, qp.hw)->ibwq;
	struct ib_event event = {
		.event = IB_EVENT_WQ_FATAL,
		.device = ibwq->device,
		.element.wq = ibwq,
	};

	if (type != CX2_EVENT_COMM_ESTABLISHED && ibwq->event_handler)
		ibwq->event_handler(&event, ibwq->wq_context);
}

static void init_wq(struct cx2_ib_wq *wq, struct ib_pd *pd, const struct ib_wq_init_attr *init,
		    struct ib_udata *udata)
{
	struct cx2_ib_qp *qp = &wq->qp;

	wq->context = cx2_ib_context(udata);
	wq->ibwq.event_handler = init->event_handler;
	wq->ibwq.state = IB_WQS_RESET;

	cx2_ib_qp_init(qp);
	qp->ibqp.device = pd->device;
	qp->ibqp.qp_type = IB_QPT_RAW_PACKET;
	qp->hw.event = on_event;
	qp->pdn = cx2_ib_pdn(pd);
	qp->uar_index = wq->context->uar.index;
	qp->send_cq = to_cx2_cq(init->cq);
	qp->recv_cq = qp->send_cq;
	/* libmlx4 leaves room for a send ring of one WQE, which is never used. */
	qp->sq.entries = 1;
	qp->sq.stride = CX2_WQE_BLOCK;
	qp->no_prefetch = true;
}

static int set_up(struct cx2_ib_wq *wq, struct ib_wq_init_attr *init, struct ib_udata *udata)
{
	struct cx2_ib_qp *qp = &wq->qp;
	struct mlx4_ib_create_wq req;
	int err;

	err = cx2_ib_read_request(udata, &req, sizeof(req));
	if (err)
		return err;
	if (req.comp_mask || memchr_inv(req.reserved, 0, sizeof(req.reserved)) ||
	    req.log_range_size > ilog2(cx2_ib_qp_core(qp)->caps.max_rss_qps))
		return -EOPNOTSUPP;
	if (!init->max_wr || !init->max_sge)
		return -EINVAL;

	err = cx2_ib_size_rq(qp, &init->max_wr, &init->max_sge, 0) ?:
	      cx2_ib_qp_pin_rings(qp, udata, req.buf_addr, req.db_addr) ?:
	      take_number(wq, BIT(req.log_range_size));
	if (err)
		return err;

	err = cx2_ib_qp_enlist(qp, wq->ibwq.wq_num);
	if (err)
		put_number(wq);
	return err;
}

static struct ib_wq *cx2_ib_create_wq(struct ib_pd *pd, struct ib_wq_init_attr *init,
				      struct ib_udata *udata)
{
	struct cx2_ib_wq *wq;
	int err;

	if (!udata || init->wq_type != IB_WQT_RQ || init->create_flags)
		return ERR_PTR(-EOPNOTSUPP);

	wq = kzalloc(sizeof(*wq), GFP_KERNEL);
	if (!wq)
		return ERR_PTR(-ENOMEM);

	init_wq(wq, pd, init, udata);
	err = set_up(wq, init, udata);
	if (!err)
		return &wq->ibwq;

	cx2_ib_qp_free_rings(&wq->qp);
	kfree(wq);
	return ERR_PTR(err);
}

static int cx2_ib_destroy_wq(struct ib_wq *ibwq, struct ib_udata *udata)
{
	struct cx2_ib_wq *wq = to_cx2_wq(ibwq);

	cx2_ib_qp_delist(&wq->qp);
	put_number(wq);
	cx2_ib_qp_free_rings(&wq->qp);
	kfree(wq);
	return 0;
}

/* Brings the chip to @state, as far as it can go without a port. */
static int follow(struct cx2_ib_qp *qp, enum ib_wq_state state)
{
	int err;

	if (state == IB_WQS_RESET) {
		cx2_ib_qp_reset(qp);
		return 0;
	}
	if (state == IB_WQS_ERR)
		return qp->state == IB_QPS_RESET ? 0 : cx2_ib_qp_move(qp, IB_QPS_ERR, NULL, 0);
	if (!qp->port || qp->state != IB_QPS_RESET)
		return 0;

	err = cx2_ib_qp_move(qp, IB_QPS_INIT, NULL, 0) ?: cx2_ib_qp_move(qp, IB_QPS_RTR, NULL, 0);
	if (err)
		cx2_ib_qp_reset(qp);
	return err;
}

static int change_state(struct cx2_ib_wq *wq, enum ib_wq_state to)
{
	enum ib_wq_state from;
	int err;

	guard(mutex)(&wq->qp.lock);
	from = wq->ibwq.state;
	if ((from == IB_WQS_RESET && to == IB_WQS_ERR) || (from == IB_WQS_ERR && to == IB_WQS_RDY))
		return -EINVAL;

	err = follow(&wq->qp, to);
	if (!err)
		wq->ibwq.state = to;
	return err;
}

static int cx2_ib_modify_wq(struct ib_wq *ibwq, struct ib_wq_attr *attr, u32 mask,
			    struct ib_udata *udata)
{
	struct mlx4_ib_modify_wq req;
	int err;

	err = cx2_ib_read_request(udata, &req, sizeof(req));
	if (err)
		return err;
	if (req.comp_mask || req.reserved || mask & IB_WQ_FLAGS)
		return -EOPNOTSUPP;
	return change_state(to_cx2_wq(ibwq), attr->wq_state);
}

static int bind(struct cx2_ib_wq *wq, u8 port)
{
	struct cx2_ib_qp *qp = &wq->qp;
	int err = -EINVAL;

	/* The RSS QP's lock is held, and a WQ is never an RSS QP. */
	mutex_lock_nested(&qp->lock, SINGLE_DEPTH_NESTING);
	if (qp->state == IB_QPS_RESET || qp->port == port) {
		qp->port = port;
		err = follow(qp, wq->ibwq.state);
	}
	mutex_unlock(&qp->lock);
	return err;
}

/*
 * Gives a table's WQs their port. They keep it until they are reset, since
 * stopping one would lose its place in the process's ring.
 */
int cx2_ib_wqs_bind(struct ib_rwq_ind_table *table, u8 port)
{
	int err = 0;
	u32 i;

	for (i = 0; i < BIT(table->log_ind_tbl_size) && !err; i++)
		err = bind(to_cx2_wq(table->ind_tbl[i]), port);
	return err;
}

const struct ib_device_ops cx2_ib_wq_ops = {
	.create_wq = cx2_ib_create_wq,
	.destroy_wq = cx2_ib_destroy_wq,
	.modify_wq = cx2_ib_modify_wq,
};
