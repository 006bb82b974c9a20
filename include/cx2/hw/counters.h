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

/* Byte offsets, under the names that monitoring tools know. */
#define CX2_DIAG_TRANSPORT_ERRORS(X)					\
	X(0x000, rq_num_lle)		/* local length */		\
	X(0x004, sq_num_lle)						\
	X(0x008, rq_num_lqpoe)		/* local QP operation */	\
	X(0x00c, sq_num_lqpoe)						\
	X(0x018, rq_num_lpe)		/* local protection */		\
	X(0x01c, sq_num_lpe)						\
	X(0x020, rq_num_wrfe)		/* flushed requests */		\
	X(0x024, sq_num_wrfe)						\
	X(0x02c, sq_num_mwbe)		/* window binds */		\
	X(0x034, sq_num_bre)		/* bad responses */		\
	X(0x044, sq_num_rire)		/* invalid requests */		\
	X(0x048, rq_num_rire)						\
	X(0x04c, sq_num_rae)		/* remote access */		\
	X(0x050, rq_num_rae)						\
	X(0x054, sq_num_roe)		/* remote operation */		\
	X(0x05c, sq_num_tree)		/* retries used up */		\
	X(0x064, sq_num_rree)		/* RNR retries used up */	\
	X(0x068, rq_num_rnr)		/* RNR NAKs */			\
	X(0x06c, sq_num_rnr)						\
	X(0x100, rq_num_oos)		/* out of sequence */		\
	X(0x104, sq_num_oos)						\
	X(0x1a0, num_cqovf)		/* CQ overruns */		\
	X(0x118, rq_num_udsdprd)	/* datagrams with no buffer */

#endif /* CX2_HW_COUNTERS_H */
