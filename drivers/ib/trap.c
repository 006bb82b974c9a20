// SPDX-License-Identifier: GPL-2.0-only
/* Firmware hands its traps to the host, which sends them to the manager. */
#include "device.h"

static void trap_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	rdma_destroy_ah(wc->send_buf->ah, 0);
	ib_free_send_mad(wc->send_buf);
}

static struct ib_ah *address_of_sm(struct cx2_ib_port *port, struct ib_pd *pd)
{
	struct rdma_ah_attr attr = { .type = RDMA_AH_ATTR_TYPE_IB };

	if (!port->tables.sm_lid)
		return ERR_PTR(-ENETUNREACH);

	rdma_ah_set_port_num(&attr, port->num);
	rdma_ah_set_dlid(&attr, port->tables.sm_lid);
	rdma_ah_set_sl(&attr, port->tables.sm_sl);
	return rdma_create_ah(pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

/* Firmware repeats a trap until it is repressed, so one may be dropped. */
void cx2_ib_forward_trap(struct cx2_ib_port *port, const struct ib_mad *trap)
{
	u32 qpn = trap->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ? 0 : 1;
	struct ib_mad_send_buf *buf;
	struct ib_mad_agent *agent;
	struct ib_ah *ah;

	mutex_lock(&port->lock);
	agent = port->trap_agents[qpn];
	if (!agent)
		goto unlock;

	ah = address_of_sm(port, agent->qp->pd);
	if (IS_ERR(ah))
		goto unlock;

	buf = ib_create_send_mad(agent, qpn, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA,
				 GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		goto destroy_ah;

	memcpy(buf->mad, trap, sizeof(*trap));
	buf->ah = ah;
	if (!ib_post_send_mad(buf, NULL))
		goto unlock;

	ib_free_send_mad(buf);
destroy_ah:
	rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
unlock:
	mutex_unlock(&port->lock);
}

static struct ib_mad_agent *swap_agent(struct cx2_ib_port *port, u32 qpn,
				       struct ib_mad_agent *agent)
{
	guard(mutex)(&port->lock);
	swap(port->trap_agents[qpn], agent);
	return agent;
}

int cx2_ib_traps_start(struct cx2_ib_port *port)
{
	struct ib_mad_agent *agent;
	u32 qpn;

	for (qpn = 0; qpn < ARRAY_SIZE(port->trap_agents); qpn++) {
		agent = ib_register_mad_agent(&port->dev->ibdev, port->num,
					      qpn ? IB_QPT_GSI : IB_QPT_SMI,
					      NULL, 0, trap_sent, NULL, NULL, 0);
		if (IS_ERR(agent))
			return PTR_ERR(agent);
		swap_agent(port, qpn, agent);
	}
	return 0;
}

/* Also undoes a start that failed half way. */
void cx2_ib_traps_stop(struct cx2_ib_port *port)
{
	struct ib_mad_agent *agent;
	u32 qpn;

	for (qpn = 0; qpn < ARRAY_SIZE(port->trap_agents); qpn++) {
		agent = swap_agent(port, qpn, NULL);
		if (agent)
			ib_unregister_mad_agent(agent);
	}
}
