/* SPDX-License-Identifier: GPL-2.0-only */
/* Send queues: the ring, and the steps from which every kind of send is made. */
#ifndef CX2_ETH_SQ_H
#define CX2_ETH_SQ_H

#include <linux/bitfield.h>
#include <linux/netdevice.h>

#include <cx2/hw/wqe.h>

#include "ring.h"

struct cx2_eth_tuning;

#define CX2_UNITS_PER_BLOCK	(CX2_WQE_BLOCK / CX2_WQE_UNIT)
#define CX2_SQ_BLOCKS(units)	DIV_ROUND_UP(units, CX2_UNITS_PER_BLOCK)

/* Blocks that have run are stamped in aligned groups of this many. */
#define CX2_SQ_STAMP_GROUP	4
/*
 * What the chip may prefetch, one WQE more, the one that it last ran, and what
 * waits for its stamp.
 */
#define CX2_SQ_RESERVE \
	(CX2_WQE_PREFETCH_BYTES / CX2_WQE_BLOCK + 2 + CX2_SQ_STAMP_GROUP - 1)

#define CX2_LSO_MAX_UNITS	16
#define CX2_LSO_MAX_HEADER \
	(CX2_LSO_MAX_UNITS * CX2_WQE_UNIT - sizeof(struct cx2_wqe_lso))
#define CX2_SQ_MAX_PIECES	(1 + MAX_SKB_FRAGS)
#define CX2_SQ_MAX_UNITS	(1 + CX2_LSO_MAX_UNITS + CX2_SQ_MAX_PIECES)
#define CX2_SQ_MAX_BLOCKS	CX2_SQ_BLOCKS(CX2_SQ_MAX_UNITS)

/* A txq that is awake has room for a packet, even while it is sending one. */
#define CX2_SQ_STOP_ROOM	(2 * CX2_SQ_MAX_BLOCKS)
#define CX2_SQ_WAKE_ROOM	(3 * CX2_SQ_MAX_BLOCKS)

static_assert(CX2_SQ_MAX_UNITS <= CX2_WQE_UNITS);

/* The chip pads a short frame to the minimum only if it has this much. */
#define CX2_INLINE_MIN		17
/* What fits behind the control segment, and in a second block. */
#define CX2_INLINE_FIRST \
	(CX2_WQE_BLOCK - CX2_WQE_UNIT - sizeof(struct cx2_wqe_inline))
#define CX2_INLINE_MAX \
	(CX2_INLINE_FIRST + CX2_WQE_BLOCK - sizeof(struct cx2_wqe_inline))

enum cx2_tx_kind {
	CX2_TX_SKB_INLINE,
	CX2_TX_SKB_LINEAR,
	CX2_TX_SKB_GATHER,
	CX2_TX_FRAME,
	CX2_TX_RX_BUFFER,
	CX2_TX_XSK,
};

/* What to release when the WQE that starts in this block has completed. */
struct cx2_tx_slot {
	union {
		struct sk_buff *skb;
		struct xdp_frame *frame;
		void *buffer;
	};
	union {
		u32 bytes;		/* skb: as told to BQL */
		u32 offset;		/* buffer: where the frame starts */
		u32 descriptors;	/* XSK */
	};
	u8 kind;
	u8 blocks;
	/* For CX2_TX_SKB_GATHER and CX2_TX_FRAME: the units to unmap. */
	u8 first_mapped;
	u8 mapped;
};

/* A run of bytes that the chip can read. */
struct cx2_tx_piece {
	dma_addr_t dma;
	u32 len;
};

enum cx2_tx_event {
	CX2_TX_DROPPED,
	CX2_TX_TSO,
	CX2_TX_BATCHED,
	CX2_TX_BLUEFLAMES,
	CX2_TX_STOPS,
	CX2_TX_WAKES,
	CX2_TX_ERRORS,
	CX2_TX_REPAIRS,
	CX2_TX_EVENTS
};

struct cx2_tx_stats {
	struct cx2_tally traffic;
	unsigned long events[CX2_TX_EVENTS];
} ____cacheline_aligned_in_smp;

/*
 * A stack queue is filled under its txq's lock, and an XDP queue by its
 * channel's NAPI. That NAPI reaps both. Positions count blocks, and never wrap
 * to the ring's size.
 */
