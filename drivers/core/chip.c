// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/sizes.h>

#include <cx2/hw/regs.h>

#include "chip.h"

/* Real cards answer config reads well before they take commands. */
#define RESET_QUIET_US		USEC_PER_SEC
#define RESET_TIMEOUT_US	(2 * USEC_PER_SEC)
#define SEMAPHORE_TIMEOUT_US	(10 * USEC_PER_SEC)
/* Nothing says why, but every proven driver that owns the chip waits. */
#define RELEASE_QUIET_US	USEC_PER_SEC
#define POLL_US			(10 * USEC_PER_MSEC)

static_assert(BITS_PER_LONG == 64, "a CQ's doorbell is one 64-bit write");

static bool has_memory_bar(struct pci_dev *pdev, int bar, resource_size_t size)
{
	return pci_resource_flags(pdev, bar) & IORESOURCE_MEM &&
	       pci_resource_len(pdev, bar) >= size;
}

static void check_pcie_link(struct cx2_dev *dev)
{
	unsigned int width, speed;
	u16 status;

	if (pcie_capability_read_word(dev->pdev, PCI_EXP_LNKSTA, &status))
		return;

	width = FIELD_GET(PCI_EXP_LNKSTA_NLW, status);
	speed = FIELD_GET(PCI_EXP_LNKSTA_CLS, status);
	if (width < 8 || speed < PCI_EXP_LNKSTA_CLS_5_0GB)
		cx2_warn(dev, "PCIe link is x%u at %s GT/s, below x8 at 5 GT/s, and limits bandwidth: reseat the card, or check its slot\n",
			 width, speed < PCI_EXP_LNKSTA_CLS_5_0GB ? "2.5" : "5");
}

/* A reset empties config space, and a failing card cannot be asked for it. */
static int keep_config(struct cx2_dev *dev)
{
	int err;

	if (dev->pci_state)
		return 0;

	check_pcie_link(dev);
	err = pci_save_state(dev->pdev);
	if (err)
		return err;

	dev->pci_state = pci_store_saved_state(dev->pdev);
	return dev->pci_state ? 0 : -ENOMEM;
}

static void restore_config(struct cx2_dev *dev)
{
	pci_load_saved_state(dev->pdev, dev->pci_state);
	pci_restore_state(dev->pdev);
}

int cx2_bus_up(struct cx2_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;
	int err;

	if (!has_memory_bar(pdev, CX2_BAR_REGS, CX2_REGS_SIZE) ||
	    !has_memory_bar(pdev, CX2_BAR_UAR, SZ_1M)) {
		cx2_err(dev, "the platform gave BAR 0 or 2 no address space: enable above-4G decoding in the BIOS, or boot with pci=realloc\n");
		return -ENODEV;
	}

	err = pci_enable_device(pdev);
	if (err) {
		cx2_err(dev, "the platform cannot enable the card: try pci=realloc\n");
		return err;
	}

	/* A boot ROM or a crashed kernel may have left DMA running. */
	pci_clear_master(pdev);

	err = pci_request_mem_regions(pdev, KBUILD_MODNAME);
	if (err) {
		cx2_err(dev, "something else holds the card's BARs: see /proc/iomem\n");
		goto disable;
	}

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, SZ_1G);

	err = keep_config(dev);
	if (err)
		goto release;

	dev->regs = pci_iomap(pdev, CX2_BAR_REGS, CX2_REGS_SIZE);
	if (dev->regs)
		return 0;

	err = -ENOMEM;
release:
	pci_release_mem_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

void cx2_bus_down(struct cx2_dev *dev)
{
	pci_iounmap(dev->pdev, dev->regs);
	dev->regs = NULL;
	pci_release_mem_regions(dev->pdev);
	pci_disable_device(dev->pdev);
}

static int no_answer(struct cx2_dev *dev)
{
	cx2_err(dev, "the card does not answer (it reads as all ones): reseat it, or cycle the blade's power\n");
	return -ENODEV;
}

