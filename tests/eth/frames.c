// SPDX-License-Identifier: GPL-2.0-only
/*
 * frames INTERFACE HEX...: send frames from the peer, and print those of the
 * experimental EtherType that INTERFACE receives, with any tag put back.
 *
 * A broadcast follows them and marks the end, so that no time is spent waiting
 * for a frame that was filtered out.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MAX_FRAME	16384
#define TYPE_OFFSET	(2 * ETH_ALEN)

static const uint8_t end_mark[ETH_ZLEN] = {
	0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x02, 0, 0, 0, 0, 0xee, 0x88, 0xb6,
};

static int packet_socket(const char *interface, int protocol)
{
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(protocol),
		.sll_ifindex = if_nametoindex(interface),
	};
	int fd = socket(AF_PACKET, SOCK_RAW, 0), on = 1;

	if (fd < 0 || !address.sll_ifindex || bind(fd, (void *)&address, sizeof(address)) ||
	    setsockopt(fd, SOL_PACKET, PACKET_AUXDATA, &on, sizeof(on)))
		err(1, "%s", interface);
	return fd;
}

static void send_hex(int fd, const char *hex)
{
	uint8_t frame[MAX_FRAME];
	size_t len = strlen(hex) / 2;

	if (len > sizeof(frame))
		errx(2, "a frame is longer than %d bytes", MAX_FRAME);
	for (size_t i = 0; i < len; i++)
		if (sscanf(hex + 2 * i, "%2hhx", &frame[i]) != 1)
			errx(2, "%s is not hexadecimal", hex);
	if (send(fd, frame, len, 0) < 0)
		err(1, "send");
}

/* Returns 0 after the mark. */
static int print_next(int fd)
{
	struct {
		struct cmsghdr header;
		struct tpacket_auxdata aux;
	} control;
	uint8_t frame[MAX_FRAME];
	struct iovec data = { frame, sizeof(frame) };
	struct msghdr message = {
		.msg_iov = &data, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};
	ssize_t len = recvmsg(fd, &message, 0);

	if (len < 0)
		err(1, "receive");
	if (!memcmp(frame, end_mark, ETH_HLEN))
		return 0;
	if ((frame[TYPE_OFFSET] << 8 | frame[TYPE_OFFSET + 1]) != ETH_P_802_EX1)
		return 1;

	for (ssize_t i = 0; i < len; i++) {
		if (i == TYPE_OFFSET && control.aux.tp_status & TP_STATUS_VLAN_VALID)
			printf("%04x%04x", control.aux.tp_vlan_tpid, control.aux.tp_vlan_tci);
		printf("%02x", frame[i]);
	}
	return printf("\n");
}

int main(int argc, char **argv)
{
	int in, out;

	if (argc < 2)
		errx(2, "usage: frames INTERFACE HEX...");

	in = packet_socket(argv[1], ETH_P_ALL);
	if (setns(open("/run/netns/peer", O_RDONLY), CLONE_NEWNET))
		err(1, "the peer's namespace");
	out = packet_socket("peer0", 0);

	for (int i = 2; i < argc; i++)
		send_hex(out, argv[i]);
	if (send(out, end_mark, sizeof(end_mark), 0) < 0)
		err(1, "send");
	while (print_next(in))
		;
	return 0;
}
