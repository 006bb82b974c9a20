// SPDX-License-Identifier: GPL-2.0-only
/* Sending the stack's packets. */
#include <linux/if_vlan.h>
#include <linux/tcp.h>
#include <net/netdev_queues.h>

#include "netdev.h"

netdev_features_t cx2_eth_features_check(struct sk_buff *skb,
					 struct net_device *ndev,
					 netdev_features_t features)
{
	/* The headers are copied from the linear part into the WQE. */
	if (skb_is_gso(skb) && skb_is_gso_tcp(skb) &&
	    skb_tcp_all_headers(skb) > min_t(u32, skb_headlen(skb),
					     CX2_LSO_MAX_HEADER))
		features &= ~NETIF_F_GSO_MASK;

	return vlan_features_check(skb, features);
}

static __always_inline void cx2_tx_commit(struct cx2_sq *sq,
					  struct cx2_wqe_ctrl *ctrl,
					  struct cx2_tx_slot *slot,
					  struct sk_buff *skb, u32 opcode,
					  u32 units)
{
	__be32 vlan_size = cpu_to_be32(units);
	__be32 flags = READ_ONCE(sq->flags);

	slot->skb = skb;
	slot->kind = CX2_TX_SKB;
	slot->blocks = CX2_SQ_BLOCKS(units);

	if (skb->ip_summed == CHECKSUM_PARTIAL)
		flags |= cpu_to_be32(CX2_WQE_CSUM_IP | CX2_WQE_CSUM_L4);
	if (unlikely(skb_vlan_tag_present(skb)))
		vlan_size |= cpu_to_be32(CX2_WQE_INSERT_VLAN) |
			     be32_encode_bits(skb_vlan_tag_get(skb),
					      CX2_WQE_VLAN_TCI);
	cx2_sq_commit(sq, ctrl, opcode, vlan_size, flags, CX2_SQ_BLOCKS(units));
}

static __always_inline bool cx2_tx_post_linear(struct cx2_sq *sq,
					       struct sk_buff *skb, u32 len)
{
	struct cx2_wqe_ctrl *ctrl = cx2_sq_block(sq, sq->prod);
	struct cx2_tx_slot *slot = cx2_sq_slot(sq, sq->prod);
	dma_addr_t dma;
	u32 units;

	slot->bytes = len;
	if (len <= READ_ONCE(sq->copybreak)) {
		units = cx2_sq_put_inline(sq, ctrl, skb->data, len);
		slot->mapped = 0;
		cx2_tx_commit(sq, ctrl, slot, skb, CX2_WQE_OP_SEND, units);
		return true;
	}

	dma = dma_map_page(sq->dma_dev, virt_to_page(skb->data),
			   offset_in_page(skb->data), len, DMA_TO_DEVICE);
	if (dma_mapping_error(sq->dma_dev, dma))
		return false;

	cx2_sq_put_piece(sq, ctrl, dma, len);
	slot->first_mapped = 1;
	slot->mapped = 1;
	cx2_tx_commit(sq, ctrl, slot, skb, CX2_WQE_OP_SEND, 2);
	return true;
}

