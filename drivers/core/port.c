// SPDX-License-Identifier: GPL-2.0-only
/* A port's commands and events, whichever type it has. */
#include <linux/if_vlan.h>
#include <rdma/ib_smi.h>

#include <cx2/eth_port.h>
#include <cx2/hw/port.h>
#include <cx2/mad.h>

#include "cmd.h"
#include "port.h"

#define MOST_VLS	8

static const char *const type_names[] = {
	[CX2_PORT_NONE] = "none",
	[CX2_PORT_IB] = "ib",
	[CX2_PORT_ETH] = "eth",
	[CX2_PORT_AUTO] = "auto",
};

const char *cx2_port_type_name(enum cx2_port_type type)
{
	return type_names[type];
}

enum cx2_port_type cx2_port_type_parse(const char *text, size_t length)
{
	for (; length && isspace(*text); length--)
		text++;
	while (length && isspace(text[length - 1]))
		length--;

	for (int type = CX2_PORT_IB; type <= CX2_PORT_AUTO; type++)
		if (length == strlen(type_names[type]) &&
		    !strncasecmp(text, type_names[type], length))
			return type;
	return CX2_PORT_NONE;
}

static int read_port_info(struct cx2_port *port, struct ib_port_info *info)
{
	union {
		struct ib_port_info info;
		u8 data[CX2_SMP_DATA_SIZE];
	} answer;
	int err;

	err = cx2_smp_get(port->dev, port->num, IB_SMP_ATTR_PORT_INFO, port->num,
			  &answer);
	if (!err)
		*info = answer.info;
	return err;
}

/* SET_PORT always replaces the capability mask, so learn it first. */
void cx2_port_read_defaults(struct cx2_port *port)
{
	struct ib_port_info info;

	if (port->caps.types & CX2_PORT_IB && !read_port_info(port, &info))
		port->ib_default_caps = be32_to_cpu(info.cap_mask);
}

int cx2_port_has_link(struct cx2_port *port)
{
	struct cx2_eth_link link;
	struct ib_port_info info;

	if (port->type == CX2_PORT_ETH)
		return cx2_eth_port_query(port->dev, port->num, &link) ?: link.up;

	return read_port_info(port, &info) ?:
	       info.portphysstate_linkdown >> 4 == IB_PORT_PHYS_STATE_LINK_UP;
}

static int set_ib_port(struct cx2_port *port, struct cx2_ib_port *settings,
		       u32 mask, bool quiet)
{
	cx2_set(settings, CX2_IB_PORT_CAPS, mask);
	return cx2_cmd(port->dev, SET_PORT, .modifier = port->num,
		       CX2_IN(*settings), .quiet = quiet);
}

int cx2_port_set_ib_caps(struct cx2_port *port, u32 mask)
{
	struct cx2_ib_port settings = {};

	return set_ib_port(port, &settings, mask, false);
}

int cx2_port_clear_qkey_violations(struct cx2_port *port, u32 mask)
{
	struct cx2_ib_port settings = {};

	cx2_set(&settings, CX2_IB_PORT_CLEAR_QKEY_VIOLATIONS, 1);
	return set_ib_port(port, &settings, mask, false);
}

/* The lanes share the port's buffer, and only trying shows how many fit. */
static int program_ib(struct cx2_port *port)
{
	struct cx2_ib_port settings = {};
	int err = -ENOMEM;

	cx2_set(&settings, CX2_IB_PORT_SET_MTU, 1);
	cx2_set(&settings, CX2_IB_PORT_MTU, port->ib_mtu);
	cx2_set(&settings, CX2_IB_PORT_SET_VLS, 1);
	for (int vls = MOST_VLS; vls && err == -ENOMEM; vls /= 2) {
		cx2_set(&settings, CX2_IB_PORT_VLS, vls);
		err = set_ib_port(port, &settings, port->ib_default_caps, true);
	}

	return err;
}

/* No command names a port's type: it follows from the last kind of SET_PORT. */
int cx2_port_program(struct cx2_port *port)
{
	struct cx2_eth_flow_control pause = { .rx_pause = true, .tx_pause = true };

	if (port->type == CX2_PORT_IB)
		return program_ib(port);

	return cx2_eth_port_configure(port->dev, port->num,
				      VLAN_ETH_FRAME_LEN + VLAN_HLEN + ETH_FCS_LEN,
				      &pause);
}

int cx2_port_open(struct cx2_port *port)
{
	int err;

	/* The link's event can overtake the command's. */
	WRITE_ONCE(port->open, true);
	err = cx2_cmd(port->dev, INIT_PORT, .modifier = port->num);
	if (err)
		WRITE_ONCE(port->open, false);
	return err;
}

void cx2_port_close(struct cx2_port *port)
{
	if (!port->open)
		return;

	WRITE_ONCE(port->open, false);
	cx2_cmd(port->dev, CLOSE_PORT, .modifier = port->num);
	cx2_sense_link_lost(port);
}

void cx2_port_came_up(struct cx2_port *port)
{
	WRITE_ONCE(port->active, READ_ONCE(port->open));
	atomic_notifier_call_chain(&port->dev->notices, CX2_NOTICE_PORT_UP, port);
}

void cx2_port_went_down(struct cx2_port *port)
{
	cx2_sense_link_lost(port);
	atomic_notifier_call_chain(&port->dev->notices, CX2_NOTICE_PORT_DOWN, port);
}
