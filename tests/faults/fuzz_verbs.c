// SPDX-License-Identifier: GPL-2.0-only
/*
 * fuzz_verbs SEED ROUNDS: calls uverbs with values on and around every limit,
 * driver data included, and prints how many calls were taken and refused.
 * It writes the commands itself, since libmlx4 would catch most of them.
 */
#include <err.h>
#include <fcntl.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/mlx4-abi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REGION_SIZE	(1 << 17)
#define KEPT		8
#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

enum { REREG_TRANSLATION = 1, REREG_ACCESS = 4 };
enum kind { PD, CQ, SRQ, QP, MR, KINDS };

static uint32_t handles[KINDS][KEPT];
static uint32_t response[64];
static long taken, refused;
static int fd;

/* Mostly @usual, so that calls get far enough for the odd value to matter. */
static uint64_t odd(uint64_t usual)
{
	if (random() % 12)
		return usual;
	return random() % 4 ? (1ULL << random() % 64) + random() % 3 - 1 :
			      (uint64_t)-(random() % 3);
}

static uint64_t below(long limit)
{
	return odd(random() % limit);
}

/* New memory each time, between gaps: DMA debugging forbids pinning a page twice. */
static uint64_t page(void)
{
	static char *next = (char *)0x123400000000;

	next += 2 * REGION_SIZE;
	if (mmap(next, REGION_SIZE, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != next)
		err(1, "mmap");
	return odd((uintptr_t)next);
}

static uint32_t *any(enum kind kind)
{
	return &handles[kind][random() % KEPT];
}

static bool call(uint32_t command, const void *request, size_t size, size_t answer)
{
	struct {
		struct ib_uverbs_cmd_hdr header;
		char body[256];
	} message = { { command, (sizeof(message.header) + size) / 4, answer / 4 }, {} };

	memcpy(message.body, request, size);
	if (write(fd, &message, sizeof(message.header) + size) < 0) {
		refused++;
		return false;
	}
	taken++;
	return true;
}

/* Every answer to a creation starts with the new handle. */
static void create(enum kind kind, uint32_t command, const void *request, size_t size)
{
	if (call(command, request, size, sizeof(response)))
		*any(kind) = response[0];
}

static void with_driver_data(enum kind kind, uint32_t command, const void *request,
			     size_t size, const void *data, size_t data_size)
{
	char both[256] = {};

	memcpy(both, request, size);
	memcpy(both + size, data, data_size);
	create(kind, command, both, size + (random() % 12 ? data_size : random() % 16 * 4UL));
}

static void alloc_pd(void)
{
	struct ib_uverbs_alloc_pd request = { .response = (uintptr_t)response };

	create(PD, IB_USER_VERBS_CMD_ALLOC_PD, &request, sizeof(request));
}

static void create_cq(void)
{
	struct ib_uverbs_create_cq request = {
		.response = (uintptr_t)response, .cqe = below(300),
		.comp_vector = odd(0), .comp_channel = -1,
	};
	struct mlx4_ib_create_cq data = { page(), page() };

	with_driver_data(CQ, IB_USER_VERBS_CMD_CREATE_CQ, &request, sizeof(request),
			 &data, sizeof(data));
}

static void resize_cq(void)
{
	struct {
		uint64_t response;
		uint32_t cq, entries;
		struct mlx4_ib_resize_cq data;
	} request = { (uintptr_t)response, *any(CQ), below(300), { page() } };

	call(IB_USER_VERBS_CMD_RESIZE_CQ, &request, sizeof(request), sizeof(response));
}

static void create_srq(void)
{
	struct ib_uverbs_create_srq request = {
		.response = (uintptr_t)response, .pd_handle = *any(PD),
		.max_wr = below(64), .max_sge = below(8), .srq_limit = odd(0),
	};
	struct mlx4_ib_create_srq data = { page(), page() };

	with_driver_data(SRQ, IB_USER_VERBS_CMD_CREATE_SRQ, &request, sizeof(request),
			 &data, sizeof(data));
}

static void modify_srq(void)
{
	struct ib_uverbs_modify_srq request = {
		.srq_handle = *any(SRQ), .attr_mask = odd(2), .max_wr = below(64),
		.srq_limit = below(64),
	};

	call(IB_USER_VERBS_CMD_MODIFY_SRQ, &request, sizeof(request), 0);
}

static void create_qp(void)
{
	static const uint8_t types[] = { 2, 2, 2, 3, 4, 8, 9, 10 };
	bool shared = !(random() % 4);
	struct ib_uverbs_create_qp request = {
		.response = (uintptr_t)response, .pd_handle = *any(PD),
		.send_cq_handle = *any(CQ), .recv_cq_handle = *any(CQ),
		.srq_handle = *any(SRQ), .is_srq = shared,
		.max_send_wr = below(64), .max_send_sge = below(4),
		.max_recv_wr = odd(shared ? 0 : 8), .max_recv_sge = odd(shared ? 0 : 1),
		.max_inline_data = odd(0), .qp_type = odd(types[random() % COUNT(types)]),
	};
	struct mlx4_ib_create_qp data = {
		.buf_addr = page(), .db_addr = page(), .log_sq_bb_count = below(8),
		.log_sq_stride = odd(6), .sq_no_prefetch = odd(0), .inl_recv_sz = odd(0),
	};

	with_driver_data(QP, IB_USER_VERBS_CMD_CREATE_QP, &request, sizeof(request),
			 &data, sizeof(data));
}

static struct ib_uverbs_qp_dest path(void)
{
	return (struct ib_uverbs_qp_dest){
		.dlid = odd(1), .flow_label = odd(0), .sgid_index = odd(0),
		.hop_limit = odd(1), .sl = odd(0), .src_path_bits = odd(0),
		.static_rate = odd(0), .is_global = below(2), .port_num = odd(1),
	};
}

/* Walks a QP up as an RC one would go, or as far as it will. */
static void modify_qp(void)
{
	static const uint32_t masks[] = { 0x1, 0x39, 0x129181, 0x12e01, 0x44001, 0x5, 0x1 };
	uint32_t qp = *any(QP);

	for (uint8_t state = random() % 2; state < COUNT(masks); state++) {
		struct ib_uverbs_modify_qp request = {
			.dest = path(), .alt_dest = path(), .qp_handle = qp,
			.attr_mask = masks[state] ^ odd(0), .qp_state = odd(state),
			.rq_psn = odd(0), .sq_psn = odd(0), .dest_qp_num = odd(200),
			.qp_access_flags = odd(0), .pkey_index = odd(0), .path_mtu = odd(3),
			.alt_pkey_index = odd(0), .path_mig_state = odd(0), .port_num = odd(1),
			.max_rd_atomic = odd(1), .max_dest_rd_atomic = odd(1), .timeout = odd(14),
			.min_rnr_timer = odd(1), .retry_cnt = odd(7), .rnr_retry = odd(7),
			.alt_port_num = odd(1), .alt_timeout = odd(14),
		};

		if (!call(IB_USER_VERBS_CMD_MODIFY_QP, &request, sizeof(request), 0))
			break;
	}
}

static void query_qp(void)
{
	struct ib_uverbs_query_qp request = {
		.response = (uintptr_t)response, .qp_handle = *any(QP), .attr_mask = random(),
	};

	call(IB_USER_VERBS_CMD_QUERY_QP, &request, sizeof(request), sizeof(response));
}

static void join_or_leave(void)
{
	struct ib_uverbs_attach_mcast request = {
		.gid = { odd(0xff), [15] = random() % 4 }, .qp_handle = *any(QP),
		.mlid = odd(0xc001),
	};

	call(random() % 2 ? IB_USER_VERBS_CMD_ATTACH_MCAST : IB_USER_VERBS_CMD_DETACH_MCAST,
	     &request, sizeof(request), 0);
}

static void reg_mr(void)
{
	uint64_t start = page() + below(4096);
	struct ib_uverbs_reg_mr request = {
		.response = (uintptr_t)response, .start = start, .length = below(65536),
		.hca_va = odd(start), .pd_handle = *any(PD), .access_flags = below(16),
	};

	create(MR, IB_USER_VERBS_CMD_REG_MR, &request, sizeof(request));
}

static void rereg_mr(void)
{
	uint64_t start = page();
	struct ib_uverbs_rereg_mr request = {
		.response = (uintptr_t)response, .mr_handle = *any(MR), .flags = below(8),
		.start = start, .length = below(65536), .hca_va = odd(start),
		.pd_handle = *any(PD), .access_flags = below(16),
	};

	/* New rights alone can pin the same pages again. */
	if (request.flags & REREG_ACCESS)
		request.flags |= REREG_TRANSLATION;
	call(IB_USER_VERBS_CMD_REREG_MR, &request, sizeof(request), sizeof(response));
}

static void destroy(void)
{
	static const uint32_t commands[KINDS] = {
		IB_USER_VERBS_CMD_DEALLOC_PD, IB_USER_VERBS_CMD_DESTROY_CQ,
		IB_USER_VERBS_CMD_DESTROY_SRQ, IB_USER_VERBS_CMD_DESTROY_QP,
		IB_USER_VERBS_CMD_DEREG_MR,
	};
	enum kind kind = random() % KINDS;
	struct ib_uverbs_destroy_cq request = { (uintptr_t)response, *any(kind), 0 };

	if (kind == PD || kind == MR)
		call(commands[kind], &request.cq_handle, sizeof(request.cq_handle), 0);
	else
		call(commands[kind], &request, sizeof(request), sizeof(response));
}

static void map(void)
{
	size_t size = odd(4096) % (1 << 24);
	void *at = mmap(NULL, size, random() % 8, random() % 8 ? MAP_SHARED : MAP_PRIVATE,
			fd, below(4) * 4096);

	if (at != MAP_FAILED)
		munmap(at, size);
}

int main(int argc, char **argv)
{
	static void (*const moves[])(void) = {
		alloc_pd, create_cq, resize_cq, create_srq, modify_srq, create_qp, create_qp,
		modify_qp, modify_qp, query_qp, join_or_leave, reg_mr, rereg_mr, destroy, map,
	};
	struct ib_uverbs_get_context hello = { .response = (uintptr_t)response };

	if (argc != 3)
		errx(2, "usage: fuzz_verbs SEED ROUNDS");

	srandom(atoi(argv[1]));
	fd = open("/dev/infiniband/uverbs0", O_RDWR);
	if (fd < 0 ||
	    !call(IB_USER_VERBS_CMD_GET_CONTEXT, &hello, sizeof(hello), sizeof(response)))
		err(1, "opening uverbs0");

	for (long rounds = atol(argv[2]); rounds; rounds--)
		moves[random() % COUNT(moves)]();
	printf("%ld %ld\n", taken, refused);
	return 0;
}
