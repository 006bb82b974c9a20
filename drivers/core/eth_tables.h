/* SPDX-License-Identifier: GPL-2.0-only */
/* The Ethernet ports' MAC and VLAN tables, and SET_PORT's Ethernet pages. */
#ifndef CX2_CORE_ETH_TABLES_H
#define CX2_CORE_ETH_TABLES_H

#include <cx2/dev.h>
#include <cx2/hw/eth_port.h>

int cx2_eth_tables_up(struct cx2_dev *dev);
void cx2_eth_tables_down(struct cx2_dev *dev);

int cx2_eth_set_page(struct cx2_dev *dev, u8 port, enum cx2_eth_page page,
		     const void *data, size_t size);

#endif /* CX2_CORE_ETH_TABLES_H */
