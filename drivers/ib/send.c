// SPDX-License-Identifier: GPL-2.0-only
/* Posting sends to a kernel QP. */
#include "ah.h"
#include "mr.h"
#include "qp.h"

#define OPCODE(name)	cpu_to_be32(CX2_WQE_OP_##name)

#define CTRL_FLAGS	(IB_SEND_SIGNALED | IB_SEND_SOLICITED | IB_SEND_IP_CSUM)
#define CHECKSUMS	(CX2_WQE_CSUM_IP | CX2_WQE_CSUM_L4)

/* The control segment's flags for each combination of the request's. */
static const __be32 ctrl_flags[CTRL_FLAGS + 1] = {
	[IB_SEND_SIGNALED] = cpu_to_be32(CX2_WQE_SIGNAL),
	[IB_SEND_SOLICITED] = cpu_to_be32(CX2_WQE_SOLICITED),
	[IB_SEND_SOLICITED | IB_SEND_SIGNALED] = cpu_to_be32(CX2_WQE_SOLICITED | CX2_WQE_SIGNAL),
	[IB_SEND_IP_CSUM] = cpu_to_be32(CHECKSUMS),
	[IB_SEND_IP_CSUM | IB_SEND_SIGNALED] = cpu_to_be32(CHECKSUMS | CX2_WQE_SIGNAL),
	[IB_SEND_IP_CSUM | IB_SEND_SOLICITED] = cpu_to_be32(CHECKSUMS | CX2_WQE_SOLICITED),
	[CTRL_FLAGS] = cpu_to_be32(CHECKSUMS | CX2_WQE_SOLICITED | CX2_WQE_SIGNAL),
};

/* The shapes of WQE. Each has its own copy of the posting loop. */
enum transport { CONNECTED, DATAGRAM, MLX };

static __always_inline void *put_remote(void *seg, u64 addr, u32 rkey)
{
	struct cx2_wqe_remote *remote = seg;

	remote->addr = cpu_to_be64(addr);
	remote->rkey = cpu_to_be32(rkey);
	remote->reserved = 0;
	return remote + 1;
}

