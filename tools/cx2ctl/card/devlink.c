// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <libmnl/libmnl.h>
#include <linux/devlink.h>
#include <linux/genetlink.h>

#include "devlink.h"

#define MESSAGE_SIZE	32768
#define FLASH_REGION	"flash"

struct exchange {
	struct mnl_socket *socket;
	char buffer[MESSAGE_SIZE];
	struct nlmsghdr *request;
	void (*on_reply)(const struct nlmsghdr *reply, void *data);
	void *data;
	const char *failure;
	int finished;		/* an eventfd, for a request that has a thread */
};

static struct {
	uint16_t id;
	uint32_t group;
} family;

static const struct nlattr *find(const struct nlmsghdr *message, size_t offset, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, message, offset)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static const struct nlattr *field(const struct nlmsghdr *message, int type)
{
	return find(message, GENL_HDRLEN, type);
}

static const struct nlattr *member(const struct nlattr *nest, int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static const char *string(const struct nlattr *attr)
{
	return attr ? g_intern_string(mnl_attr_get_str(attr)) : NULL;
}

static struct mnl_socket *open_socket(void)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	int on = 1;

	if (!socket || mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID))
		die("cannot talk to the kernel: %s", g_strerror(errno));
	mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on));
	mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on));
	return socket;
}

static struct exchange *begin_generic(uint16_t id, uint8_t command)
{
	struct exchange *exchange = g_new0(struct exchange, 1);
	struct genlmsghdr *header;

	exchange->socket = open_socket();
	exchange->request = mnl_nlmsg_put_header(exchange->buffer);
	exchange->request->nlmsg_type = id;
	exchange->request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	header = mnl_nlmsg_put_extra_header(exchange->request, sizeof(*header));
	header->cmd = command;
	header->version = 1;
	return exchange;
}

static int on_data(const struct nlmsghdr *reply, void *data)
{
	struct exchange *exchange = data;

	if (exchange->on_reply)
		exchange->on_reply(reply, exchange->data);
	return MNL_CB_OK;
}

/* An acknowledgment and the end of a dump both begin with an error number. */
static int on_end(const struct nlmsghdr *reply, void *data)
{
	size_t size = reply->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);
	const int *error = mnl_nlmsg_get_payload(reply);
	struct exchange *exchange = data;

	if (*error < 0)
		exchange->failure = string(find(reply, size, NLMSGERR_ATTR_MSG)) ?:
				    g_strerror(-*error);
	return MNL_CB_STOP;
}

/* Returns NULL, or the reason of a failure. */
static const char *converse(struct exchange *exchange,
			    void (*on_reply)(const struct nlmsghdr *reply, void *data),
			    void *data)
{
	static mnl_cb_t control[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	ssize_t result;

	exchange->on_reply = on_reply;
	exchange->data = data;
	result = mnl_socket_sendto(exchange->socket, exchange->request,
				   exchange->request->nlmsg_len);
	while (result > 0) {
		result = mnl_socket_recvfrom(exchange->socket, exchange->buffer, MESSAGE_SIZE);
		if (result > 0)
			result = mnl_cb_run2(exchange->buffer, result, 0, 0, on_data, exchange,
					     control, G_N_ELEMENTS(control));
	}
	if (result < 0)
		exchange->failure = g_strerror(errno);
	mnl_socket_close(exchange->socket);
	return exchange->failure;
}

static void on_family(const struct nlmsghdr *reply, void *unused)
{
	const struct nlattr *group;

	family.id = mnl_attr_get_u16(field(reply, CTRL_ATTR_FAMILY_ID));
	mnl_attr_for_each_nested(group, field(reply, CTRL_ATTR_MCAST_GROUPS))
		if (is(string(member(group, CTRL_ATTR_MCAST_GRP_NAME)),
		       DEVLINK_GENL_MCGRP_CONFIG_NAME))
			family.group = mnl_attr_get_u32(member(group, CTRL_ATTR_MCAST_GRP_ID));
}

static struct exchange *begin(const struct card *card, uint8_t command)
{
	struct exchange *exchange;

	if (!family.id) {
		exchange = begin_generic(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
		mnl_attr_put_strz(exchange->request, CTRL_ATTR_FAMILY_NAME, DEVLINK_GENL_NAME);
		if (converse(exchange, on_family, NULL))
			die("this kernel has no devlink: %s", exchange->failure);
	}

	exchange = begin_generic(family.id, command);
	mnl_attr_put_strz(exchange->request, DEVLINK_ATTR_BUS_NAME, "pci");
	mnl_attr_put_strz(exchange->request, DEVLINK_ATTR_DEV_NAME, card->address);
	return exchange;
}

static const char *version(const struct nlmsghdr *reply, int kind, const char *name)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == kind &&
		    is(string(member(attr, DEVLINK_ATTR_INFO_VERSION_NAME)), name))
			return string(member(attr, DEVLINK_ATTR_INFO_VERSION_VALUE));
	return NULL;
}

