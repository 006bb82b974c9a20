// SPDX-License-Identifier: GPL-2.0-only
#include <linux/dma-mapping.h>

#include <cx2/hw/regs.h>
#include <cx2/hw/setup.h>

#include "pages.h"

#define MAPPINGS_PER_COMMAND	(CX2_MAILBOX_SIZE / sizeof(struct cx2_mapping))

static void free_pieces(struct cx2_dev *dev, struct list_head *pieces)
{
	struct cx2_piece *piece, *next;

	list_for_each_entry_safe(piece, next, pieces, node) {
		dma_free_coherent(&dev->pdev->dev, piece->size, piece->cpu,
				  piece->dma);
		list_del(&piece->node);
		kfree(piece);
	}
}

/* Single pages will do, so never stall a fragmented host for a big piece. */
static struct cx2_piece *alloc_piece(struct cx2_dev *dev, size_t size)
{
	struct cx2_piece *piece = kmalloc(sizeof(*piece), GFP_KERNEL);

	if (!piece)
		return NULL;

	for (; size >= PAGE_SIZE; size /= 2) {
		gfp_t effort = size > PAGE_SIZE ? __GFP_NORETRY : 0;

		piece->size = size;
		piece->cpu = dma_alloc_coherent(&dev->pdev->dev, size, &piece->dma,
						GFP_KERNEL | __GFP_NOWARN | effort);
		if (piece->cpu)
			return piece;
	}

	kfree(piece);
	return NULL;
}

/*
 * The chip wants each piece aligned to its size, on the bus and in ICM. The DMA
 * API sees to the first, and pieces that never grow see to the second.
 */
static int alloc_pieces(struct cx2_dev *dev, struct list_head *pieces,
			size_t size)
{
	size_t most = CX2_LARGEST_PIECE;
	int count = 0;

	for (size = PAGE_ALIGN(size); size; size -= most, count++) {
		struct cx2_piece *piece;

		piece = alloc_piece(dev, min(most, rounddown_pow_of_two(size)));
		if (!piece)
			return -ENOMEM;

		list_add_tail(&piece->node, pieces);
		most = piece->size;
	}

	return count;
}

static void unmap(struct cx2_dev *dev, enum cx2_op map, u64 icm_addr,
		  size_t size)
{
	if (map == CX2_CMD_MAP_FA)
		cx2_cmd(dev, UNMAP_FA);
	else if (map == CX2_CMD_MAP_ICM_AUX)
		cx2_cmd(dev, UNMAP_ICM_AUX);
	else
		cx2_cmd(dev, UNMAP_ICM, .param = icm_addr,
			.modifier = size / CX2_PAGE_SIZE);
}

static int map_pieces(struct cx2_dev *dev, struct list_head *pieces,
		      struct cx2_mapping *list, enum cx2_op map, u64 icm_addr)
{
	struct cx2_cmd cmd = { .op = map, .in = list };
	size_t listed = 0, mapped = 0;
	struct cx2_piece *piece;
	int err;

	list_for_each_entry(piece, pieces, node) {
		struct cx2_mapping *entry = &list[cmd.modifier++];

		if (map == CX2_CMD_MAP_ICM)
			entry->icm_addr = cpu_to_be64(icm_addr + listed);
		entry->bus_addr = cpu_to_be64(piece->dma |
					      ilog2(piece->size / CX2_PAGE_SIZE));
		listed += piece->size;
		if (cmd.modifier < MAPPINGS_PER_COMMAND &&
		    !list_is_last(&piece->node, pieces))
			continue;

		cmd.in_size = cmd.modifier * sizeof(*list);
		err = cx2_cmd_run(dev, &cmd);
		if (err) {
			if (mapped)
				unmap(dev, map, icm_addr, mapped);
			return err;
		}
		cmd.modifier = 0;
		mapped = listed;
	}

	return 0;
}

int cx2_pages_lend(struct cx2_dev *dev, struct list_head *pieces, size_t size,
		   enum cx2_op map, u64 icm_addr)
{
	struct cx2_mapping *list = NULL;
	int count, err = -ENOMEM;

	INIT_LIST_HEAD(pieces);
	count = alloc_pieces(dev, pieces, size);
	if (count > 0)
		list = kcalloc(min_t(size_t, count, MAPPINGS_PER_COMMAND),
			       sizeof(*list), GFP_KERNEL);
	if (list)
		err = map_pieces(dev, pieces, list, map, icm_addr);
	if (err)
		free_pieces(dev, pieces);

	kfree(list);
	return err;
}

void cx2_pages_reclaim(struct cx2_dev *dev, struct list_head *pieces,
		       enum cx2_op map, u64 icm_addr)
{
	struct cx2_piece *piece;
	size_t size = 0;

	list_for_each_entry(piece, pieces, node)
		size += piece->size;

	unmap(dev, map, icm_addr, size);
	free_pieces(dev, pieces);
}
