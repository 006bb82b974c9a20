// SPDX-License-Identifier: GPL-2.0-only
/* The subnet management agent. */
#include <string.h>

#include "agent.h"

#define MELLANOX_OUI		0x0002c9
#define PKEYS_A_BLOCK		32
#define GUIDS_A_BLOCK		8
#define MLIDS_A_BLOCK		32

enum attribute {
	NODE_DESCRIPTION	= 0x10,
	NODE_INFO		= 0x11,
	SWITCH_INFO		= 0x12,
	GUID_INFO		= 0x14,
	PKEY_TABLE		= 0x16,
	SL_TO_VL		= 0x17,
	VL_ARBITRATION		= 0x18,
	UNICAST_TABLE		= 0x19,
	MULTICAST_TABLE		= 0x1b,
};

#define NI_VERSIONS		BITS(0, 16)
#define NI_TYPE			BITS(16, 8)
#define NI_PORTS		BITS(24, 8)
#define NI_SYSTEM_GUID		BITS(32, 64)
#define NI_NODE_GUID		BITS(96, 64)
#define NI_PORT_GUID		BITS(160, 64)
#define NI_PARTITION_CAP	BITS(224, 16)
#define NI_DEVICE		BITS(240, 16)
#define NI_REVISION		BITS(256, 32)
#define NI_LOCAL_PORT		BITS(288, 8)
#define NI_VENDOR		BITS(296, 24)

#define SI_DEFAULT_PORTS	BITS(64, 24)
#define SI_LIFETIME		BITS(88, 5)

/* The port that has the LID and the keys. */
static struct ib_port *end_port(const struct mad_request *request)
{
	return &request->node->ports[request->node->forwarding ? 0 : request->port];
}

/* A switch takes the port from the modifier; an adapter means the port of arrival. */
static struct ib_port *chosen_port(const struct mad_request *request, unsigned int number)
{
	if (!request->node->forwarding)
		return end_port(request);
	return number <= request->node->port_count ? &request->node->ports[number] : NULL;
}

static enum mad_status node_info(const struct mad_request *request)
{
	const struct ib_port *port = end_port(request);
	const struct ib_node *node = request->node;
	u8 *data = request->data;

	memset(data, 0, SMP_DATA_SIZE);
	bits_set(data, NI_VERSIONS, 0x0101);
	bits_set(data, NI_TYPE, node->forwarding ? 2 : 1);
	bits_set(data, NI_PORTS, node->port_count);
	bits_set(data, NI_SYSTEM_GUID, node->guid + 3);
	bits_set(data, NI_NODE_GUID, node->guid);
	bits_set(data, NI_PORT_GUID, bits_get(port->guids[0], BITS(0, 64)));
	bits_set(data, NI_PARTITION_CAP, port->pkey_count);
	bits_set(data, NI_DEVICE, node->device_id);
	bits_set(data, NI_REVISION, node->revision);
	bits_set(data, NI_LOCAL_PORT, request->port);
	bits_set(data, NI_VENDOR, MELLANOX_OUI);
	return MAD_OK;
}

static enum mad_status switch_info(const struct mad_request *request)
{
	u8 *info = request->node->forwarding->info;

	if (request->set) {
		if (bits_get(request->data, SI_LINEAR_TOP) >= IB_UNICAST_CAP)
			return MAD_BAD_VALUE;
		bits_copy(info, request->data, SI_LINEAR_TOP);
		bits_copy(info, request->data, SI_DEFAULT_PORTS);
		bits_copy(info, request->data, SI_LIFETIME);
		if (bits_get(request->data, SI_PORT_STATE_CHANGE))
			bits_set(info, SI_PORT_STATE_CHANGE, 0);
	}
	memcpy(request->data, info, SMP_DATA_SIZE);
	return MAD_OK;
}

