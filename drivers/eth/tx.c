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

/**
 * cx2_tx_finish() - send the WQE whose payload has been written
 * @skb: the packet, whose timestamp has been taken
 * @sq: the queue
 * @ctrl: the block at the producer's position
 * @opcode: what the chip is to do
 * @units: the WQE's size
 * @blocks: the same, in blocks
 * @bytes: what will go on the wire
 *
 * Return: NETDEV_TX_OK.
 */
static __always_inline netdev_tx_t cx2_tx_finish(struct sk_buff *skb,
						 struct cx2_sq *sq,
						 struct cx2_wqe_ctrl *ctrl,
						 u32 opcode, u32 units,
						 u32 blocks, u32 bytes)
{
	u32 pos = sq->prod;
	__be32 owned = cx2_sq_with_owner(sq, pos, opcode);

	ctrl->vlan_size = cpu_to_be32(units);
	if (unlikely(skb_vlan_tag_present(skb)))
		ctrl->vlan_size |= cpu_to_be32(CX2_WQE_INSERT_VLAN) |
				   be32_encode_bits(skb_vlan_tag_get(skb),
						    CX2_WQE_VLAN_TCI);
	ctrl->flags = READ_ONCE(sq->skb_flags[skb->ip_summed]);
	ctrl->imm = 0;

	cx2_sq_release_held(sq);
	WRITE_ONCE(sq->prod, pos + blocks);

	if (!__netdev_tx_sent_queue(sq->txq, bytes, netdev_xmit_more())) {
		ctrl->flags &= ~cpu_to_be32(CX2_WQE_SIGNAL);
		sq->held = ctrl;
		sq->held_opcode = owned;
		sq->stats->events[CX2_TX_BATCHED]++;
	} else if (pos == READ_ONCE(sq->cons)) {
		cx2_tx_blueflame(sq, ctrl, owned);
	} else {
		cx2_sq_hand_over(ctrl, owned);
		cx2_eth_qp_ring(&sq->qp);
	}
	return NETDEV_TX_OK;
}

static __always_inline void cx2_tx_note(struct cx2_sq *sq, struct sk_buff *skb,
					enum cx2_tx_kind kind, u32 blocks,
					u32 packets, u32 bytes)
{
	struct cx2_tx_slot *slot = cx2_sq_slot(sq, sq->prod);

	slot->skb = skb;
	slot->bytes = bytes;
	slot->kind = kind;
	slot->blocks = blocks;
	cx2_tally_add(&sq->stats->traffic, packets, bytes);
}

static __always_inline netdev_tx_t cx2_tx_inline(struct sk_buff *skb,
						 struct cx2_sq *sq, u32 blocks)
{
	struct cx2_wqe_ctrl *ctrl;
	u32 units;

	skb_tx_timestamp(skb);
	cx2_tx_note(sq, skb, CX2_TX_SKB_INLINE, blocks, 1, skb->len);
	ctrl = cx2_sq_block(sq, sq->prod);
	units = blocks == 1 ? cx2_sq_put_short(ctrl, skb->data, skb->len) :
			      cx2_sq_put_two_blocks(sq, ctrl, skb->data, skb->len);
	return cx2_tx_finish(skb, sq, ctrl, CX2_WQE_OP_SEND, units, blocks,
			     skb->len);
}

static noinline netdev_tx_t cx2_tx_short(struct sk_buff *skb, struct cx2_sq *sq)
{
	return cx2_tx_inline(skb, sq, 1);
}

static noinline __flatten netdev_tx_t cx2_tx_small(struct sk_buff *skb,
						   struct cx2_sq *sq)
{
	return cx2_tx_inline(skb, sq, 2);
}

static noinline __flatten netdev_tx_t cx2_tx_linear(struct sk_buff *skb,
						    struct cx2_sq *sq)
{
	struct cx2_wqe_ctrl *ctrl;
	dma_addr_t dma;

