// SPDX-License-Identifier: GPL-2.0-only
/* Posts every kind of work request from the kernel, each to completion before the next. */
#include <linux/scatterlist.h>
#include <rdma/ib_cache.h>

#include "pair.h"

#define MAX_SGES	7
#define LSO_HEADER	(4 + 20 + 20)
#define ALL_ACCESS	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | \
			 IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)
#define REGION_OFFSET	0x128
#define REGION_IOVA	0x123456789128ULL

static struct ib_sge sges[MAX_SGES];
static struct ib_wc wc;

static struct ib_sge *list(struct pair *pair, int count, u32 bytes)
{
	for (int i = 0; i < count; i++)
		sges[i] = (struct ib_sge){ pair->dma + 0x208 * i, bytes + 8 * i,
					   pair->pd->local_dma_lkey };
	return sges;
}

static struct ib_send_wr request(struct pair *pair, enum ib_wr_opcode opcode, int count, int flags)
{
	return (struct ib_send_wr){
		.opcode = opcode, .sg_list = list(pair, count, 8), .num_sge = count,
		.send_flags = flags, .ex.imm_data = cpu_to_be32(0xa1b2c3d4),
	};
}

static int post(struct pair *pair, struct ib_send_wr *wr)
{
	wr->send_flags |= IB_SEND_SIGNALED;
	return ib_post_send(pair->qp, wr, NULL) ?: pair_reap(pair->send_cq, &wc, 1);
}

static int expect(struct pair *pair, int count)
{
	struct ib_recv_wr wr = { .sg_list = list(pair, count, 2048), .num_sge = count };

	if (pair->qp->srq)
		return ib_post_srq_recv(pair->qp->srq, &wr, NULL);
	return ib_post_recv(pair->qp, &wr, NULL);
}

static int arrived(struct pair *pair)
{
	return pair_reap(pair->recv_cq, &wc, 1);
}

/* wr holds what the transport adds to a send. */
static int send_each_shape(struct pair *pair, struct ib_send_wr *wr)
{
	static const struct {
		enum ib_wr_opcode opcode;
		int sges, flags;
	} shapes[] = {
		{ IB_WR_SEND, 0 }, { IB_WR_SEND, 1 }, { IB_WR_SEND, 3, IB_SEND_SOLICITED },
		{ IB_WR_SEND, MAX_SGES, IB_SEND_FENCE }, { IB_WR_SEND_WITH_IMM, 2 },
	};
	int err = 0;

	for (int i = 0; i < ARRAY_SIZE(shapes) && !err; i++) {
		err = expect(pair, 1 + i % 3);
		*wr = request(pair, shapes[i].opcode, shapes[i].sges, shapes[i].flags);
		err = err ?: post(pair, wr) ?: arrived(pair);
	}
	return err;
}

static int register_region(struct pair *pair, struct ib_mr *mr)
{
	struct ib_reg_wr wr = { request(pair, IB_WR_REG_MR, 0, 0), mr, 0, ALL_ACCESS };
	struct scatterlist piece;

	sg_init_table(&piece, 1);
	sg_dma_address(&piece) = pair->dma + REGION_OFFSET;
	sg_dma_len(&piece) = 3 * PAGE_SIZE;
	if (ib_map_mr_sg(mr, &piece, 1, NULL, PAGE_SIZE) != 1)
		return -EINVAL;
	mr->iova = REGION_IOVA;
	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	wr.key = mr->rkey;
	return post(pair, &wr.wr);
}

static int rdma(struct pair *pair, struct ib_mr *mr, enum ib_wr_opcode opcode, int count)
{
	struct ib_rdma_wr wr = { request(pair, opcode, count, 0), REGION_IOVA + 24, mr->rkey };

	return post(pair, &wr.wr);
}

static int write_twice_at_once(struct pair *pair, struct ib_mr *mr)
{
	struct ib_rdma_wr last = { request(pair, IB_WR_RDMA_WRITE, 1, 0), REGION_IOVA, mr->rkey };
	struct ib_rdma_wr first = last;

	first.wr.next = &last.wr;
	last.wr.send_flags = IB_SEND_SIGNALED;
	return ib_post_send(pair->qp, &first.wr, NULL) ?: pair_reap(pair->send_cq, &wc, 1);
}

static int atomic(struct pair *pair, struct ib_mr *mr, enum ib_wr_opcode opcode)
{
	struct ib_atomic_wr wr = {
		.wr = request(pair, opcode, 1, 0), .remote_addr = REGION_IOVA + 8, .rkey = mr->rkey,
		.compare_add = 0x0102030405060708, .compare_add_mask = 0x1112131415161718,
		.swap = 0x2122232425262728, .swap_mask = 0x3132333435363738,
	};

	return post(pair, &wr.wr);
}

static int invalidate(struct pair *pair, struct ib_mr *mr, enum ib_wr_opcode opcode)
{
	struct ib_send_wr wr = request(pair, opcode, opcode == IB_WR_SEND_WITH_INV, 0);

	wr.ex.invalidate_rkey = mr->rkey;
	return post(pair, &wr);
}

