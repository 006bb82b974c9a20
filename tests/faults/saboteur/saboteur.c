// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails the Nth call that mlx_cx2 makes to get memory, a mapping or a
 * registration, in whichever context it makes it. Write N to "countdown"; it
 * reads 0 once a call has failed, and "victim" then names that call.
 */
#include <linux/dma-mapping.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>

static int countdown;
module_param(countdown, int, 0644);

static char victim[2 * KSYM_NAME_LEN];
module_param_string(victim, victim, sizeof(victim), 0444);

static long give_null(void)
{
	return 0;
}

/* Serves for error pointers too. */
static long give_enomem(void)
{
	return -ENOMEM;
}

static long give_no_mapping(void)
{
	return DMA_MAPPING_ERROR;
}

struct target {
	const char *name;
	long (*failure)(void);
	struct kprobe probe;
};

static struct target targets[] = {
	{ "__kmalloc_cache_noprof", give_null },
	{ "__kmalloc_noprof", give_null },
	{ "__kvmalloc_node_noprof", give_null },
	{ "_ib_alloc_device", give_null },
	{ "alloc_etherdev_mqs", give_null },
	{ "devlink_alloc_ns", give_null },
	{ "dma_alloc_attrs", give_null },
	{ "dma_pool_alloc", give_null },
	{ "dma_pool_create", give_null },
	{ "ioremap", give_null },
	{ "ioremap_wc", give_null },
	{ "krealloc_noprof", give_null },
	{ "pci_iomap", give_null },
	{ "pci_iomap_range", give_null },
	{ "pci_store_saved_state", give_null },
	{ "rdma_alloc_hw_stats_struct", give_null },
	{ "__xa_alloc", give_enomem },
	{ "__xa_insert", give_enomem },
	{ "__xdp_rxq_info_reg", give_enomem },
	{ "devl_port_register_with_ops", give_enomem },
	{ "devl_region_create", give_enomem },
	{ "devlink_health_reporter_create", give_enomem },
	{ "ib_register_device", give_enomem },
	{ "ib_register_mad_agent", give_enomem },
	{ "ib_umem_get", give_enomem },
	{ "ida_alloc_range", give_enomem },
	{ "mtree_alloc_range", give_enomem },
	{ "page_pool_create", give_enomem },
	{ "pci_alloc_irq_vectors", give_enomem },
	{ "pci_enable_device", give_enomem },
	{ "register_netdev", give_enomem },
	{ "register_netdevice_notifier", give_enomem },
	{ "request_threaded_irq", give_enomem },
	{ "xdp_rxq_info_reg_mem_model", give_enomem },
	{ "dma_map_page_attrs", give_no_mapping },
};

static int on_entry(struct kprobe *probe, struct pt_regs *regs)
{
	struct target *target = container_of(probe, struct target, probe);
	unsigned long caller = regs_get_kernel_stack_nth(regs, 0);
	char name[KSYM_SYMBOL_LEN];
	int left = READ_ONCE(countdown);

	if (!left || caller < MODULES_VADDR)
		return 0;

	sprint_symbol(name, caller);
	if (!strstr(name, "[mlx_cx2]") || cmpxchg(&countdown, left, left - 1) != left ||
	    left > 1)
		return 0;

	snprintf(victim, sizeof(victim), "%s from %.80s", target->name, name);
	instruction_pointer_set(regs, (unsigned long)target->failure);
	return 1;
}

/* Without this the probe would become a jump, which cannot divert the call. */
static void on_exit(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe *probes[ARRAY_SIZE(targets)];

static int __init saboteur_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(targets); i++) {
		probes[i] = &targets[i].probe;
		probes[i]->symbol_name = targets[i].name;
		probes[i]->pre_handler = on_entry;
		probes[i]->post_handler = on_exit;
	}

	return register_kprobes(probes, ARRAY_SIZE(probes));
}
module_init(saboteur_init);

static void __exit saboteur_exit(void)
{
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}
module_exit(saboteur_exit);

MODULE_DESCRIPTION("Fails mlx_cx2's Nth allocation or mapping");
MODULE_LICENSE("GPL");