/* For XDP queues, which have no BQL and no stopping. */
bool cx2_sq_post_copy(struct cx2_sq *sq, struct sk_buff *skb)
{
	if (cx2_sq_room(sq) < CX2_SQ_MAX_BLOCKS ||
	    !cx2_tx_post_linear(sq, skb, skb->len))
		return false;

	cx2_tally_add(&sq->stats->traffic, 1, skb->len);
	return true;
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

/* Returns the bytes that will go on the wire, or 0 for failure. */
static noinline u32 cx2_tx_post_gather(struct cx2_sq *sq, struct sk_buff *skb)
{
	struct cx2_wqe_ctrl *ctrl = cx2_sq_block(sq, sq->prod);
	struct cx2_tx_slot *slot = cx2_sq_slot(sq, sq->prod);
	struct skb_shared_info *shinfo = skb_shinfo(skb);
	struct cx2_tx_piece pieces[CX2_SQ_MAX_PIECES];
	u32 header = 0, first = 1, segments = 1;
	u32 opcode = CX2_WQE_OP_SEND;
	u32 count;

	if (shinfo->gso_size) {
		header = skb_tcp_all_headers(skb);
		first += DIV_ROUND_UP(sizeof(struct cx2_wqe_lso) + header,
				      CX2_WQE_UNIT);
	}
	count = cx2_sq_map(sq, pieces, skb->data + header,
			   skb_headlen(skb) - header, shinfo->frags,
			   shinfo->nr_frags);
	if (!count)
		return 0;

	cx2_sq_put_pieces(sq, first, pieces, count);
	if (header) {
		cx2_tx_put_lso(sq, ctrl, skb, header);
		opcode = CX2_WQE_OP_LSO | CX2_WQE_LSO_REREAD;
		segments = DIV_ROUND_UP(skb->len - header, shinfo->gso_size);
		sq->stats->events[CX2_TX_TSO]++;
	}
	slot->bytes = skb->len + (segments - 1) * header;
	slot->first_mapped = first;
	slot->mapped = count;
	cx2_tx_commit(sq, ctrl, slot, skb, opcode, first + count);
	cx2_tally_add(&sq->stats->traffic, segments, slot->bytes);
	return slot->bytes;
}

static noinline netdev_tx_t cx2_tx_drop(struct cx2_sq *sq, struct sk_buff *skb)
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

/*
 * Writing the WQE to the chip saves it a read, at the price of eight times the
 * MMIO. That pays only when nothing is queued ahead, and latency is all.
 */
static noinline void cx2_tx_flush_lone(struct cx2_sq *sq, u32 pos)
{
	struct cx2_wqe_ctrl *ctrl = sq->held;
	u32 blocks = sq->prod - pos;
	u32 bytes = blocks * CX2_WQE_BLOCK;

	if (bytes > min_t(u32, sq->bf.half_size, CX2_WQE_BLUEFLAME_MAX) ||
	    (pos & sq->mask) + blocks > sq->size ||
	    ctrl->vlan_size & cpu_to_be32(CX2_WQE_INSERT_VLAN)) {
		cx2_sq_flush(sq);
		return;
	}

	sq->held = NULL;
	ctrl->flags |= cpu_to_be32(CX2_WQE_SIGNAL);
	ctrl->vlan_size |= be32_encode_bits(sq->qp.core.qpn, CX2_WQE_BF_QPN);
	cx2_sq_hand_over(ctrl, sq->held_opcode |
			 be32_encode_bits((u16)pos, CX2_WQE_BF_INDEX));
	/* The chip may ignore the copy and read the ring, so that goes first. */
	wmb();
	__iowrite64_copy(sq->bf.reg + sq->bf_offset, ctrl, bytes / 8);
	/* Empty the write-combining buffer before the next copy or doorbell. */
	wmb();
	sq->bf_offset ^= sq->bf.half_size;
	sq->stats->events[CX2_TX_BLUEFLAMES]++;
}

static noinline void cx2_tx_stop(struct cx2_sq *sq)
{
	if (!netif_txq_try_stop(sq->txq, cx2_sq_room(sq),
				2 * CX2_SQ_MAX_BLOCKS))
		sq->stats->events[CX2_TX_STOPS]++;
}

netdev_tx_t cx2_eth_xmit(struct sk_buff *skb, struct net_device *ndev)
{
	struct cx2_eth *eth = netdev_priv(ndev);
	struct cx2_sq *sq;
	u32 bytes, pos;

	sq = READ_ONCE(eth->sqs[skb_get_queue_mapping(skb)]);
	if (unlikely(!sq))
		return cx2_tx_drop(NULL, skb);

	/* A frame that the chip cannot pad must go inline, so in one piece. */
	bytes = skb->len;
	pos = sq->prod;
	if (skb_is_gso(skb) ||
	    (skb_is_nonlinear(skb) && bytes >= CX2_INLINE_MIN)) {
		bytes = cx2_tx_post_gather(sq, skb);
		if (unlikely(!bytes))
			return cx2_tx_drop(sq, skb);
	} else {
		if (unlikely(skb_linearize(skb) ||
			     !cx2_tx_post_linear(sq, skb, bytes)))
			return cx2_tx_drop(sq, skb);
		cx2_tally_add(&sq->stats->traffic, 1, bytes);
	}
	skb_tx_timestamp(skb);

	if (unlikely(cx2_sq_room(sq) < CX2_SQ_MAX_BLOCKS))
		cx2_tx_stop(sq);

	if (__netdev_tx_sent_queue(sq->txq, bytes, netdev_xmit_more())) {
		if (pos == READ_ONCE(sq->cons) && READ_ONCE(sq->blueflame))
			cx2_tx_flush_lone(sq, pos);
		else
			cx2_sq_flush(sq);
	}
	return NETDEV_TX_OK;
}
