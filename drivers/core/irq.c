// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the interrupts, proves that they arrive, and hangs the EQs on them. */
#include <linux/crash_dump.h>
#include <linux/interrupt.h>
#include <linux/iopoll.h>
#include <linux/moduleparam.h>

#include <cx2/hw/regs.h>

#include "cmd.h"
#include "eq.h"
#include "fw.h"

#define MOST_VECTORS		64U
#define TEST_TIMEOUT_US		(2 * USEC_PER_SEC)

static unsigned int max_msix = MOST_VECTORS + 2;
module_param(max_msix, uint, 0444);
MODULE_PARM_DESC(max_msix, "Most MSI-X vectors for a card; 0 selects INTx (default: one for each CPU, and two)");

static irqreturn_t serve(int number, void *data)
{
	struct cx2_irq *irq = data;
	bool found = false;

	WRITE_ONCE(irq->count, irq->count + 1);
	for (struct cx2_eq *eq = irq->first; eq < irq->end; eq++)
		found |= cx2_eq_interrupt(eq);
	return IRQ_RETVAL(found);
}

/* A poll may have taken the events, and the vector is ours alone. */
static irqreturn_t serve_msix(int number, void *data)
{
	serve(number, data);
	return IRQ_HANDLED;
}

static irqreturn_t serve_intx(int number, void *data)
{
	struct cx2_irq *irq = data;
	struct cx2_fw *fw = irq->first->dev->fw;

	/* Lower the line first, so that an event after our look raises it anew. */
	cx2_write32(BIT(fw->intx_pin % 32),
		    fw->int_clear + (fw->intx_pin < 32 ? 4 : 0));
	return serve(number, data);
}

static struct cx2_eq *vector_eq(struct cx2_dev *dev, unsigned int vector)
{
	return &dev->events->eqs[1 + vector];
}

int cx2_vector_irq(struct cx2_dev *dev, unsigned int vector)
{
	return dev->events->irqs[vector_eq(dev, vector)->vector].number;
}

unsigned int cx2_vector_cpu(struct cx2_dev *dev, unsigned int vector)
{
	return cpumask_local_spread(vector, dev_to_node(&dev->pdev->dev));
}

bool cx2_vector_poll(struct cx2_dev *dev, unsigned int vector)
{
	return cx2_eq_rescue(vector_eq(dev, vector));
}

int cx2_test_interrupt(struct cx2_dev *dev)
{
	struct cx2_irq *irq = dev->events->irqs;
	unsigned long now, before = READ_ONCE(irq->count);

	return cx2_cmd(dev, NOP, .modifier = CX2_NOP_AT_ONCE) ?:
	       read_poll_timeout(READ_ONCE, now, now != before, USEC_PER_MSEC,
				 TEST_TIMEOUT_US, false, irq->count);
}

/* Each EQ gets an interrupt of its own, until the last takes all the rest. */
static int request(struct cx2_dev *dev, unsigned int index)
{
	struct cx2_events *events = dev->events;
	struct cx2_irq *irq = &events->irqs[index];
	bool msix = dev->pdev->msix_enabled;
	int err;

	irq->first = &events->eqs[index];
	irq->end = index == events->nr_irqs - 1 ? events->eqs + events->nr_eqs :
						  irq->first + 1;
	irq->number = pci_irq_vector(dev->pdev, index);
	snprintf(irq->name, sizeof(irq->name), "cx2-%u@%s", index,
		 pci_name(dev->pdev));

	err = request_irq(irq->number, msix ? serve_msix : serve_intx,
			  msix ? 0 : IRQF_SHARED, irq->name, irq);
	if (!err && index)
		irq_set_affinity(irq->number,
				 cpumask_of(cx2_vector_cpu(dev, index - 1)));
	return err;
}

static void free_irqs(struct cx2_events *events, unsigned int count)
{
	while (count--)
		free_irq(events->irqs[count].number, &events->irqs[count]);
}

