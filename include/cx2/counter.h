/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters of QP traffic and of transport errors. Reading them sleeps. */
#ifndef CX2_COUNTER_H
#define CX2_COUNTER_H

#include <linux/types.h>

struct cx2_dev;

/* Each port has two counter sets, which keeps RoCE apart from the netdev. */
enum cx2_counter_set {
	CX2_COUNTER_NATIVE,	/* InfiniBand QPs, or the netdev's */
	CX2_COUNTER_ROCE,
};

/* What a QP context holds when firmware has no counters. */
#define CX2_COUNTER_NONE	0xff

struct cx2_traffic {
	u64 rx_packets;
	u64 rx_bytes;
	u64 tx_packets;
	u64 tx_bytes;
};

u8 cx2_counter_index(const struct cx2_dev *dev, u8 port, enum cx2_counter_set set);
int cx2_counter_read(struct cx2_dev *dev, u8 index, struct cx2_traffic *traffic);

#define CX2_TRANSPORT_ERRORS	23

const char *cx2_transport_error_name(unsigned int index);
/* Fills CX2_TRANSPORT_ERRORS values, each a total for the whole card. */
int cx2_transport_errors_read(struct cx2_dev *dev, u64 *values);

#endif /* CX2_COUNTER_H */
