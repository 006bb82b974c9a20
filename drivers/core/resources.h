/* SPDX-License-Identifier: GPL-2.0-only */
/* The stages of the allocators that include/cx2/ offers to the front ends. */
#ifndef CX2_CORE_RESOURCES_H
#define CX2_CORE_RESOURCES_H

#include <cx2/dev.h>

/* The start of the translation table is kept for the shortest runs. */
#define CX2_SMALL_MTTS	BIT(20)

int cx2_uars_up(struct cx2_dev *dev);
void cx2_uars_down(struct cx2_dev *dev);
int cx2_mtts_up(struct cx2_dev *dev);
void cx2_mtts_down(struct cx2_dev *dev);
u32 cx2_mtt_run_take(struct cx2_dev *dev, size_t count);
void cx2_mtt_run_give(struct cx2_dev *dev, u32 first, size_t count);
int cx2_records_up(struct cx2_dev *dev);
void cx2_records_down(struct cx2_dev *dev);
int cx2_qpns_up(struct cx2_dev *dev);
void cx2_qpns_down(struct cx2_dev *dev);
int cx2_special_qps_up(struct cx2_dev *dev);
void cx2_special_qps_down(struct cx2_dev *dev);

#endif /* CX2_CORE_RESOURCES_H */
