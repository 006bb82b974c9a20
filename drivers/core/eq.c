// SPDX-License-Identifier: GPL-2.0-only
#include <cx2/cq.h>

#include "cmd.h"
#include "eq.h"
#include "object.h"

#define ASYNC_ENTRIES		1024
#define VECTOR_ENTRIES		2048
/* So many rescues without one interrupt mean that none will come. */
#define MOST_RESCUES		20

static bool has_entry(const struct cx2_eq *eq)
{
	if ((READ_ONCE(eq->next->owner) ^ eq->owner) & CX2_EQE_OWNER)
		return false;

	/* The chip writes the owner bit last: read the rest only after it. */
	dma_rmb();
	return true;
}

static void step(struct cx2_eq *eq)
{
	eq->next++;
	if (unlikely(++eq->consumer == eq->lap_end)) {
		eq->next = eq->ring;
		eq->owner ^= CX2_EQE_OWNER;
		eq->lap_end += eq->size;
	}
}

static void report_progress(struct cx2_eq *eq, u32 flags)
{
	cx2_write32((eq->consumer & CX2_24_BITS) | flags, eq->doorbell);
}

/* A look-up would cost a lone packet a tenth of its instructions. */
static struct cx2_cq *find_cq(struct cx2_eq *eq, u32 cqn)
{
	struct cx2_cq **recent = &eq->recent[cqn % CX2_EQ_RECENT];

	if (unlikely(!*recent || (*recent)->cqn != cqn))
		*recent = cx2_object_find(eq->dev, CX2_KIND_CQ, cqn);
	return *recent;
}

static void handle(struct cx2_eq *eq, const struct cx2_eqe *eqe)
{
	struct cx2_cq *cq;

	if (eq->async) {
		cx2_async_event(eq->dev, eqe);
		return;
	}

	cq = find_cq(eq, be32_to_cpu(eqe->object) & CX2_24_BITS);
	if (likely(cq && eqe->type == CX2_EVENT_COMPLETION)) {
		WRITE_ONCE(cq->arm_sequence, cq->arm_sequence + 1);
		cq->completion(cq);
	}
}

/* At most one lap: arming an EQ that has more raises the next interrupt. */
static bool drain(struct cx2_eq *eq)
{
	u32 handled = 0;

	if (!eq->ring)
		return false;

	while (has_entry(eq)) {
		handle(eq, eq->next);
		step(eq);
		if (likely(++handled % CX2_EQ_SLACK))
			continue;

		report_progress(eq, 0);
		eq->maybe_overrun = true;
		if (handled == eq->size)
			break;
	}

	if (handled)
		report_progress(eq, CX2_EQ_DOORBELL_ARM);
	return handled;
}

__flatten bool cx2_eq_interrupt(struct cx2_eq *eq)
{
	bool found;

	spin_lock(&eq->lock);
	eq->rescues = 0;
	found = drain(eq);
	spin_unlock(&eq->lock);
	return found;
}

static bool drain_from_task(struct cx2_eq *eq, unsigned int rescue)
{
	bool found;

	/* Handlers raise softirqs, which would otherwise wait for an interrupt. */
	local_bh_disable();
	spin_lock_irq(&eq->lock);
	found = drain(eq);
	if (found)
		eq->rescues += rescue;
	spin_unlock_irq(&eq->lock);
	local_bh_enable();
	return found;
}

bool cx2_eq_poll(struct cx2_eq *eq)
{
	return drain_from_task(eq, 0);
}

bool cx2_eq_rescue(struct cx2_eq *eq)
{
	return drain_from_task(eq, 1);
}

void cx2_eqs_forget_cq(struct cx2_dev *dev, u32 cqn)
{
	for (unsigned int i = 1; i < dev->events->nr_eqs; i++) {
		struct cx2_eq *eq = &dev->events->eqs[i];

		spin_lock_irq(&eq->lock);
		eq->recent[cqn % CX2_EQ_RECENT] = NULL;
		spin_unlock_irq(&eq->lock);
		cx2_eq_poll(eq);
	}
}

/* An EQ that has overrun stops for good, and says so only when asked. */
static void check_overrun(struct cx2_eq *eq)
{
	struct cx2_eqc eqc;
	int err;

	WRITE_ONCE(eq->maybe_overrun, false);
	err = cx2_cmd(eq->dev, QUERY_EQ, .modifier = eq->eqn, CX2_OUT(eqc),
		      .quiet = true);
	if (!err && cx2_get(&eqc, CX2_EQC_STATUS))
		cx2_fail(eq->dev, "event queue %u overran", eq->eqn);
}

void cx2_eqs_check(struct cx2_dev *dev)
{
	for (unsigned int i = 0; i < dev->events->nr_eqs; i++) {
		struct cx2_eq *eq = &dev->events->eqs[i];

		cx2_eq_rescue(eq);
		if (READ_ONCE(eq->rescues) >= MOST_RESCUES)
			cx2_fail(dev, "its interrupt %u no longer arrives",
				 eq->vector);
		else if (READ_ONCE(eq->maybe_overrun))
			check_overrun(eq);
	}
}

