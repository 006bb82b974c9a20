// SPDX-License-Identifier: GPL-2.0-only
/* RSS QPs, which spread a port's frames over a table of WQs. */
#include <rdma/mlx4-abi.h>

#include "qp.h"

#define HASH_IP4	(MLX4_IB_RX_HASH_SRC_IPV4 | MLX4_IB_RX_HASH_DST_IPV4)
#define HASH_IP6	(MLX4_IB_RX_HASH_SRC_IPV6 | MLX4_IB_RX_HASH_DST_IPV6)
#define HASH_TCP	(MLX4_IB_RX_HASH_SRC_PORT_TCP | MLX4_IB_RX_HASH_DST_PORT_TCP)
#define HASH_UDP	(MLX4_IB_RX_HASH_SRC_PORT_UDP | MLX4_IB_RX_HASH_DST_PORT_UDP)

struct cx2_ib_rss {
	u8 key[CX2_RSS_KEY_SIZE];
	u8 fields;
};

u64 cx2_ib_rss_fields(const struct cx2_dev *core)
{
	return HASH_IP4 | HASH_IP6 | HASH_TCP | (cx2_has(core, CX2_HAS_UDP_RSS) ? HASH_UDP : 0);
}

/* The chip hashes both ends of a pair or neither, and ports only with addresses. */
static int fields_to_hw(u64 wanted)
{
	static const struct {
		u8 needs;
		u8 field;
	} choices[] = {
		{ HASH_IP4, CX2_RSS_IP4 },
		{ HASH_IP4 | HASH_TCP, CX2_RSS_TCP4 },
		{ HASH_IP4 | HASH_UDP, CX2_RSS_UDP4 },
		{ HASH_IP6, CX2_RSS_IP6 },
		{ HASH_IP6 | HASH_TCP, CX2_RSS_TCP6 },
		{ HASH_IP6 | HASH_UDP, CX2_RSS_UDP6 },
	};
	int i, fields = 0;
	u64 served = 0;

	for (i = 0; i < ARRAY_SIZE(choices); i++) {
		if ((wanted & choices[i].needs) != choices[i].needs)
			continue;
		served |= choices[i].needs;
		fields |= choices[i].field;
	}
	return served == wanted ? fields : -EOPNOTSUPP;
}

static int read_hash(struct cx2_ib_qp *qp, struct ib_udata *udata)
{
	struct mlx4_ib_create_qp_rss req;
	int fields, err;

	err = cx2_ib_read_request(udata, &req, sizeof(req));
	if (err)
		return err;

	fields = fields_to_hw(req.rx_hash_fields_mask);
	if (fields < 0 || req.rx_hash_fields_mask & ~cx2_ib_rss_fields(cx2_ib_qp_core(qp)) ||
	    req.rx_hash_function != MLX4_IB_RX_HASH_FUNC_TOEPLITZ ||
	    req.comp_mask || req.reserved1 || memchr_inv(req.reserved, 0, sizeof(req.reserved)))
		return -EOPNOTSUPP;

	qp->rss = kmalloc(sizeof(*qp->rss), GFP_KERNEL);
	if (!qp->rss)
		return -ENOMEM;
	memcpy(qp->rss->key, req.rx_hash_key, sizeof(qp->rss->key));
	qp->rss->fields = fields;
	return 0;
}

int cx2_ib_rss_init(struct cx2_ib_qp *qp, const struct ib_qp_init_attr *init,
		    struct ib_udata *udata)
{
	if (init->qp_type != IB_QPT_RAW_PACKET || init->create_flags || init->send_cq ||
	    init->cap.max_send_wr)
		return -EOPNOTSUPP;

	/* Its context must name a send ring and CQs, which it never uses. */
	qp->pdn = cx2_ib_pdn(qp->ibqp.pd);
	qp->send_cq = cx2_ib_wq_qp(init->rwq_ind_tbl->ind_tbl[0])->recv_cq;
	qp->recv_cq = qp->send_cq;
	qp->sq.entries = 1;
	qp->sq.stride = CX2_WQE_BLOCK;
	qp->no_prefetch = true;
	return read_hash(qp, udata);
}

void cx2_ib_rss_describe(const struct cx2_ib_qp *qp, struct cx2_qpc *qpc)
{
	const struct ib_rwq_ind_table *table = qp->ibqp.rwq_ind_tbl;
	const struct cx2_ib_qp *first = cx2_ib_wq_qp(table->ind_tbl[0]);

	cx2_qpc_set_ring(qpc, cx2_ib_queue_mtt(&first->queue));
	cx2_set(qpc, CX2_QPC_RSS, 1);
	cx2_set(qpc, CX2_QPC_RSS_LOG_QPS, table->log_ind_tbl_size);
	cx2_set(qpc, CX2_QPC_RSS_BASE_QPN, first->hw.qpn);
	cx2_set(qpc, CX2_QPC_RSS_DEFAULT_QPN, first->hw.qpn);
	if (qp->rss->fields & (CX2_RSS_UDP4 | CX2_RSS_UDP6))
		cx2_set(qpc, CX2_QPC_RSS_UDP_QPN, first->hw.qpn);
	cx2_set(qpc, CX2_QPC_RSS_FIELDS, qp->rss->fields);
	cx2_set(qpc, CX2_QPC_RSS_TOEPLITZ, 1);
	memcpy(qpc->rss_key, qp->rss->key, sizeof(qpc->rss_key));
}

/* The hash is added to a base number, so a table is one aligned run of WQs. */
static int cx2_ib_create_table(struct ib_rwq_ind_table *table,
			       struct ib_rwq_ind_table_init_attr *init, struct ib_udata *udata)
{
	struct mlx4_ib_create_rwq_ind_tbl_resp resp = {
		.response_length = sizeof(resp.response_length),
	};
	u32 i, size = BIT(init->log_ind_tbl_size), base = init->ind_tbl[0]->wq_num;

	if (udata->inlen && !ib_is_udata_cleared(udata, 0, udata->inlen))
		return -EOPNOTSUPP;
	if (size > cx2_ib_core(table->device)->caps.max_rss_qps || !IS_ALIGNED(base, size))
		return -EINVAL;
	for (i = 1; i < size; i++)
		if (init->ind_tbl[i]->wq_num != base + i)
			return -EINVAL;

	return udata->outlen ? cx2_ib_write_response(udata, &resp, resp.response_length) : 0;
}

static int cx2_ib_destroy_table(struct ib_rwq_ind_table *table)
{
	return 0;
}

struct cx2_ib_table {
	struct ib_rwq_ind_table ibtable;
};

const struct ib_device_ops cx2_ib_rss_ops = {
	.create_rwq_ind_table = cx2_ib_create_table,
	.destroy_rwq_ind_table = cx2_ib_destroy_table,

	INIT_RDMA_OBJ_SIZE(ib_rwq_ind_table, cx2_ib_table, ibtable),
};
