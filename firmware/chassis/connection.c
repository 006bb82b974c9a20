// SPDX-License-Identifier: GPL-2.0-only
/* The sockets of cards and of QEMU's own NICs: queues, back-pressure and syncs. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "chassis.h"

#define RECEIVE_BATCH		64
#define HIGH_WATER		512	/* messages */
/* An emulator that reads nothing for this long has stopped, and must not stop the others. */
#define STALL_SECONDS		20
#define MAX_MESSAGE		(sizeof(struct wire_header) + WIRE_MAX_BODY)

struct connection {
	int fd;
	struct port *port;
	/* A NIC speaks QEMU's stream protocol: a big-endian length, then the frame. */
	bool nic;
	GByteArray *input;

	GQueue output;		/* of GBytes */
	size_t written;		/* of the first of them */
	guint reader, writer, stall_timer;
	bool stalled;
	struct connection *waits_for;

	bool wants_sync, in_sync;
	unsigned int probes;	/* that it has not answered */
};

static GList *connections;
static struct connection *receiving;	/* the source of what is being forwarded */
static bool sync_running;

static gboolean readable(int fd, GIOCondition condition, void *data);
static gboolean writable(int fd, GIOCondition condition, void *data);

static void release_senders(struct connection *full)
{
	for (GList *it = connections; it; it = it->next) {
		struct connection *c = it->data;

		if (c->waits_for != full)
			continue;
		c->waits_for = NULL;
		if (!c->reader)
			c->reader = g_unix_fd_add(c->fd, G_IO_IN, readable, c);
	}
}

/* Ends the round once every card has answered, and starts the next if one is wanted. */
static void sync_step(void)
{
	bool wanted = false;
	GList *it;

	for (it = connections; sync_running && it; it = it->next)
		if (((struct connection *)it->data)->probes &&
		    !((struct connection *)it->data)->stalled)
			return;
	for (it = connections; it; it = it->next) {
		struct connection *c = it->data;

		if (c->in_sync)
			connection_send(c, (struct wire_header){ WIRE_SYNC }, "", 0);
		c->in_sync = c->wants_sync;
		c->wants_sync = false;
		wanted |= c->in_sync;
	}
	sync_running = wanted;
	for (it = connections; wanted && it; it = it->next) {
		struct connection *c = it->data;

		if (c->nic || c->stalled)
			continue;
		c->probes++;
		connection_send(c, (struct wire_header){ WIRE_PROBE }, "", 0);
	}
}

static gboolean stall(void *data)
{
	struct connection *c = data;

	c->stall_timer = 0;
	c->stalled = true;
	release_senders(c);
	sync_step();
	return G_SOURCE_REMOVE;
}

static void watch_for_stall(struct connection *c)
{
	if (!c->stall_timer && !c->stalled && (c->output.length || c->probes))
		c->stall_timer = g_timeout_add_seconds(STALL_SECONDS, stall, c);
}

static void note_progress(struct connection *c)
{
	c->stalled = false;
	g_clear_handle_id(&c->stall_timer, g_source_remove);
	watch_for_stall(c);
}

/* False if the socket is full. A broken one takes everything; its reader closes it. */
static bool write_some(struct connection *c, const u8 *message, size_t len)
{
	ssize_t n = send(c->fd, message + c->written, len - c->written, MSG_NOSIGNAL);

	if (n < 0 && errno == EAGAIN)
		return false;
	c->written = n < 0 ? 0 : (c->written + n) % len;
	return !c->written;
}

static gboolean writable(int fd, GIOCondition condition, void *data)
{
	struct connection *c = data;
	GBytes *message;

	while ((message = g_queue_peek_head(&c->output)) &&
	       write_some(c, g_bytes_get_data(message, NULL), g_bytes_get_size(message)))
		g_bytes_unref(g_queue_pop_head(&c->output));
	note_progress(c);
	if (c->output.length < HIGH_WATER / 2)
		release_senders(c);
	if (!message)
		c->writer = 0;
	return !!message;
}

void connection_send(struct connection *c, struct wire_header header, const void *body, size_t len)
{
	bool packet = header.type == WIRE_PACKET;
	u8 message[MAX_MESSAGE];

	if (packet ? c->stalled && c->output.length >= HIGH_WATER : c->nic)
		return;
	if (c->nic)
		bits_set(message, BITS(0, 32), len);
	else
		memcpy(message, &header, sizeof(header));
	memcpy(message + sizeof(header), body, len);
	len += sizeof(header);

	if (c->output.length || !write_some(c, message, len))
		g_queue_push_tail(&c->output, g_bytes_new(message, len));
	if (c->output.length && !c->writer)
		c->writer = g_unix_fd_add(c->fd, G_IO_OUT, writable, c);
	if (packet && receiving && c->output.length >= HIGH_WATER && !c->stalled)
		receiving->waits_for = c;
	watch_for_stall(c);
}

