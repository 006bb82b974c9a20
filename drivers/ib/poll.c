// SPDX-License-Identifier: GPL-2.0-only
/* Turns a kernel CQ's entries into work completions. */
#include <linux/if_vlan.h>

#include "qp.h"
#include "srq.h"

#define ATOMIC_LEN	8

/* Send opcodes whose completion is only a name and a length. */
#define PLAIN_SENDS	(BIT(CX2_WQE_OP_SEND) | BIT(CX2_WQE_OP_SEND_INV) |	\
			 BIT(CX2_WQE_OP_WRITE) | BIT(CX2_WQE_OP_READ) |		\
			 BIT(CX2_WQE_OP_LSO) | BIT(CX2_WQE_OP_FAST_REG) |	\
			 BIT(CX2_WQE_OP_LOCAL_INV))

static const u8 send_opcodes[CX2_CQE_OPCODE + 1] = {
	[CX2_WQE_OP_SEND]		= IB_WC_SEND,
	[CX2_WQE_OP_SEND_IMM]		= IB_WC_SEND,
	[CX2_WQE_OP_SEND_INV]		= IB_WC_SEND,
	[CX2_WQE_OP_WRITE]		= IB_WC_RDMA_WRITE,
	[CX2_WQE_OP_WRITE_IMM]		= IB_WC_RDMA_WRITE,
	[CX2_WQE_OP_READ]		= IB_WC_RDMA_READ,
	[CX2_WQE_OP_LSO]		= IB_WC_LSO,
	[CX2_WQE_OP_CMP_SWAP]		= IB_WC_COMP_SWAP,
	[CX2_WQE_OP_FETCH_ADD]		= IB_WC_FETCH_ADD,
	[CX2_WQE_OP_MASKED_CMP_SWAP]	= IB_WC_MASKED_COMP_SWAP,
	[CX2_WQE_OP_MASKED_FETCH_ADD]	= IB_WC_MASKED_FETCH_ADD,
	[CX2_WQE_OP_FAST_REG]		= IB_WC_REG_MR,
	[CX2_WQE_OP_LOCAL_INV]		= IB_WC_LOCAL_INV,
};

static const u8 error_statuses[] = {
	[CX2_SYNDROME_LOCAL_LENGTH]	= IB_WC_LOC_LEN_ERR,
	[CX2_SYNDROME_LOCAL_QP_OP]	= IB_WC_LOC_QP_OP_ERR,
	[CX2_SYNDROME_LOCAL_PROTECTION]	= IB_WC_LOC_PROT_ERR,
	[CX2_SYNDROME_FLUSHED]		= IB_WC_WR_FLUSH_ERR,
	[CX2_SYNDROME_WINDOW_BIND]	= IB_WC_MW_BIND_ERR,
	[CX2_SYNDROME_BAD_RESPONSE]	= IB_WC_BAD_RESP_ERR,
	[CX2_SYNDROME_LOCAL_ACCESS]	= IB_WC_LOC_ACCESS_ERR,
	[CX2_SYNDROME_REMOTE_INVALID]	= IB_WC_REM_INV_REQ_ERR,
	[CX2_SYNDROME_REMOTE_ACCESS]	= IB_WC_REM_ACCESS_ERR,
	[CX2_SYNDROME_REMOTE_OP]	= IB_WC_REM_OP_ERR,
	[CX2_SYNDROME_RETRIES]		= IB_WC_RETRY_EXC_ERR,
	[CX2_SYNDROME_RNR_RETRIES]	= IB_WC_RNR_RETRY_EXC_ERR,
	[CX2_SYNDROME_REMOTE_ABORTED]	= IB_WC_REM_ABORT_ERR,
};

/* An opcode that means nothing also ends here, and never as a success. */
static void set_error(const struct cx2_cqe *cqe, struct ib_wc *wc)
{
	u8 status = 0;

	if ((cqe->owner_opcode & CX2_CQE_OPCODE) == CX2_CQE_OP_ERROR &&
	    cqe->syndrome < ARRAY_SIZE(error_statuses))
		status = error_statuses[cqe->syndrome];

	wc->status = status ?: IB_WC_GENERAL_ERR;
	wc->vendor_err = cqe->vendor_syndrome;
}

static noinline void finish_rare_send(const struct cx2_cqe *cqe, struct ib_wc *wc)
{
	switch (cqe->owner_opcode & CX2_CQE_OPCODE) {
	case CX2_WQE_OP_SEND_IMM:
	case CX2_WQE_OP_WRITE_IMM:
		wc->wc_flags = IB_WC_WITH_IMM;
		break;
	case CX2_WQE_OP_CMP_SWAP:
	case CX2_WQE_OP_FETCH_ADD:
	case CX2_WQE_OP_MASKED_CMP_SWAP:
	case CX2_WQE_OP_MASKED_FETCH_ADD:
		wc->byte_len = ATOMIC_LEN;
		break;
	default:
		set_error(cqe, wc);
	}
}

