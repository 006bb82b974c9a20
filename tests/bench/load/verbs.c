// SPDX-License-Identifier: GPL-2.0-only
/* Making and destroying RDMA objects from user space. */
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "load.h"

/* A larger region maps this much memory over and over. */
#define BACKING		(64L << 20)
#define HUGE_PAGE	(2L << 20)

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static char *region;
static long region_bytes;

static void open_device(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	must(devices && devices[0]);
	context = ibv_open_device(devices[0]);
	must(context);
	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, 16, NULL, NULL, 0);
	must(pd && cq);
}

static struct ibv_qp *create_qp(enum ibv_qp_type type)
{
	struct ibv_qp *qp = ibv_create_qp(pd, &(struct ibv_qp_init_attr){
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1 }, .qp_type = type,
	});

	must(qp);
	return qp;
}

static void connect_to_itself(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.port_num = 1, .path_mtu = IBV_MTU_2048, .dest_qp_num = qp->qp_num,
		.ah_attr = { .dlid = 1, .port_num = 1 },
		.max_rd_atomic = 1, .max_dest_rd_atomic = 1,
	};

	attr.qp_state = IBV_QPS_INIT;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			    IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
			    IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
			    IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	must(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
			    IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC));
}

static long connect_in_turn(long count)
{
	for (long i = 0; i < count; i++) {
		struct ibv_qp *qp = create_qp(IBV_QPT_RC);

		connect_to_itself(qp);
		must(!ibv_destroy_qp(qp));
	}
	return count;
}

void run_connect(char **args)
{
	open_device();
	measure(connect_in_turn, 0, number(args[0]));
}

static long hold_qps(long count)
{
	struct ibv_qp **qps = calloc(count, sizeof(*qps));

	for (long i = 0; i < count; i++)
		qps[i] = create_qp(IBV_QPT_RC);
	for (long i = count; i--;)
		must(!ibv_destroy_qp(qps[i]));
	free(qps);
	return count;
}

void run_qps(char **args)
{
	open_device();
	measure(hold_qps, 1, number(args[0]));
}

static long hold_cqs(long count)
{
	struct ibv_cq **cqs = calloc(count, sizeof(*cqs));

	for (long i = 0; i < count; i++) {
		cqs[i] = ibv_create_cq(context, 16, NULL, NULL, 0);
		must(cqs[i]);
	}
	for (long i = count; i--;)
		must(!ibv_destroy_cq(cqs[i]));
	free(cqs);
	return count;
}

void run_cqs(char **args)
{
	open_device();
	measure(hold_cqs, 1, number(args[0]));
}

/* The cost depends on how the pages lie, so the file keeps them for every driver. */
static void map_region(const char *backing)
{
	long step = MIN(roundup(region_bytes, HUGE_PAGE), BACKING);
	int fd = open(backing, O_RDWR | O_CREAT, 0600);

	must(!fallocate(fd, 0, 0, BACKING));
	region = mmap(NULL, region_bytes + 2 * HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	must(region != MAP_FAILED);
	region += -(uintptr_t)region % HUGE_PAGE;
	for (long done = 0; done < region_bytes; done += step)
		must(mmap(region + done, step, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) != MAP_FAILED);
}

static long register_in_turn(long count)
{
	for (long i = 0; i < count; i++) {
		struct ibv_mr *mr = ibv_reg_mr(pd, region, region_bytes, IBV_ACCESS_LOCAL_WRITE);

		must(mr && !ibv_dereg_mr(mr));
	}
	return count;
}

void run_mr(char **args)
{
	region_bytes = number(args[0]);
	open_device();
	map_region(args[1]);
	measure(register_in_turn, number(args[2]) > 1, number(args[2]));
}

static long attach_and_detach(long count)
{
	struct ibv_qp *qp = create_qp(IBV_QPT_UD);
	union ibv_gid gid = { .raw = { 0xff, 0x12 } };

	for (long i = 0; i < 2 * count; i++) {
		gid.global.interface_id = htobe64(1 + i % count);
		must(!(i < count ? ibv_attach_mcast : ibv_detach_mcast)(qp, &gid, 0xc001));
	}
	must(!ibv_destroy_qp(qp));
	return count;
}

void run_attach(char **args)
{
	open_device();
	measure(attach_and_detach, 1, number(args[0]));
}
