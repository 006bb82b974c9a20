// SPDX-License-Identifier: GPL-2.0-only
/*
 * QP numbers. Low ones keep ICM small, but a peer must not meet a number again
 * soon. So fresh numbers cycle through a window a little wider than what is in
 * use, and each lap changes the high bits, which select no context.
 */
#include <linux/bitmap.h>

#include <cx2/qp.h>

#include "resources.h"

#define SPECIAL_QPS		8
#define SPARE_WINDOW		384
/* In a BlueFlame WQE these bits of the number overlay the VLAN flags. */
#define BLUEFLAME_FORBIDDEN	0xc0

struct cx2_qpns {
	struct mutex lock;	/* all below */
	u32 first;
	u32 in_use;
	u32 cursor;
	u32 lap;
	unsigned long used[];
};

static u32 find(struct cx2_qpns *qpns, u32 start, u32 end, unsigned int count,
		unsigned int flags)
{
	unsigned long align = roundup_pow_of_two(count) - 1;

	while (start < end) {
		start = bitmap_find_next_zero_area(qpns->used, end, start, count,
						   align);
		if (!(flags & CX2_QPN_BLUEFLAME) ||
		    !((start | (start + count - 1)) & BLUEFLAME_FORBIDDEN))
			break;
		start = ALIGN(start + 1, 256);
	}

	return start;
}

static u32 find_fresh(struct cx2_qpns *qpns, u32 total, unsigned int count,
		      unsigned int flags)
{
	u32 window = min(qpns->first + 2 * qpns->in_use + SPARE_WINDOW, total);
	u32 index = find(qpns, qpns->cursor, window, count, flags);

	if (index >= window) {
		qpns->lap = (qpns->lap + total) % CX2_QPN_XRC;
		index = find(qpns, qpns->first, total, count, flags);
	}

	qpns->cursor = index + count;
	return index;
}

int cx2_qpn_alloc(struct cx2_dev *dev, unsigned int count, unsigned int flags)
{
	struct cx2_qpns *qpns = dev->qpns;
	u32 total = dev->caps.qps.total;
	int qpn = -ENOMEM;
	u32 index;

	mutex_lock(&qpns->lock);
	if (flags & CX2_QPN_FRESH)
		index = find_fresh(qpns, total, count, flags);
	else
		index = find(qpns, qpns->first, total, count, flags);

	if (index < total) {
		bitmap_set(qpns->used, index, count);
		qpns->in_use += count;
		qpn = flags & CX2_QPN_FRESH ? qpns->lap | index : index;
	}
	mutex_unlock(&qpns->lock);

	return qpn;
}

void cx2_qpn_free(struct cx2_dev *dev, u32 qpn, unsigned int count)
{
	struct cx2_qpns *qpns = dev->qpns;

	mutex_lock(&qpns->lock);
	bitmap_clear(qpns->used, qpn & (dev->caps.qps.total - 1), count);
	qpns->in_use -= count;
	mutex_unlock(&qpns->lock);
}

int cx2_qpns_up(struct cx2_dev *dev)
{
	size_t longs = BITS_TO_LONGS(dev->caps.qps.total);
	struct cx2_qpns *qpns;

	qpns = kvzalloc(struct_size(qpns, used, longs), GFP_KERNEL);
	if (!qpns)
		return -ENOMEM;

	mutex_init(&qpns->lock);
	qpns->first = cx2_special_qpn(dev, 1, 0) + SPECIAL_QPS;
	qpns->cursor = qpns->first;
	dev->qpns = qpns;
	return 0;
}

void cx2_qpns_down(struct cx2_dev *dev)
{
	WARN_ON(dev->qpns->in_use);
	kvfree(dev->qpns);
}
