/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks of the verbs, each in a process of its own, between two QPs of one card. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE		4096
#define BUF_SIZE	(32 * PAGE)
#define DEPTH		16
#define QKEY		0x1234
#define GRH_SIZE	40
#define ALL_ACCESS	(IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS)
#define REMOTE_ACCESS	(IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | \
			 IBV_ACCESS_REMOTE_ATOMIC)

#define COUNT_OF(array)	(sizeof(array) / sizeof(*(array)))

struct check {
	const char *group;
	const char *name;
	void (*run)(void);
};

/* The linker gathers the checks between these. */
extern const struct check *const __start_checks[], *const __stop_checks[];

/* Defines a check, which runs when its group is named on the command line. */
#define CHECK(group, name)							\
	static void name##_check(void);						\
	static const struct check *const name##_entry				\
	__attribute__((used, section("checks"))) =				\
		&(const struct check){ #group, #name, name##_check };		\
	static void name##_check(void)

#define require(condition) \
	require_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define equal(got, wanted) \
	require_equal((long long)(got), (long long)(wanted), #got, __FILE__, __LINE__)

void require_equal(long long got, long long wanted, const char *what, const char *file,
		   int line);

/* One end of a connection. */
struct end {
	int port;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	unsigned char *buf;
	/* What join() gives the QP; open_end() fills it, and a check may change it. */
	struct ibv_qp_attr attr;
};

extern struct ibv_context *context;
/* The two ends. They are on one port unless the command line gives two. */
extern struct end a, b;

void open_context(void);
void tell_host(const char *word);
void *map_pages(size_t size);
void fill(void *buf, size_t size, unsigned int seed);
struct ibv_ah_attr address_of(int from_port, int to_port);
bool is_ethernet(int port);

/* These keep whatever the end already has. */
void open_end(struct end *end);
void make_qp(struct end *end, enum ibv_qp_type type);
void make_ready_to_receive(struct end *end, const struct end *peer);
void make_ready_to_send(struct end *end);
void join(void);
void connect_ends(enum ibv_qp_type type);
void set_state(struct ibv_qp *qp, enum ibv_qp_state state);
struct ibv_qp_attr query(struct ibv_qp *qp);

struct ibv_sge piece(const struct end *end, size_t offset, size_t size);
void post_recv(struct end *end, uint64_t id, size_t offset, size_t size);
/* A signalled request from a's buffer to b's, which the caller may amend. */
struct ibv_send_wr request(enum ibv_wr_opcode opcode, struct ibv_sge *sge);
void post(struct ibv_qp *qp, struct ibv_send_wr *wr);
struct ibv_wc complete(struct ibv_cq *cq, enum ibv_wc_status status);
void run(struct ibv_send_wr *wr, enum ibv_wc_status status);
/* Sends @size bytes of fresh data from a to b, and checks them. */
void exchange(size_t size);
bool is_empty(struct ibv_cq *cq);
/* Skips ports' events. */
struct ibv_async_event expect_event(enum ibv_event_type type);
bool has_event(void);

#endif /* CHECK_H */
