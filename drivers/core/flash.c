// SPDX-License-Identifier: GPL-2.0-only
/*
 * Backing up and updating the flash.
 *
 * The chip boots the first image that has a signature. An update writes the
 * chunks that the old image leaves free, reads them back, adds the signature,
 * and only then spoils the old one: so at every moment one whole image boots.
 */
#include <linux/bitfield.h>
#include <linux/firmware.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include <cx2/hw/flash.h>
#include <cx2/hw/regs.h>

#include "flash.h"
#include "flash_spi.h"

#define SEMAPHORE_WAIT_MS	5000
#define MAX_SNAPSHOTS		4
/* The M25P16 of the known boards. Asking would touch the flash at every probe. */
#define REGION_SIZE		SZ_2M

struct cx2_update {
	struct cx2_dev *dev;
	struct netlink_ext_ack *extack;
	struct cx2_spi spi;
	struct cx2_fs2 old, new;
	u8 *merged;
	u32 size;
	u32 start;
};

static int fail(struct cx2_update *update, int err, const char *cause)
{
	cx2_err(update->dev, "firmware update: %s\n", cause);
	if (update->extack)
		update->extack->_msg = cause;
	return err;
}

static void report(struct cx2_update *update, const char *step, u32 done)
{
	devlink_flash_update_status_notify(priv_to_devlink(update->dev), step,
					   NULL, done, update->size);
}

static int prepare(struct cx2_update *update)
{
	u32 chip = cx2_read32(update->spi.regs + CX2_REG_CHIP_ID);
	struct cx2_fs2 *old = &update->old, *new = &update->new;
	const char *fault;

	if (update->spi.family != CX2_SPI_M25P)
		return fail(update, -EOPNOTSUPP, "only a flash of the M25P family can be written");
	if (update->spi.status & CX2_SPI_PROTECTED)
		return fail(update, -EROFS, "the flash is write-protected");
	if (cx2_fs2_open_flash(old, &update->spi.medium))
		return fail(update, -EIO, "the flash holds no readable image to fall back on");

	fault = cx2_fs2_may_replace(new, old, FIELD_GET(CX2_CHIP_AND_REVISION, chip));
	if (fault)
		return fail(update, -EINVAL, fault);

	update->start = old->start ? 0 : old->chunk;
	update->size = cx2_fs2_merged_size(new, old);
	update->merged = kvmalloc(update->size, GFP_KERNEL);
	if (!update->merged)
		return -ENOMEM;

	fault = cx2_fs2_merge(new, old, update->merged);
	return fault ? fail(update, -EIO, fault) : 0;
}

/* The first sector goes first, and with it any signature that was left there. */
static int write_unsigned(struct cx2_update *update)
{
	u32 at, address, skip, length;
	int err;

	for (at = 0; at < update->size; at += CX2_SPI_SECTOR) {
		if (fatal_signal_pending(current))
			return -EINTR;

		report(update, "Writing", at);
		address = cx2_fs2_address(update->start, update->new.chunk, at);
		skip = at ? 0 : CX2_FS2_SIGNATURE_SIZE;
		length = min_t(u32, update->size - at, CX2_SPI_SECTOR);
		err = cx2_spi_erase(&update->spi, address) ?:
		      cx2_spi_program(&update->spi, address + skip,
				      update->merged + at + skip, length - skip);
		if (err)
			return err;
	}
	report(update, "Writing", update->size);
	return 0;
}

static int burn(struct cx2_update *update)
{
	static const u8 spoilt[4];
	struct cx2_spi *spi = &update->spi;
	int err;

	err = write_unsigned(update);
	if (err == -EBADMSG)
		return fail(update, -EIO,
			    "the flash did not keep what was written; the old image stays");
	if (err)
		return fail(update, err, "writing was cut short; the old image stays");

	err = cx2_spi_program(spi, update->start, update->merged,
			      CX2_FS2_SIGNATURE_SIZE);
	if (!err) {
		cx2_write32(FIELD_PREP(CX2_BOOT_ADDRESS, update->start),
			    spi->regs + CX2_REG_BOOT_ADDRESS);
		err = cx2_spi_program(spi, update->old.start, spoilt, sizeof(spoilt));
	}
	if (err)
		return fail(update, -EIO,
			    "switching over failed; both images are whole, and either may boot");

	cx2_info(update->dev, "firmware %u.%u.%u is stored, and runs after the next reset\n",
		 update->new.version[0], update->new.version[1],
		 update->new.version[2]);
	return 0;
}

int cx2_flash_update(struct devlink *devlink,
		     struct devlink_flash_update_params *params,
		     struct netlink_ext_ack *extack)
{
	struct cx2_update update = { .dev = devlink_priv(devlink), .extack = extack };
	const struct cx2_fs2_medium file = {
		.bytes = params->fw->data,
		.size = min_t(size_t, params->fw->size, U32_MAX),
	};
	const char *fault;
	int err;

	report(&update, "Verifying", 0);
	fault = cx2_fs2_open_file(&update.new, &file) ?: cx2_fs2_verify(&update.new);
	if (fault)
		return fail(&update, -EINVAL, fault);

	err = cx2_spi_open(&update.spi, update.dev, SEMAPHORE_WAIT_MS, extack);
	if (err)
		return err;

	err = prepare(&update) ?: burn(&update);
	cx2_spi_close(&update.spi);
	kvfree(update.merged);
	return err;
}

static int take_snapshot(struct devlink *devlink,
			 const struct devlink_region_ops *ops,
			 struct netlink_ext_ack *extack, u8 **data)
{
	struct cx2_dev *dev = devlink_priv(devlink);
	struct cx2_spi spi;
	int err;

	err = cx2_spi_open(&spi, dev, SEMAPHORE_WAIT_MS, extack);
	if (err)
		return err;

	if (spi.medium.size != REGION_SIZE) {
		NL_SET_ERR_MSG_MOD(extack, "only a flash of 2 MiB can be backed up");
		err = -EOPNOTSUPP;
		goto close;
	}

	*data = kvmalloc(spi.medium.size, GFP_KERNEL);
	err = *data ? cx2_spi_read(&spi, 0, *data, spi.medium.size) : -ENOMEM;
	if (err)
		kvfree(*data);
close:
	cx2_spi_close(&spi);
	return err;
}

static const struct devlink_region_ops region_ops = {
	.name = "flash",
	.snapshot = take_snapshot,
	.destructor = kvfree,
};

int cx2_flash_register(struct cx2_dev *dev)
{
	struct devlink_region *region;

	region = devl_region_create(priv_to_devlink(dev), &region_ops,
				    MAX_SNAPSHOTS, REGION_SIZE);
	if (IS_ERR(region))
		return PTR_ERR(region);

	dev->flash = region;
	return 0;
}

void cx2_flash_unregister(struct cx2_dev *dev)
{
	devl_region_destroy(dev->flash);
}
