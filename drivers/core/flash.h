/* SPDX-License-Identifier: GPL-2.0-only */
/* What devlink offers of the card's flash and VPD. All need the devlink lock. */
#ifndef CX2_CORE_FLASH_H
#define CX2_CORE_FLASH_H

#include <cx2/dev.h>

/* The region "flash", for backups. */
int cx2_flash_register(struct cx2_dev *dev);
void cx2_flash_unregister(struct cx2_dev *dev);

int cx2_flash_update(struct devlink *devlink,
		     struct devlink_flash_update_params *params,
		     struct netlink_ext_ack *extack);
int cx2_devlink_info(struct devlink *devlink, struct devlink_info_req *req,
		     struct netlink_ext_ack *extack);

#endif /* CX2_CORE_FLASH_H */
