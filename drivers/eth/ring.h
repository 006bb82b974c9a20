/* SPDX-License-Identifier: GPL-2.0-only */
/* What send and receive queues share: a CQ, a QP and traffic counters. */
#ifndef CX2_ETH_RING_H
#define CX2_ETH_RING_H

#include <linux/u64_stats_sync.h>

#include <cx2/cq.h>
#include <cx2/hw/cqe.h>
#include <cx2/qp.h>

struct cx2_channel;
struct cx2_eth;
struct cx2_lane;

struct cx2_tally {
	u64_stats_t packets;
	u64_stats_t bytes;
	struct u64_stats_sync sync;
};

static inline void cx2_tally_add(struct cx2_tally *traffic, u32 packets,
				 u32 bytes)
{
	u64_stats_update_begin(&traffic->sync);
	u64_stats_add(&traffic->packets, packets);
	u64_stats_add(&traffic->bytes, bytes);
	u64_stats_update_end(&traffic->sync);
}

struct cx2_moderation {
	u16 usecs;
	u16 count;
};

/* As long as the ring that it serves, so it cannot overrun. */
struct cx2_eth_cq {
	struct cx2_cqe *cqes;
	u32 cons;
	u32 size;
	struct cx2_record record;
	bool armed;
	struct cx2_channel *channel;
	struct cx2_cq core;
	struct cx2_buf buf;
};

struct cx2_eth_qp {
	struct cx2_qp core;
	void __iomem *doorbells;
	struct cx2_record record;
	struct cx2_buf buf;
	bool started;
};

static inline bool cx2_cqe_is_error(const struct cx2_cqe *cqe)
{
	return (cqe->owner_opcode & CX2_CQE_OPCODE) == CX2_CQE_OP_ERROR;
}

/* The CQE at @pos, if the chip has written it. */
static inline struct cx2_cqe *cx2_eth_cq_peek(const struct cx2_eth_cq *cq,
					      u32 pos)
{
	struct cx2_cqe *cqe = &cq->cqes[pos & (cq->size - 1)];

	if (!(READ_ONCE(cqe->owner_opcode) & CX2_CQE_OWNER) != !(pos & cq->size))
		return NULL;

	/* The rest of a CQE is valid only once its owner has flipped. */
	dma_rmb();
	return cqe;
}

/* A snapshot, for those who do not own the CQ. */
static inline bool cx2_eth_cq_pending(const struct cx2_eth_cq *cq)
{
	return cx2_eth_cq_peek(cq, READ_ONCE(cq->cons));
}

static inline void cx2_eth_cq_consumed(struct cx2_eth_cq *cq, u32 pos)
{
	WRITE_ONCE(cq->cons, pos);
	cx2_cq_set_consumer(cq->record.cpu, pos);
	/* The chip must learn of the room before it can get work to fill it. */
	dma_wmb();
}

/* Receive WQEs before @pos are the chip's. */
static inline void cx2_eth_qp_posted(struct cx2_eth_qp *qp, u32 pos)
{
	/* Their addresses first. */
	dma_wmb();
	WRITE_ONCE(*(__be32 *)qp->record.cpu, cpu_to_be32((u16)pos));
}

static inline void cx2_eth_qp_ring(const struct cx2_eth_qp *qp)
{
	cx2_qp_ring(qp->doorbells, qp->core.qpn);
}

int cx2_eth_cq_create(struct cx2_eth_cq *cq, struct cx2_channel *ch, u32 size,
		      struct cx2_moderation moderation);
void cx2_eth_cq_destroy(struct cx2_eth_cq *cq);
int cx2_eth_cq_moderate(struct cx2_eth_cq *cq,
			struct cx2_moderation moderation);
void cx2_eth_cq_skip_all(struct cx2_eth_cq *cq);

int cx2_eth_qp_create(struct cx2_eth *eth, struct cx2_eth_qp *qp, u32 qpn,
		      size_t bytes);
void cx2_eth_qp_destroy(struct cx2_eth *eth, struct cx2_eth_qp *qp);
void cx2_eth_qp_describe(const struct cx2_eth_qp *qp,
			 const struct cx2_lane *lane,
			 const struct cx2_eth_cq *cq, struct cx2_qpc *qpc);
int cx2_eth_qp_start(struct cx2_eth *eth, struct cx2_eth_qp *qp,
		     const struct cx2_qpc *qpc);
void cx2_eth_qp_stop(struct cx2_eth *eth, struct cx2_eth_qp *qp);

#endif /* CX2_ETH_RING_H */