	skb_tx_timestamp(skb);
	dma = dma_map_page(sq->dma_dev, virt_to_page(skb->data),
			   offset_in_page(skb->data), skb->len, DMA_TO_DEVICE);
	if (dma_mapping_error(sq->dma_dev, dma))
		return cx2_tx_drop(skb, sq);

	ctrl = cx2_sq_block(sq, sq->prod);
	cx2_sq_put_piece(sq, ctrl, dma, skb->len);
	cx2_tx_note(sq, skb, CX2_TX_SKB_LINEAR, 1, 1, skb->len);
	return cx2_tx_finish(skb, sq, ctrl, CX2_WQE_OP_SEND, 2, 1, skb->len);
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

static noinline netdev_tx_t cx2_tx_gather(struct sk_buff *skb, struct cx2_sq *sq)
{
	struct cx2_wqe_ctrl *ctrl = cx2_sq_block(sq, sq->prod);
	struct skb_shared_info *shinfo = skb_shinfo(skb);
	u32 header = 0, first = 1, segments = 1;
	u32 opcode = CX2_WQE_OP_SEND;
	u32 units, bytes;

	/* A frame that the chip cannot pad must go inline, so in one piece. */
	if (unlikely(skb->len < CX2_INLINE_MIN))
		return skb_linearize(skb) ? cx2_tx_drop(skb, sq) :
					    cx2_tx_short(skb, sq);

	skb_tx_timestamp(skb);
	if (shinfo->gso_size) {
		header = skb_tcp_all_headers(skb);
		first += DIV_ROUND_UP(sizeof(struct cx2_wqe_lso) + header,
				      CX2_WQE_UNIT);
	}
	units = cx2_sq_put_mapped(sq, first, skb->data + header,
				  skb_headlen(skb) - header, shinfo->frags,
				  shinfo->nr_frags);
	if (!units)
		return cx2_tx_drop(skb, sq);

	if (header) {
		cx2_tx_put_lso(sq, ctrl, skb, header);
		opcode = CX2_WQE_OP_LSO | CX2_WQE_LSO_REREAD;
		segments = DIV_ROUND_UP(skb->len - header, shinfo->gso_size);
		sq->stats->events[CX2_TX_TSO]++;
	}
	bytes = skb->len + (segments - 1) * header;
	cx2_tx_note(sq, skb, CX2_TX_SKB_GATHER, CX2_SQ_BLOCKS(units), segments,
		    bytes);
	return cx2_tx_finish(skb, sq, ctrl, opcode, units, CX2_SQ_BLOCKS(units),
			     bytes);
}

static __always_inline netdev_tx_t cx2_tx_send(struct sk_buff *skb,
					       struct cx2_sq *sq)
{
	if (skb_is_nonlinear(skb) || skb_is_gso(skb))
		return cx2_tx_gather(skb, sq);
	if (skb->len > READ_ONCE(sq->copybreak))
		return cx2_tx_linear(skb, sq);
	if (skb->len > CX2_INLINE_FIRST)
		return cx2_tx_small(skb, sq);
	return cx2_tx_short(skb, sq);
}

/* This packet fits, but the next might not. */
static noinline netdev_tx_t cx2_tx_send_last(struct sk_buff *skb,
					     struct cx2_sq *sq)
{
	if (!netif_txq_try_stop(sq->txq, cx2_sq_room(sq), CX2_SQ_WAKE_ROOM))
		sq->stats->events[CX2_TX_STOPS]++;
	return cx2_tx_send(skb, sq);
}

netdev_tx_t cx2_eth_xmit(struct sk_buff *skb, struct net_device *ndev)
{
	struct cx2_eth *eth = netdev_priv(ndev);
	struct cx2_sq *sq = READ_ONCE(eth->sqs[skb_get_queue_mapping(skb)]);

	if (unlikely(!sq))
		return cx2_tx_drop(skb, NULL);
	if (unlikely(sq->prod - READ_ONCE(sq->cons) > sq->stop_level))
		return cx2_tx_send_last(skb, sq);
	return cx2_tx_send(skb, sq);
}
