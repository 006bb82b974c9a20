// SPDX-License-Identifier: GPL-2.0-only
/* Routes each asynchronous event to its owner. The card may name anything. */
#include <linux/bitfield.h>

#include <cx2/cq.h>
#include <cx2/qp.h>
#include <cx2/srq.h>

#include "eq.h"
#include "object.h"
#include "port.h"
#include "trace.h"

static u32 number_of(const struct cx2_eqe *eqe)
{
	return be32_to_cpu(eqe->object) & CX2_24_BITS;
}

static void on_qp(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	struct cx2_qp *qp = cx2_qp_find(dev, number_of(eqe));

	if (qp && qp->event)
		qp->event(qp, eqe->type);
}

static void on_srq(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	cx2_srq_event(dev, number_of(eqe), eqe->type);
}

static void on_cq_error(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	struct cx2_cq *cq = cx2_object_find(dev, CX2_KIND_CQ, number_of(eqe));

	if (cq && cq->error)
		cq->error(cq);
}

static void on_command(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	cx2_cmd_complete(dev, FIELD_GET(CX2_EQE_TOKEN, be32_to_cpu(eqe->object)),
			 FIELD_GET(CX2_EQE_STATUS, be32_to_cpu(eqe->detail)),
			 be64_to_cpu(eqe->result));
}

static void on_port(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	unsigned int num = FIELD_GET(CX2_EQE_PORT, be32_to_cpu(eqe->detail));

	if (!num || num > dev->caps.ports)
		return;

	if (eqe->subtype == CX2_PORT_CHANGE_ACTIVE)
		cx2_port_came_up(cx2_port(dev, num));
	else if (eqe->subtype == CX2_PORT_CHANGE_DOWN)
		cx2_port_went_down(cx2_port(dev, num));
}

static void on_ecc(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	dev_warn_ratelimited(&dev->pdev->dev, "the card saw an ECC error\n");
}

static void on_overheating(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	dev_crit_ratelimited(&dev->pdev->dev,
			     "the card is too hot (%lu C): check the enclosure's fans\n",
			     FIELD_GET(CX2_EQE_CELSIUS, be32_to_cpu(eqe->object)));
}

static void on_card_fatal(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	cx2_fail(dev, "firmware reported a fatal error");
}

static void on_eq_overrun(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	cx2_fail(dev, "an event queue overran");
}

static const struct {
	void (*handle)(struct cx2_dev *dev, const struct cx2_eqe *eqe);
	bool unasked;		/* no proven driver subscribes to it */
} events[] = {
	[CX2_EVENT_PATH_MIGRATED]	  = { on_qp },
	[CX2_EVENT_COMM_ESTABLISHED]	  = { on_qp },
	[CX2_EVENT_SQ_DRAINED]		  = { on_qp },
	[CX2_EVENT_QP_FATAL]		  = { on_qp },
	[CX2_EVENT_PATH_MIGRATION_FAILED] = { on_qp },
	[CX2_EVENT_QP_INVALID_REQUEST]	  = { on_qp },
	[CX2_EVENT_QP_ACCESS_ERROR]	  = { on_qp },
	[CX2_EVENT_QP_LAST_WQE]		  = { on_qp },
	[CX2_EVENT_SRQ_FATAL]		  = { on_srq },
	[CX2_EVENT_SRQ_LIMIT]		  = { on_srq },
	[CX2_EVENT_CQ_ERROR]		  = { on_cq_error },
	[CX2_EVENT_COMMAND]		  = { on_command },
	[CX2_EVENT_PORT_CHANGE]		  = { on_port },
	[CX2_EVENT_ECC]			  = { on_ecc },
	[CX2_EVENT_OVERHEATING]		  = { on_overheating },
	[CX2_EVENT_CARD_FATAL]		  = { on_card_fatal, .unasked = true },
	[CX2_EVENT_EQ_OVERRUN]		  = { on_eq_overrun, .unasked = true },
};

void cx2_async_event(struct cx2_dev *dev, const struct cx2_eqe *eqe)
{
	/* The card could change the entry between our check and our use. */
	struct cx2_eqe copy = *eqe;

	barrier();
	trace_cx2_event(dev, &copy);
	if (copy.type < ARRAY_SIZE(events) && events[copy.type].handle)
		events[copy.type].handle(dev, &copy);
}

u64 cx2_async_event_mask(void)
{
	u64 mask = 0;

	for (int type = 0; type < ARRAY_SIZE(events); type++)
		if (events[type].handle && !events[type].unasked)
			mask |= BIT_ULL(type);
	return mask;
}
