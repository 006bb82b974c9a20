/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The management agents of an InfiniBand node: subnet, performance and
 * congestion control. Cards and switches share them.
 */
#ifndef WIRE_AGENT_H
#define WIRE_AGENT_H

#include "packet.h"

#define MAD_SIZE		256
#define MAD_BASE_VERSION	BITS(0, 8)
#define MAD_CLASS		BITS(8, 8)
#define MAD_CLASS_VERSION	BITS(16, 8)
#define MAD_METHOD		BITS(24, 8)
#define MAD_RETURNING		BITS(32, 1)
#define MAD_STATUS		BITS(33, 15)
#define MAD_HOP_POINTER		BITS(48, 8)
#define MAD_HOP_COUNT		BITS(56, 8)
#define MAD_TID			BITS(64, 64)
#define MAD_ATTRIBUTE		BITS(128, 16)
#define MAD_MODIFIER		BITS(160, 32)
#define MAD_KEY			BITS(192, 64)
#define MAD_DR_SLID		BITS(256, 16)
#define MAD_DR_DLID		BITS(272, 16)
#define MAD_DATA		64
#define MAD_INITIAL_PATH	128
#define MAD_RETURN_PATH		192
#define SMP_DATA_SIZE		64

enum mad_class {
	MAD_SUBNET		= 0x01,
	MAD_PERFORMANCE		= 0x04,
	MAD_CONGESTION		= 0x21,
	MAD_SUBNET_DIRECTED	= 0x81,
};

enum mad_method {
	MAD_GET			= 0x01,
	MAD_SET			= 0x02,
	MAD_TRAP		= 0x05,
	MAD_TRAP_REPRESS	= 0x07,
	MAD_GET_RESPONSE	= 0x81,
};

enum mad_status {
	MAD_OK			= 0x00,
	MAD_BAD_VERSION		= 0x04,
	MAD_BAD_METHOD		= 0x08,
	MAD_BAD_ATTRIBUTE	= 0x0c,
	MAD_BAD_VALUE		= 0x1c,
};

#define SMP_PORT_INFO		0x15

/* PortInfo */
#define PI_MKEY			BITS(0, 64)
#define PI_GID_PREFIX		BITS(64, 64)
#define PI_LID			BITS(128, 16)
#define PI_SM_LID		BITS(144, 16)
#define PI_CAPABILITIES		BITS(160, 32)
#define PI_MKEY_LEASE		BITS(208, 16)
#define PI_LOCAL_PORT		BITS(224, 8)
#define PI_WIDTH_ENABLED	BITS(232, 8)
#define PI_WIDTH_SUPPORTED	BITS(240, 8)
#define PI_WIDTH_ACTIVE		BITS(248, 8)
#define PI_SPEED_SUPPORTED	BITS(256, 4)
#define PI_STATE		BITS(260, 4)
#define PI_PHYSICAL		BITS(264, 4)
#define PI_DOWN_DEFAULT		BITS(268, 4)
#define PI_MKEY_PROTECT		BITS(272, 2)
#define PI_LMC			BITS(277, 3)
#define PI_SPEED_ACTIVE		BITS(280, 4)
#define PI_SPEED_ENABLED	BITS(284, 4)
#define PI_NEIGHBOUR_MTU	BITS(288, 4)
#define PI_SM_SL		BITS(292, 4)
#define PI_VL_CAP		BITS(296, 4)
#define PI_VL_HIGH_LIMIT	BITS(304, 8)
#define PI_ARBITRATION_HIGH_CAP	BITS(312, 8)
#define PI_ARBITRATION_LOW_CAP	BITS(320, 8)
#define PI_MTU_CAP		BITS(332, 4)
#define PI_STALL_AND_LIFETIME	BITS(336, 8)
#define PI_OPERATIONAL_VLS	BITS(344, 4)
#define PI_ENFORCEMENT		BITS(348, 4)
#define PI_MKEY_VIOLATIONS	BITS(352, 16)
#define PI_PKEY_VIOLATIONS	BITS(368, 16)
#define PI_QKEY_VIOLATIONS	BITS(384, 16)
#define PI_GUID_CAP		BITS(400, 8)
#define PI_REREGISTER		BITS(408, 1)
#define PI_SUBNET_TIMEOUT	BITS(411, 5)
#define PI_RESPONSE_TIME	BITS(419, 5)
#define PI_ERROR_THRESHOLDS	BITS(424, 8)

enum ib_port_state { IB_PORT_DOWN = 1, IB_PORT_INIT, IB_PORT_ARMED, IB_PORT_ACTIVE };
enum ib_physical_state { IB_POLLING = 2, IB_DISABLED, IB_LINK_UP = 5 };

