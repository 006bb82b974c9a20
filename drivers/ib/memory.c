// SPDX-License-Identifier: GPL-2.0-only
/* Memory that the chip reaches: a process's pinned pages, or the kernel's. */
#include <linux/highmem.h>

#include "memory.h"

#define PAGE_SIZES	GENMASK(31, PAGE_SHIFT)

/* libmlx4 packs the records of many queues into one page. */
struct cx2_ib_record_page {
	struct cx2_ib_context *context;
	struct ib_umem *umem;
	unsigned int users;
};

/* ib_core's block iterator would cost two calls a page. */
static void write_pages(struct cx2_dev *core, const struct cx2_ib_pinned *pinned,
			unsigned long page_size)
{
	struct cx2_mtt_writer writer = cx2_mtt_writer(core, &pinned->mtt);
	const struct sg_table *sgt = &pinned->umem->sgt_append.sgt;
	u32 i, left = pinned->mtt.count;
	struct scatterlist *sg;
	dma_addr_t page, end;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		/* A later entry that starts within a page continues the one before. */
		page = i ? ALIGN(sg_dma_address(sg), page_size) :
			   ALIGN_DOWN(sg_dma_address(sg), page_size);
		end = sg_dma_address(sg) + sg_dma_len(sg);
		for (; page < end && left; page += page_size, left--)
			cx2_mtt_push(&writer, page);
	}
}

static int translate(struct cx2_ib_dev *dev, struct cx2_ib_pinned *pinned, u64 iova)
{
	struct ib_umem *umem = pinned->umem;
	unsigned long page_size;
	int err;

	page_size = ib_umem_find_best_pgsz(umem, PAGE_SIZES, iova);
	if (!umem->length)
		page_size = PAGE_SIZE;
	if (!page_size)
		return -EINVAL;

	err = cx2_mtt_alloc(dev->core, &pinned->mtt, ib_umem_num_dma_blocks(umem, page_size),
			    ilog2(page_size));
	if (err) {
		if (err != -EIO)
			atomic64_inc(&dev->mtt_shortages);
		return err;
	}

	write_pages(dev->core, pinned, page_size);
	return 0;
}

/* The chip will know the first byte as @iova, in the largest pages that fit. */
int cx2_ib_pin(struct ib_device *ibdev, struct cx2_ib_pinned *pinned, u64 start,
	       u64 length, u64 iova, int access)
{
	struct ib_umem *umem;
	int err;

	if (start > ULONG_MAX || length > SIZE_MAX)
		return -EINVAL;

	umem = ib_umem_get(ibdev, start, length, access);
	if (IS_ERR(umem))
		return PTR_ERR(umem);

	*pinned = (struct cx2_ib_pinned){ .umem = umem };
	err = translate(to_cx2_ib(ibdev), pinned, iova);
	if (err)
		cx2_ib_unpin(ibdev, pinned);
	return err;
}

/* A ring starts at the start of its first translation. */
int cx2_ib_pin_ring(struct ib_device *ibdev, struct cx2_ib_pinned *pinned, u64 start,
		    size_t size, int access)
{
	if (!PAGE_ALIGNED(start))
		return -EINVAL;
	return cx2_ib_pin(ibdev, pinned, start, size, 0, access);
}

void cx2_ib_unpin(struct ib_device *ibdev, struct cx2_ib_pinned *pinned)
{
	cx2_mtt_free(cx2_ib_core(ibdev), &pinned->mtt);
	ib_umem_release(pinned->umem);
	pinned->umem = NULL;
}

static struct cx2_ib_record_page *pin_record_page(struct cx2_ib_context *context,
						  unsigned long number)
{
	struct cx2_ib_record_page *page;
	int err;

	page = kzalloc(sizeof(*page), GFP_KERNEL);
	if (!page)
		return ERR_PTR(-ENOMEM);

	page->context = context;
	page->umem = ib_umem_get(context->ibcontext.device, number << PAGE_SHIFT, PAGE_SIZE, 0);
	err = PTR_ERR_OR_ZERO(page->umem);
	if (err)
		goto free;

	err = xa_insert(&context->record_pages, number, page, GFP_KERNEL);
	if (!err)
		return page;

	ib_umem_release(page->umem);
free:
	kfree(page);
	return ERR_PTR(err);
}

int cx2_ib_queue_pin_record(struct cx2_ib_queue *queue, struct ib_udata *udata,
			    u64 addr, size_t size)
{
	struct cx2_ib_context *context = cx2_ib_context(udata);
	struct cx2_ib_record_page *page;

	/* The chip would silently drop the low bits of the address. */
	if (!IS_ALIGNED(addr, size) || addr > ULONG_MAX)
		return -EINVAL;

	guard(mutex)(&context->records_lock);
	page = xa_load(&context->record_pages, addr >> PAGE_SHIFT) ?:
	       pin_record_page(context, addr >> PAGE_SHIFT);
	if (IS_ERR(page))
		return PTR_ERR(page);

	page->users++;
	queue->record_page = page;
	queue->record_offset = offset_in_page(addr);
	return 0;
}

static void put_record_page(struct cx2_ib_record_page *page)
{
	struct cx2_ib_context *context = page->context;

	guard(mutex)(&context->records_lock);
	if (--page->users)
		return;

	xa_erase(&context->record_pages, page->umem->address >> PAGE_SHIFT);
	ib_umem_release(page->umem);
	kfree(page);
}

static struct scatterlist *record_sg(const struct cx2_ib_queue *queue)
{
	return queue->record_page->umem->sgt_append.sgt.sgl;
}

/* 0 for a queue that has no record. */
dma_addr_t cx2_ib_queue_record_dma(const struct cx2_ib_queue *queue)
{
	if (!queue->record_page)
		return queue->record.dma;
	return sg_dma_address(record_sg(queue)) + queue->record_offset;
}

/* The first word of a process's record, which may hold anything. */
u32 cx2_ib_queue_peek_record(const struct cx2_ib_queue *queue)
{
	__be32 word;

	memcpy_from_page((char *)&word, sg_page(record_sg(queue)),
			 queue->record_offset, sizeof(word));
	return be32_to_cpu(word);
}

void cx2_ib_queue_free(struct ib_device *ibdev, struct cx2_ib_queue *queue)
{
	if (queue->record_page)
		put_record_page(queue->record_page);
	cx2_ib_unpin(ibdev, &queue->pinned);
	cx2_record_free(cx2_ib_core(ibdev), &queue->record);
	cx2_buf_free(cx2_ib_core(ibdev), &queue->buf);
}
