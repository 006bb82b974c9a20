// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes every kind of RDMA object from user space, and takes it through every
 * change. No two attributes share a value, so that a swap shows.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define must(condition)		((condition) ? (void)0 : err(1, "%s", #condition))
#define call(verb)		must(!(errno = (verb)))

#define MEMORY		((char *)0x7654000000)
#define MEMORY_BYTES	(64 * 4096)
#define REMOTE_ACCESS	(IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_ATOMIC)

#define PLACE		(IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define PEER		(IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RESPONDER	(IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define REQUESTER	(IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | \
			 IBV_QP_MAX_QP_RD_ATOMIC)
#define EARLY		(IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX)
#define LATE		(IBV_QP_ALT_PATH | IBV_QP_ACCESS_FLAGS | IBV_QP_PATH_MIG_STATE)
#define DRAINED		(LATE | IBV_QP_AV | IBV_QP_PKEY_INDEX)

/* The attributes that a type needs for INIT, RTR and RTS, then those that it may take. */
static const struct service {
	const char *name;
	enum ibv_qp_type type;
	int init, rtr, rts;
	int in_rtr, in_rts, in_sqd;
} services[] = {
	{ "rc", IBV_QPT_RC, PLACE | IBV_QP_ACCESS_FLAGS, PEER | RESPONDER,
	  IBV_QP_SQ_PSN | REQUESTER, EARLY, LATE | IBV_QP_MIN_RNR_TIMER,
	  DRAINED | IBV_QP_PORT | REQUESTER | RESPONDER },
	{ "uc", IBV_QPT_UC, PLACE | IBV_QP_ACCESS_FLAGS, PEER, IBV_QP_SQ_PSN,
	  EARLY, LATE, DRAINED & ~IBV_QP_AV },
	{ "ud", IBV_QPT_UD, PLACE | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN,
	  IBV_QP_PKEY_INDEX | IBV_QP_QKEY, IBV_QP_QKEY, IBV_QP_PKEY_INDEX | IBV_QP_QKEY },
	{ "xrc-send", IBV_QPT_XRC_SEND, PLACE | IBV_QP_ACCESS_FLAGS, PEER,
	  IBV_QP_SQ_PSN | REQUESTER, EARLY, LATE, DRAINED | IBV_QP_PORT | REQUESTER },
	{ "xrc-recv", IBV_QPT_XRC_RECV, PLACE | IBV_QP_ACCESS_FLAGS, PEER | RESPONDER,
	  IBV_QP_SQ_PSN | IBV_QP_TIMEOUT, EARLY, LATE | IBV_QP_MIN_RNR_TIMER,
	  DRAINED | IBV_QP_PORT | IBV_QP_TIMEOUT | RESPONDER },
	{ "raw", IBV_QPT_RAW_PACKET, IBV_QP_PORT },
};

static struct ibv_context *context;
static struct ibv_cq *send_cq, *recv_cq;
static struct ibv_xrcd *xrcd;
static struct ibv_pd *pd;
static int port, gid_index;
static bool roce;

static struct ibv_ah_attr path(int seed)
{
	struct ibv_ah_attr path = {
		.dlid = 0x123 + seed, .sl = 5 + seed, .src_path_bits = 2 + seed, .port_num = port,
		.static_rate = seed ? IBV_RATE_10_GBPS : IBV_RATE_MAX, .is_global = roce || seed,
		.grh = {
			.flow_label = 0xabcde + seed, .hop_limit = 61 + seed,
			.traffic_class = 0x5c + seed, .sgid_index = gid_index,
		},
	};

	call(ibv_query_gid(context, port, gid_index, &path.grh.dgid));
	return path;
}

static struct ibv_qp_attr attributes(int seed)
{
	static const int access[] = {
		REMOTE_ACCESS, IBV_ACCESS_REMOTE_READ, IBV_ACCESS_REMOTE_WRITE,
		IBV_ACCESS_REMOTE_ATOMIC,
	};

	return (struct ibv_qp_attr){
		.path_mtu = IBV_MTU_1024 - seed % 3, .path_mig_state = seed % 2 ? IBV_MIG_REARM : 0,
		.qkey = 0x1badcafe + seed, .rq_psn = 0x123456 + seed, .sq_psn = 0xfedcba - seed,
		.dest_qp_num = 0xa5a5a5 + seed, .qp_access_flags = access[seed % 4],
		.ah_attr = path(seed), .alt_ah_attr = path(seed + 1),
		.pkey_index = roce ? 0 : seed, .alt_pkey_index = 9 + seed,
		.en_sqd_async_notify = 1, .max_rd_atomic = 3 + 9 * seed,
		.max_dest_rd_atomic = 5 * (seed % 4), .min_rnr_timer = 21 + seed,
		.port_num = port, .alt_port_num = port, .timeout = 14 + seed,
		.alt_timeout = 25 + seed, .retry_cnt = 7 - seed, .rnr_retry = 1 + seed,
	};
}

static void move(struct ibv_qp *qp, enum ibv_qp_state state, int mask, int seed)
{
	struct ibv_qp_attr attr = attributes(seed);

	/* The kernel has no alternate paths on Ethernet. */
	if (roce)
		mask &= ~(IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE);
	attr.qp_state = state;
	errno = ibv_modify_qp(qp, &attr, mask | IBV_QP_STATE);
	if (errno)
		err(1, "to state %d with mask %#x", state, mask);
}

static void make_ready(struct ibv_qp *qp, const struct service *service, int seed)
{
	move(qp, IBV_QPS_INIT, service->init, seed);
	move(qp, IBV_QPS_RTR, service->rtr, seed);
	move(qp, IBV_QPS_RTS, service->rts, seed);
}

static struct ibv_qp *create_qp(enum ibv_qp_type type, struct ibv_qp_cap cap, struct ibv_srq *srq)
{
	bool target = type == IBV_QPT_XRC_RECV;
	struct ibv_qp *qp = ibv_create_qp_ex(context, &(struct ibv_qp_init_attr_ex){
		.qp_type = type, .send_cq = send_cq, .recv_cq = recv_cq, .srq = srq, .cap = cap,
		.sq_sig_all = !!srq, .pd = pd, .xrcd = xrcd,
		.comp_mask = target ? IBV_QP_INIT_ATTR_XRCD : IBV_QP_INIT_ATTR_PD,
	});

	must(qp);
	return qp;
}

static void take_every_option(struct ibv_qp *qp, const struct service *service)
{
	move(qp, IBV_QPS_INIT, service->init, 1);
	if (service->type == IBV_QPT_RAW_PACKET)
		return;
	move(qp, IBV_QPS_INIT, service->init, 2);
	move(qp, IBV_QPS_RTR, service->rtr | service->in_rtr, 3);
	move(qp, IBV_QPS_RTS, service->rts | service->in_rts, 1);
	move(qp, IBV_QPS_RTS, service->in_rts, 2);
	move(qp, IBV_QPS_SQD, IBV_QP_EN_SQD_ASYNC_NOTIFY, 0);
	move(qp, IBV_QPS_SQD, service->in_sqd, 4);
	move(qp, IBV_QPS_RTS, service->in_rts, 3);
	move(qp, IBV_QPS_SQD, 0, 0);
	for (int option = 1; option <= service->in_sqd; option <<= 1)
		if (option & service->in_sqd & ~IBV_QP_PORT)
			move(qp, IBV_QPS_SQD, option, 5);
	move(qp, IBV_QPS_RTS, 0, 0);
}

/* A send with a bad key stops the send queue of a QP that is not reliable. */
static void recover_from_send_error(struct ibv_qp *qp, const struct service *service)
{
	struct ibv_ah_attr to = path(0);
	struct ibv_send_wr *bad, wr = {
		.sg_list = &(struct ibv_sge){ .length = 8, .lkey = 0x7fff00 }, .num_sge = 1,
		.opcode = IBV_WR_SEND, .wr.ud.ah = ibv_create_ah(pd, &to),
	};
	struct ibv_wc wc;

	call(ibv_post_send(qp, &wr, &bad));
	while (!ibv_poll_cq(send_cq, 1, &wc))
		usleep(10000);
	call(ibv_query_qp(qp, &(struct ibv_qp_attr){}, IBV_QP_STATE, &(struct ibv_qp_init_attr){}));
	move(qp, IBV_QPS_RTS, service->in_rts & (IBV_QP_QKEY | IBV_QP_ACCESS_FLAGS), 2);
	call(ibv_destroy_ah(wr.wr.ud.ah));
}

static void share_receives(const struct service *service)
{
	struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){ .attr = { 10, 1 } });
	struct ibv_qp *qp = create_qp(service->type, (struct ibv_qp_cap){ 1, 0, 1, 0 }, srq);

	make_ready(qp, service, 2);
	call(ibv_destroy_qp(qp));
	call(ibv_destroy_srq(srq));
}

