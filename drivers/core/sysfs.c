// SPDX-License-Identifier: GPL-2.0-only
/* The ports' files on the PCI device, under the names that users' scripts know. */
#include <rdma/ib_verbs.h>

#include "card.h"
#include "port.h"

struct port_attribute {
	struct device_attribute attr;
	u8 port;
};

static struct cx2_port *port_of(struct device *device, struct attribute *attr)
{
	return cx2_port(dev_get_drvdata(device),
			container_of(attr, struct port_attribute, attr.attr)->port);
}

static ssize_t type_show(struct device *device, struct device_attribute *attr,
			 char *buf)
{
	struct cx2_port *port = port_of(device, &attr->attr);
	const char *name = cx2_port_type_name(READ_ONCE(port->type));

	if (READ_ONCE(port->wanted) == CX2_PORT_AUTO)
		return sysfs_emit(buf, "auto (%s)\n", name);
	return sysfs_emit(buf, "%s\n", name);
}

static ssize_t type_store(struct device *device, struct device_attribute *attr,
			  const char *buf, size_t count)
{
	enum cx2_port_type type = cx2_port_type_parse(buf, count);
	struct cx2_port *port = port_of(device, &attr->attr);
	int err;

	if (!type) {
		cx2_warn(port->dev, "%s takes ib, eth or auto\n", attr->attr.name);
		return -EINVAL;
	}

	devl_lock(priv_to_devlink(port->dev));
	err = cx2_port_choose_type(port, type);
	devl_unlock(priv_to_devlink(port->dev));
	return err ?: count;
}

static ssize_t sensed_show(struct device *device, struct device_attribute *attr,
			   char *buf)
{
	struct cx2_port *port = port_of(device, &attr->attr);
	enum cx2_port_type peer;

	devl_lock(priv_to_devlink(port->dev));
	peer = cx2_sense_peer(port);
	devl_unlock(priv_to_devlink(port->dev));
	return sysfs_emit(buf, "%s\n", peer == CX2_PORT_AUTO ? "unknown" :
				       cx2_port_type_name(peer));
}

static ssize_t mtu_show(struct device *device, struct device_attribute *attr,
			char *buf)
{
	struct cx2_port *port = port_of(device, &attr->attr);

	return sysfs_emit(buf, "%d\n", ib_mtu_enum_to_int(READ_ONCE(port->ib_mtu)));
}

static ssize_t mtu_store(struct device *device, struct device_attribute *attr,
			 const char *buf, size_t count)
{
	struct cx2_port *port = port_of(device, &attr->attr);
	int bytes, err;

	if (kstrtoint(buf, 0, &bytes) ||
	    ib_mtu_enum_to_int(ib_mtu_int_to_enum(bytes)) != bytes) {
		cx2_warn(port->dev, "%s takes 256, 512, 1024, 2048 or 4096\n",
			 attr->attr.name);
		return -EINVAL;
	}

	devl_lock(priv_to_devlink(port->dev));
	err = cx2_port_choose_ib_mtu(port, ib_mtu_int_to_enum(bytes));
	devl_unlock(priv_to_devlink(port->dev));
	return err ?: count;
}

static struct port_attribute port_attributes[] = {
	{ __ATTR(mlx4_port1, 0644, type_show, type_store), 1 },
	{ __ATTR(mlx4_port2, 0644, type_show, type_store), 2 },
	{ __ATTR(mlx4_port1_mtu, 0644, mtu_show, mtu_store), 1 },
	{ __ATTR(mlx4_port2_mtu, 0644, mtu_show, mtu_store), 2 },
	{ __ATTR(mlx4_port1_sensed, 0444, sensed_show, NULL), 1 },
	{ __ATTR(mlx4_port2_sensed, 0444, sensed_show, NULL), 2 },
};

static struct attribute *attributes[] = {
	&port_attributes[0].attr.attr,
	&port_attributes[1].attr.attr,
	&port_attributes[2].attr.attr,
	&port_attributes[3].attr.attr,
	&port_attributes[4].attr.attr,
	&port_attributes[5].attr.attr,
	NULL
};

static umode_t if_port_exists(struct kobject *kobj, struct attribute *attr, int n)
{
	struct cx2_port *port = port_of(kobj_to_dev(kobj), attr);

	return port < cx2_ports_end(port->dev) ? attr->mode : 0;
}

static const struct attribute_group group = {
	.attrs = attributes,
	.is_visible = if_port_exists,
};

const struct attribute_group *cx2_sysfs_groups[] = { &group, NULL };