/* Firmware and flash tools hold this while they write; the reset frees it. */
static int take_flash_semaphore(struct cx2_dev *dev)
{
	u32 held;

	if (read_poll_timeout(cx2_read32, held, !held || held == CX2_ALL_ONES,
			      POLL_US, SEMAPHORE_TIMEOUT_US, false,
			      dev->regs + CX2_REG_FLASH_SEMAPHORE)) {
		cx2_err(dev, "cannot reset the card while its flash semaphore is held: let the flash tool finish, or cycle the blade's power\n");
		return -EBUSY;
	}

	return held ? no_answer(dev) : 0;
}

/* msleep() rounds a second up by as much as 32 ms. */
static void keep_quiet(unsigned long us)
{
	usleep_range(us, us + USEC_PER_MSEC);
}

static int reset_chip(struct cx2_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;
	bool present, locked;
	int err;

	if (pci_channel_offline(pdev)) {
		cx2_err(dev, "the kernel has given the card up after a PCIe error: remove it in sysfs, and rescan the bus\n");
		return -ENODEV;
	}
	if (!pci_device_is_present(pdev))
		return no_answer(dev);

	/* A card that failed, or whose bus was reset, may have lost its BARs. */
	restore_config(dev);

	err = take_flash_semaphore(dev);
	if (err)
		return err;

	/*
	 * Touching the chip during its reset can hang the host, so hold lspci
	 * off. If the PCI core already does, it may be waiting for us.
	 */
	locked = pci_cfg_access_trylock(pdev);
	cx2_write32(CX2_RESET_NOW, dev->regs + CX2_REG_RESET);
	keep_quiet(RESET_QUIET_US);
	err = read_poll_timeout(pci_device_is_present, present, present,
				POLL_US, RESET_TIMEOUT_US, false, pdev);
	if (!err)
		restore_config(dev);
	if (locked)
		pci_cfg_access_unlock(pdev);
	if (err)
		return no_answer(dev);

	dev->left_running = false;
	return 0;
}

int cx2_ownership_up(struct cx2_dev *dev)
{
	u32 owner = cx2_read32(dev->regs + CX2_REG_OWNER);

	if (owner == CX2_ALL_ONES)
		return no_answer(dev);
	if (!owner)
		return 0;

	if (dev->pdev->multifunction) {
		cx2_err(dev, "another PCI function owns this chip, and only one can: use that one\n");
		return -EBUSY;
	}

	/* This is the chip's only function and we hold it: the owner is dead. */
	cx2_info(dev, "taking the card over from a driver that never released it\n");
	return 0;
}

void cx2_ownership_down(struct cx2_dev *dev)
{
	if (!pci_device_is_present(dev->pdev) || pci_channel_offline(dev->pdev))
		return;

	/* The next driver may allow DMA first, and our memory is gone. */
	if (dev->left_running)
		reset_chip(dev);

	cx2_write32(0, dev->regs + CX2_REG_OWNER);
	keep_quiet(RELEASE_QUIET_US);
}

int cx2_chip_up(struct cx2_dev *dev)
{
	int err = reset_chip(dev);

	if (err)
		return err;

	pci_set_master(dev->pdev);
	WRITE_ONCE(dev->failed, false);
	return 0;
}

void cx2_chip_down(struct cx2_dev *dev)
{
	/* Already fenced: the commands that stop firmware never reached it. */
	dev->left_running = !cx2_chip_fence(dev);
}

bool cx2_chip_fence(struct cx2_dev *dev)
{
	unsigned long flags;
	bool running;
	u16 command;

	spin_lock_irqsave(&dev->fence_lock, flags);
	running = !dev->failed;
	if (running) {
		pci_clear_master(dev->pdev);
		/* The answer cannot overtake writes that the card has sent. */
		pci_read_config_word(dev->pdev, PCI_COMMAND, &command);
		/* Pairs with cx2_failed(). */
		smp_store_release(&dev->failed, true);
	}
	spin_unlock_irqrestore(&dev->fence_lock, flags);

	return running;
}
