/* SPDX-License-Identifier: GPL-2.0-only */
/* The M1000e's midplane and switches, and whatever is cabled to them. */
#ifndef CHASSIS_H
#define CHASSIS_H

#include <err.h>
#include <glib-unix.h>
#include <jansson.h>
#include <stdio.h>

#include "agent.h"
#include "protocol.h"

#define BLADE_SLOTS	16
#define MIN_PACKET	14
#define SPEED_QDR	4
#define WIDTH_MAX	12

struct rate {
	u8 speed, width;
};

struct loss {
	u64 skip;		/* packets to let by before any rule applies */
	u64 next;
	u64 every, seen;
	double percent;
	GRand *random;
};

/* One end of a link: a port of a switch or stand-in adapter, a card's port, or a QEMU NIC. */
struct port {
	char *name;
	struct node *node;		/* NULL for a card */
	unsigned int number;		/* on the node; a card's slot */
	char bay[3];			/* where the midplane takes a card's port */
	struct connection *connection;

	/* What the user and the port's owner have asked for. */
	enum wire_kind kind;
	struct rate best, limit;
	struct port *cable;
	bool pulled;
	struct loss loss;
	u64 flaps;
	guint flap_timer;

	/* What comes of it. */
	struct port *peer;
	bool up;
	struct rate rate;
	struct wire_header told;	/* the last that the card heard */
	u64 sent, received, dropped;

	FILE *recordings[WIRE_ETH + 1];	/* for --pcap */
	FILE *capture;			/* for the command */
	enum wire_kind capture_kind;
};

struct node {
	char *name;
	enum wire_kind kind;
	bool is_switch;
	unsigned int port_count;
	struct port *ports;		/* port_count + 1; [0] is a switch's own */
	struct ib_node ib;
	guint trap_timer;
	unsigned int trap_tries;
	GHashTable *stations;		/* Ethernet: address and VLAN to port */
};

struct chassis {
	GMainLoop *loop;
	GTree *nodes;			/* by name */
	GTree *cards;			/* struct port, by name; NICs too */
	GPtrArray *sockets;		/* paths to remove at exit */
	char *capture_dir;
	u64 nodes_made;
};

extern struct chassis chassis;

/* topology.c */
struct node *node_add(const char *name, enum wire_kind kind, bool is_switch,
		      unsigned int port_count, struct rate best);
void node_remove(const char *name);
/* "B1/3", or "3B1", which exists from its first mention. NULL if there is no such port. */
struct port *port_find(const char *name);
struct port *port_add(const char *name);
void port_uncable(struct port *port);
/* Brings every link into line with what is wanted. */
void links_update(void);
/* The same, after taking this port's link down for a moment. */
void link_retrain(struct port *port);
/* The first, by name, of the switches that one subnet manager would reach from here. */
const char *port_subnet(const struct port *port);

/* link.c */
void port_send(struct port *from, const u8 *packet, size_t len);

/* infiniband.c */
void infiniband_init(struct node *node, struct rate best);
void infiniband_link_changed(struct port *port);
void infiniband_receive(struct port *port, const u8 *packet, size_t len);

/* ethernet.c */
void ethernet_init(struct node *node);
void ethernet_link_changed(struct port *port);
void ethernet_receive(struct port *port, const u8 *frame, size_t len);

/* connection.c; the functions that listen return false and set errno on failure */
bool unix_listen(const char *path, int type, GUnixFDSourceFunc on_connect, void *data);
bool cards_listen(const char *path);
bool nic_listen(const char *path, struct port *port);
void connection_send(struct connection *connection, struct wire_header header, const void *body,
		     size_t len);

/* capture.c */
bool capture_start(struct port *port, const char *path);
void capture_stop(struct port *port);
void capture_packet(struct port *port, const u8 *packet, size_t len);

/* control.c and commands.c */
bool control_listen(const char *path);
json_t *command_run(const char *line);

#endif
