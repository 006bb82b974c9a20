/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CX2_IB_MR_H
#define CX2_IB_MR_H

#include "memory.h"

struct cx2_ib_mr {
	struct ib_mr ibmr;
	/* Fast registration uses the translations alone, and the chip fills them. */
	struct cx2_ib_pinned pinned;
	int access;

	/* The list that a fast registration hands to the chip. */
	__be64 *pages;
	dma_addr_t pages_dma;
	u32 num_pages;
	u32 max_pages;
};

static inline struct cx2_ib_mr *to_cx2_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct cx2_ib_mr, ibmr);
}

#endif /* CX2_IB_MR_H */