static void use_qps(const struct service *service)
{
	struct ibv_qp *qp = create_qp(service->type, (struct ibv_qp_cap){ 5, 30, 2, 3 }, NULL);

	make_ready(qp, service, 0);
	if (!roce && (service->type == IBV_QPT_UD || service->type == IBV_QPT_UC))
		recover_from_send_error(qp, service);
	move(qp, IBV_QPS_ERR, 0, 0);
	move(qp, IBV_QPS_RESET, 0, 0);
	take_every_option(qp, service);
	call(ibv_destroy_qp(qp));

	qp = create_qp(service->type, (struct ibv_qp_cap){ 200, 1, 9, 17, 100 }, NULL);
	move(qp, IBV_QPS_INIT, service->init, 0);
	move(qp, IBV_QPS_RESET, 0, 0);
	call(ibv_destroy_qp(qp));
	if (service->type == IBV_QPT_RC || service->type == IBV_QPT_UD)
		share_receives(service);
}

static void use_cqs(void)
{
	for (int entries = 1; entries < 10000; entries *= 20) {
		struct ibv_cq *cq = ibv_create_cq(context, entries, NULL, NULL, entries > 1);

		must(cq);
		call(ibv_modify_cq(cq, &(struct ibv_modify_cq_attr){
			IBV_CQ_ATTR_MODERATE, { .cq_count = 7 + entries, .cq_period = 300 },
		}));
		call(ibv_resize_cq(cq, 3 * entries));
		call(ibv_destroy_cq(cq));
	}
}

