// SPDX-License-Identifier: GPL-2.0-only
/* Turns a kernel CQ's entries into work completions. */
#include <linux/if_vlan.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "qp.h"
#include "srq.h"

#define ATOMIC_LEN	8

#define SENT(name)	(CX2_CQE_IS_SEND | CX2_WQE_OP_##name)

/* Sends whose completion is only a name and a length. The 1 tells them from the rest. */
static const u8 plain_sends[CX2_CQE_OWNER] = {
	[SENT(SEND)]		= 1 + IB_WC_SEND,
	[SENT(SEND_INV)]	= 1 + IB_WC_SEND,
	[SENT(WRITE)]		= 1 + IB_WC_RDMA_WRITE,
	[SENT(READ)]		= 1 + IB_WC_RDMA_READ,
	[SENT(LSO)]		= 1 + IB_WC_LSO,
	[SENT(FAST_REG)]	= 1 + IB_WC_REG_MR,
	[SENT(LOCAL_INV)]	= 1 + IB_WC_LOCAL_INV,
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

static void set_immediate(struct ib_wc *wc, enum ib_wc_opcode opcode)
{
	wc->opcode = opcode;
	wc->wc_flags = IB_WC_WITH_IMM;
}

static void set_atomic(struct ib_wc *wc, enum ib_wc_opcode opcode)
{
	wc->opcode = opcode;
	wc->byte_len = ATOMIC_LEN;
}

static void describe_rare_send(const struct cx2_cqe *cqe, struct ib_wc *wc)
{
	u8 opcode = cqe->owner_opcode & CX2_CQE_OPCODE;
	u8 plain = plain_sends[CX2_CQE_IS_SEND | opcode];

	switch (opcode) {
	case CX2_WQE_OP_SEND_IMM:
		set_immediate(wc, IB_WC_SEND);
		break;
	case CX2_WQE_OP_WRITE_IMM:
		set_immediate(wc, IB_WC_RDMA_WRITE);
		break;
	case CX2_WQE_OP_CMP_SWAP:
		set_atomic(wc, IB_WC_COMP_SWAP);
		break;
	case CX2_WQE_OP_FETCH_ADD:
		set_atomic(wc, IB_WC_FETCH_ADD);
		break;
	case CX2_WQE_OP_MASKED_CMP_SWAP:
		set_atomic(wc, IB_WC_MASKED_COMP_SWAP);
		break;
	case CX2_WQE_OP_MASKED_FETCH_ADD:
		set_atomic(wc, IB_WC_MASKED_FETCH_ADD);
		break;
	default:
		wc->opcode = plain ? plain - 1 : IB_WC_SEND;
		if (!plain)
			set_error(cqe, wc);
	}
}

static void describe_rare_recv(const struct cx2_cqe *cqe, struct ib_wc *wc)
{
	switch (cqe->owner_opcode & CX2_CQE_OPCODE) {
	case CX2_CQE_OP_RECV:
		break;
	case CX2_CQE_OP_RECV_INV:
		wc->wc_flags = IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = be32_to_cpu(cqe->invalidated_key);
		break;
	case CX2_CQE_OP_RECV_WRITE_IMM:
		set_immediate(wc, IB_WC_RECV_RDMA_WITH_IMM);
		wc->ex.imm_data = cqe->imm;
		break;
	case CX2_CQE_OP_RECV_IMM:
		set_immediate(wc, IB_WC_RECV);
		wc->ex.imm_data = cqe->imm;
		break;
	default:
		set_error(cqe, wc);
	}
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
	u32 source = be32_to_cpu(cqe->source), sl_slid;

	wc->src_qp = FIELD_GET(CX2_CQE_SOURCE_QPN, source);
	wc->dlid_path_bits = FIELD_GET(CX2_CQE_PATH_BITS, source);
	wc->pkey_index = be32_get_bits(cqe->pkey_index, CX2_CQE_PKEY_INDEX);
	wc->wc_flags |= source & CX2_CQE_HAS_GRH ? IB_WC_GRH : 0;
	if (unlikely(qp->is_eth)) {
		set_ethernet_sender(cqe, wc);
		return;
	}

	/* The two fields share a dword, which is cheaper to swap as one. */
	sl_slid = get_unaligned_be32(&cqe->sl_vid);
	wc->slid = lower_16_bits(sl_slid);
	wc->sl = FIELD_GET(CX2_CQE_SL, upper_16_bits(sl_slid));
	if (checksum_is_good(cqe))
		wc->wc_flags |= IB_WC_IP_CSUM_OK;
}

/* Callers use a completion's length on the request's buffers, unchecked. */
static noinline bool length_is_possible(const struct cx2_ib_qp *qp, const struct cx2_cqe *cqe,
					const struct cx2_wqe_data *seg, u32 max_sge)
{
	u32 opcode = cqe->owner_opcode & CX2_CQE_OPCODE;
	s64 left = be32_to_cpu(cqe->len);

	/* An error has no length, and a write's data went elsewhere. */
	if (opcode == CX2_CQE_OP_ERROR || (opcode == CX2_CQE_OP_RECV_WRITE_IMM && !qp->is_datagram))
		return true;

	/* To the chip, a length of 0 means 2 GiB. */
	for (; left > 0 && max_sge-- && seg->lkey != cpu_to_be32(CX2_WQE_LKEY_END); seg++)
		left -= be32_to_cpu(seg->len) ?: SZ_2G;
	return left <= 0;
}

static noinline bool take_shared_recv(struct cx2_ib_qp *qp, const struct cx2_cqe *cqe,
				      struct ib_wc *wc)
{
	struct cx2_ib_srq *srq = qp->srq;

	return srq && length_is_possible(qp, cqe, cx2_ib_srq_scatter(srq, cqe), srq->max_sge) &&
	       cx2_ib_srq_complete(srq, cqe, &wc->wr_id);
}

static noinline bool find_qp(struct cx2_ib_cq *cq, struct cx2_ib_recent *recent, __be32 qpn)
{
	struct cx2_ib_qp *qp = xa_load(&cq->qps, be32_to_cpu(qpn));

	/* Its other ring may belong to another CQ, with another lock and caller. */
	if (!qp || cq->garbled || cq != (recent == &cq->sender ? qp->send_cq : qp->recv_cq))
		return false;
	recent->qpn = qpn;
	recent->qp = qp;
	return true;
}

static __always_inline bool begin(struct cx2_ib_cq *cq, struct cx2_ib_recent *recent,
				  const struct cx2_cqe *cqe, struct ib_wc *wc)
{
	__be32 qpn = cqe->vlan_qpn & cpu_to_be32(CX2_CQE_QPN);

	if (unlikely(qpn != recent->qpn) && !find_qp(cq, recent, qpn))
		return false;

	wc->qp = &recent->qp->ibqp;
	wc->status = IB_WC_SUCCESS;
	wc->wc_flags = 0;
	wc->byte_len = be32_to_cpu(cqe->len);
	return true;
}

/* One entry also completes the unsignalled WQEs before its own. */
static __always_inline bool complete_send(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe,
					  struct ib_wc *wc)
{
	struct cx2_ib_ring *sq;
	u32 index;

	if (!begin(cq, &cq->sender, cqe, wc))
		return false;

	sq = &to_cx2_qp(wc->qp)->sq;
	index = be16_to_cpu(cqe->wqe_index);
	if (unlikely((u16)(index - sq->tail) >= (u16)(READ_ONCE(sq->head) - sq->tail)))
		return false;

	wc->wr_id = cx2_ib_ring_complete(sq, index);
	return true;
}

static __always_inline bool take_recv(struct cx2_ib_qp *qp, const struct cx2_cqe *cqe,
				      struct ib_wc *wc)
{
	struct cx2_ib_ring *rq = &qp->rq;
	const struct cx2_wqe_data *wqe;
	u32 tail = rq->tail;

	/* A QP with an SRQ has an empty ring of its own. */
	if (unlikely(tail == READ_ONCE(rq->head)))
		return take_shared_recv(qp, cqe, wc);

	wqe = cx2_ib_ring_wqe(rq, tail);
	if (unlikely(wc->byte_len > be32_to_cpu(wqe->len)) &&
	    !length_is_possible(qp, cqe, wqe, rq->max_sge))
		return false;

	wc->wr_id = cx2_ib_ring_complete(rq, tail);
	return true;
}

static __always_inline bool complete_recv(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe,
					  bool plain, struct ib_wc *wc)
{
	struct cx2_ib_qp *qp;

	if (!begin(cq, &cq->receiver, cqe, wc))
		return false;

	qp = to_cx2_qp(wc->qp);
	if (!take_recv(qp, cqe, wc))
		return false;

	wc->opcode = IB_WC_RECV;
	if (!plain)
		describe_rare_recv(cqe, wc);
	if (qp->is_datagram)
		set_sender(qp, cqe, wc);
	return true;
}

static noinline bool complete_rare(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe,
				   struct ib_wc *wc)
{
	if (!(cqe->owner_opcode & CX2_CQE_IS_SEND))
		return complete_recv(cq, cqe, false, wc);
	if (!complete_send(cq, cqe, wc))
		return false;

	describe_rare_send(cqe, wc);
	return true;
}

/* False if the entry fits no request: a stale wr_id must not reach a caller. */
static __always_inline bool complete_one(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe,
					 u8 kind, struct ib_wc *wc)
{
	if (kind == CX2_CQE_OP_RECV)
		return complete_recv(cq, cqe, true, wc);
	if (unlikely(!plain_sends[kind]))
		return complete_rare(cq, cqe, wc);

	wc->opcode = plain_sends[kind] - 1;
	return complete_send(cq, cqe, wc);
}

/*
 * The entry may have stood for a real request, whose QP's later completions
 * would all be out of step. So believe no more: a dead card's are flushed.
 */
static noinline void drop_stray(struct cx2_ib_cq *cq, const struct cx2_cqe *cqe)
{
	cq->consumer++;
	if (cq->garbled)
		return;

	cq->garbled = true;
	cx2_ib_cq_forget_qps(cq);
	ibdev_err_ratelimited(cq->ibcq.device, "CQ %#x holds %*phN\n", cq->hw.cqn,
			      (int)sizeof(*cqe), cqe);
	cx2_fail(cx2_ib_core(cq->ibcq.device), "CQ %#x has a completion that matches no request",
		 cq->hw.cqn);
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
	/* No moved entry may land later on one that the chip writes in its next lap. */
	dma_wmb();
	release_entries(cq);

	/* On a dead card, these would be flushed. */
	if (cq == qp->send_cq)
		cx2_ib_ring_empty(&qp->sq);
	if (cq == qp->recv_cq)
		cx2_ib_ring_empty(&qp->rq);
	spin_unlock_irqrestore(&cq->lock, flags);
}