/* One entry also completes the unsignalled WQEs before its own. */
static __always_inline bool complete_send(struct cx2_ib_qp *qp, const struct cx2_cqe *cqe,
					  u32 opcode, struct ib_wc *wc)
{
	u16 index = be16_to_cpu(cqe->wqe_index);
	struct cx2_ib_ring *sq = &qp->sq;
	u16 tail = sq->tail;

	if (unlikely((u16)(index - tail) >= (u16)(READ_ONCE(sq->head) - tail)))
		return false;

	wc->wr_id = cx2_ib_ring_complete(sq, index);
	wc->opcode = send_opcodes[opcode];
	if (unlikely(!(PLAIN_SENDS >> opcode & 1)))
		finish_rare_send(cqe, wc);
	return true;
}

static __always_inline bool checksum_is_good(const struct cx2_cqe *cqe)
{
	return (cqe->checksum == cpu_to_be16(CX2_CQE_CHECKSUM_GOOD) &&
		cqe->status & cpu_to_be16(CX2_CQE_IP_OK) &&
		cqe->status & cpu_to_be16(CX2_CQE_TCP | CX2_CQE_UDP)) ||
	       cqe->frame_flags & CX2_CQE_L4_OK;
}

static noinline void set_ethernet_sender(const struct cx2_cqe *cqe, struct ib_wc *wc)
{
	bool tagged = cqe->vlan_qpn & cpu_to_be32(CX2_CQE_HAS_VLAN);

	wc->slid = 0;
	wc->sl = be16_get_bits(cqe->sl_vid, CX2_CQE_VLAN_PRIO);
	wc->vlan_id = tagged ? be16_get_bits(cqe->sl_vid, CX2_CQE_VID) : U16_MAX;
	memcpy(wc->smac, cqe->smac, ETH_ALEN);
	wc->wc_flags |= IB_WC_WITH_SMAC | IB_WC_WITH_VLAN;
}

/* Only a datagram has a sender to report. */
static __always_inline void set_sender(const struct cx2_ib_qp *qp, const struct cx2_cqe *cqe,
				       struct ib_wc *wc)
{
	u32 source = be32_to_cpu(cqe->source);

	wc->src_qp = FIELD_GET(CX2_CQE_SOURCE_QPN, source);
	wc->dlid_path_bits = FIELD_GET(CX2_CQE_PATH_BITS, source);
	wc->pkey_index = be32_get_bits(cqe->pkey_index, CX2_CQE_PKEY_INDEX);
	wc->wc_flags |= source & CX2_CQE_HAS_GRH ? IB_WC_GRH : 0;
	if (unlikely(qp->is_eth)) {
		set_ethernet_sender(cqe, wc);
		return;
	}

	wc->slid = be16_to_cpu(cqe->slid);
	wc->sl = be16_to_cpu(cqe->sl_vid) >> __bf_shf(CX2_CQE_SL);
	if (checksum_is_good(cqe))
		wc->wc_flags |= IB_WC_IP_CSUM_OK;
}

static __always_inline bool complete_recv(struct cx2_ib_qp *qp, const struct cx2_cqe *cqe,
					  u32 opcode, struct ib_wc *wc)
{
	struct cx2_ib_ring *rq = &qp->rq;

	/* A QP with an SRQ has an empty ring of its own. */
	if (likely(rq->tail != READ_ONCE(rq->head)))
		wc->wr_id = cx2_ib_ring_complete(rq, rq->tail);
	else if (!qp->srq || !cx2_ib_srq_complete(qp->srq, cqe, &wc->wr_id))
		return false;

	wc->opcode = IB_WC_RECV;
	if (likely(opcode == CX2_CQE_OP_RECV)) {
		/* Nothing more to report. */
	} else if (opcode == CX2_CQE_OP_RECV_INV) {
		wc->wc_flags = IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = be32_to_cpu(cqe->invalidated_key);
	} else if (opcode == CX2_CQE_OP_RECV_IMM || opcode == CX2_CQE_OP_RECV_WRITE_IMM) {
		wc->wc_flags = IB_WC_WITH_IMM;
		wc->ex.imm_data = cqe->imm;
		if (opcode == CX2_CQE_OP_RECV_WRITE_IMM)
			wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
	} else {
		set_error(cqe, wc);
		return true;
	}

	if (qp->is_datagram)
		set_sender(qp, cqe, wc);
	return true;
}

static noinline bool find_qp(struct cx2_ib_cq *cq, __be32 qpn)
{
	struct cx2_ib_qp *qp = xa_load(&cq->qps, be32_to_cpu(qpn));

	if (!qp)
		return false;
	cq->last_qpn = qpn;
	cq->last_qp = qp;
	return true;
}

