// SPDX-License-Identifier: GPL-2.0-only
/*
 * Driver details for "rdma resource show -dd", from what software knows. The
 * chip's own contexts cost a command each, and come with -r.
 */
#include <net/netlink.h>
#include <rdma/restrack.h>
#include <uapi/rdma/rdma_netlink.h>

#include "mr.h"
#include "qp.h"
#include "srq.h"

struct detail {
	const char *name;
	u32 value;
};

static int put_details(struct sk_buff *msg, const struct detail *details, size_t count)
{
	struct nlattr *nest = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_DRIVER);
	size_t i;

	if (!nest)
		return -EMSGSIZE;

	for (i = 0; i < count; i++) {
		if (rdma_nl_put_driver_u32(msg, details[i].name, details[i].value)) {
			nla_nest_cancel(msg, nest);
			return -EMSGSIZE;
		}
	}
	nla_nest_end(msg, nest);
	return 0;
}

static int fill_qp(struct sk_buff *msg, struct ib_qp *ibqp)
{
	const struct cx2_ib_qp *qp = to_cx2_qp(ibqp);
	const struct detail details[] = {
		{ "hw_qpn", qp->hw.qpn },
		{ "uar", qp->uar_index },
		{ "send_cqn", qp->send_cq->hw.cqn },
		{ "recv_cqn", qp->recv_cq->hw.cqn },
		{ "sq_wqes", qp->sq.entries },
		{ "sq_stride", qp->sq.stride },
		{ "rq_wqes", qp->rq.entries },
		{ "rq_stride", qp->rq.stride },
		/* Only the kernel's rings have these four. */
		{ "sq_posted", READ_ONCE(qp->sq.head) },
		{ "sq_completed", READ_ONCE(qp->sq.tail) },
		{ "rq_posted", READ_ONCE(qp->rq.head) },
		{ "rq_completed", READ_ONCE(qp->rq.tail) },
	};

	return put_details(msg, details, ARRAY_SIZE(details) - (qp->sq.wqes ? 0 : 4));
}

static int fill_cq(struct sk_buff *msg, struct ib_cq *ibcq)
{
	const struct cx2_ib_cq *cq = to_cx2_cq(ibcq);
	const struct detail details[] = {
		{ "hw_cqn", cq->hw.cqn },
		{ "events", READ_ONCE(cq->hw.arm_sequence) },
	};

	return put_details(msg, details, ARRAY_SIZE(details));
}

static int __maybe_unused fill_srq(struct sk_buff *msg, struct ib_srq *ibsrq)
{
	const struct cx2_ib_srq *srq = to_cx2_srq(ibsrq);
	const struct detail details[] = {
		{ "hw_srqn", srq->hw.srqn },
		{ "wqes", srq->entries },
		{ "stride", srq->stride },
	};

	return put_details(msg, details, ARRAY_SIZE(details));
}

static int fill_mr(struct sk_buff *msg, struct ib_mr *ibmr)
{
	const struct cx2_mtt *mtt = &to_cx2_mr(ibmr)->pinned.mtt;
	const struct detail details[] = {
		{ "translations", mtt->count },
		{ "page_shift", mtt->page_shift },
	};

	return put_details(msg, details, ARRAY_SIZE(details));
}

static int fill_qp_raw(struct sk_buff *msg, struct ib_qp *ibqp)
{
	struct cx2_ib_qp *qp = to_cx2_qp(ibqp);
	struct cx2_qpc qpc = {};
	int err;

	guard(mutex)(&qp->lock);
	err = qp->state == IB_QPS_RESET ? 0 : cx2_qp_query(cx2_ib_qp_core(qp), &qp->hw, &qpc);
	return err ?: nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, sizeof(qpc), &qpc);
}

static int fill_cq_raw(struct sk_buff *msg, struct ib_cq *ibcq)
{
	struct cx2_cqc cqc;

	return cx2_cq_query(cx2_ib_core(ibcq->device), &to_cx2_cq(ibcq)->hw, &cqc) ?:
	       nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, sizeof(cqc), &cqc);
}

static int __maybe_unused fill_srq_raw(struct sk_buff *msg, struct ib_srq *ibsrq)
{
	struct cx2_srqc srqc;

	return cx2_srq_query(cx2_ib_core(ibsrq->device), &to_cx2_srq(ibsrq)->hw, &srqc) ?:
	       nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, sizeof(srqc), &srqc);
}

static int fill_mr_raw(struct sk_buff *msg, struct ib_mr *ibmr)
{
	struct cx2_mpt mpt;

	return cx2_mr_query(cx2_ib_core(ibmr->device), ibmr->lkey, &mpt) ?:
	       nla_put(msg, RDMA_NLDEV_ATTR_RES_RAW, sizeof(mpt), &mpt);
}

const struct ib_device_ops cx2_ib_restrack_ops = {
	.fill_res_cq_entry = fill_cq,
	.fill_res_cq_entry_raw = fill_cq_raw,
	.fill_res_mr_entry = fill_mr,
	.fill_res_mr_entry_raw = fill_mr_raw,
	.fill_res_qp_entry = fill_qp,
	.fill_res_qp_entry_raw = fill_qp_raw,
#ifdef HAVE_SRQ_RESTRACK
	.fill_res_srq_entry = fill_srq,
	.fill_res_srq_entry_raw = fill_srq_raw,
#endif
};
