/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a card port and the chassis say to each other. Each port has one
 * SOCK_SEQPACKET connection, and each message is a header and a body.
 *
 * A card always reads its socket, and stops fetching work while it cannot
 * write. So the chassis can push back on a sender without loss or deadlock.
 */
#ifndef WIRE_PROTOCOL_H
#define WIRE_PROTOCOL_H

#include <stdint.h>

#define WIRE_MAX_BODY	10240

enum wire_type {
	WIRE_HELLO,	/* from a card, first: the body names the port, as "3B1" */
	WIRE_LINK,	/* the sender's end of the link has changed */
	WIRE_PACKET,	/* an Ethernet frame without FCS, or LRH to VCRC */

	/*
	 * Emulated cards may answer late. Before a card believes a timeout it
	 * sends SYNC. The chassis sends a PROBE to every card, behind whatever
	 * it has queued for it, and answers SYNC once each has come back. By
	 * then any reply that was on its way has arrived.
	 */
	WIRE_SYNC,
	WIRE_PROBE,
};

/* The values are also SENSE_PORT's. */
enum wire_kind {
	WIRE_NONE,
	WIRE_IB,
	WIRE_ETH,
};

struct wire_header {
	uint8_t type;
	uint8_t kind;	/* this and the rest: WIRE_LINK only */
	uint8_t speed;	/* of a lane, in units of 2.5 Gb/s */
	uint8_t width;	/* lanes */
};

#endif
