/* SPDX-License-Identifier: GPL-2.0-only */
/* Event queues, and the interrupts that serve them. */
#ifndef CX2_CORE_EQ_H
#define CX2_CORE_EQ_H

#include <cx2/dev.h>
#include <cx2/hw/eq.h>
#include <cx2/memory.h>

/* The chip hears of our progress only this often, so rings need the slack. */
#define CX2_EQ_SLACK	128
#define CX2_EQ_RECENT	32

struct cx2_eq {
	/* Held while events are handled, so that objects can wait them out. */
	spinlock_t lock;
	struct cx2_eqe *ring;	/* NULL until the chip has the EQ */
	struct cx2_eqe *next;	/* the one at @consumer */
	u32 consumer;
	u32 lap_end;
	u32 size;
	u8 owner;		/* that bit, as a new entry has it in this lap */
	bool async;
	struct cx2_dev *dev;
	void __iomem *doorbell;
	unsigned int rescues;	/* since its last interrupt */
	bool maybe_overrun;
	struct cx2_cq *recent[CX2_EQ_RECENT];	/* by the low bits of a number */

	u16 eqn;
	u16 vector;
	u32 cqs;		/* bound to it, under the bind lock */
	struct cx2_buf buf;
} ____cacheline_aligned_in_smp;

/* An interrupt, and the run of EQs that raise it. */
struct cx2_irq {
	struct cx2_eq *first;
	struct cx2_eq *end;
	unsigned long count;
	int number;
	char name[32];
};

/*
 * EQ 0 takes the asynchronous events, and one EQ follows for each completion
 * vector. The last EQ has room for every CQ, and takes those that the others
 * have no room for. Unless it doubles as a vector's, it is created on demand.
 */
struct cx2_events {
	struct mutex bind_lock;	/* each EQ's @cqs, and creating the last */
	void __iomem *doorbells;
	unsigned int nr_irqs;
	struct cx2_irq *irqs;
	unsigned int nr_eqs;
	struct cx2_eq *eqs;
};

static inline struct cx2_eq *cx2_async_eq(struct cx2_dev *dev)
{
	return dev->events->eqs;
}

int cx2_eqs_create(struct cx2_dev *dev);
void cx2_eqs_destroy(struct cx2_dev *dev);
/* Make room for one more CQ's events, on that vector if it has any. */
struct cx2_eq *cx2_eq_bind(struct cx2_dev *dev, unsigned int vector);
void cx2_eq_unbind(struct cx2_eq *eq);

/* Each handles what waits in the ring, and says whether there was any. */
bool cx2_eq_interrupt(struct cx2_eq *eq);
bool cx2_eq_poll(struct cx2_eq *eq);
/* As cx2_eq_poll(), when an interrupt should have done it by now. */
bool cx2_eq_rescue(struct cx2_eq *eq);
/* Once a CQ cannot be looked up: wait until no EQ can still reach it. */
void cx2_eqs_forget_cq(struct cx2_dev *dev, u32 cqn);
/* Rescue every EQ, and fail the card if one is past rescuing. Sleeps. */
void cx2_eqs_check(struct cx2_dev *dev);

void cx2_async_event(struct cx2_dev *dev, const struct cx2_eqe *eqe);
u64 cx2_async_event_mask(void);

int cx2_events_up(struct cx2_dev *dev);
void cx2_events_down(struct cx2_dev *dev);

#endif /* CX2_CORE_EQ_H */
