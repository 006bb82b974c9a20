// SPDX-License-Identifier: GPL-2.0-only
/* Send completions: releasing what was sent, and making its blocks free. */
#include <net/netdev_queues.h>
#include <net/xdp_sock_drv.h>

#include "netdev.h"

static noinline void cx2_sq_fail(struct cx2_sq *sq, u8 syndrome)
{
	sq->stats->events[CX2_TX_ERRORS]++;
	if (sq->broken)
		return;
	sq->syndrome = syndrome;
	WRITE_ONCE(sq->broken, true);
	cx2_health_report(sq->lane->channel->eth, "send completed in error");
}

/* Move @sq->done past the newest WQE that the CQ reports. */
static __always_inline void cx2_sq_read_cq(struct cx2_sq *sq)
{
	struct cx2_cqe *cqe, *newest = NULL;
	struct cx2_eth_cq *cq = &sq->cq;
	u32 pos = cq->cons;
	u32 ahead;

	while ((cqe = cx2_eth_cq_peek(cq, pos))) {
		if (unlikely(cx2_cqe_is_error(cqe)))
			cx2_sq_fail(sq, cqe->syndrome);
		newest = cqe;
		pos++;
	}
	if (!newest)
		return;

	ahead = (be16_to_cpu(newest->wqe_index) - sq->cons) & sq->mask;
	if (likely(ahead < READ_ONCE(sq->prod) - sq->cons))
		sq->done = sq->cons + ahead + 1;
	else
		cx2_sq_fail(sq, 0);
	cx2_eth_cq_consumed(cq, pos);
}

static __always_inline void cx2_sq_unmap_piece(const struct cx2_sq *sq,
					       const struct cx2_wqe_data *data)
{
	dma_unmap_page(sq->dma_dev, be64_to_cpu(data->addr),
		       be32_to_cpu(data->len), DMA_TO_DEVICE);
}

static __always_inline void cx2_sq_unmap(const struct cx2_sq *sq, u32 pos,
					 const struct cx2_tx_slot *slot)
{
	u32 unit = slot->first_mapped;
	u32 left;

	for (left = slot->mapped; left; left--)
		cx2_sq_unmap_piece(sq, cx2_sq_unit(sq, pos, unit++));
}

/* Stamp the WQE at @pos, and return the position of the next. */
static __always_inline u32 cx2_sq_stamp(const struct cx2_sq *sq, u32 pos,
					u32 blocks)
{
	do {
		__be32 *first = cx2_sq_block(sq, pos);

		*first = cx2_sq_with_owner(sq, pos++, CX2_WQE_STAMP_ETH);
	} while (unlikely(--blocks));

	return pos;
}

/* Returns the bytes to report to BQL. @budget is 0 outside a NAPI poll. */
static __always_inline u32 cx2_sq_release(struct cx2_sq *sq, int budget,
					  bool skbs_only)
{
	u32 pos = sq->cons, done = sq->done;
	u32 bytes = 0;

	while ((s32)(done - pos) > 0) {
		struct cx2_tx_slot *slot = cx2_sq_slot(sq, pos);

		if (likely(slot->kind == CX2_TX_SKB)) {
			cx2_sq_unmap(sq, pos, slot);
			bytes += slot->bytes;
			napi_consume_skb(slot->skb, budget);
		} else {
			if (skbs_only)
				break;
			cx2_sq_unmap(sq, pos, slot);
			xdp_return_frame(slot->frame);
		}
		pos = cx2_sq_stamp(sq, pos, slot->blocks);
	}
	/* The sender may refill a block as soon as it sees the new position. */
	smp_store_release(&sq->cons, pos);
	return bytes;
}

void cx2_sq_poll(struct cx2_sq *sq, int budget)
{
	u32 bytes;

	cx2_sq_read_cq(sq);
	if ((s32)(sq->done - sq->cons) <= 0)
		return;

	/* Netpoll runs with interrupts off, when no page pool may be touched. */
	bytes = cx2_sq_release(sq, budget, !budget);
	if (unlikely(READ_ONCE(sq->detached)))
		return;

	if (!__netif_txq_completed_wake(sq->txq, 1, bytes, cx2_sq_room(sq),
					2 * CX2_SQ_MAX_BLOCKS, false))
		sq->stats->events[CX2_TX_WAKES]++;
}

static noinline void cx2_sq_release_copy(struct cx2_sq *sq, u32 pos, int budget)
{
	struct cx2_tx_slot *slot = cx2_sq_slot(sq, pos);

	cx2_sq_unmap(sq, pos, slot);
	if (slot->kind == CX2_TX_SKB)
		napi_consume_skb(slot->skb, budget);
	else
		xdp_return_frame(slot->frame);
}

static void cx2_sq_release_xdp(struct cx2_sq *sq, int budget)
{
	struct cx2_rx_pool *pool = &sq->lane->pool;
	u32 pos = sq->cons, done = sq->done;
	u32 descriptors = 0;

	while ((s32)(done - pos) > 0) {
		struct cx2_tx_slot *slot = cx2_sq_slot(sq, pos);
		struct cx2_wqe_data *data = cx2_sq_unit(sq, pos, 1);

		if (likely(slot->kind == CX2_TX_RX_BUFFER))
			cx2_rx_pool_put(pool, slot->buffer,
					be64_to_cpu(data->addr) - slot->offset);
		else if (likely(slot->kind == CX2_TX_XSK))
			descriptors += slot->descriptors;
		else
			cx2_sq_release_copy(sq, pos, budget);
		pos = cx2_sq_stamp(sq, pos, slot->blocks);
	}
	WRITE_ONCE(sq->cons, pos);

	if (descriptors)
		xsk_tx_completed(sq->lane->xsk, descriptors);
}

void cx2_sq_poll_xdp(struct cx2_sq *sq, int budget)
{
	cx2_sq_read_cq(sq);
	cx2_sq_release_xdp(sq, budget);
}

/* Release everything. The QP is in reset, and nobody else uses the queue. */
void cx2_sq_discard(struct cx2_sq *sq)
{
	cx2_eth_cq_skip_all(&sq->cq);
	sq->held = NULL;
	sq->done = sq->prod;
	if (sq->txq)
		cx2_sq_release(sq, 0, false);
	else
		cx2_sq_release_xdp(sq, 0);
}
