/* SPDX-License-Identifier: GPL-2.0-only */
/* The chip as a PCI device: its registers, ownership, reset and DMA fence. */
#ifndef CX2_CORE_CHIP_H
#define CX2_CORE_CHIP_H

#include <cx2/dev.h>

int cx2_bus_up(struct cx2_dev *dev);
void cx2_bus_down(struct cx2_dev *dev);
int cx2_ownership_up(struct cx2_dev *dev);
void cx2_ownership_down(struct cx2_dev *dev);
int cx2_chip_up(struct cx2_dev *dev);
void cx2_chip_down(struct cx2_dev *dev);

/* Stop all DMA; any context. Returns false if it was stopped already. */
bool cx2_chip_fence(struct cx2_dev *dev);

#endif /* CX2_CORE_CHIP_H */