static void use_srqs(void)
{
	for (int sges = 1; sges < 32; sges *= 5) {
		bool xrc = sges == 5;
		struct ibv_srq *srq = ibv_create_srq_ex(context, &(struct ibv_srq_init_attr_ex){
			.attr = { 20 * sges, sges }, .pd = pd, .xrcd = xrcd, .cq = recv_cq,
			.srq_type = xrc ? IBV_SRQT_XRC : IBV_SRQT_BASIC,
			.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
				     (xrc ? IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ : 0),
		});

		must(srq);
		call(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 3 * sges },
				    IBV_SRQ_LIMIT));
		call(ibv_query_srq(srq, &(struct ibv_srq_attr){}));
		call(ibv_destroy_srq(srq));
	}
}

static void use_mrs(void)
{
	static const int rights[] = {
		0, IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_REMOTE_READ,
		IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE,
		IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_ATOMIC,
		IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND,
	};
	struct ibv_mr *mr;

	for (size_t i = 0; i < ARRAY_SIZE(rights); i++) {
		mr = ibv_reg_mr(pd, MEMORY + 1000 * i, 1 + 40000 * i, rights[i]);
		must(mr && !ibv_dereg_mr(mr));
	}
	mr = ibv_reg_mr_iova(pd, MEMORY + 8, 3000, 0x123456789008, IBV_ACCESS_LOCAL_WRITE);
	must(mr && !ibv_dereg_mr(mr));
}

/* Stock edits the entry in place, so a fresh twin of each result gives it a mailbox too. */
static void register_again(void)
{
	int all = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS;
	struct ibv_mr *mr = ibv_reg_mr(pd, MEMORY, 100, IBV_ACCESS_LOCAL_WRITE);
	struct ibv_pd *other = ibv_alloc_pd(context);

	must(mr && other);
	must(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, all));
	must(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, other, NULL, 0, 0));
	must(ibv_reg_mr(other, MEMORY, 100, all));
	must(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, MEMORY + 5000, 2000, 0));
	must(ibv_reg_mr(other, MEMORY + 5000, 2000, all));
}

/* Stays in the groups until it is killed, so that their entries can be seen. */
static void use_groups(const struct service *service)
{
	union ibv_gid gid = { .raw = { 0xff, 0x12, [10] = 0x01, 0x00, 0x5e } };
	struct ibv_qp *qps[3];

	for (size_t i = 0; i < ARRAY_SIZE(qps); i++) {
		qps[i] = create_qp(service->type, (struct ibv_qp_cap){ 1, 1, 1, 1 }, NULL);
		make_ready(qps[i], service, 0);
		for (gid.raw[15] = 0; gid.raw[15] <= i; gid.raw[15]++)
			call(ibv_attach_mcast(qps[i], &gid, 0xc001));
	}
	gid.raw[15] = 0;
	call(ibv_detach_mcast(qps[0], &gid, 0xc001));
	puts("joined");
	fflush(stdout);
	pause();
}

static void open_device(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_port_attr attr;

	must(devices && devices[0]);
	context = ibv_open_device(devices[0]);
	must(context);
	call(ibv_query_port(context, port, &attr));
	roce = attr.link_layer == IBV_LINK_LAYER_ETHERNET;
	pd = ibv_alloc_pd(context);
	send_cq = ibv_create_cq(context, 10, NULL, NULL, 0);
	recv_cq = ibv_create_cq(context, 50, NULL, NULL, 0);
	xrcd = ibv_open_xrcd(context, &(struct ibv_xrcd_init_attr){
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT,
	});
	must(pd && send_cq && recv_cq && xrcd);
}

static const struct service *service_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(services); i++)
		if (!strcmp(name, services[i].name))
			return &services[i];
	errx(2, "there is no task or QP type %s", name);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: verbs PORT GID_INDEX cqs|srqs|mrs|rereg|TYPE [groups]");
	port = atoi(argv[1]);
	gid_index = atoi(argv[2]);
	open_device();
	must(mmap(MEMORY, MEMORY_BYTES, PROT_READ | PROT_WRITE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == MEMORY);
	if (!strcmp(argv[3], "cqs"))
		use_cqs();
	else if (!strcmp(argv[3], "srqs"))
		use_srqs();
	else if (!strcmp(argv[3], "mrs"))
		use_mrs();
	else if (!strcmp(argv[3], "rereg"))
		register_again();
	else if (argv[4])
		use_groups(service_named(argv[3]));
	else
		use_qps(service_named(argv[3]));
	return 0;
}
