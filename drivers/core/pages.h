/* SPDX-License-Identifier: GPL-2.0-only */
/* Host memory that is lent to firmware, as a list of coherent pieces. */
#ifndef CX2_CORE_PAGES_H
#define CX2_CORE_PAGES_H

#include <linux/sizes.h>

#include "cmd.h"

#define CX2_LARGEST_PIECE	SZ_256K

struct cx2_piece {
	struct list_head node;
	void *cpu;
	dma_addr_t dma;
	size_t size;
};

/*
 * Allocate @size bytes and hand them over with @map, which is MAP_FA,
 * MAP_ICM_AUX, or MAP_ICM with the address that they are to have.
 */
int cx2_pages_lend(struct cx2_dev *dev, struct list_head *pieces, size_t size,
		   enum cx2_op map, u64 icm_addr);
/* Take them back, with the same @map and address, and free them. */
void cx2_pages_reclaim(struct cx2_dev *dev, struct list_head *pieces,
		       enum cx2_op map, u64 icm_addr);

#endif /* CX2_CORE_PAGES_H */
