// SPDX-License-Identifier: GPL-2.0-only
#include "eq.h"
#include "icm.h"
#include "object.h"

/* The tables in which an object of each kind has an entry. */
static const unsigned long tables_of[CX2_KINDS] = {
	[CX2_KIND_QP] = BIT(CX2_TABLE_QP_CMPT) | BIT(CX2_TABLE_QPC) |
			BIT(CX2_TABLE_AUXC) | BIT(CX2_TABLE_ALTC) |
			BIT(CX2_TABLE_RDMARC),
	[CX2_KIND_CQ] = BIT(CX2_TABLE_CQ_CMPT) | BIT(CX2_TABLE_CQC),
	[CX2_KIND_SRQ] = BIT(CX2_TABLE_SRQ_CMPT) | BIT(CX2_TABLE_SRQC),
	[CX2_KIND_MPT] = BIT(CX2_TABLE_MPT),
};

/* A number stays taken until its last events are gone, or its heir gets them. */
static void withdraw(struct cx2_dev *dev, enum cx2_kind kind, u32 number)
{
	struct xarray *objects = &dev->objects[kind];

	/* QP numbers have an allocator of their own, which keeps them. */
	if (kind == CX2_KIND_QP) {
		xa_erase(objects, number);
		cx2_eq_poll(cx2_async_eq(dev));
		return;
	}

	if (kind != CX2_KIND_MPT) {
		xa_store(objects, number, NULL, GFP_KERNEL);
		cx2_eq_poll(cx2_async_eq(dev));
	}
	if (kind == CX2_KIND_CQ)
		cx2_eqs_forget_cq(dev, number);

	xa_erase(objects, number);
}

static int finish_add(struct cx2_dev *dev, enum cx2_kind kind, u32 number)
{
	int err = cx2_icm_get_each(dev, tables_of[kind], number);

	if (err)
		withdraw(dev, kind, number);
	return err;
}

int cx2_object_add(struct cx2_dev *dev, enum cx2_kind kind, void *object,
		   u32 *number)
{
	const struct cx2_numbers *range = kind == CX2_KIND_CQ ? &dev->caps.cqs :
					  kind == CX2_KIND_SRQ ? &dev->caps.srqs :
					  &dev->caps.mpts;

	if (xa_alloc(&dev->objects[kind], number, object,
		     XA_LIMIT(range->reserved, range->total - 1), GFP_KERNEL))
		return -ENOMEM;

	return finish_add(dev, kind, *number);
}

int cx2_object_add_at(struct cx2_dev *dev, enum cx2_kind kind, void *object,
		      u32 number)
{
	return xa_insert(&dev->objects[kind], number, object, GFP_KERNEL) ?:
	       finish_add(dev, kind, number);
}

void cx2_object_remove(struct cx2_dev *dev, enum cx2_kind kind, u32 number)
{
	cx2_icm_put_each(dev, tables_of[kind], number);
	withdraw(dev, kind, number);
}

int cx2_objects_up(struct cx2_dev *dev)
{
	for (int kind = 0; kind < CX2_KINDS; kind++)
		xa_init_flags(&dev->objects[kind],
			      kind == CX2_KIND_QP ? 0 : XA_FLAGS_ALLOC);
	ida_init(&dev->pds);
	ida_init(&dev->xrcds);
	ida_init(&dev->uars);
	return 0;
}

void cx2_objects_down(struct cx2_dev *dev)
{
	for (int kind = 0; kind < CX2_KINDS; kind++) {
		WARN_ON(!xa_empty(&dev->objects[kind]));
		xa_destroy(&dev->objects[kind]);
	}
	WARN_ON(!ida_is_empty(&dev->pds) || !ida_is_empty(&dev->xrcds) ||
		!ida_is_empty(&dev->uars));
}
