/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel QP that is connected to itself, for modules that exercise a driver's data path. */
#ifndef PAIR_H
#define PAIR_H

#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define PAIR_DEPTH	64
#define PAIR_BYTES	(16 * PAGE_SIZE)
#define PAIR_QKEY	0x11111111

struct pair {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *send_cq, *recv_cq;
	struct ib_qp *qp;
	struct rdma_ah_attr path;
	void *buffer;
	u64 dma;
};

static inline int pair_move(struct pair *pair, struct ib_qp_attr *attr, enum ib_qp_state state,
			    int mask)
{
	attr->qp_state = state;
	return ib_modify_qp(pair->qp, attr, IB_QP_STATE | mask);
}

static inline int pair_connect(struct pair *pair)
{
	bool ud = pair->qp->qp_type == IB_QPT_UD, rc = pair->qp->qp_type == IB_QPT_RC;
	struct ib_qp_attr attr = {
		.port_num = 1, .qkey = PAIR_QKEY, .path_mtu = IB_MTU_2048,
		.dest_qp_num = pair->qp->qp_num, .ah_attr = pair->path,
		.max_rd_atomic = 4, .max_dest_rd_atomic = 4,
		.qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE |
				   IB_ACCESS_REMOTE_ATOMIC,
	};

	return pair_move(pair, &attr, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT |
			 (ud ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS)) ?:
	       pair_move(pair, &attr, IB_QPS_RTR,
			 (ud ? 0 : IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN) |
			 (rc ? IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER : 0)) ?:
	       pair_move(pair, &attr, IB_QPS_RTS, IB_QP_SQ_PSN |
			 (rc ? IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_MAX_QP_RD_ATOMIC : 0));
}

static inline int pair_run_qp(struct pair *pair, struct ib_qp_init_attr *init,
			      int (*work)(struct pair *pair))
{
	int err;

	init->send_cq = pair->send_cq;
	init->recv_cq = pair->recv_cq;
	init->cap.max_send_wr = PAIR_DEPTH;
	init->cap.max_recv_wr = init->srq ? 0 : PAIR_DEPTH;
	pair->qp = ib_create_qp(pair->pd, init);
	if (IS_ERR(pair->qp))
		return PTR_ERR(pair->qp);
	err = pair_connect(pair) ?: work(pair);
	ib_destroy_qp(pair->qp);
	return err;
}

static inline int pair_run_cqs(struct pair *pair, struct ib_qp_init_attr *init,
			       int (*work)(struct pair *pair))
{
	struct ib_cq_init_attr size = { .cqe = PAIR_DEPTH };
	int err;

	pair->send_cq = ib_create_cq(pair->device, NULL, NULL, NULL, &size);
	if (IS_ERR(pair->send_cq))
		return PTR_ERR(pair->send_cq);
	pair->recv_cq = ib_create_cq(pair->device, NULL, NULL, NULL, &size);
	err = PTR_ERR_OR_ZERO(pair->recv_cq);
	if (!err) {
		err = pair_run_qp(pair, init, work);
		ib_destroy_cq(pair->recv_cq);
	}
	ib_destroy_cq(pair->send_cq);
	return err;
}

/* Calls work with a QP on port 1, which must be InfiniBand and active. */
static inline int pair_run(struct ib_device *device, struct ib_qp_init_attr *init,
			   int (*work)(struct pair *pair))
{
	struct pair pair = { .device = device };
	struct ib_port_attr port;
	int err;

	err = ib_query_port(device, 1, &port);
	if (err)
		return err;
	pair.path.type = RDMA_AH_ATTR_TYPE_IB;
	rdma_ah_set_port_num(&pair.path, 1);
	rdma_ah_set_dlid(&pair.path, port.lid);

	pair.buffer = dma_alloc_coherent(device->dma_device, PAIR_BYTES, &pair.dma, GFP_KERNEL);
	if (!pair.buffer)
		return -ENOMEM;
	pair.pd = ib_alloc_pd(device, 0);
	err = PTR_ERR_OR_ZERO(pair.pd);
	if (!err) {
		err = pair_run_cqs(&pair, init, work);
		ib_dealloc_pd(pair.pd);
	}
	dma_free_coherent(device->dma_device, PAIR_BYTES, pair.buffer, pair.dma);
	return err;
}

/* Takes count successful completions, a batch at a time. */
static inline int pair_reap(struct ib_cq *cq, struct ib_wc *wcs, int count)
{
	for (int tries = 0; count; tries++) {
		int done;

		if (tries == 100000)
			return -ETIMEDOUT;
		usleep_range(50, 60);
		done = ib_poll_cq(cq, count, wcs);
		if (done < 0)
			return done;
		for (count -= done; done--;)
			if (wcs[done].status != IB_WC_SUCCESS)
				return -EIO;
	}
	return 0;
}

/* The module's one task, done as it loads. */
static int exercise(struct ib_device *device);

static int pair_result = -ENODEV;

static int pair_add(struct ib_device *device)
{
	pair_result = exercise(device);
	return -EOPNOTSUPP;
}

static struct ib_client pair_client = { .name = KBUILD_MODNAME, .add = pair_add };

static int __init pair_init(void)
{
	if (!ib_register_client(&pair_client))
		ib_unregister_client(&pair_client);
	return pair_result;
}
module_init(pair_init);

static void __exit pair_exit(void)
{
}
module_exit(pair_exit);

MODULE_LICENSE("GPL");

#endif