/* False if the entry names no request: a stale wr_id must not reach a caller. */
static __always_inline bool complete_one(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe,
					 u32 kind, struct ib_wc *wc)
{
	__be32 qpn = cqe->vlan_qpn & cpu_to_be32(CX2_CQE_QPN);
	struct cx2_ib_qp *qp;

	if (unlikely(qpn != cq->last_qpn) && !find_qp(cq, qpn))
		return false;

	qp = cq->last_qp;
	wc->qp = &qp->ibqp;
	wc->status = IB_WC_SUCCESS;
	wc->wc_flags = 0;
	wc->byte_len = be32_to_cpu(cqe->len);
	if (kind & CX2_CQE_IS_SEND)
		return complete_send(qp, cqe, kind & CX2_CQE_OPCODE, wc);
	return complete_recv(qp, cqe, kind & CX2_CQE_OPCODE, wc);
}

static noinline void drop_stray(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe)
{
	cq->consumer++;
	ibdev_warn_ratelimited(cq->ibcq.device,
			       "CQ %#x: dropped a completion that matches no request: %*phN\n",
			       cq->hw.cqn, (int)sizeof(*cqe), cqe);
}

static __always_inline void release_entries(struct cx2_ib_cq *cq)
{
	/* The chip may overwrite whatever the record has passed. */
	dma_rmb();
	cx2_cq_set_consumer(cq->record, cq->consumer);
}

int cx2_ib_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *first)
{
	struct ib_wc *wc = first, *end = first + budget;
	struct cx2_ib_cq *cq = to_cx2_cq(ibcq);
	struct cx2_cqe *cqe;
	unsigned long flags;
	int polled;
	u8 kind;

	spin_lock_irqsave(&cq->lock, flags);
	cqe = cq->next;
	while (wc < end) {
		kind = READ_ONCE(cqe->owner_opcode) ^ cq->owner;
		if (kind & CX2_CQE_OWNER)
			break;
		/* The rest of an entry is valid only after its owner bit. */
		dma_rmb();

		if (likely(complete_one(cq, cqe, kind, wc)))
			wc++;
		else
			drop_stray(cq, cqe);

		if (unlikely(++cqe == cq->end)) {
			cqe = cq->ring;
			cq->owner ^= CX2_CQE_OWNER;
		}
	}
	polled = wc - first;
	cq->consumer += polled;
	cq->next = cqe;
	release_entries(cq);

	if (unlikely(cq->dead) && wc < end)
		polled += cx2_ib_poll_dead(cq, wc, end - wc);
	spin_unlock_irqrestore(&cq->lock, flags);
	return polled;
}

/* The number of the first entry, from @consumer on, that the chip has not written. */
u32 cx2_ib_cq_find_producer(const struct cx2_ib_cq *cq, u32 consumer)
{
	u32 index = consumer;

	while (index - consumer <= cq->ibcq.cqe &&
	       (READ_ONCE(cx2_ib_cqe(cq, index)->owner_opcode) & CX2_CQE_OWNER) ==
	       cx2_ib_cqe_owner(cq, index))
		index++;

	/* As in the poll loop. */
	dma_rmb();
	return index;
}

/*
 * Drops the entries of a QP that is now in reset. The others close up towards
 * the producer, whose place only the chip can change.
 */
void cx2_ib_cq_purge(struct cx2_ib_cq *cq, struct cx2_ib_qp *qp)
{
	struct cx2_cqe entry;
	unsigned long flags;
	u32 from, to;
	u64 wr_id;

	spin_lock_irqsave(&cq->lock, flags);
	to = cx2_ib_cq_find_producer(cq, cq->consumer);
	for (from = to; from != cq->consumer;) {
		entry = *cx2_ib_cqe(cq, --from);

		if (be32_get_bits(entry.vlan_qpn, CX2_CQE_QPN) != qp->hw.qpn) {
			entry.owner_opcode &= ~CX2_CQE_OWNER;
			entry.owner_opcode |= cx2_ib_cqe_owner(cq, --to);
			*cx2_ib_cqe(cq, to) = entry;
		} else if (qp->srq && !(entry.owner_opcode & CX2_CQE_IS_SEND)) {
			cx2_ib_srq_complete(qp->srq, &entry, &wr_id);
		}
	}

	cq->consumer = to;
	cq->next = cx2_ib_cqe(cq, to);
	cq->owner = cx2_ib_cqe_owner(cq, to);
	release_entries(cq);

	/* On a dead card, these would be flushed. */
	if (cq == qp->send_cq)
		cx2_ib_ring_empty(&qp->sq);
	if (cq == qp->recv_cq)
		cx2_ib_ring_empty(&qp->rq);
	spin_unlock_irqrestore(&cq->lock, flags);
}
