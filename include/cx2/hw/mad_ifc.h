/* SPDX-License-Identifier: GPL-2.0-only */
/* The MAD_IFC command. */
#ifndef CX2_HW_MAD_IFC_H
#define CX2_HW_MAD_IFC_H

#include <cx2/hw/field.h>

/* The MAD, then what its completion said. */
struct cx2_mad_box {
	u8 mad[0x100];
	__be32 origin[16];
	u8 grh[40];
};

static_assert(offsetof(struct cx2_mad_box, grh) == 0x140);

CX2_FIELDS_OF(mad_box);
#define CX2_MAD_LOCAL_QPN	CX2_FIELD(mad_box, 0x100, 23, 0)
#define CX2_MAD_REMOTE_QPN	CX2_FIELD(mad_box, 0x108, 23, 0)
#define CX2_MAD_SL		CX2_FIELD(mad_box, 0x10c, 31, 28)
#define CX2_MAD_HAS_GRH		CX2_FIELD(mad_box, 0x10c, 23, 23)
#define CX2_MAD_PATH_BITS	CX2_FIELD(mad_box, 0x10c, 22, 16)
#define CX2_MAD_PKEY_INDEX	CX2_FIELD(mad_box, 0x110, 15, 0)

/* The opcode modifier. */
#define CX2_MAD_IGNORE_MKEY	BIT(0)
#define CX2_MAD_IGNORE_BKEY	BIT(1)
#define CX2_MAD_HAS_ORIGIN	BIT(2)

/* The input modifier is the port, below the sender's LID. */
#define CX2_MAD_SLID_SHIFT	16

/* SET_NODE's input modifier: the mailbox holds a description. */
#define CX2_SET_NODE_DESC	1

#endif /* CX2_HW_MAD_IFC_H */
