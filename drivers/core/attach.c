// SPDX-License-Identifier: GPL-2.0-only
/* Hands the ports to the front ends, and moves them from one to the other. */
#include "port.h"

static void remove_ib(struct cx2_dev *dev)
{
	if (dev->ib)
		dev->front_ends->ib_remove(dev);
}

static bool has_live_netdev(const struct cx2_port *port)
{
	return port->netdev && !port->suspended;
}

static void suspend_netdev(struct cx2_port *port)
{
	if (has_live_netdev(port)) {
		port->dev->front_ends->eth_suspend(port);
		port->suspended = true;
	}
}

static void remove_netdev(struct cx2_port *port)
{
	if (port->netdev)
		port->dev->front_ends->eth_remove(port);
	port->suspended = false;
}

static int attach_port(struct cx2_port *port)
{
	const struct cx2_front_ends *front_ends = port->dev->front_ends;
	int err = 0;

	if (port->type == CX2_PORT_IB) {
		remove_netdev(port);
	} else if (!port->netdev) {
		err = front_ends->eth_add(port);
	} else if (port->suspended) {
		err = front_ends->eth_resume(port);
		port->suspended = err;
	}

	return err;
}

static int attach(struct cx2_dev *dev)
{
	struct cx2_port *port;
	int err = 0;

	for (port = dev->ports; port < cx2_ports_end(dev) && !err; port++)
		err = attach_port(port);
	if (!err)
		err = dev->front_ends->ib_add(dev);

	/* The RDMA core carries on even if a port's QP0 could not be started. */
	for (port = dev->ports; port < cx2_ports_end(dev) && !err; port++)
		if (port->type == CX2_PORT_IB && !port->open)
			err = -EIO;

	if (err)
		remove_ib(dev);
	return err;
}

void cx2_front_ends_down(struct cx2_dev *dev)
{
	remove_ib(dev);
	for (struct cx2_port *port = dev->ports; port < cx2_ports_end(dev); port++)
		suspend_netdev(port);
}

void cx2_netdevs_remove(struct cx2_dev *dev)
{
	for (struct cx2_port *port = dev->ports; port < cx2_ports_end(dev); port++)
		remove_netdev(port);
}

struct cx2_port_plan cx2_ports_present(const struct cx2_dev *dev)
{
	struct cx2_port_plan plan = {};

	for (int i = 0; i < dev->caps.ports; i++) {
		plan.type[i] = dev->ports[i].type;
		plan.ib_mtu[i] = dev->ports[i].ib_mtu;
	}

	return plan;
}

/*
 * Firmware may refuse the unlisted pair only as a port opens, which for
 * Ethernet is whenever the user says. Find out while the change can be undone.
 */
static int try_unlisted(struct cx2_dev *dev)
{
	struct cx2_port *eth = cx2_port(dev, 1), *ib = cx2_port(dev, 2);
	int err = cx2_port_open(ib);

	if (!err && !has_live_netdev(eth)) {
		err = cx2_port_open(eth);
		cx2_port_close(eth);
	}
	cx2_port_close(ib);
	return err;
}

/*
 * Tell the chip, leaving alone a running netdev whose port stays Ethernet. One
 * that must go is only suspended, so that a refusal costs it no setting.
 */
static int program(struct cx2_dev *dev, const struct cx2_port_plan *plan)
{
	int i, err = 0;

	for (i = 0; i < dev->caps.ports; i++) {
		struct cx2_port *port = &dev->ports[i];

		/* A netdev that is down can be suspended for the trial at no cost. */
		if (port->type != plan->type[i] ||
		    (cx2_plan_is_unlisted(plan) && !READ_ONCE(port->open)))
			suspend_netdev(port);
		WRITE_ONCE(port->type, plan->type[i]);
		WRITE_ONCE(port->ib_mtu, plan->ib_mtu[i]);
	}

	for (i = 0; i < dev->caps.ports && !err; i++)
		if (!has_live_netdev(&dev->ports[i]))
			err = cx2_port_program(&dev->ports[i]);
	if (!err && cx2_plan_is_unlisted(plan))
		err = try_unlisted(dev);
	return err;
}

int cx2_ports_attach(struct cx2_dev *dev)
{
	struct cx2_port_plan plan = cx2_ports_present(dev);
	int err = program(dev, &plan) ?: attach(dev);

	if (err)
		cx2_front_ends_down(dev);
	return err;
}

static bool any_port_open(struct cx2_dev *dev)
{
	return READ_ONCE(dev->ports[0].open) || READ_ONCE(dev->ports[1].open);
}

static int switch_to(struct cx2_dev *dev, const struct cx2_port_plan *plan)
{
	int err = program(dev, plan) ?: attach(dev);

	if (!err || !any_port_open(dev) || cx2_failed(dev))
		return err;

	/* Proven drivers change a type only with both ports closed. */
	cx2_info(dev, "the change failed with a port open: closing both ports\n");
	cx2_front_ends_down(dev);
	return cx2_ports_attach(dev);
}

int cx2_ports_apply(struct cx2_dev *dev, const struct cx2_port_plan *plan)
{
	struct cx2_port_plan old = cx2_ports_present(dev);
	int err;

	if (!memcmp(old.type, plan->type, sizeof(old.type)) &&
	    !memcmp(old.ib_mtu, plan->ib_mtu, sizeof(old.ib_mtu)))
		return 0;

	/* A registered RDMA device cannot change what its ports are. */
	remove_ib(dev);
	err = switch_to(dev, plan);
	if (err && switch_to(dev, &old))
		cx2_fail(dev, "its ports could not be put back as they were");
	return err;
}