static void on_info(const struct nlmsghdr *reply, void *data)
{
	*(struct card_info *)data = (struct card_info){
		.serial = string(field(reply, DEVLINK_ATTR_INFO_SERIAL_NUMBER)),
		.part = version(reply, DEVLINK_ATTR_INFO_VERSION_FIXED, "board.id"),
		.psid = version(reply, DEVLINK_ATTR_INFO_VERSION_FIXED, "fw.psid"),
		.running = version(reply, DEVLINK_ATTR_INFO_VERSION_RUNNING, "fw"),
		.stored = version(reply, DEVLINK_ATTR_INFO_VERSION_STORED, "fw"),
		.rom = version(reply, DEVLINK_ATTR_INFO_VERSION_STORED, "fw.undi"),
	};
}

struct card_info card_info(const struct card *card)
{
	struct card_info info = {
		.psid = attribute(card->rdma_folder, "board_id"),
		.running = attribute(card->rdma_folder, "fw_ver"),
	};

	if (is(card->driver, OUR_DRIVER))
		converse(begin(card, DEVLINK_CMD_INFO_GET), on_info, &info);
	return info;
}

static struct exchange *begin_region(const struct card *card, uint8_t command,
				     const uint32_t *snapshot)
{
	struct exchange *exchange = begin(card, command);

	mnl_attr_put_strz(exchange->request, DEVLINK_ATTR_REGION_NAME, FLASH_REGION);
	if (snapshot)
		mnl_attr_put_u32(exchange->request, DEVLINK_ATTR_REGION_SNAPSHOT_ID, *snapshot);
	return exchange;
}

static void on_snapshot(const struct nlmsghdr *reply, void *id)
{
	*(uint32_t *)id = mnl_attr_get_u32(field(reply, DEVLINK_ATTR_REGION_SNAPSHOT_ID));
}

static void on_chunks(const struct nlmsghdr *reply, void *flash)
{
	const struct nlattr *chunk, *data;

	mnl_attr_for_each_nested(chunk, field(reply, DEVLINK_ATTR_REGION_CHUNKS)) {
		data = member(chunk, DEVLINK_ATTR_REGION_CHUNK_DATA);
		g_byte_array_append(flash, mnl_attr_get_payload(data),
				    mnl_attr_get_payload_len(data));
	}
}

GByteArray *card_read_flash(const struct card *card)
{
	GByteArray *flash = g_byte_array_new();
	struct exchange *reading;
	const char *failure;
	uint32_t snapshot;

	need_our_driver(card);
	need_root("read the flash");
	failure = converse(begin_region(card, DEVLINK_CMD_REGION_NEW, NULL),
			   on_snapshot, &snapshot);
	if (!failure) {
		reading = begin_region(card, DEVLINK_CMD_REGION_READ, &snapshot);
		reading->request->nlmsg_flags |= NLM_F_DUMP;
		failure = converse(reading, on_chunks, flash);
		converse(begin_region(card, DEVLINK_CMD_REGION_DEL, &snapshot), NULL, NULL);
	}
	if (failure)
		die("cannot read the flash of %s: %s", card->address, failure);
	return flash;
}

struct listener {
	const struct card *card;
	void (*progress)(const char *step, uint64_t done, uint64_t total);
};

static int on_notice(const struct nlmsghdr *notice, void *data)
{
	const struct nlattr *step = field(notice, DEVLINK_ATTR_FLASH_UPDATE_STATUS_MSG);
	const struct nlattr *done = field(notice, DEVLINK_ATTR_FLASH_UPDATE_STATUS_DONE);
	const struct nlattr *total = field(notice, DEVLINK_ATTR_FLASH_UPDATE_STATUS_TOTAL);
	const struct listener *listener = data;

	if (step && done && total &&
	    is(string(field(notice, DEVLINK_ATTR_DEV_NAME)), listener->card->address))
		listener->progress(string(step), mnl_attr_get_u64(done), mnl_attr_get_u64(total));
	return MNL_CB_OK;
}

/* The kernel does the whole update inside the call that sends the request. */
static void *send_update(void *data)
{
	struct exchange *exchange = data;

	converse(exchange, NULL, NULL);
	eventfd_write(exchange->finished, 1);
	return NULL;
}

void card_write_flash(const struct card *card, const char *name,
		      void (*progress)(const char *step, uint64_t done, uint64_t total))
{
	struct exchange *exchange = begin(card, DEVLINK_CMD_FLASH_UPDATE);
	struct listener listener = { card, progress };
	struct mnl_socket *notices = open_socket();
	struct pollfd waits[] = {
		{ mnl_socket_get_fd(notices), POLLIN },
		{ eventfd(0, EFD_CLOEXEC), POLLIN },
	};
	char buffer[MESSAGE_SIZE];
	GThread *thread;
	ssize_t got;

	if (waits[1].fd < 0)
		die("cannot start the update: %s", g_strerror(errno));
	mnl_socket_setsockopt(notices, NETLINK_ADD_MEMBERSHIP, &family.group,
			      sizeof(family.group));
	mnl_attr_put_strz(exchange->request, DEVLINK_ATTR_FLASH_UPDATE_FILE_NAME, name);
	exchange->finished = waits[1].fd;
	thread = g_thread_new("update", send_update, exchange);

	while (poll(waits, G_N_ELEMENTS(waits), -1) > 0 && waits[0].revents) {
		got = mnl_socket_recvfrom(notices, buffer, sizeof(buffer));
		if (got > 0)
			mnl_cb_run(buffer, got, 0, 0, on_notice, &listener);
	}
	g_thread_join(thread);
	if (exchange->failure)
		die("cannot update %s: %s", card->address, exchange->failure);
}
