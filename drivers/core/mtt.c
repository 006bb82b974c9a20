// SPDX-License-Identifier: GPL-2.0-only
/* The translation table: runs of it are handed out, and written in place. */
#include <linux/maple_tree.h>

#include <cx2/memory.h>

#include "icm.h"
#include "resources.h"

/* The chip writes some runs and we write others: share no cache line. */
#define GRAIN	(SMP_CACHE_BYTES / sizeof(__be64))

struct cx2_mtts {
	struct maple_tree runs;		/* in grains */
};

int cx2_mtt_alloc(struct cx2_dev *dev, struct cx2_mtt *mtt, size_t count,
		  unsigned int page_shift)
{
	const struct cx2_numbers *range = &dev->caps.mtts;
	unsigned long grain;
	int err;

	if (!count)
		return -EINVAL;
	if (count > range->total ||
	    mtree_alloc_range(&dev->mtts->runs, &grain, xa_mk_value(0),
			      DIV_ROUND_UP(count, GRAIN),
			      DIV_ROUND_UP(range->reserved, GRAIN),
			      range->total / GRAIN - 1, GFP_KERNEL))
		return -ENOMEM;

	err = cx2_icm_get(dev, CX2_TABLE_MTT, grain * GRAIN, count);
	if (err) {
		mtree_erase(&dev->mtts->runs, grain);
		return err;
	}

	mtt->first = grain * GRAIN;
	mtt->count = count;
	mtt->page_shift = page_shift;
	return 0;
}

void cx2_mtt_free(struct cx2_dev *dev, struct cx2_mtt *mtt)
{
	if (!mtt->count)
		return;

	cx2_icm_put(dev, CX2_TABLE_MTT, mtt->first, mtt->count);
	mtree_erase(&dev->mtts->runs, mtt->first / GRAIN);
	memset(mtt, 0, sizeof(*mtt));
}

void cx2_mtt_writer_advance(struct cx2_mtt_writer *writer)
{
	size_t room;

	writer->next = cx2_icm_entry(writer->dev, CX2_TABLE_MTT, writer->index,
				     &room);
	room /= sizeof(__be64);
	writer->end = writer->next + room;
	writer->index += room;
}

int cx2_mtts_up(struct cx2_dev *dev)
{
	dev->mtts = kmalloc(sizeof(*dev->mtts), GFP_KERNEL);
	if (!dev->mtts)
		return -ENOMEM;

	mt_init_flags(&dev->mtts->runs, MT_FLAGS_ALLOC_RANGE);
	return 0;
}

void cx2_mtts_down(struct cx2_dev *dev)
{
	mtree_destroy(&dev->mtts->runs);
	kfree(dev->mtts);
}
