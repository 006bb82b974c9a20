// SPDX-License-Identifier: GPL-2.0-only
/* The MAC and VLAN tables. Firmware takes each only as a whole. */
#include <linux/etherdevice.h>

#include <cx2/eth_port.h>

#include "eth_tables.h"

#define CX2_MAC_INDEX_OWN	0

struct cx2_address_table {
	enum cx2_eth_page page;
	u8 port;
	u8 first;		/* of the entries that are handed out */
	u8 end;
	u64 entries[CX2_ETH_TABLE_SIZE];	/* 0: unused */
	u32 users[CX2_ETH_TABLE_SIZE];
};

struct cx2_eth_tables {
	struct mutex lock;	/* over everything here */
	struct cx2_address_table macs[CX2_MAX_PORTS];
	struct cx2_address_table vlans[CX2_MAX_PORTS];
	union {
		__be64 macs[CX2_ETH_TABLE_SIZE];
		__be32 vlans[CX2_ETH_TABLE_SIZE];
	} mailbox;
};

/* After a failure the entry is as it was. */
static int cx2_table_write(struct cx2_dev *dev, struct cx2_address_table *table,
			   u32 index, u64 entry)
{
	typeof(dev->eth_tables->mailbox) *box = &dev->eth_tables->mailbox;
	bool macs = table->page == CX2_ETH_PAGE_MACS;
	u64 old = table->entries[index];
	int err;
	u32 i;

	table->entries[index] = entry;
	for (i = 0; i < CX2_ETH_TABLE_SIZE; i++) {
		if (macs)
			box->macs[i] = cpu_to_be64(table->entries[i]);
		else
			box->vlans[i] = cpu_to_be32(table->entries[i]);
	}
	err = cx2_eth_set_page(dev, table->port, table->page, box,
			       macs ? sizeof(box->macs) : sizeof(box->vlans));
	if (err)
		table->entries[index] = old;
	return err;
}

static int cx2_table_find(const struct cx2_address_table *table, u32 from,
			  u64 entry)
{
	for (; from < table->end; from++)
		if (table->entries[from] == entry)
			return from;
	return -ENOSPC;
}

static int cx2_table_get(struct cx2_dev *dev, struct cx2_address_table *table,
			 u64 entry)
{
	int index, err = 0;

	mutex_lock(&dev->eth_tables->lock);
	index = cx2_table_find(table, 0, entry);
	if (index < 0) {
		index = cx2_table_find(table, table->first, 0);
		err = index < 0 ? index :
				  cx2_table_write(dev, table, index, entry);
	}
	if (!err && index >= table->first)
		table->users[index]++;
	mutex_unlock(&dev->eth_tables->lock);
	return err ?: index;
}

static void cx2_table_put(struct cx2_dev *dev, struct cx2_address_table *table,
			  int index)
{
	if (index < table->first)
		return;

	mutex_lock(&dev->eth_tables->lock);
	if (!--table->users[index]) {
		/* If this fails, the table's next write makes up for it. */
		cx2_table_write(dev, table, index, 0);
		table->entries[index] = 0;
	}
	mutex_unlock(&dev->eth_tables->lock);
}

int cx2_mac_set_own(struct cx2_dev *dev, u8 port, const u8 *mac)
{
	struct cx2_eth_tables *tables = dev->eth_tables;
	int err;

	mutex_lock(&tables->lock);
	err = cx2_table_write(dev, &tables->macs[port - 1], CX2_MAC_INDEX_OWN,
			      CX2_MAC_VALID | ether_addr_to_u64(mac));
	mutex_unlock(&tables->lock);
	return err;
}

int cx2_mac_get(struct cx2_dev *dev, u8 port, const u8 *mac)
{
	return cx2_table_get(dev, &dev->eth_tables->macs[port - 1],
			     CX2_MAC_VALID | ether_addr_to_u64(mac));
}

void cx2_mac_put(struct cx2_dev *dev, u8 port, int index)
{
	cx2_table_put(dev, &dev->eth_tables->macs[port - 1], index);
}

int cx2_vlan_get(struct cx2_dev *dev, u8 port, u16 vid)
{
	return cx2_table_get(dev, &dev->eth_tables->vlans[port - 1],
			     CX2_VLAN_VALID | vid);
}

void cx2_vlan_put(struct cx2_dev *dev, u8 port, int index)
{
	cx2_table_put(dev, &dev->eth_tables->vlans[port - 1], index);
}

static void cx2_table_init(struct cx2_address_table *table, u8 port,
			   enum cx2_eth_page page, u8 first, u32 size)
{
	table->page = page;
	table->port = port;
	table->first = first;
	table->end = clamp_t(u32, size, first, CX2_ETH_TABLE_SIZE);
}

int cx2_eth_tables_up(struct cx2_dev *dev)
{
	struct cx2_eth_tables *tables = kvzalloc(sizeof(*tables), GFP_KERNEL);
	u32 i;

	if (!tables)
		return -ENOMEM;

	mutex_init(&tables->lock);
	for (i = 0; i < CX2_MAX_PORTS; i++) {
		const struct cx2_port_caps *caps = &dev->ports[i].caps;

		cx2_table_init(&tables->macs[i], i + 1, CX2_ETH_PAGE_MACS,
			       CX2_MAC_INDEX_OWN + 1, caps->macs);
		cx2_table_init(&tables->vlans[i], i + 1, CX2_ETH_PAGE_VLANS,
			       CX2_VLAN_INDEX_FIRST, caps->vlans);
	}
	dev->eth_tables = tables;
	return 0;
}

void cx2_eth_tables_down(struct cx2_dev *dev)
{
	mutex_destroy(&dev->eth_tables->lock);
	kvfree(dev->eth_tables);
	dev->eth_tables = NULL;
}