struct cx2_sq {
	void *ring;
	struct cx2_tx_slot *slots;
	struct device *dma_dev;
	struct netdev_queue *txq;	/* NULL for an XDP queue */
	struct cx2_tx_stats *stats;
	struct cx2_lane *lane;
	u32 size;
	u32 mask;
	u32 byte_mask;
	u32 capacity;
	u32 stop_level;			/* in blocks used */
	u32 copybreak;
	__be32 lkey;
	__be32 flags;
	/* The same for a batch's last skb, by its ip_summed. */
	__be32 skb_flags[CHECKSUM_PARTIAL + 1];
	u32 bf_blocks;			/* the longest WQE for BlueFlame */

	u32 prod ____cacheline_aligned_in_smp;
	/*
	 * The newest WQE stays ours until the next one or a flush, because only
	 * then is it known whether it ends a batch and must ask for a CQE.
	 */
	struct cx2_wqe_ctrl *held;
	__be32 held_opcode;
	/* Of the packet being sent. On the stack, they would be zeroed for each. */
	struct cx2_tx_piece pieces[CX2_SQ_MAX_PIECES];

	u32 cons ____cacheline_aligned_in_smp;
	u32 done;			/* WQEs that start before it have run */
	bool detached;			/* BQL and waking are no longer ours */
	bool broken;
	bool timed_out;
	u8 syndrome;
	struct cx2_eth_cq cq;

	struct cx2_eth_qp qp;
	struct cx2_blueflame bf;
	u32 bf_offset;
	u8 class;
};

static inline u32 cx2_sq_room(const struct cx2_sq *sq)
{
	return sq->capacity - (READ_ONCE(sq->prod) - READ_ONCE(sq->cons));
}

static inline bool cx2_sq_is_idle(const struct cx2_sq *sq)
{
	return READ_ONCE(sq->prod) == READ_ONCE(sq->cons);
}

/* Whether a poll would find anything. Only for the queue's NAPI. */
static inline bool cx2_sq_has_done(const struct cx2_sq *sq)
{
	return cx2_eth_cq_ready(&sq->cq) || (s32)(sq->done - sq->cons) > 0;
}

static inline void *cx2_sq_block(const struct cx2_sq *sq, u32 pos)
{
	return sq->ring + (size_t)(pos & sq->mask) * CX2_WQE_BLOCK;
}

/* A WQE may run past the ring's end, so its segments are found one by one. */
static inline void *cx2_sq_unit(const struct cx2_sq *sq, u32 pos, u32 unit)
{
	u32 offset = pos * CX2_WQE_BLOCK + unit * CX2_WQE_UNIT;

	return sq->ring + (offset & sq->byte_mask);
}

static inline struct cx2_tx_slot *cx2_sq_slot(const struct cx2_sq *sq, u32 pos)
{
	return &sq->slots[pos & sq->mask];
}

/* @dword as the first one of block @pos, with that lap's owner bit. */
static inline __be32 cx2_sq_with_owner(const struct cx2_sq *sq, u32 pos,
				       u32 dword)
{
	return pos & sq->size ? cpu_to_be32(dword | CX2_WQE_OWNER) :
				cpu_to_be32(dword);
}

static inline void cx2_sq_hand_over(struct cx2_wqe_ctrl *ctrl, __be32 opcode)
{
	/* The chip may run a WQE as soon as it owns it, doorbell or not. */
	dma_wmb();
	WRITE_ONCE(ctrl->owner_opcode, opcode);
}

/* The payload of a WQE that has one piece, and so one block. */
static inline void cx2_sq_put_piece(const struct cx2_sq *sq,
				    struct cx2_wqe_ctrl *ctrl, dma_addr_t dma,
				    u32 len)
{
	struct cx2_wqe_data *data = (void *)(ctrl + 1);

	data->len = cpu_to_be32(len);
	data->lkey = sq->lkey;
	data->addr = cpu_to_be64(dma);
}

/* The first @count of @sq->pieces, as the next WQE's units from @first. */
static inline void cx2_sq_put_pieces(const struct cx2_sq *sq, u32 first,
				     u32 count)
{
	/* Backwards, so that each block's stamp is the last of it to go. */
	while (count--) {
		struct cx2_wqe_data *data = cx2_sq_unit(sq, sq->prod, first + count);

		data->addr = cpu_to_be64(sq->pieces[count].dma);
		data->lkey = sq->lkey;
		/* If this starts a block, the length declares it valid. */
		dma_wmb();
		data->len = cpu_to_be32(sq->pieces[count].len);
	}
}

