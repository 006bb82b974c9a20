/* SPDX-License-Identifier: GPL-2.0-only */
/* The card's SPI flash. Users hold the devlink lock, which holds off resets. */
#ifndef CX2_CORE_FLASH_SPI_H
#define CX2_CORE_FLASH_SPI_H

#include <cx2/dev.h>

#include "fs2.h"

struct cx2_spi {
	void __iomem *regs;
	struct cx2_fs2_medium medium;
	u16 family;
	u32 status;
};

/* Take the flash from firmware and from other tools, until it is closed. */
int cx2_spi_open(struct cx2_spi *spi, struct cx2_dev *dev, unsigned int wait_ms,
		 struct netlink_ext_ack *extack);
void cx2_spi_close(struct cx2_spi *spi);

int cx2_spi_read(const struct cx2_spi *spi, u32 address, u8 *to, u32 length);
int cx2_spi_erase(const struct cx2_spi *spi, u32 address);
/*
 * Clear bits, and read them back: -EBADMSG if the flash holds something else.
 * @address is aligned to a gateway block.
 */
int cx2_spi_program(const struct cx2_spi *spi, u32 address, const u8 *from,
		    u32 length);

#endif /* CX2_CORE_FLASH_SPI_H */