static __always_inline void *put_rdma(void *seg, const struct ib_send_wr *wr)
{
	return put_remote(seg, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
}

static void *put_operands(void *seg, u64 swap_add, u64 compare)
{
	struct cx2_wqe_atomic *atomic = seg;

	atomic->swap_add = cpu_to_be64(swap_add);
	atomic->compare = cpu_to_be64(compare);
	return atomic + 1;
}

static __be32 atomic_opcode(enum ib_wr_opcode opcode)
{
	switch (opcode) {
	case IB_WR_ATOMIC_CMP_AND_SWP:
		return OPCODE(CMP_SWAP);
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return OPCODE(FETCH_ADD);
	case IB_WR_MASKED_ATOMIC_CMP_AND_SWP:
		return OPCODE(MASKED_CMP_SWAP);
	case IB_WR_MASKED_ATOMIC_FETCH_AND_ADD:
		return OPCODE(MASKED_FETCH_ADD);
	default:
		return 0;
	}
}

static noinline void *put_atomic(void *seg, const struct ib_atomic_wr *wr)
{
	seg = put_remote(seg, wr->remote_addr, wr->rkey);

	switch (wr->wr.opcode) {
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return put_operands(seg, wr->compare_add, 0);
	case IB_WR_MASKED_ATOMIC_FETCH_AND_ADD:
		return put_operands(seg, wr->compare_add, wr->compare_add_mask);
	case IB_WR_MASKED_ATOMIC_CMP_AND_SWP:
		seg = put_operands(seg, wr->swap, wr->compare_add);
		return put_operands(seg, wr->swap_mask, wr->compare_add_mask);
	default:
		return put_operands(seg, wr->swap, wr->compare_add);
	}
}

static __always_inline __be32 fast_reg_access(int access)
{
	return cpu_to_be32(CX2_FAST_REG_LOCAL_READ |
			   (access & IB_ACCESS_LOCAL_WRITE ? CX2_FAST_REG_LOCAL_WRITE : 0) |
			   (access & IB_ACCESS_REMOTE_WRITE ? CX2_FAST_REG_REMOTE_WRITE : 0) |
			   (access & IB_ACCESS_REMOTE_READ ? CX2_FAST_REG_REMOTE_READ : 0) |
			   (access & IB_ACCESS_REMOTE_ATOMIC ? CX2_FAST_REG_ATOMIC : 0));
}

static __always_inline void *put_fast_reg(void *seg, const struct ib_reg_wr *wr)
{
	const struct cx2_ib_mr *mr = to_cx2_mr(wr->mr);
	struct cx2_wqe_fast_reg *reg = seg;

	reg->access = fast_reg_access(wr->access);
	reg->key = cpu_to_be32(wr->key);
	reg->page_list = cpu_to_be64(mr->pages_dma);
	reg->iova = cpu_to_be64(mr->ibmr.iova);
	reg->len = cpu_to_be64(mr->ibmr.length);
	reg->first_byte = 0;
	reg->page_shift = cpu_to_be32(__ffs(mr->ibmr.page_size));
	reg->reserved = 0;
	return reg + 1;
}

static __always_inline void *put_invalidate(void *seg, u32 key)
{
	struct cx2_wqe_invalidate *invalidate = seg;

	*invalidate = (struct cx2_wqe_invalidate){ .key = cpu_to_be32(key) };
	return invalidate + 1;
}

static __always_inline void *build_connected(const struct ib_send_wr *wr,
					     struct cx2_wqe_ctrl *ctrl, __be32 *opcode)
{
	void *seg = ctrl + 1;

	if (likely(wr->opcode == IB_WR_SEND))
		return cx2_ib_gather(seg, wr);

	switch (wr->opcode) {
	case IB_WR_SEND_WITH_IMM:
		ctrl->imm = wr->ex.imm_data;
		*opcode = OPCODE(SEND_IMM);
		break;
	case IB_WR_SEND_WITH_INV:
		ctrl->imm = cpu_to_be32(wr->ex.invalidate_rkey);
		*opcode = OPCODE(SEND_INV);
		break;
	case IB_WR_RDMA_WRITE:
		seg = put_rdma(seg, wr);
		*opcode = OPCODE(WRITE);
		break;
	case IB_WR_RDMA_WRITE_WITH_IMM:
		ctrl->imm = wr->ex.imm_data;
		seg = put_rdma(seg, wr);
		*opcode = OPCODE(WRITE_IMM);
		break;
	case IB_WR_RDMA_READ:
		seg = put_rdma(seg, wr);
		*opcode = OPCODE(READ);
		break;
	/* A key may not change under the WQEs on either side of these two. */
	case IB_WR_REG_MR:
		ctrl->flags |= cpu_to_be32(CX2_WQE_STRONG_ORDER);
		*opcode = OPCODE(FAST_REG);
		return put_fast_reg(seg, reg_wr(wr));
	case IB_WR_LOCAL_INV:
		ctrl->flags |= cpu_to_be32(CX2_WQE_STRONG_ORDER);
		*opcode = OPCODE(LOCAL_INV);
		return put_invalidate(seg, wr->ex.invalidate_rkey);
	default:
		*opcode = atomic_opcode(wr->opcode);
		if (!*opcode)
			return NULL;
		seg = put_atomic(seg, atomic_wr(wr));
	}
	return cx2_ib_gather(seg, wr);
}

static __always_inline void *put_address(void *seg, const struct ib_ud_wr *wr)
{
	struct cx2_wqe_datagram *address = seg;

	*address = to_cx2_ah(wr->ah)->address;
	address->dest_qpn = cpu_to_be32(wr->remote_qpn);
	address->qkey = cpu_to_be32(wr->remote_qkey);
	return address + 1;
}

static __always_inline void *build_lso(const struct cx2_ib_qp *qp,
				       const struct ib_ud_wr *wr,
				       struct cx2_wqe_ctrl *ctrl, __be32 *opcode)
{
	size_t len = ALIGN(sizeof(struct cx2_wqe_lso) + (u32)wr->hlen, CX2_WQE_UNIT);
	struct cx2_wqe_lso *lso;
	void *end;

	if (unlikely(CX2_WQE_BLOCK + len + wr->wr.num_sge * CX2_WQE_UNIT > qp->sq.stride))
		return NULL;

	*opcode = OPCODE(LSO);
	if (len > CX2_WQE_BLOCK)
		*opcode |= cpu_to_be32(CX2_WQE_LSO_REREAD);

	lso = put_address(ctrl + 1, wr);
	memcpy(lso->header, wr->header, wr->hlen);
	end = cx2_ib_gather((void *)lso + len, &wr->wr);
	/* This dword replaces the second block's stamp. */
	dma_wmb();
	WRITE_ONCE(lso->mss_len, cpu_to_be32(wr->mss << 16 | wr->hlen));
	return end;
}

static __always_inline void *build_datagram(struct cx2_ib_qp *qp,
					    const struct ib_send_wr *wr,
					    struct cx2_wqe_ctrl *ctrl,
					    __be32 *opcode)
{
	if (likely(wr->opcode == IB_WR_SEND))
		return cx2_ib_gather(put_address(ctrl + 1, ud_wr(wr)), wr);
	if (likely(wr->opcode == IB_WR_LSO))
		return build_lso(qp, ud_wr(wr), ctrl, opcode);

	if (wr->opcode == IB_WR_SEND_WITH_IMM) {
		ctrl->imm = wr->ex.imm_data;
		*opcode = OPCODE(SEND_IMM);
		return cx2_ib_gather(put_address(ctrl + 1, ud_wr(wr)), wr);
	}

	/* ib_drain_sq() posts an RDMA write to any QP, only to be flushed. */
	*opcode = OPCODE(NOP);
	return READ_ONCE(qp->state) == IB_QPS_ERR ? ctrl + 1 : NULL;
}

/*
 * Writes all of a WQE but the control segment's first two dwords, and returns
 * its end. A request that makes no sense gives NULL and leaves the stamps.
 */
static __always_inline void *build(struct cx2_ib_qp *qp, enum transport transport,
				   const struct ib_send_wr *wr, struct cx2_wqe_ctrl *ctrl,
				   __be32 *opcode)
{
	ctrl->flags = ctrl_flags[wr->send_flags & CTRL_FLAGS] | qp->send.signal;
	ctrl->imm = 0;
	*opcode = OPCODE(SEND);

	if (transport == CONNECTED)
		return build_connected(wr, ctrl, opcode);
	if (transport == DATAGRAM)
		return build_datagram(qp, wr, ctrl, opcode);
	return wr->opcode == IB_WR_SEND ? cx2_ib_build_mlx(qp, ud_wr(wr), ctrl) : NULL;
}

static __always_inline void stamp(void *wqe, u32 from, u32 to)
{
	for (; from < to; from += CX2_WQE_BLOCK)
		*(__be32 *)(wqe + from) = cpu_to_be32(CX2_WQE_STAMP);
}

/*
 * Stamps the slot that WQE @head brings within the prefetcher's reach, as far
 * as its last user wrote. Nearly every WQE fits in its first @usual bytes.
 */
static __always_inline void stamp_ahead(struct cx2_ib_qp *qp, u32 head, u32 usual)
{
	struct cx2_wqe_ctrl *old = cx2_ib_ring_wqe(&qp->sq, head + qp->send.spare);
	u8 size = be32_to_cpu(old->vlan_size);

	if (unlikely(size > usual / CX2_WQE_UNIT))
		stamp(old, usual, (size & CX2_WQE_UNITS) * CX2_WQE_UNIT);
	stamp(old, CX2_WQE_BLOCK, usual);
}

/* Returns 0, or why @wr could not become the next WQE. */
static __always_inline int write_wqe(struct cx2_ib_qp *qp, const struct ib_send_wr *wr,
				     enum transport transport)
{
	struct cx2_ib_ring *sq = &qp->sq;
	struct cx2_wqe_ctrl *ctrl;
	u32 head = sq->head;
	__be32 opcode;
	u32 size;
	void *end;

	if (unlikely(cx2_ib_ring_used(sq, head) >= sq->limit))
		return -ENOMEM;
	if (unlikely((u32)wr->num_sge > sq->max_sge))
		return -EINVAL;

	ctrl = cx2_ib_ring_wqe(sq, head);
	sq->wr_ids[head & sq->mask] = wr->wr_id;
	end = build(qp, transport, wr, ctrl, &opcode);
	if (unlikely(!end))
		return -EINVAL;

	/* A datagram's address alone fills the first block. */
	stamp_ahead(qp, head, transport == DATAGRAM ? 2 * CX2_WQE_BLOCK : CX2_WQE_BLOCK);

	size = (size_t)(end - (void *)ctrl) / CX2_WQE_UNIT;
	if (unlikely(wr->send_flags & IB_SEND_FENCE))
		size |= CX2_WQE_FENCE;
	ctrl->vlan_size = cpu_to_be32(size) | (transport == MLX ? qp->mlx.prio : 0);

	/* The chip may run and complete the WQE once it owns it, with no doorbell. */
	WRITE_ONCE(sq->head, ++head);
	dma_wmb();
	WRITE_ONCE(ctrl->owner_opcode, opcode | qp->send.owner);

	if (unlikely(!(head & sq->mask)))
		qp->send.owner ^= cpu_to_be32(CX2_WQE_OWNER);
	return 0;
}

/* @wr failed with @err. If that is because the card is dead, flush the rest. */
static noinline int post_rest(struct cx2_ib_qp *qp, const struct ib_send_wr *wr,
			      const struct ib_send_wr **bad_wr, int err)
{
	if (err == -ENOMEM) {
		do {
			err = cx2_ib_post_dead(&qp->sq, qp->send_cq, wr->wr_id);
		} while (!err && (wr = wr->next));
	}
	if (err)
		*bad_wr = wr;
	return err;
}

static __always_inline int post(struct cx2_ib_qp *qp, const struct ib_send_wr *wr,
				const struct ib_send_wr **bad_wr, enum transport transport)
{
	unsigned long flags;
	int err;

	spin_lock_irqsave(&qp->sq.lock, flags);
	do {
		err = write_wqe(qp, wr, transport);
		if (unlikely(err))
			goto stopped;
	} while ((wr = wr->next));

	cx2_qp_ring(qp->send.doorbells, qp->hw.qpn);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return 0;

stopped:
	/* For the requests before this one. A doorbell too many does no harm. */
	if (qp->sq.limit && cx2_ib_ring_used(&qp->sq, qp->sq.head))
		cx2_qp_ring(qp->send.doorbells, qp->hw.qpn);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return post_rest(qp, wr, bad_wr, err);
}

static noinline int post_datagram(struct cx2_ib_qp *qp, const struct ib_send_wr *wr,
				  const struct ib_send_wr **bad_wr)
{
	return post(qp, wr, bad_wr, DATAGRAM);
}

static noinline int post_mlx(struct cx2_ib_qp *qp, const struct ib_send_wr *wr,
			     const struct ib_send_wr **bad_wr)
{
	return post(qp, wr, bad_wr, MLX);
}

static noinline int post_connected(struct cx2_ib_qp *qp, const struct ib_send_wr *wr,
				   const struct ib_send_wr **bad_wr)
{
	return post(qp, wr, bad_wr, CONNECTED);
}

int cx2_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	struct cx2_ib_qp *qp = to_cx2_qp(ibqp);

	if (ibqp->qp_type == IB_QPT_RC)
		return post_connected(qp, wr, bad_wr);
	if (ibqp->qp_type == IB_QPT_UD)
		return post_datagram(qp, wr, bad_wr);
	if (cx2_ib_qp_is_special(qp))
		return post_mlx(qp, wr, bad_wr);
	return post_connected(qp, wr, bad_wr);
}

/* Makes every WQE invalid, as the chip needs before the QP leaves reset. */
void cx2_ib_reset_send_ring(struct cx2_ib_qp *qp)
{
	struct cx2_ib_ring *sq = &qp->sq;
	u32 i;

	for (i = 0; i < sq->entries; i++) {
		struct cx2_wqe_ctrl *ctrl = cx2_ib_ring_wqe(sq, i);

		ctrl->owner_opcode = cpu_to_be32(CX2_WQE_OWNER);
		ctrl->vlan_size = 0;
		stamp(ctrl, CX2_WQE_BLOCK, sq->stride);
	}
	qp->send.owner = 0;
}