enum ib_counter {
	IB_LINK_DOWNED,
	IB_RECEIVE_ERRORS,
	IB_RELAY_ERRORS,
	IB_TRANSMIT_DISCARDS,
	IB_VL15_DROPPED,
	IB_TRANSMIT_DWORDS,
	IB_RECEIVE_DWORDS,
	IB_TRANSMIT_PACKETS,
	IB_RECEIVE_PACKETS,
	IB_TRANSMIT_UNICAST,
	IB_RECEIVE_UNICAST,
	IB_TRANSMIT_MULTICAST,
	IB_RECEIVE_MULTICAST,
	IB_COUNTERS
};

#define IB_MAX_PORTS		64
#define IB_PKEYS		128
#define IB_GUIDS		128
#define IB_CONGESTION_BLOCKS	2

struct ib_port {
	u8 info[SMP_DATA_SIZE];
	u8 guids[IB_GUIDS][8];
	u8 pkeys[IB_PKEYS][2];
	u8 sl_to_vl[IB_MAX_PORTS + 1][8];	/* by input port; a card uses the first */
	u8 arbitration[2][SMP_DATA_SIZE];	/* low, then high priority */
	u8 congestion_setting[MAD_SIZE - MAD_DATA];
	u8 congestion_table[IB_CONGESTION_BLOCKS][MAD_SIZE - MAD_DATA];
	unsigned int pkey_count;
	u64 counters[IB_COUNTERS];
};

#define IB_UNICAST_CAP		0xc000
#define IB_MULTICAST_CAP	1024

/* SwitchInfo */
#define SI_LINEAR_TOP		BITS(48, 16)
#define SI_PORT_STATE_CHANGE	BITS(93, 1)

struct ib_forwarding {
	u8 info[SMP_DATA_SIZE];
	u8 unicast[IB_UNICAST_CAP];
	u8 multicast[IB_MAX_PORTS / 16 + 1][IB_MULTICAST_CAP][2];
};

struct ib_node {
	u64 guid;
	u16 device_id;
	u32 revision;
	char description[SMP_DATA_SIZE];
	u8 speed, width;		/* the best that a port can do */
	bool extended_counters;
	unsigned int port_count;
	struct ib_port *ports;		/* port_count + 1; port 0 is a switch's own */
	struct ib_forwarding *forwarding;	/* NULL in an adapter */
	u64 trap_tid;			/* of the latest trap */
	bool trap_pending;		/* until it is repressed */

	/* A manager has taken the link down; it may train again unless it is disabled. */
	void (*retrain)(struct ib_node *node, unsigned int port);
	void (*trap)(struct ib_node *node, unsigned int port, const u8 *mad);
};

/* The caller fills in @node's identity, storage and callbacks first. */
void ib_node_init(struct ib_node *node);
void ib_port_link_up(struct ib_node *node, unsigned int port, u8 speed, u8 width);
void ib_port_link_down(struct ib_node *node, unsigned int port);
void ib_port_set_capabilities(struct ib_node *node, unsigned int port, u32 capabilities);
void ib_adapter_describe(struct ib_node *node, const u8 *description);
void ib_switch_report_links(struct ib_node *node);
/* The best speed and width that a manager has left enabled. */
u8 ib_port_speed(const struct ib_port *port);
u8 ib_port_width(const struct ib_port *port);
bool ib_port_has_lid(const struct ib_port *port, u16 lid);
/* IB_SMP_VL means that the packet is to be dropped. */
u8 ib_port_vl(const struct ib_port *port, unsigned int input, u8 sl);
void ib_port_count(struct ib_port *port, bool received, const u8 *packet, size_t len);
void ib_port_violation(struct ib_port *port, unsigned int counter);

/* Turns @mad, which came in by @port, into its response. False if there is none. */
bool ib_agent_process(struct ib_node *node, unsigned int port, u8 *mad, bool check_mkey);
/* The same for a whole packet. Returns the length of what it wrote to @out, or 0. */
size_t ib_agent_answer(struct ib_node *node, unsigned int port, const struct ib_packet *request,
		       u8 *out);
/* Wraps @mad in a packet between two management QPs. */
size_t ib_mad_packet(const u8 *mad, u16 dlid, u16 slid, u8 *out);

/* Between the agents' own files. */
struct mad_request {
	struct ib_node *node;
	unsigned int port;
	bool set;
	u16 attribute;
	u32 modifier;
	u8 *data;
};

enum mad_status subnet_agent(const struct mad_request *request);
enum mad_status performance_agent(const struct mad_request *request);
enum mad_status congestion_agent(const struct mad_request *request);
enum mad_status mad_table(const struct mad_request *request, void *table, size_t size);

#endif