static bool port_info_valid(const u8 *info, const u8 *wanted)
{
	u8 state = bits_get(wanted, PI_STATE);

	if (state > IB_PORT_DOWN &&
	    (state == IB_PORT_INIT || state != bits_get(info, PI_STATE) + 1))
		return false;
	return state <= IB_PORT_ACTIVE && bits_get(wanted, PI_PHYSICAL) <= IB_DISABLED &&
	       bits_get(wanted, PI_NEIGHBOUR_MTU) <= bits_get(info, PI_MTU_CAP) &&
	       bits_get(wanted, PI_OPERATIONAL_VLS) <= bits_get(info, PI_VL_CAP);
}

/* Zero leaves the choice alone, and all ones chooses all that is supported. */
static void set_enabled(u8 *info, const u8 *wanted, unsigned int enabled, unsigned int supported)
{
	u8 value = bits_get(wanted, enabled) & bits_get(info, supported);

	if (value)
		bits_set(info, enabled, value);
}

static void set_port_fields(u8 *info, const u8 *wanted, bool addressable)
{
	static const unsigned int address[] = {
		PI_MKEY, PI_GID_PREFIX, PI_LID, PI_SM_LID, PI_MKEY_LEASE, PI_MKEY_PROTECT, PI_LMC,
		PI_SM_SL, PI_SUBNET_TIMEOUT, PI_MKEY_VIOLATIONS, PI_PKEY_VIOLATIONS,
		PI_QKEY_VIOLATIONS, 0
	};
	static const unsigned int link[] = {
		PI_VL_HIGH_LIMIT, PI_STALL_AND_LIFETIME, PI_ENFORCEMENT, PI_ERROR_THRESHOLDS, 0
	};
	static const unsigned int unless_zero[] = {
		PI_DOWN_DEFAULT, PI_NEIGHBOUR_MTU, PI_OPERATIONAL_VLS, 0
	};
	const unsigned int *field;

	for (field = address; addressable && *field; field++)
		bits_copy(info, wanted, *field);
	for (field = link; *field; field++)
		bits_copy(info, wanted, *field);
	for (field = unless_zero; *field; field++)
		if (bits_get(wanted, *field))
			bits_copy(info, wanted, *field);
	set_enabled(info, wanted, PI_WIDTH_ENABLED, PI_WIDTH_SUPPORTED);
	set_enabled(info, wanted, PI_SPEED_ENABLED, PI_SPEED_SUPPORTED);
}

static void set_port_state(struct ib_node *node, unsigned int number, const u8 *wanted)
{
	u8 physical = bits_get(wanted, PI_PHYSICAL), state = bits_get(wanted, PI_STATE);
	u8 *info = node->ports[number].info;

	if (physical)
		bits_set(info, PI_PHYSICAL, physical == IB_DISABLED ? IB_DISABLED : IB_POLLING);
	if (physical || state == IB_PORT_DOWN)
		node->retrain(node, number);
	else if (state)
		bits_set(info, PI_STATE, state);
}

static enum mad_status port_info(const struct mad_request *request)
{
	unsigned int number = request->modifier & 0xff;
	struct ib_node *node = request->node;
	enum mad_status status = MAD_OK;
	bool reregister = false;
	u8 *info;

	if (!number && !node->forwarding)
		number = request->port;
	if (number > node->port_count)
		return MAD_BAD_VALUE;
	info = node->ports[number].info;
	if (request->set && number && !port_info_valid(info, request->data)) {
		status = MAD_BAD_VALUE;
	} else if (request->set) {
		reregister = bits_get(request->data, PI_REREGISTER);
		set_port_fields(info, request->data, !node->forwarding || !number);
		if (number)
			set_port_state(node, number, request->data);
	}
	memcpy(request->data, info, SMP_DATA_SIZE);
	bits_set(request->data, PI_LOCAL_PORT, request->port);
	bits_set(request->data, PI_REREGISTER, reregister);
	return status;
}

