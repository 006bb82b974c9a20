/* SPDX-License-Identifier: GPL-2.0-only */
/* What QUERY_IF_STAT and DIAG_RPRT return. */
#ifndef CX2_HW_COUNTERS_H
#define CX2_HW_COUNTERS_H

#include <cx2/hw/field.h>

CX2_LAYOUT(if_stat, 0x30);
#define CX2_IF_STAT_MODE	CX2_FIELD(if_stat, 0x00, 3, 0)
#define  CX2_IF_STAT_BASIC	0
#define CX2_IF_STAT_RX_PACKETS	CX2_FIELD(if_stat, 0x10, 63, 0)
#define CX2_IF_STAT_RX_BYTES	CX2_FIELD(if_stat, 0x18, 63, 0)
#define CX2_IF_STAT_TX_PACKETS	CX2_FIELD(if_stat, 0x20, 63, 0)
#define CX2_IF_STAT_TX_BYTES	CX2_FIELD(if_stat, 0x28, 63, 0)

/* DIAG_RPRT's opcode modifier for the transport's errors, a dword each. */
#define CX2_DIAG_TRANSPORT	2
#define CX2_DIAG_TRANSPORT_SIZE	0x1a4

#endif /* CX2_HW_COUNTERS_H */
