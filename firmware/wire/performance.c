// SPDX-License-Identifier: GPL-2.0-only
/* The performance and congestion control agents. */
#include <string.h>

#include "agent.h"

#define DATA_SIZE		(MAD_SIZE - MAD_DATA)

#define CLASS_PORT_INFO		0x01
#define CPI_BASE_VERSION	BITS(0, 8)
#define CPI_CLASS_VERSION	BITS(8, 8)
#define CPI_CAPABILITIES	BITS(16, 16)
#define CPI_RESPONSE_TIME	BITS(59, 5)
#define CPI_EXTENDED_WIDTH	(1 << 9)

#define PORT_COUNTERS		0x12
#define PORT_COUNTERS_EXTENDED	0x1d
#define PC_PORT			BITS(8, 8)
#define PC_SELECT		BITS(16, 16)

#define CONGESTION_INFO		0x11
#define CA_CONGESTION_SETTING	0x16
#define CONGESTION_TABLE	0x17
#define CI_TABLE_CAP		BITS(16, 8)

struct counter {
	enum ib_counter source;
	unsigned int select_bit;
	unsigned int field;
};

static const struct counter basic[] = {
	{ IB_LINK_DOWNED,	 2, BITS(56, 8) },
	{ IB_RECEIVE_ERRORS,	 3, BITS(64, 16) },
	{ IB_RELAY_ERRORS,	 5, BITS(96, 16) },
	{ IB_TRANSMIT_DISCARDS,	 6, BITS(112, 16) },
	{ IB_VL15_DROPPED,	11, BITS(176, 16) },
	{ IB_TRANSMIT_DWORDS,	12, BITS(192, 32) },
	{ IB_RECEIVE_DWORDS,	13, BITS(224, 32) },
	{ IB_TRANSMIT_PACKETS,	14, BITS(256, 32) },
	{ IB_RECEIVE_PACKETS,	15, BITS(288, 32) },
	{}
};

static const struct counter extended[] = {
	{ IB_TRANSMIT_DWORDS,	 0, BITS(64, 64) },
	{ IB_RECEIVE_DWORDS,	 1, BITS(128, 64) },
	{ IB_TRANSMIT_PACKETS,	 2, BITS(192, 64) },
	{ IB_RECEIVE_PACKETS,	 3, BITS(256, 64) },
	{ IB_TRANSMIT_UNICAST,	 4, BITS(320, 64) },
	{ IB_RECEIVE_UNICAST,	 5, BITS(384, 64) },
	{ IB_TRANSMIT_MULTICAST, 6, BITS(448, 64) },
	{ IB_RECEIVE_MULTICAST,	 7, BITS(512, 64) },
	{}
};

static enum mad_status class_port_info(u8 *data, u8 version, u16 capabilities)
{
	memset(data, 0, DATA_SIZE);
	bits_set(data, CPI_BASE_VERSION, 1);
	bits_set(data, CPI_CLASS_VERSION, version);
	bits_set(data, CPI_CAPABILITIES, capabilities);
	bits_set(data, CPI_RESPONSE_TIME, 20);
	return MAD_OK;
}

/* Set clears the selected counters. Counters stop at their highest value. */
static enum mad_status port_counters(const struct mad_request *request,
				     const struct counter *counter)
{
	unsigned int number = bits_get(request->data, PC_PORT);
	u16 select = bits_get(request->data, PC_SELECT);
	struct ib_node *node = request->node;
	u64 *values;

	if (number > node->port_count)
		return MAD_BAD_VALUE;
	values = node->ports[number || node->forwarding ? number : request->port].counters;
	memset(request->data + 4, 0, DATA_SIZE - 4);
	for (; counter->field; counter++) {
		if (request->set && select & 1 << counter->select_bit)
			values[counter->source] = 0;
		bits_set_saturated(request->data, counter->field, values[counter->source]);
	}
	return MAD_OK;
}

enum mad_status performance_agent(const struct mad_request *request)
{
	bool wide = request->node->extended_counters;

	switch (request->attribute) {
	case CLASS_PORT_INFO:
		return class_port_info(request->data, 1, wide ? CPI_EXTENDED_WIDTH : 0);
	case PORT_COUNTERS:
		return port_counters(request, basic);
	case PORT_COUNTERS_EXTENDED:
		return wide ? port_counters(request, extended) : MAD_BAD_ATTRIBUTE;
	}
	return MAD_BAD_ATTRIBUTE;
}

/* An adapter's settings are kept and read back. The model never congests. */
enum mad_status congestion_agent(const struct mad_request *request)
{
	struct ib_port *port = &request->node->ports[request->port];

	if (request->node->forwarding)
		return MAD_BAD_ATTRIBUTE;
	switch (request->attribute) {
	case CLASS_PORT_INFO:
		return class_port_info(request->data, 2, 0);
	case CONGESTION_INFO:
		memset(request->data, 0, DATA_SIZE);
		bits_set(request->data, CI_TABLE_CAP, IB_CONGESTION_BLOCKS);
		return MAD_OK;
	case CA_CONGESTION_SETTING:
		return mad_table(request, port->congestion_setting, DATA_SIZE);
	case CONGESTION_TABLE:
		if (request->modifier >= IB_CONGESTION_BLOCKS)
			return MAD_BAD_VALUE;
		return mad_table(request, port->congestion_table[request->modifier], DATA_SIZE);
	}
	return MAD_BAD_ATTRIBUTE;
}
