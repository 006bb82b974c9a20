// SPDX-License-Identifier: GPL-2.0-only
#include <cx2/hw/regs.h>

#include "fw.h"
#include "pages.h"

#define INT_CLEAR_SIZE	8

int cx2_fw_nonsense(struct cx2_dev *dev, const char *what)
{
	cx2_err(dev, "firmware gave an impossible %s: cycle the blade's power, then burn its firmware again\n",
		what);
	return -EPROTO;
}

/* These registers move between firmware releases, even to another BAR. */
static void __iomem *map_register(struct cx2_dev *dev, unsigned int half_bar,
				  u64 offset, unsigned int size)
{
	unsigned int bar = 2 * half_bar;

	if ((bar != CX2_BAR_REGS && bar != CX2_BAR_UAR) || !size || offset % 4 ||
	    offset > pci_resource_len(dev->pdev, bar) - size)
		return IOMEM_ERR_PTR(cx2_fw_nonsense(dev, "register address"));

	return pci_iomap_range(dev->pdev, bar, offset, size) ?:
	       IOMEM_ERR_PTR(-ENOMEM);
}

static int map_registers(struct cx2_dev *dev, const struct cx2_fw_info *info)
{
	struct cx2_fw *fw = dev->fw;

	fw->error_dwords = min_t(u32, cx2_get(info, CX2_FW_ERRORS_DWORDS),
				 CX2_MAX_ERROR_DWORDS);
	fw->errors = map_register(dev, cx2_get(info, CX2_FW_ERRORS_BAR),
				  cx2_get(info, CX2_FW_ERRORS_OFFSET),
				  4 * fw->error_dwords);
	if (IS_ERR(fw->errors))
		return PTR_ERR(fw->errors);

	fw->int_clear = map_register(dev, cx2_get(info, CX2_FW_INT_CLEAR_BAR),
				     cx2_get(info, CX2_FW_INT_CLEAR_OFFSET),
				     INT_CLEAR_SIZE);
	if (IS_ERR(fw->int_clear)) {
		pci_iounmap(dev->pdev, fw->errors);
		return PTR_ERR(fw->int_clear);
	}

	return 0;
}

static void unmap_registers(struct cx2_dev *dev)
{
	pci_iounmap(dev->pdev, dev->fw->int_clear);
	pci_iounmap(dev->pdev, dev->fw->errors);
}

static int query(struct cx2_dev *dev, struct cx2_fw_info *info)
{
	struct cx2_caps *caps = &dev->caps;
	int err;

	err = cx2_cmd(dev, QUERY_FW, CX2_OUT(*info));
	if (err == -EACCES)
		cx2_err(dev, "this is not the chip's primary PCI function: use that one\n");
	if (err)
		return err;

	caps->fw_major = cx2_get(info, CX2_FW_MAJOR);
	caps->fw_minor = cx2_get(info, CX2_FW_MINOR);
	caps->fw_patch = cx2_get(info, CX2_FW_PATCH);
	if (cx2_get(info, CX2_FW_INTERFACE) != CX2_COMMAND_INTERFACE) {
		cx2_err(dev, "firmware %u.%u.%u has command interface %llu, not %u: update it to 2.6 or later\n",
			caps->fw_major, caps->fw_minor, caps->fw_patch,
			cx2_get(info, CX2_FW_INTERFACE), CX2_COMMAND_INTERFACE);
		return -ENODEV;
	}

	if (!cx2_get(info, CX2_FW_PAGES) || cx2_get(info, CX2_FW_LOG_COMMANDS) > 16)
		return cx2_fw_nonsense(dev, "description of itself");

	dev->fw->max_commands = BIT(cx2_get(info, CX2_FW_LOG_COMMANDS));
	return 0;
}

static int run(struct cx2_dev *dev, size_t area_size)
{
	struct cx2_static_config config = {};
	int err;

	err = cx2_pages_lend(dev, &dev->fw->area, area_size, CX2_CMD_MAP_FA, 0);
	if (err)
		return err;

	err = cx2_cmd(dev, RUN_FW);
	if (err) {
		cx2_pages_reclaim(dev, &dev->fw->area, CX2_CMD_MAP_FA, 0);
		return err;
	}

	/* Asks for the smallest pages. The card works without, so it may fail. */
	cx2_set(&config, CX2_CONFIG_SET_PAGE_SIZE, 1);
	cx2_cmd(dev, MOD_STAT_CFG, CX2_IN(config), .quiet = true);
	return 0;
}

int cx2_fw_up(struct cx2_dev *dev)
{
	struct cx2_fw_info info;
	int err;

	dev->fw = kzalloc(sizeof(*dev->fw), GFP_KERNEL);
	if (!dev->fw)
		return -ENOMEM;

	err = query(dev, &info) ?: map_registers(dev, &info);
	if (err)
		goto free;

	err = run(dev, cx2_get(&info, CX2_FW_PAGES) * CX2_PAGE_SIZE);
	if (!err)
		return 0;

	unmap_registers(dev);
free:
	kfree(dev->fw);
	dev->fw = NULL;
	return err;
}

void cx2_fw_down(struct cx2_dev *dev)
{
	cx2_pages_reclaim(dev, &dev->fw->area, CX2_CMD_MAP_FA, 0);
	unmap_registers(dev);
	kfree(dev->fw);
	dev->fw = NULL;
}