/* Let the reaper have the slots before @pos. */
static inline void cx2_sq_publish(struct cx2_sq *sq, u32 pos)
{
	/* Pairs with cx2_sq_read_cq(), which takes no CQE's word for more. */
	smp_store_release(&sq->prod, pos);
}

static inline void cx2_sq_release_held(struct cx2_sq *sq)
{
	if (sq->held) {
		cx2_sq_hand_over(sq->held, sq->held_opcode);
		sq->held = NULL;
	}
}

/* Finish a plain send of @units at the producer's position, and hold it. */
static inline void cx2_sq_commit_send(struct cx2_sq *sq,
				      struct cx2_wqe_ctrl *ctrl,
				      struct cx2_tx_slot *slot, u32 units)
{
	u32 pos = sq->prod;

	slot->blocks = CX2_SQ_BLOCKS(units);
	ctrl->vlan_size = cpu_to_be32(units);
	ctrl->flags = sq->flags;
	ctrl->imm = 0;
	if (sq->held)
		cx2_sq_hand_over(sq->held, sq->held_opcode);
	sq->held = ctrl;
	sq->held_opcode = cx2_sq_with_owner(sq, pos, CX2_WQE_OP_SEND);
	cx2_sq_publish(sq, pos + CX2_SQ_BLOCKS(units));
}

/* End the batch: its last WQE asks for the one CQE that completes them all. */
static inline void cx2_sq_flush(struct cx2_sq *sq)
{
	if (!sq->held)
		return;

	sq->held->flags |= cpu_to_be32(CX2_WQE_SIGNAL);
	cx2_sq_release_held(sq);
	cx2_eth_qp_ring(&sq->qp);
}

/* These two write @len bytes into the WQE itself, and return its units. */
static inline u32 cx2_sq_put_short(struct cx2_wqe_ctrl *ctrl, const u8 *data,
				   u32 len)
{
	struct cx2_wqe_inline *seg = (void *)(ctrl + 1);

	memset(seg->data, 0, CX2_INLINE_MIN);
	memcpy(seg->data, data, len);
	len = max_t(u32, len, CX2_INLINE_MIN);
	seg->len = cpu_to_be32(CX2_WQE_INLINE | len);
	return 1 + DIV_ROUND_UP(sizeof(*seg) + len, CX2_WQE_UNIT);
}

/* For more than CX2_INLINE_FIRST bytes. */
static __always_inline u32 cx2_sq_put_two_blocks(struct cx2_wqe_ctrl *ctrl,
						 struct cx2_wqe_inline *second,
						 const u8 *data, u32 len)
{
	struct cx2_wqe_inline *first = (void *)(ctrl + 1);
	u32 rest = len - CX2_INLINE_FIRST;

	first->len = cpu_to_be32(CX2_WQE_INLINE | CX2_INLINE_FIRST);
	memcpy(first->data, data, CX2_INLINE_FIRST);
	memcpy(second->data, data + CX2_INLINE_FIRST, rest);
	/* The length replaces the stamp, and so declares the block valid. */
	dma_wmb();
	second->len = cpu_to_be32(CX2_WQE_INLINE | rest);
	return DIV_ROUND_UP(CX2_WQE_BLOCK + (u32)sizeof(*second) + rest,
			    CX2_WQE_UNIT);
}

/* sq.c */
int cx2_sq_create(struct cx2_sq *sq, struct cx2_lane *lane, int txq, u8 class);
void cx2_sq_tune(struct cx2_sq *sq, const struct cx2_eth_tuning *tuning);
void cx2_sq_halt(struct cx2_sq *sq);
void cx2_sq_destroy(struct cx2_sq *sq);
int cx2_sq_start(struct cx2_sq *sq);
u32 cx2_sq_put_mapped(struct cx2_sq *sq, u32 first_unit, void *head,
		      u32 head_len, const skb_frag_t *frags, u32 nr_frags);

/* tx.c */
netdev_tx_t cx2_eth_xmit(struct sk_buff *skb, struct net_device *ndev);
netdev_features_t cx2_eth_features_check(struct sk_buff *skb,
					 struct net_device *ndev,
					 netdev_features_t features);

/* tx_done.c */
void cx2_sq_poll(struct cx2_sq *sq, int budget);
void cx2_sq_poll_xdp(struct cx2_sq *sq, int budget);
void cx2_sq_discard(struct cx2_sq *sq);

#endif /* CX2_ETH_SQ_H */
