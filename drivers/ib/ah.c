// SPDX-License-Identifier: GPL-2.0-only
/* Address handles for the kernel's datagrams. libmlx4 builds its own. */
#include <linux/bitfield.h>
#include <linux/if_vlan.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "ah.h"
#include "context.h"

#define RATE_CODES	16

/* Steps down from @rate to a code in firmware's mask @supported. */
u8 cx2_ib_rate_to_hw(u16 supported, u8 rate)
{
	unsigned int code = min(rate + CX2_RATE_BIAS, RATE_CODES - 1);

	if (rate == IB_RATE_PORT_CURRENT)
		return 0;

	while (code > IB_RATE_2_5_GBPS + CX2_RATE_BIAS && !(supported & BIT(code)))
		code--;
	return code;
}

static void set_grh(struct cx2_wqe_datagram *address, const struct ib_global_route *grh)
{
	address->source |= CX2_AV_HAS_GRH;
	address->gid_index = grh->sgid_index;
	address->hop_limit = grh->hop_limit;
	address->class_flow |= be32_encode_bits(grh->traffic_class, CX2_AV_TRAFFIC_CLASS) |
			       be32_encode_bits(grh->flow_label, CX2_AV_FLOW_LABEL);
	memcpy(address->dgid, &grh->dgid, sizeof(address->dgid));
}

static int set_ethernet(struct cx2_ib_ah *ah, const struct rdma_ah_attr *attr)
{
	struct cx2_wqe_datagram *address = &ah->address;
	u8 prio = attr->sl & FIELD_MAX(CX2_AV_ETH_PRIO);
	u16 vid;
	int err;

	if (!(attr->ah_flags & IB_AH_GRH))
		return -EINVAL;
	err = rdma_read_gid_l2_fields(attr->grh.sgid_attr, &vid, ah->smac);
	if (err)
		return err;

	memcpy(address->dmac, attr->roce.dmac, ETH_ALEN);
	address->class_flow |= be32_encode_bits(prio, CX2_AV_ETH_PRIO);
	if (vid < VLAN_N_VID) {
		address->port_pd |= cpu_to_be32(CX2_AV_HAS_VLAN);
		address->vlan_tci = cpu_to_be16(prio << VLAN_PRIO_SHIFT | vid);
	}
	/* The chip tells multicast by the LID, even on Ethernet. */
	if (rdma_is_multicast_addr((struct in6_addr *)address->dgid))
		address->dlid = IB_MULTICAST_LID_BASE;
	return 0;
}

static int cx2_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			    struct ib_udata *udata)
{
	struct cx2_wqe_datagram *address = &to_cx2_ah(ibah)->address;
	const struct rdma_ah_attr *attr = init->ah_attr;

	address->port_pd = be32_encode_bits(attr->port_num, CX2_AV_PORT) |
			   be32_encode_bits(cx2_ib_pdn(ibah->pd), CX2_AV_PD);
	address->rate = cx2_ib_rate_to_hw(cx2_ib_core(ibah->device)->caps.static_rates,
					  attr->static_rate);
	if (attr->ah_flags & IB_AH_GRH)
		set_grh(address, &attr->grh);
	if (attr->type == RDMA_AH_ATTR_TYPE_ROCE)
		return set_ethernet(to_cx2_ah(ibah), attr);

	address->source |= rdma_ah_get_path_bits(attr) & CX2_AV_PATH_BITS;
	address->dlid = cpu_to_be16(rdma_ah_get_dlid(attr));
	address->class_flow |= be32_encode_bits(attr->sl, CX2_AV_SL);
	return 0;
}

static int cx2_ib_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	const struct cx2_wqe_datagram *address = &to_cx2_ah(ibah)->address;

	*attr = (struct rdma_ah_attr){
		.type = ibah->type,
		.port_num = be32_get_bits(address->port_pd, CX2_AV_PORT),
		.static_rate = cx2_ib_rate_from_hw(address->rate),
	};

	if (ibah->type == RDMA_AH_ATTR_TYPE_ROCE) {
		attr->sl = be32_get_bits(address->class_flow, CX2_AV_ETH_PRIO);
		memcpy(attr->roce.dmac, address->dmac, ETH_ALEN);
	} else {
		attr->sl = be32_get_bits(address->class_flow, CX2_AV_SL);
		attr->ib.dlid = be16_to_cpu(address->dlid);
		attr->ib.src_path_bits = address->source & CX2_AV_PATH_BITS;
	}

	if (address->source & CX2_AV_HAS_GRH)
		rdma_ah_set_grh(attr, (union ib_gid *)address->dgid,
				be32_get_bits(address->class_flow, CX2_AV_FLOW_LABEL),
				address->gid_index, address->hop_limit,
				be32_get_bits(address->class_flow, CX2_AV_TRAFFIC_CLASS));
	return 0;
}

/* Each WQE gets a copy of the address, so the chip never holds on to one. */
static int cx2_ib_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}

const struct ib_device_ops cx2_ib_ah_ops = {
	.create_ah = cx2_ib_create_ah,
	.destroy_ah = cx2_ib_destroy_ah,
	.query_ah = cx2_ib_query_ah,

	INIT_RDMA_OBJ_SIZE(ib_ah, cx2_ib_ah, ibah),
};
