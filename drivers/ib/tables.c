// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache of an InfiniBand port's tables. They are read a block at a time, and
 * from then on follow the agent's answers to the subnet manager. This chip
 * reports no change itself, so the same answers give the port's events.
 */
#include "device.h"

#define PKEYS_PER_BLOCK		(CX2_SMP_DATA_SIZE / sizeof(__be16))
#define GUIDS_PER_BLOCK		(CX2_SMP_DATA_SIZE / sizeof(__be64))

#define PORT_INFO_SM_SL		0x0f
#define PORT_INFO_REREGISTER	0x80

static_assert(sizeof(struct ib_port_info) == CX2_SMP_DATA_SIZE);

static void forget_if_stale(struct cx2_ib_port *port)
{
	lockdep_assert_held(&port->lock);

	if (test_and_clear_bit(CX2_IB_PORT_STALE, &port->flags)) {
		port->tables.pkey_blocks = 0;
		port->tables.guid_blocks = 0;
	}
}

/* Returns whether the block may differ from what callers were told before. */
static bool store_block(void *table, unsigned long *known, u32 block, const void *data)
{
	void *at = table + block * CX2_SMP_DATA_SIZE;

	if (__test_and_set_bit(block, known) && !memcmp(at, data, CX2_SMP_DATA_SIZE))
		return false;
	memcpy(at, data, CX2_SMP_DATA_SIZE);
	return true;
}

static int need_block(struct cx2_ib_port *port, __be16 attr_id, void *table,
		      unsigned long *known, u32 block)
{
	int err;

	forget_if_stale(port);
	if (test_bit(block, known))
		return 0;

	err = cx2_smp_get(port->dev->core, port->num, attr_id, block,
			  table + block * CX2_SMP_DATA_SIZE);
	if (!err)
		__set_bit(block, known);
	return err;
}

/* Returns a mask of the events that the new values amount to. */
static unsigned long store_port_info(struct cx2_ib_tables *tables,
				     const struct ib_port_info *info)
{
	u8 sm_sl = info->neighbormtu_mastersmsl & PORT_INFO_SM_SL;
	unsigned long events = 0;

	if (tables->lid != be16_to_cpu(info->lid))
		events |= BIT(IB_EVENT_LID_CHANGE);
	if (tables->prefix != info->gid_prefix)
		events |= BIT(IB_EVENT_GID_CHANGE);
	if (tables->sm_lid != be16_to_cpu(info->sm_lid) || tables->sm_sl != sm_sl)
		events |= BIT(IB_EVENT_SM_CHANGE);

	tables->lid = be16_to_cpu(info->lid);
	tables->prefix = info->gid_prefix;
	tables->sm_lid = be16_to_cpu(info->sm_lid);
	tables->sm_sl = sm_sl;
	tables->has_port_info = true;
	return events;
}

static void store_sl_to_vl(struct cx2_ib_port *port, const u8 *nibbles)
{
	unsigned int sl;

	/* QP1's send path reads the table with no lock. */
	for (sl = 0; sl < CX2_IB_SLS; sl += 2) {
		WRITE_ONCE(port->sl_to_vl[sl], nibbles[sl / 2] >> 4);
		WRITE_ONCE(port->sl_to_vl[sl + 1], nibbles[sl / 2] & 0xf);
	}
}

/* Always asks firmware: states and counters change with no event. */
int cx2_ib_read_port_info(struct cx2_ib_port *port, struct ib_port_info *info)
{
	return cx2_smp_get(port->dev->core, port->num, IB_SMP_ATTR_PORT_INFO,
			   port->num, info);
}

static int need_port_info(struct cx2_ib_port *port)
{
	struct ib_port_info info;
	int err;

	if (port->tables.has_port_info)
		return 0;

	err = cx2_ib_read_port_info(port, &info);
	if (!err)
		store_port_info(&port->tables, &info);
	return err;
}

int cx2_ib_read_sl_to_vl(struct cx2_ib_port *port)
{
	u8 data[CX2_SMP_DATA_SIZE];
	int err;

	err = cx2_smp_get(port->dev->core, port->num, IB_SMP_ATTR_SL_TO_VL_TABLE, 0, data);
	if (!err)
		store_sl_to_vl(port, data);
	return err;
}

int cx2_ib_read_pkey(struct cx2_ib_port *port, u16 index, u16 *pkey)
{
	struct cx2_ib_tables *tables = &port->tables;
	int err;

	guard(mutex)(&port->lock);
	err = need_block(port, IB_SMP_ATTR_PKEY_TABLE, tables->pkeys,
			 &tables->pkey_blocks, index / PKEYS_PER_BLOCK);
	if (!err)
		*pkey = be16_to_cpu(tables->pkeys[index]);
	return err;
}

int cx2_ib_read_gid(struct cx2_ib_port *port, u32 index, union ib_gid *gid)
{
	struct cx2_ib_tables *tables = &port->tables;
	int err;

	guard(mutex)(&port->lock);
	err = need_port_info(port) ?:
	      need_block(port, IB_SMP_ATTR_GUID_INFO, tables->guids,
			 &tables->guid_blocks, index / GUIDS_PER_BLOCK);
	if (err)
		return err;

	gid->global.subnet_prefix = tables->prefix;
	gid->global.interface_id = tables->guids[index];
	return 0;
}

/*
 * Takes in the agent's @response to a @set that succeeded, under the port's
 * lock. Returns a mask of the events to report.
 */
unsigned long cx2_ib_tables_learn(struct cx2_ib_port *port, const struct ib_smp *set,
				  const struct ib_smp *response)
{
	const struct ib_port_info *asked = (const void *)set->data;
	struct cx2_ib_tables *tables = &port->tables;
	u32 block = be32_to_cpu(set->attr_mod);
	unsigned long events = 0;

	forget_if_stale(port);

	switch (set->attr_id) {
	case IB_SMP_ATTR_PORT_INFO:
		/* The modifier may name the card's other port. */
		block &= GENMASK(7, 0);
		if (block && block != port->num)
			break;
		events = store_port_info(tables, (const void *)response->data);
		if (asked->clientrereg_resv_subnetto & PORT_INFO_REREGISTER)
			events |= BIT(IB_EVENT_CLIENT_REREGISTER);
		break;
	case IB_SMP_ATTR_PKEY_TABLE:
		block &= GENMASK(15, 0);
		if (block < CX2_IB_MAX_PKEYS / PKEYS_PER_BLOCK &&
		    store_block(tables->pkeys, &tables->pkey_blocks, block, response->data))
			events = BIT(IB_EVENT_PKEY_CHANGE);
		break;
	case IB_SMP_ATTR_GUID_INFO:
		if (block < CX2_IB_MAX_GIDS / GUIDS_PER_BLOCK &&
		    store_block(tables->guids, &tables->guid_blocks, block, response->data))
			events = BIT(IB_EVENT_GID_CHANGE);
		break;
	case IB_SMP_ATTR_SL_TO_VL_TABLE:
		store_sl_to_vl(port, response->data);
		break;
	}
	return events;
}