static enum mad_status guid_info(const struct mad_request *request)
{
	struct ib_port *port = end_port(request);

	if ((u64)request->modifier * GUIDS_A_BLOCK >= bits_get(port->info, PI_GUID_CAP))
		return MAD_BAD_VALUE;
	/* The first GUID is the maker's. */
	if (!request->modifier)
		memcpy(request->data, port->guids[0], sizeof(port->guids[0]));
	return mad_table(request, port->guids + request->modifier * GUIDS_A_BLOCK, SMP_DATA_SIZE);
}

static enum mad_status pkey_table(const struct mad_request *request)
{
	struct ib_port *port = chosen_port(request, request->modifier >> 16);
	unsigned int first = (request->modifier & 0xffff) * PKEYS_A_BLOCK;

	if (!port || first >= port->pkey_count)
		return MAD_BAD_VALUE;
	return mad_table(request, port->pkeys + first, SMP_DATA_SIZE);
}

static enum mad_status sl_to_vl(const struct mad_request *request)
{
	unsigned int input = request->node->forwarding ? request->modifier >> 8 & 0xff : 0;
	struct ib_port *port = chosen_port(request, request->modifier & 0xff);

	if (!port || input > request->node->port_count)
		return MAD_BAD_VALUE;
	return mad_table(request, port->sl_to_vl[input], sizeof(port->sl_to_vl[0]));
}

static enum mad_status vl_arbitration(const struct mad_request *request)
{
	struct ib_port *port = chosen_port(request, request->modifier & 0xffff);
	unsigned int block = request->modifier >> 16;

	/* Blocks 2 and 4 hold entries beyond the 32nd. */
	if (!port || (block != 1 && block != 3))
		return MAD_BAD_VALUE;
	return mad_table(request, port->arbitration[block / 2], SMP_DATA_SIZE);
}

static enum mad_status unicast_table(const struct mad_request *request)
{
	u64 first = (u64)request->modifier * SMP_DATA_SIZE;

	if (first >= IB_UNICAST_CAP)
		return MAD_BAD_VALUE;
	return mad_table(request, request->node->forwarding->unicast + first, SMP_DATA_SIZE);
}

static enum mad_status multicast_table(const struct mad_request *request)
{
	unsigned int first = (request->modifier & 0x1ff) * MLIDS_A_BLOCK;
	unsigned int position = request->modifier >> 28;
	struct ib_node *node = request->node;

	if (first >= IB_MULTICAST_CAP || position > node->port_count / 16)
		return MAD_BAD_VALUE;
	return mad_table(request, node->forwarding->multicast[position] + first, SMP_DATA_SIZE);
}

enum mad_status subnet_agent(const struct mad_request *request)
{
	struct ib_node *node = request->node;

	switch (request->attribute) {
	case NODE_DESCRIPTION:
		return request->set ? MAD_BAD_ATTRIBUTE :
		       mad_table(request, node->description, SMP_DATA_SIZE);
	case NODE_INFO:
		return request->set ? MAD_BAD_ATTRIBUTE : node_info(request);
	case GUID_INFO:
		return guid_info(request);
	case SMP_PORT_INFO:
		return port_info(request);
	case PKEY_TABLE:
		return pkey_table(request);
	case SL_TO_VL:
		return sl_to_vl(request);
	case VL_ARBITRATION:
		return vl_arbitration(request);
	case SWITCH_INFO:
		return node->forwarding ? switch_info(request) : MAD_BAD_ATTRIBUTE;
	case UNICAST_TABLE:
		return node->forwarding ? unicast_table(request) : MAD_BAD_ATTRIBUTE;
	case MULTICAST_TABLE:
		return node->forwarding ? multicast_table(request) : MAD_BAD_ATTRIBUTE;
	}
	/* Vendor attributes too: there is no log of this chip answering one. */
	memset(request->data, 0, SMP_DATA_SIZE);
	return MAD_BAD_ATTRIBUTE;
}