static int create(struct cx2_eq *eq)
{
	struct cx2_dev *dev = eq->dev;
	struct cx2_eqc eqc = {};
	int err;

	err = cx2_buf_alloc(dev, &eq->buf, eq->size * sizeof(struct cx2_eqe));
	if (err)
		return err;

	/* Firmware marks every entry as the chip's; a card has been seen not to. */
	for (u32 i = 0; i < eq->size; i++)
		((struct cx2_eqe *)eq->buf.cpu)[i].owner = CX2_EQE_OWNER;

	cx2_set(&eqc, CX2_EQC_STATE, CX2_EQ_STATE_ARMED);
	cx2_set(&eqc, CX2_EQC_LOG_SIZE, ilog2(eq->size));
	cx2_set(&eqc, CX2_EQC_VECTOR, eq->vector);
	cx2_set(&eqc, CX2_EQC_LOG_PAGE_SIZE,
		eq->buf.mtt.page_shift - CX2_PAGE_SHIFT);
	cx2_set(&eqc, CX2_EQC_MTT_ADDR, cx2_mtt_addr(&eq->buf.mtt));
	err = cx2_cmd(dev, SW2HW_EQ, .modifier = eq->eqn, CX2_IN(eqc));
	if (err) {
		cx2_buf_free(dev, &eq->buf);
		return err;
	}

	spin_lock_irq(&eq->lock);
	eq->ring = eq->buf.cpu;
	eq->next = eq->ring;
	eq->lap_end = eq->size;
	report_progress(eq, CX2_EQ_DOORBELL_ARM);
	spin_unlock_irq(&eq->lock);
	return 0;
}

static void destroy(struct cx2_eq *eq)
{
	if (!eq->ring)
		return;

	spin_lock_irq(&eq->lock);
	eq->ring = NULL;
	spin_unlock_irq(&eq->lock);

	cx2_cmd(eq->dev, HW2SW_EQ, .modifier = eq->eqn,
		.op_modifier = CX2_HW2SW_NO_OUTPUT);
	cx2_buf_free(eq->dev, &eq->buf);
}

/* An armed CQ raises one event, so a slot for each rules out an overrun. */
struct cx2_eq *cx2_eq_bind(struct cx2_dev *dev, unsigned int vector)
{
	struct cx2_events *events = dev->events;
	struct cx2_eq *eq = &events->eqs[1 + vector];
	int err = 0;

	mutex_lock(&events->bind_lock);
	if (eq->cqs >= eq->size - CX2_EQ_SLACK)
		eq = &events->eqs[events->nr_eqs - 1];
	if (!eq->ring)
		err = create(eq);
	if (!err)
		eq->cqs++;
	mutex_unlock(&events->bind_lock);

	return err ? ERR_PTR(err) : eq;
}

void cx2_eq_unbind(struct cx2_eq *eq)
{
	struct cx2_events *events = eq->dev->events;

	mutex_lock(&events->bind_lock);
	eq->cqs--;
	mutex_unlock(&events->bind_lock);
}

static u32 ring_size(struct cx2_dev *dev, unsigned int index)
{
	const struct cx2_numbers *cqs = &dev->caps.cqs;

	if (index == dev->events->nr_eqs - 1)
		return roundup_pow_of_two(cqs->total - cqs->reserved + CX2_EQ_SLACK);
	return index ? VECTOR_ENTRIES : ASYNC_ENTRIES;
}

static void init_eq(struct cx2_dev *dev, unsigned int index)
{
	struct cx2_events *events = dev->events;
	struct cx2_eq *eq = &events->eqs[index];
	u32 first = dev->caps.eqs.reserved;
	u32 eqn = first + index;

	spin_lock_init(&eq->lock);
	eq->dev = dev;
	eq->eqn = eqn;
	eq->async = !index;
	eq->size = ring_size(dev, index);
	eq->vector = min(index, events->nr_irqs - 1);
	eq->doorbell = events->doorbells +
		       (eqn / CX2_EQS_PER_UAR - first / CX2_EQS_PER_UAR) * CX2_PAGE_SIZE +
		       CX2_UAR_EQ_DOORBELL(eqn % CX2_EQS_PER_UAR);
}

int cx2_eqs_create(struct cx2_dev *dev)
{
	u32 first_uar = dev->caps.eqs.reserved / CX2_EQS_PER_UAR;
	struct cx2_events *events = dev->events;
	u32 end_uar;
	int err = 0;

	end_uar = DIV_ROUND_UP(dev->caps.eqs.reserved + events->nr_eqs,
			       CX2_EQS_PER_UAR);
	events->doorbells = pci_iomap_range(dev->pdev, CX2_BAR_UAR,
					    first_uar * CX2_PAGE_SIZE,
					    (end_uar - first_uar) * CX2_PAGE_SIZE);
	if (!events->doorbells)
		return -ENOMEM;

	for (unsigned int i = 0; i < events->nr_eqs; i++)
		init_eq(dev, i);
	for (unsigned int i = 0; i <= dev->vectors && !err; i++)
		err = create(&events->eqs[i]);
	if (err)
		cx2_eqs_destroy(dev);
	return err;
}

void cx2_eqs_destroy(struct cx2_dev *dev)
{
	for (unsigned int i = 0; i < dev->events->nr_eqs; i++)
		destroy(&dev->events->eqs[i]);
	pci_iounmap(dev->pdev, dev->events->doorbells);
}
