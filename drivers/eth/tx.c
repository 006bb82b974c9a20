// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending the stack's packets. Each shape of packet has a function of its own,
 * with the common steps compiled into it, so that none pays for another's.
 */
#include <linux/if_vlan.h>
#include <linux/tcp.h>
#include <net/netdev_queues.h>

#include "netdev.h"

static noinline netdev_features_t cx2_tx_check(struct sk_buff *skb,
					       netdev_features_t features)
{
	/* The headers are copied from the linear part into the WQE. */
	if (skb_is_gso(skb) && skb_is_gso_tcp(skb) &&
	    skb_tcp_all_headers(skb) > min_t(u32, skb_headlen(skb),
					     CX2_LSO_MAX_HEADER))
		features &= ~NETIF_F_GSO_MASK;

	return vlan_features_check(skb, features);
}

netdev_features_t cx2_eth_features_check(struct sk_buff *skb,
					 struct net_device *ndev,
					 netdev_features_t features)
{
	if (skb_is_gso(skb) || eth_type_vlan(skb->protocol))
		return cx2_tx_check(skb, features);
	return features;
}

static noinline netdev_tx_t cx2_tx_drop(struct sk_buff *skb, struct cx2_sq *sq)
{
	if (sq) {
		sq->stats->events[CX2_TX_DROPPED]++;
		cx2_sq_flush(sq);
	} else {
		dev_core_stats_tx_dropped_inc(skb->dev);
	}
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

/* One packet's WQE. It lives in registers, where no store can outdate it. */
struct cx2_tx_wqe {
	struct cx2_wqe_ctrl *ctrl;
	u32 pos;
	u32 opcode;
	u32 units;
	u32 blocks;
	u32 bytes;		/* on the wire */
};

static __always_inline struct cx2_tx_wqe cx2_tx_begin(const struct sk_buff *skb,
						      const struct cx2_sq *sq)
{
	return (struct cx2_tx_wqe){
		.ctrl = cx2_sq_block(sq, sq->prod),
		.pos = sq->prod,
		.opcode = CX2_WQE_OP_SEND,
		.blocks = 1,
		.bytes = skb->len,
	};
}

static __always_inline void cx2_tx_note(struct sk_buff *skb, struct cx2_sq *sq,
					const struct cx2_tx_wqe *wqe,
					enum cx2_tx_kind kind, u32 packets)
{
	struct cx2_tx_slot *slot = cx2_sq_slot(sq, wqe->pos);

	slot->skb = skb;
	slot->bytes = wqe->bytes;
	slot->kind = kind;
	slot->blocks = wqe->blocks;
	cx2_tally_add(&sq->stats->traffic, packets, wqe->bytes);
}

/*
 * Writing the WQE to the chip saves it a read, at the price of eight times the
 * MMIO. That pays only when nothing is queued ahead, and latency is all.
 */
static noinline void cx2_tx_blueflame(struct cx2_sq *sq,
				      struct cx2_wqe_ctrl *ctrl, __be32 opcode)
{
	u32 pos = sq->cons, blocks = sq->prod - pos;
	u32 offset = sq->bf_offset;

	if (blocks > sq->bf_blocks || (pos & sq->mask) + blocks > sq->size ||
	    ctrl->vlan_size & cpu_to_be32(CX2_WQE_INSERT_VLAN)) {
		cx2_sq_hand_over(ctrl, opcode);
		cx2_eth_qp_ring(&sq->qp);
		return;
	}

	sq->stats->events[CX2_TX_BLUEFLAMES]++;
	sq->bf_offset = offset ^ sq->bf.half_size;
	ctrl->vlan_size |= be32_encode_bits(sq->qp.core.qpn, CX2_WQE_BF_QPN);
	cx2_sq_hand_over(ctrl,
			 opcode | be32_encode_bits((u16)pos, CX2_WQE_BF_INDEX));
	/* The chip may ignore the copy and read the ring, so that goes first. */
	wmb();
	__iowrite64_copy(sq->bf.reg + offset, ctrl, blocks * CX2_WQE_BLOCK / 8);
	/* Empty the write-combining buffer before the next copy or doorbell. */
	wmb();
}

/* This packet fits, but the next might not. */
static noinline void cx2_tx_stop(struct cx2_sq *sq)
{
	if (!netif_txq_try_stop(sq->txq, cx2_sq_room(sq), CX2_SQ_WAKE_ROOM))
		sq->stats->events[CX2_TX_STOPS]++;
}

/* Send the WQE whose payload has been written. */
static __always_inline netdev_tx_t cx2_tx_finish(struct sk_buff *skb,
						 struct cx2_sq *sq,
						 const struct cx2_tx_wqe *wqe)
{
	__be32 owned = cx2_sq_with_owner(sq, wqe->pos, wqe->opcode);
	u32 ahead = wqe->pos - READ_ONCE(sq->cons);
	struct cx2_wqe_ctrl *ctrl = wqe->ctrl;
	bool ends_batch;

	ctrl->vlan_size = cpu_to_be32(wqe->units);
	if (unlikely(skb_vlan_tag_present(skb)))
		ctrl->vlan_size |= cpu_to_be32(CX2_WQE_INSERT_VLAN) |
				   be32_encode_bits(skb_vlan_tag_get(skb),
						    CX2_WQE_VLAN_TCI);
	ctrl->flags = READ_ONCE(sq->skb_flags[skb->ip_summed]);
	ctrl->imm = 0;

	cx2_sq_release_held(sq);
	if (unlikely(ahead > sq->stop_level))
		cx2_tx_stop(sq);
	/* BQL must hear of the bytes before any CQE can claim them. */
	ends_batch = __netdev_tx_sent_queue(sq->txq, wqe->bytes,
					    netdev_xmit_more());
	cx2_sq_publish(sq, wqe->pos + wqe->blocks);

	if (!ends_batch) {
		ctrl->flags &= ~cpu_to_be32(CX2_WQE_SIGNAL);
		sq->held = ctrl;
		sq->held_opcode = owned;
		sq->stats->events[CX2_TX_BATCHED]++;
	} else if (!ahead) {
		cx2_tx_blueflame(sq, ctrl, owned);
	} else {
		cx2_sq_hand_over(ctrl, owned);
		cx2_eth_qp_ring(&sq->qp);
	}
	return NETDEV_TX_OK;
}

static noinline netdev_tx_t cx2_tx_short(struct sk_buff *skb, struct cx2_sq *sq)
{
	struct cx2_tx_wqe wqe = cx2_tx_begin(skb, sq);

	cx2_tx_note(skb, sq, &wqe, CX2_TX_SKB_INLINE, 1);
	wqe.units = cx2_sq_put_short(wqe.ctrl, skb->data, wqe.bytes);
	return cx2_tx_finish(skb, sq, &wqe);
}

static __always_inline netdev_tx_t cx2_tx_small(struct sk_buff *skb,
						struct cx2_sq *sq)
{
	struct cx2_tx_wqe wqe = cx2_tx_begin(skb, sq);
	void *second = cx2_sq_block(sq, wqe.pos + 1);

	wqe.blocks = 2;
	cx2_tx_note(skb, sq, &wqe, CX2_TX_SKB_INLINE, 1);
	wqe.units = cx2_sq_put_two_blocks(wqe.ctrl, second, skb->data, wqe.bytes);
	return cx2_tx_finish(skb, sq, &wqe);
}

static __always_inline netdev_tx_t cx2_tx_linear(struct sk_buff *skb,
						 struct cx2_sq *sq)
{
	struct cx2_tx_wqe wqe = cx2_tx_begin(skb, sq);
	dma_addr_t dma;

	dma = dma_map_page(sq->dma_dev, virt_to_page(skb->data),
			   offset_in_page(skb->data), wqe.bytes, DMA_TO_DEVICE);
	if (dma_mapping_error(sq->dma_dev, dma))
		return cx2_tx_drop(skb, sq);

	wqe.units = 2;
	cx2_tx_note(skb, sq, &wqe, CX2_TX_SKB_LINEAR, 1);
	cx2_sq_put_piece(sq, wqe.ctrl, dma, wqe.bytes);
	return cx2_tx_finish(skb, sq, &wqe);
}

static void cx2_tx_put_lso(struct cx2_sq *sq, struct cx2_wqe_ctrl *ctrl,
			   const struct sk_buff *skb, u32 header_len)
{
	struct cx2_wqe_lso *lso = (void *)(ctrl + 1);
	u8 *end = sq->ring + sq->size * CX2_WQE_BLOCK;
	u32 len = min_t(size_t, header_len, end - lso->header);

	memcpy(lso->header, skb->data, len);
	if (unlikely(len < header_len))
		memcpy(sq->ring, skb->data + len, header_len - len);
	lso->mss_len = be32_encode_bits(skb_shinfo(skb)->gso_size,
					CX2_WQE_LSO_MSS) |
		       be32_encode_bits(header_len, CX2_WQE_LSO_HEADER_LEN);
}

static __always_inline netdev_tx_t cx2_tx_gather(struct sk_buff *skb,
						 struct cx2_sq *sq)
{
	struct skb_shared_info *shinfo = skb_shinfo(skb);
	struct cx2_tx_wqe wqe = cx2_tx_begin(skb, sq);
	u32 header = 0, first = 1, segments = 1;

	/* A frame that the chip cannot pad must go inline, so in one piece. */
	if (unlikely(skb->len < CX2_INLINE_MIN))
		return skb_linearize(skb) ? cx2_tx_drop(skb, sq) :
					    cx2_tx_short(skb, sq);

	if (shinfo->gso_size) {
		header = skb_tcp_all_headers(skb);
		first += DIV_ROUND_UP(sizeof(struct cx2_wqe_lso) + header,
				      CX2_WQE_UNIT);
	}
	wqe.units = cx2_sq_put_mapped(sq, first, skb->data + header,
				      skb_headlen(skb) - header, shinfo->frags,
				      shinfo->nr_frags);
	if (!wqe.units)
		return cx2_tx_drop(skb, sq);

	wqe.blocks = CX2_SQ_BLOCKS(wqe.units);
	if (header) {
		cx2_tx_put_lso(sq, wqe.ctrl, skb, header);
		wqe.opcode = CX2_WQE_OP_LSO | CX2_WQE_LSO_REREAD;
		segments = DIV_ROUND_UP(skb->len - header, shinfo->gso_size);
		wqe.bytes += (segments - 1) * header;
		sq->stats->events[CX2_TX_TSO]++;
	}
	cx2_tx_note(skb, sq, &wqe, CX2_TX_SKB_GATHER, segments);
	return cx2_tx_finish(skb, sq, &wqe);
}

__flatten netdev_tx_t cx2_eth_xmit(struct sk_buff *skb, struct net_device *ndev)
{
	struct cx2_eth *eth = netdev_priv(ndev);
	struct cx2_sq *sq = READ_ONCE(eth->sqs[skb_get_queue_mapping(skb)]);

	if (unlikely(!sq))
		return cx2_tx_drop(skb, NULL);

	skb_tx_timestamp(skb);
	if (skb_is_nonlinear(skb) || skb_is_gso(skb))
		return cx2_tx_gather(skb, sq);
	if (skb->len > READ_ONCE(sq->copybreak))
		return cx2_tx_linear(skb, sq);
	if (skb->len > CX2_INLINE_FIRST)
		return cx2_tx_small(skb, sq);
	return cx2_tx_short(skb, sq);
}
