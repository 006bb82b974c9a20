// SPDX-License-Identifier: GPL-2.0-only
#include <cx2/hw/regs.h>

#include "resources.h"

#define UARS_PER_PAGE	(PAGE_SIZE / CX2_PAGE_SIZE)

/* Kernel QPs share a UAR until its BlueFlame registers run out. */
struct blueflame_page {
	struct list_head node;
	struct cx2_uar uar;
	void __iomem *doorbells;
	void __iomem *regs;
	unsigned long used;
};

struct cx2_blueflames {
	struct mutex lock;	/* the list, and each page's @used */
	struct list_head pages;
};

int cx2_uar_alloc(struct cx2_dev *dev, struct cx2_uar *uar)
{
	unsigned long bar = PHYS_PFN(pci_resource_start(dev->pdev, CX2_BAR_UAR));
	unsigned int first = DIV_ROUND_UP(dev->caps.uars.reserved, UARS_PER_PAGE);
	unsigned int pages = dev->caps.uars.total / UARS_PER_PAGE;
	int page = ida_alloc_range(&dev->uars, first, pages - 1, GFP_KERNEL);

	if (page < 0)
		return -ENOMEM;

	uar->index = page * UARS_PER_PAGE;
	uar->pfn = bar + page;
	uar->blueflame_pfn = dev->caps.blueflame_size ? uar->pfn + pages : 0;
	return 0;
}

void cx2_uar_free(struct cx2_dev *dev, struct cx2_uar *uar)
{
	ida_free(&dev->uars, uar->index / UARS_PER_PAGE);
}

static void __iomem *alloc_mapped_uar(struct cx2_dev *dev, struct cx2_uar *uar)
{
	void __iomem *doorbells;

	if (cx2_uar_alloc(dev, uar))
		return NULL;

	doorbells = ioremap(PFN_PHYS(uar->pfn), PAGE_SIZE);
	if (!doorbells)
		cx2_uar_free(dev, uar);
	return doorbells;
}

static void free_mapped_uar(struct cx2_dev *dev, struct cx2_uar *uar,
			    void __iomem *doorbells)
{
	iounmap(doorbells);
	cx2_uar_free(dev, uar);
}

static struct blueflame_page *add_page(struct cx2_dev *dev)
{
	struct blueflame_page *page = kzalloc(sizeof(*page), GFP_KERNEL);

	if (!page)
		return NULL;

	page->doorbells = alloc_mapped_uar(dev, &page->uar);
	if (!page->doorbells)
		goto free;

	page->regs = ioremap_wc(PFN_PHYS(page->uar.blueflame_pfn), PAGE_SIZE);
	if (page->regs) {
		list_add(&page->node, &dev->blueflames->pages);
		return page;
	}

	free_mapped_uar(dev, &page->uar, page->doorbells);
free:
	kfree(page);
	return NULL;
}

static void remove_page(struct cx2_dev *dev, struct blueflame_page *page)
{
	list_del(&page->node);
	iounmap(page->regs);
	free_mapped_uar(dev, &page->uar, page->doorbells);
	kfree(page);
}

static struct blueflame_page *page_with_room(struct cx2_dev *dev)
{
	struct blueflame_page *page;

	list_for_each_entry(page, &dev->blueflames->pages, node)
		if (ffz(page->used) < dev->caps.blueflames_per_page)
			return page;

	return add_page(dev);
}

int cx2_blueflame_alloc(struct cx2_dev *dev, struct cx2_blueflame *bf)
{
	struct blueflame_page *page;

	if (!dev->caps.blueflame_size)
		return -EOPNOTSUPP;

	mutex_lock(&dev->blueflames->lock);
	page = page_with_room(dev);
	if (page) {
		unsigned int slot = ffz(page->used);

		__set_bit(slot, &page->used);
		bf->reg = page->regs + slot * dev->caps.blueflame_size;
		bf->doorbells = page->doorbells;
		bf->uar_index = page->uar.index;
		bf->half_size = dev->caps.blueflame_size / 2;
	}
	mutex_unlock(&dev->blueflames->lock);

	return page ? 0 : -ENOSPC;
}

void cx2_blueflame_free(struct cx2_dev *dev, struct cx2_blueflame *bf)
{
	struct blueflame_page *page;

	mutex_lock(&dev->blueflames->lock);
	list_for_each_entry(page, &dev->blueflames->pages, node) {
		if (page->uar.index != bf->uar_index)
			continue;

		__clear_bit((bf->reg - page->regs) / dev->caps.blueflame_size,
			    &page->used);
		if (!page->used)
			remove_page(dev, page);
		break;
	}
	mutex_unlock(&dev->blueflames->lock);
}

int cx2_uars_up(struct cx2_dev *dev)
{
	dev->blueflames = kmalloc(sizeof(*dev->blueflames), GFP_KERNEL);
	if (!dev->blueflames)
		return -ENOMEM;

	mutex_init(&dev->blueflames->lock);
	INIT_LIST_HEAD(&dev->blueflames->pages);
	dev->doorbells = alloc_mapped_uar(dev, &dev->uar);
	if (dev->doorbells)
		return 0;

	kfree(dev->blueflames);
	return -ENOMEM;
}

void cx2_uars_down(struct cx2_dev *dev)
{
	free_mapped_uar(dev, &dev->uar, dev->doorbells);
	kfree(dev->blueflames);
}
