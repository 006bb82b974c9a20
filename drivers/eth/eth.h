/* SPDX-License-Identifier: GPL-2.0-only */
/* What the Ethernet front end offers the module. */
#ifndef CX2_ETH_H
#define CX2_ETH_H

struct cx2_dev;
struct cx2_port;

int cx2_eth_add(struct cx2_port *port);
void cx2_eth_remove(struct cx2_port *port);
void cx2_eth_suspend(struct cx2_port *port);
int cx2_eth_resume(struct cx2_port *port);

/* Once for each card, around all of the above, with the devlink lock free. */
int cx2_tx_health_add(struct cx2_dev *dev);
void cx2_tx_health_remove(struct cx2_dev *dev);

#endif /* CX2_ETH_H */