static void attach(struct connection *c, struct port *port)
{
	c->port = port;
	port->connection = c;
	port->told = (struct wire_header){ WIRE_LINK, WIRE_NONE };
	links_update();
}

static void disconnect(struct connection *c)
{
	connections = g_list_remove(connections, c);
	if (c->port) {
		c->port->connection = NULL;
		c->port->kind = WIRE_NONE;
		links_update();
	}
	release_senders(c);
	sync_step();
	g_clear_handle_id(&c->writer, g_source_remove);
	g_clear_handle_id(&c->stall_timer, g_source_remove);
	g_queue_clear_full(&c->output, (GDestroyNotify)g_bytes_unref);
	g_byte_array_unref(c->input);
	close(c->fd);
	g_free(c);
}

static bool greet(struct connection *c, const u8 *body, size_t len)
{
	char *name = g_strndup((const char *)body, len);
	struct port *port = port_find(name);
	bool usable = port && port->bay[0] && !port->connection;

	if (usable)
		attach(c, port);
	else
		warnx("a card claims port %s, which is no card port or is taken", name);
	g_free(name);
	return usable;
}

static bool card_message(struct connection *c, const u8 *message, size_t len)
{
	const struct wire_header *header = (const void *)message;
	const u8 *body = message + sizeof(*header);

	if (len < sizeof(*header))
		return false;
	len -= sizeof(*header);
	if (!c->port)
		return header->type == WIRE_HELLO && greet(c, body, len);
	switch (header->type) {
	case WIRE_PACKET:
		port_send(c->port, body, len);
		return true;
	case WIRE_LINK:
		c->port->kind = header->kind <= WIRE_ETH ? header->kind : WIRE_NONE;
		c->port->best = (struct rate){ header->speed, header->width };
		links_update();
		return true;
	case WIRE_PROBE:
		c->probes -= !!c->probes;
		note_progress(c);
		sync_step();
		return true;
	case WIRE_SYNC:
		c->wants_sync = true;
		note_progress(c);
		sync_step();
		return true;
	}
	return false;
}

static bool nic_bytes(struct connection *c, const u8 *bytes, size_t len)
{
	GByteArray *input = g_byte_array_append(c->input, bytes, len);

	while (input->len >= sizeof(u32)) {
		len = bits_get(input->data, BITS(0, 32));
		if (len > WIRE_MAX_BODY)
			return false;
		if (input->len < sizeof(u32) + len)
			break;
		port_send(c->port, input->data + sizeof(u32), len);
		g_byte_array_remove_range(input, 0, sizeof(u32) + len);
	}
	return true;
}

static gboolean readable(int fd, GIOCondition condition, void *data)
{
	struct connection *c = data;
	u8 message[MAX_MESSAGE];
	bool open = true;

	receiving = c;
	for (int i = 0; i < RECEIVE_BATCH && open && !c->waits_for; i++) {
		ssize_t len = recv(fd, message, sizeof(message), 0);

		if (len < 0 && errno == EAGAIN)
			break;
		open = len > 0 && (c->nic ? nic_bytes : card_message)(c, message, len);
	}
	receiving = NULL;
	if (open && !c->waits_for)
		return G_SOURCE_CONTINUE;
	c->reader = 0;
	if (!open)
		disconnect(c);
	return G_SOURCE_REMOVE;
}

static gboolean accept_connection(int listener, GIOCondition condition, void *nic_port)
{
	int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct port *port = nic_port;
	struct connection *c;

	if (fd < 0 || (port && port->connection)) {
		close(fd);
		return G_SOURCE_CONTINUE;
	}
	c = g_new(struct connection, 1);
	*c = (struct connection){ .fd = fd, .nic = port, .input = g_byte_array_new() };
	c->reader = g_unix_fd_add(fd, G_IO_IN, readable, c);
	connections = g_list_append(connections, c);
	if (port) {
		port->kind = WIRE_ETH;
		port->best = (struct rate){ SPEED_QDR, 4 };
		attach(c, port);
	}
	return G_SOURCE_CONTINUE;
}

bool unix_listen(const char *path, int type, GUnixFDSourceFunc on_connect, void *data)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd;

	if (g_strlcpy(address.sun_path, path, sizeof(address.sun_path)) >=
	    sizeof(address.sun_path)) {
		errno = ENAMETOOLONG;
		return false;
	}
	fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN)) {
		close(fd);
		return false;
	}
	g_ptr_array_add(chassis.sockets, g_strdup(path));
	g_unix_fd_add(fd, G_IO_IN, on_connect, data);
	return true;
}

bool cards_listen(const char *path)
{
	return unix_listen(path, SOCK_SEQPACKET, accept_connection, NULL);
}

bool nic_listen(const char *path, struct port *port)
{
	return unix_listen(path, SOCK_STREAM, accept_connection, port);
}
