// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitfield.h>
#include <linux/iopoll.h>
#include <linux/sizes.h>

#include <cx2/hw/flash.h>
#include <cx2/hw/regs.h>

#include "flash_spi.h"

#define SEMAPHORE_POLL_US	1000
#define GATEWAY_TIMEOUT_US	USEC_PER_SEC
/* An M25P16 takes at most 5 ms for a page, and 3 s for a sector. */
#define PROGRAM_POLL_US		200
#define ERASE_POLL_US		(20 * USEC_PER_MSEC)
#define WRITE_TIMEOUT_US	(10 * USEC_PER_SEC)

#define OPCODE(name)	(CX2_GATEWAY_WITH_OPCODE | \
			 FIELD_PREP(CX2_GATEWAY_OPCODE, CX2_SPI_##name))
#define DATA(bytes)	(CX2_GATEWAY_WITH_DATA | \
			 FIELD_PREP(CX2_GATEWAY_LOG_SIZE, ilog2(bytes)))

/* A card that has left the bus reads as busy, and so times out. */
static int run(const struct cx2_spi *spi, u32 command)
{
	void __iomem *reg = spi->regs + CX2_GATEWAY_COMMAND;

	cx2_write32(command | CX2_GATEWAY_ENABLE | CX2_GATEWAY_BUSY, reg);
	return read_poll_timeout(cx2_read32, command,
				 !(command & CX2_GATEWAY_BUSY), 0,
				 GATEWAY_TIMEOUT_US, false, reg);
}

static int ask(const struct cx2_spi *spi, u32 opcode, u32 *answer)
{
	int err = run(spi, opcode | CX2_GATEWAY_READ | DATA(4));

	*answer = cx2_read32(spi->regs + CX2_GATEWAY_DATA);
	return err;
}

static int wait_until_idle(const struct cx2_spi *spi, unsigned long poll_us)
{
	u32 status;
	int err;

	return read_poll_timeout(ask, err, err || !(status & CX2_SPI_WRITING),
				 poll_us, WRITE_TIMEOUT_US, false,
				 spi, OPCODE(STATUS), &status) ?: err;
}

/* The command for block @at of a transfer; the flash stays selected between. */
static u32 block_command(const struct cx2_spi *spi, u32 opcode, u32 at,
			 u32 first, u32 end)
{
	u32 command = DATA(CX2_GATEWAY_BLOCK);

	if (at == first) {
		cx2_write32(at, spi->regs + CX2_GATEWAY_ADDRESS);
		command |= opcode | CX2_GATEWAY_WITH_ADDRESS;
	}
	if (at + CX2_GATEWAY_BLOCK < end)
		command |= CX2_GATEWAY_HOLD;
	return command;
}

static u32 rest_of_page(u32 address, u32 length)
{
	return min(length, CX2_SPI_PAGE - address % CX2_SPI_PAGE);
}

/* Fill the blocks of @page that the range touches. */
static int read_page(const struct cx2_spi *spi, u32 address, u32 length, u8 *page)
{
	u32 first = round_down(address, CX2_GATEWAY_BLOCK), at, i;
	u32 end = address + length;
	int err;

	for (at = first; at < end; at += CX2_GATEWAY_BLOCK) {
		err = run(spi, block_command(spi, OPCODE(READ), at, first, end) |
			       CX2_GATEWAY_READ);
		if (err)
			return err;

		for (i = 0; i < CX2_GATEWAY_BLOCK; i += 4)
			put_unaligned_be32(cx2_read32(spi->regs + CX2_GATEWAY_DATA + i),
					   page + at % CX2_SPI_PAGE + i);
	}
	cond_resched();
	return 0;
}

int cx2_spi_read(const struct cx2_spi *spi, u32 address, u8 *to, u32 length)
{
	u8 page[CX2_SPI_PAGE];
	u32 piece;
	int err;

	for (; length; address += piece, to += piece, length -= piece) {
		piece = rest_of_page(address, length);
		err = read_page(spi, address, piece, page);
		if (err)
			return err;
		memcpy(to, page + address % CX2_SPI_PAGE, piece);
	}
	return 0;
}

