// SPDX-License-Identifier: GPL-2.0-only
/* Memory regions: what they reach, and what they refuse. */
#include <sys/sysinfo.h>

#include "check.h"

#define HUGE_PAGE	(2 << 20)

/* Writes fresh data to @iova, and expects @status. */
static void write_to(const struct ibv_mr *mr, uint64_t iova, size_t size,
		     enum ibv_wc_status status)
{
	struct ibv_sge sge = piece(&a, 0, size);
	struct ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &sge);

	fill(a.buf, size, iova);
	wr.wr.rdma.remote_addr = iova;
	wr.wr.rdma.rkey = mr->rkey;
	run(&wr, status);
}

static void reaches(const struct ibv_mr *mr, uint64_t iova, const void *where, size_t size)
{
	write_to(mr, iova, size, IBV_WC_SUCCESS);
	equal(memcmp(a.buf, where, size), 0);
}

/* The error breaks the connection, so make it again. */
static void refuses(const struct ibv_mr *mr, uint64_t iova, size_t size)
{
	write_to(mr, iova, size, IBV_WC_REM_ACCESS_ERR);
	equal(expect_event(IBV_EVENT_QP_ACCESS_ERR).element.qp, b.qp);
	set_state(a.qp, IBV_QPS_RESET);
	set_state(b.qp, IBV_QPS_RESET);
	join();
}

static struct ibv_mr *region(struct ibv_pd *pd, void *start, size_t size, int access)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, start, size, access);

	require(mr);
	return mr;
}

CHECK(memory, bounds_rights_and_domain_are_enforced)
{
	char *start = (char *)map_pages(3 * PAGE) + 100;
	uintptr_t iova = (uintptr_t)start;
	struct ibv_mr *mr, stale;

	connect_ends(IBV_QPT_RC);
	mr = region(b.pd, start, 5000, ALL_ACCESS);
	reaches(mr, iova, start, 5000);
	refuses(mr, iova + 4999, 2);
	refuses(mr, iova - 1, 2);
	refuses(region(b.pd, start, 5000, IBV_ACCESS_REMOTE_READ), iova, 1);
	refuses(region(a.pd, start, 5000, ALL_ACCESS), iova, 1);

	stale = *mr;
	equal(ibv_dereg_mr(mr), 0);
	region(b.pd, start, 5000, ALL_ACCESS);
	refuses(&stale, iova, 1);
}

CHECK(memory, huge_pages)
{
	uintptr_t area = (uintptr_t)map_pages(4 * HUGE_PAGE);
	char *huge = (char *)((area + HUGE_PAGE - 1) & -HUGE_PAGE);
	char *start = huge + 12345, *seam = huge + HUGE_PAGE - 1000;
	size_t size = 2 * HUGE_PAGE;
	struct ibv_mr *mr;

	equal(madvise(huge, 3 * HUGE_PAGE, MADV_HUGEPAGE), 0);
	connect_ends(IBV_QPT_RC);
	mr = region(b.pd, start, size, ALL_ACCESS);
	reaches(mr, (uintptr_t)start, start, 100);
	reaches(mr, (uintptr_t)seam, seam, 2000);
	reaches(mr, (uintptr_t)start + size - 100, start + size - 100, 100);
}

/* The chosen address is a page out of step with the memory's own alignment. */
CHECK(ours, chosen_address)
{
	const uint64_t iova = 7 * PAGE + 64;
	char *start = (char *)map_pages(32 * PAGE) + 64;
	struct ibv_mr *mr;

	connect_ends(IBV_QPT_RC);
	mr = ibv_reg_mr_iova(b.pd, start, 20 * PAGE, iova, ALL_ACCESS);
	require(mr);
	reaches(mr, iova, start, 20 * PAGE);
}

CHECK(memory, reregistration)
{
	char *first = map_pages(PAGE), *second = map_pages(9 * PAGE);
	struct ibv_mr *mr;

	connect_ends(IBV_QPT_RC);
	mr = region(a.pd, first, PAGE, IBV_ACCESS_LOCAL_WRITE);
	equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_ACCESS), 0);
	refuses(mr, (uintptr_t)first, 1);
	equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, b.pd, NULL, 0, 0), 0);
	reaches(mr, (uintptr_t)first, first, PAGE);

	equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, second, 9 * PAGE, 0), 0);
	reaches(mr, (uintptr_t)second, second, 9 * PAGE);
	refuses(mr, (uintptr_t)first, 1);
}

CHECK(ours, read_only_region_becomes_writable_only_if_its_pages_are)
{
	char *open = map_pages(PAGE), *closed = map_pages(PAGE);
	struct ibv_mr *mr;

	equal(mprotect(closed, PAGE, PROT_READ), 0);
	connect_ends(IBV_QPT_RC);
	mr = region(b.pd, open, PAGE, 0);
	equal(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_ACCESS), 0);
	reaches(mr, (uintptr_t)open, open, PAGE);

	mr = region(b.pd, closed, PAGE, 0);
	require(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_ACCESS));
	refuses(mr, (uintptr_t)closed, 1);
}

CHECK(ours, failed_reregistration_loses_nothing)
{
	char *gone = map_pages(PAGE);

	connect_ends(IBV_QPT_RC);
	equal(munmap(gone, PAGE), 0);
	require(ibv_rereg_mr(b.mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, gone, PAGE, 0));
	reaches(b.mr, (uintptr_t)b.buf, b.buf, PAGE);
}

/*
 * Registers one area over and over, up to @limit bytes or a refusal. Its address
 * is out of step with the bus address, so that each page takes a translation.
 */
static uint64_t register_small_pages(uint64_t limit)
{
	const size_t size = 64 << 20;
	char *area = map_pages(size);
	struct ibv_mr *mr, *last = NULL;
	uint64_t total;

	connect_ends(IBV_QPT_RC);
	for (total = 0; total < limit; total += size) {
		mr = ibv_reg_mr_iova(b.pd, area, size, PAGE, ALL_ACCESS);
		if (!mr) {
			equal(errno, ENOMEM);
			break;
		}
		last = mr;
	}
	reaches(last, size, area + size - PAGE, PAGE);
	return total;
}

static uint64_t ram(void)
{
	struct sysinfo info;

	equal(sysinfo(&info), 0);
	return (uint64_t)info.totalram * info.mem_unit;
}

CHECK(hosted, twice_the_ram)
{
	require(register_small_pages(2 * ram()) >= 2 * ram());
}

CHECK(hosted, until_the_table_is_full)
{
	require(register_small_pages(UINT64_MAX) >= 2 * ram());
}