static int use_reliably(struct pair *pair, struct ib_mr *mr)
{
	return rdma(pair, mr, IB_WR_RDMA_READ, 2) ?:
	       atomic(pair, mr, IB_WR_ATOMIC_CMP_AND_SWP) ?:
	       atomic(pair, mr, IB_WR_ATOMIC_FETCH_AND_ADD) ?:
	       atomic(pair, mr, IB_WR_MASKED_ATOMIC_CMP_AND_SWP) ?:
	       atomic(pair, mr, IB_WR_MASKED_ATOMIC_FETCH_AND_ADD) ?:
	       expect(pair, 1) ?: invalidate(pair, mr, IB_WR_SEND_WITH_INV) ?: arrived(pair) ?:
	       register_region(pair, mr);
}

static int use_connection(struct pair *pair)
{
	struct ib_mr *mr = ib_alloc_mr(pair->pd, IB_MR_TYPE_MEM_REG, 13);
	struct ib_send_wr wr;
	int err;

	if (IS_ERR(mr))
		return PTR_ERR(mr);
	err = send_each_shape(pair, &wr) ?: register_region(pair, mr) ?:
	      rdma(pair, mr, IB_WR_RDMA_WRITE, 4) ?: write_twice_at_once(pair, mr) ?:
	      expect(pair, 0) ?: rdma(pair, mr, IB_WR_RDMA_WRITE_WITH_IMM, 1) ?: arrived(pair);
	if (!err && pair->qp->qp_type == IB_QPT_RC)
		err = use_reliably(pair, mr);
	err = err ?: invalidate(pair, mr, IB_WR_LOCAL_INV);
	ib_dereg_mr(mr);
	return err;
}

/* Nothing receives these. The longer header passes the end of the WQE's second block. */
static int offload(struct pair *pair, struct ib_ud_wr *wr)
{
	static u8 header[LSO_HEADER + 32] = { 0x08, 0x00, 0, 0, 0x45, [13] = IPPROTO_TCP };
	int err;

	wr->wr = request(pair, IB_WR_SEND, 1, IB_SEND_IP_CSUM);
	err = post(pair, &wr->wr);
	for (wr->hlen = LSO_HEADER; wr->hlen <= sizeof(header) && !err; wr->hlen += 32) {
		header[4 + 20 + 12] = (wr->hlen - 24) / 4 << 4;
		wr->wr = request(pair, IB_WR_LSO, 3, IB_SEND_IP_CSUM);
		wr->header = header;
		wr->mss = 20;
		err = post(pair, &wr->wr);
	}
	return err;
}

static int use_path(struct pair *pair)
{
	struct ib_ud_wr wr = { .remote_qpn = pair->qp->qp_num, .remote_qkey = PAIR_QKEY };
	int err;

	wr.ah = rdma_create_ah(pair->pd, &pair->path, RDMA_CREATE_AH_SLEEPABLE);
	if (IS_ERR(wr.ah))
		return PTR_ERR(wr.ah);
	err = send_each_shape(pair, &wr.wr) ?: offload(pair, &wr);
	rdma_destroy_ah(wr.ah, RDMA_DESTROY_AH_SLEEPABLE);
	return err;
}

static int use_datagrams(struct pair *pair)
{
	union ib_gid gid;
	int err;

	err = use_path(pair) ?: rdma_query_gid(pair->device, 1, 0, &gid);
	if (err)
		return err;
	rdma_ah_set_grh(&pair->path, &gid, 0xabcde, 0, 61, 0x5c);
	rdma_ah_set_sl(&pair->path, 5);
	rdma_ah_set_static_rate(&pair->path, IB_RATE_10_GBPS);
	return use_path(pair);
}

static int use_sends(struct pair *pair)
{
	struct ib_send_wr wr;

	return send_each_shape(pair, &wr);
}

static int with_qp(struct pair pair, enum ib_qp_type type, struct ib_srq *srq,
		   int (*work)(struct pair *pair))
{
	return pair_run_qp(&pair, &(struct ib_qp_init_attr){
		.qp_type = type, .srq = srq,
		.sq_sig_type = srq ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.cap = { .max_send_sge = MAX_SGES, .max_recv_sge = 3 },
		.create_flags = type == IB_QPT_UD ? IB_QP_CREATE_IPOIB_UD_LSO : 0,
	}, work);
}

/* Further QPs share the first one's PD and CQs. */
static int use_each_type(struct pair *pair)
{
	struct ib_srq_init_attr size = { .attr = { .max_wr = 20, .max_sge = 3 } };
	struct ib_srq *srq = ib_create_srq(pair->pd, &size);
	int err;

	if (IS_ERR(srq))
		return PTR_ERR(srq);
	err = with_qp(*pair, IB_QPT_RC, NULL, use_connection) ?:
	      with_qp(*pair, IB_QPT_UC, NULL, use_connection) ?:
	      with_qp(*pair, IB_QPT_UD, NULL, use_datagrams) ?:
	      with_qp(*pair, IB_QPT_RC, srq, use_sends);
	ib_destroy_srq(srq);
	return err;
}

static int exercise(struct ib_device *device)
{
	return pair_run(device, &(struct ib_qp_init_attr){
		.qp_type = IB_QPT_RC, .cap = { .max_send_sge = 1, .max_recv_sge = 1 },
	}, use_each_type);
}

MODULE_DESCRIPTION("Every kind of work request");
