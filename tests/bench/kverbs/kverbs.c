// SPDX-License-Identifier: GPL-2.0-only
/* Sends and receives as storage protocols do: one request a call, polled 16 at a time. */
#include "pair.h"

#define BATCH		16
#define MESSAGE_BYTES	64

static int rounds = 1;
module_param(rounds, int, 0);
static bool datagrams;
module_param(datagrams, bool, 0);

static struct ib_wc wcs[BATCH];

static int run_round(struct pair *pair, struct ib_ah *ah)
{
	struct ib_sge from = { pair->dma, MESSAGE_BYTES, pair->pd->local_dma_lkey };
	struct ib_sge to = { pair->dma + PAGE_SIZE, PAGE_SIZE, from.lkey };
	struct ib_recv_wr recv = { .sg_list = &to, .num_sge = 1 };
	struct ib_ud_wr send = {
		.wr = {
			.sg_list = &from, .num_sge = 1,
			.opcode = IB_WR_SEND, .send_flags = IB_SEND_SIGNALED,
		},
		.ah = ah, .remote_qpn = pair->qp->qp_num, .remote_qkey = PAIR_QKEY,
	};
	int err = 0;

	for (int i = 0; i < BATCH && !err; i++)
		err = ib_post_recv(pair->qp, &recv, NULL);
	for (int i = 0; i < BATCH && !err; i++)
		err = ib_post_send(pair->qp, &send.wr, NULL);
	return err ?: pair_reap(pair->send_cq, wcs, BATCH) ?: pair_reap(pair->recv_cq, wcs, BATCH);
}

static int run_rounds(struct pair *pair)
{
	struct ib_ah *ah = rdma_create_ah(pair->pd, &pair->path, RDMA_CREATE_AH_SLEEPABLE);
	int err = 0;

	if (IS_ERR(ah))
		return PTR_ERR(ah);
	for (int i = 0; i < rounds && !err; i++)
		err = run_round(pair, ah);
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
	return err;
}

static int exercise(struct ib_device *device)
{
	return pair_run(device, &(struct ib_qp_init_attr){
		.qp_type = datagrams ? IB_QPT_UD : IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap = { .max_send_sge = 2, .max_recv_sge = 1 },
	}, run_rounds);
}

MODULE_DESCRIPTION("A load on the kernel's verbs");