static int compare(const struct cx2_spi *spi, u32 address, const u8 *expected,
		   u32 length)
{
	u8 page[CX2_SPI_PAGE];
	u32 piece;
	int err;

	for (; length; address += piece, expected += piece, length -= piece) {
		piece = rest_of_page(address, length);
		err = read_page(spi, address, piece, page);
		if (err)
			return err;
		if (memcmp(expected, page + address % CX2_SPI_PAGE, piece))
			return -EBADMSG;
	}
	return 0;
}

int cx2_spi_erase(const struct cx2_spi *spi, u32 address)
{
	int err = run(spi, OPCODE(WRITE_ENABLE));

	if (err)
		return err;

	cx2_write32(address, spi->regs + CX2_GATEWAY_ADDRESS);
	return run(spi, OPCODE(ERASE) | CX2_GATEWAY_WITH_ADDRESS) ?:
	       wait_until_idle(spi, ERASE_POLL_US);
}

static int program_page(const struct cx2_spi *spi, u32 first, const u8 *from,
			u32 length)
{
	int err = run(spi, OPCODE(WRITE_ENABLE));
	u32 end = first + length, at, i;
	u8 block[CX2_GATEWAY_BLOCK];

	for (at = first; !err && at < end; at += sizeof(block)) {
		/* Programming ones changes nothing. */
		memcpy_and_pad(block, sizeof(block), from + at - first, end - at,
			       0xff);
		for (i = 0; i < sizeof(block); i += 4)
			cx2_write32(get_unaligned_be32(block + i),
				    spi->regs + CX2_GATEWAY_DATA + i);
		err = run(spi, block_command(spi, OPCODE(PROGRAM), at, first, end));
	}
	return err ?: wait_until_idle(spi, PROGRAM_POLL_US);
}

int cx2_spi_program(const struct cx2_spi *spi, u32 address, const u8 *from,
		    u32 length)
{
	u32 done, piece;
	int err = 0;

	for (done = 0; !err && done < length; done += piece) {
		piece = rest_of_page(address + done, length - done);
		if (memchr_inv(from + done, 0xff, piece))
			err = program_page(spi, address + done, from + done, piece);
	}
	return err ?: compare(spi, address, from, length);
}

static int read_medium(const struct cx2_fs2_medium *medium, u32 address, u8 *to,
		       u32 length)
{
	return cx2_spi_read(container_of(medium, struct cx2_spi, medium), address,
			    to, length);
}

static int identify(struct cx2_spi *spi)
{
	u32 id, log_size;
	int err;

	/* A tool that was killed may have left an erase running. */
	err = ask(spi, OPCODE(STATUS), &spi->status);
	if (!err && spi->status >> 24 == 0xff)
		return -ENODEV;

	err = err ?: wait_until_idle(spi, ERASE_POLL_US) ?:
	      ask(spi, OPCODE(IDENTIFY), &id);
	if (err)
		return err;

	log_size = FIELD_GET(CX2_SPI_LOG_SIZE, id);
	if (log_size < ilog2(SZ_128K) || log_size > ilog2(CX2_FS2_MAX_SIZE))
		return -ENODEV;

	spi->family = FIELD_GET(CX2_SPI_FAMILY, id);
	spi->medium.size = BIT(log_size);
	return 0;
}

int cx2_spi_open(struct cx2_spi *spi, struct cx2_dev *dev, unsigned int wait_ms,
		 struct netlink_ext_ack *extack)
{
	u32 held;
	int err;

	*spi = (struct cx2_spi){ .regs = dev->regs, .medium.read = read_medium };
	if (!spi->regs || pci_channel_offline(dev->pdev)) {
		NL_SET_ERR_MSG_MOD(extack, "the card is down: reload it first");
		return -ENODEV;
	}

	if (read_poll_timeout(cx2_read32, held, !held, SEMAPHORE_POLL_US,
			      wait_ms * USEC_PER_MSEC, false,
			      spi->regs + CX2_REG_FLASH_SEMAPHORE)) {
		NL_SET_ERR_MSG_MOD(extack, "firmware or another tool holds the flash");
		return -EBUSY;
	}

	err = identify(spi);
	if (err) {
		NL_SET_ERR_MSG_MOD(extack, "the flash does not answer");
		cx2_spi_close(spi);
	}
	return err;
}

void cx2_spi_close(struct cx2_spi *spi)
{
	cx2_write32(0, spi->regs + CX2_REG_FLASH_SEMAPHORE);
}
