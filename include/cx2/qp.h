/* SPDX-License-Identifier: GPL-2.0-only */
/* Queue pairs: their numbers, states and events. */
#ifndef CX2_QP_H
#define CX2_QP_H

#include <cx2/dev.h>
#include <cx2/hw/eq.h>
#include <cx2/hw/qpc.h>
#include <cx2/hw/regs.h>
#include <cx2/memory.h>

/* Bit 23 is never set in a number that the core hands out: it marks XRC. */
#define CX2_QPN_XRC		BIT(23)

/* The Ethernet QP will use BlueFlame, which needs bits 6 and 7 clear. */
#define CX2_QPN_BLUEFLAME	BIT(0)
/* Peers will learn the number, so avoid one that was in use a moment ago. */
#define CX2_QPN_FRESH		BIT(1)

/* Returns the first of @count numbers, aligned to @count rounded up. */
int cx2_qpn_alloc(struct cx2_dev *dev, unsigned int count, unsigned int flags);
void cx2_qpn_free(struct cx2_dev *dev, u32 qpn, unsigned int count);

/* The number behind a port's QP0 (@which is 0) or QP1 (1). */
static inline u32 cx2_special_qpn(const struct cx2_dev *dev, unsigned int port,
				  unsigned int which)
{
	return ALIGN(dev->caps.qps.reserved, 8) + 2 * which + port - 1;
}

/*
 * Set @event, or leave it NULL, before cx2_qp_add(). It runs with interrupts
 * off, and never after cx2_qp_remove() has returned.
 */
struct cx2_qp {
	void (*event)(struct cx2_qp *qp, enum cx2_event event);
	u32 qpn;
};

/* Give a number its context memory and an owner. The QP starts in reset. */
int cx2_qp_add(struct cx2_dev *dev, struct cx2_qp *qp, u32 qpn);
/* The QP must be in reset. */
void cx2_qp_remove(struct cx2_dev *dev, struct cx2_qp *qp);

/* The caller keeps the QP from being freed, as a CQ's lock can. */
static inline struct cx2_qp *cx2_qp_find(struct cx2_dev *dev, u32 qpn)
{
	return xa_load(&dev->objects[CX2_KIND_QP],
		       qpn & (dev->caps.qps.total - 1));
}

/* Or this into @options to get CX2_EVENT_SQ_DRAINED after RTS to SQD. */
#define CX2_QP_OPT_NOTIFY_DRAINED	CX2_QP_NOTIFY_DRAINED

/* Fills in the state and the QP's number. Reset is cx2_qp_reset()'s job. */
int cx2_qp_modify(struct cx2_dev *dev, struct cx2_qp *qp,
		  enum cx2_qp_state from, enum cx2_qp_state to,
		  const struct cx2_qpc *qpc, u32 options);
/* From reset to RTS with one context. After a failure the QP is in reset. */
int cx2_qp_start(struct cx2_dev *dev, struct cx2_qp *qp,
		 const struct cx2_qpc *qpc);
/* From any state. Afterwards the chip no longer touches the QP's memory. */
void cx2_qp_reset(struct cx2_dev *dev, struct cx2_qp *qp);
int cx2_qp_query(struct cx2_dev *dev, struct cx2_qp *qp, struct cx2_qpc *qpc);

static inline void cx2_qpc_set_ring(struct cx2_qpc *qpc,
				    const struct cx2_mtt *mtt)
{
	cx2_set(qpc, CX2_QPC_LOG_PAGE_SIZE, mtt->page_shift - CX2_PAGE_SHIFT);
	cx2_set(qpc, CX2_QPC_MTT_ADDR, cx2_mtt_addr(mtt));
}

/* writel() puts the stores to the WQEs before the doorbell. */
static inline void cx2_qp_ring(void __iomem *doorbells, u32 qpn)
{
	cx2_write32(qpn << 8, doorbells + CX2_UAR_SEND_DOORBELL);
}

#endif /* CX2_QP_H */
