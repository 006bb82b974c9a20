// SPDX-License-Identifier: GPL-2.0-only
/* Makes, connects and drives the two ends. */
#include "check.h"

#define MAX_SGE		4
#define MAX_INLINE	200
#define READS		4
/* 4.096 us << 14, or 67 ms. */
#define ACK_TIMEOUT	14

void *map_pages(size_t size)
{
	void *buf = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(buf != MAP_FAILED);
	return buf;
}

void fill(void *buf, size_t size, unsigned int seed)
{
	unsigned char *byte = buf;

	while (size--) {
		seed = seed * 1103515245 + 12345;
		*byte++ = seed >> 16;
	}
}

static struct ibv_port_attr port_attr(int port)
{
	struct ibv_port_attr attr;

	equal(ibv_query_port(context, port, &attr), 0);
	return attr;
}

bool is_ethernet(int port)
{
	return port_attr(port).link_layer == IBV_LINK_LAYER_ETHERNET;
}

struct ibv_ah_attr address_of(int from_port, int to_port)
{
	struct ibv_ah_attr ah = {
		.port_num = from_port,
		.dlid = port_attr(to_port).lid,
		.is_global = is_ethernet(from_port),
		.grh.hop_limit = 1,
	};

	equal(ibv_query_gid(context, to_port, 0, &ah.grh.dgid), 0);
	return ah;
}

void open_end(struct end *end)
{
	if (end->buf)
		return;

	end->pd = end->pd ?: ibv_alloc_pd(context);
	end->cq = end->cq ?: ibv_create_cq(context, 4 * DEPTH, NULL, NULL, 0);
	require(end->pd && end->cq);
	end->buf = map_pages(BUF_SIZE);
	end->mr = ibv_reg_mr(end->pd, end->buf, BUF_SIZE, ALL_ACCESS);
	require(end->mr);

	end->attr = (struct ibv_qp_attr){
		.port_num = end->port,
		.qkey = QKEY,
		.qp_access_flags = REMOTE_ACCESS,
		.path_mtu = IBV_MTU_1024,
		/* So that the first few packets take the numbers past their wrap. */
		.sq_psn = 0xfffffc,
		.rq_psn = 0xfffffc,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.min_rnr_timer = 12,
		.max_rd_atomic = READS,
		.max_dest_rd_atomic = READS,
	};
}

void make_qp(struct end *end, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr init = {
		.qp_type = type,
		.cap = { DEPTH, DEPTH, MAX_SGE, MAX_SGE, MAX_INLINE },
	};

	open_end(end);
	init.send_cq = end->cq;
	init.recv_cq = end->cq;
	init.srq = end->srq;
	end->qp = end->qp ?: ibv_create_qp(end->pd, &init);
	require(end->qp);
}

static void move(struct end *end, enum ibv_qp_state state, int mask)
{
	end->attr.qp_state = state;
	equal(ibv_modify_qp(end->qp, &end->attr, IBV_QP_STATE | mask), 0);
}

void make_ready_to_receive(struct end *end, const struct end *peer)
{
	int path = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	enum ibv_qp_type type = end->qp->qp_type;

	if (type == IBV_QPT_RC || type == IBV_QPT_XRC_RECV)
		path |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	end->attr.ah_attr = address_of(end->port, peer->port);
	end->attr.dest_qp_num = peer->qp->qp_num;

	move(end, IBV_QPS_INIT, IBV_QP_PORT | IBV_QP_PKEY_INDEX |
	     (type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
	move(end, IBV_QPS_RTR, type == IBV_QPT_UD ? 0 : path);
}

void make_ready_to_send(struct end *end)
{
	enum ibv_qp_type type = end->qp->qp_type;
	int mask = IBV_QP_SQ_PSN;

	if (type != IBV_QPT_UD && type != IBV_QPT_UC)
		mask |= IBV_QP_TIMEOUT;
	if (type == IBV_QPT_RC || type == IBV_QPT_XRC_SEND)
		mask |= IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
	move(end, IBV_QPS_RTS, mask);
}

void join(void)
{
	make_ready_to_receive(&a, &b);
	make_ready_to_receive(&b, &a);
	make_ready_to_send(&a);
	make_ready_to_send(&b);
}

void connect_ends(enum ibv_qp_type type)
{
	make_qp(&a, type);
	make_qp(&b, type);
	join();
}

void set_state(struct ibv_qp *qp, enum ibv_qp_state state)
{
	equal(ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE), 0);
}

struct ibv_qp_attr query(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	equal(ibv_query_qp(qp, &attr, IBV_QP_STATE, &init), 0);
	return attr;
}

struct ibv_sge piece(const struct end *end, size_t offset, size_t size)
{
	return (struct ibv_sge){ (uintptr_t)end->buf + offset, size, end->mr->lkey };
}

void post_recv(struct end *end, uint64_t id, size_t offset, size_t size)
{
	struct ibv_sge sge = piece(end, offset, size);
	struct ibv_recv_wr *bad, wr = { .wr_id = id, .sg_list = &sge, .num_sge = !!size };

	equal(end->srq ? ibv_post_srq_recv(end->srq, &wr, &bad) :
			 ibv_post_recv(end->qp, &wr, &bad), 0);
}

struct ibv_send_wr request(enum ibv_wr_opcode opcode, struct ibv_sge *sge)
{
	struct ibv_send_wr wr = {
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = sge,
		.num_sge = sge && sge->length,
	};

	if (a.qp->qp_type == IBV_QPT_UD) {
		wr.wr.ud.ah = ibv_create_ah(a.pd, &a.attr.ah_attr);
		wr.wr.ud.remote_qpn = b.qp->qp_num;
		wr.wr.ud.remote_qkey = QKEY;
		require(wr.wr.ud.ah);
	} else if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr.wr.atomic.remote_addr = (uintptr_t)b.buf;
		wr.wr.atomic.rkey = b.mr->rkey;
	} else {
		wr.wr.rdma.remote_addr = (uintptr_t)b.buf;
		wr.wr.rdma.rkey = b.mr->rkey;
	}
	if (a.qp->qp_type == IBV_QPT_XRC_SEND)
		equal(ibv_get_srq_num(b.srq, &wr.qp_type.xrc.remote_srqn), 0);
	return wr;
}

void post(struct ibv_qp *qp, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *bad;

	equal(ibv_post_send(qp, wr, &bad), 0);
}

struct ibv_wc complete(struct ibv_cq *cq, enum ibv_wc_status status)
{
	struct ibv_wc wc;
	int polled;

	while (!(polled = ibv_poll_cq(cq, 1, &wc)))
		usleep(1000);
	equal(polled, 1);
	equal(wc.status, status);
	return wc;
}

void run(struct ibv_send_wr *wr, enum ibv_wc_status status)
{
	post(a.qp, wr);
	equal(complete(a.cq, status).wr_id, wr->wr_id);
}

void exchange(size_t size)
{
	size_t skip = a.qp->qp_type == IBV_QPT_UD ? GRH_SIZE : 0;
	struct ibv_sge sge = piece(&a, 0, size);
	struct ibv_send_wr wr = request(IBV_WR_SEND, &sge);
	static unsigned int serial;
	struct ibv_wc wc;

	fill(a.buf, size, ++serial);
	post_recv(&b, serial, 0, skip + size);
	run(&wr, IBV_WC_SUCCESS);

	wc = complete(b.cq, IBV_WC_SUCCESS);
	equal(wc.wr_id, serial);
	equal(wc.byte_len, skip + size);
	equal(memcmp(a.buf, b.buf + skip, size), 0);
}

bool is_empty(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	return !ibv_poll_cq(cq, 1, &wc);
}
