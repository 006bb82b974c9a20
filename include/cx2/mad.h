/* SPDX-License-Identifier: GPL-2.0-only */
/* The firmware's management agents. Every call sleeps. */
#ifndef CX2_MAD_H
#define CX2_MAD_H

#include <linux/types.h>

struct cx2_dev;

#define CX2_MAD_SIZE		256
#define CX2_SMP_DATA_SIZE	64

/* Where a MAD came from, so that firmware can check keys and send traps. */
struct cx2_mad_origin {
	u32 local_qpn;
	u32 remote_qpn;
	u16 slid;
	u16 pkey_index;
	u8 sl;
	u8 path_bits;
	bool has_grh;
	bool check_mkey;
	bool check_bkey;
	const void *grh;	/* 40 bytes, or NULL */
};

/* A NULL @origin is the host itself, whose keys are not checked. */
int cx2_mad_ifc(struct cx2_dev *dev, u8 port, const struct cx2_mad_origin *origin,
		const void *request, void *response);

/* Reads CX2_SMP_DATA_SIZE bytes of a subnet management attribute. */
int cx2_smp_get(struct cx2_dev *dev, u8 port, __be16 attr_id, u32 attr_mod,
		void *data);

/* Hands firmware CX2_SMP_DATA_SIZE bytes, so that it can report the change. */
int cx2_set_node_desc(struct cx2_dev *dev, const void *desc);

#endif /* CX2_MAD_H */