static int request_irqs(struct cx2_dev *dev)
{
	for (unsigned int i = 0; i < dev->events->nr_irqs; i++) {
		int err = request(dev, i);

		if (err) {
			free_irqs(dev->events, i);
			return err;
		}
	}

	return 0;
}

static void free_vectors(struct cx2_dev *dev)
{
	pci_free_irq_vectors(dev->pdev);
	kvfree(dev->events->eqs);
	kfree(dev->events->irqs);
}

static int alloc_vectors(struct cx2_dev *dev, unsigned int most, unsigned int kind)
{
	u32 usable_eqs = dev->caps.eqs.total - dev->caps.eqs.reserved;
	u32 wanted = is_kdump_kernel() ? 1 : min(num_online_cpus(), MOST_VECTORS);
	struct cx2_events *events = dev->events;
	int got;

	got = pci_alloc_irq_vectors(dev->pdev, 1, min3(wanted + 2, usable_eqs, most),
				    kind);
	if (got < 0)
		return got == -ENOMEM ? got : -ENOSPC;

	events->nr_irqs = got;
	dev->vectors = clamp(events->nr_irqs - 1, 1U, wanted);
	events->nr_eqs = min(dev->vectors + 2, usable_eqs);
	events->irqs = kcalloc(events->nr_irqs, sizeof(*events->irqs), GFP_KERNEL);
	events->eqs = kvcalloc(events->nr_eqs, sizeof(*events->eqs), GFP_KERNEL);
	if (events->irqs && events->eqs)
		return 0;

	free_vectors(dev);
	return -ENOMEM;
}

static int map_async_events(struct cx2_dev *dev, u32 flags)
{
	return cx2_cmd(dev, MAP_EQ, .param = cx2_async_event_mask(),
		       .modifier = cx2_async_eq(dev)->eqn | flags);
}

static void stop(struct cx2_dev *dev)
{
	cx2_cmd_use_polling(dev);
	map_async_events(dev, CX2_MAP_EQ_UNMAP);
	free_irqs(dev->events, dev->events->nr_irqs);
	cx2_eqs_destroy(dev);
	free_vectors(dev);
}

static int start(struct cx2_dev *dev, unsigned int most, unsigned int kind)
{
	int err;

	err = alloc_vectors(dev, most, kind);
	if (err)
		return err;

	err = cx2_eqs_create(dev);
	if (err)
		goto free_vectors;

	err = request_irqs(dev);
	if (err)
		goto destroy_eqs;

	err = map_async_events(dev, 0);
	if (err)
		goto free_irqs;

	cx2_cmd_use_events(dev);
	err = cx2_test_interrupt(dev);
	if (err)
		stop(dev);
	return err;

free_irqs:
	free_irqs(dev->events, dev->events->nr_irqs);
destroy_eqs:
	cx2_eqs_destroy(dev);
free_vectors:
	free_vectors(dev);
	return err;
}

int cx2_events_up(struct cx2_dev *dev)
{
	int err = -ENOSPC;

	dev->events = kzalloc(sizeof(*dev->events), GFP_KERNEL);
	if (!dev->events)
		return -ENOMEM;

	mutex_init(&dev->events->bind_lock);
	if (max_msix)
		err = start(dev, max_msix, PCI_IRQ_MSIX);
	if (err == -ETIMEDOUT)
		cx2_warn(dev, "MSI-X interrupts do not arrive: using INTx, which is slower\n");
	if (err == -ETIMEDOUT || err == -ENOSPC)
		err = start(dev, 1, PCI_IRQ_INTX);
	if (err == -ETIMEDOUT || err == -ENOSPC)
		cx2_err(dev, "no interrupt of the card reaches the host: update the BIOS, and check the pci= and intremap= boot options\n");

	if (err)
		kfree(dev->events);
	return err;
}

void cx2_events_down(struct cx2_dev *dev)
{
	stop(dev);
	kfree(dev->events);
}
