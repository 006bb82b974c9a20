// SPDX-License-Identifier: GPL-2.0-only
/* Raw packet QPs, work queues and RSS. */
#include <infiniband/mlx4dv.h>

#include "check.h"

#define LOG_WQS		2
#define WQS		(1 << LOG_WQS)

static int move_to_port(struct ibv_qp *qp, int port)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = port };

	return ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT);
}

/* The host looks for these frames on the wire. */
CHECK(hosted, raw_frames)
{
	static const char frame[64] = "\xff\xff\xff\xff\xff\xff\x02\0\0\0\0\x01\x88\xb5raw frame";
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	make_qp(&a, IBV_QPT_RAW_PACKET);
	open_end(&b);
	equal(move_to_port(a.qp, a.port), 0);
	set_state(a.qp, IBV_QPS_RTR);
	set_state(a.qp, IBV_QPS_RTS);

	memcpy(a.buf, frame, sizeof(frame));
	sge = piece(&a, 0, sizeof(frame));
	wr = request(IBV_WR_SEND, &sge);
	run(&wr, IBV_WC_SUCCESS);
	wr.send_flags |= IBV_SEND_INLINE;
	run(&wr, IBV_WC_SUCCESS);
}

static void make_wqs(struct ibv_wq **wqs)
{
	struct ibv_wq_init_attr init = { .wq_type = IBV_WQT_RQ, .max_wr = DEPTH, .max_sge = 1 };
	uint8_t log_range = LOG_WQS;
	int i;

	open_end(&a);
	init.pd = a.pd;
	init.cq = a.cq;
	equal(mlx4dv_set_context_attr(context, MLX4DV_SET_CTX_ATTR_LOG_WQS_RANGE_SZ,
				      &log_range), 0);
	for (i = 0; i < WQS; i++) {
		wqs[i] = ibv_create_wq(context, &init);
		require(wqs[i]);
	}
}

static struct ibv_rwq_ind_table *make_table(struct ibv_wq **wqs, int log_size)
{
	struct ibv_rwq_ind_table_init_attr init = { log_size, wqs, 0 };

	return ibv_create_rwq_ind_table(context, &init);
}

static struct ibv_qp *make_rss_qp(struct ibv_rwq_ind_table *table, uint64_t fields)
{
	static uint8_t key[40] = { 1, 2, 3 };

	return ibv_create_qp_ex(context, &(struct ibv_qp_init_attr_ex){
		.qp_type = IBV_QPT_RAW_PACKET, .pd = a.pd, .rwq_ind_tbl = table,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key, fields },
	});
}

static void set_wq_state(struct ibv_wq *wq, enum ibv_wq_state state)
{
	struct ibv_wq_attr attr = { .attr_mask = IBV_WQ_ATTR_STATE, .wq_state = state };

	equal(ibv_modify_wq(wq, &attr), 0);
}

CHECK(rss, work_queues_start_with_their_rss_qp)
{
	const uint64_t ip = IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4;
	struct ibv_recv_wr *bad, wr = { .wr_id = 9 };
	struct ibv_rwq_ind_table *table;
	struct ibv_wq *wqs[WQS];
	struct ibv_qp *qp;
	int i;

	make_wqs(wqs);
	for (i = 0; i < WQS; i++)
		set_wq_state(wqs[i], IBV_WQS_RDY);
	table = make_table(wqs, LOG_WQS);
	require(table);
	qp = make_rss_qp(table, ip | IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP);
	require(qp);
	equal(move_to_port(qp, a.port), 0);
	set_state(qp, IBV_QPS_RTR);

	/* Only a queue that the chip is running can be flushed. */
	equal(ibv_post_wq_recv(wqs[2], &wr, &bad), 0);
	set_wq_state(wqs[2], IBV_WQS_ERR);
	equal(complete(a.cq, IBV_WC_WR_FLUSH_ERR).wr_id, wr.wr_id);

	equal(ibv_destroy_qp(qp), 0);
	equal(ibv_destroy_rwq_ind_table(table), 0);
	for (i = 0; i < WQS; i++)
		equal(ibv_destroy_wq(wqs[i]), 0);
}

CHECK(rss, tables_and_hashes_that_the_chip_lacks)
{
	struct ibv_rwq_ind_table *table;
	struct ibv_wq *wqs[WQS];

	make_wqs(wqs);
	require(!make_table(wqs + 1, 1) && errno == EINVAL);
	require(!make_table((struct ibv_wq *[]){ wqs[0], wqs[2] }, 1) && errno == EINVAL);

	table = make_table(wqs + 2, 1);
	require(table);
	require(!make_rss_qp(table, IBV_RX_HASH_SRC_IPV4) && errno == EOPNOTSUPP);
	require(!make_rss_qp(table, IBV_RX_HASH_SRC_PORT_TCP | IBV_RX_HASH_DST_PORT_TCP));
	equal(errno, EOPNOTSUPP);
}
